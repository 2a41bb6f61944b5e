//! Single-sample inference that traverses all trees in lockstep.

use super::nodes::{NodeId, Split};

/// Levels traversed between removals of finished trees from the active list.
const LEVELS_PER_COMPACTION: usize = 5;

/// A forest in which each leaf is a node with a self-loop, so that a step needs no termination
/// check. The leaves come first in `nodes`, at their leaf indices.
#[derive(Clone, Debug)]
pub(super) struct SingleSampleEvaluator {
    leaf_count: u32,
    roots: Vec<u32>,
    nodes: Vec<Node>,
}

#[derive(Clone, Copy, Debug)]
#[repr(align(16))]
struct Node {
    feature: u32,
    threshold: i32,
    children: [u32; 2],
}

impl SingleSampleEvaluator {
    pub fn new(roots: &[NodeId], splits: &[Split], leaf_count: usize) -> Self {
        let leaf_count = leaf_count as u32;
        let to_index = |node_id: NodeId| {
            node_id.index() as u32 + if node_id.is_leaf() { 0 } else { leaf_count }
        };
        let leaves =
            (0..leaf_count).map(|leaf| Node { feature: 0, threshold: 0, children: [leaf; 2] });
        let node = |&Split { feature, threshold, children }| Node {
            feature,
            // An imported model may have a NaN threshold, which no value exceeds.
            threshold: if threshold.is_nan() { i32::MAX } else { to_ordered_bits(threshold) },
            children: children.map(to_index),
        };
        let nodes = leaves.chain(splits.iter().map(node)).collect();
        Self { leaf_count, roots: roots.iter().copied().map(to_index).collect(), nodes }
    }

    /// Returns the leaf reached in each tree, in tree order.
    pub fn find_leaves(&self, features: &[f32]) -> impl Iterator<Item = NodeId> {
        let nodes = &self.nodes[..];
        let mut leaves = vec![0; self.roots.len()];
        let mut active: Vec<(u32, u32)> = self.roots.iter().copied().zip(0..).collect();
        let values: Vec<i32> = features.iter().copied().map(to_ordered_bits).collect();
        while !active.is_empty() {
            // The steps of one level are independent and free of branches, so the processor
            // overlaps their cache misses.
            for _ in 0..LEVELS_PER_COMPACTION {
                for (node_index, _) in &mut active {
                    let node = &nodes[*node_index as usize];
                    *node_index =
                        node.children[usize::from(values[node.feature as usize] > node.threshold)];
                }
            }
            let list = &mut active[..];
            let mut active_count = 0;
            for index in 0..list.len() {
                let (node_index, tree) = list[index];
                (list[active_count], leaves[tree as usize]) = ((node_index, tree), node_index);
                active_count += usize::from(node_index >= self.leaf_count);
            }
            active.truncate(active_count);
        }
        leaves.into_iter().map(|leaf| NodeId::leaf(leaf as usize))
    }
}

/// Maps a float to an integer, preserving order. Integer comparison has lower latency.
#[inline(always)]
fn to_ordered_bits(value: f32) -> i32 {
    // Adding 0 turns −0 into 0.
    let bits = (value + 0.0).to_bits() as i32;
    bits ^ (bits >> 31 & i32::MAX)
}
