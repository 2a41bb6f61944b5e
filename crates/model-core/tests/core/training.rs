use std::collections::{HashMap, HashSet};

use itertools::{Itertools, iproduct};
use phylocast_core::Progress;
use phylocast_core::data::target::Target;
use phylocast_core::data::task::Task;
use phylocast_core::io::newick;
use phylocast_core::metrics::ranking::compute_auc;
use phylocast_core::model_selection::folds::assign_stratified_folds;
use phylocast_core::numeric::random::Seed;
use phylocast_core::numeric::sparse::SparseRows;
use phylocast_core::simulate::Community;
use phylocast_core::training::TrainingPlan;
use serde_json::json;

use crate::fixtures::*;

#[test]
fn every_method_learns_classification_and_regression() {
    let dataset = with_grade_and_count(&simulate_cohort(150, 1));
    for method in list_test_methods() {
        let train_on_outcome =
            |outcome: &str| run_training(&dataset, json!({"method": method, "outcome": outcome}));
        let aucs = ["diagnosis", "grade"]
            .map(|outcome| get_metric_mean(&train_on_outcome(outcome), "auc"));
        // The marker's standard deviation is 10.4.
        let rmse = get_metric_mean(&train_on_outcome("marker"), "rmse");
        // The signal is a clade's summed abundance, which forests on single features recover only
        // partially.
        let uses_clades =
            ["paam_rf", "mkmr", "auto", "lasso"].contains(&method["kind"].as_str().unwrap());
        let (min_aucs, max_rmse) = if uses_clades { ([0.9, 0.85], 6.0) } else { ([0.7, 0.6], 9.0) };
        assert!(
            aucs[0] > min_aucs[0] && aucs[1] > min_aucs[1] && rmse < max_rmse,
            "{method}: {aucs:?} {rmse}"
        );
    }
}

#[test]
fn random_outcome_scores_at_chance() {
    for method in list_test_methods() {
        let train_on_noise = |seed| {
            run_training(&simulate_cohort(80, seed), json!({"method": method, "outcome": "sex"}))
        };
        let trained = (0..16).map(train_on_noise).collect_vec();
        let mean = trained.iter().map(|result| get_metric_mean(result, "auc")).sum::<f64>() / 16.0;
        let false_positive_count =
            trained.iter().filter(|result| !has_notice(result, "no_better_than_chance")).count();
        assert!(
            (mean - 0.5).abs() < 0.06 && false_positive_count <= 2,
            "{method}: {mean}, {false_positive_count}"
        );
    }
}

#[test]
fn infers_task_from_outcome_unless_ambiguous() {
    let base_dataset = simulate_cohort(40, 1);
    let resolve_task = |get_cell: fn(usize) -> String, resolve_task: Option<&str>| {
        let overrides = json!({"outcome": "y", "task": resolve_task, "validation": null});
        try_run_training(&with_column(&base_dataset, "y", get_cell), overrides)
            .map(|trained| (trained.description.task, trained.description.classes.len()))
    };
    assert_eq!(
        resolve_task(|i| ["None", "Mild"][i % 2].into(), None),
        Ok((Task::Classification, 2))
    );
    assert_eq!(
        resolve_task(|i| ["0", "1", "1.0", "-0"][i % 4].into(), None),
        Ok((Task::Classification, 2))
    );
    assert_eq!(resolve_task(|i| (i % 11).to_string(), None), Ok((Task::Regression, 0)));
    assert_eq!(
        resolve_task(|i| if i < 3 { "NA".into() } else { i.to_string() }, None),
        Ok((Task::Regression, 0))
    );
    assert!(resolve_task(|i| (i % 3).to_string(), None).unwrap_err().cause.contains("set `task`"));
    assert_eq!(
        resolve_task(|i| (i % 3).to_string(), Some("classification")),
        Ok((Task::Classification, 3))
    );
    assert_eq!(
        resolve_task(|i| (i % 2).to_string(), Some("regression")),
        Ok((Task::Regression, 0))
    );
    assert!(
        resolve_task(|i| if i == 3 { "<5".into() } else { i.to_string() }, None)
            .unwrap_err()
            .cause
            .contains("'<5'")
    );
    assert!(resolve_task(|i| format!("id{i}"), None).unwrap_err().cause.contains("40 classes"));
    assert!(
        resolve_task(|i| ["a", "b"][i % 2].repeat(201), None)
            .unwrap_err()
            .cause
            .contains("200 bytes")
    );
    assert!(resolve_task(|_| "x".into(), None).unwrap_err().cause.contains("the same"));
}

#[test]
fn grouped_folds_never_split_a_subject() {
    let dataset =
        with_column(&simulate_triplicate_cohort(), "Patient ID", |i| format!("P{}", i / 3));

    let grouped = run_training(&dataset, json!({"outcome": "y", "validation": {"repeats": 3}}));
    assert_eq!(grouped.report.validation.group_by.as_deref(), Some("Patient ID"));
    assert!(has_notice(&grouped, "grouped_by_subject") && get_metric_mean(&grouped, "auc") < 0.7);
    let get_subject_index = |id: &str| (id[1..].parse::<usize>().unwrap() - 1) / 3;
    let fold_assignments: HashSet<_> = grouped
        .report
        .validation
        .held_out
        .predictions
        .iter()
        .map(|prediction| {
            (get_subject_index(&prediction.sample_id), prediction.repeat, &prediction.fold)
        })
        .collect();
    assert_eq!(fold_assignments.len(), 40 * 3);

    // A second subject column, populated for only one study, must not replace the first.
    let pooled =
        with_column(&dataset, "subject", |i| if i < 6 { "A".into() } else { String::new() });
    let report = run_training(&pooled, json!({"outcome": "y"})).report;
    let fold_assignments: HashSet<_> = report
        .validation
        .held_out
        .predictions
        .iter()
        .map(|prediction| (get_subject_index(&prediction.sample_id).max(1), &prediction.fold))
        .collect();
    assert_eq!(fold_assignments.len(), 39);

    let split_subject_dataset = with_column(&dataset, "fold", |i| (i % 2).to_string());
    assert_training_rejected(
        &split_subject_dataset,
        json!({"validation": {"fold_by": "fold"}}),
        "share one 'Patient ID'",
    );
}

#[test]
fn held_out_prediction_is_independent_of_other_test_samples() {
    let original =
        with_column(&simulate_cohort(60, 1), "study", |i| ["north", "south"][i / 40].into());
    let (mut altered, other) =
        (original.clone(), with_column(&simulate_cohort(60, 2), "study", |_| "x".into()));
    // In the study `south`, replace all samples but the last with one highly skewed profile, and
    // change their ages.
    let build_row = |i| {
        if (40..59).contains(&i) {
            vec![(0, 1e9), (7, 1.0)]
        } else {
            original.table.abundances.row(i).entries().collect()
        }
    };
    altered.table.abundances =
        SparseRows::from_rows(original.table.feature_ids.len(), (0..60).map(build_row));
    let ages = other.metadata.unwrap().find_column("age").unwrap().numbers.clone().unwrap();
    let age = altered
        .metadata
        .as_mut()
        .unwrap()
        .columns
        .iter_mut()
        .find(|column| column.name == "age")
        .unwrap();
    age.numbers.as_mut().unwrap()[40..59].copy_from_slice(&ages[40..59]);
    for method in list_test_methods() {
        let overrides = json!({"method": method, "validation": {"fold_by": "study"}, "covariates": ["age"], "min_mean_abundance": 0.004});
        let [original_prediction, altered_prediction] = [&original, &altered].map(|dataset| {
            run_training(dataset, overrides.clone())
                .report
                .validation
                .held_out
                .predictions
                .pop()
                .unwrap()
        });
        assert_eq!(
            (
                &*original_prediction.sample_id,
                original_prediction.fold.as_deref(),
                &original_prediction.answer
            ),
            ("S60", Some("south"), &altered_prediction.answer),
            "{method}"
        );
    }
}

#[test]
fn rare_class_is_rejected_or_reports_undefined_metric() {
    let build_dataset_with_cases = |case_count: usize| {
        with_column(&simulate_cohort(40, 1), "y", |i| {
            ["common", "rare"][usize::from(i < case_count)].into()
        })
    };
    assert_training_rejected(&build_dataset_with_cases(1), json!({"outcome": "y"}), "too rare");
    let singleton_dataset = with_column(&simulate_cohort(40, 1), "y", |i| {
        if i == 0 { "lone" } else { ["a", "b"][i % 2] }.into()
    });
    assert_training_rejected(
        &singleton_dataset,
        json!({"outcome": "y"}),
        "one sample or group only: 'lone'",
    );
    assert!(has_notice(
        &run_training(&build_dataset_with_cases(3), json!({"outcome": "y"})),
        "rare_classes"
    ));
    let report = run_training(&build_dataset_with_cases(3), json!({"outcome": "y"})).report;
    assert_eq!(
        report.validation.performance.metrics["auc"].reason.as_deref(),
        Some("2 of 5 folds contain only one class")
    );
    assert_eq!(
        report.validation.folds.iter().filter(|fold| fold.metrics["auc"].is_none()).count(),
        2
    );
}

#[test]
fn counts_excluded_and_rejected_samples() {
    let mut dataset =
        with_column(&simulate_cohort(40, 1), "y", |i| ["", "a", "b", "a"][i % 4].into());
    let build_row = |i| {
        if i == 1 { vec![(0, 9.0)] } else { dataset.table.abundances.row(i).entries().collect() }
    };
    dataset.table.abundances =
        SparseRows::from_rows(dataset.table.feature_ids.len(), (0..40).map(build_row));
    let unfiltered = run_training(&dataset, json!({"outcome": "y"}));
    assert!(has_notice(&unfiltered, "missing_outcome"));
    assert_eq!(
        (
            unfiltered.report.validation.held_out.predictions.len(),
            unfiltered.report.validation.held_out.n_would_be_refused
        ),
        (30, 1)
    );
    let depth_filtered = run_training(&dataset, json!({"outcome": "y", "min_depth": 500}));
    assert!(has_notice(&depth_filtered, "shallow_samples"));
    assert_eq!(
        (depth_filtered.description.n_samples, depth_filtered.description.min_depth),
        (29, 500)
    );
}

#[test]
fn tree_without_lengths_is_rejected_only_if_method_requires_them() {
    let mut dataset = simulate_cohort(20, 1);
    let topology = format!("({});", dataset.table.feature_ids.join(","));
    dataset.tree = newick::read_tree(&topology, None, &mut Vec::new()).ok();
    assert_training_rejected(&dataset, json!({}), "branch lengths");
    run_training(&dataset, json!({"method": {"kind": "paam_rf", "trees": 5}}));
}

#[test]
fn default_method_is_auto_and_uses_tree_if_present() {
    let mut dataset = simulate_cohort(60, 1);
    for uses_tree in [true, false] {
        let settings = serde_json::from_value(json!({"outcome": "marker"})).unwrap();
        let trained =
            TrainingPlan::new(&dataset, &settings).unwrap().run(&Progress::default()).unwrap();
        let description = json!(trained.description);
        assert_eq!(
            (&description["method"]["kind"], &description["details"]["uses_tree"]),
            (&json!("auto"), &json!(uses_tree))
        );
        assert!(get_metric_mean(&trained, "r2") > 0.3);
        dataset.tree = None;
    }
}

#[test]
fn handles_uncorrelated_feature_and_rejects_near_zero_outcome() {
    let mut dataset = with_column(&simulate_cohort(8, 1), "y", |i| ["a", "b"][i % 2].into());
    let build_row = |i: usize| [(0, 500.0), (1, if i < 4 { 300.0 } else { 0.0 })];
    dataset.table.abundances =
        SparseRows::from_rows(dataset.table.feature_ids.len(), (0..8).map(build_row));
    let lasso = fit_model(
        &dataset,
        json!({"outcome": "y", "method": {"kind": "lasso", "transform": "presence"}}),
    );
    assert_close(&predict_scores(&lasso, &get_sample(&dataset, 0)), &[0.5; 2], 0.01);
    let tiny_outcome_dataset = with_column(&dataset, "z", |i| format!("{i}e-200"));
    assert_training_rejected(&tiny_outcome_dataset, json!({"outcome": "z"}), "change its unit");
}

#[test]
fn near_constant_clade_does_not_dominate_svm_kernel() {
    let mut community = Community::generate_random(60, Seed(1));
    let outgroup = format!(
        "({}:1,outgroup:1);",
        newick::format_tree(&community.tree).trim().trim_end_matches(';')
    );
    community.tree = newick::read_tree(&outgroup, None, &mut Vec::new()).unwrap();
    community.concentrations.push(0.01);
    let dataset = community.simulate_cohort(150, Seed(1)).unwrap();
    let auc = get_metric_mean(
        &run_training(&dataset, json!({"method": {"kind": "svm", "inputs": "clades"}})),
        "auc",
    );
    assert!(auc > 0.7, "{auc}");
}

#[test]
fn no_method_predicts_a_negative_count() {
    let dataset = with_grade_and_count(&simulate_cohort(60, 1));
    for method in list_test_methods() {
        let trained =
            run_training(&dataset, json!({"method": method, "outcome": "count", "task": "counts"}));
        let outputs = trained
            .report
            .validation
            .held_out
            .predictions
            .iter()
            .map(|prediction| &prediction.answer);
        assert!(
            outputs
                .flat_map(|output| [output.value.unwrap(), output.interval.unwrap()[0]])
                .all(|x| x >= 0.0),
            "{method}"
        );
    }
}

#[test]
fn every_method_handles_minimal_cohort_and_identical_samples() {
    let mut identical_dataset = with_grade_and_count(&simulate_cohort(12, 1));
    let rows = (0..12).map(|_| identical_dataset.table.abundances.row(0).entries());
    identical_dataset.table.abundances =
        SparseRows::from_rows(identical_dataset.table.feature_ids.len(), rows);
    let minimal_dataset =
        with_column(&simulate_cohort(4, 1), "grade", |i| ["a", "b"][i % 2].into());
    for (method, dataset, outcome) in
        iproduct!(list_test_methods(), [&identical_dataset, &minimal_dataset], ["grade", "marker"])
    {
        let model = fit_model(dataset, json!({"method": method, "outcome": outcome}));
        let scores = predict_scores(&model, &get_sample(dataset, 0));
        let expected_range = if outcome == "grade" { 0.01..0.9 } else { 20.0..90.0 };
        assert!(scores.iter().all(|score| expected_range.contains(score)), "{method}: {scores:?}");
    }
}

#[test]
fn every_method_handles_one_to_three_features() {
    let dataset = simulate_cohort(30, 1);
    for (method, feature_count) in list_test_methods().into_iter().cartesian_product(1..=3) {
        let prevalences = dataset.table.abundances.rows().flat_map(|row| row.columns).counts();
        let ids = prevalences
            .into_iter()
            .sorted_by_key(|&(j, prevalence)| (30 - prevalence, *j))
            .take(feature_count);
        let features: Vec<_> = ids.map(|(&j, _)| &dataset.table.feature_ids[j as usize]).collect();
        let trained = run_training(&dataset, json!({"method": method, "features": features}));
        assert_eq!(trained.description.n_features, feature_count);
    }
}

#[test]
fn every_method_uses_predictive_covariate() {
    let dataset = simulate_cohort(120, 1);
    let ages =
        dataset.metadata.as_ref().unwrap().find_column("age").unwrap().numbers.clone().unwrap();
    let dataset = with_column(&dataset, "old", |i| (ages[i] > Some(50.0)).to_string());
    for method in list_test_methods() {
        let trained = run_training(
            &dataset,
            json!({"method": method, "outcome": "old", "covariates": ["age", "sex"]}),
        );
        // These methods weight all columns equally, so the abundance features dilute the
        // covariate's signal.
        let is_dense =
            ["ridge", "svm", "neural_network"].contains(&method["kind"].as_str().unwrap());
        let auc = get_metric_mean(&trained, "auc");
        assert!(auc > if is_dense { 0.75 } else { 0.95 }, "{method}: {auc}");
    }
    assert_training_rejected(&dataset, json!({"covariates": ["diagnosis"]}), "is the outcome");
}

#[test]
fn stratified_folds_balance_each_class() {
    let labels: Vec<usize> =
        (0..103).map(|i| usize::from(i % 5 == 0) + usize::from(i % 10 == 0)).collect();
    let target = Target::Classes { labels: labels.clone(), class_count: 3 };
    let folds = assign_stratified_folds(&target, &(0..103).collect_vec(), 5, Seed(1));
    let counts: HashMap<(usize, usize), usize> = labels.into_iter().zip(folds).counts();
    for class in 0..3 {
        let (min_count, max_count) =
            (0..5).map(|fold| counts[&(class, fold)]).minmax().into_option().unwrap();
        assert!(max_count - min_count <= 1);
    }
}

#[test]
fn auc_counts_ties_as_half() {
    assert_eq!(compute_auc([(0.1, false), (0.4, true), (0.4, false), (0.9, true)]), Some(0.875));
    assert_eq!(compute_auc([(0.1, true)]), None);
}
