//! Finds the metadata columns that identify subjects, by name or from the profiles.

use std::cmp::Reverse;

use itertools::Itertools;
use rand::seq::SliceRandom;
use rayon::prelude::*;

use super::disjoint_sets::{group_by_key, merge_groups};
use super::neighbours::SketchedProfiles;
use super::resemblance::{ControlKey, Resemblance};
use crate::data::metadata::Column;
use crate::numeric::random::Seed;
use crate::numeric::statistics::compute_upper_median;

/// Column name prefixes that denote a subject when followed by one of `ID_SUFFIXES`.
const SUBJECT_WORDS: [&str; 13] = [
    "hostsubject",
    "subject",
    "patient",
    "participant",
    "individual",
    "person",
    "donor",
    "volunteer",
    "infant",
    "mouse",
    "animal",
    "subj",
    "studysubject",
];
const ID_SUFFIXES: [&str; 7] = ["", "id", "identifier", "no", "number", "code", "name"];
/// Final words of the names of sites and measurements. The profiles cannot distinguish many small
/// sites from subjects, or an age that few subjects share from an id.
const NON_SUBJECT_WORDS: [&str; 12] = [
    "age", "bmi", "years", "months", "weeks", "days", "site", "study", "center", "centre",
    "country", "fold",
];
/// Two groups in each of five folds.
const MIN_LEVEL_COUNT: usize = 10;
/// A level is small if it has no more samples than the column has levels. From
/// `MIN_TIME_SERIES_COUNT` levels, it may be as long as a weekly series of one year.
const MAX_TIME_SERIES_LENGTH: usize = 52;
const MIN_TIME_SERIES_COUNT: usize = 20;

pub(super) fn has_subject_name(column: &Column) -> bool {
    let name = column.name.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    let mut suffixes = SUBJECT_WORDS.iter().filter_map(|word| name.strip_prefix(word));
    suffixes.any(|suffix| ID_SUFFIXES.contains(&suffix))
}

/// A column's values for the samples of a cohort.
pub(super) struct Levels<'a> {
    pub column: &'a Column,
    /// The rank of each sample's value among the distinct values.
    pub ranks: Vec<Option<usize>>,
    level_count: usize,
}

impl<'a> Levels<'a> {
    /// Values are compared case-insensitively (`P01` equals `p01`): merging two subjects is
    /// harmless, whereas splitting one causes data leakage.
    pub fn new(column: &'a Column, rows: &[usize]) -> Self {
        let first_samples = group_by_key(rows.iter().map(|&row| column.cells[row].as_deref()));
        let get_number = |sample: usize| {
            column.numbers.as_ref().and_then(|numbers| numbers[rows[sample]]).unwrap_or(0.0)
        };
        let distinct_values = (0..rows.len())
            .filter(|&sample| first_samples[sample] == sample)
            .filter_map(|sample| {
                Some((sample, column.cells[rows[sample]].as_ref()?.to_lowercase()))
            })
            .sorted_by(|(a, a_text), (b, b_text)| {
                get_number(*a).total_cmp(&get_number(*b)).then_with(|| a_text.cmp(b_text))
            })
            .collect_vec();
        let mut ranks = vec![None; rows.len()];
        let mut level_count = 0;
        for spellings in distinct_values.chunk_by(|(_, a_text), (_, b_text)| a_text == b_text) {
            spellings.iter().for_each(|&(sample, _)| ranks[sample] = Some(level_count));
            level_count += 1;
        }
        Self { column, ranks: first_samples.iter().map(|&i| ranks[i]).collect(), level_count }
    }

    pub fn to_group_ids(&self) -> Vec<usize> {
        group_by_key(self.ranks.iter().copied())
    }

    pub fn has_repeats(&self) -> bool {
        self.ranks.iter().flatten().count() > self.level_count
    }

    fn has_many_small_levels(&self) -> bool {
        let mut sizes = vec![0; self.level_count];
        self.ranks.iter().flatten().for_each(|&rank| sizes[rank] += 1);
        let sample_sizes = self.ranks.iter().flatten().map(|&rank| f64::from(sizes[rank]));
        let max_size = match self.level_count {
            ..MIN_TIME_SERIES_COUNT => self.level_count,
            _ => self.level_count.max(MAX_TIME_SERIES_LENGTH),
        };
        self.level_count >= MIN_LEVEL_COUNT
            && self.has_repeats()
            && compute_upper_median(sample_sizes).is_some_and(|size| size <= max_size as f64)
    }
}

/// Tests columns against the profiles of a cohort.
pub(super) struct SubjectDetector<'a> {
    profiles: &'a SketchedProfiles<'a>,
    /// Each sample's `fold_by` value as a group id; all equal without `fold_by`.
    fold_ids: &'a [usize],
    /// Row order must not decide which samples of a level are paired.
    shuffled_samples: Vec<usize>,
}

impl<'a> SubjectDetector<'a> {
    pub fn new(profiles: &'a SketchedProfiles<'a>, fold_ids: &'a [usize]) -> Self {
        let mut shuffled_samples = (0..fold_ids.len()).collect_vec();
        shuffled_samples.shuffle(&mut Seed(0).to_rng());
        Self { profiles, fold_ids, shuffled_samples }
    }

    /// Returns the `columns` with many small levels whose samples resemble each other, not counting
    /// samples that share a group in `subject_ids` or in an earlier result.
    /// Columns with more levels come first, so that a subject's id explains the resemblance within
    /// a variable that is constant for each subject.
    pub fn detect_columns<'c>(
        &self,
        columns: &[&'c Column],
        rows: &[usize],
        mut subject_ids: Vec<usize>,
    ) -> Vec<Levels<'c>> {
        let measure_column = |&column: &&'c Column| {
            let levels = (!is_measurement_or_site(column)).then(|| Levels::new(column, rows));
            let levels = levels.filter(Levels::has_many_small_levels)?;
            let resemblance = self.measure_within_levels(&levels, &subject_ids);
            Some(resemblance.is_significant(1).then_some(levels))
        };
        let results: Vec<Option<Levels>> = columns.par_iter().filter_map(measure_column).collect();
        let test_count = results.len();
        let mut candidates = results.into_iter().flatten().collect_vec();
        candidates
            .sort_by_key(|levels| (Reverse(levels.level_count), levels.column.numbers.is_some()));
        candidates.retain(|levels| {
            let resemblance = self.measure_within_levels(levels, &subject_ids);
            let is_subject = resemblance.is_significant(test_count);
            if is_subject {
                subject_ids = merge_groups(&subject_ids, &levels.to_group_ids());
            }
            is_subject
        });
        candidates
    }

    /// Measures the resemblance of samples that have the same level but different folds.
    pub fn measure_across_folds(&self, levels: &Levels) -> Resemblance {
        let pairs = self.iter_pairs(levels).filter(|&[a, b]| self.fold_ids[a] != self.fold_ids[b]);
        self.measure_pairs(levels, &pairs.collect_vec(), |sample| self.fold_ids[sample])
    }

    fn measure_within_levels(&self, levels: &Levels, subject_ids: &[usize]) -> Resemblance {
        let pairs = self
            .iter_pairs(levels)
            .filter(|&[a, b]| subject_ids[a] != subject_ids[b])
            // Several pairs from the same two subjects are not independent.
            .unique_by(|&[a, b]| {
                [subject_ids[a].min(subject_ids[b]), subject_ids[a].max(subject_ids[b])]
            });
        self.measure_pairs(levels, &pairs.collect_vec(), |_| 0)
    }

    /// Pairs consecutive samples of each level. Samples of one fold are consecutive, because merged
    /// studies may use the same id for different subjects.
    fn iter_pairs(&self, levels: &Levels) -> impl Iterator<Item = [usize; 2]> {
        self.iter_samples(levels)
            .sorted_by_key(|&sample| (levels.ranks[sample], self.fold_ids[sample]))
            .tuple_windows()
            .filter(|&(a, b)| levels.ranks[a] == levels.ranks[b])
            .map(<[usize; 2]>::from)
    }

    fn iter_samples(&self, levels: &Levels) -> impl Iterator<Item = usize> {
        self.shuffled_samples.iter().copied().filter(|&sample| levels.ranks[sample].is_some())
    }

    fn measure_pairs(
        &self,
        levels: &Levels,
        pairs: &[[usize; 2]],
        get_stratum: impl Fn(usize) -> usize,
    ) -> Resemblance {
        let get_key = |sample: usize| ControlKey {
            stratum: get_stratum(sample),
            level: levels.ranks[sample].unwrap_or_default(),
        };
        let controls = self.iter_samples(levels).sorted_by_key(|&i| get_key(i)).collect_vec();
        Resemblance::measure(pairs, &controls, get_key, |a, b| {
            self.profiles.compute_distance(a, b).into()
        })
    }
}

fn is_measurement_or_site(column: &Column) -> bool {
    let name = column.name.to_lowercase();
    let last_word = name.rsplit(|c: char| !c.is_alphanumeric()).find(|word| !word.is_empty());
    last_word.is_some_and(|word| NON_SUBJECT_WORDS.contains(&word))
        || column.numbers.iter().flatten().flatten().any(|number| number.fract() != 0.0)
}
