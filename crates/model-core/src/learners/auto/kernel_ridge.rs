//! Kernel ridge regression base learners, fitted to the regression target or to one-hot class
//! indicators.

use itertools::Itertools;
use ndarray::{Array2, Axis, concatenate};
use rand::seq::index;

use super::base_learner::{BaseLearnerInput, FittedBaseLearner};
use crate::Result;
use crate::engines::kernel::{
    DualCoefficients, GaussianKernelModel, ScaledPoints, apply_gaussian_kernel,
};
use crate::engines::linear::LinearModel;
use crate::engines::scaling::{KernelScaling, StandardScaler};
use crate::learners::column_predictor::Estimator;
use crate::model_selection::tuning::{EarlyStopping, Split, stack_rows};
use crate::numeric::algebra::{multiply_matrices, solve_positive_definite};

/// Larger cohorts are randomly subsampled to this size, because fitting time is cubic in the sample
/// count.
pub(super) const MAX_POINTS: usize = 3000;
/// Ridge penalties, as multiples of the kernel's variance.
const PENALTIES: [f64; 6] = [30.0, 6.0, 1.25, 0.25, 0.05, 0.01];

/// The training samples that a base learner is fitted on.
struct Basis {
    /// Sample indices, in ascending order.
    samples: Vec<usize>,
    points: ScaledPoints,
    means: Vec<f64>,
    /// The mean squared distance from the centroid.
    variance: f64,
}

/// The solution at the penalty selected by inner cross-validation.
struct TunedRidge {
    coefficients: DualCoefficients,
    out_of_fold: Array2<f64>,
}

impl BaseLearnerInput<'_> {
    pub(super) fn fit_ridge(&self) -> Result<FittedBaseLearner> {
        let Basis { samples, points, means, variance } = self.sample_basis(true);
        let kernel = points.compute_products(&self.rows, &self.progress)?;
        let TunedRidge { coefficients: DualCoefficients { weights, intercepts }, out_of_fold } =
            self.tune_penalty(&kernel, &samples, variance)?;
        let sums = weights
            .columns()
            .into_iter()
            .map(|dual_coefficients| points.compute_weighted_sum(dual_coefficients.to_vec()));
        let coefficients = stack_rows(sums, means.len());
        let estimator = Estimator::Linear(LinearModel { intercepts, coefficients, means });
        Ok(FittedBaseLearner { estimator, out_of_fold })
    }

    /// The kernel equals 1/e at the mean squared distance between samples. Columns are unscaled, so
    /// abundant taxa dominate; this complements the other base learners, which emphasise rare taxa.
    pub(super) fn fit_gaussian(&self) -> Result<FittedBaseLearner> {
        let Basis { samples, points, means, variance } = self.sample_basis(false);
        let mut kernel = points.compute_products(&self.rows, &self.progress)?;
        let gamma = 0.5 / variance;
        apply_gaussian_kernel(&mut kernel, &self.rows, &points, gamma);
        let mean = kernel.iter().copied().map(f64::from).sum::<f64>() / kernel.len() as f64;
        let TunedRidge { coefficients, out_of_fold } =
            self.tune_penalty(&kernel, &samples, (1.0 - mean).max(0.01))?;
        let gaussian = GaussianKernelModel::new(&points, gamma, coefficients, &means);
        Ok(FittedBaseLearner { estimator: Estimator::Gaussian(Box::new(gaussian)), out_of_fold })
    }

    fn sample_basis(&self, is_scaled: bool) -> Basis {
        let sample_count = self.rows.row_count();
        let samples =
            index::sample(&mut self.seed.to_rng(), sample_count, sample_count.min(MAX_POINTS))
                .into_iter()
                .sorted()
                .collect_vec();
        let rows = self.rows.select_rows(&samples);
        let scaler = StandardScaler::fit(&rows);
        let KernelScaling { weights, variance } = scaler.compute_kernel_scaling(
            &self.abundance_columns,
            self.covariate_columns.clone(),
            is_scaled,
        );
        Basis { samples, points: ScaledPoints::new(rows, weights), means: scaler.means, variance }
    }

    /// `kernel` has one row per sample and one column per element of `basis`.
    fn tune_penalty(
        &self,
        kernel: &Array2<f32>,
        basis: &[usize],
        variance: f64,
    ) -> Result<TunedRidge> {
        let folds = self.folds;
        let outcomes = self.target.to_matrix();
        let kernel_block = |rows: &[usize], points: &[usize]| {
            Array2::from_shape_fn((rows.len(), points.len()), |(i, j)| {
                f64::from(kernel[(rows[i], points[j])])
            })
        };
        let solve = |points: &[usize], step: usize| {
            let samples = points.iter().map(|&point| basis[point]).collect_vec();
            solve_ridge(
                kernel_block(&samples, points),
                PENALTIES[step] * variance,
                outcomes.select(Axis(0), &samples),
            )
        };
        let evaluate_fold = |points: &mut Vec<usize>, split: &Split, step| {
            let DualCoefficients { weights, intercepts } = solve(points, step);
            Ok(folds.evaluate_squared_error(
                split,
                multiply_matrices(kernel_block(&split.test, points).view(), weights.view())
                    + intercepts,
            ))
        };
        let training_points = |split: &Split| {
            basis.iter().positions(|sample| split.train.binary_search(sample).is_ok()).collect()
        };
        let early_stopping =
            EarlyStopping { max_steps: PENALTIES.len(), patience: 1, min_improvement: 0.0 };
        let tuning_result = folds.tune(
            folds.splits.iter().map(training_points).collect(),
            early_stopping,
            evaluate_fold,
            &self.progress,
        )?;
        let coefficients = solve(&(0..basis.len()).collect_vec(), tuning_result.step);
        Ok(TunedRidge { coefficients, out_of_fold: tuning_result.held_out })
    }
}

/// The intercepts are unpenalised, so `kernel` needs no centring. If rounding error makes it
/// indefinite, the samples are nearly identical, and the solution predicts the mean of
/// `outcomes`.
fn solve_ridge(mut kernel: Array2<f64>, penalty: f64, outcomes: Array2<f64>) -> DualCoefficients {
    let (sample_count, output_count) = outcomes.dim();
    kernel.diag_mut().mapv_inplace(|value| value + penalty);
    let means = outcomes.sum_axis(Axis(0)) / sample_count.max(1) as f64;
    let right_hand_side = concatenate![Axis(1), outcomes - &means, Array2::ones((sample_count, 1))];
    let Some(solution) =
        solve_positive_definite(&kernel, &right_hand_side).filter(|_| sample_count > 0)
    else {
        return DualCoefficients {
            weights: Array2::zeros((sample_count, output_count)),
            intercepts: means,
        };
    };
    let (outcome_solution, ones_solution) = solution.view().split_at(Axis(1), output_count);
    let intercept_shifts = outcome_solution.sum_axis(Axis(0)) / ones_solution.sum();
    let weights =
        (&outcome_solution - &ones_solution * &intercept_shifts).as_standard_layout().into_owned();
    DualCoefficients { weights, intercepts: means + intercept_shifts }
}
