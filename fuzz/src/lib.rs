//! Shared code of the fuzz targets. Any input may be rejected; accepted input must satisfy the
//! invariants.

use std::collections::HashSet;
use std::io::{Cursor, Write, sink};

use phylocast_core::dataset::{Dataset, File, ReferenceTree, Rooting, Upload, write};
use phylocast_core::io::newick;
use phylocast_core::parsimony::formats;
use phylocast_core::storage::Stored;

const TABLE: &str = "OTU\ts1\ts2\ts3\nf1\t1\t0\t2\nf2\t3\t4\t5\n";

fn check_upload(upload: Upload) {
    // A single thread keeps coverage deterministic. Only the first call builds the pool.
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().ok();
    let Ok(dataset) = Dataset::from_upload(upload) else { return };
    let table = &dataset.table;
    for ids in [&table.sample_ids, &table.feature_ids] {
        assert_eq!(ids.iter().collect::<HashSet<_>>().len(), ids.len());
    }
    assert_eq!(table.abundances.row_count(), table.sample_ids.len());
    for row in table.abundances.rows() {
        assert!(row.columns.is_sorted_by(|left, right| left < right));
        assert!((*row.columns.last().unwrap() as usize) < table.feature_ids.len());
        assert!(row.values.iter().all(|value| value.is_finite() && *value > 0.0));
    }
    assert!(table.unassigned.iter().all(|reads| reads.is_finite() && *reads >= 0.0));
    assert!(Dataset::from_bytes(&dataset.to_bytes()).unwrap() == dataset);
    write::write_table_tsv(&dataset, &mut sink()).unwrap();
    dataset.metadata.inspect(|metadata| write::write_metadata_tsv(metadata, &mut sink()).unwrap());
}

fn build_upload(bytes: &[u8]) -> Upload {
    Upload { tables: vec![File::unnamed(bytes)], ..Upload::default() }
}

/// `prefix` restricts the fuzzer to one format.
pub fn fuzz_table(prefix: &[u8], bytes: &[u8]) {
    check_upload(build_upload(&[prefix, bytes].concat()));
}

pub fn fuzz_metadata(bytes: &[u8]) {
    check_upload(Upload { metadata: Some(File::unnamed(bytes)), ..build_upload(TABLE.as_bytes()) });
}

pub fn fuzz_taxonomy(bytes: &[u8]) {
    check_upload(Upload { taxonomy: Some(File::unnamed(bytes)), ..build_upload(TABLE.as_bytes()) });
}

pub fn fuzz_tree(prefix: &[u8], bytes: &[u8]) {
    let mut upload = build_upload(TABLE.as_bytes());
    upload.options.rooting = Rooting::Midpoint;
    let Ok(reference) = ReferenceTree::from_file(&File::unnamed([prefix, bytes].concat()), Some(0))
    else {
        return;
    };
    let round_tripped =
        newick::read_tree(&newick::format_tree(&reference.tree), None, &mut Vec::new()).unwrap();
    assert_eq!(round_tripped.node_count(), reference.tree.node_count());
    check_upload(Upload { reference_tree: Some(reference), ..upload });
}

/// Wraps a fuzzed sheet in a valid workbook, because a fuzzed archive rarely passes its checksums.
pub fn fuzz_worksheet(cells: &[u8]) {
    let build_relationships = |kind: &str, target: &str| {
        let kind =
            format!("http://schemas.openxmlformats.org/officeDocument/2006/relationships/{kind}");
        format!(
            r#"<Relationships><Relationship Id="a" Type="{kind}" Target="{target}"/></Relationships>"#
        )
    };
    let workbook =
        r#"<workbook><sheets><sheet name="a" sheetId="1" r:id="a"/></sheets></workbook>"#;
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in [
        ("[Content_Types].xml", &b"<Types/>"[..]),
        ("_rels/.rels", build_relationships("officeDocument", "xl/workbook.xml").as_bytes()),
        ("xl/workbook.xml", workbook.as_bytes()),
        (
            "xl/_rels/workbook.xml.rels",
            build_relationships("worksheet", "worksheets/a.xml").as_bytes(),
        ),
        ("xl/worksheets/a.xml", &[b"<worksheet><sheetData>", cells, b"</sheetData>"].concat()),
    ] {
        let options = zip::write::SimpleFileOptions::default();
        archive
            .start_file(name, options.compression_method(zip::CompressionMethod::Stored))
            .unwrap();
        archive.write_all(bytes).unwrap();
    }
    fuzz_table(b"", &archive.finish().unwrap().into_inner());
}

pub fn fuzz_character_matrix(bytes: &[u8]) {
    formats::read_matrix(bytes, &mut Vec::new()).ok();
}
