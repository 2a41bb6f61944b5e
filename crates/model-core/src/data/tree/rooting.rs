//! Rerooting. Patristic distances between tips are preserved.

use std::collections::HashSet;

use super::{Node, Tree};
use crate::error::format_truncated_list;
use crate::{Error, Result};

impl Tree {
    /// Roots the tree halfway along its longest path between two tips.
    pub fn root_at_midpoint(&self) -> Tree {
        let find_farthest_tip = |distances: &[f64]| {
            let tips = self.tips();
            tips.reduce(|best, tip| if distances[tip] > distances[best] { tip } else { best })
        };
        let depths = self.compute_depths();
        let deepest_tip = find_farthest_tip(&depths).unwrap_or(0);
        let distances_from_deepest = self.compute_distance_sums([deepest_tip]);
        let half_diameter =
            distances_from_deepest[find_farthest_tip(&distances_from_deepest).unwrap_or(0)] / 2.0;
        // The deepest tip ends a longest path, and the midpoint lies between it and the root.
        let mut node = deepest_tip;
        while self.parent(node) != 0 && distances_from_deepest[self.parent(node)] < half_diameter {
            node = self.parent(node);
        }
        self.root_on_branch(
            node,
            (half_diameter - distances_from_deepest[node]).clamp(0.0, self.lengths[node]),
        )
    }

    /// Roots the tree at the middle of the branch that separates the `outgroup` tips from the rest.
    pub fn root_on_outgroup(&self, outgroup: &[String]) -> Result<Tree> {
        let labels: HashSet<&str> = self.tip_labels().collect();
        let missing_tips: Vec<_> =
            outgroup.iter().filter(|id| !labels.contains(id.as_str())).collect();
        if !missing_tips.is_empty() {
            let missing_tips = format_truncated_list(missing_tips);
            return Err(Error::mismatch(format!(
                "the outgroup is not on the tree: {missing_tips}"
            )));
        }

        let outgroup: HashSet<&str> = outgroup.iter().map(String::as_str).collect();
        let mut outgroup_counts = vec![0u32; self.node_count()];
        let mut ingroup_counts = vec![0u32; self.node_count()];
        for tip in self.tips() {
            let counts = if outgroup.contains(self.label(tip)) {
                &mut outgroup_counts
            } else {
                &mut ingroup_counts
            };
            counts[tip] = 1;
        }
        self.sum_clades(&mut outgroup_counts);
        self.sum_clades(&mut ingroup_counts);
        let separates_outgroup = |node: &usize| {
            let clade_counts = (outgroup_counts[*node], ingroup_counts[*node]);
            clade_counts == (outgroup_counts[0], 0) || clade_counts == (0, ingroup_counts[0])
        };
        match self
            .branches()
            .find(separates_outgroup)
            .filter(|_| outgroup_counts[0] > 0 && ingroup_counts[0] > 0)
        {
            Some(node) => Ok(self.root_on_branch(node, self.lengths[node] / 2.0)),
            None => Err(Error::mismatch("no branch separates `outgroup` from the other tips")),
        }
    }

    /// Puts the root on the branch above `node`, at distance `height` from it.
    fn root_on_branch(&self, node: usize, height: f64) -> Tree {
        if node == 0 {
            return self.clone();
        }
        let copy_node = |node: usize| Node {
            parent: Some(self.parent(node)),
            length: self.lengths[node],
            label: self.labels[node].clone(),
        };
        let mut nodes: Vec<Node> = (0..self.node_count()).map(copy_node).collect();
        let root = nodes.len();
        nodes.push(Node::default());
        nodes[node].parent = Some(root);
        nodes[node].length = height;

        // Reverse the path to the old root, and clear its labels, whose clades no longer exist.
        let mut current = node;
        let mut parent = root;
        let mut length = self.lengths[node] - height;
        while current != 0 {
            let old_parent = self.parent(current);
            nodes[old_parent] = Node { parent: Some(parent), length, label: String::new() };
            current = old_parent;
            parent = old_parent;
            length = self.lengths[old_parent];
        }
        let rooted = Tree::from_nodes(nodes, self.has_lengths);
        // If the old root had one child, it is now an unlabelled tip: prune it.
        rooted.prune_tips(|tip| !rooted.label(tip).is_empty()).unwrap_or_else(|| self.clone())
    }
}
