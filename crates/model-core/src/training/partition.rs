//! The training and test samples of each validation fold.

use crate::data::target::Target;
use crate::model_selection::folds::{assign_stratified_folds, split_train_test};
use crate::numeric::random::Seed;

/// One assignment of the cohort's samples to folds.
#[derive(Clone)]
pub(super) struct Partition {
    /// The fold of each cohort sample.
    pub fold_indices: Vec<usize>,
    pub fold_names: Vec<String>,
    /// Group ids that the folds split. A fold does not train on the groups of its test samples.
    pub purged_groupings: Vec<Vec<usize>>,
    pub is_random: bool,
}

impl Partition {
    /// Repeats the stratified assignment for another `target`. Folds that come from `fold_by` are
    /// unchanged.
    pub fn resample_folds(&self, target: &Target, groups: &[usize], seed: Seed) -> Self {
        let assign_folds = || assign_stratified_folds(target, groups, self.fold_names.len(), seed);
        let fold_indices = if self.is_random { assign_folds() } else { self.fold_indices.clone() };
        Self { fold_indices, ..self.clone() }
    }

    /// Returns the cohort indices of the training and test samples of `fold`.
    pub fn split(&self, fold: usize) -> (Vec<usize>, Vec<usize>) {
        let (mut train, test) = split_train_test(&self.fold_indices, fold);
        for group_ids in &self.purged_groupings {
            let mut is_tested = vec![false; group_ids.len()];
            test.iter().for_each(|&sample| is_tested[group_ids[sample]] = true);
            train.retain(|&sample| !is_tested[group_ids[sample]]);
        }
        (train, test)
    }

    /// Returns two samples that are in one group but in different folds.
    pub fn find_split_pair(&self, group_ids: &[usize]) -> Option<[usize; 2]> {
        // A group's id is the index of its first sample.
        let mut pairs = group_ids.iter().enumerate().map(|(sample, &first)| [first, sample]);
        pairs.find(|&[first, sample]| self.fold_indices[first] != self.fold_indices[sample])
    }
}
