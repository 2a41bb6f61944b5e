//! Feature annotations for explanations and reports: lineages, clades and training abundances.

use std::ops::Range;

use foldhash::HashMap;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::data::tree::Tree;
use crate::numeric::parallel::map_parallel;
use crate::numeric::sparse::{SparseRow, SparseRows};
use crate::numeric::statistics::compute_sparse_upper_median;

/// A clade is named after a taxon if at least this fraction of its features with a lineage belong
/// to that taxon.
const MIN_CONSENSUS_FRACTION: f64 = 0.8;

#[derive(Serialize, Deserialize)]
pub(crate) struct FeatureAnnotations {
    /// Indexed by feature; empty without a taxonomy.
    pub(super) lineages: Vec<String>,
    pub means: Vec<f64>,
    pub medians: Vec<f32>,
    pub phylogeny: Option<Phylogeny>,
}

/// The data set's tree, pruned to the model's features, whether or not the method uses it.
#[derive(Serialize, Deserialize)]
pub(crate) struct Phylogeny {
    pub tree: Tree,
    /// The feature index of each tip.
    feature_indices: Vec<u32>,
    /// The median clade abundance of each node in the training samples.
    pub medians: Vec<f32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct FeatureName {
    pub id: String,
    /// The feature's lowest named taxon. Null without a taxonomy.
    pub taxon: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct CladeName {
    /// The lowest taxon shared by at least 80% of the clade's features that have a lineage. Null
    /// without a taxonomy.
    pub taxon: Option<String>,
    /// The number of the model's features in the clade.
    pub n_features: usize,
    /// The clade is the smallest that contains both `first_feature` and `last_feature`.
    pub first_feature: String,
    pub last_feature: String,
}

pub(crate) struct Clade {
    pub node: usize,
    /// Indexes the tips of the phylogeny.
    pub tip_range: Range<usize>,
}

impl FeatureAnnotations {
    /// `lineages` is indexed by feature. `tree` may have tips that are not in `feature_ids`.
    pub fn new(
        feature_ids: &[String],
        abundances: &SparseRows,
        lineages: Vec<String>,
        tree: Option<&Tree>,
    ) -> Self {
        let columns = abundances.transpose();
        let sample_count = abundances.row_count();
        let feature_indices: HashMap<&str, u32> =
            feature_ids.iter().map(String::as_str).zip(0..).collect();
        let build_phylogeny = |tree: &Tree| {
            let tree = tree.prune_tips(|tip| feature_indices.contains_key(tree.label(tip)))?;
            let tip_features = tree.tips().map(|tip| feature_indices[tree.label(tip)]).collect();
            let phylogeny = Phylogeny { tree, feature_indices: tip_features, medians: Vec::new() };
            let compute_node_sums = |sample: usize| {
                let sums =
                    phylogeny.sum_by_node(&to_dense(abundances.row(sample), feature_ids.len()));
                (0..)
                    .zip(sums.into_iter().map(|sum| sum as f32))
                    .filter(|entry| entry.1 > 0.0)
                    .collect_vec()
            };
            let rows = map_parallel(0..sample_count, compute_node_sums);
            let nodes = SparseRows::from_rows(phylogeny.tree.node_count(), rows).transpose();
            let medians = nodes
                .rows()
                .map(|node| {
                    compute_sparse_upper_median(
                        node.values.iter().map(|&sum| sum.into()),
                        sample_count,
                    ) as f32
                })
                .collect();
            Some(Phylogeny { medians, ..phylogeny })
        };
        Self {
            lineages,
            means: columns
                .rows()
                .map(|column| column.values.iter().sum::<f64>() / sample_count as f64)
                .collect(),
            medians: columns
                .rows()
                .map(|column| {
                    compute_sparse_upper_median(column.values.iter().copied(), sample_count) as f32
                })
                .collect(),
            phylogeny: tree.and_then(build_phylogeny),
        }
    }

    pub fn get_feature_name(&self, feature_ids: &[String], feature: usize) -> FeatureName {
        FeatureName {
            id: feature_ids[feature].clone(),
            taxon: self.find_consensus_taxon(&[feature as u32]),
        }
    }

    /// `tip_range` indexes the tips of `phylogeny`.
    pub fn get_clade_name(
        &self,
        feature_ids: &[String],
        phylogeny: &Phylogeny,
        tip_range: Range<usize>,
    ) -> CladeName {
        let features = &phylogeny.feature_indices[tip_range];
        let [first_feature, last_feature] =
            [0, features.len() - 1].map(|i| feature_ids[features[i] as usize].clone());
        CladeName {
            taxon: self.find_consensus_taxon(features),
            n_features: features.len(),
            first_feature,
            last_feature,
        }
    }

    pub fn is_valid(&self, feature_count: usize) -> bool {
        let is_phylogeny_valid = |Phylogeny { tree, feature_indices, medians }: &Phylogeny| {
            tree.is_valid(feature_indices.len())
                && medians.len() == tree.node_count()
                && feature_indices.iter().all(|&feature| (feature as usize) < feature_count)
        };
        [self.means.len(), self.medians.len()] == [feature_count; 2]
            && self.phylogeny.iter().all(is_phylogeny_valid)
    }

    fn find_consensus_taxon(&self, features: &[u32]) -> Option<String> {
        let lineages = features.iter().filter_map(|&feature| self.lineages.get(feature as usize));
        let mut matching_lineages = lineages
            .filter(|lineage| !lineage.is_empty())
            .map(|lineage| lineage.split(';').collect_vec())
            .collect_vec();
        let min_count = MIN_CONSENSUS_FRACTION * matching_lineages.len() as f64;
        let mut taxon = None;
        for rank in 0.. {
            let counts =
                matching_lineages.iter().filter_map(|taxa| taxa.get(rank).copied()).counts();
            let Some((name, _)) = counts.into_iter().find(|&(_, count)| count as f64 >= min_count)
            else {
                break;
            };
            matching_lineages.retain(|taxa| taxa.get(rank) == Some(&name));
            taxon = Some(name).filter(|name| !name.is_empty() && !name.ends_with("__")).or(taxon);
        }
        taxon.map(String::from)
    }
}

impl Phylogeny {
    /// For each node, sums the values of `by_feature` over its descendant tips.
    pub fn sum_by_node(&self, by_feature: &[f64]) -> Vec<f64> {
        let mut sums = vec![0.0; self.tree.node_count()];
        self.tree
            .tips()
            .zip(&self.feature_indices)
            .for_each(|(tip, &j)| sums[tip] = by_feature[j as usize]);
        self.tree.sum_clades(&mut sums);
        sums
    }

    /// Returns up to `max_clade_count` disjoint clades of two or more features in which `effects`
    /// are most concentrated. `effects` is indexed by feature and may have either sign.
    pub fn find_enriched_clades(&self, effects: &[f64], max_clade_count: usize) -> Vec<Clade> {
        let sums = self.sum_by_node(effects);
        let tip_ranges = self.tree.compute_tip_ranges();
        let total: f64 = effects.iter().map(|effect| effect.abs()).sum();
        let tip_count = self.feature_indices.len();
        // Kulldorff's scan statistic: the divergence of the clade's fraction of the total effect
        // from its fraction of the features.
        let compute_scan_statistic = |node: usize| {
            let observed_fraction = sums[node].abs() / total;
            let expected_fraction = tip_ranges[node].len() as f64 / tip_count as f64;
            let compute_kl_term = |observed_fraction: f64, expected_fraction: f64| {
                if observed_fraction > 0.0 {
                    observed_fraction * (observed_fraction / expected_fraction).ln()
                } else {
                    0.0
                }
            };
            if observed_fraction > expected_fraction + 1e-9 {
                compute_kl_term(observed_fraction, expected_fraction)
                    + compute_kl_term(1.0 - observed_fraction, 1.0 - expected_fraction)
            } else {
                0.0
            }
        };
        let clades = self
            .tree
            .branches()
            .filter(|&node| tip_ranges[node].len() > 1 && compute_scan_statistic(node) > 0.0);
        let mut selected_clades: Vec<Clade> = Vec::new();
        for node in clades
            .sorted_by(|&a, &b| compute_scan_statistic(b).total_cmp(&compute_scan_statistic(a)))
        {
            let tip_range = tip_ranges[node].clone();
            if selected_clades.len() < max_clade_count
                && selected_clades.iter().all(|Clade { tip_range: other_range, .. }| {
                    other_range.end <= tip_range.start || tip_range.end <= other_range.start
                })
            {
                selected_clades.push(Clade { node, tip_range });
            }
        }
        selected_clades
    }
}

pub(super) fn to_dense(row: SparseRow, column_count: usize) -> Vec<f64> {
    let mut values = vec![0.0; column_count];
    row.entries().for_each(|(column, value)| values[column as usize] = value);
    values
}
