//! Parses public files, and compares the results with those of biom-format and scikit-bio.

use phylocast_core::dataset::{Dataset, File, ReferenceTree, Upload};
use phylocast_core::storage::Stored;

use super::upload_tables;
use crate::support::get_test_data_path;

fn load_file(path: &str) -> File {
    let path = get_test_data_path(path);
    let name = path.file_name().map(|name| name.to_string_lossy().into_owned());
    File { name, bytes: std::fs::read(path).unwrap() }
}

#[test]
#[ignore = "needs PHYLOCAST_TEST_DATA"]
fn assembles_every_task_dataset() {
    let tasks: Vec<_> = std::fs::read_dir(get_test_data_path("tasks")).unwrap().collect();
    assert!(tasks.len() >= 13);
    for task in tasks {
        let task = task.unwrap().file_name().into_string().unwrap();
        let load_part = |name| load_file(&format!("tasks/{task}/{name}"));
        let dataset = crate::support::load_task_dataset(&task);
        let row_count =
            String::from_utf8(load_part("metadata.tsv").bytes).unwrap().lines().count() - 1;
        assert_eq!(dataset.summarize().n_samples, row_count, "{task}");
        let metadata = dataset.metadata.as_ref().unwrap();
        assert!(
            metadata.find_column("outcome").unwrap().cells.iter().all(Option::is_some),
            "{task}"
        );
        let tree = dataset.tree.as_ref().unwrap();
        assert_eq!(tree.tips().count(), dataset.summarize().n_features, "{task}");
        assert_eq!(Dataset::from_bytes(&dataset.to_bytes()).unwrap(), dataset, "{task}");
    }
}

fn load_format_file(path: &str) -> File {
    load_file(&format!("formats/{path}"))
}

fn load_reference_values(name: &str) -> Vec<(String, Vec<f64>)> {
    let text = String::from_utf8(load_file(&format!("expected/{name}")).bytes).unwrap();
    let parse_row = |line: &str| {
        let (path, values) = line.split_once('\t').unwrap();
        (path.into(), values.split('\t').map(|value| value.parse().unwrap()).collect())
    };
    text.lines().skip(1).map(parse_row).collect()
}

/// The sample count, feature count and total reads of each file, computed with awk.
const OTHER_TABLES: &[(&str, [f64; 3])] = &[
    ("classic_tsv/otu_tax_table.txt", [12.0, 99.0, 170226.0]),
    ("dada2/asv_table.csv", [30.0, 4598.0, 4049781.0]),
    ("dada2/seqtab_nochim.csv.gz", [30.0, 4598.0, 4049781.0]),
    ("mothur/mothur_example.shared", [100.0, 100.0, 48953.0]),
    ("kraken/2611_se-ERR5766174-db1.kraken2.report.txt", [1.0, 1.0, 787877.0]),
    ("kraken/2612_pe-ERR5766176-db1.kraken2.report.txt", [1.0, 1.0, 627848.0]),
    ("kraken/2612_pe-ERR5766176-db1_S.tsv", [1.0, 1.0, 173.0]),
    ("kraken/sample_output_bracken.report", [1.0, 403.0, 26667003.0]),
    ("kraken/sample_output_species_abundance.txt", [1.0, 175.0, 26240381.0]),
    ("kraken/sample_test.report", [1.0, 403.0, 26667004.0]),
    ("kraken/test_1.kraken2.report.txt", [1.0, 1.0, 100.0]),
    ("metaphlan/ERR7569997.txt", [1.0, 226.0, 100.0]),
    (
        "metaphlan/MOCK_001_Illumina_Hiseq_3000_se_metaphlan3-db.metaphlan3_profile.txt",
        [1.0, 48.0, 100.0],
    ),
    ("metaphlan/merged_abundance_table.txt", [6.0, 16.0, 600.0]),
];
const REJECTED_TABLES: [(&str, &str); 2] = [
    ("biom_hdf5/empty.biom", "the table is empty"),
    ("metaphlan/MOCK_001_Minion_R9_se_metaphlan3-db.metaphlan3_profile.txt", "nothing in the"),
];
/// Each file's `ntax`, and the `tree_index` to use if it has several trees.
const NEXUS_TREES: [(&str, usize, Option<usize>); 5] = [
    ("nexus_trees/Gq_nxs.tre", 12, None),
    ("nexus_trees/beast_mcc.tree", 15, None),
    ("nexus_trees/journal.pone.0091722.s002.NEX.con.tre", 40, None),
    ("nexus_trees/mtCDNA_timetree.nex", 7, None),
    ("nexus_trees/woodmouse.mrbayes.nex.run1.t", 15, Some(1000)),
];
/// A table, with its tree, metadata and taxonomy.
const STUDIES: [[&str; 4]; 7] = [
    ["biom_hdf5/crawford.biom", "biom_hdf5/crawford.tre", "biom_hdf5/crawford.group.tsv", ""],
    ["dada2/asv_table.csv", "", "dada2/sample_data.csv", ""],
    ["dada2/seqtab_nochim.csv.gz", "", "dada2/sample_data.csv", ""],
    ["large/table.qza", "large/insertion-tree.qza", "large/metadata.tsv", ""],
    [
        "mothur/mothur_example.shared",
        "",
        "mothur/mothur_example.design",
        "mothur/mothur_example.cons.taxonomy",
    ],
    [
        "qiime2/table.qza",
        "qiime2/rooted-tree.qza",
        "qiime2/sample-metadata.tsv",
        "qiime2/taxonomy.qza",
    ],
    ["qiime2/table.qza", "newick/qiime2_fasttree_rooted.nwk", "qiime2/sample_metadata.tsv", ""],
];

fn list_expected_tables() -> Vec<(String, Vec<f64>)> {
    let others = OTHER_TABLES.iter().map(|(path, sizes)| (path.to_string(), sizes.to_vec()));
    load_reference_values("format-tables.tsv").into_iter().chain(others).collect()
}

#[test]
#[ignore = "needs PHYLOCAST_TEST_DATA"]
fn tables_match_reference_sizes_and_totals() {
    for (path, expected) in list_expected_tables().into_iter().filter(|(_, sizes)| sizes[0] > 0.0) {
        let summary = upload_tables([load_format_file(&path)])
            .try_build()
            .unwrap_or_else(|e| panic!("{path}: {e}"))
            .summarize();
        assert_eq!([summary.n_samples as f64, summary.n_features as f64], expected[..2], "{path}");
        let total = summary.table.total + summary.table.unassigned_total;
        assert!((total - expected[2]).abs() < 0.01, "{path}: {total}");
    }
    for (path, expected_message) in REJECTED_TABLES {
        upload_tables([load_format_file(path)]).assert_rejected(expected_message);
    }
}

#[test]
#[ignore = "needs PHYLOCAST_TEST_DATA"]
fn trees_match_reference_tip_counts_and_lengths() {
    let read_tree = |path: &str, index| {
        ReferenceTree::from_file(&load_format_file(path), index)
            .unwrap_or_else(|e| panic!("{path}: {e}"))
            .tree
    };
    for (path, expected) in load_reference_values("format-trees.tsv") {
        let tree = read_tree(&path, None);
        assert_eq!(tree.tips().count() as f64, expected[0], "{path}");
        assert!((tree.total_length() / expected[1] - 1.0).abs() < 1e-6, "{path}");
    }
    for (path, tip_count, index) in NEXUS_TREES {
        let tree = read_tree(path, index);
        let named_tips = tree.tips().filter(|&tip| tree.label(tip).parse::<u32>().is_err());
        assert_eq!(named_tips.count(), tip_count, "{path}");
    }
    assert!(ReferenceTree::from_file(&load_format_file(NEXUS_TREES[4].0), None).is_err());
}

#[test]
#[ignore = "needs PHYLOCAST_TEST_DATA"]
fn joins_table_tree_metadata_and_taxonomy_of_each_study() {
    for [table, tree, metadata, taxonomy] in STUDIES {
        let load_part = |path: &str| (!path.is_empty()).then(|| load_format_file(path));
        let tree = load_part(tree);
        let metadata = load_part(metadata);
        let taxonomy = load_part(taxonomy);
        let has_taxonomy = taxonomy.is_some();
        let upload =
            Upload { tree, metadata, taxonomy, ..upload_tables([load_format_file(table)]).0 };
        let summary =
            Dataset::from_upload(upload).unwrap_or_else(|e| panic!("{table}: {e}")).summarize();
        assert_eq!(
            summary.metadata.unwrap().overlap.n_samples_matched,
            summary.n_samples,
            "{table}"
        );
        assert!(summary.tree.is_none_or(|tree| tree.n_features_off_tree == 0), "{table}");
        let named_feature_count = summary.taxonomy.map_or(0, |taxonomy| taxonomy.n_features_named);
        assert!(!has_taxonomy || named_feature_count > summary.n_features * 9 / 10, "{table}");
    }
}

#[test]
#[ignore = "needs PHYLOCAST_TEST_DATA"]
fn covers_every_format_file() {
    let listed = list_expected_tables()
        .into_iter()
        .chain(load_reference_values("format-trees.tsv"))
        .map(|row| row.0);
    let others = [
        &REJECTED_TABLES.map(|row| row.0)[..],
        &NEXUS_TREES.map(|row| row.0),
        STUDIES.as_flattened(),
    ];
    let tested_paths: Vec<String> =
        listed.chain(others.concat().into_iter().map(String::from)).collect();
    for directory in std::fs::read_dir(get_test_data_path("formats")).unwrap() {
        for entry in std::fs::read_dir(directory.unwrap().path()).unwrap() {
            let path = entry.unwrap().path();
            assert!(
                tested_paths
                    .iter()
                    .any(|tested_path| !tested_path.is_empty() && path.ends_with(tested_path)),
                "{path:?}"
            );
        }
    }
}
