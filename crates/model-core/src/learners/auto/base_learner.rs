//! The input and output of a base learner of the ensemble.

use std::ops::Range;

use ndarray::Array2;

use crate::Progress;
use crate::data::target::Target;
use crate::learners::column_predictor::Estimator;
use crate::model_selection::tuning::InnerFolds;
use crate::numeric::random::Seed;
use crate::numeric::sparse::SparseRows;

/// The training data of one base learner.
pub(super) struct BaseLearnerInput<'a> {
    pub rows: SparseRows<f32>,
    /// The indices of the abundance columns that it uses.
    pub abundance_columns: Vec<usize>,
    pub covariate_columns: Range<usize>,
    pub target: &'a Target,
    pub folds: &'a InnerFolds<'a>,
    pub seed: Seed,
    pub progress: Progress,
}

/// Every base learner estimates class probabilities or the regression value, so their scores can be
/// summed.
pub(super) struct FittedBaseLearner {
    pub estimator: Estimator,
    pub out_of_fold: Array2<f64>,
}
