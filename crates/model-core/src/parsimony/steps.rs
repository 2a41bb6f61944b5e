//! The minimum and maximum number of steps of a character over all trees.

use itertools::Itertools;

use crate::parsimony::matrix::{Character, StateSet, iter_set_bits};

/// The limit on state sets tested per character in the hitting-set search. Only contrived ambiguity
/// reaches it.
const MAX_COVER_ATTEMPTS: u32 = 10_000;

impl Character {
    /// The minimum number of steps over all trees.
    pub fn minimum_steps(&self) -> u32 {
        let cells = self.possible_states();
        if self.is_ordered {
            let max_lower_state = cells.clone().map(StateSet::trailing_zeros).max().unwrap_or(0);
            return max_lower_state.saturating_sub(cells.map(StateSet::ilog2).min().unwrap_or(0));
        }
        let required_states =
            cells.clone().filter(|cell| cell.is_power_of_two()).fold(0, |a, b| a | b);
        let uncovered_cells: Vec<StateSet> =
            cells.filter(|cell| cell & required_states == 0).sorted().dedup().collect();
        let mut remaining_attempts = MAX_COVER_ATTEMPTS;
        let extra_state_count = (0..)
            .find(|&extra_state_count| {
                can_cover(&uncovered_cells, 0, extra_state_count, &mut remaining_attempts)
            })
            .unwrap_or(0);
        (required_states.count_ones() + extra_state_count).saturating_sub(1)
    }

    /// The number of steps on a star tree, an upper bound for every tree.
    pub fn maximum_steps(&self) -> u32 {
        let count_star_steps = |centre: usize| -> u32 {
            let distance_to_nearest = |cell: StateSet| match cell >> centre & 1 {
                1 => 0,
                _ => iter_set_bits(cell)
                    .map(|state| self.get_change_cost(centre, state))
                    .min()
                    .unwrap_or(0),
            };
            self.possible_states().map(distance_to_nearest).sum()
        };
        iter_set_bits(self.all_states()).map(count_star_steps).min().unwrap_or(0)
    }

    /// Whether the character is parsimony-informative: its step count depends on the tree.
    pub fn is_informative(&self) -> bool {
        self.minimum_steps() < self.maximum_steps()
    }
}

/// Whether `selected_states` plus `extra_state_count` more states can intersect every cell (a
/// hitting set). Returns true once `remaining_attempts` is 0, which underestimates the minimum, so
/// that no informative character is discarded.
fn can_cover(
    cells: &[StateSet],
    selected_states: StateSet,
    extra_state_count: u32,
    remaining_attempts: &mut u32,
) -> bool {
    let uncovered = cells.iter().filter(|&cell| cell & selected_states == 0);
    match uncovered.min_by_key(|cell| cell.count_ones()) {
        Some(&cell) if *remaining_attempts > 0 => {
            *remaining_attempts -= 1;
            extra_state_count > 0
                && iter_set_bits(cell).any(|state| {
                    can_cover(
                        cells,
                        selected_states | 1 << state,
                        extra_state_count - 1,
                        remaining_attempts,
                    )
                })
        }
        _ => true,
    }
}
