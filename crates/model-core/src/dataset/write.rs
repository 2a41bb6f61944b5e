//! Exports a data set as TSV or BIOM 1.0. Both round-trip through this crate's parsers.

use std::io::{self, Write};

use serde_json::{Value, json};

use super::definition::Dataset;
use crate::data::metadata::Metadata;
use crate::io::cells::{format_number_cell, format_text_cell};
use crate::numeric::sparse::SparseRows;

/// The row id of the reads that are assigned to no feature.
const UNASSIGNED_ID: &str = "unclassified";

/// Returns each feature's `(id, lineage)`, and the abundances with features in rows.
fn build_feature_rows(dataset: &Dataset) -> (Vec<(&str, &str)>, SparseRows) {
    let table = &dataset.table;
    let get_lineage =
        |feature: usize| dataset.lineages.as_ref().map_or("", |lineages| &lineages[feature]);
    let ids = table.feature_ids.iter().enumerate();
    let mut labels: Vec<_> = ids.map(|(feature, id)| (id.as_str(), get_lineage(feature))).collect();
    let mut rows = table.abundances.transpose();
    if table.unassigned.iter().any(|&reads| reads > 0.0) {
        labels.push((UNASSIGNED_ID, ""));
        rows.push_row((0..).zip(table.unassigned.iter().copied()));
    }
    (labels, rows)
}

/// Features in rows, with a last column of lineages if the data set has them.
pub fn write_table_tsv(dataset: &Dataset, writer: &mut dyn Write) -> io::Result<()> {
    let (labels, rows) = build_feature_rows(dataset);
    let has_lineages = dataset.lineages.is_some();
    write!(writer, "#OTU ID")?;
    dataset
        .table
        .sample_ids
        .iter()
        .try_for_each(|id| write!(writer, "\t{}", format_text_cell(id)))?;
    writeln!(writer, "{}", if has_lineages { "\ttaxonomy" } else { "" })?;
    let zeros = b"\t0".repeat(rows.column_count());
    for ((id, lineage), row) in labels.into_iter().zip(rows.rows()) {
        write!(writer, "{}", format_text_cell(id))?;
        let mut next_sample = 0;
        for (sample, value) in row.entries() {
            writer.write_all(&zeros[2 * next_sample..2 * sample as usize])?;
            write!(writer, "\t{}", format_number_cell(value))?;
            next_sample = sample as usize + 1;
        }
        writer.write_all(&zeros[2 * next_sample..])?;
        if has_lineages {
            write!(writer, "\t{}", format_text_cell(lineage))?;
        }
        writeln!(writer)?;
    }
    Ok(())
}

/// Writes QIIME 2-compatible metadata, including a `#q2:types` row.
pub fn write_metadata_tsv(metadata: &Metadata, writer: &mut dyn Write) -> io::Result<()> {
    write!(writer, "sample-id")?;
    metadata
        .columns
        .iter()
        .try_for_each(|column| write!(writer, "\t{}", format_text_cell(&column.name)))?;
    write!(writer, "\n#q2:types")?;
    for column in &metadata.columns {
        write!(writer, "\t{}", if column.numbers.is_some() { "numeric" } else { "categorical" })?;
    }
    for (sample, id) in metadata.sample_ids.iter().enumerate() {
        write!(writer, "\n{}", format_text_cell(id))?;
        for column in &metadata.columns {
            let text = column.cells[sample].as_deref().unwrap_or_default();
            match column.numbers.as_ref().and_then(|numbers| numbers[sample]) {
                // Preserve leading zeros, as in `007`.
                Some(number) if !text.contains('.') && text.parse() == Ok(number) => {
                    write!(writer, "\t{text}")?;
                }
                Some(number) => write!(writer, "\t{}", format_number_cell(number))?,
                None => write!(writer, "\t{}", format_text_cell(text))?,
            }
        }
    }
    writeln!(writer)
}

/// `date` is the time of writing in ISO 8601, which the format requires.
pub fn write_biom_json(dataset: &Dataset, date: &str, writer: &mut dyn Write) -> io::Result<()> {
    let (labels, rows) = build_feature_rows(dataset);
    let header = json!({
        "id": null,
        "format": "Biological Observation Matrix 1.0.0",
        "format_url": "http://biom-format.org",
        "type": "OTU table",
        "generated_by": concat!("phylocast ", env!("CARGO_PKG_VERSION")),
        "date": date,
        "matrix_type": "sparse",
        "matrix_element_type": "float",
        "shape": [rows.row_count(), rows.column_count()],
    });
    write!(writer, "{}", header.to_string().trim_end_matches('}'))?;
    let feature_to_json = |(id, lineage): (&str, &str)| {
        let names: Vec<&str> = lineage.split_terminator(';').collect();
        json!({"id": id, "metadata": dataset.lineages.as_ref().map(|_| json!({"taxonomy": names}))})
    };
    write_array("rows", labels.into_iter().map(feature_to_json), writer)?;
    let sample_to_json = |id: &String| -> Value { json!({"id": id, "metadata": null}) };
    write_array("columns", dataset.table.sample_ids.iter().map(sample_to_json), writer)?;
    let entries = rows.rows().enumerate().flat_map(|(feature, row)| {
        row.entries().map(move |(sample, value)| (feature, sample, value))
    });
    write_array("data", entries, writer)?;
    writeln!(writer, "}}")
}

fn write_array(
    name: &str,
    elements: impl Iterator<Item = impl serde::Serialize>,
    writer: &mut dyn Write,
) -> io::Result<()> {
    use serde::Serializer;
    write!(writer, ",\"{name}\":")?;
    Ok(serde_json::Serializer::new(writer).collect_seq(elements)?)
}
