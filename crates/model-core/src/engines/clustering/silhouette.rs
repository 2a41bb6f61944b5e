//! The silhouette coefficient of a clustering of tips.

use crate::data::tree::Tree;

/// The mean over tips of (b − a) / max(a, b): a is the mean distance to the rest of the tip's
/// cluster, b the least mean distance to another cluster. A tip alone in its cluster scores 0.
///
/// `clusters` holds each tip's 0-based cluster index, in the order of [`Tree::tips`].
pub fn compute_mean_silhouette(tree: &Tree, clusters: &[usize]) -> f64 {
    let tips = || tree.tips().zip(clusters.iter().copied());
    let mut intra_distances = vec![None; clusters.len()];
    let mut nearest_cluster_distances = vec![f64::INFINITY; clusters.len()];
    for cluster in 0..=clusters.iter().copied().max().unwrap_or(0) {
        let members = || tips().filter(|tip| tip.1 == cluster).map(|tip| tip.0);
        let sums = tree.compute_distance_sums(members());
        let size = members().count() as f64;
        for (index, (tip, tip_cluster)) in tips().enumerate() {
            if tip_cluster != cluster {
                nearest_cluster_distances[index] =
                    nearest_cluster_distances[index].min(sums[tip] / size);
            } else if size > 1.0 {
                intra_distances[index] = Some(sums[tip] / (size - 1.0));
            }
        }
    }
    let silhouette_width =
        |(intra_distance, inter_distance): (Option<f64>, f64)| match intra_distance {
            Some(intra_distance)
                if inter_distance.is_finite() && intra_distance.max(inter_distance) > 0.0 =>
            {
                (inter_distance - intra_distance) / intra_distance.max(inter_distance)
            }
            _ => 0.0,
        };
    intra_distances.into_iter().zip(nearest_cluster_distances).map(silhouette_width).sum::<f64>()
        / clusters.len() as f64
}
