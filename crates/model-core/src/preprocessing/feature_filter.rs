//! Which features a model uses, and the lookup of their indices.

use foldhash::{HashMap, HashSet};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::rarefaction::Rarefaction;
use crate::data::sample::Sample;
use crate::data::table::AbundanceTable;
use crate::data::tree::Tree;

/// The criteria that select features from the training samples.
#[derive(Clone, Copy)]
pub(crate) struct FeatureFilter<'a> {
    /// For each table column, whether it may be selected.
    pub eligible_mask: &'a [bool],
    /// If set, only its tips are selected.
    pub tree: Option<&'a Tree>,
    /// 0 keeps even the features that are absent from the training samples.
    pub min_mean_abundance: f64,
}

impl FeatureFilter<'_> {
    /// Returns the selected ids in an order that is independent of the table's column order: that
    /// of the tree's tips or, without a tree, sorted.
    pub fn select_ids<'t>(
        &self,
        table: &'t AbundanceTable,
        rows: &[usize],
        rarefaction: Option<Rarefaction>,
    ) -> Vec<&'t str> {
        let sums = self.sum_relative_abundances(table, rows, rarefaction);
        // The tolerance keeps rounding from deciding a mean that equals `min_mean_abundance`.
        let threshold = self.min_mean_abundance * rows.len() as f64 * (1.0 + 1e-9);
        let is_selected = |&column: &usize| {
            self.eligible_mask[column] && (sums[column] > threshold || threshold == 0.0)
        };
        let ids = (0..sums.len()).filter(is_selected).map(|column| &*table.feature_ids[column]);
        match self.tree {
            Some(tree) => {
                let ids: HashSet<&str> = ids.collect();
                tree.tips().filter_map(|tip| ids.get(tree.label(tip)).copied()).collect()
            }
            None => ids.sorted().collect(),
        }
    }

    /// For each column, the sum over `rows` of its abundance relative to the eligible columns.
    fn sum_relative_abundances(
        &self,
        table: &AbundanceTable,
        rows: &[usize],
        rarefaction: Option<Rarefaction>,
    ) -> Vec<f64> {
        let mut sums = vec![0.0; self.eligible_mask.len()];
        for &row in rows {
            let mut abundances = Sample::from_table(table, None, row).abundances;
            if rarefaction.is_some_and(|rarefaction| rarefaction.apply(&mut abundances).is_err()) {
                continue;
            }
            let columns = table.abundances.row(row).columns.iter().map(|&column| column as usize);
            let entries = columns
                .zip(abundances.iter().map(|entry| entry.1))
                .filter(|&(column, value)| self.eligible_mask[column] && value > 0.0);
            let total: f64 = entries.clone().map(|entry| entry.1).sum();
            entries.for_each(|(column, value)| sums[column] += value / total);
        }
        sums
    }
}

/// A model's feature ids in order, with the index of each. Only the ids are stored.
#[derive(Clone, Serialize, Deserialize)]
#[serde(from = "Vec<String>", into = "Vec<String>")]
pub(crate) struct FeatureIndex {
    ids: Vec<String>,
    indices: HashMap<String, u32>,
}

impl From<Vec<String>> for FeatureIndex {
    fn from(ids: Vec<String>) -> Self {
        Self { indices: ids.iter().cloned().zip(0..).collect(), ids }
    }
}

impl From<FeatureIndex> for Vec<String> {
    fn from(index: FeatureIndex) -> Self {
        index.ids
    }
}

impl FeatureIndex {
    pub fn ids(&self) -> &[String] {
        &self.ids
    }

    pub fn get_index(&self, id: &str) -> Option<u32> {
        self.indices.get(id).copied()
    }

    pub fn contains(&self, id: &str) -> bool {
        self.indices.contains_key(id)
    }

    /// Returns the positive entries whose id is known, by feature index. `visit_unknown` receives
    /// the ids of the other positive entries.
    pub fn match_entries(
        &self,
        abundances: &[(&str, f64)],
        mut visit_unknown: impl FnMut(&str),
    ) -> Vec<(u32, f64)> {
        let mut known_entries = Vec::with_capacity(abundances.len());
        for &(id, value) in abundances.iter().filter(|entry| entry.1 > 0.0) {
            match self.get_index(id) {
                Some(index) => known_entries.push((index, value)),
                None => visit_unknown(id),
            }
        }
        known_entries
    }
}
