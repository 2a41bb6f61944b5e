use std::collections::BTreeSet;

use phylocast_core::simulate::export_files;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::support::{
    CreatedKey, Database, TestService, expect_string, merge_objects, simulate_cohort,
    to_json_samples, wait_until,
};

const RECORDS_URL: &str = "/v1/prediction-records";

#[test]
fn prediction_records_store_caller_and_result() {
    let service = TestService::start();
    let model = service
        .train_model(&service.upload_dataset(&simulate_cohort(40, 1)), json!({"name": "gut"}));
    let CreatedKey { client: lims_client, url: key_url } = service.create_key("predict");
    let new_cohort = simulate_cohort(3, 2);
    let predictions = lims_client
        .with_header("X-Request-Id", "order-7")
        .predict(&model, &to_json_samples(&new_cohort));
    lims_client
        .post_form(&format!("{model}/predictions"), &export_files(&new_cohort).unwrap()[..1])
        .expect_status(200);

    let [file_record, json_record] =
        &service.list_items(&format!("{RECORDS_URL}?sample_id=S2"))[..]
    else {
        panic!()
    };
    let expected = json!({"key_id": key_url.rsplit('/').next(), "key_name": "predict",
        "request_id": "order-7", "model_name": "gut", "model_version": 1});
    assert_eq!(
        merge_objects(merge_objects(json_record.clone(), expected), predictions[1].clone()),
        *json_record
    );
    assert_eq!(file_record["input_hash"], json_record["input_hash"]);
    let hashes: BTreeSet<_> = service
        .list_items(RECORDS_URL)
        .iter()
        .map(|record| expect_string(&record["input_hash"]))
        .collect();
    assert_eq!((service.count_items(RECORDS_URL), hashes.len()), (6, 3));

    let past = "2020-01-01T00:00:00Z";
    let future = "2999-01-01T00:00:00Z";
    let count_records = |query: String| service.count_items(&format!("{RECORDS_URL}?{query}"));
    assert_eq!(count_records(format!("from={past}&until={future}")), 6);
    assert_eq!(count_records(format!("from={future}")) + count_records(format!("until={past}")), 0);
}

#[test]
fn input_hash_matches_documented_encoding() {
    let service = TestService::start();
    let model = service.train_model(&service.upload_dataset(&simulate_cohort(20, 1)), json!({}));
    let sample =
        json!({"id": "a\0", "abundances": {"b": 2, "c": 0, "a": 0.5}, "covariates": {"age": 54}});
    service.predict(&model, &[sample]);
    let bytes = [
        &b"\0\0\0\x02\0\0\0\x01a"[..],
        &0.5f64.to_be_bytes(),
        b"\0\0\0\x01b",
        &2f64.to_be_bytes(),
        &0f64.to_be_bytes(),
        b"\0\0\0\x03age\0\0\0\x0254",
    ];
    let record = &service.list_items(&format!("{RECORDS_URL}?sample_id=a%00"))[0];
    assert_eq!(record["input_hash"], hex::encode(Sha256::digest(bytes.concat())));
}

#[test]
fn concurrent_predictions_are_all_recorded_and_exported() {
    let service = TestService::start();
    let model = service.train_model(&service.upload_dataset(&simulate_cohort(20, 1)), json!({}));
    let build_sample = |id: usize| json!({"id": format!("n{id}"), "abundances": {"OTU_1": 500}});
    std::thread::scope(|scope| {
        for thread in 0..8 {
            let client = service.with_header("X-Request-Id", "many");
            let model = &model;
            scope.spawn(move || {
                (0..10).for_each(|i| drop(client.predict(model, &[build_sample(thread * 10 + i)])))
            });
        }
    });
    service.predict(&model, &(80..2100).map(build_sample).collect::<Vec<_>>());
    let records = service.get(&format!("{RECORDS_URL}/export")).expect_status(200);
    let ids: BTreeSet<_> = records
        .as_array()
        .unwrap()
        .iter()
        .map(|record| expect_string(&record["sample_id"]))
        .collect();
    assert_eq!(ids.len(), 2100);
    let table = service.get(&format!("{RECORDS_URL}/export?format=csv")).body;
    assert!(table.starts_with("id,created_at,key_id,") && table.lines().count() == 2101);
}

#[test]
fn prediction_fails_on_record_write_error_unless_recording_is_disabled() {
    let service = TestService::start();
    let model = service.train_model(&service.upload_dataset(&simulate_cohort(20, 1)), json!({}));
    let samples = to_json_samples(&simulate_cohort(1, 2));
    service.database.execute("ALTER TABLE prediction_records RENAME TO renamed_table");
    let response = service.post(&format!("{model}/predictions"), &json!({"samples": samples}));
    response.expect_problem(503, "database_unavailable", "try again");
    assert!(response.headers.contains_key("retry-after"));

    service.set_audit_settings(false, None);
    assert_eq!(service.predict(&model, &samples)[0]["status"], "ok");
    assert!(
        expect_string(&service.list_items("/v1/events")[0]["detail"])
            .contains("\"record_predictions\":false")
    );
}

#[test]
fn records_expire_only_in_projects_with_retention() {
    let database = Database::new();
    let service = database.start_server(&[]);
    let other = service.create_project("other");
    for client in [&*service, &other] {
        let model = client.train_model(&client.upload_dataset(&simulate_cohort(20, 1)), json!({}));
        client.predict(&model, &to_json_samples(&simulate_cohort(2, 2)));
    }
    // The default project's id is the nil UUID, which as a UUIDv7 record id has a timestamp of
    // 1970.
    database.execute(
        "UPDATE prediction_records SET id = (SELECT id FROM projects WHERE name = 'default')
        WHERE result LIKE '%\"S1\"%'",
    );
    service.set_audit_settings(true, Some(30));
    let _maintenance_replica = database.start_server(&[]);
    let remaining: Vec<Value> = wait_until(|| {
        Some(service.list_items(RECORDS_URL)).filter(|remaining| remaining.len() < 2)
    });
    assert_eq!((&remaining[0]["sample_id"], other.count_items(RECORDS_URL)), (&json!("S2"), 2));
}

#[test]
fn promotions_and_deletions_emit_audit_events() {
    let service = TestService::start();
    let dataset = service.upload_dataset(&simulate_cohort(20, 1));
    let models = [(); 2].map(|()| service.train_model(&dataset, json!({"name": "gut"})));
    service.send_empty("POST", "/v1/models/gut@2/promote").expect_status(200);
    service.send_empty("POST", "/v1/models/gut/rollback").expect_status(200);
    service.send_empty("DELETE", &models[1]).expect_status(204);
    service.send_empty("DELETE", &format!("/v1/datasets/{dataset}")).expect_status(204);
    let format_event =
        |event: &Value| expect_string(&event["action"]) + " " + &expect_string(&event["detail"]);
    let events: Vec<_> =
        service.list_items("/v1/events?limit=4").iter().map(format_event).collect();
    assert_eq!(
        events,
        [
            "data_deleted data set",
            "model_deleted gut@2",
            "model_rolled_back gut@1",
            "model_promoted gut@2"
        ]
    );
}
