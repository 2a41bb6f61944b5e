//! The standard random forest.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::forests::{
    DEFAULT_TREE_COUNT, ForestTrainer, estimate_forest_bytes, validate_tree_count,
};
use super::input_options::InputKind;
use super::learner::{FitResult, Learner};
use super::size::TrainingSetSize;
use crate::data::target::Target;
use crate::data::training_set::TrainingSet;
use crate::data::tree::TreeRequirement;
use crate::error::ensure_in_range;
use crate::numeric::random::Seed;
use crate::{Progress, Result};

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct RandomForest {
    #[schema(minimum = 1, maximum = 20000)]
    pub trees: usize,
    /// The number of features sampled at each node, at most the number that pass the abundance
    /// filter. When absent, out-of-bag error selects among p/10, √p and log₂ p.
    #[schema(minimum = 1)]
    pub mtry: Option<usize>,
}

impl Default for RandomForest {
    fn default() -> Self {
        Self { trees: DEFAULT_TREE_COUNT, mtry: None }
    }
}

impl Learner for RandomForest {
    fn get_tree_requirement(&self) -> TreeRequirement {
        TreeRequirement::None
    }

    fn validate(&self, target: &Target, feature_count: usize) -> Result<()> {
        validate_tree_count(self.trees, target)?;
        ensure_in_range("method.mtry", self.mtry.unwrap_or(1), 1..=feature_count)
    }

    fn estimate_memory_bytes(&self, size: TrainingSetSize) -> f64 {
        estimate_forest_bytes(self.trees, size)
    }

    fn fit(
        &self,
        training_set: &TrainingSet,
        seed: Seed,
        progress: &Progress,
    ) -> Result<FitResult> {
        ForestTrainer::new(training_set, InputKind::Features, self.trees)?
            .fit_uniform(self.mtry, seed, progress)
    }
}
