//! A table with samples in rows, before its features are selected.

use foldhash::HashSet;

use super::provenance::TableProvenance;
use crate::data::sample::FeatureNaming;
use crate::data::table::AbundanceTable;
use crate::io::metadata::RawMetadata;

pub struct ParsedTable {
    pub table: AbundanceTable,
    pub naming: FeatureNaming,
    /// One per feature; empty where the table has none.
    pub lineages: Vec<String>,
    /// Feature ids that other cells of their rows show to be unclassified or host reads.
    pub unassigned_ids: HashSet<String>,
    /// Sample metadata embedded in a BIOM file.
    pub metadata: Option<RawMetadata>,
    pub provenance: TableProvenance,
}
