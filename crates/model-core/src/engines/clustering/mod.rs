//! Clustering of a tree's tips by patristic distance, without a tips × tips matrix.

mod medoids;
mod silhouette;

pub use medoids::{Clustering, partition_around_medoids};
pub use silhouette::compute_mean_silhouette;
