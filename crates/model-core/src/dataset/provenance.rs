//! The facts about a data set's origin that cannot be derived from its data.

use std::collections::BTreeMap;

use crate::Notice;
use crate::data::taxon::Rank;
use crate::io::options::{LabelCase, Orientation, Rooting};

/// The format of a part that was not parsed from a file.
pub(super) const MEMORY_FORMAT: &str = "memory";
/// The format of a tree that was built from lineages.
pub(super) const TAXONOMY_TREE_FORMAT: &str = "taxonomy";

/// `tree`, `metadata` and `taxonomy_format` are unused if the data set lacks that part.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Provenance {
    pub table: TableProvenance,
    pub tree: TreeProvenance,
    pub metadata: MetadataProvenance,
    /// The format of the `taxonomy` part, or `table` if the lineages came from the table.
    pub taxonomy_format: String,
    /// The notices of the upload. Their messages may name samples that were since excluded.
    pub notices: Vec<Notice>,
    /// The SHA-256 of each part as it was uploaded.
    pub input_hashes: BTreeMap<String, String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct TableProvenance {
    pub format: String,
    pub orientation: Orientation,
    /// The rank that was selected from a multi-rank profile, or to which features were summed.
    pub rank: Option<Rank>,
    /// Samples that were excluded because all their feature abundances are zero.
    pub dropped_sample_ids: Vec<String>,
}

impl Default for TableProvenance {
    fn default() -> Self {
        Self {
            format: MEMORY_FORMAT.into(),
            orientation: Orientation::SamplesInRows,
            rank: None,
            dropped_sample_ids: Vec::new(),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct TreeProvenance {
    pub format: String,
    pub rooting: Rooting,
    pub outgroup: Vec<String>,
    /// The tip count before pruning.
    pub input_tip_count: usize,
}

impl TreeProvenance {
    pub fn is_from_taxonomy(&self) -> bool {
        self.format == TAXONOMY_TREE_FORMAT
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct MetadataProvenance {
    pub format: String,
    /// The column that was joined to the table's sample ids.
    pub id_column: String,
    /// The data set's samples that had no row in the metadata.
    pub unmatched_sample_ids: Vec<String>,
    /// The number of uploaded rows that matched no uploaded sample.
    pub unmatched_row_count: usize,
    pub label_case: Option<LabelCase>,
}
