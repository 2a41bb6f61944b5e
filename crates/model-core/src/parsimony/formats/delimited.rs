//! CSV and other delimited text: one taxon per row, with its name first. States may be words.

use std::borrow::Cow;

use foldhash::HashSet;
use itertools::Itertools;

use super::alphabet::Alphabet;
use super::builder::{CharacterMatrixBuilder, Column};
use super::delimited_states::{self, is_symbol, parse_missing_or_gap, parse_missing_word};
use super::rows::build_unknown_symbol_error;
use crate::error::quote_text;
use crate::io::delimited::{Rows, detect_separator};
use crate::io::header::normalize_heading;
use crate::parsimony::matrix::{DataType, MAX_CHARACTERS, check_size};
use crate::{Error, Notice, NoticeCode, Result};

const SUMMARY_ROWS: [&str; 5] = ["total", "totals", "sum", "mean", "average"];
/// Headings, in the singular, of columns that describe the record and not the organism.
const ANNOTATION_HEADINGS: &[&str] =
    &["accession", "author", "citation", "comment", "note", "reference", "remark", "voucher"];

struct Record<'a> {
    line: usize,
    fields: Vec<Cow<'a, str>>,
}

impl Record<'_> {
    fn get_field(&self, index: usize) -> &str {
        self.fields.get(index).map_or("", |field| field.trim())
    }

    /// The field count, excluding trailing empty fields.
    fn count_used_fields(&self) -> usize {
        (0..self.fields.len())
            .rfind(|&index| !self.get_field(index).is_empty())
            .map_or(0, |i| i + 1)
    }
}

/// A worksheet has no trailing empty cells, so its rows are padded.
pub(super) fn parse_delimited(
    text: &str,
    is_worksheet: bool,
    notices: &mut Vec<Notice>,
) -> Result<CharacterMatrixBuilder> {
    let mut records = parse_records(text, notices)?;
    if is_worksheet {
        let width = records.iter().map(Record::count_used_fields).max().unwrap_or(0);
        check_size(records.len(), width.saturating_sub(1))?;
        records.iter_mut().for_each(|record| record.fields.resize(width, Cow::Borrowed("")));
    }
    let Some((first_record, rest)) = records.split_first().filter(|(_, rest)| !rest.is_empty())
    else {
        return Err(Error::malformed("the table has no rows below its header"));
    };
    // Spreadsheets export leading empty columns, and R and pandas add a column of row numbers.
    let column_count = records.iter().map(Record::count_used_fields).max().unwrap_or(0);
    let is_filled =
        |index: &usize| records.iter().any(|record| !record.get_field(*index).is_empty());
    let mut name_column = (0..column_count).find(is_filled).unwrap_or(0);
    name_column += usize::from(is_row_number_column(first_record, rest, name_column));
    let has_header = !is_data_row(first_record, rest, name_column + 1..column_count);
    let body = if has_header { rest } else { &records[..] };
    if !has_header {
        notices.push(Notice::new(
            NoticeCode::NoHeader,
            "the first row contains states, and was read as a taxon",
        ));
    } else if ["character", "characters"]
        .contains(&first_record.get_field(name_column).to_lowercase().as_str())
    {
        let cause = "the rows are characters; transpose the table so that each row is a taxon";
        return Err(Error::malformed(cause).at_line(first_record.line));
    }
    check_size(body.len(), column_count.saturating_sub(name_column + 1))?;
    check_field_counts(first_record, body, column_count)?;

    let mut builder = parse_taxa(body, name_column)?;
    // R omits the header's first cell.
    let header_offset =
        usize::from(body.iter().all(|record| record.fields.len() > first_record.fields.len()));
    let get_label = |field_index: usize| match has_header {
        true => first_record.get_field(field_index - header_offset),
        false => "",
    };
    let (annotation_fields, fields): (Vec<_>, Vec<_>) = (name_column + 1..column_count)
        .partition(|&field_index| is_annotation_column(get_label(field_index), body, field_index));
    let alphabet = infer_sequence_alphabet(body, &fields, notices);
    for (index, &field_index) in fields.iter().enumerate() {
        let mut column = match &alphabet {
            Some(alphabet) => {
                parse_sequence_column(body, field_index, index, &builder.taxa, alphabet)?
            }
            None => parse_standard_column(body, field_index, index + 1)?,
        };
        column.label = get_label(field_index).into();
        builder.columns.push(column);
    }
    let description = "columns of notes, not scored as characters";
    let labels = annotation_fields.into_iter().map(get_label);
    notices.extend(Notice::from_items(NoticeCode::ColumnsIgnored, description, labels));
    let cells = body.iter().flat_map(|record| fields.iter().map(|&index| record.get_field(index)));
    let words = cells.filter(|cell| parse_missing_word(cell).is_some()).unique();
    notices.extend(Notice::from_items(NoticeCode::MissingValues, "words read as missing", words));
    notices.extend(build_singleton_states_notice(&builder.columns));
    Ok(builder)
}

/// Whether a column has one of `ANNOTATION_HEADINGS`, and is not coded with state symbols.
fn is_annotation_column(label: &str, body: &[Record], field_index: usize) -> bool {
    let cells = body.iter().map(|record| record.get_field(field_index));
    let mut known_cells = cells.filter(|cell| parse_missing_or_gap(cell).is_none()).peekable();
    ANNOTATION_HEADINGS.contains(&normalize_heading(label).trim_end_matches('s'))
        && (known_cells.peek().is_none() || !known_cells.all(is_symbol))
}

fn parse_taxa(body: &[Record], field_index: usize) -> Result<CharacterMatrixBuilder> {
    let mut builder = CharacterMatrixBuilder::default();
    for record in body {
        let name = record.get_field(field_index);
        let result = match SUMMARY_ROWS.contains(&name.to_lowercase().as_str()) {
            true => {
                Err(Error::malformed(format!("{} is a summary of other rows", quote_text(name))))
            }
            false => builder.add_taxon(name),
        };
        result.map_err(|mut error| {
            error.cause += "; below one header, each row must start with the name of a taxon";
            error.at(record.line, field_index + 1)
        })?;
    }
    Ok(builder)
}

/// Parses the table's rows, skipping title and note lines.
fn parse_records<'a>(text: &'a str, notices: &mut Vec<Notice>) -> Result<Vec<Record<'a>>> {
    let mut records = Vec::new();
    let mut cell_count = 0;
    for row in Rows::new(text, 1, detect_separator(text)) {
        let fields = row.cells().take(MAX_CHARACTERS + 2).collect_vec();
        check_size(1, fields.len() - 1)?;
        cell_count += fields.len() - 1;
        check_size(records.len(), cell_count / (records.len() + 1))?;
        records.push(Record { line: row.line, fields });
    }
    let count_non_empty =
        |record: &Record| record.fields.iter().filter(|field| !field.trim().is_empty()).count();
    let max_field_count = records.iter().map(|record| record.fields.len()).max().unwrap_or(0);
    let is_note = |record: &Record| {
        count_non_empty(record) < 2
            || (record.get_field(0).starts_with('#')
                && record.count_used_fields() < max_field_count - 1)
    };
    // A header may have a single label, over a single character.
    let is_header = |record: &Record| max_field_count == 2 && record.get_field(0).is_empty();
    let (notes, records): (Vec<_>, Vec<_>) =
        records.into_iter().partition(|record| is_note(record) && !is_header(record));
    let notes = notes.iter().map(|note| note.get_field(note.count_used_fields().saturating_sub(1)));
    let description = "lines skipped as titles or notes";
    notices.extend(Notice::from_items(NoticeCode::LinesSkipped, description, notes));
    Ok(records)
}

/// Whether column `index` has no header and consecutive integers, and is followed by a column of
/// distinct names.
fn is_row_number_column(header: &Record, body: &[Record], index: usize) -> bool {
    let is_sequence_from = |start: usize| {
        body.iter()
            .zip(start..)
            .all(|(record, number)| record.get_field(index).parse() == Ok(number))
    };
    let names = || body.iter().map(|record| record.get_field(index + 1));
    header.get_field(index).is_empty()
        && (is_sequence_from(0) || is_sequence_from(1))
        && names().all_unique()
        && names().any(|name| name.contains(char::is_alphabetic))
}

/// Whether `first_record` is data. A header's labels differ from one another, or at least from the
/// states below them.
fn is_data_row(
    first_record: &Record,
    rest: &[Record],
    field_range: std::ops::Range<usize>,
) -> bool {
    let body_values = rest
        .iter()
        .flat_map(|record| field_range.clone().map(|field_index| record.get_field(field_index)));
    let body_values: HashSet<&str> = body_values.collect();
    let cells = || field_range.clone().map(|field_index| first_record.get_field(field_index));
    let match_count = cells().filter(|cell| body_values.contains(cell)).count();
    let has_duplicates = !cells().filter(|cell| !cell.is_empty()).all_unique();
    let is_consecutive = cells()
        .tuple_windows()
        .all(|(a, b)| a.parse::<usize>().is_ok_and(|a| b.parse() == Ok(a.saturating_add(1))));
    (has_duplicates && match_count * 2 > field_range.len())
        || (match_count == field_range.len() && !is_consecutive)
}

fn check_field_counts(first_record: &Record, body: &[Record], column_count: usize) -> Result<()> {
    let lengths = body.iter().map(|record| record.fields.len().min(column_count)).sorted();
    let median_field_count = lengths.into_iter().nth(body.len() / 2).unwrap_or(0);
    let mismatched_record = body.iter().find(|record| {
        record.fields.len() < median_field_count || record.count_used_fields() > median_field_count
    });
    let is_header_length_valid = (median_field_count.saturating_sub(1)..=median_field_count)
        .contains(&first_record.fields.len().min(column_count));
    match mismatched_record.or((!is_header_length_valid).then_some(first_record)) {
        Some(record) => {
            let cause = format!(
                "the row has {} cells, but most have {median_field_count}",
                record.fields.len()
            );
            Err(Error::malformed(cause).at_line(record.line))
        }
        None => Ok(()),
    }
}

/// The alphabet of a table of DNA or protein, one letter to a cell.
fn infer_sequence_alphabet(
    body: &[Record],
    fields: &[usize],
    notices: &mut Vec<Notice>,
) -> Option<Alphabet> {
    let cells = body
        .iter()
        .flat_map(|record| fields.iter().map(|&field_index| record.get_field(field_index)));
    let known_cells = cells.filter(|cell| parse_missing_or_gap(cell).is_none());
    if known_cells.clone().any(|cell| cell.len() > 1) {
        return None;
    }
    // Y and N, or T and F, are boolean values and not residues, so three distinct symbols are
    // required.
    let symbols = known_cells.flat_map(str::chars);
    let has_three_symbols = symbols.clone().unique().nth(2).is_some();
    let alphabet = has_three_symbols.then(|| Alphabet::infer_from_symbols(symbols, notices))?;
    (alphabet.data_type != DataType::Standard).then_some(alphabet)
}

fn parse_sequence_column(
    body: &[Record],
    field_index: usize,
    index: usize,
    taxa: &[String],
    alphabet: &Alphabet,
) -> Result<Column> {
    let mut column = Column::from_alphabet(alphabet);
    for (record, taxon) in body.iter().zip(taxa) {
        let cell = record.get_field(field_index);
        let build_error = |symbol| build_unknown_symbol_error(symbol, taxon, index, alphabet);
        let symbols = parse_missing_or_gap(cell).map_or_else(|| alphabet.parse_cell(cell), Ok);
        column
            .cells
            .push(symbols.map_err(|symbol| build_error(symbol).at(record.line, field_index + 1))?);
    }
    Ok(column)
}

fn parse_standard_column(body: &[Record], field_index: usize, number: usize) -> Result<Column> {
    let cells: Vec<&str> = body.iter().map(|record| record.get_field(field_index)).collect();
    delimited_states::parse_column(&cells, number)
        .map_err(|(row, error)| error.at(body[row].line, field_index + 1))
}

/// Reports text states that occur in only one taxon, which may be misspellings.
fn build_singleton_states_notice(columns: &[Column]) -> Option<Notice> {
    let singleton_states = columns.iter().flat_map(|column| {
        let count_taxa =
            |bit: usize| column.cells.iter().filter(|&&cell| cell >> bit & 1 == 1).count();
        let words = column.state_names.iter().enumerate().filter(|(_, name)| !is_symbol(name));
        words.filter(move |(bit, _)| count_taxa(*bit) == 1).map(|(_, name)| name)
    });
    let description = "text states that occur in only one taxon, and may be misspelled";
    Notice::from_items(NoticeCode::StatesOfOneTaxon, description, singleton_states)
}
