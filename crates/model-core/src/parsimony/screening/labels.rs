//! Labels characters as good or bad by their homoplasy on a tree.

use crate::io::newick;
use crate::parsimony::SearchResult;
use crate::parsimony::matrix::CharacterMatrix;
use crate::parsimony::score::{CharacterFit, map_taxa_to_tips, score_characters};
use crate::{Progress, Result};

pub(super) const MAX_DELTA: u32 = 1_000;

/// Whether each character is good on the first tree of `search`: it has at least one change and
/// fewer than `delta` steps of homoplasy. For a binary character that is 0 < Δ ≤ δ.
pub fn label_characters(search: &SearchResult, delta: u32) -> Vec<bool> {
    search.characters.iter().map(|c| is_good(&c.fit, c.fit.changes, delta)).collect()
}

pub(super) fn is_good(character: &CharacterFit, changes: u32, delta: u32) -> bool {
    changes > 0 && changes - character.minimum_possible < delta
}

/// The numbers of the characters that are good on some equally short trees but not on others.
pub(super) fn find_disputed_characters(search: &SearchResult, delta: u32) -> Vec<usize> {
    let disputed = search.characters.iter().filter(|character| {
        let is_good_with = |changes| is_good(&character.fit, changes, delta);
        is_good_with(character.least_changes) != is_good_with(character.most_changes)
    });
    disputed.map(|character| character.fit.number).collect()
}

/// Scores `matrix` on `tree`, the Newick output of a search on the same taxa.
pub(super) fn score_characters_on_newick(
    matrix: &CharacterMatrix,
    tree: &str,
    progress: &Progress,
) -> Result<Vec<CharacterFit>> {
    let tree = newick::read_tree(tree, None, &mut Vec::new())?;
    score_characters(matrix, &tree, &map_taxa_to_tips(&tree, matrix)?, progress)
}
