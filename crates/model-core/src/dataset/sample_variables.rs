//! Finds sample variables, such as age or the outcome, among a table's features. They would be
//! counted as reads and leak into training.

use foldhash::{HashMap, HashSet};
use itertools::Itertools;

use super::parsed_table::ParsedTable;
use crate::data::metadata::Metadata;
use crate::data::table::AbundanceTable;
use crate::data::target::select_by_indices;
use crate::error::{format_truncated_list, quote_text};
use crate::io::options::Orientation;
use crate::io::sheet_kind::is_variable_name;
use crate::{Error, Notice, NoticeCode, Result};

/// With this many samples in each class, fewer than 1 in 6,000 random splits equals a given one.
const MIN_CLASS_SIZE: usize = 8;
/// The largest code of two classes: 0 and 1, or R's 1 and 2.
const MAX_CLASS_CODE: f64 = 2.0;

/// Removes the features that are named like sample variables, unless they are the majority.
pub(super) fn drop_variable_features(
    parsed: &mut ParsedTable,
    is_known: &dyn Fn(&str) -> bool,
) -> Option<Notice> {
    let ids = &parsed.table.feature_ids;
    let (variables, features): (Vec<usize>, Vec<usize>) =
        (0..ids.len()).partition(|&index| is_variable_name(&ids[index]) && !is_known(&ids[index]));
    if variables.is_empty() || variables.len() > features.len() {
        return None;
    }
    let code = match parsed.provenance.orientation {
        Orientation::FeaturesInRows => NoticeCode::RowsIgnored,
        Orientation::SamplesInRows => NoticeCode::ColumnsIgnored,
    };
    let description = "sample variables among the table's features, ignored";
    let notice = Notice::from_items(code, description, select_by_indices(ids, &variables));
    parsed.table.feature_ids = select_by_indices(ids, &features);
    parsed.lineages = select_by_indices(&parsed.lineages, &features);
    parsed.table.abundances =
        parsed.table.abundances.transpose().select_rows(&features).transpose();
    notice
}

/// Rejects a feature that is the class code of a two-level column of `metadata`, under any name.
pub(super) fn check_no_class_codes(table: &AbundanceTable, metadata: &Metadata) -> Result<()> {
    let mut max_values = vec![0.0_f64; table.feature_ids.len()];
    let mut positive_counts = vec![0; table.feature_ids.len()];
    for (feature, value) in table.abundances.rows().flat_map(|row| row.entries()) {
        let value = if value.fract() == 0.0 { value } else { f64::INFINITY };
        max_values[feature as usize] = max_values[feature as usize].max(value);
        positive_counts[feature as usize] += 1;
    }
    let is_code = |feature: usize| {
        max_values[feature] <= MAX_CLASS_CODE && positive_counts[feature] >= MIN_CLASS_SIZE
    };
    // In a table of presence and absence, every feature has two values.
    if max_values.iter().all(|&value| value <= MAX_CLASS_CODE)
        || !(0..max_values.len()).any(is_code)
    {
        return Ok(());
    }
    // A split of the samples is identified by the indices of either class.
    let mut columns_by_class: HashMap<Vec<u32>, &str> = HashMap::default();
    for column in &metadata.columns {
        let labelled = column.cells.iter().zip(0..).filter_map(|(c, row)| Some((c.as_ref()?, row)));
        let classes = labelled.into_group_map();
        if classes.len() == 2 && classes.values().all(|rows| rows.len() >= MIN_CLASS_SIZE) {
            columns_by_class.extend(classes.into_values().map(|rows| (rows, &*column.name)));
        }
    }
    let mut rows_at_max = vec![Vec::new(); table.feature_ids.len()];
    for (row, sample) in table.abundances.rows().zip(0..) {
        for (feature, value) in row.entries().map(|(feature, value)| (feature as usize, value)) {
            rows_at_max[feature]
                .extend((is_code(feature) && value == max_values[feature]).then_some(sample));
        }
    }
    let mut features = table.feature_ids.iter().zip(&rows_at_max);
    match features.find_map(|(id, rows)| Some((id, columns_by_class.get(rows)?))) {
        None => Ok(()),
        Some((id, column)) => Err(Error::mismatch(format!(
            "the feature {} is a code for the two levels of the metadata column {}, not an \
             abundance; remove it from the table",
            quote_text(id),
            quote_text(column)
        ))
        .in_part("table")),
    }
}

/// Rejects a feature that has the name of a column of `metadata`, in any letter case.
pub(super) fn check_no_metadata_features(
    table: &AbundanceTable,
    metadata: &Metadata,
) -> Result<()> {
    // Numeric names match numeric feature ids by coincidence.
    let names = metadata.columns.iter().map(|column| column.name.to_lowercase());
    let names: HashSet<String> = names.filter(|name| name.contains(char::is_alphabetic)).collect();
    let shared_ids = table.feature_ids.iter().filter(|id| names.contains(&id.to_lowercase()));
    let shared_count = shared_ids.clone().count();
    let shared_columns = format_truncated_list(shared_ids);
    match shared_count {
        0 => Ok(()),
        _ if shared_count == table.feature_ids.len() => Err(Error::mismatch(format!(
            "this is an abundance table, not a metadata table: it has every column of the table \
             ({shared_columns})"
        ))
        .in_part("metadata")),
        _ => Err(Error::mismatch(format!(
            "the table has features that are also columns of the metadata: {shared_columns}; keep \
             abundances in the table and the rest in the metadata"
        ))
        .in_part("table")),
    }
}
