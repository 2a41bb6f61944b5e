//! Joining metadata to a table's samples by id.

use std::cell::LazyCell;

use foldhash::{HashMap, HashSet};
use itertools::Itertools;

use super::raw::RawMetadata;
use crate::data::metadata::Metadata;
use crate::error::quote_text;
use crate::io::options::UploadOptions;
use crate::io::r_names::Renaming;
use crate::{Error, Notice, NoticeCode, Result};

pub struct JoinedMetadata {
    /// Its `sample_ids` replace the table's, because they are restored where R renamed them.
    pub metadata: Metadata,
    /// The column that was joined to the table's sample ids.
    pub id_column: String,
    /// The samples that have no row in the metadata.
    pub unmatched_sample_ids: Vec<String>,
    /// The number of rows that match no sample.
    pub unmatched_row_count: usize,
}

/// The result of joining by one column.
pub(super) struct ColumnJoin<'a> {
    pub column: usize,
    pub match_count: usize,
    /// Set if an id is in two different rows, or R's renaming is not one to one.
    pub error: Option<Error>,
    /// The table's ids, restored where R renamed them.
    sample_ids: Vec<&'a str>,
    /// The row of each sample.
    rows: Vec<Option<usize>>,
    rows_by_id: HashMap<&'a str, usize>,
    /// The ids of rows that repeat an earlier row.
    repeated_ids: Vec<&'a str>,
    renaming: Renaming<'a>,
}

impl<'a> ColumnJoin<'a> {
    /// `samples` is the set of `table_ids`, and `row_classes` is from [`RawMetadata::classify_rows`].
    pub fn new(
        metadata: &'a RawMetadata,
        column: usize,
        table_ids: &'a [String],
        samples: &HashSet<&str>,
        row_classes: &LazyCell<Vec<usize>, impl FnOnce() -> Vec<usize>>,
    ) -> Self {
        let mut rows_by_id: HashMap<&str, usize> = HashMap::default();
        let mut repeated_ids = Vec::new();
        let mut error = None;
        for (row, id) in metadata.columns[column].cells.iter().enumerate() {
            let is_comment = metadata.columns[0].cells[row].starts_with('#');
            if id.is_empty() || is_comment && !samples.contains(id.as_str()) {
                continue;
            }
            let first_row = *rows_by_id.entry(id).or_insert(row);
            if first_row == row || error.is_some() {
                continue;
            }
            if row_classes[row] == row_classes[first_row] {
                repeated_ids.push(id.as_str());
                continue;
            }
            let cause = format!("the sample {} appears twice, in rows that differ", quote_text(id));
            error = Some(metadata.attach_position(row, column, Error::malformed(cause)));
        }

        let mut sample_ids = table_ids.iter().map(String::as_str).collect_vec();
        let mut rows = sample_ids.iter().map(|id| rows_by_id.get(id).copied()).collect_vec();
        let mut renaming = Renaming::default();
        if rows.contains(&None) {
            renaming = Renaming::find(samples, rows_by_id.keys().copied());
            for (id, row) in sample_ids.iter_mut().zip(&mut rows) {
                if let Some(&original) = renaming.originals.get(*id) {
                    *id = original;
                    *row = Some(rows_by_id[original]);
                }
            }
        }
        // The metadata has the renamed ids if they were once the column names of a table.
        if rows.contains(&None) && renaming.originals.is_empty() && renaming.ambiguity.is_none() {
            renaming = Renaming::find(&rows_by_id.keys().copied().collect(), sample_ids.clone());
            let renamed_rows: HashMap<&str, usize> = (renaming.originals.iter())
                .map(|(name, &original)| (original, rows_by_id[name.as_str()]))
                .collect();
            for (id, row) in sample_ids.iter().zip(&mut rows) {
                *row = row.or(renamed_rows.get(id).copied());
            }
        }
        let match_count = rows.iter().flatten().count();
        let error = error.or(renaming.ambiguity.take());
        Self { column, match_count, error, sample_ids, rows, rows_by_id, repeated_ids, renaming }
    }

    /// Whether at least half of the shorter side is matched. Either side may be a subset of the
    /// other, but many unmatched ids on both sides suggest different spellings.
    pub fn matches_most_ids(&self) -> bool {
        self.match_count > 0 && 2 * self.match_count >= self.rows.len().min(self.rows_by_id.len())
    }

    /// Whether `other` joins some sample to a different row.
    pub fn contradicts(&self, other: &Self) -> bool {
        self.rows.iter().zip(&other.rows).any(|rows| matches!(rows, (Some(a), Some(b)) if a != b))
    }

    pub fn iter_unmatched_samples(&self) -> impl Iterator<Item = &'a str> {
        self.rows.iter().positions(Option::is_none).map(|sample| self.sample_ids[sample])
    }

    /// Returns the ids of the rows that match no sample, in file order.
    pub fn list_unmatched_ids(&self) -> Vec<&'a str> {
        let matched_rows: HashSet<&usize> = self.rows.iter().flatten().collect();
        let unmatched = self.rows_by_id.iter().filter(|(_, row)| !matched_rows.contains(row));
        unmatched.sorted_by_key(|(_, row)| **row).map(|(id, _)| *id).collect()
    }
}

impl RawMetadata {
    /// Returns, for each row, the first row that is identical to it apart from its row number.
    pub(super) fn classify_rows(&self) -> Vec<usize> {
        let columns = &self.columns[usize::from(self.may_be_row_numbers(0))..];
        let mut first_rows: HashMap<Vec<&String>, usize> = HashMap::default();
        let get_cells = |row: usize| columns.iter().map(|column| &column.cells[row]).collect();
        let rows = 0..self.columns[0].cells.len();
        rows.map(|row| *first_rows.entry(get_cells(row)).or_insert(row)).collect()
    }

    /// Returns the metadata in the order of `sample_ids`.
    pub fn join(
        &self,
        sample_ids: &[String],
        options: &UploadOptions,
        notices: &mut Vec<Notice>,
    ) -> Result<JoinedMetadata> {
        let join = self.select_join(sample_ids, options)?;
        let missing_ids = join.iter_unmatched_samples().collect_vec();
        let extra_ids = join.list_unmatched_ids();
        notices.extend(join.renaming.build_notice("sample"));
        for (code, description, ids) in [
            (
                NoticeCode::DuplicateRowsMerged,
                "metadata rows that repeat an earlier row, read once",
                &join.repeated_ids,
            ),
            (
                NoticeCode::SamplesWithoutMetadata,
                "samples of the table with no metadata",
                &missing_ids,
            ),
            (
                NoticeCode::MetadataWithoutSamples,
                "metadata rows with no sample, excluded",
                &extra_ids,
            ),
        ] {
            notices.extend(Notice::from_items(code, description, ids));
        }

        let columns = self.build_typed_columns(join.column, &join.rows, options, notices)?;
        let sample_ids = join.sample_ids.iter().copied().map(String::from).collect();
        Ok(JoinedMetadata {
            metadata: Metadata { sample_ids, columns },
            id_column: self.columns[join.column].name.clone(),
            unmatched_sample_ids: missing_ids.into_iter().map(String::from).collect(),
            unmatched_row_count: extra_ids.len(),
        })
    }
}
