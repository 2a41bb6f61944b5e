//! Principal coordinates analysis (PCoA).

use ndarray::Array2;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::centred::{Spectrum, distance_to_similarity};
use crate::Result;
use crate::engines::distance::DistanceMatrix;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Ordination {
    /// One eigenvalue per axis. Only axes with positive eigenvalues are returned, so there may be
    /// fewer than requested.
    pub eigenvalues: Vec<f64>,
    /// Each axis's eigenvalue as a fraction of the sum of all positive eigenvalues.
    pub proportion_explained: Vec<f64>,
    /// One row per sample. Each axis is oriented so that the coordinate with the largest magnitude
    /// is positive.
    pub coordinates: Vec<Vec<f64>>,
}

impl Ordination {
    pub fn new(distances: &DistanceMatrix, axis_count: usize) -> Result<Self> {
        let sample_count = distances.sample_count();
        let similarities = Array2::from_shape_fn((sample_count, sample_count), |(a, b)| {
            distance_to_similarity(distances.get(a, b))
        });
        let Spectrum { mut eigenvalues, eigenvectors: basis, .. } = Spectrum::new(similarities)?;
        let total: f64 = eigenvalues.iter().sum();
        eigenvalues.truncate(axis_count);
        let mut coordinates = vec![Vec::new(); sample_count];
        for (axis, value) in basis.outer_iter().zip(&eigenvalues) {
            let extreme = axis
                .fold(0.0, |extreme: f64, &x| if x.abs() > extreme.abs() { x } else { extreme });
            let scale = value.sqrt().copysign(extreme);
            coordinates.iter_mut().zip(axis).for_each(|(row, x)| row.push(scale * x));
        }
        let proportion_explained = eigenvalues.iter().map(|value| value / total).collect();
        Ok(Self { eigenvalues, proportion_explained, coordinates })
    }
}
