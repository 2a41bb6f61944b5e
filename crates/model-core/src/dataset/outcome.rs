//! Column checks that apply only when a column is used as an outcome or a covariate.

use itertools::Itertools;

use super::definition::Dataset;
use crate::data::metadata::Column;
use crate::error::{format_truncated_list, quote_text};
use crate::io::metadata::{MAX_DISCRETE_LEVELS, find_spelling_variants};
use crate::io::number::is_number;
use crate::io::options::LabelCase;
use crate::{Error, Result};

impl Dataset {
    /// Returns the column `name`, or an error if it has unresolved case variants or text in
    /// continuous data.
    pub fn get_outcome_column(&self, name: &str) -> Result<&Column> {
        let Some(metadata) = &self.metadata else {
            return Err(Error::invalid("the data set has no `metadata` to take an outcome from"));
        };
        let column = metadata.find_column(name)?;
        match build_case_warning(column, self.provenance.metadata.label_case)
            .or_else(|| build_non_numeric_warning(column))
        {
            Some(cause) => Err(Error::invalid(cause)),
            None => Ok(column),
        }
    }
}

/// Returns the labels that differ only in case, unless `label_case` resolves them.
pub fn find_case_variants(column: &Column, label_case: Option<LabelCase>) -> Vec<&str> {
    match label_case.is_some() || column.numbers.is_some() {
        true => Vec::new(),
        false => find_spelling_variants(&column.cells, true).concat(),
    }
}

pub fn build_case_warning(column: &Column, label_case: Option<LabelCase>) -> Option<String> {
    let variants = find_case_variants(column, label_case);
    (!variants.is_empty()).then(|| {
        format!(
            "{} has labels that differ only in case ({}); to train on it, upload the data set with \
             `label_case` set to `merge` or `distinct`",
            quote_text(&column.name),
            format_truncated_list(variants)
        )
    })
}

/// A continuous column with a few non-numeric cells would be treated as one class per value.
fn build_non_numeric_warning(column: &Column) -> Option<String> {
    let levels = column.cells.iter().flatten().unique();
    let (numbers, non_numeric): (Vec<_>, Vec<_>) = levels.partition(|cell| is_number(cell));
    (!non_numeric.is_empty() && numbers.len() > MAX_DISCRETE_LEVELS.max(non_numeric.len())).then(|| {
        let name = quote_text(&column.name);
        let non_numeric = format_truncated_list(non_numeric);
        format!("{name} is numeric except for {non_numeric}; correct those cells or leave them empty")
    })
}
