//! What a table states about its features, for a model to check before it predicts.

use super::definition::Dataset;
use super::posted::PostedSamples;
use crate::data::sample::FeatureNaming;

#[derive(Clone, Copy)]
pub struct TableFeatures<'a> {
    /// The rows as uploaded, including those of only zeros.
    row_ids: &'a [String],
    naming: FeatureNaming,
    /// The ids that `lineages` belong to.
    pub(crate) annotated_ids: &'a [String],
    /// Empty without a taxonomy.
    pub(crate) lineages: &'a [String],
}

impl<'a> TableFeatures<'a> {
    pub(crate) fn list_feature_ids(self) -> Vec<&'a str> {
        self.row_ids.iter().map(|id| self.naming.to_feature_id(id)).collect()
    }
}

impl Dataset {
    pub fn get_table_features(&self) -> TableFeatures<'_> {
        let profiles = self.profiles.as_ref();
        TableFeatures {
            row_ids: &profiles.map_or(&self.table, |profiles| &profiles.table).feature_ids,
            naming: profiles.map_or(FeatureNaming::Id, |profiles| profiles.naming),
            annotated_ids: &self.table.feature_ids,
            lineages: self.lineages.as_deref().unwrap_or_default(),
        }
    }
}

impl PostedSamples {
    pub fn get_table_features(&self) -> TableFeatures<'_> {
        let row_ids = &self.profiles.table.feature_ids;
        TableFeatures {
            row_ids,
            naming: self.profiles.naming,
            annotated_ids: row_ids,
            lineages: &self.lineages,
        }
    }
}
