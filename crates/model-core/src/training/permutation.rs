//! The permutation test: repeats the whole cross-validation on permuted outcomes.

use itertools::Itertools;
use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::TrainingPlan;
use super::fitting::Fitter;
use super::validation::{CrossValidation, iter_folds};
use crate::data::target::Target;
use crate::metrics::summary::CrossValidationScores;
use crate::metrics::weighted_metrics::EvaluationTarget;
use crate::numeric::random::Seed;
use crate::{ErrorKind, Progress, Result};

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct PermutationTest {
    /// `auc` or `rmse`.
    pub metric: String,
    /// The value of `metric` for each permutation; null if its cross-validation failed.
    pub shuffled: Vec<Option<f64>>,
    /// (1 + permutations that scored at least as well as the model, including nulls) / (1 +
    /// permutations).
    pub p_value: f64,
}

impl TrainingPlan<'_> {
    pub(super) fn run_permutation_test(
        &self,
        fitter: Fitter,
        observed_scores: &CrossValidationScores,
        permutation_count: usize,
        seed: Seed,
        progress: &Progress,
    ) -> Result<PermutationTest> {
        let groups = &self.cohort.groups.group_ids;
        let permutation_progress = progress.create_subtask(1.0 / permutation_count as f64);
        let mut permuted_values = Vec::new();
        let mut no_worse_count = 0;
        for index in 0..permutation_count {
            let seed = seed.derive_child(index);
            let target = &permute_target(fitter.target, groups, seed.derive_child(0));
            let partitions = self.partitions.iter().enumerate().map(|(repeat, partition)| {
                partition.resample_folds(target, groups, seed.derive_child(1).derive_child(repeat))
            });
            let folds = iter_folds(&partitions.collect_vec()).collect_vec();
            let validation = CrossValidation {
                fitter: Fitter { target, ..fitter },
                folds: &folds,
                seed: seed.derive_child(2),
                importance_fold_count: 0,
                stage: &format!("permutation {} of {permutation_count},", index + 1),
            };
            let is_trainable =
                folds.iter().all(|fold| target.select_samples(&fold.train).has_variation());
            let scores = match is_trainable.then(|| validation.run(&permutation_progress)) {
                Some(Err(error)) if error.kind == ErrorKind::Cancelled => return Err(error),
                Some(Ok(cv_results)) if !cv_results.scored.predictions.is_empty() => {
                    Some(CrossValidationScores::new(
                        EvaluationTarget { target, ..self.get_evaluation_target() },
                        &cv_results.scored.predictions,
                        None,
                    ))
                }
                _ => None,
            };
            let signed_score = scores.as_ref().and_then(CrossValidationScores::get_signed_score);
            no_worse_count += usize::from(
                signed_score.is_none() || signed_score >= observed_scores.get_signed_score(),
            );
            permuted_values.push(scores.and_then(|scores| scores.get_primary_estimate()));
        }
        let p_value = (1 + no_worse_count) as f64 / (1 + permutation_count) as f64;
        Ok(PermutationTest {
            metric: observed_scores.get_primary_name().into(),
            shuffled: permuted_values,
            p_value,
        })
    }
}

/// If the outcome is constant within every group, permutes outcomes between groups. Otherwise
/// permutes between groups of equal size and within each group, as paired and longitudinal designs
/// require.
fn permute_target(target: &Target, groups: &[usize], seed: Seed) -> Target {
    let sorted_indices = (0..groups.len()).sorted_by_key(|&sample| groups[sample]).collect_vec();
    let mut group_members =
        sorted_indices.chunk_by(|&a, &b| groups[a] == groups[b]).map(Vec::from).collect_vec();
    let is_constant =
        group_members.iter().all(|group| !target.select_samples(group).has_variation());
    let mut rng = seed.to_rng();
    let mut source_groups = group_members.clone();
    source_groups.shuffle(&mut rng);
    source_groups.iter_mut().for_each(|group| group.shuffle(&mut rng));
    if !is_constant {
        group_members.sort_by_key(Vec::len);
        source_groups.sort_by_key(Vec::len);
    }
    let mut source_indices = vec![0; groups.len()];
    for (group, source_group) in group_members.iter().zip(&source_groups) {
        group
            .iter()
            .zip(source_group.iter().cycle())
            .for_each(|(&sample, &source)| source_indices[sample] = source);
    }
    target.select_samples(&source_indices)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn permutation_preserves_group_structure() {
        let labels = |labels: &[usize], groups: &[usize], seed| {
            let target = Target::Classes { labels: labels.into(), class_count: 2 };
            permute_target(&target, groups, Seed(seed)).labels().unwrap().to_vec()
        };
        let subjects = (0..20)
            .map(|seed| labels(&[0, 0, 0, 1, 1, 0], &[0, 0, 0, 3, 3, 5], seed))
            .collect_vec();
        assert!(
            subjects
                .iter()
                .all(|y| y[0] == y[1] && y[1] == y[2] && y[3] == y[4] && y[0] + y[3] + y[5] == 1)
        );
        assert_eq!(subjects.iter().unique().count(), 3);
        let pairs = (0..20).map(|seed| labels(&[0, 1, 0, 1], &[0, 0, 2, 2], seed)).collect_vec();
        assert!(pairs.iter().all(|y| y[0] != y[1] && y[2] != y[3]));
        assert_eq!(pairs.iter().unique().count(), 4);
    }
}
