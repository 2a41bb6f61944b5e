//! Each distance, expressed as per-sample totals and sums over the dimensions that two samples
//! share.
//!
//! A dimension is a feature, with weight 1, or a branch, weighted by its length. Abundances are
//! stored as `f32` and summed as `f64`. Every sum runs in dimension order, so distances are exactly
//! symmetric, and exactly 0 between equal samples.

use super::block::{LANES, SharedDimension};
use super::metric::Metric;

/// The sum over shared dimensions that a metric needs. It is computed once for all metrics that use
/// it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Overlap {
    /// Σ weight × min(A, B)
    Abundance,
    /// Σ weight
    Presence,
    /// The corrections to the numerator and denominator of generalized UniFrac, with exponent α.
    Power(f32),
}

/// For each lane, an overlap's one or two sums.
pub(super) type OverlapSums = [[f64; LANES]; 2];

/// Runs `$body` with `$power` as x^α. The paper's exponents need only square roots, which vectorise.
macro_rules! with_power {
    ($alpha:expr, |$power:ident| $body:expr) => {
        with_power!($alpha, $power, $body,
            0.0 => |_: f32| 1.0f32,
            0.25 => |x: f32| x.sqrt().sqrt(),
            0.5 => f32::sqrt,
            0.75 => |x: f32| x.sqrt() * x.sqrt().sqrt(),
            1.0 => |x: f32| x,
            _ => |x: f32| x.powf($alpha))
    };
    ($alpha:expr, $power:ident, $body:expr, $($case:pat => $function:expr),*) => {
        match $alpha {
            $($case => {
                let $power = $function;
                $body
            })*
        }
    };
}

impl Overlap {
    pub fn from_metric(metric: Metric) -> Self {
        match metric {
            Metric::BrayCurtis | Metric::WeightedUnifrac | Metric::UnnormalizedUnifrac => {
                Self::Abundance
            }
            Metric::Jaccard | Metric::Hamming | Metric::UnweightedUnifrac => Self::Presence,
            Metric::GeneralizedUnifrac(alpha) => Self::Power(alpha as f32),
        }
    }

    /// One sample's total over its `(weight, abundance)` pairs.
    pub fn compute_total(self, entries: impl Iterator<Item = (f64, f32)>) -> f64 {
        match self {
            Self::Abundance => {
                entries.map(|(weight, abundance)| weight * f64::from(abundance)).sum()
            }
            Self::Presence => entries.map(|(weight, _)| weight).sum(),
            Self::Power(alpha) => with_power!(alpha, |power| {
                entries.map(|(weight, abundance)| weight * f64::from(power(abundance))).sum()
            }),
        }
    }

    #[inline(always)]
    pub fn compute_overlap_sums(self, shared_dimensions: &[SharedDimension]) -> OverlapSums {
        let mut sums = [0.0; LANES];
        match self {
            Self::Abundance => {
                for &SharedDimension { weight, query, block } in shared_dimensions {
                    for lane in 0..LANES {
                        let minimum = if block[lane] < query { block[lane] } else { query };
                        sums[lane] += weight * f64::from(minimum);
                    }
                }
            }
            Self::Presence => {
                for &SharedDimension { weight, block, .. } in shared_dimensions {
                    for lane in 0..LANES {
                        sums[lane] += if block[lane] > 0.0 { weight } else { 0.0 };
                    }
                }
            }
            Self::Power(alpha) => {
                return with_power!(alpha, |power| compute_generalized_sums(
                    shared_dimensions,
                    power
                ));
            }
        }
        [sums, [0.0; LANES]]
    }
}

/// The totals count a shared dimension as A^α + B^α. Returns the corrections that make it (A+B)^α
/// in the denominator, and (A+B)^α·|A−B|/(A+B) in the numerator.
#[inline(always)]
fn compute_generalized_sums(
    shared_dimensions: &[SharedDimension],
    power: impl Fn(f32) -> f32,
) -> OverlapSums {
    let mut numerators = [0.0; LANES];
    let mut denominators = [0.0; LANES];
    for &SharedDimension { weight, query, block } in shared_dimensions {
        let query_power = power(query);
        for lane in 0..LANES {
            let abundance = block[lane];
            let abundance_sum = query + block[lane];
            let sum_of_powers = query_power + power(abundance);
            let power_of_sum = power(abundance_sum);
            let weighted_difference = power_of_sum * ((query - abundance).abs() / abundance_sum);
            let weight = if abundance > 0.0 { weight } else { 0.0 };
            numerators[lane] += weight * f64::from(weighted_difference - sum_of_powers);
            denominators[lane] += weight * f64::from(power_of_sum - sum_of_powers);
        }
    }
    [numerators, denominators]
}

/// `totals` is the sum of the two samples' totals.
#[inline(always)]
pub(super) fn compute_distance(
    metric: Metric,
    totals: f64,
    [first_sum, second_sum]: [f64; 2],
) -> f32 {
    let difference = totals - 2.0 * first_sum;
    let (numerator, denominator) = match metric {
        Metric::BrayCurtis | Metric::WeightedUnifrac => (difference, totals),
        Metric::Jaccard | Metric::UnweightedUnifrac => (difference, totals - first_sum),
        Metric::Hamming | Metric::UnnormalizedUnifrac => (difference, 1.0),
        Metric::GeneralizedUnifrac(_) => (totals + first_sum, totals + second_sum),
    };
    // Two samples with zero totals give 0/0 = NaN, which `max` maps to 0.
    (numerator / denominator).max(0.0) as f32
}

/// One dimension's contribution to the numerator of a distance, per unit weight.
#[inline(always)]
pub(super) fn compute_differences(
    overlap: Overlap,
    query: f32,
    block: &[f32; LANES],
) -> [f32; LANES] {
    let mut differences = [0.0; LANES];
    let lanes = differences.iter_mut().zip(block);
    match overlap {
        Overlap::Abundance => lanes.for_each(|(cell, x)| *cell = (query - x).abs()),
        Overlap::Presence => {
            lanes.for_each(|(cell, &x)| *cell = f32::from((query > 0.0) != (x > 0.0)))
        }
        Overlap::Power(alpha) => with_power!(alpha, |power| for (cell, x) in lanes {
            *cell = power(query + x) * ((query - x).abs() / (query + x).max(f32::MIN_POSITIVE));
        }),
    }
    differences
}
