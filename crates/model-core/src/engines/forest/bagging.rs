//! Bagging (Breiman 2001): grows the trees of a forest in parallel, and aggregates their out-of-bag
//! predictions and permutation importances.

use std::ops::Range;

use ndarray::Array2;

use super::grow::TreeGrower;
use super::importance::PermutationImportance;
use super::packed::Forest;
use super::plan::ForestPlan;
use crate::data::target::{Target, argmax};
use crate::{Progress, Result};

/// Maximum number of trees per task. They share one thread and one set of scratch buffers.
const TREES_PER_BLOCK: usize = 8;

pub struct GrownForest {
    pub forest: Forest,
    /// Out-of-bag predictions, one row per sample. NaN if the sample is in-bag for every tree.
    pub out_of_bag: Array2<f64>,
    /// The error rate or mean squared error of `out_of_bag`.
    pub out_of_bag_error: f64,
}

impl ForestPlan<'_> {
    pub fn grow_forest(&self, progress: &Progress) -> Result<GrownForest> {
        let sample_count = self.target.sample_count();
        let output_count = self.target.output_count();
        let grow_block = |tree_indices: Range<usize>| {
            let mut grower = TreeGrower::new(*self);
            let mut forests = Vec::new();
            // Per sample: `output_count` prediction sums, followed by the number of trees summed.
            let mut sums = vec![0.0; sample_count * (output_count + 1)];
            for index in tree_indices {
                let tree = grower.grow_tree(&mut self.settings.seed.derive_child(index).to_rng());
                for (&sample, &leaf) in tree.out_of_bag.iter().zip(&tree.out_of_bag_leaves) {
                    let sum =
                        &mut sums[usize::from(sample) * (output_count + 1)..][..=output_count];
                    tree.packed.accumulate_leaf(leaf, &mut sum[..output_count]);
                    sum[output_count] += 1.0;
                }
                forests.push(tree.to_forest());
                progress.advance(1.0 / self.settings.tree_count as f64)?;
            }
            Ok((forests, sums))
        };
        let (trees, sums) =
            map_reduce_blocks(0..self.settings.tree_count, &grow_block, &|mut left, right| {
                left.0.extend(right.0);
                (left.0, add_elementwise(left.1, &right.1))
            })?;
        let mean =
            |(i, k)| sums[i * (output_count + 1) + k] / sums[i * (output_count + 1) + output_count];
        let out_of_bag = Array2::from_shape_fn((sample_count, output_count), mean);
        let forest = Forest::concatenate(&trees)?;
        let out_of_bag_error = self.compute_out_of_bag_error(&sums);
        Ok(GrownForest { forest, out_of_bag, out_of_bag_error })
    }

    /// Permutation importance of each feature: the mean increase in a tree's out-of-bag error.
    /// Grows the same trees as [`Self::grow_forest`] and discards them.
    pub fn compute_importance(&self, progress: &Progress) -> Result<Vec<f64>> {
        let tree_weight = 1.0 / self.settings.tree_count as f64;
        let score_block = |tree_indices: Range<usize>| {
            let mut grower = TreeGrower::new(*self);
            let mut permutation = PermutationImportance::default();
            let mut importance = vec![0.0; self.features.feature_count()];
            for index in tree_indices {
                let mut rng = self.settings.seed.derive_child(index).to_rng();
                let tree = grower.grow_tree(&mut rng);
                permutation.add_importance(self, tree, &mut rng, tree_weight, &mut importance);
                progress.advance(tree_weight)?;
            }
            Ok(importance)
        };
        map_reduce_blocks(0..self.settings.tree_count, &score_block, &|left, right| {
            add_elementwise(left, &right)
        })
    }

    fn compute_out_of_bag_error(&self, sums: &[f64]) -> f64 {
        let output_count = self.target.output_count();
        let predicted =
            sums.chunks(output_count + 1).enumerate().filter(|(_, sum)| sum[output_count] > 0.0);
        let loss = |(sample, sum): (usize, &[f64])| match self.target {
            Target::Classes { labels, .. } => {
                f64::from(argmax(&sum[..output_count]) != labels[sample])
            }
            Target::Values(y) | Target::Counts(y) => (sum[0] / sum[1] - y[sample]).powi(2),
        };
        predicted.clone().map(loss).sum::<f64>() / predicted.count().max(1) as f64
    }
}

/// Bisects `tree_indices` recursively, so that the summation order is independent of the thread
/// count.
fn map_reduce_blocks<T: Send>(
    tree_indices: Range<usize>,
    map_block: &(impl Fn(Range<usize>) -> Result<T> + Sync),
    merge: &(impl Fn(T, T) -> T + Sync),
) -> Result<T> {
    if tree_indices.len() <= TREES_PER_BLOCK {
        return map_block(tree_indices);
    }
    let middle = tree_indices.start + tree_indices.len() / 2;
    let (left, right) = rayon::join(
        || map_reduce_blocks(tree_indices.start..middle, map_block, merge),
        || map_reduce_blocks(middle..tree_indices.end, map_block, merge),
    );
    Ok(merge(left?, right?))
}

fn add_elementwise(mut sums: Vec<f64>, terms: &[f64]) -> Vec<f64> {
    sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
    sums
}
