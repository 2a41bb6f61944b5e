//! A feed-forward neural network of tanh layers, trained by Adam (Kingma and Ba 2015) with dropout.
//! The outputs are linear; the caller supplies the loss.

use ndarray::{Array1, Array2, Axis, Zip};
use rand::RngExt;
use serde::{Deserialize, Serialize};

use crate::numeric::quadrature::compute_gauss_legendre_rule;
use crate::numeric::random::{Rng, Seed};

/// Adam's β₁ and β₂: the decay rates of the first and second moment estimates.
const ADAM_BETAS: [f32; 2] = [0.9, 0.999];
pub const MAX_HIDDEN_LAYERS: usize = 4;
pub const MAX_LAYER_WIDTH: usize = 2000;
const QUADRATURE_POINT_COUNT: usize = 32;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Network {
    layers: Vec<Layer>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Layer {
    /// Shape: inputs × outputs.
    weights: Array2<f32>,
    /// Shape: 1 × outputs.
    biases: Array2<f32>,
}

#[derive(Clone, Copy, Debug)]
pub struct OptimiserSettings {
    pub learning_rate: f32,
    /// The probability that a hidden unit is dropped, per sample and step.
    pub dropout: f32,
    /// The coefficient of the L2 penalty, which is the sum of the squared weights.
    pub l2: f32,
}

pub struct Trainer {
    pub network: Network,
    pub rng: Rng,
    settings: OptimiserSettings,
    moments: Vec<[Moments; 2]>,
    step_count: i32,
}

/// A layer's input, and its derivatives with respect to the previous layer's pre-activations.
struct LayerInput {
    values: Array2<f32>,
    activation_derivatives: Option<Array2<f32>>,
}

struct ForwardPass {
    layer_inputs: Vec<LayerInput>,
    outputs: Array2<f32>,
}

impl Network {
    /// Returns one row of outputs per row of `inputs`.
    pub fn compute_outputs(&self, inputs: Array2<f32>) -> Array2<f32> {
        self.forward(inputs, || 1.0).outputs
    }

    /// Attributes the change in output `output_index`, from a zero baseline to `inputs`, to each
    /// input by integrated gradients (Sundararajan, Taly and Yan 2017).
    pub(crate) fn compute_integrated_gradients(
        &self,
        inputs: &[f32],
        output_index: usize,
    ) -> Array1<f32> {
        let points = compute_gauss_legendre_rule(QUADRATURE_POINT_COUNT);
        let interpolate = |(point, j): (usize, usize)| points[point].position as f32 * inputs[j];
        let path = Array2::from_shape_fn((QUADRATURE_POINT_COUNT, inputs.len()), interpolate);
        let ForwardPass { layer_inputs, outputs } = self.forward(path, || 1.0);
        let weight =
            |(point, k): (usize, usize)| points[point].weight as f32 * f32::from(k == output_index);
        let output_gradients = Array2::from_shape_fn(outputs.dim(), weight);
        let layers = self.layers.iter().zip(&layer_inputs).rev();
        let gradients = layers
            .fold(output_gradients, |gradients, (layer, input)| layer.backward(&gradients, input));
        gradients.sum_axis(Axis(0)) * ndarray::aview1(inputs)
    }

    pub(crate) fn is_valid(&self, input_count: usize, output_count: usize) -> bool {
        let next_width = |width: usize, Layer { weights, biases }: &Layer| {
            let has_valid_shape = weights.nrows() == width && biases.dim() == (1, weights.ncols());
            Some(weights.ncols())
                .filter(|&output_width| has_valid_shape && output_width <= MAX_LAYER_WIDTH)
        };
        self.layers.len() <= MAX_HIDDEN_LAYERS + 1
            && self.layers.iter().try_fold(input_count, next_width) == Some(output_count)
    }

    /// `dropout_mask` is called once per hidden activation and returns its multiplier.
    fn forward(&self, inputs: Array2<f32>, mut dropout_mask: impl FnMut() -> f32) -> ForwardPass {
        let mut layer_inputs = Vec::new();
        let mut values = inputs;
        for (index, layer) in self.layers.iter().enumerate() {
            let activation_derivatives = (index > 0).then(|| {
                values.map_mut(|value| {
                    // Equivalent to `f32::tanh`, which is several times slower.
                    let tanh = 2.0 / (1.0 + (-2.0 * *value).exp()) - 1.0;
                    let factor = dropout_mask();
                    *value = factor * tanh;
                    factor * (1.0 - tanh * tanh)
                })
            });
            let pre_activations = values.dot(&layer.weights) + &layer.biases;
            layer_inputs.push(LayerInput {
                values: std::mem::replace(&mut values, pre_activations),
                activation_derivatives,
            });
        }
        ForwardPass { layer_inputs, outputs: values }
    }
}

impl Layer {
    /// Backpropagates `gradients` from this layer's pre-activations to the previous layer's, or to
    /// the network's inputs.
    fn backward(&self, gradients: &Array2<f32>, input: &LayerInput) -> Array2<f32> {
        input
            .activation_derivatives
            .iter()
            .fold(gradients.dot(&self.weights.t()), |product, derivatives| product * derivatives)
    }
}

impl Trainer {
    /// `widths` lists the layer sizes from input to output. Weights use Glorot uniform
    /// initialisation (Glorot and Bengio 2010).
    pub fn new(widths: &[usize], settings: OptimiserSettings, seed: Seed) -> Self {
        let mut rng = seed.to_rng();
        let layer = |pair: &[usize]| {
            let limit = (6.0 / (pair[0] + pair[1]) as f32).sqrt();
            let sample_weight = || rng.random_range(-limit..limit);
            let weights = Array2::from_shape_simple_fn((pair[0], pair[1]), sample_weight);
            Layer { weights, biases: Array2::zeros((1, pair[1])) }
        };
        let layers: Vec<Layer> = widths.windows(2).map(layer).collect();
        let moments = |layer: &Layer| {
            [Moments::zeros_like(&layer.weights), Moments::zeros_like(&layer.biases)]
        };
        let moments = layers.iter().map(moments).collect();
        Self { network: Network { layers }, rng, settings, moments, step_count: 0 }
    }

    /// Zeroes the output layer's weights, so that the initial outputs are 0 rather than random.
    pub fn zero_output_weights(&mut self) {
        self.network.layers.iter_mut().rev().take(1).for_each(|layer| layer.weights.fill(0.0));
    }

    /// Performs one Adam step on `batch`. `compute_loss_gradients` maps the outputs to the
    /// per-sample loss gradients, or returns `None` to skip the step. Returns whether the weights
    /// were updated.
    pub fn step(
        &mut self,
        batch: Array2<f32>,
        compute_loss_gradients: impl FnOnce(Array2<f32>) -> Option<Array2<f32>>,
    ) -> bool {
        let OptimiserSettings { learning_rate, dropout, l2 } = self.settings;
        let batch_size = batch.nrows() as f32;
        let dropout_mask =
            || f32::from(dropout == 0.0 || self.rng.random::<f32>() >= dropout) / (1.0 - dropout);
        let ForwardPass { layer_inputs, outputs } = self.network.forward(batch, dropout_mask);
        let Some(mut gradients) =
            compute_loss_gradients(outputs).map(|gradients| gradients / batch_size)
        else {
            return false;
        };
        self.step_count = self.step_count.saturating_add(1);
        let [first_moment_correction, second_moment_correction] =
            ADAM_BETAS.map(|beta| 1.0 - beta.powi(self.step_count));
        let step_size = learning_rate * second_moment_correction.sqrt() / first_moment_correction;
        let layers = self.network.layers.iter_mut().zip(&mut self.moments).zip(&layer_inputs);
        for ((layer, [weight_moments, bias_moments]), input) in layers.rev() {
            let weight_gradients = input.values.t().dot(&gradients);
            let bias_gradients = gradients.sum_axis(Axis(0)).insert_axis(Axis(0));
            if input.activation_derivatives.is_some() {
                gradients = layer.backward(&gradients, input);
            }
            weight_moments.apply_update(&mut layer.weights, &weight_gradients, step_size, l2);
            bias_moments.apply_update(&mut layer.biases, &bias_gradients, step_size, 0.0);
        }
        true
    }
}

/// Copies the rows of `matrix` at `row_indices` into a batch.
pub fn gather_batch(matrix: &Array2<f32>, row_indices: &[usize]) -> Array2<f32> {
    let mut rows = Array2::zeros((row_indices.len(), matrix.ncols()));
    rows.outer_iter_mut()
        .zip(row_indices)
        .for_each(|(mut row, &index)| row.assign(&matrix.row(index)));
    rows
}

struct Moments {
    mean: Array2<f32>,
    mean_square: Array2<f32>,
}

impl Moments {
    fn zeros_like(values: &Array2<f32>) -> Self {
        Self { mean: Array2::zeros(values.dim()), mean_square: Array2::zeros(values.dim()) }
    }

    fn apply_update(
        &mut self,
        values: &mut Array2<f32>,
        gradient: &Array2<f32>,
        step_size: f32,
        l2: f32,
    ) {
        let elements =
            Zip::from(values).and(gradient).and(&mut self.mean).and(&mut self.mean_square);
        elements.for_each(|value, &derivative, mean, mean_square| {
            let derivative = derivative + 2.0 * l2 * *value;
            *mean += (1.0 - ADAM_BETAS[0]) * (derivative - *mean);
            *mean_square += (1.0 - ADAM_BETAS[1]) * (derivative * derivative - *mean_square);
            *value -= step_size * *mean / (mean_square.sqrt() + 1e-8);
        });
    }
}
