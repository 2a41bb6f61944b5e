//! Builds and checks the partitions of a cohort into validation folds.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::Validation;
use super::cohort::Cohort;
use super::partition::Partition;
use super::purging::separate_related_samples;
use super::settings::DEFAULT_FOLD_COUNT;
use crate::data::target::Target;
use crate::error::{ensure_in_range, format_truncated_list, quote_text};
use crate::model_selection::folds::assign_stratified_folds;
use crate::numeric::random::Seed;
use crate::{Error, Notice, NoticeCode, Result};

const MAX_FITS: usize = 1000;
/// Limits samples × outputs × repeats, because the report stores every predicted value.
const MAX_PREDICTED_VALUES: usize = 5_000_000;

/// Builds one partition per repeat.
pub(super) fn build_partitions(
    cohort: &Cohort,
    validation: &Validation,
    seed: Seed,
    notices: &mut Vec<Notice>,
) -> Result<Vec<Partition>> {
    let mut partitions = match validation {
        Validation { fold_by: Some(name), folds: None, repeats: None | Some(1), .. } => {
            vec![read_partition_column(cohort, name)?]
        }
        Validation { fold_by: Some(_), .. } => {
            return Err(Error::invalid("`fold_by` fixes the folds; drop `folds` and `repeats`"));
        }
        Validation { folds, repeats, .. } => generate_random_partitions(
            cohort,
            folds.unwrap_or(DEFAULT_FOLD_COUNT),
            repeats.unwrap_or(1),
            seed,
        )?,
    };
    let (mut missing_in_train, mut missing_in_test) = (BTreeSet::new(), BTreeSet::new());
    for partition in &partitions {
        for (fold, name) in partition.fold_names.iter().enumerate() {
            let (train, test) = partition.split(fold);
            missing_in_train.extend(find_missing_classes(cohort, &train));
            missing_in_test.extend(find_missing_classes(cohort, &test));
            if !cohort.outcome.target.select_samples(&train).has_variation() {
                return Err(Error::invalid(format!(
                    "without fold {}, every training sample has the same outcome: a class is too \
                     rare for these folds or groups",
                    quote_text(name)
                )));
            }
        }
    }
    // With `fold_by`, a class may legitimately occur in one fold only, such as one study. With
    // random folds, that means the class has a single sample or group.
    if !missing_in_train.is_empty() && validation.fold_by.is_none() {
        return Err(Error::invalid(format!(
            "a class is too rare to validate, with one sample or group only: {}",
            format_truncated_list(missing_in_train)
        )));
    }
    if !missing_in_test.is_empty() {
        let message = format!(
            "some folds test no sample of {}, so they have no separate AUC for that class",
            format_truncated_list(&missing_in_test)
        );
        notices.push(Notice::new(NoticeCode::RareClasses, message).with_items(missing_in_test));
    }
    separate_related_samples(cohort, &mut partitions, notices);
    Ok(partitions)
}

fn find_missing_classes<'a>(cohort: &'a Cohort, sample_indices: &[usize]) -> Vec<&'a String> {
    let mut classes: Vec<Option<&String>> = cohort.outcome.classes.iter().map(Some).collect();
    if let Target::Classes { labels, .. } = &cohort.outcome.target {
        sample_indices.iter().for_each(|&sample_index| classes[labels[sample_index]] = None);
    }
    classes.into_iter().flatten().collect()
}

fn generate_random_partitions(
    cohort: &Cohort,
    fold_count: usize,
    repeat_count: usize,
    seed: Seed,
) -> Result<Vec<Partition>> {
    let (target, groups) = (&cohort.outcome.target, &cohort.groups.group_ids);
    ensure_in_range("validation.folds", fold_count, 2..=MAX_FITS)?;
    let max_repeat_count = MAX_PREDICTED_VALUES / (groups.len() * target.output_count());
    ensure_in_range(
        "validation.repeats",
        repeat_count,
        1..=(MAX_FITS / fold_count).min(max_repeat_count).max(1),
    )?;
    let group_count = groups.iter().unique().count();
    if group_count < fold_count {
        let unit_name = match &cohort.groups.column {
            Some(column) => format!("groups in {}", quote_text(column)),
            None => "samples".into(),
        };
        let message = format!(
            "{fold_count} folds need {fold_count} {unit_name}, and there are {group_count}"
        );
        return Err(Error::invalid(message));
    }
    let generate_partition = |repeat| Partition {
        fold_indices: assign_stratified_folds(
            target,
            groups,
            fold_count,
            seed.derive_child(repeat),
        ),
        fold_names: (1..=fold_count).map(|fold| fold.to_string()).collect(),
        purged_groupings: Vec::new(),
        is_random: true,
    };
    Ok((0..repeat_count).map(generate_partition).collect())
}

fn read_partition_column(cohort: &Cohort, name: &str) -> Result<Partition> {
    let column = cohort.metadata.find_column(name)?;
    let (name, get_sample_id) = (quote_text(name), |row: usize| &cohort.table.sample_ids[row]);
    let mut missing_rows =
        cohort.samples.iter().filter(|&&row| column.cells[row].is_none()).peekable();
    if missing_rows.peek().is_some() {
        let ids = format_truncated_list(missing_rows.map(|&row| get_sample_id(row)));
        return Err(Error::invalid(format!("{name} gives no fold for {ids}")));
    }
    let cells: Vec<&String> = cohort.samples.iter().flat_map(|&row| &column.cells[row]).collect();
    // Numeric columns sort by text length first, so that fold 2 precedes fold 10.
    let get_sort_key = |text: &str| (column.numbers.as_ref().map(|_| text.len()), text.to_owned());
    let fold_names: Vec<String> = cells
        .iter()
        .unique()
        .sorted_by_key(|cell| get_sort_key(cell))
        .map(|&cell| cell.clone())
        .collect();
    if !(2..=MAX_FITS).contains(&fold_names.len()) {
        let fold_count = fold_names.len();
        return Err(Error::invalid(format!(
            "{name} gives {fold_count} folds, not 2 to {MAX_FITS}"
        )));
    }
    let get_fold_index =
        |cell: &&String| fold_names.partition_point(|name| get_sort_key(name) < get_sort_key(cell));
    let fold_indices: Vec<usize> = cells.iter().map(get_fold_index).collect();

    let partition =
        Partition { fold_indices, fold_names, purged_groupings: Vec::new(), is_random: false };
    for grouping in cohort.groups.groupings.iter().filter(|grouping| grouping.is_binding) {
        if let Some(pair) = partition.find_split_pair(&grouping.group_ids) {
            let [first_id, second_id] = pair.map(|sample| cohort.quote_sample_id(sample));
            return Err(Error::invalid(format!(
                "`validation.fold_by` column {name} assigns samples {first_id} and {second_id} to \
                 different folds, but they share one {}; put them in one fold or, if they are \
                 unrelated, give them different values in that column",
                quote_text(grouping.column.as_deref().unwrap_or_default())
            )));
        }
    }
    Ok(partition)
}
