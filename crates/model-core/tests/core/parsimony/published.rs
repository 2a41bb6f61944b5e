//! Published matrices and figures.

use phylocast_core::Progress;
use phylocast_core::metrics::ranking::compute_auc;
use phylocast_core::parsimony::SearchRequest;
use phylocast_core::parsimony::formats;
use phylocast_core::parsimony::matrix::CharacterMatrix;
use phylocast_core::parsimony::screening::{
    Classifier, CrossValidation, Descriptor, ScreenRequest, SweepRequest, TrainRequest,
    label_characters, run_delta_sweep, screen_characters, train_screener,
};

use super::{build_exact_request, run_search};
use crate::support::get_test_data_path;

fn load_matrix(name: &str) -> CharacterMatrix {
    let bytes = std::fs::read(get_test_data_path(&format!("characters/{name}"))).unwrap();
    formats::read_matrix(&bytes, &mut Vec::new()).unwrap_or_else(|error| panic!("{name}: {error}"))
}

#[test]
#[ignore = "needs PHYLOCAST_TEST_DATA"]
fn delta_sweep_reproduces_table_4() {
    let request = SweepRequest { deltas: None, tree_search: build_exact_request() };
    let rows =
        run_delta_sweep(&load_matrix("scripts.nex"), &request, &Progress::default()).unwrap().rows;
    let actual = rows.iter().map(|row| {
        let consistency_per_mille =
            (row.fit.indices.consistency_index.unwrap() * 1000.0).round() as u32;
        (row.n_characters, row.fit.length, row.n_trees, consistency_per_mille)
    });
    let expected = [
        (32, 32, 1, 1000),
        (60, 86, 2, 698),
        (78, 140, 3, 557),
        (88, 181, 2, 486),
        (95, 217, 3, 438),
        (97, 229, 2, 424),
    ];
    assert_eq!(actual.collect::<Vec<_>>(), expected);
    assert!(rows.iter().all(|row| row.all_trees_listed));
    assert!(rows.iter().map(|row| row.n_characters_by_tree[1]).eq([31, 59, 78, 89, 96, 97]));
}

#[test]
#[ignore = "needs PHYLOCAST_TEST_DATA"]
fn heuristic_search_reaches_reference_lengths() {
    let table = std::fs::read_to_string(get_test_data_path("expected/parsimony.tsv")).unwrap();
    assert_eq!(table.lines().count(), 15);
    for line in table.lines().skip(1) {
        let (name, numbers) = line.split_once('\t').unwrap();
        let numbers: Vec<usize> = numbers.split('\t').map(|n| n.parse().unwrap()).collect();
        let matrix = load_matrix(name);
        assert_eq!([matrix.taxon_count(), matrix.character_count()], numbers[..2], "{name}");
        let length = run_search(&matrix, &SearchRequest::default()).fit.length;
        assert!(length <= numbers[2] as u64, "{name}: {length}");
    }
}

#[test]
#[ignore = "needs PHYLOCAST_TEST_DATA"]
fn parses_every_published_matrix() {
    for directory in ["morphology", "other"] {
        let entries = std::fs::read_dir(get_test_data_path(&format!("characters/{directory}")));
        for entry in entries.unwrap() {
            let name = entry.unwrap().file_name().into_string().unwrap();
            assert!(load_matrix(&format!("{directory}/{name}")).character_count() > 10, "{name}");
        }
    }
}

#[test]
#[ignore = "needs PHYLOCAST_TEST_DATA"]
fn parses_sample_files_of_each_format() {
    for (name, expected_dimensions) in [
        ("Kitchen-Semitic-Multistate.nex", (25, 95)),
        ("cynmix.nex", (32, 3246)),
        ("drav.nex", (20, 877)),
        ("iqtree_example.phy", (17, 1998)),
        ("primates.dna", (14, 232)),
        ("primates.nex", (12, 898)),
        ("tnt-matrix.tnt", (35, 95)),
    ] {
        let matrix = load_matrix(&format!("other/{name}"));
        assert_eq!((matrix.taxon_count(), matrix.character_count()), expected_dimensions, "{name}");
    }
    let [csv, nexus] = ["other/mites.csv", "other/mites.nex"]
        .map(|name| run_search(&load_matrix(name), &build_exact_request()));
    assert_eq!((csv.fit, csv.trees), (nexus.fit, nexus.trees));
}

#[test]
#[ignore = "needs PHYLOCAST_TEST_DATA"]
fn published_screeners_reach_min_auc_and_default_generalises() {
    let scripts = load_matrix("scripts.nex");
    let languages = load_matrix("languages.nex");
    let progress = Progress::default();
    let validation = Some(CrossValidation { folds: vec![4], repeats: 5 });
    for description in [Descriptor::Ds1, Descriptor::Ds2, Descriptor::Ds3] {
        for classifier in [Classifier::Network, Classifier::Svm, Classifier::Forest] {
            let validation = validation.clone();
            let request =
                TrainRequest { description, classifier, validation, ..Default::default() };
            let auc = train_screener(&[&scripts], &request, &progress).unwrap().report.validation
                [0]
            .auc
            .mean;
            assert!(auc >= 0.8, "{description:?}, {classifier:?}: {auc}");
        }
    }
    let request = TrainRequest { validation: None, ..TrainRequest::default() };
    let screener = train_screener(&[&scripts], &request, &progress).unwrap().screener;
    let result =
        screen_characters(&languages, Some(&screener), &ScreenRequest::default(), &progress)
            .unwrap();
    let true_labels = label_characters(&run_search(&languages, &SearchRequest::default()), 1);
    let informative = result.characters.iter().zip(true_labels).filter(|(c, _)| c.informative);
    assert!(
        compute_auc(informative.map(|(c, is_good)| (c.probability.unwrap(), is_good))).unwrap()
            > 0.85
    );
}
