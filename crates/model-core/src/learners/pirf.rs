//! The phylogeny-informed random forest (Koh): features are clustered on the tree, weighted by
//! their importance within their cluster, and drawn as candidates by that weight.

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::details::{FeatureCluster, ForestDetails, Silhouette};
use super::forests::{
    DEFAULT_TREE_COUNT, ForestTrainer, compute_mtry_grid, estimate_forest_bytes,
    validate_tree_count,
};
use super::input_options::InputKind;
use super::learner::{FitResult, Learner};
use super::size::TrainingSetSize;
use crate::data::target::{Target, argmax, select_by_indices};
use crate::data::training_set::TrainingSet;
use crate::data::tree::TreeRequirement;
use crate::engines::clustering::{compute_mean_silhouette, partition_around_medoids};
use crate::engines::forest::BATCH_SIZE;
use crate::error::ensure_in_range;
use crate::model_selection::tuning::{InnerFolds, Split, stack_rows};
use crate::numeric::parallel::{map_parallel, try_map_parallel};
use crate::numeric::random::Seed;
use crate::{Progress, Result};

/// Out-of-fold predictions come from smaller forests, which together cost about a quarter of the
/// final fit.
const OUT_OF_FOLD_SPLITS: usize = 3;
const OUT_OF_FOLD_TREE_DIVISOR: usize = 8;
const MIN_OUT_OF_FOLD_TREES: usize = 60;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Pirf {
    /// The number of trees in each forest, including the forests that compute the feature weights.
    #[schema(minimum = 1, maximum = 20000)]
    pub trees: usize,
    /// The maximum number of clusters. The count from 2 to this value with the largest mean
    /// silhouette width is selected.
    #[schema(minimum = 2, maximum = 30)]
    pub max_clusters: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct OneClusterForest {
    #[schema(minimum = 1, maximum = 20000)]
    pub trees: usize,
}

struct FeatureClustering {
    /// The feature indices of each cluster.
    clusters: Vec<Vec<usize>>,
    details: ForestDetails,
}

impl Default for Pirf {
    fn default() -> Self {
        Self { trees: DEFAULT_TREE_COUNT, max_clusters: 10 }
    }
}

impl Default for OneClusterForest {
    fn default() -> Self {
        Self { trees: DEFAULT_TREE_COUNT }
    }
}

impl Learner for Pirf {
    fn get_tree_requirement(&self) -> TreeRequirement {
        TreeRequirement::BranchLengths
    }

    fn validate(&self, target: &Target, _: usize) -> Result<()> {
        validate_tree_count(self.trees, target)?;
        ensure_in_range("method.max_clusters", self.max_clusters, 2..=30)
    }

    fn estimate_memory_bytes(&self, size: TrainingSetSize) -> f64 {
        estimate_forest_bytes(self.trees, size)
    }

    fn fit(
        &self,
        training_set: &TrainingSet,
        seed: Seed,
        progress: &Progress,
    ) -> Result<FitResult> {
        let FeatureClustering { clusters, details } =
            self.cluster_features(training_set, &progress.create_subtask(0.05))?;
        fit_with_out_of_fold(
            training_set,
            self.trees,
            &clusters,
            details,
            seed,
            &progress.create_subtask(0.95),
        )
    }
}

impl Learner for OneClusterForest {
    fn get_tree_requirement(&self) -> TreeRequirement {
        TreeRequirement::None
    }

    fn validate(&self, target: &Target, _: usize) -> Result<()> {
        validate_tree_count(self.trees, target)
    }

    fn estimate_memory_bytes(&self, size: TrainingSetSize) -> f64 {
        estimate_forest_bytes(self.trees, size)
    }

    fn fit(
        &self,
        training_set: &TrainingSet,
        seed: Seed,
        progress: &Progress,
    ) -> Result<FitResult> {
        let single_cluster = [(0..training_set.feature_ids.len()).collect()];
        fit_with_out_of_fold(
            training_set,
            self.trees,
            &single_cluster,
            ForestDetails::default(),
            seed,
            progress,
        )
    }
}

impl Pirf {
    /// Clusters the features by PAM, with the cluster count that has the largest mean silhouette
    /// width.
    fn cluster_features(
        &self,
        training_set: &TrainingSet,
        progress: &Progress,
    ) -> Result<FeatureClustering> {
        let tree = training_set.require_tree()?;
        // A silhouette needs a cluster with two members.
        let max_clusters = self.max_clusters.min(training_set.feature_ids.len() - 1).max(1);
        let clusterings = partition_around_medoids(tree, max_clusters, progress)?;
        let silhouette_widths = map_parallel(&clusterings[1..], |clustering| {
            compute_mean_silhouette(tree, &clustering.clusters)
        });
        let best = &clusterings
            [if silhouette_widths.is_empty() { 0 } else { argmax(&silhouette_widths) + 1 }];

        let mut members = vec![Vec::new(); best.medoids.len()];
        best.clusters.iter().enumerate().for_each(|(feature, &i)| members[i].push(feature));
        let describe_cluster = |(&medoid, features): (&usize, &Vec<usize>)| FeatureCluster {
            medoid: tree.label(medoid).into(),
            features: select_by_indices(&training_set.feature_ids, features),
        };
        let details = ForestDetails {
            silhouettes: (2..)
                .zip(silhouette_widths)
                .map(|(k, mean_width)| Silhouette { k, mean_width })
                .collect(),
            clusters: best.medoids.iter().zip(&members).map(describe_cluster).collect(),
            ..ForestDetails::default()
        };
        Ok(FeatureClustering { clusters: members, details })
    }
}

/// The feature weights are fitted on every sample, so the forest's out-of-bag predictions are
/// optimistic; inner folds provide out-of-fold predictions instead. `clusters` is independent of
/// the outcome, so all folds share it.
fn fit_with_out_of_fold(
    training_set: &TrainingSet,
    tree_count: usize,
    clusters: &[Vec<usize>],
    details: ForestDetails,
    seed: Seed,
    progress: &Progress,
) -> Result<FitResult> {
    let out_of_fold_fraction = if training_set.needs_held_out { 0.2 } else { 0.0 };
    let predict_out_of_fold = || -> Result<_> {
        let seed = seed.derive_child(usize::MAX);
        let progress = progress.create_subtask(out_of_fold_fraction / OUT_OF_FOLD_SPLITS as f64);
        let folds = InnerFolds::new(
            &training_set.target,
            &training_set.groups,
            OUT_OF_FOLD_SPLITS,
            seed.derive_child(0),
        );
        let tree_count =
            (tree_count / OUT_OF_FOLD_TREE_DIVISOR).max(MIN_OUT_OF_FOLD_TREES).min(tree_count);
        let predict = |(index, Split { train, test }): (usize, &Split)| {
            let fold_training_set = training_set.select_samples(train);
            let details = ForestDetails::default();
            let fit = fit_weighted(
                &fold_training_set,
                tree_count,
                clusters,
                details,
                seed.derive_child(index + 1),
                &progress,
            )?;
            let inputs = test.iter().map(|&i| training_set.get_inputs(i)).collect_vec();
            let predictions =
                inputs.chunks(BATCH_SIZE).flat_map(|batch| fit.predictor.predict(batch));
            Ok(stack_rows(predictions, training_set.target.output_count()))
        };
        // Folds run sequentially to limit memory: each holds its own ranked features.
        let predictions_by_fold: Vec<_> =
            folds.splits.iter().enumerate().map(predict).collect::<Result<_>>()?;
        Ok(folds.collect_out_of_fold(predictions_by_fold))
    };
    let (fit, out_of_fold) = rayon::join(
        || {
            fit_weighted(
                training_set,
                tree_count,
                clusters,
                details,
                seed,
                &progress.create_subtask(1.0 - out_of_fold_fraction),
            )
        },
        || training_set.needs_held_out.then(predict_out_of_fold).transpose(),
    );
    Ok(FitResult { out_of_fold: out_of_fold?, ..fit? })
}

fn fit_weighted(
    training_set: &TrainingSet,
    tree_count: usize,
    clusters: &[Vec<usize>],
    details: ForestDetails,
    seed: Seed,
    progress: &Progress,
) -> Result<FitResult> {
    let trainer = &ForestTrainer::new(training_set, InputKind::Features, tree_count)?;
    let feature_count = training_set.feature_ids.len();
    let compute_cluster_weights = |(index, features): (usize, &Vec<usize>)| {
        let cluster_weight = features.len() as f64 / feature_count as f64;
        let importances = compute_importances(
            trainer,
            features,
            seed.derive_child(index + 1),
            &progress.create_subtask(0.75 * cluster_weight),
        )?;
        Ok(distribute_weight(cluster_weight, importances))
    };
    let weights_by_cluster: Vec<Vec<f64>> =
        try_map_parallel(clusters.iter().enumerate(), compute_cluster_weights)?;
    let mut weights = vec![0.0; feature_count];
    for (&feature, &weight) in clusters.iter().flatten().zip(weights_by_cluster.iter().flatten()) {
        weights[feature] = weight;
    }

    let selection_probabilities =
        training_set.feature_ids.iter().cloned().zip(weights.clone()).collect();
    let details = ForestDetails { selection_probabilities, ..details };
    trainer.fit(
        &trainer.build_weighted_candidates(&weights),
        None,
        details,
        seed.derive_child(0),
        &progress.create_subtask(0.25),
    )
}

/// Returns the permutation importance of each of `features` in forests restricted to them, averaged
/// over the mtry grid.
fn compute_importances(
    trainer: &ForestTrainer,
    features: &[usize],
    seed: Seed,
    progress: &Progress,
) -> Result<Vec<f64>> {
    // The feature of a singleton cluster gets the entire cluster weight, regardless of its
    // importance.
    if features.len() == 1 {
        return progress.advance(1.0).map(|()| vec![0.0]);
    }
    let candidates = trainer.build_uniform_candidates(features.iter().copied());
    let compute_forest_importances = |(index, mtry)| {
        trainer
            .build_plan(&candidates, mtry, seed.derive_child(index))
            .compute_importance(&progress.create_subtask(1.0 / 3.0))
    };
    let mtry_grid = compute_mtry_grid(features.len());
    let importances_by_forest =
        try_map_parallel(mtry_grid.into_iter().enumerate(), compute_forest_importances)?;
    let mean_importance = |&feature: &usize| {
        importances_by_forest
            .iter()
            .map(|forest_importances| forest_importances[feature])
            .sum::<f64>()
            / 3.0
    };
    Ok(features.iter().map(mean_importance).collect())
}

/// Distributes `cluster_weight` in proportion to the positive `importances`, or uniformly if none
/// is positive.
fn distribute_weight(cluster_weight: f64, importances: Vec<f64>) -> Vec<f64> {
    let total: f64 = importances.iter().map(|value| value.max(0.0)).sum();
    let uniform_fraction = 1.0 / importances.len() as f64;
    let to_fraction =
        |value: f64| if total > 0.0 { value.max(0.0) / total } else { uniform_fraction };
    importances.into_iter().map(|value| cluster_weight * to_fraction(value)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn distributes_cluster_weight_by_positive_importance_or_uniformly() {
        assert_eq!(distribute_weight(0.5, vec![3.0, -2.0, 1.0]), [0.375, 0.0, 0.125]);
        assert_eq!(distribute_weight(0.5, vec![0.0, -2.0]), [0.25, 0.25]);
    }
}
