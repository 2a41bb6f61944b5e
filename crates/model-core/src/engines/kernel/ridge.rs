//! Ridge regression on one kernel K, with any supported loss: minimise over α and the intercepts c
//!
//! ```text
//! loss(Kα + c) + ½ αᵀKα
//! ```
//!
//! by Newton's method. At the optimum α equals the residual, outcome − mean.

use ndarray::{Array1, Array2, Axis};

use crate::metrics::loss::{HessianFactor, Response};
use crate::numeric::algebra::{compute_frobenius_product, invert_matrix, multiply_matrices};
use crate::{Progress, Result};

const MAX_NEWTON_STEPS: usize = 100;
const MAX_LINE_SEARCH_STEPS: usize = 30;
const MAX_CONJUGATE_GRADIENT_STEPS: usize = 1000;
/// Relative increase in the objective that is tolerated as rounding error or inexact inner solves.
pub(super) const OBJECTIVE_TOLERANCE: f64 = 1e-9;

pub(super) struct KernelRidge<'a> {
    pub response: &'a Response,
    pub kernel: Array2<f64>,
}

/// The duals α, with their optimal intercepts.
pub(super) struct RidgeIterate {
    pub duals: Array2<f64>,
    pub intercepts: Array1<f64>,
    pub loss: f64,
    pub objective: f64,
    /// Kα
    fitted: Array2<f64>,
    means: Array2<f64>,
}

impl KernelRidge<'_> {
    /// `None` if Newton's method does not bring ‖residual − α‖ / ‖residual‖ within `tolerance`.
    pub fn solve(
        &self,
        duals: Array2<f64>,
        intercepts: &Array1<f64>,
        tolerance: f64,
        progress: &Progress,
    ) -> Result<Option<RidgeIterate>> {
        let fitted = self.multiply_kernel(&duals);
        let mut iterate = self.build_iterate(duals, fitted, intercepts);
        for _ in 0..MAX_NEWTON_STEPS {
            let residuals = &self.response.y - &iterate.means;
            let dual_error = &residuals - &iterate.duals;
            let relative_error = (compute_frobenius_product(&dual_error, &dual_error)
                / compute_frobenius_product(&residuals, &residuals))
            .sqrt();
            if relative_error <= tolerance {
                return Ok(Some(iterate));
            } else if !iterate.objective.is_finite() {
                break;
            }
            // Inexact Newton step: solve (I + WK)·step = dual_error to the relative `accuracy`.
            let system = self.build_newton_system(&iterate);
            let accuracy = (0.1 * relative_error).max(0.3 * tolerance / relative_error).min(0.03);
            let rhs = system.apply_factor_transposed(self.multiply_kernel(&dual_error));
            let linear_tolerance = accuracy
                * compute_frobenius_product(&dual_error, &dual_error).sqrt()
                / system.factor_norm;
            let step =
                dual_error - system.apply_factor(system.solve(rhs, linear_tolerance, progress)?);
            let fitted_step = self.multiply_kernel(&step);
            let take_step = |step_size: f64| {
                let duals = &iterate.duals + &step * step_size;
                let fitted = &iterate.fitted + &fitted_step * step_size;
                self.build_iterate(duals, fitted, &iterate.intercepts)
            };
            match iter_step_sizes()
                .map(take_step)
                .find(|next| next.objective <= iterate.objective * (1.0 + OBJECTIVE_TOLERANCE))
            {
                Some(next) => iterate = next,
                None => break,
            }
        }
        Ok(None)
    }

    fn multiply_kernel(&self, vector: &Array2<f64>) -> Array2<f64> {
        multiply_matrices(self.kernel.view(), vector.view())
    }

    /// Optimises the intercepts for `duals`, starting from `intercepts`.
    fn build_iterate(
        &self,
        duals: Array2<f64>,
        fitted: Array2<f64>,
        intercepts: &Array1<f64>,
    ) -> RidgeIterate {
        let response = self.response;
        let mut intercepts = intercepts.clone();
        let mut means = response.compute_means(&fitted + &intercepts);
        for _ in 0..MAX_NEWTON_STEPS {
            let negative_gradient = (&response.y - &means).sum_axis(Axis(0));
            let step =
                invert_matrix(&response.compute_hessian_factor(&means).compute_intercept_hessian())
                    .dot(&negative_gradient);
            let max_step = step.fold(0.0, |max_step: f64, x| max_step.max(x.abs()));
            intercepts.scaled_add((response.get_max_newton_step() / max_step).min(1.0), &step);
            means = response.compute_means(&fitted + &intercepts);
            // Convergence is quadratic, so the next step would be about `max_step` squared.
            if max_step <= 1e-6 * response.get_max_newton_step() {
                break;
            }
        }
        let loss = response.compute_loss(&(&fitted + &intercepts));
        RidgeIterate {
            objective: loss + 0.5 * compute_frobenius_product(&duals, &fitted),
            loss,
            duals,
            intercepts,
            fitted,
            means,
        }
    }

    pub fn build_newton_system(&self, iterate: &RidgeIterate) -> NewtonSystem<'_> {
        let curvature = self.response.compute_hessian_factor(&iterate.means);
        let inverse_intercept_hessian = invert_matrix(&curvature.compute_intercept_hessian());
        NewtonSystem {
            ridge: self,
            factor_norm: curvature.compute_norm_bound(),
            curvature,
            inverse_intercept_hessian,
        }
    }
}

/// Step sizes for a backtracking line search: 1, 1/2, 1/4, …
pub(super) fn iter_step_sizes() -> impl Iterator<Item = f64> {
    std::iter::successors(Some(1.0), |step_size| Some(step_size / 2.0)).take(MAX_LINE_SEARCH_STEPS)
}

/// The matrix I + BᵀKB, where BBᵀ is the Hessian of the loss with the intercepts profiled out. It
/// is symmetric with eigenvalues of at least 1, which suits conjugate gradients.
pub(super) struct NewtonSystem<'a> {
    ridge: &'a KernelRidge<'a>,
    curvature: HessianFactor,
    factor_norm: f64,
    inverse_intercept_hessian: Array2<f64>,
}

impl NewtonSystem<'_> {
    /// Removes from `z` the component that a change of intercepts accounts for.
    fn project_out_intercepts(&self, z: Array2<f64>) -> Array2<f64> {
        let shift = self
            .inverse_intercept_hessian
            .dot(&self.curvature.multiply(z.clone()).sum_axis(Axis(0)));
        let projection = self.curvature.multiply_transposed(Array2::zeros(z.dim()) + &shift);
        z - projection
    }

    /// B·z
    pub fn apply_factor(&self, z: Array2<f64>) -> Array2<f64> {
        self.curvature.multiply(self.project_out_intercepts(z))
    }

    /// Bᵀ·v
    pub fn apply_factor_transposed(&self, v: Array2<f64>) -> Array2<f64> {
        self.project_out_intercepts(self.curvature.multiply_transposed(v))
    }

    /// Solves for `rhs` by conjugate gradients, until the residual norm is at most `tolerance`.
    pub fn solve(
        &self,
        rhs: Array2<f64>,
        tolerance: f64,
        progress: &Progress,
    ) -> Result<Array2<f64>> {
        let mut solution = Array2::zeros(rhs.dim());
        let mut direction = rhs.clone();
        let mut squared_norm = compute_frobenius_product(&rhs, &rhs);
        let mut residual = rhs;
        for _ in 0..MAX_CONJUGATE_GRADIENT_STEPS {
            if squared_norm <= tolerance * tolerance || squared_norm.is_nan() {
                break;
            }
            progress.check_cancelled()?;
            let matrix_product = self.apply_factor_transposed(
                self.ridge.multiply_kernel(&self.apply_factor(direction.clone())),
            ) + &direction;
            let step_size = squared_norm / compute_frobenius_product(&direction, &matrix_product);
            solution.scaled_add(step_size, &direction);
            residual.scaled_add(-step_size, &matrix_product);
            let previous_squared_norm = std::mem::replace(
                &mut squared_norm,
                compute_frobenius_product(&residual, &residual),
            );
            direction = direction * (squared_norm / previous_squared_norm) + &residual;
        }
        Ok(solution)
    }
}
