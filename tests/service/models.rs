use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::support::{TestService, simulate_cohort, to_json_samples};

#[test]
fn unversioned_name_changes_only_on_promotion() {
    let service = TestService::start();
    let dataset = service.upload_dataset(&simulate_cohort(40, 1));
    let samples = json!(to_json_samples(&simulate_cohort(1, 2)));
    let train_version = || service.train_model(&dataset, json!({"name": "gut"}));
    let post_prediction = |model: &str| {
        service.post(&format!("/v1/models/{model}/predictions"), &json!({"samples": samples}))
    };
    let get_served_version =
        |model: &str| post_prediction(model).expect_status(200)["model_version"].take();
    train_version();
    assert_eq!(get_served_version("gut"), 1);
    train_version();
    assert_eq!([get_served_version("gut"), get_served_version("gut@2")], [1, 2]);

    service.send_empty("POST", "/v1/models/gut@2/promote").expect_status(200);
    assert_eq!(get_served_version("gut"), 2);
    assert_eq!(
        service.send_empty("POST", "/v1/models/gut/rollback").expect_status(200)["version"],
        1
    );
    service.send_empty("POST", "/v1/models/gut/rollback").expect_problem(409, "conflict", "undo");
    assert_eq!(get_served_version("gut"), 1);

    service.send_empty("POST", "/v1/models/gut@2/promote").expect_status(200);
    service.send_empty("DELETE", "/v1/models/gut@2").expect_problem(409, "conflict", "promoted");
    service.send_empty("DELETE", "/v1/models/gut@2?force=true").expect_status(204);
    post_prediction("gut").expect_problem(404, "not_found", "promoted");
    post_prediction("gut@2").expect_problem(404, "not_found", "gut@2");

    // Once all versions are deleted, the next one is promoted automatically, but version numbers
    // are not reused.
    service.send_empty("DELETE", "/v1/models/gut@1").expect_status(204);
    train_version();
    assert_eq!(get_served_version("gut"), 3);
}

#[test]
fn imported_model_gives_identical_predictions() {
    let source = TestService::start();
    let destination = TestService::start();
    let model = source.train_model(
        &source.upload_dataset(&simulate_cohort(40, 1)),
        json!({"name": "gut", "validation": {}}),
    );
    let file = source.get(&format!("{model}/export"));
    assert!(source.get(&format!("{model}/report")).body.contains("\"S17\""));
    assert!(!file.body.contains("\"S17\""));

    assert_eq!(
        destination.post_file("/v1/models", file.bytes.clone()).expect_status(201)["name"],
        "gut"
    );
    assert_eq!(
        destination.post_file("/v1/models?name=copy", file.bytes).expect_status(201)["name"],
        "copy"
    );
    let samples = to_json_samples(&simulate_cohort(5, 2));
    assert_eq!(destination.predict("/v1/models/gut", &samples), source.predict(&model, &samples));
    assert_eq!(
        destination.get_report("/v1/models/gut")["metrics"],
        source.get_report(&model)["metrics"]
    );
    assert_eq!(source.list_event_actions().last().unwrap(), "model_exported");
}

#[test]
fn rejects_corrupt_or_tampered_model_file() {
    let service = TestService::start();
    let model = service.train_model(&service.upload_dataset(&simulate_cohort(20, 1)), json!({}));
    let file = service.get(&format!("{model}/export")).bytes;
    let header_length = u32::from_le_bytes(file[37..41].try_into().unwrap()) as usize;
    let (header, content) = file[41..].split_at(header_length);
    let build_tampered_file = |mutate_header: fn(&mut Value), content: &[u8]| {
        let mut header: Value = serde_json::from_slice(header).unwrap();
        mutate_header(&mut header);
        let header = header.to_string();
        let body = [&(header.len() as u32).to_le_bytes(), header.as_bytes(), content].concat();
        [&file[..5], &Sha256::digest(&body), &body].concat()
    };
    let mut bit_flipped_file = file.clone();
    *bit_flipped_file.last_mut().unwrap() ^= 1;
    for (file, expected_detail) in [
        (b"table".to_vec(), "not a phylocast model file"),
        ([b"PCMF\x09", &file[5..]].concat(), "version 9"),
        (file[..file.len() / 2].to_vec(), "truncated"),
        (bit_flipped_file, "checksum mismatch"),
        (build_tampered_file(|_| (), &content[..content.len() / 2]), "invalid model (format"),
        (
            build_tampered_file(|header| header["kind"] = json!("screener"), content),
            "screener description",
        ),
        (build_tampered_file(|header| header["report"]["folds"] = json!(7), content), "report"),
        (build_tampered_file(|header| header["report"] = json!(7), content), "report"),
        (build_tampered_file(|header| header["extra"] = json!(7), content), "header"),
        (
            build_tampered_file(|header| header["description"]["classes"] = json!([]), content),
            "classes",
        ),
        (
            build_tampered_file(
                |header| header["description"]["classes"][0] = json!("ill"),
                content,
            ),
            "classes",
        ),
        (
            build_tampered_file(
                |header| header["report"]["positive_class"] = json!("control"),
                content,
            ),
            "report.positive_class",
        ),
        (
            build_tampered_file(|header| header["description"]["outcome"] = json!("sex"), content),
            "outcome",
        ),
    ] {
        service.post_file("/v1/models", file).expect_problem(
            422,
            "malformed_file",
            expected_detail,
        );
    }
    assert_eq!(service.count_items("/v1/models"), 1);

    // Members outside the allowlist are discarded, so they cannot shadow the model's record.
    let add_members = |header: &mut Value| {
        header["description"]["promoted"] = json!(true);
        header["report"]["sample_ids"] = json!(["S17"]);
    };
    let file = build_tampered_file(add_members, content);
    let imported = service.post_file("/v1/models", file).expect_status(201);
    let url = format!("/v1/models/{}", imported["id"].as_str().unwrap());
    assert_eq!(service.get(&url).expect_status(200)["promoted"], false);
    assert!(service.get_report(&url).get("sample_ids").is_none());
}
