//! Tests whether two profiles differ by more than the random sampling of reads explains.

use std::f64::consts::{E, TAU};

use itertools::{EitherOrBoth, Itertools};

use crate::numeric::sparse::SparseRow;
use crate::numeric::statistics::compute_mean;

/// The depth of profiles that are not counts, and the limit for those that are. At this depth,
/// rounding to three significant digits is within sampling noise.
const MAX_DEPTH: f64 = 1e6;
/// Rare features are pooled until the shallower sample expects this many reads, so that the
/// chi-squared approximation holds.
const MIN_EXPECTED_READS: f64 = 2.0;
/// In standard deviations. It rejects 0.02% of true replicates.
const MAX_Z_SCORE: f64 = 3.5;
/// Proportions that are closer than this differ only by floating-point error.
const PROPORTION_TOLERANCE: f64 = 1e-9;
/// The smallest gap between proportions is one read if it occurs this often.
const MIN_UNIT_GAP_COUNT: usize = 3;
/// Otherwise, it is assumed to be at most this many reads.
const MAX_READS_PER_GAP: usize = 1000;
/// The distance from an integer that is accepted in a reconstructed count.
const COUNT_TOLERANCE: f64 = 0.02;

/// A profile with the read count that its values imply.
#[derive(Clone, Copy)]
pub(super) struct ReadCounts<'a> {
    row: SparseRow<'a>,
    total: f64,
    pub depth: f64,
}

/// Pearson's chi-squared test of homogeneity between two profiles.
#[derive(Clone, Copy)]
pub(super) struct HomogeneityTest {
    /// Chi-squared per degree of freedom: about 1 for replicates, and near 0 for copies.
    pub dispersion: f64,
    pub degrees_of_freedom: f64,
}

/// The reads of one feature, or of several rare ones.
#[derive(Clone, Copy, Default)]
struct Bin {
    first_count: f64,
    total_count: f64,
}

impl<'a> ReadCounts<'a> {
    pub fn new(row: SparseRow<'a>) -> Self {
        let total: f64 = row.values.iter().sum();
        let proportions = row.values.iter().map(|value| value / total);
        let depth = infer_depth(&proportions.sorted_unstable_by(f64::total_cmp).collect_vec());
        Self { row, total, depth: depth.min(MAX_DEPTH) }
    }

    pub fn test_homogeneity(self, other: Self) -> HomogeneityTest {
        let fraction = self.depth / (self.depth + other.depth);
        let bins = self.pool_features(other, MIN_EXPECTED_READS / fraction.min(1.0 - fraction));
        if bins.len() < 2 {
            return HomogeneityTest { dispersion: 1.0, degrees_of_freedom: 0.0 };
        }
        let degrees_of_freedom = (bins.len() - 1) as f64;
        let get_variance = |bin: &Bin| bin.total_count * fraction * (1.0 - fraction);
        let compute_term =
            |bin: &Bin| (bin.first_count - bin.total_count * fraction).powi(2) / get_variance(bin);
        let mut dispersion = bins.iter().map(compute_term).sum::<f64>() / degrees_of_freedom;
        if dispersion < 1.0 {
            // Counts are discrete, so they can be equal by chance. The lower bound is the
            // dispersion of a ball with the volume of one read in each bin.
            let log_variance = compute_mean(bins.iter().map(|bin| (4.0 * get_variance(bin)).ln()));
            dispersion = dispersion.max(1.0 / (TAU * E * log_variance.unwrap_or(0.0).exp()));
        }
        HomogeneityTest { dispersion, degrees_of_freedom }
    }

    fn iter_counts(self) -> impl Iterator<Item = (u32, f64)> {
        self.row.entries().map(move |(feature, value)| (feature, value / self.total * self.depth))
    }

    fn pool_features(self, other: Self, min_total_count: f64) -> Vec<Bin> {
        let mut bins = Vec::new();
        let mut pooled = Bin::default();
        for entries in self.iter_counts().merge_join_by(other.iter_counts(), |a, b| a.0.cmp(&b.0)) {
            let counts: EitherOrBoth<f64> = entries.map_any(|entry| entry.1, |entry| entry.1);
            let (first_count, second_count) = counts.or_default();
            let total_count = first_count + second_count;
            if total_count >= min_total_count {
                bins.push(Bin { first_count, total_count });
                continue;
            }
            pooled.first_count += first_count;
            pooled.total_count += total_count;
            if pooled.total_count >= min_total_count {
                bins.push(std::mem::take(&mut pooled));
            }
        }
        bins.extend((pooled.total_count >= min_total_count / 2.0).then_some(pooled));
        bins
    }
}

impl HomogeneityTest {
    /// Uses the Wilson–Hilferty approximation of the chi-squared quantile.
    pub fn is_within_noise(self) -> bool {
        let variance = 2.0 / (9.0 * self.degrees_of_freedom.max(1.0));
        self.dispersion.cbrt() <= 1.0 - variance + MAX_Z_SCORE * variance.sqrt()
    }
}

/// Returns the reciprocal of the proportion that one read has, whatever the scale of the table, or
/// infinity for continuous values. `proportions` is sorted.
fn infer_depth(proportions: &[f64]) -> f64 {
    let Some(&minimum) = proportions.first() else { return 0.0 };
    let minima = proportions.iter().copied().take_while(|x| x - minimum <= PROPORTION_TOLERANCE);
    let steps = proportions.windows(2).map(|pair| pair[1] - pair[0]);
    let gaps = minima.chain(steps.filter(|&step| step > PROPORTION_TOLERANCE)).collect_vec();
    let min_gap = gaps.iter().copied().fold(1.0, f64::min);
    // Rounding makes gaps of one read unequal, but leaves them below gaps of two reads.
    let unit_gaps = gaps.into_iter().filter(|&gap| gap <= 1.5 * min_gap).collect_vec();
    if unit_gaps.len() >= MIN_UNIT_GAP_COUNT {
        return unit_gaps.len() as f64 / unit_gaps.iter().sum::<f64>();
    }
    let gives_integer_counts = |depth: &f64| {
        // Rounding errors grow with the count, so only the smallest proportions are checked.
        let mut counts = proportions.iter().take(8).map(|proportion| proportion * depth);
        counts.all(|count| (count - count.round()).abs() < COUNT_TOLERANCE)
    };
    let depths = (1..=MAX_READS_PER_GAP).map(|read_count| read_count as f64 / min_gap);
    depths
        .take_while(|&depth| depth < MAX_DEPTH)
        .find(gives_integer_counts)
        .unwrap_or(f64::INFINITY)
}
