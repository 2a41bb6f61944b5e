//! Descriptive statistics.

pub fn compute_mean(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.into_iter().fold((0.0, 0.0), |(sum, n), x| (sum + x, n + 1.0));
    (count > 0.0).then(|| sum / count)
}

/// Returns the sample standard deviation (denominator n − 1), or `None` for fewer than two values.
pub fn compute_standard_deviation(values: &[f64]) -> Option<f64> {
    let mean = compute_mean(values.iter().copied()).filter(|_| values.len() > 1)?;
    let sum_of_squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
    Some((sum_of_squares / (values.len() - 1) as f64).sqrt())
}

/// Returns the median, which for an even count is the midpoint of the two middle values.
pub fn compute_median(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let mut values: Vec<f64> = values.into_iter().collect();
    let count = values.len();
    let upper = select_order_statistic(&mut values, count / 2)?;
    Some(select_order_statistic(&mut values, (count - 1) / 2)?.midpoint(upper))
}

/// Returns the upper median, which for an even count is the larger of the two middle values.
pub fn compute_upper_median(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let mut values: Vec<f64> = values.into_iter().collect();
    let index = values.len() / 2;
    select_order_statistic(&mut values, index)
}

/// Returns the upper median of `value_count` values: `positive_values`, padded with zeros.
pub fn compute_sparse_upper_median(
    positive_values: impl IntoIterator<Item = f64>,
    value_count: usize,
) -> f64 {
    let mut values: Vec<f64> = positive_values.into_iter().collect();
    let zero_count = value_count - values.len();
    let index = (value_count / 2).checked_sub(zero_count);
    index.and_then(|index| select_order_statistic(&mut values, index)).unwrap_or(0.0)
}

/// Returns the value at `index` in ascending order, in linear time.
fn select_order_statistic(values: &mut [f64], index: usize) -> Option<f64> {
    (index < values.len()).then(|| *values.select_nth_unstable_by(index, f64::total_cmp).1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn medians_differ_only_for_an_even_count() {
        assert_eq!(compute_median([5.0, 1.0, 3.0]), Some(3.0));
        assert_eq!(compute_upper_median([5.0, 1.0, 3.0]), Some(3.0));
        assert_eq!(compute_median([5.0, 1.0, 8.0, 3.0]), Some(4.0));
        assert_eq!(compute_upper_median([5.0, 1.0, 8.0, 3.0]), Some(5.0));
        assert_eq!(compute_median([]), None);
        assert_eq!(compute_upper_median([]), None);
    }

    #[test]
    fn sparse_median_equals_the_median_of_the_padded_values() {
        let positive_values = [5.0, 1.0, 3.0];
        for zero_count in 0..6 {
            let padded = positive_values.into_iter().chain(vec![0.0; zero_count]);
            let median = compute_sparse_upper_median(positive_values, 3 + zero_count);
            assert_eq!(Some(median), compute_upper_median(padded));
        }
    }
}
