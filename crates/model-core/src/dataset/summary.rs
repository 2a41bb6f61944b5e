//! The summary of a data set, derived from its data and provenance.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::definition::Dataset;
use super::outcome::find_case_variants;
use super::phylogeny::OffTreeFeatures;
use super::provenance::{MetadataProvenance, TableProvenance, TreeProvenance};
use crate::Notice;
use crate::data::metadata::{Column, Metadata};
use crate::data::table::AbundanceTable;
use crate::data::taxon::Rank;
use crate::data::tree::Tree;
use crate::io::options::{LabelCase, Orientation, Rooting};
use crate::numeric::statistics::compute_median;

const MAX_REPORTED_LEVELS: usize = 50;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct DatasetSummary {
    pub n_samples: usize,
    pub n_features: usize,
    pub table: TableSummary,
    pub tree: Option<TreeSummary>,
    pub metadata: Option<MetadataSummary>,
    pub taxonomy: Option<TaxonomySummary>,
    /// Settings that were inferred, and data that was dropped.
    pub notices: Vec<Notice>,
    /// The SHA-256 of each part as it was uploaded.
    pub input_hashes: BTreeMap<String, String>,
}

impl Dataset {
    /// Takes time linear in the size of the data set.
    pub fn summarize(&self) -> DatasetSummary {
        let Self { table, provenance, .. } = self;
        let summarize_taxonomy = |lineages: &Vec<String>| TaxonomySummary {
            format: provenance.taxonomy_format.clone(),
            n_features_named: lineages.iter().filter(|lineage| !lineage.is_empty()).count(),
        };
        DatasetSummary {
            n_samples: table.sample_ids.len(),
            n_features: table.feature_ids.len(),
            table: TableSummary::new(table, &provenance.table),
            tree: self.tree.as_ref().map(|tree| TreeSummary::new(tree, table, &provenance.tree)),
            metadata: (self.metadata.as_ref())
                .map(|metadata| MetadataSummary::new(metadata, &provenance.metadata)),
            taxonomy: self.lineages.as_ref().map(summarize_taxonomy),
            notices: provenance.notices.clone(),
            input_hashes: provenance.input_hashes.clone(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct TableSummary {
    /// Such as `tsv`, `biom_hdf5` or `kraken_report`.
    pub format: String,
    pub orientation: Orientation,
    /// The taxonomic rank selected from a multi-rank profile.
    pub rank: Option<Rank>,
    /// Whether every abundance is an integer.
    pub is_counts: bool,
    pub n_nonzero: usize,
    /// The sum of all abundances.
    pub total: f64,
    /// The total abundance assigned to no feature: unclassified and host reads.
    pub unassigned_total: f64,
    /// Statistics of the per-sample total abundance.
    pub depth: NumericSummary,
    /// Samples that were excluded because all their feature abundances are zero.
    pub dropped_samples: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[schema(as = Spread)]
pub struct NumericSummary {
    pub min: f64,
    pub median: f64,
    pub max: f64,
}

impl NumericSummary {
    fn from_values(values: impl Iterator<Item = f64> + Clone) -> Option<Self> {
        let (min, max) = values.clone().minmax_by(f64::total_cmp).into_option()?;
        Some(Self { min, median: compute_median(values)?, max })
    }
}

impl TableSummary {
    /// `table` must have at least one sample.
    fn new(table: &AbundanceTable, provenance: &TableProvenance) -> Self {
        let rows = || table.abundances.rows();
        let depths: Vec<f64> = rows().map(|row| row.values.iter().sum()).collect();
        Self {
            format: provenance.format.clone(),
            orientation: provenance.orientation,
            rank: provenance.rank,
            is_counts: rows().flat_map(|row| row.values).all(|&value| value as i64 as f64 == value),
            n_nonzero: table.abundances.entry_count(),
            total: depths.iter().sum(),
            unassigned_total: table.unassigned.iter().sum(),
            depth: NumericSummary::from_values(depths.into_iter()).expect("the table has a sample"),
            dropped_samples: provenance.dropped_sample_ids.clone(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct TreeSummary {
    /// `newick`, `nexus`, `qza`, or `taxonomy` for a tree built from lineages.
    pub format: String,
    pub rooting: Rooting,
    pub outgroup: Vec<String>,
    pub has_branch_lengths: bool,
    /// The tip count before pruning.
    pub n_tips_given: usize,
    pub n_features_on_tree: usize,
    pub n_features_off_tree: usize,
    /// The fraction of all reads in features that are absent from the tree.
    pub off_tree_share: f64,
}

impl TreeSummary {
    fn new(tree: &Tree, table: &AbundanceTable, provenance: &TreeProvenance) -> Self {
        let off_tree = OffTreeFeatures::find(table, tree.tip_labels());
        Self {
            format: provenance.format.clone(),
            rooting: provenance.rooting,
            outgroup: provenance.outgroup.clone(),
            has_branch_lengths: tree.has_lengths(),
            n_tips_given: provenance.input_tip_count,
            n_features_on_tree: table.feature_ids.len() - off_tree.ids.len(),
            n_features_off_tree: off_tree.ids.len(),
            off_tree_share: off_tree.read_fraction,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct TaxonomySummary {
    /// The format of the `taxonomy` part, or `table` if the lineages came from the table.
    pub format: String,
    pub n_features_named: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct MetadataSummary {
    pub format: String,
    pub overlap: MetadataOverlap,
    pub columns: Vec<ColumnSummary>,
}

impl MetadataSummary {
    fn new(metadata: &Metadata, provenance: &MetadataProvenance) -> Self {
        let unmatched_sample_count = provenance.unmatched_sample_ids.len();
        let summarize_column = |column| ColumnSummary::new(column, provenance.label_case);
        Self {
            format: provenance.format.clone(),
            overlap: MetadataOverlap {
                id_column: provenance.id_column.clone(),
                n_samples_matched: metadata.sample_ids.len() - unmatched_sample_count,
                n_samples_without_metadata: unmatched_sample_count,
                n_rows_without_sample: provenance.unmatched_row_count,
            },
            columns: metadata.columns.iter().map(summarize_column).collect(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct MetadataOverlap {
    /// The column that was joined to the table's sample ids.
    pub id_column: String,
    pub n_samples_matched: usize,
    pub n_samples_without_metadata: usize,
    pub n_rows_without_sample: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ColumnType {
    Numeric,
    Categorical,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ColumnSummary {
    pub name: String,
    #[serde(rename = "type")]
    pub column_type: ColumnType,
    pub n_missing: usize,
    pub n_levels: usize,
    /// The 50 most frequent values. Empty for a numeric column with more than 50 distinct values.
    pub levels: Vec<Level>,
    /// Minimum, median and maximum, for a numeric column.
    pub spread: Option<NumericSummary>,
    /// Labels that differ only in case, if `label_case` was not set.
    pub case_variants: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Level {
    pub value: String,
    pub count: usize,
}

impl ColumnSummary {
    fn new(column: &Column, label_case: Option<LabelCase>) -> Self {
        let counts = column.cells.iter().flatten().counts();
        let level_count = counts.len();
        let is_numeric = column.numbers.is_some();
        let level_limit =
            if is_numeric && level_count > MAX_REPORTED_LEVELS { 0 } else { MAX_REPORTED_LEVELS };
        let most_frequent = counts
            .into_iter()
            .k_smallest_by_key(level_limit, |&(value, count)| (Reverse(count), value));
        Self {
            name: column.name.clone(),
            column_type: if is_numeric { ColumnType::Numeric } else { ColumnType::Categorical },
            n_missing: column.cells.iter().filter(|cell| cell.is_none()).count(),
            n_levels: level_count,
            levels: most_frequent
                .map(|(value, count)| Level { value: value.clone(), count })
                .collect(),
            spread: NumericSummary::from_values(column.numbers.iter().flatten().flatten().copied()),
            case_variants: find_case_variants(column, label_case)
                .into_iter()
                .take(MAX_REPORTED_LEVELS)
                .map(From::from)
                .collect(),
        }
    }
}
