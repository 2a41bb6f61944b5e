//! Model metadata that accompanies the validation report.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::TrainingPlan;
use crate::Notice;
use crate::calibration::description::CalibrationDescription;
use crate::data::task::Task;
use crate::learners::{FitDetails, Method};
use crate::model::Model;
use crate::preprocessing::CovariateDescription;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ModelDescription {
    pub method: Method,
    pub task: Task,
    pub outcome: String,
    /// Empty for regression.
    pub classes: Vec<String>,
    /// Null unless there are two classes.
    pub positive_class: Option<String>,
    /// The positive class is predicted when its probability exceeds this value.
    pub threshold: Option<f64>,
    /// The predicted class maximises weight × probability.
    pub class_weights: BTreeMap<String, f64>,
    /// Null if the model returns uncalibrated predictions.
    pub calibration: Option<CalibrationDescription>,
    /// The nominal coverage of each prediction's `label_set` or `interval`. Null if predictions
    /// have neither.
    pub coverage_level: Option<f64>,
    pub group_by: Option<String>,
    pub covariates: Vec<CovariateDescription>,
    pub seed: u64,
    /// The number of samples that it was trained on.
    pub n_samples: usize,
    /// The feature count after the abundance filter.
    pub n_features: usize,
    pub min_mean_abundance: f64,
    /// A sample with fewer reads is refused.
    pub min_depth: u64,
    /// A sample with a smaller `known_fraction` is refused.
    pub min_known_fraction: f64,
    pub rarefy_to: Option<u64>,
    pub details: FitDetails,
    /// SHA-256 of each uploaded part.
    pub input_hashes: BTreeMap<String, String>,
    pub software_version: String,
    pub notices: Vec<Notice>,
}

impl TrainingPlan<'_> {
    pub(super) fn describe_model(
        &self,
        model: &Model,
        details: FitDetails,
        sample_count: usize,
        notices: Vec<Notice>,
    ) -> ModelDescription {
        let Self { cohort, settings, .. } = self;
        let Model { preprocessor, postprocessor, .. } = model;
        ModelDescription {
            method: settings.method.clone(),
            task: model.task,
            outcome: settings.outcome.clone(),
            classes: model.classes.clone(),
            positive_class: model.positive_class(),
            threshold: postprocessor.get_threshold(),
            class_weights: model
                .classes
                .iter()
                .cloned()
                .zip(postprocessor.class_weights.clone())
                .collect(),
            calibration: postprocessor.calibration.clone().map(Into::into),
            coverage_level: postprocessor.conformal.as_ref().map(|_| postprocessor.coverage_level),
            group_by: cohort.groups.column.clone(),
            covariates: preprocessor
                .covariates
                .iter()
                .map(|covariate| covariate.to_description())
                .collect(),
            seed: settings.seed,
            n_samples: sample_count,
            n_features: model.feature_ids().len(),
            min_mean_abundance: settings.min_mean_abundance,
            min_depth: preprocessor.limits.min_depth,
            min_known_fraction: preprocessor.limits.min_known_fraction,
            rarefy_to: settings.rarefy_to,
            details,
            input_hashes: self.dataset.provenance.input_hashes.clone(),
            software_version: env!("CARGO_PKG_VERSION").into(),
            notices,
        }
    }
}
