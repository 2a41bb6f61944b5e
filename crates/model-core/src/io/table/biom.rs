//! Code common to BIOM 1.0 and BIOM 2.1.

use foldhash::HashMap;

use super::raw::{OrientationHint, RawTable, check_abundance, check_ids};
use crate::error::quote_text;
use crate::io::limits::{ENTRIES, METADATA_CELLS, METADATA_COLUMNS};
use crate::io::metadata::{RawColumn, RawMetadata};
use crate::io::options::Orientation;
use crate::numeric::sparse::SparseRows;
use crate::{Error, Result};

/// Creates a table with an empty matrix, to be filled by feature or, with `is_by_column`, by
/// sample.
pub fn create_table(
    format: &'static str,
    feature_ids: Vec<String>,
    sample_ids: Vec<String>,
    is_by_column: bool,
) -> Result<RawTable> {
    if feature_ids.is_empty() || sample_ids.is_empty() {
        let feature_count = feature_ids.len();
        let sample_count = sample_ids.len();
        let cause = format!(
            "the table is empty: it has {sample_count} samples and {feature_count} features"
        );
        return Err(Error::malformed(cause));
    }
    check_ids(&feature_ids, |_, error| error)?;
    check_ids(&sample_ids, |_, error| error)?;
    let values = SparseRows::new(if is_by_column { feature_ids.len() } else { sample_ids.len() });
    // R's `make_biom` of a DADA2 table puts the samples in rows, against the specification.
    let orientation_hint = OrientationHint::Suggested(Orientation::FeaturesInRows);
    Ok(RawTable {
        is_by_column,
        ..RawTable::new(format, orientation_hint, feature_ids, sample_ids, values)
    })
}

/// Checks and appends the next row of the matrix, whose entries may be in any order.
pub fn push_row(table: &mut RawTable, entries: &mut [(u32, f64)]) -> Result<()> {
    let (major_ids, minor_ids) = match table.is_by_column {
        true => (&table.column_ids, &table.row_ids),
        false => (&table.row_ids, &table.column_ids),
    };
    let out_of_range_error =
        || Error::malformed("the matrix has an entry outside its rows and columns");
    let id = major_ids.get(table.values.row_count()).ok_or_else(out_of_range_error)?;
    entries.sort_unstable_by_key(|entry| entry.0);
    let mut previous = None;
    for &(index, value) in entries.iter() {
        let minor_id = minor_ids.get(index as usize).ok_or_else(out_of_range_error)?;
        let cause = match check_abundance(value) {
            Err(error) => error.cause,
            Ok(_) if previous.replace(index) == Some(index) => "the entry appears twice".into(),
            Ok(_) => continue,
        };
        return Err(Error::malformed(format!(
            "{} with {}: {cause}",
            quote_text(id),
            quote_text(minor_id)
        )));
    }
    ENTRIES.check(table.values.entry_count() + entries.len())?;
    table.values.push_row(entries.iter().copied());
    Ok(())
}

/// Accumulates the sample metadata of a BIOM file, cell by cell.
#[derive(Default)]
pub struct SampleMetadataBuilder {
    column_indices: HashMap<String, usize>,
    columns: Vec<RawColumn>,
}

impl SampleMetadataBuilder {
    pub fn set_cell(&mut self, sample: usize, name: &str, cell: String) -> Result<()> {
        let column_index = *self.column_indices.entry(name.into()).or_insert_with(|| {
            self.columns.push(RawColumn::new(name.into()));
            self.columns.len() - 1
        });
        METADATA_COLUMNS.check(self.columns.len())?;
        METADATA_CELLS.check(self.columns.len() * sample)?;
        let cells = &mut self.columns[column_index].cells;
        cells.resize(sample, String::new());
        cells.push(cell);
        Ok(())
    }

    pub fn finish(self, sample_ids: &[String]) -> Result<Option<RawMetadata>> {
        RawMetadata::from_columns("table", sample_ids, self.columns)
    }
}
