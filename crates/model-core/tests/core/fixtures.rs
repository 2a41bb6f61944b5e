//! Simulated cohorts and training helpers.

use phylocast_core::data::metadata::Column;
use phylocast_core::dataset::Dataset;
use phylocast_core::model::{Model, Prediction, Sample};
use phylocast_core::numeric::random::Seed;
use phylocast_core::numeric::sparse::SparseRows;
use phylocast_core::simulate::{Community, export_files};
use phylocast_core::training::{ExternalValidationPlan, TrainingOutput, TrainingPlan};
use phylocast_core::{Progress, Result};
use serde_json::{Value, json};

const FOREST_KINDS: [&str; 4] = ["pirf", "one_cluster_forest", "random_forest", "paam_rf"];

/// The metadata has `diagnosis` and `marker`, which depend on one clade's abundance, and `age` and
/// `sex`.
pub fn simulate_cohort(sample_count: usize, seed: u64) -> Dataset {
    Community::generate_random(60, Seed(1)).simulate_cohort(sample_count, Seed(seed)).unwrap()
}

/// Settings for every method, reduced so that tests run quickly.
pub fn list_test_methods() -> Vec<Value> {
    let forests = FOREST_KINDS.iter().map(|kind| json!({"kind": kind, "trees": 60}));
    let other_methods = [
        json!({"kind": "auto", "trees": 30}),
        json!({"kind": "mkmr"}),
        json!({"kind": "ridge", "transform": "square_root", "inputs": "clades"}),
        json!({"kind": "lasso", "inputs": "clades"}),
        json!({"kind": "elastic_net", "alpha": 0.5, "transform": "square_root"}),
        json!({"kind": "gradient_boosting", "learning_rate": 0.2, "max_rounds": 60, "column_share": 0.4}),
        json!({"kind": "neural_network", "hidden": [16, 8], "learning_rate": 0.003, "max_epochs": 40, "inputs": "clades", "transform": "square_root"}),
        json!({"kind": "svm", "transform": "none", "inputs": "clades"}),
    ];
    forests.chain(other_methods).collect()
}

/// Forty subjects, each with three identical consecutive samples. The outcome `y` is independent of
/// the abundances.
pub fn simulate_triplicate_cohort() -> Dataset {
    let mut dataset = simulate_cohort(120, 1);
    let rows = (0..120).map(|i| dataset.table.abundances.row(i / 3).entries());
    dataset.table.abundances = SparseRows::from_rows(dataset.table.feature_ids.len(), rows);
    with_column(&dataset, "y", |i| ["a", "b"][i / 3 % 2].into())
}

/// Serialises and re-parses `dataset` with the additional metadata column `name`.
pub fn with_column(
    dataset: &Dataset,
    name: &str,
    mut get_cell: impl FnMut(usize) -> String,
) -> Dataset {
    let mut dataset = dataset.clone();
    let cells = (0..dataset.table.sample_ids.len()).map(|row| Some(get_cell(row))).collect();
    dataset.metadata.as_mut().unwrap().columns.push(Column {
        name: name.into(),
        cells,
        numbers: None,
    });
    let [table, tree, metadata] =
        export_files(&dataset).unwrap().map(|file| String::from_utf8(file.2).unwrap());
    // Remove the `#q2` type directive, so that the new column's type is inferred from its values.
    let metadata: String =
        metadata.split_inclusive('\n').filter(|line| !line.starts_with("#q2")).collect();
    let upload = json!({"table": table, "tree": tree, "metadata": metadata});
    Dataset::from_json(serde_json::from_value(upload).unwrap()).unwrap()
}

/// Trains a small PIRF on `diagnosis`. `overrides` replaces top-level settings.
pub fn try_run_training(dataset: &Dataset, overrides: Value) -> Result<TrainingOutput> {
    let mut settings = json!({"outcome": "diagnosis", "method": list_test_methods()[0]});
    settings.as_object_mut().unwrap().extend(overrides.as_object().unwrap().clone());
    TrainingPlan::new(dataset, &serde_json::from_value(settings).unwrap())?
        .run(&Progress::default())
}

#[track_caller]
pub fn run_training(dataset: &Dataset, overrides: Value) -> TrainingOutput {
    try_run_training(dataset, overrides).unwrap()
}

#[track_caller]
pub fn assert_training_rejected(dataset: &Dataset, overrides: Value, expected_message: &str) {
    let error = try_run_training(dataset, overrides).err().expect("it was accepted").to_string();
    assert!(error.contains(expected_message), "no {expected_message:?} in {error:?}");
}

pub fn get_metric_mean(trained: &TrainingOutput, name: &str) -> f64 {
    trained.report.validation.performance.metrics[name].mean.unwrap()
}

/// Trains a model on `dataset` without validation.
#[track_caller]
pub fn fit_model(dataset: &Dataset, mut overrides: Value) -> Model {
    overrides["validation"] = Value::Null;
    run_training(dataset, overrides).model
}

/// Validates `model` on the external `dataset`, and returns the report as JSON.
pub fn run_external_validation(model: &Model, dataset: &Dataset, settings: Value) -> Result<Value> {
    let settings = serde_json::from_value(settings).unwrap();
    let plan = ExternalValidationPlan::new(model, dataset, &settings, None)?;
    Ok(json!(plan.run(&Progress::default())?))
}

/// The number at a JSON pointer.
#[track_caller]
pub fn get_json_number(value: &Value, pointer: &str) -> f64 {
    value.pointer(pointer).and_then(Value::as_f64).unwrap_or_else(|| panic!("no {pointer}"))
}

pub fn get_column_values(dataset: &Dataset, column: &str) -> Vec<String> {
    let column = dataset.metadata.as_ref().unwrap().find_column(column).unwrap();
    column.cells.iter().flatten().cloned().collect()
}

/// Adds `grade` (`marker` binned into three classes) and `count` (a non-negative integer that
/// increases with `marker`).
pub fn with_grade_and_count(dataset: &Dataset) -> Dataset {
    let marker: Vec<f64> =
        get_column_values(dataset, "marker").iter().map(|x| x.parse().unwrap()).collect();
    let compute_grade = |i: usize| {
        ["low", "middle", "high"][usize::from(marker[i] > 45.0) + usize::from(marker[i] > 55.0)]
            .into()
    };
    let compute_count = |i: usize| ((marker[i] - 40.0) / 4.0).max(0.0).round().to_string();
    with_column(&with_column(dataset, "grade", compute_grade), "count", compute_count)
}

pub fn has_notice(trained: &TrainingOutput, code: &str) -> bool {
    trained.report.validation.notices.iter().any(|notice| notice.code.to_string() == code)
}

pub fn get_sample(dataset: &Dataset, row: usize) -> Sample<'_> {
    Sample::from_table(&dataset.table, dataset.metadata.as_ref(), row)
}

/// Returns the predicted probabilities or value. Panics if `sample` is rejected.
#[track_caller]
pub fn predict_scores(model: &Model, sample: &Sample) -> Vec<f64> {
    let Prediction { answer, reason, .. } = model.predict(sample);
    assert_eq!(reason, None);
    answer
        .probabilities
        .into_iter()
        .flat_map(|probabilities| probabilities.into_values())
        .chain(answer.value)
        .collect()
}

#[track_caller]
pub fn assert_close(actual: &[f64], expected: &[f64], tolerance: f64) {
    let is_close = actual.iter().zip(expected).all(|(a, b)| (a - b).abs() <= tolerance);
    assert!(is_close && actual.len() == expected.len(), "{actual:?} is not {expected:?}");
}
