//! The samples, features and columns that a request selects from a data set.

use std::collections::HashSet;

use itertools::Itertools;

use super::TrainingSettings;
use super::censoring::check_censoring;
use super::groups::{GroupingInputs, Groups};
use super::outcome::Outcome;
use super::outliers::{screen_covariate, screen_outcome};
use super::variables::{TrainingVariables, Variable};
use crate::data::metadata::Metadata;
use crate::data::sample::Sample;
use crate::data::table::AbundanceTable;
use crate::data::task::Task;
use crate::data::tree::Tree;
use crate::dataset::Dataset;
use crate::engines::forest::MAX_SAMPLES;
use crate::error::{format_truncated_list, quote_text};
use crate::preprocessing::{CovariateColumn, FeatureFilter, Rarefaction, count_reads};
use crate::{Error, Notice, NoticeCode, Result};

pub(super) const MIN_SAMPLES: usize = 4;

pub(super) struct Cohort<'a> {
    pub table: &'a AbundanceTable,
    pub metadata: &'a Metadata,
    /// Row indices in `table`. The outcome, groups and folds are indexed by position in this list.
    pub samples: Vec<usize>,
    /// For each column of `table`, whether the `features` setting includes it.
    pub feature_mask: Vec<bool>,
    pub outcome: Outcome,
    pub groups: Groups,
    pub covariates: Vec<CovariateColumn>,
    pub rarefaction: Option<Rarefaction>,
}

impl<'a> Cohort<'a> {
    pub fn from_settings(
        dataset: &'a Dataset,
        settings: &TrainingSettings,
        notices: &mut Vec<Notice>,
    ) -> Result<Self> {
        let table = &dataset.table;
        let variables = TrainingVariables::from_settings(dataset, settings, notices)?;
        let outcome_column = &variables.outcome;
        let metadata = dataset.metadata.as_ref().expect("the outcome is in the metadata");
        let trees = settings
            .iter_methods()
            .map(|method| dataset.resolve_tree(method.to_learner().get_tree_requirement()));
        // All compared methods use the same samples, so the smallest tree decides which are empty.
        let trees: Vec<_> = trees.flatten_ok().try_collect()?;
        let tree = trees.iter().min_by_key(|tree| tree.node_count());
        let feature_mask = build_feature_mask(table, settings.features.as_deref(), notices)?;

        let mut sample_filter = SampleFilter::new(table, notices);
        let missing_outcome_reason = format!("no {}", quote_text(&outcome_column.name));
        sample_filter.exclude_samples(NoticeCode::MissingOutcome, &missing_outcome_reason, |i| {
            outcome_column.cells[i].is_none()
        });
        for Variable { column, .. } in &variables.covariates {
            let missing_covariate_reason = format!("no {}", quote_text(&column.name));
            sample_filter.exclude_samples(
                NoticeCode::MissingCovariate,
                &missing_covariate_reason,
                |i| column.cells[i].is_none(),
            );
        }
        let tip_labels: Option<HashSet<&str>> =
            tree.map(|tree| tree.tips().map(|tip| tree.label(tip)).collect());
        let usable_mask: Vec<bool> = (table.feature_ids.iter().zip(&feature_mask))
            .map(|(id, &is_listed)| {
                is_listed && tip_labels.as_ref().is_none_or(|tips| tips.contains(&**id))
            })
            .collect();
        let is_empty =
            |i| !table.abundances.row(i).columns.iter().any(|&j| usable_mask[j as usize]);
        sample_filter.exclude_samples(
            NoticeCode::EmptySamples,
            "no reads on a usable feature",
            is_empty,
        );
        sample_filter.exclude_low_depth(settings.min_depth.max(settings.rarefy_to))?;
        if settings.task != Some(Task::Classification) {
            screen_outcome(&mut sample_filter, outcome_column, settings.outliers)?;
        }
        for Variable { column, .. } in &variables.covariates {
            screen_covariate(&mut sample_filter, column, settings.outliers)?;
        }
        let samples = sample_filter.finish("training")?;
        let outcome = Outcome::from_column(outcome_column, &samples, settings.task, notices)?;
        if settings.task.is_none() && outcome.target.task() == Task::Regression {
            check_censoring(metadata, outcome_column, &samples)?;
        }
        let covariates =
            variables.covariates.into_iter().map(Variable::into_covariate).try_collect()?;

        let grouping_inputs = GroupingInputs {
            table,
            metadata,
            samples: &samples,
            outcome: outcome_column,
            target: &outcome.target,
            group_by: &settings.group_by,
            validation: settings.validation.as_ref(),
            predictor_names: settings.covariates.iter().chain(&settings.confounders).collect(),
        };
        Ok(Self {
            table,
            metadata,
            feature_mask,
            groups: Groups::find(&grouping_inputs, notices)?,
            outcome,
            covariates,
            rarefaction: settings.rarefy_to.map(|depth| Rarefaction { depth, seed: settings.seed }),
            samples,
        })
    }

    pub fn quote_sample_id(&self, sample_index: usize) -> String {
        quote_text(&self.table.sample_ids[self.samples[sample_index]])
    }

    /// Returns the sample at `sample_index` in the form of a prediction input.
    pub fn get_sample(&self, sample_index: usize) -> Sample<'_> {
        let row = self.samples[sample_index];
        let covariate_columns = self.covariates.iter();
        let covariates = covariate_columns
            .filter_map(|column| Some((column.name.as_str(), column.values[row].clone()?)));
        Sample { covariates: covariates.collect(), ..Sample::from_table(self.table, None, row) }
    }

    /// `tree` restricts the features to its tips.
    pub fn build_feature_filter<'f>(
        &'f self,
        settings: &TrainingSettings,
        tree: Option<&'f Tree>,
    ) -> FeatureFilter<'f> {
        FeatureFilter {
            eligible_mask: &self.feature_mask,
            tree,
            min_mean_abundance: settings.min_mean_abundance,
        }
    }
}

/// Tracks the rows that remain in the cohort, and records a notice for every exclusion.
pub(super) struct SampleFilter<'a> {
    table: &'a AbundanceTable,
    rows: Vec<usize>,
    reasons: Vec<String>,
    notices: &'a mut Vec<Notice>,
}

impl<'a> SampleFilter<'a> {
    pub fn new(table: &'a AbundanceTable, notices: &'a mut Vec<Notice>) -> Self {
        Self { table, rows: (0..table.sample_ids.len()).collect(), reasons: Vec::new(), notices }
    }

    /// The remaining rows, in ascending order.
    pub fn rows(&self) -> &[usize] {
        &self.rows
    }

    pub fn get_sample_id(&self, row: usize) -> &str {
        &self.table.sample_ids[row]
    }

    pub fn add_notice(&mut self, notice: Notice) {
        self.notices.push(notice);
    }

    pub fn exclude_samples(
        &mut self,
        code: NoticeCode,
        reason: &str,
        should_exclude: impl Fn(usize) -> bool,
    ) {
        let excluded_rows: Vec<usize> =
            self.rows.extract_if(.., |row| should_exclude(*row)).collect();
        let ids = excluded_rows.iter().map(|&row| &self.table.sample_ids[row]);
        let description = format!("samples left out for having {reason}");
        if let Some(notice) = Notice::from_items(code, &description, ids) {
            self.reasons.push(format!("; {} have {reason}", excluded_rows.len()));
            self.notices.push(notice);
        }
    }

    fn exclude_low_depth(&mut self, min_depth: Option<u64>) -> Result<()> {
        let (table, Some(min_depth)) = (self.table, min_depth) else { return Ok(()) };
        let get_depth = |row: usize| count_reads(table.abundances.row(row).values.iter().copied());
        if let Some(&row) = self.rows.iter().find(|&&row| get_depth(row).is_none()) {
            return Err(Error::invalid(format!(
                "`min_depth` and `rarefy_to` need read counts, but sample {} holds fractions",
                quote_text(&table.sample_ids[row])
            )));
        }
        let reason = format!("fewer than {min_depth} reads");
        self.exclude_samples(NoticeCode::ShallowSamples, &reason, |row| {
            get_depth(row) < Some(min_depth)
        });
        Ok(())
    }

    pub fn finish(self, operation: &str) -> Result<Vec<usize>> {
        match self.rows.len() {
            sample_count @ ..MIN_SAMPLES => Err(Error::invalid(format!(
                "{operation} needs at least {MIN_SAMPLES} samples, and {sample_count} are usable{}",
                self.reasons.concat()
            ))),
            ..=MAX_SAMPLES => Ok(self.rows),
            sample_count => Err(Error::limit(format!(
                "{operation} takes at most {MAX_SAMPLES} samples, not {sample_count}"
            ))),
        }
    }
}

fn build_feature_mask(
    table: &AbundanceTable,
    features: Option<&[String]>,
    notices: &mut Vec<Notice>,
) -> Result<Vec<bool>> {
    let Some(features) = features else { return Ok(vec![true; table.feature_ids.len()]) };
    let mut missing_ids: HashSet<&String> = features.iter().collect();
    let feature_mask: Vec<bool> =
        table.feature_ids.iter().map(|id| missing_ids.remove(id)).collect();
    if !feature_mask.contains(&true) {
        let table_ids = format_truncated_list(&table.feature_ids);
        return Err(Error::invalid(format!(
            "none of `features` is in the table, which has {table_ids}"
        )));
    }
    let description = "listed features that the table lacks";
    let ids = missing_ids.into_iter().sorted();
    notices.extend(Notice::from_items(NoticeCode::FeaturesNotInTable, description, ids));
    Ok(feature_mask)
}
