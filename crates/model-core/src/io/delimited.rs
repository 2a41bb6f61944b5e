//! Rows and cells of TSV and CSV.
//!
//! Cells borrow from the text and rows are cheap to split, so that a table's rows can be parsed in
//! parallel and runs of zeros skipped.

use std::borrow::Cow;

use itertools::Itertools;

use super::text::{BLOCK_LINES, count_lines};
use crate::Error;
use crate::data::text::trim_cell;

/// Spreadsheets evaluate a cell that starts with one of these characters as a formula.
pub const FORMULA_PREFIXES: [char; 6] = ['=', '+', '-', '@', '\t', '\r'];

/// Returns the separator that splits the first rows of `text` most consistently.
pub fn detect_separator(text: &str) -> u8 {
    let compute_widths = |separator| -> Vec<usize> {
        let rows = Rows::new(text, 1, separator).take(BLOCK_LINES);
        rows.map(|row| (row, row.cells().take(1 << 12).count()))
            .filter(|(row, width)| *width > 1 || !row.text.starts_with('#'))
            .map(|(_, width)| width)
            .collect()
    };
    let count_modal_rows = |widths: Vec<usize>| {
        let counts = widths.into_iter().filter(|&width| width > 1).counts();
        counts.into_values().max().unwrap_or(0)
    };
    // Tabs rarely occur inside cells, so they are accepted even if row widths differ.
    let tab_widths = compute_widths(b'\t');
    let tab_row_count = tab_widths.iter().filter(|&&width| width > 1).count();
    if 4 * tab_row_count > 3 * tab_widths.len() {
        return b'\t';
    }
    // Ties go to the last entry: commas in a semicolon-separated file are decimal commas.
    let scores = [
        (b',', count_modal_rows(compute_widths(b','))),
        (b';', count_modal_rows(compute_widths(b';'))),
        (b'\t', tab_row_count),
    ];
    match scores.into_iter().max_by_key(|score| score.1) {
        Some((separator, row_count))
            if row_count > 1 || row_count >= count_modal_rows(compute_widths(b' ')) =>
        {
            separator
        }
        _ => b' ',
    }
}

/// An iterator over the non-blank rows of a text.
#[derive(Clone)]
pub struct Rows<'a> {
    rest: &'a str,
    line: usize,
    separator: u8,
}

impl<'a> Rows<'a> {
    pub fn new(text: &'a str, first_line: usize, separator: u8) -> Self {
        Self { rest: text, line: first_line, separator }
    }

    /// Returns the byte length of the next row, including any line endings inside quotes.
    fn scan_row_length(&mut self) -> usize {
        let bytes = self.rest.as_bytes();
        let mut offset = 0;
        while let Some(relative_offset) = memchr::memchr3(b'\n', b'\r', b'"', &bytes[offset..]) {
            offset += relative_offset;
            if bytes[offset] != b'"' {
                return offset;
            }
            let previous_byte =
                bytes[..offset].iter().rfind(|&&byte| !is_padding(byte, self.separator));
            let starts_cell = previous_byte.is_none_or(|&byte| byte == self.separator);
            let quoted =
                starts_cell.then(|| parse_quoted_cell(&self.rest[offset..], self.separator));
            match quoted.flatten() {
                Some((content, length)) => {
                    self.line += count_lines(content);
                    offset += length;
                }
                None => offset += 1,
            }
        }
        bytes.len()
    }
}

impl<'a> Iterator for Rows<'a> {
    type Item = Row<'a>;

    fn next(&mut self) -> Option<Row<'a>> {
        while !self.rest.is_empty() {
            let line = self.line;
            let length = self.scan_row_length();
            let (text, rest) = self.rest.split_at(length);
            self.rest = rest.strip_prefix("\r\n").or(rest.get(1..)).unwrap_or_default();
            self.line += 1;
            let row = Row { line, text, separator: self.separator };
            // Skip Markdown code fences, which surround text copied from a web page or a chat.
            if row.cells().any(|cell| !cell.is_empty()) && !text.starts_with("```") {
                return Some(row);
            }
        }
        None
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Row<'a> {
    pub line: usize,
    pub text: &'a str,
    separator: u8,
}

impl<'a> Row<'a> {
    /// The cells, without their quotes and the spaces around them.
    pub fn cells(self) -> Cells<'a> {
        Cells { rest: Some(self.text), separator: self.separator }
    }

    /// Returns an empty string if `index` is out of range.
    pub fn get_cell(self, index: usize) -> Cow<'a, str> {
        self.cells().nth(index).unwrap_or_default()
    }

    pub fn attach_position(self, index: usize, error: Error) -> Error {
        error.at(self.line, index + 1)
    }
}

pub struct Cells<'a> {
    rest: Option<&'a str>,
    separator: u8,
}

impl Cells<'_> {
    /// Skips up to `max_count` cells that are `0` or `0.0`, and returns the number skipped.
    pub fn skip_zeros(&mut self, max_count: usize) -> usize {
        let Some(rest) = self.rest else { return 0 };
        let bytes = rest.as_bytes();
        let separator = self.separator;
        let (bytes_skipped, cell_count) = if bytes.get(1) == Some(&b'.') {
            count_repeats(bytes, [b'0', b'.', b'0', separator], max_count)
        } else {
            count_repeats(bytes, [b'0', separator], max_count)
        };
        self.rest = Some(&rest[bytes_skipped..]);
        cell_count
    }
}

/// Returns the byte length and the count of the leading repeats of `cell`. Compares 16 bytes at a
/// time.
fn count_repeats<const N: usize>(bytes: &[u8], cell: [u8; N], max_count: usize) -> (usize, usize) {
    let pattern = u128::from_le_bytes(std::array::from_fn(|index| cell[index % N]));
    let mut matched_bytes = 0;
    for chunk in bytes[..bytes.len().min(max_count * N)].as_chunks::<16>().0 {
        let difference = u128::from_le_bytes(*chunk) ^ pattern;
        matched_bytes += difference.trailing_zeros() as usize / 8;
        if difference != 0 {
            break;
        }
    }
    (matched_bytes / N * N, matched_bytes / N)
}

impl<'a> Iterator for Cells<'a> {
    type Item = Cow<'a, str>;

    fn next(&mut self) -> Option<Cow<'a, str>> {
        let rest = self.rest?;
        let padding = rest.bytes().take_while(|&byte| is_padding(byte, self.separator)).count();
        let rest = &rest[padding..];
        if let Some((content, length)) = parse_quoted_cell(rest, self.separator) {
            self.rest = rest.get(length + 1..);
            return Some(unescape_cell(trim_cell(content)));
        }
        let length = rest.bytes().position(|byte| byte == self.separator).unwrap_or(rest.len());
        self.rest = rest.get(length + 1..);
        Some(Cow::Borrowed(trim_cell(&rest[..length])))
    }
}

fn is_padding(byte: u8, separator: u8) -> bool {
    byte == b' ' && separator != b' '
}

/// Returns the content of a quoted cell at the start of `text`, and its length up to the next
/// separator. A quote that does not enclose a whole cell is a literal character.
fn parse_quoted_cell(text: &str, separator: u8) -> Option<(&str, usize)> {
    let bytes = text.strip_prefix('"').map(|_| text.as_bytes())?;
    let mut closing_quote_offset = 1;
    loop {
        closing_quote_offset += memchr::memchr(b'"', &bytes[closing_quote_offset..])?;
        if bytes.get(closing_quote_offset + 1) != Some(&b'"') {
            break;
        }
        closing_quote_offset += 2;
    }
    let padding =
        bytes[closing_quote_offset + 1..].iter().take_while(|&&byte| is_padding(byte, separator));
    let length = closing_quote_offset + 1 + padding.count();
    let ends_cell = bytes.get(length).is_none_or(|byte| [separator, b'\n', b'\r'].contains(byte));
    ends_cell.then(|| (&text[1..closing_quote_offset], length))
}

/// Unescapes doubled quotes, and removes the apostrophe that prevents formula evaluation.
fn unescape_cell(content: &str) -> Cow<'_, str> {
    let guarded = content.strip_prefix('\'').filter(|text| needs_formula_guard(text));
    let text = guarded.unwrap_or(content);
    if text.contains('"') { Cow::Owned(text.replace("\"\"", "\"")) } else { Cow::Borrowed(text) }
}

pub fn needs_formula_guard(text: &str) -> bool {
    text.trim_start_matches(['\'', ' ']).starts_with(FORMULA_PREFIXES)
}
