//! Prevents leakage where the folds split a group of related samples.

use super::cohort::{Cohort, MIN_SAMPLES};
use super::disjoint_sets::list_members;
use super::groups::Grouping;
use super::partition::Partition;
use crate::model_selection::folds::split_train_test;
use crate::{Notice, NoticeCode};

/// A fold with less of its training set says little about the final model.
const MIN_RETAINED_FRACTION: f64 = 0.25;

/// For each grouping that `partitions` split, takes the first remedy that leaves every fold
/// trainable: excluding the test samples' relatives from training, or moving whole groups to one
/// fold. Otherwise ignores the grouping.
pub(super) fn separate_related_samples(
    cohort: &Cohort,
    partitions: &mut Vec<Partition>,
    notices: &mut Vec<Notice>,
) {
    for grouping in &cohort.groups.groupings {
        let find_split = |partition: &Partition| partition.find_split_pair(&grouping.group_ids);
        let Some(pair) = partitions.iter().find_map(find_split) else { continue };
        let try_remedy = |apply_remedy: &dyn Fn(&mut Partition)| {
            let mut changed = partitions.clone();
            changed.iter_mut().for_each(apply_remedy);
            changed.iter().all(|partition| is_trainable(cohort, partition)).then_some(changed)
        };
        let purge = |partition: &mut Partition| {
            partition.purged_groupings.push(grouping.group_ids.clone());
        };
        let move_groups = |partition: &mut Partition| {
            move_groups_to_one_fold(&mut partition.fold_indices, &cohort.groups.group_ids);
            purge(partition);
        };
        let subject = describe_split(cohort, grouping, pair);
        let notice = if let Some(purged) = try_remedy(&purge) {
            *partitions = purged;
            let message = format!(
                "{subject}, so each fold trains without the samples that are related in this way \
                 to its test samples"
            );
            Notice::new(NoticeCode::GroupsSpanFolds, message)
        } else if let Some(moved) = try_remedy(&move_groups) {
            *partitions = moved;
            let message = format!(
                "{subject}, and too few unrelated samples remain for training, so each such group \
                 was moved to one of its folds; the folds differ from the `fold_by` column"
            );
            Notice::new(NoticeCode::GroupsSpanFolds, message)
        } else {
            let message = format!(
                "{subject}, and too few unrelated samples remain for training, so they stay on \
                 both sides of the split and the metrics may be optimistic"
            );
            Notice::new(NoticeCode::GroupingNotApplied, message)
        };
        notices.push(notice);
    }
}

fn describe_split(cohort: &Cohort, grouping: &Grouping, pair: [usize; 2]) -> String {
    let [first_id, second_id] = pair.map(|sample| cohort.quote_sample_id(sample));
    let samples = grouping.describe_samples();
    format!("{samples}, such as {first_id} and {second_id}, are in different folds")
}

fn is_trainable(cohort: &Cohort, partition: &Partition) -> bool {
    (0..partition.fold_names.len()).all(|fold| {
        let (all_train, test) = split_train_test(&partition.fold_indices, fold);
        let (train, _) = partition.split(fold);
        !test.is_empty()
            && train.len() >= MIN_SAMPLES.min(all_train.len())
            && train.len() as f64 >= MIN_RETAINED_FRACTION * all_train.len() as f64
            && cohort.outcome.target.select_samples(&train).has_variation()
    })
}

/// Assigns each group to the one of its folds that has received the fewest samples.
fn move_groups_to_one_fold(fold_indices: &mut [usize], group_ids: &[usize]) {
    let mut fold_sizes = vec![0; fold_indices.len()];
    for members in list_members(group_ids) {
        let folds = members.iter().map(|&sample| fold_indices[sample]);
        let fold = folds.min_by_key(|&fold| fold_sizes[fold]).expect("a group has a sample");
        fold_sizes[fold] += members.len();
        members.iter().for_each(|&sample| fold_indices[sample] = fold);
    }
}
