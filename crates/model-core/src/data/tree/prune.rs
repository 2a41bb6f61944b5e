//! Removes tips from a tree, or adds them.

use foldhash::HashSet;
use itertools::Itertools;

use super::Tree;

impl Tree {
    /// Returns the tree restricted to the tips for which `should_retain` is true, or `None` if
    /// there are none.
    ///
    /// Nodes left with one child are merged into that child's branch. The root is preserved, so the
    /// path from it to the retained tips' common ancestor remains a branch, which UniFrac counts.
    pub fn prune_tips(&self, mut should_retain: impl FnMut(usize) -> bool) -> Option<Tree> {
        let mut is_retained = vec![false; self.node_count()];
        self.tips().for_each(|tip| is_retained[tip] = should_retain(tip));
        let mut retained_child_counts = vec![0u32; self.node_count()];
        for node in self.branches().rev() {
            if is_retained[node] {
                is_retained[self.parent(node)] = true;
                retained_child_counts[self.parent(node)] += 1;
            }
        }
        if !is_retained[0] {
            return None;
        }

        let root_label = vec![self.labels[0].clone()];
        let mut pruned = Tree::from_preorder(vec![0], vec![0.0], root_label, self.has_lengths);
        // For each node: the new parent index of its children, and the length of the merged
        // branches.
        let mut attachment_points = vec![(0, 0.0); self.node_count()];
        for node in self.branches().filter(|&node| is_retained[node]) {
            let (parent, merged_length) = attachment_points[self.parent(node)];
            let length = merged_length + self.lengths[node];
            attachment_points[node] = if retained_child_counts[node] == 1 {
                (parent, length)
            } else {
                pruned.push_node(parent, length, self.labels[node].clone());
                (pruned.node_count() - 1, 0.0)
            };
        }
        Some(pruned)
    }

    /// Returns the tree with a tip of length 0 below the root for each of `labels` that it lacks.
    pub(crate) fn graft_missing_tips(&self, labels: &[String]) -> Tree {
        let tip_labels: HashSet<&str> = self.tip_labels().collect();
        let missing_labels = labels.iter().filter(|label| !tip_labels.contains(label.as_str()));
        let mut grafted = self.clone();
        missing_labels.sorted().for_each(|label| grafted.push_node(0, 0.0, label.clone()));
        grafted
    }
}
