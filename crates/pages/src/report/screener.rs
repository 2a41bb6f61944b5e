//! The report of a character screener.

use itertools::Itertools;
use phylocast_core::allowlist::Anonymous;
use phylocast_core::parsimony::screening::{
    Descriptor, FoldsReport, LabelSource, RateSummary, ScreenerReport,
};
use phylocast_core::storage::StoredJson;
use phylocast_core::{NoticeCode, Result};

use super::parsimony::format_optimality;
use super::{Document, ReportHeader};
use crate::format::{format_number, format_variant};
use crate::html::{Tile, render_note, render_table, render_tiles, render_warnings};
use crate::plots::Axis;
use crate::plots::curves::{Chart, Curve};

/// `report` is JSON.
pub fn build_screener_report(header: ReportHeader, report: &[u8]) -> Result<Document> {
    let mut screener = ScreenerReport::from_json(report)?;
    // Fold counts that were reduced to the matrix count have identical reports.
    screener.validation.dedup();
    let screener = Anonymous::new(screener);
    let summary = format!(
        "Selects good characters: those whose steps of homoplasy are fewer than δ = {2}. \
         Classifier: {0}. Descriptor: {1}.",
        format_variant(screener.classifier),
        format_variant(screener.description),
        screener.delta
    );
    let mut document = Document::new(header, &summary);
    let build_tile = |folds_report: &FoldsReport| {
        Tile::new(
            format!("AUC, {} folds", folds_report.folds),
            format_number(folds_report.auc.mean),
            format!("SD {}", format_number(folds_report.auc.sd)),
        )
    };
    document.add_markup(render_tiles(screener.validation.iter().take(5).map(build_tile)));
    document.add_markup(render_warnings(list_warnings(&screener)));
    if !screener.validation.is_empty() {
        document.add_screener_validation(&screener.validation);
    }

    document.add_section("Training characters");
    let build_row = |(matrix_number, labels): (usize, &LabelSource)| {
        let counts =
            [labels.n_good, labels.n_bad, labels.n_constant, labels.disputed_characters.len()];
        let tree_cells = [
            matrix_number.to_string(),
            labels.length.to_string(),
            format_optimality(labels.proven_optimal).into(),
        ];
        tree_cells.into_iter().chain(counts.map(|count| count.to_string()))
    };
    let headings = ["Matrix", "Tree length", "Shortest", "Good", "Bad", "Constant", "Disputed"];
    document.add_markup(render_table(&headings, (1..).zip(&screener.labels).map(build_row)));
    document.add_markup(render_note(
        "An equally short tree would label a disputed character the other way.",
    ));
    Ok(document)
}

fn list_warnings(screener: &ScreenerReport) -> Vec<&str> {
    let has_held_out_matrices =
        screener.notices.iter().any(|notice| notice.code == NoticeCode::MatricesHeldOut);
    let mut warnings = Vec::new();
    if screener.validation.is_empty() {
        warnings.push("Validation was skipped, so nothing is known of this screener's accuracy.");
    } else if !has_held_out_matrices {
        warnings.push(
            "Held-out characters come from the training matrices. On another matrix, the \
             screener may do worse.",
        );
    }
    warnings.push("A screener classifies characters, not patients. It has no diagnostic use.");
    warnings.extend(match screener.description {
        Descriptor::Ds1 => Some("DS1 applies only to matrices of the same taxa."),
        Descriptor::Ds2 | Descriptor::Ds3 => {
            Some("DS2 and DS3 describe row positions: reordering the taxa changes the result.")
        }
        Descriptor::Conflict => None,
    });
    warnings.extend(screener.notices.iter().map(|notice| notice.message.as_str()));
    warnings
}

impl Document {
    fn add_screener_validation(&mut self, validation: &[FoldsReport]) {
        self.add_section("Performance");
        let build_row = |folds_report: &FoldsReport| {
            let error_rates = [
                folds_report.false_acceptance_rate,
                folds_report.false_rejection_rate,
                folds_report.equal_error_rate,
            ];
            let rates = [folds_report.auc, folds_report.accuracy].into_iter().chain(error_rates);
            let rates = rates.map(|RateSummary { mean, sd }| {
                format!("{} ± {}", format_number(mean), format_number(sd))
            });
            [folds_report.folds.to_string(), folds_report.repeats.to_string()]
                .into_iter()
                .chain(rates)
        };
        let headings = [
            "Folds",
            "Repeats",
            "AUC",
            "Accuracy",
            "False acceptance",
            "False rejection",
            "Equal error",
        ];
        self.add_markup(render_table(&headings, validation.iter().map(build_row)));
        self.add_markup(render_note("Each figure is the mean ± SD over held-out folds."));

        let build_curve = |folds_report: &FoldsReport| Curve {
            label: format!(
                "{} folds: AUC {}",
                folds_report.folds,
                format_number(folds_report.auc.mean)
            ),
            points: folds_report
                .roc
                .iter()
                .map(|point| [point.false_acceptance_rate, point.true_acceptance_rate])
                .collect(),
            reference_line: Curve::DIAGONAL,
        };
        let [x_axis, y_axis] =
            ["Bad characters accepted", "Good characters accepted"].map(Axis::new_unit_interval);
        let chart = Chart { name: "roc", title: "ROC curves", x_axis, y_axis };
        let plot = chart.plot_lines(&validation.iter().map(build_curve).collect_vec(), Some(7));
        self.add_plot(
            plot.with_caption("Each is the mean of its folds' curves. The grey line is chance."),
        );
    }
}
