//! A support vector machine with a Gaussian kernel on scaled columns. Multiclass targets use
//! one-vs-rest.

use ndarray::{Array1, Array2, ArrayView2, Axis};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::column_predictor::Estimator;
use super::columns::TrainingMatrix;
use super::details::{FitDetails, SvmDetails};
use super::input_options::{InputKind, Transform};
use super::learner::{FitResult, Learner};
use super::size::TrainingSetSize;
use crate::data::target::Target;
use crate::data::task::Task;
use crate::data::training_set::TrainingSet;
use crate::data::tree::TreeRequirement;
use crate::engines::kernel::{
    DualCoefficients, GaussianKernelModel, ScaledPoints, apply_gaussian_kernel,
};
use crate::engines::scaling::{KernelScaling, StandardScaler};
use crate::engines::svm::{MAX_SAMPLES, Solution, Svm};
use crate::error::ensure_in_range;
use crate::model_selection::tuning::{EarlyStopping, INNER_FOLD_COUNT, InnerFolds, Split};
use crate::numeric::parallel::try_map_parallel;
use crate::numeric::random::Seed;
use crate::{Error, Progress, Result};

const COSTS: [f64; 5] = [0.25, 1.0, 4.0, 16.0, 64.0];
/// ε of the ε-insensitive regression loss, in standard deviations of the target.
const EPSILON: f64 = 0.1;

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct SupportVectorMachine {
    /// The penalty parameter C. When absent, inner cross-validation selects among the powers of 4
    /// from 0.25 to 64.
    #[schema(minimum = 0.001, maximum = 10000)]
    pub cost: Option<f64>,
    /// s in the kernel exp(−‖u − v‖² / s²). When absent, s² is the mean of ‖u − v‖².
    #[schema(minimum = 0.001, maximum = 100000)]
    pub kernel_scale: Option<f64>,
    pub inputs: InputKind,
    pub transform: Transform,
}

impl Learner for SupportVectorMachine {
    fn get_tree_requirement(&self) -> TreeRequirement {
        self.inputs.get_tree_requirement()
    }

    fn validate(&self, target: &Target, _: usize) -> Result<()> {
        ensure_in_range("method.cost", self.cost.unwrap_or(1.0), 1e-3..=1e4)?;
        ensure_in_range("method.kernel_scale", self.kernel_scale.unwrap_or(1.0), 1e-3..=1e5)?;
        match target.sample_count() {
            ..=MAX_SAMPLES => Ok(()),
            sample_count => Err(Error::limit(format!(
                "a support vector machine supports at most {MAX_SAMPLES} samples, found {sample_count}"
            ))),
        }
    }

    fn estimate_memory_bytes(&self, size: TrainingSetSize) -> f64 {
        8.0 * size.sample_count.powi(2) + 80.0 * self.inputs.adjust_size(size).nonzero_count
    }

    fn fit(
        &self,
        training_set: &TrainingSet,
        seed: Seed,
        progress: &Progress,
    ) -> Result<FitResult> {
        let matrix = TrainingMatrix::new(training_set, self.inputs)?;
        let rows = matrix.transform_rows(self.transform.into());
        let scaler = StandardScaler::fit(&rows);
        let abundance_count = matrix.columns.abundance_count;
        let abundance_columns = Vec::from_iter(0..abundance_count);
        let covariate_columns = abundance_count..rows.column_count();
        let KernelScaling { weights, variance } =
            scaler.compute_kernel_scaling(&abundance_columns, covariate_columns, true);
        let kernel_scale = self.kernel_scale.unwrap_or((2.0 * variance).sqrt());
        let points = ScaledPoints::new(rows.clone(), weights);
        let mut kernel = points.compute_products(&rows, progress)?;
        let gamma = kernel_scale.powi(-2);
        apply_gaussian_kernel(&mut kernel, &rows, &points, gamma);
        progress.advance(0.1)?;

        let costs = self.cost.as_ref().map_or(&COSTS[..], std::slice::from_ref);
        let folds =
            InnerFolds::new(&training_set.target, &training_set.groups, INNER_FOLD_COUNT, seed)
                .require_splits()?;
        let evaluate_fold = |_: &mut (), split: &Split, step: usize| {
            let DualCoefficients { weights, intercepts } = fit_dual_coefficients(
                kernel.view(),
                costs[step],
                &training_set.target,
                &split.train,
                progress,
            )?;
            let similarities = kernel.select(Axis(0), &split.test).mapv(f64::from);
            Ok(folds.evaluate_squared_error(split, similarities.dot(&weights) + intercepts))
        };
        let early_stopping =
            EarlyStopping { max_steps: costs.len(), patience: 2, min_improvement: 1e-3 };
        let tuning_result = folds.tune(
            vec![(); folds.splits.len()],
            early_stopping,
            evaluate_fold,
            &progress.create_subtask(0.8),
        )?;

        let cost = costs[tuning_result.step];
        let all_indices = Vec::from_iter(0..rows.row_count());
        let coefficients = fit_dual_coefficients(
            kernel.view(),
            cost,
            &training_set.target,
            &all_indices,
            progress,
        )?;
        progress.advance(0.1)?;
        let model = GaussianKernelModel::new(&points, gamma, coefficients, &scaler.means);
        let min_prediction = match training_set.target.task() {
            Task::Counts => 0.0,
            Task::Classification | Task::Regression => f64::MIN,
        };
        Ok(FitResult {
            details: FitDetails::Svm(SvmDetails {
                cost,
                kernel_scale,
                n_support_vectors: model.point_count(),
            }),
            predictor: Estimator::Gaussian(Box::new(model))
                .into_predictor(
                    matrix.columns,
                    self.transform.into(),
                    training_set.target.output_count(),
                )
                .with_score_bounds([min_prediction, f64::MAX])
                .into(),
            out_of_fold: Some(tuning_result.held_out),
        })
    }
}

/// One output is `offset` + `scale` × the score of `solution`.
struct ScaledSolution {
    solution: Solution,
    offset: f64,
    scale: f64,
}

/// Returns weights and intercepts that predict the regression value or, per class, a score that is
/// 0 and 1 at the two margin boundaries.
fn fit_dual_coefficients(
    kernel: ArrayView2<f32>,
    cost: f64,
    target: &Target,
    training_indices: &[usize],
    progress: &Progress,
) -> Result<DualCoefficients> {
    let svm = Svm { kernel, cost };
    let fit_one_vs_rest = |class| {
        let is_positive = |i| target.get_value(i, class) == 1.0;
        let solution = svm.fit_classifier(training_indices, is_positive, progress)?;
        Ok(ScaledSolution { solution, offset: 0.5, scale: 0.5 })
    };
    let outputs: Vec<ScaledSolution> = match target {
        Target::Classes { class_count: 2, .. } => {
            let positive = fit_one_vs_rest(1)?;
            let solution = positive.solution.clone();
            vec![ScaledSolution { solution, scale: -positive.scale, ..positive }, positive]
        }
        Target::Classes { class_count, .. } => try_map_parallel(0..*class_count, fit_one_vs_rest)?,
        Target::Values(y) | Target::Counts(y) => {
            let training_values: Array1<f64> = training_indices.iter().map(|&i| y[i]).collect();
            let mean = training_values.sum() / training_values.len() as f64;
            let std_dev = training_values.std(0.0);
            let standardise = |i: usize| (y[i] - mean) / std_dev;
            let solution = svm.fit_regressor(training_indices, standardise, EPSILON, progress)?;
            vec![ScaledSolution { solution, offset: mean, scale: std_dev }]
        }
    };
    let weight = |(i, k): (usize, usize)| outputs[k].solution.weights[i] * outputs[k].scale;
    let intercept = |output: &ScaledSolution| output.offset + output.scale * output.solution.bias;
    Ok(DualCoefficients {
        weights: Array2::from_shape_fn((kernel.nrows(), outputs.len()), weight),
        intercepts: outputs.iter().map(intercept).collect(),
    })
}
