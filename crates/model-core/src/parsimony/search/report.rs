//! Converts a search outcome to a [`SearchResult`].

use std::cmp::Reverse;

use itertools::Itertools;

use super::bootstrap::BootstrapSupport;
use super::collapsed::{CollapsedTree, Split};
use super::exact::MAX_BINARY_TREES;
use super::request::{BootstrapResult, CharacterFitRange, SearchRequest, SearchResult};
use super::{SearchOutcome, SearchProblem};
use crate::io::newick::{self, quote_label};
use crate::parsimony::matrix::Character;
use crate::parsimony::score::{ParsimonyFit, map_taxa_to_tips, score_characters};
use crate::{Notice, NoticeCode, Progress, Result};

pub(super) fn build_search_result(
    problem: &SearchProblem,
    request: &SearchRequest,
    outcome: SearchOutcome,
    support: Option<BootstrapSupport>,
    progress: &Progress,
) -> Result<SearchResult> {
    let notices = build_notices(request, &outcome, support.as_ref());
    let matrix = problem.matrix;
    let SearchOutcome { trees: mut tree_set, is_proven, is_exhaustive, .. } = outcome;
    let minimum_steps: Vec<u32> =
        matrix.characters().iter().map(Character::minimum_steps).collect();
    let count_homoplasy_free = |tree: &CollapsedTree| {
        tree.changes
            .iter()
            .zip(&minimum_steps)
            .filter(|&(&steps, &minimum)| u32::from(steps) == minimum)
            .count()
    };
    tree_set
        .trees
        .sort_by_cached_key(|tree| (Reverse(count_homoplasy_free(tree)), tree.splits.clone()));

    let mut collapser = problem.create_collapser();
    let mut build_tree = |tree: &CollapsedTree, get_label: &dyn Fn(Split) -> Option<String>| {
        collapser.build_tree(&tree.topology, matrix.taxa(), get_label)
    };
    let label_if_present =
        |splits: &[Split], split| splits.binary_search(&split).ok().map(|_| String::new());
    let first_tree =
        build_tree(&tree_set.trees[0], &|split| label_if_present(&tree_set.trees[0].splits, split));
    let fits =
        score_characters(matrix, &first_tree, &map_taxa_to_tips(&first_tree, matrix)?, progress)?;
    let newick_trees = tree_set.trees.iter().map(|tree| {
        newick::format_tree(&build_tree(tree, &|split| label_if_present(&tree.splits, split)))
    });
    let trees: Vec<String> = newick_trees.collect();
    let strict_consensus = newick::format_tree(&build_tree(&tree_set.trees[0], &|split| {
        label_if_present(&tree_set.consensus, split)
    }));

    let bootstrap = support.filter(|support| support.replicate_count > 0).map(|support| {
        let format_percentage = |count: &usize| (100 * count / support.replicate_count).to_string();
        let tree = build_tree(&tree_set.trees[0], &|split| {
            support.counts.get(&split).map(format_percentage)
        });
        BootstrapResult { replicates: support.replicate_count, tree: newick::format_tree(&tree) }
    });
    let fit = ParsimonyFit::from_characters(&fits);
    let characters =
        fits.into_iter().zip(tree_set.change_ranges).map(|(fit, [minimum, maximum])| {
            CharacterFitRange { fit, least_changes: minimum.into(), most_changes: maximum.into() }
        });
    Ok(SearchResult {
        fit,
        proven_optimal: is_proven,
        all_trees_listed: is_exhaustive && !tree_set.has_overflowed,
        nexus: format_nexus(matrix.taxa(), &trees),
        trees,
        strict_consensus,
        characters: characters.collect(),
        bootstrap,
        notices,
    })
}

fn build_notices(
    request: &SearchRequest,
    outcome: &SearchOutcome,
    support: Option<&BootstrapSupport>,
) -> Vec<Notice> {
    let mut notices = Vec::new();
    if outcome.timed_out {
        let message = format!(
            "the search timed out (`time_limit_seconds` = {}); the result has the best trees found",
            request.time_limit_seconds
        );
        notices.push(Notice::new(NoticeCode::TimeLimit, message));
    }
    if !outcome.is_proven {
        let message = "the search was not exhaustive, so shorter or other equally short trees may \
                       exist, and the strict consensus may be over-resolved; `search` = `exact` \
                       finds all shortest trees if it finishes";
        notices.push(Notice::new(NoticeCode::TreesMayBeIncomplete, message));
    } else if !outcome.is_exhaustive {
        let message = format!(
            "more than {MAX_BINARY_TREES} binary trees are equally short; not all were enumerated, \
             so the strict consensus may be over-resolved"
        );
        notices.push(Notice::new(NoticeCode::TooManyTies, message));
    }
    if outcome.trees.has_overflowed {
        let message = format!(
            "more than `max_trees` = {} trees are equally short; the strict consensus includes all \
             that were found",
            request.max_trees
        );
        notices.push(Notice::new(NoticeCode::MoreTrees, message));
    }
    let requested_count = request.bootstrap_replicates;
    if let Some(completed_count) = support
        .map(|support| support.replicate_count)
        .filter(|&completed_count| completed_count < requested_count)
    {
        let message = format!(
            "{completed_count} of {requested_count} bootstrap replicates finished within the time limit"
        );
        notices.push(Notice::new(NoticeCode::BootstrapIncomplete, message));
    }
    notices
}

fn format_nexus(taxa: &[String], trees: &[String]) -> String {
    let labels = taxa.iter().map(|name| quote_label(name)).join(" ");
    let trees =
        trees.iter().zip(1..).map(|(tree, number)| format!("  TREE tree_{number} = [&U] {tree}\n"));
    format!(
        "#NEXUS\nBEGIN TAXA;\n  DIMENSIONS NTAX={};\n  TAXLABELS {labels};\nEND;\nBEGIN TREES;\n{}END;\n",
        taxa.len(),
        trees.format("")
    )
}
