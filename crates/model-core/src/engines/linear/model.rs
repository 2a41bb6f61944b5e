//! A fitted linear model.

use ndarray::{Array1, Array2, ArrayView1};
use serde::{Deserialize, Serialize};

use crate::numeric::sparse::SparseRows;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LinearModel {
    /// One per score.
    pub intercepts: Array1<f64>,
    /// One row per score, on the unstandardised column scale.
    pub coefficients: Array2<f64>,
    /// The column means of the training data.
    pub means: Vec<f64>,
}

impl LinearModel {
    pub fn compute_scores(&self, row: &[f32]) -> Array1<f64> {
        self.coefficients.dot(&ArrayView1::from(row).mapv(f64::from)) + &self.intercepts
    }

    /// Returns the scores of the `rows` at `row_indices`.
    pub(crate) fn compute_sparse_scores(
        &self,
        rows: &SparseRows<f32>,
        row_indices: &[usize],
    ) -> Vec<Array1<f64>> {
        let compute_score = |sample: usize, k: usize| {
            let terms = rows
                .row(sample)
                .entries()
                .map(|(j, x)| self.coefficients[(k, j as usize)] * f64::from(x));
            self.intercepts[k] + terms.sum::<f64>()
        };
        row_indices
            .iter()
            .map(|&i| (0..self.intercepts.len()).map(|k| compute_score(i, k)).collect())
            .collect()
    }

    /// Adds `scale` × coefficient × (value − training mean) to each column's element of
    /// `attributions`. Returns the baseline: the score at the training mean.
    pub(crate) fn add_attributions(
        &self,
        row: &[f32],
        score_index: usize,
        scale: f64,
        attributions: &mut [f64],
    ) -> f64 {
        let coefficients = self.coefficients.row(score_index);
        for (j, attribution) in attributions.iter_mut().enumerate() {
            *attribution += scale * coefficients[j] * (f64::from(row[j]) - self.means[j]);
        }
        self.intercepts[score_index] + coefficients.dot(&ArrayView1::from(&self.means))
    }

    pub(crate) fn is_valid(&self, column_count: usize, score_count: usize) -> bool {
        (self.coefficients.dim(), self.intercepts.len(), self.means.len())
            == ((score_count, column_count), score_count, column_count)
    }
}
