//! BIOM 1.0: JSON, with a sparse or a dense matrix.

use std::fmt;
use std::marker::PhantomData;

use rayon::prelude::*;
use serde::de::{self, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use serde_json::value::RawValue;

use super::biom::{self, SampleMetadataBuilder};
use super::raw::RawTable;
use crate::io::header::normalize_heading;
use crate::io::limits::{ENTRIES, RECORD_BYTES, TABLE_DIMENSION, TOTAL_ID_BYTES};
use crate::io::metadata::json_to_cell;
use crate::io::taxonomy::{get_lineage_depth, merge_ranks, normalize_lineage};
use crate::{Error, Result};

/// The arrays stay unparsed until `shape` and `matrix_type` are known, since fields may be in any
/// order.
#[derive(Deserialize)]
struct Document<'a> {
    shape: (u64, u64),
    matrix_type: MatrixType,
    #[serde(borrow)]
    rows: &'a RawValue,
    columns: &'a RawValue,
    data: &'a RawValue,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum MatrixType {
    Sparse,
    Dense,
}

#[derive(Deserialize)]
struct Record {
    id: Value,
    #[serde(default)]
    metadata: Value,
}

pub fn read_table(text: &str) -> Result<RawTable> {
    let file = JsonSource(text);
    let document: Document =
        serde_json::from_str(text).map_err(|cause| file.convert_error(text, cause))?;
    let (row_count, column_count) = document.shape;
    TABLE_DIMENSION.check(row_count.max(column_count) as usize)?;

    let mut lineages = Vec::new();
    let feature_ids = file.read_ids(document.rows, |_, metadata| {
        lineages.push(extract_lineage(&metadata));
        Ok(())
    })?;
    let mut metadata_builder = SampleMetadataBuilder::default();
    let sample_ids = file.read_ids(document.columns, |sample, metadata| {
        let fields = metadata.as_object().into_iter().flatten();
        let mut scalars = fields.filter_map(|(name, value)| Some((name, json_to_cell(value)?)));
        scalars.try_for_each(|(name, cell)| metadata_builder.set_cell(sample, name, cell))
    })?;
    let actual_shape = (feature_ids.len() as u64, sample_ids.len() as u64);
    if actual_shape != document.shape {
        return Err(Error::malformed(format!(
            "`shape` is {row_count} by {column_count}, but {} rows and {} columns are listed",
            actual_shape.0, actual_shape.1
        )));
    }

    let sample_metadata = metadata_builder.finish(&sample_ids)?;
    let mut table = biom::create_table("biom_json", feature_ids, sample_ids, false)?;
    match document.matrix_type {
        MatrixType::Sparse => file.read_sparse_matrix(document.data, &mut table)?,
        MatrixType::Dense => file.read_dense_matrix(document.data, &mut table)?,
    }
    Ok(RawTable { lineages, sample_metadata, ..table })
}

/// A feature's metadata holds its lineage as text, as a list, or as one field for each rank.
fn extract_lineage(metadata: &Value) -> String {
    match metadata {
        Value::String(text) => normalize_lineage([text]),
        Value::Array(names) => normalize_lineage(names.iter().filter_map(Value::as_str)),
        Value::Object(fields) => {
            let parse_rank = |(name, value): (&String, _)| {
                Some((get_lineage_depth(&normalize_heading(name))?, extract_lineage(value)))
            };
            merge_ranks(fields.iter().filter_map(parse_rank).collect())
        }
        _ => String::new(),
    }
}

/// The whole file. The fragments passed to its methods are slices of it.
#[derive(Clone, Copy)]
struct JsonSource<'a>(&'a str);

impl<'a> JsonSource<'a> {
    fn convert_error(self, fragment: &str, cause: serde_json::Error) -> Error {
        let lines_above = fragment.split_inclusive('\n').take(cause.line().saturating_sub(1));
        let fragment_offset =
            lines_above.map(str::len).sum::<usize>() + cause.column().saturating_sub(1);
        let message = cause.to_string();
        let message = message.rsplit_once(" at line ").map_or(&*message, |(message, _)| message);
        let message: String = message.chars().take(200).collect();
        let start = fragment.as_ptr() as usize - self.0.as_ptr() as usize;
        Error::malformed(format!("not a BIOM 1.0 table: {message}"))
            .at_offset(self.0, start + fragment_offset)
    }

    /// Calls `visit` on each element of `array` as it is parsed, so that limits apply
    /// incrementally.
    fn for_each_element<T: Deserialize<'a>>(
        self,
        array: &'a RawValue,
        visit: impl FnMut(T) -> Result<()>,
    ) -> Result<()> {
        let mut visit_error = None;
        let visitor = ElementVisitor { visit, visit_error: &mut visit_error, element: PhantomData };
        let result = serde_json::Deserializer::from_str(array.get()).deserialize_seq(visitor);
        result
            .map_err(|cause| visit_error.unwrap_or_else(|| self.convert_error(array.get(), cause)))
    }

    fn read_ids(
        self,
        records: &'a RawValue,
        mut on_metadata: impl FnMut(usize, Value) -> Result<()>,
    ) -> Result<Vec<String>> {
        TOTAL_ID_BYTES.check(records.get().len())?;
        let mut ids = Vec::new();
        self.for_each_element(records, |record: &RawValue| {
            let text = record.get();
            RECORD_BYTES.check(text.len())?;
            let record: Record =
                serde_json::from_str(text).map_err(|e| self.convert_error(text, e))?;
            on_metadata(ids.len(), record.metadata)?;
            ids.push(json_to_cell(&record.id).unwrap_or_default());
            TABLE_DIMENSION.check(ids.len())
        })?;
        Ok(ids)
    }

    fn read_sparse_matrix(self, data: &'a RawValue, table: &mut RawTable) -> Result<()> {
        let mut entries: Vec<(u32, u32, f64)> = Vec::new();
        self.for_each_element(data, |entry| {
            entries.push(entry);
            ENTRIES.check(entries.len())
        })?;
        if !entries.is_sorted_by_key(|entry| entry.0) {
            entries.par_sort_unstable_by_key(|entry| entry.0);
        }
        let mut rest = &entries[..];
        let mut row = Vec::new();
        while !rest.is_empty() || table.values.row_count() < table.row_ids.len() {
            let row_entries =
                rest.iter().take_while(|entry| entry.0 as usize == table.values.row_count());
            row.clear();
            row.extend(row_entries.map(|entry| (entry.1, entry.2)));
            rest = &rest[row.len()..];
            biom::push_row(table, &mut row)?;
        }
        Ok(())
    }

    fn read_dense_matrix(self, data: &'a RawValue, table: &mut RawTable) -> Result<()> {
        let shape_error =
            || Error::malformed("the dense matrix does not have the declared `shape`");
        let column_count = table.column_ids.len() as u32;
        self.for_each_element(data, |values: &RawValue| {
            let mut row = Vec::new();
            let mut count = 0;
            self.for_each_element(values, |value: f64| {
                row.extend((value != 0.0).then_some((count, value)));
                count += 1;
                if count <= column_count { Ok(()) } else { Err(shape_error()) }
            })?;
            if count == column_count { biom::push_row(table, &mut row) } else { Err(shape_error()) }
        })?;
        if table.values.row_count() == table.row_ids.len() { Ok(()) } else { Err(shape_error()) }
    }
}

struct ElementVisitor<'a, T, F> {
    visit: F,
    visit_error: &'a mut Option<Error>,
    element: PhantomData<T>,
}

impl<'de, T: Deserialize<'de>, F: FnMut(T) -> Result<()>> Visitor<'de>
    for ElementVisitor<'_, T, F>
{
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an array")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut array: A) -> Result<(), A::Error> {
        while let Some(element) = array.next_element()? {
            if let Err(error) = (self.visit)(element) {
                *self.visit_error = Some(error);
                return Err(de::Error::custom("see `visit_error`"));
            }
        }
        Ok(())
    }
}
