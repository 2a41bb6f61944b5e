//! The parsimony ratchet (Nixon 1999): rearrange on a sample of the columns, then on all of them.

use rand::RngExt;

use super::SearchProblem;
use super::columns::Column;
use super::deadline::Deadline;
use super::packed::PackedMatrix;
use super::rearrange::Rearranger;
use super::topology::Topology;
use crate::Progress;
use crate::numeric::parallel::map_parallel;
use crate::numeric::random::{Rng, Seed};

/// Fixed, so that the result is independent of the thread count.
const CHAIN_COUNT: usize = 8;
const ITERATIONS_PER_ROUND: usize = 2;
/// Approximately the fraction of distinct columns in a bootstrap sample, 1 − 1/e.
const SAMPLED_FRACTION: f64 = 0.6;
/// The search stops once every chain has reached the best length this many times. An empirical
/// choice.
const MIN_HITS_FOR_CONVERGENCE: usize = 3;
const MAX_STORED_TREES: usize = 32;

/// An independent ratchet run, started from a random addition sequence.
pub(super) struct RatchetChain {
    rng: Rng,
    current_tree: Topology,
    best_length: u32,
    /// The trees of length `best_length`. Never empty.
    pub best_trees: Vec<Topology>,
}

impl RatchetChain {
    pub fn new(packed: &PackedMatrix, seed: Seed, deadline: Deadline) -> Self {
        let mut rng = seed.to_rng();
        let mut rearranger = Rearranger::new(packed);
        let mut current_tree = rearranger.add_stepwise(&mut rng, deadline);
        let length = rearranger.hill_climb(&mut current_tree, &mut rng, deadline);
        Self { rng, best_trees: vec![current_tree.clone()], current_tree, best_length: length }
    }

    /// `packed` must be the packed form of `columns`.
    pub fn run_iterations(
        &mut self,
        columns: &[&Column],
        packed: &PackedMatrix,
        iteration_count: usize,
        deadline: Deadline,
    ) {
        let mut rearranger = Rearranger::new(packed);
        for _ in (0..iteration_count).take_while(|_| !deadline.has_passed()) {
            let sample = columns.iter().copied().filter(|_| self.rng.random_bool(SAMPLED_FRACTION));
            let sample = PackedMatrix::new(packed.taxon_count, sample);
            Rearranger::new(&sample).run_tbr_pass(&mut self.current_tree, &mut self.rng, deadline);
            let length = rearranger.hill_climb(&mut self.current_tree, &mut self.rng, deadline);
            if length < self.best_length {
                self.best_length = length;
                self.best_trees.clear();
            }
            if length == self.best_length && self.best_trees.len() < MAX_STORED_TREES {
                self.best_trees.push(self.current_tree.clone());
            }
        }
    }
}

/// The shortest length found, and trees that have it.
pub(super) struct RatchetOutcome {
    pub length: u32,
    pub best_trees: Vec<Topology>,
}

pub(super) fn run_ratchet(
    problem: &SearchProblem,
    patience: usize,
    seed: Seed,
    deadline: Deadline,
    progress: &Progress,
) -> RatchetOutcome {
    let columns: Vec<&Column> = problem.columns.iter().collect();
    let packed = &problem.packed;
    let create_chain = |index| RatchetChain::new(packed, seed.derive_child(index), deadline);
    let mut chains: Vec<RatchetChain> = map_parallel(0..CHAIN_COUNT, create_chain);
    let get_min_length =
        |chains: &[RatchetChain]| chains.iter().map(|chain| chain.best_length).min().unwrap_or(0);
    let mut best_length = get_min_length(&chains);
    let mut iterations_without_improvement = 0;
    let mut reported_fraction = 0.0;
    while iterations_without_improvement < patience && !deadline.has_passed() {
        let run_round = |chain: &mut RatchetChain| {
            chain.run_iterations(&columns, packed, ITERATIONS_PER_ROUND, deadline)
        };
        map_parallel(&mut chains, run_round);
        let previous_length = std::mem::replace(&mut best_length, get_min_length(&chains));
        iterations_without_improvement = if best_length < previous_length {
            0
        } else {
            iterations_without_improvement + CHAIN_COUNT * ITERATIONS_PER_ROUND
        };
        if chains.iter().all(|chain| {
            chain.best_length == best_length && chain.best_trees.len() >= MIN_HITS_FOR_CONVERGENCE
        }) {
            break;
        }
        let completed_fraction =
            (iterations_without_improvement as f64 / patience as f64).clamp(reported_fraction, 1.0);
        // Cancellation is detected by `Deadline::has_passed`.
        progress
            .advance(
                completed_fraction - std::mem::replace(&mut reported_fraction, completed_fraction),
            )
            .ok();
    }
    progress.advance(1.0 - reported_fraction).ok();
    let best_chains = chains.into_iter().filter(|chain| chain.best_length == best_length);
    RatchetOutcome {
        length: best_length,
        best_trees: best_chains.flat_map(|chain| chain.best_trees).collect(),
    }
}
