//! Calibration, thresholds, prediction sets, intervals and novelty, evaluated on independent test
//! samples.

use itertools::{Itertools, iproduct};
use phylocast_core::dataset::Dataset;
use phylocast_core::numeric::random::Seed;
use phylocast_core::numeric::sparse::SparseRows;
use phylocast_core::simulate::Community;
use serde_json::{Value, json};

use crate::fixtures::*;

/// Adds `y`, which is `ill` for a fifth of the samples and is only weakly correlated with `marker`.
fn simulate_noisy_cohort(sample_count: usize, seed: u64) -> Dataset {
    let dataset = with_grade_and_count(&simulate_cohort(sample_count, seed));
    let [marker, age] = ["marker", "age"].map(|name| get_column_values(&dataset, name));
    let compute_risk =
        |i: usize| marker[i].parse::<f64>().unwrap() + age[i].parse::<f64>().unwrap() / 2.0;
    with_column(&dataset, "y", |i| if compute_risk(i) > 85.0 { "ill" } else { "healthy" }.into())
}

/// Averages `get_metric` on `test_dataset` over models trained on `model_count` independent
/// cohorts.
fn compute_mean_test_metric(
    overrides: &Value,
    model_count: u64,
    test_dataset: &Dataset,
    get_metric: impl Fn(&Value) -> f64,
) -> f64 {
    let build_report = |seed| {
        run_external_validation(
            &fit_model(&simulate_noisy_cohort(200, seed), overrides.clone()),
            test_dataset,
            json!({}),
        )
        .unwrap()
    };
    (0..model_count).map(|seed| get_metric(&build_report(seed))).sum::<f64>() / model_count as f64
}

#[test]
fn sets_and_intervals_reach_nominal_coverage_for_every_method() {
    let test_dataset = simulate_noisy_cohort(500, 99);
    for (method, outcome) in iproduct!(list_test_methods(), ["y", "grade", "marker"]) {
        let overrides = json!({"method": method, "outcome": outcome});
        let coverage = compute_mean_test_metric(&overrides, 2, &test_dataset, |report| {
            get_json_number(report, "/metrics/coverage/mean")
        });
        // The prediction set always contains the predicted label, which for `y` is nearly always
        // the majority class, so coverage is higher.
        let max_coverage = if outcome == "y" { 0.995 } else { 0.97 };
        // Two training cohorts of 200 samples and 500 test samples give a standard error of 0.02.
        assert!((0.84..max_coverage).contains(&coverage), "{overrides}: {coverage}");
    }
    let low_coverage_settings = json!({"outcome": "marker", "coverage_level": 0.6});
    let coverage = compute_mean_test_metric(&low_coverage_settings, 3, &test_dataset, |report| {
        get_json_number(report, "/metrics/coverage/mean")
    });
    assert!((0.54..0.7).contains(&coverage), "{coverage}");
}

#[test]
fn emits_notice_when_intervals_are_unavailable() {
    let trained =
        run_training(&simulate_cohort(60, 1), json!({"outcome": "marker", "coverage_level": 0.99}));
    assert!(
        trained
            .description
            .notices
            .iter()
            .any(|notice| notice.message.contains("at least 99 training"))
    );
    assert!(has_notice(
        &run_training(&simulate_cohort(60, 1), json!({"calibrate": false})),
        "not_calibrated"
    ));
}

#[test]
fn rare_class_reaches_nominal_coverage() {
    let compute_rare_class_coverage = |report: &Value| {
        let ill_predictions = report["predictions"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|prediction| prediction["observed"] == "ill");
        let covered_predictions = ill_predictions.clone().filter(|prediction| {
            prediction["label_set"].as_array().unwrap().contains(&json!("ill"))
        });
        covered_predictions.count() as f64 / ill_predictions.count() as f64
    };
    assert!(
        compute_mean_test_metric(
            &json!({"outcome": "y"}),
            5,
            &simulate_noisy_cohort(800, 99),
            compute_rare_class_coverage
        ) > 0.85
    );
}

#[test]
fn probabilities_are_calibrated_for_every_method() {
    let test_dataset = simulate_noisy_cohort(1500, 99);
    let compute_calibration_error = |report: &Value| {
        let bins = report["calibration"].as_array().unwrap();
        bins.iter()
            .map(|bin| {
                (get_json_number(bin, "/mean_predicted") - get_json_number(bin, "/mean_observed"))
                    .abs()
            })
            .sum::<f64>()
            / bins.len() as f64
    };
    for method in list_test_methods() {
        let calibration_error = compute_mean_test_metric(
            &json!({"method": method, "outcome": "y"}),
            3,
            &test_dataset,
            compute_calibration_error,
        );
        // Sampling error alone is about 0.04, with 200 calibration samples and 150 test samples per
        // bin.
        assert!(calibration_error < 0.075, "{method}: {calibration_error}");
    }
    let uncalibrated = json!({"method": {"kind": "random_forest", "mtry": 2}, "calibrate": false});
    let calibrated = json!({"method": uncalibrated["method"]});
    assert!(
        compute_mean_test_metric(&uncalibrated, 2, &test_dataset, compute_calibration_error)
            > 1.5
                * compute_mean_test_metric(
                    &calibrated,
                    2,
                    &test_dataset,
                    compute_calibration_error
                )
    );
}

#[test]
fn probabilities_stay_near_half_for_random_outcome() {
    let test_dataset = simulate_cohort(100, 99);
    for (method, seed) in iproduct!(list_test_methods(), 0..4) {
        let model =
            fit_model(&simulate_cohort(100, seed), json!({"method": method, "outcome": "sex"}));
        let confidences = (0..100)
            .map(|row| (predict_scores(&model, &get_sample(&test_dataset, row))[0] - 0.5).abs());
        assert!(confidences.sum::<f64>() / 100.0 < 0.17, "{method}");
    }
}

#[test]
fn threshold_reaches_target_rate_on_test_samples() {
    let test_dataset = simulate_noisy_cohort(800, 99);
    let compute_rate = |rule: Value, name: &str| {
        let mut overrides =
            json!({"outcome": "y", "method": {"kind": "ridge", "inputs": "clades"}});
        overrides.as_object_mut().unwrap().extend(rule.as_object().unwrap().clone());
        compute_mean_test_metric(&overrides, 6, &test_dataset, |report| {
            get_json_number(report, &format!("/metrics/{name}/mean"))
        })
    };
    assert!(compute_rate(json!({}), "sensitivity") < 0.6);
    let reversed_rule = json!({"threshold": {"sensitivity": 0.7}, "positive_class": "Healthy"});
    let actual_rates = [
        compute_rate(json!({"threshold": {"sensitivity": 0.9}}), "sensitivity"),
        compute_rate(json!({"threshold": {"specificity": 0.7}}), "specificity"),
        compute_rate(reversed_rule, "sensitivity"),
    ];
    assert_close(&actual_rates, &[0.9, 0.7, 0.7], 0.05);
    for balanced in [json!({"threshold": "best_balance"}), json!({"class_weights": "balanced"})] {
        let rates = ["sensitivity", "specificity"].map(|name| compute_rate(balanced.clone(), name));
        assert_close(&rates, &[0.7; 2], 0.12);
    }
}

#[test]
fn class_weights_change_labels_but_not_probabilities() {
    let (dataset, test_dataset) = (simulate_noisy_cohort(100, 1), simulate_noisy_cohort(50, 2));
    let weighted = run_training(&dataset, json!({"outcome": "y", "class_weights": {"ill": 4}}));
    assert_eq!(
        (weighted.description.threshold, weighted.description.positive_class.as_deref()),
        (Some(0.2), Some("ill"))
    );
    let unweighted_model = fit_model(&dataset, json!({"outcome": "y"}));
    for sample in (0..50).map(|row| get_sample(&test_dataset, row)) {
        let probabilities = predict_scores(&weighted.model, &sample);
        assert_eq!(probabilities, predict_scores(&unweighted_model, &sample));
        assert_eq!(
            weighted.model.predict(&sample).answer.label.unwrap() == "ill",
            probabilities[1] > 0.2
        );
    }
}

#[test]
fn resolves_positive_class_and_rejects_invalid_decision_settings() {
    let build_labelled_dataset = |common: &'static str, rare: &'static str| {
        with_column(&simulate_cohort(30, 1), "y", |i| if i < 8 { rare } else { common }.into())
    };
    let get_positive_class = |dataset: &Dataset, requested_class: Value| {
        run_training(
            dataset,
            json!({"outcome": "y", "positive_class": requested_class, "validation": null}),
        )
        .description
        .positive_class
        .unwrap()
    };
    for (common, rare, expected) in [
        ("CD", "Control", "CD"),
        ("1", "0", "1"),
        ("Smoker", "NonSmoker", "Smoker"),
        ("gut", "skin", "skin"),
    ] {
        assert_eq!(
            get_positive_class(&build_labelled_dataset(common, rare), Value::Null),
            expected
        );
    }
    assert_eq!(get_positive_class(&build_labelled_dataset("1.0", "0.0"), json!(0)), "0.0");
    let sites = build_labelled_dataset("gut", "skin");
    for (mut overrides, expected_message) in [
        (json!({"threshold": {"sensitivity": 0.8}}), "needs a `positive_class`"),
        (json!({"positive_class": "skn"}), "the classes are 'gut', 'skin'"),
        (
            json!({"positive_class": "skin", "threshold": {"sensitivity": 0.95}}),
            "requires at least 19 positive samples",
        ),
        (json!({"threshold": "best_balance", "class_weights": "balanced"}), "no `threshold`"),
        (json!({"threshold": "best_balance", "calibrate": false}), "needs `calibrate`"),
        (json!({"class_weights": {"gut": 0}}), "`class_weights` is 0"),
    ] {
        overrides["outcome"] = json!("y");
        assert_training_rejected(&sites, overrides, expected_message);
    }
    assert_training_rejected(
        &sites,
        json!({"outcome": "marker", "threshold": "best_balance"}),
        "two classes",
    );
}

#[test]
fn novelty_flags_other_community_with_few_false_positives() {
    let mut community = Community::generate_random(400, Seed(1));
    let mut dataset = community.simulate_cohort(90, Seed(1)).unwrap();
    // A blank sample with three reads, all on the rarest feature, must not relax the novelty
    // threshold.
    let (table, feature_count) = (&dataset.table.abundances, dataset.table.feature_ids.len());
    let rarest_feature =
        table.transpose().rows().map(|column| column.values.len()).position_min().unwrap();
    let build_row = |i: usize| {
        if i == 0 { vec![(rarest_feature as u32, 3.0)] } else { table.row(i).entries().collect() }
    };
    dataset.table.abundances = SparseRows::from_rows(feature_count, (0..90).map(build_row));
    let model = fit_model(&dataset, json!({}));
    let count_flagged = |community: &Community| {
        let test_dataset = community.simulate_cohort(200, Seed(2)).unwrap();
        (0..200)
            .filter(|&row| model.predict(&get_sample(&test_dataset, row)).novel != Some(false))
            .count()
    };
    assert!(count_flagged(&community) <= 16);
    community.concentrations.reverse();
    assert!(count_flagged(&community) >= 190);
}
