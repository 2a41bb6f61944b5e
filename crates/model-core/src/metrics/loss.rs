//! The four GLM losses. Each uses its canonical link, so the gradient with respect to a score is
//! always mean − outcome.

use itertools::Itertools;
use ndarray::{Array1, Array2, ArrayViewMut1, Axis, Zip};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::data::target::Target;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
enum Link {
    /// Two classes, one score: the logit of the second.
    Logit,
    Softmax,
    Identity,
    Log,
}

/// Converts a sample's scores to a prediction by applying the inverse link.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Decoder {
    link: Link,
    /// The classes present in the training data; other classes get probability 0.
    classes: Vec<usize>,
    output_count: usize,
    /// Subtracted from continuous targets to preserve precision; 0 for classes and counts.
    target_mean: f64,
}

/// The scale of a model's score, before calibration.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = ExplanationScale)]
pub enum ExplanationScale {
    Probability,
    LogOdds,
    /// The probabilities are the softmax of the classes' scores.
    ClassScore,
    Value,
    LogValue,
}

/// Maps scores to one output: on `scale`, the output is `sign × scores[score_index] + offset`.
#[derive(Clone, Copy)]
pub(crate) struct ScoreMapping {
    pub scale: ExplanationScale,
    pub score_index: usize,
    pub sign: f64,
    pub offset: f64,
}

/// The encoded target matrix: one row per sample, one column per score.
pub struct Response {
    pub decoder: Decoder,
    pub(crate) y: Array2<f64>,
}

impl Link {
    fn apply_inverse(self, mut scores: ArrayViewMut1<f64>) {
        match self {
            Self::Logit => scores.mapv_inplace(|score| 1.0 / (1.0 + (-score).exp())),
            Self::Softmax => apply_softmax(scores),
            Self::Identity => {}
            Self::Log => scores.mapv_inplace(f64::exp),
        }
    }
}

pub(crate) fn apply_softmax(mut scores: ArrayViewMut1<f64>) {
    let max_score = scores.fold(f64::NEG_INFINITY, |a, &b| a.max(b));
    scores.mapv_inplace(|score| (score - max_score).exp());
    scores /= scores.sum();
}

impl Decoder {
    pub(crate) fn score_count(&self) -> usize {
        if self.link == Link::Softmax { self.classes.len() } else { 1 }
    }

    /// The constant added to a regression score to obtain the prediction.
    pub(crate) fn offset(&self) -> f64 {
        self.target_mean
    }

    /// The classes that have a score, in score order.
    pub(crate) fn scored_classes(&self) -> &[usize] {
        &self.classes[usize::from(self.link == Link::Logit)..]
    }

    /// Returns the mapping from scores to the prediction's element at `output_index`.
    pub(crate) fn get_score_mapping(&self, output_index: usize) -> ScoreMapping {
        let class_index = self.classes.iter().position(|&class| class == output_index).unwrap_or(0);
        let (scale, score_index, sign) = match self.link {
            Link::Logit => {
                (ExplanationScale::LogOdds, 0, if class_index == 0 { -1.0 } else { 1.0 })
            }
            Link::Softmax => (ExplanationScale::ClassScore, class_index, 1.0),
            Link::Identity => (ExplanationScale::Value, 0, 1.0),
            Link::Log => (ExplanationScale::LogValue, 0, 1.0),
        };
        ScoreMapping { scale, score_index, sign, offset: self.target_mean }
    }

    pub(crate) fn is_valid(&self, output_count: usize) -> bool {
        let has_valid_classes = match self.link {
            Link::Logit => self.classes.len() == 2,
            Link::Softmax => self.classes.len() > 2,
            Link::Identity | Link::Log => self.classes.is_empty() && output_count == 1,
        };
        has_valid_classes
            && self.output_count == output_count
            && self.classes.iter().all(|&class| class < output_count)
    }

    /// Returns one probability per class, or one regression value.
    pub fn decode(&self, mut scores: Array1<f64>) -> Vec<f64> {
        self.link.apply_inverse(scores.view_mut());
        let training_class_probabilities = match self.link {
            Link::Identity | Link::Log => return vec![scores[0] + self.target_mean],
            Link::Logit => vec![1.0 - scores[0], scores[0]],
            Link::Softmax => scores.to_vec(),
        };
        let mut probabilities = vec![0.0; self.output_count];
        self.classes
            .iter()
            .zip(training_class_probabilities)
            .for_each(|(&class, p)| probabilities[class] = p);
        probabilities
    }

    /// Returns the loss of held-out `scores`, ignoring samples whose class was absent from
    /// training.
    pub(crate) fn compute_held_out_loss(&self, scores: &Array2<f64>, target: &Target) -> f64 {
        let is_training_class = |&sample: &usize| match target {
            Target::Classes { labels, .. } => self.classes.contains(&labels[sample]),
            Target::Values(_) | Target::Counts(_) => true,
        };
        let samples = (0..target.sample_count()).filter(is_training_class).collect_vec();
        let response =
            Response { y: self.encode(&target.select_samples(&samples)), decoder: self.clone() };
        response.compute_loss(&scores.select(Axis(0), &samples))
    }

    fn encode(&self, target: &Target) -> Array2<f64> {
        match target {
            Target::Classes { labels, .. } => {
                let scored_classes = self.scored_classes();
                let shape = (labels.len(), scored_classes.len());
                Array2::from_shape_fn(shape, |(i, k)| f64::from(labels[i] == scored_classes[k]))
            }
            Target::Values(y) | Target::Counts(y) => {
                Array2::from_shape_fn((y.len(), 1), |(i, _)| y[i] - self.target_mean)
            }
        }
    }
}

impl Response {
    /// `target` must not be constant.
    pub fn new(target: &Target) -> Self {
        let (link, classes, target_mean) = match target {
            Target::Classes { labels, .. } => {
                let classes = labels.iter().copied().sorted().dedup().collect_vec();
                (if classes.len() == 2 { Link::Logit } else { Link::Softmax }, classes, 0.0)
            }
            Target::Values(y) => {
                (Link::Identity, Vec::new(), y.iter().sum::<f64>() / y.len() as f64)
            }
            Target::Counts(_) => (Link::Log, Vec::new(), 0.0),
        };
        let decoder = Decoder { link, classes, output_count: target.output_count(), target_mean };
        Self { y: decoder.encode(target), decoder }
    }

    /// Returns the intercepts of the intercept-only model.
    pub(crate) fn compute_null_intercepts(&self) -> Array1<f64> {
        let means = self.y.sum_axis(Axis(0)) / self.y.nrows() as f64;
        means.mapv(|mean| match self.decoder.link {
            Link::Logit => (mean / (1.0 - mean)).ln(),
            Link::Softmax | Link::Log => mean.ln(),
            Link::Identity => mean,
        })
    }

    /// Returns the target's standard deviation for the squared loss, and 1 for other losses.
    pub(crate) fn compute_target_scale(&self) -> f64 {
        if self.decoder.link == Link::Identity { self.y.std(0.0) } else { 1.0 }
    }

    /// Returns the largest Newton step in a score that is safe without a line search.
    pub(crate) fn get_max_newton_step(&self) -> f64 {
        if self.decoder.link == Link::Identity { f64::INFINITY } else { 1.0 }
    }

    pub(crate) fn compute_means(&self, mut scores: Array2<f64>) -> Array2<f64> {
        scores.outer_iter_mut().for_each(|row| self.decoder.link.apply_inverse(row));
        scores
    }

    /// Returns half the deviance, which is non-negative and 0 for a perfect fit.
    pub(crate) fn compute_loss(&self, scores: &Array2<f64>) -> f64 {
        let rows = Zip::from(scores.rows()).and(self.y.rows());
        rows.fold(0.0, |sum, f, y| {
            sum + match self.decoder.link {
                Link::Logit => f[0].max(0.0) - y[0] * f[0] + (-f[0].abs()).exp().ln_1p(),
                Link::Softmax => {
                    let max_score = f.fold(f64::NEG_INFINITY, |a, &b| a.max(b));
                    f.fold(0.0, |sum, score| sum + (score - max_score).exp()).ln() + max_score
                        - f.dot(&y)
                }
                Link::Identity => 0.5 * (f[0] - y[0]).powi(2),
                Link::Log if y[0] == 0.0 => f[0].exp(),
                Link::Log => y[0] * ((f[0] - y[0].ln()).exp_m1() - (f[0] - y[0].ln())),
            }
        })
    }

    /// Returns the diagonal of the loss's Hessian with respect to the scores.
    pub(crate) fn compute_variances(&self, means: &Array2<f64>) -> Array2<f64> {
        means.mapv(|mean| match self.decoder.link {
            Link::Logit | Link::Softmax => mean * (1.0 - mean),
            Link::Identity => 1.0,
            Link::Log => mean,
        })
    }

    pub(crate) fn compute_hessian_factor(&self, means: &Array2<f64>) -> HessianFactor {
        let is_coupled = self.decoder.link == Link::Softmax;
        let diagonal = if is_coupled { means.clone() } else { self.compute_variances(means) };
        HessianFactor { sqrt_diagonal: diagonal.mapv_into(f64::sqrt), is_coupled }
    }
}

/// The factor B of the loss's Hessian W = BBᵀ. For one sample, B is √variance or, under softmax,
/// diag(√p) − p√pᵀ.
pub(crate) struct HessianFactor {
    sqrt_diagonal: Array2<f64>,
    is_coupled: bool,
}

impl HessianFactor {
    /// Returns an upper bound on the operator norm of B.
    pub fn compute_norm_bound(&self) -> f64 {
        self.sqrt_diagonal.fold(0.0, |norm, &root| root.max(norm))
    }

    /// B·z
    pub fn multiply(&self, mut z: Array2<f64>) -> Array2<f64> {
        z *= &self.sqrt_diagonal;
        if self.is_coupled {
            Zip::from(z.rows_mut()).and(self.sqrt_diagonal.rows()).for_each(
                |mut z, sqrt_diagonal| {
                    let total = z.sum();
                    z.zip_mut_with(&sqrt_diagonal, |z, root| *z -= root * root * total);
                },
            );
        }
        z
    }

    /// Bᵀ·v
    pub fn multiply_transposed(&self, mut v: Array2<f64>) -> Array2<f64> {
        if self.is_coupled {
            Zip::from(v.rows_mut()).and(self.sqrt_diagonal.rows()).for_each(
                |mut v, sqrt_diagonal| {
                    v -= v.iter().zip(sqrt_diagonal).map(|(v, root)| v * root * root).sum::<f64>();
                },
            );
        }
        v * &self.sqrt_diagonal
    }

    /// Returns the Hessian with respect to the intercepts. Softmax is invariant to a shift common
    /// to all classes, so curvature is added in that direction to make the matrix invertible.
    pub fn compute_intercept_hessian(&self) -> Array2<f64> {
        let variances = self.sqrt_diagonal.mapv(|root| root * root);
        let totals = variances.sum_axis(Axis(0));
        let diagonal = Array2::from_diag(&(&totals * (1.0 + 1e-12) + f64::MIN_POSITIVE));
        match self.is_coupled {
            true => diagonal - variances.t().dot(&variances) + 1.0,
            false => diagonal,
        }
    }
}
