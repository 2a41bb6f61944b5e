//! Ridge, lasso and elastic net regression, on standardised columns.

use ndarray::ArrayView1;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::column_predictor::Estimator;
use super::columns::TrainingMatrix;
use super::details::{Equation, FitDetails, LinearDetails};
use super::input_options::{InputKind, Transform};
use super::learner::{FitResult, Learner};
use super::size::TrainingSetSize;
use crate::data::target::Target;
use crate::data::training_set::TrainingSet;
use crate::data::tree::TreeRequirement;
use crate::engines::linear::{Design, ElasticNet};
use crate::error::ensure_in_range;
use crate::model_selection::tuning::{
    EarlyStopping, INNER_FOLD_COUNT, InnerFolds, Split, TuningResult, stack_rows,
};
use crate::numeric::random::Seed;
use crate::numeric::sparse::SparseRows;
use crate::{Error, Progress, Result};

const ALPHAS: [f64; 3] = [0.1, 0.5, 0.9];
/// The ratio of consecutive λ values on the path.
const PATH_RATIO: f64 = 0.8;
const MIN_LAMBDA: f64 = 1e-12;
const EARLY_STOPPING: EarlyStopping =
    EarlyStopping { max_steps: 60, patience: 5, min_improvement: 1e-4 };
const PATH_TOLERANCE: f64 = 1e-6;
const FINAL_TOLERANCE: f64 = 1e-12;

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
#[schema(as = ElasticNet)]
pub struct ElasticNetParams {
    /// The L1 ratio: 0 is ridge and 1 is lasso. When absent, inner cross-validation selects 0.1,
    /// 0.5 or 0.9.
    #[schema(minimum = 0, maximum = 1)]
    pub alpha: Option<f64>,
    /// The regularisation strength, on glmnet's scale. When absent, inner cross-validation selects
    /// it.
    pub lambda: Option<f64>,
    pub inputs: InputKind,
    pub transform: Transform,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
#[schema(as = RidgeOrLasso)]
pub struct RidgeOrLassoParams {
    /// The regularisation strength, on glmnet's scale. When absent, inner cross-validation selects
    /// it.
    pub lambda: Option<f64>,
    pub inputs: InputKind,
    pub transform: Transform,
}

struct TunedPenalty {
    alpha: f64,
    lambda: f64,
    tuning_result: TuningResult,
}

impl RidgeOrLassoParams {
    pub(super) fn with_alpha(&self, alpha: f64) -> ElasticNetParams {
        let Self { lambda, inputs, transform } = *self;
        ElasticNetParams { alpha: Some(alpha), lambda, inputs, transform }
    }
}

impl Learner for ElasticNetParams {
    fn get_tree_requirement(&self) -> TreeRequirement {
        self.inputs.get_tree_requirement()
    }

    fn validate(&self, _: &Target, _: usize) -> Result<()> {
        ensure_in_range("method.alpha", self.alpha.unwrap_or(0.0), 0.0..=1.0)?;
        match self.lambda {
            Some(lambda) if lambda < MIN_LAMBDA => Err(Error::invalid(format!(
                "`method.lambda` is {lambda}; it must be at least {MIN_LAMBDA:e}"
            ))),
            _ => Ok(()),
        }
    }

    fn estimate_memory_bytes(&self, size: TrainingSetSize) -> f64 {
        let size = self.inputs.adjust_size(size);
        28.0 * size.sample_count * size.feature_count + 32.0 * size.nonzero_count
    }

    fn fit(
        &self,
        training_set: &TrainingSet,
        seed: Seed,
        progress: &Progress,
    ) -> Result<FitResult> {
        let matrix = TrainingMatrix::new_with_dense_limit(training_set, self.inputs)?;
        let rows = matrix.transform_rows(self.transform.into());
        let design = Design::new(&rows, training_set.covariates.ncols(), &training_set.target);
        let (alpha, lambda, out_of_fold) = match (self.alpha, self.lambda) {
            (Some(alpha), Some(lambda)) if !training_set.needs_held_out => (alpha, lambda, None),
            _ => {
                let TunedPenalty { alpha, lambda, tuning_result } = self.tune_hyperparameters(
                    training_set,
                    &rows,
                    &design,
                    seed,
                    &progress.create_subtask(0.8),
                )?;
                (alpha, lambda, Some(tuning_result.held_out))
            }
        };
        let mut solver = ElasticNet::new(&design, alpha);
        follow_path(&mut solver, lambda, FINAL_TOLERANCE, progress)?;
        progress.advance(0.2)?;

        let linear = solver.to_model();
        let decoder = design.response.decoder.clone();
        let names = matrix.columns.build_names(training_set);
        let build_equation = |(score_index, coefficients): (usize, ArrayView1<f64>)| Equation {
            class: decoder
                .scored_classes()
                .get(score_index)
                .map(|&class| training_set.classes[class].clone()),
            intercept: linear.intercepts[score_index] + decoder.offset(),
            coefficients: (names.iter().cloned().zip(coefficients.iter().copied()))
                .filter(|term| term.1 != 0.0)
                .collect(),
        };
        let equations = linear.coefficients.outer_iter().enumerate().map(build_equation).collect();
        Ok(FitResult {
            predictor: Estimator::Linear(linear)
                .into_predictor(matrix.columns, self.transform.into(), decoder.score_count())
                .with_decoder(decoder)
                .into(),
            details: FitDetails::Linear(LinearDetails { alpha, lambda, equations }),
            out_of_fold,
        })
    }
}

impl ElasticNetParams {
    /// Returns the α and λ with the lowest validation loss.
    fn tune_hyperparameters(
        &self,
        training_set: &TrainingSet,
        rows: &SparseRows<f32>,
        full_design: &Design,
        seed: Seed,
        progress: &Progress,
    ) -> Result<TunedPenalty> {
        let folds =
            InnerFolds::new(&training_set.target, &training_set.groups, INNER_FOLD_COUNT, seed)
                .require_splits()?;
        let build_design = |split: &Split| {
            Design::new(
                &rows.select_rows(&split.train),
                training_set.covariates.ncols(),
                &training_set.target.select_samples(&split.train),
            )
        };
        let designs = folds.map_splits(|_, split| Ok(build_design(split)))?;
        let alphas = self.alpha.as_ref().map_or(&ALPHAS[..], std::slice::from_ref);
        let tune_lambda = |&alpha: &f64| {
            let initial_lambda = self
                .lambda
                .unwrap_or_else(|| ElasticNet::new(full_design, alpha).lambda().max(MIN_LAMBDA));
            let lambda_at_step = |step: usize| initial_lambda * PATH_RATIO.powi(step as i32);
            let evaluate_fold =
                |(solver, design): &mut (ElasticNet, &Design), split: &Split, step| {
                    follow_path(solver, lambda_at_step(step), PATH_TOLERANCE, progress)?;
                    let scores = solver.to_model().compute_sparse_scores(rows, &split.test);
                    let decoder = &design.response.decoder;
                    Ok(folds.evaluate_deviance(
                        split,
                        decoder,
                        stack_rows(scores, decoder.score_count()),
                    ))
                };
            let solvers = designs.iter().map(|design| (ElasticNet::new(design, alpha), design));
            let early_stopping =
                if self.lambda.is_some() { EarlyStopping::exhaustive(1) } else { EARLY_STOPPING };
            let tuning_result = folds.tune(
                solvers.collect(),
                early_stopping,
                evaluate_fold,
                &progress.create_subtask(1.0 / alphas.len() as f64),
            )?;
            Ok(TunedPenalty { alpha, lambda: lambda_at_step(tuning_result.step), tuning_result })
        };
        let results: Vec<_> = alphas.iter().map(tune_lambda).collect::<Result<_>>()?;
        let best = results
            .into_iter()
            .min_by(|a, b| a.tuning_result.loss.total_cmp(&b.tuning_result.loss));
        Ok(best.expect("`alphas` is not empty"))
    }
}

/// Follows the regularisation path down to `lambda` in small steps, each warm-started from the
/// previous one.
fn follow_path(
    solver: &mut ElasticNet,
    lambda: f64,
    tolerance: f64,
    progress: &Progress,
) -> Result<()> {
    while solver.lambda() * PATH_RATIO * PATH_RATIO > lambda {
        solver.solve_at(solver.lambda() * PATH_RATIO, PATH_TOLERANCE, progress)?;
    }
    solver.solve_at(lambda, tolerance, progress)
}
