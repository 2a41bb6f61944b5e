//! The hyperparameters and weights that each method selected during fitting.

use std::collections::HashMap;

use itertools::Itertools;
use maud::html;
use phylocast_core::data::tree::Tree;
use phylocast_core::learners::{FitDetails, ForestDetails};
use phylocast_core::training::Report;

use super::Document;
use crate::format::{
    self, format_identifier, format_number, format_optional, format_percent, format_signed,
};
use crate::html::{render_definition_list, render_note, render_table};
use crate::plots::bars::{self, MarkKind, Row};
use crate::plots::phylogeny::{TipAnnotation, plot_tree_with_bars};

const MAX_TERMS: usize = 10;

impl Document {
    pub(super) fn add_fit_details(
        &mut self,
        details: &FitDetails,
        report: &Report,
        tree: Option<&Tree>,
    ) {
        self.add_section("Fitted parameters");
        match details {
            FitDetails::Forest(forest) => {
                self.add_hyperparameters([(
                    "Features drawn at each node",
                    forest.mtry.to_string(),
                )]);
                tree.into_iter().for_each(|tree| self.add_feature_selection(forest, report, tree));
            }
            FitDetails::Kernels(kernels) => {
                self.add_hyperparameters([
                    ("Penalty λ", format_number(kernels.lambda)),
                    ("Signal", kernels.signal.clone()),
                ]);
                self.add_kernel_weights(report);
            }
            FitDetails::Ensemble(ensemble) => {
                let uses_tree = if ensemble.uses_tree { "yes" } else { "no" };
                self.add_hyperparameters([("Uses the tree", uses_tree.into())]);
                let rows = ensemble.members.iter().map(|member| {
                    let value_label = format!(
                        "{} (inner score {})",
                        format_number(member.weight),
                        format_optional(member.inner_score)
                    );
                    Row::new(format_identifier(&member.name), member.weight, value_label)
                });
                let plot = bars::plot_rows(
                    "members",
                    "Members of the ensemble",
                    "Weight",
                    MarkKind::Bar,
                    &rows.collect_vec(),
                );
                self.add_plot(plot.with_caption(
                    "Weights need not sum to 1. An inner score is the AUC or RMSE on the folds \
                     that also tuned the member, so it is optimistic.",
                ));
            }
            FitDetails::Linear(linear) => {
                self.add_hyperparameters([
                    ("Mixing α", format_number(linear.alpha)),
                    ("Penalty λ", format_number(linear.lambda)),
                ]);
                let rows = linear.equations.iter().map(|equation| {
                    let by_magnitude = equation
                        .coefficients
                        .iter()
                        .sorted_by(|(_, a), (_, b)| b.abs().total_cmp(&a.abs()));
                    let mut terms = by_magnitude.take(MAX_TERMS).map(|(name, &coefficient)| {
                        format!("{name}: {}", format_signed(coefficient))
                    });
                    let score_name = equation.class.clone().unwrap_or("value".into());
                    [
                        score_name,
                        format_number(equation.intercept),
                        equation.coefficients.len().to_string(),
                        terms.join(", "),
                    ]
                });
                self.add_markup(render_table(
                    &["Score", "Intercept", "Terms", "Largest coefficients"],
                    rows,
                ));
            }
            FitDetails::Boosting(boosting) => {
                self.add_hyperparameters([("Rounds", boosting.rounds.to_string())])
            }
            FitDetails::Network(network) => {
                self.add_hyperparameters([("Epochs", network.epochs.to_string())])
            }
            FitDetails::Svm(svm) => self.add_hyperparameters([
                ("Cost", format_number(svm.cost)),
                ("Kernel scale", format_number(svm.kernel_scale)),
                ("Support vectors", svm.n_support_vectors.to_string()),
            ]),
        }
    }

    fn add_hyperparameters<const N: usize>(&mut self, hyperparameters: [(&str, String); N]) {
        self.add_markup(render_definition_list(
            hyperparameters.map(|(name, value)| (name, Some(value))),
        ));
    }

    fn add_kernel_weights(&mut self, report: &Report) {
        let build_row = |(kernel, &weight): (&String, &f64)| {
            let folds = report.validation.folds.iter().take(bars::MAX_FOLD_MARKERS);
            let fold_values =
                folds.filter_map(|fold| fold.kernel_weights.get(kernel).copied()).collect();
            Row {
                fold_values,
                ..Row::new(format_identifier(kernel), weight, format_number(weight))
            }
        };
        let rows = report.kernel_weights.iter().map(build_row).collect_vec();
        let caption = "Bars are the final model's, and any rings the folds' models'. The identity \
                       kernel absorbs noise, and predicts nothing.";
        let plot = bars::plot_rows(
            "kernel-weights",
            "Kernel weights",
            "Share of the model",
            MarkKind::Bar,
            &rows,
        );
        self.add_plot(plot.with_caption(caption));
    }

    /// Adds the weighted forests' clusters and each feature's selection probability.
    fn add_feature_selection(&mut self, forest: &ForestDetails, report: &Report, tree: &Tree) {
        let ForestDetails { clusters, selection_probabilities: probabilities, silhouettes, .. } =
            forest;
        if probabilities.is_empty() {
            return;
        }
        let indexed_clusters = clusters.iter().enumerate();
        let cluster_indices: HashMap<&str, usize> = indexed_clusters
            .flat_map(|(i, cluster)| cluster.features.iter().map(move |id| (id.as_str(), i)))
            .collect();
        let mut feature_names: HashMap<&str, _> = report
            .importance
            .features
            .iter()
            .map(|feature| (feature.name.id.as_str(), &feature.name))
            .collect();
        // Each name is used once: an imported tree could repeat a label, which would copy a name of
        // unbounded length for every repeat.
        let mut build_tip = |id: &str| TipAnnotation {
            label: feature_names.remove(id).map_or(id.into(), format::format_feature),
            group: cluster_indices.get(id).copied(),
            value: 100.0 * probabilities.get(id).copied().unwrap_or(0.0),
        };
        let tips = tree.tips().map(|node| build_tip(tree.label(node))).collect_vec();
        let title = "Clusters and selection probabilities";
        let plot = plot_tree_with_bars("clusters", title, "Selection probability (%)", tree, &tips);
        self.add_plot(plot.with_caption(
            "The tree, coloured and numbered by cluster. A bar is a feature's chance of being the \
             first that a node draws. Where tips share a line, the greatest is shown.",
        ));
        let rows = (1..).zip(clusters).map(|(cluster_number, cluster): (usize, _)| {
            let probability = cluster.features.iter().filter_map(|id| probabilities.get(id)).sum();
            [
                cluster_number.to_string(),
                cluster.features.len().to_string(),
                cluster.medoid.clone(),
                format_percent(probability),
            ]
        });
        let best_silhouette = silhouettes.iter().find(|silhouette| silhouette.k == clusters.len());
        self.add_markup(html! {
            (render_table(&["Cluster", "Features", "Medoid", "Selection probability"], rows))
            @if let Some(silhouette) = best_silhouette {
                (render_note(format!("{} clusters gave the widest mean silhouette, {}.", silhouette.k, format_number(silhouette.mean_width))))
            }
        });
    }
}
