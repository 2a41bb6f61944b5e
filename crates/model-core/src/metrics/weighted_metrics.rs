//! Metrics of held-out predictions, with a weight for each group of samples.

use itertools::Itertools;

use super::kind::MetricKind;
use super::ranking::{Areas, RankedSample, Ranking};
use crate::data::target::{Target, argmax};
use crate::numeric::statistics::compute_mean;

/// A model's calibrated output for one sample.
#[derive(Clone, Debug, Default)]
pub(crate) struct CalibratedPrediction {
    /// A probability for each class, or one value.
    pub scores: Vec<f64>,
    pub label: usize,
    pub label_set: Option<Vec<usize>>,
    pub interval: Option<[f64; 2]>,
}

/// A prediction for a sample that the model was not trained on.
pub(crate) struct OutOfFoldPrediction {
    pub sample: usize,
    /// The fold index, counted across all repeats.
    pub fold: usize,
    pub calibrated: CalibratedPrediction,
    /// Scores to rank by instead of the calibrated ones, which may not be comparable between folds.
    pub ranking_scores: Option<Vec<f64>>,
}

/// The ground truth that predictions are evaluated against, indexed by sample.
#[derive(Clone, Copy)]
pub(crate) struct EvaluationTarget<'a> {
    pub target: &'a Target,
    /// Each sample's group id.
    pub groups: &'a [usize],
    /// The class that sensitivity refers to. If `None`, the areas under the curves are
    /// macro-averaged over the classes.
    pub positive_class: Option<usize>,
    /// Whether to rank all predictions as tied. The baseline's predictions differ only between
    /// folds, so pooling them would rank each fold's over-represented class lowest.
    pub is_tied: bool,
}

/// One prediction's contribution to a weighted mean.
struct Term {
    group: usize,
    value: f64,
}

/// Precomputed metric terms of a set of predictions, for evaluation under many group weightings.
pub(crate) struct WeightedMetricEvaluator<'a> {
    metric_kinds: &'a [MetricKind],
    /// For each metric, the term of each prediction that contributes to it.
    terms: Vec<Vec<Term>>,
    rankings: Vec<Ranking>,
    observed: Vec<Term>,
}

impl CalibratedPrediction {
    /// Predicts the class with the highest score, with no label set or interval.
    pub fn from_scores(scores: Vec<f64>) -> Self {
        Self { label: argmax(&scores), scores, ..Self::default() }
    }
}

impl OutOfFoldPrediction {
    pub fn new(sample: usize, fold: usize, calibrated: CalibratedPrediction) -> Self {
        Self { sample, fold, calibrated, ranking_scores: None }
    }
}

impl MetricKind {
    /// Lists the metrics that apply to the task and to `predictions`. The first is the primary
    /// metric.
    pub fn list_applicable(
        evaluation_target: EvaluationTarget,
        predictions: &[OutOfFoldPrediction],
    ) -> Vec<Self> {
        let any_prediction = |predicate: fn(&CalibratedPrediction) -> bool| {
            predictions.iter().any(|prediction| predicate(&prediction.calibrated))
        };
        let mut metric_kinds = match evaluation_target.target {
            Target::Classes { .. } => vec![Self::Auc, Self::PrAuc, Self::Brier, Self::ErrorRate],
            Target::Values(_) | Target::Counts(_) => vec![Self::Rmse, Self::Mae, Self::R2],
        };
        if evaluation_target.positive_class.is_some() {
            metric_kinds.extend([Self::Sensitivity, Self::Specificity, Self::Ppv, Self::Npv]);
        }
        if any_prediction(|calibrated| calibrated.label_set.is_some()) {
            metric_kinds.extend([Self::Coverage, Self::SetSize]);
        } else if any_prediction(|calibrated| calibrated.interval.is_some()) {
            metric_kinds.extend([Self::Coverage, Self::IntervalWidth]);
        }
        metric_kinds
    }

    /// Returns the number of groups that contribute to the metric. For the areas under the curves
    /// of two classes, this is the number in the rarer class.
    pub(super) fn count_supporting_groups<'p>(
        self,
        evaluation_target: EvaluationTarget,
        predictions: impl Iterator<Item = &'p OutOfFoldPrediction> + Clone,
    ) -> usize {
        let count_groups = |metric: Self| {
            let has_term = |prediction: &&OutOfFoldPrediction| {
                metric.compute_term(evaluation_target, prediction).is_some()
            };
            evaluation_target.count_groups(predictions.clone().filter(has_term))
        };
        if !matches!(self, Self::Auc | Self::PrAuc) {
            count_groups(self)
        } else if evaluation_target.positive_class.is_some() {
            count_groups(Self::Sensitivity).min(count_groups(Self::Specificity))
        } else {
            count_groups(Self::ErrorRate)
        }
    }

    /// For a metric that is a mean, returns the term of `prediction`. `None` if the prediction does
    /// not contribute.
    fn compute_term(
        self,
        EvaluationTarget { target, positive_class, .. }: EvaluationTarget,
        prediction: &OutOfFoldPrediction,
    ) -> Option<f64> {
        let CalibratedPrediction { scores, label, label_set, interval } = &prediction.calibrated;
        let get_observed = |output_index| target.get_value(prediction.sample, output_index);
        let compute_squared_error =
            |output_index: usize| (scores[output_index] - get_observed(output_index)).powi(2);
        let is_positive = positive_class.is_some_and(|class| get_observed(class) == 1.0);
        let is_predicted_positive = positive_class == Some(*label);
        match self {
            Self::Auc | Self::PrAuc => None,
            Self::Brier => Some(positive_class.map_or_else(
                || (0..scores.len()).map(compute_squared_error).sum(),
                compute_squared_error,
            )),
            Self::ErrorRate => Some(1.0 - get_observed(*label)),
            Self::Sensitivity => is_positive.then_some(is_predicted_positive.into()),
            Self::Specificity => (!is_positive).then_some((!is_predicted_positive).into()),
            Self::Ppv => is_predicted_positive.then_some(is_positive.into()),
            Self::Npv => (!is_predicted_positive).then_some((!is_positive).into()),
            Self::SetSize => Some(label_set.as_ref()?.len() as f64),
            Self::Rmse | Self::R2 => Some(compute_squared_error(0)),
            Self::Mae => Some(compute_squared_error(0).sqrt()),
            Self::IntervalWidth => interval.map(|[low, high]| high - low),
            Self::Coverage => match label_set {
                Some(label_set) => Some(label_set.iter().copied().map(get_observed).sum()),
                None => interval.map(|[low, high]| (low..=high).contains(&get_observed(0)).into()),
            },
        }
    }
}

impl EvaluationTarget<'_> {
    pub fn count_groups<'p>(
        self,
        predictions: impl IntoIterator<Item = &'p OutOfFoldPrediction>,
    ) -> usize {
        predictions.into_iter().map(|prediction| self.groups[prediction.sample]).unique().count()
    }

    /// Ranks `predictions` by their score for `class`.
    pub fn build_ranking<'c>(
        self,
        class: usize,
        predictions: impl Iterator<Item = &'c OutOfFoldPrediction>,
    ) -> Ranking {
        Ranking::new(predictions.map(|prediction| {
            let scores =
                prediction.ranking_scores.as_ref().unwrap_or(&prediction.calibrated.scores);
            RankedSample {
                score: if self.is_tied { 0.0 } else { scores[class] },
                is_positive: self.target.get_value(prediction.sample, class) == 1.0,
                group: self.groups[prediction.sample],
            }
        }))
    }

    /// Returns the classes for which ROC and precision–recall curves are computed.
    pub fn get_ranked_classes(self) -> std::ops::Range<usize> {
        match (self.positive_class, self.target) {
            (Some(class), _) => class..class + 1,
            (None, Target::Classes { class_count, .. }) => 0..*class_count,
            (None, Target::Values(_) | Target::Counts(_)) => 0..0,
        }
    }
}

impl<'a> WeightedMetricEvaluator<'a> {
    pub fn new<'c>(
        evaluation_target: EvaluationTarget,
        metric_kinds: &'a [MetricKind],
        predictions: impl Iterator<Item = &'c OutOfFoldPrediction> + Clone,
    ) -> Self {
        let get_group =
            |prediction: &OutOfFoldPrediction| evaluation_target.groups[prediction.sample];
        let collect_terms = |metric: &MetricKind| {
            predictions
                .clone()
                .filter_map(|prediction| {
                    let value = metric.compute_term(evaluation_target, prediction)?;
                    Some(Term { group: get_group(prediction), value })
                })
                .collect()
        };
        Self {
            metric_kinds,
            terms: metric_kinds.iter().map(collect_terms).collect(),
            rankings: evaluation_target
                .get_ranked_classes()
                .map(|k| evaluation_target.build_ranking(k, predictions.clone()))
                .collect(),
            observed: predictions
                .map(|prediction| Term {
                    group: get_group(prediction),
                    value: evaluation_target.target.get_value(prediction.sample, 0),
                })
                .collect(),
        }
    }

    /// Returns a value for each of `metric_kinds`, `None` where it is undefined.
    pub fn compute_metrics(
        &self,
        get_group_weight: impl Fn(usize) -> f64 + Copy,
    ) -> Vec<Option<f64>> {
        let compute_weighted_mean = |terms: &[Term], transform: &dyn Fn(f64) -> f64| {
            let mut sum = 0.0;
            let mut total_weight = 0.0;
            for &Term { group, value } in terms {
                sum += get_group_weight(group) * transform(value);
                total_weight += get_group_weight(group);
            }
            (total_weight > 0.0).then(|| sum / total_weight)
        };
        let areas: Vec<Areas> = self
            .rankings
            .iter()
            .filter_map(|ranking| ranking.compute_areas(get_group_weight))
            .collect();
        let compute_metric = |(metric, terms): (&MetricKind, &Vec<_>)| match metric {
            MetricKind::Auc => compute_mean(areas.iter().map(|areas| areas.roc)),
            MetricKind::PrAuc => compute_mean(areas.iter().map(|areas| areas.precision_recall)),
            MetricKind::Rmse => compute_weighted_mean(terms, &|x| x).map(f64::sqrt),
            MetricKind::R2 => {
                let observed_mean = compute_weighted_mean(&self.observed, &|y| y)?;
                let variance =
                    compute_weighted_mean(&self.observed, &|y| (y - observed_mean).powi(2))?;
                let has_variance = variance > 1e-24 * observed_mean * observed_mean;
                compute_weighted_mean(terms, &|x| x)
                    .filter(|_| has_variance)
                    .map(|mean_squared_error| 1.0 - mean_squared_error / variance)
            }
            _ => compute_weighted_mean(terms, &|x| x),
        };
        self.metric_kinds.iter().zip(&self.terms).map(compute_metric).collect()
    }
}
