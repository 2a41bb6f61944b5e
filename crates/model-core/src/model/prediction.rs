//! The result of predicting one sample.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Explanation, Model, ScoredSample};
use crate::data::sample::Sample;
use crate::data::target::select_by_indices;
use crate::data::task::Task;
use crate::metrics::weighted_metrics::CalibratedPrediction;
use crate::preprocessing::{Quality, RefusalCode};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Prediction {
    pub sample_id: String,
    pub status: PredictionStatus,
    #[serde(flatten)]
    pub answer: PredictionOutput,
    /// Whether the sample is dissimilar to the training samples, so that the prediction is
    /// unreliable. About 3.5% of samples from the training distribution are flagged.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub novel: Option<bool>,
    /// The machine-readable reason for refusing the sample.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason_code: Option<RefusalCode>,
    /// The human-readable reason for refusing the sample.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    pub quality: Quality,
    /// Present only if an explanation was requested.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub explanation: Option<Box<Explanation>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum PredictionStatus {
    Ok,
    Refused,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[schema(as = Answer)]
pub struct PredictionOutput {
    /// The most probable class, unless the model has a non-default `threshold` or `class_weights`.
    /// Ties resolve to the first of the model's `classes`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub probabilities: Option<BTreeMap<String, f64>>,
    /// The predicted value of a regression model.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<f64>,
    /// The conformal prediction set. It always contains `label`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label_set: Option<Vec<String>>,
    /// The lower and upper limits of the conformal prediction interval.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub interval: Option<[f64; 2]>,
    /// The probability that `label_set` or `interval` contains the true outcome, for samples from
    /// the training distribution.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub coverage_level: Option<f64>,
}

impl Model {
    /// Adds an explanation of `explanation_size` features and clades, unless the sample is refused.
    pub(super) fn build_prediction(
        &self,
        sample: &Sample,
        scored: ScoredSample,
        explanation_size: Option<usize>,
    ) -> Prediction {
        let ScoredSample { preprocessed, calibrated, is_novel, refusal } = scored;
        let mut prediction = Prediction {
            sample_id: sample.id.into(),
            status: PredictionStatus::Refused,
            answer: PredictionOutput::default(),
            novel: None,
            reason_code: refusal.as_ref().map(|refusal| refusal.code),
            reason: refusal.map(|refusal| refusal.reason),
            quality: preprocessed.quality.clone(),
            explanation: None,
        };
        if prediction.reason_code.is_none() {
            let inputs = preprocessed.as_inputs();
            let explain = |size| Box::new(self.build_explanation(&inputs, calibrated.label, size));
            prediction.status = PredictionStatus::Ok;
            prediction.answer = self.build_output(&calibrated);
            prediction.novel = Some(is_novel);
            prediction.explanation = explanation_size.map(explain);
        }
        prediction
    }

    pub(crate) fn build_output(&self, calibrated: &CalibratedPrediction) -> PredictionOutput {
        let CalibratedPrediction { scores, label, label_set, interval } = calibrated;
        let has_uncertainty = label_set.is_some() || interval.is_some();
        let output = PredictionOutput {
            coverage_level: has_uncertainty.then_some(self.postprocessor.coverage_level),
            ..PredictionOutput::default()
        };
        match self.task {
            Task::Classification => PredictionOutput {
                label: Some(self.classes[*label].clone()),
                probabilities: Some(self.classes.iter().cloned().zip(scores.clone()).collect()),
                label_set: label_set.as_ref().map(|set| select_by_indices(&self.classes, set)),
                ..output
            },
            Task::Regression | Task::Counts => {
                PredictionOutput { value: Some(scores[0]), interval: *interval, ..output }
            }
        }
    }
}
