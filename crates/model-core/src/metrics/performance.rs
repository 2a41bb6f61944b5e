//! The report's performance section, for cross-validation and for external validation.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::kind::MetricKind;
use super::summary::CrossValidationScores;
pub use super::summary::{MetricDifference, MetricSummary};
use super::weighted_metrics::{EvaluationTarget, OutOfFoldPrediction, WeightedMetricEvaluator};
use crate::numeric::statistics::compute_mean;

const CURVE_POINTS: usize = 200;
const MAX_BINS: usize = 10;
const MIN_BIN_SIZE: usize = 10;

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct Performance {
    /// Keyed by metric name. Empty when validation was skipped.
    pub metrics: BTreeMap<String, MetricSummary>,
    /// Counts by observed class, and then by predicted class.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub confusion_matrix: BTreeMap<String, BTreeMap<String, usize>>,
    /// For more than two classes: the one-vs-rest metrics of each class.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub by_class: BTreeMap<String, Stratum>,
    /// Metrics for each level of each `report_by` column.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub by_column: BTreeMap<String, Vec<Level>>,
    /// Curves for the positive class, or one-vs-rest curves for each class.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub curves: BTreeMap<String, Curves>,
    /// Equal-frequency bins of the predicted value (regression), the positive class's probability
    /// (two classes) or the predicted class's probability (more classes).
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub calibration: Vec<CalibrationBin>,
}

/// Metrics on the pooled predictions of all folds.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Stratum {
    pub n_samples: usize,
    /// Null where a metric is not defined.
    pub metrics: BTreeMap<String, Option<f64>>,
}

/// A level with fewer samples has unreliable metrics, its name could be a subject id, and its
/// metrics can reveal individual outcomes. It is omitted wherever per-sample data is omitted.
pub const MIN_PUBLIC_LEVEL_SIZE: usize = 10;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = ReportLevel)]
pub struct Level {
    /// A value, a numeric range, or null for the samples with a missing value.
    pub level: Option<String>,
    #[serde(flatten)]
    pub stratum: Stratum,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Curves {
    /// Pairs of 1 − specificity and sensitivity.
    pub roc: Vec<[f64; 2]>,
    /// Pairs of recall and precision.
    pub precision_recall: Vec<[f64; 2]>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct CalibrationBin {
    pub n_predictions: usize,
    pub mean_predicted: f64,
    pub mean_observed: f64,
}

/// A column that results are stratified by.
pub(crate) struct Strata {
    pub column: String,
    pub level_names: Vec<Option<String>>,
    /// For each sample, an index into `level_names`.
    pub level_indices: Vec<usize>,
}

impl Performance {
    pub(crate) fn new(
        evaluation_target: EvaluationTarget,
        classes: &[String],
        predictions: &[OutOfFoldPrediction],
        scores: &CrossValidationScores,
        strata: &[Strata],
    ) -> Self {
        let get_class_name = |class: usize| classes[class].clone();
        let build_curves = |class| {
            Some((get_class_name(class), Curves::new(evaluation_target, class, predictions)?))
        };
        let score_one_vs_rest = |class| {
            let mut stratum = Stratum::new(
                EvaluationTarget { positive_class: Some(class), ..evaluation_target },
                predictions,
                |_| true,
            );
            let retained_metrics = ["auc", "pr_auc", "sensitivity", "specificity", "ppv", "npv"];
            stratum.metrics.retain(|name, _| retained_metrics.contains(&name.as_str()));
            let class_predictions = predictions.iter().filter(|prediction| {
                evaluation_target.target.get_value(prediction.sample, class) == 1.0
            });
            (
                get_class_name(class),
                Stratum { n_samples: count_samples(class_predictions), ..stratum },
            )
        };
        let score_levels = |strata: &Strata| {
            let score_level = |(index, name): (usize, &Option<String>)| Level {
                level: name.clone(),
                stratum: Stratum::new(evaluation_target, predictions, |sample| {
                    strata.level_indices[sample] == index
                }),
            };
            (
                strata.column.clone(),
                strata.level_names.iter().enumerate().map(score_level).collect(),
            )
        };
        let one_vs_rest_classes =
            evaluation_target.get_ranked_classes().filter(|_| classes.len() > 2);
        Self {
            metrics: scores.summarize_metrics(),
            confusion_matrix: build_confusion_matrix(evaluation_target, classes, predictions),
            by_class: one_vs_rest_classes.map(score_one_vs_rest).collect(),
            by_column: strata.iter().map(score_levels).collect(),
            curves: evaluation_target.get_ranked_classes().filter_map(build_curves).collect(),
            calibration: build_calibration_bins(evaluation_target, predictions),
        }
    }
}

fn count_samples<'a>(predictions: impl Iterator<Item = &'a OutOfFoldPrediction>) -> usize {
    predictions.map(|prediction| prediction.sample).unique().count()
}

impl Stratum {
    fn new(
        evaluation_target: EvaluationTarget,
        predictions: &[OutOfFoldPrediction],
        includes_sample: impl Fn(usize) -> bool + Clone,
    ) -> Self {
        let metric_kinds = MetricKind::list_applicable(evaluation_target, predictions);
        let stratum_predictions =
            predictions.iter().filter(move |prediction| includes_sample(prediction.sample));
        let values = WeightedMetricEvaluator::new(
            evaluation_target,
            &metric_kinds,
            stratum_predictions.clone(),
        )
        .compute_metrics(|_| 1.0);
        let names = metric_kinds.iter().map(|metric| metric.name().into());
        Self { n_samples: count_samples(stratum_predictions), metrics: names.zip(values).collect() }
    }
}

impl Curves {
    /// `None` unless there are both positives and negatives.
    fn new(
        evaluation_target: EvaluationTarget,
        class: usize,
        predictions: &[OutOfFoldPrediction],
    ) -> Option<Self> {
        let counts = evaluation_target
            .build_ranking(class, predictions.iter())
            .iter_cumulative_counts(|_| 1.0)
            .collect_vec();
        let [negative_count, positive_count] =
            *counts.last().filter(|last| !last.contains(&0.0))?;
        // Keep one point per segment of equal length along the ROC curve, so that its steep part
        // keeps its shape.
        let get_segment_index = |[false_positives, true_positives]: [f64; 2]| {
            ((false_positives / negative_count + true_positives / positive_count) / 2.0
                * CURVE_POINTS as f64) as usize
        };
        let points =
            counts.iter().copied().dedup_by(|&a, &b| get_segment_index(a) == get_segment_index(b));
        let roc = points.clone().map(|[false_positives, true_positives]| {
            [false_positives / negative_count, true_positives / positive_count]
        });
        Some(Self {
            roc: [[0.0; 2]].into_iter().chain(roc).collect(),
            precision_recall: points
                .map(|[false_positives, true_positives]| {
                    [
                        true_positives / positive_count,
                        true_positives / (false_positives + true_positives),
                    ]
                })
                .collect(),
        })
    }
}

fn build_confusion_matrix(
    evaluation_target: EvaluationTarget,
    classes: &[String],
    predictions: &[OutOfFoldPrediction],
) -> BTreeMap<String, BTreeMap<String, usize>> {
    let Some(labels) = evaluation_target.target.labels() else { return BTreeMap::new() };
    let mut counts = vec![vec![0; classes.len()]; classes.len()];
    predictions
        .iter()
        .for_each(|prediction| counts[labels[prediction.sample]][prediction.calibrated.label] += 1);
    let build_row = |counts: Vec<usize>| classes.iter().cloned().zip(counts).collect();
    classes.iter().cloned().zip(counts.into_iter().map(build_row)).collect()
}

fn build_calibration_bins(
    evaluation_target: EvaluationTarget,
    predictions: &[OutOfFoldPrediction],
) -> Vec<CalibrationBin> {
    struct Point {
        predicted: f64,
        observed: f64,
    }
    let to_point = |OutOfFoldPrediction { sample, calibrated, .. }: &OutOfFoldPrediction| {
        let output_index = evaluation_target.positive_class.unwrap_or(calibrated.label);
        Point {
            predicted: calibrated.scores[output_index],
            observed: evaluation_target.target.get_value(*sample, output_index),
        }
    };
    let points = predictions.iter().map(to_point);
    let points = points.sorted_by(|a, b| a.predicted.total_cmp(&b.predicted)).collect_vec();
    let bin_count = (count_samples(predictions.iter()) / MIN_BIN_SIZE).clamp(1, MAX_BINS);
    let build_bin = |index: usize| {
        let bin_points =
            &points[index * points.len() / bin_count..(index + 1) * points.len() / bin_count];
        Some(CalibrationBin {
            n_predictions: bin_points.len(),
            mean_predicted: compute_mean(bin_points.iter().map(|point| point.predicted))?,
            mean_observed: compute_mean(bin_points.iter().map(|point| point.observed))?,
        })
    };
    (0..bin_count).filter_map(build_bin).collect()
}
