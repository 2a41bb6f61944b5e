//! Preprocessed samples, as learners receive them.

use ndarray::{Array2, Axis};

use super::target::{Target, select_by_indices};
use super::tree::Tree;
use crate::numeric::sparse::{SparseRow, SparseRows};
use crate::{Error, Result};

/// The preprocessed inputs of one sample.
pub(crate) struct Inputs<'a> {
    /// Over the model's features, summing to 1.
    pub abundances: SparseRow<'a>,
    pub covariates: &'a [f64],
}

pub(crate) struct TrainingSet {
    pub feature_ids: Vec<String>,
    /// One row per sample, summing to 1.
    pub abundances: SparseRows,
    /// One row per sample.
    pub covariates: Array2<f64>,
    pub covariate_names: Vec<String>,
    pub target: Target,
    /// Empty for regression.
    pub classes: Vec<String>,
    /// Each sample's group id. Every split keeps a group together.
    pub groups: Vec<usize>,
    /// For methods that use one. Its tips are the features, in order.
    pub tree: Option<Tree>,
    /// Whether the model will be calibrated, so that the learner must compute out-of-fold
    /// predictions.
    pub needs_held_out: bool,
}

impl TrainingSet {
    pub fn select_samples(&self, samples: &[usize]) -> Self {
        Self {
            feature_ids: self.feature_ids.clone(),
            abundances: self.abundances.select_rows(samples),
            covariates: self.covariates.select(Axis(0), samples).as_standard_layout().into_owned(),
            covariate_names: self.covariate_names.clone(),
            target: self.target.select_samples(samples),
            classes: self.classes.clone(),
            groups: select_by_indices(&self.groups, samples),
            tree: self.tree.clone(),
            needs_held_out: false,
        }
    }

    pub fn require_tree(&self) -> Result<&Tree> {
        self.tree.as_ref().ok_or_else(|| Error::invalid("the method needs a tree"))
    }

    pub fn get_inputs(&self, sample: usize) -> Inputs<'_> {
        let covariates = self.covariates.row(sample).to_slice().unwrap_or_default();
        Inputs { abundances: self.abundances.row(sample), covariates }
    }
}
