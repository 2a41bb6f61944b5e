//! A data set sent as one JSON document.

use std::collections::{BTreeMap, HashMap};

use itertools::Itertools;
use serde::{Deserialize, Deserializer, de};
use serde_json::Value;
use utoipa::ToSchema;

use super::abundances::Abundances;
use super::reference_tree::ReferenceTree;
use crate::data::table::find_duplicate;
use crate::error::quote_text;
use crate::io::limits::{ENTRIES, FEATURES, METADATA_CELLS, METADATA_COLUMNS, SAMPLES};
use crate::io::metadata::{RawColumn, RawMetadata, json_to_cell};
use crate::io::options::{Orientation, UploadOptions};
use crate::io::table::{OrientationHint, RawTable, check_abundance, check_ids};
use crate::numeric::sparse::SparseRows;
use crate::{Error, Result};

/// Either `samples`, or `table` with `metadata`.
#[derive(Clone, Debug, Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct JsonUpload {
    pub samples: Option<Vec<JsonSample>>,
    /// The text of a table file.
    pub table: Option<String>,
    /// The text of a metadata file.
    pub metadata: Option<String>,
    /// The text of a taxonomy file.
    pub taxonomy: Option<String>,
    /// Newick or NEXUS.
    pub tree: Option<String>,
    /// The id of a tree uploaded to `/v1/trees`, as an alternative to `tree`.
    pub tree_id: Option<String>,
    /// The tree that `tree_id` names, which the caller looks up.
    #[serde(skip)]
    pub reference_tree: Option<ReferenceTree>,
    #[serde(default)]
    pub options: UploadOptions,
}

#[derive(Clone, Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct JsonSample {
    pub id: String,
    #[serde(deserialize_with = "deserialize_unique_abundances")]
    pub abundances: Abundances,
    /// Each value is text, a number, a boolean or null.
    #[serde(default)]
    pub metadata: BTreeMap<String, Value>,
}

fn deserialize_unique_abundances<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Abundances, D::Error> {
    let abundances = Abundances::deserialize(deserializer)?;
    FEATURES.check(abundances.entries().len()).map_err(de::Error::custom)?;
    if let Some(id) = find_duplicate(abundances.entries().map(|(id, _)| id)) {
        return Err(de::Error::custom(format!("the feature {} appears twice", quote_text(id))));
    }
    Ok(abundances)
}

/// Features are indexed in order of first occurrence.
pub fn build_table(samples: &[JsonSample]) -> Result<RawTable> {
    SAMPLES.check(samples.len())?;
    ENTRIES.check(samples.iter().map(|sample| sample.abundances.entries().len()).sum())?;
    let mut feature_indices: HashMap<&str, u32> = HashMap::new();
    let mut feature_ids = Vec::new();
    let mut rows = Vec::new();
    for sample in samples {
        let mut row = Vec::new();
        for (id, value) in sample.abundances.entries() {
            let feature_index = *feature_indices.entry(id).or_insert_with(|| {
                feature_ids.push(id.to_owned());
                feature_ids.len() as u32 - 1
            });
            let add_context = |error: Error| {
                let sample = quote_text(&sample.id);
                let feature = quote_text(id);
                Error::malformed(format!("sample {sample}, feature {feature}: {}", error.cause))
            };
            row.push((feature_index, check_abundance(value).map_err(add_context)?));
        }
        FEATURES.check(feature_ids.len())?;
        row.sort_unstable_by_key(|entry| entry.0);
        rows.push(row);
    }
    let sample_ids: Vec<String> = samples.iter().map(|sample| sample.id.clone()).collect();
    check_ids(&sample_ids, |_, error| error)?;
    check_ids(&feature_ids, |_, error| error)?;
    let values = SparseRows::from_rows(feature_ids.len(), rows);
    let orientation_hint = OrientationHint::Fixed(Orientation::SamplesInRows);
    Ok(RawTable::new("json", orientation_hint, sample_ids, feature_ids, values))
}

/// `None` when no sample has metadata.
pub fn build_metadata(samples: &[JsonSample]) -> Result<Option<RawMetadata>> {
    let names = samples.iter().flat_map(|sample| sample.metadata.keys());
    let names: Vec<&String> = names.unique().collect();
    METADATA_COLUMNS.check(names.len())?;
    METADATA_CELLS.check(names.len() * samples.len())?;
    let mut columns = Vec::new();
    for name in names {
        let cells = samples.iter().map(|sample| get_metadata_cell(sample, name)).try_collect()?;
        columns.push(RawColumn { cells, ..RawColumn::new(name.clone()) });
    }
    let ids = samples.iter().map(|sample| sample.id.clone()).collect_vec();
    RawMetadata::from_columns("json", &ids, columns)
}

fn get_metadata_cell(sample: &JsonSample, name: &str) -> Result<String> {
    json_to_cell(sample.metadata.get(name).unwrap_or(&Value::Null)).ok_or_else(|| {
        let id = quote_text(&sample.id);
        let name = quote_text(name);
        Error::malformed(format!("sample {id}: {name} must be text, a number, a boolean or null"))
    })
}
