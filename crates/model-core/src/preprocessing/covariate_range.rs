//! The range of values that prediction accepts for a numeric covariate.

use std::ops::RangeInclusive;

/// A margin is multiplied by 1 + this constant / the sample count, because the extremes of a small
/// sample underestimate those of its population. In simulations of normal, log-normal, Pareto and
/// count covariates, about 1% of new values at most are then refused with 20 training samples, and
/// under 0.5% with 50.
const SMALL_SAMPLE_CORRECTION: f64 = 10.0;
/// The upper limit of a margin, in widths of the training range.
const MAX_MARGIN_WIDTHS: f64 = 3.0;

/// Statistics of a covariate's training values.
pub(crate) struct CovariateStatistics {
    pub min: f64,
    pub max: f64,
    pub mean: f64,
    pub sd: f64,
    pub sample_count: usize,
}

impl CovariateStatistics {
    /// Extends each extreme by its distance from the mean, and by more for a small sample or a
    /// heavy tail. A covariate without negative values accepts none, and accepts zero only if its
    /// minimum is within one standard deviation of zero.
    pub fn compute_accepted_range(&self) -> RangeInclusive<f64> {
        let Self { min, max, mean, sd, sample_count } = *self;
        let (lower_spread, upper_spread) = (mean - min, max - mean);
        // A constant covariate, whose mean can differ from its value by rounding.
        if lower_spread <= 0.0 || upper_spread <= 0.0 {
            return min..=max;
        }
        let compute_margin = |spread: f64, opposite_spread: f64| {
            // The ratio is 1 for an exponential distribution, and larger for a heavier tail.
            let skew_factor = (sd / opposite_spread).powi(2).max(1.0);
            let size_factor = 1.0 + SMALL_SAMPLE_CORRECTION / sample_count as f64;
            (spread * skew_factor * size_factor).min(MAX_MARGIN_WIDTHS * (max - min))
        };
        let lower_margin = compute_margin(lower_spread, upper_spread);
        let lower_limit = if min < 0.0 {
            min - lower_margin
        } else if min <= sd {
            0.0
        } else {
            // The same extension on the logarithmic scale, which stays positive.
            min * (min / mean).powf(lower_margin / lower_spread)
        };
        lower_limit..=max + compute_margin(upper_spread, lower_spread)
    }
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;
    use rand::RngExt;
    use rand_distr::StandardNormal;

    use super::*;
    use crate::numeric::random::{Rng, Seed};
    use crate::numeric::statistics::{compute_mean, compute_standard_deviation};

    #[test]
    fn refuses_under_one_percent_of_values_from_the_training_distribution() {
        let distributions: [fn(&mut Rng) -> f64; 4] = [
            |rng| rng.random_range(60..=70).into(),
            |rng| rng.sample(StandardNormal),
            |rng| ((1.0 + 1.3 * rng.sample::<f64, _>(StandardNormal)).exp() * 10.0).round() / 10.0,
            |rng| 100.0 - rng.sample::<f64, _>(StandardNormal).exp(),
        ];
        let mut rng = Seed(1).to_rng();
        for (index, draw_value) in distributions.into_iter().enumerate() {
            let mut refused_count = 0;
            for _ in 0..200 {
                let values = (0..40).map(|_| draw_value(&mut rng)).collect_vec();
                let (min, max) = values.iter().copied().minmax().into_option().unwrap();
                let mean = compute_mean(values.iter().copied()).unwrap();
                let sd = compute_standard_deviation(&values).unwrap();
                let statistics = CovariateStatistics { min, max, mean, sd, sample_count: 40 };
                let range = statistics.compute_accepted_range();
                refused_count +=
                    (0..100).filter(|_| !range.contains(&draw_value(&mut rng))).count();
            }
            assert!(refused_count < 200, "distribution {index}: {refused_count} of 20000");
        }
    }
}
