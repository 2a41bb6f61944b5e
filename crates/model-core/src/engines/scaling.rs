//! Centring and scaling columns.

use std::ops::Range;

use ndarray::{Array2, ArrayViewMut1};
use serde::{Deserialize, Serialize};

use crate::numeric::sparse::{SparseRow, SparseRows};

/// A standardised matrix is dense, at four bytes per element.
pub const MAX_DENSE_CELLS: usize = 500_000_000;

/// Total covariate variance relative to total abundance variance, so that thousands of taxa do not
/// dominate the covariates. An empirical choice.
const COVARIATE_VARIANCE_RATIO: f64 = 0.1;
/// In a kernel, each column is divided by its standard deviation plus this fraction of the mean
/// standard deviation, which down-weights taxa present in few samples. An empirical choice.
const STD_OFFSET_RATIO: f64 = 0.5;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StandardScaler {
    pub means: Vec<f64>,
    /// The reciprocal standard deviations; 0 for a constant column.
    pub factors: Vec<f64>,
}

pub struct KernelScaling {
    /// Each column's weight in the squared distance.
    pub weights: Vec<f64>,
    /// The mean squared distance from the centroid.
    pub variance: f64,
}

impl StandardScaler {
    /// Fits a scaling to mean 0 and variance 1, using the population variance (denominator n).
    pub fn fit(samples: &SparseRows<f32>) -> Self {
        let row_count = samples.row_count() as f64;
        let column_count = samples.column_count();
        let entries = || samples.rows().flat_map(SparseRow::entries);
        let mut means = vec![0.0; column_count];
        let mut zero_counts = vec![row_count; column_count];
        let mut squared_deviations = vec![0.0; column_count];
        entries().for_each(|(column, x)| means[column as usize] += f64::from(x));
        means.iter_mut().for_each(|sum| *sum /= row_count);
        for (column, x) in entries() {
            squared_deviations[column as usize] += (f64::from(x) - means[column as usize]).powi(2);
            zero_counts[column as usize] -= 1.0;
        }
        let compute_factor = |j: usize| {
            let std_dev =
                ((squared_deviations[j] + zero_counts[j] * means[j] * means[j]) / row_count).sqrt();
            // A smaller standard deviation is `f32` rounding error.
            if std_dev > 1e-6 * means[j].abs() { 1.0 / std_dev } else { 0.0 }
        };
        Self { factors: (0..column_count).map(compute_factor).collect(), means }
    }

    /// Scales up the last `covariate_count` columns, if necessary, to reach
    /// `COVARIATE_VARIANCE_RATIO`.
    pub fn upweight_covariates(mut self, covariate_count: usize) -> Self {
        let abundance_count = self.factors.len() - covariate_count;
        let multiplier = (COVARIATE_VARIANCE_RATIO * abundance_count as f64
            / covariate_count as f64)
            .max(1.0)
            .sqrt();
        self.factors[abundance_count..].iter_mut().for_each(|factor| *factor *= multiplier);
        self
    }

    /// Columns outside `abundance_columns` and `covariate_columns` get weight 0. Abundances are
    /// scaled only if `is_scaled`.
    pub fn compute_kernel_scaling(
        &self,
        abundance_columns: &[usize],
        covariate_columns: Range<usize>,
        is_scaled: bool,
    ) -> KernelScaling {
        let non_constant_columns = abundance_columns
            .iter()
            .filter(|&&j| self.factors[j] > 0.0)
            .map(|&j| (j, 1.0 / self.factors[j]));
        let std_offset = STD_OFFSET_RATIO
            * non_constant_columns.clone().map(|column| column.1).sum::<f64>()
            / non_constant_columns.clone().count() as f64;
        let mut weights = vec![0.0; self.means.len()];
        let mut variance = 0.0;
        for (j, std_dev) in non_constant_columns {
            weights[j] = if is_scaled { (std_dev + std_offset).powi(-2) } else { 1.0 };
            variance += weights[j] * std_dev * std_dev;
        }
        // If every abundance is constant, the scale is arbitrary.
        let variance = if variance > 0.0 { variance } else { 1.0 };
        let variance_per_covariate =
            COVARIATE_VARIANCE_RATIO * variance / covariate_columns.len().max(1) as f64;
        covariate_columns
            .clone()
            .for_each(|j| weights[j] = variance_per_covariate * self.factors[j].powi(2));
        KernelScaling {
            weights,
            variance: variance + variance_per_covariate * covariate_columns.len() as f64,
        }
    }

    pub fn transform_row(&self, row: &[f32]) -> Vec<f32> {
        (0..row.len()).map(|column| self.scale_value(column, row[column])).collect()
    }

    /// Returns a dense matrix with one row per sample.
    pub fn transform_to_dense(&self, samples: &SparseRows<f32>) -> Array2<f32> {
        let scaled_zeros = self.transform_row(&vec![0.0; samples.column_count()]);
        let mut matrix = Array2::zeros((samples.row_count(), scaled_zeros.len()));
        for (mut output_row, sample) in matrix.outer_iter_mut().zip(samples.rows()) {
            output_row.assign(&ndarray::aview1(&scaled_zeros));
            self.write_scaled_entries(sample, output_row);
        }
        matrix
    }

    pub(crate) fn is_valid(&self, column_count: usize) -> bool {
        self.means.len() == column_count && self.factors.len() == column_count
    }

    fn write_scaled_entries(&self, sample: SparseRow<f32>, mut output_row: ArrayViewMut1<f32>) {
        sample
            .entries()
            .for_each(|(j, x)| output_row[j as usize] = self.scale_value(j as usize, x));
    }

    fn scale_value(&self, column: usize, value: f32) -> f32 {
        ((f64::from(value) - self.means[column]) * self.factors[column]) as f32
    }
}
