//! Refuses a sample whose prediction depends on digits that were lost to rounding.
//!
//! Rounding sets rare features to zero, which changes presence and logarithms. For a sample that is
//! rounded much more coarsely than the training data, the model also scores a fixed set of
//! reconstructions: unrounded samples that would round to it.

use std::ops::RangeInclusive;

use itertools::Itertools;
use rand::RngExt;
use serde::{Deserialize, Serialize};

use super::Model;
use super::annotations::to_dense;
use crate::data::target::Target;
use crate::data::task::Task;
use crate::data::training_set::Inputs;
use crate::metrics::weighted_metrics::CalibratedPrediction;
use crate::numeric::random::Seed;
use crate::numeric::sparse::{SparseRow, SparseRows};
use crate::numeric::statistics::{compute_standard_deviation, compute_upper_median};
use crate::preprocessing::{PreprocessedSample, Refusal, RefusalCode};

/// Rounding is coarse if its unit exceeds the detection limit by this factor. Above 2, it sets to
/// zero the smallest abundances of a typical training sample.
const MIN_COARSENESS: f64 = 3.0;
/// With five values, the probability that all end in a zero by chance is at most 0.01%.
const MIN_ROUNDED_VALUE_COUNT: usize = 5;
/// Integers with such a total may be percentages. All other integers are exact read counts.
const PERCENTAGE_TOTALS: RangeInclusive<u64> = 90..=110;
/// The relative error of a decimal number that was sent as an `f32`.
const RELATIVE_TOLERANCE: f64 = f32::EPSILON as f64;
/// The number of rounding units considered: 10⁻¹ to 10⁻⁷ of a sample's total.
const UNIT_COUNT: usize = 7;
/// On shotgun profiles rounded to four decimals, 2 of 16 detects about 90% of the changed labels.
/// Requiring only 1 refuses nearly twice as many of the other samples, for little gain.
const RECONSTRUCTION_COUNT: usize = 16;
const MIN_CHANGED_COUNT: usize = 2;
/// A value has changed if it moves by this fraction of its interval's half-width. For normal
/// errors, such a bias lowers a coverage of 90% to 87%.
const MAX_RELATIVE_SHIFT: f64 = 0.25;
/// Its multiples modulo 1 are evenly spread, so that few reconstructions are representative.
const GOLDEN_RATIO: f64 = 1.618_033_988_749_895;

/// What rounding would remove from the training samples.
#[derive(Serialize, Deserialize)]
pub(crate) struct RoundingStatistics {
    /// The median, over the training samples, of the smallest positive relative abundance.
    detection_limit: f64,
    /// For each feature and each unit 10⁻¹, 10⁻², …: the fraction of the abundances that round to
    /// zero which are positive.
    trace_rates: Vec<[f32; UNIT_COUNT]>,
    /// Replaces the half-width for a regression without intervals. 0 for classification.
    outcome_standard_deviation: f64,
}

impl RoundingStatistics {
    pub fn fit(abundances: &SparseRows, target: &Target) -> Self {
        let minima =
            abundances.rows().filter_map(|row| row.values.iter().copied().reduce(f64::min));
        let compute_trace_rates = |column: SparseRow| {
            let zero_count = abundances.row_count() - column.values.len();
            std::array::from_fn(|unit_index| {
                let half_unit = 0.05 / 10f64.powi(unit_index as i32);
                let trace_count = column.values.iter().filter(|&&value| value < half_unit).count();
                trace_count as f32 / (trace_count + zero_count).max(1) as f32
            })
        };
        Self {
            detection_limit: compute_upper_median(minima).unwrap_or(1.0),
            trace_rates: abundances.transpose().rows().map(compute_trace_rates).collect(),
            outcome_standard_deviation: match target {
                Target::Classes { .. } => 0.0,
                Target::Values(values) | Target::Counts(values) => {
                    compute_standard_deviation(values).unwrap_or(0.0)
                }
            },
        }
    }

    pub fn is_valid(&self, feature_count: usize) -> bool {
        self.trace_rates.len() == feature_count
    }

    /// Returns the number of decimals to which `sample` is rounded, if that rounding is coarse.
    fn find_coarse_decimals(&self, sample: &PreprocessedSample) -> Option<i32> {
        if sample.quality.depth.is_some_and(|depth| !PERCENTAGE_TOTALS.contains(&depth)) {
            return None;
        }
        let max_decimals = (UNIT_COUNT as f64 - sample.known_total.log10()).round() as i32;
        let is_coarse = |&decimals: &i32| {
            compute_relative_unit(sample, decimals) > MIN_COARSENESS * self.detection_limit
        };
        (0..=max_decimals).take_while(is_coarse).find(|&decimals| {
            is_rounded(sample.abundances().values, compute_relative_unit(sample, decimals))
        })
    }

    /// Returns relative abundances that round to `rounded` at `unit`. They depend on nothing else.
    fn build_reconstructions(&self, rounded: SparseRow, unit: f64) -> SparseRows {
        let unit_index = ((-unit.log10()).round() as usize).clamp(1, UNIT_COUNT) - 1;
        let rounded = to_dense(rounded, self.trace_rates.len());
        let mut rng = Seed(0).to_rng();
        let offsets: Vec<f64> = rounded.iter().map(|_| rng.random()).collect();
        let reconstruct = |index: usize| {
            let mut entries = Vec::new();
            for (feature, &value) in rounded.iter().enumerate() {
                let quantile = (offsets[feature] + index as f64 * GOLDEN_RATIO).fract();
                let trace_rate = f64::from(self.trace_rates[feature][unit_index]);
                if value > unit / 2.0 {
                    entries.push((feature as u32, value + (quantile - 0.5) * unit));
                } else if value > 0.0 {
                    entries.push((feature as u32, value));
                } else if quantile < trace_rate {
                    // Log-uniform over the decade below half a unit.
                    entries.push((feature as u32, unit / 2.0 * 0.1f64.powf(quantile / trace_rate)));
                }
            }
            let total: f64 = entries.iter().map(|entry| entry.1).sum();
            entries.into_iter().map(move |(feature, value)| (feature, value / total))
        };
        SparseRows::from_rows(rounded.len(), (0..RECONSTRUCTION_COUNT).map(reconstruct))
    }
}

/// The last of `decimals` decimal places as a relative abundance in `sample`.
fn compute_relative_unit(sample: &PreprocessedSample, decimals: i32) -> f64 {
    10f64.powi(-decimals) / sample.known_total
}

/// Whether `values` are multiples of `unit`. Values up to a tenth of `unit` are exempt, because
/// some writers, such as R's jsonlite, switch to scientific notation for them.
fn is_rounded(values: &[f64], unit: f64) -> bool {
    let mut multiples =
        values.iter().map(|value| value / unit).filter(|&x| x > 0.1 + RELATIVE_TOLERANCE);
    let count_integer =
        |count: usize, x: f64| ((x - x.round()).abs() <= RELATIVE_TOLERANCE * x).then(|| count + 1);
    multiples.try_fold(0, count_integer).is_some_and(|count| count >= MIN_ROUNDED_VALUE_COUNT)
}

impl Model {
    /// Returns a refusal if `prediction` could change within the rounding of `sample`.
    pub(super) fn check_rounding(
        &self,
        sample: &PreprocessedSample,
        prediction: &CalibratedPrediction,
    ) -> Option<Refusal> {
        let statistics = self.rounding.as_ref()?;
        let decimals = statistics.find_coarse_decimals(sample)?;
        let unit = compute_relative_unit(sample, decimals);
        let reconstructions = statistics.build_reconstructions(sample.abundances(), unit);
        let to_inputs = |abundances| Inputs { abundances, covariates: &sample.covariates };
        let raw_scores =
            self.predictor.predict(&reconstructions.rows().map(to_inputs).collect_vec());

        let half_width = prediction.interval.map(|[low, high]| (high - low) / 2.0);
        let max_shift =
            MAX_RELATIVE_SHIFT * half_width.unwrap_or(statistics.outcome_standard_deviation);
        let has_changed = |raw_scores: &&Vec<f64>| {
            let other = self.postprocessor.postprocess_scores(self.task, raw_scores);
            match self.task {
                Task::Classification => other.label != prediction.label,
                Task::Regression | Task::Counts => {
                    (other.scores[0] - prediction.scores[0]).abs() > max_shift
                }
            }
        };
        if raw_scores.iter().filter(has_changed).count() < MIN_CHANGED_COUNT {
            return None;
        }
        let required_decimals = -(statistics.detection_limit * sample.known_total).log10().floor();
        Some(RefusalCode::Shallow.with_reason(format!(
            "the abundances are rounded to {decimals} decimal places, and the prediction could \
             change within that rounding; send at least {required_decimals} decimal places, or \
             read counts"
        )))
    }
}
