//! PHYLIP: sequential or interleaved, with strict (10-column) or relaxed (white-space-delimited)
//! names. The file does not declare its layout, so each is tested against the declared dimensions.

use std::ops::Range;

use super::builder::CharacterMatrixBuilder;
use super::rows::{self, Row};
use crate::parsimony::matrix::check_size;
use crate::{Error, Notice, NoticeCode, Result};

const STRICT_NAME_WIDTH: usize = 10;

#[derive(Default)]
pub(super) struct Dimensions {
    taxon_count: usize,
    character_count: usize,
}

/// `None` unless the text starts with a PHYLIP header line.
pub(super) fn parse_dimensions(text: &str) -> Option<Dimensions> {
    let mut words = text.trim_start().lines().next()?.split_whitespace();
    let taxon_count = words.next()?.parse().ok()?;
    let character_count = words.next()?.parse().ok()?;
    words
        .all(|option| ["I", "S"].contains(&option.to_uppercase().as_str()))
        .then_some(Dimensions { taxon_count, character_count })
}

pub(super) fn parse_phylip(
    text: &str,
    notices: &mut Vec<Notice>,
) -> Result<CharacterMatrixBuilder> {
    let Dimensions { taxon_count, character_count } = parse_dimensions(text).unwrap_or_default();
    check_size(taxon_count, character_count)?;
    let layouts = [(false, true), (true, true), (false, false), (true, false)];
    let candidates = layouts.map(|(is_strict, is_interleaved)| {
        Layout { text, taxon_count: taxon_count.max(1), character_count, is_strict }
            .parse_rows(is_interleaved)
    });
    let count_complete_rows =
        |rows: &[Row]| rows.iter().filter(|row| row.cell_count == character_count).count();
    let mut valid_candidates = candidates
        .iter()
        .filter(|rows| rows.len() == taxon_count && count_complete_rows(rows) == taxon_count);
    let Some(rows) = valid_candidates.next() else {
        // Report the error for the layout with the most complete rows, which is most likely the
        // intended one.
        let best_candidate = candidates
            .iter()
            .rev()
            .max_by_key(|rows| count_complete_rows(rows))
            .unwrap_or(&candidates[0]);
        best_candidate.iter().try_for_each(|row| row.check_length(text, character_count))?;
        let cause = format!(
            "the first line declares {taxon_count} taxa, but {} follow",
            best_candidate.len()
        );
        return Err(Error::malformed(cause));
    };
    if valid_candidates.any(|other| {
        rows.iter().zip(other).any(|(a, b)| !a.iter_cells(text).eq(b.iter_cells(text)))
    }) {
        return Err(Error::malformed(
            "the rows can be read as interleaved or as sequential; put each taxon on one line",
        ));
    }
    let mut alphabet = rows::infer_alphabet(text, rows, notices);
    alphabet.match_symbol = Some('.');
    let mut cells = rows.iter().flat_map(|row| row.iter_cells(text));
    if cells.all(|(_, cell)| "01PB?-.".contains(cell)) {
        // PHYLIP's codes for both states of a binary character.
        ['P', 'B'].into_iter().for_each(|code| alphabet.define_symbol(code, 0b11));
        notices.retain(|notice| notice.code != NoticeCode::DataTypeInferred);
    }
    rows::decode_rows(text, rows, character_count, |_| &alphabet)
}

struct Layout<'a> {
    text: &'a str,
    taxon_count: usize,
    character_count: usize,
    is_strict: bool,
}

impl Layout<'_> {
    fn parse_rows(&self, is_interleaved: bool) -> Vec<Row> {
        let mut rows: Vec<Row> = Vec::new();
        for (index, line) in
            rows::iter_non_blank_lines(self.text, 0..self.text.len()).skip(1).enumerate()
        {
            let current_row = match is_interleaved {
                true => rows.get_mut(index % self.taxon_count),
                false => rows.last_mut().filter(|row| row.cell_count < self.character_count),
            };
            match current_row {
                Some(row) => row.append_span(self.text, line),
                None => rows.push(self.parse_named_row(line)),
            }
            if check_size(rows.len(), 1).is_err() {
                break;
            }
        }
        rows
    }

    fn parse_named_row(&self, line: Range<usize>) -> Row {
        let content = &self.text[line.clone()];
        let (name, rest) = match self.is_strict {
            true => {
                let name_end = content.char_indices().nth(STRICT_NAME_WIDTH);
                let width = name_end.map_or(content.len(), |(width, _)| width);
                (&content[..width], line.start + width..line.end)
            }
            false => rows::split_name(self.text, line.clone()),
        };
        let mut row = Row::new(name, line.start);
        row.append_span(self.text, rest);
        row
    }
}
