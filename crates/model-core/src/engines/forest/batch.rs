//! Batch inference. Each SIMD lane holds one sample and evaluates every split of a tree, which
//! avoids branches and gathers. It is efficient for small trees.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x16, i32x16};

use super::nodes::{NodeId, Split};
use crate::numeric::simd::Level;

const LANES: usize = 16;
/// Samples per batch. Their leaf indices fit in registers.
pub const BATCH_SIZE: usize = 4 * LANES;
/// Empirical cost ratio: evaluating this many splits for a batch takes as long as one single-sample
/// tree traversal.
const SPLITS_PER_TRAVERSAL: usize = 6;

#[derive(Clone, Debug, Default)]
pub(super) struct BatchEvaluator {
    /// The splits of each tree, in pre-order.
    batch_splits: Vec<BatchSplit>,
    /// End offset of each tree in `batch_splits`.
    tree_ends: Vec<usize>,
    /// The leaves of each tree, from left to right.
    leaves: Vec<NodeId>,
}

/// A sample's state is the index of the leftmost leaf that it can still reach. It is at this split
/// if that index equals `leftmost_leaf`.
#[derive(Clone, Copy, Debug)]
struct BatchSplit {
    feature: u32,
    threshold: f32,
    leftmost_leaf: i32,
    /// Number of leaves in the left subtree.
    left_leaf_count: i32,
}

impl BatchEvaluator {
    pub fn is_faster(sample_count: usize, split_count: usize, tree_count: usize) -> bool {
        sample_count > 1 && split_count <= SPLITS_PER_TRAVERSAL * sample_count * tree_count
    }

    pub fn new(roots: &[NodeId], splits: &[Split]) -> Self {
        let Self { mut batch_splits, mut tree_ends, mut leaves } = Self::default();
        for &root in roots {
            // A right child is pushed with its parent's index, to set `left_leaf_count`.
            let mut stack: Vec<(NodeId, Option<usize>)> = vec![(root, None)];
            while let Some((link, parent_index)) = stack.pop() {
                let leftmost_leaf = leaves.len() as i32;
                if let Some(parent_index) = parent_index {
                    batch_splits[parent_index].left_leaf_count =
                        leftmost_leaf - batch_splits[parent_index].leftmost_leaf;
                }
                if link.is_leaf() {
                    leaves.push(link);
                } else {
                    let Split { feature, threshold, children: [left, right] } =
                        splits[link.index()];
                    stack.extend([(right, Some(batch_splits.len())), (left, None)]);
                    batch_splits.push(BatchSplit {
                        feature,
                        threshold,
                        leftmost_leaf,
                        left_leaf_count: 0,
                    });
                }
            }
            tree_ends.push(batch_splits.len());
        }
        Self { batch_splits, tree_ends, leaves }
    }

    /// Calls `on_leaf(row_index, leaf)` for each tree and each of up to [`BATCH_SIZE`] rows.
    pub fn visit_leaves(
        &self,
        level: Level,
        rows: &[Vec<f32>],
        mut on_leaf: impl FnMut(usize, NodeId),
    ) {
        let mut columns = vec![[0.0; BATCH_SIZE]; rows[0].len()];
        // Transpose in tiles, for cache locality of both reads and writes.
        for (tile, columns) in columns.chunks_mut(LANES).enumerate() {
            for (sample, row) in (0..BATCH_SIZE).zip(rows) {
                let values = columns.iter_mut().zip(&row[tile * LANES..]);
                values.for_each(|(column, &value)| column[sample] = value);
            }
        }
        let mut start = 0;
        for (tree, &end) in self.tree_ends.iter().enumerate() {
            // A tree has one leaf more than it has splits.
            let batch_splits = &self.batch_splits[start..end];
            let first_leaf = (start + tree) as i32;
            let leaf_indices =
                dispatch!(level, simd => evaluate_tree(simd, batch_splits, first_leaf, &columns));
            for (sample, &leaf_index) in
                leaf_indices.as_flattened()[..rows.len()].iter().enumerate()
            {
                on_leaf(sample, self.leaves[leaf_index as usize]);
            }
            start = end;
        }
    }
}

#[inline(always)]
fn evaluate_tree<S: Simd>(
    simd: S,
    batch_splits: &[BatchSplit],
    first_leaf: i32,
    columns: &[[f32; BATCH_SIZE]],
) -> [[i32; LANES]; BATCH_SIZE / LANES] {
    let mut leaf_indices = [i32x16::splat(simd, first_leaf); BATCH_SIZE / LANES];
    for split in batch_splits {
        for (leaf_index, values) in
            leaf_indices.iter_mut().zip(columns[split.feature as usize].as_chunks().0)
        {
            let is_right = f32x16::load_array_ref(simd, values).simd_gt(split.threshold);
            *leaf_index += (is_right & leaf_index.simd_eq(split.leftmost_leaf)).to_vector()
                & split.left_leaf_count;
        }
    }
    let mut arrays = [[0; LANES]; BATCH_SIZE / LANES];
    leaf_indices
        .iter()
        .zip(&mut arrays)
        .for_each(|(leaf_index, array)| leaf_index.store_array(array));
    arrays
}

#[cfg(test)]
mod tests {
    use ndarray::Array2;
    use rand::RngExt;

    use super::*;
    use crate::Progress;
    use crate::data::target::Target;
    use crate::engines::forest::{CandidateFeatures, ForestPlan, ForestSettings, RankedFeatures};
    use crate::numeric::random::Seed;

    #[test]
    fn batch_matches_single_sample_prediction_at_each_simd_level() {
        let mut rng = Seed(1).to_rng();
        let inputs = Array2::from_shape_simple_fn((150, 21), || f64::from(rng.random_range(-1..2)));
        let features = &RankedFeatures::from_dense(inputs.view()).unwrap();
        let classes = Target::Classes { labels: (0..150).map(|i| i % 3).collect(), class_count: 3 };
        let values = Target::Values((0..150).map(|_| rng.random()).collect());
        // Half-integer values equal the thresholds, which tests ties.
        let row = |_| (0..21).map(|_| rng.random_range(-2..3) as f32 / 2.0).collect();
        let rows: Vec<Vec<f32>> = (0..BATCH_SIZE - 3).map(row).collect();
        for (target, max_splits) in
            [(&classes, None), (&classes, Some(5)), (&values, None), (&values, Some(0))]
        {
            let settings = ForestSettings { max_splits, ..ForestSettings::new(30, 4, Seed(2)) };
            let plan = ForestPlan {
                features,
                target,
                candidates: &CandidateFeatures::uniform(features, 0..21),
                settings,
            };
            let forest = plan.grow_forest(&Progress::default()).unwrap().forest;
            let expected: Vec<_> = rows.iter().map(|row| forest.predict(row)).collect();
            for level in [Level::baseline(), Level::new()] {
                assert_eq!(forest.predict_with_batch_evaluator(level, &rows), expected);
            }
        }
    }
}
