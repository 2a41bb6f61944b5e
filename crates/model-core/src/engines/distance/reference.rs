//! Distances from one sample to a fixed set of reference samples.

use super::block::LANES;
use super::metric::Metric;
use super::space::{MetricSpace, ProfileBlock};
use crate::data::tree::Tree;
use crate::numeric::parallel::map_parallel;
use crate::numeric::simd::Level;
use crate::numeric::sparse::{SparseRow, SparseRows};

/// Reference samples, stored in blocks for one-to-many distance queries.
pub struct ReferenceSamples {
    sample_count: usize,
    metric_count: usize,
    spaces: Vec<SpaceProfiles>,
}

/// The profiles of the reference samples in one space.
struct SpaceProfiles {
    space: MetricSpace,
    blocks: Vec<ProfileBlock>,
}

impl ReferenceSamples {
    pub fn new(metrics: &[Metric], samples: &SparseRows, tree: Option<&Tree>) -> Self {
        let build_blocks = |space: MetricSpace| {
            let profiles = space.build_profiles(samples);
            let blocks = map_parallel(profiles.chunks(LANES), |chunk| space.build_block(chunk));
            SpaceProfiles { space, blocks }
        };
        let spaces = MetricSpace::for_metrics(metrics, samples.column_count(), tree);
        let spaces = spaces.into_iter().map(build_blocks).collect();
        Self { sample_count: samples.row_count(), metric_count: metrics.len(), spaces }
    }

    /// Distributes each reference sample's coefficient over the features (tree nodes for a
    /// phylogenetic metric), in proportion to their contributions to its distance from `sample`.
    pub(crate) fn attribute_distances(
        &self,
        metric_index: usize,
        sample: SparseRow,
        coefficients: &[f64],
    ) -> Vec<f64> {
        let mut spaces = self.spaces.iter();
        spaces
            .find_map(|SpaceProfiles { space, blocks }| {
                space.attribute_distances(metric_index, sample, blocks, coefficients)
            })
            .unwrap_or_default()
    }

    /// For each metric, the distance to each sample.
    pub fn compute_distances(&self, sample: SparseRow) -> Vec<Vec<f32>> {
        let mut rows = vec![Vec::new(); self.metric_count];
        for SpaceProfiles { space, blocks } in &self.spaces {
            let query = space.build_profile(sample);
            let mut buffer = Vec::new();
            for block in blocks {
                space.compute_distances(
                    Level::new(),
                    &query,
                    block,
                    &mut buffer,
                    |i, distances| rows[i].extend(distances),
                );
            }
        }
        rows.iter_mut().for_each(|row| row.truncate(self.sample_count));
        rows
    }
}
