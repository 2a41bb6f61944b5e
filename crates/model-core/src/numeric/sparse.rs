//! A compressed sparse row matrix.

use serde::{Deserialize, Serialize};

/// Each row lists its non-zero entries by increasing column.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SparseRows<T = f64> {
    column_count: usize,
    offsets: Vec<usize>,
    columns: Vec<u32>,
    values: Vec<T>,
}

#[derive(Clone, Copy, Debug)]
pub struct SparseRow<'a, T = f64> {
    pub columns: &'a [u32],
    pub values: &'a [T],
}

impl<'a, T: Copy> SparseRow<'a, T> {
    pub fn entries(self) -> impl Iterator<Item = (u32, T)> + Clone + 'a {
        self.columns.iter().copied().zip(self.values.iter().copied())
    }
}

impl<T: Copy + Default + PartialEq> SparseRows<T> {
    pub fn new(column_count: usize) -> Self {
        Self { column_count, offsets: vec![0], columns: Vec::new(), values: Vec::new() }
    }

    pub fn from_rows<R>(column_count: usize, rows: impl IntoIterator<Item = R>) -> Self
    where
        R: IntoIterator<Item = (u32, T)>,
    {
        let mut matrix = Self::new(column_count);
        rows.into_iter().for_each(|row| matrix.push_row(row));
        matrix
    }

    /// Appends a row. `entries` must be sorted by column; zeros are skipped.
    pub fn push_row(&mut self, entries: impl IntoIterator<Item = (u32, T)>) {
        for (column, value) in entries.into_iter().filter(|entry| entry.1 != T::default()) {
            self.columns.push(column);
            self.values.push(value);
        }
        self.offsets.push(self.columns.len());
    }

    pub fn row_count(&self) -> usize {
        self.offsets.len() - 1
    }

    pub fn column_count(&self) -> usize {
        self.column_count
    }

    pub fn entry_count(&self) -> usize {
        self.values.len()
    }

    pub fn row(&self, index: usize) -> SparseRow<'_, T> {
        let range = self.offsets[index]..self.offsets[index + 1];
        SparseRow { columns: &self.columns[range.clone()], values: &self.values[range] }
    }

    pub fn rows(&self) -> impl ExactSizeIterator<Item = SparseRow<'_, T>> {
        (0..self.row_count()).map(|index| self.row(index))
    }

    pub fn select_rows(&self, row_indices: &[usize]) -> Self {
        Self::from_rows(self.column_count, row_indices.iter().map(|&row| self.row(row).entries()))
    }

    /// Checks the invariants of a deserialised matrix, and that it has `column_count` columns.
    pub(crate) fn is_valid(&self, column_count: usize) -> bool {
        self.column_count == column_count
            && self.columns.len() == self.values.len()
            && self.offsets.is_sorted()
            && self.offsets.last() == Some(&self.values.len())
            && self.columns.iter().all(|&column| (column as usize) < column_count)
    }

    pub fn transpose(&self) -> Self {
        let mut offsets = vec![0; self.column_count + 1];
        self.columns.iter().for_each(|&column| offsets[column as usize + 1] += 1);
        (0..self.column_count).for_each(|column| offsets[column + 1] += offsets[column]);
        let mut next_offsets = offsets.clone();
        let mut columns = vec![0; self.entry_count()];
        let mut values = vec![T::default(); self.entry_count()];
        for (index, row) in self.rows().enumerate() {
            for (column, value) in row.entries() {
                let offset = &mut next_offsets[column as usize];
                columns[*offset] = index as u32;
                values[*offset] = value;
                *offset += 1;
            }
        }
        Self { column_count: self.row_count(), offsets, columns, values }
    }
}
