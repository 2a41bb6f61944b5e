//! Version 1 of a stored data set, as release 0.1.0 wrote it. It embeds the upload's summary, and
//! has no profiles. A field that starts with `_` is derived from the data in version 2.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::packed::PackedTable;
use super::v2::{StoredDataset, StoredProvenance};
use crate::data::metadata::Metadata;
use crate::data::tree::Tree;
use crate::dataset::LabelCase;
use crate::io::metadata::find_spelling_variants;
use crate::storage::names::{StoredNotice, VariantName};

/// The imported field types are the same in version 2. Freeze one here before changing it.
#[derive(Deserialize)]
pub struct Dataset {
    table: PackedTable<'static>,
    tree: Option<Tree>,
    metadata: Option<Metadata>,
    lineages: Option<Vec<String>>,
    summary: Summary,
}

#[derive(Deserialize)]
struct Summary {
    _sample_count: usize,
    _feature_count: usize,
    table: TableSummary,
    tree: Option<TreeSummary>,
    metadata: Option<MetadataSummary>,
    taxonomy: Option<TaxonomySummary>,
    notices: Vec<StoredNotice>,
    input_hashes: BTreeMap<String, String>,
}

#[derive(Deserialize)]
struct TableSummary {
    format: String,
    orientation: Orientation,
    rank: Option<Rank>,
    _is_counts: bool,
    _nonzero_count: usize,
    _total: f64,
    _unassigned_total: f64,
    _depth: [f64; 3],
    dropped_samples: Vec<String>,
}

#[derive(Default, Deserialize)]
struct TreeSummary {
    format: String,
    rooting: Rooting,
    outgroup: Vec<String>,
    _has_branch_lengths: bool,
    input_tip_count: usize,
    _on_tree_feature_count: usize,
    _off_tree_feature_count: usize,
    _off_tree_fraction: f64,
}

#[derive(Default, Deserialize)]
struct MetadataSummary {
    format: String,
    id_column: String,
    _matched_sample_count: usize,
    unmatched_sample_count: usize,
    unmatched_row_count: usize,
    columns: Vec<ColumnSummary>,
}

#[derive(Deserialize)]
struct ColumnSummary {
    _name: String,
    _type_index: u32,
    _missing_count: usize,
    _level_count: usize,
    _levels: Vec<(String, usize)>,
    _spread: Option<[f64; 3]>,
    case_variants: Vec<String>,
}

#[derive(Default, Deserialize)]
struct TaxonomySummary {
    format: String,
    _named_feature_count: usize,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Orientation {
    FeaturesInRows,
    SamplesInRows,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Rank {
    Domain,
    Kingdom,
    Phylum,
    Class,
    Order,
    Family,
    Genus,
    Species,
    Strain,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Rooting {
    #[default]
    AsGiven,
    Midpoint,
    Outgroup,
}

pub fn upgrade(old: Dataset) -> StoredDataset<'static> {
    let Summary { table, tree, metadata, taxonomy, notices, input_hashes, .. } = old.summary;
    let tree = tree.unwrap_or_default();
    let metadata = metadata.unwrap_or_default();
    let columns = || old.metadata.iter().flat_map(|metadata| &metadata.columns);

    // Only their count was stored. A sample without a row has no value in any column.
    let sample_ids = old.table.0.sample_ids.iter().enumerate();
    let unmatched_sample_ids = sample_ids
        .filter(|&(row, _)| columns().all(|column| column.cells.get(row) == Some(&None)))
        .map(|(_, id)| id.clone())
        .take(metadata.unmatched_sample_count)
        .collect();
    // `label_case` was not stored. Case variants are unreported only if it was `distinct`.
    let has_unreported_variants = columns().zip(&metadata.columns).any(|(column, summary)| {
        summary.case_variants.is_empty()
            && column.numbers.is_none()
            && !find_spelling_variants(&column.cells, true).is_empty()
    });

    let provenance = StoredProvenance {
        table_format: table.format,
        orientation: VariantName::new(table.orientation),
        rank: table.rank.map(VariantName::new),
        dropped_sample_ids: table.dropped_samples,
        tree_format: tree.format,
        rooting: VariantName::new(tree.rooting),
        outgroup: tree.outgroup,
        input_tip_count: tree.input_tip_count,
        metadata_format: metadata.format,
        id_column: metadata.id_column,
        unmatched_sample_ids,
        unmatched_row_count: metadata.unmatched_row_count,
        label_case: has_unreported_variants.then(|| VariantName::new(LabelCase::Distinct)),
        taxonomy_format: taxonomy.unwrap_or_default().format,
        notices,
        notice_items: Vec::new(),
        input_hashes,
    };
    StoredDataset {
        table: old.table,
        profiles: None,
        tree: old.tree.map(Cow::Owned),
        metadata: old.metadata.map(Cow::Owned),
        lineages: old.lineages.map(Cow::Owned),
        provenance,
    }
}
