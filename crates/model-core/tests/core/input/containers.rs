//! BIOM, QIIME 2 artifacts and workbooks.

use phylocast_core::io::text::decode_text;
use phylocast_core::parsimony::formats::{MatrixFormat, read_matrix, write_matrix};
use serde_json::{Value, json};

use super::{
    TABLE, TREE, build_expected_table, build_qza, build_zip, compress_gzip, get_notice_message,
    upload_table,
};

/// `fixtures/make.py` wrote this with biom-format.
const HDF5: &[u8] = include_bytes!("fixtures/small.biom.gz");

pub fn build_biom_json(overrides: Value) -> String {
    let feature = |id, phylum| json!({"id": id, "metadata": {"taxonomy": ["k__B", phylum]}});
    let sample = |id, site| json!({"id": id, "metadata": {"site": site}});
    let mut document = json!({
        "shape": [3, 3],
        "matrix_type": "sparse",
        "rows": [feature("f1", "p__X"), feature("f2", "p__X"), feature("f3", "p__")],
        "columns": [sample("s1", "gut"), sample("s2", "skin"), sample("s3", "gut")],
        "data": [[2, 2, 2], [0, 2, 1200.0], [0, 0, 10], [1, 0, 5], [1, 1, 7], [2, 1, 3]],
    });
    document.as_object_mut().unwrap().extend(overrides.as_object().unwrap().clone());
    serde_json::to_string_pretty(&document).unwrap()
}

#[test]
fn parses_biom_table_lineages_and_sample_metadata() {
    let mut hdf5 = Vec::new();
    std::io::copy(&mut flate2::read::GzDecoder::new(HDF5), &mut hdf5).unwrap();
    let dense = json!({"matrix_type": "dense", "data": [[10, 0, 1200], [5, 7, 0], [0, 3, 2]]});
    for (format, bytes) in [
        ("biom_json", build_biom_json(json!({})).into_bytes()),
        ("biom_json", compress_gzip(format!("\u{feff}{}", build_biom_json(dense)).as_bytes())),
        ("biom_hdf5", HDF5.into()),
        ("qza", build_qza("FeatureTable[Frequency]", "feature-table.biom", &hdf5)),
    ] {
        let dataset = upload_table(bytes).build();
        assert_eq!(
            (&*dataset.summarize().table.format, &dataset.table),
            (format, &build_expected_table())
        );
        assert_eq!(dataset.lineages.unwrap(), ["k__B;p__X", "k__B;p__X", "k__B"]);
        assert_eq!(
            dataset.metadata.unwrap().find_column("site").unwrap().cells[1],
            Some("skin".into())
        );
    }
}

#[test]
fn rejects_malformed_biom() {
    for (overrides, expected_message) in [
        (json!({"data": [[3, 0, 1]]}), "outside its rows and columns"),
        (json!({"data": [[0, 3, 1]]}), "outside its rows and columns"),
        (json!({"data": [[0, 0, 1], [0, 0, 2]]}), "'f1' with 's1': the entry appears twice"),
        (json!({"data": [[1, 2, -1]]}), "'f2' with 's3': the abundance -1 is negative"),
        (json!({"data": [[0, 0, "x"]]}), "line 26, column 9: not a BIOM 1.0 table"),
        (json!({"shape": [4, 3]}), "`shape` is 4 by 3, but 3 rows"),
        (json!({"matrix_type": "dense", "data": [[1, 2, 3]]}), "declared `shape`"),
        (json!({"shape": [0, 0], "rows": [], "columns": [], "data": []}), "the table is empty"),
    ] {
        upload_table(build_biom_json(overrides)).assert_rejected(expected_message);
    }
    upload_table("{\"id\": null}").assert_rejected("missing field `shape`");
    upload_table(include_bytes!("fixtures/bad-index.biom.gz"))
        .assert_rejected("outside its rows and columns");
    upload_table(b"\x89HDF\r\n\x1a\n and no more").assert_rejected("not a readable BIOM 2.1 table");
}

#[test]
fn rejects_wrong_artifact_type_and_invalid_archive() {
    let tree = build_qza("Phylogeny[Rooted]", "tree.nwk", TREE.as_bytes());
    assert_eq!(
        upload_table(TABLE).tree(tree.clone()).build().summarize().tree.unwrap().format,
        "qza"
    );
    upload_table(tree.clone()).assert_rejected("of type 'Phylogeny[Rooted]' contains no table");
    upload_table(&tree[..tree.len() / 2]).assert_rejected("the zip archive is corrupt");
    upload_table(build_zip(&[("notes.txt", b"")]))
        .assert_rejected("neither a QIIME 2 artifact nor an xlsx");
}

#[test]
fn rejects_truncated_gzip() {
    let compressed = compress_gzip(TABLE.as_bytes());
    upload_table(&compressed[..compressed.len() - 6])
        .assert_rejected("the compressed file is corrupt");
    assert!(decode_text(&compressed[..compressed.len() - 6]).is_err());
}

/// Converts TSV `text` to worksheet XML that starts at cell B3. Numbers are stored as numeric
/// cells.
fn build_sheet_xml(text: &str) -> String {
    let row = |(row, line): (usize, &str)| {
        let cell = |(column, cell): (char, &str)| match cell.parse::<f64>() {
            Ok(_) => format!(r#"<c r="{column}{row}"><v>{cell}</v></c>"#),
            _ => format!(r#"<c r="{column}{row}" t="inlineStr"><is><t>{cell}</t></is></c>"#),
        };
        let cells: String = ('B'..).zip(line.split('\t')).map(cell).collect();
        format!(r#"<row r="{row}">{cells}</row>"#)
    };
    (3..).zip(text.lines()).map(row).collect()
}

/// Builds an xlsx file from the `(name, row XML)` of two sheets.
fn build_workbook(sheets: [(&str, String); 2]) -> Vec<u8> {
    const SCHEMAS: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let format_relationship = |id: &str, relationship_type: &str, target: &str| {
        format!(
            r#"<Relationship Id="{id}" Type="{SCHEMAS}/{relationship_type}" Target="{target}"/>"#
        )
    };
    let relationships =
        |relationships: String| format!("<Relationships>{relationships}</Relationships>");
    let format_sheet_entry = |index: usize| {
        format!(r#"<sheet name="{}" sheetId="{index}" r:id="s{index}"/>"#, sheets[index].0)
    };
    let format_sheet_relationship = |index| {
        format_relationship(&format!("s{index}"), "worksheet", &format!("worksheets/{index}.xml"))
    };
    let format_worksheet = |index: usize| {
        let size = r#"<dimension ref="A1:XFD1048576"/>"#;
        format!("<worksheet>{size}<sheetData>{}</sheetData></worksheet>", sheets[index].1)
    };
    let sheet_entries = format_sheet_entry(0) + &format_sheet_entry(1);
    let workbook_xml =
        format!(r#"<workbook xmlns:r="{SCHEMAS}"><sheets>{sheet_entries}</sheets></workbook>"#);
    build_zip(&[
        ("[Content_Types].xml", b"<Types/>"),
        (
            "_rels/.rels",
            relationships(format_relationship("w", "officeDocument", "xl/workbook.xml")).as_bytes(),
        ),
        ("xl/workbook.xml", workbook_xml.as_bytes()),
        (
            "xl/_rels/workbook.xml.rels",
            relationships(format_sheet_relationship(0) + &format_sheet_relationship(1)).as_bytes(),
        ),
        ("xl/worksheets/0.xml", format_worksheet(0).as_bytes()),
        ("xl/worksheets/1.xml", format_worksheet(1).as_bytes()),
    ])
}

#[test]
fn reads_character_matrix_from_workbook() {
    let cells = build_sheet_xml("taxon\tx\ty\na\t0\t1\nb\t1\nc\t1\t0\n");
    let workbook = build_workbook([("empty", String::new()), ("matrix", cells)]);
    let matrix = read_matrix(&workbook, &mut Vec::new()).unwrap();
    assert_eq!(write_matrix(&matrix, MatrixFormat::Fasta).unwrap(), ">a\n01\n>b\n1?\n>c\n10\n");
}

#[test]
fn reads_table_and_metadata_from_one_workbook() {
    let metadata = build_sheet_xml("Mice\nsample\tweight\ns1\t1.234\ns2\t20\n");
    let workbook = build_workbook([("counts", build_sheet_xml(TABLE)), ("mice", metadata)]);
    let request = || upload_table(workbook.clone()).metadata(workbook.clone());
    let dataset = request().options(json!({"metadata_sheet": "mice"})).build();
    assert_eq!(
        (&*dataset.summarize().table.format, &dataset.table),
        ("xlsx", &build_expected_table())
    );
    assert!(get_notice_message(&dataset, "sheet_chosen").contains("the table is sheet 'counts'"));
    let weights = dataset.metadata.unwrap().columns.remove(0).numbers;
    assert_eq!(weights, Some(vec![Some(1.234), Some(20.0), None]));
    request().options(json!({"metadata_sheet": "rats"})).assert_rejected("it has 'counts', 'mice'");
}

#[test]
fn workbook_error_reports_sheet_row_and_column() {
    let workbook = build_workbook([
        ("empty", String::new()),
        ("counts", build_sheet_xml(&TABLE.replace('7', "x"))),
    ]);
    upload_table(workbook).assert_rejected("line 5, column 4: 'x' is not a number");
}

#[test]
fn cell_at_maximum_position_does_not_allocate_full_sheet() {
    let last_cell_row = r#"<row r="1048576"><c r="XFD1048576"><v>1</v></c></row>"#;
    let workbook = build_workbook([
        ("counts", build_sheet_xml(TABLE) + last_cell_row),
        ("empty", String::new()),
    ]);
    upload_table(workbook).assert_rejected("line 1048576");
}
