//! The Fitch sets on both sides of every branch of a tree.

use super::packed::{PackedMatrix, PackedStateSet, PlaneLayout, StateSetBuffer};
use super::topology::{Slot, Topology, get_tip_slot};

/// For each slot, the Fitch set of the subtree on that slot's side of its branch.
pub(super) struct DirectionalStateSets<'a> {
    pub packed: &'a PackedMatrix,
    sets: StateSetBuffer,
    /// The branches of the tree last passed to [`Self::recompute`], in breadth-first order from its
    /// anchor.
    pub branches: Vec<Slot>,
}

impl<'a> DirectionalStateSets<'a> {
    pub fn new(packed: &'a PackedMatrix) -> Self {
        let sets = StateSetBuffer::new(packed, 6 * packed.taxon_count);
        for taxon in 0..packed.taxon_count {
            let lanes = sets
                .get(packed.layout(), get_tip_slot(taxon))
                .iter()
                .zip(packed.get_tip_states(taxon));
            lanes.for_each(|(lane, &states)| lane.set(states));
        }
        Self { packed, sets, branches: Vec::new() }
    }

    #[inline(always)]
    pub fn get(&self, layout: PlaneLayout, slot: Slot) -> &PackedStateSet {
        self.sets.get(layout, slot)
    }

    pub fn recompute(&mut self, tree: &Topology) {
        tree.traverse_breadth_first(tree.anchor, &mut self.branches);
        self.packed.run_vectorised(
            #[inline(always)]
            |layout| {
                let get_set = |slot| self.get(layout, slot);
                for &slot in self.branches.iter().rev() {
                    if let Some([left, right]) = tree.get_children(slot) {
                        layout.join_sets(get_set(left), get_set(right), get_set(slot));
                    }
                }
                for &slot in &self.branches {
                    if let Some([left, right]) = tree.get_children(slot) {
                        let parent_set = get_set(tree.get_opposite_slot(slot));
                        layout.join_sets(
                            parent_set,
                            get_set(right),
                            get_set(tree.get_opposite_slot(left)),
                        );
                        layout.join_sets(
                            parent_set,
                            get_set(left),
                            get_set(tree.get_opposite_slot(right)),
                        );
                    }
                }
            },
        );
    }

    /// Writes the Fitch set of a branch, against which a taxon inserted there is scored.
    #[inline(always)]
    pub fn compute_edge_set(
        &self,
        layout: PlaneLayout,
        tree: &Topology,
        slot: Slot,
        middle: &PackedStateSet,
    ) {
        layout.join_sets(
            self.get(layout, slot),
            self.get(layout, tree.get_opposite_slot(slot)),
            middle,
        );
    }

    /// The number of steps that a branch adds to the two subtrees that it joins.
    #[inline(always)]
    pub fn count_edge_steps(&self, layout: PlaneLayout, tree: &Topology, slot: Slot) -> u32 {
        layout.count_steps(
            self.get(layout, slot),
            self.get(layout, tree.get_opposite_slot(slot)),
            u32::MAX,
        )
    }

    /// The pairs of sets whose join costs sum to the tree length.
    pub fn iter_joined_pairs(&self, tree: &Topology) -> impl Iterator<Item = [&PackedStateSet; 2]> {
        let child_pairs = self.branches.iter().filter_map(|&slot| tree.get_children(slot));
        let pairs = child_pairs.chain([[tree.anchor, self.branches[0]]]);
        pairs.map(|pair| pair.map(|slot| self.get(self.packed.layout(), slot)))
    }

    pub fn compute_length(&self, tree: &Topology) -> u32 {
        self.iter_joined_pairs(tree)
            .map(|[a, b]| self.packed.layout().count_steps(a, b, u32::MAX))
            .sum()
    }
}
