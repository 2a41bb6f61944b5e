//! Metadata as parsed, before it is joined to a table.

use serde_json::Value;

use crate::data::text::trim_cell;
use crate::io::limits::METADATA_CELLS;
use crate::io::number::DecimalMark;
use crate::{Error, Result};

/// The cells of a metadata file, before the sample id column is selected.
pub struct RawMetadata {
    pub format: &'static str,
    pub columns: Vec<RawColumn>,
    /// The line number of each row; empty if the source is not a delimited file.
    pub line_numbers: Vec<usize>,
    pub separator: u8,
    /// Set if the source format or the `decimal_mark` option determines it.
    pub decimal_mark: Option<DecimalMark>,
}

pub struct RawColumn {
    pub name: String,
    pub cells: Vec<String>,
    /// Whether `#q2:types` declares the column numeric or categorical.
    pub is_numeric: Option<bool>,
}

impl RawColumn {
    pub fn new(name: String) -> Self {
        Self { name, cells: Vec::new(), is_numeric: None }
    }
}

impl RawMetadata {
    /// Builds metadata embedded in JSON samples or a BIOM file. `None` if `columns` is empty.
    pub fn from_columns(
        format: &'static str,
        sample_ids: &[String],
        mut columns: Vec<RawColumn>,
    ) -> Result<Option<Self>> {
        if columns.is_empty() {
            return Ok(None);
        }
        METADATA_CELLS.check(columns.len() * sample_ids.len())?;
        columns.iter_mut().for_each(|column| column.cells.resize(sample_ids.len(), String::new()));
        let ids = RawColumn { cells: sample_ids.to_vec(), ..RawColumn::new("sample_id".into()) };
        columns.insert(0, ids);
        let decimal_mark = Some(DecimalMark::Point);
        Ok(Some(Self { format, columns, line_numbers: Vec::new(), separator: b',', decimal_mark }))
    }

    pub(super) fn attach_position(&self, row: usize, column: usize, error: Error) -> Error {
        match self.line_numbers.get(row) {
            Some(&line) => error.at(line, column + 1),
            None => error,
        }
    }
}

/// Converts a JSON scalar to cell text. Returns `None` for an array or an object.
pub fn json_to_cell(value: &Value) -> Option<String> {
    match value {
        Value::Null => Some(String::new()),
        Value::String(text) => Some(trim_cell(text).into()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        Value::Array(_) | Value::Object(_) => None,
    }
}
