//! Converts a worksheet to TSV for the delimited parser, preserving row and column numbers.

use std::fmt::Write;
use std::io::Cursor;
use std::iter::repeat_n;

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx, XlsxError};

use super::limits::{DECOMPRESSED_BYTES, LINES};
use crate::error::{format_truncated_list, quote_text};
use crate::{Error, Notice, NoticeCode, Result};

type Workbook<'a> = Xlsx<Cursor<&'a [u8]>>;

/// Converts `requested_sheet`, or else the first non-empty visible sheet, of the upload's `part`.
pub fn to_tsv(
    bytes: &[u8],
    part: &str,
    requested_sheet: Option<&str>,
    notices: &mut Vec<Notice>,
) -> Result<String> {
    let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(to_workbook_error)?;
    let sheets = workbook.sheets_metadata().iter().filter(|s| s.typ == SheetType::WorkSheet);
    let eligible_sheets =
        sheets.filter(|s| s.visible == SheetVisible::Visible || requested_sheet.is_some());
    let names: Vec<String> = eligible_sheets.map(|sheet| sheet.name.clone()).collect();
    let sheet_list = format_truncated_list(&names);
    if let Some(name) = requested_sheet {
        if !names.iter().any(|sheet_name| sheet_name == name) {
            let name = quote_text(name);
            return Err(Error::invalid(format!(
                "the workbook has no sheet {name}; it has {sheet_list}"
            )));
        }
        return sheet_to_tsv(&mut workbook, name);
    }
    for name in names.iter().take(100) {
        let text = sheet_to_tsv(&mut workbook, name)?;
        if text.trim().is_empty() {
            continue;
        }
        if names.len() > 1 {
            let name = quote_text(name);
            let message = match part {
                "matrix" => format!("the matrix is sheet {name}, the first of {sheet_list}"),
                _ => {
                    format!("the {part} is sheet {name}; `{part}_sheet` selects from {sheet_list}")
                }
            };
            notices.push(Notice::new(NoticeCode::SheetChosen, message).with_items(&names));
        }
        return Ok(text);
    }
    Err(Error::malformed("the workbook is empty"))
}

fn to_workbook_error(cause: XlsxError) -> Error {
    Error::malformed(format!("the workbook cannot be read: {cause}"))
}

/// Streams the cells, because a sheet's declared dimensions are unreliable.
fn sheet_to_tsv(workbook: &mut Workbook, name: &str) -> Result<String> {
    let mut cells = workbook.worksheet_cells_reader(name).map_err(to_workbook_error)?;
    let mut text = String::new();
    // The sheet position that corresponds to the end of `text`.
    let mut row = 0;
    let mut column = 0;
    while let Some(cell) = cells.next_cell().map_err(to_workbook_error)? {
        if *cell.get_value() == DataRef::Empty {
            continue;
        }
        let (cell_row, cell_column) = cell.get_position();
        let position = (cell_row as usize, cell_column as usize);
        if position < (row, column) {
            let error = Error::malformed("the worksheet's cells are out of order");
            return Err(error.at(position.0 + 1, position.1 + 1));
        }
        LINES.check(position.0)?;
        DECOMPRESSED_BYTES.check(text.len() + position.1)?;
        if position.0 > row {
            text.extend(repeat_n('\n', position.0 - row));
            column = 0;
        }
        text.extend(repeat_n('\t', position.1 - column));
        write_cell(cell.get_value(), &mut text).expect("writing to a string cannot fail");
        text.push('\t');
        (row, column) = (position.0, position.1 + 1);
    }
    Ok(text)
}

fn write_cell(value: &DataRef, text: &mut String) -> std::fmt::Result {
    let mut write_quoted =
        |cell: &str| write!(text, "\"{}\"", cell.replace('"', "\"\"").replace(['\r', '\n'], " "));
    match value {
        DataRef::SharedString(cell) => write_quoted(cell),
        DataRef::String(cell) | DataRef::DateTimeIso(cell) | DataRef::DurationIso(cell) => {
            write_quoted(cell)
        }
        DataRef::Int(number) => write!(text, "{number}"),
        DataRef::Float(number) => write!(text, "{number}"),
        DataRef::Bool(flag) => text.write_str(if *flag { "TRUE" } else { "FALSE" }),
        DataRef::Error(error) => write!(text, "{error}"),
        DataRef::DateTime(time) if time.is_duration() => write!(text, "{}", time.as_f64()),
        DataRef::DateTime(time) => match time.to_ymd_hms_milli() {
            (year, month, day, 0, 0, 0, _) => write!(text, "{year}-{month:02}-{day:02}"),
            (year, month, day, hour, minute, second, _) => {
                write!(text, "{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}")
            }
        },
        DataRef::Empty => Ok(()),
    }
}
