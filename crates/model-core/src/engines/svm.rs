//! Support vector machines on a precomputed kernel matrix, for binary classification and
//! regression.
//!
//! The dual is solved by sequential minimal optimisation with second-order working set selection
//! (Fan, Chen and Lin 2005).

use ndarray::{Array1, ArrayView2};

use crate::numeric::statistics::compute_mean;
use crate::{Error, ErrorKind, Progress, Result};

/// The full kernel matrix is held in memory.
pub const MAX_SAMPLES: usize = 5_000;
/// Tolerance on the KKT conditions, in units of the margin; LIBSVM's default.
const TOLERANCE: f64 = 1e-3;
const MAX_ITERATIONS: usize = 10_000_000;

pub struct Svm<'a> {
    /// The kernel matrix of all samples. Its diagonal must be 1.
    pub kernel: ArrayView2<'a, f32>,
    /// C: the upper bound on the magnitude of a dual coefficient.
    pub cost: f64,
}

/// A sample's score is `kernel · weights + bias`.
#[derive(Clone)]
pub struct Solution {
    /// One dual coefficient per sample of the kernel; 0 unless it is a support vector.
    pub weights: Array1<f64>,
    pub bias: f64,
}

/// The dual variable of one constraint: a sample's score is at least, or at most, a target score.
struct DualVariable {
    sample: usize,
    /// The target score minus the current score, excluding the bias.
    residual: f64,
    weight: f64,
    lower_bound: f64,
    upper_bound: f64,
}

impl Svm<'_> {
    /// Scores are positive for the positive class, and ±1 at the edges of the margin.
    pub fn fit_classifier(
        &self,
        training_indices: &[usize],
        is_positive: impl Fn(usize) -> bool,
        progress: &Progress,
    ) -> Result<Solution> {
        let build_variable = |&sample: &usize| match is_positive(sample) {
            true => self.build_min_constraint(sample, 1.0),
            false => self.build_max_constraint(sample, -1.0),
        };
        self.solve(training_indices.iter().map(build_variable).collect(), progress)
    }

    /// ε-insensitive regression: errors up to `epsilon` have zero loss. The values should have a
    /// standard deviation near 1.
    pub fn fit_regressor(
        &self,
        training_indices: &[usize],
        get_value: impl Fn(usize) -> f64,
        epsilon: f64,
        progress: &Progress,
    ) -> Result<Solution> {
        let build_variable_pair = |&i: &usize| {
            [
                self.build_min_constraint(i, get_value(i) - epsilon),
                self.build_max_constraint(i, get_value(i) + epsilon),
            ]
        };
        self.solve(training_indices.iter().flat_map(build_variable_pair).collect(), progress)
    }

    fn build_min_constraint(&self, sample: usize, target_score: f64) -> DualVariable {
        DualVariable {
            sample,
            residual: target_score,
            weight: 0.0,
            lower_bound: 0.0,
            upper_bound: self.cost,
        }
    }

    fn build_max_constraint(&self, sample: usize, target_score: f64) -> DualVariable {
        DualVariable {
            sample,
            residual: target_score,
            weight: 0.0,
            lower_bound: -self.cost,
            upper_bound: 0.0,
        }
    }

    fn solve(&self, mut variables: Vec<DualVariable>, progress: &Progress) -> Result<Solution> {
        for _ in 0..MAX_ITERATIONS {
            progress.check_cancelled()?;
            let mut up_index = 0;
            let mut max_residual = f64::NEG_INFINITY;
            let mut min_residual = f64::INFINITY;
            for (index, v) in variables.iter().enumerate() {
                if (v.weight < v.upper_bound) & (v.residual > max_residual) {
                    (up_index, max_residual) = (index, v.residual);
                }
                if (v.weight > v.lower_bound) & (v.residual < min_residual) {
                    min_residual = v.residual;
                }
            }
            if max_residual - min_residual <= TOLERANCE {
                let mut weights = Array1::zeros(self.kernel.nrows());
                variables.iter().for_each(|v| weights[v.sample] += v.weight);
                let bias_bounds =
                    [max_residual, min_residual].into_iter().filter(|bound| bound.is_finite());
                return Ok(Solution { weights, bias: compute_mean(bias_bounds).unwrap_or(0.0) });
            }
            self.optimise_pair(&mut variables, up_index);
        }
        let cause = format!("the support vector machine did not converge at cost {}", self.cost);
        Err(Error::new(ErrorKind::NotConverged, cause))
    }

    /// Increases the weight at `up_index`, and decreases that of the variable that gives the
    /// largest gain.
    fn optimise_pair(&self, variables: &mut [DualVariable], up_index: usize) {
        let up_row = self.kernel.row(variables[up_index].sample);
        let max_residual = variables[up_index].residual;
        let mut down_index = up_index;
        let mut best_gain = 0.0;
        let mut unclipped_step = 0.0;
        for (index, v) in variables.iter().enumerate() {
            let gap = max_residual - v.residual;
            let step = gap / (2.0 - 2.0 * f64::from(up_row[v.sample])).max(1e-12);
            if (v.weight > v.lower_bound) & (step * gap.abs() > best_gain) {
                (down_index, best_gain, unclipped_step) = (index, step * gap, step);
            }
        }
        let [up, down] = variables
            .get_disjoint_mut([up_index, down_index])
            .expect("`down_index` has a lower residual than `up_index`");
        let max_increase = up.upper_bound - up.weight;
        let max_decrease = down.weight - down.lower_bound;
        let step = f64::min(unclipped_step, max_increase.min(max_decrease));
        // Assign bounds exactly, so that rounding error cannot leave a weight just inside them.
        up.weight = if step == max_increase { up.upper_bound } else { up.weight + step };
        down.weight = if step == max_decrease { down.lower_bound } else { down.weight - step };
        let down_row = self.kernel.row(down.sample);
        for v in variables {
            v.residual -= step * (f64::from(up_row[v.sample]) - f64::from(down_row[v.sample]));
        }
    }
}

impl Solution {
    /// `kernel` holds the sample's kernel value with each sample of the kernel matrix.
    pub fn compute_score(&self, kernel: impl IntoIterator<Item = f32>) -> f64 {
        self.bias
            + kernel.into_iter().zip(&self.weights).map(|(k, w)| f64::from(k) * w).sum::<f64>()
    }
}
