//! Detects a batch of samples from which important features were removed.
//!
//! An absent feature counts as 0, so one sample cannot show that a feature was filtered out or
//! renamed. Many samples can: a feature that is prevalent in training should occur in some.

use std::hash::{BuildHasher, Hasher};

use foldhash::HashSet;
use foldhash::fast::FixedState;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{Model, ScoredSample, find_top_indices};
use crate::data::target::{Target, argmax};
use crate::data::taxon::strip_taxid;
use crate::error::format_truncated_list;
use crate::numeric::sparse::{SparseRow, SparseRows};
use crate::numeric::statistics::compute_median;
use crate::{Error, Notice, NoticeCode, Result};

/// The number of most important features that are markers, as in a report's `importance`.
const MAX_MARKERS: usize = 100;
/// A tenth of the features are leading markers, and in a small table up to this many, since
/// importances are too noisy to rank a few true markers first.
const MIN_LEADING_MARKERS: usize = 10;
/// Smaller batches are not checked: they often come from one subject or one class.
const MIN_SAMPLE_COUNT: usize = 10;
/// An absence is unexpected if training samples would show it with less than this probability.
const MAX_UNEXPECTED_PROBABILITY: f64 = 0.01;
/// Unexpected absences get a notice from this share of importance: about that of one leading
/// marker in public cohorts.
const MIN_NOTICE_SHARE: f64 = 0.03;
/// Absences are refused below this probability. It is empirical: the lowest value for 64 held-out
/// studies and folds of public cohorts was 10⁻⁶.
const MAX_REFUSAL_PROBABILITY: f64 = 1e-7;
/// A batch may hold only one class, so a refusal also requires this many expected occurrences of
/// the absent markers at their lowest prevalence in any class. None then has probability e⁻¹⁰.
const MIN_EXPECTED_OCCURRENCES: f64 = 10.0;
/// Candidates for the concentration of the beta distribution of a feature's prevalence between
/// sites. Public studies have 2 to 32.
const CONCENTRATIONS: [f64; 8] = [0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0, 32.0];
/// Divided by the concentration, the probability that a site cannot detect a feature of any
/// prevalence, as with other primers. It is empirical.
const DROPOUT_RATE: f64 = 0.01;
/// Relative abundances depend on the sample's total, so a few distinguish samples.
const FINGERPRINT_VALUE_COUNT: usize = 8;

/// The default has no markers, and so accepts every batch.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct MarkerStatistics {
    /// Indexed by feature.
    prevalences: Vec<Prevalence>,
    /// In descending order of importance.
    pub(super) markers: Vec<Marker>,
}

/// The fraction of the training samples in which a feature occurs.
#[derive(Serialize, Deserialize)]
struct Prevalence {
    overall: f32,
    /// The minimum over the classes or, for a numeric outcome, over its lower and upper half.
    min_by_class: f32,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Marker {
    pub feature: usize,
    pub importance: f64,
}

impl MarkerStatistics {
    /// The result has no markers until [`Self::set_importances`] is called.
    pub fn fit(abundances: &SparseRows, target: &Target) -> Self {
        let labels = match target {
            Target::Classes { labels, .. } => labels.clone(),
            Target::Values(values) | Target::Counts(values) => {
                let median = compute_median(values.iter().copied()).unwrap_or(0.0);
                values.iter().map(|&value| usize::from(value > median)).collect()
            }
        };
        let class_count = labels.iter().max().map_or(0, |label| label + 1);
        let count_by_class = |rows: &[u32]| {
            let mut counts = vec![0u32; class_count];
            rows.iter().for_each(|&row| counts[labels[row as usize]] += 1);
            counts
        };
        let class_sizes = count_by_class(&(0..labels.len() as u32).collect_vec());
        let compute_prevalence = |SparseRow { columns: rows, .. }: SparseRow| Prevalence {
            overall: rows.len() as f32 / labels.len() as f32,
            min_by_class: (count_by_class(rows).into_iter().zip(&class_sizes))
                .filter(|&(_, &class_size)| class_size > 0)
                .map(|(count, &class_size)| count as f32 / class_size as f32)
                .fold(1.0, f32::min),
        };
        let prevalences = abundances.transpose().rows().map(compute_prevalence).collect();
        Self { prevalences, markers: Vec::new() }
    }

    /// `importances` is indexed by feature.
    pub fn set_importances(&mut self, importances: &[f64]) {
        let to_marker = |feature| Marker { feature, importance: importances[feature] };
        self.markers = find_top_indices(importances, MAX_MARKERS).map(to_marker).collect();
    }

    pub fn is_valid(&self, feature_count: usize) -> bool {
        [0, feature_count].contains(&self.prevalences.len())
            && self.markers.iter().all(|marker| marker.feature < self.prevalences.len())
    }

    /// Returns the markers that are expected in `sample_count` samples.
    fn list_expected_markers(&self, sample_count: usize) -> Vec<&Marker> {
        let is_expected = |marker: &&Marker| {
            let prevalence = f64::from(self.prevalences[marker.feature].overall);
            (1.0 - prevalence).powf(sample_count as f64) < MAX_UNEXPECTED_PROBABILITY
        };
        self.markers.iter().filter(is_expected).collect()
    }

    /// Estimates by maximum likelihood how closely the batch follows the training prevalences. The
    /// leading markers are excluded, because their absence is what is tested.
    fn estimate_concentration(&self, is_listed: &[bool], sample_count: usize) -> f64 {
        let leading_count =
            (is_listed.len() / 10).max(MIN_LEADING_MARKERS).min(is_listed.len() / 3);
        let leading_markers = self.markers.iter().take(leading_count);
        let excluded: HashSet<usize> = leading_markers.map(|marker| marker.feature).collect();
        let compute_log_likelihood = |concentration: f64| -> f64 {
            let compute_term = |feature: usize| {
                let absence =
                    self.prevalences[feature].estimate_absence(sample_count, concentration);
                if is_listed[feature] { (1.0 - absence).ln() } else { absence.ln() }
            };
            (0..is_listed.len())
                .filter(|feature| !excluded.contains(feature))
                .map(compute_term)
                .sum()
        };
        let log_likelihoods = CONCENTRATIONS.map(compute_log_likelihood);
        CONCENTRATIONS[argmax(&log_likelihoods)]
    }

    /// Returns the Chernoff bound on the probability that a site lacks markers with at least as
    /// much importance as the batch does.
    fn bound_absence_probability(&self, is_listed: &[bool], sample_count: usize) -> f64 {
        let concentration = self.estimate_concentration(is_listed, sample_count);
        let compute_log_bound = |tilt: f64| -> f64 {
            let compute_term = |&Marker { feature, importance }: &Marker| {
                let absence =
                    self.prevalences[feature].estimate_absence(sample_count, concentration);
                let exponent = tilt * importance;
                // ln E[exp(exponent × (X − x))], where X is random and x is the observed absence.
                let log_mean = (absence + (1.0 - absence) * (-exponent).exp()).ln();
                if is_listed[feature] { log_mean + exponent } else { log_mean }
            };
            self.markers.iter().map(compute_term).sum()
        };
        // Every tilt gives a bound, so a coarse grid is only conservative.
        let tilts = (0..=24).map(|step| 2f64.powf(f64::from(step) / 2.0));
        tilts.map(compute_log_bound).fold(0.0, f64::min).exp()
    }
}

impl Prevalence {
    /// The beta-binomial probability that none of `sample_count` samples of a site has the feature.
    fn estimate_absence(&self, sample_count: usize, concentration: f64) -> f64 {
        let beta = concentration * (1.0 - f64::from(self.overall).clamp(1e-6, 1.0 - 1e-6));
        // The product over i < `sample_count` of (beta + i) / (concentration + i). All but its
        // first factors come from the asymptotic form of a ratio of gamma functions.
        let exact_factors = (0..MIN_SAMPLE_COUNT).map(|i| i as f64);
        let head: f64 = exact_factors.map(|i| (beta + i) / (concentration + i)).product();
        let offset = (beta + concentration - 1.0) / 2.0;
        let ratio = (sample_count as f64 + offset) / (MIN_SAMPLE_COUNT as f64 + offset);
        let dropout = DROPOUT_RATE / concentration;
        dropout + (1.0 - dropout) * head * ratio.powf(beta - concentration)
    }
}

impl ScoredSample {
    /// Identifies the abundances of an accepted sample. Refused samples and copies are no evidence
    /// that a feature is absent.
    pub(crate) fn compute_fingerprint(&self) -> Option<u64> {
        self.refusal.is_none().then(|| {
            let mut hasher = FixedState::default().build_hasher();
            let values = self.preprocessed.abundances().values;
            values
                .iter()
                .take(FINGERPRINT_VALUE_COUNT)
                .for_each(|value| hasher.write_u64(value.to_bits()));
            hasher.finish()
        })
    }
}

impl Model {
    /// Returns a notice if a batch does not list important features, and an error if that is
    /// implausible. The batch lists the union of `id_lists`, with any abundance, and its samples
    /// have `fingerprints`.
    pub(crate) fn check_markers<'a>(
        &self,
        id_lists: impl IntoIterator<Item = Vec<&'a str>>,
        fingerprints: &[u64],
    ) -> Result<Option<Notice>> {
        let sample_count = fingerprints.iter().collect::<HashSet<_>>().len();
        if sample_count < MIN_SAMPLE_COUNT {
            return Ok(None);
        }
        let statistics = &self.marker_statistics;
        let mut absent_markers = statistics.list_expected_markers(sample_count);
        let sum_importance =
            |markers: &[&Marker]| markers.iter().map(|marker| marker.importance).sum::<f64>();
        let mut is_listed = vec![false; self.feature_ids().len()];
        for ids in id_lists {
            let features = &self.preprocessor.features;
            let find_feature =
                |id| features.get_index(id).or_else(|| features.get_index(strip_taxid(id)));
            for feature in ids.into_iter().filter_map(find_feature) {
                is_listed[feature as usize] = true;
            }
            absent_markers.retain(|marker| !is_listed[marker.feature]);
            if sum_importance(&absent_markers) < MIN_NOTICE_SHARE {
                return Ok(None);
            }
        }

        let ids = absent_markers.iter().map(|marker| &self.feature_ids()[marker.feature]);
        let summary = format!(
            "features with {:.1}% of the model's importance are not listed for any of the {} \
             samples: {}",
            100.0 * sum_importance(&absent_markers),
            fingerprints.len(),
            format_truncated_list(ids.clone())
        );
        let min_prevalences = absent_markers
            .iter()
            .map(|marker| f64::from(statistics.prevalences[marker.feature].min_by_class));
        if sample_count as f64 * min_prevalences.sum::<f64>() >= MIN_EXPECTED_OCCURRENCES
            && statistics.bound_absence_probability(&is_listed, sample_count)
                < MAX_REFUSAL_PROBABILITY
        {
            return Err(Error::mismatch(format!(
                "{summary}; that is implausible at their prevalence in training. Send the \
                 unfiltered table with the training data's feature ids or, if these features were \
                 measured and not found, list them with abundance 0"
            )));
        }
        let message = format!("{summary}; they count as 0, which is wrong if they were removed");
        Ok(Some(Notice::new(NoticeCode::MarkersAbsent, message).with_items(ids)))
    }
}
