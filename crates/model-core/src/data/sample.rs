//! One sample, as it is posted for prediction.

use serde::{Deserialize, Serialize};

use super::metadata::{Column, Metadata};
use super::table::AbundanceTable;
use super::taxon::{get_last_taxon, strip_rank_prefix};

/// A sample before preprocessing. It may list several ranks, and unclassified or host reads.
#[derive(Clone, Debug, Default)]
pub struct Sample<'a> {
    pub id: &'a str,
    /// Keyed by unique feature id. Values are finite and non-negative.
    pub abundances: Vec<(&'a str, f64)>,
    pub naming: FeatureNaming,
    /// Reads that belong to no entry of `abundances`.
    pub unassigned: f64,
    pub covariates: Vec<(&'a str, CovariateValue)>,
}

/// How the ids of a profile become feature ids.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum FeatureNaming {
    /// An id is used unchanged.
    #[default]
    Id,
    /// An id is a lineage, and the feature id is the name of its lowest taxon, as for Kraken.
    TaxonName,
}

impl FeatureNaming {
    pub(crate) fn to_feature_id(self, id: &str) -> &str {
        match self {
            Self::Id => id,
            Self::TaxonName => strip_rank_prefix(get_last_taxon(id)),
        }
    }
}

/// A sample's value for a covariate. The covariate's encoding determines whether `text` or `number`
/// is used.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct CovariateValue {
    pub text: String,
    pub number: Option<f64>,
}

impl<'a> Sample<'a> {
    /// One row of a table, and of the metadata that is aligned to it.
    pub fn from_table(
        table: &'a AbundanceTable,
        metadata: Option<&'a Metadata>,
        row: usize,
    ) -> Self {
        let to_entry = |(column, value)| (table.feature_ids[column as usize].as_str(), value);
        let to_covariate = |column: &'a Column| {
            Some((column.name.as_str(), CovariateValue::from_cell(column, row)?))
        };
        let columns = metadata.iter().flat_map(|metadata| &metadata.columns);
        Self {
            id: &table.sample_ids[row],
            abundances: table.abundances.row(row).entries().map(to_entry).collect(),
            naming: FeatureNaming::Id,
            unassigned: table.unassigned[row],
            covariates: columns.filter_map(to_covariate).collect(),
        }
    }
}

impl CovariateValue {
    pub fn from_text(text: &str) -> Self {
        let text = text.trim();
        Self { text: text.into(), number: text.parse().ok().filter(|x: &f64| x.is_finite()) }
    }

    pub fn from_cell(column: &Column, row: usize) -> Option<Self> {
        let parsed = Self::from_text(column.cells[row].as_ref()?);
        let number = column.numbers.as_ref().map_or(parsed.number, |numbers| numbers[row]);
        Some(Self { number, ..parsed })
    }
}
