//! Finds the samples of an external data set that a model was trained on.

use foldhash::HashMap;
use itertools::Itertools;
use rayon::prelude::*;

use super::TrainingSettings;
use super::cohort::{Cohort, SampleFilter};
use super::duplicates::find_duplicates;
use super::neighbours::SketchedProfiles;
use super::resemblance::{ControlKey, Resemblance};
use crate::data::metadata::Column;
use crate::data::table::{AbundanceTable, sum_by_feature};
use crate::dataset::Dataset;
use crate::error::format_truncated_list;
use crate::model::Model;
use crate::numeric::sparse::SparseRows;
use crate::{Notice, NoticeCode, Result};

/// Distinct samples with fewer features often have equal sketches.
const MIN_SKETCHED_FEATURES: usize = 5;

/// The samples that a model was trained on.
pub struct TrainingSamples {
    table: AbundanceTable,
    /// Aligned to `table`.
    outcomes: Vec<OutcomeValue>,
}

struct OutcomeValue {
    lowercase_text: Option<String>,
    number: Option<f64>,
}

impl TrainingSamples {
    /// `dataset` and `settings` are those of the model's training job.
    pub fn new(dataset: &Dataset, settings: &TrainingSettings) -> Result<Self> {
        let column = dataset.get_outcome_column(&settings.outcome)?;
        // An earlier release may have accepted settings that this one rejects.
        let rows = Cohort::from_settings(dataset, settings, &mut Vec::new()).map_or_else(
            |_| column.cells.iter().positions(Option::is_some).collect(),
            |cohort| cohort.samples,
        );
        Ok(Self {
            table: dataset.table.select_samples(&rows),
            outcomes: rows.iter().map(|&row| OutcomeValue::new(column, row)).collect(),
        })
    }

    /// Approximate peak memory of the search for these samples, mostly their entries and sketches.
    pub fn estimate_memory_bytes(&self) -> u64 {
        (12 * self.table.abundances.entry_count() + 1000 * self.outcomes.len()) as u64
    }

    /// Returns the profiles in `rows` of `table`, with this table's feature indices. Other features
    /// get higher indices.
    fn align_features(&self, table: &AbundanceTable, rows: &[usize]) -> SparseRows {
        let mut indices: HashMap<&String, u32> = self.table.feature_ids.iter().zip(0..).collect();
        let get_index = |id| {
            let next_index = indices.len() as u32;
            *indices.entry(id).or_insert(next_index)
        };
        let new_indices = table.feature_ids.iter().map(get_index).collect_vec();
        let align_row = |&row: &usize| {
            let entries = table.abundances.row(row).entries();
            sum_by_feature(entries.map(|(j, value)| (new_indices[j as usize], value)).collect())
        };
        SparseRows::from_rows(indices.len(), rows.iter().map(align_row))
    }
}

impl OutcomeValue {
    fn new(column: &Column, row: usize) -> Self {
        Self {
            lowercase_text: column.cells[row].as_ref().map(|text| text.to_lowercase()),
            number: column.numbers.as_ref().and_then(|numbers| numbers[row]),
        }
    }

    fn compute_distance(&self, other: &Self) -> f64 {
        match self.number.zip(other.number) {
            Some((number, other_number)) => (number - other_number).abs(),
            None => f64::from(self.lowercase_text != other.lowercase_text),
        }
    }
}

pub(super) struct SeenSampleSearch<'a> {
    pub model: &'a Model,
    pub dataset: &'a Dataset,
    pub outcome: &'a Column,
    /// The rows of `dataset` to check, in ascending order.
    pub rows: &'a [usize],
    pub training_samples: Option<&'a TrainingSamples>,
    pub match_sample_ids: Option<bool>,
}

/// Rows of the external data set. A row with both kinds of match is only in `by_profile`.
pub(super) struct SeenSamples {
    by_profile: Vec<usize>,
    by_id: Vec<usize>,
}

impl SeenSampleSearch<'_> {
    pub fn run(&self, notices: &mut Vec<Notice>) -> SeenSamples {
        let has_training_sketch = |&row: &usize| {
            let sample = self.model.preprocessor.transform(&self.dataset.get_uploaded_sample(row));
            sample.abundances().columns.len() >= MIN_SKETCHED_FEATURES
                && self.model.is_training_sample(&sample)
        };
        let mut profile_mask: Vec<bool> = self.rows.par_iter().map(has_training_sketch).collect();
        let mut id_matches = Vec::new();
        if let Some(training) = self.training_samples {
            // The training samples come first, so they are the ids of the groups that they are in.
            let training_count = training.outcomes.len();
            let aligned = training.align_features(&self.dataset.table, self.rows);
            let rows = training.table.abundances.rows().chain(aligned.rows());
            let profiles = SketchedProfiles::new(rows.collect());
            let group_ids = find_duplicates(&profiles);
            for (is_seen, &group_id) in profile_mask.iter_mut().zip(&group_ids[training_count..]) {
                *is_seen |= group_id < training_count;
            }
            id_matches = self.match_ids(training, &profiles, &profile_mask, notices);
        }
        SeenSamples {
            by_profile: profile_mask.iter().positions(|&x| x).map(|i| self.rows[i]).collect(),
            by_id: id_matches
                .into_iter()
                .filter(|&i| !profile_mask[i])
                .map(|i| self.rows[i])
                .collect(),
        }
    }

    /// Returns the indices in `rows` of the samples with a training sample's id, unless the ids are
    /// shown to be a coincidence. `profiles` holds the training samples, followed by `rows`.
    fn match_ids(
        &self,
        training: &TrainingSamples,
        profiles: &SketchedProfiles,
        profile_mask: &[bool],
        notices: &mut Vec<Notice>,
    ) -> Vec<usize> {
        if self.match_sample_ids == Some(false) {
            return Vec::new();
        }
        let training_count = training.outcomes.len();
        let training_indices: HashMap<&String, usize> =
            training.table.sample_ids.iter().zip(0..).collect();
        let get_id = |index: usize| &self.dataset.table.sample_ids[self.rows[index]];
        let pairs = (0..self.rows.len())
            .filter_map(|index| Some([index, *training_indices.get(get_id(index))?]))
            .collect_vec();
        let controls = (0..training_count).collect_vec();
        let get_key = |level: usize| ControlKey { stratum: 0, level };
        let of_profiles = Resemblance::measure(&pairs, &controls, get_key, |index, other| {
            profiles.compute_distance(training_count + index, other).into()
        });
        let of_outcomes = Resemblance::measure(&pairs, &controls, get_key, |index, other| {
            OutcomeValue::new(self.outcome, self.rows[index])
                .compute_distance(&training.outcomes[other])
        });
        let indices = pairs.iter().map(|&[index, _]| index);
        if self.match_sample_ids.is_some()
            || !of_profiles.is_absent()
            || of_outcomes.is_significant(1)
        {
            return indices.collect();
        }
        let kept_ids = indices.filter(|&index| !profile_mask[index]).map(get_id).collect_vec();
        if !kept_ids.is_empty() {
            let message = format!(
                "{} samples have the id of a training sample ({}), but their profiles and outcomes \
                 agree with it no more than by chance, so they are scored as new samples; \
                 `match_sample_ids: true` excludes them",
                kept_ids.len(),
                format_truncated_list(&kept_ids)
            );
            notices.push(Notice::new(NoticeCode::IdsReused, message).with_items(kept_ids));
        }
        Vec::new()
    }
}

impl SeenSamples {
    pub fn count_samples(&self) -> usize {
        self.by_profile.len() + self.by_id.len()
    }

    pub fn exclude_from(&self, sample_filter: &mut SampleFilter) {
        for (rows, reason) in [
            (&self.by_profile, "the profile of a training sample"),
            (&self.by_id, "the id of a training sample (`match_sample_ids: false` keeps them)"),
        ] {
            let is_seen = |row| rows.binary_search(&row).is_ok();
            sample_filter.exclude_samples(NoticeCode::SeenInTraining, reason, is_seen);
        }
    }
}
