//! Reads the outcome and the covariates from the metadata, with labels recoded and units converted.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::TrainingSettings;
use super::labels::{has_too_many_levels, read_labels};
use super::recoding::{Recoding, apply_recoding, build_recoding};
use super::unit_conversion::convert_units;
use super::words::{is_listed, split_words};
use crate::data::metadata::{Column, Metadata};
use crate::data::sample::CovariateValue;
use crate::dataset::Dataset;
use crate::error::{format_truncated_list, quote_text};
use crate::preprocessing::{CovariateColumn, CovariateUnit};
use crate::{Error, Notice, Result};

const MAX_COVARIATES: usize = 100;
/// The sum of squares of larger values over a cohort could overflow.
pub(super) const MAX_MAGNITUDE: f64 = 1e100;
const MONTH_NAMES: &str = "jan feb mar apr may jun jul aug sep sept oct nov dec january february \
    march april june july august september october november december";

/// A metadata column that is ready for use as an outcome or a covariate.
pub(super) struct Variable {
    pub column: Column,
    recoding: Recoding,
    unit: Option<CovariateUnit>,
}

/// Applies the `recode` and `units` settings of a request.
pub(super) struct VariableReader<'a> {
    dataset: &'a Dataset,
    /// Both maps are keyed by the column's name as the metadata spells it.
    recodings: BTreeMap<&'a str, &'a Recoding>,
    units: BTreeMap<&'a str, &'a Option<String>>,
}

impl<'a> VariableReader<'a> {
    /// `names` are the columns that the request uses, and so the valid keys of both maps.
    pub fn new<'n>(
        dataset: &'a Dataset,
        names: impl IntoIterator<Item = &'n String>,
        recodings: &'a BTreeMap<String, Recoding>,
        units: &'a BTreeMap<String, Option<String>>,
    ) -> Result<Self> {
        let columns: Vec<&Column> =
            names.into_iter().map(|name| dataset.get_outcome_column(name)).try_collect()?;
        let metadata = get_metadata(dataset);
        Ok(Self {
            dataset,
            recodings: resolve_keys(metadata, &columns, "recode", recodings)?,
            units: resolve_keys(metadata, &columns, "units", units)?,
        })
    }

    /// `known_labels` are the classes of a trained model, if there is one.
    pub fn read_variable(
        &self,
        name: &str,
        known_labels: &[String],
        notices: &mut Vec<Notice>,
    ) -> Result<Variable> {
        let metadata = get_metadata(self.dataset);
        let mut column = metadata.find_column(name)?.clone();
        let requested_recoding = self.recodings.get(&*column.name).copied();
        let recoding = build_recoding(&column, requested_recoding, known_labels, notices)?;
        apply_recoding(&mut column, &recoding);
        let unit = match self.units.get(&*column.name) {
            Some(None) => None,
            entry => {
                let requested_unit = entry.and_then(|unit| unit.as_deref());
                convert_units(metadata, &mut column, requested_unit, notices)?
            }
        };
        check_max_magnitude(&column)?;
        Ok(Variable { column, recoding, unit })
    }
}

pub(super) struct TrainingVariables {
    pub outcome: Column,
    pub covariates: Vec<Variable>,
}

impl TrainingVariables {
    pub fn from_settings(
        dataset: &Dataset,
        settings: &TrainingSettings,
        notices: &mut Vec<Notice>,
    ) -> Result<Self> {
        let TrainingSettings { outcome, covariates, recode, units, .. } = settings;
        if covariates.len() > MAX_COVARIATES {
            return Err(Error::limit(format!(
                "`covariates` has {} columns; the limit is {MAX_COVARIATES}",
                covariates.len()
            )));
        }
        let names = [outcome].into_iter().chain(covariates);
        let reader = VariableReader::new(dataset, names, recode, units)?;
        let outcome = reader.read_variable(outcome, &[], notices)?.column;
        let covariates: Vec<Variable> =
            covariates.iter().map(|name| reader.read_variable(name, &[], notices)).try_collect()?;

        // Names match columns in any letter case, so they are compared after the lookup.
        let names = covariates.iter().map(|covariate| &covariate.column.name).collect_vec();
        for Variable { column, unit, .. } in &covariates {
            let name = quote_text(&column.name);
            let unit_column = unit.as_ref().map(|unit| &unit.column);
            if column.name == outcome.name {
                let message = format!("{name} is the outcome, so it cannot be in `covariates`");
                return Err(Error::invalid(message));
            } else if names.iter().filter(|other| ***other == column.name).count() > 1 {
                return Err(Error::invalid(format!("`covariates` has {name} twice")));
            } else if let Some(unit_column) = unit_column.filter(|column| names.contains(column)) {
                return Err(Error::invalid(format!(
                    "{} gives the units of {name}, so it cannot be in `covariates`",
                    quote_text(unit_column)
                )));
            } else if !reader.recodings.get(&*column.name).is_some_and(|map| map.is_empty()) {
                check_levels_recur(column)?;
            }
        }
        Ok(Self { outcome, covariates })
    }
}

impl Variable {
    pub fn into_covariate(self) -> Result<CovariateColumn> {
        let Self { column, recoding, unit } = self;
        let is_numeric = column.numbers.is_some();
        let values = if is_numeric {
            (0..column.cells.len()).map(|row| CovariateValue::from_cell(&column, row)).collect()
        } else {
            let labels = read_labels(&column)?.into_iter();
            labels.map(|label| label.map(CovariateValue::from_text)).collect()
        };
        // Prediction recodes its input, and validation passes it values that are already recoded.
        let is_recoded_again = |label: &&String| {
            recoding.get(*label).is_some_and(|replacement| replacement.as_ref() != Some(*label))
        };
        if let Some(label) = recoding.values().flatten().find(is_recoded_again) {
            return Err(Error::invalid(format!(
                "`recode` both replaces {} and uses it as a replacement in the covariate {}; use \
                 a new label",
                quote_text(label),
                quote_text(&column.name)
            )));
        }
        Ok(CovariateColumn { name: column.name, values, is_numeric, recoding, unit })
    }
}

fn get_metadata(dataset: &Dataset) -> &Metadata {
    dataset.metadata.as_ref().expect("`VariableReader::new` found the outcome in the metadata")
}

fn resolve_keys<'a, T>(
    metadata: &'a Metadata,
    used_columns: &[&Column],
    field_name: &str,
    entries: &'a BTreeMap<String, T>,
) -> Result<BTreeMap<&'a str, &'a T>> {
    let resolve_entry = |(key, value): (&String, &'a T)| {
        let name = metadata.find_column(key)?.name.as_str();
        if used_columns.iter().all(|column| column.name != name) {
            return Err(Error::invalid(format!(
                "`{field_name}` has {}, but it applies only to {}",
                quote_text(key),
                format_truncated_list(used_columns.iter().map(|column| &column.name))
            )));
        }
        Ok((name, value))
    };
    entries.iter().map(resolve_entry).collect()
}

fn check_max_magnitude(column: &Column) -> Result<()> {
    match column.numbers.iter().flatten().flatten().find(|number| number.abs() > MAX_MAGNITUDE) {
        Some(number) => Err(Error::limit(format!(
            "{} has the value {number:e}; the maximum magnitude is {MAX_MAGNITUDE:e}",
            quote_text(&column.name)
        ))),
        None => Ok(()),
    }
}

/// Prediction refuses a level that training did not see, so a categorical covariate of dates or
/// identifiers would make a model refuse nearly every new sample.
fn check_levels_recur(column: &Column) -> Result<()> {
    let levels = column.cells.iter().flatten().unique().collect_vec();
    let value_count = column.cells.iter().flatten().count();
    let description = if column.numbers.is_some() || levels.is_empty() {
        return Ok(());
    } else if levels.iter().all(|level| is_date(level)) {
        "dates".into()
    } else if has_too_many_levels(levels.len(), value_count) {
        format!("{} levels in {value_count} samples", levels.len())
    } else {
        return Ok(());
    };
    Err(Error::invalid(format!(
        "the covariate {} has {description} ({}), and prediction refuses every new level; move it \
         from `covariates` to `confounders`, convert it to numbers, or group its levels in `recode`",
        quote_text(&column.name),
        format_truncated_list(levels)
    )))
}

/// Whether `text` starts with a date: a year with a month and an optional day in any order, or
/// three short numbers separated by slashes.
fn is_date(text: &str) -> bool {
    let words = split_words(text);
    // An ISO 8601 time follows the day without a separator.
    let parts = words.iter().take(3).map(|word| match word.split_once('t') {
        Some((day, _)) if day.parse::<u8>().is_ok() => day,
        _ => word,
    });
    let parts = parts.collect_vec();
    let is_year = |part: &&str| matches!(part.parse::<u32>(), Ok(1900..=2100));
    let is_month_name = |part: &&str| is_listed(part, MONTH_NAMES);
    let is_short_number = |part: &&str| part.len() <= 2 && part.parse::<u8>().is_ok();
    let short_count =
        parts.iter().filter(|part| is_short_number(part) || is_month_name(part)).count();
    match parts.len() - short_count {
        0 => parts.len() == 3 && (text.contains('/') || parts.iter().any(is_month_name)),
        1 => parts.len() > 1 && parts.iter().any(is_year),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn recognizes_dates_but_not_ranges_or_codes() {
        for text in ["01/03/2024", "3/1/24", "2024-03-01T10:30", "2024-03", "1-Mar-24", "Oct 2024"]
        {
            assert!(is_date(text), "{text}");
        }
        for text in ["1990-1999", "18-25", "March", "2024", "site 2024", "1.2.3", ""] {
            assert!(!is_date(text), "{text}");
        }
    }
}
