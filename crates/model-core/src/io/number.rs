//! Number parsing with either decimal mark, with or without thousands separators.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::Error;
use crate::error::quote_text;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum DecimalMark {
    /// `1,234.5`
    Point,
    /// `1.234,5`
    Comma,
}

impl DecimalMark {
    /// Parses `cell` as a finite number.
    pub fn parse_number(self, cell: &str) -> Option<f64> {
        let cell = cell.strip_suffix('%').map_or(cell, str::trim_end);
        let plain = (self == Self::Point).then(|| fast_float2::parse(cell).ok()).flatten();
        plain.or_else(|| self.parse_grouped_number(cell)).filter(|number: &f64| number.is_finite())
    }

    fn parse_grouped_number(self, cell: &str) -> Option<f64> {
        let (mark, thousands_separator) = if self == Self::Point { ('.', ',') } else { (',', '.') };
        let digits = cell.strip_prefix(['-', '+', '−']).unwrap_or(cell);
        if digits.len() > 64 || !digits.starts_with(|c: char| c.is_ascii_digit() || c == mark) {
            return None;
        }
        let (integer_part, fraction) = digits.split_once(mark).unwrap_or((digits, ""));
        let groups: Vec<&str> = integer_part
            .split([thousands_separator, ' ', '\u{a0}', '\u{202f}', '\'', '’'])
            .collect();
        if let [first, rest @ ..] = &groups[..]
            && !rest.is_empty()
        {
            let is_digits = |group: &&str| group.bytes().all(|byte| byte.is_ascii_digit());
            let is_valid_first_group = (1..=3).contains(&first.len()) && !first.starts_with('0');
            if !(is_valid_first_group
                && groups.iter().all(is_digits)
                && rest.iter().all(|g| g.len() == 3))
            {
                return None;
            }
        }
        let sign = if cell.starts_with(['-', '−']) { "-" } else { "" };
        let point = if fraction.is_empty() { "" } else { "." };
        fast_float2::parse(format!("{sign}{}{point}{fraction}", groups.concat())).ok()
    }
}

/// Parses `cell` if it consists of 1 to 15 ASCII digits.
pub fn parse_plain_integer(cell: &str) -> Option<f64> {
    let append_digit =
        |total: u64, byte: u8| byte.is_ascii_digit().then(|| total * 10 + u64::from(byte - b'0'));
    let is_valid_length = (1..=15).contains(&cell.len());
    is_valid_length
        .then(|| cell.bytes().try_fold(0, append_digit))
        .flatten()
        .map(|integer| integer as f64)
}

pub fn is_number(cell: &str) -> bool {
    DecimalMark::Point
        .parse_number(cell)
        .or_else(|| DecimalMark::Comma.parse_number(cell))
        .is_some()
}

/// The result of [`detect_decimal_mark`]. `P` is the position of a cell.
pub enum DecimalMarkDetection<P> {
    Detected(DecimalMark),
    /// The cell at this position has a different value under each mark, and no other cell decides.
    Ambiguous(P, Error),
    /// The cells are consistent with a decimal point, but do not rule out a comma.
    Undetermined,
}

/// Scans `cells` up to the first one that parses with exactly one decimal mark.
pub fn detect_decimal_mark<P, T: AsRef<str>>(
    cells: impl Iterator<Item = (P, T)>,
    separator: u8,
) -> DecimalMarkDetection<P> {
    let mut first_ambiguous = None;
    let mut has_positive_integers = false;
    let mut has_ungrouped_thousands = false;
    for (position, text) in cells {
        let cell = text.as_ref();
        if let Some(integer) = parse_plain_integer(cell) {
            has_positive_integers |= integer > 0.0;
            has_ungrouped_thousands |= integer >= 1000.0;
            continue;
        }
        match (DecimalMark::Point.parse_number(cell), DecimalMark::Comma.parse_number(cell)) {
            (Some(_), None) => return DecimalMarkDetection::Detected(DecimalMark::Point),
            (None, Some(_)) => return DecimalMarkDetection::Detected(DecimalMark::Comma),
            (Some(point_value), Some(comma_value))
                if point_value != comma_value && first_ambiguous.is_none() =>
            {
                first_ambiguous = Some((position, text));
            }
            _ => {}
        }
    }
    let Some((position, text)) = first_ambiguous else { return DecimalMarkDetection::Undetermined };
    // Read `1.234` with a decimal point, unless `separator` is `;` (which suggests decimal commas)
    // or the other cells are counts that are all below 1000.
    let has_only_small_counts = has_positive_integers && !has_ungrouped_thousands;
    if !text.as_ref().contains(',') && separator != b';' && !has_only_small_counts {
        return DecimalMarkDetection::Undetermined;
    }
    let cause = format!(
        "{} may contain a thousands separator or a decimal mark; set `decimal_mark` to `point` \
         (1,234.5) or `comma` (1.234,5)",
        quote_text(text.as_ref())
    );
    DecimalMarkDetection::Ambiguous(position, Error::malformed(cause))
}
