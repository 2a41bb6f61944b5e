//! Importance of features, clades and covariates, and its stability across folds.

use foldhash::HashMap;
use itertools::Itertools;
use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::cohort::Cohort;
use crate::data::target::Target;
use crate::model::{CladeName, FeatureName, Model, find_top_indices};
use crate::numeric::random::Seed;
use crate::numeric::statistics::compute_mean;
use crate::{Progress, Result};

/// The number of folds, starting from the first, in which importances are computed.
pub(super) const MAX_FOLDS: usize = 10;
/// The maximum number of samples for which each model computes attributions.
const MAX_SAMPLES: usize = 40;
const MAX_FEATURES: usize = 100;
const MAX_CLADES: usize = 20;

/// Mean absolute attributions, normalised to sum to 1. Features and covariates are in descending
/// order.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct Importance {
    pub features: Vec<FeatureImportance>,
    /// Disjoint clades, ranked by how far their `share` exceeds their fraction of the features.
    pub clades: Vec<CladeImportance>,
    pub covariates: Vec<CovariateImportance>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct FeatureImportance {
    #[serde(flatten)]
    pub name: FeatureName,
    #[serde(flatten)]
    pub share: ImportanceScore,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct CladeImportance {
    #[serde(flatten)]
    pub name: CladeName,
    #[serde(flatten)]
    pub share: ImportanceScore,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct CovariateImportance {
    pub name: String,
    #[serde(flatten)]
    pub share: ImportanceScore,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = ImportanceShare)]
pub struct ImportanceScore {
    pub share: f64,
    /// The same value for the models of the first ten folds, computed on their held-out samples.
    pub fold_shares: Vec<f64>,
    /// The fraction of `fold_shares` that are at least half of `share`. Null without validation.
    pub stability: Option<f64>,
}

/// One model's mean absolute attributions, normalised to sum to 1.
pub(super) struct FeatureImportances {
    features: HashMap<String, f64>,
    covariates: Vec<f64>,
}

impl FeatureImportances {
    /// Uses a stratified subsample of at most `MAX_SAMPLES` of the cohort's `sample_indices`.
    pub fn compute(
        model: &Model,
        cohort: &Cohort,
        sample_indices: &[usize],
        seed: Seed,
        progress: &Progress,
    ) -> Result<Self> {
        let subsample = draw_subsample(&cohort.outcome.target, sample_indices, seed);
        let attributions = model.compute_absolute_attributions(
            &subsample.iter().map(|&i| cohort.get_sample(i)).collect_vec(),
            progress,
        )?;
        let sums = (0..attributions[0].len())
            .map(|j| attributions.iter().map(|magnitudes| magnitudes[j]).sum::<f64>())
            .collect_vec();
        let total = sums.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        let mut fractions = sums.into_iter().map(|sum| sum / total);
        let features = model.feature_ids().iter().cloned().zip(fractions.by_ref()).collect();
        Ok(Self { features, covariates: fractions.collect() })
    }

    pub fn align_to_features(&self, model: &Model) -> Vec<f64> {
        model.feature_ids().iter().map(|id| self.features.get(id).copied().unwrap_or(0.0)).collect()
    }
}

/// Draws at most `MAX_SAMPLES` of `sample_indices`, equally from each class while it has samples
/// left. A simple random draw could miss a rare class, and so the features that mark it.
fn draw_subsample(target: &Target, sample_indices: &[usize], seed: Seed) -> Vec<usize> {
    let mut subsample = sample_indices.to_vec();
    subsample.shuffle(&mut seed.to_rng());
    if let Some(labels) = target.labels() {
        let mut class_counts = vec![0; target.output_count()];
        let ranked_samples = subsample.into_iter().map(|sample| {
            class_counts[labels[sample]] += 1;
            (class_counts[labels[sample]], sample)
        });
        subsample =
            ranked_samples.sorted_by_key(|&(rank, _)| rank).map(|(_, sample)| sample).collect();
    }
    subsample.truncate(MAX_SAMPLES);
    subsample
}

impl Importance {
    /// `importances[0]` belongs to the final model, and the rest to the fold models.
    pub(super) fn new(model: &Model, importances: &[FeatureImportances]) -> Self {
        let ids = model.feature_ids();
        let annotations = &model.annotations;
        let by_feature = importances
            .iter()
            .map(|model_importances| model_importances.align_to_features(model))
            .collect_vec();
        let build_feature_importance = |j| FeatureImportance {
            name: annotations.get_feature_name(ids, j),
            share: ImportanceScore::from_index(&by_feature, j),
        };
        let by_covariate = importances
            .iter()
            .map(|model_importances| model_importances.covariates.clone())
            .collect_vec();
        let build_covariate_importance = |j: usize| CovariateImportance {
            name: model.preprocessor.covariates[j].name.clone(),
            share: ImportanceScore::from_index(&by_covariate, j),
        };
        let clades = annotations.phylogeny.iter().flat_map(|phylogeny| {
            let by_node =
                by_feature.iter().map(|fractions| phylogeny.sum_by_node(fractions)).collect_vec();
            phylogeny.find_enriched_clades(&by_feature[0], MAX_CLADES).into_iter().map(
                move |clade| CladeImportance {
                    name: annotations.get_clade_name(ids, phylogeny, clade.tip_range),
                    share: ImportanceScore::from_index(&by_node, clade.node),
                },
            )
        });
        Self {
            features: find_top_indices(&by_feature[0], MAX_FEATURES)
                .map(build_feature_importance)
                .collect(),
            clades: clades.collect(),
            covariates: find_top_indices(&by_covariate[0], usize::MAX)
                .map(build_covariate_importance)
                .collect(),
        }
    }
}

impl ImportanceScore {
    fn from_index(by_model: &[Vec<f64>], index: usize) -> Self {
        let share = by_model[0][index];
        let fold_shares = by_model[1..].iter().map(|values| values[index]).collect_vec();
        let stability = compute_mean(
            fold_shares.iter().map(|&fold_share| f64::from(fold_share >= share / 2.0)),
        );
        Self { share, fold_shares, stability }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn subsample_includes_every_sample_of_a_rare_class() {
        let labels = (0..400).map(|sample| usize::from(sample < 12)).collect();
        let target = Target::Classes { labels, class_count: 2 };
        let subsample = draw_subsample(&target, &(0..400).collect_vec(), Seed(1));
        assert_eq!(subsample.iter().unique().count(), MAX_SAMPLES);
        assert_eq!(subsample.iter().filter(|&&sample| sample < 12).count(), 12);
    }
}
