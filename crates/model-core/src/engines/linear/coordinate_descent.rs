//! Coordinate descent on penalised, weighted least squares: the inner problem of every loss.

use ndarray::Array2;

use crate::numeric::simd::run_vectorised;
use crate::{Progress, Result};

const LANES: usize = 64;

/// λα and λ(1 − α).
#[derive(Clone, Copy)]
pub(super) struct Penalty {
    pub lasso: f64,
    pub ridge: f64,
}

/// The stopping rule of one solve, shared by its Newton steps.
pub(super) struct Convergence {
    /// The upper bound on curvature × step² for every update of a converged pass.
    pub tolerance: f64,
    pub remaining_passes: usize,
}

/// A quadratic approximation of the loss in one score, around the current coefficients.
pub(super) struct QuadraticApproximation<'a> {
    /// The standardised design matrix, transposed: one row per predictor column.
    pub columns: &'a Array2<f32>,
    /// Per sample, the loss's second derivative (`weights`) and negative gradient (`residuals`),
    /// both divided by the sample count.
    pub weights: Vec<f32>,
    pub residuals: Vec<f32>,
    pub penalty: Penalty,
    /// Per column, the statistics already computed for these `weights`.
    pub coordinate_cache: &'a mut [Option<Coordinate>],
}

/// An eligible column. Centring on its weighted mean decouples it from the intercept.
#[derive(Clone, Copy)]
pub(super) struct Coordinate {
    column: usize,
    weighted_mean: f32,
    curvature: f64,
}

impl QuadraticApproximation<'_> {
    /// Minimises over the intercept and the coefficients of `eligible_columns`, until `convergence`
    /// is met or has no passes left. Returns the largest curvature × step² of any update.
    pub fn minimise(
        &mut self,
        eligible_columns: &[usize],
        intercept: &mut f64,
        coefficients: &mut [f64],
        convergence: &mut Convergence,
        progress: &Progress,
    ) -> Result<f64> {
        let total_weight: f64 = self.weights.iter().copied().map(f64::from).sum();
        let intercept_step =
            self.residuals.iter().copied().map(f64::from).sum::<f64>() / total_weight;
        self.residuals
            .iter_mut()
            .zip(&self.weights)
            .for_each(|(r, w)| *r -= intercept_step as f32 * w);
        *intercept += intercept_step;
        let mut max_change = total_weight * intercept_step * intercept_step;

        let coordinates = run_vectorised(
            #[inline(always)]
            || self.prepare_coordinates(eligible_columns, total_weight),
        );
        // Active set strategy: after a full pass, iterate over the non-zero coefficients until they
        // converge.
        let mut active: Option<Vec<Coordinate>> = None;
        while convergence.remaining_passes > 0 {
            progress.check_cancelled()?;
            convergence.remaining_passes -= 1;
            let visited = active.as_deref().unwrap_or(&coordinates);
            let change = run_vectorised(
                #[inline(always)]
                || self.run_pass(visited, intercept, coefficients),
            );
            max_change = max_change.max(change);
            active = match (active, change < convergence.tolerance) {
                (None, true) => break,
                (Some(active), true) if active.len() == coordinates.len() => break,
                (Some(_), true) => None,
                (Some(active), false) => Some(active),
                (None, false) => Some(
                    coordinates.iter().copied().filter(|c| coefficients[c.column] != 0.0).collect(),
                ),
            };
        }
        Ok(max_change)
    }

    #[inline(always)]
    fn prepare_coordinates(
        &mut self,
        eligible_columns: &[usize],
        total_weight: f64,
    ) -> Vec<Coordinate> {
        let mut coordinates = Vec::new();
        let mut squares = vec![0.0; self.weights.len()];
        for &column in eligible_columns {
            if self.coordinate_cache[column].is_none() {
                let column_values = get_column_values(self.columns, column);
                let weighted_mean =
                    (compute_dot_product(column_values, &self.weights) / total_weight) as f32;
                squares
                    .iter_mut()
                    .zip(column_values)
                    .for_each(|(s, x)| *s = (x - weighted_mean) * (x - weighted_mean));
                let curvature = compute_dot_product(&squares, &self.weights);
                self.coordinate_cache[column] =
                    Some(Coordinate { column, weighted_mean, curvature });
            }
            coordinates.extend(self.coordinate_cache[column]);
        }
        coordinates
    }

    #[inline(always)]
    fn run_pass(
        &mut self,
        visited: &[Coordinate],
        intercept: &mut f64,
        coefficients: &mut [f64],
    ) -> f64 {
        let Penalty { lasso, ridge } = self.penalty;
        let mut max_change = 0.0;
        for &Coordinate { column, weighted_mean, curvature } in visited {
            let column_values = get_column_values(self.columns, column);
            let old_coefficient = coefficients[column];
            let partial_correlation =
                compute_dot_product(column_values, &self.residuals) + curvature * old_coefficient;
            let new_coefficient =
                (partial_correlation.abs() - lasso).max(0.0).copysign(partial_correlation)
                    / (curvature + ridge).max(f64::MIN_POSITIVE);
            if new_coefficient != old_coefficient {
                let step = (new_coefficient - old_coefficient) as f32;
                for ((residual, weight), x) in
                    self.residuals.iter_mut().zip(&self.weights).zip(column_values)
                {
                    *residual -= step * weight * (x - weighted_mean);
                }
                *intercept -= (new_coefficient - old_coefficient) * f64::from(weighted_mean);
                coefficients[column] = new_coefficient;
                max_change = f64::max(
                    max_change,
                    curvature
                        * (new_coefficient - old_coefficient)
                        * (new_coefficient - old_coefficient),
                );
            }
        }
        max_change
    }
}

#[inline(always)]
pub(super) fn get_column_values(columns: &Array2<f32>, column: usize) -> &[f32] {
    columns.row(column).to_slice().expect("`columns` has the standard layout")
}

/// The summation order is fixed, so SIMD and scalar code give bit-identical results.
#[inline(always)]
pub(super) fn compute_dot_product(a: &[f32], b: &[f32]) -> f64 {
    let (a, a_remainder) = a.as_chunks::<LANES>();
    let (b, b_remainder) = b.as_chunks::<LANES>();
    let mut sums = [0.0; LANES];
    for (a, b) in a.iter().zip(b) {
        for lane in 0..LANES {
            sums[lane] += a[lane] * b[lane];
        }
    }
    let mut partial_sums = [0.0; 8];
    for sums in sums.as_chunks::<8>().0 {
        partial_sums.iter_mut().zip(sums).for_each(|(partial_sum, sum)| *partial_sum += sum);
    }
    let (a, a_remainder) = a_remainder.as_chunks::<8>();
    let (b, b_remainder) = b_remainder.as_chunks::<8>();
    for (a, b) in a.iter().zip(b) {
        for lane in 0..8 {
            partial_sums[lane] += a[lane] * b[lane];
        }
    }
    let remainder_sum: f32 = a_remainder.iter().zip(b_remainder).map(|(a, b)| a * b).sum();
    f64::from(
        ((partial_sums[0] + partial_sums[4]) + (partial_sums[2] + partial_sums[6]))
            + ((partial_sums[1] + partial_sums[5]) + (partial_sums[3] + partial_sums[7]))
            + remainder_sum,
    )
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::numeric::random::Seed;

    #[test]
    fn simd_dot_product_matches_scalar_at_every_length() {
        let values: Vec<f32> = Seed(1).to_rng().random_iter().take(400).collect();
        for length in 0..200 {
            let a = &values[..length];
            let b = &values[200..][..length];
            let expected: f64 = a.iter().zip(b).map(|(a, b)| f64::from(a * b)).sum();
            let actual = run_vectorised(
                #[inline(always)]
                || compute_dot_product(a, b),
            );
            assert!(
                actual == compute_dot_product(a, b) && (actual - expected).abs() < 1e-4,
                "{length}"
            );
        }
    }
}
