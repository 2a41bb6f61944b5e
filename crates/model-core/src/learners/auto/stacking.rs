//! Stacking weights: non-negative least squares on the members' out-of-fold predictions, shrunk
//! toward uniform weights.

use itertools::Itertools;
use ndarray::{Array1, Array2, Axis};

use crate::data::target::Target;
use crate::model_selection::tuning::{InnerFolds, Split};

/// Precision of the Gaussian prior on each weight, centred on the uniform weight; it dominates in
/// small cohorts. An empirical choice.
const PRIOR_PRECISION: f64 = 10.0;
const PASS_COUNT: usize = 500;

/// A prediction is `offsets` plus the members' weighted scores, clamped to `score_bounds`.
pub(super) struct Stack {
    pub weights: Vec<f64>,
    pub offsets: Array1<f64>,
    pub score_bounds: [f64; 2],
    /// Each fold's rows use weights fitted on the other folds.
    pub out_of_fold: Array2<f64>,
}

impl Stack {
    /// `members` holds each member's out-of-fold predictions.
    pub fn fit(members: &[Array2<f64>], target: &Target, folds: &InnerFolds) -> Self {
        let outcomes = target.to_matrix();
        let outcome_means = outcomes.sum_axis(Axis(0)) / outcomes.nrows() as f64;
        let centre_rows = |matrix: &Array2<f64>, samples: &[usize]| {
            matrix.select(Axis(0), samples) - &outcome_means
        };
        let test_indices =
            folds.splits.iter().flat_map(|split| split.test.iter().copied()).collect_vec();
        let fit_on_samples = |samples: &[usize]| {
            let members = members.iter().map(|member| centre_rows(member, samples)).collect_vec();
            fit_weights(&members, &centre_rows(&outcomes, samples))
        };
        // Like a forest, the ensemble does not extrapolate beyond the range of the training
        // targets.
        let score_bounds: [f64; 2] = match target {
            Target::Classes { .. } => [f64::MIN, f64::MAX],
            Target::Values(_) | Target::Counts(_) => {
                outcomes.iter().copied().minmax().into_option().unwrap_or_default().into()
            }
        };
        let predict = |Split { test, .. }: &Split| {
            let other_fold_indices =
                test_indices.iter().copied().filter(|i| test.binary_search(i).is_err());
            let terms = members.iter().zip(fit_on_samples(&other_fold_indices.collect_vec()));
            let baseline = Array2::zeros((test.len(), outcome_means.len())) + &outcome_means;
            let sums = terms
                .fold(baseline, |sum, (member, weight)| sum + centre_rows(member, test) * weight);
            sums.clamp(score_bounds[0], score_bounds[1])
        };
        let weights = fit_on_samples(&test_indices);
        Self {
            out_of_fold: folds.collect_out_of_fold(folds.splits.iter().map(predict)),
            offsets: &outcome_means * (1.0 - weights.iter().sum::<f64>()),
            weights,
            score_bounds,
        }
    }
}

/// Solves the penalised non-negative least squares problem by coordinate descent.
fn fit_weights(members: &[Array2<f64>], outcomes: &Array2<f64>) -> Vec<f64> {
    let member_count = members.len();
    let uniform_weight = 1.0 / members.len() as f64;
    let residuals = members
        .iter()
        .fold(outcomes.clone(), |residual, member| residual - member * uniform_weight);
    let penalty =
        PRIOR_PRECISION * residuals.pow2().sum() / residuals.nrows().max(1) as f64 + 1e-300;
    let gram_matrix = Array2::from_shape_fn((member_count, member_count), |(a, b)| {
        (&members[a] * &members[b]).sum()
    });
    let right_hand_side = members
        .iter()
        .map(|member| (member * outcomes).sum() + penalty * uniform_weight)
        .collect_vec();
    let mut weights = Array1::from_elem(member_count, uniform_weight);
    for index in (0..member_count).cycle().take(PASS_COUNT * member_count) {
        weights[index] = 0.0;
        let partial_residual = right_hand_side[index] - gram_matrix.row(index).dot(&weights);
        weights[index] = (partial_residual / (gram_matrix[(index, index)] + penalty)).max(0.0);
    }
    weights.to_vec()
}
