//! The conflict score: a character's incompatibility with other characters, weighted towards those
//! that have few conflicts.
//!
//! Two characters conflict if no tree is free of homoplasy in both. Their partition intersection
//! graph has an edge between a state of one and a state of the other if some taxon has both; they
//! conflict if it has a cycle. For binary characters that cycle is 00, 01, 11, 10. Missing and
//! ambiguous cells add no edge.

use crate::numeric::parallel::{map_parallel, try_map_parallel};
use crate::parsimony::matrix::{Character, CharacterMatrix, StateSet, iter_set_bits};
use crate::parsimony::search::encode_unordered_columns;
use crate::{Error, Progress, Result};

/// The limit on variable characters. All pairs are compared, so the cost is quadratic.
pub const MAX_SCREENED_CHARACTERS: usize = 20_000;

#[derive(Clone, Copy)]
pub(super) struct Conflict {
    /// How many characters this one conflicts with.
    pub count: usize,
    /// The sum of 1 / (1 + count)² over those characters. Lower is better.
    pub score: f64,
}

/// For each state shared by at least two taxa, the bitset of those taxa.
type Partition = Vec<Vec<u64>>;

/// Constant characters are excluded from screening.
pub(super) fn is_variable(character: &Character) -> bool {
    character.minimum_steps() > 0
}

pub(super) fn list_variable_characters(matrix: &CharacterMatrix) -> Vec<&Character> {
    matrix.characters().iter().filter(|character| is_variable(character)).collect()
}

/// Returns the number of variable characters, which must be from 1 to `limit`.
pub(super) fn check_variable_count(matrix: &CharacterMatrix, limit: usize) -> Result<usize> {
    match list_variable_characters(matrix).len() {
        0 => Err(Error::invalid("the matrix has no variable character")),
        variable_count if variable_count > limit => Err(Error::limit(format!(
            "the matrix has {variable_count} variable characters; the limit is {limit}"
        ))),
        variable_count => Ok(variable_count),
    }
}

pub(super) fn compute_conflicts(
    characters: &[&Character],
    progress: &Progress,
) -> Result<Vec<Conflict>> {
    let partitions: Vec<Vec<Partition>> = map_parallel(characters.iter(), |c| build_partitions(c));
    let build_conflict_bitset = |character_partitions: &Vec<Partition>| {
        let conflicts_with = |other: &Vec<Partition>| {
            character_partitions.iter().any(|a| other.iter().any(|b| has_cycle(a, b)))
        };
        let pack_word = |others: &[Vec<Partition>]| {
            others.iter().rfold(0, |word, other| word << 1 | u64::from(conflicts_with(other)))
        };
        progress.advance(1.0 / characters.len() as f64)?;
        Ok(partitions.chunks(64).map(pack_word).collect())
    };
    let conflict_bitsets: Vec<Vec<u64>> = try_map_parallel(&partitions, build_conflict_bitset)?;
    let counts: Vec<usize> =
        conflict_bitsets.iter().map(|words| iter_bitset(words).count()).collect();
    let build_conflict = |(words, &count): (&Vec<u64>, &usize)| {
        // A fixed-point sum is exact, so identical characters get equal scores in any order.
        const UNIT: u128 = 1 << 80;
        let sum: u128 =
            iter_bitset(words).map(|other| UNIT / (1 + counts[other] as u128).pow(2)).sum();
        Conflict { count, score: sum as f64 / UNIT as f64 }
    };
    Ok(map_parallel(conflict_bitsets.iter().zip(&counts), build_conflict))
}

fn iter_bitset(words: &[u64]) -> impl Iterator<Item = usize> {
    words
        .iter()
        .enumerate()
        .flat_map(|(index, &word)| iter_set_bits(word).map(move |bit| 64 * index + bit))
}

/// Returns one partition for an unordered character, and one per step for an ordered character.
fn build_partitions(character: &Character) -> Vec<Partition> {
    let build_partition = |cells: Vec<StateSet>| {
        let mut groups = vec![vec![0; cells.len().div_ceil(64)]; character.states.len()];
        for (taxon, cell) in cells.iter().enumerate().filter(|(_, cell)| cell.is_power_of_two()) {
            groups[cell.ilog2() as usize][taxon / 64] |= 1 << (taxon % 64);
        }
        groups.retain(|taxa| iter_bitset(taxa).nth(1).is_some());
        groups
    };
    encode_unordered_columns(character)
        .into_iter()
        .map(build_partition)
        .filter(|groups| groups.len() > 1)
        .collect()
}

fn has_cycle(a: &Partition, b: &Partition) -> bool {
    // For each state of `b`, the states in its connected component so far, including itself.
    let mut components: [StateSet; StateSet::BITS as usize] =
        std::array::from_fn(|state| 1 << state);
    for taxa in a {
        let mut connected_states = 0;
        for (state, other_taxa) in b.iter().enumerate() {
            if taxa
                .iter()
                .zip(other_taxa)
                .any(|(taxon_word, other_word)| taxon_word & other_word != 0)
            {
                if connected_states & components[state] != 0 {
                    return true;
                }
                connected_states |= components[state];
            }
        }
        iter_set_bits(connected_states).for_each(|state| components[state] = connected_states);
    }
    false
}
