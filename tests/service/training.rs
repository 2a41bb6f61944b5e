use std::collections::HashSet;

use phylocast_core::simulate::export_files;
use serde_json::json;

use crate::support::{
    Database, TestService, expect_number, expect_string, merge_objects, simulate_cohort,
    to_json_samples,
};

#[test]
fn pirf_training_produces_description_and_report() {
    let service = TestService::start();
    let dataset = service.upload_dataset(&simulate_cohort(120, 1));
    let url = service.train_model(
        &dataset,
        json!({"name": "gut", "seed": 7, "validation": {"folds": 4, "repeats": 2}}),
    );

    let model = service.get(&url).expect_status(200);
    let field_values = ["name", "version", "task", "classes", "seed"].map(|field| &model[field]);
    assert_eq!(json!(field_values), json!(["gut", 1, "classification", ["case", "control"], 7]));
    assert_eq!(model["software_version"], env!("CARGO_PKG_VERSION"));
    assert_eq!(expect_string(&model["input_hashes"]["tree"]).len(), 64);
    let details = &model["details"];
    let silhouettes = details["silhouettes"].as_array().unwrap();
    let get_silhouette_width = |entry: &&serde_json::Value| expect_number(&entry["mean_width"]);
    let best_silhouette = silhouettes
        .iter()
        .max_by(|a, b| get_silhouette_width(a).total_cmp(&get_silhouette_width(b)))
        .unwrap();
    let clusters = details["clusters"].as_array().unwrap();
    assert_eq!((silhouettes.len(), &best_silhouette["k"]), (9, &json!(clusters.len())));
    for cluster in clusters {
        let features = cluster["features"].as_array().unwrap();
        let weight: f64 = features
            .iter()
            .map(|id| expect_number(&details["selection_probabilities"][expect_string(id)]))
            .sum();
        assert!(
            (weight - features.len() as f64 / expect_number(&model["n_features"])).abs() < 1e-12
        );
    }
    assert!(details["mtry_tried"].as_array().unwrap().contains(&details["mtry"]));

    let report = service.get_report(&url);
    let folds = report["folds"].as_array().unwrap();
    let mean = folds.iter().map(|fold| expect_number(&fold["metrics"]["auc"])).sum::<f64>() / 8.0;
    assert!(mean > 0.65 && (expect_number(&report["metrics"]["auc"]["mean"]) - mean).abs() < 1e-12);
    assert!(expect_number(&report["metrics"]["error_rate"]["sd"]) > 0.0);
    let predictions = report["predictions"].as_array().unwrap().iter();
    let held_out: HashSet<_> =
        predictions.map(|prediction| (&prediction["sample_id"], &prediction["repeat"])).collect();
    assert_eq!(held_out.len(), 240);
}

#[test]
fn rejects_invalid_training_request_at_submission() {
    let service = TestService::start();
    let dataset = service.upload_dataset(&simulate_cohort(20, 1));
    for (overrides, expected_detail) in [
        (json!({"outcome": "diagnosys"}), "'diagnosis'"),
        (json!({"sed": 1}), "unknown field `sed`"),
        (json!({"seed": -1}), "seed"),
        (json!({"name": "a/b"}), "`name`"),
        (json!({"dataset_id": 3}), "dataset_id"),
        (json!({"method": {"kind": "pirf", "tres": 5}}), "unknown field `tres`"),
        (json!({"method": {"kind": "pirf", "trees": 0}}), "method.trees"),
        (json!({"method": {"kind": "forest"}}), "random_forest"),
        (json!({"validation": {"folds": 21}}), "21 samples"),
        (json!({"task": "regression"}), "requires a numeric outcome"),
    ] {
        service.post_training_job(&dataset, overrides).expect_problem(
            422,
            "invalid_request",
            expected_detail,
        );
    }
    let unknown_id = uuid::Uuid::nil().to_string();
    service.post_training_job(&unknown_id, json!({})).expect_problem(404, "not_found", "data set");

    let [table, _, metadata] = export_files(&simulate_cohort(20, 1)).unwrap();
    let treeless_dataset = expect_string(
        &service.post_form("/v1/datasets", &[table, metadata]).expect_status(201)["id"],
    );
    service.post_training_job(&treeless_dataset, json!({})).expect_problem(
        422,
        "invalid_request",
        "`tree`",
    );
    assert_eq!(service.count_items("/v1/jobs"), 0);
    service
        .train_model(&treeless_dataset, json!({"method": {"kind": "random_forest", "trees": 5}}));
}

#[test]
fn training_is_deterministic_across_thread_counts_and_restarts() {
    let database = Database::new();
    let samples = to_json_samples(&simulate_cohort(20, 2));
    let results = ["1", "2"].map(|threads| {
        let service = database.start_server(&["--threads", threads]);
        let dataset = service.upload_dataset(&simulate_cohort(80, 1));
        [json!({}), json!({"outcome": "marker"}), json!({"method": {"kind": "mkmr"}})].map(
            |overrides| {
                let model = service
                    .train_model(&dataset, merge_objects(json!({"validation": {}}), overrides));
                let details = service.get(&model).expect_status(200)["details"].take();
                ((service.predict(&model, &samples), service.get_report(&model), details), model)
            },
        )
    });
    let restarted = database.start_server(&[]);
    for ((single_threaded, model), (multi_threaded, _)) in results[0].iter().zip(&results[1]) {
        assert_eq!(single_threaded, multi_threaded);
        assert_eq!(single_threaded.0[0]["status"], "ok");
        assert_eq!(restarted.predict(model, &samples), single_threaded.0);
    }
}
