//! The coefficients of a kernel expansion.

use ndarray::{Array1, Array2};

/// A sample's scores are its kernel values with the training points, times `weights`, plus
/// `intercepts`.
pub struct DualCoefficients {
    /// One row per training point, one column per score.
    pub weights: Array2<f64>,
    pub intercepts: Array1<f64>,
}
