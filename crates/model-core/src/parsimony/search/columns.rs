//! Recodes characters as unordered, unit-weight columns for the Fitch algorithm.

use super::packed::PackedMatrix;
use crate::parsimony::matrix::{Character, CharacterMatrix, StateSet, iter_set_bits};

#[derive(Clone)]
pub(super) struct Column {
    /// The index of the source character.
    pub character_index: usize,
    pub state_count: usize,
    /// The states that each taxon may have.
    pub cells: Vec<StateSet>,
}

/// Returns the cells of the unordered columns whose steps sum to the character's. An ordered
/// character uses additive binary coding: one column per step.
pub(crate) fn encode_unordered_columns(character: &Character) -> Vec<Vec<StateSet>> {
    let cells = character.possible_states();
    if !character.is_ordered {
        return vec![cells.collect()];
    }
    let encode_binary = |cell: StateSet, step: usize| {
        StateSet::from(cell & ((1 << step) - 1) != 0) | StateSet::from(cell >> step != 0) << 1
    };
    let build_column = |step| cells.clone().map(|cell| encode_binary(cell, step)).collect();
    (1..character.states.len()).map(build_column).collect()
}

fn recode_character(index: usize, character: &Character) -> impl Iterator<Item = Column> {
    let state_count = if character.is_ordered { 2 } else { character.states.len() };
    let build_column = move |cells| Column { character_index: index, state_count, cells };
    encode_unordered_columns(character).into_iter().map(build_column)
}

/// Returns the parsimony-informative columns, each repeated `weight` times. Tree length on these
/// columns differs from the length on the matrix by a constant.
pub(super) fn build_informative_columns(matrix: &CharacterMatrix) -> Vec<Column> {
    let characters = matrix.characters().iter().enumerate().filter(|(_, c)| c.is_informative());
    let columns = characters.flat_map(|(index, character)| {
        let columns = recode_character(index, character).map(remove_singleton_states);
        columns.flat_map(|column| std::iter::repeat_n(column, character.weight as usize))
    });
    let mut columns: Vec<Column> = columns.filter(|column| column.state_count > 1).collect();
    // The exact search's lower bound assigns columns greedily in order, and is tightest with rare
    // states first.
    columns
        .sort_by_cached_key(|column| matrix.characters()[column.character_index].maximum_steps());
    columns
}

/// A state that only one taxon has costs one step on any tree, so recoding it as missing changes
/// the length by a constant and saves a bit plane.
fn remove_singleton_states(column: Column) -> Column {
    let all_states = StateSet::MAX >> (StateSet::BITS as usize - column.state_count);
    let mut observed_states = 0;
    let mut shared_states = 0;
    for &cell in column.cells.iter().filter(|&&cell| cell != all_states) {
        shared_states |= if cell.is_power_of_two() { cell & observed_states } else { cell };
        observed_states |= cell;
    }
    let renumber = |cell: StateSet| {
        let retained_states =
            if cell & shared_states == 0 { shared_states } else { cell & shared_states };
        iter_set_bits(retained_states)
            .map(|state| 1 << (shared_states & ((1 << state) - 1)).count_ones())
            .sum()
    };
    let cells = column.cells.iter().map(|&cell| renumber(cell)).collect();
    Column { state_count: shared_states.count_ones() as usize, cells, ..column }
}

/// Packs every variable column once, ignoring weights.
pub(super) fn pack_variable_columns(matrix: &CharacterMatrix) -> PackedMatrix {
    let characters = matrix.characters().iter().enumerate().filter(|(_, c)| c.states.len() > 1);
    let columns: Vec<Column> =
        characters.flat_map(|(index, c)| recode_character(index, c)).collect();
    PackedMatrix::new(matrix.taxon_count(), &columns)
}
