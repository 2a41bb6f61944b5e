//! `auto`: a stacked ensemble of kernel, linear and tree models on several transforms of the input,
//! weighted by inner cross-validation.

mod base_learner;
mod kernel_ridge;
mod stacking;
mod trees;

use base_learner::BaseLearnerInput;
use itertools::Itertools;
use ndarray::Array2;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::column_predictor::{ColumnPredictor, Estimator, Member};
use super::columns::{ColumnTransform, TrainingMatrix};
use super::details::{EnsembleDetails, EnsembleMember, FitDetails};
use super::forests::{estimate_forest_bytes, validate_tree_count};
use super::input_options::InputKind;
use super::learner::{FitResult, Learner};
use super::size::TrainingSetSize;
use crate::data::target::Target;
use crate::data::training_set::TrainingSet;
use crate::data::tree::TreeRequirement;
use crate::metrics::summary::CrossValidationScores;
use crate::metrics::weighted_metrics::{
    CalibratedPrediction, EvaluationTarget, OutOfFoldPrediction,
};
use crate::model_selection::tuning::{INNER_FOLD_COUNT, InnerFolds};
use crate::numeric::parallel::try_map_parallel;
use crate::numeric::random::Seed;

use crate::{Progress, Result};

/// Base learners with the same transform are adjacent, so that they share transformed rows at
/// prediction time.
const BASE_LEARNERS: [BaseLearnerSpec; 7] = [
    BaseLearnerSpec::new(
        "extra_trees_on_log",
        BaseLearnerKind::ExtraTrees,
        ColumnTransform::Log,
        InputKind::Clades,
    ),
    BaseLearnerSpec::new(
        "guided_trees_on_log",
        BaseLearnerKind::GuidedTrees,
        ColumnTransform::Log,
        InputKind::Clades,
    ),
    BaseLearnerSpec::new(
        "boosting_on_log",
        BaseLearnerKind::Boosting,
        ColumnTransform::Log,
        InputKind::Features,
    ),
    BaseLearnerSpec::new(
        "ridge_on_log",
        BaseLearnerKind::Ridge,
        ColumnTransform::Log,
        InputKind::Features,
    ),
    BaseLearnerSpec::new(
        "ridge_on_fourth_root",
        BaseLearnerKind::Ridge,
        ColumnTransform::FourthRoot,
        InputKind::Clades,
    ),
    BaseLearnerSpec::new(
        "ridge_on_presence",
        BaseLearnerKind::Ridge,
        ColumnTransform::Presence,
        InputKind::Clades,
    ),
    BaseLearnerSpec::new(
        "gaussian_on_square_root",
        BaseLearnerKind::Gaussian,
        ColumnTransform::SquareRoot,
        InputKind::Clades,
    ),
];

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Auto {
    /// The number of trees in each of the two forests.
    #[schema(minimum = 1, maximum = 20000)]
    pub trees: usize,
}

struct BaseLearnerSpec {
    name: &'static str,
    kind: BaseLearnerKind,
    transform: ColumnTransform,
    input_kind: InputKind,
}

#[derive(Clone, Copy)]
enum BaseLearnerKind {
    ExtraTrees,
    GuidedTrees,
    Boosting,
    Ridge,
    Gaussian,
}

impl Default for Auto {
    fn default() -> Self {
        Self { trees: 500 }
    }
}

impl BaseLearnerSpec {
    const fn new(
        name: &'static str,
        kind: BaseLearnerKind,
        transform: ColumnTransform,
        input_kind: InputKind,
    ) -> Self {
        Self { name, kind, transform, input_kind }
    }
}

impl Learner for Auto {
    fn get_tree_requirement(&self) -> TreeRequirement {
        TreeRequirement::IfPresent
    }

    fn validate(&self, target: &Target, _: usize) -> Result<()> {
        validate_tree_count(self.trees, target)
    }

    fn estimate_memory_bytes(&self, size: TrainingSetSize) -> f64 {
        let size = size.to_clade_size();
        let point_count = size.sample_count.min(kernel_ridge::MAX_POINTS as f64);
        let kernel_bytes = 8.0 * size.sample_count * point_count
            + 12.0 * point_count * point_count
            + 60.0 * size.nonzero_count;
        estimate_forest_bytes(self.trees, size)
            + rayon::current_num_threads().min(BASE_LEARNERS.len()) as f64 * kernel_bytes
    }

    fn fit(
        &self,
        training_set: &TrainingSet,
        seed: Seed,
        progress: &Progress,
    ) -> Result<FitResult> {
        let uses_tree = training_set.tree.is_some();
        let matrix = TrainingMatrix::new(
            training_set,
            if uses_tree { InputKind::Clades } else { InputKind::Features },
        )?;
        let columns = &matrix.columns;
        let target = &training_set.target;
        let folds =
            &InnerFolds::new(target, &training_set.groups, INNER_FOLD_COUNT, seed.derive_child(0))
                .require_splits()?;
        let fit_base_learner = |(index, spec): (usize, &BaseLearnerSpec)| {
            let is_used = |&column: &usize| {
                spec.input_kind == InputKind::Clades || columns.is_feature(column)
            };
            let input = BaseLearnerInput {
                rows: matrix.transform_rows(spec.transform),
                abundance_columns: (0..columns.abundance_count).filter(is_used).collect(),
                covariate_columns: columns.abundance_count..columns.column_count(),
                seed: seed.derive_child(index + 1),
                progress: progress.create_subtask(1.0 / BASE_LEARNERS.len() as f64),
                target,
                folds,
            };
            match spec.kind {
                BaseLearnerKind::ExtraTrees => input.fit_extra_trees(self.trees, false),
                BaseLearnerKind::GuidedTrees => input.fit_extra_trees(self.trees, true),
                BaseLearnerKind::Boosting => input.fit_boosting(),
                BaseLearnerKind::Ridge => input.fit_ridge(),
                BaseLearnerKind::Gaussian => input.fit_gaussian(),
            }
        };
        let base_learners = try_map_parallel(BASE_LEARNERS.iter().enumerate(), fit_base_learner)?;
        let (estimators, out_of_fold): (Vec<Estimator>, Vec<Array2<f64>>) =
            base_learners.into_iter().map(|fitted| (fitted.estimator, fitted.out_of_fold)).unzip();
        let stack = stacking::Stack::fit(&out_of_fold, target, folds);

        let uses_clades =
            |spec: &BaseLearnerSpec| uses_tree && spec.input_kind == InputKind::Clades;
        let format_name = |spec: &BaseLearnerSpec| {
            format!("{}_{}", spec.name, if uses_clades(spec) { "clades" } else { "features" })
        };
        let describe_member = |(spec, out_of_fold, &weight)| EnsembleMember {
            name: format_name(spec),
            weight,
            inner_score: compute_inner_score(out_of_fold, training_set, folds),
        };
        let member_details = itertools::izip!(&BASE_LEARNERS, &out_of_fold, &stack.weights)
            .map(describe_member)
            .collect();
        let build_member = |(spec, estimator, &weight): (&BaseLearnerSpec, _, &f64)| Member {
            name: format_name(spec),
            weight,
            transform: spec.transform,
            estimator,
        };
        let members =
            itertools::izip!(&BASE_LEARNERS, estimators, &stack.weights).map(build_member);
        let members = members.filter(|member| member.weight > 0.0).collect();
        let predictor = ColumnPredictor::new(matrix.columns, members, stack.offsets)
            .with_score_bounds(stack.score_bounds);
        Ok(FitResult {
            predictor: predictor.into(),
            details: FitDetails::Ensemble(EnsembleDetails { uses_tree, members: member_details }),
            out_of_fold: Some(stack.out_of_fold),
        })
    }
}

fn compute_inner_score(
    out_of_fold: &Array2<f64>,
    training_set: &TrainingSet,
    folds: &InnerFolds,
) -> Option<f64> {
    let predictions = folds.splits.iter().enumerate().flat_map(|(fold, split)| {
        let build_prediction =
            |sample: usize| CalibratedPrediction::from_scores(out_of_fold.row(sample).to_vec());
        split
            .test
            .iter()
            .map(move |&sample| OutOfFoldPrediction::new(sample, fold, build_prediction(sample)))
    });
    let evaluation_target = EvaluationTarget {
        target: &training_set.target,
        groups: &training_set.groups,
        positive_class: None,
        is_tied: false,
    };
    CrossValidationScores::new(evaluation_target, &predictions.collect_vec(), None)
        .get_primary_estimate()
}
