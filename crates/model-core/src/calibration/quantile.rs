//! Conformal quantiles of scores that are correlated within groups, such as subjects.

use itertools::Itertools;

use crate::numeric::statistics::{compute_mean, compute_standard_deviation};

/// The standard normal quantile for a one-sided 90% confidence limit of the between-group variance.
/// A few groups can resemble each other by chance, so the point estimate would be optimistic.
const VARIANCE_LIMIT_QUANTILE: f64 = 1.28;

#[derive(Clone, Copy)]
pub(crate) struct GroupedScore {
    pub score: f64,
    pub group: usize,
}

/// Scores in which every group has the same total weight.
pub(crate) struct ConformalScores {
    /// In ascending order of score.
    sorted_scores: Vec<WeightedScore>,
    /// The number of independent samples that the scores are equivalent to: the group count if each
    /// group's scores are identical, and up to the sample count if they are uncorrelated.
    pub effective_count: f64,
}

struct WeightedScore {
    score: f64,
    /// The weights sum to `effective_count`.
    weight: f64,
}

impl ConformalScores {
    pub fn new(scores: impl Iterator<Item = GroupedScore>) -> Self {
        let scores = scores.sorted_by(|a, b| a.score.total_cmp(&b.score)).collect_vec();
        let group_sizes = scores.iter().counts_by(|entry| entry.group);
        let effective_count = estimate_effective_count(&scores);
        let group_weight = effective_count / group_sizes.len() as f64;
        let to_weighted = |&GroupedScore { score, group }: &GroupedScore| WeightedScore {
            score,
            weight: group_weight / group_sizes[&group] as f64,
        };
        Self { sorted_scores: scores.iter().map(to_weighted).collect(), effective_count }
    }

    pub fn from_independent(scores: impl Iterator<Item = f64>) -> Self {
        Self::new(scores.enumerate().map(|(group, score)| GroupedScore { score, group }))
    }

    /// Returns the largest score that a sample of a new group equals or exceeds with probability at
    /// least `level`. `None` if `effective_count` is too small for that.
    pub fn compute_quantile(&self, level: f64) -> Option<f64> {
        // The new sample has weight 1, and may be the lowest.
        let mut remaining_weight = (self.effective_count + 1.0) * (1.0 - level) - 1.0 + 1e-9;
        let candidates = self.sorted_scores.iter().take_while(|entry| {
            let is_candidate = remaining_weight >= 0.0;
            remaining_weight -= entry.weight;
            is_candidate
        });
        candidates.last().map(|entry| entry.score)
    }
}

/// Returns the minimum number of independent samples for which a conformal quantile is defined at
/// `level`.
pub(crate) fn compute_min_sample_count(level: f64) -> f64 {
    (level / (1.0 - level) - 1e-9).ceil()
}

/// Kish's effective sample size of the mean of the group means, from an upper confidence limit of
/// the intraclass correlation of the ranks.
fn estimate_effective_count(sorted_scores: &[GroupedScore]) -> f64 {
    let get_rank = |entry: &GroupedScore| {
        sorted_scores.partition_point(|other| other.score < entry.score) as f64
    };
    let by_group = sorted_scores.iter().sorted_by_key(|entry| entry.group).collect_vec();
    let group_ranks = by_group
        .chunk_by(|a, b| a.group == b.group)
        .map(|members| members.iter().copied().map(get_rank).collect_vec())
        .collect_vec();
    let group_count = group_ranks.len() as f64;
    let group_means =
        group_ranks.iter().filter_map(|ranks| compute_mean(ranks.iter().copied())).collect_vec();
    let compute_squares = |(ranks, mean): (&Vec<f64>, &f64)| {
        ranks.iter().map(|rank| (rank - mean).powi(2)).sum::<f64>()
    };
    let within_squares: f64 = group_ranks.iter().zip(&group_means).map(compute_squares).sum();
    let Some(deviation) = compute_standard_deviation(&group_means).filter(|_| within_squares > 0.0)
    else {
        return group_count;
    };
    let within_variance = within_squares / (sorted_scores.len() as f64 - group_count);
    let mean_inverse_size =
        group_ranks.iter().map(|ranks| (ranks.len() as f64).recip()).sum::<f64>() / group_count;
    // The logarithm of a variance estimate has a variance of about 2 / degrees of freedom.
    let limit_factor = (VARIANCE_LIMIT_QUANTILE * (2.0 / (group_count - 1.0)).sqrt()).exp();
    let between_variance =
        (limit_factor * deviation.powi(2) - within_variance * mean_inverse_size).max(0.0);
    let correlation = between_variance / (between_variance + within_variance);
    group_count / (correlation + (1.0 - correlation) * mean_inverse_size)
}

#[cfg(test)]
mod tests {
    use rand::RngExt;
    use rand_distr::StandardNormal;

    use super::*;
    use crate::numeric::random::{Rng, Seed};

    fn build_scores(scores: &[f64], get_group: impl Fn(usize) -> usize) -> ConformalScores {
        let entries = scores.iter().enumerate();
        ConformalScores::new(entries.map(|(i, &score)| GroupedScore { score, group: get_group(i) }))
    }

    #[test]
    fn independent_samples_give_the_usual_order_statistic() {
        for (count, level) in itertools::iproduct!(0..130, [0.5, 0.8, 0.9, 0.95, 0.99]) {
            let scores = ConformalScores::from_independent((1..=count).map(f64::from));
            let rank = (f64::from(count + 1) * (1.0 - level) + 1e-9).floor();
            let quantile = scores.compute_quantile(level);
            assert_eq!(quantile, (rank >= 1.0).then_some(rank), "{count} scores at {level}");
        }
    }

    #[test]
    fn copies_do_not_change_the_quantile() {
        let scores = (0..30).flat_map(|i| vec![f64::from(i); 1 + i as usize % 7]).collect_vec();
        let copies = build_scores(&scores, |i| scores[i] as usize);
        assert_eq!(copies.effective_count, 30.0);
        assert_eq!(copies.compute_quantile(0.9), Some(2.0));
    }

    #[test]
    fn quantile_reaches_its_level_or_is_undefined() {
        let mut rng = Seed(1).to_rng();
        let draw = |rng: &mut Rng| rng.sample::<f64, _>(StandardNormal);
        // Returns how often the quantile is defined, and how often a new score then reaches it.
        let mut simulate = |group_count: usize, correlation: f64| {
            let outcomes = (0..400).filter_map(|_| {
                let effects = (0..group_count).map(|_| draw(&mut rng)).collect_vec();
                let scores = (0..10 * group_count).map(|i| {
                    correlation.sqrt() * effects[i / 10]
                        + (1.0 - correlation).sqrt() * draw(&mut rng)
                });
                let quantile =
                    build_scores(&scores.collect_vec(), |i| i / 10).compute_quantile(0.9)?;
                compute_mean((0..20).map(|_| f64::from(draw(&mut rng) >= quantile)))
            });
            let outcomes = outcomes.collect_vec();
            [outcomes.len() as f64 / 400.0, compute_mean(outcomes).unwrap_or(1.0)]
        };
        let [defined_rate, _] = simulate(3, 0.9);
        assert!(defined_rate < 0.03, "{defined_rate}");
        for (group_count, correlation) in [(10, 0.9), (30, 0.5), (6, 0.0)] {
            let [defined_rate, coverage] = simulate(group_count, correlation);
            assert!(defined_rate > 0.98, "{group_count} groups: {defined_rate}");
            assert!((0.89..0.96).contains(&coverage), "{group_count} groups: {coverage}");
        }
    }
}
