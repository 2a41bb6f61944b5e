//! Explains a prediction as additive contributions of features, clades and covariates.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Model;
use super::annotations::{CladeName, FeatureName, to_dense};
use super::{Sample, ScoredSample};
use crate::data::training_set::Inputs;
use crate::data::tree::Tree;
use crate::learners::Attributions;
use crate::metrics::loss::ExplanationScale;
use crate::numeric::parallel::try_map_parallel;
use crate::{Progress, Result};

/// Larger batches share more computation, but leave fewer parallel tasks. The value is empirical.
const ATTRIBUTION_BATCH_SIZE: usize = 10;

const BRANCH_ATTRIBUTION_NOTE: &str = "This model uses branch abundances. A branch's contribution \
    is distributed over its features by their deviation from their mean abundance.";

/// `baseline`, `features`, `other_features` and `covariates` add up to `score`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Explanation {
    /// The predicted class, whose score is explained. Null for regression.
    pub class: Option<String>,
    pub scale: ExplanationScale,
    /// The model's score before calibration, and before `auto` clamps it to the training range.
    pub score: f64,
    /// The score of a typical training sample.
    pub baseline: f64,
    /// The features with the largest absolute contributions.
    pub features: Vec<FeatureContribution>,
    pub other_features: f64,
    pub covariates: BTreeMap<String, f64>,
    /// Disjoint clades in which the feature contributions are concentrated, each with the sum over
    /// its features.
    pub clades: Vec<CladeContribution>,
    /// For a model that uses the tree: the branches with the largest absolute contributions, each
    /// excluding its descendants.
    pub branches: Vec<CladeContribution>,
    /// The contribution of each kernel, or of each base learner of `auto`. These are also additive.
    pub members: BTreeMap<String, f64>,
    /// Empty if all contributions are exact.
    pub approximations: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[schema(as = FeaturePart)]
pub struct FeatureContribution {
    #[serde(flatten)]
    pub name: FeatureName,
    #[serde(flatten)]
    pub effect: Effect,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[schema(as = CladePart)]
pub struct CladeContribution {
    #[serde(flatten)]
    pub name: CladeName,
    #[serde(flatten)]
    pub effect: Effect,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Effect {
    pub contribution: f64,
    /// The abundance in the sample, relative to the total over the model's features.
    pub abundance: f64,
    /// The median abundance in the training samples.
    pub typical_abundance: f32,
}

impl Model {
    /// Lists up to `max_item_count` each of features, clades and branches.
    pub(super) fn build_explanation(
        &self,
        inputs: &Inputs,
        output_index: usize,
        max_item_count: usize,
    ) -> Explanation {
        let feature_ids = self.feature_ids();
        let annotations = &self.annotations;
        let (attributions, abundances) = self.resolve_to_features(
            self.predictor
                .compute_attributions(self.task, std::slice::from_ref(inputs), output_index)
                .remove(0),
            inputs,
        );
        let build_feature_contribution = |j: usize| FeatureContribution {
            name: annotations.get_feature_name(feature_ids, j),
            effect: Effect {
                contribution: attributions.features[j],
                abundance: abundances[j],
                typical_abundance: annotations.medians[j],
            },
        };
        let features = find_top_indices(&attributions.features, max_item_count)
            .map(build_feature_contribution)
            .collect_vec();
        let listed_total: f64 = features.iter().map(|feature| feature.effect.contribution).sum();

        let (mut clades, mut branches) = (Vec::new(), Vec::new());
        if let Some(phylogeny) = &annotations.phylogeny {
            let clade_abundances = phylogeny.sum_by_node(&abundances);
            let tip_ranges = phylogeny.tree.compute_tip_ranges();
            let build_clade_contribution = |node: usize, contribution: f64| CladeContribution {
                name: annotations.get_clade_name(feature_ids, phylogeny, tip_ranges[node].clone()),
                effect: Effect {
                    contribution,
                    abundance: clade_abundances[node],
                    typical_abundance: phylogeny.medians[node],
                },
            };
            let clade_contributions = phylogeny.sum_by_node(&attributions.features);
            let enriched_clades =
                phylogeny.find_enriched_clades(&attributions.features, max_item_count);
            clades.extend(enriched_clades.into_iter().map(|clade| {
                build_clade_contribution(clade.node, clade_contributions[clade.node])
            }));
            branches.extend(
                find_top_indices(&attributions.nodes, max_item_count)
                    .map(|node| build_clade_contribution(node, attributions.nodes[node])),
            );
        }
        Explanation {
            class: self.classes.get(output_index).cloned(),
            scale: attributions.scale,
            score: attributions.score,
            baseline: attributions.baseline,
            other_features: attributions.features.iter().sum::<f64>() - listed_total,
            features,
            covariates: self
                .preprocessor
                .covariates
                .iter()
                .map(|covariate| covariate.name.clone())
                .zip(self.sum_by_covariate(&attributions))
                .collect(),
            clades,
            branches,
            approximations: attributions
                .approximation
                .into_iter()
                .chain((!attributions.nodes.is_empty()).then_some(BRANCH_ATTRIBUTION_NOTE))
                .map(String::from)
                .collect(),
            members: attributions.members.into_iter().collect(),
        }
    }

    /// Returns a row per sample: the absolute attribution of each feature, followed by that of each
    /// covariate. Rows are sorted by predicted label.
    pub(crate) fn compute_absolute_attributions(
        &self,
        samples: &[Sample],
        progress: &Progress,
    ) -> Result<Vec<Vec<f64>>> {
        let mut scored_samples = self.score_samples(samples);
        scored_samples.sort_by_key(|scored_sample| scored_sample.calibrated.label);
        let by_label = scored_samples.chunk_by(|a, b| a.calibrated.label == b.calibrated.label);
        let batches =
            by_label.flat_map(|same_label| same_label.chunks(ATTRIBUTION_BATCH_SIZE)).collect_vec();
        let attribute_batch = |batch: &&[ScoredSample]| {
            progress.check_cancelled()?;
            let inputs = batch
                .iter()
                .map(|scored_sample| scored_sample.preprocessed.as_inputs())
                .collect_vec();
            let to_magnitudes = |(attributions, inputs)| {
                let attributions = self.resolve_to_features(attributions, inputs).0;
                attributions
                    .features
                    .iter()
                    .copied()
                    .chain(self.sum_by_covariate(&attributions))
                    .map(f64::abs)
                    .collect()
            };
            Ok(self
                .predictor
                .compute_attributions(self.task, &inputs, batch[0].calibrated.label)
                .into_iter()
                .zip(&inputs)
                .map(to_magnitudes)
                .collect())
        };
        Ok(try_map_parallel::<_, Vec<_>>(&batches, attribute_batch)?.concat())
    }

    /// Adds the node attributions to those of their descendant features. Also returns the dense
    /// abundance vector.
    fn resolve_to_features(
        &self,
        mut attributions: Attributions,
        inputs: &Inputs,
    ) -> (Attributions, Vec<f64>) {
        let abundances = to_dense(inputs.abundances, self.feature_ids().len());
        attributions.features.resize(abundances.len(), 0.0);
        if let Some(tree) = self.predictor.tree().filter(|_| !attributions.nodes.is_empty()) {
            let deviations = abundances
                .iter()
                .zip(&self.annotations.means)
                .map(|(x, mean)| (x - mean).abs() + 1e-12);
            distribute_to_tips(
                tree,
                &attributions.nodes,
                &deviations.collect_vec(),
                &mut attributions.features,
            );
        }
        (attributions, abundances)
    }

    fn sum_by_covariate<'a>(
        &'a self,
        attributions: &'a Attributions,
    ) -> impl Iterator<Item = f64> + 'a {
        let mut columns = attributions.covariates.iter();
        self.preprocessor
            .covariates
            .iter()
            .map(move |covariate| columns.by_ref().take(covariate.column_count()).sum())
    }
}

/// Distributes each value of `by_node` over the node's descendant tips in proportion to
/// `tip_weights`, which must be positive, and adds it to `by_tip`.
fn distribute_to_tips(tree: &Tree, by_node: &[f64], tip_weights: &[f64], by_tip: &mut [f64]) {
    let mut rates = vec![0.0; tree.node_count()];
    tree.tips().zip(tip_weights).for_each(|(tip, &tip_weight)| rates[tip] = tip_weight);
    tree.sum_clades(&mut rates);
    rates[0] = by_node[0] / rates[0];
    tree.branches()
        .for_each(|node| rates[node] = rates[tree.parent(node)] + by_node[node] / rates[node]);
    for ((tip, tip_weight), attribution) in tree.tips().zip(tip_weights).zip(by_tip) {
        *attribution += rates[tip] * tip_weight;
    }
}

/// Returns the indices of the `max_count` non-zero `values` with the largest magnitudes.
pub(crate) fn find_top_indices(values: &[f64], max_count: usize) -> impl Iterator<Item = usize> {
    let compare_magnitudes =
        |&a: &usize, &b: &usize| values[a].abs().total_cmp(&values[b].abs()).then(b.cmp(&a));
    (0..values.len())
        .filter(|&i| values[i] != 0.0)
        .k_largest_by(max_count.min(values.len()), compare_magnitudes)
}
