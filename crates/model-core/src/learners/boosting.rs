//! Gradient boosting with early stopping on the inner folds.

use ndarray::Array2;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::column_predictor::Estimator;
use super::columns::{ColumnTransform, TrainingMatrix};
use super::details::{BoostingDetails, FitDetails};
use super::input_options::InputKind;
use super::learner::{FitResult, Learner};
use super::size::TrainingSetSize;
use crate::data::target::Target;
use crate::data::training_set::TrainingSet;
use crate::data::tree::TreeRequirement;
use crate::engines::forest::{
    Booster, BoostingSettings, CandidateFeatures, ForestSettings, RankedFeatures,
};
use crate::error::ensure_in_range;
use crate::model_selection::tuning::{EarlyStopping, INNER_FOLD_COUNT, InnerFolds, Split};
use crate::numeric::random::Seed;
use crate::{Progress, Result};

const ROUNDS_PER_STEP: usize = 10;
const MIN_LEAF_SIZE: usize = 3;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct GradientBoosting {
    /// The maximum number of boosting rounds. Inner cross-validation selects a multiple of 10.
    #[schema(minimum = 10, maximum = 50000)]
    pub max_rounds: usize,
    #[schema(minimum = 0.0001, maximum = 1)]
    pub learning_rate: f64,
    /// Each tree is grown level by level, with at most 2^`depth` − 1 splits.
    #[schema(minimum = 1, maximum = 8)]
    pub depth: u32,
    /// The fraction of samples used to fit each tree.
    #[schema(minimum = 0.1, maximum = 1)]
    pub subsample: f64,
    /// The fraction of columns sampled as split candidates at each node.
    #[schema(minimum = 0.001, maximum = 1)]
    pub column_share: f64,
    pub inputs: InputKind,
}

impl Default for GradientBoosting {
    fn default() -> Self {
        Self {
            max_rounds: 1000,
            learning_rate: 0.05,
            depth: 3,
            subsample: 0.6,
            column_share: 0.1,
            inputs: InputKind::Features,
        }
    }
}

impl Learner for GradientBoosting {
    fn get_tree_requirement(&self) -> TreeRequirement {
        self.inputs.get_tree_requirement()
    }

    fn validate(&self, _: &Target, _: usize) -> Result<()> {
        ensure_in_range("method.max_rounds", self.max_rounds, ROUNDS_PER_STEP..=50_000)?;
        ensure_in_range("method.learning_rate", self.learning_rate, 1e-4..=1.0)?;
        ensure_in_range("method.depth", self.depth, 1..=8)?;
        ensure_in_range("method.subsample", self.subsample, 0.1..=1.0)?;
        ensure_in_range("method.column_share", self.column_share, 1e-3..=1.0)
    }

    fn estimate_memory_bytes(&self, size: TrainingSetSize) -> f64 {
        let size = self.inputs.adjust_size(size);
        let bytes_per_tree = 200.0 + 40.0 * 2f64.powi(self.depth as i32);
        let tree_count = (INNER_FOLD_COUNT * self.max_rounds) as f64 * size.output_count;
        2.0 * size.sample_count * size.feature_count
            + 32.0 * size.nonzero_count
            + tree_count * bytes_per_tree
    }

    fn fit(
        &self,
        training_set: &TrainingSet,
        seed: Seed,
        progress: &Progress,
    ) -> Result<FitResult> {
        let matrix = TrainingMatrix::new(training_set, self.inputs)?;
        let ranked_features = RankedFeatures::new(&matrix.transform_rows(ColumnTransform::None))?;
        let abundance_count = matrix.columns.abundance_count;
        let candidates = CandidateFeatures::uniform(&ranked_features, 0..abundance_count)
            .with_required_features(abundance_count..ranked_features.feature_count());
        let mtry = (self.column_share * abundance_count as f64).ceil() as usize;
        let tree_settings = ForestSettings {
            min_leaf_size: MIN_LEAF_SIZE,
            max_splits: Some((1 << self.depth) - 1),
            ..ForestSettings::new(1, mtry, seed.derive_child(0))
        };
        let settings = BoostingSettings {
            learning_rate: self.learning_rate,
            subsample: self.subsample,
            tree: tree_settings,
        };
        let build_booster = |training_indices| {
            Booster::new(
                &ranked_features,
                &candidates,
                &training_set.target,
                training_indices,
                settings,
            )
        };

        let folds = InnerFolds::new(
            &training_set.target,
            &training_set.groups,
            INNER_FOLD_COUNT,
            seed.derive_child(1),
        )
        .require_splits()?;
        let evaluate_fold = |booster: &mut Booster, split: &Split, _| {
            booster.add_rounds(ROUNDS_PER_STEP, progress)?;
            let scores: Array2<f64> = booster.select_scores(&split.test);
            Ok(folds.evaluate_deviance(split, booster.decoder(), scores))
        };
        // A small `learning_rate` improves the loss little per step, even far from the optimum, so
        // scale the threshold with it.
        let min_improvement = (0.02 * self.learning_rate).min(1e-3);
        let early_stopping = EarlyStopping {
            max_steps: self.max_rounds / ROUNDS_PER_STEP,
            patience: 4,
            min_improvement,
        };
        let boosters =
            folds.splits.iter().map(|split| build_booster(split.train.clone())).collect();
        let tuning_result =
            folds.tune(boosters, early_stopping, evaluate_fold, &progress.create_subtask(0.8))?;

        let mut final_booster = build_booster((0..training_set.target.sample_count()).collect());
        let rounds = (tuning_result.step + 1) * ROUNDS_PER_STEP;
        final_booster.add_rounds(rounds, progress)?;
        progress.advance(0.2)?;
        let estimator = Estimator::Boosted(final_booster.build_forests(rounds)?);
        let decoder = final_booster.decoder().clone();
        Ok(FitResult {
            predictor: estimator
                .into_predictor(matrix.columns, ColumnTransform::None, decoder.score_count())
                .with_decoder(decoder)
                .into(),
            details: FitDetails::Boosting(BoostingDetails { rounds }),
            out_of_fold: Some(tuning_result.held_out),
        })
    }
}
