//! Writing the cells of a TSV or CSV file.

use std::borrow::Cow;

use super::delimited::needs_formula_guard;
use super::number::DecimalMark;

/// Quotes `text` if necessary, and prefixes an apostrophe if a spreadsheet would evaluate it as a
/// formula.
pub fn format_text_cell(text: &str) -> Cow<'_, str> {
    let guard = if needs_formula_guard(text) { "'" } else { "" };
    // A spreadsheet may split at commas and semicolons too, and so start a cell inside the text.
    if guard.is_empty() && !text.contains(['"', '\t', '\r', '\n', ',', ';']) {
        return Cow::Borrowed(text);
    }
    Cow::Owned(format!("\"{guard}{}\"", text.replace('"', "\"\"")))
}

/// Formats `value` losslessly, and never as `1.234`, whose point could be read as a thousands
/// separator.
pub(crate) fn format_number_cell(value: f64) -> String {
    let is_in_fixed_range = value == 0.0 || (1e-5..1e16).contains(&value.abs());
    let text = if is_in_fixed_range { value.to_string() } else { format!("{value:e}") };
    let is_ambiguous = text.contains('.') && DecimalMark::Comma.parse_number(&text).is_some();
    match text.contains('e') {
        true if is_ambiguous => text.replace('e', "0e"),
        false if is_ambiguous => text + "0",
        _ => text,
    }
}
