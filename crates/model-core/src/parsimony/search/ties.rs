//! Collects the trees reachable from the best trees by equal-length TBR moves.

use rand::seq::SliceRandom;

use super::SearchProblem;
use super::collapsed::TreeSet;
use super::deadline::Deadline;
use super::rearrange::Rearranger;
use super::topology::Topology;
use crate::numeric::parallel::map_parallel;
use crate::numeric::random::Seed;

/// The number of trees rearranged in parallel. Fixed, so that the result is independent of the
/// thread count.
const BATCH_SIZE: usize = 8;
const MOVES_PER_CUT: usize = 32;
/// Once the set has overflowed, further moves only update the consensus and change ranges.
const MOVES_PER_TREE_WHEN_FULL: usize = 16;

/// `best_trees` all have the same length. If a shorter tree is found, collection restarts from it.
pub(super) fn collect_tied_trees(
    problem: &SearchProblem,
    mut best_trees: Vec<Topology>,
    seed: Seed,
    deadline: Deadline,
) -> TreeSet {
    loop {
        match explore_plateau(problem, &best_trees, seed, deadline) {
            Ok(trees) => return trees,
            Err(shorter_tree) => best_trees = vec![shorter_tree],
        }
    }
}

fn explore_plateau(
    problem: &SearchProblem,
    initial_trees: &[Topology],
    seed: Seed,
    deadline: Deadline,
) -> Result<TreeSet, Topology> {
    let mut tree_set = TreeSet::new(problem.max_trees);
    let mut collapser = problem.create_collapser();
    initial_trees.iter().for_each(|tree| tree_set.add_tree(tree, &mut collapser));
    let mut next_index = 0;
    while next_index < tree_set.trees.len() && !deadline.has_passed() {
        let batch = next_index..tree_set.trees.len().min(next_index + BATCH_SIZE);
        next_index = batch.end;
        let max_moves = if tree_set.has_overflowed { MOVES_PER_TREE_WHEN_FULL } else { usize::MAX };
        let collect_for_tree = |index: usize| {
            collect_neighbours(
                problem,
                &tree_set.trees[index].topology,
                max_moves,
                seed.derive_child(index),
                deadline,
            )
        };
        let neighbour_sets = map_parallel(batch, collect_for_tree);
        for trees in neighbour_sets {
            tree_set.merge(trees?);
        }
    }
    Ok(tree_set)
}

fn collect_neighbours(
    problem: &SearchProblem,
    tree: &Topology,
    max_moves: usize,
    seed: Seed,
    deadline: Deadline,
) -> Result<TreeSet, Topology> {
    let mut rng = seed.to_rng();
    let mut rearranger = Rearranger::new(&problem.packed);
    let mut moves = rearranger.list_neutral_moves(tree, MOVES_PER_CUT, &mut rng, deadline)?;
    moves.shuffle(&mut rng);
    let mut tree_set = TreeSet::new(problem.max_trees);
    let mut collapser = problem.create_collapser();
    for tbr_move in moves.into_iter().take(max_moves) {
        if tree_set.has_overflowed || deadline.has_passed() {
            break;
        }
        let mut neighbour = tree.clone();
        tbr_move.apply(&mut neighbour);
        tree_set.add_tree(&neighbour, &mut collapser);
    }
    Ok(tree_set)
}
