//! When the mean over folds does not describe the cohort, so that predictions must be pooled.

use itertools::Itertools;

use crate::data::target::Target;

/// The test samples of one fold, and whether a metric is defined on them.
pub(crate) struct FoldSupport<'a> {
    pub samples: &'a [usize],
    pub is_defined: bool,
}

/// Whether the folds in which a metric is defined contain at least half of the samples of some
/// class. Three folds that contain all the cases do; one subject among forty does not. A numeric
/// outcome counts as one class.
pub(super) fn has_representative_folds<'a>(
    target: &Target,
    folds: impl Iterator<Item = FoldSupport<'a>>,
) -> bool {
    let mut total_counts = vec![0; target.output_count()];
    let mut defined_counts = total_counts.clone();
    for FoldSupport { samples, is_defined } in folds {
        for &sample in samples {
            let class = target.labels().map_or(0, |labels| labels[sample]);
            total_counts[class] += 1;
            defined_counts[class] += usize::from(is_defined);
        }
    }
    defined_counts.iter().zip(total_counts).any(|(&defined, total)| 2 * defined >= total.max(1))
}

/// Whether AUC must be computed by ranking the predictions of different folds together, as in
/// leave-one-out validation.
pub(crate) fn requires_pooled_ranking<'a>(
    target: &Target,
    test_sets: impl Iterator<Item = &'a [usize]>,
) -> bool {
    target.labels().is_some_and(|labels| {
        let to_support = |samples: &'a [usize]| FoldSupport {
            samples,
            is_defined: !samples.iter().map(|&sample| labels[sample]).all_equal(),
        };
        !has_representative_folds(target, test_sets.map(to_support))
    })
}

/// Whether folds are too small to average a nonlinear metric over. With m groups per fold, RMSE has
/// a relative bias of about 1 / (4m), which exceeds half of its relative standard error,
/// 1 / √(2 × `group_count`), if 2m² < `group_count`.
pub(super) fn has_small_folds(mean_fold_group_count: f64, group_count: usize) -> bool {
    2.0 * mean_fold_group_count.powi(2) < group_count as f64
}
