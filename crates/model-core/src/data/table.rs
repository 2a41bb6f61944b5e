//! The abundance table: samples by features, sparse.

use foldhash::HashSet;
use itertools::Itertools;

use super::target::select_by_indices;
use crate::error::quote_text;
use crate::numeric::sparse::SparseRows;
use crate::{Error, Result};

/// Ids are unique, and abundances are finite and positive: counts, proportions or percentages.
#[derive(Clone, Debug, PartialEq)]
pub struct AbundanceTable {
    pub sample_ids: Vec<String>,
    pub feature_ids: Vec<String>,
    /// One row per sample.
    pub abundances: SparseRows,
    /// Per sample, the abundance assigned to no feature: unclassified or host reads.
    pub unassigned: Vec<f64>,
}

impl AbundanceTable {
    /// Checks the invariants of a table that was not built by a parser.
    pub(crate) fn validate(&self) -> Result<()> {
        let sample_count = self.sample_ids.len();
        let feature_count = self.feature_ids.len();
        if !self.abundances.is_valid(feature_count)
            || [self.abundances.row_count(), self.unassigned.len()] != [sample_count; 2]
        {
            return Err(Error::malformed(format!(
                "the abundances are not a matrix of {sample_count} samples by {feature_count} \
                 features"
            )));
        }
        for (axis, ids) in [("sample", &self.sample_ids), ("feature", &self.feature_ids)] {
            if let Some(id) = find_duplicate(ids.iter().map(String::as_str)) {
                let cause = format!("the {axis} id {} appears twice", quote_text(id));
                return Err(Error::malformed(cause));
            }
        }
        for (index, row) in self.abundances.rows().enumerate() {
            let mut values = row.values.iter().chain([&self.unassigned[index]]);
            if !row.columns.is_sorted_by(|left, right| left < right)
                || !values.all(|value| (0.0..f64::INFINITY).contains(value))
            {
                return Err(Error::malformed(format!(
                    "the sample {} has an unsorted, negative or non-finite abundance",
                    quote_text(&self.sample_ids[index])
                )));
            }
        }
        Ok(())
    }

    pub fn select_samples(&self, rows: &[usize]) -> Self {
        Self {
            sample_ids: select_by_indices(&self.sample_ids, rows),
            feature_ids: self.feature_ids.clone(),
            abundances: self.abundances.select_rows(rows),
            unassigned: select_by_indices(&self.unassigned, rows),
        }
    }
}

/// Sorts `entries` by feature index, and sums duplicates.
pub(crate) fn sum_by_feature(mut entries: Vec<(u32, f64)>) -> impl Iterator<Item = (u32, f64)> {
    entries.sort_by_key(|entry| entry.0);
    entries.into_iter().coalesce(|a, b| if a.0 == b.0 { Ok((a.0, a.1 + b.1)) } else { Err((a, b)) })
}

/// Returns the first id that equals an earlier one.
pub(crate) fn find_duplicate<'a>(
    mut ids: impl ExactSizeIterator<Item = &'a str>,
) -> Option<&'a str> {
    let mut seen_ids = HashSet::with_capacity_and_hasher(ids.len(), <_>::default());
    ids.find(|&id| !seen_ids.insert(id))
}
