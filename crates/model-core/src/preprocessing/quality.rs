//! Quality control of a sample, on all of its reads.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::depth::{check_min_depth, count_reads};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Quality {
    /// The fraction of the sample's reads that belong to the model's features.
    pub known_fraction: f64,
    pub n_known_features: usize,
    /// The number of features in the sample that the model does not use. They are ignored.
    pub n_unknown_features: usize,
    /// The number of reads; null for proportions.
    pub depth: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum RefusalCode {
    Empty,
    Shallow,
    Foreign,
    CannotRarefy,
    UnusableCovariate,
    OutOfRange,
}

/// Why a sample gets no prediction.
#[derive(Clone)]
pub(crate) struct Refusal {
    pub code: RefusalCode,
    pub reason: String,
}

impl RefusalCode {
    pub(crate) fn with_reason(self, reason: impl Into<String>) -> Refusal {
        Refusal { code: self, reason: reason.into() }
    }
}

/// A sample at one rank, matched against a model's features.
pub(super) struct MatchedSample<'a> {
    /// The positive abundances, known or not.
    pub abundances: Vec<(&'a str, f64)>,
    /// Those of the model's features, by feature index.
    pub known_entries: Vec<(u32, f64)>,
    pub unassigned: f64,
}

impl MatchedSample<'_> {
    pub fn measure_quality(&self, limits: &QualityLimits) -> Quality {
        let fraction = self.sum_known() / (self.iter_values().sum::<f64>() + self.unassigned);
        Quality {
            // Rounded to nine decimal places, so that summation order has no effect. An empty
            // sample gives 0.
            known_fraction: if fraction > 0.0 { (fraction * 1e9).round() / 1e9 } else { 0.0 },
            n_known_features: self.known_entries.len(),
            n_unknown_features: self.abundances.len() - self.known_entries.len(),
            depth: count_reads(self.iter_values())
                .filter(|&depth| depth != 1 || limits.expects_counts),
        }
    }

    fn iter_values(&self) -> impl ExactSizeIterator<Item = f64> + Clone {
        self.abundances.iter().map(|entry| entry.1)
    }

    fn sum_known(&self) -> f64 {
        self.known_entries.iter().map(|entry| entry.1).sum()
    }
}

/// The default accepts any sample with a known feature.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct QualityLimits {
    pub min_depth: u64,
    pub min_known_fraction: f64,
    /// Whether the training data are read counts. If not, a sample whose only value is 1 is a
    /// proportion and not one read.
    pub expects_counts: bool,
}

impl QualityLimits {
    pub(super) fn check(&self, sample: &MatchedSample, quality: &Quality) -> Option<Refusal> {
        if sample.abundances.is_empty() {
            return Some(RefusalCode::Empty.with_reason("the sample is empty"));
        }
        if !sample.iter_values().sum::<f64>().is_finite() {
            let reason = "the sum of the sample's abundances overflows";
            return Some(RefusalCode::OutOfRange.with_reason(reason));
        }
        if quality.known_fraction == 0.0 || quality.known_fraction < self.min_known_fraction {
            return Some(RefusalCode::Foreign.with_reason(format!(
                "the model knows {:.1}% of the sample and needs {:.1}%; check that the feature ids \
                 come from the same pipeline as the training data",
                100.0 * quality.known_fraction,
                100.0 * self.min_known_fraction
            )));
        }
        let reason = check_min_depth(
            sample.iter_values(),
            quality.depth,
            sample.sum_known(),
            self.min_depth,
        )?;
        Some(RefusalCode::Shallow.with_reason(reason))
    }
}
