//! Writes notices with their full lists as TSV.

use std::fmt::Write;

use super::cells::format_text_cell;
use crate::Notice;

/// One row per item, or one with an empty `item` for a notice without a list. Only the first row of
/// a notice has its `message`.
pub fn format_notices_tsv(notices: &[Notice]) -> String {
    let mut text = String::from("code\titem\tmessage\n");
    for Notice { code, message, items } in notices {
        let mut message = format_text_cell(message);
        for item in items.iter().map(String::as_str).chain(items.is_empty().then_some("")) {
            let message = std::mem::take(&mut message);
            writeln!(text, "{code}\t{}\t{message}", format_text_cell(item))
                .expect("writing to a string cannot fail");
        }
    }
    text
}
