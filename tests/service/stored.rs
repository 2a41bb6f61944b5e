//! Backward compatibility: the models and databases of each release must load, with the same
//! predictions, in every later one.
//!
//! `stored/` has one directory per release. To write the current release's, once:
//! `PHYLOCAST_KEEP_FIXTURES=1 cargo test --test service stored::`

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::characters;
use crate::support::{
    Client, Database, expect_number, expect_string, simulate_cohort, to_json_samples,
};

const FIXTURES_DIRECTORY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/service/stored");
/// Its README describes the files and the expected values.
const EXTENDED_FIXTURES: &str = "0.1.0/extended";
const DATABASE_FILE: &str = "phylocast.sqlite";
/// Rounding depends on the CPU.
const NUMBER_TOLERANCE: f64 = 1e-6;

#[test]
fn fixtures_of_released_versions_give_expected_responses() {
    if std::env::var_os("PHYLOCAST_KEEP_FIXTURES").is_some() {
        write_fixtures(&Path::new(FIXTURES_DIRECTORY).join(env!("CARGO_PKG_VERSION")));
    }
    for release in fs::read_dir(FIXTURES_DIRECTORY).unwrap() {
        check_fixtures(&release.unwrap().path());
    }
}

#[test]
fn fixtures_of_current_version_give_expected_responses() {
    let temporary_directory = tempfile::tempdir().unwrap();
    let directory = temporary_directory.path().join("fixtures");
    write_fixtures(&directory);
    check_fixtures(&directory);
}

#[test]
#[should_panic(expected = "fixtures are never overwritten")]
fn writing_fixtures_rejects_existing_directory() {
    write_fixtures(tempfile::tempdir().unwrap().path());
}

#[test]
fn extended_model_fixtures_give_expected_responses() {
    let directory = Path::new(FIXTURES_DIRECTORY).join(EXTENDED_FIXTURES);
    let database = Database::new();
    let service = database.start_server(&[]);
    for (name, expected) in read_expected_values(&directory)["models"].as_object().unwrap() {
        let model = import_model_fixture(&service, &directory, name);
        let url = format!("/v1/models/{}", expect_string(&model["id"]));
        let samples = expected["request"]["samples"].as_array().unwrap();
        let explanation_request = json!({"samples": [samples[0]]});
        let explanations =
            service.post(&format!("{url}/predictions?explain=3"), &explanation_request);
        let predictions = service.post(&format!("{url}/predictions"), &expected["request"]);
        let actual = json!({
            "request": expected["request"],
            "predictions": predictions.expect_status(200)["predictions"],
            "explanations": explanations.expect_status(200)["predictions"],
            "report": service.get_report(&url),
        });
        assert_contains_json(&actual, expected, name);
    }
}

#[test]
fn extended_database_gives_expected_responses() {
    let (database, expected) = restore_extended_database();
    database.execute("UPDATE tickets SET created_at = '2999-01-01T00:00:00+00:00'");
    let service = database.start_server(&[]);
    check_response_bodies(&service, &expected["pages"]);

    let predict_client = service.with_key(&expect_string(&expected["predict_key"]));
    for case in expected["predictions"].as_array().unwrap() {
        let url = expect_string(&case["url"]);
        let response = predict_client.post(&url, &case["request"]).expect_status(200);
        assert_contains_json(&response["predictions"], &case["predictions"], &url);
    }

    let request = &expected["idempotent_request"];
    let response = service.with_header("Idempotency-Key", &expect_string(&request["key"])).send(
        "POST",
        &expect_string(&request["url"]),
        "application/json",
        expect_string(&request["body"]).into(),
    );
    assert_eq!(response.expect_status(201)["id"], request["id"]);
}

#[test]
fn queued_jobs_of_extended_database_give_expected_results() {
    let (database, mut expected) = restore_extended_database();
    let service = database.start_server(&[]);
    for queued_job in expected["queued_jobs"].as_array_mut().unwrap() {
        let url = expect_string(&queued_job["url"]);
        let job = service.get(&format!("{url}?wait=600")).expect_status(200);
        assert_eq!(job["status"], "succeeded", "{job}");
        let result_url = expect_string(&job["result_url"]);
        let result = match result_url.starts_with("/v1/models/") {
            true => service.get_report(&result_url),
            false => get_response_body(&service, &result_url),
        };
        let expected_result = &mut queued_job["result"];
        let is_validation_report = expected_result["metrics"].is_object();
        if is_validation_report {
            remove_diagnostics(expected_result);
        }
        // Predictions repeat the warnings of their model.
        expected_result.as_object_mut().unwrap().remove("notices");
        assert_contains_json(&result, expected_result, &url);
    }
}

#[test]
fn reports_of_extended_database_are_redacted_on_dataset_deletion() {
    let (database, expected) = restore_extended_database();
    let service = database.start_server(&[]);
    for queued_job in expected["queued_jobs"].as_array().unwrap() {
        service.get(&format!("{}?wait=600", expect_string(&queued_job["url"]))).expect_status(200);
    }
    let list_urls = |collection_url: &str| -> Vec<String> {
        let items = service.list_items(collection_url).into_iter();
        items.map(|item| format!("{collection_url}/{}", expect_string(&item["id"]))).collect()
    };
    let model_urls = list_urls("/v1/models");
    let has_sample_data = |url: &String| service.get_report(url)["ordination"].is_object();
    assert!(model_urls.iter().any(has_sample_data));
    let export_header = |url| parse_header(&service.get(&format!("{url}/export")).bytes);
    let headers: Vec<Value> = model_urls.iter().map(export_header).collect();

    for url in list_urls("/v1/datasets") {
        service.send_empty("DELETE", &url).expect_status(204);
    }
    assert!(!model_urls.iter().any(has_sample_data));
    for (url, header) in model_urls.iter().zip(headers) {
        // A screener has no data set.
        if header["kind"] == "outcome" {
            assert_eq!(service.get_report(url), header["report"], "{url}");
        }
    }
}

/// Restores the extended fixture of the backend under test, and returns it with its expected
/// values.
fn restore_extended_database() -> (Database, Value) {
    let directory = Path::new(FIXTURES_DIRECTORY).join(EXTENDED_FIXTURES);
    let mut expected = read_expected_values(&directory)["databases"].take();
    if std::env::var_os("PHYLOCAST_TEST_POSTGRES").is_none() {
        return (copy_sqlite_database(&directory), expected["sqlite"].take());
    }
    let database = Database::new();
    // The dump clears `search_path`, but `execute` does not reuse its connection.
    database.execute(&fs::read_to_string(directory.join("postgres.sql")).unwrap());
    (database, expected["postgres"].take())
}

/// Removes the parts of a newly computed validation report that a later release may correct:
/// confidence intervals, notices and refusals. Predictions and point estimates remain.
fn remove_diagnostics(report: &mut Value) {
    match report {
        Value::Array(items) => items.iter_mut().for_each(remove_diagnostics),
        Value::Object(members) => {
            // Without `mean`, `interval` is a sample's prediction interval.
            if members.contains_key("mean") {
                members.remove("interval");
            }
            for name in ["notices", "n_would_be_refused", "would_be_refused"] {
                members.remove(name);
            }
            members.values_mut().for_each(remove_diagnostics);
        }
        _ => {}
    }
}

fn write_fixtures(directory: &Path) {
    fs::create_dir(directory).unwrap_or_else(|error| {
        panic!("cannot create {directory:?}, and fixtures are never overwritten: {error}")
    });
    let matrix = String::from_utf8(characters::simulate_matrix(8, 2).2).unwrap();
    let inputs = json!({"samples": to_json_samples(&simulate_cohort(2, 2)), "matrix": matrix});
    let models = write_model_fixtures(directory, &inputs);
    let pages = write_database_fixture(directory, &inputs);
    let expected = json!({"inputs": inputs, "models": models, "pages": pages});
    fs::write(directory.join("expected.json"), expected.to_string()).unwrap();
}

/// Exports a small model of each kind in the specification, and returns their outputs by model
/// name.
fn write_model_fixtures(directory: &Path, inputs: &Value) -> Value {
    let database = Database::with_backend(None);
    let service = database.start_server(&[]);
    let schemas = service.get("/openapi.json").expect_status(200)["components"]["schemas"].take();
    let dataset = service.upload_dataset(&simulate_cohort(24, 1));
    for variant in schemas["Method"]["oneOf"].as_array().unwrap() {
        let kind = &variant["properties"]["kind"]["enum"][0];
        let mut method = json!({"kind": kind});
        if variant["properties"]["trees"].is_object() {
            method["trees"] = json!(5);
        }
        service.train_model(&dataset, json!({"name": kind, "method": method}));
    }
    service.train_model(&dataset, json!({"name": "regression", "outcome": "marker"}));
    let matrix = characters::upload_matrix(&service, characters::simulate_matrix(8, 1));
    for classifier in schemas["ScreenerClassifier"]["enum"].as_array().unwrap() {
        let name = format!("screener-{}", expect_string(classifier));
        let settings = json!({"name": name, "classifier": classifier, "validation": null});
        characters::run_matrix_job(&service, "screener", &matrix, settings);
    }
    let export_model = |model: Value| {
        let name = expect_string(&model["name"]);
        let file = service.get(&format!("/v1/models/{name}/export")).bytes;
        fs::write(directory.join(format!("{name}.phylocast")), file).unwrap();
        (name, get_model_outputs(&service, &model, inputs))
    };
    service.list_items("/v1/models").into_iter().map(export_model).collect()
}

/// Writes a SQLite database to `directory`, and returns the expected response bodies by URL.
fn write_database_fixture(directory: &Path, inputs: &Value) -> Value {
    let database = Database::with_backend(None);
    let service = database.start_server(&[]);
    let dataset = service.upload_dataset(&simulate_cohort(24, 1));
    let model = service.train_model(&dataset, json!({"name": "regression", "outcome": "marker"}));
    service.predict(&model, inputs["samples"].as_array().unwrap());
    let request = json!({"dataset_id": dataset, "metrics": ["weighted_unifrac"]});
    let distances = service.wait_for_result_url(&service.post("/v1/distance-jobs", &request));
    let matrix = characters::upload_matrix(&service, characters::simulate_matrix(8, 1));
    service.post("/v1/trees", &json!({"tree": "(OTU_1:1,OTU_2:1);"})).expect_status(201);
    service.create_key("predict");

    let copy_directory = tempfile::tempdir().unwrap();
    let copy_path = copy_directory.path().join(DATABASE_FILE);
    database.execute(&format!("VACUUM INTO '{}'", copy_path.display()));
    fs::copy(copy_path, directory.join(DATABASE_FILE)).unwrap();
    let collections = ["jobs", "models", "trees", "keys", "events", "prediction-records"];
    let urls = collections.map(|collection| format!("/v1/{collection}")).into_iter().chain([
        format!("/v1/datasets/{dataset}/table.tsv"),
        format!("/v1/character-matrices/{matrix}/file"),
        format!("{model}/report"),
        model,
        distances,
    ]);
    urls.map(|url| (url.clone(), get_response_body(&service, &url))).collect()
}

fn get_response_body(service: &Client, url: &str) -> Value {
    let response = service.get(url);
    assert_eq!(response.status, 200, "{url}: {}", response.body);
    serde_json::from_str(&response.body).unwrap_or_else(|_| response.body.into())
}

fn get_model_outputs(service: &Client, model: &Value, inputs: &Value) -> Value {
    let url = format!("/v1/models/{}", expect_string(&model["id"]));
    if model["kind"] == "screener" {
        let matrix = ("matrix", "matrix.fasta", expect_string(&inputs["matrix"]).into());
        return service.post_form(&format!("{url}/screenings"), &[matrix]).expect_status(200)["characters"].take();
    }
    let predictions = service.predict(&url, inputs["samples"].as_array().unwrap());
    assert_eq!(predictions[0]["status"], "ok");
    predictions.into()
}

fn check_fixtures(directory: &Path) {
    let expected = read_expected_values(directory);
    let inputs = &expected["inputs"];
    let database = copy_sqlite_database(directory);
    let service = database.start_server(&[]);
    check_response_bodies(&service, &expected["pages"]);
    let stored_model = &service.list_items("/v1/models")[0];
    let outputs = get_model_outputs(&service, stored_model, inputs);
    assert_contains_json(&outputs, &expected["models"]["regression"], "stored model");
    for (name, expected_outputs) in expected["models"].as_object().unwrap() {
        let model = import_model_fixture(&service, directory, name);
        assert_contains_json(&get_model_outputs(&service, &model, inputs), expected_outputs, name);
    }
}

fn read_expected_values(directory: &Path) -> Value {
    serde_json::from_slice(&fs::read(directory.join("expected.json")).unwrap()).unwrap()
}

fn copy_sqlite_database(directory: &Path) -> Database {
    let database = Database::with_backend(None);
    fs::copy(directory.join(DATABASE_FILE), database.directory.path().join(DATABASE_FILE)).unwrap();
    database
}

fn check_response_bodies(service: &Client, expected_bodies_by_url: &Value) {
    for (url, expected_body) in expected_bodies_by_url.as_object().unwrap() {
        assert_contains_json(&get_response_body(service, url), expected_body, url);
    }
}

/// Imports the model file `name`, and returns the model's record. Asserts that its HTML report
/// renders, and that exporting it again preserves the whole header.
fn import_model_fixture(service: &Client, directory: &Path, name: &str) -> Value {
    let file = fs::read(directory.join(format!("{name}.phylocast"))).unwrap();
    let model = service.post_file("/v1/models", file.clone()).expect_status(201);
    let url = format!("/v1/models/{}", expect_string(&model["id"]));
    get_response_body(service, &format!("{url}/report.html"));
    let exported_file = service.get(&format!("{url}/export")).bytes;
    assert_contains_json(&parse_header(&exported_file), &parse_header(&file), name);
    model
}

fn parse_header(model_file: &[u8]) -> Value {
    // The header follows the magic number, the version, the checksum and its own length.
    let mut values = serde_json::Deserializer::from_slice(&model_file[41..]).into_iter();
    values.next().unwrap().unwrap()
}

/// Asserts that `actual` contains `expected`. Extra object members are allowed, since a later
/// release may add them. `path` identifies the value in a failure message.
#[track_caller]
fn assert_contains_json(actual: &Value, expected: &Value, path: &str) {
    match (actual, expected) {
        (Value::Object(actual), Value::Object(expected)) => {
            for (name, expected) in expected {
                let path = format!("{path}/{name}");
                assert!(actual.contains_key(name), "{path} is missing");
                assert_contains_json(&actual[name], expected, &path);
            }
        }
        (Value::Array(actual), Value::Array(expected)) => {
            // A later release may append output tensors.
            let is_extended = path.ends_with("/outputs") && actual.len() > expected.len();
            assert!(is_extended || actual.len() == expected.len(), "length of {path}");
            for (index, (actual, expected)) in actual.iter().zip(expected).enumerate() {
                assert_contains_json(actual, expected, &format!("{path}/{index}"));
            }
        }
        (Value::Number(_), Value::Number(_)) => {
            let difference = expect_number(actual) - expect_number(expected);
            assert!(difference.abs() < NUMBER_TOLERANCE, "{path} is {actual}, expected {expected}");
        }
        // A later release may append columns to a table.
        (Value::String(actual), Value::String(expected)) if expected.contains("model_version") => {
            assert_eq!(actual.lines().count(), expected.lines().count(), "{path}");
            for (actual, expected) in actual.lines().zip(expected.lines()) {
                let appended = actual.strip_prefix(expected);
                assert!(
                    appended.is_some_and(|rest| rest.is_empty() || rest.starts_with([',', '\t'])),
                    "{path}: {actual} does not extend {expected}"
                );
            }
        }
        _ => assert_eq!(actual, expected, "{path}"),
    }
}
