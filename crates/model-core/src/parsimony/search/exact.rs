//! Branch and bound over every tree, on all threads.
//!
//! The upper bound is fixed within a pass, and a shorter tree starts a new pass. The last pass
//! therefore enumerates the shortest trees in an order independent of thread scheduling.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed, Ordering::SeqCst};

use rayon::prelude::*;

use super::SearchProblem;
use super::collapsed::{BranchCollapser, TreeSet};
use super::deadline::Deadline;
use super::partial::{PartialTree, TreeExtender};
use super::topology::Topology;
use crate::Progress;

/// The minimum task count for load balancing across threads.
const MIN_TASKS: usize = 1_000;
/// A polytomy has a very large number of binary resolutions. Beyond this many trees, only the
/// length is proved.
pub(super) const MAX_BINARY_TREES: usize = 1_000_000;
const NODES_PER_DEADLINE_CHECK: usize = 64;

pub(super) enum ExactOutcome {
    /// `is_exhaustive` is true if every shortest tree was passed to `trees`.
    Proven { length: u32, trees: TreeSet, is_exhaustive: bool },
    /// Contains the shortest tree that improved on the initial bound, if any.
    TimedOut(Option<Topology>),
}

/// `length` is the initial upper bound: the length of a known tree.
pub(super) fn run_branch_and_bound(
    problem: &SearchProblem,
    mut length: u32,
    deadline: Deadline,
    progress: &Progress,
) -> ExactOutcome {
    let mut best_tree = None;
    let mut progress = progress.clone();
    loop {
        let pass = SearchPass {
            problem,
            upper_bound: length,
            deadline,
            shorter_tree: Mutex::default(),
            has_stopped: AtomicBool::default(),
        };
        let tasks = pass.create_tasks();
        let results = pass.run_tasks(&tasks, &progress);
        progress = progress.create_subtask(1.0 - results.len() as f64 / tasks.len().max(1) as f64);
        match pass.shorter_tree.into_inner().ok().flatten() {
            Some(shorter_tree) => {
                (length, best_tree) = (shorter_tree.length, Some(shorter_tree.tree))
            }
            None if pass.has_stopped.into_inner() => return ExactOutcome::TimedOut(best_tree),
            None => return merge_results(results, length, problem.max_trees),
        }
    }
}

struct TaskResult {
    index: usize,
    trees: TreeSet,
    binary_tree_count: usize,
}

fn merge_results(mut results: Vec<TaskResult>, length: u32, max_trees: usize) -> ExactOutcome {
    results.sort_by_key(|result| result.index);
    let mut trees = TreeSet::new(max_trees);
    let mut binary_tree_count = 0;
    for result in results {
        if binary_tree_count <= MAX_BINARY_TREES {
            binary_tree_count += result.binary_tree_count;
            trees.merge(result.trees);
        }
    }
    ExactOutcome::Proven { length, trees, is_exhaustive: binary_tree_count <= MAX_BINARY_TREES }
}

struct SearchPass<'a> {
    problem: &'a SearchProblem<'a>,
    upper_bound: u32,
    deadline: Deadline<'a>,
    shorter_tree: Mutex<Option<PartialTree>>,
    has_stopped: AtomicBool,
}

impl SearchPass<'_> {
    fn should_stop(&self) -> bool {
        if self.deadline.has_passed() {
            self.has_stopped.store(true, Relaxed);
        }
        self.has_stopped.load(Relaxed)
    }

    /// Expands the search breadth first until a level has `MIN_TASKS` nodes or is complete.
    fn create_tasks(&self) -> Vec<PartialTree> {
        let mut extender = TreeExtender::new(&self.problem.packed);
        let mut level = vec![extender.create_root()];
        while level.len() < MIN_TASKS && level.first().is_some_and(|node| !node.is_complete()) {
            let mut child = PartialTree::default();
            let mut children = Vec::new();
            for node in &level {
                for slot in node.iter_candidate_edges().take_while(|_| !self.should_stop()) {
                    if extender.extend_tree(node, slot, self.upper_bound, &mut child) {
                        children.push(child.clone());
                    }
                }
            }
            level = children;
        }
        level
    }

    /// Dispatches the tasks in order. A task that starts after more than `MAX_BINARY_TREES` trees
    /// were found is not merged, so it searches only for shorter trees.
    fn run_tasks(&self, tasks: &[PartialTree], progress: &Progress) -> Vec<TaskResult> {
        let next_task_index = AtomicUsize::new(0);
        let total_tree_count = AtomicUsize::new(0);
        let run_worker = |_| {
            let mut worker = Worker::new(self);
            let mut stack = vec![PartialTree::default(); self.problem.packed.taxon_count];
            let mut results = Vec::new();
            while !self.should_stop() {
                worker.collects_ties = total_tree_count.load(SeqCst) <= MAX_BINARY_TREES;
                let index = next_task_index.fetch_add(1, SeqCst);
                let Some(task) = tasks.get(index) else { break };
                if worker.explore_subtree(task, &mut stack).is_none() {
                    break;
                }
                let trees =
                    std::mem::replace(&mut worker.trees, TreeSet::new(self.problem.max_trees));
                let binary_tree_count = std::mem::take(&mut worker.binary_tree_count);
                total_tree_count.fetch_add(binary_tree_count, SeqCst);
                results.push(TaskResult { index, trees, binary_tree_count });
                // Cancellation is detected by `Deadline::has_passed`.
                progress.advance(1.0 / tasks.len() as f64).ok();
            }
            results
        };
        (0..rayon::current_num_threads()).into_par_iter().flat_map_iter(run_worker).collect()
    }
}

struct Worker<'a> {
    pass: &'a SearchPass<'a>,
    extender: TreeExtender<'a>,
    collapser: BranchCollapser<'a>,
    trees: TreeSet,
    binary_tree_count: usize,
    collects_ties: bool,
    node_count: usize,
}

impl<'a> Worker<'a> {
    fn new(pass: &'a SearchPass<'a>) -> Self {
        let problem = pass.problem;
        let extender = TreeExtender::new(&problem.packed);
        let collapser = problem.create_collapser();
        let trees = TreeSet::new(problem.max_trees);
        Self {
            pass,
            extender,
            collapser,
            trees,
            binary_tree_count: 0,
            collects_ties: true,
            node_count: 0,
        }
    }

    /// Returns `None` if the pass has stopped. `stack` is preallocated storage for descendant
    /// nodes.
    fn explore_subtree(&mut self, node: &PartialTree, stack: &mut [PartialTree]) -> Option<()> {
        if node.is_complete() {
            return self.record_tree(node);
        }
        let (child, stack) = stack.split_first_mut()?;
        for slot in node.iter_candidate_edges() {
            self.node_count += 1;
            if self.node_count.is_multiple_of(NODES_PER_DEADLINE_CHECK) && self.pass.should_stop() {
                return None;
            }
            let max_length = self.pass.upper_bound.checked_sub(u32::from(!self.collects_ties));
            if max_length
                .is_some_and(|max_length| self.extender.extend_tree(node, slot, max_length, child))
            {
                self.explore_subtree(child, stack)?;
            }
        }
        Some(())
    }

    fn record_tree(&mut self, complete_tree: &PartialTree) -> Option<()> {
        if complete_tree.length < self.pass.upper_bound {
            self.pass.has_stopped.store(true, Relaxed);
            *self.pass.shorter_tree.lock().ok()? = Some(complete_tree.clone());
            return None;
        }
        self.trees.add_tree(&complete_tree.tree, &mut self.collapser);
        self.binary_tree_count += 1;
        self.collects_ties &= self.binary_tree_count <= MAX_BINARY_TREES;
        Some(())
    }
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;
    use rand::RngExt;

    use super::*;
    use crate::numeric::random::Seed;
    use crate::parsimony::formats;

    #[test]
    fn loose_initial_bound_gives_the_same_trees() {
        let mut rng = Seed(1).to_rng();
        let mut generate_record =
            |taxon| format!(">t{taxon}\n{}\n", (0..30).map(|_| rng.random_range(0..3)).join(""));
        let fasta = (0..9).map(&mut generate_record).join("");
        let matrix = formats::read_matrix(fasta.as_bytes(), &mut Vec::new()).unwrap();
        let problem = SearchProblem::new(&matrix, 100);
        let progress = Progress::default();
        let search_from_bound = |bound| match run_branch_and_bound(
            &problem,
            bound,
            Deadline::after(600.0, &progress),
            &progress,
        ) {
            ExactOutcome::Proven { length, trees, .. } => {
                (length, trees.trees.into_iter().map(|t| t.splits).collect_vec())
            }
            ExactOutcome::TimedOut(_) => panic!("the search timed out"),
        };
        let (length, trees) = search_from_bound(1_000);
        assert!(!trees.is_empty() && search_from_bound(length - 1).1.is_empty());
        assert_eq!(search_from_bound(length), (length, trees));
    }
}
