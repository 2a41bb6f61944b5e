//! Type inference for metadata cells: missing value, number or label.

use foldhash::HashMap;
use itertools::Itertools;

use super::raw::RawMetadata;
use crate::data::metadata::Column;
use crate::data::text::matches_phrase;
use crate::error::{format_truncated_list, quote_text};
use crate::io::limits::METADATA_CELLS;
use crate::io::number::{DecimalMark, DecimalMarkDetection, detect_decimal_mark, is_number};
use crate::io::options::{LabelCase, UploadOptions};
use crate::{Error, Notice, NoticeCode, Result};

/// INSDC's null terms. A reason may follow a colon, as in `missing: lab stock`.
const NULL_TERMS: &[&str] =
    &["missing", "not applicable", "not collected", "not provided", "restricted access"];
/// Other missing-value tokens in any column, as used by R, SQL, spreadsheets and Qiita.
const MISSING_TOKENS: &[&str] = &[
    "",
    "na",
    "n/a",
    "n.a.",
    "<na>",
    "nan",
    "null",
    "\\n",
    "no data",
    "not available",
    "unspecified",
    "#n/a",
    "#div/0!",
    "#value!",
    "#ref!",
    "#num!",
    "#name?",
    "#null!",
];
/// Missing-value tokens in a numeric column; ordinary labels in any other column.
const NUMERIC_MISSING_TOKENS: &[&str] = &["unknown", "nd", "n.d.", "-", "--", "–", "—", ".", "?"];
/// INSDC's reasons for a missing value. Without `missing:`, they too are labels in a text column.
const NULL_REASONS: &[&str] = &[
    "control sample",
    "data agreement established pre-2023",
    "endangered species",
    "human-identifiable",
    "lab stock",
    "sample group",
    "synthetic construct",
    "third party data",
];
/// A column with more distinct numbers than this is continuous, and `None` in it is read as
/// Python's missing value.
pub const MAX_DISCRETE_LEVELS: usize = 10;

pub fn is_missing(cell: &str) -> bool {
    let term =
        cell.bytes().position(|byte| byte == b':').map_or(cell, |end| cell[..end].trim_end());
    NULL_TERMS.iter().any(|null_term| matches_phrase(term, null_term))
        || MISSING_TOKENS.iter().any(|token| matches_phrase(cell, token))
}

/// A column's cells in the order of the table's samples.
struct ColumnCells<'a> {
    index: usize,
    cells: Vec<Option<&'a str>>,
    may_be_numeric: bool,
}

impl<'a> ColumnCells<'a> {
    fn new(metadata: &'a RawMetadata, index: usize, rows: &[Option<usize>]) -> Self {
        let column = &metadata.columns[index];
        let get_cell = |row: &Option<usize>| row.map(|row| column.cells[row].as_str());
        let mut cells: Vec<_> =
            rows.iter().map(|row| get_cell(row).filter(|c| !is_missing(c))).collect();
        let is_continuous = || {
            let numbers = cells.iter().flatten().filter(|cell| is_number(cell));
            numbers.unique().nth(MAX_DISCRETE_LEVELS).is_some()
        };
        let none_is_missing = cells.contains(&Some("None")) && is_continuous();
        let is_numeric_missing = |cell: &&str| {
            NUMERIC_MISSING_TOKENS
                .iter()
                .chain(NULL_REASONS)
                .any(|token| cell.eq_ignore_ascii_case(token))
                || none_is_missing && *cell == "None"
        };
        let mut values = cells.iter().flatten().filter(|cell| !is_numeric_missing(cell)).peekable();
        let is_all_numeric = values.peek().is_some() && values.all(|cell| is_number(cell));
        let may_be_numeric = column.is_numeric.unwrap_or(is_all_numeric);
        if may_be_numeric {
            cells.iter_mut().for_each(|cell| *cell = cell.filter(|cell| !is_numeric_missing(cell)));
        }
        Self { index, cells, may_be_numeric }
    }

    /// Yields `(sample index, cell)` for each non-missing cell.
    fn iter_non_missing(&self) -> impl Iterator<Item = (usize, &'a str)> + Clone {
        self.cells.iter().enumerate().filter_map(|(sample, cell)| Some((sample, (*cell)?)))
    }
}

impl RawMetadata {
    /// Builds every named column except `id_column`, with one cell per element of `rows`.
    pub(super) fn build_typed_columns(
        &self,
        id_column: usize,
        rows: &[Option<usize>],
        options: &UploadOptions,
        notices: &mut Vec<Notice>,
    ) -> Result<Vec<Column>> {
        METADATA_CELLS.check(rows.len() * self.columns.len())?;
        let is_data_column =
            |&index: &usize| index != id_column && !self.columns[index].name.is_empty();
        let indices = (0..self.columns.len()).filter(is_data_column);
        let all_cells: Vec<ColumnCells> =
            indices.map(|index| ColumnCells::new(self, index, rows)).collect();
        let detect_mark = |cells: &ColumnCells| match self.decimal_mark {
            _ if !cells.may_be_numeric => DecimalMarkDetection::Undetermined,
            Some(mark) => DecimalMarkDetection::Detected(mark),
            None => detect_decimal_mark(cells.iter_non_missing(), self.separator),
        };
        let detections: Vec<_> = all_cells.iter().map(detect_mark).collect();
        let detected_marks = detections.iter().filter_map(|detection| match detection {
            DecimalMarkDetection::Detected(mark) => Some(*mark),
            _ => None,
        });
        let file_mark = detected_marks.dedup().exactly_one().ok();

        let mut columns = Vec::new();
        for (cells, detection) in all_cells.iter().zip(detections) {
            let attach_position =
                |sample: usize, e| self.attach_position(rows[sample].unwrap_or(0), cells.index, e);
            let mark = match (detection, file_mark) {
                (DecimalMarkDetection::Detected(mark), _)
                | (DecimalMarkDetection::Ambiguous(..), Some(mark)) => mark,
                (DecimalMarkDetection::Ambiguous(sample, error), None) => {
                    return Err(attach_position(sample, error));
                }
                (DecimalMarkDetection::Undetermined, _) => DecimalMark::Point,
            };
            let raw = &self.columns[cells.index];
            let first_non_numeric =
                cells.iter_non_missing().find(|(_, cell)| mark.parse_number(cell).is_none());
            if let (Some((sample, cell)), Some(true)) = (first_non_numeric, raw.is_numeric) {
                let cause = format!("{} is in a column declared numeric", quote_text(cell));
                return Err(attach_position(sample, Error::malformed(cause)));
            }
            let is_numeric = cells.may_be_numeric && first_non_numeric.is_none();
            let parse_numbers =
                || cells.cells.iter().map(|cell| mark.parse_number((*cell)?)).collect();
            let mut column = Column {
                name: raw.name.clone(),
                cells: cells.cells.iter().map(|cell| cell.map(String::from)).collect(),
                numbers: is_numeric.then(parse_numbers),
            };
            if !is_numeric {
                notices.extend(build_non_numeric_notice(cells, mark, &raw.name));
                notices.extend(merge_spellings(&mut column, options.label_case));
            }
            columns.push(column);
        }
        notices.extend(self.build_missing_notice(&all_cells, rows));
        Ok(columns)
    }

    fn build_missing_notice(
        &self,
        columns: &[ColumnCells],
        rows: &[Option<usize>],
    ) -> Option<Notice> {
        let missing_cells = columns.iter().flat_map(|column| {
            let raw = &self.columns[column.index];
            let missing = column.cells.iter().zip(rows).filter(|(cell, _)| cell.is_none());
            missing.filter_map(move |(_, row)| Some((&raw.name, &raw.cells[(*row)?])))
        });
        let (names, texts): (Vec<_>, Vec<_>) =
            missing_cells.filter(|(_, text)| !text.is_empty()).unzip();
        let message = format!(
            "metadata cells read as missing: {} ({}), in {}",
            texts.len(),
            format_truncated_list(texts.iter().unique()),
            format_truncated_list(names.iter().dedup())
        );
        let items = names.iter().zip(&texts).dedup().unique();
        let items = items.map(|(name, text)| format!("{}: {text}", quote_text(name)));
        (!texts.is_empty())
            .then(|| Notice::new(NoticeCode::MissingValues, message).with_items(items))
    }
}

/// Reports the non-numeric cells of a column in which more than two thirds of the values are
/// numbers.
fn build_non_numeric_notice(cells: &ColumnCells, mark: DecimalMark, name: &str) -> Option<Notice> {
    let texts = cells.iter_non_missing().map(|(_, cell)| cell);
    let (numbers, non_numeric): (Vec<_>, Vec<_>) =
        texts.partition(|cell| mark.parse_number(cell).is_some());
    (!non_numeric.is_empty() && numbers.len() > 2 * non_numeric.len()).then(|| {
        let name = quote_text(name);
        let words = non_numeric.iter().unique().collect_vec();
        let message = format!("{name} is not numeric because of {}", format_truncated_list(&words));
        Notice::new(NoticeCode::TextAmongNumbers, message).with_items(words)
    })
}

/// Returns the groups of labels that differ only in whitespace or, with `ignore_case`, also in
/// case. Each group starts with its most frequent spelling.
pub fn find_spelling_variants(cells: &[Option<String>], ignore_case: bool) -> Vec<Vec<&str>> {
    let counts = cells.iter().flatten().map(String::as_str).counts();
    let by_count =
        counts.into_iter().sorted_by_key(|&(label, count)| (std::cmp::Reverse(count), label));
    let groups = by_count.map(|(label, _)| label).into_group_map_by(|label| {
        let normalized = label.split_whitespace().join(" ");
        if ignore_case { normalized.to_lowercase() } else { normalized }
    });
    groups.into_values().filter(|group| group.len() > 1).sorted().collect()
}

/// Replaces each variant of a label with its most frequent spelling.
pub fn merge_spellings(column: &mut Column, case: Option<LabelCase>) -> Option<Notice> {
    let groups = find_spelling_variants(&column.cells, case == Some(LabelCase::Merge));
    let pairs = groups.iter().flat_map(|group| group[1..].iter().map(|label| (*label, group[0])));
    let replacements: HashMap<String, String> = pairs.map(|(a, b)| (a.into(), b.into())).collect();
    let name = quote_text(&column.name);
    let variant_list = format_truncated_list(groups.first()?);
    for cell in column.cells.iter_mut().flatten() {
        if let Some(canonical_label) = replacements.get(cell) {
            cell.clone_from(canonical_label);
        }
    }
    let message = format!("spellings of one label were merged in {name}, such as {variant_list}");
    let items = replacements.iter().map(|(variant, label)| format!("{variant} = {label}"));
    Some(Notice::new(NoticeCode::LabelsMerged, message).with_items(items.sorted()))
}
