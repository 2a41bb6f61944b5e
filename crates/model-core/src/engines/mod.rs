//! Numerical algorithms on plain matrices, from which the learners are composed.

pub mod clustering;
pub mod distance;
pub mod forest;
pub mod kernel;
pub mod linear;
pub mod network;
pub mod scaling;
pub mod svm;
