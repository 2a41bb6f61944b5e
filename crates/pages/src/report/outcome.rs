//! The report of a model that predicts an outcome.

use itertools::Itertools;
use phylocast_core::Result;
use phylocast_core::allowlist::Anonymous;
use phylocast_core::data::task::Task;
use phylocast_core::data::tree::Tree;
use phylocast_core::storage::StoredJson;
use phylocast_core::training::{ModelDescription, Report};

use super::{Document, ReportHeader};
use crate::format::{self, format_number, format_percent};
use crate::html::{render_definition_list, render_note};

/// `description` and `report` are JSON, and `tree` is the model's.
pub fn build_outcome_report(
    header: ReportHeader,
    description: &[u8],
    report: &[u8],
    tree: Option<&Tree>,
) -> Result<Document> {
    let model = Anonymous::new(ModelDescription::from_json(description)?);
    let report = Anonymous::new(Report::from_json(report)?);
    let classes_text = match (model.task, model.classes.as_slice()) {
        (Task::Classification, [first, second]) => format!(" ({first} or {second})"),
        (Task::Classification, classes) => format!(" ({} classes)", classes.len()),
        (Task::Regression | Task::Counts, _) => String::new(),
    };
    let summary = format!(
        "Predicts {}{classes_text} from {} features. {}, trained on {} samples.",
        model.outcome,
        model.n_features,
        format::format_method(&model.method.kind()),
        model.n_samples
    );
    let mut document = Document::new(header, &summary);
    document.add_validation(&report.validation, model.n_samples);
    document.add_importance(&report.importance, tree);
    document.add_fit_details(&model.details, &report, tree);
    document.add_section("Data and settings");
    match &report.ordination {
        Some(ordination) => document.add_ordination(ordination, &model.outcome),
        None => document
            .add_markup(render_note("The training samples are not here, so none is plotted.")),
    }
    document.add_settings(&model);
    Ok(document)
}

impl Document {
    fn add_settings(&mut self, model: &ModelDescription) {
        let non_empty = |text: String| Some(text).filter(|text| !text.is_empty());
        let task = match model.task {
            Task::Classification => "classification",
            Task::Regression => "regression",
            Task::Counts => "regression on counts",
        };
        let weights = model
            .class_weights
            .iter()
            .map(|(class, weight)| format!("{class}: {}", format_number(*weight)));
        let covariates =
            non_empty(model.covariates.iter().map(|covariate| &covariate.name).join(", "));
        let features = format!(
            "{}, each with a mean relative abundance above {}",
            model.n_features,
            format_percent(model.min_mean_abundance)
        );
        let rejection_rule = format!(
            "A sample with fewer than {} reads, or with under {} of them on the model's features",
            model.min_depth,
            format_percent(model.min_known_fraction)
        );
        let calibration = model.calibration.as_ref().map_or("none", |_| "learned on inner folds");
        let settings = [
            ("Outcome", Some(format!("{} ({task})", model.outcome))),
            ("Classes", format::format_classes(model)),
            ("Positive class", model.positive_class.clone()),
            ("Threshold", model.threshold.map(format_number)),
            (
                "Class weights",
                (!model.class_weights.values().all_equal()).then(|| { weights }.join(", ")),
            ),
            ("Samples", Some(model.n_samples.to_string())),
            ("Features", Some(features)),
            ("Covariates", covariates.or(Some("none".into()))),
            ("Grouped by", model.group_by.clone().or(Some("nothing".into()))),
            ("Rarefied to", model.rarefy_to.map(|depth| format!("{depth} reads"))),
            ("Refused", Some(rejection_rule)),
            ("Calibration", Some(calibration.into())),
            ("Sets and intervals aim at", model.coverage_level.map(format_percent)),
            ("Method", Some(format_method_settings(model))),
            ("Seed", Some(model.seed.to_string())),
            ("Software", Some(format!("phylocast {}", model.software_version))),
        ];
        let hashes = model.input_hashes.iter();
        let hashes = hashes
            .map(|(input_name, hash)| (format!("SHA-256 of {input_name}"), Some(hash.clone())));
        self.add_markup(render_definition_list(
            settings.map(|(name, value)| (name.into(), value)).into_iter().chain(hashes),
        ));
    }
}

/// Uses the training request's field names and JSON values, so that the request can be reproduced.
fn format_method_settings(model: &ModelDescription) -> String {
    let method = serde_json::json!(model.method);
    let fields = method.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null());
    let sorted_fields = fields.sorted_by_key(|(name, _)| *name != "kind");
    sorted_fields.map(|(name, value)| format!("{name}: {value}")).join(", ")
}
