//! A matrix of taxa by discrete characters.

use serde::{Deserialize, Serialize};

use crate::{Error, Result};

pub const MIN_TAXA: usize = 3;
pub const MAX_TAXA: usize = 2_000;
pub const MAX_CHARACTERS: usize = 200_000;
pub const MAX_CELLS: usize = 20_000_000;
/// The maximum number of states per character.
pub const MAX_STATES: usize = StateSet::BITS as usize;
pub const MAX_WEIGHT: u32 = 1_000;

/// A bitset of one character's states.
pub type StateSet = u32;
pub(crate) const MISSING: StateSet = 0;
/// Scored as missing. Distinct from `MISSING` only so that export preserves gaps.
pub(crate) const GAP: StateSet = StateSet::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum DataType {
    Standard,
    Dna,
    Protein,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Character {
    /// The 1-based position in the uploaded file. Filtering does not change it.
    pub number: usize,
    /// Empty if the file has no label.
    pub label: String,
    pub data_type: DataType,
    /// The observed states. An ordered character also includes the intermediate states.
    pub states: Vec<String>,
    pub weight: u32,
    /// If true, a change costs the distance between the two state indices; otherwise one step.
    pub is_ordered: bool,
    /// One state set per taxon. For an ordered character, each is a contiguous range.
    pub(crate) cells: Vec<StateSet>,
}

impl Character {
    /// The state set of each taxon. A missing cell or a gap allows every state.
    pub fn possible_states(&self) -> impl Iterator<Item = StateSet> + Clone + '_ {
        let all_states = self.all_states();
        self.cells
            .iter()
            .map(move |&cell| if cell == MISSING { all_states } else { cell & all_states })
    }

    /// The set of all states. A character whose cells are all missing counts as having one state.
    pub(crate) fn all_states(&self) -> StateSet {
        StateSet::MAX >> (MAX_STATES - self.states.len().max(1))
    }

    /// The number of steps from state `from` to state `to`.
    pub fn get_change_cost(&self, from: usize, to: usize) -> u32 {
        if self.is_ordered { from.abs_diff(to) as u32 } else { u32::from(from != to) }
    }

    /// The number of unordered, unit-weight columns that encode this character in a search.
    fn weighted_column_count(&self) -> usize {
        self.weight as usize * if self.is_ordered { self.states.len().max(2) - 1 } else { 1 }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct CharacterMatrix {
    taxa: Vec<String>,
    characters: Vec<Character>,
}

impl CharacterMatrix {
    pub(crate) fn new(taxa: Vec<String>, characters: Vec<Character>) -> Result<Self> {
        let taxon_count = taxa.len();
        if taxon_count < MIN_TAXA {
            let cause =
                format!("a tree requires at least {MIN_TAXA} taxa; the matrix has {taxon_count}");
            return Err(Error::malformed(cause));
        }
        if characters.is_empty() {
            return Err(Error::malformed("the matrix has no characters to score"));
        }
        if taxon_count * characters.iter().map(Character::weighted_column_count).sum::<usize>()
            > MAX_CELLS
        {
            return Err(Error::limit(format!(
                "the matrix exceeds the limit of {MAX_CELLS} cells, counting a character once per \
                 unit of weight and per step between ordered states"
            )));
        }
        Ok(Self { taxa, characters })
    }

    pub fn taxon_count(&self) -> usize {
        self.taxa.len()
    }

    pub fn character_count(&self) -> usize {
        self.characters.len()
    }

    pub fn taxa(&self) -> &[String] {
        &self.taxa
    }

    pub fn characters(&self) -> &[Character] {
        &self.characters
    }

    /// Returns the characters whose `mask` entry is true, or `None` if there are none.
    pub fn filter_characters(&self, mask: impl IntoIterator<Item = bool>) -> Option<Self> {
        let selected = self.characters.iter().zip(mask).filter(|(_, is_selected)| *is_selected);
        let characters: Vec<Character> = selected.map(|(character, _)| character.clone()).collect();
        (!characters.is_empty()).then(|| Self { taxa: self.taxa.clone(), characters })
    }
}

pub(crate) fn check_size(taxon_count: usize, character_count: usize) -> Result<()> {
    let sizes = [
        (taxon_count, MAX_TAXA, "taxa"),
        (character_count, MAX_CHARACTERS, "characters"),
        (taxon_count.saturating_mul(character_count), MAX_CELLS, "cells"),
    ];
    match sizes.iter().find(|(size, limit, _)| size > limit) {
        Some((_, limit, dimension)) => {
            Err(Error::limit(format!("the matrix exceeds the limit of {limit} {dimension}")))
        }
        None => Ok(()),
    }
}

/// Returns the key for comparing taxon names. NEXUS and Newick write a space in an unquoted name as
/// an underscore, so the two are equivalent.
pub(crate) fn normalise_taxon_name(name: &str) -> String {
    name.replace(' ', "_")
}

/// Iterates over the indices of the set bits, in ascending order.
pub(crate) fn iter_set_bits(set: impl Into<u64>) -> impl Iterator<Item = usize> + Clone {
    let first = Some(set.into()).filter(|&set| set != 0);
    let remaining_bits =
        std::iter::successors(first, |&set| Some(set & (set - 1)).filter(|&set| set != 0));
    remaining_bits.map(|set| set.trailing_zeros() as usize)
}
