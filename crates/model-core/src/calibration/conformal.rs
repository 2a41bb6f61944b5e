//! Conformal prediction: class sets and intervals that contain the true outcome with a given
//! probability, calibrated on out-of-fold predictions.

use itertools::Itertools;
use ndarray::{Array1, Array2, ArrayView1};
use serde::{Deserialize, Serialize};

use super::quantile::{ConformalScores, GroupedScore};
use crate::data::target::Target;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum ConformalPredictor {
    /// For each class, the minimum probability for inclusion in the set. The thresholds are
    /// class-conditional, so that rare and common classes have the same coverage.
    Sets(Vec<f64>),
    /// The half-width is `multiplier` × the residual scale. `multiplier` is `None` if there were
    /// too few independent samples for the coverage level.
    Intervals { residual_scale: ResidualScale, multiplier: Option<f64>, min_value: f64 },
}

/// The expected absolute residual: a linear function of the prediction, clamped to `limits`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct ResidualScale {
    intercept: f64,
    slope: f64,
    limits: [f64; 2],
}

impl ConformalPredictor {
    /// `held_out` has a calibrated row, and `groups` a group id, for each sample of `target`.
    /// Intervals start no lower than `min_value`.
    pub fn fit(
        held_out: &Array2<f64>,
        target: &Target,
        groups: &[usize],
        level: f64,
        min_value: f64,
    ) -> Self {
        match target {
            Target::Classes { labels, class_count } => {
                let compute_threshold = |class: usize| {
                    let class_samples = labels.iter().positions(|&label| label == class);
                    let scores = class_samples
                        .map(|i| GroupedScore { score: held_out[(i, class)], group: groups[i] });
                    ConformalScores::new(scores).compute_quantile(level).unwrap_or(0.0)
                };
                Self::Sets((0..*class_count).map(compute_threshold).collect())
            }
            Target::Values(y) | Target::Counts(y) => {
                let predictions = held_out.column(0);
                let residuals = (&predictions - &ArrayView1::from(y)).abs();
                let residual_scale = ResidualScale::fit(predictions, &residuals);
                let scores = groups.iter().enumerate().map(|(i, &group)| GroupedScore {
                    score: -residuals[i] / residual_scale.predict_scale(predictions[i]),
                    group,
                });
                let multiplier = ConformalScores::new(scores).compute_quantile(level).map(|x| -x);
                Self::Intervals { residual_scale, multiplier, min_value }
            }
        }
    }

    /// The set always contains the predicted `label`.
    pub fn predict_set(&self, probabilities: &[f64], label: usize) -> Option<Vec<usize>> {
        let Self::Sets(thresholds) = self else { return None };
        let is_included =
            |&k: &usize| k == label || probabilities[k] >= thresholds[k].max(f64::MIN_POSITIVE);
        Some((0..thresholds.len()).filter(is_included).collect())
    }

    pub fn predict_interval(&self, value: f64) -> Option<[f64; 2]> {
        let Self::Intervals { residual_scale, multiplier, min_value } = self else { return None };
        let half_width = (*multiplier)? * residual_scale.predict_scale(value);
        Some([(value - half_width).max(min_value.min(value)), value + half_width])
    }

    pub fn is_valid(&self, class_count: usize) -> bool {
        class_count == if let Self::Sets(thresholds) = self { thresholds.len() } else { 0 }
    }
}

impl ResidualScale {
    fn fit(predictions: ArrayView1<f64>, residuals: &Array1<f64>) -> Self {
        let sample_count = residuals.len() as f64;
        let mean_prediction = predictions.sum() / sample_count;
        let mean_residual = (residuals.sum() / sample_count).max(f64::MIN_POSITIVE);
        let deviations = &predictions - mean_prediction;
        // An empirical ridge penalty prevents a steep slope when the predictions have low variance.
        let slope = deviations.dot(residuals)
            / (deviations.dot(&deviations)
                + 10.0 * mean_residual * mean_residual
                + f64::MIN_POSITIVE);
        Self {
            intercept: mean_residual - slope * mean_prediction,
            slope,
            limits: [mean_residual / 2.0, mean_residual * 4.0],
        }
    }

    fn predict_scale(&self, prediction: f64) -> f64 {
        (self.intercept + self.slope * prediction).max(self.limits[0]).min(self.limits[1])
    }
}
