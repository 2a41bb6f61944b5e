//! The decision rule of a classifier: the positive class, the threshold and the class weights.

use std::collections::BTreeMap;

use itertools::Itertools;
use ndarray::Array2;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::TrainingSettings;
use super::outcome::{Outcome, find_class_index};
use super::positive_class::infer_positive_class;
use crate::calibration::quantile::{ConformalScores, GroupedScore, compute_min_sample_count};
use crate::error::ensure_in_range;
use crate::{Error, Notice, Result};

/// For two classes: the probability above which the positive class is predicted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Threshold {
    /// 0.5, unless `class_weights` is set.
    #[default]
    Default,
    /// Maximises sensitivity + specificity (Youden's index).
    BestBalance,
    /// Achieves at least this sensitivity, in expectation over new samples.
    Sensitivity(f64),
    Specificity(f64),
    Fixed(f64),
}

/// The relative cost of misclassifying a sample of each class.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(
    untagged,
    expecting = "`class_weights` must be \"balanced\" or an object that maps classes to weights"
)]
pub enum ClassWeights {
    Rule(WeightRule),
    /// A class that is not listed has weight 1.
    ByClass(BTreeMap<String, f64>),
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum WeightRule {
    /// Weights inversely proportional to each class's sample count.
    Balanced,
}

/// The `positive_class`, `threshold` and `class_weights` settings, validated against the outcome.
pub(super) struct DecisionRule {
    pub positive_class: Option<usize>,
    threshold: Threshold,
    /// `None` for balanced weights, which each fit computes from its training labels.
    weights: Option<Vec<f64>>,
}

/// The training samples that have an out-of-fold prediction.
#[derive(Clone, Copy)]
pub(super) struct HeldOutClasses<'a> {
    /// Calibrated, with one row per sample.
    pub probabilities: &'a Array2<f64>,
    pub labels: &'a [usize],
    pub groups: &'a [usize],
}

impl DecisionRule {
    pub fn from_settings(
        settings: &TrainingSettings,
        outcome: &Outcome,
        notices: &mut Vec<Notice>,
    ) -> Result<Self> {
        let TrainingSettings { threshold, class_weights, .. } = settings;
        let class_count = outcome.classes.len();
        let reject_settings = |message: &str| Err(Error::invalid(message));
        let has_threshold = *threshold != Threshold::Default;
        if class_count != 2 && (has_threshold || settings.positive_class.is_some()) {
            return reject_settings(
                "`threshold` and `positive_class` require an outcome with two classes",
            );
        } else if class_weights.is_some() && (has_threshold || class_count == 0) {
            return reject_settings(
                "`class_weights` requires a classification task and no `threshold`",
            );
        } else if !settings.calibrate
            && !matches!(threshold, Threshold::Default | Threshold::Fixed(_))
        {
            return reject_settings(
                "this `threshold` is fitted to out-of-fold predictions, so it needs `calibrate` = true",
            );
        }
        if let Threshold::Sensitivity(level)
        | Threshold::Specificity(level)
        | Threshold::Fixed(level) = *threshold
        {
            ensure_in_range("threshold", level, 0.001..=0.999)?;
        }
        let mut weights = vec![1.0; class_count];
        if let Some(ClassWeights::ByClass(class_weight_map)) = class_weights {
            for (class, &weight) in class_weight_map {
                ensure_in_range("class_weights", weight, 1e-6..=1e6)?;
                weights[find_class_index(&outcome.classes, "`class_weights`", class)?] = weight;
            }
        }
        let positive_class = match &settings.positive_class {
            Some(name) => {
                Some(find_class_index(&outcome.classes, "`positive_class`", &name.to_string())?)
            }
            None if class_count == 2 => Some(infer_positive_class(outcome, *threshold, notices)?),
            None => None,
        };
        let is_balanced = matches!(class_weights, Some(ClassWeights::Rule(_)));
        Ok(Self {
            positive_class,
            threshold: *threshold,
            weights: (!is_balanced).then_some(weights),
        })
    }

    /// The predicted class maximises weight × probability. `labels` are those of the training
    /// samples.
    pub fn compute_class_weights(
        &self,
        labels: &[usize],
        held_out: HeldOutClasses,
    ) -> Result<Vec<f64>> {
        let Some(positive_class) =
            self.positive_class.filter(|_| self.threshold != Threshold::Default)
        else {
            let counts = labels.iter().counts();
            let compute_balanced_weight = |class| {
                counts
                    .get(&class)
                    .map_or(0.0, |&sample_count| labels.len() as f64 / sample_count as f64)
            };
            return Ok(self.weights.clone().unwrap_or_else(|| {
                (0..held_out.probabilities.ncols()).map(compute_balanced_weight).collect()
            }));
        };
        let threshold = self.fit_threshold(positive_class, held_out)?;
        let compute_weight =
            |class| if class == positive_class { 1.0 - threshold } else { threshold };
        Ok((0..2).map(compute_weight).collect())
    }

    fn fit_threshold(
        &self,
        positive_class: usize,
        HeldOutClasses { probabilities, labels, groups }: HeldOutClasses,
    ) -> Result<f64> {
        let scores = probabilities.column(positive_class);
        let is_positive = |sample: usize| labels[sample] == positive_class;
        // Returns the score that a fraction `level` of one class reaches, on its own side.
        let compute_limit = |is_sensitivity: bool, level: f64| {
            let (rate, class_name, sign) = match is_sensitivity {
                true => ("sensitivity", "positive", 1.0),
                false => ("specificity", "negative", -1.0),
            };
            let class_scores = (0..labels.len())
                .filter(|&sample| is_positive(sample) == is_sensitivity)
                .map(|sample| GroupedScore { score: sign * scores[sample], group: groups[sample] });
            let class_scores = ConformalScores::new(class_scores);
            // The sample at the quantile must be classified correctly, so the threshold is offset
            // from it by a relative 1e-12.
            let to_threshold = |quantile: f64| sign * quantile * (1.0 - sign * 1e-12);
            class_scores.compute_quantile(level).map(to_threshold).ok_or_else(|| {
                Error::invalid(format!(
                    "`threshold.{rate}` = {level} requires at least {} {class_name} samples per \
                     training fold, found {}, counting correlated samples of one group as one; \
                     lower it or add subjects",
                    compute_min_sample_count(level),
                    class_scores.effective_count.floor()
                ))
            })
        };
        match self.threshold {
            Threshold::Sensitivity(level) => compute_limit(true, level),
            Threshold::Specificity(level) => compute_limit(false, level),
            Threshold::BestBalance => {
                let samples = (0..labels.len()).map(|sample| (scores[sample], is_positive(sample)));
                let sorted_samples = samples.sorted_by(|(a, _), (b, _)| a.total_cmp(b));
                Ok(find_youden_threshold(&sorted_samples.collect_vec()))
            }
            Threshold::Fixed(threshold) => Ok(threshold),
            Threshold::Default => Ok(0.5),
        }
    }
}

/// Returns the midpoint of the two adjacent scores that maximises Youden's index, sensitivity +
/// specificity − 1.
fn find_youden_threshold(sorted_samples: &[(f64, bool)]) -> f64 {
    let positive_count =
        sorted_samples.iter().filter(|(_, is_positive)| *is_positive).count() as f64;
    let negative_count = sorted_samples.len() as f64 - positive_count;
    let mut youden_index = 0.0;
    let mut best_index = f64::NEG_INFINITY;
    let mut best_threshold = 0.5;
    for (&(low, is_positive), &(high, _)) in sorted_samples.iter().tuple_windows() {
        youden_index += if is_positive { -1.0 / positive_count } else { 1.0 / negative_count };
        if low < high && youden_index > best_index {
            best_index = youden_index;
            best_threshold = low.midpoint(high);
        }
    }
    best_threshold
}
