//! A rooted phylogeny in flat arrays. No algorithm recurses, so deep trees cannot overflow the
//! stack.

mod compare;
mod prune;
mod rooting;

use serde::{Deserialize, Serialize};

use crate::numeric::sparse::SparseRow;

/// Nodes are indexed in preorder: the root is 0, and each clade is a contiguous index range.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tree {
    parents: Vec<u32>,
    lengths: Vec<f64>,
    labels: Vec<String>,
    has_lengths: bool,
}

/// A node for [`Tree::from_nodes`].
#[derive(Clone, Debug, Default)]
pub struct Node {
    /// `None` for the root.
    pub parent: Option<usize>,
    pub length: f64,
    pub label: String,
}

/// What a method or a distance metric requires of a tree.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum TreeRequirement {
    None,
    /// The topology, if the data set has a tree that covers nearly all reads.
    IfPresent,
    Topology,
    BranchLengths,
}

impl Tree {
    /// Takes arrays in preorder. The root's entries in `parents` and `lengths` are 0.
    pub(crate) fn from_preorder(
        parents: Vec<u32>,
        lengths: Vec<f64>,
        labels: Vec<String>,
        has_lengths: bool,
    ) -> Self {
        Self { parents, lengths, labels, has_lengths }
    }

    /// Builds a tree from nodes in any order, of which exactly one is the root.
    /// Siblings keep their order.
    pub fn from_nodes(mut nodes: Vec<Node>, has_lengths: bool) -> Self {
        let mut children = vec![Vec::new(); nodes.len()];
        let mut stack = Vec::new();
        for (index, node) in nodes.iter().enumerate() {
            match node.parent {
                Some(parent) => children[parent].push(index),
                None => stack.push((index, 0)),
            }
        }
        let mut tree = Self::from_preorder(Vec::new(), Vec::new(), Vec::new(), has_lengths);
        while let Some((index, parent)) = stack.pop() {
            let preorder_index = tree.node_count();
            let node = std::mem::take(&mut nodes[index]);
            tree.push_node(parent, if preorder_index == 0 { 0.0 } else { node.length }, node.label);
            stack.extend(children[index].iter().rev().map(|&child| (child, preorder_index)));
        }
        tree
    }

    fn push_node(&mut self, parent: usize, length: f64, label: String) {
        self.parents.push(parent as u32);
        self.lengths.push(length);
        self.labels.push(label);
    }

    /// Whether the deserialised arrays form a tree in preorder with `tip_count` tips.
    pub(crate) fn is_valid(&self, tip_count: usize) -> bool {
        self.is_in_preorder() && self.tips().count() == tip_count
    }

    /// Whether the deserialised arrays form a tree in preorder.
    pub(crate) fn is_in_preorder(&self) -> bool {
        let mut path = vec![0];
        let mut is_parent_on_path = |node: usize| {
            while path.pop_if(|&mut last| last != self.parent(node)).is_some() {}
            path.push(node);
            path.len() > 1
        };
        self.parents.first() == Some(&0)
            && [self.lengths.len(), self.labels.len()] == [self.node_count(); 2]
            && self.branches().all(&mut is_parent_on_path)
    }

    pub fn node_count(&self) -> usize {
        self.parents.len()
    }

    /// The root is its own parent.
    pub fn parent(&self, node: usize) -> usize {
        self.parents[node] as usize
    }

    /// The length of the branch above `node`; 0 for the root.
    pub fn length(&self, node: usize) -> f64 {
        self.lengths[node]
    }

    /// Empty where the node has none.
    pub fn label(&self, node: usize) -> &str {
        &self.labels[node]
    }

    /// False when the source gave a topology only.
    pub fn has_lengths(&self) -> bool {
        self.has_lengths
    }

    pub fn is_tip(&self, node: usize) -> bool {
        self.parents.get(node + 1) != Some(&(node as u32))
    }

    pub fn tips(&self) -> impl Iterator<Item = usize> + Clone + '_ {
        (0..self.node_count()).filter(|&node| self.is_tip(node))
    }

    pub fn tip_labels(&self) -> impl Iterator<Item = &str> + Clone {
        self.tips().map(|tip| self.label(tip))
    }

    /// Every node but the root, parents before children. Reversed, children come first.
    pub fn branches(&self) -> std::ops::Range<usize> {
        1..self.node_count()
    }

    pub fn total_length(&self) -> f64 {
        self.lengths.iter().sum()
    }

    pub fn with_unit_lengths(mut self) -> Self {
        self.lengths[1..].fill(1.0);
        self.has_lengths = true;
        self
    }

    /// Replaces each tip label for which `rename` returns `Some`.
    pub(crate) fn rename_tips<'a>(mut self, rename: impl Fn(&str) -> Option<&'a str>) -> Self {
        for node in 0..self.node_count() {
            if self.is_tip(node)
                && let Some(label) = rename(&self.labels[node])
            {
                self.labels[node] = label.into();
            }
        }
        self
    }

    /// Each node's distance from the root.
    pub fn compute_depths(&self) -> Vec<f64> {
        let mut depths = vec![0.0; self.node_count()];
        for node in self.branches() {
            depths[node] = depths[self.parent(node)] + self.lengths[node];
        }
        depths
    }

    /// Replaces each node's entry in `values` with the sum over its clade.
    pub fn sum_clades<T: Copy + std::ops::AddAssign>(&self, values: &mut [T]) {
        for node in self.branches().rev() {
            let clade_total = values[node];
            values[self.parent(node)] += clade_total;
        }
    }

    /// Returns, for each node, the range of tip indices in its clade.
    pub fn compute_tip_ranges(&self) -> Vec<std::ops::Range<usize>> {
        let mut sizes: Vec<usize> =
            (0..self.node_count()).map(|node| self.is_tip(node).into()).collect();
        self.sum_clades(&mut sizes);
        let next_range = |first_tip: &mut usize, node: usize| {
            let range = *first_tip..*first_tip + sizes[node];
            *first_tip += usize::from(self.is_tip(node));
            Some(range)
        };
        (0..self.node_count()).scan(0, next_range).collect()
    }

    /// Returns the total abundance of each node's clade. The columns of `sample` are tip indices.
    pub fn compute_clade_abundances(&self, sample: SparseRow) -> Vec<f64> {
        let mut sums = vec![0.0; self.node_count()];
        let mut entries = sample.entries().peekable();
        for (column, tip) in (0..).zip(self.tips()) {
            sums[tip] = entries.next_if(|entry| entry.0 == column).map_or(0.0, |entry| entry.1);
        }
        self.sum_clades(&mut sums);
        sums
    }

    /// For every node, the sum of its path distances to the `members`, in two passes.
    pub fn compute_distance_sums(&self, members: impl IntoIterator<Item = usize>) -> Vec<f64> {
        let mut member_counts = vec![0.0; self.node_count()];
        members.into_iter().for_each(|member| member_counts[member] += 1.0);
        self.sum_clades(&mut member_counts);
        let mut sums = vec![0.0; self.node_count()];
        sums[0] = self.branches().map(|node| member_counts[node] * self.lengths[node]).sum();
        for node in self.branches() {
            // Moving down a branch adds its length for each member outside the clade, and subtracts
            // it for each member inside.
            let outside_minus_inside = member_counts[0] - 2.0 * member_counts[node];
            sums[node] = sums[self.parent(node)] + outside_minus_inside * self.lengths[node];
        }
        sums
    }
}
