//! Report sections for feature and clade importance, and for the cohort's ordination.

use std::collections::HashMap;

use itertools::Itertools;
use phylocast_core::data::tree::Tree;
use phylocast_core::training::{CohortOrdination, Importance, ImportanceScore, ObservedOutcome};

use super::Document;
use crate::format::{self, MISSING_VALUE, format_number, format_percent};
use crate::html::{render_note, render_table};
use crate::plots::Axis;
use crate::plots::bars::{self, MarkKind, Row};
use crate::plots::canvas::MAX_MARKERS;
use crate::plots::curves::Chart;
use crate::plots::phylogeny::{TipAnnotation, plot_tree_with_bars};
use crate::plots::scatter::GroupedPoint;

const MAX_FEATURES: usize = 20;
const MAX_CLADES: usize = 7;
const IMPORTANCE_AXIS_TITLE: &str = "Share of importance (%)";

impl Document {
    pub(super) fn add_importance(&mut self, importance: &Importance, tree: Option<&Tree>) {
        self.add_section("Feature importance");
        let features = importance
            .features
            .iter()
            .map(|feature| (format::format_feature(&feature.name), &feature.share));
        let covariates = importance.covariates.iter();
        let covariates = covariates
            .map(|covariate| (format!("{} (covariate)", covariate.name), &covariate.share));
        let ranked_scores =
            features.chain(covariates).sorted_by(|(_, a), (_, b)| b.share.total_cmp(&a.share));
        let rows = ranked_scores
            .take(MAX_FEATURES)
            .map(|(label, score)| build_importance_row(label, score))
            .collect_vec();
        if rows.is_empty() {
            return self.add_markup(render_note("No feature affects this model's predictions."));
        }
        self.add_markup(render_note(
            "Importance is how much a feature changes predictions, as a share of all features' total. It \
             shows what the model uses, not what causes the outcome. Where a method works on branches \
             or kernels, the division among features is approximate.",
        ));
        let caption = match rows[0].fold_values.is_empty() {
            true => "",
            false => {
                "Bars are the final model's, and rings the folds' models'. Scattered rings mean an unstable finding."
            }
        };
        self.add_plot(
            bars::plot_rows(
                "features",
                "Top features",
                IMPORTANCE_AXIS_TITLE,
                MarkKind::Bar,
                &rows,
            )
            .with_caption(caption),
        );
        self.add_top_clades(importance);
        if let Some(tree) = tree {
            self.add_importance_tree(importance, tree);
        }
    }

    fn add_top_clades(&mut self, importance: &Importance) {
        let clades = (1..).zip(importance.clades.iter().take(MAX_CLADES));
        let rows = clades.clone().map(|(rank, clade)| {
            build_importance_row(
                format!("{rank}. {}", format::format_clade(&clade.name)),
                &clade.share,
            )
        });
        let rows = rows.collect_vec();
        if rows.is_empty() {
            return;
        }
        let caption = "Ranked by how far a clade's share of importance exceeds its share of the \
                       features. Each is the smallest clade that contains the two features named.";
        self.add_plot(
            bars::plot_rows("clades", "Top clades", IMPORTANCE_AXIS_TITLE, MarkKind::Bar, &rows)
                .with_caption(caption),
        );
        let cells = clades.map(|(rank, clade)| {
            let ImportanceScore { share, stability, .. } = &clade.share;
            let feature_count = clade.name.n_features;
            let stability = stability
                .map_or(MISSING_VALUE.into(), |fraction| format!("{:.0}%", 100.0 * fraction));
            [
                rank.to_string(),
                format::format_clade(&clade.name),
                feature_count.to_string(),
                format_percent(*share),
                stability,
            ]
        });
        self.add_markup(render_table(
            &["No.", "Clade", "Features", "Share", "Folds with at least half that share"],
            cells,
        ));
    }

    fn add_importance_tree(&mut self, importance: &Importance, tree: &Tree) {
        let tip_indices: HashMap<&str, usize> =
            tree.tips().map(|tip| tree.label(tip)).zip(0..).collect();
        let build_default_tip =
            |tip| TipAnnotation { label: tree.label(tip).into(), group: None, value: 0.0 };
        let mut tips = tree.tips().map(build_default_tip).collect_vec();
        for feature in &importance.features {
            if let Some(&tip_index) = tip_indices.get(&*feature.name.id) {
                tips[tip_index].label = format::format_feature(&feature.name);
                tips[tip_index].value = 100.0 * feature.share.share;
            }
        }
        for (group, clade) in importance.clades.iter().take(MAX_CLADES).enumerate() {
            let boundary_ids = [&clade.name.first_feature, &clade.name.last_feature];
            if let [Some(&first), Some(&last)] = boundary_ids.map(|id| tip_indices.get(id.as_str()))
            {
                tips.iter_mut().take(last + 1).skip(first).for_each(|tip| tip.group = Some(group));
            }
        }
        let caption = format!(
            "The tree of {} features, with the top clades coloured and numbered, and bars for the top {} features.",
            tips.len(),
            importance.features.len()
        );
        self.add_plot(
            plot_tree_with_bars(
                "tree",
                "Importance on the tree",
                IMPORTANCE_AXIS_TITLE,
                tree,
                &tips,
            )
            .with_caption(caption),
        );
    }

    pub(super) fn add_ordination(&mut self, ordination: &CohortOrdination, outcome: &str) {
        let CohortOrdination { metric, axes, observed } = ordination;
        let OutcomeGroups { names: group_names, indices: group_indices } = assign_groups(observed);
        let get_coordinate = |row: &[f64], axis: usize| row.get(axis).copied().unwrap_or(0.0);
        let rows = axes.coordinates.iter();
        let points = rows.clone().zip(group_indices).map(|(row, group)| GroupedPoint {
            coordinates: [0, 1].map(|axis| get_coordinate(row, axis)),
            group,
        });
        let [x_axis, y_axis] = [0, 1].map(|axis| {
            let explained_percent =
                format_percent(get_coordinate(&axes.proportion_explained, axis));
            let title = format!("Axis {} ({explained_percent} of the variation)", axis + 1);
            Axis::from_values(title, rows.clone().map(|row| get_coordinate(row, axis)))
        });
        let chart = Chart {
            name: "ordination",
            title: &format!("Principal coordinates, by {outcome}"),
            x_axis,
            y_axis,
        };
        let caption = format!(
            "{} training samples, by {} distance. The model plays no part in this plot.{}",
            observed.len(),
            format::format_identifier(&metric.to_string()),
            if group_names.len() > MAX_MARKERS { " The classes are too many to mark." } else { "" }
        );
        let is_ordered = matches!(observed.first(), Some(ObservedOutcome::Value(_)));
        self.add_plot(
            chart
                .plot_groups(&points.collect_vec(), &group_names, is_ordered)
                .with_caption(caption),
        );
    }
}

fn build_importance_row(label: String, score: &ImportanceScore) -> Row {
    let fold_values = score.fold_shares.iter().map(|fraction| 100.0 * fraction).collect();
    Row { fold_values, ..Row::new(label, 100.0 * score.share, format_percent(score.share)) }
}

struct OutcomeGroups {
    names: Vec<String>,
    /// Each sample's index into `names`.
    indices: Vec<usize>,
}

/// Groups samples by class, or by quartile for a numeric outcome.
fn assign_groups(observed: &[ObservedOutcome]) -> OutcomeGroups {
    let get_value = |outcome: &ObservedOutcome| {
        if let ObservedOutcome::Value(x) = outcome { Some(*x) } else { None }
    };
    let sorted_values =
        observed.iter().filter_map(get_value).sorted_by(f64::total_cmp).collect_vec();
    let get_quartile = |x: f64| 4 * sorted_values.partition_point(|&y| y < x) / sorted_values.len();
    let get_group_key = |outcome: &ObservedOutcome| match outcome {
        ObservedOutcome::Label(label) => (0, label.clone()),
        ObservedOutcome::Value(x) => {
            let quartile = get_quartile(*x);
            let [start, end] = [quartile, quartile + 1]
                .map(|q| sorted_values.partition_point(|&y| get_quartile(y) < q));
            (
                quartile,
                [sorted_values[start], sorted_values[end - 1]]
                    .map(format_number)
                    .iter()
                    .dedup()
                    .join(" to "),
            )
        }
    };
    let keys = observed.iter().map(get_group_key).collect_vec();
    let distinct_keys = keys.iter().sorted().dedup().collect_vec();
    let group_indices =
        keys.iter().map(|key| distinct_keys.partition_point(|&other| other < key)).collect();
    OutcomeGroups {
        names: distinct_keys.into_iter().map(|(_, name)| name.clone()).collect(),
        indices: group_indices,
    }
}
