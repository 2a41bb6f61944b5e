//! Training, validation and serving apply one rule of quality control.

use phylocast_core::dataset::Dataset;
use phylocast_core::numeric::sparse::SparseRows;
use serde_json::{Value, json};

use crate::fixtures::{
    assert_training_rejected, fit_model, get_sample, has_notice, run_training, simulate_cohort,
    with_column,
};

/// The outcome `y` is independent of the profiles, but the first `failed_count` cases are failed
/// libraries of five reads.
fn simulate_failed_libraries(failed_count: usize) -> Dataset {
    let mut dataset = simulate_cohort(80, 1);
    let rows = dataset.table.abundances.rows().enumerate().map(|(row, sample)| {
        match row % 2 == 1 && row / 2 < failed_count {
            true => vec![(row as u32 % 20, 3.0), (20 + row as u32 / 2, 2.0)],
            false => sample.entries().collect(),
        }
    });
    dataset.table.abundances = SparseRows::from_rows(dataset.table.feature_ids.len(), rows);
    with_column(&dataset, "y", |row| ["control", "case"][row % 2].into())
}

/// A cohort of 60 with the outcome `y` and the feature `marker_off_tree`, whose read count is a
/// function of the row and its depth.
fn simulate_feature_off_tree(get_read_count: impl Fn(usize, f64) -> f64) -> Dataset {
    let mut dataset = simulate_cohort(60, 1);
    let marker = dataset.table.feature_ids.len() as u32;
    let rows = dataset.table.abundances.rows().enumerate().map(|(row, sample)| {
        sample.entries().chain([(marker, get_read_count(row, sample.values.iter().sum()))])
    });
    dataset.table.abundances = SparseRows::from_rows(marker as usize + 1, rows);
    dataset.table.feature_ids.push("marker_off_tree".into());
    dataset.lineages = None;
    with_column(&dataset, "y", |row| ["control", "case"][row % 2].into())
}

#[test]
fn refused_samples_are_neither_trained_on_nor_scored() {
    let settings = json!({"outcome": "y", "method": {"kind": "random_forest", "trees": 40}});
    let trained = run_training(&simulate_failed_libraries(25), settings);
    assert_eq!(trained.description.n_samples, 55);
    let report = json!(trained.report);
    assert_eq!(report["predictions"].as_array().unwrap().len(), 80);
    assert_eq!(
        report["refusals_by_class"],
        json!({
            "case": {"n_predictions": 40, "n_would_be_refused": 25},
            "control": {"n_predictions": 40, "n_would_be_refused": 0},
        })
    );
    let scored_cases = &trained.report.validation.performance.confusion_matrix["case"];
    assert_eq!(scored_cases.values().sum::<usize>(), 15);
    for code in ["refused_samples", "unfamiliar_samples", "no_better_than_chance"] {
        assert!(has_notice(&trained, code), "{code}");
    }
}

#[test]
fn training_is_rejected_if_quality_control_leaves_one_class() {
    let settings = json!({"outcome": "y", "method": {"kind": "ridge"}});
    assert_training_rejected(&simulate_failed_libraries(40), settings, "has 5 reads");
}

#[test]
fn compared_methods_are_scored_on_the_same_samples() {
    // Most reads of the first 6 samples are off the tree, so only `paam_rf` refuses them.
    let dataset = simulate_feature_off_tree(|row, depth| if row < 6 { 2.0 * depth } else { 0.0 });
    let ridge = json!({"kind": "ridge"});
    let forest = json!({"kind": "paam_rf", "trees": 10});
    let [ridge_first, forest_first] =
        [[&ridge, &forest], [&forest, &ridge]].map(|[first, second]| {
            let settings = json!({"outcome": "y", "method": first, "compare_with": [second]});
            json!(run_training(&dataset, settings).report)
        });
    assert_eq!(ridge_first["n_would_be_refused"], 0);
    assert_eq!(forest_first["n_would_be_refused"], 6);
    let get_metrics =
        |report: &Value, index: usize| report["comparison"]["methods"][index]["metrics"].clone();
    assert_eq!(get_metrics(&ridge_first, 0), get_metrics(&forest_first, 1));
    assert_eq!(get_metrics(&ridge_first, 1), forest_first["metrics"]);
    assert_ne!(get_metrics(&ridge_first, 0), ridge_first["metrics"]);
}

#[test]
fn auto_retains_features_that_are_off_the_tree() {
    let dataset = simulate_feature_off_tree(|row, _| (row % 2 * 8) as f64);
    let model =
        fit_model(&dataset, json!({"outcome": "y", "method": {"kind": "auto", "trees": 30}}));
    let explanation = model.explain(&get_sample(&dataset, 1), 1).explanation.unwrap();
    assert_eq!(explanation.features[0].name.id, "marker_off_tree");
    assert!(!explanation.branches.is_empty());
}

#[test]
fn ordinary_samples_are_not_foreign_to_a_small_panel() {
    let dataset = simulate_cohort(80, 1);
    let panel = &dataset.table.feature_ids[..12];
    let settings = json!({"features": panel, "min_depth": 1, "method": {"kind": "ridge"}});
    let report = run_training(&dataset, settings).report;
    let refused_count = report.validation.held_out.n_would_be_refused;
    assert!(refused_count <= 2, "{refused_count} of 80");
}
