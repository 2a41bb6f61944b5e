//! Converts a learner's raw scores to a calibrated prediction with a label and a conformal set or
//! interval.

use serde::{Deserialize, Serialize};

use crate::calibration::calibrator::Calibration;
use crate::calibration::conformal::ConformalPredictor;
use crate::calibration::quantile::compute_min_sample_count;
use crate::data::target::argmax;
use crate::data::task::Task;
use crate::metrics::weighted_metrics::CalibratedPrediction;
use crate::{Notice, NoticeCode};

#[derive(Serialize, Deserialize)]
pub(crate) struct Postprocessor {
    pub calibration: Option<Calibration>,
    pub conformal: Option<ConformalPredictor>,
    pub coverage_level: f64,
    /// The predicted label maximises weight × probability. Empty for regression.
    pub class_weights: Vec<f64>,
    /// `None` unless there are two classes.
    pub positive_class: Option<usize>,
    /// The lower limit of a predicted value: 0 if no training outcome is negative.
    pub min_value: f64,
}

impl Postprocessor {
    pub fn postprocess_scores(&self, task: Task, raw_scores: &[f64]) -> CalibratedPrediction {
        let scores = self.calibrate_scores(task, raw_scores);
        let conformal = self.conformal.as_ref();
        match task {
            Task::Classification => {
                let weighted_scores: Vec<f64> = scores
                    .iter()
                    .zip(&self.class_weights)
                    .map(|(score, weight)| score * weight)
                    .collect();
                let label = argmax(&weighted_scores);
                let label_set =
                    conformal.and_then(|conformal| conformal.predict_set(&scores, label));
                CalibratedPrediction { scores, label, label_set, interval: None }
            }
            Task::Regression | Task::Counts => {
                let interval =
                    conformal.and_then(|conformal| conformal.predict_interval(scores[0]));
                CalibratedPrediction { scores, interval, ..CalibratedPrediction::default() }
            }
        }
    }

    pub fn calibrate_scores(&self, task: Task, raw_scores: &[f64]) -> Vec<f64> {
        let mut scores = match (&self.calibration, task) {
            (Some(calibration), _) => calibration.apply(raw_scores),
            // Least-squares and margin scores can lie outside [0, 1].
            (None, Task::Classification) => {
                let clamped =
                    raw_scores.iter().map(|p| p.max(0.0) + f64::MIN_POSITIVE * f64::from(*p < 0.0));
                let total: f64 = clamped.clone().sum();
                clamped.map(|p| p / total).collect()
            }
            (None, Task::Regression | Task::Counts) => raw_scores.to_vec(),
        };
        for score in scores.iter_mut().filter(|score| **score < self.min_value) {
            *score = self.min_value;
        }
        scores
    }

    /// Returns the probability above which the positive class is predicted.
    pub fn get_threshold(&self) -> Option<f64> {
        let weights = &self.class_weights;
        self.positive_class
            .map(|positive_class| weights[1 - positive_class] / (weights[0] + weights[1]))
    }

    /// Returns a notice if predictions are uncalibrated or have no interval.
    pub fn build_warning(&self) -> Option<Notice> {
        let level = self.coverage_level;
        match &self.conformal {
            None => Some(Notice::new(
                NoticeCode::NotCalibrated,
                "the model is not calibrated: it returns the method's raw \
                 scores, with no `label_set` or `interval`",
            )),
            Some(ConformalPredictor::Intervals { multiplier: None, .. }) => {
                let min_sample_count = compute_min_sample_count(level);
                let message = format!(
                    "predictions have no `interval`: `coverage_level` = {level} requires at least \
                     {min_sample_count} training samples, and correlated samples of one group count as \
                     one"
                );
                Some(Notice::new(NoticeCode::NoIntervals, message))
            }
            Some(_) => None,
        }
    }

    pub fn is_valid(&self, class_count: usize) -> bool {
        self.class_weights.len() == class_count
            && self
                .positive_class
                .is_none_or(|positive_class| positive_class < 2 && class_count == 2)
            && self.calibration.iter().all(|calibration| calibration.is_valid(class_count))
            && self.conformal.iter().all(|conformal| conformal.is_valid(class_count))
    }
}
