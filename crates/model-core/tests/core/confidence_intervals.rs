//! Headline estimates, their confidence intervals and the comparison with the baseline, for
//! validation designs that can flatter a model.

#[path = "../../benches/null_simulation/mod.rs"]
mod null_simulation;

use itertools::{Itertools, iproduct};
use null_simulation::{CohortKind, Scenario};
use phylocast_core::NoticeCode;
use phylocast_core::dataset::Dataset;
use phylocast_core::metrics::performance::MetricSummary;
use phylocast_core::numeric::random::Seed;
use phylocast_core::numeric::sparse::SparseRows;
use phylocast_core::numeric::statistics::{compute_mean, compute_standard_deviation};
use phylocast_core::simulate::Community;
use phylocast_core::training::{TrainingPlan, ValidationReport};
use serde_json::{Value, json};

use crate::fixtures::*;
use crate::support::load_task_dataset;

/// Cross-validates ridge regression on the column `outcome`. `overrides` replaces settings.
fn validate(dataset: &Dataset, overrides: Value) -> ValidationReport {
    let mut settings = json!({"outcome": "outcome", "method": {"kind": "ridge"}});
    settings.as_object_mut().unwrap().extend(overrides.as_object().unwrap().clone());
    let settings = serde_json::from_value(settings).unwrap();
    TrainingPlan::new(dataset, &settings)
        .unwrap()
        .compare_methods_only(&Default::default())
        .unwrap()
}

/// A method that is quick enough for leave-one-out validation.
fn build_small_forest() -> Value {
    json!({"kind": "random_forest", "trees": 20})
}

fn simulate_null_cohort(kind: CohortKind, is_regression: bool, index: usize) -> Dataset {
    Scenario { kind, is_regression }.simulate_cohort(index).unwrap()
}

fn find_message(report: &ValidationReport, code: NoticeCode) -> Option<&str> {
    report.notices.iter().find(|notice| notice.code == code).map(|notice| notice.message.as_str())
}

fn get_interval_width(summary: &MetricSummary) -> f64 {
    summary.interval.map(|[low, high]| high - low).unwrap()
}

#[track_caller]
fn assert_estimates_within_intervals(report: &ValidationReport) {
    let methods = report.comparison.methods.iter().map(|method| &method.metrics);
    let confounders = report.confounding.iter().map(|confounder| &confounder.metrics);
    for (name, summary) in methods.chain(confounders).flatten() {
        if let Some([low, high]) = summary.interval {
            let estimate = summary.mean.or(summary.pooled).unwrap();
            assert!(high.is_finite() && (low..=high).contains(&estimate), "{name}: {summary:?}");
        }
    }
}

#[test]
fn null_cohorts_are_rarely_better_than_the_baseline_and_are_covered() {
    const COHORT_COUNT: usize = 9;
    for scenario in Scenario::list_all() {
        let result = scenario.run(COHORT_COUNT, &build_small_forest()).unwrap();
        // At a rate of 5%, three or more of nine have a probability below 1%.
        assert!(result.better_than_baseline_count < 3, "{scenario:?}: {}", result.mean_estimate);
        assert!(COHORT_COUNT - result.covered_count < 3, "{scenario:?}: {}", result.mean_estimate);
    }
}

#[test]
fn every_estimate_lies_in_its_interval() {
    let kinds = [CohortKind::Plain, CohortKind::FewGroups];
    for (kind, is_regression, fold_count) in iproduct!(kinds, [false, true], [5, 10]) {
        let overrides =
            json!({"method": build_small_forest(), "validation": {"folds": fold_count}});
        let report = validate(&simulate_null_cohort(kind, is_regression, 6), overrides);
        assert!(report.performance.metrics.values().all(|summary| summary.interval.is_some()));
        assert_estimates_within_intervals(&report);
    }
}

#[test]
fn five_fold_mean_is_the_mean_of_the_folds() {
    for (is_regression, name) in [(false, "auc"), (true, "rmse")] {
        let dataset = simulate_null_cohort(CohortKind::RepeatedSubjects, is_regression, 0);
        let report =
            validate(&dataset, json!({"method": build_small_forest(), "group_by": "group"}));
        let expected = compute_mean(report.folds.iter().map(|fold| fold.metrics[name].unwrap()));
        assert_eq!(report.performance.metrics[name].mean, expected);
    }
}

#[test]
fn regression_on_five_groups_is_never_significant() {
    let dataset = with_column(&simulate_cohort(60, 1), "cage", |i| format!("C{}", i % 5));
    let report = validate(&dataset, json!({"outcome": "marker", "group_by": "cage"}));
    assert_eq!(report.comparison.differences[0].metrics["rmse"].interval, None);
    assert!(find_message(&report, NoticeCode::NoBetterThanChance).is_some());
}

#[test]
fn leave_one_out_regression_reports_pooled_rmse_and_full_width_intervals() {
    let overrides =
        json!({"outcome": "age", "method": build_small_forest(), "validation": {"folds": 30}});
    let metrics = validate(&simulate_cohort(30, 1), overrides).performance.metrics;
    assert_eq!(metrics["rmse"].mean, metrics["rmse"].pooled);
    assert!(metrics["rmse"].mean.unwrap() > 1.05 * metrics["mae"].mean.unwrap());
    // Each fold is one group, so the standard error is that of a mean over the folds. The t
    // quantile has 14 degrees of freedom.
    let expected_width = 2.0 * 2.145 * (2.0 / 30f64).sqrt() * metrics["mae"].sd.unwrap();
    assert_close(&[get_interval_width(&metrics["mae"]) / expected_width], &[1.0], 1e-3);
}

#[test]
fn one_subject_with_both_classes_does_not_determine_auc() {
    let dataset = simulate_cohort(40, 1);
    let diagnoses = get_column_values(&dataset, "diagnosis");
    let mut samples_by_class = (0..40).into_group_map_by(|&i| &diagnoses[i]).into_values();
    let mixed_samples = [(); 2].map(|()| samples_by_class.next().unwrap()[0]);
    let dataset = with_column(&dataset, "subject", |i| {
        if mixed_samples.contains(&i) { "mixed".into() } else { format!("P{i}") }
    });
    let overrides = json!({"outcome": "diagnosis", "method": {"kind": "paam_rf", "trees": 20}, "validation": {"fold_by": "subject"}});
    let report = validate(&dataset, overrides);
    let auc = &report.performance.metrics["auc"];
    assert_eq!((auc.n_folds, auc.mean), (1, auc.pooled));
    assert!(auc.reason.as_ref().unwrap().contains("`mean` is `pooled`"));
    assert_eq!(find_message(&report, NoticeCode::NoBetterThanChance), None);
}

#[test]
fn leave_one_out_auc_of_noise_is_near_half_for_model_and_confounder() {
    let compute_aucs = |seed| {
        let dataset =
            with_column(&simulate_cohort(24, seed), "outcome", |i| ["a", "b"][i % 2].into());
        let overrides = json!({"method": build_small_forest(), "confounders": ["sex"], "validation": {"folds": 24}});
        let report = validate(&dataset, overrides);
        [&report.performance.metrics["auc"], &report.confounding[1].metrics["auc"]]
            .map(|auc| auc.mean.or(auc.pooled).unwrap())
    };
    let aucs = (0..10).map(compute_aucs).collect_vec();
    let means = [0, 1].map(|index| compute_mean(aucs.iter().map(|pair| pair[index])).unwrap());
    // One cohort's standard error is about 0.15.
    assert_close(&means, &[0.5; 2], 0.12);
}

#[test]
fn interval_over_studies_reflects_their_spread() {
    let dataset = simulate_cohort(500, 1);
    let diagnoses = get_column_values(&dataset, "diagnosis");
    // Study 0 has no random labels, and study 4 has only random labels.
    let dataset = with_column(&dataset, "outcome", |i| match i / 5 % 4 < i % 5 {
        true => ["case", "control"][i / 20 % 2].into(),
        false => diagnoses[i].clone(),
    });
    let dataset = with_column(&dataset, "study", |i| format!("study {}", i % 5));
    let overrides =
        json!({"method": {"kind": "paam_rf", "trees": 20}, "validation": {"fold_by": "study"}});
    let report = validate(&dataset, overrides);
    let auc = &report.performance.metrics["auc"];
    let t_interval_width = 2.0 * 2.776 * auc.sd.unwrap() / 5f64.sqrt();
    assert!(auc.sd > Some(0.12), "{auc:?}");
    assert_close(&[get_interval_width(auc) / t_interval_width], &[1.0], 0.15);
}

#[test]
fn interval_of_interval_width_covers_the_variation_between_cohorts() {
    let summarize_width = |index| {
        let dataset = simulate_null_cohort(CohortKind::Plain, true, index);
        let report = validate(&dataset, json!({"method": build_small_forest()}));
        report.performance.metrics["interval_width"].clone()
    };
    let summaries = (0..12).map(summarize_width).collect_vec();
    let widths = summaries.iter().map(|summary| summary.mean.unwrap()).collect_vec();
    let expected_width = 2.0 * 1.96 * compute_standard_deviation(&widths).unwrap();
    let ratio = compute_mean(summaries.iter().map(get_interval_width)).unwrap() / expected_width;
    assert!((0.8..2.0).contains(&ratio), "{ratio}");
}

#[test]
fn target_threshold_counts_subjects_only_if_their_samples_are_correlated() {
    let overrides = json!({"outcome": "y", "method": {"kind": "ridge"}, "group_by": "unit", "positive_class": "a", "threshold": {"sensitivity": 0.9}, "validation": null});
    let mut dataset = with_column(&simulate_cohort(120, 1), "unit", |i| format!("U{}", i / 15));
    let diagnoses = get_column_values(&dataset, "diagnosis");
    let plates =
        with_column(&dataset, "y", |i| if diagnoses[i] == "case" { "a" } else { "b" }.into());
    assert!(run_training(&plates, overrides.clone()).description.threshold.is_some());

    let rows = (0..120).map(|i| dataset.table.abundances.row(i / 15).entries());
    dataset.table.abundances = SparseRows::from_rows(dataset.table.feature_ids.len(), rows);
    let subjects = with_column(&dataset, "y", |i| ["a", "b"][i / 15 % 2].into());
    assert_training_rejected(&subjects, overrides, "9 positive samples per training fold, found 4");
}

#[test]
fn shallow_cases_uploaded_as_proportions_are_confounded() {
    let community = Community::generate_random(150, Seed(1));
    let [shallow, mut table] =
        [150.0, 5000.0].map(|depth| community.sample_table(60, depth, Seed(depth as u64)));
    let rows = (0..60).map(|i| {
        let row = if i % 2 == 0 { &shallow } else { &table }.abundances.row(i);
        let total: f64 = row.values.iter().sum();
        row.entries().map(move |(feature, count)| (feature, count / total))
    });
    table.abundances = SparseRows::from_rows(150, rows);
    let get_metadata = |i: usize| {
        [
            ("outcome", json!(["case", "control"][i % 2])),
            ("unrelated", json!(["a", "b"][i / 2 % 2])),
        ]
    };
    let dataset = community.build_dataset(&table, get_metadata).unwrap();
    let report = validate(&dataset, json!({"method": build_small_forest()}));
    assert!(find_message(&report, NoticeCode::Confounded).unwrap().contains("sequencing depth"));
    let report =
        validate(&dataset, json!({"method": build_small_forest(), "outcome": "unrelated"}));
    assert_eq!(find_message(&report, NoticeCode::Confounded), None);
}

#[test]
#[ignore = "needs PHYLOCAST_TEST_DATA"]
fn real_signals_are_better_than_the_baseline() {
    for (name, validation) in
        iproduct!(["throat", "colorectal", "crohns"], [json!({}), json!({"fold_by": "fold"})])
    {
        let overrides =
            json!({"method": {"kind": "auto"}, "group_by": "group", "validation": validation});
        let report = validate(&load_task_dataset(name), overrides);
        assert_eq!(find_message(&report, NoticeCode::NoBetterThanChance), None, "{name}");
    }
}

#[test]
#[ignore = "needs PHYLOCAST_TEST_DATA"]
fn throat_age_estimates_lie_in_their_intervals() {
    assert_estimates_within_intervals(&validate(
        &load_task_dataset("throat"),
        json!({"outcome": "age"}),
    ));
}

#[test]
#[ignore = "needs PHYLOCAST_TEST_DATA"]
fn public_tables_of_proportions_are_not_confounded_by_depth() {
    for name in ["inflammation", "cytokine", "age-oral", "immunotherapy", "t1d"] {
        let report = validate(&load_task_dataset(name), json!({"method": build_small_forest()}));
        assert_eq!(find_message(&report, NoticeCode::Confounded), None, "{name}");
    }
}
