//! Parses the cells of one CSV column as states, which may be numbers or words.

use itertools::Itertools;

use super::alphabet::{GAP, MISSING, SymbolSet};
use super::builder::{Column, build_state_limit_error};
use crate::data::text::matches_phrase;
use crate::error::quote_text;
use crate::parsimony::matrix::{DataType, MAX_STATES};
use crate::{Error, Result};

const MISSING_MARKERS: [&str; 9] = ["", "?", "na", "n/a", "#n/a", "nan", "null", "\\n", "."];
const GAP_MARKERS: [&str; 4] = ["-", "–", "—", "−"];
/// Words for a state that is not known, or that does not exist in the taxon.
const MISSING_WORDS: &[&str] = &[
    "missing",
    "no data",
    "not available",
    "not known",
    "not observed",
    "not scored",
    "uncertain",
    "unknown",
    "unobserved",
    "unscored",
];
const GAP_WORDS: &[&str] = &["inapp", "inapplicable", "not applicable"];

/// Returns `MISSING` or `GAP` if `cell` is a marker for either.
pub(super) fn parse_missing_or_gap(cell: &str) -> Option<SymbolSet> {
    let matches_any =
        |markers: &[&str]| markers.iter().any(|marker| marker.eq_ignore_ascii_case(cell));
    matches_any(&MISSING_MARKERS)
        .then_some(MISSING)
        .or_else(|| matches_any(&GAP_MARKERS).then_some(GAP))
        .or_else(|| parse_missing_word(cell))
}

/// Returns `MISSING` or `GAP` if `cell` is a word for either.
pub(super) fn parse_missing_word(cell: &str) -> Option<SymbolSet> {
    let word = cell.strip_suffix('.').unwrap_or(cell);
    let matches_any = |words: &[&str]| words.iter().any(|known| matches_phrase(word, known));
    matches_any(MISSING_WORDS).then_some(MISSING).or_else(|| matches_any(GAP_WORDS).then_some(GAP))
}

/// Whether `state` is an integer or a single ASCII letter.
pub(super) fn is_symbol(state: &str) -> bool {
    state.parse::<i64>().is_ok()
        || matches!(state.as_bytes(), [letter] if letter.is_ascii_alphabetic())
}

/// `Err` includes the row index of the invalid cell.
pub(super) fn parse_column(cells: &[&str], number: usize) -> Result<Column, (usize, Error)> {
    let parse = |(row, cell): (usize, &&str)| parse_states(cell).map_err(|error| (row, error));
    let parsed: Vec<Vec<String>> = cells.iter().enumerate().map(parse).try_collect()?;
    let distinct = parsed.iter().flatten().unique_by(|state| state.to_lowercase());
    let mut names: Vec<String> = distinct.take(MAX_STATES + 1).cloned().collect();
    if names.len() > MAX_STATES {
        return Err((0, build_state_limit_error(number)));
    }
    let has_numbers = names.iter().any(|name| name.parse::<i64>().is_ok());
    let first_text_row =
        parsed.iter().position(|states| !states.iter().all(|state| is_symbol(state)));
    if let Some(row) = first_text_row.filter(|_| has_numbers) {
        let cause = format!(
            "{} is text in a numeric column; write ? for a missing cell",
            quote_text(cells[row])
        );
        return Err((row, Error::malformed(cause)));
    }
    names.sort_by_key(|name| (name.parse().unwrap_or(i64::MAX), name.to_lowercase()));
    let keys: Vec<String> = names.iter().map(|name| name.to_lowercase()).collect();
    let get_bit_index =
        |state: &str| keys.iter().position(|key| *key == state.to_lowercase()).unwrap_or(0);
    let mut column = Column::new(DataType::Standard, names.into());
    for (cell, states) in cells.iter().zip(parsed) {
        let symbols =
            || states.iter().fold(MISSING, |symbols, state| symbols | 1 << get_bit_index(state));
        column.cells.push(parse_missing_or_gap(cell).unwrap_or_else(symbols));
    }
    Ok(column)
}

/// Parses the state names in a cell: `red`, `0/1`, `0&1`, `{01}` or `(red, blue)`.
fn parse_states(cell: &str) -> Result<Vec<String>> {
    if parse_missing_or_gap(cell).is_some() {
        return Ok(Vec::new());
    }
    let bracketed =
        cell.strip_prefix(['{', '(', '[']).and_then(|c| c.strip_suffix(['}', ')', ']']));
    let parts: Vec<&str> = match bracketed {
        Some(inner) if inner.contains([',', '/', '&']) => inner.split([',', '/', '&']).collect(),
        Some(inner) if inner.trim().contains(' ') => inner.split_whitespace().collect(),
        Some(inner) => inner.split_inclusive(|_| true).collect(),
        None => cell.split(['/', '&']).collect(),
    };
    if parts.iter().any(|part| parse_missing_or_gap(part.trim()).is_some()) {
        return Ok(Vec::new());
    }
    parts.into_iter().map(|part| normalise_state(part.trim())).collect()
}

/// Returns the canonical form of a state: pandas writes 1 as `1.0`, and words may have a trailing
/// full stop.
fn normalise_state(text: &str) -> Result<String> {
    let reject = |reason| {
        Err(Error::malformed(format!(
            "{} is {reason}; write several states as 0/1",
            quote_text(text)
        )))
    };
    match (text.replace(',', ".").parse::<f64>(), text.as_bytes()) {
        (Err(_), _) => Ok(text.trim_end_matches('.').split_whitespace().join(" ")),
        (Ok(_), [b'0', b'0'..=b'9', ..]) => reject("ambiguous"),
        (Ok(number), _) if number.fract() == 0.0 && !text.contains(',') => {
            Ok((number as i64).to_string())
        }
        (Ok(_), _) => reject("not a discrete state: continuous characters are not supported"),
    }
}
