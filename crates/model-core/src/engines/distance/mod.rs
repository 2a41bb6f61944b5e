//! Distances between samples: pairwise for training and one-to-many for prediction, using the same
//! formulas.
//!
//! Samples are rows of relative abundances. When a tree is given, the columns are its tips, in
//! order. Phylogenetic metrics require a tree.

pub(crate) mod block;
mod formulas;
mod matrix;
mod metric;
mod pairwise;
mod reference;
mod space;

pub use matrix::DistanceMatrix;
pub use metric::Metric;
pub(crate) use metric::validate_metrics;
pub use pairwise::compute_pairwise_distances;
pub use reference::ReferenceSamples;
