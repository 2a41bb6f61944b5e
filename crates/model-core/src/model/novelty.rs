//! Novelty detection: whether a sample is less similar to its nearest training samples than they
//! are to their own neighbours.
//!
//! Similarity is the Bhattacharyya coefficient, Σ√(x·y). It is estimated on count sketches (signed
//! feature hashing of √x into `SKETCH_LENGTH` buckets), which are small and fast to compare.

use itertools::Itertools;
use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};

use crate::calibration::quantile::ConformalScores;
use crate::numeric::parallel::map_parallel;
use crate::numeric::random::Seed;
use crate::numeric::simd::run_vectorised;
use crate::numeric::sparse::{SparseRow, SparseRows};
use crate::numeric::statistics::{compute_mean, compute_upper_median};

const SKETCH_LENGTH: usize = 512;
const MAX_SKETCHES: usize = 4096;
/// The fraction of samples from the training distribution that are not flagged as novel. The
/// constants in this module are empirical.
const INLIER_FRACTION: f64 = 0.965;
const MAX_NEIGHBOURS: usize = 32;
const SAMPLES_PER_NEIGHBOUR: usize = 12;

pub(crate) type Sketch = [i8; SKETCH_LENGTH];

#[derive(Serialize, Deserialize)]
pub(crate) struct NoveltyDetector {
    /// The concatenated sketches of the training samples, in random order.
    sketches: Vec<i8>,
    /// For each sketch, the mean similarity to its nearest neighbours, clamped to at least the
    /// median over all sketches.
    expected_similarities: Vec<f64>,
    /// A sample is novel if its [`Self::compute_score`] is below this value.
    threshold: f64,
}

/// A training sample that new samples are compared with.
#[derive(Clone, Copy)]
pub(crate) struct ReferenceSample {
    pub row: usize,
    pub known_fraction: f64,
}

/// Returns a sketch with Euclidean norm 127, or all zeros for an empty sample.
pub(crate) fn compute_sketch(abundances: SparseRow) -> Sketch {
    let mut buckets = [0f32; SKETCH_LENGTH];
    for (feature, abundance) in abundances.entries() {
        // Features in the same block of `SKETCH_LENGTH` consecutive indices never share a bucket.
        let hash = (feature / SKETCH_LENGTH as u32 + 1).wrapping_mul(0x9e37_79b9);
        let sign_hash = (feature + 1).wrapping_mul(0x85eb_ca6b);
        let sqrt_abundance = (abundance as f32).sqrt();
        let sign =
            1.0 - 2.0 * ((sign_hash ^ sign_hash >> 15).wrapping_mul(0xc2b2_ae35) >> 31) as f32;
        buckets[(feature ^ hash >> (32 - SKETCH_LENGTH.ilog2())) as usize % SKETCH_LENGTH] +=
            sign * sqrt_abundance;
    }
    let scale = 127.0 / buckets.iter().map(|sum| sum * sum).sum::<f32>().sqrt();
    buckets.map(|sum| (sum * scale + 0.5f32.copysign(sum)) as i8)
}

#[inline(always)]
fn compute_similarity(a: &Sketch, b: &Sketch) -> i32 {
    let mut sum = 0i32;
    for (&a, &b) in a.iter().zip(b) {
        sum = sum.wrapping_add(i32::from(a).wrapping_mul(i32::from(b)));
    }
    sum
}

impl NoveltyDetector {
    /// A sample's neighbours are taken from other groups.
    pub fn fit(
        abundances: &SparseRows,
        groups: &[usize],
        mut samples: Vec<ReferenceSample>,
        seed: Seed,
    ) -> Self {
        samples.shuffle(&mut seed.to_rng());
        samples.truncate(MAX_SKETCHES);
        let sketches: Vec<Sketch> =
            samples.iter().map(|sample| compute_sketch(abundances.row(sample.row))).collect();
        let is_single_group = samples.iter().map(|sample| groups[sample.row]).all_equal();
        let get_group =
            |index: usize| if is_single_group { index } else { groups[samples[index].row] };
        let compute_scores = |detector: &Self| -> Vec<f64> {
            let score_sample = |index: usize| {
                detector.compute_score(
                    &sketches[index],
                    samples[index].known_fraction,
                    |other_index| get_group(other_index) != get_group(index),
                )
            };
            map_parallel(0..samples.len(), score_sample)
        };
        let mut detector = Self {
            sketches: sketches.concat(),
            expected_similarities: vec![0.0; samples.len()],
            threshold: f64::INFINITY,
        };
        // Clamp each sample's mean neighbour similarity to at least the median, so that outliers do
        // not lower the threshold.
        let mean_similarities = compute_scores(&detector);
        let median = compute_upper_median(mean_similarities.iter().copied());
        detector.expected_similarities = mean_similarities
            .iter()
            .map(|similarity| similarity.max(median.unwrap_or(0.0)))
            .collect();
        let scores = compute_scores(&detector).into_iter();
        let threshold = ConformalScores::from_independent(scores.clone())
            .compute_quantile(INLIER_FRACTION)
            .unwrap_or_else(|| scores.fold(f64::INFINITY, f64::min));
        Self { threshold, ..detector }
    }

    pub fn is_novel(&self, sketch: &Sketch, known_fraction: f64) -> bool {
        self.compute_score(sketch, known_fraction, |_| true) < self.threshold
    }

    /// Returns the mean, over the nearest neighbours, of similarity × `known_fraction` minus the
    /// neighbour's expected similarity. Returns `threshold` early once the score is certain to
    /// reach it.
    fn compute_score(
        &self,
        sketch: &Sketch,
        known_fraction: f64,
        is_candidate: impl Fn(usize) -> bool,
    ) -> f64 {
        // Use several neighbours, so that one mislabelled training sample does not make all similar
        // samples inliers.
        let neighbour_count =
            (self.expected_similarities.len() / SAMPLES_PER_NEIGHBOUR).clamp(1, MAX_NEIGHBOURS);
        let mut margins = Vec::with_capacity(self.expected_similarities.len());
        let mut passing_count = 0;
        let references =
            self.sketches.as_chunks().0.iter().zip(&self.expected_similarities).enumerate();
        run_vectorised(
            #[inline(always)]
            || {
                for (index, (reference, expected_similarity)) in references {
                    if passing_count == neighbour_count {
                        break;
                    } else if is_candidate(index) {
                        let margin = known_fraction
                            * f64::from(compute_similarity(sketch, reference))
                            - expected_similarity;
                        passing_count += usize::from(margin >= self.threshold);
                        margins.push(margin);
                    }
                }
            },
        );
        match passing_count == neighbour_count {
            true => self.threshold,
            false => {
                compute_mean(margins.into_iter().k_largest_by(neighbour_count, f64::total_cmp))
                    .unwrap_or(0.0)
            }
        }
    }

    /// Whether `sketch` equals the sketch of a training sample.
    pub fn contains_sketch(&self, sketch: &Sketch) -> bool {
        self.sketches.as_chunks().0.contains(sketch)
    }
}
