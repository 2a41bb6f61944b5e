//! The stored predictor of kernel models: one coefficient per training sample, kernel and score.

use std::sync::OnceLock;

use ndarray::{Array1, Array2, ArrayView1, Axis};
use serde::{Deserialize, Serialize};

use super::attributions::Attributions;
use crate::data::training_set::{Inputs, TrainingSet};
use crate::data::tree::Tree;
use crate::engines::distance::{Metric, ReferenceSamples};
use crate::engines::kernel::tuning::RegularisationPath;
use crate::engines::kernel::{
    CentredKernel, DualCoefficients, MAX_EIGEN_SAMPLES, distance_to_similarity,
};
use crate::metrics::loss::{Decoder, ScoreMapping};
use crate::numeric::sparse::{SparseRow, SparseRows};

pub(super) const COVARIATES: &str = "covariates";
/// The baseline of an explanation is the mean over at most this many evenly spaced training
/// samples.
const BACKGROUND_SAMPLES: usize = 24;
const KERNEL_ATTRIBUTION_NOTE: &str = "Each kernel's contribution is exact. It is distributed over branches or \
    features in proportion to their contributions to the distances from the training samples.";

#[derive(Serialize, Deserialize)]
pub(crate) struct KernelPredictor {
    /// Only the metrics with a non-zero kernel weight.
    #[serde(with = "metric_names")]
    metrics: Vec<Metric>,
    /// One matrix per metric, with one row per training sample.
    weights: Vec<Array2<f64>>,
    abundances: SparseRows,
    tree: Option<Tree>,
    covariates: Option<CovariateTerm>,
    intercepts: Array1<f64>,
    decoder: Decoder,
    #[serde(skip)]
    reference: OnceLock<ReferenceSamples>,
    /// The mean score decomposition of the background samples, indexed by score and then by metric.
    #[serde(skip)]
    backgrounds: OnceLock<Vec<OnceLock<Vec<Array1<f64>>>>>,
}

#[derive(Serialize, Deserialize)]
struct CovariateTerm {
    degree: i32,
    /// `values` and `weights` have one row per training sample.
    values: Array2<f64>,
    weights: Array2<f64>,
}

/// Stores metrics by name, so that the bytes do not depend on how the API serialises a [`Metric`].
mod metric_names {
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serializer};

    use crate::engines::distance::Metric;

    pub fn serialize<S: Serializer>(metrics: &[Metric], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(metrics.iter().map(Metric::to_string))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(
        deserializer: D,
    ) -> Result<Vec<Metric>, D::Error> {
        let names = Vec::<String>::deserialize(deserializer)?;
        names.into_iter().map(|name| Metric::try_from(name).map_err(D::Error::custom)).collect()
    }
}

/// Centring removes the 1, so degree 1 is the linear kernel.
pub(super) fn compute_covariate_similarity(
    a: ArrayView1<f64>,
    b: ArrayView1<f64>,
    degree: i32,
) -> f64 {
    (1.0 + a.dot(&b)).powi(degree)
}

impl KernelPredictor {
    /// `kernels` has one element per metric, followed by the covariate kernel if there are
    /// covariates.
    pub(super) fn new(
        training_set: &TrainingSet,
        metrics: &[Metric],
        degree: i32,
        kernels: &[CentredKernel],
        path: RegularisationPath,
    ) -> Self {
        let mut predictor = Self {
            metrics: Vec::new(),
            weights: Vec::new(),
            abundances: training_set.abundances.clone(),
            tree: training_set.tree.clone(),
            covariates: None,
            intercepts: path.solution.intercepts,
            decoder: path.problem.response.decoder,
            reference: OnceLock::new(),
            backgrounds: OnceLock::new(),
        };
        let scaled = kernels.iter().zip(path.solution.scales).enumerate();
        for (index, (kernel, scale)) in scaled.filter(|(_, (_, scale))| *scale > 0.0) {
            let DualCoefficients { weights, intercepts } =
                kernel.compute_linear_coefficients(&(&path.solution.duals * scale));
            predictor.intercepts += &intercepts;
            if let Some(&metric) = metrics.get(index) {
                predictor.metrics.push(metric);
                predictor.weights.push(weights);
            } else {
                predictor.covariates = Some(CovariateTerm {
                    degree,
                    values: training_set.covariates.clone(),
                    weights,
                });
            }
        }
        predictor
    }

    pub fn get_reference(&self) -> &ReferenceSamples {
        if let Some(reference) = self.reference.get() {
            return reference;
        }
        // Built outside the lock: a rayon thread that waits inside it may steal work that needs it.
        let reference = ReferenceSamples::new(&self.metrics, &self.abundances, self.tree.as_ref());
        self.reference.get_or_init(|| reference)
    }

    pub fn predict(&self, inputs: &Inputs) -> Vec<f64> {
        self.decoder.decode(self.compute_scores(inputs))
    }

    pub fn compute_attributions(&self, inputs: &Inputs, output_index: usize) -> Attributions {
        let mapping = self.decoder.get_score_mapping(output_index);
        let ScoreMapping { score_index, sign, .. } = mapping;
        let mut attributions = Attributions::new(mapping);
        attributions.score += sign * self.compute_scores(inputs)[score_index];
        attributions.baseline += sign * self.intercepts[score_index];
        attributions.approximation = Some(KERNEL_ATTRIBUTION_NOTE);
        let pairs = self
            .decompose_score(inputs.abundances, score_index)
            .into_iter()
            .zip(self.get_background(score_index));
        for (metric, (sample_terms, background)) in self.metrics.iter().zip(pairs) {
            let contributions = (sample_terms - background) * sign;
            attributions.baseline += sign * background.sum();
            attributions.members.push((metric.to_string(), contributions.sum()));
            let sums = if metric.is_phylogenetic() {
                &mut attributions.nodes
            } else {
                &mut attributions.features
            };
            sums.resize(contributions.len(), 0.0);
            sums.iter_mut().zip(contributions).for_each(|(sum, contribution)| *sum += contribution);
        }
        if let Some(term) = &self.covariates {
            let (baseline, contributions) =
                term.compute_attributions(ArrayView1::from(inputs.covariates), score_index);
            attributions.baseline += sign * baseline;
            attributions.members.push((COVARIATES.into(), sign * contributions.sum()));
            attributions.covariates = (contributions * sign).to_vec();
        }
        attributions
    }

    pub fn tree(&self) -> Option<&Tree> {
        self.tree.as_ref()
    }

    pub fn is_valid(
        &self,
        feature_count: usize,
        covariate_count: usize,
        output_count: usize,
    ) -> bool {
        let has_valid_shape = |weights: &Array2<f64>| {
            weights.dim() == (self.abundances.row_count(), self.intercepts.len())
        };
        let is_valid_term = |CovariateTerm { degree, values, weights }: &CovariateTerm| {
            (1..=5).contains(degree)
                && values.dim() == (weights.nrows(), covariate_count)
                && has_valid_shape(weights)
        };
        self.abundances.is_valid(feature_count)
            && (1..=MAX_EIGEN_SAMPLES).contains(&self.abundances.row_count())
            && self.decoder.is_valid(output_count)
            && self.decoder.score_count() == self.intercepts.len()
            && self.weights.len() == self.metrics.len()
            && self.weights.iter().all(has_valid_shape)
            && self.covariates.iter().all(is_valid_term)
            && match &self.tree {
                Some(tree) => tree.is_valid(feature_count),
                None => !self.metrics.iter().any(|metric| metric.is_phylogenetic()),
            }
    }

    /// For each metric, returns the contribution of each branch or feature to the score at
    /// `score_index`.
    fn decompose_score(&self, sample: SparseRow, score_index: usize) -> Vec<Array1<f64>> {
        let decompose_metric = |(metric, distances): (usize, Vec<f32>)| {
            let pairs = distances.into_iter().zip(self.weights[metric].column(score_index));
            let contributions: Vec<f64> =
                pairs.map(|(distance, weight)| weight * distance_to_similarity(distance)).collect();
            self.get_reference().attribute_distances(metric, sample, &contributions).into()
        };
        self.get_reference()
            .compute_distances(sample)
            .into_iter()
            .enumerate()
            .map(decompose_metric)
            .collect()
    }

    /// The reference must be built already, since building it inside a lock could deadlock.
    fn get_background(&self, score_index: usize) -> &[Array1<f64>] {
        let by_score =
            self.backgrounds.get_or_init(|| vec![OnceLock::new(); self.intercepts.len()]);
        by_score[score_index].get_or_init(|| {
            let stride = self.abundances.row_count().div_ceil(BACKGROUND_SAMPLES);
            let decompositions = self
                .abundances
                .rows()
                .step_by(stride)
                .map(|sample| self.decompose_score(sample, score_index));
            let count = decompositions.len() as f64;
            let sums = decompositions.reduce(|sums, decomposition| {
                sums.into_iter().zip(decomposition).map(|(a, b)| a + b).collect()
            });
            sums.into_iter().flatten().map(|sum| sum / count).collect()
        })
    }

    fn compute_scores(&self, inputs: &Inputs) -> Array1<f64> {
        let mut scores = self.intercepts.clone();
        let mut add_kernel_term =
            |similarities: Array1<f64>, weights: &Array2<f64>| scores += &similarities.dot(weights);
        for (distances, weights) in
            self.get_reference().compute_distances(inputs.abundances).into_iter().zip(&self.weights)
        {
            add_kernel_term(distances.into_iter().map(distance_to_similarity).collect(), weights);
        }
        if let Some(CovariateTerm { degree, values, weights }) = &self.covariates {
            let sample_covariates = ArrayView1::from(inputs.covariates);
            add_kernel_term(
                values
                    .outer_iter()
                    .map(|training_row| {
                        compute_covariate_similarity(sample_covariates, training_row, *degree)
                    })
                    .collect(),
                weights,
            );
        }
        scores
    }
}

impl CovariateTerm {
    /// Returns the term's value at the covariate means, and each covariate's attribution relative
    /// to that baseline.
    fn compute_attributions(
        &self,
        sample_covariates: ArrayView1<f64>,
        score_index: usize,
    ) -> (f64, Array1<f64>) {
        let covariate_means = self.values.sum_axis(Axis(0)) / self.values.nrows() as f64;
        let mut baseline = 0.0;
        let mut slopes = Array1::zeros(sample_covariates.len());
        for (training_row, weight) in self.values.outer_iter().zip(self.weights.column(score_index))
        {
            let [a, b] = [covariate_means.view(), sample_covariates.view()]
                .map(|x| compute_covariate_similarity(x, training_row, 1));
            // (bᵈ − aᵈ) / (b − a)
            let slope: f64 =
                (0..self.degree).map(|k| a.powi(k) * b.powi(self.degree - 1 - k)).sum();
            slopes.scaled_add(weight * slope, &training_row);
            baseline += weight * a.powi(self.degree);
        }
        (baseline, slopes * (&sample_covariates - &covariate_means))
    }
}
