//! The regularisation path, and the selection of λ by inner cross-validation.

use ndarray::Array2;

use super::centred::{CentredKernel, FittedKernel};
use super::solver::{MultiKernelProblem, MultiKernelSolution, StoppingCriteria};
use crate::data::target::Target;
use crate::metrics::loss::Response;
use crate::model_selection::tuning::{EarlyStopping, InnerFolds, Split};
use crate::numeric::algebra::multiply_matrices;
use crate::numeric::parallel::try_map_parallel;
use crate::{Progress, Result};

/// Ratio between consecutive λ values. The first is `PATH_RATIO * lambda_max`, where `lambda_max`
/// is the smallest λ at which all blocks are zero.
const PATH_RATIO: f64 = 0.8;
const EARLY_STOPPING: EarlyStopping =
    EarlyStopping { max_steps: 30, patience: 3, min_improvement: 1e-3 };
const PATH_TOLERANCE: f64 = 1e-3;
const FINAL_TOLERANCE: f64 = 1e-7;

/// Maps a kernel index and two lists of samples to their uncentred similarities.
pub type SimilarityFn<'a> = &'a (dyn Fn(usize, &[usize], &[usize]) -> Array2<f64> + Sync);

#[derive(Clone, Copy)]
pub struct LambdaTuner<'a> {
    pub similarities: SimilarityFn<'a>,
    pub kernel_count: usize,
    pub target: &'a Target,
    pub max_iterations: usize,
}

/// The state of a warm-started solver on the regularisation path.
pub struct RegularisationPath {
    pub problem: MultiKernelProblem,
    pub solution: MultiKernelSolution,
    /// The λ of `solution`.
    pub lambda: f64,
    pub lambda_max: f64,
    max_iterations: usize,
}

/// A regularisation path, with one value derived from each of its kernels.
pub struct PathWithKernels<T> {
    pub path: RegularisationPath,
    pub kernels: Vec<T>,
}

pub struct LambdaSelection {
    /// λ / `lambda_max` at the lowest validation loss.
    pub lambda_ratio: f64,
    pub out_of_fold: Array2<f64>,
}

impl LambdaTuner<'_> {
    /// Returns the path at `lambda_max` for `samples`, and the result of `map_kernel` for each
    /// kernel.
    pub fn start_path<T: Send>(
        &self,
        samples: &[usize],
        map_kernel: impl Fn(usize, CentredKernel) -> T + Sync,
        progress: &Progress,
    ) -> Result<PathWithKernels<T>> {
        let build_kernel = |index: usize| {
            progress.check_cancelled()?;
            let FittedKernel { kernel, gram } =
                CentredKernel::fit((self.similarities)(index, samples, samples))?;
            progress.advance(1.0 / self.kernel_count as f64)?;
            Ok((gram, map_kernel(index, kernel)))
        };
        let (grams, mapped_kernels) =
            try_map_parallel(0..self.kernel_count, build_kernel)?.into_iter().unzip();
        let problem = MultiKernelProblem {
            gram_matrices: grams,
            response: Response::new(&self.target.select_samples(samples)),
        };
        let solution = problem.compute_null_solution();
        let lambda = solution.compute_max_dual_norm();
        let max_iterations = self.max_iterations;
        let path =
            RegularisationPath { problem, solution, lambda, lambda_max: lambda, max_iterations };
        Ok(PathWithKernels { path, kernels: mapped_kernels })
    }

    /// Selects λ by inner cross-validation. With `fixed_lambda`, only `out_of_fold` is meaningful.
    /// Each fold builds its kernels from its training samples.
    pub fn select_lambda_ratio(
        &self,
        folds: &InnerFolds,
        fixed_lambda: Option<f64>,
        progress: &Progress,
    ) -> Result<LambdaSelection> {
        let build_progress = progress.create_subtask(0.5 / folds.splits.len() as f64);
        let start_fold = |_, Split { train, test }: &Split| {
            let extend = |index, kernel: CentredKernel| {
                kernel.transform((self.similarities)(index, test, train))
            };
            self.start_path(train, extend, &build_progress)
        };
        let evaluate_fold = |state: &mut PathWithKernels<Array2<f64>>, split: &Split, _| {
            let PathWithKernels { path, kernels: test_kernels } = state;
            path.follow_path_to(
                fixed_lambda.unwrap_or(path.lambda * PATH_RATIO),
                PATH_TOLERANCE,
                progress,
            )?;
            let MultiKernelSolution { scales, duals, intercepts, .. } = &path.solution;
            let mut scores = Array2::zeros((split.test.len(), intercepts.len())) + intercepts;
            for (test_kernel, &scale) in test_kernels.iter().zip(scales) {
                scores.scaled_add(scale, &multiply_matrices(test_kernel.view(), duals.view()));
            }
            Ok(folds.evaluate_deviance(split, &path.problem.response.decoder, scores))
        };
        let early_stopping =
            if fixed_lambda.is_some() { EarlyStopping::exhaustive(1) } else { EARLY_STOPPING };
        let tuning_result = folds.tune(
            folds.map_splits(start_fold)?,
            early_stopping,
            evaluate_fold,
            &progress.create_subtask(0.5),
        )?;
        Ok(LambdaSelection {
            lambda_ratio: PATH_RATIO.powi(tuning_result.step as i32 + 1),
            out_of_fold: tuning_result.held_out,
        })
    }
}

impl RegularisationPath {
    /// Follows the path down to `lambda`, and solves there to `FINAL_TOLERANCE`.
    pub fn solve_final(&mut self, lambda: f64, progress: &Progress) -> Result<()> {
        self.follow_path_to(lambda, FINAL_TOLERANCE, progress)
    }

    fn follow_path_to(&mut self, lambda: f64, tolerance: f64, progress: &Progress) -> Result<()> {
        while self.lambda * PATH_RATIO * PATH_RATIO > lambda {
            self.solve_at(self.lambda * PATH_RATIO * PATH_RATIO, PATH_TOLERANCE, progress)?;
        }
        self.solve_at(lambda, tolerance, progress)
    }

    fn solve_at(&mut self, lambda: f64, tolerance: f64, progress: &Progress) -> Result<()> {
        let stopping = StoppingCriteria { tolerance, max_iterations: self.max_iterations };
        self.solution = self.problem.solve(lambda, &self.solution, stopping, progress)?;
        self.lambda = lambda;
        Ok(())
    }
}
