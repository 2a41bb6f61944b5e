//! Calibration of a learner's raw scores, fitted to out-of-fold predictions.

use itertools::Itertools;
use ndarray::{Array1, Array2, ArrayView1, Axis};
use serde::{Deserialize, Serialize};

use crate::data::target::Target;
use crate::metrics::loss::apply_softmax;
use crate::numeric::algebra::invert_matrix;

/// Keeps calibration monotonically increasing, even if the raw scores have no signal.
const MIN_SLOPE: f64 = 1e-3;
/// Standard deviations of the Gaussian priors on the slopes, whose mean is 1. They prevent a large
/// slope when the raw scores have low variance. The values are empirical.
const SLOPE_PRIOR_SD: f64 = 2.0;
const LINEAR_SLOPE_PRIOR_SD: f64 = 0.25;
/// Softmax is invariant to a shift of all biases; this L2 penalty makes the optimum unique.
const BIAS_PENALTY: f64 = 1e-3;
/// Candidate values of `softness`: from nearly logarithmic, for likelihood-based learners, to
/// nearly linear, for least squares.
const SOFTNESS_GRID: [f64; 3] = [0.002, 0.05, 1.0];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Calibration {
    Classes(ProbabilityCalibrator),
    Values(LinearCalibrator),
}

/// Applies `softmax` to a soft logarithm of the raw probabilities, asinh(p / `softness`).
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ProbabilityCalibrator {
    pub(super) softness: f64,
    pub(super) softmax: SoftmaxCalibrator,
}

/// Linear calibration. The result is clamped to `range`, extended to include the raw prediction.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LinearCalibrator {
    pub(super) intercept: f64,
    pub(super) slope: f64,
    pub(super) range: [f64; 2],
}

/// Probabilities proportional to exp(`slope` × score + bias). For two classes, this is Platt
/// scaling.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SoftmaxCalibrator {
    pub(super) slope: f64,
    /// `None` for a class that is absent from the training samples.
    pub(super) biases: Vec<Option<f64>>,
    /// The minimum probability, 1 / (sample count + class count): the Laplace estimate for a class
    /// with no observations.
    pub(super) floor: f64,
}

pub struct SoftmaxFit {
    pub calibrator: SoftmaxCalibrator,
    /// The penalised cross-entropy.
    pub loss: f64,
}

impl Calibration {
    /// `raw_scores` has a row for each sample of `target`, which must not be empty.
    pub(crate) fn fit(raw_scores: &Array2<f64>, target: &Target) -> Self {
        match target {
            Target::Classes { labels, .. } => {
                let fit_with_softness = |softness: f64| {
                    let scores = raw_scores.mapv(|p| compute_soft_log(p, softness));
                    (softness, SoftmaxCalibrator::fit(&scores, labels))
                };
                let fits = SOFTNESS_GRID.into_iter().map(fit_with_softness);
                let (softness, fit) = fits
                    .min_by(|(_, a), (_, b)| a.loss.total_cmp(&b.loss))
                    .expect("`SOFTNESS_GRID` is not empty");
                Self::Classes(ProbabilityCalibrator { softness, softmax: fit.calibrator })
            }
            Target::Values(y) => fit_linear_calibrator(raw_scores.column(0), ArrayView1::from(y)),
            // An intercept would dominate small counts, so only the slope is fitted.
            Target::Counts(y) => {
                let slope = (y.iter().sum::<f64>() + 1.0) / (raw_scores.sum() + 1.0);
                Self::Values(LinearCalibrator {
                    intercept: 0.0,
                    slope,
                    range: [0.0, y.iter().copied().fold(0.0, f64::max)],
                })
            }
        }
    }

    pub(crate) fn apply(&self, raw_scores: &[f64]) -> Vec<f64> {
        match *self {
            Self::Classes(ProbabilityCalibrator { softness, ref softmax }) => softmax
                .predict_probabilities(raw_scores.iter().map(|&p| compute_soft_log(p, softness))),
            Self::Values(LinearCalibrator { intercept, slope, range: [low, high] }) => {
                vec![
                    (intercept + slope * raw_scores[0])
                        .max(low.min(raw_scores[0]))
                        .min(high.max(raw_scores[0])),
                ]
            }
        }
    }

    pub(crate) fn is_valid(&self, class_count: usize) -> bool {
        match self {
            Self::Classes(ProbabilityCalibrator { softmax, .. }) => softmax.is_valid(class_count),
            Self::Values(_) => class_count == 0,
        }
    }
}

/// Defined for all real inputs, because least squares can predict outside [0, 1]. Scaled so that
/// its derivative at 0.5 equals that of the logarithm.
fn compute_soft_log(probability: f64, softness: f64) -> f64 {
    (probability / softness).asinh() * 2.0 * softness.hypot(0.5)
}

fn fit_linear_calibrator(x: ArrayView1<f64>, y: ArrayView1<f64>) -> Calibration {
    let sample_count = y.len() as f64;
    let [x_mean, y_mean] = [x.sum(), y.sum()].map(|sum| sum / sample_count);
    let dx = &x - x_mean;
    let dy = &y - y_mean;
    let ridge_penalty =
        (&dy - &dx).pow2().sum() / sample_count / LINEAR_SLOPE_PRIOR_SD.powi(2) + f64::MIN_POSITIVE;
    let slope = ((dx.dot(&dy) + ridge_penalty) / (dx.dot(&dx) + ridge_penalty)).max(MIN_SLOPE);
    let range = y.iter().copied().minmax().into_option().unwrap_or_default().into();
    Calibration::Values(LinearCalibrator { intercept: y_mean - slope * x_mean, slope, range })
}

impl SoftmaxCalibrator {
    /// `scores` has a row per sample and a column per class.
    pub fn fit(scores: &Array2<f64>, labels: &[usize]) -> SoftmaxFit {
        let class_counts = labels.iter().copied().counts();
        let observed_classes = class_counts.keys().copied().sorted().collect_vec();
        // Platt's smoothed targets are slightly below 1, which prevents overconfidence on small
        // samples.
        let compute_soft_target = |(i, k): (usize, usize)| {
            let smoothing = 1.0 / (class_counts[&labels[i]] + 2) as f64;
            if labels[i] == observed_classes[k] {
                1.0 - smoothing
            } else {
                smoothing / (observed_classes.len() - 1) as f64
            }
        };
        let likelihood = Likelihood {
            scores: scores.select(Axis(1), &observed_classes),
            targets: Array2::from_shape_fn(
                (labels.len(), observed_classes.len()),
                compute_soft_target,
            ),
        };
        let mut optimum = likelihood.maximise(0.0, true);
        if optimum.parameters[observed_classes.len()] < MIN_SLOPE {
            optimum = likelihood.maximise(MIN_SLOPE, false);
        }
        let Iterate { parameters, loss, .. } = optimum;
        let get_bias = |class| Some(parameters[observed_classes.binary_search(&class).ok()?]);
        let calibrator = Self {
            slope: parameters[observed_classes.len()],
            biases: (0..scores.ncols()).map(get_bias).collect(),
            floor: 1.0 / (labels.len() + observed_classes.len()) as f64,
        };
        SoftmaxFit { calibrator, loss }
    }

    pub fn predict_probabilities(&self, scores: impl IntoIterator<Item = f64>) -> Vec<f64> {
        let compute_logit = |(score, bias): (f64, &Option<f64>)| {
            bias.map_or(f64::NEG_INFINITY, |bias| self.slope * score + bias)
        };
        let mut logits: Vec<f64> =
            scores.into_iter().zip(&self.biases).map(compute_logit).collect();
        apply_softmax((&mut logits[..]).into());
        let remaining_mass = 1.0 - self.floor * self.biases.iter().flatten().count() as f64;
        let apply_floor =
            |(p, bias): (f64, &Option<f64>)| bias.map_or(0.0, |_| self.floor + remaining_mass * p);
        logits.into_iter().zip(&self.biases).map(apply_floor).collect()
    }

    pub(crate) fn is_valid(&self, class_count: usize) -> bool {
        class_count > 1 && self.biases.len() == class_count
    }
}

/// The penalised softmax likelihood. The parameter vector holds the biases, followed by the slope.
struct Likelihood {
    scores: Array2<f64>,
    targets: Array2<f64>,
}

/// A parameter vector, with its probabilities and penalised loss.
struct Iterate {
    parameters: Array1<f64>,
    probabilities: Array2<f64>,
    loss: f64,
}

impl Likelihood {
    /// Newton's method with step halving, starting from `initial_slope` and zero biases.
    fn maximise(&self, initial_slope: f64, is_slope_free: bool) -> Iterate {
        let mut parameters = Array1::zeros(self.scores.ncols() + 1);
        parameters[self.scores.ncols()] = initial_slope;
        let mut current = self.evaluate_loss(parameters);
        for _ in 0..100 {
            let step = self.compute_newton_step(&current, is_slope_free);
            let try_step = |halving_count| {
                self.evaluate_loss(&current.parameters + &step * 0.5f64.powi(halving_count))
            };
            let Some(next) = (0..20).map(try_step).find(|next| next.loss <= current.loss) else {
                break;
            };
            let has_converged = current.loss - next.loss <= 1e-10 * next.loss;
            current = next;
            if has_converged {
                break;
            }
        }
        current
    }

    fn evaluate_loss(&self, parameters: Array1<f64>) -> Iterate {
        let (biases, slope) = parameters.view().split_at(Axis(0), self.scores.ncols());
        let mut probabilities = &self.scores * slope[0] + biases;
        probabilities.outer_iter_mut().for_each(apply_softmax);
        let cross_entropy: f64 =
            probabilities.iter().zip(&self.targets).map(|(p, t)| -t * p.ln()).sum();
        let penalty =
            BIAS_PENALTY * biases.dot(&biases) + ((slope[0] - 1.0) / SLOPE_PRIOR_SD).powi(2);
        Iterate { parameters, probabilities, loss: cross_entropy + penalty / 2.0 }
    }

    fn compute_newton_step(
        &self,
        Iterate { parameters, probabilities, .. }: &Iterate,
        is_slope_free: bool,
    ) -> Array1<f64> {
        let class_count = self.scores.ncols();
        let slope_mask = f64::from(is_slope_free);
        let centred =
            &self.scores - (probabilities * &self.scores).sum_axis(Axis(1)).insert_axis(Axis(1));
        let residuals = &self.targets - probabilities;
        let weighted = probabilities * &centred;
        let class_totals = probabilities.sum_axis(Axis(0));
        let cross_terms = weighted.sum_axis(Axis(0)) * slope_mask;
        let probability_products = probabilities.t().dot(probabilities);
        let compute_hessian_entry =
            |(i, j): (usize, usize)| match (i < class_count, j < class_count) {
                (true, true) => {
                    f64::from(i == j) * (class_totals[i] + BIAS_PENALTY)
                        - probability_products[(i, j)]
                }
                (false, false) => (&weighted * &centred).sum() + SLOPE_PRIOR_SD.powi(-2),
                _ => cross_terms[i.min(j)],
            };
        let compute_gradient_entry = |i: usize| match i < class_count {
            true => residuals.column(i).sum() - BIAS_PENALTY * parameters[i],
            false => {
                slope_mask
                    * ((&residuals * &centred).sum()
                        - (parameters[class_count] - 1.0) / SLOPE_PRIOR_SD.powi(2))
            }
        };
        invert_matrix(&Array2::from_shape_fn(
            (class_count + 1, class_count + 1),
            compute_hessian_entry,
        ))
        .dot(&Array1::from_shape_fn(class_count + 1, compute_gradient_entry))
    }
}
