//! The stored form of a fitted learner.
//!
//! Postcard encodes this type and everything inside it by position, so a change to the order or
//! type of a field or variant requires a new model format version. None of these types is part of
//! the API.

use serde::{Deserialize, Serialize};

use super::attributions::Attributions;
use super::column_predictor::ColumnPredictor;
use super::kernel_predictor::KernelPredictor;
use crate::data::task::Task;
use crate::data::training_set::Inputs;
use crate::data::tree::Tree;

/// The fitted state used for inference. Stored models encode the variant index, so append new
/// variants.
#[derive(Serialize, Deserialize)]
pub(crate) enum Predictor {
    Columns(Box<ColumnPredictor>),
    Kernels(Box<KernelPredictor>),
}

impl From<ColumnPredictor> for Predictor {
    fn from(predictor: ColumnPredictor) -> Self {
        Self::Columns(Box::new(predictor))
    }
}

impl Predictor {
    /// Predicts a small batch. Returns, per sample, one probability per class or one regression
    /// value.
    pub fn predict(&self, samples: &[Inputs]) -> Vec<Vec<f64>> {
        match self {
            Self::Columns(predictor) => predictor.predict(samples),
            Self::Kernels(predictor) => {
                samples.iter().map(|sample| predictor.predict(sample)).collect()
            }
        }
    }

    /// `output_index` is an index into the prediction.
    pub fn compute_attributions(
        &self,
        task: Task,
        samples: &[Inputs],
        output_index: usize,
    ) -> Vec<Attributions> {
        match self {
            Self::Columns(predictor) => predictor.compute_attributions(task, samples, output_index),
            Self::Kernels(predictor) => samples
                .iter()
                .map(|sample| predictor.compute_attributions(sample, output_index))
                .collect(),
        }
    }

    /// The phylogenetic tree used by the predictor; its tips are the features.
    pub fn tree(&self) -> Option<&Tree> {
        match self {
            Self::Columns(predictor) => predictor.tree(),
            Self::Kernels(predictor) => predictor.tree(),
        }
    }

    /// Checks the invariants of a deserialised predictor, and that it has the given dimensions.
    pub fn is_valid(
        &self,
        feature_count: usize,
        covariate_count: usize,
        output_count: usize,
    ) -> bool {
        match self {
            Self::Columns(predictor) => {
                predictor.is_valid(feature_count, covariate_count, output_count)
            }
            Self::Kernels(predictor) => {
                predictor.is_valid(feature_count, covariate_count, output_count)
            }
        }
    }

    /// Runs the lazy initialisation that the first prediction would otherwise trigger.
    pub fn warm_up(&self) {
        match self {
            Self::Columns(predictor) => predictor.warm_up(),
            Self::Kernels(predictor) => _ = predictor.get_reference(),
        }
    }
}
