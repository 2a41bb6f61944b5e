//! Samples as abundance vectors whose dimensions are features or branches, and the metrics on them.

use itertools::Itertools;

use super::block::{LANES, SampleBlock, SharedDimension};
use super::formulas::{Overlap, compute_differences, compute_distance};
use super::metric::Metric;
use crate::data::tree::Tree;
use crate::numeric::parallel::map_parallel;
use crate::numeric::simd::{Level, run_vectorised, run_vectorised_at_level};
use crate::numeric::sparse::{SparseRow, SparseRows};

pub(super) struct MetricSpace {
    /// If present, the dimensions are its nodes, each representing the branch to its parent.
    tree: Option<Tree>,
    weights: Vec<f64>,
    overlaps: Vec<Overlap>,
    metrics: Vec<IndexedMetric>,
}

struct IndexedMetric {
    metric: Metric,
    /// The index in the caller's list of metrics.
    metric_index: usize,
    overlap_index: usize,
}

pub(super) struct Profile {
    dimensions: Vec<u32>,
    abundances: Vec<f32>,
    /// One total per overlap.
    totals: Vec<f64>,
}

/// Up to [`LANES`] profiles in SIMD layout.
pub(super) struct ProfileBlock {
    block: SampleBlock,
    /// One total per overlap and lane.
    totals: Vec<[f64; LANES]>,
}

impl MetricSpace {
    /// Builds one space for the non-phylogenetic metrics and one for the phylogenetic ones,
    /// omitting a space without metrics.
    pub fn for_metrics(metrics: &[Metric], feature_count: usize, tree: Option<&Tree>) -> Vec<Self> {
        let build_space = |tree: Option<&Tree>| {
            let space_metrics = metrics
                .iter()
                .enumerate()
                .filter(|(_, metric)| metric.is_phylogenetic() == tree.is_some());
            let mut overlaps = Vec::new();
            let mut register_metric = |(metric_index, &metric): (usize, &Metric)| {
                let overlap = Overlap::from_metric(metric);
                overlaps.extend((!overlaps.contains(&overlap)).then_some(overlap));
                let overlap_index = overlaps.iter().take_while(|&&other| other != overlap).count();
                IndexedMetric { metric, metric_index, overlap_index }
            };
            let metrics = space_metrics.map(&mut register_metric).collect_vec();
            let weights = match tree {
                Some(tree) => (0..tree.node_count()).map(|node| tree.length(node)).collect(),
                None => vec![1.0; feature_count],
            };
            (!metrics.is_empty()).then(|| Self { tree: tree.cloned(), weights, overlaps, metrics })
        };
        build_space(None).into_iter().chain(tree.and_then(|tree| build_space(Some(tree)))).collect()
    }

    pub fn build_profile(&self, sample: SparseRow) -> Profile {
        // Clamp, so that a positive abundance does not underflow to 0 in `f32`.
        let to_f32 = |abundance: f64| (abundance as f32).max(f32::MIN_POSITIVE);
        let (dimensions, abundances): (Vec<u32>, Vec<f32>) = match &self.tree {
            None => (sample.columns.into(), sample.values.iter().copied().map(to_f32).collect()),
            Some(tree) => {
                let sums = tree.compute_clade_abundances(sample);
                let mut dimensions = vec![0; sums.len()];
                let mut count = 0;
                for (node, (&sum, &weight)) in (0..).zip(sums.iter().zip(&self.weights)) {
                    dimensions[count] = node;
                    count += usize::from((sum > 0.0) & (weight > 0.0));
                }
                let abundances =
                    dimensions[..count].iter().map(|&node| to_f32(sums[node as usize]));
                (dimensions[..count].into(), abundances.collect())
            }
        };
        let weighted =
            dimensions.iter().zip(&abundances).map(|(&i, &x)| (self.weights[i as usize], x));
        let totals =
            self.overlaps.iter().map(|overlap| overlap.compute_total(weighted.clone())).collect();
        Profile { dimensions, abundances, totals }
    }

    pub fn build_profiles(&self, samples: &SparseRows) -> Vec<Profile> {
        map_parallel(samples.rows(), |sample| self.build_profile(sample))
    }

    pub fn build_block(&self, profiles: &[Profile]) -> ProfileBlock {
        let totals = |overlap: usize| {
            std::array::from_fn(|lane| {
                profiles.get(lane).map_or(0.0, |profile| profile.totals[overlap])
            })
        };
        ProfileBlock {
            block: SampleBlock::new(
                self.weights.len(),
                profiles.iter().map(Profile::as_sparse_row),
            ),
            totals: (0..self.overlaps.len()).map(totals).collect(),
        }
    }

    /// Calls `emit` with each metric's index and its distances from `query` to the lanes of
    /// `profile_block`. `buffer` is scratch space.
    pub fn compute_distances<'a>(
        &self,
        level: Level,
        query: &Profile,
        profile_block: &'a ProfileBlock,
        buffer: &mut Vec<SharedDimension<'a>>,
        mut emit: impl FnMut(usize, [f32; LANES]),
    ) {
        run_vectorised_at_level(
            level,
            #[inline(always)]
            || {
                let shared_dimensions = profile_block.block.find_shared_dimensions(
                    query.as_sparse_row(),
                    &self.weights,
                    buffer,
                );
                for (index, overlap) in self.overlaps.iter().enumerate() {
                    let [first, second] = overlap.compute_overlap_sums(shared_dimensions);
                    let metrics = self.metrics.iter().filter(|entry| entry.overlap_index == index);
                    for &IndexedMetric { metric, metric_index, .. } in metrics {
                        let mut distances = [0.0; LANES];
                        for lane in 0..LANES {
                            let totals = query.totals[index] + profile_block.totals[index][lane];
                            distances[lane] =
                                compute_distance(metric, totals, [first[lane], second[lane]]);
                        }
                        emit(metric_index, distances);
                    }
                }
            },
        );
    }

    /// Distributes each sample's coefficient over the dimensions, in proportion to their
    /// contributions to its distance from `query`. `None` if `metric_index` is not in this space.
    pub fn attribute_distances(
        &self,
        metric_index: usize,
        query: SparseRow,
        profile_blocks: &[ProfileBlock],
        coefficients: &[f64],
    ) -> Option<Vec<f64>> {
        let entry = self.metrics.iter().find(|entry| entry.metric_index == metric_index)?;
        let overlap = self.overlaps[entry.overlap_index];
        let mut query_abundances = vec![0.0; self.weights.len()];
        let mut attributions = vec![[0.0; LANES]; self.weights.len()];
        self.build_profile(query)
            .as_sparse_row()
            .entries()
            .for_each(|(dimension, abundance)| query_abundances[dimension as usize] = abundance);
        run_vectorised(
            #[inline(always)]
            || {
                for (ProfileBlock { block, .. }, coefficients) in
                    profile_blocks.iter().zip(coefficients.chunks(LANES))
                {
                    let mut totals = [0.0; LANES];
                    let mut scales = [0.0; LANES];
                    for (dimension, weight) in self.weights.iter().enumerate() {
                        let differences = compute_differences(
                            overlap,
                            query_abundances[dimension],
                            block.get_abundances(dimension),
                        );
                        totals
                            .iter_mut()
                            .zip(differences)
                            .for_each(|(sum, x)| *sum += weight * f64::from(x));
                    }
                    for (lane, coefficient) in coefficients.iter().enumerate() {
                        scales[lane] =
                            if totals[lane] > 0.0 { coefficient / totals[lane] } else { 0.0 };
                    }
                    for (dimension, sums) in attributions.iter_mut().enumerate() {
                        let differences = compute_differences(
                            overlap,
                            query_abundances[dimension],
                            block.get_abundances(dimension),
                        );
                        for lane in 0..LANES {
                            sums[lane] += scales[lane] * f64::from(differences[lane]);
                        }
                    }
                }
            },
        );
        Some(
            attributions
                .iter()
                .zip(&self.weights)
                .map(|(sums, weight)| weight * sums.iter().sum::<f64>())
                .collect(),
        )
    }
}

impl Profile {
    fn as_sparse_row(&self) -> SparseRow<'_, f32> {
        SparseRow { columns: &self.dimensions, values: &self.abundances }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numeric::random::Seed;
    use crate::simulate::Community;

    #[test]
    fn distances_are_bit_identical_at_each_simd_level() {
        let community = Community::generate_random(50, Seed(1));
        let samples = community.sample_table(LANES, 200.0, Seed(2)).abundances;
        let metrics =
            [Metric::WeightedUnifrac, Metric::UnweightedUnifrac, Metric::GeneralizedUnifrac(0.75)];
        let space = &MetricSpace::for_metrics(&metrics, 50, Some(&community.tree))[0];
        let profiles = space.build_profiles(&samples);
        let profile_block = space.build_block(&profiles);
        let mut rows = Vec::new();
        for level in [Level::baseline(), Level::new()] {
            space.compute_distances(
                level,
                &profiles[0],
                &profile_block,
                &mut Vec::new(),
                |_, row| rows.push(row),
            );
        }
        assert_eq!(rows[..3], rows[3..]);
        assert!(rows.iter().all(|row| row[0] == 0.0 && row[1] > 0.0));
    }
}
