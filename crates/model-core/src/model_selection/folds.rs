//! Stratified, grouped assignment of samples to folds.

use itertools::Itertools;
use rand::seq::SliceRandom;

use crate::data::target::Target;
use crate::numeric::random::Seed;

/// Returns each sample's zero-based fold index. Samples with the same id in `groups` share a fold.
/// Subject to that, each class or quantile bin is distributed evenly over the folds.
///
/// No fold is empty if there are at least `fold_count` groups.
pub fn assign_stratified_folds(
    target: &Target,
    groups: &[usize],
    fold_count: usize,
    seed: Seed,
) -> Vec<usize> {
    let strata = assign_strata(target, fold_count);
    let mut stratum_sizes = vec![0.0; strata.iter().max().map_or(0, |last| last + 1)];
    strata.iter().for_each(|&stratum| stratum_sizes[stratum] += 1.0);

    let sorted_indices: Vec<usize> =
        (0..groups.len()).sorted_by_key(|&sample| groups[sample]).collect();
    let mut group_members: Vec<&[usize]> =
        sorted_indices.chunk_by(|&a, &b| groups[a] == groups[b]).collect();
    group_members.shuffle(&mut seed.to_rng());
    // Assign large groups first, so that the small ones can balance the folds.
    group_members.sort_by_key(|samples| std::cmp::Reverse(samples.len()));

    let mut fold_indices = vec![0; groups.len()];
    let mut fold_stratum_counts = vec![vec![0.0; stratum_sizes.len()]; fold_count];
    let mut fold_sizes = vec![0; fold_count];
    for samples in group_members {
        let compute_load = |fold: usize| {
            samples
                .iter()
                .map(|&i| fold_stratum_counts[fold][strata[i]] / stratum_sizes[strata[i]])
                .sum::<f64>()
        };
        let compare_loads = |&a: &usize, &b: &usize| {
            compute_load(a).total_cmp(&compute_load(b)).then(fold_sizes[a].cmp(&fold_sizes[b]))
        };
        let fold = (0..fold_count).min_by(compare_loads).unwrap_or(0);
        fold_sizes[fold] += samples.len();
        for &sample in samples {
            fold_indices[sample] = fold;
            fold_stratum_counts[fold][strata[sample]] += 1.0;
        }
    }
    fold_indices
}

/// Returns the indices of the training samples (outside `fold`) and of the test samples (in
/// `fold`).
pub fn split_train_test(fold_indices: &[usize], fold: usize) -> (Vec<usize>, Vec<usize>) {
    (0..fold_indices.len()).partition(|&sample| fold_indices[sample] != fold)
}

fn assign_strata(target: &Target, fold_count: usize) -> Vec<usize> {
    match target {
        Target::Classes { labels, .. } => labels.clone(),
        Target::Values(values) | Target::Counts(values) => {
            let bin_count = (values.len() / (2 * fold_count)).clamp(1, 10);
            let sorted_values: Vec<f64> =
                values.iter().copied().sorted_by(f64::total_cmp).collect();
            let get_bin = |value: &f64| {
                sorted_values.partition_point(|y| y < value) * bin_count / sorted_values.len()
            };
            values.iter().map(get_bin).collect()
        }
    }
}
