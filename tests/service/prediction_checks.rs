//! Warnings and checks of a whole table, on each prediction route.

use phylocast_core::simulate::export_files;
use serde_json::{Value, json};

use crate::open_inference::build_inference_request;
use crate::support::{TestService, expect_string, simulate_cohort, to_json_samples};

#[test]
fn every_route_carries_the_warnings_of_a_trained_or_imported_model() {
    let service = TestService::start();
    let trained_url = service.train_model(
        &service.upload_dataset(&simulate_cohort(40, 1)),
        json!({"name": "gut", "calibrate": false}),
    );
    let file = service.get(&format!("{trained_url}/export")).bytes;
    let imported_id = service.post_file("/v1/models", file).expect_status(201)["id"].take();
    let cohort = simulate_cohort(1, 2);
    let [table, _, _] = export_files(&cohort).unwrap();
    let dataset_id = service.upload_dataset(&cohort);
    let request = json!({"samples": to_json_samples(&cohort)});
    let expected_codes = "not_validated not_calibrated";

    for model in ["gut".into(), expect_string(&imported_id)] {
        let url = format!("/v1/models/{model}/predictions");
        let job_request = json!({"dataset_id": dataset_id, "model": model});
        let job_url =
            service.wait_for_result_url(&service.post("/v1/prediction-jobs", &job_request));
        for response in [
            service.post(&url, &request),
            service.post_form(&url, std::slice::from_ref(&table)),
            service.get(&job_url),
        ] {
            let notices = response.expect_status(200)["notices"].take();
            let get_code = |notice: &Value| expect_string(&notice["code"]);
            let codes: Vec<_> = notices.as_array().unwrap().iter().map(get_code).collect();
            assert!(codes.join(" ").contains(expected_codes), "{notices}");
            assert!(notices.to_string().contains("Validation was skipped"), "{notices}");
        }
        assert!(service.get(&format!("{job_url}?format=csv")).body.contains(expected_codes));

        let profile_url = format!("/v1/models/{model}/profile?sample_id=S1");
        let flat_row = service.post_file(&profile_url, table.2.clone()).expect_status(200);
        assert!(expect_string(&flat_row["notice_codes"]).contains(expected_codes), "{flat_row}");

        let tensors = service
            .post(&format!("/v2/models/{model}/infer"), &build_inference_request(&cohort))
            .expect_status(200);
        assert_eq!(tensors["parameters"]["notice_codes"], expected_codes);
        let outputs = tensors["outputs"].as_array().unwrap();
        let output = outputs.iter().find(|output| output["name"] == "notice_codes").unwrap();
        assert_eq!(output["data"], json!([expected_codes]));
    }
}

#[test]
fn renumbered_features_are_refused_in_files_and_jobs() {
    let format_table = |sample_count: usize, genera: [&str; 3]| -> Vec<u8> {
        let mut text = String::from("#OTU ID");
        text.extend((0..sample_count).map(|index| format!("\tS{index}")));
        text += "\ttaxonomy";
        for (feature, genus) in genera.iter().enumerate() {
            text += &format!("\nASV{feature}");
            let get_count = |index: usize| 200 + index + 900 * usize::from(index % 2 == feature);
            text.extend((0..sample_count).map(|index| format!("\t{}", get_count(index))));
            text += &format!("\tk__Bacteria;g__{genus}");
        }
        text.into()
    };
    let service = TestService::start();
    let upload_table = |table: Vec<u8>| {
        let rows: String = (0..20).map(|i| format!("S{i}\t{}\n", ["no", "yes"][i % 2])).collect();
        let metadata = format!("id\tdiagnosis\n{rows}").into();
        let parts = [("table", "table.tsv", table), ("metadata", "metadata.tsv", metadata)];
        expect_string(&service.post_form("/v1/datasets", &parts).expect_status(201)["id"])
    };
    let dataset_id = upload_table(format_table(20, ["Blautia", "Dorea", "Prevotella"]));
    service.train_model(&dataset_id, json!({"name": "gut"}));

    let genera = ["Dorea", "Blautia", "Prevotella"];
    let job_request = json!({"dataset_id": upload_table(format_table(20, genera)), "model": "gut"});
    let table_part = ("table", "table.tsv", format_table(2, genera));
    for response in [
        service.post_form("/v1/models/gut/predictions", &[table_part]),
        service.post_file("/v1/models/gut/profile?sample_id=S0", format_table(1, genera)),
        service.post("/v1/prediction-jobs", &job_request),
        service.post("/v1/validation-jobs", &job_request),
    ] {
        response.expect_problem(422, "parts_mismatch", "2 of 3 features have another lineage");
    }
    assert_eq!(service.count_items("/v1/prediction-records"), 0);
}
