//! Shared code of the forest learners: feature ranking and mtry selection.

use itertools::Itertools;

use super::column_predictor::Estimator;
use super::columns::{ColumnLayout, ColumnTransform, TrainingMatrix};
use super::details::{FitDetails, ForestDetails};
use super::input_options::InputKind;
use super::learner::FitResult;
use super::size::TrainingSetSize;
use crate::data::target::Target;
use crate::data::training_set::TrainingSet;
use crate::engines::forest::{CandidateFeatures, ForestPlan, ForestSettings, RankedFeatures};
use crate::error::ensure_in_range;
use crate::numeric::parallel::try_map_parallel;
use crate::numeric::random::Seed;
use crate::{Progress, Result};

pub(super) const DEFAULT_TREE_COUNT: usize = 1000;
const MAX_TREES: usize = 20_000;
/// Limit on tree count × sample count, to which a forest's size is proportional.
const MAX_TREE_SAMPLES: usize = 100_000_000;

/// A training set whose features are ranked once and reused by multiple forests.
pub(super) struct ForestTrainer<'a> {
    training_set: &'a TrainingSet,
    columns: ColumnLayout,
    ranked_features: RankedFeatures,
    tree_count: usize,
}

impl<'a> ForestTrainer<'a> {
    pub fn new(
        training_set: &'a TrainingSet,
        input_kind: InputKind,
        tree_count: usize,
    ) -> Result<Self> {
        let matrix = TrainingMatrix::new(training_set, input_kind)?;
        let ranked_features = RankedFeatures::new(&matrix.transform_rows(ColumnTransform::None))?
            .with_groups(&training_set.groups);
        Ok(Self { training_set, columns: matrix.columns, ranked_features, tree_count })
    }

    pub fn build_uniform_candidates(
        &self,
        features: impl IntoIterator<Item = usize>,
    ) -> CandidateFeatures {
        self.with_covariates(CandidateFeatures::uniform(&self.ranked_features, features))
    }

    pub fn build_weighted_candidates(&self, weights: &[f64]) -> CandidateFeatures {
        self.with_covariates(CandidateFeatures::weighted(&self.ranked_features, weights))
    }

    fn with_covariates(&self, candidates: CandidateFeatures) -> CandidateFeatures {
        candidates.with_required_features(
            self.columns.abundance_count..self.ranked_features.feature_count(),
        )
    }

    pub fn build_plan<'p>(
        &'p self,
        candidates: &'p CandidateFeatures,
        mtry: usize,
        seed: Seed,
    ) -> ForestPlan<'p> {
        let settings = ForestSettings::new(self.tree_count, mtry, seed);
        ForestPlan {
            features: &self.ranked_features,
            target: &self.training_set.target,
            candidates,
            settings,
        }
    }

    /// Fits the standard random forest, which samples split candidates uniformly.
    pub fn fit_uniform(
        &self,
        mtry: Option<usize>,
        seed: Seed,
        progress: &Progress,
    ) -> Result<FitResult> {
        let candidates = self.build_uniform_candidates(0..self.columns.abundance_count);
        self.fit(&candidates, mtry, ForestDetails::default(), seed, progress)
    }

    /// Grows a forest with `mtry` or, if it is `None`, one per value of `compute_mtry_grid`.
    /// Returns the forest with the lowest out-of-bag error.
    pub fn fit(
        &self,
        candidates: &CandidateFeatures,
        mtry: Option<usize>,
        details: ForestDetails,
        seed: Seed,
        progress: &Progress,
    ) -> Result<FitResult> {
        let mtry_tried: Vec<usize> = match mtry {
            Some(mtry) => vec![mtry.min(candidates.eligible_count())],
            None => compute_mtry_grid(candidates.eligible_count()).into_iter().unique().collect(),
        };
        let forest_progress = progress.create_subtask(1.0 / mtry_tried.len() as f64);
        let grow_forest = |&mtry: &usize| {
            Ok((mtry, self.build_plan(candidates, mtry, seed).grow_forest(&forest_progress)?))
        };
        let forests = try_map_parallel(&mtry_tried, grow_forest)?;
        let (mtry, best) = forests
            .into_iter()
            .min_by(|a, b| a.1.out_of_bag_error.total_cmp(&b.1.out_of_bag_error))
            .expect("`mtry_tried` is not empty");
        Ok(FitResult {
            predictor: Estimator::Forest(best.forest)
                .into_predictor(
                    self.columns.clone(),
                    ColumnTransform::None,
                    self.training_set.target.output_count(),
                )
                .into(),
            out_of_fold: Some(best.out_of_bag),
            details: FitDetails::Forest(ForestDetails { mtry, mtry_tried, ..details }),
        })
    }
}

/// ⌈p/10⌉, ⌈√p⌉ and ⌈log₂ p⌉, each at least 1.
pub(super) fn compute_mtry_grid(feature_count: usize) -> [usize; 3] {
    let p = feature_count as f64;
    [p / 10.0, p.sqrt(), p.log2()].map(|mtry| (mtry.ceil() as usize).max(1))
}

/// Counts the ranks, and three forests whose trees have about one split per three samples.
pub(super) fn estimate_forest_bytes(tree_count: usize, size: TrainingSetSize) -> f64 {
    2.0 * size.sample_count * size.feature_count
        + 32.0 * size.nonzero_count
        + 40.0 * tree_count as f64 * size.sample_count
}

pub(super) fn validate_tree_count(tree_count: usize, target: &Target) -> Result<()> {
    ensure_in_range(
        "method.trees",
        tree_count,
        1..=MAX_TREES.min(MAX_TREE_SAMPLES / target.sample_count()),
    )
}
