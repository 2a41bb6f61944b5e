//! The public example files for joins, taxonomies, trees and character matrices.

use phylocast_core::io::newick;
use phylocast_core::parsimony::formats::{MatrixFormat, read_matrix, write_matrix};

use super::joins::concat_cells;
use super::upload_table;
use crate::support::get_test_data_path;

fn read_case_file(case: &str, name: &str) -> Vec<u8> {
    std::fs::read(get_test_data_path(&format!("cases/{case}/{name}"))).unwrap()
}

#[test]
#[ignore = "needs PHYLOCAST_TEST_DATA"]
fn joins_example_files() {
    let upload_case = |case| upload_table(read_case_file(case, "table.tsv"));
    let with_metadata = |case, name| upload_case(case).metadata(read_case_file(case, name));
    let dataset = with_metadata("metadata-row-numbers", "metadata.csv").build();
    assert_eq!(concat_cells(&dataset, "dx"), "-ab");
    assert!(dataset.provenance.notices.iter().map(|notice| &notice.items).eq([&["1"], &["4"]]));
    with_metadata("metadata-row-numbers-or-tubes", "metadata.csv").assert_rejected(
        "row numbers) matches 3 of 3 samples, and column 2 ('tube') matches 3; set `sample_id_column`",
    );
    let dataset = with_metadata("r-mangled-sample-ids", "metadata.tsv").build();
    assert_eq!(dataset.table.sample_ids, ["MK-1", "MK-2", "3b", "ctrl4"]);
    assert_eq!(concat_cells(&dataset, "group"), "abab");

    let taxonomy = read_case_file("sintax-taxonomy", "taxonomy.sintax");
    assert_eq!(
        upload_case("sintax-taxonomy").taxonomy(taxonomy).build().lineages.unwrap(),
        [
            "d__Bacteria;p__Bacillota;g__Blautia",
            "d__Bacteria;p__Bacteroidota",
            "d__Bacteria;p__Bacillota;g__Dorea"
        ]
    );
    let tree = read_case_file("tree-edge-numbers", "tree.nwk");
    let tree = upload_case("tree-edge-numbers").tree(tree).build().tree.unwrap();
    assert_eq!(newick::format_tree(&tree), "((A:0.1,B:0.2):0.05,(C:0.3,D:0.1):0.15);");
}

#[test]
#[ignore = "needs PHYLOCAST_TEST_DATA"]
fn parses_example_matrices() {
    for (case, name, expected_rows) in [
        ("matrix-inapplicable-word", "matrix.csv", "0- 0- 10 10 11 11 ?1 ?0"),
        ("matrix-remarks-column", "matrix.csv", "00 01 10 11 11"),
        ("matrix-xlsx", "matrix.xlsx", "000 011 101 110"),
        ("nexus-abbreviated-keyword", "matrix.nex", "000 011 101 110"),
        ("nexus-two-taxa-blocks", "matrix.nex", "000 011 101 110"),
        ("tnt-taxonomy-suffix", "matrix.tnt", "001 011 110 100"),
    ] {
        let matrix = read_matrix(&read_case_file(case, name), &mut Vec::new()).unwrap();
        let fasta = write_matrix(&matrix, MatrixFormat::Fasta).unwrap();
        let rows: Vec<&str> = fasta.lines().skip(1).step_by(2).collect();
        assert_eq!(rows.join(" "), expected_rows, "{case}");
        assert_eq!(matrix.taxa()[..4], ["Aus", "Bus", "Cus", "Dus"], "{case}");
    }
}
