//! The Gaussian kernel, exp(−γ‖u − v‖²), and models that are weighted sums of it.

use ndarray::{Array1, Array2, Axis};
use serde::{Deserialize, Serialize};

use super::coefficients::DualCoefficients;
use super::points::{RowProducts, ScaledPoints};
use crate::numeric::quadrature::compute_gauss_legendre_rule;
use crate::numeric::sparse::SparseRows;

const QUADRATURE_POINT_COUNT: usize = 24;

#[derive(Serialize, Deserialize)]
pub struct GaussianKernelModel {
    points: ScaledPoints,
    gamma: f64,
    /// One row per point, one column per score.
    weights: Array2<f64>,
    intercepts: Array1<f64>,
    /// The column means of the training data.
    means: Vec<f32>,
}

/// Converts `products`, the inner products of `queries` with `points`, to kernel values in place.
pub fn apply_gaussian_kernel(
    products: &mut Array2<f32>,
    queries: &SparseRows<f32>,
    points: &ScaledPoints,
    gamma: f64,
) {
    for (mut row, query) in products.outer_iter_mut().zip(queries.rows()) {
        let squared_norm = points.compute_squared_norm(query);
        for (cell, point_squared_norm) in
            row.iter_mut().zip(&points.get_or_init_layout().squared_norms)
        {
            *cell = evaluate_gaussian(
                gamma,
                squared_norm + point_squared_norm - 2.0 * f64::from(*cell),
            ) as f32;
        }
    }
}

fn evaluate_gaussian(gamma: f64, squared_distance: f64) -> f64 {
    (-gamma * squared_distance.max(0.0)).exp()
}

impl GaussianKernelModel {
    /// Retains only the points with a non-zero weight.
    pub fn new(
        points: &ScaledPoints,
        gamma: f64,
        coefficients: DualCoefficients,
        means: &[f64],
    ) -> Self {
        let DualCoefficients { weights, intercepts } = coefficients;
        let support_indices: Vec<usize> =
            (0..points.len()).filter(|&i| weights.row(i).iter().any(|&w| w != 0.0)).collect();
        let points = points.select(&support_indices);
        let weights = weights.select(Axis(0), &support_indices);
        Self {
            points,
            gamma,
            weights,
            intercepts,
            means: means.iter().map(|&x| x as f32).collect(),
        }
    }

    pub fn point_count(&self) -> usize {
        self.points.len()
    }

    pub fn compute_scores(&self, row: &[f32]) -> Array1<f64> {
        let kernel: Array1<f64> =
            self.compute_squared_distances(row).map(|d| evaluate_gaussian(self.gamma, d)).collect();
        kernel.dot(&self.weights) + &self.intercepts
    }

    /// Integrated gradients: adds each column's gradient of score `score_index`, integrated along
    /// the straight path from the training mean to `row`, times `scale`, to `attributions`. Returns
    /// the score at the training mean.
    pub(crate) fn add_integrated_gradients(
        &self,
        row: &[f32],
        score_index: usize,
        scale: f64,
        attributions: &mut [f64],
    ) -> f64 {
        let Self { points, gamma, means, .. } = self;
        let quadrature = compute_gauss_legendre_rule(QUADRATURE_POINT_COUNT);
        let deltas: Vec<f64> = row.iter().zip(means).map(|(x, mean)| f64::from(x - mean)).collect();
        let squared_length: f64 =
            deltas.iter().zip(&points.weights).map(|(delta, w)| w * delta * delta).sum();
        // `integrals` holds each point's weight times its kernel integral. `first_moment` sums the
        // same integrals with the integrand multiplied by t.
        let mut integrals = Vec::new();
        let mut first_moment = 0.0;
        let mut baseline = self.intercepts[score_index];
        let endpoint_distances =
            self.compute_squared_distances(means).zip(self.compute_squared_distances(row));
        for ((start, end), weight) in endpoint_distances.zip(self.weights.column(score_index)) {
            let kernel_at = |t: f64| {
                weight
                    * evaluate_gaussian(
                        *gamma,
                        start + t * (end - start - (1.0 - t) * squared_length),
                    )
            };
            let terms: Vec<f64> =
                quadrature.iter().map(|point| point.weight * kernel_at(point.position)).collect();
            first_moment += terms
                .iter()
                .zip(&quadrature)
                .map(|(term, point)| point.position * term)
                .sum::<f64>();
            integrals.push(terms.iter().sum::<f64>());
            baseline += kernel_at(0.0);
        }
        let total = integrals.iter().sum::<f64>();
        let point_sums = points.compute_weighted_sum(integrals);
        for (j, attribution) in attributions.iter_mut().enumerate() {
            let path_term =
                points.weights[j] * (f64::from(means[j]) * total + deltas[j] * first_moment);
            *attribution += scale * 2.0 * gamma * deltas[j] * (point_sums[j] - path_term);
        }
        baseline
    }

    /// Builds the block layout now instead of at the first prediction.
    pub fn prepare_inference(&self) {
        self.points.get_or_init_layout();
    }

    pub(crate) fn is_valid(&self, column_count: usize, score_count: usize) -> bool {
        self.points.samples.is_valid(column_count)
            && self.points.len() <= super::MAX_EIGEN_SAMPLES
            && [self.points.weights.len(), self.means.len()] == [column_count; 2]
            && self.weights.dim() == (self.points.len(), score_count)
            && self.intercepts.len() == score_count
    }

    fn compute_squared_distances(&self, row: &[f32]) -> impl Iterator<Item = f64> {
        let RowProducts { squared_norm, products } = self.points.compute_row_products(row);
        let pairs = self.points.get_or_init_layout().squared_norms.iter().zip(products);
        pairs.map(move |(point_squared_norm, product)| {
            squared_norm + point_squared_norm - 2.0 * f64::from(product)
        })
    }
}
