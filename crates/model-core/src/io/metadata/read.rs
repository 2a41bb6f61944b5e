//! Parses a metadata file into columns of text.

use std::borrow::Cow;

use foldhash::HashSet;

use super::raw::{RawColumn, RawMetadata};
use crate::error::quote_text;
use crate::io::delimited::Row;
use crate::io::header::Sheet;
use crate::io::limits::{METADATA_CELLS, METADATA_COLUMNS};
use crate::io::options::UploadOptions;
use crate::io::source::{Source, SourceSelector};
use crate::io::text;
use crate::{Error, Notice, Result};

pub fn read_metadata(
    bytes: &[u8],
    options: &UploadOptions,
    notices: &mut Vec<Notice>,
) -> Result<RawMetadata> {
    let sheet = options.metadata_sheet.as_deref();
    let selector = SourceSelector { part: "metadata", payload_name: "metadata.tsv", sheet };
    let source = Source::open(bytes, selector, notices)?;
    let text = text::decode_text(&source.bytes)?;
    let sheet = Sheet::new(&text, METADATA_COLUMNS)?;
    let mut metadata = RawMetadata {
        format: source.container.unwrap_or(sheet.format_name()),
        columns: create_empty_columns(&sheet)?,
        line_numbers: Vec::new(),
        separator: sheet.separator,
        decimal_mark: source.resolve_decimal_mark(options.decimal_mark),
    };
    for row in sheet.body.clone() {
        if row.get_cell(0).eq_ignore_ascii_case("#q2:types") {
            parse_type_directive(row, &mut metadata.columns)?;
            continue;
        }
        metadata.line_numbers.push(row.line);
        METADATA_CELLS.check(metadata.line_numbers.len() * metadata.columns.len())?;
        add_row(row, &mut metadata.columns)?;
    }
    if metadata.line_numbers.is_empty() {
        let cause = "the metadata has a header and no rows";
        return Err(Error::malformed(cause).at_line(sheet.header.line));
    }
    notices.extend(sheet.build_title_notice("metadata"));
    Ok(metadata)
}

fn create_empty_columns(sheet: &Sheet) -> Result<Vec<RawColumn>> {
    let mut seen = HashSet::default();
    for (index, name) in sheet.headings.iter().enumerate() {
        if !name.is_empty() && !seen.insert(name) {
            let cause = format!("two columns are named {}", quote_text(name));
            return Err(sheet.attach_heading_position(index, Error::malformed(cause)));
        }
    }
    Ok(sheet.headings.iter().map(|name| RawColumn::new(name.to_string())).collect())
}

fn parse_type_directive(row: Row, columns: &mut [RawColumn]) -> Result<()> {
    for (index, (column, cell)) in columns.iter_mut().zip(row.cells()).enumerate().skip(1) {
        column.is_numeric = match cell.to_ascii_lowercase().as_str() {
            "" => None,
            "numeric" => Some(true),
            "categorical" => Some(false),
            _ => {
                let cause = format!("{} is neither `numeric` nor `categorical`", quote_text(&cell));
                return Err(row.attach_position(index, Error::malformed(cause)));
            }
        };
    }
    Ok(())
}

/// Pads a short row with empty cells, because editors strip trailing empty cells.
fn add_row(row: Row, columns: &mut [RawColumn]) -> Result<()> {
    let mut cells = row.cells();
    for column in columns.iter_mut() {
        column.cells.push(cells.next().map(Cow::into_owned).unwrap_or_default());
    }
    match (columns.len()..).zip(cells).find(|(_, cell)| !cell.is_empty()) {
        Some((index, cell)) if !row.text.starts_with('#') => {
            let cause = format!("{} is beyond the last column of the header", quote_text(&cell));
            Err(row.attach_position(index, Error::malformed(cause)))
        }
        _ => Ok(()),
    }
}
