//! Multi-kernel machine regression (Li, Wang, Qian and Wang): a sparse sum of kernels, each from
//! one distance between samples.

use std::collections::BTreeMap;

use itertools::Itertools;
use ndarray::{Array2, Axis};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::details::{FitDetails, KernelDetails};
use super::kernel_predictor::{COVARIATES, KernelPredictor, compute_covariate_similarity};
use super::learner::{FitResult, Learner};
use super::predictor::Predictor;
use super::size::TrainingSetSize;
use crate::data::target::{Target, argmax};
use crate::data::training_set::TrainingSet;
use crate::data::tree::TreeRequirement;
use crate::engines::distance::{Metric, compute_pairwise_distances, validate_metrics};
use crate::engines::kernel::tuning::{LambdaSelection, LambdaTuner, PathWithKernels};
use crate::engines::kernel::{MAX_EIGEN_SAMPLES, distance_to_similarity};
use crate::error::ensure_in_range;
use crate::model_selection::tuning::InnerFolds;
use crate::numeric::random::Seed;
use crate::{Error, Progress, Result};

const IDENTITY: &str = "identity";

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Mkmr {
    /// A list of distances, or 3 or 7 for the paper's MKMR(3) and MKMR(7).
    #[schema(value_type = KernelChoice, default = 3)]
    pub kernels: Kernels,
    /// The degree of the covariate kernel: 1 is linear, and higher degrees are polynomial.
    #[schema(minimum = 1, maximum = 5)]
    pub covariate_degree: i32,
    /// The regularisation strength. When absent, inner cross-validation selects it.
    pub lambda: Option<f64>,
    #[schema(minimum = 2, maximum = 10)]
    pub inner_folds: usize,
    /// The maximum number of Newton steps per λ. If it is exceeded, the fit fails and no model is
    /// stored.
    #[schema(minimum = 1, maximum = 1000)]
    pub max_iterations: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "KernelChoice")]
pub struct Kernels(Vec<Metric>);

#[derive(Deserialize, ToSchema)]
#[serde(untagged, expecting = "`kernels` must be 3, 7 or a list of distance metrics")]
enum KernelChoice {
    Published(u8),
    // Deserialised as strings, so that an unknown metric name gets a specific error message.
    #[schema(value_type = Vec<Metric>)]
    Listed(Vec<String>),
}

impl Default for Mkmr {
    fn default() -> Self {
        let kernels = Kernels::with_generalized(&[]);
        Self { kernels, covariate_degree: 1, lambda: None, inner_folds: 5, max_iterations: 100 }
    }
}

impl Kernels {
    fn with_generalized(alphas: &[f64]) -> Self {
        let base_metrics = [Metric::BrayCurtis, Metric::WeightedUnifrac, Metric::UnweightedUnifrac];
        Self(
            base_metrics
                .into_iter()
                .chain(alphas.iter().copied().map(Metric::GeneralizedUnifrac))
                .collect(),
        )
    }
}

impl TryFrom<KernelChoice> for Kernels {
    type Error = String;

    fn try_from(choice: KernelChoice) -> Result<Self, String> {
        match choice {
            KernelChoice::Published(3) => Ok(Self::with_generalized(&[])),
            KernelChoice::Published(7) => Ok(Self::with_generalized(&[0.0, 0.25, 0.5, 0.75])),
            KernelChoice::Published(count) => {
                Err(format!("`kernels` is {count}; it must be 3, 7 or a list of distance metrics"))
            }
            KernelChoice::Listed(names) => {
                names.into_iter().map(Metric::try_from).try_collect().map(Self)
            }
        }
    }
}

impl Learner for Mkmr {
    fn get_tree_requirement(&self) -> TreeRequirement {
        Metric::get_tree_requirement(&self.kernels.0)
    }

    fn validate(&self, target: &Target, _: usize) -> Result<()> {
        validate_metrics("method.kernels", &self.kernels.0)?;
        ensure_in_range("method.covariate_degree", self.covariate_degree, 1..=5)?;
        ensure_in_range("method.inner_folds", self.inner_folds, 2..=10)?;
        ensure_in_range("method.max_iterations", self.max_iterations, 1..=1000)?;
        if let Some(lambda) = self.lambda.filter(|&lambda| lambda <= 0.0) {
            return Err(Error::invalid(format!(
                "`method.lambda` is {lambda}; it must be greater than 0"
            )));
        }
        // Each inner fold holds one square matrix per kernel: 15 with the default settings.
        let sample_count = target.sample_count();
        let kernel_count = self.kernels.0.len();
        let memory_ratio = ((kernel_count * self.inner_folds) as f64 / 15.0).max(1.0);
        let max_samples = (MAX_EIGEN_SAMPLES as f64 / memory_ratio.sqrt()) as usize;
        match sample_count <= max_samples {
            true => Ok(()),
            false => Err(Error::limit(format!(
                "MKMR with {kernel_count} kernels and {} inner folds supports at most {max_samples} \
                 samples, found {sample_count}; use a forest",
                self.inner_folds
            ))),
        }
    }

    fn estimate_memory_bytes(&self, size: TrainingSetSize) -> f64 {
        let matrix_count = (self.kernels.0.len() + 1) * (self.inner_folds + 1);
        8.0 * matrix_count as f64 * size.sample_count.powi(2)
            + 32.0 * size.to_clade_size().nonzero_count
    }

    fn fit(
        &self,
        training_set: &TrainingSet,
        seed: Seed,
        progress: &Progress,
    ) -> Result<FitResult> {
        let metrics = &self.kernels.0;
        let distances = compute_pairwise_distances(
            metrics,
            &training_set.abundances,
            training_set.tree.as_ref(),
            &progress.create_subtask(0.1),
        )?;
        let similarities = |kernel: usize, rows: &[usize], columns: &[usize]| {
            Array2::from_shape_fn((rows.len(), columns.len()), |(i, j)| {
                match distances.get(kernel) {
                    Some(distances) => distance_to_similarity(distances.get(rows[i], columns[j])),
                    None => {
                        let [a, b] = [rows[i], columns[j]]
                            .map(|i| training_set.covariates.index_axis(Axis(0), i));
                        compute_covariate_similarity(a, b, self.covariate_degree)
                    }
                }
            })
        };
        let tuner = LambdaTuner {
            similarities: &similarities,
            kernel_count: metrics.len() + usize::from(training_set.covariates.ncols() > 0),
            target: &training_set.target,
            max_iterations: self.max_iterations,
        };
        let folds =
            InnerFolds::new(&training_set.target, &training_set.groups, self.inner_folds, seed);
        let (lambda_ratio, out_of_fold) = match self.lambda {
            Some(_) if !training_set.needs_held_out || folds.splits.is_empty() => {
                progress.advance(0.7).map(|()| (1.0, None))?
            }
            fixed_lambda => {
                let LambdaSelection { lambda_ratio, out_of_fold } = tuner.select_lambda_ratio(
                    &folds.require_splits()?,
                    fixed_lambda,
                    &progress.create_subtask(0.7),
                )?;
                (lambda_ratio, Some(out_of_fold))
            }
        };

        let all_indices = (0..training_set.target.sample_count()).collect_vec();
        let PathWithKernels { mut path, kernels } =
            tuner.start_path(&all_indices, |_, kernel| kernel, &progress.create_subtask(0.1))?;
        path.solve_final(self.lambda.unwrap_or(lambda_ratio * path.lambda_max), progress)?;
        progress.advance(0.1)?;

        let weights = path.solution.compute_kernel_weights();
        let details = KernelDetails {
            lambda: path.lambda,
            lambda_max: path.lambda_max,
            objective: path.solution.compute_objective(path.lambda),
            kernel_weights: name_kernel_weights(metrics, &weights),
            signal: describe_signal(metrics, &weights),
        };
        let predictor =
            KernelPredictor::new(training_set, metrics, self.covariate_degree, &kernels, path);
        Ok(FitResult {
            predictor: Predictor::Kernels(Box::new(predictor)),
            details: FitDetails::Kernels(details),
            out_of_fold,
        })
    }
}

/// `weights` has one element per metric, then one for the covariates if there are any, then one for
/// the identity kernel.
fn name_kernel_weights(metrics: &[Metric], weights: &[f64]) -> BTreeMap<String, f64> {
    let names = (0..weights.len() - 1).map(|kernel| format_kernel_name(metrics, kernel));
    names.chain([IDENTITY.into()]).zip(weights.iter().copied()).collect()
}

fn format_kernel_name(metrics: &[Metric], kernel_index: usize) -> String {
    metrics.get(kernel_index).map_or(COVARIATES.into(), Metric::to_string)
}

/// `weights` is ordered as for [`name_kernel_weights`].
fn describe_signal(metrics: &[Metric], weights: &[f64]) -> String {
    let predictive_weights = &weights[..weights.len() - 1];
    let top_index = argmax(predictive_weights);
    let total: f64 = predictive_weights.iter().sum();
    match total > 0.0 {
        true => format!(
            "Apart from the identity kernel, {} has the largest weight ({:.0}%), which indicates a \
             signal in {}.",
            format_kernel_name(metrics, top_index),
            100.0 * predictive_weights[top_index] / total,
            metrics
                .get(top_index)
                .copied()
                .map_or("the covariates rather than the microbiome", describe_metric)
        ),
        false => "Every predictive kernel has weight 0: the model found no signal, and its \
                  prediction is constant."
            .into(),
    }
}

fn describe_metric(metric: Metric) -> &'static str {
    match metric {
        Metric::BrayCurtis => "the abundance of taxa that are scattered over the tree",
        Metric::Jaccard | Metric::Hamming => {
            "the presence of taxa that are scattered over the tree"
        }
        Metric::UnweightedUnifrac => "the presence or absence of related taxa, rare ones included",
        Metric::GeneralizedUnifrac(..0.5) => "the abundance of related taxa that are rare",
        Metric::GeneralizedUnifrac(..1.0) => {
            "the abundance of related taxa that are moderately common"
        }
        _ => "the abundance of related taxa that are common",
    }
}
