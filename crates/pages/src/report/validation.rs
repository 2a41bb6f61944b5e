//! Validation reports: cross-validation of one model, comparison of methods, and external
//! validation.

use itertools::Itertools;
use phylocast_core::Result;
use phylocast_core::allowlist::Anonymous;
use phylocast_core::metrics::performance::{MetricDifference, MetricSummary};
use phylocast_core::storage::StoredJson;
use phylocast_core::training::RefusalCount;
use phylocast_core::training::{ExternalValidationReport, HeldOutPredictions, ValidationReport};

use super::performance::{get_point_estimate, get_primary_metric};
use super::{Document, ReportHeader, warnings};
use crate::format::{self, MISSING_VALUE, format_interval, format_number, format_signed};
use crate::html::{self, render_note, render_table};
use crate::plots::bars::{self, MarkKind, Row};

/// `result` is a comparison job's JSON.
pub fn build_comparison_report(header: ReportHeader, result: &[u8]) -> Result<Document> {
    let report = Anonymous::new(ValidationReport::from_json(result)?);
    let first_method =
        report.comparison.methods.first().map(|method| format::format_method(&method.name));
    let summary = format!(
        "Methods on the same folds. Every section but the comparison refers to the first: {}.",
        first_method.unwrap_or_default()
    );
    let sample_count =
        report.folds.first().map_or(0, |fold| fold.n_train.saturating_add(fold.n_test));
    let mut document = Document::new(header, &summary);
    document.add_validation(&report, sample_count);
    Ok(document)
}

pub fn build_external_validation_report(
    header: ReportHeader,
    model_id: &str,
    report: ExternalValidationReport,
) -> Document {
    let ExternalValidationReport {
        outcome,
        n_samples,
        group_by,
        positive_class,
        performance,
        held_out,
        notices,
        ..
    } = report;
    let defaults = ValidationReport::default();
    let report = Anonymous::new(ValidationReport {
        group_by,
        positive_class,
        performance,
        held_out,
        notices,
        ..defaults
    });
    let summary =
        format!("Predictions of the model {model_id} for {outcome}, on {n_samples} samples.");
    let mut document = Document::new(header, &summary);
    document.add_validation(&report, n_samples);
    document
}

impl Document {
    pub(super) fn add_validation(&mut self, report: &ValidationReport, sample_count: usize) {
        self.add_metric_tiles(&report.performance);
        self.add_markup(html::render_warnings(warnings::list_report_warnings(
            report,
            sample_count,
        )));
        if report.performance.metrics.is_empty() {
            return;
        }
        self.add_section("Performance");
        self.add_markup(render_note(describe_procedure(report)));
        self.add_metrics_table(&report.performance, !report.folds.is_empty());
        self.add_performance_plots(&report.performance, &report.held_out);
        self.add_stratified_metrics(&report.performance);
        if !report.comparison.methods.is_empty() {
            self.add_section("Comparison");
            self.add_comparison(report);
        }
        if let Some(test) = &report.permutation {
            self.add_markup(render_note(format!(
                "Permutation test of the {} on {} shuffles of the outcome: p = {}.",
                format::get_metric_label(&test.metric),
                test.shuffled.len(),
                format_number(test.p_value)
            )));
        }
    }

    /// Compares the methods, the no-information baseline, and each confounder as the sole
    /// predictor.
    fn add_comparison(&mut self, report: &ValidationReport) {
        let ValidationReport { comparison, confounding, .. } = report;
        let metric_key = get_primary_metric(&report.performance);
        let first_method = &comparison.methods[0].name;
        let methods = comparison.methods.iter().map(|method| {
            let mut pairs = comparison.differences.iter();
            let pair = pairs.find(|pair| pair.first == *first_method && pair.second == method.name);
            let name = method
                .method
                .as_ref()
                .map_or("No information".into(), |_| format::format_method(&method.name));
            ComparisonEntry {
                name,
                summary: method.metrics.get(metric_key),
                difference: pair.and_then(|pair| pair.metrics.get(metric_key)),
            }
        });
        let confounders = confounding.iter().map(|confounder| {
            let name = if confounder.is_column { &confounder.predictor } else { "Read depth" };
            ComparisonEntry {
                name: format!("{name} alone"),
                summary: confounder.metrics.get(metric_key),
                difference: confounder.model_advantage.get(metric_key),
            }
        });
        let entries = methods.take(MAX_COMPARED_METHODS).chain(confounders).collect_vec();

        let build_row = |ComparisonEntry { name, summary, .. }: &ComparisonEntry| {
            let value = get_point_estimate((*summary)?)?;
            let interval = (*summary)?.interval;
            let value_label = format!("{} ({})", format_number(value), format_interval(interval));
            Some(Row { interval, ..Row::new(name.clone(), value, value_label) })
        };
        let metric_label = format::get_metric_label(metric_key);
        let rows = entries.iter().filter_map(build_row).collect_vec();
        let better_direction = if metric_key == "auc" { "higher" } else { "lower" };
        let axis_title =
            format!("{metric_label} with its 95% interval; {better_direction} is better");
        self.add_plot(bars::plot_rows(
            "comparison",
            "On the same folds",
            &axis_title,
            MarkKind::Point,
            &rows,
        ));

        let build_difference_cells =
            |ComparisonEntry { name, difference, .. }: &ComparisonEntry| {
                let MetricDifference { mean, interval } = (*difference)?;
                let conclusion =
                    interval.map_or(MISSING_VALUE, |[low, high]| match (low > 0.0, high < 0.0) {
                        (false, false) => "no significant difference",
                        (is_higher, _) if is_higher == (metric_key == "auc") => {
                            "the first is better"
                        }
                        _ => "the first is worse",
                    });
                Some([
                    name.clone(),
                    format_signed(*mean),
                    format_interval(*interval),
                    conclusion.into(),
                ])
            };
        let headings = [
            "The first against",
            &format!("Difference in {metric_label}"),
            "95% interval",
            "Conclusion",
        ];
        self.add_markup(render_table(&headings, entries.iter().filter_map(build_difference_cells)));
    }
}

/// Twenty methods and the baseline.
const MAX_COMPARED_METHODS: usize = 21;

/// One predictor's result on the primary metric.
struct ComparisonEntry<'a> {
    name: String,
    summary: Option<&'a MetricSummary>,
    /// The first method's metric minus this predictor's.
    difference: Option<&'a MetricDifference>,
}

/// Reports the number of folds but not their names, which with `fold_by` may be subject ids.
fn describe_procedure(report: &ValidationReport) -> String {
    let repeat_count = report.folds.iter().map(|fold| fold.repeat).unique().count();
    let mut sentences = Vec::new();
    if let Some(fold_count) = report.folds.len().checked_div(repeat_count) {
        let repeats = if repeat_count > 1 {
            format!(", repeated {repeat_count} times")
        } else {
            String::new()
        };
        sentences.push(format!(
            "Cross-validation on {fold_count} folds{repeats}: each sample was predicted by a model that was not trained on it."
        ));
    }
    sentences
        .extend(report.group_by.iter().map(|column| format!("Samples are grouped by {column}.")));
    sentences.extend(
        report.positive_class.iter().map(|class| format!("The positive class is {class}.")),
    );
    let HeldOutPredictions { n_would_be_refused, n_novel, .. } = report.held_out;
    let prediction_count_text =
        match report.folds.iter().fold(0, |sum: usize, fold| sum.saturating_add(fold.n_test)) {
            0 => String::new(),
            count => format!("{count} "),
        };
    sentences.push(format!(
        "In service, {n_would_be_refused} of these {prediction_count_text}predictions would be refused and {n_novel} flagged as novel."
    ));
    if n_would_be_refused > 0 {
        let format_count = |(class, count): (&String, &RefusalCount)| {
            format!("{} of {} {class}", count.n_would_be_refused, count.n_predictions)
        };
        let counts: Vec<_> = report.held_out.refusals_by_class.iter().map(format_count).collect();
        if !counts.is_empty() {
            sentences.push(format!("The figures exclude the refused ones: {}.", counts.join(", ")));
        }
    }
    sentences.join(" ")
}
