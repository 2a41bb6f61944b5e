//! Groups of samples that every train/test split must keep together: the union of the `group_by`
//! column, duplicate profiles and subject columns.

use itertools::Itertools;

use super::disjoint_sets::{group_by_key, list_members, merge_groups};
use super::duplicates::find_duplicates;
use super::neighbours::SketchedProfiles;
use super::settings::{DEFAULT_FOLD_COUNT, Validation};
use super::subject_columns::{Levels, SubjectDetector, has_subject_name};
use crate::data::metadata::{Column, Metadata};
use crate::data::table::AbundanceTable;
use crate::data::target::Target;
use crate::error::{format_truncated_list, quote_text};
use crate::numeric::statistics::compute_upper_median;
use crate::{Notice, NoticeCode, Result};

pub(super) struct GroupingInputs<'a> {
    pub table: &'a AbundanceTable,
    pub metadata: &'a Metadata,
    /// Row indices in `table`.
    pub samples: &'a [usize],
    pub outcome: &'a Column,
    pub target: &'a Target,
    pub group_by: &'a Option<Option<String>>,
    pub validation: Option<&'a Validation>,
    /// Columns that the request uses as predictors. Only their names can mark them as subject ids.
    pub predictor_names: Vec<&'a String>,
}

#[derive(Default)]
pub(super) struct Groups {
    /// The column's name; several are joined by commas.
    pub column: Option<String>,
    /// For each cohort sample, the index of the first sample in its group.
    pub group_ids: Vec<usize>,
    /// In decreasing order of certainty. Includes those that `group_ids` omits.
    pub groupings: Vec<Grouping>,
}

/// One source of evidence that samples are not independent.
pub(super) struct Grouping {
    /// `None` for duplicate profiles.
    pub column: Option<String>,
    pub group_ids: Vec<usize>,
    /// Whether a `fold_by` column that splits one of its groups is an error.
    pub is_binding: bool,
}

impl Grouping {
    /// Returns a plural noun phrase for messages.
    pub fn describe_samples(&self) -> String {
        match &self.column {
            Some(name) => format!("samples with the same {}", quote_text(name)),
            None => "duplicate samples".into(),
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum ColumnRole {
    /// The `group_by` column.
    Explicit,
    /// A column with a subject's name, in the absence of `group_by`.
    Default,
    /// Any other subject column. It never causes an error.
    Additional,
}

impl Groups {
    pub fn find(inputs: &GroupingInputs, notices: &mut Vec<Notice>) -> Result<Self> {
        let &GroupingInputs { table, metadata, samples, group_by, .. } = inputs;
        let find_column = |name: &String| metadata.find_column(name);
        let explicit_column = group_by.iter().flatten().next().map(find_column).transpose()?;
        let fold_by = inputs.validation.and_then(|validation| validation.fold_by.as_ref());
        let fold_column = fold_by.map(find_column).transpose()?;
        let get_fold = |&row: &usize| Some(fold_column.map(|column| &column.cells[row]));
        let fold_ids = group_by_key(samples.iter().map(get_fold));
        let rows = samples.iter().map(|&row| table.abundances.row(row));
        let profiles = SketchedProfiles::new(rows.collect());
        let mut builder = GroupsBuilder {
            inputs,
            detector: SubjectDetector::new(&profiles, &fold_ids),
            fold_ids: &fold_ids,
            columns: Vec::new(),
            group_ids: (0..samples.len()).collect(),
            groupings: Vec::new(),
            notices,
        };

        let is_searched = |column: &&Column| {
            *group_by != Some(None)
                && column.name != inputs.outcome.name
                && explicit_column.is_none_or(|explicit| explicit.name != column.name)
        };
        let (named_columns, mut other_columns): (Vec<_>, Vec<_>) = metadata
            .columns
            .iter()
            .filter(is_searched)
            .partition(|column| has_subject_name(column));
        let named_levels = named_columns.into_iter().map(|column| Levels::new(column, samples));
        let mut named_levels = named_levels.filter(Levels::has_repeats).collect_vec();
        if let Some(column) = explicit_column {
            builder.add_column(Levels::new(column, samples), ColumnRole::Explicit);
        }
        let explicit_ids = builder.group_ids.clone();
        if explicit_column.is_none() {
            named_levels
                .drain(..)
                .for_each(|levels| builder.add_column(levels, ColumnRole::Default));
        }
        builder.add_duplicates(find_duplicates(&profiles));
        let found_groupings = builder.groupings.iter().skip(explicit_column.iter().len());
        let subject_ids = found_groupings
            .map(|grouping| grouping.group_ids.clone())
            .chain(named_levels.iter().map(Levels::to_group_ids))
            .fold((0..samples.len()).collect_vec(), |ids, other| merge_groups(&ids, &other));
        other_columns.retain(|column| {
            let mut names = inputs.predictor_names.iter().copied().chain(fold_by);
            !names.any(|name| name.eq_ignore_ascii_case(&column.name))
        });
        // The `group_by` column may identify subjects or batches, so it is tested like any other.
        other_columns.extend(explicit_column);
        let detected_levels = builder.detector.detect_columns(&other_columns, samples, subject_ids);
        let is_new = |levels: &Levels| {
            explicit_column.is_none_or(|explicit| explicit.name != levels.column.name)
                && merge_groups(&explicit_ids, &levels.to_group_ids()) != explicit_ids
        };
        for levels in named_levels.into_iter().chain(detected_levels).filter(is_new) {
            builder.add_column(levels, ColumnRole::Additional);
        }
        Ok(builder.finish(explicit_column.iter().len()))
    }
}

struct GroupsBuilder<'a> {
    inputs: &'a GroupingInputs<'a>,
    detector: SubjectDetector<'a>,
    fold_ids: &'a [usize],
    /// The columns that `group_ids` includes.
    columns: Vec<&'a Column>,
    group_ids: Vec<usize>,
    groupings: Vec<Grouping>,
    notices: &'a mut Vec<Notice>,
}

impl<'a> GroupsBuilder<'a> {
    fn add_column(&mut self, levels: Levels<'a>, role: ColumnRole) {
        let name = &levels.column.name;
        let across_folds = self.detector.measure_across_folds(&levels);
        let mut group_ids = levels.to_group_ids();
        if across_folds.is_absent() {
            group_ids = group_by_key(group_ids.iter().zip(self.fold_ids).map(Some));
            let message = format!(
                "values of {} recur in different `fold_by` folds, but those samples do not resemble \
                 each other; they are taken as different subjects, as in merged studies that \
                 number their subjects independently",
                quote_text(name)
            );
            self.notices.push(Notice::new(NoticeCode::IdsReused, message));
        }
        if role != ColumnRole::Explicit && group_ids.iter().all_unique() {
            return;
        }
        let is_binding = match role {
            ColumnRole::Explicit => true,
            ColumnRole::Default => across_folds.is_significant(1),
            ColumnRole::Additional => false,
        };
        let grouping = Grouping { column: Some(name.clone()), group_ids, is_binding };
        if self.add_grouping(grouping, role != ColumnRole::Additional) {
            self.columns.push(levels.column);
        }
    }

    fn add_duplicates(&mut self, group_ids: Vec<usize>) {
        let GroupingInputs { table, samples, .. } = self.inputs;
        let format_set =
            |set: Vec<usize>| set.iter().map(|&i| &table.sample_ids[samples[i]]).join(" = ");
        let sets = list_members(&group_ids).into_iter().filter(|set| set.len() > 1);
        let Some(notice) = Notice::from_items(
            NoticeCode::DuplicateSamples,
            "sets of copies or technical replicates, whose profiles agree within sampling noise and \
             which each count as one group",
            sets.map(format_set),
        ) else {
            return;
        };
        self.notices.push(notice);
        self.add_grouping(Grouping { column: None, group_ids, is_binding: false }, false);
    }

    /// Returns whether `grouping` was merged into `group_ids`.
    fn add_grouping(&mut self, grouping: Grouping, is_required: bool) -> bool {
        let merged_ids = merge_groups(&self.group_ids, &grouping.group_ids);
        let is_merged = is_required || self.can_split(&merged_ids);
        if is_merged {
            self.group_ids = merged_ids;
        } else {
            let message = format!(
                "{} are not kept together in inner folds or confidence intervals, because the groups \
                 would be too few or too unequal to split: {} in total",
                grouping.describe_samples(),
                merged_ids.iter().unique().count()
            );
            self.notices.push(Notice::new(NoticeCode::GroupingNotApplied, message));
        }
        self.groupings.push(grouping);
        is_merged
    }

    /// Whether `merged_ids` meets each requirement of cross-validation that `group_ids` meets: a
    /// group for every fold, no group with most samples, and two groups for every class.
    fn can_split(&self, merged_ids: &[usize]) -> bool {
        let GroupingInputs { target, validation, .. } = self.inputs;
        let fold_count = validation.and_then(|validation| validation.folds);
        let fold_count = fold_count.unwrap_or(0).max(DEFAULT_FOLD_COUNT);
        let labels = match target {
            Target::Classes { labels, .. } => labels.iter().copied().map(Some).collect_vec(),
            // A nearly constant outcome varies only through the samples that are off its median.
            Target::Values(values) | Target::Counts(values) => {
                let median = compute_upper_median(values.iter().copied());
                values.iter().map(|&value| (Some(value) != median).then_some(0)).collect()
            }
        };
        let measure_capacity = |group_ids: &[usize]| {
            let members = list_members(group_ids);
            let max_size = members.iter().map(Vec::len).max().unwrap_or(0);
            let group_counts =
                labels.iter().zip(group_ids).unique().filter_map(|(&label, _)| label).counts();
            [
                members.len().min(fold_count),
                (group_ids.len() - max_size).min(group_ids.len() / 2),
                group_counts.values().filter(|&&group_count| group_count > 1).count(),
            ]
        };
        measure_capacity(merged_ids) == measure_capacity(&self.group_ids)
    }

    /// The first `explicit_count` columns come from `group_by`.
    fn finish(self, explicit_count: usize) -> Groups {
        let Self { inputs, columns, group_ids, groupings, notices, .. } = self;
        if columns.is_empty() {
            return Groups { column: None, group_ids, groupings };
        }
        let names = columns.iter().map(|column| &column.name).collect_vec();
        if names.len() > explicit_count {
            let message = format!(
                "subjects recur in {}, so every split keeps their samples together; \
                 `group_by: null` disables the detection of such columns",
                format_truncated_list(&names[explicit_count..])
            );
            let notice = Notice::new(NoticeCode::GroupedBySubject, message);
            notices.push(notice.with_items(&names[explicit_count..]));
        }
        let is_missing = |&&row: &&usize| columns.iter().all(|column| column.cells[row].is_none());
        let missing_rows = inputs.samples.iter().filter(is_missing);
        if let missing_count @ 1.. = missing_rows.clone().count() {
            let names = format_truncated_list(&names);
            let message =
                format!("samples with no {names}, each a group of its own: {missing_count}");
            let ids = missing_rows.map(|&row| &inputs.table.sample_ids[row]);
            notices.push(Notice::new(NoticeCode::MissingGroups, message).with_items(ids));
        }
        Groups { column: Some(names.iter().join(", ")), group_ids, groupings }
    }
}
