//! A metadata column read as classes or levels.

use std::collections::HashMap;

use itertools::Itertools;

use crate::data::metadata::Column;
use crate::error::quote_text;
use crate::{Error, Result};

const MAX_LEVELS: usize = crate::data::target::MAX_CLASSES;
/// Limits response size, because every prediction includes every label.
const MAX_LABEL_BYTES: usize = 200;

/// Returns each sample's label. Equal numbers in different formats (`1`, `1.0`) all get the text of
/// the first occurrence.
pub(super) fn read_labels(column: &Column) -> Result<Vec<Option<&str>>> {
    if let Some(long_label) =
        column.cells.iter().flatten().find(|cell| cell.len() > MAX_LABEL_BYTES)
    {
        return Err(Error::limit(format!(
            "{} has the label {}, which exceeds the limit of {MAX_LABEL_BYTES} bytes",
            quote_text(&column.name),
            quote_text(long_label)
        )));
    }
    let mut text_by_number = HashMap::new();
    let mut get_label =
        |sample: usize| {
            let text = column.cells[sample].as_deref()?;
            let number = column.numbers.as_ref().and_then(|numbers| numbers[sample]);
            // Adding zero turns -0 into 0.
            Some(number.map_or(text, |number| {
                *text_by_number.entry((number + 0.0).to_bits()).or_insert(text)
            }))
        };
    let labels: Vec<Option<&str>> = (0..column.cells.len()).map(&mut get_label).collect();
    match labels.iter().flatten().unique().count() {
        ..=MAX_LEVELS => Ok(labels),
        level_count => Err(Error::limit(format!(
            "{} has {level_count} levels; the limit is {MAX_LEVELS}",
            quote_text(&column.name)
        ))),
    }
}

/// Whether there are fewer than two samples per level on average, as for identifiers.
pub(super) fn has_too_many_levels(level_count: usize, sample_count: usize) -> bool {
    level_count > 2 && 2 * level_count > sample_count
}
