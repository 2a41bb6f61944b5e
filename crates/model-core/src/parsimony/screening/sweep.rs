//! The δ sweep: search, keep the characters that are good at each δ, and search those again.

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::conflict::check_variable_count;
use super::labels::{
    MAX_DELTA, find_disputed_characters, is_good, label_characters, score_characters_on_newick,
};
use crate::error::ensure_in_range;
use crate::parsimony::matrix::{CharacterMatrix, MAX_CHARACTERS};
use crate::parsimony::score::{CharacterFit, ParsimonyFit};
use crate::parsimony::search::{Deadline, search_with_deadline};
use crate::parsimony::{SearchRequest, SearchResult};
use crate::{Notice, NoticeCode, Progress, Result};

const MAX_ROWS: usize = 20;
/// The number of trees from the full search that are rescored for `n_characters_by_tree`.
const MAX_TREES_COMPARED: usize = 100;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields, default)]
#[schema(as = DeltaSweepRequest)]
pub struct SweepRequest {
    /// Up to 20 values, each from 1 to 1,000. Default: from 1 until all variable characters are
    /// retained, and at most to 20.
    pub deltas: Option<Vec<u32>>,
    /// The settings of every search. The time limit applies to all searches together.
    pub tree_search: SearchRequest,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[schema(as = DeltaSweepResult)]
pub struct SweepResult {
    /// The search on all characters. Its first tree determines which characters are retained.
    pub full: SearchResult,
    /// In ascending order of δ. A δ that retains no character has no row.
    pub rows: Vec<SweepRow>,
    pub notices: Vec<Notice>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[schema(as = DeltaSweepRow)]
pub struct SweepRow {
    pub delta: u32,
    pub n_characters: usize,
    /// The numbers of the characters kept.
    pub characters: Vec<usize>,
    /// The number of characters that each of the first 100 trees of the full search would retain.
    pub n_characters_by_tree: Vec<usize>,
    /// The numbers of the characters that some equally short trees keep and others drop.
    pub disputed_characters: Vec<usize>,
    /// The fit to the retained characters.
    #[serde(flatten)]
    pub fit: ParsimonyFit,
    pub proven_optimal: bool,
    pub all_trees_listed: bool,
    pub n_trees: usize,
    pub trees: Vec<String>,
    pub strict_consensus: String,
    /// The fit of the first tree to all characters. Polytomies are treated as hard.
    pub on_full_matrix: ParsimonyFit,
    pub notices: Vec<Notice>,
}

impl SweepRequest {
    pub fn validate(&self, matrix: &CharacterMatrix) -> Result<()> {
        if let Some(deltas) = &self.deltas {
            ensure_in_range("deltas.length", deltas.len(), 1..=MAX_ROWS)?;
            deltas.iter().try_for_each(|&delta| ensure_in_range("deltas", delta, 1..=MAX_DELTA))?;
        }
        check_variable_count(matrix, MAX_CHARACTERS)?;
        self.tree_search.validate_without_bootstrap(matrix)
    }

    fn resolve_deltas(&self, full_result: &SearchResult) -> Vec<u32> {
        let homoplasy =
            full_result.characters.iter().map(|c| c.fit.changes - c.fit.minimum_possible);
        match &self.deltas {
            Some(deltas) => deltas.iter().copied().sorted().dedup().collect(),
            None => (1..=homoplasy.max().unwrap_or(0) + 1).take(MAX_ROWS).collect(),
        }
    }
}

pub fn run_delta_sweep(
    matrix: &CharacterMatrix,
    request: &SweepRequest,
    progress: &Progress,
) -> Result<SweepResult> {
    request.validate(matrix)?;
    let search_request = &request.tree_search;
    let deadline = Deadline::after(search_request.time_limit_seconds, progress);
    let full_result = search_with_deadline(
        matrix,
        search_request,
        deadline.with_time_fraction(0.5),
        &progress.create_subtask(0.5),
    )?;
    let compared_trees = full_result.trees.iter().take(MAX_TREES_COMPARED);
    let deltas = request.resolve_deltas(&full_result);
    let count_retained = |fits: Vec<CharacterFit>| {
        let count_at_delta =
            |&delta| fits.iter().filter(|fit| is_good(fit, fit.changes, delta)).count();
        deltas.iter().map(count_at_delta).collect_vec()
    };
    let retained_counts_by_tree: Vec<_> = compared_trees
        .map(|tree| score_characters_on_newick(matrix, tree, progress).map(count_retained))
        .try_collect()?;

    let mut rows = Vec::new();
    let mut notices = Vec::new();
    for (index, &delta) in deltas.iter().enumerate() {
        let progress = progress.create_subtask(0.5 / deltas.len() as f64);
        let Some(filtered_matrix) = matrix.filter_characters(label_characters(&full_result, delta))
        else {
            notices.push(Notice::new(
                NoticeCode::NothingKept,
                format!("δ = {delta} keeps no character"),
            ));
            progress.advance(1.0)?;
            continue;
        };
        let search_result = if filtered_matrix.character_count() == matrix.character_count() {
            progress.advance(1.0).map(|()| full_result.clone())?
        } else {
            search_with_deadline(
                &filtered_matrix,
                search_request,
                deadline.with_time_fraction(1.0 / (deltas.len() - index) as f64),
                &progress,
            )?
        };
        rows.push(SweepRow {
            delta,
            n_characters: filtered_matrix.character_count(),
            characters: filtered_matrix
                .characters()
                .iter()
                .map(|character| character.number)
                .collect(),
            n_characters_by_tree: retained_counts_by_tree
                .iter()
                .map(|counts| counts[index])
                .collect(),
            disputed_characters: find_disputed_characters(&full_result, delta),
            on_full_matrix: ParsimonyFit::from_characters(&score_characters_on_newick(
                matrix,
                &search_result.trees[0],
                &progress,
            )?),
            fit: search_result.fit,
            proven_optimal: search_result.proven_optimal,
            all_trees_listed: search_result.all_trees_listed,
            n_trees: search_result.trees.len(),
            trees: search_result.trees,
            strict_consensus: search_result.strict_consensus,
            notices: search_result.notices,
        });
    }
    Ok(SweepResult { full: full_result, rows, notices })
}
