//! The elastic net along a path of λ (Friedman, Hastie and Tibshirani 2010). On standardised
//! columns it minimises
//!
//! ```text
//! loss / n + λ (α ‖β‖₁ + (1 − α) ‖β‖² / 2)
//! ```
//!
//! As in glmnet, the ridge term of a squared loss is divided by the outcome's standard deviation,
//! so that α is independent of the outcome's unit.

use itertools::Itertools;
use ndarray::{Array1, Array2, ArrayView1, Axis};

use super::coordinate_descent::{
    Convergence, Coordinate, Penalty, QuadraticApproximation, compute_dot_product,
    get_column_values,
};
use super::model::LinearModel;
use crate::data::target::Target;
use crate::engines::scaling::StandardScaler;
use crate::metrics::loss::Response;
use crate::numeric::simd::run_vectorised;
use crate::numeric::sparse::SparseRows;
use crate::{Error, ErrorKind, Progress, Result};

const MAX_PASSES: usize = 100_000;
/// Lower bound on a sample's IRLS weight. It limits the Newton step when a probability is near 0 or
/// 1.
const MIN_CURVATURE: f64 = 1e-5;
/// No finite λ zeroes the ridge coefficients, so, as in glmnet, λ_max is computed with α at least
/// this value.
const MIN_ALPHA: f64 = 1e-3;

/// Standardised training samples and their outcome.
pub struct Design {
    scaling: StandardScaler,
    /// The design matrix, transposed: one row per predictor column.
    columns: Array2<f32>,
    pub response: Response,
    /// Residuals are divided by this value to keep them within the range of `f32`.
    target_scale: f64,
    null_loss: f64,
}

/// A warm-started solver along a decreasing λ path. All coefficients start at 0.
pub struct ElasticNet<'a> {
    design: &'a Design,
    alpha: f64,
    lambda: f64,
    /// `intercepts` and `coefficients` have one row per score. Coefficients are standardised, in
    /// units of the design's `target_scale`.
    intercepts: Array1<f64>,
    coefficients: Array2<f64>,
    /// The absolute loss gradient with respect to each coefficient, at the last solution.
    gradient_magnitudes: Array2<f64>,
    /// One row per sample.
    scores: Array2<f64>,
    coordinate_cache: Vec<Option<Coordinate>>,
}

impl Design {
    /// `target` must not be constant. The last `covariate_count` columns are penalised less.
    pub fn new(samples: &SparseRows<f32>, covariate_count: usize, target: &Target) -> Self {
        let scaling = StandardScaler::fit(samples).upweight_covariates(covariate_count);
        let response = Response::new(target);
        let columns =
            scaling.transform_to_dense(samples).reversed_axes().as_standard_layout().into_owned();
        let null_scores = Array2::zeros(response.y.dim()) + response.compute_null_intercepts();
        let null_loss = response.compute_loss(&null_scores) / target.sample_count() as f64;
        Self {
            scaling,
            columns,
            target_scale: response.compute_target_scale(),
            response,
            null_loss,
        }
    }

    fn divide_by_sample_count(&self, values: ArrayView1<f64>, target_scale: f64) -> Vec<f32> {
        values.iter().map(|value| (value / (target_scale * values.len() as f64)) as f32).collect()
    }
}

impl<'a> ElasticNet<'a> {
    pub fn new(design: &'a Design, alpha: f64) -> Self {
        let intercepts = design.response.compute_null_intercepts();
        let coefficients = Array2::zeros((intercepts.len(), design.columns.nrows()));
        let scores = Array2::zeros(design.response.y.dim()) + &intercepts;
        let intercepts = intercepts / design.target_scale;
        let gradient_magnitudes = coefficients.clone();
        let coordinate_cache = vec![None; design.columns.nrows()];
        let mut solver = Self {
            design,
            alpha,
            lambda: 0.0,
            intercepts,
            coefficients,
            gradient_magnitudes,
            scores,
            coordinate_cache,
        };
        solver.update_gradient_magnitudes();
        let max_gradient =
            solver.gradient_magnitudes.fold(0.0, |max: f64, &magnitude| max.max(magnitude));
        Self { lambda: design.target_scale * max_gradient / alpha.max(MIN_ALPHA), ..solver }
    }

    /// The current λ. Initially λ_max, the smallest λ at which every coefficient is 0.
    pub fn lambda(&self) -> f64 {
        self.lambda
    }

    /// Solves at `lambda`, which should be close to the current λ. `tolerance` is glmnet's
    /// `thresh`.
    pub fn solve_at(&mut self, lambda: f64, tolerance: f64, progress: &Progress) -> Result<()> {
        let Design { target_scale, null_loss, .. } = *self.design;
        let penalty = Penalty {
            lasso: lambda / target_scale * self.alpha,
            ridge: lambda / target_scale * (1.0 - self.alpha),
        };
        let mut convergence = Convergence {
            tolerance: tolerance * 2.0 * null_loss / (target_scale * target_scale),
            remaining_passes: MAX_PASSES,
        };
        // The sequential strong rule (Tibshirani et al. 2012) screens the coefficients. Later
        // iterations add any that violate the KKT conditions.
        let mut screening_threshold =
            2.0 * penalty.lasso - self.alpha * self.lambda.max(lambda) / target_scale;
        let mut is_eligible = self.coefficients.mapv(|coefficient| coefficient != 0.0);
        for iteration in 0.. {
            let was_eligible = is_eligible.clone();
            is_eligible.zip_mut_with(&self.gradient_magnitudes, |flag, &magnitude| {
                *flag |= magnitude > screening_threshold.max(0.0)
            });
            if iteration > 0 && is_eligible == was_eligible {
                break;
            }
            let list_eligible_columns =
                |row: ArrayView1<bool>| row.iter().positions(|&flag| flag).collect_vec();
            let eligible = is_eligible.outer_iter().map(list_eligible_columns).collect_vec();
            while self.run_newton_step(&eligible, penalty, &mut convergence, progress)? {
                if convergence.remaining_passes == 0 {
                    let cause = format!("the elastic net did not converge at λ = {lambda}");
                    return Err(Error::new(ErrorKind::NotConverged, cause));
                }
            }
            self.update_gradient_magnitudes();
            screening_threshold = penalty.lasso;
        }
        self.lambda = lambda;
        Ok(())
    }

    /// Returns the model on the unstandardised column scale.
    pub fn to_model(&self) -> LinearModel {
        let Design { scaling: StandardScaler { means, factors }, target_scale, .. } = self.design;
        let coefficients = &self.coefficients * &ArrayView1::from(factors) * *target_scale;
        let intercepts =
            &self.intercepts * *target_scale - coefficients.dot(&ArrayView1::from(means));
        LinearModel { intercepts, coefficients, means: means.clone() }
    }

    /// Takes one Newton step per score, with the other scores fixed. Returns whether another step
    /// is needed.
    fn run_newton_step(
        &mut self,
        eligible: &[Vec<usize>],
        penalty: Penalty,
        convergence: &mut Convergence,
        progress: &Progress,
    ) -> Result<bool> {
        let design = self.design;
        let mut max_change = 0.0;
        let Design { columns, response, target_scale, .. } = design;
        // The quadratic approximation of a squared loss is exact, and its weights are constant.
        let is_exact = response.get_max_newton_step().is_infinite();
        for (score_index, eligible) in eligible.iter().enumerate() {
            if !is_exact {
                eligible.iter().for_each(|&column| self.coordinate_cache[column] = None);
            }
            let means = response.compute_means(self.scores.clone());
            let means = means.column(score_index).insert_axis(Axis(1)).to_owned();
            let curvatures = response.compute_variances(&means).mapv_into(|w| w.max(MIN_CURVATURE));
            let residuals = &response.y.column(score_index) - &means.column(0);
            let mut quadratic = QuadraticApproximation {
                columns,
                weights: design.divide_by_sample_count(curvatures.column(0), 1.0),
                residuals: design.divide_by_sample_count(residuals.view(), *target_scale),
                penalty,
                coordinate_cache: &mut self.coordinate_cache,
            };
            let mut intercept = self.intercepts[score_index];
            let mut new_coefficients = self.coefficients.row(score_index).to_vec();
            let change = quadratic.minimise(
                eligible,
                &mut intercept,
                &mut new_coefficients,
                convergence,
                progress,
            )?;
            max_change = change.max(max_change);
            self.apply_damped_step(score_index, intercept, Array1::from(new_coefficients));
        }
        Ok(!is_exact && max_change >= convergence.tolerance || convergence.remaining_passes == 0)
    }

    /// Moves one score's parameters toward `intercept` and `coefficients`, damped so that no score
    /// changes by more than four times the loss's maximum Newton step.
    fn apply_damped_step(&mut self, score_index: usize, intercept: f64, coefficients: Array1<f64>) {
        let Design { columns, response, target_scale, .. } = self.design;
        let intercept_step = intercept - self.intercepts[score_index];
        let steps = coefficients - self.coefficients.row(score_index);
        let mut score_changes = vec![intercept_step; self.scores.nrows()];
        run_vectorised(
            #[inline(always)]
            || {
                for (column, &step) in steps.iter().enumerate().filter(|entry| *entry.1 != 0.0) {
                    let column_values = get_column_values(columns, column);
                    score_changes
                        .iter_mut()
                        .zip(column_values)
                        .for_each(|(sum, &x)| *sum += step * f64::from(x));
                }
            },
        );
        let max_score_change = score_changes.iter().fold(0.0, |max: f64, x| max.max(x.abs()));
        let step_size = (4.0 * response.get_max_newton_step() / max_score_change).min(1.0);
        self.intercepts[score_index] += step_size * intercept_step;
        self.coefficients.row_mut(score_index).scaled_add(step_size, &steps);
        self.scores
            .column_mut(score_index)
            .scaled_add(step_size * target_scale, &Array1::from(score_changes));
    }

    fn update_gradient_magnitudes(&mut self) {
        let design = self.design;
        let response = &self.design.response;
        let residuals = &response.y - &response.compute_means(self.scores.clone());
        let residuals = residuals
            .columns()
            .into_iter()
            .map(|r| design.divide_by_sample_count(r, design.target_scale));
        let residuals = residuals.collect_vec();
        run_vectorised(
            #[inline(always)]
            || {
                for column in 0..design.columns.nrows() {
                    for (score_index, residuals) in residuals.iter().enumerate() {
                        self.gradient_magnitudes[(score_index, column)] = compute_dot_product(
                            get_column_values(&design.columns, column),
                            residuals,
                        )
                        .abs();
                    }
                }
            },
        );
    }
}
