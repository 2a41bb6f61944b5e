//! 95% confidence intervals from jackknife replicates.

use itertools::Itertools;

use crate::numeric::statistics::compute_mean;

/// The probability in each tail of a 95% confidence interval.
const TAIL_PROBABILITY: f64 = 0.025;
/// Each fold's test samples are training samples of the other folds, a dependence that the
/// jackknife ignores. Without signal, it doubles the variance.
const CROSS_VALIDATION_VARIANCE_FACTOR: f64 = 2.0;

/// The values that a metric can take.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum MetricRange {
    Proportion,
    NonNegative,
    AtMostOne,
}

/// The values of a statistic, each with one block of samples deleted.
pub(super) struct Jackknife {
    mean: f64,
    variance: f64,
    kurtosis: f64,
    replicate_count: usize,
    max_degrees_of_freedom: usize,
}

impl Jackknife {
    /// `None` for fewer than two replicates.
    pub fn new(replicates: impl Iterator<Item = f64>) -> Option<Self> {
        let replicates = replicates.collect_vec();
        let replicate_count = replicates.len();
        let mean = compute_mean(replicates.iter().copied()).filter(|_| replicate_count > 1)?;
        let compute_moment =
            |order| compute_mean(replicates.iter().map(|value| (value - mean).powi(order)));
        let mean_square = compute_moment(2)?;
        Some(Self {
            mean,
            variance: (replicate_count - 1) as f64 * mean_square,
            kurtosis: compute_moment(4)? / mean_square.powi(2),
            replicate_count,
            max_degrees_of_freedom: usize::MAX,
        })
    }

    /// For a statistic that one outlier can dominate: limits the degrees of freedom to
    /// Satterthwaite's 2n / (kurtosis − 1), which is n for normal replicates and 2 for one outlier.
    pub fn adjust_for_heavy_tails(self) -> Self {
        let limit = 2.0 * self.replicate_count as f64 / (self.kurtosis - 1.0).max(0.0);
        Self { max_degrees_of_freedom: limit as usize, ..self }
    }

    /// Returns `estimate` minus its first-order bias.
    pub fn correct_bias(&self, estimate: f64) -> f64 {
        estimate - (self.replicate_count - 1) as f64 * (self.mean - estimate)
    }

    /// The half-width of a t interval, for independent blocks.
    pub fn compute_half_width(&self) -> f64 {
        self.scale_standard_error(self.replicate_count - 1)
    }

    /// The half-width for a cross-validated statistic. Its variance estimate is noisy too, so it
    /// has half of the degrees of freedom: in null simulations with 6 to 20 groups, the usual
    /// number gave coverage as low as 91%.
    ///
    /// `by_fold` deletes whole folds, if they are populations such as studies. Its variance in
    /// excess of the sampling variance is added, as in a random-effects model.
    pub fn compute_cross_validated_half_width(&self, by_fold: Option<Self>) -> f64 {
        let sampling_half_width = CROSS_VALIDATION_VARIANCE_FACTOR.sqrt()
            * self.scale_standard_error(self.replicate_count / 2 - 1);
        let excess = by_fold.map(|by_fold| Self {
            variance: (by_fold.variance - self.variance).max(0.0),
            ..by_fold
        });
        sampling_half_width.hypot(excess.map_or(0.0, |excess| excess.compute_half_width()))
    }

    fn scale_standard_error(&self, degrees_of_freedom: usize) -> f64 {
        compute_t_quantile(degrees_of_freedom.min(self.max_degrees_of_freedom))
            * self.variance.sqrt()
    }
}

impl MetricRange {
    /// Returns an interval within the range that contains `estimate`, and that tends to `estimate`
    /// ± `half_width` far from the range's limits. `group_count` groups contribute to the estimate.
    pub fn build_interval(self, estimate: f64, half_width: f64, group_count: usize) -> [f64; 2] {
        match self {
            Self::Proportion => {
                let proportion = estimate.clamp(0.0, 1.0);
                let [low, high] = compute_wilson_interval(proportion, half_width);
                // The variance estimate is 0 for a perfect result, so the interval is widened to
                // that result's Clopper–Pearson limit.
                let exact_limit = TAIL_PROBABILITY.powf(1.0 / group_count as f64);
                [
                    low.clamp(0.0, exact_limit.min(proportion)),
                    high.clamp((1.0 - exact_limit).max(proportion), 1.0),
                ]
            }
            // Symmetric on the log scale.
            Self::NonNegative => {
                let estimate = estimate.max(0.0);
                let centre = estimate.hypot(half_width);
                [(centre - half_width).min(estimate), centre + half_width]
            }
            Self::AtMostOne => {
                let [low, high] =
                    Self::NonNegative.build_interval(1.0 - estimate, half_width, group_count);
                [(1.0 - high).min(estimate), (1.0 - low).max(estimate.min(1.0))]
            }
        }
    }
}

/// Wilson's interval, at the effective sample size whose Wald interval has `half_width`.
fn compute_wilson_interval(proportion: f64, half_width: f64) -> [f64; 2] {
    let bernoulli_variance = proportion * (1.0 - proportion);
    if bernoulli_variance == 0.0 {
        return [proportion; 2];
    }
    let shrinkage = half_width.powi(2) / bernoulli_variance;
    let radius = half_width.hypot(shrinkage / 2.0);
    [-radius, radius].map(|offset| (proportion + shrinkage / 2.0 + offset) / (1.0 + shrinkage))
}

/// The upper `TAIL_PROBABILITY` quantile of Student's t distribution. From three degrees of
/// freedom, its Cornish–Fisher expansion is accurate to 0.2%.
fn compute_t_quantile(degrees_of_freedom: usize) -> f64 {
    const EXPANSION: [f64; 5] = [1.959_964, 2.372_272, 2.822_499, 2.555_850, 1.589_534];
    match degrees_of_freedom {
        0 | 1 => 12.706,
        2 => 4.303,
        _ => EXPANSION.iter().rfold(0.0, |sum, term| term + sum / degrees_of_freedom as f64),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_dominant_replicate_gives_two_degrees_of_freedom() {
        let compute_quantile = |get_replicate: fn(i32) -> f64| {
            let jackknife = Jackknife::new((0..60).map(get_replicate)).unwrap();
            let jackknife = jackknife.adjust_for_heavy_tails();
            jackknife.compute_half_width() / jackknife.variance.sqrt()
        };
        assert!((compute_quantile(f64::from) - 2.001).abs() < 1e-3);
        assert!((compute_quantile(|index| f64::from(index == 0)) - 4.303).abs() < 1e-3);
    }
}
