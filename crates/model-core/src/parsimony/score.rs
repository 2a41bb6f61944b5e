//! Scores a given tree: length, indices, ancestral states and the changes on each branch.

use foldhash::HashMap;
use itertools::Itertools;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub use super::reconstruction::Optimisation;
use super::reconstruction::SankoffCosts;
use crate::data::tree::{Node, Tree};
use crate::error::{format_truncated_list, quote_text};
use crate::io::{self, newick};
use crate::parsimony::matrix::{Character, CharacterMatrix, normalise_taxon_name};
use crate::{Error, Notice, NoticeCode, Progress, Result};

/// The limit on nodes × characters for ancestral states, which bounds the response size.
const MAX_RECONSTRUCTED_STATES: usize = 2_000_000;
/// A binary tree has fewer than 2 nodes per taxon; any excess consists of unary nodes.
const MAX_NODES_PER_TAXON: usize = 4;

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = TreeScoreRequest)]
pub struct ScoreRequest {
    /// A tree in Newick or NEXUS whose tips are the matrix's taxa. Polytomies are taken as hard.
    pub tree: String,
    /// The 0-based index of the tree, if `tree` contains several.
    #[serde(default)]
    pub tree_index: Option<usize>,
    /// The ancestral state reconstructions to return. Default: both, or none above 2,000,000
    /// states.
    #[serde(default)]
    pub reconstructions: Option<Vec<Optimisation>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct TreeScore {
    #[serde(flatten)]
    pub fit: ParsimonyFit,
    pub characters: Vec<CharacterFit>,
    pub reconstructions: Vec<Reconstruction>,
    pub notices: Vec<Notice>,
}

/// The fit of a tree to a matrix. An index is null where it would be 0/0.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[schema(as = ParsimonyFit)]
pub struct ParsimonyFit {
    /// The tree length: the sum over characters of changes × weight.
    pub length: u64,
    #[serde(flatten)]
    pub indices: HomoplasyIndices,
}

/// Homoplasy indices, where s is the number of steps on this tree, m the minimum for each character
/// on any tree, and g the number on a star tree.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[schema(as = HomoplasyIndices)]
pub struct HomoplasyIndices {
    /// m / s, uninformative characters included.
    pub consistency_index: Option<f64>,
    /// (g − s) / (g − m).
    pub retention_index: Option<f64>,
    /// `consistency_index` × `retention_index`.
    pub rescaled_consistency_index: Option<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct CharacterFit {
    /// The 1-based position in the uploaded file.
    pub number: usize,
    pub label: String,
    pub weight: u32,
    /// The number of steps on this tree, before weighting.
    pub changes: u32,
    /// The minimum number of steps on any tree. Additional steps are homoplasy.
    pub minimum_possible: u32,
    /// The number of steps on a star tree.
    pub maximum_possible: u32,
    #[serde(flatten)]
    pub indices: HomoplasyIndices,
}

#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
#[schema(as = AncestralReconstruction)]
pub struct Reconstruction {
    pub optimisation: Optimisation,
    /// Newick, with each branch's weighted changes as its length and `node7` for node 7.
    pub tree: String,
    /// In preorder, from the root at 0.
    pub nodes: Vec<AncestralNode>,
}

#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
#[schema(as = AncestralNode)]
pub struct AncestralNode {
    /// Null for the root.
    pub parent: Option<usize>,
    /// Null for an internal node.
    pub taxon: Option<String>,
    /// One state per character. A tip's missing or ambiguous cell gets a most parsimonious state.
    pub states: Vec<String>,
    /// The changes on the branch to the parent.
    pub changes: Vec<CharacterChange>,
    /// The weighted sum of the steps in `changes`.
    pub length: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
#[schema(as = CharacterChange)]
pub struct CharacterChange {
    /// The character's `number`.
    pub character: usize,
    pub from: String,
    pub to: String,
    /// Above 1 only for an ordered character.
    pub steps: u32,
}

/// A tree whose tips are the taxa of a matrix.
struct MatchedTree {
    tree: Tree,
    /// The tip's node index for each taxon.
    tips: Vec<usize>,
}

impl ScoreRequest {
    pub fn validate(&self, matrix: &CharacterMatrix) -> Result<()> {
        self.parse_and_validate_tree(matrix).map(drop)
    }

    fn parse_and_validate_tree(&self, matrix: &CharacterMatrix) -> Result<MatchedTree> {
        // The reader's notices are about branch lengths, which parsimony ignores.
        let parsed = io::tree::read_tree(self.tree.as_bytes(), self.tree_index, &mut Vec::new());
        let (tree, _) = parsed.map_err(|error| error.in_part("tree"))?;
        let tips = map_taxa_to_tips(&tree, matrix).map_err(|error| error.in_part("tree"))?;
        if tree.node_count() > MAX_NODES_PER_TAXON * matrix.taxon_count() {
            let cause = format!(
                "the tree has {} nodes for {} taxa; the limit is {MAX_NODES_PER_TAXON} per taxon",
                tree.node_count(),
                matrix.taxon_count()
            );
            return Err(Error::limit(cause).in_part("tree"));
        }
        if self.reconstructions.iter().flatten().next().is_some() && is_too_large(&tree, matrix) {
            return Err(Error::limit(format_size_limit_message()));
        }
        Ok(MatchedTree { tree, tips })
    }
}

pub fn score_tree(
    matrix: &CharacterMatrix,
    request: &ScoreRequest,
    progress: &Progress,
) -> Result<TreeScore> {
    progress.set_stage("scoring");
    let MatchedTree { tree, tips } = request.parse_and_validate_tree(matrix)?;
    let mut optimisations = vec![Optimisation::Acctran, Optimisation::Deltran];
    let mut notices = Vec::new();
    if let Some(requested) = &request.reconstructions {
        optimisations.retain(|optimisation| requested.contains(optimisation));
    } else if is_too_large(&tree, matrix) {
        optimisations.clear();
        notices.push(Notice::new(NoticeCode::NoAncestralStates, format_size_limit_message()));
    }
    let characters = score_characters(matrix, &tree, &tips, progress)?;
    progress.advance(0.5)?;
    let reconstructions = optimisations
        .into_iter()
        .map(|optimisation| reconstruct_ancestral_states(matrix, &tree, &tips, optimisation))
        .collect();
    progress.advance(0.5)?;
    Ok(TreeScore {
        fit: ParsimonyFit::from_characters(&characters),
        characters,
        reconstructions,
        notices,
    })
}

fn is_too_large(tree: &Tree, matrix: &CharacterMatrix) -> bool {
    tree.node_count() * matrix.character_count() > MAX_RECONSTRUCTED_STATES
}

fn format_size_limit_message() -> String {
    format!(
        "ancestral state reconstruction is limited to {MAX_RECONSTRUCTED_STATES} nodes × characters"
    )
}

/// Returns the tip's node index for each taxon of `matrix`.
pub(super) fn map_taxa_to_tips(tree: &Tree, matrix: &CharacterMatrix) -> Result<Vec<usize>> {
    let taxon_indices: HashMap<String, usize> =
        matrix.taxa().iter().map(|name| normalise_taxon_name(name)).zip(0..).collect();
    let mut tips = vec![None; matrix.taxon_count()];
    let mut unknown_tips = Vec::new();
    for tip in tree.tips() {
        let label = tree.label(tip);
        match taxon_indices.get(&normalise_taxon_name(label)).map(|&taxon| tips[taxon].replace(tip))
        {
            None => unknown_tips.push(label),
            Some(None) => {}
            Some(Some(_)) => {
                return Err(Error::malformed(format!("tip {} appears twice", quote_text(label))));
            }
        }
    }
    let missing_taxa = matrix.taxa().iter().zip(&tips).filter(|(_, tip)| tip.is_none());
    let mismatches = [
        ("tips that are not in the matrix", format_truncated_list(unknown_tips)),
        (
            "taxa that are not on the tree",
            format_truncated_list(missing_taxa.map(|(name, _)| name)),
        ),
    ];
    let mismatches = mismatches.iter().filter(|(_, names)| !names.is_empty());
    match mismatches.map(|(description, names)| format!("{description}: {names}")).join("; ") {
        cause if cause.is_empty() => Ok(tips.into_iter().flatten().collect()),
        cause => Err(Error::mismatch(cause)),
    }
}

pub(super) fn score_characters(
    matrix: &CharacterMatrix,
    tree: &Tree,
    tips: &[usize],
    progress: &Progress,
) -> Result<Vec<CharacterFit>> {
    let score_character = |character: &Character| {
        progress.check_cancelled()?;
        let changes = SankoffCosts::new(tree, tips, character).count_steps();
        let min_steps = character.minimum_steps();
        let max_steps = character.maximum_steps();
        Ok(CharacterFit {
            number: character.number,
            label: character.label.clone(),
            weight: character.weight,
            changes,
            minimum_possible: min_steps,
            maximum_possible: max_steps,
            indices: HomoplasyIndices::new(changes.into(), min_steps.into(), max_steps.into()),
        })
    };
    matrix.characters().par_iter().map(score_character).collect()
}

impl ParsimonyFit {
    pub(super) fn from_characters(characters: &[CharacterFit]) -> Self {
        let weighted_sum = |steps: fn(&CharacterFit) -> u32| -> u64 {
            characters.iter().map(|fit| u64::from(fit.weight) * u64::from(steps(fit))).sum()
        };
        let length = weighted_sum(|fit| fit.changes);
        let min_steps = weighted_sum(|fit| fit.minimum_possible);
        let max_steps = weighted_sum(|fit| fit.maximum_possible);
        Self { length, indices: HomoplasyIndices::new(length, min_steps, max_steps) }
    }
}

impl HomoplasyIndices {
    fn new(steps: u64, min_steps: u64, max_steps: u64) -> Self {
        let ratio = |numerator: u64, denominator: u64| {
            (denominator > 0).then(|| numerator as f64 / denominator as f64)
        };
        let consistency = ratio(min_steps, steps);
        let retention = ratio(max_steps - steps, max_steps - min_steps);
        Self {
            consistency_index: consistency,
            retention_index: retention,
            rescaled_consistency_index: consistency.zip(retention).map(|(c, r)| c * r),
        }
    }
}

fn reconstruct_ancestral_states(
    matrix: &CharacterMatrix,
    tree: &Tree,
    tips: &[usize],
    optimisation: Optimisation,
) -> Reconstruction {
    let characters = matrix.characters();
    let states: Vec<Vec<u8>> = characters
        .par_iter()
        .map(|c| SankoffCosts::new(tree, tips, c).reconstruct_states(optimisation))
        .collect();
    let mut nodes: Vec<AncestralNode> = (0..tree.node_count())
        .map(|node| build_ancestral_node(tree, node, characters, &states))
        .collect();
    tips.iter().zip(matrix.taxa()).for_each(|(&tip, name)| nodes[tip].taxon = Some(name.clone()));
    let tree_nodes = nodes.iter().enumerate().map(|(index, node)| Node {
        parent: node.parent,
        length: node.length as f64,
        label: node.taxon.clone().unwrap_or_else(|| format!("node{index}")),
    });
    let tree = newick::format_tree(&Tree::from_nodes(tree_nodes.collect(), true));
    Reconstruction { optimisation, tree, nodes }
}

fn build_ancestral_node(
    tree: &Tree,
    node: usize,
    characters: &[Character],
    states_by_character: &[Vec<u8>],
) -> AncestralNode {
    let mut states = Vec::new();
    let mut changes = Vec::new();
    let mut length = 0;
    for (character, states_by_node) in characters.iter().zip(states_by_character) {
        let get_state_name =
            |state: usize| character.states.get(state).map_or("?", String::as_str).to_owned();
        let from = states_by_node[tree.parent(node)].into();
        let to = states_by_node[node].into();
        states.push(get_state_name(to));
        if from != to {
            let steps = character.get_change_cost(from, to);
            changes.push(CharacterChange {
                character: character.number,
                from: get_state_name(from),
                to: get_state_name(to),
                steps,
            });
            length += u64::from(steps * character.weight);
        }
    }
    let parent = (node > 0).then(|| tree.parent(node));
    AncestralNode { parent, taxon: None, states, changes, length }
}
