//! Options that control how uploaded files are parsed.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::number::DecimalMark;
use crate::data::taxon::Rank;

#[derive(Clone, Debug, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct UploadOptions {
    /// How the tree is rooted, before it is pruned to the table's features.
    pub rooting: Rooting,
    /// Comma-separated tips, for `rooting=outgroup`.
    pub outgroup: Option<String>,
    /// The 0-based index of the tree to use, in a file with several trees.
    pub tree_index: Option<usize>,
    /// Gives every branch length 1.
    pub unit_branch_lengths: bool,
    /// The maximum fraction of reads, from 0 to 1, in features that are absent from the tree.
    pub max_off_tree_share: f64,
    /// By default, inferred from the ids that match the tree, the metadata or the model.
    pub orientation: Option<Orientation>,
    /// Disambiguates numbers such as `1,234`. By default, inferred from the file's other numbers.
    pub decimal_mark: Option<DecimalMark>,
    /// Reads a table's empty cells as 0 instead of rejecting them.
    pub empty_cells_are_zero: bool,
    /// The taxonomic rank to use from a multi-rank profile. By default, the rank that best matches
    /// the tree or the model, or else species.
    pub rank: Option<Rank>,
    /// Which `label` of a mothur shared file to use. By default, the first.
    pub mothur_label: Option<String>,
    /// The name or 1-based number of the metadata column of sample ids. By default, the one that
    /// matches the table. Setting it also accepts a join in which most ids are unmatched.
    pub sample_id_column: Option<String>,
    /// How to treat labels that differ only in case. If unset, training rejects their column.
    pub label_case: Option<LabelCase>,
    /// The worksheet that contains the table. By default, the first non-empty one.
    pub table_sheet: Option<String>,
    /// The worksheet that contains the metadata.
    pub metadata_sheet: Option<String>,
    /// The worksheet that contains the taxonomy.
    pub taxonomy_sheet: Option<String>,
}

impl Default for UploadOptions {
    fn default() -> Self {
        Self {
            rooting: Rooting::AsGiven,
            outgroup: None,
            tree_index: None,
            unit_branch_lengths: false,
            max_off_tree_share: 0.25,
            orientation: None,
            decimal_mark: None,
            empty_cells_are_zero: false,
            rank: None,
            mothur_label: None,
            sample_id_column: None,
            label_case: None,
            table_sheet: None,
            metadata_sheet: None,
            taxonomy_sheet: None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum LabelCase {
    /// `Healthy` and `healthy` are one label, with the more frequent spelling.
    Merge,
    /// `AA` and `Aa` are two labels.
    Distinct,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Rooting {
    /// At the top-level node of the file's tree, even if that node has three children.
    #[default]
    AsGiven,
    /// Halfway along the longest path between two tips.
    Midpoint,
    /// On the branch that separates the `outgroup` from the other tips.
    Outgroup,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Orientation {
    FeaturesInRows,
    SamplesInRows,
}
