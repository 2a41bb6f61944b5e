//! Selects the metadata column that contains the table's sample ids.

use std::borrow::Cow;
use std::cell::LazyCell;
use std::cmp::Reverse;

use foldhash::HashSet;
use itertools::Itertools;

use super::join::ColumnJoin;
use super::raw::RawMetadata;
use crate::error::{format_truncated_list, quote_text};
use crate::io::header::{is_id_heading, is_sample_heading};
use crate::io::options::UploadOptions;
use crate::io::r_names::make_r_name;
use crate::{Error, ErrorKind, Result};

impl RawMetadata {
    /// Returns the indices of the columns that are expected to contain sample ids, most likely
    /// first.
    fn list_id_column_candidates(&self, options: &UploadOptions) -> Result<Vec<usize>> {
        let names = || self.columns.iter().map(|column| column.name.as_str());
        let Some(requested_name) = &options.sample_id_column else {
            let id_header_columns =
                names().positions(is_sample_heading).chain(names().positions(is_id_heading));
            return Ok(id_header_columns.chain([0]).unique().collect());
        };
        let index_by_number = requested_name.parse().ok().and_then(|n: usize| n.checked_sub(1));
        let column = names()
            .position(|name| name == requested_name)
            .or(index_by_number.filter(|&index| index < self.columns.len()));
        let column = column.ok_or_else(|| {
            let requested_name = quote_text(requested_name);
            let names = format_truncated_list(names());
            Error::invalid(format!(
                "`sample_id_column` is {requested_name}, but the columns are {names}"
            ))
        })?;
        Ok(vec![column])
    }

    /// Returns the cells of all candidate id columns, also as R renames them.
    pub fn collect_candidate_ids(&self, options: &UploadOptions) -> Result<HashSet<Cow<'_, str>>> {
        let columns =
            self.list_id_column_candidates(options)?.into_iter().map(|index| &self.columns[index]);
        let ids = columns.flat_map(|column| &column.cells).filter(|id| !id.is_empty());
        Ok(ids.flat_map(|id| [Cow::Borrowed(id.as_str()), make_r_name(id)]).collect())
    }

    /// Whether the column is a first column of integers without an id heading. R and pandas write
    /// row numbers there, which keep their values when rows are sorted or filtered.
    pub(super) fn may_be_row_numbers(&self, column: usize) -> bool {
        let is_integer = |cell: &String| cell.parse::<u32>().is_ok();
        column == 0
            && !is_id_heading(&self.columns[0].name)
            && self.columns[0].cells.iter().all(is_integer)
    }

    fn has_consecutive_row_numbers(&self, column: usize) -> bool {
        let cells = &self.columns[column].cells;
        let starts_at = |start: usize| (start..).zip(cells).all(|(n, cell)| cell.parse() == Ok(n));
        self.may_be_row_numbers(column) && (starts_at(0) || starts_at(1))
    }

    /// Returns the join by `sample_id_column`, or else by the column that the ids support.
    pub(super) fn select_join<'a>(
        &'a self,
        sample_ids: &'a [String],
        options: &UploadOptions,
    ) -> Result<ColumnJoin<'a>> {
        let samples: HashSet<&str> = sample_ids.iter().map(String::as_str).collect();
        let row_classes = LazyCell::new(|| self.classify_rows());
        let join_by = |column| ColumnJoin::new(self, column, sample_ids, &samples, &row_classes);
        let candidates = self.list_id_column_candidates(options)?;
        let mut joins = candidates.iter().copied().map(join_by).collect_vec();
        let is_requested = options.sample_id_column.is_some();
        let is_labelled_match =
            |join: &ColumnJoin| join.matches_most_ids() && !self.may_be_row_numbers(join.column);
        if joins.iter().any(is_labelled_match) {
            // A repeated id in a column that matches is a fault of the file, and no reason to fall
            // back on row numbers.
            joins.retain(is_labelled_match);
        } else if !is_requested {
            // Any column of small integers matches some numeric ids by chance.
            let other_columns = (0..self.columns.len()).filter(|index| !candidates.contains(index));
            joins.extend(
                other_columns
                    .map(join_by)
                    .filter(|join| join.error.is_none() && 2 * join.match_count > sample_ids.len()),
            );
        }
        joins.sort_by_key(|join| (Reverse(join.match_count), join.error.is_some()));
        let mut joins = joins.into_iter();
        let best = joins.next().expect("the candidates are not empty");
        if best.match_count == 0 || !is_requested && !best.matches_most_ids() {
            let unmatched_error = self.build_unmatched_error(&best, &samples, sample_ids);
            // An ambiguous renaming is the cause of the unmatched ids; a repeated id is not.
            let ambiguity = best.error.filter(|error| error.kind == ErrorKind::Mismatch);
            return Err(ambiguity.unwrap_or(unmatched_error));
        }
        if let Some(error) = best.error {
            return Err(error);
        }
        let is_by_row_number = self.has_consecutive_row_numbers(best.column);
        let competes = |other: &ColumnJoin| match other.matches_most_ids() {
            true => other.error.is_none() && other.contradicts(&best),
            false => is_by_row_number && is_sample_heading(&self.columns[other.column].name),
        };
        match joins.find(competes) {
            None => Ok(best),
            Some(other) => Err(Error::mismatch(format!(
                "two columns could be the sample ids, and they give different joins: {} matches {} \
                 of {} samples, and {} matches {}; set `sample_id_column` to the name or number of \
                 one",
                self.describe_column(best.column),
                best.match_count,
                sample_ids.len(),
                self.describe_column(other.column),
                other.match_count
            ))),
        }
    }

    fn describe_column(&self, column: usize) -> String {
        let name = match self.columns[column].name.as_str() {
            "" if self.may_be_row_numbers(column) => "no heading; possibly row numbers".into(),
            "" => "no heading".into(),
            name => quote_text(name),
        };
        format!("column {} ({name})", column + 1)
    }

    fn build_unmatched_error(
        &self,
        join: &ColumnJoin,
        samples: &HashSet<&str>,
        sample_ids: &[String],
    ) -> Error {
        let sample_headings = self.columns.iter().filter(|c| samples.contains(c.name.as_str()));
        if 2 * sample_headings.count() > sample_ids.len().min(self.columns.len() - 1) {
            return Error::mismatch(
                "the headings of this file are sample ids, so it is an abundance table or transposed \
                 metadata; metadata has one row per sample",
            );
        }
        let table_ids = format_truncated_list(join.iter_unmatched_samples());
        let metadata_ids = format_truncated_list(join.list_unmatched_ids());
        let column = self.describe_column(join.column);
        Error::mismatch(match join.match_count {
            0 => format!(
                "no sample of the table is in the metadata: the table has {table_ids}, the metadata \
                 {metadata_ids}; if another column contains the ids, set `sample_id_column`"
            ),
            match_count => format!(
                "only {match_count} of {} samples are in {column}; among the rest, the table has \
                 {table_ids}, the metadata {metadata_ids}. If these are the same samples, correct \
                 their ids; if they are not, set `sample_id_column` to accept the partial join",
                sample_ids.len()
            ),
        })
    }
}
