//! Rank-based metrics: the ROC curve, its area, and average precision.

use itertools::Itertools;

#[derive(Clone, Copy)]
pub struct RankedSample {
    pub score: f64,
    pub is_positive: bool,
    pub group: usize,
}

/// Samples with binary labels, sorted by descending score. Tied scores form a run.
pub struct Ranking {
    samples: Vec<RankedSample>,
}

pub struct Areas {
    pub roc: f64,
    /// Average precision.
    pub precision_recall: f64,
}

impl Ranking {
    pub fn new(samples: impl IntoIterator<Item = RankedSample>) -> Self {
        Self {
            samples: samples.into_iter().sorted_by(|a, b| b.score.total_cmp(&a.score)).collect(),
        }
    }

    /// Yields the cumulative weights of the negatives and of the positives after each run.
    pub fn iter_cumulative_counts(
        &self,
        get_group_weight: impl Fn(usize) -> f64,
    ) -> impl Iterator<Item = [f64; 2]> {
        let mut counts = [0.0; 2];
        self.samples.chunk_by(|a, b| a.score == b.score).map(move |run| {
            for sample in run {
                counts[usize::from(sample.is_positive)] += get_group_weight(sample.group);
            }
            counts
        })
    }

    /// Returns the areas under the curves. `None` unless there are both positives and negatives.
    pub fn compute_areas(&self, get_group_weight: impl Fn(usize) -> f64) -> Option<Areas> {
        let [mut negatives, mut positives] = [0.0; 2];
        let mut concordant_weight = 0.0;
        let mut precision_sum = 0.0;
        for [false_positives, true_positives] in self.iter_cumulative_counts(get_group_weight) {
            concordant_weight += (false_positives - negatives) * (positives + true_positives) / 2.0;
            if true_positives > positives {
                precision_sum += (true_positives - positives) * true_positives
                    / (true_positives + false_positives);
            }
            [negatives, positives] = [false_positives, true_positives];
        }
        (negatives > 0.0 && positives > 0.0).then(|| Areas {
            roc: concordant_weight / (negatives * positives),
            precision_recall: precision_sum / positives,
        })
    }
}

/// The piecewise linear ROC curve from (0, 0) to (1, 1). Tied scores give a diagonal segment.
pub struct RocCurve {
    /// The false positive rate and the true positive rate at each threshold.
    points: Vec<[f64; 2]>,
}

impl RocCurve {
    /// Returns the highest true positive rate at `false_positive_rate`, which is from 0 to 1.
    pub fn interpolate_true_positive_rate(&self, false_positive_rate: f64) -> f64 {
        self.interpolate_at_zero(|[x, _]| x - false_positive_rate)
    }

    /// Returns the error rate where the false positive and false negative rates are equal.
    pub fn compute_equal_error_rate(&self) -> f64 {
        1.0 - self.interpolate_at_zero(|[x, y]| x + y - 1.0)
    }

    /// Interpolates the true positive rate at the last zero of `function`, which must be linear
    /// and non-decreasing along the curve.
    fn interpolate_at_zero(&self, function: impl Fn([f64; 2]) -> f64) -> f64 {
        let end_index = self.points.partition_point(|&point| function(point) <= 0.0).max(1);
        let start @ [_, start_rate] = self.points[end_index - 1];
        let increment = self.points.get(end_index).map_or(0.0, |&end| {
            let [_, end_rate] = end;
            function(start) / (function(start) - function(end)) * (end_rate - start_rate)
        });
        start_rate + increment
    }
}

/// ROC AUC: the probability that a positive scores higher than a negative, with ties counted as
/// 0.5. `None` unless there are both positives and negatives.
pub fn compute_auc(scored_samples: impl IntoIterator<Item = (f64, bool)>) -> Option<f64> {
    rank_ungrouped(scored_samples).compute_areas(|_| 1.0).map(|areas| areas.roc)
}

/// `None` unless there are both positives and negatives.
pub fn compute_roc_curve(
    scored_samples: impl IntoIterator<Item = (f64, bool)>,
) -> Option<RocCurve> {
    let counts = rank_ungrouped(scored_samples).iter_cumulative_counts(|_| 1.0).collect_vec();
    let [negative_count, positive_count] = *counts.last().filter(|last| !last.contains(&0.0))?;
    let rates = counts.into_iter().map(|[false_positives, true_positives]| {
        [false_positives / negative_count, true_positives / positive_count]
    });
    Some(RocCurve { points: std::iter::once([0.0; 2]).chain(rates).collect() })
}

fn rank_ungrouped(scored_samples: impl IntoIterator<Item = (f64, bool)>) -> Ranking {
    Ranking::new(scored_samples.into_iter().map(|(score, is_positive)| RankedSample {
        score,
        is_positive,
        group: 0,
    }))
}
