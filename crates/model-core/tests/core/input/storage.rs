//! The stored forms of data sets and reference trees.

use phylocast_core::dataset::{Dataset, File, ReferenceTree};
use phylocast_core::numeric::sparse::SparseRows;
use phylocast_core::storage::Stored;
use serde_json::{Value, json};

use super::profiles::KRAKEN_REPORT;
use super::{TABLE, TREE, upload_table};

/// The `content` and `summary` columns of two data sets that release 0.1.0 stored.
const VERSION_1_DATASETS: [(&[u8], &str); 2] = [
    (include_bytes!("fixtures/v1-phylogeny.pcds"), include_str!("fixtures/v1-phylogeny.json")),
    (include_bytes!("fixtures/v1-profile.pcds"), include_str!("fixtures/v1-profile.json")),
];

fn build_complete_dataset() -> Dataset {
    upload_table(format!("{TABLE}Unassigned\t1\t0\t0\n"))
        .tree(TREE)
        .taxonomy("id\tTaxon\nf1\tB;X\n")
        .metadata("id\tx\tage\ns1\tAA\t4\ns2\tAa\t5\n")
        .options(json!({"label_case": "distinct", "rooting": "outgroup", "outgroup": "f3"}))
        .build()
}

#[test]
fn version_1_dataset_has_the_summary_that_was_stored_with_it() {
    for (bytes, summary) in VERSION_1_DATASETS {
        let dataset = Dataset::from_bytes(bytes).unwrap();
        let expected: Value = serde_json::from_str(summary).unwrap();
        let actual = serde_json::to_string(&dataset.summarize()).unwrap();
        assert_eq!(serde_json::from_str::<Value>(&actual).unwrap(), expected);
        assert_eq!(Dataset::from_bytes(&dataset.to_bytes()).unwrap(), dataset);
    }
}

#[test]
fn dataset_round_trips_with_profiles_and_provenance() {
    for dataset in [build_complete_dataset(), upload_table(KRAKEN_REPORT).build()] {
        assert!(dataset.profiles.is_some());
        assert_eq!(Dataset::from_bytes(&dataset.to_bytes()).unwrap(), dataset);
    }
}

#[test]
fn rejects_stored_dataset_with_inconsistent_parts() {
    let assert_rejected = |mutate: fn(&mut Dataset), expected_message: &str| {
        let mut dataset = build_complete_dataset();
        mutate(&mut dataset);
        let error = Dataset::from_bytes(&dataset.to_bytes()).unwrap_err();
        assert!(error.cause.contains(expected_message), "{error}");
    };
    assert_rejected(|dataset| dataset.table.feature_ids.truncate(2), "3 samples by 2 features");
    assert_rejected(|dataset| dataset.table.unassigned[1] = f64::NAN, "'s2' has an unsorted");
    assert_rejected(|dataset| dataset.table.sample_ids[0] = "s2".into(), "'s2' appears twice");
    assert_rejected(|dataset| dataset.table.feature_ids[0] = "x".into(), "not distinct features");
    assert_rejected(|dataset| dataset.lineages = Some(Vec::new()), "number of lineages");
    assert_rejected(
        |dataset| dataset.table.abundances = SparseRows::from_rows(3, [[(0, 0.0)]; 3]),
        "a sample with no abundance",
    );
    assert_rejected(
        |dataset| dataset.metadata.as_mut().unwrap().columns[0].cells.clear(),
        "one row for each sample",
    );
}

#[test]
fn corrupt_dataset_is_rejected_or_usable() {
    let [(version_1_bytes, _), _] = VERSION_1_DATASETS;
    for bytes in [version_1_bytes, &build_complete_dataset().to_bytes()] {
        for index in 0..bytes.len() {
            assert!(Dataset::from_bytes(&bytes[..index]).is_err());
            let mut corrupt_bytes = bytes.to_vec();
            corrupt_bytes[index] ^= 3;
            if let Ok(dataset) = Dataset::from_bytes(&corrupt_bytes) {
                assert_eq!(dataset.select_samples(&[0]).unwrap().summarize().n_samples, 1);
            }
        }
    }
}

#[test]
fn reference_tree_stores_notice_codes_as_text_and_validates_nodes() {
    let tree = ReferenceTree::from_file(&File::unnamed("((a,b),c);"), None).unwrap();
    let mut bytes = tree.to_bytes();
    assert!(memchr::memmem::find(&bytes, b"no_branch_lengths").is_some());
    assert_eq!(ReferenceTree::from_bytes(&bytes).unwrap(), tree);
    // After the header and the node count: the parent of node 1.
    bytes[7] = 9;
    assert!(ReferenceTree::from_bytes(&bytes).unwrap_err().cause.contains("tree nodes"));
}
