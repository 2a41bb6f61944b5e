//! Outcomes and covariates: outliers, censoring, labels, units, dates and accepted ranges.

use itertools::Itertools;
use phylocast_core::data::sample::CovariateValue;
use phylocast_core::dataset::{Dataset, File, Upload};
use phylocast_core::model::warnings::build_prediction_warnings;
use phylocast_core::model::{Model, Prediction, RefusalCode, Sample};
use phylocast_core::numeric::random::Seed;
use phylocast_core::storage::{ModelFile, Stored};
use phylocast_core::training::TrainingPlan;
use phylocast_core::{Notice, NoticeCode, Result};
use rand::RngExt;
use serde_json::{Value, json};

use crate::fixtures::*;
use crate::support::get_test_data_path;

const SAMPLE_COUNT: usize = 40;

/// Settings for a quick model of `y`. `overrides` replaces top-level settings.
fn build_settings(overrides: Value) -> Value {
    let mut settings = json!({"outcome": "y", "method": {"kind": "random_forest", "trees": 20}});
    settings.as_object_mut().unwrap().extend(overrides.as_object().unwrap().clone());
    settings
}

/// Validates a training request without running it, and returns its notices.
fn plan_training(dataset: &Dataset, overrides: Value) -> Result<Vec<Notice>> {
    let settings = serde_json::from_value(build_settings(overrides)).unwrap();
    Ok(TrainingPlan::new(dataset, &settings)?.notices)
}

#[track_caller]
fn assert_contains_all(text: &str, fragments: &[&str]) {
    assert!(fragments.iter().all(|part| text.contains(part)), "{text:?} lacks {fragments:?}");
}

#[track_caller]
fn assert_plan_rejected(dataset: &Dataset, overrides: Value, fragments: &[&str]) {
    assert_contains_all(&plan_training(dataset, overrides).unwrap_err().cause, fragments);
}

#[track_caller]
fn assert_plan_notice(dataset: &Dataset, overrides: Value, code: &str, fragments: &[&str]) {
    let notices = plan_training(dataset, overrides).unwrap();
    let notice = notices.iter().find(|notice| notice.code.to_string() == code);
    assert_contains_all(&notice.unwrap_or_else(|| panic!("{notices:?}")).message, fragments);
}

/// Adds a column that cycles through `labels`.
fn with_labels(dataset: &Dataset, name: &str, labels: &[&str]) -> Dataset {
    with_column(dataset, name, |row| labels[row % labels.len()].into())
}

/// The outcome `y` is uniform noise from 35 to 65, except for `outlier` in the sample `S4`.
fn simulate_outlier_cohort(seed: u64, outlier: &str) -> Dataset {
    let mut rng = Seed(seed).to_rng();
    with_column(&simulate_cohort(SAMPLE_COUNT, seed), "y", |row| match row {
        3 => outlier.into(),
        _ => format!("{:.1}", rng.random_range(35.0..65.0)),
    })
}

fn predict_with_covariates(
    model: &Model,
    dataset: &Dataset,
    covariates: &[(&str, &str)],
) -> Prediction {
    let covariates = covariates.iter().map(|&(name, text)| (name, CovariateValue::from_text(text)));
    model.predict(&Sample { covariates: covariates.collect(), ..get_sample(dataset, 0) })
}

#[test]
fn implausible_outcome_is_rejected_until_excluded_or_kept() {
    let dataset = simulate_outlier_cohort(1, "9999");
    assert_plan_rejected(&dataset, json!({}), &["'S4'", "'9999'", "`outliers`"]);
    assert_plan_notice(&dataset, json!({"outliers": "keep"}), "outcome_outliers", &["'S4'"]);
    assert_plan_notice(&dataset, json!({"outliers": "exclude"}), "outliers_excluded", &["'S4'"]);
    let recoded = json!({"recode": {"y": {"9999": null}}});
    assert_plan_notice(&dataset, recoded, "missing_outcome", &["'S4'"]);

    let model = fit_model(&dataset, build_settings(json!({"outliers": "exclude"})));
    assert_close(&predict_scores(&model, &get_sample(&dataset, 3)), &[50.0], 15.0);
    let external_dataset = simulate_outlier_cohort(2, "9999");
    let report = run_external_validation(&model, &external_dataset, json!({})).unwrap();
    assert_contains_all(&report["notices"].to_string(), &["outcome_outliers", "'S4'"]);
}

#[test]
fn null_model_with_a_kept_outlier_warns_in_every_prediction() {
    for seed in 1..=4 {
        let settings = build_settings(json!({"outliers": "keep"}));
        let trained = run_training(&simulate_outlier_cohort(seed, "9999"), settings);
        let warnings = build_prediction_warnings(&trained.description.notices);
        let codes = warnings.iter().map(|warning| warning.code).collect_vec();
        let expected = [NoticeCode::NoBetterThanChance, NoticeCode::OutcomeOutliers];
        assert!(codes.starts_with(&expected), "seed {seed}: {codes:?}");
    }
}

#[test]
fn tail_of_a_skewed_outcome_is_reported_and_trained_on() {
    let dataset = with_column(&simulate_cohort(SAMPLE_COUNT, 1), "y", |row| match row {
        3 => "20000".into(),
        _ => (0.2 * row as f64).exp().to_string(),
    });
    assert_plan_notice(&dataset, json!({}), "outcome_outliers", &["'S4'"]);
    let as_covariate = json!({"outcome": "diagnosis", "covariates": ["y"], "positive_class": "case", "task": "classification"});
    assert_eq!(plan_training(&dataset, as_covariate), Ok(Vec::new()));
}

#[test]
fn implausible_covariate_is_rejected_until_excluded_or_kept() {
    let dataset = simulate_outlier_cohort(1, "-999");
    let build_overrides =
        |policy: &str| json!({"outcome": "diagnosis", "covariates": ["y"], "outliers": policy});
    assert_plan_rejected(&dataset, build_overrides("refuse"), &["'S4'", "`outliers`"]);
    assert_plan_notice(&dataset, build_overrides("keep"), "covariate_outliers", &["'S4'"]);
    assert_plan_notice(&dataset, build_overrides("exclude"), "outliers_excluded", &["'S4'"]);
}

#[test]
fn follow_up_time_beside_an_event_is_rejected_unless_task_is_set() {
    let cohort = simulate_cohort(SAMPLE_COUNT, 1);
    let independent_event: fn(usize) -> usize = |row| row % 2;
    let early_event: fn(usize) -> usize = |row| usize::from(row < 15);
    for (time_name, event_name, get_event, is_censored) in [
        ("months", "event", independent_event, true),
        ("time", "status", independent_event, true),
        ("OS.time", "OS", independent_event, true),
        ("daysToCdi", "cdi", independent_event, true),
        ("follow_up", "relapse", independent_event, true),
        ("followup_months", "cdi", early_event, true),
        ("weeks", "status", early_event, true),
        ("months", "status", independent_event, false),
        ("months", "breastfed", early_event, false),
        ("age_months", "death", early_event, false),
        ("bmi", "disease", early_event, false),
        ("bmi_follow_up", "event", early_event, false),
    ] {
        let dataset = with_column(&cohort, time_name, |row| (row + 1).to_string());
        let dataset = with_column(&dataset, event_name, |row| get_event(row).to_string());
        let result = plan_training(&dataset, json!({"outcome": time_name}));
        assert_eq!(result.is_err(), is_censored, "{time_name} and {event_name}");
        if let Err(error) = result {
            assert_contains_all(&error.cause, &["censoring", &format!("'{event_name}'"), "`task`"]);
            plan_training(&dataset, json!({"outcome": time_name, "task": "regression"})).unwrap();
        }
    }

    let dataset = with_column(&cohort, "months", |row| row.min(24).to_string());
    let dataset = with_column(&dataset, "flare", |row| u8::from(row < 24).to_string());
    assert_plan_rejected(&dataset, json!({"outcome": "months"}), &["censoring", "'flare'"]);
}

#[test]
fn only_an_outcome_with_negative_values_gets_negative_predictions() {
    let cohort = with_grade_and_count(&simulate_cohort(SAMPLE_COUNT, 1));
    let counts = get_column_values(&cohort, "count");
    for (offset, calibrate) in [(0.0, true), (0.0, false), (-1.0, true)] {
        let dataset = with_column(&cohort, "y", |row| {
            (counts[row].parse::<f64>().unwrap().powi(2) + offset).to_string()
        });
        let overrides = json!({"outcome": "y", "method": {"kind": "ridge", "inputs": "clades"}, "calibrate": calibrate, "outliers": "keep"});
        let model = fit_model(&dataset, overrides);
        let answers = (0..SAMPLE_COUNT).map(|row| model.predict(&get_sample(&dataset, row)).answer);
        let limits =
            answers.map(|answer| answer.interval.map_or(answer.value.unwrap(), |pair| pair[0]));
        let min_limit = limits.fold(f64::MAX, f64::min);
        assert!(if offset == 0.0 { min_limit == 0.0 } else { min_limit < 0.0 }, "{min_limit}");
    }
}

#[test]
fn directional_threshold_requires_positive_class_for_unconventional_labels() {
    let cohort = simulate_cohort(SAMPLE_COUNT, 1);
    for [negative, positive] in
        [["No sepsis", "Culture negative sepsis"], ["survivor", "non-survivor"]]
    {
        let dataset = with_labels(&cohort, "y", &[negative, positive, positive]);
        let expected = format!("is '{positive}'");
        assert_plan_notice(&dataset, json!({}), "positive_class_inferred", &[&expected]);
        for kind in ["sensitivity", "specificity", "fixed"] {
            assert_plan_rejected(
                &dataset,
                json!({"threshold": {kind: 0.8}}),
                &["`positive_class`"],
            );
            plan_training(&dataset, json!({"threshold": {kind: 0.8}, "positive_class": positive}))
                .unwrap();
        }
    }
}

#[test]
fn placeholders_and_spellings_are_recoded_unless_requested_otherwise() {
    let cohort = simulate_cohort(SAMPLE_COUNT, 1);
    for (labels, recode, expected_classes) in [
        (&["case", "control", "Unknown"][..], json!({}), &["case", "control"][..]),
        (&["a", "b", "?", "Not recorded"], json!({}), &["a", "b"]),
        (&["a", "b", "Unknown"], json!({"y": {"Unknown": "Unknown"}}), &["Unknown", "a", "b"]),
        (&["-", "+", "++"], json!({}), &["+", "++", "-"]),
        (&["Yes", "No", "Yes", "No", "Y", "N", "1"], json!({}), &["No", "Yes"]),
        (&["Yes", "No", "Y", "N"], json!({"Y": {}}), &["N", "No", "Y", "Yes"]),
        (&["Yes", "No", "Y", "Maybe"], json!({"y": {"Y": "Yes"}}), &["Maybe", "No", "Yes"]),
        (
            &["smoker", "non-smoker", "non smoker", "non-smoker"],
            json!({}),
            &["non-smoker", "smoker"],
        ),
        (&["A", "AB", "F", "N"], json!({}), &["A", "AB", "F", "N"]),
    ] {
        let settings = build_settings(json!({"recode": recode, "calibrate": false}));
        let model = fit_model(&with_labels(&cohort, "y", labels), settings);
        assert_eq!(model.classes(), expected_classes);
    }

    let dataset = with_labels(&cohort, "y", &["Yes", "No", "Yes", "No", "Y", "Unknown"]);
    assert_plan_notice(&dataset, json!({}), "labels_merged", &["'Y' into 'Yes'"]);
    assert_plan_notice(&dataset, json!({}), "missing_values", &["'Unknown'", "`recode`"]);
    assert_plan_rejected(&dataset, json!({"recode": {"y": {"yess": null}}}), &["'yess'"]);
    assert_plan_rejected(&dataset, json!({"recode": {"sex": {}}}), &["`recode` has 'sex'"]);
    let dataset = with_labels(&cohort, "y", &["Yes", "No", "Y", "Maybe"]);
    assert_plan_rejected(&dataset, json!({}), &["'Y', 'Yes'", "`recode`"]);
    let dataset = with_labels(&cohort, "y", &["Healthy", "H", "ND", "Crohn's"]);
    assert_plan_notice(&dataset, json!({}), "ambiguous_labels", &["'H', 'ND'", "`recode`"]);
}

#[test]
fn prediction_and_external_validation_recode_labels() {
    let cohort = simulate_cohort(SAMPLE_COUNT, 1);
    let dataset = with_labels(&cohort, "y", &["Yes", "No"]);
    let dataset = with_labels(&dataset, "smoker", &["yes", "no", "yes", "y", "unknown"]);
    let model = fit_model(&dataset, build_settings(json!({"covariates": ["smoker"]})));
    let model = Model::from_bytes(&model.to_bytes()).unwrap();
    let predict = |label| predict_with_covariates(&model, &dataset, &[("smoker", label)]);
    assert_eq!(predict("y").reason, None);
    assert_eq!(predict("y"), predict("yes"));
    assert_contains_all(&predict("unknown").reason.unwrap(), &["'smoker' is missing"]);

    let external_dataset = with_labels(&simulate_cohort(SAMPLE_COUNT, 2), "smoker", &["y", "no"]);
    let external_dataset = with_labels(&external_dataset, "answer", &["Y", "N", "Y", "Unknown"]);
    let report =
        run_external_validation(&model, &external_dataset, json!({"outcome": "answer"})).unwrap();
    assert_eq!(report["n_samples"], 30);
    assert_eq!(report["predictions"][0]["observed"], "Yes");
}

#[test]
fn mixed_units_are_rejected_until_converted_or_ignored() {
    let cohort = simulate_cohort(SAMPLE_COUNT, 1);
    // The sample in `row` is `row + 1` weeks old.
    let dataset = with_column(&cohort, "y", |row| ((row + 1) * [7, 1][row % 2]).to_string());
    let dataset = with_labels(&dataset, "y_unit", &["Days", "week"]);
    let covariate_overrides = json!({"outcome": "diagnosis", "covariates": ["y"]});
    for overrides in [json!({}), covariate_overrides] {
        assert_plan_rejected(&dataset, overrides, &["'y_unit' has 'Days', 'week'", "`units`"]);
    }
    plan_training(&dataset, json!({"units": {"y": null}})).unwrap();
    assert_plan_rejected(&dataset, json!({"units": {"y": "kg"}}), &["cannot convert"]);
    let trained = run_training(&dataset, build_settings(json!({"units": {"y": "weeks"}})));
    assert!(has_notice(&trained, "units_converted"));
    for prediction in &trained.report.validation.held_out.predictions {
        let week_count = prediction.sample_id[1..].parse().unwrap();
        assert_close(&[json!(prediction.observed).as_f64().unwrap()], &[week_count], 1e-9);
    }

    let overrides = json!({"outcome": "marker", "covariates": ["y"], "units": {"y": "day"}, "method": {"kind": "ridge"}});
    let model = fit_model(&dataset, overrides);
    let predict = |covariates| predict_with_covariates(&model, &dataset, covariates);
    assert_eq!(predict(&[("y", "10"), ("y_unit", "weeks")]), predict(&[("y", "70")]));
    assert_ne!(predict(&[("y", "10")]), predict(&[("y", "70")]));
    assert_contains_all(&predict(&[("y", "10"), ("y_unit", "kg")]).reason.unwrap(), &["'kg'"]);

    let dataset = with_column(&cohort, "y", |row| row.to_string());
    plan_training(&with_labels(&dataset, "y_units", &["year", "Years", "yr"]), json!({})).unwrap();
    plan_training(&with_labels(&dataset, "unit", &["ICU", "ward"]), json!({})).unwrap();
    let dataset = with_labels(&dataset, "unit", &["mg/dL", "mmol/L"]);
    assert_plan_rejected(&dataset, json!({}), &["mixed units"]);
}

#[test]
fn covariate_of_dates_or_identifiers_is_rejected() {
    let cohort = simulate_cohort(SAMPLE_COUNT, 1);
    let overrides = json!({"outcome": "diagnosis", "covariates": ["x"]});
    let dates = with_labels(&cohort, "x", &["2024-03-01", "2024-04-01"]);
    assert_plan_rejected(&dates, overrides.clone(), &["'x' has dates", "`covariates`"]);
    let identifiers = with_column(&cohort, "x", |row| format!("tube {}", row.max(5)));
    assert_plan_rejected(&identifiers, overrides, &["'x' has 35 levels", "`covariates`"]);
    let overrides = json!({"outcome": "diagnosis", "covariates": ["x"], "recode": {"x": {}}});
    plan_training(&dates, overrides).unwrap();
}

#[test]
fn prediction_refuses_implausible_numeric_covariates() {
    let cohort = simulate_cohort(SAMPLE_COUNT, 1);
    let adult_age: fn(usize) -> f64 = |row| 18.0 + 1.6 * row as f64;
    for (get_value, accepted_values, refused_values) in [
        (adult_age, ["16", "90"], ["-1", "200"]),
        (|row| (60 + row % 11) as f64, ["57", "74"], ["6.5", "200"]),
        // BMI.
        (|row| 17.0 + (0.085 * row as f64).exp(), ["15", "55"], ["0", "250"]),
        // C-reactive protein.
        (|row| 0.2 * (0.15 * row as f64).exp(), ["0", "150"], ["-1", "9999"]),
    ] {
        let dataset = with_column(&cohort, "x", |row| get_value(row).to_string());
        let overrides = json!({"outcome": "diagnosis", "covariates": ["x"], "calibrate": false});
        let model = fit_model(&dataset, build_settings(overrides));
        let get_refusal =
            |value| predict_with_covariates(&model, &dataset, &[("x", value)]).reason_code;
        assert_eq!(accepted_values.map(get_refusal), [None; 2], "{accepted_values:?}");
        let expected = [Some(RefusalCode::UnusableCovariate); 2];
        assert_eq!(refused_values.map(get_refusal), expected, "{refused_values:?}");
    }
}

#[test]
fn version_1_model_gets_the_narrower_covariate_range() {
    let path = "/../../tests/service/stored/0.1.0/extended/covariates-elastic-net.phylocast";
    let bytes = std::fs::read(format!("{}{path}", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let model = Model::from_bytes(&ModelFile::from_bytes(&bytes).unwrap().content).unwrap();
    let abundances = model.feature_ids().iter().map(|id| (id.as_str(), 100.0)).collect_vec();
    // The training ages are 34 to 58, for which version 1 stored the range -38 to 130.
    let is_age_refused = |age: &str| {
        let covariates = [("age", age), ("sex", "male")]
            .map(|(name, text)| (name, CovariateValue::from_text(text)));
        let abundances = abundances.clone();
        let sample = Sample { abundances, covariates: covariates.into(), ..Sample::default() };
        model.predict(&sample).reason_code == Some(RefusalCode::UnusableCovariate)
    };
    assert_eq!(
        ["-1", "30", "48", "65", "120"].map(is_age_refused),
        [true, false, false, false, true]
    );
}

fn load_dataset(table_path: &str, metadata_path: &str) -> Dataset {
    let read_file = |path| File::unnamed(std::fs::read(get_test_data_path(path)).unwrap());
    let tables = vec![read_file(table_path)];
    let metadata = Some(read_file(metadata_path));
    Dataset::from_upload(Upload { tables, metadata, ..Upload::default() }).unwrap()
}

#[test]
#[ignore = "needs PHYLOCAST_TEST_DATA"]
fn outcome_and_covariate_cases_are_corrected_or_rejected() {
    let load_case = |name: &str, extension: &str| {
        let [table, metadata] =
            ["table", "metadata"].map(|part| format!("cases/{name}/{part}.{extension}"));
        load_dataset(&table, &metadata)
    };
    let compute_r2 = |dataset: &Dataset, overrides: Value| {
        get_metric_mean(&run_training(dataset, build_settings(overrides)), "r2")
    };

    let dataset = load_case("outcome-lost-decimal-point", "tsv");
    assert_plan_rejected(&dataset, json!({"outcome": "bmi"}), &["('s04', 's18')", "`outliers`"]);
    assert!(compute_r2(&dataset, json!({"outcome": "bmi", "outliers": "exclude"})) > 0.3);

    let dataset = load_case("outcome-mixed-units", "tsv");
    let fragments = ["'age_unit' has 'Day', 'Month', 'Year'", "`units`"];
    assert_plan_rejected(&dataset, json!({"outcome": "age"}), &fragments);
    assert!(compute_r2(&dataset, json!({"outcome": "age", "units": {"age": "day"}})) > 0.6);

    let dataset = load_case("outcome-unknown-as-class", "tsv");
    assert_plan_notice(&dataset, json!({"outcome": "dx"}), "missing_outcome", &["5 ('s01'"]);
    assert_plan_notice(&dataset, json!({"outcome": "dx"}), "positive_class_inferred", &["'case'"]);

    let dataset = load_case("outcome-yes-y", "csv");
    assert_plan_notice(&dataset, json!({}), "labels_merged", &["'Y'", "'Yes'", "'N'", "'No'"]);

    let dataset = load_case("date-covariate", "csv");
    assert_plan_rejected(&dataset, json!({"covariates": ["collected"]}), &["'collected'"]);
}

/// Each metadata file is joined to a minimal table, because abundances do not affect these checks.
#[test]
#[ignore = "needs PHYLOCAST_TEST_DATA"]
fn public_outcomes_and_covariates_get_no_refusal_or_notice() {
    let list_directories = |name| std::fs::read_dir(get_test_data_path(name)).unwrap();
    let directories = ["tasks", "studies"].into_iter().flat_map(list_directories).collect_vec();
    assert!(directories.len() >= 17);
    for directory in directories {
        let path = directory.unwrap().path().join("metadata.tsv");
        let metadata = std::fs::read_to_string(&path).unwrap();
        let ids = metadata.lines().skip(1).map(|line| line.split('\t').next().unwrap());
        let rows = ids.enumerate().map(|(row, id)| format!("{id}\t500\t{}\n", 100 + row)).join("");
        let upload = json!({"table": format!("sample_id\ta\tb\n{rows}"), "metadata": metadata});
        let dataset = Dataset::from_json(serde_json::from_value(upload).unwrap()).unwrap();
        let covariates = ["age", "bmi", "sex", "country", "antibiotics", "extraction_kit"]
            .into_iter()
            .filter(|name| dataset.get_outcome_column(name).is_ok());
        for covariates in [Vec::new(), covariates.collect()] {
            let overrides = json!({"outcome": "outcome", "covariates": covariates, "validation": null, "group_by": null});
            let notices = plan_training(&dataset, overrides).unwrap();
            let expected_codes =
                ["task_inferred", "positive_class_inferred", "missing_covariate", "not_validated"];
            let is_expected = |notice: &Notice| expected_codes.contains(&&*notice.code.to_string());
            assert!(notices.iter().all(is_expected), "{path:?}: {notices:?}");
        }
    }
}
