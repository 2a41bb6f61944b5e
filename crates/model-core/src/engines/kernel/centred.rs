//! A centred kernel on the training samples, and Gower's out-of-sample extension.

use ndarray::{Array1, Array2, ArrayView2, Axis};

use super::coefficients::DualCoefficients;
use crate::Result;
use crate::numeric::algebra::{Eigenpairs, compute_positive_eigenpairs, multiply_matrices};

/// Returns −d²/2. Double centring of these values gives the kernel of the distance.
pub fn distance_to_similarity(distance: f32) -> f64 {
    -0.5 * f64::from(distance).powi(2)
}

/// The eigenpairs with positive eigenvalues of a double-centred similarity matrix.
pub(super) struct Spectrum {
    pub eigenvalues: Vec<f64>,
    /// One eigenvector per row.
    pub eigenvectors: Array2<f64>,
    column_means: Array1<f64>,
}

impl Spectrum {
    pub fn new(mut similarities: Array2<f64>) -> Result<Self> {
        let sample_count = similarities.nrows() as f64;
        let column_means = similarities.sum_axis(Axis(0)) / sample_count;
        let grand_mean = column_means.sum() / sample_count;
        // Centring a constant matrix leaves rounding error, which this threshold discards.
        let min_eigenvalue = 1e-12 * sample_count * grand_mean.abs();
        for (mut row, row_mean) in similarities.outer_iter_mut().zip(&column_means) {
            row.zip_mut_with(&column_means, |cell, mean| *cell += grand_mean - row_mean - mean);
        }
        let Eigenpairs { eigenvalues, eigenvectors } =
            compute_positive_eigenpairs(similarities, min_eigenvalue)?;
        Ok(Self { eigenvalues, eigenvectors, column_means })
    }
}

/// The fitted state needed to evaluate a kernel on new samples.
pub struct CentredKernel(Spectrum);

pub struct FittedKernel {
    pub kernel: CentredKernel,
    /// The training Gram matrix: centred, without negative eigenvalues, and with trace 1. It is all
    /// zero if the samples are identical.
    pub gram: Array2<f64>,
}

impl CentredKernel {
    pub fn fit(similarities: Array2<f64>) -> Result<FittedKernel> {
        let kernel = Self(Spectrum::new(similarities)?);
        let Spectrum { eigenvalues, eigenvectors, .. } = &kernel.0;
        let normalised_eigenvalues =
            Array1::from(eigenvalues.clone()).insert_axis(Axis(1)) * kernel.compute_inverse_trace();
        let gram =
            multiply_matrices(eigenvectors.t(), (eigenvectors * &normalised_eigenvalues).view());
        Ok(FittedKernel { kernel, gram })
    }

    fn compute_inverse_trace(&self) -> f64 {
        if self.0.eigenvalues.is_empty() {
            0.0
        } else {
            1.0 / self.0.eigenvalues.iter().sum::<f64>()
        }
    }

    /// Projects `rows` onto the retained eigenvectors, and divides by the trace.
    fn project_rows(&self, rows: ArrayView2<f64>) -> Array2<f64> {
        let eigenvectors = &self.0.eigenvectors;
        multiply_matrices(multiply_matrices(rows, eigenvectors.t()).view(), eigenvectors.view())
            * self.compute_inverse_trace()
    }

    /// The kernel between new samples and the training samples, from their similarities. The
    /// eigenvectors sum to zero, so a sample's own mean and the grand mean drop out.
    pub fn transform(&self, similarities: Array2<f64>) -> Array2<f64> {
        self.project_rows((similarities - &self.0.column_means).view())
    }

    /// Returns coefficients such that `transform(s) · duals = s · weights + intercepts`.
    pub fn compute_linear_coefficients(&self, duals: &Array2<f64>) -> DualCoefficients {
        let weights =
            self.project_rows(duals.t()).reversed_axes().as_standard_layout().into_owned();
        let intercepts = -self.0.column_means.dot(&weights);
        DualCoefficients { weights, intercepts }
    }
}
