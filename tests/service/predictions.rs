use phylocast_core::simulate::export_files;
use serde_json::json;

use crate::support::{
    TestService, expect_number, expect_string, merge_objects, simulate_cohort, to_json_samples,
};

#[test]
fn json_and_file_inputs_agree_and_samples_are_rejected_individually() {
    let service = TestService::start();
    let model = service.train_model(&service.upload_dataset(&simulate_cohort(80, 1)), json!({}));
    let new_cohort = simulate_cohort(5, 2);
    let mut samples = to_json_samples(&new_cohort);
    let predictions = service.predict(&model, &samples);
    let probabilities = &predictions[0]["probabilities"];
    assert!(
        (expect_number(&probabilities["case"]) + expect_number(&probabilities["control"]) - 1.0)
            .abs()
            < 1e-9
    );
    assert!(expect_number(&probabilities[expect_string(&predictions[0]["label"])]) >= 0.5);
    let file_response = service
        .post_form(&format!("{model}/predictions"), &export_files(&new_cohort).unwrap()[..1]);
    assert_eq!(file_response.expect_status(200)["predictions"], json!(predictions));

    samples.push(json!({"id": "empty", "abundances": {}}));
    samples.push(json!({"id": "shallow", "abundances": {"OTU_1": 1}}));
    samples.push(json!({"id": "foreign", "abundances": {"ASV_1": 9000, "OTU_1": 1000}}));
    let mixed_predictions = service.predict(&model, &samples);
    assert_eq!(mixed_predictions[..5], predictions);
    for rejected in &mixed_predictions[5..] {
        assert_eq!(
            (&rejected["status"], &rejected["reason_code"]),
            (&json!("refused"), &rejected["sample_id"])
        );
        assert!(rejected.get("label").is_none() && rejected.get("probabilities").is_none());
    }
    assert_eq!(mixed_predictions[7]["quality"]["known_fraction"], 0.1);
}

#[test]
fn rejects_entire_malformed_request() {
    let service = TestService::start();
    let url = format!(
        "{}/predictions",
        service.train_model(&service.upload_dataset(&simulate_cohort(20, 1)), json!({}))
    );
    for (samples, expected_detail) in [
        (r#"[]"#, "no sample"),
        (r#"[{"id": "a", "abundances": {"OTU_1": -1}}]"#, "negative"),
        (r#"[{"id": "a", "abundances": {"OTU_1": "7"}}]"#, "samples[0].abundances"),
        (r#"[{"id": "a", "abundances": {"OTU_1": 1, "OTU_1": 2}}]"#, "OTU_1"),
        (r#"[{"id": "a", "abundances": {}}, {"id": "a", "abundances": {}}]"#, "twice"),
        (r#"[{"id": "a", "abundances": {}, "age": 3}]"#, "unknown field `age`"),
    ] {
        let response = service.send(
            "POST",
            &url,
            "application/json",
            format!(r#"{{"samples": {samples}}}"#).into(),
        );
        response.expect_problem(422, "invalid_request", expected_detail);
    }
}

#[test]
fn cached_prediction_does_not_read_database() {
    let service = TestService::start();
    service.train_model(&service.upload_dataset(&simulate_cohort(40, 1)), json!({"name": "gut"}));
    let samples = to_json_samples(&simulate_cohort(2, 2));
    let expected = service.predict("/v1/models/gut", &samples);
    service.database.execute("DELETE FROM models; DELETE FROM keys");
    assert_eq!(service.predict("/v1/models/gut", &samples), expected);
}

#[test]
fn accepts_sequences_and_special_characters_in_ids_and_labels() {
    let service = TestService::start();
    let build_feature_id = |letter: &str| format!("{}{letter}", "ACGT".repeat(375));
    let build_sample = |i: usize| {
        let abundances = json!({build_feature_id("A"): 200 + 400 * (i % 2) + i, build_feature_id("C"): 301, build_feature_id("G"): 53});
        json!({"id": format!("'{i}\"; --"), "abundances": abundances})
    };
    let build_labelled_sample = |i| {
        merge_objects(build_sample(i), json!({"metadata": {"diagnosis": (["né", "<b>"][i % 2])}}))
    };
    let tree = format!(
        "(({}:1,{}:1):1,{}:2);",
        build_feature_id("A"),
        build_feature_id("C"),
        build_feature_id("G")
    );
    let body =
        json!({"tree": tree, "samples": (0..20).map(build_labelled_sample).collect::<Vec<_>>()});
    let dataset = expect_string(&service.post("/v1/datasets", &body).expect_status(201)["id"]);
    let predictions = service
        .predict(&service.train_model(&dataset, json!({"validation": {}})), &[build_sample(1)]);
    assert_eq!(
        json!([predictions[0]["sample_id"], predictions[0]["label"]]),
        json!(["'1\"; --", "<b>"])
    );
}

#[test]
fn accepts_covariates_as_json_or_metadata_file() {
    let service = TestService::start();
    let model = service.train_model(
        &service.upload_dataset(&simulate_cohort(60, 1)),
        json!({"covariates": ["age", "sex"]}),
    );
    let new_cohort = simulate_cohort(1, 2);
    let [table, _, _] = export_files(&new_cohort).unwrap();
    let metadata = ("metadata", "m.csv", "sample_id,Sex,age\nS1,Male,54\n".into());
    let file_response =
        service.post_form(&format!("{model}/predictions"), &[table, metadata]).expect_status(200);
    let predict_with_covariates = |covariates| {
        let sample = merge_objects(
            to_json_samples(&new_cohort).remove(0),
            json!({"covariates": covariates}),
        );
        service.predict(&model, &[sample]).remove(0)
    };
    assert_eq!(file_response["predictions"][0]["status"], "ok");
    assert_eq!(
        predict_with_covariates(json!({"age": 54, "sex": "male"})),
        file_response["predictions"][0]
    );
    for (covariates, expected_detail) in [
        (json!({"age": null, "sex": "male"}), "'age' is missing"),
        (json!({"age": "old", "sex": "male"}), "not a number"),
        (json!({"age": 5400, "sex": "male"}), "far outside"),
        (json!({"age": 54, "sex": "m"}), "'female', 'male'"),
    ] {
        let prediction = predict_with_covariates(covariates);
        assert!(
            prediction["status"] == "refused"
                && expect_string(&prediction["reason"]).contains(expected_detail),
            "{prediction}"
        );
    }
}
