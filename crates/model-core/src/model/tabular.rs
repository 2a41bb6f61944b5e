//! Predictions as rows of named columns, for CSV, TSV, flat JSON and tensors.
//!
//! A row is a [`Prediction`](super::Prediction) as JSON, so stored predictions of any release can
//! be written without parsing them into the current type.

use std::borrow::Cow;
use std::io::{self, Write};

use serde_json::{Map, Value};

use crate::io::cells::format_text_cell;

struct Field {
    column_name: &'static str,
    /// Dot-separated keys and array indices in a prediction's JSON.
    path: &'static str,
    kind: ColumnKind,
}

impl Field {
    const fn new(column_name: &'static str, path: &'static str, kind: ColumnKind) -> Self {
        Self { column_name, path, kind }
    }
}

/// Add a new field of `Prediction` here to include it in every tabular output.
const FIELDS: &[Field] = &[
    Field::new("sample_id", "sample_id", ColumnKind::Text),
    Field::new("status", "status", ColumnKind::Text),
    Field::new("label", "label", ColumnKind::Text),
    Field::new("probability", "probabilities", ColumnKind::NumberByClass),
    Field::new("value", "value", ColumnKind::Number),
    Field::new("label_set", "label_set", ColumnKind::Text),
    Field::new("interval_low", "interval.0", ColumnKind::Number),
    Field::new("interval_high", "interval.1", ColumnKind::Number),
    Field::new("coverage_level", "coverage_level", ColumnKind::Number),
    Field::new("novel", "novel", ColumnKind::Text),
    Field::new("reason_code", "reason_code", ColumnKind::Text),
    Field::new("reason", "reason", ColumnKind::Text),
    Field::new("known_fraction", "quality.known_fraction", ColumnKind::Number),
    Field::new("n_known_features", "quality.n_known_features", ColumnKind::Number),
    Field::new("n_unknown_features", "quality.n_unknown_features", ColumnKind::Number),
    Field::new("depth", "quality.depth", ColumnKind::Number),
];

#[derive(Clone, Copy, PartialEq)]
pub enum ColumnKind {
    /// An array or object is serialised as JSON text.
    Text,
    Number,
    /// One column per class, if all rows have the same classes.
    NumberByClass,
}

pub struct Column {
    pub name: String,
    pub kind: ColumnKind,
    path: Vec<String>,
}

impl Column {
    /// The columns of a prediction. `classes` is `Some` if all rows come from one model.
    pub fn list_for_prediction(classes: Option<&[String]>) -> Vec<Self> {
        let expand_field = |&Field { column_name: name, path, kind }| {
            let segments = || path.split('.').map(String::from);
            let class_column = |class: &String| Self {
                name: format!("{name}_{class}"),
                kind: ColumnKind::Number,
                path: segments().chain([class.clone()]).collect(),
            };
            match (kind, classes) {
                (ColumnKind::NumberByClass, Some(classes)) => {
                    classes.iter().map(class_column).collect()
                }
                (ColumnKind::NumberByClass, None) => vec![Self::from_field(path)],
                _ => vec![Self { name: name.into(), kind, path: segments().collect() }],
            }
        };
        FIELDS.iter().flat_map(expand_field).collect()
    }

    /// A text column for the top-level field `name`.
    pub fn from_field(name: &str) -> Self {
        Self { name: name.into(), kind: ColumnKind::Text, path: vec![name.into()] }
    }

    /// Null where the row has no such field.
    pub fn get_value<'a>(&self, row: &'a Value) -> Cow<'a, Value> {
        let get_child = |value: &'a Value, segment: &String| match value {
            Value::Array(_) => &value[segment.parse().unwrap_or(usize::MAX)],
            _ => &value[segment],
        };
        match self.path.iter().fold(row, get_child) {
            nested @ (Value::Array(_) | Value::Object(_)) => Cow::Owned(nested.to_string().into()),
            scalar => Cow::Borrowed(scalar),
        }
    }
}

/// The predictions of one model.
pub struct PredictionTable {
    pub columns: Vec<Column>,
    predictions: Vec<Value>,
    shared_fields: Map<String, Value>,
}

impl PredictionTable {
    /// `classes` is empty for regression.
    pub fn new(classes: &[String], predictions: Vec<Value>) -> Self {
        let columns = Column::list_for_prediction(Some(classes));
        Self { columns, predictions, shared_fields: Map::new() }
    }

    /// Appends a column that has `value` in every row.
    pub fn add_shared_column(&mut self, name: &str, value: Value) {
        self.columns.push(Column::from_field(name));
        self.shared_fields.insert(name.into(), value);
    }

    /// Removes the rows from the table. The shared fields are added lazily, to save memory.
    pub fn take_rows(&mut self) -> impl Iterator<Item = Value> + use<> {
        let shared_fields = self.shared_fields.clone();
        std::mem::take(&mut self.predictions).into_iter().map(move |mut row| {
            if let Some(fields) = row.as_object_mut() {
                fields.extend(shared_fields.clone());
            }
            row
        })
    }
}

/// Writes a header and `rows`. Text cells are quoted and escaped for spreadsheets.
pub fn write_delimited(
    columns: &[Column],
    rows: impl Iterator<Item = io::Result<Value>>,
    separator: &str,
    writer: &mut dyn Write,
) -> io::Result<()> {
    let names: Vec<_> = columns.iter().map(|column| format_text_cell(&column.name)).collect();
    writeln!(writer, "{}", names.join(separator))?;
    for row in rows {
        let row = row?;
        let format_cell = |column: &Column| match &*column.get_value(&row) {
            Value::Null => String::new(),
            Value::String(text) => format_text_cell(text).into(),
            number => number.to_string(),
        };
        writeln!(
            writer,
            "{}",
            columns.iter().map(format_cell).collect::<Vec<_>>().join(separator)
        )?;
    }
    Ok(())
}
