//! The screener's support vector machine: a Gaussian kernel, with Platt scaling for probabilities.

use ndarray::{Array2, ArrayView1, ArrayView2, Axis, Zip};
use serde::{Deserialize, Serialize};

use super::classifier::build_binary_target;
use crate::calibration::calibrator::SoftmaxCalibrator;
use crate::engines::svm::Svm;
use crate::model_selection::folds::{assign_stratified_folds, split_train_test};
use crate::numeric::random::Seed;
use crate::{Progress, Result};

const COST: f64 = 30.0;
/// s in the kernel exp(−‖u − v‖² / s²).
const KERNEL_SCALE: f64 = 10.0;
const CALIBRATION_FOLDS: usize = 5;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct SvmClassifier {
    support_vectors: Array2<f64>,
    weights: Vec<f64>,
    bias: f64,
    /// Fitted to out-of-fold margins.
    calibration: SoftmaxCalibrator,
}

impl SvmClassifier {
    pub fn fit(
        inputs: ArrayView2<f64>,
        labels: &[bool],
        seed: Seed,
        progress: &Progress,
    ) -> Result<Self> {
        let row_count = labels.len();
        let kernel_entry = |(i, j)| compute_gaussian_kernel(inputs.row(i), inputs.row(j)) as f32;
        let kernel = Array2::from_shape_fn((row_count, row_count), kernel_entry);
        let svm = Svm { kernel: kernel.view(), cost: COST };
        let all_rows: Vec<usize> = (0..row_count).collect();
        let folds = assign_stratified_folds(
            &build_binary_target(labels),
            &all_rows,
            CALIBRATION_FOLDS,
            seed,
        );
        let mut margins = Array2::zeros((row_count, 2));
        for fold in 0..CALIBRATION_FOLDS {
            let (training_rows, validation_rows) = split_train_test(&folds, fold);
            let solution = svm.fit_classifier(&training_rows, |i| labels[i], progress)?;
            validation_rows
                .iter()
                .for_each(|&i| margins[(i, 1)] = solution.compute_score(kernel.row(i).to_vec()));
        }
        let solution = svm.fit_classifier(&all_rows, |i| labels[i], progress)?;
        progress.advance(1.0)?;
        let support_indices: Vec<usize> =
            all_rows.into_iter().filter(|&i| solution.weights[i] != 0.0).collect();
        let labels: Vec<usize> = labels.iter().map(|&label| label.into()).collect();
        Ok(Self {
            support_vectors: inputs.select(Axis(0), &support_indices),
            weights: solution.weights.select(Axis(0), &support_indices).to_vec(),
            bias: solution.bias,
            calibration: SoftmaxCalibrator::fit(&margins, &labels).calibrator,
        })
    }

    pub fn predict_probability(&self, input: ArrayView1<f64>) -> f64 {
        let terms = self.support_vectors.outer_iter().zip(&self.weights);
        let margin = self.bias
            + terms.map(|(v, weight)| weight * compute_gaussian_kernel(v, input)).sum::<f64>();
        self.calibration.predict_probabilities([0.0, margin])[1]
    }

    pub fn is_valid(&self, input_count: usize) -> bool {
        self.support_vectors.dim() == (self.weights.len(), input_count)
            && self.calibration.is_valid(2)
    }
}

fn compute_gaussian_kernel(u: ArrayView1<f64>, v: ArrayView1<f64>) -> f64 {
    let squared_distance = Zip::from(u).and(v).fold(0.0, |sum, a, b| sum + (a - b) * (a - b));
    (-squared_distance / (KERNEL_SCALE * KERNEL_SCALE)).exp()
}
