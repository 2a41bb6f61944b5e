//! The block 1-norm problem of MKMR: with φₗ the feature map of kernel l, minimise
//!
//! ```text
//! loss(c + Σₗ ⟨wₗ, φₗ(x)⟩) + λ Σₗ ‖wₗ‖
//! ```
//!
//! Since λ‖w‖ is the minimum of ‖w‖²/2η + λ²η/2 over η ≥ 0, this is ridge regression on the kernel
//! Σ ηₗKₗ, plus λ²Σηₗ/2. That objective is convex in the scales η, one per kernel, and is minimised
//! by Newton's method. With the dual norms sₗ = √(αᵀKₗα), ‖wₗ‖ = ηₗsₗ. The optimality (KKT)
//! conditions are sₗ ≤ λ, with equality where ηₗ > 0. The identity kernel I/n is always included,
//! last.

use ndarray::{Array1, Array2};

use super::ridge::{KernelRidge, OBJECTIVE_TOLERANCE, RidgeIterate, iter_step_sizes};
use crate::metrics::loss::Response;
use crate::numeric::algebra::{compute_frobenius_product, multiply_matrices};
use crate::{Error, ErrorKind, Progress, Result};

pub struct MultiKernelProblem {
    /// Each of trace 1 or 0.
    pub gram_matrices: Vec<Array2<f64>>,
    pub response: Response,
}

#[derive(Clone, Copy, Debug)]
pub struct StoppingCriteria {
    /// Maximum violation of the optimality condition of any sₗ, relative to λ.
    pub tolerance: f64,
    pub max_iterations: usize,
}

/// A new sample's scores are `intercepts + Σₗ scales[l] · Kₗ(sample, training) · duals`.
#[derive(Clone, Debug)]
pub struct MultiKernelSolution {
    pub scales: Array1<f64>,
    pub duals: Array2<f64>,
    pub intercepts: Array1<f64>,
    /// The sₗ.
    dual_norms: Array1<f64>,
    loss: f64,
}

impl MultiKernelSolution {
    /// The maximum sₗ. For [`MultiKernelProblem::compute_null_solution`], this is the smallest λ at
    /// which all blocks are zero.
    pub fn compute_max_dual_norm(&self) -> f64 {
        self.dual_norms.fold(0.0, |largest, &dual_norm| dual_norm.max(largest))
    }

    pub fn compute_objective(&self, lambda: f64) -> f64 {
        self.loss + lambda * self.scales.dot(&self.dual_norms)
    }

    /// Each block's norm as a fraction of the sum of norms; all 0 if every block is zero.
    pub fn compute_kernel_weights(&self) -> Vec<f64> {
        let norms = &self.scales * &self.dual_norms;
        (&norms / norms.sum().max(f64::MIN_POSITIVE)).to_vec()
    }
}

impl MultiKernelProblem {
    /// The intercept-only solution.
    pub fn compute_null_solution(&self) -> MultiKernelSolution {
        let intercepts = self.response.compute_null_intercepts();
        let scores = Array2::zeros(self.response.y.dim()) + &intercepts;
        let loss = self.response.compute_loss(&scores);
        let duals = &self.response.y - self.response.compute_means(scores);
        let dual_norms = compute_dual_norms(&duals, &self.compute_kernel_products(&duals));
        MultiKernelSolution {
            scales: Array1::zeros(self.gram_matrices.len() + 1),
            duals,
            intercepts,
            dual_norms,
            loss,
        }
    }

    /// Converges fastest when `warm_start` is the solution at a slightly larger λ.
    pub fn solve(
        &self,
        lambda: f64,
        warm_start: &MultiKernelSolution,
        stopping: StoppingCriteria,
        progress: &Progress,
    ) -> Result<MultiKernelSolution> {
        let not_converged = || {
            let message = format!(
                "the multi-kernel solver did not converge at λ = {lambda:.4e} within {} iterations",
                stopping.max_iterations
            );
            Error::new(ErrorKind::NotConverged, message)
        };
        let fit = |scales: &Array1<f64>, duals: Array2<f64>, intercepts: &Array1<f64>| {
            let ridge =
                KernelRidge { response: &self.response, kernel: self.combine_kernels(scales) };
            let iterate = ridge.solve(duals, intercepts, 0.1 * stopping.tolerance, progress)?;
            Ok::<_, Error>(iterate.map(|iterate| (ridge, iterate)))
        };
        let objective = |scales: &Array1<f64>, iterate: &RidgeIterate| {
            iterate.objective + 0.5 * lambda * lambda * scales.sum()
        };

        let mut scales = warm_start.scales.clone();
        let (mut ridge, mut iterate) =
            fit(&scales, warm_start.duals.clone(), &warm_start.intercepts)?
                .ok_or_else(not_converged)?;
        for _ in 0..stopping.max_iterations {
            let kernel_products = self.compute_kernel_products(&iterate.duals);
            let dual_norms = compute_dual_norms(&iterate.duals, &kernel_products);
            let violation = |(dual_norm, scale): (&f64, &f64)| match dual_norm / lambda - 1.0 {
                excess if *scale > 0.0 => excess.abs(),
                excess => excess,
            };
            if dual_norms
                .iter()
                .zip(&scales)
                .map(violation)
                .all(|violation| violation <= stopping.tolerance)
            {
                let RidgeIterate { duals, intercepts, loss, .. } = iterate;
                return Ok(MultiKernelSolution { scales, duals, intercepts, dual_norms, loss });
            }

            let gradient =
                dual_norms.mapv(|dual_norm| 0.5 * (lambda * lambda - dual_norm * dual_norm));
            let NewtonStep { scales: step, duals: duals_step } = compute_newton_step(
                &ridge,
                &iterate,
                &scales,
                &gradient,
                kernel_products,
                progress,
            )?;
            // Free the combined kernel before building the next, to limit peak memory.
            drop(ridge);
            let max_objective = objective(&scales, &iterate) * (1.0 + OBJECTIVE_TOLERANCE);
            let try_step = |step_size: f64| {
                let next = (&scales + &step * step_size).mapv(|scale| scale.max(0.0));
                let fitted =
                    fit(&next, &iterate.duals + &duals_step * step_size, &iterate.intercepts)?;
                let accepted =
                    fitted.filter(|(_, iterate)| objective(&next, iterate) <= max_objective);
                Ok::<_, Error>(accepted.map(|fitted| (next, fitted)))
            };
            let accepted_step = iter_step_sizes().map(try_step).find_map(Result::transpose);
            (scales, (ridge, iterate)) = accepted_step.ok_or_else(not_converged)??;
        }
        Err(not_converged())
    }

    /// Kₗα for every kernel.
    fn compute_kernel_products(&self, duals: &Array2<f64>) -> Vec<Array2<f64>> {
        let kernel_products =
            self.gram_matrices.iter().map(|gram| multiply_matrices(gram.view(), duals.view()));
        kernel_products.chain([duals / duals.nrows() as f64]).collect()
    }

    fn combine_kernels(&self, scales: &Array1<f64>) -> Array2<f64> {
        let sample_count = self.response.y.nrows();
        let mut kernel = Array2::from_diag_elem(
            sample_count,
            scales[self.gram_matrices.len()] / sample_count as f64,
        );
        for (gram, &scale) in self.gram_matrices.iter().zip(scales).filter(|entry| *entry.1 > 0.0) {
            kernel.scaled_add(scale, gram);
        }
        kernel
    }
}

fn compute_dual_norms(duals: &Array2<f64>, kernel_products: &[Array2<f64>]) -> Array1<f64> {
    kernel_products
        .iter()
        .map(|kernel_product| compute_frobenius_product(duals, kernel_product).max(0.0).sqrt())
        .collect()
}

struct NewtonStep {
    scales: Array1<f64>,
    /// The first-order change in the duals that the step in `scales` causes.
    duals: Array2<f64>,
}

fn compute_newton_step(
    ridge: &KernelRidge,
    iterate: &RidgeIterate,
    scales: &Array1<f64>,
    gradient: &Array1<f64>,
    kernel_products: Vec<Array2<f64>>,
    progress: &Progress,
) -> Result<NewtonStep> {
    let system = ridge.build_newton_system(iterate);
    // A kernel with scale 0 and a non-negative gradient stays at its bound.
    let free_kernels = kernel_products
        .into_iter()
        .enumerate()
        .filter(|&(l, _)| scales[l] > 0.0 || gradient[l] < 0.0);
    let solve_for_kernel = |(kernel, kernel_product)| {
        let rhs = system.apply_factor_transposed(kernel_product);
        let solution = system.solve(
            rhs.clone(),
            1e-4 * compute_frobenius_product(&rhs, &rhs).sqrt(),
            progress,
        )?;
        Ok((kernel, rhs, solution))
    };
    let solutions: Vec<_> = free_kernels.map(solve_for_kernel).collect::<Result<_>>()?;
    let mut hessian = Array2::zeros((scales.len(), scales.len()));
    for (l, rhs, _) in &solutions {
        for (m, _, solution) in &solutions {
            let half = 0.5 * compute_frobenius_product(rhs, solution);
            hessian[[*l, *m]] += half;
            hessian[[*m, *l]] += half;
        }
    }

    let step = minimise_bounded_quadratic(&hessian, gradient, scales);
    let mut change = Array2::zeros(iterate.duals.dim());
    solutions.iter().for_each(|(l, _, solution)| change.scaled_add(-step[*l], solution));
    Ok(NewtonStep { scales: step, duals: system.apply_factor(change) })
}

/// Minimises gradientᵀd + ½dᵀHd subject to scales + d ≥ 0, by coordinate descent.
fn minimise_bounded_quadratic(
    hessian: &Array2<f64>,
    gradient: &Array1<f64>,
    scales: &Array1<f64>,
) -> Array1<f64> {
    let mut step = Array1::zeros(scales.len());
    for _ in 0..2000 {
        let mut total_change = 0.0;
        let mut step_norm = 0.0;
        for l in (0..scales.len()).filter(|&l| hessian[[l, l]] > 0.0) {
            // Kernels can be nearly collinear; damping keeps the step bounded.
            let damping = 1e-5 * hessian[[l, l]];
            let derivative = gradient[l] + hessian.row(l).dot(&step) + damping * step[l];
            let next = f64::max(step[l] - derivative / (hessian[[l, l]] + damping), -scales[l]);
            (total_change, step_norm) =
                (total_change + (next - step[l]).abs(), step_norm + next.abs());
            step[l] = next;
        }
        if total_change <= 1e-6 * step_norm {
            break;
        }
    }
    step
}
