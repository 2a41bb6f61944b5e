//! Equally short trees, with branches collapsed if no reconstruction has a change on them.

use foldhash::HashSet;
use rand::RngExt;

use super::packed::{LANE_BITS, PackedMatrix, find_disjoint_columns};
use super::state_sets::DirectionalStateSets;
use super::topology::{Slot, Topology, get_tip_slot};
use crate::data::tree::{Node, Tree};
use crate::numeric::random::Seed;

/// The hash of a split: the XOR of the random keys of the taxa on the side without the first taxon.
/// Two splits collide with probability 2⁻¹²⁸.
pub(super) type Split = u128;

#[derive(Clone)]
pub(super) struct CollapsedTree {
    /// One of its binary resolutions.
    pub topology: Topology,
    /// The remaining internal branches, sorted.
    pub splits: Vec<Split>,
    /// The number of changes of each character.
    pub changes: Vec<u16>,
}

pub(super) struct BranchCollapser<'a> {
    state_sets: DirectionalStateSets<'a>,
    character_count: usize,
    /// The split hash of each slot in the last traversal.
    split_hashes: Vec<Split>,
    traversal: Vec<Slot>,
}

impl<'a> BranchCollapser<'a> {
    pub fn new(packed: &'a PackedMatrix, character_count: usize) -> Self {
        let mut split_hashes = vec![0; 6 * packed.taxon_count];
        let mut rng = Seed(0).to_rng();
        (0..packed.taxon_count).for_each(|taxon| split_hashes[get_tip_slot(taxon)] = rng.random());
        Self {
            state_sets: DirectionalStateSets::new(packed),
            character_count,
            split_hashes,
            traversal: Vec::new(),
        }
    }

    /// Returns the internal branches on which some reconstruction has a change, sorted. These are
    /// the branches whose two Fitch sets are disjoint in some column.
    pub fn compute_splits(&mut self, tree: &Topology) -> Vec<Split> {
        self.hash_splits(tree);
        let mut splits = Vec::new();
        self.state_sets.recompute(tree);
        self.state_sets.packed.run_vectorised(
            #[inline(always)]
            |layout| {
                for &slot in &self.traversal[1..] {
                    if tree.get_children(slot).is_some()
                        && self.state_sets.count_edge_steps(layout, tree, slot) > 0
                    {
                        splits.push(self.split_hashes[slot]);
                    }
                }
            },
        );
        splits.sort_unstable();
        splits
    }

    /// Counts each character's changes on the tree last passed to [`Self::compute_splits`].
    fn count_changes(&self, tree: &Topology) -> Vec<u16> {
        let packed = self.state_sets.packed;
        let mut changes = vec![0; self.character_count];
        for [a, b] in self.state_sets.iter_joined_pairs(tree) {
            for (planes, characters) in
                packed.layout().blocks.iter().zip(packed.character_indices.chunks(LANE_BITS))
            {
                let changed_columns = find_disjoint_columns(&a[planes.clone()], &b[planes.clone()]);
                changed_columns.iter_set_bits().for_each(|column| changes[characters[column]] += 1);
            }
        }
        changes
    }

    fn hash_splits(&mut self, tree: &Topology) {
        tree.traverse_breadth_first(get_tip_slot(0), &mut self.traversal);
        for &slot in self.traversal.iter().rev() {
            if let Some([left, right]) = tree.get_children(slot) {
                self.split_hashes[slot] = self.split_hashes[left] ^ self.split_hashes[right];
            }
        }
    }

    /// Builds the tree with only the internal branches for which `get_label` returns `Some`. The
    /// form is canonical: the first taxon is a child of the root, and clades are ordered by their
    /// first taxon.
    pub fn build_tree(
        &mut self,
        tree: &Topology,
        taxa: &[String],
        get_label: impl Fn(Split) -> Option<String>,
    ) -> Tree {
        self.hash_splits(tree);
        let mut first_tips: Vec<Slot> = (0..self.split_hashes.len()).collect();
        for &slot in self.traversal.iter().rev() {
            if let Some([left, right]) = tree.get_children(slot) {
                first_tips[slot] = first_tips[left].min(first_tips[right]);
            }
        }
        // Each slot's nearest ancestor in the output tree.
        let mut parents = vec![self.traversal[0]; self.split_hashes.len()];
        let mut output_nodes = vec![(get_tip_slot(0), taxa[0].clone())];
        for &slot in &self.traversal[1..] {
            let children = tree.get_children(slot);
            let name = children.map_or_else(
                || Some(taxa[slot / 3].clone()),
                |_| get_label(self.split_hashes[slot]),
            );
            let parent = if name.is_some() { slot } else { parents[slot] };
            children.into_iter().flatten().for_each(|child| parents[child] = parent);
            output_nodes.extend(name.map(|name| (slot, name)));
        }
        output_nodes.sort_by_key(|&(slot, _)| first_tips[slot]);
        let mut indices = vec![0; self.split_hashes.len()];
        output_nodes.iter().zip(1..).for_each(|(&(slot, _), index)| indices[slot] = index);

        let descendants = output_nodes.into_iter().map(|(slot, label)| Node {
            parent: Some(indices[parents[slot]]),
            length: 0.0,
            label,
        });
        Tree::from_nodes(std::iter::once(Node::default()).chain(descendants).collect(), false)
    }
}

/// Up to `capacity` distinct trees, with the consensus and change ranges of all trees added, stored
/// or not.
#[derive(Default)]
pub(super) struct TreeSet {
    capacity: usize,
    pub trees: Vec<CollapsedTree>,
    fingerprints: HashSet<Split>,
    pub has_overflowed: bool,
    /// The splits of the strict consensus, sorted.
    pub consensus: Vec<Split>,
    /// The minimum and maximum number of changes of each character.
    pub change_ranges: Vec<[u16; 2]>,
}

impl TreeSet {
    pub fn new(capacity: usize) -> Self {
        Self { capacity, ..Self::default() }
    }

    pub fn add_tree(&mut self, tree: &Topology, collapser: &mut BranchCollapser) {
        let splits = collapser.compute_splits(tree);
        if !self.fingerprints.contains(&compute_fingerprint(&splits)) {
            let changes = collapser.count_changes(tree);
            self.update_summary(&splits, changes.iter().map(|&changes| [changes; 2]));
            self.store_tree(CollapsedTree { topology: tree.clone(), splits, changes });
        }
    }

    pub fn merge(&mut self, other: Self) {
        if !other.trees.is_empty() {
            self.update_summary(&other.consensus, other.change_ranges.into_iter());
            self.has_overflowed |= other.has_overflowed;
            other.trees.into_iter().for_each(|tree| self.store_tree(tree));
        }
    }

    fn update_summary(&mut self, splits: &[Split], change_ranges: impl Iterator<Item = [u16; 2]>) {
        if self.trees.is_empty() {
            (self.consensus, self.change_ranges) = (splits.to_vec(), change_ranges.collect());
            return;
        }
        self.consensus.retain(|split| splits.binary_search(split).is_ok());
        for (range, [min_changes, max_changes]) in self.change_ranges.iter_mut().zip(change_ranges)
        {
            *range = [range[0].min(min_changes), range[1].max(max_changes)];
        }
    }

    fn store_tree(&mut self, tree: CollapsedTree) {
        let fingerprint = compute_fingerprint(&tree.splits);
        if self.trees.len() == self.capacity {
            self.has_overflowed |= !self.fingerprints.contains(&fingerprint);
        } else if self.fingerprints.insert(fingerprint) {
            self.trees.push(tree);
        }
    }
}

/// Splits are XOR hashes, so a non-linear mix keeps different sets of splits from colliding.
fn compute_fingerprint(splits: &[Split]) -> Split {
    splits.iter().fold(0, |sum, split| sum.wrapping_add(split.wrapping_mul(split.rotate_left(64))))
}
