//! Distances between all pairs of samples.

use super::block::LANES;
use super::matrix::DistanceMatrix;
use super::metric::Metric;
use super::space::MetricSpace;
use crate::data::tree::Tree;
use crate::numeric::parallel::try_map_parallel;
use crate::numeric::simd::Level;
use crate::numeric::sparse::SparseRows;
use crate::{Progress, Result};

/// One matrix for each metric.
pub fn compute_pairwise_distances(
    metrics: &[Metric],
    samples: &SparseRows,
    tree: Option<&Tree>,
    progress: &Progress,
) -> Result<Vec<DistanceMatrix>> {
    let sample_count = samples.row_count();
    let mut matrices = vec![DistanceMatrix::zeros(sample_count); metrics.len()];
    let spaces = MetricSpace::for_metrics(metrics, samples.column_count(), tree);
    let progress_per_query =
        2.0 * LANES as f64 / (spaces.len() * sample_count * (sample_count + LANES)) as f64;
    for space in &spaces {
        let profiles = space.build_profiles(samples);
        // A band is one block's rows in every matrix. The block stays in cache while it is compared
        // with all samples up to `end`.
        let mut bands: Vec<Vec<Vec<&mut [f32]>>> =
            profiles.chunks(LANES).map(|_| Vec::new()).collect();
        for matrix in &mut matrices {
            let mut rows = matrix.rows_mut();
            bands.iter_mut().for_each(|band| band.push(rows.by_ref().take(LANES).collect()));
        }
        let fill_band = |(index, mut band): (usize, Vec<Vec<&mut [f32]>>)| {
            let end = sample_count.min((index + 1) * LANES);
            let block = space.build_block(&profiles[index * LANES..end]);
            let mut buffer = Vec::new();
            for (query_index, query) in profiles[..end].iter().enumerate() {
                space.compute_distances(
                    Level::new(),
                    query,
                    &block,
                    &mut buffer,
                    |metric, distances| {
                        let cells = band[metric].iter_mut().map(|row| row.get_mut(query_index));
                        cells.zip(distances).for_each(|(cell, distance)| {
                            cell.into_iter().for_each(|entry| *entry = distance)
                        });
                    },
                );
            }
            progress.advance(end as f64 * progress_per_query)
        };
        try_map_parallel(bands.into_iter().enumerate().rev(), fill_band)?;
    }
    Ok(matrices)
}
