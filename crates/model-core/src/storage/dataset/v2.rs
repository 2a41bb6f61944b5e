//! Version 2 of a stored data set, the current one: its data and provenance, without a summary.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::packed::PackedTable;
use crate::Result;
use crate::data::metadata::Metadata;
use crate::data::sample::FeatureNaming;
use crate::data::tree::Tree;
use crate::dataset::{
    Dataset, MetadataProvenance, Profiles, Provenance, TableProvenance, TreeProvenance,
};
use crate::storage::names::{
    StoredNotice, VariantName, load_notices, store_notice_items, store_notices,
};

#[derive(Serialize, Deserialize)]
pub struct StoredDataset<'a> {
    pub table: PackedTable<'a>,
    pub profiles: Option<StoredProfiles<'a>>,
    pub tree: Option<Cow<'a, Tree>>,
    pub metadata: Option<Cow<'a, Metadata>>,
    pub lineages: Option<Cow<'a, [String]>>,
    pub provenance: StoredProvenance,
}

#[derive(Serialize, Deserialize)]
pub struct StoredProfiles<'a> {
    table: PackedTable<'a>,
    naming: FeatureNaming,
}

#[derive(Serialize, Deserialize)]
pub struct StoredProvenance {
    pub table_format: String,
    pub orientation: VariantName,
    pub rank: Option<VariantName>,
    pub dropped_sample_ids: Vec<String>,
    pub tree_format: String,
    pub rooting: VariantName,
    pub outgroup: Vec<String>,
    pub input_tip_count: usize,
    pub metadata_format: String,
    pub id_column: String,
    pub unmatched_sample_ids: Vec<String>,
    pub unmatched_row_count: usize,
    pub label_case: Option<VariantName>,
    pub taxonomy_format: String,
    pub notices: Vec<StoredNotice>,
    pub notice_items: Vec<Vec<String>>,
    pub input_hashes: BTreeMap<String, String>,
}

impl<'a> StoredDataset<'a> {
    pub fn new(dataset: &'a Dataset) -> Self {
        let Dataset { table, profiles, tree, metadata, lineages, provenance } = dataset;
        Self {
            table: PackedTable(Cow::Borrowed(table)),
            profiles: profiles.as_ref().map(|Profiles { table, naming }| StoredProfiles {
                table: PackedTable(Cow::Borrowed(table)),
                naming: *naming,
            }),
            tree: tree.as_ref().map(Cow::Borrowed),
            metadata: metadata.as_ref().map(Cow::Borrowed),
            lineages: lineages.as_deref().map(Cow::Borrowed),
            provenance: StoredProvenance::new(provenance.clone()),
        }
    }

    pub fn into_dataset(self) -> Result<Dataset> {
        Ok(Dataset {
            table: self.table.0.into_owned(),
            profiles: self.profiles.map(|StoredProfiles { table, naming }| Profiles {
                table: table.0.into_owned(),
                naming,
            }),
            tree: self.tree.map(Cow::into_owned),
            metadata: self.metadata.map(Cow::into_owned),
            lineages: self.lineages.map(Cow::into_owned),
            provenance: self.provenance.into_provenance()?,
        })
    }
}

impl StoredProvenance {
    fn new(provenance: Provenance) -> Self {
        let Provenance { table, tree, metadata, taxonomy_format, notices, input_hashes } =
            provenance;
        Self {
            table_format: table.format,
            orientation: VariantName::new(table.orientation),
            rank: table.rank.map(VariantName::new),
            dropped_sample_ids: table.dropped_sample_ids,
            tree_format: tree.format,
            rooting: VariantName::new(tree.rooting),
            outgroup: tree.outgroup,
            input_tip_count: tree.input_tip_count,
            metadata_format: metadata.format,
            id_column: metadata.id_column,
            unmatched_sample_ids: metadata.unmatched_sample_ids,
            unmatched_row_count: metadata.unmatched_row_count,
            label_case: metadata.label_case.map(VariantName::new),
            taxonomy_format,
            notices: store_notices(&notices),
            notice_items: store_notice_items(&notices),
            input_hashes,
        }
    }

    fn into_provenance(self) -> Result<Provenance> {
        Ok(Provenance {
            table: TableProvenance {
                format: self.table_format,
                orientation: self.orientation.parse()?,
                rank: self.rank.map(VariantName::parse).transpose()?,
                dropped_sample_ids: self.dropped_sample_ids,
            },
            tree: TreeProvenance {
                format: self.tree_format,
                rooting: self.rooting.parse()?,
                outgroup: self.outgroup,
                input_tip_count: self.input_tip_count,
            },
            metadata: MetadataProvenance {
                format: self.metadata_format,
                id_column: self.id_column,
                unmatched_sample_ids: self.unmatched_sample_ids,
                unmatched_row_count: self.unmatched_row_count,
                label_case: self.label_case.map(VariantName::parse).transpose()?,
            },
            taxonomy_format: self.taxonomy_format,
            notices: load_notices(self.notices, self.notice_items)?,
            input_hashes: self.input_hashes,
        })
    }
}
