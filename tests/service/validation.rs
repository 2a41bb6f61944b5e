//! Method comparison, external validation and explanations.

use serde_json::{Value, json};

use crate::support::{
    TestService, expect_number, expect_string, merge_objects, simulate_cohort, to_json_samples,
};

fn run_job(service: &TestService, kind: &str, request: &Value) -> Value {
    let url = service.wait_for_result_url(&service.post(&format!("/v1/{kind}-jobs"), request));
    service.get(&url).expect_status(200)
}

#[test]
fn comparison_matches_training_metrics_and_stores_no_model() {
    let service = TestService::start();
    let dataset = service.upload_dataset(&simulate_cohort(60, 1));
    let methods = json!([{"kind": "lasso"}, {"kind": "auto", "trees": 20}]);
    let request = json!({"dataset_id": dataset, "outcome": "marker", "methods": methods});
    let comparison = run_job(&service, "comparison", &request)["comparison"].take();
    assert_eq!(service.count_items("/v1/models"), 0);
    assert_eq!(comparison["methods"][2]["name"], "no_information");
    assert!(expect_number(&comparison["differences"][2]["metrics"]["rmse"]["interval"][1]) < 0.0);
    let training_settings = json!({"outcome": "marker", "method": methods[1], "validation": {}});
    let report = service.get_report(&service.train_model(&dataset, training_settings));
    assert_eq!(comparison["methods"][1]["metrics"], report["metrics"]);

    for (overrides, expected_detail) in [
        (json!({"methods": []}), "at least one"),
        (json!({"method": methods[0]}), "accepts `methods`"),
        (json!({"validation": null}), "requires `validation`"),
        (json!({"confounders": ["plate"]}), "no column 'plate'"),
    ] {
        let response =
            service.post("/v1/comparison-jobs", &merge_objects(request.clone(), overrides));
        response.expect_problem(422, "invalid_request", expected_detail);
    }
}

#[test]
fn external_validation_scores_served_predictions() {
    let service = TestService::start();
    let settings = json!({"name": "gut", "method": {"kind": "auto", "trees": 20}, "threshold": {"sensitivity": 0.8}});
    let model = service.train_model(&service.upload_dataset(&simulate_cohort(60, 1)), settings);
    let external_cohort = simulate_cohort(40, 2);
    let request = json!({"dataset_id": service.upload_dataset(&external_cohort), "model": "gut", "report_by": ["sex"]});
    let report = run_job(&service, "validation", &request);
    assert_eq!(report["threshold"], service.get(&model).expect_status(200)["threshold"]);
    assert!(expect_number(&report["metrics"]["auc"]["interval"][0]) > 0.5);
    assert_eq!(report["by_column"]["sex"][1]["level"], "male");
    for (index, prediction) in
        service.predict(&model, &to_json_samples(&external_cohort)).iter().enumerate()
    {
        for field in ["label", "probabilities", "label_set", "novel"] {
            assert!(
                !prediction[field].is_null()
                    && prediction[field] == report["predictions"][index][field]
            );
        }
    }
    let response =
        service.post("/v1/validation-jobs", &merge_objects(request, json!({"outcome": "sex"})));
    response.expect_problem(422, "invalid_request", "the classes are");
}

#[test]
fn external_validation_matches_sample_ids_while_the_training_dataset_exists() {
    let service = TestService::start();
    let training_dataset = service.upload_dataset(&simulate_cohort(30, 1));
    service.train_model(&training_dataset, json!({"name": "gut"}));
    // Both cohorts number their samples from S1.
    let dataset = service.upload_dataset(&simulate_cohort(50, 2));
    let count_seen_samples = |match_sample_ids: Value| {
        let request =
            json!({"dataset_id": dataset, "model": "gut", "match_sample_ids": match_sample_ids});
        let report = run_job(&service, "validation", &request);
        [expect_number(&report["n_seen_in_training"]), expect_number(&report["n_samples"])]
    };
    assert_eq!(count_seen_samples(Value::Null), [0.0, 50.0]);
    assert_eq!(count_seen_samples(json!(true)), [30.0, 20.0]);
    let job = service
        .post("/v1/validation-jobs", &json!({"dataset_id": training_dataset, "model": "gut"}));
    let report = service.get(&service.wait_for_result_url(&job)).expect_status(200);
    assert_eq!([&report["n_seen_in_training"], &report["metrics"]], [&json!(30), &json!({})]);
    let job_id = expect_string(&job.expect_status(202)["id"]);
    assert_eq!(service.get(&format!("/v1/jobs/{job_id}/report.html")).status, 200);

    let response = service.send_empty("DELETE", &format!("/v1/datasets/{training_dataset}"));
    assert_eq!(response.status, 204);
    assert_eq!(count_seen_samples(json!(true)), [0.0, 50.0]);
}

#[test]
fn explanations_are_additive_open_to_predict_role_and_not_recorded() {
    let service = TestService::start();
    let model = service.train_model(
        &service.upload_dataset(&simulate_cohort(60, 1)),
        json!({"method": {"kind": "auto", "trees": 20}}),
    );
    let client = service.create_key("predict").client;
    let url = format!("{model}/predictions");
    let request = json!({"samples": to_json_samples(&simulate_cohort(1, 2))});
    let query_response = client.post(&format!("{url}?explain=3"), &request).expect_status(200);
    assert_eq!(
        query_response,
        client
            .post(&url, &merge_objects(request.clone(), json!({"explain": 3})))
            .expect_status(200)
    );

    let explanation = &query_response["predictions"][0]["explanation"];
    let features = explanation["features"].as_array().unwrap();
    let contribution_sum: f64 =
        features.iter().map(|feature| expect_number(&feature["contribution"])).sum();
    let expected_sum = expect_number(&explanation["score"])
        - expect_number(&explanation["baseline"])
        - expect_number(&explanation["other_features"]);
    assert!(
        features.len() == 3
            && (contribution_sum - expected_sum).abs() < 1e-4
            && contribution_sum.abs() > 0.01
    );
    let records = service.list_items("/v1/prediction-records");
    assert!(records.len() == 2 && !json!(records).to_string().contains("abundance"));

    assert!(!client.post(&format!("{url}?explain=false"), &request).body.contains("explanation"));
    for (query, expected_detail) in [
        ("explain=yes", "true, false or a number"),
        ("explain=true&format=csv", "requires `format` = json"),
    ] {
        client.post(&format!("{url}?{query}"), &request).expect_problem(
            422,
            "invalid_request",
            expected_detail,
        );
    }
}
