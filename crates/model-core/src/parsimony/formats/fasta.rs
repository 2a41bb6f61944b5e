//! Aligned FASTA. A taxon's name is its whole header line.

use super::builder::CharacterMatrixBuilder;
use super::rows::{self, Row};
use crate::parsimony::matrix::check_size;
use crate::{Notice, Result};

pub(super) fn parse_fasta(text: &str, notices: &mut Vec<Notice>) -> Result<CharacterMatrixBuilder> {
    let mut rows: Vec<Row> = Vec::new();
    for line in rows::iter_non_blank_lines(text, 0..text.len()) {
        let content = text[line.clone()].trim_start();
        if let Some(name) = content.strip_prefix('>') {
            check_size(rows.len() + 1, 1)?;
            rows.push(Row::new(name, line.start));
        } else if let Some(row) = rows.last_mut().filter(|_| !content.starts_with(';')) {
            row.append_span(text, line);
        }
    }
    let character_count = rows::compute_median_length(&rows);
    for row in &rows {
        row.check_length(text, character_count).map_err(|mut error| {
            error.cause += "; the sequences must be aligned";
            error
        })?;
    }
    let alphabet = rows::infer_alphabet(text, &rows, notices);
    rows::decode_rows(text, &rows, character_count, |_| &alphabet)
}
