//! The settings of a training request.

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer, Serialize};
use utoipa::ToSchema;

use super::decision::{ClassWeights, Threshold};
use super::outliers::OutlierPolicy;
use crate::data::task::Task;
use crate::error::ensure_in_range;
use crate::learners::Method;
use crate::preprocessing::Rarefaction;
use crate::{Error, Result};

pub(super) const DEFAULT_FOLD_COUNT: usize = 5;
const MAX_COMPARED_METHODS: usize = 20;
const MAX_PERMUTATIONS: usize = 1000;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct TrainingSettings {
    /// The metadata column to predict. Samples without a value are excluded.
    pub outcome: String,
    /// When absent, inferred from the `outcome` column.
    pub task: Option<Task>,
    #[serde(default)]
    pub method: Method,
    /// Five stratified folds when absent; null skips validation.
    #[serde(default = "default_validation")]
    pub validation: Option<Validation>,
    /// The column whose groups every split keeps together. Subject columns, detected by name or
    /// from the profiles, are added to it; null disables that detection. Duplicate profiles are
    /// always kept together.
    #[serde(
        default,
        deserialize_with = "deserialize_nullable",
        skip_serializing_if = "Option::is_none"
    )]
    #[schema(value_type = Option<String>)]
    pub group_by: Option<Option<String>>,
    /// The same seed gives the same model for any thread count. Default 0.
    #[serde(default)]
    pub seed: u64,
    /// Metadata columns to use in addition to the abundances. Every prediction request must then
    /// supply them.
    #[serde(default)]
    pub covariates: Vec<String>,
    /// For the outcome and covariates, by column: the replacement of each listed value, or null to
    /// read it as missing. Listed values are exempt from the automatic merging of spellings and
    /// removal of placeholders such as `Unknown`; an empty object exempts the whole column.
    #[serde(default)]
    pub recode: BTreeMap<String, BTreeMap<String, Option<String>>>,
    /// For the outcome and covariates, by column: the unit to convert to from those in a column
    /// such as `age_unit`, or null to ignore that column. Required if the units are mixed.
    #[serde(default)]
    pub units: BTreeMap<String, Option<String>>,
    #[serde(default)]
    pub outliers: OutlierPolicy,
    /// Restricts training to these feature ids, for example to match an assay panel.
    pub features: Option<Vec<String>>,
    /// Features at or below this mean relative abundance are dropped. Default 1e-5; 0 keeps all.
    #[serde(default = "default_min_mean_abundance")]
    pub min_mean_abundance: f64,
    /// Samples with fewer reads are excluded from training and refused at prediction. When absent,
    /// both require 100 reads.
    pub min_depth: Option<u64>,
    /// Prediction refuses a sample with a smaller `known_fraction`. Defaults to half the median
    /// `known_fraction` of the training samples or, with `features`, half the lowest.
    pub min_known_fraction: Option<f64>,
    /// Rarefies every sample to this read count, in training and at prediction.
    pub rarefy_to: Option<u64>,
    /// For two classes: the class that sensitivity and `threshold` refer to. When absent, the class
    /// that is not named like a control or, if the names are ambiguous, the minority class. A
    /// sensitivity, specificity or fixed `threshold` requires it, unless the labels are
    /// conventional, such as 0 and 1 or `case` and `control`.
    pub positive_class: Option<ClassLabel>,
    #[serde(default)]
    pub threshold: Threshold,
    pub class_weights: Option<ClassWeights>,
    /// Whether to fit a calibrator and conformal prediction sets or intervals. Default true.
    #[serde(default = "default_calibrate")]
    pub calibrate: bool,
    /// The probability that a prediction's `label_set` or `interval` contains the true outcome.
    /// Default 0.9.
    #[serde(default = "default_coverage_level")]
    #[schema(minimum = 0.5, maximum = 0.999)]
    pub coverage_level: f64,
    /// Columns to stratify the report's results by, such as the site.
    #[serde(default)]
    pub report_by: Vec<String>,
    /// Columns, such as the batch, each of which is evaluated as the only predictor.
    #[serde(default)]
    pub confounders: Vec<String>,
    /// Other methods to validate on the same folds.
    #[serde(default)]
    pub compare_with: Vec<Method>,
}

/// A class label: the metadata value as a JSON string, number or boolean.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(untagged, expecting = "a class label must be a string, a number or a boolean")]
#[schema(as = ClassLabel)]
pub enum ClassLabel {
    Text(String),
    Number(f64),
    Flag(bool),
}

impl std::fmt::Display for ClassLabel {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Text(text) => text.fmt(f),
            Self::Number(number) => number.fmt(f),
            Self::Flag(flag) => flag.fmt(f),
        }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Validation {
    /// Default 5.
    #[schema(minimum = 2)]
    pub folds: Option<usize>,
    /// The number of cross-validation repeats, each with new random folds. Default 1.
    #[schema(minimum = 1)]
    pub repeats: Option<usize>,
    /// Reads fold assignments from this column; a study column gives leave-one-study-out
    /// validation.
    pub fold_by: Option<String>,
    /// The number of outcome permutations for the permutation test's p-value. Default 0.
    #[serde(default)]
    #[schema(maximum = 1000)]
    pub permutations: usize,
}

fn default_validation() -> Option<Validation> {
    Some(Validation::default())
}

fn default_calibrate() -> bool {
    true
}

fn default_coverage_level() -> f64 {
    0.9
}

fn default_min_mean_abundance() -> f64 {
    1e-5
}

/// Distinguishes an explicit null, `Some(None)`, from an absent field, `None`.
pub(super) fn deserialize_nullable<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<Option<String>>, D::Error> {
    Option::deserialize(deserializer).map(Some)
}

impl TrainingSettings {
    pub(super) fn iter_methods(&self) -> impl Iterator<Item = &Method> {
        [&self.method].into_iter().chain(&self.compare_with)
    }

    /// The number of cross-validation runs: one per method and one per permutation.
    pub(super) fn count_validation_runs(&self) -> usize {
        self.validation
            .as_ref()
            .map_or(0, |validation| self.iter_methods().count() + validation.permutations)
    }

    pub(super) fn validate(&self) -> Result<()> {
        let list_lengths = [self.report_by.len(), self.confounders.len(), self.compare_with.len()];
        if self.validation.is_none() && list_lengths != [0; 3] {
            return Err(Error::invalid(
                "`report_by`, `confounders` and comparisons require `validation`",
            ));
        }
        if self.compare_with.len() >= MAX_COMPARED_METHODS {
            return Err(Error::limit(format!(
                "the comparison has {} methods; the limit is {MAX_COMPARED_METHODS}",
                self.iter_methods().count()
            )));
        }
        let permutation_count =
            self.validation.as_ref().map_or(0, |validation| validation.permutations);
        ensure_in_range("validation.permutations", permutation_count, 0..=MAX_PERMUTATIONS)?;
        ensure_in_range("coverage_level", self.coverage_level, 0.5..=0.999)?;
        ensure_in_range("min_mean_abundance", self.min_mean_abundance, 0.0..=1.0)?;
        ensure_in_range("min_known_fraction", self.min_known_fraction.unwrap_or(0.0), 0.0..=1.0)?;
        ensure_in_range("rarefy_to", self.rarefy_to.unwrap_or(1), 1..=Rarefaction::MAX_DEPTH)
    }
}
