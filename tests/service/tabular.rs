//! Predictions as tables and flat rows, and prediction jobs.

use phylocast_core::simulate::export_files;
use serde_json::{Value, json};

use crate::support::{TestService, expect_number, merge_objects, simulate_cohort, to_json_samples};

#[test]
fn tabular_output_matches_json_and_escapes_formulas() {
    let service = TestService::start();
    let url = format!(
        "{}/predictions",
        service.train_model(&service.upload_dataset(&simulate_cohort(40, 1)), json!({}))
    );
    let sample = to_json_samples(&simulate_cohort(1, 2)).remove(0);
    let ids = ["plain", "=1+1", "@x", " -2", "a,\"b\"", "a;=2"];
    let request =
        json!({"samples": ids.map(|id| merge_objects(sample.clone(), json!({"id": id})))});
    let prediction = &service.post(&url, &request).expect_status(200)["predictions"][0];

    let tsv = service.with_header("Accept", "text/tab-separated-values").post(&url, &request).body;
    let rows: Vec<Vec<&str>> = tsv.lines().map(|line| line.split('\t').collect()).collect();
    let get_cell =
        |name: &str| rows[1][rows[0].iter().position(|column_name| *column_name == name).unwrap()];
    assert_eq!(get_cell("label"), prediction["label"]);
    assert_eq!(get_cell("novel"), prediction["novel"].to_string());
    assert_eq!(
        get_cell("probability_case").parse(),
        Ok(expect_number(&prediction["probabilities"]["case"]))
    );
    assert_eq!([get_cell("value"), get_cell("model_version")], ["", "1"]);

    let csv = service.post(&format!("{url}?format=csv"), &request);
    assert!(csv.content_type.starts_with("text/csv"));
    let expected_prefixes = [
        "sample_id,",
        "plain,",
        "\"'=1+1\",",
        "\"'@x\",",
        "\"' -2\",",
        "\"a,\"\"b\"\"\",",
        "\"a;=2\",",
    ];
    assert_eq!(csv.body.lines().count(), expected_prefixes.len());
    assert!(
        csv.body.lines().zip(expected_prefixes).all(|(line, prefix)| line.starts_with(prefix)),
        "{}",
        csv.body
    );
}

#[test]
fn flat_row_contains_every_prediction_value() {
    fn collect_leaves(value: &Value) -> Vec<Value> {
        match value {
            Value::Object(members) => members.values().flat_map(collect_leaves).collect(),
            Value::Array(items) if items.iter().all(Value::is_number) => items.clone(),
            Value::Array(_) => vec![value.to_string().into()],
            _ => vec![value.clone()],
        }
    }
    let service = TestService::start();
    let dataset = service.upload_dataset(&simulate_cohort(60, 1));
    let new_cohort = simulate_cohort(1, 2);
    for outcome in ["diagnosis", "marker"] {
        let model = service.train_model(&dataset, json!({"outcome": outcome}));
        let table = export_files(&new_cohort).unwrap()[0].2.clone();
        let flat_row =
            service.post_file(&format!("{model}/profile?sample_id=S1"), table).expect_status(200);
        let prediction = service.predict(&model, &to_json_samples(&new_cohort)).remove(0);
        assert!(
            collect_leaves(&prediction).iter().all(|leaf| collect_leaves(&flat_row).contains(leaf)),
            "{prediction} {flat_row}"
        );
    }
}

#[test]
fn profile_route_returns_flat_row_with_given_sample_id() {
    let service = TestService::start();
    let model = service.train_model(
        &service.upload_dataset(&simulate_cohort(40, 1)),
        json!({"covariates": ["age"]}),
    );
    let simulate_table =
        |sample_count| export_files(&simulate_cohort(sample_count, 2)).unwrap()[0].2.clone();
    let sample = merge_objects(
        to_json_samples(&simulate_cohort(1, 2)).remove(0),
        json!({"covariates": {"age": 54}}),
    );
    let prediction = service.predict(&model, &[sample]).remove(0);

    let url = format!("{model}/profile?sample_id=LAB-7&covariates=%7B%22age%22:54%7D");
    let flat_row = service.post_file(&url, simulate_table(1)).expect_status(200);
    assert_eq!([&flat_row["sample_id"], &flat_row["status"]], ["LAB-7", "ok"]);
    assert_eq!(flat_row["probability_case"], prediction["probabilities"]["case"]);
    assert!(
        !flat_row.as_object().unwrap().values().any(|cell| cell.is_object() || cell.is_array())
    );
    assert_eq!(service.count_items("/v1/prediction-records?sample_id=LAB-7"), 1);
    assert_eq!(
        service.post_file(&format!("{url}&format=csv"), simulate_table(1)).body.lines().count(),
        2
    );
    service.post_file(&url, simulate_table(2)).expect_problem(422, "invalid_request", "2 samples");
}

#[test]
fn prediction_job_matches_synchronous_predictions_and_records() {
    let service = TestService::start();
    service.train_model(&service.upload_dataset(&simulate_cohort(40, 1)), json!({"name": "gut"}));
    let request =
        json!({"dataset_id": service.upload_dataset(&simulate_cohort(30, 2)), "model": "gut"});
    let url = service.wait_for_result_url(&service.post("/v1/prediction-jobs", &request));
    assert_eq!(service.count_items("/v1/prediction-records"), 30);
    let predictions = service.predict("/v1/models/gut", &to_json_samples(&simulate_cohort(30, 2)));
    assert_eq!(service.get(&url).expect_status(200)["predictions"], Value::from(predictions));
    assert_eq!(service.get(&format!("{url}?format=tsv")).body.lines().count(), 31);
}
