//! Samples as their files list them, for a model's preprocessor to read at its own rank.

use crate::data::metadata::Metadata;
use crate::data::sample::{FeatureNaming, Sample};
use crate::data::table::AbundanceTable;

/// A table that may contain several ranks, and rows of unclassified or host reads.
#[derive(Clone, Debug, PartialEq)]
pub struct Profiles {
    pub table: AbundanceTable,
    pub naming: FeatureNaming,
}

impl Profiles {
    pub(super) fn get_sample<'a>(
        &'a self,
        metadata: Option<&'a Metadata>,
        row: usize,
    ) -> Sample<'a> {
        Sample { naming: self.naming, ..Sample::from_table(&self.table, metadata, row) }
    }

    pub(super) fn select_samples(&self, rows: &[usize]) -> Self {
        Self { table: self.table.select_samples(rows), naming: self.naming }
    }
}
