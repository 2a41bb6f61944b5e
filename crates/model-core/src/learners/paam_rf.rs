//! PAAM-RF: the standard random forest on the summed abundance of every node of the tree.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::forests::ForestTrainer;
use super::input_options::InputKind;
use super::learner::{FitResult, Learner};
use super::random_forest::RandomForest;
use super::size::TrainingSetSize;
use crate::data::target::Target;
use crate::data::training_set::TrainingSet;
use crate::data::tree::TreeRequirement;
use crate::numeric::random::Seed;
use crate::{Progress, Result};

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct PaamRf(RandomForest);

impl Learner for PaamRf {
    fn get_tree_requirement(&self) -> TreeRequirement {
        TreeRequirement::Topology
    }

    fn validate(&self, target: &Target, feature_count: usize) -> Result<()> {
        // A tree has fewer than twice as many clades as tips.
        self.0.validate(target, 2 * feature_count)
    }

    fn estimate_memory_bytes(&self, size: TrainingSetSize) -> f64 {
        self.0.estimate_memory_bytes(size.to_clade_size())
    }

    fn fit(
        &self,
        training_set: &TrainingSet,
        seed: Seed,
        progress: &Progress,
    ) -> Result<FitResult> {
        ForestTrainer::new(training_set, InputKind::Clades, self.0.trees)?.fit_uniform(
            self.0.mtry,
            seed,
            progress,
        )
    }
}
