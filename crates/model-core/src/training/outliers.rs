//! Outliers in a numeric outcome or covariate, such as a missing-value code or a lost decimal point.

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::cohort::SampleFilter;
use super::validation::Fold;
use crate::data::metadata::Column;
use crate::data::target::Target;
use crate::error::{format_truncated_list, quote_text};
use crate::{Error, Notice, NoticeCode, Result};

/// A gap is wide if it exceeds the distance from the median to the extreme of the values before it
/// by the factor `MIN_GAP_RATIO` + `SMALL_SAMPLE_CORRECTION` / their distinct count. In simulations
/// of normal, log-normal, Pareto and zero-inflated outcomes, under 1% of cohorts of 50 then have an
/// implausible value, while an age of 999 or a BMI of 248 is one from 20 samples.
const MIN_GAP_RATIO: f64 = 2.0;
const SMALL_SAMPLE_CORRECTION: f64 = 16.0;
/// A code, a lost decimal point or another unit changes a value by at least this factor. A smaller
/// change can be a wide gap by chance, if the other values are few and close together.
const MIN_IMPLAUSIBLE_FACTOR: f64 = 2.0;
/// A larger fraction of the distinct values is a second mode.
const MAX_DISTINCT_FRACTION: f64 = 0.25;
/// A larger fraction of the samples is part of the distribution, unless their values are
/// implausible. A missing-value code can be frequent, so those need only be a minority.
const MAX_SAMPLE_FRACTION: f64 = 0.1;

/// What training does with outliers in a numeric outcome or covariate.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum OutlierPolicy {
    /// Refuses the request if a value is an outlier on both the linear and the logarithmic scale.
    #[default]
    Refuse,
    /// Excludes the samples that have an outlier.
    Exclude,
    /// Trains on the values as they are.
    Keep,
}

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
enum Severity {
    Inlier,
    /// Beyond a wide gap on the linear scale.
    Outlier,
    /// Beyond a wide gap on the logarithmic scale too and `MIN_IMPLAUSIBLE_FACTOR` from its
    /// neighbour, or negative among non-negative values.
    Implausible,
}

/// Applies `policy` to the outcome of the samples that remain in `sample_filter`.
pub(super) fn screen_outcome(
    sample_filter: &mut SampleFilter,
    column: &Column,
    policy: OutlierPolicy,
) -> Result<()> {
    screen_column(sample_filter, column, policy, Severity::Outlier, NoticeCode::OutcomeOutliers)
}

/// The loss is not computed on a covariate, so the tail of a skewed one is not reported.
pub(super) fn screen_covariate(
    sample_filter: &mut SampleFilter,
    column: &Column,
    policy: OutlierPolicy,
) -> Result<()> {
    let code = NoticeCode::CovariateOutliers;
    screen_column(sample_filter, column, policy, Severity::Implausible, code)
}

/// Returns `folds` without the outliers of `target` in their training sets, if it has any.
pub(super) fn remove_training_outliers(target: &Target, folds: &[Fold]) -> Option<Vec<Fold>> {
    let (Target::Values(values) | Target::Counts(values)) = target else { return None };
    let severities = classify_values(values);
    let is_inlier = |index: &usize| severities[*index] == Severity::Inlier;
    let filter_fold = |fold: &Fold| {
        let train = fold.train.iter().copied().filter(is_inlier).collect_vec();
        (!train.is_empty()).then(|| Fold { train, ..fold.clone() })
    };
    let has_outliers = severities.iter().any(|&severity| severity > Severity::Inlier);
    has_outliers.then(|| folds.iter().map(filter_fold).collect())?
}

fn screen_column(
    sample_filter: &mut SampleFilter,
    column: &Column,
    policy: OutlierPolicy,
    min_severity: Severity,
    code: NoticeCode,
) -> Result<()> {
    let Some(numbers) = &column.numbers else { return Ok(()) };
    let (rows, values): (Vec<usize>, Vec<f64>) =
        sample_filter.rows().iter().filter_map(|&row| Some((row, numbers[row]?))).unzip();
    let severities = classify_values(&values);
    let find_indices =
        |threshold| severities.iter().positions(|&severity| severity >= threshold).collect_vec();
    let name = quote_text(&column.name);
    let describe_outliers = |indices: &[usize]| {
        let inliers = values.iter().zip(&severities).filter(|entry| *entry.1 == Severity::Inlier);
        let (min, max) = inliers.map(|entry| *entry.0).minmax().into_option().unwrap_or_default();
        format!(
            "{name} has outliers in {} of {} samples ({}): {}, whereas typical values range from \
             {min} to {max}",
            indices.len(),
            values.len(),
            format_truncated_list(indices.iter().map(|&i| sample_filter.get_sample_id(rows[i]))),
            format_truncated_list(indices.iter().map(|&i| values[i].to_string()).unique()),
        )
    };
    let implausible_indices = find_indices(Severity::Implausible);
    let outlier_indices = find_indices(min_severity);
    match policy {
        _ if outlier_indices.is_empty() => {}
        OutlierPolicy::Refuse if !implausible_indices.is_empty() => {
            return Err(Error::invalid(format!(
                "{}; correct them, or set `outliers` to \"exclude\" or \"keep\"",
                describe_outliers(&implausible_indices)
            )));
        }
        OutlierPolicy::Exclude => {
            let outlier_rows = outlier_indices.iter().map(|&index| rows[index]).collect_vec();
            let is_outlier = |row: usize| outlier_rows.binary_search(&row).is_ok();
            let reason = format!("an outlier in {name}");
            sample_filter.exclude_samples(NoticeCode::OutliersExcluded, &reason, is_outlier);
        }
        OutlierPolicy::Refuse | OutlierPolicy::Keep => {
            let description = describe_outliers(&outlier_indices);
            let message = format!("{description}; they are kept, and can dominate the results");
            let ids = outlier_indices.iter().map(|&index| sample_filter.get_sample_id(rows[index]));
            let notice = Notice::new(code, message).with_items(ids);
            sample_filter.add_notice(notice);
        }
    }
    Ok(())
}

fn classify_values(values: &[f64]) -> Vec<Severity> {
    let upper_tail = Tail::find(values.iter().copied());
    let lower_tail = Tail::find(values.iter().map(|value| -value));
    let classify_value = |&value: &f64| match upper_tail.classify_value(value) {
        Severity::Inlier => lower_tail.classify_value(-value),
        severity => severity,
    };
    values.iter().map(classify_value).collect()
}

/// The smallest value of each severity in the upper tail of a distribution.
#[derive(Default)]
struct Tail {
    min_outlier: Option<f64>,
    min_implausible: Option<f64>,
}

impl Tail {
    /// Spreads are computed over distinct values, so that ties and zero inflation do not shrink
    /// them.
    fn find(values: impl Iterator<Item = f64>) -> Self {
        let sorted_values = values.sorted_by(f64::total_cmp).collect_vec();
        let distinct_values = sorted_values.iter().copied().dedup().collect_vec();
        // The logarithm is of the distance from zero or, given negative values, from the minimum.
        let origin = distinct_values.first().map_or(0.0, |min| min.min(0.0));
        let first_log_index = distinct_values.partition_point(|&value| value <= origin);
        let logarithms =
            distinct_values[first_log_index..].iter().map(|x| (x - origin).ln()).collect_vec();

        let distinct_count = distinct_values.len();
        let max_tail_length = ((MAX_DISTINCT_FRACTION * distinct_count as f64) as usize).max(1);
        let mut tail = Self::default();
        for index in distinct_count.saturating_sub(max_tail_length)..distinct_count {
            let value = distinct_values[index];
            let tail_count = sorted_values.len() - sorted_values.partition_point(|&x| x < value);
            if 2 * tail_count >= sorted_values.len() || !has_wide_gap(&distinct_values, index) {
                continue;
            }
            if tail_count as f64 <= (MAX_SAMPLE_FRACTION * sorted_values.len() as f64).max(2.0) {
                tail.min_outlier.get_or_insert(value);
            }
            let previous_value = distinct_values[index - 1];
            let has_opposite_sign = previous_value <= 0.0 && value > 0.0;
            let has_other_magnitude =
                (value / previous_value).abs().ln().abs() >= MIN_IMPLAUSIBLE_FACTOR.ln();
            // Zero is a natural point mass, however far it is from the other values.
            if value != 0.0
                && (has_opposite_sign
                    || has_other_magnitude && has_wide_gap(&logarithms, index - first_log_index))
            {
                tail.min_implausible.get_or_insert(value);
            }
        }
        tail
    }

    fn classify_value(&self, value: f64) -> Severity {
        let reaches_limit = |limit: Option<f64>| limit.is_some_and(|limit| value >= limit);
        if reaches_limit(self.min_implausible) {
            Severity::Implausible
        } else if reaches_limit(self.min_outlier) {
            Severity::Outlier
        } else {
            Severity::Inlier
        }
    }
}

/// Whether the gap before `sorted_values[index]` is wide relative to the preceding values.
fn has_wide_gap(sorted_values: &[f64], index: usize) -> bool {
    if index < 2 {
        return false;
    }
    let median = sorted_values[(index - 1) / 2].midpoint(sorted_values[index / 2]);
    let previous_value = sorted_values[index - 1];
    let min_ratio = MIN_GAP_RATIO + SMALL_SAMPLE_CORRECTION / index as f64;
    sorted_values[index] - previous_value > min_ratio * (previous_value - median)
}

#[cfg(test)]
mod tests {
    use rand::RngExt;
    use rand_distr::StandardNormal;

    use super::*;
    use crate::numeric::random::Seed;

    #[test]
    fn classifies_codes_and_typing_errors_in_both_tails() {
        use Severity::{Implausible, Outlier};
        for (extra_values, expected) in [
            (vec![9999.0], Implausible),
            (vec![248.0, 2488.0], Implausible),
            (vec![-99.0, 999.0], Implausible),
            (vec![999.0; 20], Implausible),
            (vec![0.0], Outlier),
            (vec![55.0], Outlier),
        ] {
            let inliers = (0..40).map(|i| 20.0 + 0.25 * f64::from(i));
            let severities = classify_values(&inliers.chain(extra_values.clone()).collect_vec());
            assert_eq!(severities[..40], [Severity::Inlier; 40], "{extra_values:?}");
            assert_eq!(severities[40..], vec![expected; extra_values.len()], "{extra_values:?}");
        }
    }

    #[test]
    fn skewed_and_zero_inflated_values_are_plausible() {
        let transforms: [fn(f64, f64) -> f64; 5] = [
            |normal, _| 50.0 + 10.0 * normal,
            |normal, _| (2.0 * normal).exp(),
            |normal, _| 100.0 - normal.exp(),
            |normal, uniform| if uniform < 0.6 { 0.0 } else { (3.0 + 1.5 * normal).exp().round() },
            |normal, uniform| if uniform < 0.2 { 0.0 } else { (100.0 + 5.0 * normal).round() },
        ];
        let mut rng = Seed(1).to_rng();
        for (index, transform) in transforms.into_iter().enumerate() {
            let has_implausible_value = |_: &usize| {
                let draw_value = |_| transform(rng.sample(StandardNormal), rng.random());
                classify_values(&(0..60).map(draw_value).collect_vec())
                    .contains(&Severity::Implausible)
            };
            let refused_count = (0..200).filter(has_implausible_value).count();
            assert!(refused_count <= 4, "transform {index}: {refused_count} of 200");
        }
    }
}
