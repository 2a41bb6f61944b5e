//! Rows of symbols, as every format but CSV has them, and their decoding into columns.

use std::ops::Range;

use foldhash::HashMap;

use super::alphabet::Alphabet;
use super::builder::{CharacterMatrixBuilder, Column};
use crate::error::quote_text;
use crate::parsimony::matrix::check_size;
use crate::{Error, Notice, Result};

/// A line with several rows is rescanned for each row, so its length is limited.
const MAX_SHARED_LINE_BYTES: usize = 100_000;

/// The byte ranges of one taxon's cells in the text.
#[derive(Clone, Debug)]
pub(super) struct Row {
    pub name: String,
    pub offset: usize,
    pub cell_count: usize,
    spans: Vec<Range<usize>>,
}

impl Row {
    pub fn new(name: &str, offset: usize) -> Self {
        Self { name: name.trim().into(), offset, cell_count: 0, spans: Vec::new() }
    }

    pub fn append_span(&mut self, text: &str, span: Range<usize>) {
        self.cell_count += iter_cells(text, span.clone()).count();
        self.spans.push(span);
    }

    pub fn iter_cells<'a>(&'a self, text: &'a str) -> impl Iterator<Item = (usize, &'a str)> {
        self.spans.iter().flat_map(|span| iter_cells(text, span.clone()))
    }

    pub fn check_length(&self, text: &str, character_count: usize) -> Result<()> {
        if self.cell_count == character_count {
            return Ok(());
        }
        let name = quote_text(&self.name);
        let actual_count = self.cell_count;
        let cause = format!("taxon {name} has {actual_count} characters, not {character_count}");
        Err(Error::malformed(cause).at_offset(text, self.offset))
    }
}

/// Rows in order of first appearance, for interleaved formats in which names repeat.
#[derive(Default)]
pub(super) struct RowsByName {
    pub rows: Vec<Row>,
    indices: HashMap<String, usize>,
}

impl RowsByName {
    pub fn get_or_insert(&mut self, name: &str, offset: usize) -> Result<&mut Row> {
        let index = *self.indices.entry(name.into()).or_insert(self.rows.len());
        if index == self.rows.len() {
            check_size(index + 1, 1)?;
            self.rows.push(Row::new(name, offset));
        }
        Ok(&mut self.rows[index])
    }
}

/// Iterates over the offset and text of each cell: one symbol, or the content of a pair of
/// brackets.
pub(super) fn iter_cells(text: &str, span: Range<usize>) -> impl Iterator<Item = (usize, &str)> {
    let mut rest = &text[span.clone()];
    std::iter::from_fn(move || {
        rest = rest.trim_start();
        let offset = span.end - rest.len();
        let first = rest.chars().next()?;
        let closing_index = match first {
            '(' | '{' | '[' => rest[1..].find([')', '}', ']', '(', '{', '[']),
            _ => None,
        };
        let (cell, length) = match closing_index {
            Some(end) if rest[end + 1..].starts_with([')', '}', ']']) => (&rest[1..=end], end + 2),
            _ => (&rest[..first.len_utf8()], first.len_utf8()),
        };
        rest = &rest[length..];
        Some((offset, cell))
    })
}

/// Returns the offset of a second row on `line`, if the line has enough cells for one.
pub(super) fn find_next_row_offset(
    text: &str,
    line: &[Range<usize>],
    character_count: usize,
) -> Option<usize> {
    let mut cells = line.iter().flat_map(|span| iter_cells(text, span.clone()));
    let (next_offset, _) = cells.nth(character_count)?;
    let is_short = line.last()?.end - next_offset <= MAX_SHARED_LINE_BYTES;
    let starts_word = text[..next_offset].ends_with(char::is_whitespace);
    (is_short && starts_word && cells.count() >= character_count).then_some(next_offset)
}

/// Iterates over the byte ranges of the non-blank lines in `byte_range`.
pub(super) fn iter_non_blank_lines(
    text: &str,
    byte_range: Range<usize>,
) -> impl Iterator<Item = Range<usize>> + Clone {
    let ranges = text[byte_range.clone()].split('\n').scan(byte_range.start, |start, line| {
        let range = *start..*start + line.len();
        *start = range.end + 1;
        Some(range)
    });
    ranges.filter(|line| !text[line.clone()].trim().is_empty())
}

/// Returns the first word of `line`, and the byte range of the remainder.
pub(super) fn split_name(text: &str, line: Range<usize>) -> (&str, Range<usize>) {
    let content = text[line.clone()].trim_start();
    let name = content.split(char::is_whitespace).next().unwrap_or_default();
    (name, line.end - content.len() + name.len()..line.end)
}

pub(super) fn infer_alphabet(text: &str, rows: &[Row], notices: &mut Vec<Notice>) -> Alphabet {
    let spans = rows.iter().flat_map(|row| &row.spans);
    Alphabet::infer_from_symbols(spans.flat_map(|span| text[span.clone()].chars()), notices)
}

/// Returns the median cell count, so that a length error names the row that deviates.
pub(super) fn compute_median_length(rows: &[Row]) -> usize {
    let mut lengths: Vec<usize> = rows.iter().map(|row| row.cell_count).collect();
    lengths.sort_unstable();
    lengths.get(lengths.len() / 2).copied().unwrap_or(0)
}

pub(super) fn decode_rows<'a>(
    text: &str,
    rows: &[Row],
    character_count: usize,
    get_alphabet: impl Fn(usize) -> &'a Alphabet,
) -> Result<CharacterMatrixBuilder> {
    check_size(rows.len(), character_count)?;
    rows.iter().try_for_each(|row| row.check_length(text, character_count))?;
    let mut builder = CharacterMatrixBuilder::default();
    builder
        .columns
        .extend((0..character_count).map(|index| Column::from_alphabet(get_alphabet(index))));
    for row in rows {
        builder.add_taxon(&row.name).map_err(|error| error.at_offset(text, row.offset))?;
        for (index, ((offset, cell), column)) in
            row.iter_cells(text).zip(&mut builder.columns).enumerate()
        {
            let alphabet = get_alphabet(index);
            let matches_first =
                alphabet.match_symbol.is_some_and(|symbol| cell.starts_with(symbol));
            let symbols = match column.cells.first() {
                Some(&first) if matches_first => Ok(first),
                _ => alphabet.parse_cell(cell),
            };
            let build_error =
                |symbol| build_unknown_symbol_error(symbol, &row.name, index, alphabet);
            column
                .cells
                .push(symbols.map_err(|symbol| build_error(symbol).at_offset(text, offset))?);
        }
    }
    Ok(builder)
}

pub(super) fn build_unknown_symbol_error(
    symbol: char,
    taxon: &str,
    index: usize,
    alphabet: &Alphabet,
) -> Error {
    let taxon = quote_text(taxon);
    let number = index + 1;
    let states = alphabet.state_names.concat();
    Error::malformed(format!(
        "taxon {taxon} has {symbol:?} for character {number}, whose states are {states}"
    ))
}
