//! Compares trees regardless of the order of siblings and the labels of internal nodes.

use foldhash::HashMap;
use itertools::Itertools;

use super::Tree;

/// Pruning sums branch lengths, and the rounding error depends on the order of the sums.
const RELATIVE_LENGTH_TOLERANCE: f64 = 1e-9;

/// Identifies a clade within one tree.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct CladeKey {
    min_tip_index: usize,
    tip_count: usize,
}

struct Branch {
    /// The clades of the child and of its parent.
    clades: [CladeKey; 2],
    length: f64,
}

impl Tree {
    /// Whether pruning this tree to the tips of `other` gives the same topology, root and branch
    /// lengths as `other` has. Tip labels must be unique.
    pub(crate) fn covers(&self, other: &Tree) -> bool {
        let tip_indices: HashMap<&str, usize> = other.tip_labels().zip(0..).collect();
        let list_branches = |tree: &Tree| tree.list_branches_with_tips(&tip_indices);
        let branches = list_branches(self);
        let other_branches = list_branches(other);
        let is_same_branch = |(a, b): (&Branch, &Branch)| {
            a.clades == b.clades
                && (a.length - b.length).abs() <= RELATIVE_LENGTH_TOLERANCE * a.length
        };
        self.has_lengths == other.has_lengths
            && branches.len() == other_branches.len()
            && branches.iter().zip(&other_branches).all(is_same_branch)
    }

    /// Returns the branches of this tree pruned to the keys of `tip_indices`, in canonical order.
    fn list_branches_with_tips(&self, tip_indices: &HashMap<&str, usize>) -> Vec<Branch> {
        let Some(tree) = self.prune_tips(|tip| tip_indices.contains_key(self.label(tip))) else {
            return Vec::new();
        };
        let mut keys =
            vec![CladeKey { min_tip_index: usize::MAX, tip_count: 0 }; tree.node_count()];
        for tip in tree.tips() {
            keys[tip] = CladeKey { min_tip_index: tip_indices[tree.label(tip)], tip_count: 1 };
        }
        for node in tree.branches().rev() {
            let child = keys[node];
            let parent = &mut keys[tree.parent(node)];
            parent.min_tip_index = parent.min_tip_index.min(child.min_tip_index);
            parent.tip_count += child.tip_count;
        }
        let to_branch = |node: usize| Branch {
            clades: [keys[node], keys[tree.parent(node)]],
            length: tree.length(node),
        };
        tree.branches().map(to_branch).sorted_by_key(|branch| branch.clades).collect()
    }
}
