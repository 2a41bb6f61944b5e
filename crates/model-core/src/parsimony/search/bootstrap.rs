//! Bootstrap support: the frequency of each split when characters are resampled with replacement.

use foldhash::HashMap;
use rand::RngExt;

use super::SearchProblem;
use super::collapsed::{BranchCollapser, Split};
use super::columns::Column;
use super::deadline::Deadline;
use super::packed::PackedMatrix;
use super::ratchet::RatchetChain;
use crate::Progress;
use crate::numeric::parallel::map_parallel;
use crate::numeric::random::Seed;

const RATCHETS_PER_REPLICATE: usize = 5;

pub(super) struct BootstrapSupport {
    /// The number of replicates that finished before the deadline.
    pub replicate_count: usize,
    /// For each requested split, the number of replicates that contain it.
    pub counts: HashMap<Split, usize>,
}

pub(super) fn compute_support(
    problem: &SearchProblem,
    splits: &[Split],
    replicate_count: usize,
    seed: Seed,
    deadline: Deadline,
    progress: &Progress,
) -> BootstrapSupport {
    let evaluate_replicate = |index| {
        let replicate_splits = run_replicate(problem, seed.derive_child(index), deadline)?;
        progress.advance(1.0 / replicate_count as f64).ok()?;
        Some(splits.iter().map(|split| replicate_splits.binary_search(split).is_ok()).collect())
    };
    let replicates: Vec<Vec<bool>> =
        map_parallel(0..replicate_count, evaluate_replicate).into_iter().flatten().collect();
    let count_replicates =
        |index: usize| replicates.iter().filter(|has_split| has_split[index]).count();
    let counts =
        splits.iter().enumerate().map(|(index, &split)| (split, count_replicates(index))).collect();
    BootstrapSupport { replicate_count: replicates.len(), counts }
}

/// Returns the splits of one best tree for one resampled matrix. Ties are broken at random, so over
/// the replicates a split is counted in proportion to the equally short trees that contain it.
fn run_replicate(problem: &SearchProblem, seed: Seed, deadline: Deadline) -> Option<Vec<Split>> {
    if deadline.has_passed() {
        return None;
    }
    let mut rng = seed.to_rng();
    let character_count = problem.matrix.character_count();
    let mut draw_counts = vec![0; character_count];
    (0..character_count).for_each(|_| draw_counts[rng.random_range(0..character_count)] += 1);
    let repeat_column =
        |column| std::iter::repeat_n(column, draw_counts[(column as &Column).character_index]);
    let columns: Vec<&Column> = problem.columns.iter().flat_map(repeat_column).collect();
    let packed = PackedMatrix::new(problem.matrix.taxon_count(), columns.iter().copied());
    let mut chain = RatchetChain::new(&packed, seed.derive_child(0), deadline);
    chain.run_iterations(&columns, &packed, RATCHETS_PER_REPLICATE, deadline);
    (!deadline.has_passed()).then(|| {
        BranchCollapser::new(&packed, character_count).compute_splits(&chain.best_trees[0])
    })
}
