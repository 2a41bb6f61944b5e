//! A node of the exact search: a partial tree, and the candidate edges of each unplaced taxon.

use std::cmp::Reverse;

use super::lower_bound::{LowerBound, UnplacedTaxon};
use super::packed::{
    LANE_WORDS, Lane, PackedMatrix, PlaneLayout, StateSetBuffer, find_disjoint_columns,
};
use super::state_sets::DirectionalStateSets;
use super::topology::{Slot, Topology, get_tip_slot};

#[derive(Clone, Default)]
pub(super) struct PartialTree {
    pub tree: Topology,
    pub length: u32,
    /// The states that the placed taxa are known to have.
    placed_states: Vec<Lane>,
    /// The first entry is inserted next.
    unplaced: Vec<UnplacedTaxon>,
    /// Edges as slots, in one contiguous range per unplaced taxon.
    candidate_edges: Vec<u16>,
}

impl PartialTree {
    /// The candidate edges of the next taxon.
    pub fn iter_candidate_edges(&self) -> impl Iterator<Item = Slot> {
        let edge_range = self.unplaced.first().map_or(0..0, UnplacedTaxon::edge_range);
        self.candidate_edges[edge_range].iter().map(|&slot| slot.into())
    }

    pub fn is_complete(&self) -> bool {
        self.unplaced.is_empty()
    }

    /// Sets `self` to `parent` with its next taxon inserted at `slot`. Does not update `length`.
    fn init_from_parent(&mut self, parent: &Self, slot: Slot, known_states: &[Lane]) {
        self.tree.copy_from(&parent.tree);
        let new_edges =
            self.tree.insert_taxon(parent.unplaced[0].taxon, slot).map(|piece| piece as u16);
        self.placed_states.clear();
        self.placed_states.extend(
            parent
                .placed_states
                .iter()
                .zip(known_states)
                .map(|(&placed_states, &known_states)| placed_states | known_states),
        );
        self.unplaced.clear();
        self.candidate_edges.clear();
        for unplaced in &parent.unplaced[1..] {
            let start = self.candidate_edges.len();
            let inherited = &parent.candidate_edges[unplaced.edge_range()];
            self.candidate_edges.extend_from_slice(inherited);
            if inherited.iter().fold(false, |is_present, &edge| is_present | (edge == slot as u16))
            {
                self.candidate_edges.extend_from_slice(&new_edges);
            }
            self.unplaced
                .push(UnplacedTaxon::new(unplaced.taxon, start..self.candidate_edges.len()));
        }
    }
}

pub(super) struct TreeExtender<'a> {
    state_sets: DirectionalStateSets<'a>,
    edge_sets: StateSetBuffer,
    lower_bound: LowerBound,
    /// Each taxon's states, with none where its cell is missing.
    known_states: Vec<Vec<Lane>>,
    /// The states that occur unambiguously in at least one taxon.
    unambiguous_states: Vec<Lane>,
}

impl<'a> TreeExtender<'a> {
    pub fn new(packed: &'a PackedMatrix) -> Self {
        let mut all_states = vec![Lane::default(); packed.layout().lane_count];
        let mut unambiguous_states = all_states.clone();
        for taxon in 0..packed.taxon_count {
            all_states
                .iter_mut()
                .zip(packed.get_tip_states(taxon))
                .for_each(|(union, &taxon_states)| *union = *union | taxon_states);
        }
        let compute_for_taxon =
            |taxon| compute_known_states(packed, taxon, &all_states, &mut unambiguous_states);
        Self {
            state_sets: DirectionalStateSets::new(packed),
            edge_sets: StateSetBuffer::new(packed, 6 * packed.taxon_count),
            lower_bound: LowerBound::new(packed.taxon_count, packed.character_indices.len()),
            known_states: (0..packed.taxon_count).map(compute_for_taxon).collect(),
            unambiguous_states,
        }
    }

    /// Creates the tree of the two most distant taxa. The taxon most distant from that pair is
    /// next.
    pub fn create_root(&self) -> PartialTree {
        let layout = self.state_sets.packed.layout();
        let taxon_count = self.state_sets.packed.taxon_count;
        let get_tip_set = |taxon| self.state_sets.get(layout, get_tip_slot(taxon));
        let pairs = (0..taxon_count).flat_map(|a| (0..a).map(move |b| (a, b)));
        let distances = pairs
            .map(|(a, b)| (layout.count_steps(get_tip_set(a), get_tip_set(b), u32::MAX), a, b));
        let (length, first, second) = distances.max().unwrap_or_default();
        let pair_set = self.edge_sets.get(layout, 0);
        layout.join_sets(get_tip_set(first), get_tip_set(second), pair_set);
        let others = (0..taxon_count).filter(|taxon| ![first, second].contains(taxon));
        let mut unplaced: Vec<UnplacedTaxon> =
            others.map(|taxon| UnplacedTaxon::new(taxon, 0..1)).collect();
        unplaced.sort_by_key(|unplaced| {
            Reverse(layout.count_steps(pair_set, get_tip_set(unplaced.taxon), u32::MAX))
        });
        let placed_states = self.known_states[first]
            .iter()
            .zip(&self.known_states[second])
            .map(|(&a, &b)| a | b)
            .collect();
        let tree = Topology::from_pair(taxon_count, first, second);
        let candidate_edges = vec![get_tip_slot(second) as u16];
        PartialTree { tree, length, placed_states, unplaced, candidate_edges }
    }

    /// Sets `child` to `parent` with its next taxon inserted at `slot`. Returns false if every
    /// complete tree that contains it is longer than `max_length`.
    pub fn extend_tree(
        &mut self,
        parent: &PartialTree,
        slot: Slot,
        max_length: u32,
        child: &mut PartialTree,
    ) -> bool {
        let taxon = parent.unplaced[0].taxon;
        child.init_from_parent(parent, slot, &self.known_states[taxon]);
        self.state_sets.recompute(&child.tree);
        let step_budget = self.state_sets.packed.run_vectorised(
            #[inline(always)]
            |layout| {
                let added_steps =
                    self.state_sets.count_edge_steps(layout, &child.tree, get_tip_slot(taxon));
                child.length = parent.length + added_steps;
                let step_budget = max_length
                    .checked_sub(child.length + self.count_new_state_steps(layout, child))?;
                self.write_masks(layout, child);
                Some(step_budget)
            },
        );
        step_budget
            .and_then(|step_budget| {
                self.lower_bound.prune_candidates(
                    &mut child.unplaced,
                    &mut child.candidate_edges,
                    step_budget,
                )
            })
            .is_some()
    }

    /// Each state that no placed taxon has yet costs one step, wherever its taxa are inserted.
    #[inline(always)]
    fn count_new_state_steps(&self, layout: PlaneLayout, node: &PartialTree) -> u32 {
        let mut steps = 0;
        for planes in layout.blocks {
            let placed_states = &node.placed_states[planes.clone()];
            let has_placed_state =
                placed_states.iter().fold(Lane::default(), |union, &plane| union | plane);
            for (&unambiguous_states, &placed_states) in
                self.unambiguous_states[planes.clone()].iter().zip(placed_states)
            {
                steps += (unambiguous_states & !placed_states & has_placed_state).count_ones();
            }
        }
        steps
    }

    #[inline(always)]
    fn write_masks(&mut self, layout: PlaneLayout, node: &PartialTree) {
        for &branch in &self.state_sets.branches {
            self.state_sets.compute_edge_set(
                layout,
                &node.tree,
                branch,
                self.edge_sets.get(layout, branch),
            );
        }
        let masks = &mut self.lower_bound.masks;
        let stride = layout.blocks.len() * LANE_WORDS;
        masks.resize(masks.len().max(node.candidate_edges.len() * stride), 0);
        for unplaced in &node.unplaced {
            let tip = self.state_sets.get(layout, get_tip_slot(unplaced.taxon));
            let masks = &mut masks[unplaced.start * stride..unplaced.end * stride];
            for (block, planes) in layout.blocks.iter().enumerate() {
                // Steps to new states are already counted by `count_new_state_steps`.
                let known_states = &self.known_states[unplaced.taxon][planes.clone()];
                let states = known_states.iter().zip(&node.placed_states[planes.clone()]);
                let has_new_state =
                    states.fold(Lane::default(), |union, (&taxon_states, &placed_states)| {
                        union | (taxon_states & !placed_states)
                    });
                let candidate_edges = node.candidate_edges[unplaced.edge_range()].iter();
                for (&edge, mask) in candidate_edges.zip(masks.chunks_exact_mut(stride)) {
                    let edge_set = self.edge_sets.get(layout, edge.into());
                    let step_columns =
                        find_disjoint_columns(&tip[planes.clone()], &edge_set[planes.clone()])
                            & !has_new_state;
                    mask[block * LANE_WORDS..][..LANE_WORDS].copy_from_slice(&step_columns.0);
                }
            }
        }
    }
}

/// Returns the taxon's states in the columns where it excludes at least one state. Adds its single
/// states to `unambiguous_states`.
fn compute_known_states(
    packed: &PackedMatrix,
    taxon: usize,
    all_states: &[Lane],
    unambiguous_states: &mut [Lane],
) -> Vec<Lane> {
    let mut known_states = packed.get_tip_states(taxon).to_vec();
    for planes in packed.layout().blocks {
        let [mut excludes_state, mut has_any_state, mut has_multiple_states] = [Lane::default(); 3];
        for plane in planes.clone() {
            excludes_state = excludes_state | (all_states[plane] & !known_states[plane]);
            has_multiple_states = has_multiple_states | (has_any_state & known_states[plane]);
            has_any_state = has_any_state | known_states[plane];
        }
        for plane in planes.clone() {
            known_states[plane] = known_states[plane] & excludes_state;
            unambiguous_states[plane] =
                unambiguous_states[plane] | (known_states[plane] & !has_multiple_states);
        }
    }
    known_states
}
