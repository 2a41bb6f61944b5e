//! A rank test of whether samples that share an id resemble each other.
//!
//! The controls of a pair are the samples with the adjacent ids. They share the pair's site if ids
//! are assigned by site, and have nearly its value if the "id" is a measurement, so neither passes
//! for a subject.

use itertools::Itertools;

use crate::numeric::statistics::compute_mean;

/// On each side of the id.
const CONTROL_COUNT: usize = 4;
/// Gives the mean rank a standard error of about 0.01.
const MAX_PAIRS: usize = 1000;
/// The variance of one pair's rank under the null hypothesis, with `CONTROL_COUNT` controls.
const RANK_VARIANCE: f64 = (CONTROL_COUNT + 2) as f64 / (12 * CONTROL_COUNT) as f64;
const SIGNIFICANCE_LEVEL: f64 = 0.01;
/// The same subject's samples have a mean rank of about 0.9 in public cohorts, and of 0.7 across
/// years of infancy or between twins.
const MIN_MEAN_RANK: f64 = 0.6;
/// Midway between unrelated samples and identical ones.
const MAX_UNRELATED_MEAN_RANK: f64 = 0.75;
/// Fewer pairs cannot show that resemblance is absent.
const MIN_UNRELATED_PAIRS: usize = 5;

/// Controls are taken from the same `stratum`, and from adjacent values of `level`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct ControlKey {
    pub stratum: usize,
    pub level: usize,
}

pub(super) struct Resemblance {
    /// The probability that a sample is closer to its partner than to a control; 0.5 by chance.
    mean_rank: f64,
    pair_count: usize,
}

impl Resemblance {
    /// `pairs` holds a sample and its partner. `controls` is sorted by `get_key`.
    pub fn measure(
        pairs: &[[usize; 2]],
        controls: &[usize],
        get_key: impl Fn(usize) -> ControlKey,
        compute_distance: impl Fn(usize, usize) -> f64,
    ) -> Self {
        let compute_rank = |&[sample, partner]: &[usize; 2]| {
            let key = get_key(partner);
            let before = &controls[..controls.partition_point(|&other| get_key(other) < key)];
            let after = &controls[controls.partition_point(|&other| get_key(other) <= key)..];
            let adjacent = before.iter().rev().take(CONTROL_COUNT);
            let adjacent = adjacent.chain(after.iter().take(CONTROL_COUNT));
            let distance = compute_distance(sample, partner);
            let signs = adjacent
                .filter(|&&control| get_key(control).stratum == key.stratum)
                .map(|&control| compute_distance(sample, control).total_cmp(&distance) as i8);
            compute_mean(signs.map(|sign| 0.5 + 0.5 * f64::from(sign)))
        };
        let step = pairs.len().div_ceil(MAX_PAIRS).max(1);
        let ranks = pairs.iter().step_by(step).filter_map(compute_rank).collect_vec();
        Self { pair_count: ranks.len(), mean_rank: compute_mean(ranks).unwrap_or(0.5) }
    }

    /// Uses a sub-Gaussian tail bound, with Bonferroni's correction for `test_count` tests.
    pub fn is_significant(&self, test_count: usize) -> bool {
        let z_score = (self.mean_rank - 0.5) * (self.pair_count as f64 / RANK_VARIANCE).sqrt();
        let min_z_score = (2.0 * (test_count as f64 / SIGNIFICANCE_LEVEL).ln()).sqrt();
        self.mean_rank >= MIN_MEAN_RANK && z_score >= min_z_score
    }

    /// Whether the pairs are shown to be unrelated, as opposed to being too few to tell.
    pub fn is_absent(&self) -> bool {
        self.pair_count >= MIN_UNRELATED_PAIRS
            && self.mean_rank < MAX_UNRELATED_MEAN_RANK
            && !self.is_significant(1)
    }
}
