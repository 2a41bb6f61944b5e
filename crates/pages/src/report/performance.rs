//! Metrics and curves of held-out predictions.

use itertools::Itertools;
use maud::html;
use phylocast_core::metrics::performance::{
    Curves, MIN_PUBLIC_LEVEL_SIZE, MetricSummary, Performance, Stratum,
};
use phylocast_core::training::{HeldOutPrediction, HeldOutPredictions, ObservedOutcome};

use super::Document;
use crate::format::{METRICS, MetricLabel, format_interval, format_optional, get_metric_label};
use crate::html::{Tile, render_note, render_table, render_tiles};
use crate::plots::curves::{Chart, Curve, MAX_PANELS, plot_panels};
use crate::plots::scatter::MAX_POINTS;
use crate::plots::{Axis, confusion};

const ROC_AXES: [&str; 2] = ["1 − specificity", "Sensitivity"];
const PRECISION_AXES: [&str; 2] = ["Recall (sensitivity)", "Precision (PPV)"];

/// The estimate that the confidence interval refers to: the mean over folds, or else the pooled
/// value.
pub(super) fn get_point_estimate(summary: &MetricSummary) -> Option<f64> {
    summary.mean.or(summary.pooled)
}

pub(super) fn get_primary_metric(performance: &Performance) -> &'static str {
    if performance.metrics.contains_key("rmse") { "rmse" } else { "auc" }
}

fn get_positive_class(performance: &Performance) -> Option<&String> {
    performance.curves.keys().next().filter(|_| performance.by_class.is_empty())
}

impl Document {
    pub(super) fn add_metric_tiles(&mut self, performance: &Performance) {
        let build_tile = |key: &'static str| {
            let summary = performance.metrics.get(key)?;
            let remark = format!("95% interval {}", format_interval(summary.interval));
            let name = match get_positive_class(performance)
                .filter(|_| ["sensitivity", "specificity"].contains(&key))
            {
                Some(class) => format!("{} for {class}", get_metric_label(key)),
                None => get_metric_label(key).into(),
            };
            Some(Tile::new(name, format_optional(get_point_estimate(summary)), remark))
        };
        let keys = ["auc", "sensitivity", "specificity", "error_rate", "rmse", "mae", "r2"];
        self.add_markup(render_tiles(keys.into_iter().filter_map(build_tile)));
    }

    pub(super) fn add_metrics_table(&mut self, performance: &Performance, has_folds: bool) {
        let build_row = |&MetricLabel { key, name, description }: &MetricLabel| {
            let summary = performance.metrics.get(key)?;
            let mut cells = vec![
                name.into(),
                format_optional(get_point_estimate(summary)),
                format_interval(summary.interval),
            ];
            if has_folds {
                cells.extend([format_optional(summary.sd), format_optional(summary.pooled)]);
            }
            let reason = summary.reason.as_ref().filter(|_| has_folds);
            cells.push(
                reason.map_or(description.into(), |reason| format!("{description}. {reason}")),
            );
            Some(cells)
        };
        let headings: &[&str] = match has_folds {
            true => &["Metric", "Mean of folds", "95% interval", "SD", "Pooled", "Meaning"],
            false => &["Metric", "Value", "95% interval", "Meaning"],
        };
        self.add_markup(render_table(headings, METRICS.iter().filter_map(build_row)));
    }

    pub(super) fn add_performance_plots(
        &mut self,
        performance: &Performance,
        held_out: &HeldOutPredictions,
    ) {
        if get_primary_metric(performance) == "rmse" {
            self.add_prediction_scatter(&held_out.predictions);
        }
        self.add_curves(performance);
        self.add_calibration(performance);
        match confusion::plot_matrix(&performance.confusion_matrix) {
            Some(plot) => self.add_plot(plot.with_caption(
                "Counts of predictions, over all repeats. Shading is the share of the row.",
            )),
            None if performance.confusion_matrix.is_empty() => {}
            None => self.add_markup(render_note(
                "The confusion matrix is too large to draw. The JSON report has it.",
            )),
        }
    }

    fn add_curves(&mut self, performance: &Performance) {
        let Performance { curves, by_class, .. } = performance;
        let build_roc_curve = |(class, class_curves): (&String, &Curves)| Curve {
            label: class.clone(),
            points: class_curves.roc.clone(),
            reference_line: Curve::DIAGONAL,
        };
        // The last point classifies every sample as positive, so its precision is the class
        // prevalence.
        let build_precision_recall_curve = |(class, class_curves): (&String, &Curves)| Curve {
            label: class.clone(),
            points: class_curves.precision_recall.clone(),
            reference_line: class_curves
                .precision_recall
                .last()
                .map(|&[_, y]| [[0.0, y], [1.0, y]]),
        };
        let curve_kinds = [
            ("roc", "ROC", ROC_AXES, curves.iter().map(build_roc_curve).collect_vec()),
            (
                "precision-recall",
                "Precision–recall",
                PRECISION_AXES,
                curves.iter().map(build_precision_recall_curve).collect(),
            ),
        ];
        for (name, title, axes, mut curves) in curve_kinds {
            let mut caption = "All predictions pooled. The grey line is chance.".to_owned();
            if curves.len() > MAX_PANELS {
                caption += &format!(" Only the first {MAX_PANELS} classes are drawn.");
            }
            let plot = match curves.as_mut_slice() {
                [] => continue,
                [curve] if by_class.is_empty() => {
                    let title = &format!("{title} curve for {}", std::mem::take(&mut curve.label));
                    let [x_axis, y_axis] = axes.map(Axis::new_unit_interval);
                    Chart { name, title, x_axis, y_axis }.plot_lines(&curves, None)
                }
                _ => plot_panels(
                    name,
                    &format!("{title} curves: each class against the rest"),
                    axes,
                    &curves,
                ),
            };
            self.add_plot(plot.with_caption(caption));
        }
    }

    fn add_calibration(&mut self, performance: &Performance) {
        let bins = performance.calibration.iter().take(MAX_POINTS);
        let points = bins.map(|bin| [bin.mean_predicted, bin.mean_observed]).collect_vec();
        let ([x_axis, y_axis], reference_line) = if get_primary_metric(performance) == "rmse" {
            let build_axis = |title| Axis::from_values(title, points.iter().flatten().copied());
            (
                ["Mean predicted", "Mean observed"].map(build_axis),
                Some([[f64::MIN; 2], [f64::MAX; 2]]),
            )
        } else if let Some(class) = get_positive_class(performance) {
            (
                [&format!("Predicted probability of {class}"), "Observed proportion"]
                    .map(Axis::new_unit_interval),
                Curve::DIAGONAL,
            )
        } else {
            (
                ["Probability of the predicted class", "Proportion of correct predictions"]
                    .map(Axis::new_unit_interval),
                Curve::DIAGONAL,
            )
        };
        let Some(first_bin) = performance.calibration.first() else { return };
        let caption = format!(
            "Each point is a bin of about {} predictions. The grey line is perfect calibration.",
            first_bin.n_predictions
        );
        let chart = Chart { name: "calibration", title: "Calibration", x_axis, y_axis };
        let curve = Curve { label: String::new(), points, reference_line };
        self.add_plot(chart.plot_lines(&[curve], Some(1)).with_caption(caption));
    }

    fn add_prediction_scatter(&mut self, predictions: &[HeldOutPrediction]) {
        let to_point = |prediction: &HeldOutPrediction| match prediction.observed {
            ObservedOutcome::Value(observed) => Some([observed, prediction.answer.value?]),
            ObservedOutcome::Label(_) => None,
        };
        let first_repeat =
            predictions.iter().filter(|prediction| prediction.repeat.unwrap_or(1) == 1);
        let points = first_repeat.filter_map(to_point).collect_vec();
        if points.is_empty() {
            return;
        }
        let build_axis = |title| Axis::from_values(title, points.iter().flatten().copied());
        let [x_axis, y_axis] = ["Observed", "Predicted"].map(build_axis);
        let chart = Chart {
            name: "predicted-observed",
            title: "Predicted against observed",
            x_axis,
            y_axis,
        };
        let caption = match points.len().div_ceil(MAX_POINTS) {
            1 => "One point for each sample.".into(),
            step => format!("One sample in {step} is drawn."),
        };
        self.add_plot(chart.plot_agreement(&points).with_caption(caption));
    }

    pub(super) fn add_stratified_metrics(&mut self, performance: &Performance) {
        let classes = performance.by_class.iter().map(|(class, stratum)| (class.as_str(), stratum));
        self.add_strata_table("class", classes.collect());
        for (column, levels) in &performance.by_column {
            let (public_levels, suppressed_levels): (Vec<_>, Vec<_>) =
                levels.iter().partition(|level| level.stratum.n_samples >= MIN_PUBLIC_LEVEL_SIZE);
            let named_strata = public_levels
                .iter()
                .map(|level| (level.level.as_deref().unwrap_or("(none)"), &level.stratum));
            self.add_strata_table(column, named_strata.collect());
            if !suppressed_levels.is_empty() {
                self.add_markup(render_note(format!(
                    "Levels of {column} with fewer than {MIN_PUBLIC_LEVEL_SIZE} samples, which are not shown: {}.",
                    suppressed_levels.len()
                )));
            }
        }
    }

    fn add_strata_table(&mut self, column_name: &str, strata: Vec<(&str, &Stratum)>) {
        let Some((_, first_stratum)) = strata.first() else { return };
        let keys = METRICS
            .iter()
            .map(|metric| metric.key)
            .filter(|&key| first_stratum.metrics.contains_key(key));
        let keys = keys.take(7).collect_vec();
        let headings = [column_name, "Samples"]
            .into_iter()
            .chain(keys.iter().map(|key| get_metric_label(key)));
        let build_row = |&(name, stratum): &(&str, &Stratum)| {
            let values = keys
                .iter()
                .map(|&key| format_optional(stratum.metrics.get(key).copied().flatten()));
            [name.into(), stratum.n_samples.to_string()].into_iter().chain(values).collect_vec()
        };
        self.add_markup(
            html! { h3 { "By " (column_name) } (render_table(&headings.collect_vec(), strata.iter().map(build_row))) },
        );
    }
}
