//! Duplicates, subject columns and samples seen in training.

use std::collections::HashMap;

use itertools::Itertools;
use phylocast_core::dataset::Dataset;
use phylocast_core::numeric::random::{Rng, Seed};
use phylocast_core::training::{
    ExternalValidationPlan, ExternalValidationReport, TrainingPlan, TrainingSamples,
    TrainingSettings, ValidationReport,
};
use phylocast_core::{Notice, NoticeCode, Progress, Result};
use rand::RngExt;
use rand_distr::{Poisson, StandardNormal};
use serde_json::{Value, json};

use crate::fixtures::fit_model;
use crate::support::load_public_dataset;

type Profile = Vec<f64>;

/// Multiplies each abundance by log-normal noise, and normalises the result.
fn perturb_profile(profile: &[f64], sigma: f64, rng: &mut Rng) -> Profile {
    let perturb = |x: &f64| x * (sigma * rng.sample::<f64, _>(StandardNormal)).exp();
    normalize_profile(&profile.iter().map(perturb).collect_vec())
}

fn normalize_profile(profile: &[f64]) -> Profile {
    let total: f64 = profile.iter().sum();
    profile.iter().map(|x| x / total).collect()
}

fn draw_reads(profile: &[f64], depth: f64, rng: &mut Rng) -> Profile {
    profile.iter().map(|x| rng.sample(Poisson::new(x * depth).unwrap())).collect()
}

fn simulate_subjects(subject_count: usize, rng: &mut Rng) -> Vec<Profile> {
    (0..subject_count).map(|_| perturb_profile(&[1.0; 40], 1.5, rng)).collect()
}

/// Returns consecutive samples of each subject, which differ by much more than sampling noise.
fn simulate_visits(subjects: &[Profile], visit_count: usize, rng: &mut Rng) -> Vec<Profile> {
    let profiles = subjects.iter().flat_map(|subject| vec![subject; visit_count]);
    profiles.map(|subject| draw_reads(&perturb_profile(subject, 0.6, rng), 3000.0, rng)).collect()
}

/// A pseudo-random class, unrelated to any profile.
fn get_label(index: usize) -> &'static str {
    ["case", "control"][(Seed(7).derive_child(index).0 % 2) as usize]
}

/// Samples are named `S0`, `S1`, … unless `get_metadata` returns an `id`.
fn build_dataset(profiles: &[Profile], get_metadata: impl Fn(usize) -> Value) -> Dataset {
    let build_sample = |(index, profile): (usize, &Profile)| {
        let abundances: HashMap<_, _> =
            profile.iter().enumerate().map(|(j, value)| (format!("F{j}"), value)).collect();
        let mut metadata = get_metadata(index);
        let id = metadata.as_object_mut().unwrap().remove("id");
        let id = id.unwrap_or(json!(format!("S{index}")));
        json!({"id": id, "abundances": abundances, "metadata": metadata})
    };
    let samples = profiles.iter().enumerate().map(build_sample).collect_vec();
    Dataset::from_json(serde_json::from_value(json!({"samples": samples})).unwrap()).unwrap()
}

fn build_settings(mut overrides: Value) -> TrainingSettings {
    overrides["outcome"] = json!("outcome");
    overrides["method"] = json!({"kind": "random_forest", "trees": 20});
    serde_json::from_value(overrides).unwrap()
}

fn list_notices(dataset: &Dataset, overrides: Value) -> Vec<Notice> {
    TrainingPlan::new(dataset, &build_settings(overrides)).unwrap().notices
}

fn find_message(notices: &[Notice], code: NoticeCode) -> Option<&str> {
    notices.iter().find(|notice| notice.code == code).map(|notice| notice.message.as_str())
}

fn list_duplicate_sets(notices: &[Notice]) -> Vec<Vec<&str>> {
    let notices = notices.iter().filter(|notice| notice.code == NoticeCode::DuplicateSamples);
    notices.flat_map(|notice| &notice.items).map(|set| set.split(" = ").collect()).collect()
}

#[track_caller]
fn assert_notice(notices: &[Notice], code: NoticeCode, expected_text: &str) {
    let message = find_message(notices, code);
    assert!(message.is_some_and(|message| message.contains(expected_text)), "{notices:?}");
}

fn cross_validate(dataset: &Dataset, overrides: Value) -> ValidationReport {
    let settings = build_settings(overrides);
    let plan = TrainingPlan::new(dataset, &settings).unwrap();
    plan.compare_methods_only(&Progress::default()).unwrap()
}

/// Counts the groups whose samples are tested in more than one fold.
fn count_split_groups(report: &ValidationReport, get_group: impl Fn(usize) -> usize) -> usize {
    let assignments = report.held_out.predictions.iter().map(|prediction| {
        (get_group(prediction.sample_id[1..].parse().unwrap()), &prediction.fold)
    });
    assignments.unique().map(|(group, _)| group).duplicates().count()
}

fn list_training_sizes(report: &ValidationReport) -> Vec<usize> {
    report.folds.iter().map(|fold| fold.n_train).collect()
}

#[test]
fn copies_and_technical_replicates_share_a_fold() {
    let rng = &mut Seed(1).to_rng();
    let subjects = simulate_subjects(35, rng);
    let originals = subjects.iter().map(|x| draw_reads(x, 5000.0, rng)).collect_vec();
    let round = |counts: &[f64], scale: f64| {
        normalize_profile(counts).iter().map(|x| (x * scale).round() / scale).collect_vec()
    };
    let duplicates = (0..35).map(|i| match i % 7 {
        0 => originals[i].clone(),
        1 => originals[i].iter().map(|count| count * 3.7).collect(),
        2 => round(&originals[i], 1e3),
        3 => draw_reads(&subjects[i], 5000.0, rng),
        4 => draw_reads(&subjects[i], 500.0, rng),
        5 => normalize_profile(&draw_reads(&subjects[i], 50_000.0, rng)),
        _ => round(&draw_reads(&subjects[i], 2300.0, rng), 1e4),
    });
    let profiles = [originals.clone(), duplicates.collect()].concat();
    let dataset = build_dataset(&profiles, |i| json!({"outcome": get_label(i % 35)}));
    for overrides in [json!({}), json!({"group_by": null})] {
        let report = cross_validate(&dataset, overrides);
        assert_notice(&report.notices, NoticeCode::DuplicateSamples, "one group: 35 ('S0 = S35'");
        assert_eq!(count_split_groups(&report, |i| i % 35), 0);
        assert!(report.performance.metrics["auc"].mean.unwrap() < 0.8);
    }
}

#[test]
fn replicates_are_found_in_a_large_cohort_on_any_thread_count() {
    let rng = &mut Seed(2).to_rng();
    let subjects = simulate_subjects(600, rng);
    // Thirty subjects have two replicates, and one has twenty copies.
    let mut profiles = (0..630).map(|i| draw_reads(&subjects[i % 600], 3000.0, rng)).collect_vec();
    profiles.extend(vec![profiles[100].clone(); 19]);
    let dataset = build_dataset(&profiles, |i| json!({"outcome": get_label(i)}));
    let [notices, parallel_notices] = [1, 3].map(|thread_count| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(thread_count).build().unwrap();
        pool.install(|| list_notices(&dataset, json!({})))
    });
    assert_notice(&notices, NoticeCode::DuplicateSamples, "one group: 31 ('S0 = S600'");
    assert_eq!(list_duplicate_sets(&notices).concat().len(), 80);
    assert_eq!(notices, parallel_notices);
}

#[test]
fn distinct_low_diversity_samples_are_not_duplicates() {
    let rng = &mut Seed(3).to_rng();
    let one_species = [vec![1.0], vec![1e-4; 20]].concat();
    let skewed = (0..20).map(|j| 0.5f64.powi(j)).collect_vec();
    for (name, base, sigma, depth) in [
        ("one species", one_species, 1.5, 2000.0),
        ("three features", vec![1.0; 3], 0.5, 1000.0),
        ("five features", vec![1.0; 5], 0.5, 200.0),
        ("few reads", skewed.clone(), 1.0, 12.0),
        ("one composition", skewed, 0.0, 3000.0),
    ] {
        let counts = (0..150).map(|_| draw_reads(&perturb_profile(&base, sigma, rng), depth, rng));
        let counts = counts.collect_vec();
        let proportions = counts.iter().map(|counts| normalize_profile(counts)).collect_vec();
        for profiles in [counts, proportions] {
            let dataset = build_dataset(&profiles, |i| json!({"outcome": get_label(i)}));
            let notices = list_notices(&dataset, json!({}));
            assert_eq!(find_message(&notices, NoticeCode::DuplicateSamples), None, "{name}");
        }
    }
}

#[test]
fn fold_by_trains_without_duplicates_of_test_samples() {
    let rng = &mut Seed(4).to_rng();
    let originals = simulate_visits(&simulate_subjects(30, rng), 1, rng);
    let validate_sites = |copy_count: usize, first_site_size: usize| {
        let profiles = [&originals, &originals[..copy_count]].concat();
        let dataset = build_dataset(&profiles, |i| {
            let site = if i < first_site_size { "north" } else { "south" };
            json!({"outcome": get_label(i % 30), "site": site})
        });
        cross_validate(&dataset, json!({"validation": {"fold_by": "site"}}))
    };
    let report = validate_sites(5, 18);
    assert_eq!(list_training_sizes(&report), [17 - 5, 18 - 5]);
    assert_eq!(report.held_out.predictions.len(), 35);
    assert_notice(&report.notices, NoticeCode::GroupsSpanFolds, "'S0' and 'S30'");

    // If one site is a copy of the other, purging would leave nothing to train on.
    let report = validate_sites(30, 30);
    assert_eq!(count_split_groups(&report, |i| i % 30), 0);
    assert_notice(&report.notices, NoticeCode::GroupsSpanFolds, "moved");
}

#[test]
fn duplicates_never_leave_too_few_groups() {
    let rng = &mut Seed(5).to_rng();
    let originals = simulate_visits(&simulate_subjects(12, rng), 1, rng);
    let profiles = [&originals[..], &originals].concat();
    let dataset = build_dataset(&profiles, |i| json!({"outcome": i % 12 % 2}));
    let report = cross_validate(&dataset, json!({"validation": {"folds": 24}}));
    assert_eq!(list_training_sizes(&report), [22; 24]);
    assert_notice(&report.notices, NoticeCode::GroupingNotApplied, "duplicate samples");
}

/// Thirty subjects with three visits each, whose ids are in the column `code`.
fn simulate_longitudinal_cohort() -> Dataset {
    let rng = &mut Seed(6).to_rng();
    build_dataset(&simulate_visits(&simulate_subjects(30, rng), 3, rng), |i| {
        let subject = i / 3;
        json!({
            "outcome": get_label(subject),
            "code": format!("X{subject}"),
            "age": 20 + subject,
            "score": subject * 7 % 20,
            "weight": 60.5 + subject as f64,
            "clinic": subject / 10,
            "tube": format!("T{}", i % 29),
            "visit": i % 3,
            "rack": if subject < 29 { subject / 3 } else { i % 3 },
            "plate": i % 6,
        })
    })
}

#[test]
fn subject_column_is_detected_under_any_name() {
    let dataset = simulate_longitudinal_cohort();
    let report = cross_validate(&dataset, json!({}));
    assert_eq!(report.group_by.as_deref(), Some("code"));
    assert_eq!(count_split_groups(&report, |i| i / 3), 0);
    assert_eq!(find_message(&report.notices, NoticeCode::DuplicateSamples), None);

    let ungrouped = cross_validate(&dataset, json!({"group_by": null}));
    assert_eq!(ungrouped.group_by, None);
    assert!(count_split_groups(&ungrouped, |i| i / 3) > 20);
}

#[test]
fn sites_gradients_and_random_columns_are_not_subjects() {
    let rng = &mut Seed(7).to_rng();
    let sites = simulate_subjects(4, rng);
    let profiles = (0..120).map(|i| {
        let mut profile = sites[i / 30].clone();
        profile[0] = (i / 3) as f64 / 10.0 + 0.01;
        draw_reads(&perturb_profile(&profile, 0.6, rng), 3000.0, rng)
    });
    let dataset = build_dataset(&profiles.collect_vec(), |i| {
        let mut metadata = json!({"outcome": get_label(i), "lab": i / 30, "dose": i / 3});
        for column in 0..200 {
            metadata[format!("x{column}")] = json!(Seed(column).derive_child(i).0 % 40);
        }
        metadata
    });
    assert_eq!(
        find_message(&list_notices(&dataset, json!({})), NoticeCode::GroupedBySubject),
        None
    );
}

#[test]
fn explicit_group_by_adds_to_detected_subjects() {
    let dataset = simulate_longitudinal_cohort();
    let report = cross_validate(&dataset, json!({"group_by": "rack"}));
    assert_eq!(count_split_groups(&report, |i| i / 3), 0);

    let notices = list_notices(&dataset, json!({"group_by": "code"}));
    assert_eq!(find_message(&notices, NoticeCode::GroupedBySubject), None);

    // Plates and subjects together form two groups, so the folds follow the plates and are purged.
    let report = cross_validate(&dataset, json!({"group_by": "plate", "validation": {"folds": 6}}));
    assert_eq!(count_split_groups(&report, |i| i % 6), 0);
    assert_eq!(list_training_sizes(&report), [45; 6]);
    assert_notice(&report.notices, NoticeCode::GroupsSpanFolds, "'code'");
}

#[test]
fn fold_by_that_splits_detected_subjects_is_accepted() {
    let dataset = simulate_longitudinal_cohort();
    let report = cross_validate(&dataset, json!({"validation": {"fold_by": "plate"}}));
    assert_eq!(list_training_sizes(&report), [45; 6]);
}

#[test]
fn merged_studies_may_reuse_subject_numbers() {
    let rng = &mut Seed(8).to_rng();
    let dataset = build_dataset(
        &simulate_visits(&simulate_subjects(30, rng), 2, rng),
        |i| json!({"outcome": get_label(i / 2), "study": i / 30, "subject": i % 30 / 2 + 1}),
    );
    for mut overrides in [json!({}), json!({"group_by": "subject"})] {
        overrides["validation"] = json!({"fold_by": "study"});
        let report = cross_validate(&dataset, overrides);
        assert_eq!(list_training_sizes(&report), [30, 30]);
        assert_eq!(report.group_by.as_deref(), Some("subject"));
        assert_notice(&report.notices, NoticeCode::IdsReused, "'subject'");
    }
}

#[test]
fn external_validation_excludes_samples_seen_in_training() {
    let rng = &mut Seed(9).to_rng();
    let subjects = simulate_subjects(80, rng);
    let profiles = subjects.iter().map(|x| draw_reads(x, 3000.0, rng)).collect_vec();
    // S30 to S39 have no outcome, so the model is not trained on them.
    let training_dataset =
        build_dataset(&profiles[..40], |i| json!({"outcome": (i < 30).then(|| get_label(i))}));
    let model = fit_model(&training_dataset, json!(build_settings(json!({}))));
    let training = TrainingSamples::new(&training_dataset, &build_settings(json!({}))).unwrap();
    let validate = |dataset: &Dataset, settings: Value, training| -> Result<_> {
        let settings = serde_json::from_value(settings).unwrap();
        ExternalValidationPlan::new(&model, dataset, &settings, training)?.run(&Progress::default())
    };
    let get_counts = |report: &ExternalValidationReport| {
        assert_eq!(report.held_out.predictions.len(), report.n_samples);
        [report.n_seen_in_training, report.n_samples]
    };

    let reprofiled = simulate_visits(&subjects[..50], 1, rng);
    let reprofiled = build_dataset(&reprofiled, |i| json!({"outcome": get_label(i)}));
    let report = validate(&reprofiled, json!({}), Some(&training)).unwrap();
    assert_eq!(get_counts(&report), [30, 20]);
    assert_notice(&report.notices, NoticeCode::SeenInTraining, "`match_sample_ids: false`");
    let report = validate(&reprofiled, json!({"match_sample_ids": false}), Some(&training));
    assert_eq!(get_counts(&report.unwrap()), [0, 50]);

    let unrelated = build_dataset(&profiles[40..], |i| json!({"outcome": get_label(40 + i)}));
    let report = validate(&unrelated, json!({}), Some(&training)).unwrap();
    assert_eq!(get_counts(&report), [0, 40]);
    assert_notice(&report.notices, NoticeCode::IdsReused, "`match_sample_ids: true`");
    let report = validate(&unrelated, json!({"match_sample_ids": true}), Some(&training));
    assert_eq!(get_counts(&report.unwrap()), [30, 10]);

    // Under new ids: five replicates, and five copies, which the model's sketches also find.
    let mut renamed = profiles[20..60].to_vec();
    (0..5).for_each(|i| renamed[i] = draw_reads(&subjects[20 + i], 1000.0, rng));
    let renamed =
        build_dataset(&renamed, |i| json!({"id": format!("N{i}"), "outcome": get_label(20 + i)}));
    assert_eq!(get_counts(&validate(&renamed, json!({}), Some(&training)).unwrap()), [10, 30]);
    assert_eq!(get_counts(&validate(&renamed, json!({}), None).unwrap()), [5, 35]);

    let report = validate(&training_dataset, json!({}), Some(&training));
    assert_eq!(get_counts(&report.unwrap()), [30, 0]);
}

#[test]
#[ignore = "needs PHYLOCAST_TEST_DATA"]
fn public_cohorts_have_only_their_known_groups() {
    let grouped =
        ["tasks/bmi", "tasks/colorectal", "tasks/crohns", "tasks/infant-age", "studies/ibd"];
    let others = [
        "tasks/age-oral",
        "tasks/body-site",
        "tasks/cytokine",
        "tasks/immunotherapy",
        "tasks/immunotherapy-raw",
        "tasks/inflammation",
        "tasks/nugent",
        "tasks/t1d",
        "tasks/throat",
        "studies/colorectal-mpa2",
        "studies/colorectal-mpa3",
        "studies/healthy-age",
    ];
    for directory in grouped.into_iter().chain(others) {
        let dataset = load_public_dataset(directory);
        let notices = list_notices(&dataset, json!({"validation": {"fold_by": "fold"}}));
        let sets = list_duplicate_sets(&notices);
        let codes = notices.iter().map(|notice| notice.code).join(", ");
        println!("{directory}: {codes}; {} duplicate sets: {sets:?}", sets.len());
        let message = find_message(&notices, NoticeCode::GroupedBySubject);
        assert_eq!(
            message.map(|message| message.contains("recur in 'group', so")),
            grouped.contains(&directory).then_some(true),
            "{directory}"
        );
        assert_eq!(find_message(&notices, NoticeCode::GroupingNotApplied), None, "{directory}");
        if directory == "tasks/body-site" {
            // Runs of one specimen share the second part of their ids.
            let is_one_specimen =
                |set: &&Vec<&str>| set.iter().map(|id| id.split('.').nth(1)).all_equal();
            let confirmed_count = sets.iter().filter(is_one_specimen).count();
            assert!(confirmed_count >= 200 && confirmed_count * 100 >= sets.len() * 95);
        } else {
            assert!(sets.concat().len() * 100 <= dataset.sample_count(), "{directory}");
        }
    }
}

#[test]
#[ignore = "needs PHYLOCAST_TEST_DATA"]
fn hmp2_biopsies_are_grouped_by_subject() {
    let mut dataset = load_public_dataset("studies/ibd");
    let metadata = dataset.metadata.as_mut().unwrap();
    let studies = metadata.find_column("study").unwrap().cells.clone();
    let outcome = metadata.columns.iter_mut().find(|column| column.name == "outcome").unwrap();
    for (cell, study) in outcome.cells.iter_mut().zip(studies) {
        cell.take_if(|_| study.as_deref() != Some("HMP2"));
    }
    let notices = list_notices(&dataset, json!({}));
    assert_notice(&notices, NoticeCode::GroupedBySubject, "recur in 'group', so");
}
