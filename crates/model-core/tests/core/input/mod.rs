//! Reading uploads.

mod containers;
mod format_variants;
mod join_cases;
mod joins;
mod limits;
mod metadata;
mod notice_lists;
mod operations;
mod profiles;
mod real_data;
mod round_trips;
mod storage;
mod table_cases;
mod table_layouts;
mod table_rules;
mod tables;
mod taxonomy;
mod trees;
mod wrong_files;

use std::io::{Cursor, Write};

use flate2::Compression;
use flate2::write::GzEncoder;
use phylocast_core::data::table::AbundanceTable;
use phylocast_core::dataset::{Dataset, File, Upload, UploadOptions};
use phylocast_core::{Error, Result};
use serde_json::Value;

/// The reference table, which most tests encode in different formats.
const TABLE: &str = "#OTU ID\ts1\ts2\ts3\nf1\t10\t0\t1200\nf2\t5\t7\t0\nf3\t0\t3\t2\n";
const TREE: &str = "((f1:1,f2:2):0.5,f3:4);";

struct UploadBuilder(Upload);

fn upload_table(bytes: impl Into<Vec<u8>>) -> UploadBuilder {
    UploadBuilder(Upload { tables: vec![File::unnamed(bytes)], ..Upload::default() })
}

fn create_named_file(name: &str, text: &str) -> File {
    File { name: Some(name.into()), bytes: text.into() }
}

fn upload_tables(files: impl Into<Vec<File>>) -> UploadBuilder {
    UploadBuilder(Upload { tables: files.into(), ..Upload::default() })
}

impl UploadBuilder {
    fn tree(self, bytes: impl Into<Vec<u8>>) -> Self {
        Self(Upload { tree: Some(File::unnamed(bytes)), ..self.0 })
    }

    fn metadata(self, bytes: impl Into<Vec<u8>>) -> Self {
        Self(Upload { metadata: Some(File::unnamed(bytes)), ..self.0 })
    }

    fn taxonomy(self, bytes: impl Into<Vec<u8>>) -> Self {
        Self(Upload { taxonomy: Some(File::unnamed(bytes)), ..self.0 })
    }

    fn options(self, options: Value) -> Self {
        let options: UploadOptions = serde_json::from_value(options).unwrap();
        Self(Upload { options, ..self.0 })
    }

    fn try_build(self) -> Result<Dataset> {
        Dataset::from_upload(self.0)
    }

    #[track_caller]
    fn build(self) -> Dataset {
        self.try_build().unwrap()
    }

    /// Asserts that the upload fails with an error whose text contains `expected_message`, and
    /// returns it.
    #[track_caller]
    fn assert_rejected(self, expected_message: &str) -> Error {
        let error = self.try_build().map(|dataset| dataset.table).unwrap_err();
        assert!(error.to_string().contains(expected_message), "{error}");
        error
    }
}

fn build_expected_table() -> AbundanceTable {
    upload_table(TABLE).build().table
}

/// Returns the abundances as a dense matrix with one row per sample.
fn to_dense(table: &AbundanceTable) -> Vec<Vec<f64>> {
    let to_dense_row = |row: phylocast_core::numeric::sparse::SparseRow| {
        let mut values = vec![0.0; table.feature_ids.len()];
        row.entries().for_each(|(feature, value)| values[feature as usize] = value);
        values
    };
    table.abundances.rows().map(to_dense_row).collect()
}

#[track_caller]
fn get_notice_message<'a>(dataset: &'a Dataset, code: &str) -> &'a str {
    let notices = &dataset.provenance.notices;
    let matching_notice = notices.iter().find(|notice| notice.code.to_string() == code);
    &matching_notice.unwrap_or_else(|| panic!("no {code} in {notices:?}")).message
}

fn compress_gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn build_zip(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        archive.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

fn build_qza(semantic_type: &str, payload_name: &str, bytes: &[u8]) -> Vec<u8> {
    let metadata_yaml = format!("uuid: 1f\ntype: {semantic_type}\n");
    build_zip(&[
        ("1f/provenance/artifacts/2e/metadata.yaml", b"type: Other\n"),
        ("1f/metadata.yaml", metadata_yaml.as_bytes()),
        (&format!("1f/data/{payload_name}"), bytes),
    ])
}
