//! Out-of-bag permutation importance. Permuting a feature affects only the samples that diverge
//! from their original path, so only those are traversed again, from the split where they diverge.

use std::hint::select_unpredictable;

use rand::seq::SliceRandom;

use super::grow::GrownTree;
use super::nodes::NodeId;
use super::plan::ForestPlan;
use super::ranks::ColumnReader;
use crate::data::target::Target;
use crate::numeric::random::{Rng, draw_uniform_index};

/// Sentinel for a sample that has already diverged. It exceeds every valid rank.
const DIVERGED: u16 = u16::MAX;

/// Traversal state of an out-of-bag sample whose rank for `feature` is replaced by `rank`.
#[derive(Clone, Copy, Default)]
#[repr(align(16))]
struct Traversal {
    node: NodeId,
    feature: u32,
    rank: u16,
    sample: u16,
    /// Index into the tree's out-of-bag samples.
    position: u16,
}

#[derive(Default)]
pub(super) struct PermutationImportance {
    splits: Vec<u64>,
    /// The shuffled out-of-bag samples, repeated twice. Each feature's permutation is a slice at a
    /// random offset.
    donors: Vec<u16>,
    /// By out-of-bag position: the permuted rank, or `DIVERGED`.
    permuted_ranks: Vec<u16>,
    /// By out-of-bag position: the loss without permutation.
    losses: Vec<f64>,
    active: Vec<Traversal>,
    finished: Vec<Traversal>,
}

impl PermutationImportance {
    /// Adds this tree's importances, multiplied by `tree_weight`, to `importance`.
    pub fn add_importance(
        &mut self,
        plan: &ForestPlan,
        tree: &GrownTree,
        rng: &mut Rng,
        tree_weight: f64,
        importance: &mut [f64],
    ) {
        let traversal_count = self.permute_features(plan, tree, rng);
        self.traverse_to_leaves(plan, tree, traversal_count);
        let loss = |sample: u16, leaf| match plan.target {
            Target::Classes { labels, .. } => {
                -tree.packed.get_leaf_output(leaf, labels[usize::from(sample)])
            }
            Target::Values(y) | Target::Counts(y) => {
                (tree.packed.get_leaf_output(leaf, 0) - y[usize::from(sample)]).powi(2)
            }
        };
        let original_leaves = tree.out_of_bag.iter().zip(&tree.out_of_bag_leaves);
        self.losses.clear();
        self.losses.extend(original_leaves.map(|(&sample, &leaf)| loss(sample, leaf)));
        let sample_weight = tree_weight / tree.out_of_bag.len() as f64;
        for traversal in &self.finished[..traversal_count] {
            let loss_increase = loss(traversal.sample, traversal.node)
                - self.losses[usize::from(traversal.position)];
            importance[traversal.feature as usize] += sample_weight * loss_increase;
        }
    }

    /// Permutes each feature that the tree uses, and returns the number of diverging traversals.
    fn permute_features(&mut self, plan: &ForestPlan, tree: &GrownTree, rng: &mut Rng) -> usize {
        // Sort the splits by feature, and then in pre-order.
        self.splits.clear();
        let splits = tree.packed.splits.iter().zip(&tree.out_of_bag_ranges).zip(0..);
        self.splits.extend(splits.map(|((split, [left, _]), index)| {
            u64::from(split.feature) << 32 | (left.start as u64) << 16 | index
        }));
        self.splits.sort_unstable();
        let sample_count = tree.out_of_bag.len();
        self.donors.clone_from(&tree.out_of_bag);
        self.donors.shuffle(rng);
        self.donors.extend_from_within(..);
        self.permuted_ranks.resize(sample_count, 0);

        let active = &mut self.active;
        let mut traversal_count = 0;
        let mut reader = ColumnReader::new(plan.features);
        for splits in self.splits.chunk_by(|a, b| a >> 32 == b >> 32) {
            let feature = (splits[0] >> 32) as u32;
            let mut permuted_end = 0;
            let donors = &self.donors[draw_uniform_index(rng, sample_count)..];
            for split in splits.iter().map(|key| (key & 0xffff) as usize) {
                let [left, right] = &tree.out_of_bag_ranges[split];
                let positions = left.start..right.end;
                let permuted_ranks = &mut self.permuted_ranks[positions.clone()];
                // Below another split on the same feature, `permuted_ranks` is already filled.
                if positions.start >= permuted_end {
                    permuted_end = positions.end;
                    let donors = &donors[positions.clone()];
                    let rank = reader.build_rank_lookup(feature, positions.len());
                    permuted_ranks
                        .iter_mut()
                        .zip(donors)
                        .for_each(|(permuted_rank, &donor)| *permuted_rank = rank(donor));
                }
                if active.len() < traversal_count + positions.len() {
                    active.resize(traversal_count + positions.len(), Traversal::default());
                }
                let active = &mut active[..];
                let cut = tree.cut_ranks[split];
                let next = tree.packed.splits[split].children;
                for ((permuted_rank, &sample), position) in permuted_ranks
                    .iter_mut()
                    .zip(&tree.out_of_bag[positions.clone()])
                    .zip(positions)
                {
                    let rank = *permuted_rank;
                    let goes_right = *permuted_rank > cut;
                    let diverges = (rank != DIVERGED) & (goes_right != (position >= right.start));
                    let node = next[usize::from(goes_right)];
                    active[traversal_count] =
                        Traversal { node, feature, rank, sample, position: position as u16 };
                    traversal_count += usize::from(diverges);
                    *permuted_rank = select_unpredictable(diverges, DIVERGED, rank);
                }
            }
        }
        traversal_count
    }

    /// Advances all traversals one level at a time, so that consecutive steps have no data
    /// dependency.
    fn traverse_to_leaves(&mut self, plan: &ForestPlan, tree: &GrownTree, mut active_count: usize) {
        self.finished.resize(self.finished.len().max(active_count), Traversal::default());
        let active = &mut self.active[..];
        let finished = &mut self.finished[..];
        let splits = &tree.packed.splits[..];
        let rank = plan.features.build_rank_lookup();
        let cut_ranks = &tree.cut_ranks[..splits.len()];
        let mut finished_count = 0;
        while active_count > 0 {
            for index in 0..std::mem::take(&mut active_count) {
                let traversal = active[index];
                (active[active_count], finished[finished_count]) = (traversal, traversal);
                active_count += usize::from(!traversal.node.is_leaf());
                finished_count += usize::from(traversal.node.is_leaf());
            }
            for traversal in &mut active[..active_count] {
                let split = &splits[traversal.node.index()];
                let cut = cut_ranks[traversal.node.index()];
                let original_rank = rank(traversal.sample, split.feature);
                let rank = select_unpredictable(
                    split.feature == traversal.feature,
                    traversal.rank,
                    original_rank,
                );
                traversal.node = split.children[usize::from(rank > cut)];
            }
        }
    }
}
