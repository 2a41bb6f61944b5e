//! Merges tables that have different samples, over the union of their features.

use foldhash::{HashMap, HashSet};
use itertools::Itertools;

use crate::data::table::{AbundanceTable, sum_by_feature};
use crate::error::quote_text;
use crate::io::limits::{ENTRIES, FEATURES, SAMPLES, TOTAL_ID_BYTES};
use crate::numeric::sparse::SparseRows;
use crate::{Error, Result};

/// Features are indexed in order of first occurrence.
#[derive(Default)]
pub struct TableMerger {
    seen_sample_ids: HashSet<String>,
    sample_ids: Vec<String>,
    rows: Vec<Vec<(u32, f64)>>,
    unassigned: Vec<f64>,
    entry_count: usize,
    feature_indices: HashMap<String, u32>,
    lineages: Vec<String>,
    id_bytes: usize,
    /// Describes the first feature that has two incompatible lineages. It retains the earlier one.
    pub lineage_conflict: Option<Error>,
}

impl TableMerger {
    /// `lineages` has one element per feature, or none.
    pub fn add_table(&mut self, table: &AbundanceTable, lineages: &[String]) -> Result<()> {
        let add_feature = |(feature, id): (usize, &String)| {
            self.add_feature(id, lineages.get(feature).map_or("", String::as_str))
        };
        let merged_indices = table.feature_ids.iter().enumerate().map(add_feature).collect_vec();
        for (id, row) in table.sample_ids.iter().zip(table.abundances.rows()) {
            if !self.seen_sample_ids.insert(id.clone()) {
                let id = quote_text(id);
                return Err(Error::mismatch(format!(
                    "the sample {id} is also in an earlier table"
                )));
            }
            let entries =
                row.entries().map(|(feature, value)| (merged_indices[feature as usize], value));
            self.rows.push(entries.collect());
        }
        self.sample_ids.extend_from_slice(&table.sample_ids);
        self.unassigned.extend(&table.unassigned);
        self.entry_count += table.abundances.entry_count();
        SAMPLES.check(self.rows.len())?;
        FEATURES.check(self.feature_indices.len())?;
        TOTAL_ID_BYTES.check(self.id_bytes)?;
        ENTRIES.check(self.entry_count)
    }

    /// Returns the merged index of `id`. Of two lineages, one that extends the other is retained.
    fn add_feature(&mut self, id: &str, lineage: &str) -> u32 {
        let index = self.feature_indices.get(id).copied().unwrap_or_else(|| {
            let index = self.lineages.len() as u32;
            self.feature_indices.insert(id.into(), index);
            self.lineages.push(String::new());
            self.id_bytes += id.len();
            index
        });
        let earlier_lineage = &mut self.lineages[index as usize];
        if is_lineage_prefix(earlier_lineage, lineage) {
            self.id_bytes += lineage.len() - earlier_lineage.len();
            lineage.clone_into(earlier_lineage);
        } else if !is_lineage_prefix(lineage, earlier_lineage) {
            self.lineage_conflict.get_or_insert_with(|| {
                Error::mismatch(format!(
                    "the feature {} has two different lineages: {} and {}",
                    quote_text(id),
                    quote_text(earlier_lineage),
                    quote_text(lineage)
                ))
            });
        }
        index
    }

    /// Returns the merged table, and the lineage of each of its features.
    pub fn finish(self) -> (AbundanceTable, Vec<String>) {
        let features = self.feature_indices.into_iter().sorted_by_key(|&(_, index)| index);
        let feature_ids = features.map(|(id, _)| id).collect_vec();
        let rows = self.rows.into_iter().map(sum_by_feature);
        let table = AbundanceTable {
            abundances: SparseRows::from_rows(feature_ids.len(), rows),
            sample_ids: self.sample_ids,
            feature_ids,
            unassigned: self.unassigned,
        };
        (table, self.lineages)
    }
}

fn is_lineage_prefix(prefix: &str, lineage: &str) -> bool {
    prefix.is_empty()
        || lineage.strip_prefix(prefix).is_some_and(|rest| rest.is_empty() || rest.starts_with(';'))
}

/// Joins the distinct elements of `lists`, each of which is a name or an earlier result.
pub fn join_distinct<'a>(lists: impl Iterator<Item = &'a String>) -> String {
    lists.flat_map(|list| list.split_terminator(", ")).unique().join(", ")
}
