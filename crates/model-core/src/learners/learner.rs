//! The interface between training and the learners.

use ndarray::Array2;

use super::details::FitDetails;
use super::predictor::Predictor;
use super::size::TrainingSetSize;
use crate::data::target::Target;
use crate::data::training_set::TrainingSet;
use crate::data::tree::TreeRequirement;
use crate::numeric::random::Seed;
use crate::{Progress, Result};

pub(crate) trait Learner: Sync {
    fn get_tree_requirement(&self) -> TreeRequirement;

    /// Rejects out-of-range settings, and cohorts that exceed the method's limits, before training
    /// starts.
    fn validate(&self, target: &Target, feature_count: usize) -> Result<()>;

    /// Estimates the peak memory use of one fit.
    fn estimate_memory_bytes(&self, size: TrainingSetSize) -> f64;

    fn fit(&self, training_set: &TrainingSet, seed: Seed, progress: &Progress)
    -> Result<FitResult>;
}

pub(crate) struct FitResult {
    pub predictor: Predictor,
    pub details: FitDetails,
    /// One row per sample: the prediction of an equivalent model trained without the sample's
    /// group, or NaN.
    pub out_of_fold: Option<Array2<f64>>,
}
