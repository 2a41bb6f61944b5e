//! Converts a numeric column whose units another column gives, as `age_unit` does for `age`.

use itertools::Itertools;

use super::words::{is_listed, split_words};
use crate::data::metadata::{Column, Metadata};
use crate::data::units::{find_conversion_factor, is_unit_name};
use crate::error::{format_truncated_list, quote_text};
use crate::preprocessing::CovariateUnit;
use crate::{Error, Notice, NoticeCode, Result};

const UNIT_WORDS: &str = "unit units uom";

/// Converts `column` to `requested_unit`, and returns its unit if a column of `metadata` gives one.
/// Without `requested_unit`, mixed units are an error: the values may have been converted already,
/// and the unit of predictions is the caller's choice.
pub(super) fn convert_units(
    metadata: &Metadata,
    column: &mut Column,
    requested_unit: Option<&str>,
    notices: &mut Vec<Notice>,
) -> Result<Option<CovariateUnit>> {
    let name = quote_text(&column.name);
    let (Some(unit_column), Some(numbers)) =
        (find_unit_column(metadata, &column.name), &mut column.numbers)
    else {
        return match requested_unit {
            Some(_) => Err(Error::invalid(format!(
                "`units` has {name}, which is not a numeric column with a unit column such as {}",
                quote_text(&format!("{}_unit", column.name))
            ))),
            None => Ok(None),
        };
    };
    let unit_column_name = quote_text(&unit_column.name);
    let unit_cells = unit_column.cells.iter().zip(&*numbers).filter(|entry| entry.1.is_some());
    let units = unit_cells.filter_map(|entry| entry.0.as_deref()).unique().collect_vec();
    let Some(target_unit) = requested_unit.or(units.first().copied()) else { return Ok(None) };
    let unit = CovariateUnit { column: unit_column.name.clone(), name: target_unit.into() };
    if units.iter().all(|unit| find_conversion_factor(unit, target_unit) == Some(1.0)) {
        return Ok(Some(unit));
    }
    if requested_unit.is_none() {
        return Err(Error::invalid(format!(
            "{name} has mixed units: {unit_column_name} has {}; in `units`, map {name} to the unit \
             to convert to, or to null if its values already have one unit",
            format_truncated_list(units)
        )));
    }

    for (row, number) in numbers.iter_mut().enumerate() {
        let (Some(value), Some(source_unit)) = (*number, &unit_column.cells[row]) else {
            *number = None;
            column.cells[row] = None;
            continue;
        };
        let factor = find_conversion_factor(source_unit, target_unit).ok_or_else(|| {
            Error::invalid(format!(
                "`units` cannot convert {name} from {} to {}; convert the values in the metadata",
                quote_text(source_unit),
                quote_text(target_unit)
            ))
        })?;
        *number = Some(value * factor);
        column.cells[row] = Some((value * factor).to_string());
    }
    let message = format!(
        "{name} was converted to {} from the units in {unit_column_name} ({}); a value without a \
         unit is read as missing",
        quote_text(target_unit),
        format_truncated_list(&units)
    );
    notices.push(Notice::new(NoticeCode::UnitsConverted, message).with_items(units));
    Ok(Some(unit))
}

/// Finds a text column named like `value_name` plus a unit word. A less specific name, such as
/// `unit`, must directly follow the value column and contain only names of units.
fn find_unit_column<'a>(metadata: &'a Metadata, value_name: &str) -> Option<&'a Column> {
    let value_words = split_words(value_name);
    let value_index = metadata.columns.iter().position(|column| column.name == value_name)?;
    let is_unit_column = |&(index, column): &(usize, &Column)| {
        let (unit_words, other_words): (Vec<_>, Vec<_>) =
            split_words(&column.name).into_iter().partition(|word| is_listed(word, UNIT_WORDS));
        let is_adjacent_match = || {
            index == value_index + 1
                && other_words.iter().all(|word| value_words.contains(word))
                && column.cells.iter().flatten().all(|cell| is_unit_name(cell))
        };
        column.numbers.is_none()
            && !unit_words.is_empty()
            && (other_words == value_words || is_adjacent_match())
    };
    metadata.columns.iter().enumerate().find(is_unit_column).map(|(_, column)| column)
}
