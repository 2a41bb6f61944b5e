//! Display formatting of numbers and API identifiers.

use phylocast_core::data::task::Task;
use phylocast_core::learners::Method;
use phylocast_core::model::{CladeName, FeatureName};
use phylocast_core::training::ModelDescription;
use serde::Serialize;
use utoipa::PartialSchema;

pub const MISSING_VALUE: &str = "–";

/// Display names of the method kinds for which `format_identifier` is inadequate.
const METHOD_LABELS: [(&str, &str); 6] = [
    ("auto", "Automatic ensemble"),
    ("pirf", "Phylogeny-informed random forest (PIRF)"),
    ("mkmr", "Multi-kernel regression (MKMR)"),
    ("one_cluster_forest", "Weighted forest of one cluster"),
    ("paam_rf", "Random forest on clades (PAAM-RF)"),
    ("svm", "Support vector machine"),
];

pub struct MetricLabel {
    /// The key in a report's `metrics`.
    pub key: &'static str,
    pub name: &'static str,
    pub description: &'static str,
}

/// In report order.
pub const METRICS: [MetricLabel; 14] = [
    MetricLabel {
        key: "auc",
        name: "AUC",
        description: "How well classes are ranked: 0.5 is chance, 1 is perfect",
    },
    MetricLabel {
        key: "sensitivity",
        name: "Sensitivity",
        description: "Proportion of positive samples that are called positive",
    },
    MetricLabel {
        key: "specificity",
        name: "Specificity",
        description: "Proportion of negative samples that are called negative",
    },
    MetricLabel {
        key: "ppv",
        name: "PPV",
        description: "Proportion of positive predictions that are correct, at this prevalence",
    },
    MetricLabel {
        key: "npv",
        name: "NPV",
        description: "Proportion of negative predictions that are correct, at this prevalence",
    },
    MetricLabel {
        key: "error_rate",
        name: "Error rate",
        description: "Proportion of predictions that are wrong",
    },
    MetricLabel {
        key: "pr_auc",
        name: "PR AUC",
        description: "Area under the precision–recall curve",
    },
    MetricLabel {
        key: "brier",
        name: "Brier score",
        description: "Squared error of the probabilities: lower is better",
    },
    MetricLabel {
        key: "rmse",
        name: "RMSE",
        description: "Root of the mean squared error, in the outcome's unit",
    },
    MetricLabel {
        key: "mae",
        name: "MAE",
        description: "Mean absolute error, in the outcome's unit",
    },
    MetricLabel {
        key: "r2",
        name: "R²",
        description: "Proportion of the variance explained: 0 is no better than the mean",
    },
    MetricLabel {
        key: "coverage",
        name: "Coverage",
        description: "How often a prediction set or interval contains the true outcome",
    },
    MetricLabel {
        key: "set_size",
        name: "Set size",
        description: "Mean number of classes in a prediction set",
    },
    MetricLabel {
        key: "interval_width",
        name: "Interval width",
        description: "Mean width of a prediction interval",
    },
];

pub fn get_metric_label(key: &str) -> &str {
    METRICS.iter().find(|metric| metric.key == key).map_or(key, |metric| metric.name)
}

pub fn format_method(kind: &str) -> String {
    let mut name = METHOD_LABELS
        .iter()
        .find(|(method_kind, _)| *method_kind == kind)
        .map_or_else(|| format_identifier(kind), |&(_, label)| label.into());
    name.get_mut(..1).into_iter().for_each(str::make_ascii_uppercase);
    name
}

/// Every `method.kind`, the default first.
pub fn list_method_kinds() -> Vec<String> {
    let schema = serde_json::json!(Method::schema());
    let variants = schema["oneOf"].as_array().into_iter().flatten();
    variants
        .filter_map(|variant| {
            Some(variant["allOf"][1]["properties"]["kind"]["enum"][0].as_str()?.into())
        })
        .collect()
}

/// Formats a snake_case API identifier for display. Not for user-supplied names.
pub fn format_identifier(identifier: &str) -> String {
    identifier.replace('_', " ").replace("unifrac", "UniFrac").replace("bray curtis", "Bray–Curtis")
}

/// Formats an enum variant's serialised name for display.
pub fn format_variant(value: impl Serialize) -> String {
    format_identifier(serde_json::json!(value).as_str().unwrap_or_default())
}

/// Formats `value` to about three significant digits. A magnitude below 1 is never rounded up to 1.
pub fn format_number(value: f64) -> String {
    let text = match value.abs() {
        0.0 => "0".into(),
        ..0.0001 | 1e9.. => format!("{value:.2e}"),
        0.9995..1.0 => format!("{:.4}", value.clamp(-0.9999, 0.9999)),
        ..0.01 => format!("{value:.4}"),
        ..=1.0 => format!("{value:.3}"),
        ..10.0 => format!("{value:.2}"),
        ..100.0 => format!("{value:.1}"),
        _ => format!("{value:.0}"),
    };
    text.replace('-', "−")
}

pub fn format_signed(value: f64) -> String {
    format!("{}{}", if value > 0.0 { "+" } else { "" }, format_number(value))
}

pub fn format_optional(value: Option<f64>) -> String {
    value.map_or(MISSING_VALUE.into(), format_number)
}

pub fn format_interval(bounds: Option<[f64; 2]>) -> String {
    bounds.map_or(MISSING_VALUE.into(), |[low, high]| {
        format!("{} to {}", format_number(low), format_number(high))
    })
}

/// Formats `fraction` as a percentage. Only exactly 0 and 1 give "0%" and "100%".
pub fn format_percent(fraction: f64) -> String {
    match 100.0 * fraction {
        0.0 => "0%".into(),
        100.0 => "100%".into(),
        ..0.001 => "< 0.001%".into(),
        percentage @ ..0.1 => format!("{percentage:.3}%"),
        percentage @ ..1.0 => format!("{percentage:.2}%"),
        99.9..100.0 => "> 99.9%".into(),
        percentage => format!("{percentage:.1}%"),
    }
}

/// Returns `None` for a task without classes.
pub fn format_classes(model: &ModelDescription) -> Option<String> {
    match model.task {
        Task::Classification => Some(model.classes.join(", ")),
        Task::Regression | Task::Counts => None,
    }
}

pub fn format_feature(FeatureName { id, taxon }: &FeatureName) -> String {
    taxon
        .as_ref()
        .filter(|&taxon| taxon != id)
        .map_or(id.clone(), |taxon| format!("{taxon} ({id})"))
}

pub fn format_clade(name: &CladeName) -> String {
    let CladeName { taxon, n_features, first_feature: first, last_feature: last } = name;
    let feature_range =
        if *n_features == 1 { first.clone() } else { format!("{first} … {last}") };
    taxon.as_ref().map_or(feature_range.clone(), |taxon| format!("{taxon} ({feature_range})"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn never_rounds_to_zero_or_one() {
        let percentages = [0.0, 1e-9, 0.0004, 0.5, 0.99996, 1.0].map(format_percent);
        assert_eq!(percentages, ["0%", "< 0.001%", "0.040%", "50.0%", "> 99.9%", "100%"]);
        assert_eq!(
            [0.99999, 0.83456, -1234.5678, 2e-5].map(format_number),
            ["0.9999", "0.835", "−1235", "2.00e−5"]
        );
    }
}
