//! Lineages, and the tree that is built from them.

use phylocast_core::io::newick;

use super::{TABLE, TREE, build_expected_table, build_qza, get_notice_message, upload_table};

const EXPECTED_LINEAGES: [&str; 3] = ["B;X", "B;X", "B"];

#[test]
fn parses_all_taxonomy_formats_identically() {
    let qiime2 =
        "Feature ID\tTaxon\tConfidence\nf3\tB; __\t0.9\nf1\tB; X\t1\nf2\tB;X\t1\nf9\tA\t1\n";
    let files: [Vec<u8>; 5] = [
        qiime2.into(),
        build_qza("FeatureData[Taxonomy]", "taxonomy.tsv", qiime2.as_bytes()),
        "OTU\tSize\tTaxonomy\nf1\t9\tB(100);\"X\"(98);\nf2\t9\t\"B(100);X(99);\"\nf3\t5\tB(100);unclassified(100);\n".into(),
        "\"\",\"Kingdom\",\"Phylum\"\n\"f1\",\"B\",\"X\"\n\"f2\",\"B\",\"X\"\n\"f3\",\"B\",NA\n".into(),
        "f1\tB; X\nf2\tB; X\nf3\tB\n".into(),
    ];
    for file in files {
        assert_eq!(upload_table(TABLE).taxonomy(file).build().lineages.unwrap(), EXPECTED_LINEAGES);
    }
}

#[test]
fn detects_taxonomy_column_with_empty_first_cell() {
    for heading in ["taxonomy", "Consensus Lineage", "assignment"] {
        let text = format!(
            "# Constructed from biom file\n#OTU ID\ts1\ts2\ts3\t{heading}\n\
             f1\t10.0\t0.0\t1200.0\t\nf2\t5.0\t7.0\t0.0\tk__B; p__X; c__\nf3\t0.0\t3.0\t2.0\n"
        );
        let dataset = upload_table(text).build();
        assert_eq!(dataset.table, build_expected_table());
        assert_eq!(dataset.lineages.unwrap(), ["", "k__B;p__X", ""]);
    }
}

#[test]
fn builds_tree_from_lineages_with_notice_if_none_is_uploaded() {
    let taxonomy = "id\tTaxon\nf1\tB;X\nf2\tB;X\nf3\tB\n";
    let without_tree = upload_table(TABLE).taxonomy(taxonomy).build();
    assert!(
        get_notice_message(&without_tree, "tree_from_taxonomy").contains("built from the taxonomy")
    );
    assert_eq!(without_tree.summarize().tree.unwrap().format, "taxonomy");
    assert_eq!(newick::format_tree(&without_tree.tree.unwrap()), "(((f1:1,f2:1)X:1,f3:2)B:1);");
    let with_tree = upload_table(TABLE).taxonomy(taxonomy).tree(TREE).build();
    assert_eq!(newick::format_tree(&with_tree.tree.unwrap()), TREE);
    assert!(upload_table(TABLE).build().tree.is_none());
}

#[test]
fn rejects_mismatched_taxonomy() {
    upload_table(TABLE)
        .taxonomy("id\tTaxon\ng1\tB\n")
        .assert_rejected("taxonomy: no feature of the table");
    upload_table(TABLE)
        .taxonomy("id\tTaxon\nf1\tB\nf1\tA\n")
        .assert_rejected("line 3, column 1: 'f1' has two");
    upload_table(TABLE).taxonomy("id\tage\nf1\t4\n").assert_rejected("no column contains lineages");
    let partial = upload_table(TABLE).taxonomy("id\tTaxon\nf1\tB\n").build();
    assert!(get_notice_message(&partial, "features_without_taxonomy").ends_with("2 ('f2', 'f3')"));
}

#[test]
fn reads_sintax_lineages_above_the_cutoff() {
    let text = "f1\t\t\t\n\
        f2;size=9;\td:Bacteria(1.00),p:\"Bacillota\"(0.90),g:Dorea(0.40)\t+\td:Bacteria,p:\"Bacillota\"\n\
        f3\td:Archaea(0.30)\t-\t\n";
    let lineages = upload_table(TABLE).taxonomy(text).build().lineages.unwrap();
    assert_eq!(lineages, ["", "d__Bacteria;p__Bacillota", ""]);
    for text in
        ["f1\td:Bacteria(1.00),s:Strain A,B(0.40)\t+\n", "id\tTaxon\nf1\td:Bacteria,s:Strain A,B\n"]
    {
        let lineages = upload_table(TABLE).taxonomy(text).build().lineages.unwrap();
        assert_eq!(lineages[0], "d__Bacteria;s__Strain A,B");
    }
}
