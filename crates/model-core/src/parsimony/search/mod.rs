//! The search for the shortest trees.

mod bootstrap;
mod collapsed;
mod columns;
mod deadline;
mod exact;
mod lower_bound;
mod packed;
mod partial;
mod ratchet;
mod rearrange;
mod report;
mod request;
mod state_sets;
mod ties;
mod topology;

use collapsed::{BranchCollapser, TreeSet};
use columns::Column;
pub(super) use columns::encode_unordered_columns;
pub(super) use deadline::Deadline;
use exact::ExactOutcome;
use packed::PackedMatrix;
use ratchet::RatchetOutcome;
pub use request::{
    BootstrapResult, CharacterFitRange, MAX_EXACT_TAXA, SearchKind, SearchRequest, SearchResult,
};

use crate::numeric::random::Seed;
use crate::parsimony::matrix::CharacterMatrix;
use crate::{Progress, Result};

/// Equally short trees are collected for at least this long, even after the time limit, because the
/// consensus of a single tree would be over-resolved.
const MIN_TIE_COLLECTION_SECONDS: f64 = 0.25;

/// A matrix encoded for searching.
struct SearchProblem<'a> {
    matrix: &'a CharacterMatrix,
    /// The informative columns, on which trees are compared.
    columns: Vec<Column>,
    packed: PackedMatrix,
    /// All variable columns, which determine the branches to collapse.
    variable_columns: PackedMatrix,
    max_trees: usize,
}

impl<'a> SearchProblem<'a> {
    fn new(matrix: &'a CharacterMatrix, max_trees: usize) -> Self {
        let columns = columns::build_informative_columns(matrix);
        let packed = PackedMatrix::new(matrix.taxon_count(), &columns);
        Self {
            matrix,
            columns,
            packed,
            variable_columns: columns::pack_variable_columns(matrix),
            max_trees,
        }
    }

    fn create_collapser(&self) -> BranchCollapser<'_> {
        BranchCollapser::new(&self.variable_columns, self.matrix.character_count())
    }
}

/// The trees of a search, with its optimality and completeness flags.
struct SearchOutcome {
    trees: TreeSet,
    is_proven: bool,
    is_exhaustive: bool,
    timed_out: bool,
}

pub fn search_trees(
    matrix: &CharacterMatrix,
    request: &SearchRequest,
    progress: &Progress,
) -> Result<SearchResult> {
    request.validate(matrix)?;
    search_with_deadline(
        matrix,
        request,
        Deadline::after(request.time_limit_seconds, progress),
        progress,
    )
}

/// Searches until `deadline`, for jobs whose searches share one time limit.
pub(super) fn search_with_deadline(
    matrix: &CharacterMatrix,
    request: &SearchRequest,
    deadline: Deadline,
    progress: &Progress,
) -> Result<SearchResult> {
    let problem = SearchProblem::new(matrix, request.max_trees);
    let search_fraction = if request.bootstrap_replicates > 0 { 0.5 } else { 1.0 };
    let outcome = find_shortest_trees(
        &problem,
        request,
        deadline.with_time_fraction(search_fraction),
        &progress.create_subtask(search_fraction),
    )?;
    let support = (request.bootstrap_replicates > 0).then(|| {
        progress.set_stage("bootstrap");
        let splits = &outcome.trees.consensus;
        let seed = Seed(request.seed).derive_child(2);
        let progress = progress.create_subtask(1.0 - search_fraction);
        bootstrap::compute_support(
            &problem,
            splits,
            request.bootstrap_replicates,
            seed,
            deadline,
            &progress,
        )
    });
    report::build_search_result(&problem, request, outcome, support, progress)
}

fn find_shortest_trees(
    problem: &SearchProblem,
    request: &SearchRequest,
    deadline: Deadline,
    progress: &Progress,
) -> Result<SearchOutcome> {
    let seed = Seed(request.seed);
    let is_exact = request.search == SearchKind::Exact;
    let ratchet_fraction = if is_exact { 0.05 } else { 1.0 };
    progress.set_stage("ratchet");
    let patience = request.ratchet_patience;
    let ratchet_progress = progress.create_subtask(ratchet_fraction);
    let RatchetOutcome { length, mut best_trees } =
        ratchet::run_ratchet(problem, patience, seed.derive_child(0), deadline, &ratchet_progress);
    let mut enumerated = None;
    if is_exact {
        progress.set_stage("branch and bound");
        match exact::run_branch_and_bound(
            problem,
            length,
            deadline,
            &progress.create_subtask(1.0 - ratchet_fraction),
        ) {
            ExactOutcome::Proven { trees, is_exhaustive: true, .. } => {
                return Ok(SearchOutcome {
                    trees,
                    is_proven: true,
                    is_exhaustive: true,
                    timed_out: false,
                });
            }
            // The first trees in enumeration order are similar to one another, so TBR adds more.
            ExactOutcome::Proven { length: optimal_length, trees, .. } => {
                if optimal_length < length {
                    best_trees = trees.trees.iter().map(|tree| tree.topology.clone()).collect();
                }
                enumerated = Some(trees);
            }
            ExactOutcome::TimedOut(shorter_tree) => {
                best_trees = shorter_tree.map_or(best_trees, |tree| vec![tree])
            }
        }
    }
    progress.check_cancelled()?;
    progress.set_stage("collecting equally short trees");
    let collection_deadline = deadline.with_min_remaining(MIN_TIE_COLLECTION_SECONDS);
    let mut trees =
        ties::collect_tied_trees(problem, best_trees, seed.derive_child(1), collection_deadline);
    let is_proven = enumerated.map(|enumerated| trees.merge(enumerated)).is_some();
    Ok(SearchOutcome { trees, is_proven, is_exhaustive: false, timed_out: deadline.has_passed() })
}
