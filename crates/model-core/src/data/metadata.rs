//! Per-sample metadata.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::target::select_by_indices;
use crate::error::{format_truncated_list, quote_text};
use crate::{Error, Result};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Metadata {
    pub sample_ids: Vec<String>,
    pub columns: Vec<Column>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Column {
    pub name: String,
    /// One cell per sample; `None` for a missing value.
    pub cells: Vec<Option<String>>,
    /// The parsed cells, if every non-missing cell is a finite number.
    pub numbers: Option<Vec<Option<f64>>>,
}

impl Metadata {
    /// Whether it has exactly `sample_ids`, in that order, and one cell for each in every column.
    pub(crate) fn is_aligned_to(&self, sample_ids: &[String]) -> bool {
        let is_column_aligned = |column: &Column| {
            column.cells.len() == sample_ids.len()
                && column.numbers.as_ref().is_none_or(|numbers| {
                    let has_number = numbers.iter().map(|number| number.map(f64::is_finite));
                    has_number.eq(column.cells.iter().map(|cell| cell.as_ref().map(|_| true)))
                })
        };
        self.sample_ids == sample_ids && self.columns.iter().all(is_column_aligned)
    }

    pub fn select_samples(&self, rows: &[usize]) -> Self {
        let select_cells = |column: &Column| Column {
            name: column.name.clone(),
            cells: select_by_indices(&column.cells, rows),
            numbers: column.numbers.as_ref().map(|numbers| select_by_indices(numbers, rows)),
        };
        Self {
            sample_ids: select_by_indices(&self.sample_ids, rows),
            columns: self.columns.iter().map(select_cells).collect(),
        }
    }

    /// Returns the column called `name`, falling back to a unique case-insensitive match.
    pub fn find_column(&self, name: &str) -> Result<&Column> {
        find_by_name(&self.columns, |column| &column.name, name).ok_or_else(|| {
            let names = format_truncated_list(self.columns.iter().map(|column| &column.name));
            Error::invalid(format!(
                "the metadata has no column {}; it has {names}",
                quote_text(name)
            ))
        })
    }
}

/// Returns the item called `name`, falling back to a unique case-insensitive match.
pub(crate) fn find_by_name<'a, T>(
    items: &'a [T],
    get_name: impl Fn(&T) -> &str,
    name: &str,
) -> Option<&'a T> {
    let exact_match = items.iter().find(|item| get_name(item) == name);
    exact_match.or_else(|| {
        items.iter().filter(|item| get_name(item).eq_ignore_ascii_case(name)).exactly_one().ok()
    })
}
