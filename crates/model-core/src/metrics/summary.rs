//! Summarises each metric over the folds, with a confidence interval from a jackknife of the
//! groups.

use std::collections::BTreeMap;

use itertools::Itertools;
use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::interval::{Jackknife, MetricRange};
use super::kind::MetricKind;
use super::pooling::{FoldSupport, has_representative_folds, has_small_folds};
use super::weighted_metrics::{EvaluationTarget, OutOfFoldPrediction, WeightedMetricEvaluator};
use crate::numeric::parallel::map_parallel;
use crate::numeric::random::Seed;
use crate::numeric::statistics::{compute_mean, compute_standard_deviation};

/// With fewer groups, even a perfect result is not significant: 0.5^5 exceeds 0.025.
const MIN_PAIRED_GROUPS: usize = 6;
/// More groups are deleted in this many random blocks, which bounds the run time. The standard
/// error is then accurate to 5%.
const MAX_JACKKNIFE_BLOCKS: usize = 200;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct MetricSummary {
    /// The mean over the folds in which the metric is defined. Equal to `pooled` if those folds are
    /// too few or too small to represent the cohort, and null if there are none.
    pub mean: Option<f64>,
    pub sd: Option<f64>,
    pub n_folds: usize,
    /// The metric on the pooled predictions of all folds.
    pub pooled: Option<f64>,
    /// The 95% confidence interval of `mean` or, if no fold has a value, of `pooled`.
    pub interval: Option<[f64; 2]>,
    /// Why the metric is undefined in some folds, or why `mean` is `pooled`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = MetricDifference)]
pub struct MetricDifference {
    pub mean: f64,
    /// The 95% confidence interval from a paired jackknife of the groups. Null if there are too few
    /// groups.
    pub interval: Option<[f64; 2]>,
}

/// How confidence intervals are computed.
#[derive(Clone, Copy)]
pub(crate) struct Resampling {
    /// Scores with the same seed delete the same groups, so that their differences are paired.
    pub seed: Seed,
    /// Whether the folds come from a column, and so may be different populations.
    pub has_fixed_folds: bool,
}

/// One method's scores for each applicable metric. The first is the primary metric.
pub(crate) struct CrossValidationScores {
    metrics: Vec<MetricScores>,
}

/// The scores of one metric. A value is `None` where the metric is undefined.
struct MetricScores {
    kind: MetricKind,
    fold_values: Vec<Option<f64>>,
    pooled_value: Option<f64>,
    /// Whether the estimate is `pooled_value` instead of the mean of `fold_values`.
    is_pooled: bool,
    /// The number of groups that contribute to the estimate.
    group_count: usize,
    /// The estimate without each block of groups.
    group_replicates: Vec<Option<f64>>,
    /// The estimate without each fold. Empty unless the folds are fixed.
    fold_replicates: Vec<Option<f64>>,
}

/// Evaluates one method's predictions, by fold and pooled.
struct Scorer<'a> {
    evaluation_target: EvaluationTarget<'a>,
    metric_kinds: &'a [MetricKind],
    predictions: &'a [OutOfFoldPrediction],
    folds: Vec<&'a [OutOfFoldPrediction]>,
    fold_evaluators: Vec<WeightedMetricEvaluator<'a>>,
    pooled_evaluator: WeightedMetricEvaluator<'a>,
}

impl CrossValidationScores {
    /// `predictions` must be non-empty and sorted by fold. Without `resampling`, there are no
    /// intervals.
    pub fn new(
        evaluation_target: EvaluationTarget,
        predictions: &[OutOfFoldPrediction],
        resampling: Option<Resampling>,
    ) -> Self {
        let metric_kinds = MetricKind::list_applicable(evaluation_target, predictions);
        let scorer = Scorer::new(evaluation_target, &metric_kinds, predictions);
        let mut metrics = scorer.compute_scores();
        if let Some(Resampling { seed, has_fixed_folds }) = resampling {
            for replicate in scorer.compute_group_replicates(&metrics, seed) {
                let pairs = metrics.iter_mut().zip(replicate);
                pairs.for_each(|(metric, value)| metric.group_replicates.push(value));
            }
            if has_fixed_folds {
                for replicate in scorer.compute_fold_replicates(&metrics) {
                    let pairs = metrics.iter_mut().zip(replicate);
                    pairs.for_each(|(metric, value)| metric.fold_replicates.push(value));
                }
            }
        }
        if scorer.folds.len() > 1 {
            propagate_calibration_variance(&mut metrics);
        }
        Self { metrics }
    }

    /// AUC for classification, RMSE for regression.
    pub fn get_primary_name(&self) -> &'static str {
        self.metrics[0].kind.name()
    }

    pub fn get_primary_estimate(&self) -> Option<f64> {
        self.metrics[0].get_estimate()
    }

    /// Returns the primary metric, signed so that higher is better.
    pub fn get_signed_score(&self) -> Option<f64> {
        Some(self.metrics[0].kind.get_direction().apply_sign(self.get_primary_estimate()?))
    }

    /// Whether the primary metric is better than that of the no-information `baseline`, with a
    /// paired confidence interval that excludes 0.
    pub fn is_significantly_better(&self, baseline: &Self) -> bool {
        let [primary, baseline] = [self, baseline].map(|scores| &scores.metrics[0]);
        let is_gain = |difference: f64| primary.kind.get_direction().apply_sign(difference) > 0.0;
        // Without signal, AUC is 0.5 within every study. If it is higher in all of them, the
        // variance between them is no evidence against signal.
        let has_gain_in_every_fold = primary.kind == MetricKind::Auc
            && !primary.is_pooled
            && subtract_values(&primary.fold_values, &baseline.fold_values).all(is_gain);
        let difference = primary.compute_difference(baseline, !has_gain_in_every_fold);
        let interval = difference.and_then(|difference| difference.interval);
        interval.is_some_and(|limits| limits.into_iter().all(is_gain))
    }

    pub fn get_fold_metrics(&self, fold: usize) -> BTreeMap<String, Option<f64>> {
        let get_entry =
            |metric: &MetricScores| (metric.kind.name().into(), metric.fold_values[fold]);
        self.metrics.iter().map(get_entry).collect()
    }

    pub fn summarize_metrics(&self) -> BTreeMap<String, MetricSummary> {
        self.metrics.iter().map(|metric| (metric.kind.name().into(), metric.summarize())).collect()
    }

    /// Returns `self` minus `other` for each metric that both have.
    pub fn compute_paired_differences(&self, other: &Self) -> BTreeMap<String, MetricDifference> {
        let compute_entry = |metric: &MetricScores| {
            let other_metric = other.metrics.iter().find(|other| other.kind == metric.kind)?;
            Some((metric.kind.name().into(), metric.compute_difference(other_metric, true)?))
        };
        self.metrics.iter().filter_map(compute_entry).collect()
    }
}

/// The width of a fold's prediction intervals is fixed by its calibration residuals, so deleting
/// test samples hardly changes it. Those residuals come from the same cohort as the test residuals,
/// so each replicate of the width is scaled by its relative change in RMSE.
fn propagate_calibration_variance(metrics: &mut [MetricScores]) {
    let [rmse, .., width] = metrics else { return };
    if (rmse.kind, width.kind) != (MetricKind::Rmse, MetricKind::IntervalWidth) {
        return;
    }
    let Some(estimate) = rmse.get_estimate().filter(|&estimate| estimate > 0.0) else { return };
    for (replicate, rmse_replicate) in width.group_replicates.iter_mut().zip(&rmse.group_replicates)
    {
        *replicate = replicate.zip(*rmse_replicate).map(|(width, rmse)| width * rmse / estimate);
    }
}

impl<'a> Scorer<'a> {
    fn new(
        evaluation_target: EvaluationTarget<'a>,
        metric_kinds: &'a [MetricKind],
        predictions: &'a [OutOfFoldPrediction],
    ) -> Self {
        let build_evaluator = |predictions: &[OutOfFoldPrediction]| {
            WeightedMetricEvaluator::new(evaluation_target, metric_kinds, predictions.iter())
        };
        let folds = predictions.chunk_by(|a, b| a.fold == b.fold).collect_vec();
        Self {
            evaluation_target,
            metric_kinds,
            predictions,
            fold_evaluators: folds.iter().copied().map(build_evaluator).collect(),
            pooled_evaluator: build_evaluator(predictions),
            folds,
        }
    }

    /// Returns the scores of each metric, without replicates.
    fn compute_scores(&self) -> Vec<MetricScores> {
        let Self { evaluation_target, folds, .. } = self;
        let values_by_fold = self.compute_values_by_fold(|_| 1.0);
        let pooled_values = self.pooled_evaluator.compute_metrics(|_| 1.0);
        let samples_by_fold = folds
            .iter()
            .map(|fold| fold.iter().map(|prediction| prediction.sample).collect_vec())
            .collect_vec();
        let has_small_folds = has_small_folds(
            compute_mean(folds.iter().map(|fold| evaluation_target.count_groups(*fold) as f64))
                .unwrap_or_default(),
            evaluation_target.count_groups(self.predictions),
        );
        let score_metric = |(index, &kind): (usize, &MetricKind)| {
            let fold_values = values_by_fold.iter().map(|values| values[index]).collect_vec();
            let supports = samples_by_fold
                .iter()
                .zip(&fold_values)
                .map(|(samples, value)| FoldSupport { samples, is_defined: value.is_some() });
            let is_pooled = (has_small_folds && kind.is_biased_in_small_folds())
                || !has_representative_folds(evaluation_target.target, supports);
            let included_predictions = folds
                .iter()
                .zip(&fold_values)
                .filter(|(_, value)| is_pooled || value.is_some())
                .flat_map(|(fold, _)| *fold);
            MetricScores {
                kind,
                group_count: kind.count_supporting_groups(*evaluation_target, included_predictions),
                fold_values,
                pooled_value: pooled_values[index],
                is_pooled,
                group_replicates: Vec::new(),
                fold_replicates: Vec::new(),
            }
        };
        self.metric_kinds.iter().enumerate().map(score_metric).collect()
    }

    fn compute_values_by_fold(
        &self,
        get_group_weight: impl Fn(usize) -> f64 + Copy,
    ) -> Vec<Vec<Option<f64>>> {
        let evaluators = self.fold_evaluators.iter();
        evaluators.map(|evaluator| evaluator.compute_metrics(get_group_weight)).collect()
    }

    /// For each block of groups, returns the estimates of `metrics` without it. Deleting a fold's
    /// only group deletes the fold.
    fn compute_group_replicates(
        &self,
        metrics: &[MetricScores],
        seed: Seed,
    ) -> Vec<Vec<Option<f64>>> {
        let sample_groups = self.evaluation_target.groups;
        let mut groups = sample_groups.iter().copied().unique().collect_vec();
        groups.shuffle(&mut seed.to_rng());
        let mut block_indices = vec![0; groups.iter().max().map_or(0, |last| last + 1)];
        for (index, &group) in groups.iter().enumerate() {
            block_indices[group] = index % MAX_JACKKNIFE_BLOCKS;
        }
        let mut has_predictions = vec![false; groups.len().min(MAX_JACKKNIFE_BLOCKS)];
        for prediction in self.predictions {
            has_predictions[block_indices[sample_groups[prediction.sample]]] = true;
        }
        let is_any_pooled = metrics.iter().any(|metric| metric.is_pooled);
        let compute_replicate = |block: usize| {
            if !has_predictions[block] {
                return vec![None; metrics.len()];
            }
            let get_weight = |group: usize| f64::from(block_indices[group] != block);
            let values_by_fold = self.compute_values_by_fold(get_weight);
            let pooled = is_any_pooled.then(|| self.pooled_evaluator.compute_metrics(get_weight));
            let get_estimate = |(index, metric): (usize, &MetricScores)| match metric.is_pooled {
                true => pooled.as_ref()?[index],
                false => compute_mean(values_by_fold.iter().filter_map(|values| values[index])),
            };
            metrics.iter().enumerate().map(get_estimate).collect()
        };
        map_parallel(0..has_predictions.len(), compute_replicate)
    }

    /// For each fold, returns the estimates of `metrics` without it.
    fn compute_fold_replicates(&self, metrics: &[MetricScores]) -> Vec<Vec<Option<f64>>> {
        let is_any_pooled = metrics.iter().any(|metric| metric.is_pooled);
        let compute_replicate = |fold: usize| {
            let pooled = is_any_pooled.then(|| {
                let others = self.folds[..fold].iter().chain(&self.folds[fold + 1..]);
                let predictions = others.flat_map(|predictions| *predictions);
                WeightedMetricEvaluator::new(self.evaluation_target, self.metric_kinds, predictions)
                    .compute_metrics(|_| 1.0)
            });
            let get_estimate = |(index, metric): (usize, &MetricScores)| {
                if metric.is_pooled {
                    return pooled.as_ref()?[index];
                }
                let values = &metric.fold_values;
                let others = values[..fold].iter().chain(&values[fold + 1..]);
                values[fold].and(compute_mean(others.flatten().copied()))
            };
            metrics.iter().enumerate().map(get_estimate).collect()
        };
        map_parallel(0..self.folds.len(), compute_replicate)
    }
}

impl MetricScores {
    fn get_estimate(&self) -> Option<f64> {
        match self.is_pooled {
            true => self.pooled_value,
            false => compute_mean(self.fold_values.iter().flatten().copied()),
        }
    }

    fn summarize(&self) -> MetricSummary {
        let values = self.fold_values.iter().flatten().copied().collect_vec();
        let fold_count = self.fold_values.len();
        let undefined_count = fold_count - values.len();
        let undefined_reason = (undefined_count > 0).then(|| {
            let fold_content = self.kind.get_undefined_reason();
            format!("{undefined_count} of {fold_count} folds contain {fold_content}")
        });
        let pooled_reason = (self.is_pooled && !values.is_empty()).then(|| {
            "`mean` is `pooled`, because the folds with a value are too few or too small".into()
        });
        MetricSummary {
            mean: self.get_estimate().filter(|_| !values.is_empty()),
            sd: compute_standard_deviation(&values),
            n_folds: values.len(),
            pooled: self.pooled_value,
            interval: self.compute_interval(),
            reason: undefined_reason.into_iter().chain(pooled_reason).reduce(|a, b| a + "; " + &b),
        }
    }

    /// Spans the intervals around the estimate and around its bias-corrected value: RMSE and R² are
    /// biased low in folds of few groups.
    fn compute_interval(&self) -> Option<[f64; 2]> {
        let estimate = self.get_estimate()?;
        let by_group = Jackknife::new(self.group_replicates.iter().flatten().copied())?;
        let by_group = match self.kind.get_range() {
            MetricRange::Proportion => by_group,
            MetricRange::NonNegative | MetricRange::AtMostOne => by_group.adjust_for_heavy_tails(),
        };
        let by_fold = Jackknife::new(self.fold_replicates.iter().flatten().copied());
        let half_width = self.compute_half_width(&by_group, by_fold);
        let [[low, high], [corrected_low, corrected_high]] =
            [estimate, by_group.correct_bias(estimate)].map(|centre| {
                self.kind.get_range().build_interval(centre, half_width, self.group_count)
            });
        Some([low.min(corrected_low), high.max(corrected_high)])
    }

    /// Returns `self` minus `other`. The interval includes the variance between fixed folds if
    /// `includes_fold_variance`.
    fn compute_difference(
        &self,
        other: &Self,
        includes_fold_variance: bool,
    ) -> Option<MetricDifference> {
        let mean = self.get_estimate()? - other.get_estimate()?;
        let by_group =
            Jackknife::new(subtract_values(&self.group_replicates, &other.group_replicates))
                .filter(|_| self.group_count.min(other.group_count) >= MIN_PAIRED_GROUPS);
        // If `other` was validated on different folds, only this side's variance is known.
        let by_fold = match self.fold_replicates.len() == other.fold_replicates.len() {
            true => Jackknife::new(subtract_values(&self.fold_replicates, &other.fold_replicates)),
            false => Jackknife::new(self.fold_replicates.iter().flatten().copied()),
        };
        let by_fold = by_fold.filter(|_| includes_fold_variance);
        let half_width = by_group.map(|by_group| self.compute_half_width(&by_group, by_fold));
        let interval = half_width.map(|half_width| [mean - half_width, mean + half_width]);
        Some(MetricDifference { mean, interval })
    }

    fn compute_half_width(&self, by_group: &Jackknife, by_fold: Option<Jackknife>) -> f64 {
        match self.fold_values.len() {
            1 => by_group.compute_half_width(),
            _ => by_group.compute_cross_validated_half_width(by_fold),
        }
    }
}

/// Yields the differences of the pairs in which both values are defined.
fn subtract_values(first: &[Option<f64>], second: &[Option<f64>]) -> impl Iterator<Item = f64> {
    first.iter().zip(second).filter_map(|(&a, &b)| Some(a? - b?))
}
