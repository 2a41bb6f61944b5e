//! Tests of cross-validation and external validation reports.

use phylocast_core::dataset::Dataset;
use phylocast_core::metrics::ranking::{RankedSample, Ranking};
use phylocast_core::numeric::sparse::SparseRows;
use serde_json::{Value, json};

use crate::fixtures::*;

fn train_and_get_report(dataset: &Dataset, overrides: Value) -> Value {
    json!(run_training(dataset, overrides).report)
}

fn report_has_notice(report: &Value, code: &str) -> bool {
    report["notices"].as_array().unwrap().iter().any(|notice| notice["code"] == code)
}

fn compute_mean(values: impl Iterator<Item = f64> + Clone) -> f64 {
    values.clone().sum::<f64>() / values.count() as f64
}

#[test]
fn average_precision_groups_tied_scores() {
    let scored_samples =
        [(0.9, true, 0), (0.8, false, 1), (0.5, true, 2), (0.5, false, 3), (0.1, true, 4)];
    let ranking = Ranking::new(scored_samples.map(|(score, is_positive, group)| RankedSample {
        score,
        is_positive,
        group,
    }));
    let compute_areas = |group_weights: [f64; 5]| {
        let areas = ranking.compute_areas(|group| group_weights[group]).unwrap();
        [areas.roc, areas.precision_recall]
    };
    assert_close(&compute_areas([1.0; 5]), &[2.5 / 6.0, (1.0 + 0.5 + 0.6) / 3.0], 1e-12);
    assert_close(&compute_areas([2.0, 0.0, 1.0, 1.0, 0.0]), &[2.5 / 3.0, 2.75 / 3.0], 1e-12);
}

#[test]
fn pooled_metrics_match_values_recomputed_from_predictions() {
    let dataset = with_grade_and_count(&simulate_cohort(90, 1));
    let binary_report = train_and_get_report(&dataset, json!({"report_by": ["sex", "age"]}));
    let get_count = |observed: &str, label: &str| {
        get_json_number(&binary_report, &format!("/confusion_matrix/{observed}/{label}"))
    };
    let [tp, fn_, fp, tn] = [
        get_count("case", "case"),
        get_count("case", "control"),
        get_count("control", "case"),
        get_count("control", "control"),
    ];
    let rows = binary_report["predictions"].as_array().unwrap().iter();
    assert_eq!(
        rows.clone()
            .filter(
                |prediction| prediction["observed"] == "case" && prediction["label"] == "control"
            )
            .count() as f64,
        fn_
    );
    let brier = compute_mean(rows.clone().map(|prediction| {
        (get_json_number(prediction, "/probabilities/case")
            - f64::from(prediction["observed"] == "case"))
        .powi(2)
    }));
    let names = ["sensitivity", "specificity", "ppv", "npv", "error_rate", "brier"];
    let expected = [
        tp / (tp + fn_),
        tn / (tn + fp),
        tp / (tp + fp),
        tn / (tn + fn_),
        (fp + fn_) / 90.0,
        brier,
    ];
    assert_close(
        &names.map(|name| get_json_number(&binary_report, &format!("/metrics/{name}/pooled"))),
        &expected,
        1e-12,
    );

    let sexes = get_column_values(&dataset, "sex");
    let female_predictions = rows.filter(|prediction| {
        sexes[prediction["sample_id"].as_str().unwrap()[1..].parse::<usize>().unwrap() - 1]
            == "female"
    });
    let expected = [
        female_predictions.clone().count() as f64,
        compute_mean(
            female_predictions
                .map(|prediction| f64::from(prediction["label"] != prediction["observed"])),
        ),
    ];
    assert_close(
        &["n_samples", "metrics/error_rate"].map(|path_suffix| {
            get_json_number(&binary_report, &format!("/by_column/sex/0/{path_suffix}"))
        }),
        &expected,
        1e-12,
    );
    let quartiles = binary_report["by_column"]["age"].as_array().unwrap();
    assert!(
        quartiles.len() == 4
            && quartiles
                .iter()
                .all(|quartile| (18.0..28.0).contains(&get_json_number(quartile, "/n_samples")))
    );
    assert_eq!(
        binary_report["curves"]["case"]["roc"].as_array().unwrap().last(),
        Some(&json!([1.0, 1.0]))
    );

    let regression_report = train_and_get_report(&dataset, json!({"outcome": "marker"}));
    let rows = regression_report["predictions"].as_array().unwrap().iter().map(|prediction| {
        (get_json_number(prediction, "/observed"), get_json_number(prediction, "/value"))
    });
    let (observed_mean, mean_squared_error) = (
        compute_mean(rows.clone().map(|row| row.0)),
        compute_mean(rows.clone().map(|(y, x)| (y - x).powi(2))),
    );
    let r2 = 1.0
        - mean_squared_error / compute_mean(rows.clone().map(|(y, _)| (y - observed_mean).powi(2)));
    let expected = [mean_squared_error.sqrt(), compute_mean(rows.map(|(y, x)| (y - x).abs())), r2];
    assert_close(
        &["rmse", "mae", "r2"]
            .map(|name| get_json_number(&regression_report, &format!("/metrics/{name}/pooled"))),
        &expected,
        1e-9,
    );

    let multiclass_report = train_and_get_report(&dataset, json!({"outcome": "grade"}));
    let aucs = ["low", "middle", "high"].map(|class| {
        get_json_number(&multiclass_report, &format!("/by_class/{class}/metrics/auc"))
    });
    assert_close(
        &[compute_mean(aucs.into_iter())],
        &[get_json_number(&multiclass_report, "/metrics/auc/pooled")],
        1e-12,
    );
}

#[test]
fn grouped_replicates_do_not_narrow_confidence_interval() {
    let model = fit_model(
        &with_column(&simulate_cohort(60, 2), "y", |i| ["a", "b"][i % 2].into()),
        json!({"outcome": "y"}),
    );
    let dataset = with_column(&simulate_triplicate_cohort(), "subject", |i| (i / 3).to_string());
    let compute_interval_width = |group_by: Value| {
        let report =
            run_external_validation(&model, &dataset, json!({"group_by": group_by})).unwrap();
        get_json_number(&report, "/metrics/auc/interval/1")
            - get_json_number(&report, "/metrics/auc/interval/0")
    };
    // Hanley and McNeil's standard error at AUC = 0.5, with 20 samples per class, is 0.092.
    assert_close(
        &[compute_interval_width(json!("subject")), compute_interval_width(Value::Null)],
        &[0.36, 0.36],
        0.04,
    );
}

#[test]
fn perfect_score_on_small_cohort_has_wide_interval() {
    let dataset = with_column(&simulate_cohort(20, 1), "copy", |i| ["a", "b"][i % 2].into());
    let dataset = with_column(&dataset, "y", |i| ["no", "yes"][i % 2].into());
    let report = train_and_get_report(&dataset, json!({"outcome": "y", "covariates": ["copy"]}));
    let actual = ["mean", "interval/0"].map(|path_suffix| {
        get_json_number(&report, &format!("/metrics/sensitivity/{path_suffix}"))
    });
    assert_close(&actual, &[1.0, 0.6915], 1e-4);
}

#[test]
fn leave_one_out_reports_pooled_auc() {
    let report = train_and_get_report(
        &simulate_cohort(30, 1),
        json!({"method": {"kind": "paam_rf", "trees": 50}, "validation": {"folds": 30}}),
    );
    assert_eq!(report["metrics"]["auc"]["mean"], Value::Null);
    assert!(
        get_json_number(&report, "/metrics/auc/interval/0")
            < get_json_number(&report, "/metrics/auc/pooled")
    );
}

#[test]
fn few_donors_are_reported_as_no_better_than_chance() {
    for (donor_count, seed) in itertools::iproduct!([5, 6, 12], 0..4) {
        let dataset =
            with_column(&simulate_cohort(60, seed), "donor", |i| (i % donor_count).to_string());
        let dataset = with_column(&dataset, "y", |i| ["a", "b"][i % donor_count % 2].into());
        let report = train_and_get_report(
            &dataset,
            json!({"outcome": "y", "validation": {"folds": if donor_count == 12 { 12 } else { 5 }}}),
        );
        assert!(
            report_has_notice(&report, "no_better_than_chance")
                && !report_has_notice(&report, "confounded")
        );
        assert_eq!(get_json_number(&report, "/comparison/methods/1/metrics/auc/pooled"), 0.5);
    }
}

#[test]
fn reports_confounding_by_batch_or_depth() {
    let mut dataset = simulate_cohort(120, 1);
    let is_case: Vec<bool> =
        get_column_values(&dataset, "diagnosis").iter().map(|cell| cell == "case").collect();
    // Plate numbers determine the diagnosis, but are not monotonic in it.
    dataset =
        with_column(&dataset, "plate", |i| (2 * (i % 8) + usize::from(is_case[i])).to_string());
    let unconfounded_report =
        train_and_get_report(&dataset, json!({"confounders": ["sex", "age"]}));
    assert!(
        !report_has_notice(&unconfounded_report, "confounded")
            && !report_has_notice(&unconfounded_report, "no_better_than_chance")
    );
    let batch_report = train_and_get_report(&dataset, json!({"confounders": ["plate"]}));
    assert_eq!(batch_report["confounding"][1]["predictor"], "plate");
    assert!(
        report_has_notice(&batch_report, "confounded")
            && get_json_number(&batch_report, "/confounding/1/metrics/auc/mean") > 0.95
    );

    let scale_case_depth = |i: usize| {
        dataset
            .table
            .abundances
            .row(i)
            .entries()
            .map(|(j, x)| (j, x * if is_case[i] { 3.0 } else { 1.0 }))
            .collect::<Vec<_>>()
    };
    dataset.table.abundances =
        SparseRows::from_rows(dataset.table.feature_ids.len(), (0..120).map(scale_case_depth));
    let depth_report = train_and_get_report(&dataset, json!({}));
    assert_eq!(depth_report["confounding"][0]["predictor"], "depth");
    assert!(
        report_has_notice(&depth_report, "confounded")
            && get_json_number(&depth_report, "/confounding/0/metrics/auc/mean") > 0.95
    );
}

#[test]
fn compared_methods_share_folds_and_jackknife_replicates() {
    let (dataset, clade_method) =
        (simulate_cohort(100, 1), json!({"kind": "paam_rf", "trees": 60}));
    let weak_method = json!({"kind": "random_forest", "trees": 5, "mtry": 1});
    let comparison = &train_and_get_report(
        &dataset,
        json!({"method": clade_method, "compare_with": [weak_method, clade_method]}),
    )["comparison"];
    let names: Vec<_> =
        comparison["methods"].as_array().unwrap().iter().map(|method| &method["name"]).collect();
    assert_eq!(names, ["paam_rf_1", "random_forest", "paam_rf_3", "no_information"]);
    assert_eq!(
        comparison["methods"][1]["metrics"],
        train_and_get_report(&dataset, json!({"method": weak_method}))["metrics"]
    );
    assert_eq!(get_json_number(comparison, "/methods/3/metrics/auc/mean"), 0.5);
    assert!(get_json_number(comparison, "/differences/0/metrics/auc/interval/0") > 0.0);
    assert_eq!(
        comparison["differences"][1]["metrics"]["auc"],
        json!({"mean": 0.0, "interval": [0.0, 0.0]})
    );
}

#[test]
fn permutation_test_distinguishes_signal_from_noise() {
    let compute_p_value = |outcome: &str| {
        let method = json!({"kind": "paam_rf", "trees": 20, "mtry": 20});
        let overrides =
            json!({"outcome": outcome, "method": method, "validation": {"permutations": 19}});
        get_json_number(
            &train_and_get_report(&simulate_cohort(60, 1), overrides),
            "/permutation/p_value",
        )
    };
    assert_eq!([compute_p_value("diagnosis"), compute_p_value("marker")], [0.05; 2]);
    assert!(compute_p_value("sex") > 0.1 && compute_p_value("age") > 0.1);
}

#[test]
fn external_validation_detects_training_samples_and_rejects_unknown_labels() {
    let (dataset, external_dataset) = (simulate_cohort(60, 1), simulate_cohort(40, 2));
    let model = fit_model(&dataset, json!({}));
    let seen_report =
        run_external_validation(&model, &dataset, json!({"report_by": ["age"]})).unwrap();
    assert_eq!(get_json_number(&seen_report, "/n_seen_in_training"), 60.0);
    assert!(report_has_notice(&seen_report, "seen_in_training"));
    assert_eq!(seen_report["metrics"], json!({}));
    let external_report = run_external_validation(&model, &external_dataset, json!({})).unwrap();
    assert_eq!(get_json_number(&external_report, "/n_seen_in_training"), 0.0);
    assert!(!report_has_notice(&external_report, "seen_in_training"));

    let labels = get_column_values(&external_dataset, "diagnosis");
    let uppercase_dataset = with_column(&external_dataset, "status", |i| labels[i].to_uppercase());
    assert_eq!(
        run_external_validation(&model, &uppercase_dataset, json!({"outcome": "status"})).unwrap()
            ["metrics"],
        external_report["metrics"]
    );
    let error =
        run_external_validation(&model, &external_dataset, json!({"outcome": "sex"})).unwrap_err();
    assert!(error.cause.contains("the classes are 'case', 'control'"), "{error}");
}
