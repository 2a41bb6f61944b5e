//! Probability calibration and conformal prediction, both fitted to held-out predictions.

pub(crate) mod calibrator;
pub(crate) mod conformal;
pub mod description;
pub(crate) mod quantile;
