use phylocast_core::data::tree::Tree;
use phylocast_core::numeric::random::Seed;
use phylocast_core::simulate::{Community, Signal};
use phylocast_core::training::TrainingPlan;
use phylocast_core::{Progress, Result};
use phylocast_pages::report::{Document, build_outcome_report};
use serde_json::{Value, json};

use crate::support::{
    HTML_SPECIAL_TEXT, create_header, extract_plot_texts, generate_mutations, to_json_bytes,
    validate_and_list_plots,
};

struct ModelFixture {
    description: Value,
    report: Value,
    tree: Tree,
}

impl ModelFixture {
    /// Trains a small PIRF on 40 samples named `patient-N`, the first of which has no `diagnosis`.
    /// `overrides` replaces top-level settings.
    fn new(overrides: Value) -> Self {
        let community = Community::generate_random(30, Seed(1));
        let mut table = community.sample_table(40, 1000.0, Seed(2));
        table.sample_ids = (0..40).map(|i| format!("patient-{i}")).collect();
        let scores =
            Signal { features: community.find_clade_by_proportion(0.2), uses_presence: false }
                .compute_scores(&table);
        let build_metadata = |i: usize| {
            let diagnosis = if scores[i] > 0.0 { HTML_SPECIAL_TEXT } else { "control" };
            [
                ("diagnosis", json!((i > 0).then_some(diagnosis))),
                ("site", json!(["gut", "skin", "mouth"][i % 3])),
                ("marker", json!(scores[i])),
                ("tube", json!(format!("patient-{}", i / 2))),
            ]
        };
        let dataset = community.build_dataset(&table, build_metadata).unwrap();
        let mut settings = json!({"outcome": "diagnosis", "method": {"kind": "pirf", "trees": 20},
            "validation": {"folds": 2}});
        settings.as_object_mut().unwrap().extend(overrides.as_object().unwrap().clone());
        let settings = serde_json::from_value(settings).unwrap();
        let plan = TrainingPlan::new(&dataset, &settings).unwrap();
        let trained = plan.run(&Progress::default()).unwrap();
        let tree = trained.model.tree().unwrap().clone();
        Self { description: json!(trained.description), report: json!(trained.report), tree }
    }

    fn build_report_from(&self, description: &Value, report: &Value) -> Result<Document> {
        build_outcome_report(
            create_header(),
            &to_json_bytes(description),
            &to_json_bytes(report),
            Some(&self.tree),
        )
    }

    fn build_report(&self) -> Document {
        self.build_report_from(&self.description, &self.report).unwrap()
    }
}

#[test]
fn report_has_task_specific_plots() {
    let common_plots = ["comparison", "features", "clades", "tree", "clusters", "ordination"];
    let classification_plots = ["roc", "precision-recall", "calibration", "confusion"];
    let regression_plots = ["predicted-observed", "calibration"];
    for (outcome, task_plots) in [
        ("diagnosis", &classification_plots[..]),
        ("site", &classification_plots),
        ("marker", &regression_plots),
    ] {
        let document = ModelFixture::new(json!({"outcome": outcome})).build_report();
        assert_eq!(
            validate_and_list_plots(&document),
            [task_plots, &common_plots].concat(),
            "{outcome}"
        );
    }
}

#[test]
fn report_shows_fit_details_for_every_method() {
    for (kind, expected_text) in [
        ("auto", "Members of the ensemble"),
        ("pirf", "widest mean silhouette"),
        ("mkmr", "Kernel weights"),
        ("random_forest", "Features drawn"),
        ("one_cluster_forest", "selection probabilities"),
        ("paam_rf", "Features drawn"),
        ("gradient_boosting", "Rounds"),
        ("elastic_net", "Largest coefficients"),
        ("lasso", "Largest coefficients"),
        ("ridge", "Largest coefficients"),
        ("svm", "Support vectors"),
        ("neural_network", "Epochs"),
    ] {
        let document =
            ModelFixture::new(json!({"method": {"kind": kind}, "validation": null})).build_report();
        let html = document.render_html();
        assert!(html.contains(expected_text) && html.contains("Validation was skipped"), "{kind}");
        assert!(!validate_and_list_plots(&document).contains(&"roc"));
    }
}

#[test]
fn renders_auc_and_confusion_counts_at_expected_positions() {
    let fixture = ModelFixture::new(json!({}));
    let document = fixture.build_report();
    let report = &fixture.report;
    let auc = report["metrics"]["auc"]["mean"].as_f64().unwrap();
    assert!(document.render_html().contains(&format!("AUC<b>{auc:.3}</b>")));

    let texts = extract_plot_texts(&document, "confusion");
    let find_positions =
        |class: &str| texts.iter().filter(|text| text.0 == class).map(|text| text.1).collect();
    for (observed, row) in report["confusion_matrix"].as_object().unwrap() {
        for (predicted, count) in row.as_object().unwrap() {
            // Each class name occurs twice: first as a row label, then as a column label.
            let [row_positions, column_positions]: [Vec<[i32; 2]>; 2] =
                [find_positions(observed), find_positions(predicted)];
            assert!(
                texts.contains(&(count.to_string(), [column_positions[1][0], row_positions[0][1]]))
            );
        }
    }
}

#[test]
fn report_contains_no_sample_ids() {
    let fixture =
        ModelFixture::new(json!({"report_by": ["tube"], "validation": {"fold_by": "tube"}}));
    for field in ["notices", "folds", "by_column", "predictions"] {
        assert!(fixture.report[field].to_string().contains("patient-"), "{field}");
    }
    let html = fixture.build_report().render_html();
    assert!(!html.contains("patient-"));
    assert!(html.contains("Samples without an outcome were left out"));
}

#[test]
fn shows_only_applicable_warnings() {
    let mut fixture = ModelFixture::new(json!({"outcome": "site"}));
    let warnings = [
        "not significantly better than chance",
        "cohort is small",
        "3 classes have fewer",
        "not grouped",
    ];
    let html = fixture.build_report().render_html();
    assert_eq!(warnings.map(|warning| html.contains(warning)), [true; 4]);

    fixture.description["n_samples"] = json!(400);
    fixture.report["group_by"] = json!("subject");
    fixture.report["notices"] = json!([{"code": "rank_chosen", "message": "about patient-3"}]);
    let html = fixture.build_report().render_html();
    assert_eq!(warnings.map(|warning| html.contains(warning)), [false; 4]);
    assert!(html.contains("own clinical validation") && html.contains("rank_chosen"));
    assert!(!html.contains("patient-"));
}

#[test]
fn mutated_json_yields_valid_page_or_parse_error() {
    for outcome in ["diagnosis", "marker"] {
        let fixture = ModelFixture::new(json!({"outcome": outcome}));
        let ModelFixture { description, report, .. } = &fixture;
        let description_results = generate_mutations(description)
            .map(|mutated| fixture.build_report_from(&mutated, report));
        let mut counts = [0, 0];
        for result in description_results.chain(
            generate_mutations(report)
                .map(|mutated| fixture.build_report_from(description, &mutated)),
        ) {
            counts[usize::from(result.is_ok())] += 1;
            match result {
                Ok(document) => assert!(!validate_and_list_plots(&document).is_empty()),
                Err(error) => assert!(error.cause.contains("cannot be read"), "{error}"),
            }
        }
        assert!(counts[0] > 10 && counts[1] > 100, "{counts:?}");
    }
}
