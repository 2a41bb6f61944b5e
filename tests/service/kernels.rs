//! Distance jobs and MKMR.

use std::collections::HashMap;

use serde_json::{Value, json};

use crate::support::{
    TestService, expect_number, expect_string, get_test_data_path, simulate_cohort, to_json_samples,
};

#[test]
fn distances_are_served_as_json_and_square_tsv() {
    let service = TestService::start();
    let body = json!({"tree": "((A:1,B:3):2,C:2);", "samples": [
        {"id": "one", "abundances": {"A": 8}},
        {"id": "=two", "abundances": {"B": 8, "C": 8}},
        {"id": "three", "abundances": {"A": 7, "D": 1}}]});
    let dataset = expect_string(&service.post("/v1/datasets", &body).expect_status(201)["id"]);
    let post_distance_job = |metrics| {
        service.post(
            "/v1/distance-jobs",
            &json!({"dataset_id": dataset, "metrics": metrics, "principal_coordinates": 1}),
        )
    };
    let url = service
        .wait_for_result_url(&post_distance_job(json!(["unweighted_unifrac", "bray_curtis"])));
    let result = service.get(&url).expect_status(200);
    assert_eq!(result["sample_ids"], json!(["one", "=two", "three"]));
    // D is not on the tree, so it affects Bray–Curtis but not UniFrac.
    assert_eq!(
        result["matrices"]["unweighted_unifrac"],
        json!([[0.0, 0.75, 0.0], [0.75, 0.0, 0.75], [0.0, 0.75, 0.0]])
    );
    assert_eq!(result["matrices"]["bray_curtis"][0], json!([0.0, 1.0, 0.125]));
    let second_coordinate =
        &result["principal_coordinates"]["unweighted_unifrac"]["coordinates"][1][0];
    assert!((expect_number(second_coordinate) - 0.5).abs() < 1e-12);

    let tsv = service.get(&format!("{url}/bray_curtis.tsv")).body;
    assert_eq!(
        tsv,
        "\tone\t\"'=two\"\tthree\none\t0.0\t1.0\t0.125\n\"'=two\"\t1.0\t0.0\t1.0\nthree\t0.125\t1.0\t0.0\n"
    );
    service.get(&format!("{url}/jaccard.tsv")).expect_problem(404, "not_found", "bray_curtis.tsv");
    post_distance_job(json!(["unifrac"])).expect_problem(
        422,
        "invalid_request",
        "weighted_unifrac",
    );
    post_distance_job(json!(["generalized_unifrac_2"])).expect_problem(
        422,
        "invalid_request",
        "from 0 to 1",
    );
    post_distance_job(json!([])).expect_problem(422, "invalid_request", "`metrics`");
}

#[test]
fn mkmr_reports_kernel_weights_and_is_batch_independent() {
    let service = TestService::start();
    let overrides = json!({"method": {"kind": "mkmr"}, "validation": {}});
    let model = service.train_model(&service.upload_dataset(&simulate_cohort(80, 1)), overrides);
    let report = service.get_report(&model);
    assert!(expect_number(&report["folds"][4]["kernel_weights"]["weighted_unifrac"]) > 0.0);
    assert!(expect_string(&report["signal"]).contains("weighted_unifrac"));
    let samples = to_json_samples(&simulate_cohort(40, 2));
    let batch = service.predict(&model, &samples);
    assert_eq!(batch[33]["status"], "ok");
    assert_eq!(service.predict(&model, &samples[33..34]), batch[33..34]);
}

#[test]
fn non_converged_job_stores_no_model() {
    let service = TestService::start();
    let overrides = json!({"method": {"kind": "mkmr", "max_iterations": 1}});
    let job = service.wait_for_job(
        &service
            .post_training_job(&service.upload_dataset(&simulate_cohort(40, 1)), overrides)
            .expect_status(202),
    );
    assert_eq!(json!([job["status"], job["error"]["code"]]), json!(["failed", "not_converged"]));
    assert_eq!(service.count_items("/v1/models"), 0);
}

#[test]
#[ignore = "requires PHYLOCAST_TEST_DATA"]
fn distances_match_gunifrac_and_vegan() {
    let service = TestService::start();
    let expected =
        std::fs::read_to_string(get_test_data_path("expected/throat-distances.tsv")).unwrap();
    let rows: Vec<Vec<&str>> = expected.lines().map(|line| line.split('\t').collect()).collect();
    let request = json!({"dataset_id": service.upload_task_dataset(&get_test_data_path("tasks/throat")), "metrics": rows[0][2..]});
    let result = service
        .get(&service.wait_for_result_url(&service.post("/v1/distance-jobs", &request)))
        .expect_status(200);
    let sample_indices: HashMap<String, usize> =
        result["sample_ids"].as_array().unwrap().iter().map(expect_string).zip(0..).collect();
    assert_eq!((rows.len(), rows[0].len()), (1771, 9));
    for column in 2..9 {
        let matrix = &result["matrices"][rows[0][column]];
        let compute_absolute_error = |row: &Vec<&str>| {
            (expect_number(&matrix[sample_indices[row[0]]][sample_indices[row[1]]])
                - row[column].parse::<f64>().unwrap())
            .abs()
        };
        let max_error = rows[1..].iter().map(compute_absolute_error).fold(0.0, f64::max);
        println!("{}: maximum error {max_error:.1e}", rows[0][column]);
        assert!(max_error < 1e-6);
    }
}

#[test]
#[ignore = "requires PHYLOCAST_TEST_DATA"]
fn solver_matches_cvxpy() {
    let read_file = |file: &str| std::fs::read(get_test_data_path(file)).unwrap();
    let expected: Value = serde_json::from_slice(&read_file("expected/throat-mkmr.json")).unwrap();
    let to_array = |value: &Value| value.as_array().unwrap().clone();
    let metadata = String::from_utf8(read_file("tasks/throat/metadata.tsv")).unwrap();
    let is_test =
        |line: &&str| to_array(&expected["test"]).contains(&json!(line.split('\t').next()));
    let training_metadata: String =
        metadata.split_inclusive('\n').filter(|line| !is_test(line)).collect();
    let parts = [
        ("table", "table", read_file("tasks/throat/table.tsv.gz")),
        ("tree", "tree", read_file("tasks/throat/tree.nwk")),
        ("metadata", "metadata", training_metadata.into()),
    ];
    let service = TestService::start();
    let dataset =
        expect_string(&service.post_form("/v1/datasets", &parts).expect_status(201)["id"]);
    for fit in to_array(&expected["fits"]) {
        let method = json!({"kind": "mkmr", "lambda": fit["lambda"]});
        let model = service.train_model(
            &dataset,
            json!({"outcome": "outcome", "method": method, "min_mean_abundance": 0, "calibrate": false}),
        );
        let details = service.get(&model).expect_status(200)["details"].take();
        let predictions = to_array(
            &service.post_form(&format!("{model}/predictions"), &parts[..1]).expect_status(200)["predictions"],
        );
        let compute_max_error =
            |names: &Value, values: &Value, get_actual: &dyn Fn(&Value) -> f64| {
                to_array(names)
                    .iter()
                    .zip(to_array(values))
                    .map(|(name, value)| (get_actual(name) - expect_number(&value)).abs())
                    .fold(0.0, f64::max)
            };
        let weight_error =
            compute_max_error(&expected["kernels"], &fit["kernel_weights"], &|name| {
                expect_number(&details["kernel_weights"][expect_string(name)])
            });
        let probability_error =
            compute_max_error(&expected["test"], &fit["test_probabilities"], &|id| {
                expect_number(
                    &predictions.iter().find(|prediction| prediction["sample_id"] == *id).unwrap()
                        ["probabilities"]["Smoker"],
                )
            });
        let objective_error =
            (expect_number(&details["objective"]) - expect_number(&fit["objective"])).abs();
        println!(
            "errors: {objective_error:.1e} (objective), {weight_error:.1e} (weights), {probability_error:.1e} (probabilities)"
        );
        assert!(objective_error < 1e-4 && weight_error < 0.005 && probability_error < 0.005);
        assert!(
            (expect_number(&details["lambda_max"]) - expect_number(&expected["lambda_max"])).abs()
                < 1e-6
        );
    }
}

#[test]
#[ignore = "requires PHYLOCAST_TEST_DATA"]
fn mkmr_matches_published_auc_on_throat() {
    let service = TestService::start();
    let dataset = service.upload_task_dataset(&get_test_data_path("tasks/throat"));
    for (kernels, published_auc) in [(3, 0.714), (7, 0.712)] {
        let method = json!({"kind": "mkmr", "kernels": kernels});
        let request = json!({"outcome": "outcome", "method": method, "validation": {"folds": 2, "repeats": 250}});
        let auc = expect_number(
            &service.get_report(&service.train_model(&dataset, request))["metrics"]["auc"]["mean"],
        );
        println!("MKMR({kernels}): AUC {auc:.4}");
        assert!((auc - published_auc).abs() <= 0.02);
    }
}
