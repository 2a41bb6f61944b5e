//! A symmetric matrix with a zero diagonal, stored as its lower triangle.

use std::io::{self, Write};

use crate::io::cells::format_text_cell;
use crate::numeric::parallel::map_parallel;
use crate::{Error, Result};

const ROWS_PER_BATCH: usize = 128;

#[derive(Clone, Debug, PartialEq)]
pub struct DistanceMatrix {
    sample_count: usize,
    /// Row i holds the distances to the i samples before it.
    lower_triangle: Vec<f32>,
}

fn compute_row_offset(row: usize) -> usize {
    row * row.saturating_sub(1) / 2
}

impl DistanceMatrix {
    pub(super) fn zeros(sample_count: usize) -> Self {
        Self { sample_count, lower_triangle: vec![0.0; compute_row_offset(sample_count)] }
    }

    pub(crate) fn from_lower_triangle(
        sample_count: usize,
        lower_triangle: Vec<f32>,
    ) -> Result<Self> {
        let distance_count = lower_triangle.len();
        // The first test keeps the second from overflowing.
        if sample_count > distance_count + 1 || distance_count != compute_row_offset(sample_count) {
            return Err(Error::malformed(format!(
                "{distance_count} distances do not form the lower triangle of {sample_count} samples"
            )));
        }
        Ok(Self { sample_count, lower_triangle })
    }

    pub(crate) fn lower_triangle(&self) -> &[f32] {
        &self.lower_triangle
    }

    pub(super) fn rows_mut(&mut self) -> impl Iterator<Item = &mut [f32]> {
        let mut remaining = &mut self.lower_triangle[..];
        (0..self.sample_count).filter_map(move |row| remaining.split_off_mut(..row))
    }

    pub fn sample_count(&self) -> usize {
        self.sample_count
    }

    pub fn get(&self, a: usize, b: usize) -> f32 {
        if a == b { 0.0 } else { self.lower_triangle[compute_row_offset(a.max(b)) + a.min(b)] }
    }

    /// Writes a JSON array of rows.
    pub fn write_json(&self, writer: &mut dyn Write) -> io::Result<()> {
        writer.write_all(b"[")?;
        self.write_rows(writer, |row| if row == 0 { "[" } else { ",[" }.into(), b',', b']')?;
        writer.write_all(b"]")
    }

    /// Writes the square matrix with `sample_ids` as row and column headers. The first cell is
    /// empty.
    pub fn write_tsv(&self, sample_ids: &[String], writer: &mut dyn Write) -> io::Result<()> {
        sample_ids.iter().try_for_each(|id| write!(writer, "\t{}", format_text_cell(id)))?;
        writer.write_all(b"\n")?;
        self.write_rows(
            writer,
            |row| format!("{}\t", format_text_cell(&sample_ids[row])),
            b'\t',
            b'\n',
        )
    }

    /// Formats rows in parallel, because float formatting takes longer than computing the
    /// distances.
    fn write_rows(
        &self,
        writer: &mut dyn Write,
        row_prefix: impl Fn(usize) -> String + Sync,
        separator: u8,
        terminator: u8,
    ) -> io::Result<()> {
        let format_row = |row: usize| {
            let mut line = row_prefix(row).into_bytes();
            let mut float_buffer = zmij::Buffer::new();
            line.reserve(12 * self.sample_count);
            // Gather before formatting, so that the cache misses of the column reads overlap.
            let cells: Vec<f32> =
                (0..self.sample_count).map(|column| self.get(row, column)).collect();
            for cell in cells {
                line.extend_from_slice(float_buffer.format(cell).as_bytes());
                line.push(separator);
            }
            line.pop();
            line.push(terminator);
            line
        };
        for first_row in (0..self.sample_count).step_by(ROWS_PER_BATCH) {
            let rows = first_row..self.sample_count.min(first_row + ROWS_PER_BATCH);
            let lines: Vec<Vec<u8>> = map_parallel(rows, format_row);
            lines.iter().try_for_each(|line| writer.write_all(line))?;
        }
        Ok(())
    }
}
