//! The screener's multilayer perceptron: a logistic output, trained on the squared error.

use ndarray::{Array1, Array2, ArrayView2, Axis};
use rand::seq::index;
use serde::{Deserialize, Serialize};

use crate::engines::network::{Network, OptimiserSettings, Trainer, gather_batch};
use crate::numeric::random::Seed;
use crate::{Progress, Result};

const OPTIMISER_SETTINGS: OptimiserSettings =
    OptimiserSettings { learning_rate: 0.001, dropout: 0.0, l2: 0.0 };
/// Training stops once a batch's mean squared error is at most this value.
const TARGET_MSE: f32 = 0.001;
const MAX_STEPS: usize = 500;
const BATCH_SIZE: usize = 128;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Perceptron {
    scaler: MinMaxScaler,
    network: Network,
}

/// Maps each input's training range to [−1, 1].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct MinMaxScaler {
    centres: Array1<f64>,
    scales: Array1<f64>,
}

impl Perceptron {
    pub fn fit(
        inputs: ArrayView2<f64>,
        labels: &[bool],
        seed: Seed,
        progress: &Progress,
    ) -> Result<Self> {
        let scaler = MinMaxScaler::fit(inputs);
        let row_count = labels.len();
        let mut trainer = Trainer::new(&[inputs.ncols(), 15, 8, 4, 1], OPTIMISER_SETTINGS, seed);
        let inputs = scaler.transform(inputs);
        let targets = Array2::from_shape_fn((row_count, 1), |(i, _)| f32::from(labels[i]));
        for _ in 0..MAX_STEPS {
            progress.check_cancelled()?;
            let batch_indices =
                index::sample(&mut trainer.rng, row_count, BATCH_SIZE.min(row_count)).into_vec();
            let compute_gradients = |logits: Array2<f32>| {
                let outputs = logits.mapv_into(logistic);
                let errors = &outputs - gather_batch(&targets, &batch_indices);
                (errors.pow2().mean()? > TARGET_MSE).then(|| errors * &outputs * (1.0 - &outputs))
            };
            if !trainer.step(gather_batch(&inputs, &batch_indices), compute_gradients) {
                break;
            }
        }
        progress.advance(1.0)?;
        Ok(Self { scaler, network: trainer.network })
    }

    pub fn predict_probabilities(&self, inputs: ArrayView2<f64>) -> Vec<f64> {
        let logits = self.network.compute_outputs(self.scaler.transform(inputs));
        logits.into_iter().map(|logit| logistic(logit).into()).collect()
    }

    pub fn is_valid(&self, input_count: usize) -> bool {
        [self.scaler.centres.len(), self.scaler.scales.len()] == [input_count; 2]
            && self.network.is_valid(input_count, 1)
    }
}

impl MinMaxScaler {
    fn fit(inputs: ArrayView2<f64>) -> Self {
        let minima = inputs.fold_axis(Axis(0), f64::INFINITY, |minimum, &x| minimum.min(x));
        let maxima = inputs.fold_axis(Axis(0), f64::NEG_INFINITY, |maximum, &x| maximum.max(x));
        Self {
            centres: (&minima + &maxima) / 2.0,
            scales: (maxima - minima).mapv(|range| if range > 0.0 { 2.0 / range } else { 0.0 }),
        }
    }

    fn transform(&self, inputs: ArrayView2<f64>) -> Array2<f32> {
        ((&inputs - &self.centres) * &self.scales).mapv(|x| x as f32)
    }
}

fn logistic(x: f32) -> f32 {
    1.0 / (1.0 + (-x).exp())
}
