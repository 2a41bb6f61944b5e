//! An unrooted binary tree that is cheap to rearrange.
//!
//! Node `n` owns the slots (half-edges) `3n` to `3n + 2`, one per branch; a tip uses only its
//! first. The taxa are the first nodes. A branch is a pair of opposite slots.

pub(super) type Slot = usize;

#[derive(Clone, Default)]
pub(super) struct Topology {
    opposite_slots: Vec<u16>,
    taxon_count: usize,
    placed_count: usize,
    /// The tip from which traversals start.
    pub anchor: Slot,
}

pub(super) fn get_tip_slot(taxon: usize) -> Slot {
    3 * taxon
}

/// The other two slots of an internal node.
#[inline(always)]
fn get_sibling_slots(slot: Slot) -> [Slot; 2] {
    let offset = slot % 3;
    [slot + 1 - 3 * usize::from(offset == 2), slot + 2 - 3 * usize::from(offset != 0)]
}

impl Topology {
    /// Creates the tree of two taxa. Traversed from the anchor, its branch is `second`'s slot.
    pub fn from_pair(taxon_count: usize, first: usize, second: usize) -> Self {
        let opposite_slots = vec![0; 6 * taxon_count];
        let mut topology =
            Self { opposite_slots, taxon_count, placed_count: 2, anchor: get_tip_slot(first) };
        topology.link_slots(get_tip_slot(first), get_tip_slot(second));
        topology
    }

    /// Like `clone_from`, but keeps the allocation.
    pub fn copy_from(&mut self, other: &Self) {
        self.opposite_slots.clone_from(&other.opposite_slots);
        (self.taxon_count, self.placed_count, self.anchor) =
            (other.taxon_count, other.placed_count, other.anchor);
    }

    #[inline(always)]
    pub fn get_opposite_slot(&self, slot: Slot) -> Slot {
        self.opposite_slots[slot].into()
    }

    /// The slots opposite an internal node's other two slots, or `None` at a tip.
    #[inline(always)]
    pub fn get_children(&self, slot: Slot) -> Option<[Slot; 2]> {
        let [left, right] = get_sibling_slots(slot);
        (slot >= get_tip_slot(self.taxon_count))
            .then(|| [self.get_opposite_slot(left), self.get_opposite_slot(right)])
    }

    fn link_slots(&mut self, a: Slot, b: Slot) {
        (self.opposite_slots[a], self.opposite_slots[b]) = (b as u16, a as u16);
    }

    /// Adds a taxon on the branch of `slot`, and returns the two new branches.
    pub fn insert_taxon(&mut self, taxon: usize, slot: Slot) -> [Slot; 2] {
        let node = get_tip_slot(self.taxon_count + self.placed_count - 2);
        self.placed_count += 1;
        self.link_slots(node + 2, get_tip_slot(taxon));
        self.graft(node + 2, slot);
        [node, get_tip_slot(taxon)]
    }

    /// Moves the internal node of `end`, with the subtree opposite `end`, onto the branch of
    /// `target`.
    pub fn regraft(&mut self, end: Slot, target: Slot) {
        if let Some([left, right]) = self.get_children(end) {
            self.link_slots(left, right);
            self.graft(end, target);
        }
    }

    fn graft(&mut self, end: Slot, target: Slot) {
        let [upper, lower] = get_sibling_slots(end);
        self.link_slots(upper, self.get_opposite_slot(target));
        self.link_slots(lower, target);
    }

    /// Lists every branch by its slot that is farther from the tip `start`, parents first.
    #[inline(always)]
    pub fn traverse_breadth_first(&self, start: Slot, branches: &mut Vec<Slot>) {
        branches.clear();
        branches.push(self.get_opposite_slot(start));
        let mut next_index = 0;
        while let Some(&slot) = branches.get(next_index) {
            if let Some(children) = self.get_children(slot) {
                branches.extend_from_slice(&children);
            }
            next_index += 1;
        }
    }
}
