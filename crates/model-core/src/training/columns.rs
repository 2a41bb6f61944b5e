//! The metadata columns named by `report_by` (stratification) and `confounders`.

use itertools::Itertools;

use super::labels::read_labels;
use crate::data::metadata::{Column, Metadata};
use crate::data::table::AbundanceTable;
use crate::data::target::select_by_indices;
use crate::error::quote_text;
use crate::metrics::baseline::SingleColumnPredictor;
use crate::metrics::performance::Strata;
use crate::numeric::sparse::SparseRow;
use crate::preprocessing::count_reads;
use crate::{Error, Result};

const MAX_COLUMNS: usize = 20;
/// A numeric column with more distinct values is binned into quartiles.
const MAX_NUMERIC_LEVELS: usize = 12;
/// Totals within this ratio of each other result from normalisation or rarefaction: rounding
/// changes them by far less, and libraries differ by far more.
const MAX_NORMALIZED_TOTAL_RATIO: f64 = 1.01;

/// `samples` are row indices in `metadata`.
pub(super) fn build_strata(
    metadata: &Metadata,
    names: &[String],
    samples: &[usize],
) -> Result<Vec<Strata>> {
    let build_column_strata = |column: &Column| {
        let numbers = column.numbers.as_ref().map(|numbers| select_by_indices(numbers, samples));
        let sorted_values =
            numbers.iter().flatten().flatten().copied().sorted_by(f64::total_cmp).collect_vec();
        // For each sample, the sort key and the name of its level.
        let cells: Vec<Option<(usize, String)>> = match &numbers {
            Some(numbers) if sorted_values.iter().dedup().count() > MAX_NUMERIC_LEVELS => {
                let get_quartile =
                    |x: f64| 4 * sorted_values.partition_point(|&y| y < x) / sorted_values.len();
                let build_range_level = |quartile: usize| {
                    let [start, end] = [quartile, quartile + 1]
                        .map(|q| sorted_values.partition_point(|&y| get_quartile(y) < q));
                    (quartile, format!("{} to {}", sorted_values[start], sorted_values[end - 1]))
                };
                numbers.iter().map(|cell| cell.map(get_quartile).map(build_range_level)).collect()
            }
            _ => {
                let get_rank = |i: usize| {
                    Some(sorted_values.partition_point(|&y| {
                        Some(y) < numbers.as_ref().and_then(|values| values[i])
                    }))
                };
                let labels =
                    select_by_indices(&read_labels(column)?, samples).into_iter().enumerate();
                labels.map(|(i, label)| get_rank(i).zip(label.map(String::from))).collect()
            }
        };
        let distinct_levels = cells.iter().sorted().dedup().collect_vec();
        Ok(Strata {
            column: column.name.clone(),
            level_indices: cells
                .iter()
                .map(|cell| distinct_levels.partition_point(|other| *other < cell))
                .collect(),
            level_names: distinct_levels
                .into_iter()
                .map(|cell| cell.clone().map(|(_, name)| name))
                .collect(),
        })
    };
    find_columns(metadata, "report_by", names)?.into_iter().map(build_column_strata).collect()
}

pub(super) struct Confounder {
    pub source: ConfounderSource,
    pub predictor: SingleColumnPredictor,
}

pub(super) enum ConfounderSource {
    ReadCount,
    /// For a table whose totals are not sequencing depths.
    ImpliedDepth,
    Column(String),
}

/// Builds a predictor for sequencing depth, followed by one for each column in `names`.
pub(super) fn build_confounder_predictors(
    table: &AbundanceTable,
    metadata: &Metadata,
    names: &[String],
    outcome: &Column,
    samples: &[usize],
) -> Result<Vec<Confounder>> {
    let mut predictors = vec![build_depth_confounder(table, samples)];
    for column in find_columns(metadata, "confounders", names)? {
        if column.name == outcome.name {
            let name = quote_text(&column.name);
            return Err(Error::invalid(format!(
                "{name} is the outcome, so it cannot be a confounder"
            )));
        }
        let predictor = match &column.numbers {
            Some(numbers) => {
                SingleColumnPredictor::from_numbers(&select_by_indices(numbers, samples))
            }
            None => SingleColumnPredictor::from_text(
                &samples.iter().map(|&i| column.cells[i].as_deref()).collect_vec(),
            ),
        };
        predictors
            .push(Confounder { source: ConfounderSource::Column(column.name.clone()), predictor });
    }
    Ok(predictors)
}

fn build_depth_confounder(table: &AbundanceTable, samples: &[usize]) -> Confounder {
    let rows = samples.iter().map(|&row| table.abundances.row(row));
    let read_counts: Option<Vec<f64>> =
        rows.clone().map(|row| Some(count_reads(row.values.iter().copied())? as f64)).collect();
    let has_variation = |counts: &Vec<f64>| {
        let range = counts.iter().minmax().into_option();
        range.is_some_and(|(min, max)| *max > MAX_NORMALIZED_TOTAL_RATIO * min)
    };
    let (source, depths) = match read_counts.filter(has_variation) {
        Some(counts) => (ConfounderSource::ReadCount, counts.into_iter().map(Some).collect_vec()),
        None => {
            let depths = rows.map(|row| compute_implied_depth(row, table.feature_ids.len()));
            (ConfounderSource::ImpliedDepth, depths.collect())
        }
    };
    Confounder { source, predictor: SingleColumnPredictor::from_numbers(&depths) }
}

/// The read count at which the smallest abundance is one read. Unlike richness, it hardly depends
/// on the community's diversity. `None` if every feature was detected, because the smallest
/// abundance is then no detection limit.
fn compute_implied_depth(row: SparseRow, feature_count: usize) -> Option<f64> {
    let smallest = row.values.iter().copied().reduce(f64::min)?;
    (row.values.len() < feature_count).then(|| (row.values.iter().sum::<f64>() / smallest).round())
}

fn find_columns<'a>(
    metadata: &'a Metadata,
    field_name: &str,
    names: &[String],
) -> Result<Vec<&'a Column>> {
    if names.len() > MAX_COLUMNS {
        return Err(Error::limit(format!("`{field_name}` takes at most {MAX_COLUMNS} columns")));
    }
    let columns: Vec<&Column> =
        names.iter().map(|name| metadata.find_column(name)).try_collect()?;
    Ok(columns.into_iter().unique_by(|column| &column.name).collect())
}
