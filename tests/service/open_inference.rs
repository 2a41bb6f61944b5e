use phylocast_core::dataset::Dataset;
use serde_json::{Value, json};

use crate::support::{TestService, expect_string, simulate_cohort, to_json_samples};

fn to_dense_matrix(dataset: &Dataset) -> Vec<f64> {
    let to_dense_row = |sample: Value| -> Vec<f64> {
        let ids = dataset.table.feature_ids.iter();
        ids.map(|id| sample["abundances"][id].as_f64().unwrap_or(0.0)).collect()
    };
    to_json_samples(dataset).into_iter().flat_map(to_dense_row).collect()
}

pub fn build_inference_request(dataset: &Dataset) -> Value {
    let samples = &dataset.table.sample_ids;
    let features = &dataset.table.feature_ids;
    let shape = [samples.len(), features.len()];
    json!({"id": "r1", "inputs": [
        {"name": "abundances", "datatype": "FP64", "shape": shape, "data": to_dense_matrix(dataset)},
        {"name": "feature_ids", "datatype": "BYTES", "shape": [shape[1]], "data": features},
        {"name": "sample_ids", "datatype": "BYTES", "shape": [shape[0]], "data": samples},
    ]})
}

#[test]
fn json_and_binary_tensors_give_identical_predictions() {
    let service = TestService::start();
    let model = service
        .train_model(&service.upload_dataset(&simulate_cohort(40, 1)), json!({"name": "gut"}));
    let new_cohort = simulate_cohort(2, 2);
    let response = service
        .post("/v2/models/gut/infer", &build_inference_request(&new_cohort))
        .expect_status(200);
    assert_eq!([&response["id"], &response["model_version"]], ["r1", "1"]);
    assert_eq!(service.count_items("/v1/prediction-records"), 2);
    let outputs = response["outputs"].as_array().unwrap();
    let case_output = outputs.iter().find(|output| output["name"] == "probability_case").unwrap();
    assert_eq!(
        case_output["data"][1],
        service.predict(&model, &to_json_samples(&new_cohort))[1]["probabilities"]["case"]
    );
    let declared_outputs =
        service.get("/v2/models/gut/versions/1").expect_status(200)["outputs"].take();
    assert_eq!(declared_outputs.as_array().unwrap().len(), outputs.len());

    let abundance_bytes: Vec<u8> =
        to_dense_matrix(&new_cohort).iter().flat_map(|x| x.to_le_bytes()).collect();
    let mut header = build_inference_request(&new_cohort);
    let ids = b"\x02\0\0\0S1\x02\0\0\0S2";
    for (input, size) in [(0, abundance_bytes.len()), (2, ids.len())] {
        header["inputs"][input]["data"] = Value::Null;
        header["inputs"][input]["parameters"] = json!({"binary_data_size": size});
    }
    let header = header.to_string();
    let client = service.with_header("Inference-Header-Content-Length", &header.len().to_string());
    let body = [header.as_bytes(), &abundance_bytes, ids].concat();
    assert_eq!(
        client.post_file("/v2/models/gut/versions/1/infer", body).expect_status(200),
        response
    );
}

#[test]
fn invalid_tensors_return_protocol_errors() {
    let service = TestService::start();
    service.train_model(&service.upload_dataset(&simulate_cohort(20, 1)), json!({"name": "gut"}));
    for (pointer, invalid_value, expected_detail) in [
        ("/inputs/0/shape", json!([7, u64::MAX]), "shape"),
        ("/inputs/2/name", json!("covariate.id"), "a row for each"),
        ("/inputs/0/data/0", json!(-1), "negative"),
        ("/inputs/0/datatype", json!("BOOL"), "datatype"),
        ("/inputs/1/name", json!("features"), "not one of"),
        ("/inputs/2/data/1", json!("S1"), "twice"),
    ] {
        let mut request = build_inference_request(&simulate_cohort(2, 2));
        *request.pointer_mut(pointer).unwrap() = invalid_value;
        let problem = service.post("/v2/models/gut/infer", &request).expect_status(422);
        assert!(expect_string(&problem["error"]).contains(expected_detail), "{problem}");
    }
}
