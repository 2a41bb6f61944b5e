//! Small files in the layouts of real tools, each with its expected result.

use phylocast_core::dataset::{Dataset, File};
use serde_json::json;

use super::{UploadBuilder, get_notice_message, to_dense, upload_tables};
use crate::support::get_test_data_path;

/// Each case with the abundances of all its samples, and their unassigned reads.
const EXPECTED_TABLES: &[(&str, &[f64], &[f64])] = &[
    ("bracken-same-name", &[300., 10., 690.], &[0.]),
    ("emu-counts-as-sample", &[500., 200., 300.], &[40.]),
    ("emu-default-columns", &[500., 200., 300.], &[40.]),
    ("humann-stratified", &[60., 40., 20., 80.], &[600., 500.]),
    ("kaiju-table", &[600., 300.], &[100.]),
    ("kraken-2025-domain", &[500., 300.], &[200.]),
    ("kraken-empty-rank-code", &[500., 300.], &[200.]),
    ("kraken-gtdb-r-ranks", &[600., 300.], &[100.]),
    ("kraken-same-name-merged", &[600., 100., 300.], &[0.]),
    ("krakenuniq", &[600., 300.], &[100.]),
    ("metaphlan-gtdb-ranks-summed", &[90., 10., 10., 90.], &[0., 0.]),
    ("metaphlan-read-stats", &[30., 10.], &[60.]),
    ("metaphlan2-old-merged", &[61.31712, 38.68288, 12.40031, 87.59969], &[0., 0.]),
    ("motus2-minus-one-with-ids", &[300., 500., 144.], &[56.]),
    ("mpa-single-underscore", &[600., 300.], &[0.]),
    (
        "qiime-barplot-csv",
        &[500., 300., 20., 100., 700., 10., 450., 250., 90., 150., 650., 0.],
        &[4., 0., 2., 1.],
    ),
    ("taxpasta-id-lineage", &[10., 90., 500., 300., 5., 45., 100., 800.], &[4100., 70.]),
    ("taxpasta-unclassified-and-host", &[500., 300., 100., 800.], &[4100., 70.]),
];

fn load_case_file(case: &str, prefix: &str) -> File {
    let entries = std::fs::read_dir(get_test_data_path(&format!("cases/{case}"))).unwrap();
    let mut entries = entries.map(Result::unwrap);
    let entry = entries.find(|entry| entry.file_name().to_string_lossy().starts_with(prefix));
    let entry = entry.unwrap();
    File { name: entry.file_name().into_string().ok(), bytes: std::fs::read(entry.path()).unwrap() }
}

fn upload_case(case: &str) -> UploadBuilder {
    upload_tables([load_case_file(case, "table")])
}

fn build_case(case: &str) -> Dataset {
    upload_case(case).try_build().unwrap_or_else(|error| panic!("{case}: {error}"))
}

#[test]
#[ignore = "needs PHYLOCAST_TEST_DATA"]
fn table_cases_have_expected_abundances() {
    for &(case, abundances, unassigned) in EXPECTED_TABLES {
        let table = build_case(case).table;
        assert_eq!(to_dense(&table).concat(), abundances, "{case}");
        crate::fixtures::assert_close(&table.unassigned, unassigned, 1e-9);
    }
    let domains = upload_case("kraken-2025-domain").options(json!({"rank": "domain"})).build();
    assert_eq!(domains.table.feature_ids, ["Bacteria"]);
    assert_eq!(to_dense(&domains.table), [[900.]]);
    let lineages = build_case("kraken-same-name-merged").lineages.unwrap();
    assert!(lineages[1].contains("Lachnospiraceae") && lineages[2].contains("Prevotellaceae"));
    assert_eq!(build_case("emu-counts-as-sample").table.sample_ids, ["table.s1"]);
    let summary = build_case("species-in-columns").summarize();
    assert_eq!((summary.n_samples, summary.n_features), (6, 3));
}

#[test]
#[ignore = "needs PHYLOCAST_TEST_DATA"]
fn table_cases_have_expected_notices_and_errors() {
    for (case, code, expected_message) in [
        ("asvs-cut-to-two-lengths", "sequence_lengths_differ", "3 sequences are prefixes"),
        ("humann-stratified", "rank_chosen", "the totals are used"),
        ("qiime-barplot-csv", "columns_ignored", "'site', 'year', 'age', 'case'"),
        ("outcome-row-in-table", "rows_ignored", "'Diagnosis'"),
        ("taxpasta-id-lineage", "columns_ignored", "'id_lineage'"),
    ] {
        assert!(get_notice_message(&build_case(case), code).contains(expected_message), "{case}");
    }
    upload_case("header-lacks-last-cell").assert_rejected("the header has one cell fewer");
    upload_case("table-without-id-column").assert_rejected("'s1', contains only numbers");
}
