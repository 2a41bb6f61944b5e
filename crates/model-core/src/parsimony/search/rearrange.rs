//! Stepwise addition, and tree bisection and reconnection (TBR).

use rand::RngExt;
use rand::seq::SliceRandom;

use super::deadline::Deadline;
use super::packed::{PackedMatrix, PlaneLayout, StateSetBuffer};
use super::state_sets::DirectionalStateSets;
use super::topology::{Slot, Topology, get_tip_slot};
use crate::numeric::random::Rng;

/// A TBR move: bisects a branch and reattaches each end to a target branch in its own subtree.
#[derive(Clone, Copy)]
pub(super) struct TbrMove {
    ends: [Slot; 2],
    /// An end that equals its target is not moved.
    targets: [Slot; 2],
}

impl TbrMove {
    pub fn apply(self, tree: &mut Topology) {
        for (end, target) in
            self.ends.into_iter().zip(self.targets).filter(|(end, target)| end != target)
        {
            tree.regraft(end, target);
        }
    }
}

pub(super) struct Rearranger<'a> {
    state_sets: DirectionalStateSets<'a>,
    /// The branches of both subtrees of the bisected tree.
    targets: Vec<Slot>,
    /// For each target, the Fitch set of the edge, and the set of the subtree on the side of the
    /// cut.
    edge_sets: StateSetBuffer,
    cut_side_sets: StateSetBuffer,
    best_moves: Vec<TbrMove>,
}

impl<'a> Rearranger<'a> {
    pub fn new(packed: &'a PackedMatrix) -> Self {
        let [edge_sets, cut_side_sets] =
            [(); 2].map(|()| StateSetBuffer::new(packed, 2 * packed.taxon_count));
        let (targets, best_moves) = Default::default();
        Self {
            state_sets: DirectionalStateSets::new(packed),
            targets,
            edge_sets,
            cut_side_sets,
            best_moves,
        }
    }

    /// Adds the taxa in random order, each on a minimum-cost edge. After `deadline`, each is added
    /// at the anchor without scoring.
    pub fn add_stepwise(&mut self, rng: &mut Rng, deadline: Deadline) -> Topology {
        let mut taxa: Vec<usize> = (0..self.state_sets.packed.taxon_count).collect();
        taxa.shuffle(rng);
        let mut tree = Topology::from_pair(taxa.len(), taxa[0], taxa[1]);
        for &taxon in &taxa[2..] {
            self.targets.clear();
            if !deadline.has_passed() {
                self.state_sets.recompute(&tree);
                self.find_cheapest_edges(&tree, taxon);
            }
            let slot = choose_random(&self.targets, rng).unwrap_or(tree.anchor);
            tree.insert_taxon(taxon, slot);
        }
        tree
    }

    fn find_cheapest_edges(&mut self, tree: &Topology, taxon: usize) {
        self.state_sets.packed.run_vectorised(
            #[inline(always)]
            |layout| {
                let state_sets = &self.state_sets;
                let edge_set = self.edge_sets.get(layout, 0);
                let mut min_steps = u32::MAX;
                for &slot in &state_sets.branches {
                    state_sets.compute_edge_set(layout, tree, slot, edge_set);
                    let steps = layout.count_steps(
                        edge_set,
                        state_sets.get(layout, get_tip_slot(taxon)),
                        min_steps,
                    );
                    update_minimum(&mut self.targets, &mut min_steps, slot, steps);
                }
            },
        );
    }

    /// Applies TBR until the number of consecutive cuts without improvement reaches the branch
    /// count. Returns the tree length.
    pub fn hill_climb(&mut self, tree: &mut Topology, rng: &mut Rng, deadline: Deadline) -> u32 {
        self.state_sets.recompute(tree);
        let mut cuts = Vec::new();
        let mut cuts_without_improvement = 0;
        while cuts_without_improvement < self.state_sets.branches.len() && !deadline.has_passed() {
            match cuts.pop() {
                Some(cut) if self.apply_best_move(tree, cut, rng) => cuts_without_improvement = 0,
                Some(_) => cuts_without_improvement += 1,
                None => cuts = self.list_shuffled_cuts(rng),
            }
        }
        self.state_sets.compute_length(tree)
    }

    /// Applies the best TBR move once at each branch.
    pub fn run_tbr_pass(&mut self, tree: &mut Topology, rng: &mut Rng, deadline: Deadline) {
        self.state_sets.recompute(tree);
        for cut in self.list_shuffled_cuts(rng).into_iter().take_while(|_| !deadline.has_passed()) {
            self.apply_best_move(tree, cut, rng);
        }
    }

    fn list_shuffled_cuts(&self, rng: &mut Rng) -> Vec<Slot> {
        let mut cuts = self.state_sets.branches.clone();
        cuts.shuffle(rng);
        cuts
    }

    /// Applies the best move at `cut`, and returns whether it shortened the tree. Equal-length
    /// moves are also applied, to cross the plateaus that missing cells create.
    fn apply_best_move(&mut self, tree: &mut Topology, cut: Slot, rng: &mut Rng) -> bool {
        let saved_steps = self.evaluate_cut(tree, cut);
        if let Some(selected_move) = choose_random(&self.best_moves, rng) {
            selected_move.apply(tree);
            self.state_sets.recompute(tree);
        }
        saved_steps > 0
    }

    /// Returns up to `max_moves_per_cut` equal-length moves per cut, or `Err` with a shorter tree.
    pub fn list_neutral_moves(
        &mut self,
        tree: &Topology,
        max_moves_per_cut: usize,
        rng: &mut Rng,
        deadline: Deadline,
    ) -> Result<Vec<TbrMove>, Topology> {
        self.state_sets.recompute(tree);
        let mut moves = Vec::new();
        for cut in
            self.state_sets.branches.clone().into_iter().take_while(|_| !deadline.has_passed())
        {
            if self.evaluate_cut(tree, cut) > 0 {
                let mut shorter_tree = tree.clone();
                self.best_moves[0].apply(&mut shorter_tree);
                self.hill_climb(&mut shorter_tree, rng, deadline);
                return Err(shorter_tree);
            }
            moves.extend_from_slice(self.best_moves.partial_shuffle(rng, max_moves_per_cut).0);
        }
        Ok(moves)
    }

    /// Finds the best moves that do not lengthen the tree, and returns the steps that they save.
    fn evaluate_cut(&mut self, tree: &Topology, cut: Slot) -> u32 {
        self.state_sets.packed.run_vectorised(
            #[inline(always)]
            |layout| {
                let ends = [cut, tree.get_opposite_slot(cut)];
                self.targets.clear();
                self.best_moves.clear();
                self.list_targets(layout, tree, ends[0]);
                let first_side_count = self.targets.len();
                self.list_targets(layout, tree, ends[1]);
                let current_steps = self.state_sets.count_edge_steps(layout, tree, cut);
                let mut min_steps = current_steps;
                for first_index in 0..first_side_count {
                    let edge_set = self.edge_sets.get(layout, first_index);
                    // The first pair of targets is the current tree, so it is skipped.
                    let second_side_indices =
                        first_side_count + usize::from(first_index == 0)..self.targets.len();
                    for (other_edge_set, second_index) in self
                        .edge_sets
                        .iter_range(layout, second_side_indices.clone())
                        .zip(second_side_indices)
                    {
                        let steps = layout.count_steps(edge_set, other_edge_set, min_steps);
                        if steps <= min_steps {
                            let targets = [self.targets[first_index], self.targets[second_index]];
                            update_minimum(
                                &mut self.best_moves,
                                &mut min_steps,
                                TbrMove { ends, targets },
                                steps,
                            );
                        }
                    }
                }
                current_steps - min_steps
            },
        )
    }

    /// Lists the branches on `end`'s side of a cut, with their Fitch sets in that subtree alone.
    #[inline(always)]
    fn list_targets(&mut self, layout: PlaneLayout, tree: &Topology, end: Slot) {
        let Self { state_sets, targets, edge_sets, cut_side_sets, .. } = self;
        let first_index = targets.len();
        for (edge_set, source_lane) in
            edge_sets.get(layout, first_index).iter().zip(state_sets.get(layout, end))
        {
            edge_set.set(source_lane.get());
        }
        targets.push(end);
        let Some([left, right]) = tree.get_children(end) else { return };
        let mut initial_slots =
            [(right, state_sets.get(layout, left)), (left, state_sets.get(layout, right))]
                .into_iter();
        let mut next_index = first_index + 1;
        loop {
            let (slot, parent_set) = match initial_slots.next() {
                Some(adjacent_to_cut) => adjacent_to_cut,
                None if next_index < targets.len() => {
                    next_index += 1;
                    (targets[next_index - 1], cut_side_sets.get(layout, next_index - 1))
                }
                None => return,
            };
            let Some([left, right]) = tree.get_children(slot) else { continue };
            for (child, sibling) in [(left, right), (right, left)] {
                let cut_side_set = cut_side_sets.get(layout, targets.len());
                layout.join_sets(parent_set, state_sets.get(layout, sibling), cut_side_set);
                layout.join_sets(
                    cut_side_set,
                    state_sets.get(layout, child),
                    edge_sets.get(layout, targets.len()),
                );
                targets.push(child);
            }
        }
    }
}

#[inline(always)]
fn update_minimum<T>(best: &mut Vec<T>, min_steps: &mut u32, candidate: T, steps: u32) {
    if steps < *min_steps {
        *min_steps = steps;
        best.clear();
    }
    if steps == *min_steps {
        best.push(candidate);
    }
}

fn choose_random<T: Copy>(choices: &[T], rng: &mut Rng) -> Option<T> {
    (!choices.is_empty()).then(|| choices[rng.random_range(0..choices.len())])
}
