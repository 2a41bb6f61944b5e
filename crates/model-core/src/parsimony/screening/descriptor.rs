//! Character descriptors: the feature vectors that the classifier takes as input.

use std::cmp::Reverse;

use itertools::Itertools;
use ndarray::Array2;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::conflict::{Conflict, compute_conflicts};
use crate::numeric::statistics::{compute_mean, compute_standard_deviation};
use crate::parsimony::matrix::Character;
use crate::{Progress, Result};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = CharacterDescription)]
pub enum Descriptor {
    /// The raw column. It applies only to matrices with the same taxa.
    Ds1,
    /// Fifteen statistics of the rows that have each state. They change with the order of rows.
    Ds2,
    /// DS2, with each statistic scaled to [−1, 1] within its own matrix.
    Ds3,
    /// The conflict score, its rank, and the fraction of characters in conflict.
    #[default]
    Conflict,
}

impl Descriptor {
    pub(super) fn feature_count(self, taxon_count: usize) -> usize {
        match self {
            Self::Ds1 => taxon_count,
            Self::Ds2 | Self::Ds3 => 15,
            Self::Conflict => 3,
        }
    }

    /// Returns one row per variable character. `taxon_order` is the order of DS1's columns.
    pub(super) fn compute_features(
        self,
        characters: &[&Character],
        taxon_order: &[usize],
        progress: &Progress,
    ) -> Result<Array2<f64>> {
        let rows: Vec<Vec<f64>> = match self {
            Self::Conflict => {
                return Ok(build_conflict_features(&compute_conflicts(characters, progress)?));
            }
            Self::Ds1 => characters
                .iter()
                .map(|c| encode_raw_column(&binarise_character(c), taxon_order))
                .collect(),
            Self::Ds2 | Self::Ds3 => {
                characters.iter().map(|c| compute_statistics(&binarise_character(c))).collect()
            }
        };
        let mut features = Array2::from_shape_fn((rows.len(), rows[0].len()), |(i, j)| rows[i][j]);
        if self == Self::Ds3 {
            for mut column in features.columns_mut() {
                let (minimum, maximum) =
                    column.iter().copied().minmax().into_option().unwrap_or_default();
                column.mapv_inplace(|x| {
                    if maximum > minimum {
                        2.0 * (x - minimum) / (maximum - minimum) - 1.0
                    } else {
                        0.0
                    }
                });
            }
        }
        progress.advance(1.0)?;
        Ok(features)
    }
}

/// Returns each taxon's state as 0 or 1. Unless the states are already "0" and "1", the modal state
/// maps to 0 and all others to 1.
fn binarise_character(character: &Character) -> Vec<Option<bool>> {
    let cells = character.possible_states();
    let count_taxa = |state: usize| cells.clone().filter(|&cell| cell == 1 << state).count();
    let modal_state = (0..character.states.len()).min_by_key(|&state| Reverse(count_taxa(state)));
    let zero_state = 1 << if character.states == ["0", "1"] { 0 } else { modal_state.unwrap_or(0) };
    cells
        .map(|cell| (cell == zero_state || cell & zero_state == 0).then_some(cell != zero_state))
        .collect()
}

fn encode_raw_column(cells: &[Option<bool>], taxon_order: &[usize]) -> Vec<f64> {
    taxon_order.iter().map(|&taxon| cells[taxon].map_or(0.5, f64::from)).collect()
}

/// For each state its count and density and the mean, median, variance, first and last of its
/// rows, counted from 1; then the entropy of the two densities.
fn compute_statistics(cells: &[Option<bool>]) -> Vec<f64> {
    let known_count = cells.iter().flatten().count().max(1) as f64;
    let mut statistics = Vec::new();
    let mut entropy = 0.0;
    for state in [false, true] {
        let rows = cells.iter().positions(|&cell| cell == Some(state)).map(|row| row as f64 + 1.0);
        let rows: Vec<f64> = rows.collect();
        let Some(average) = compute_mean(rows.iter().copied()) else {
            statistics.extend([0.0; 7]);
            continue;
        };
        let row_count = rows.len();
        let density = rows.len() as f64 / known_count;
        let median = rows[(row_count - 1) / 2].midpoint(rows[row_count / 2]);
        let variance = compute_standard_deviation(&rows).unwrap_or(0.0).powi(2);
        statistics.extend([
            row_count as f64,
            density,
            average,
            median,
            variance,
            rows[0],
            rows[row_count - 1],
        ]);
        entropy -= density * density.log2();
    }
    statistics.push(entropy);
    statistics
}

/// Scores decrease as the character count grows, so each feature is normalised by that count.
fn build_conflict_features(conflicts: &[Conflict]) -> Array2<f64> {
    let character_count = conflicts.len() as f64;
    let sorted_scores: Vec<f64> =
        conflicts.iter().map(|c| c.score).sorted_by(f64::total_cmp).collect();
    let build_row = |&Conflict { count, score }| {
        let rank = sorted_scores.partition_point(|&other| other < score) as f64 / character_count;
        [(character_count * score).ln_1p(), rank, count as f64 / character_count]
    };
    conflicts.iter().map(build_row).collect_vec().into()
}
