use serde_json::{Value, json};

use crate::characters;
use crate::support::{
    Database, TestService, expect_string, merge_objects, simulate_cohort, to_json_samples,
};

const SAMPLE_ID_PREFIX: &str = "patient-";

#[test]
fn dataset_deletion_erases_sample_data_and_keeps_models() {
    let database = Database::new();
    let service = database.start_server(&[]);
    service.set_audit_settings(false, None);
    let add_metadata = |(index, sample): (usize, Value)| {
        // One sample lacks the outcome, so that notices quote its id.
        let diagnosis = (index > 0).then_some(["case", "control"][index % 2]);
        let metadata = json!({"diagnosis": diagnosis, "subject": format!("{SAMPLE_ID_PREFIX}s{}", index / 10)});
        merge_objects(
            sample,
            json!({"id": format!("{SAMPLE_ID_PREFIX}{index}"), "metadata": metadata}),
        )
    };
    let samples: Vec<_> = to_json_samples(&simulate_cohort(40, 1))
        .into_iter()
        .enumerate()
        .map(add_metadata)
        .collect();
    let upload = service
        .with_header("Idempotency-Key", "a")
        .post("/v1/datasets", &json!({"samples": samples}));
    let dataset = expect_string(&upload.expect_status(201)["id"]);
    let settings = json!({"method": {"kind": "random_forest", "trees": 20}, "validation": {"fold_by": "subject"}});
    let model = service.train_model(&dataset, settings);
    let result_urls = [
        ("/v1/distance-jobs", json!({"dataset_id": dataset, "metrics": ["bray_curtis"]})),
        ("/v1/prediction-jobs", json!({"dataset_id": dataset, "model": model.rsplit('/').next()})),
    ];
    let result_urls = result_urls
        .map(|(path, request)| service.wait_for_result_url(&service.post(path, &request)));
    let urls = [&model, &format!("{model}/report"), "/v1/jobs", &result_urls[0], &result_urls[1]];
    assert_eq!(urls.map(|url| service.get(url).body.contains(SAMPLE_ID_PREFIX)), [true; 5]);
    let new_samples = to_json_samples(&simulate_cohort(1, 2));
    let metrics = service.get_report(&model)["metrics"].take();
    let predictions = service.predict(&model, &new_samples);

    service.send_empty("DELETE", &format!("/v1/datasets/{dataset}")).expect_status(204);
    assert_eq!(urls.map(|url| service.get(url).body.contains(SAMPLE_ID_PREFIX)), [false; 5]);
    service.get(&result_urls[0]).expect_problem(404, "not_found", "deleted");
    assert_eq!(
        (service.get_report(&model)["metrics"].take(), service.predict(&model, &new_samples)),
        (metrics, predictions)
    );
    // On SQLite, no sample id remains in the free pages or the write-ahead log either.
    for file in std::fs::read_dir(database.directory.path()).unwrap().map(Result::unwrap) {
        let content = std::fs::read(file.path()).unwrap();
        assert!(!String::from_utf8_lossy(&content).contains(SAMPLE_ID_PREFIX), "{file:?}");
    }
}

#[test]
fn inputs_of_queued_jobs_cannot_be_deleted() {
    let service = TestService::start();
    let dataset = service.upload_dataset(&simulate_cohort(100, 1));
    let model = service.train_model(&dataset, json!({}));
    let [first, second] = [1, 2]
        .map(|seed| characters::upload_matrix(&service, characters::simulate_matrix(8, seed)));
    crate::jobs::start_long_job(&service, &dataset);
    for (path, request, input_url) in [
        (
            "/v1/prediction-jobs",
            json!({"dataset_id": dataset, "model": model.rsplit('/').next()}),
            &model,
        ),
        (
            "/v1/screener-jobs",
            json!({"matrix_id": first, "more_matrix_ids": [second]}),
            &format!("/v1/character-matrices/{second}"),
        ),
    ] {
        let job = expect_string(&service.post(path, &request).expect_status(202)["id"]);
        service.send_empty("DELETE", input_url).expect_problem(409, "conflict", &job);
        service.send_empty("POST", &format!("/v1/jobs/{job}/cancel")).expect_status(200);
        service.send_empty("DELETE", input_url).expect_status(204);
    }
}
