//! A neural network on standardised columns, with early stopping on the inner folds.

use ndarray::{Array1, Array2, Axis};
use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::column_predictor::{Estimator, ScaledNetwork};
use super::columns::TrainingMatrix;
use super::details::{FitDetails, NetworkDetails};
use super::input_options::{InputKind, Transform};
use super::learner::{FitResult, Learner};
use super::size::TrainingSetSize;
use crate::data::target::{Target, select_by_indices};
use crate::data::training_set::TrainingSet;
use crate::data::tree::TreeRequirement;
use crate::engines::network::{
    MAX_HIDDEN_LAYERS, MAX_LAYER_WIDTH, OptimiserSettings, Trainer, gather_batch,
};
use crate::engines::scaling::StandardScaler;
use crate::error::ensure_in_range;
use crate::metrics::loss::Response;
use crate::model_selection::tuning::{EarlyStopping, INNER_FOLD_COUNT, InnerFolds, Split};
use crate::numeric::random::Seed;
use crate::{Progress, Result};

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct NeuralNetwork {
    /// The width of each hidden layer, up to 2,000.
    #[schema(min_items = 1, max_items = 4)]
    pub hidden: Vec<usize>,
    #[schema(minimum = 0, maximum = 0.9)]
    pub dropout: f32,
    #[schema(minimum = 0.000001, maximum = 0.1)]
    pub learning_rate: f32,
    /// The coefficient of the L2 penalty, which is the sum of the squared weights.
    #[schema(minimum = 0, maximum = 1)]
    pub l2: f32,
    #[schema(minimum = 1)]
    pub batch_size: usize,
    /// The maximum number of epochs. Inner cross-validation selects the number used.
    #[schema(minimum = 1, maximum = 1000)]
    pub max_epochs: usize,
    /// Early stopping: the number of epochs without improvement after which the search ends.
    #[schema(minimum = 1, maximum = 1000)]
    pub patience: usize,
    pub inputs: InputKind,
    pub transform: Transform,
}

impl Default for NeuralNetwork {
    fn default() -> Self {
        Self {
            hidden: vec![64],
            dropout: 0.3,
            learning_rate: 0.001,
            l2: 1e-5,
            batch_size: 32,
            max_epochs: 300,
            patience: 10,
            inputs: InputKind::Features,
            transform: Transform::Log,
        }
    }
}

/// The state of a network being trained on the rows of `inputs` at `training_indices`.
struct TrainingState<'a> {
    inputs: &'a Array2<f32>,
    training_indices: Vec<usize>,
    response: Response,
    intercepts: Array1<f64>,
    target_scale: f64,
    trainer: Trainer,
}

impl Learner for NeuralNetwork {
    fn get_tree_requirement(&self) -> TreeRequirement {
        self.inputs.get_tree_requirement()
    }

    fn validate(&self, _: &Target, _: usize) -> Result<()> {
        ensure_in_range("method.hidden.length", self.hidden.len(), 1..=MAX_HIDDEN_LAYERS)?;
        self.hidden
            .iter()
            .try_for_each(|&width| ensure_in_range("method.hidden", width, 1..=MAX_LAYER_WIDTH))?;
        ensure_in_range("method.dropout", self.dropout, 0.0..=0.9)?;
        ensure_in_range("method.learning_rate", self.learning_rate, 1e-6..=0.1)?;
        ensure_in_range("method.l2", self.l2, 0.0..=1.0)?;
        ensure_in_range(
            "method.batch_size",
            self.batch_size,
            1..=crate::engines::forest::MAX_SAMPLES,
        )?;
        ensure_in_range("method.max_epochs", self.max_epochs, 1..=1000)?;
        ensure_in_range("method.patience", self.patience, 1..=1000)
    }

    fn estimate_memory_bytes(&self, size: TrainingSetSize) -> f64 {
        let size = self.inputs.adjust_size(size);
        let max_width = self.hidden.iter().max().map_or(0.0, |&w| w as f64);
        let weight_count = (size.feature_count + 3.0 * max_width) * max_width;
        8.0 * size.sample_count * size.feature_count
            + 32.0 * size.nonzero_count
            + 16.0 * INNER_FOLD_COUNT as f64 * weight_count
    }

    fn fit(
        &self,
        training_set: &TrainingSet,
        seed: Seed,
        progress: &Progress,
    ) -> Result<FitResult> {
        let matrix = TrainingMatrix::new_with_dense_limit(training_set, self.inputs)?;
        let rows = matrix.transform_rows(self.transform.into());
        let scaler =
            StandardScaler::fit(&rows).upweight_covariates(training_set.covariates.ncols());
        let inputs = scaler.transform_to_dense(&rows);
        let build_state = |training_indices| {
            self.initialise_training(
                &inputs,
                &training_set.target,
                training_indices,
                seed.derive_child(0),
            )
        };

        let folds = InnerFolds::new(
            &training_set.target,
            &training_set.groups,
            INNER_FOLD_COUNT,
            seed.derive_child(1),
        )
        .require_splits()?;
        let evaluate_fold = |state: &mut TrainingState, split: &Split, _| {
            state.run_epoch(self.batch_size, progress)?;
            let outputs = state.trainer.network.compute_outputs(gather_batch(&inputs, &split.test));
            let scores = outputs.mapv(f64::from) * state.target_scale + &state.intercepts;
            Ok(folds.evaluate_deviance(split, &state.response.decoder, scores))
        };
        let early_stopping = EarlyStopping {
            max_steps: self.max_epochs,
            patience: self.patience,
            min_improvement: 1e-3,
        };
        let states = folds.splits.iter().map(|split| build_state(split.train.clone())).collect();
        let tuning_result =
            folds.tune(states, early_stopping, evaluate_fold, &progress.create_subtask(0.8))?;

        let mut final_state = build_state((0..inputs.nrows()).collect());
        let epochs = tuning_result.step + 1;
        (0..epochs).try_for_each(|_| final_state.run_epoch(self.batch_size, progress))?;
        progress.advance(0.2)?;
        let TrainingState {
            response,
            intercepts,
            target_scale,
            trainer: Trainer { network, .. },
            ..
        } = final_state;
        let estimator = Estimator::Network(Box::new(ScaledNetwork {
            scaler,
            network,
            target_scale,
            intercepts,
        }));
        Ok(FitResult {
            predictor: estimator
                .into_predictor(matrix.columns, self.transform.into(), response.y.ncols())
                .with_decoder(response.decoder)
                .into(),
            details: FitDetails::Network(NetworkDetails { epochs }),
            out_of_fold: Some(tuning_result.held_out),
        })
    }
}

impl NeuralNetwork {
    fn initialise_training<'a>(
        &self,
        inputs: &'a Array2<f32>,
        target: &Target,
        training_indices: Vec<usize>,
        seed: Seed,
    ) -> TrainingState<'a> {
        let response = Response::new(&target.select_samples(&training_indices));
        let intercepts = response.compute_null_intercepts();
        let target_scale = response.compute_target_scale();
        let widths = [&[inputs.ncols()], &self.hidden[..], &[intercepts.len()]].concat();
        let Self { learning_rate, dropout, l2, .. } = *self;
        let mut trainer =
            Trainer::new(&widths, OptimiserSettings { learning_rate, dropout, l2 }, seed);
        trainer.zero_output_weights();
        TrainingState { inputs, training_indices, response, intercepts, target_scale, trainer }
    }
}

impl TrainingState<'_> {
    fn run_epoch(&mut self, batch_size: usize, progress: &Progress) -> Result<()> {
        let mut order: Vec<usize> = (0..self.training_indices.len()).collect();
        order.shuffle(&mut self.trainer.rng);
        for batch_indices in order.chunks(batch_size) {
            progress.check_cancelled()?;
            let compute_gradients = |outputs: Array2<f32>| {
                let means = self
                    .response
                    .compute_means(outputs.mapv(f64::from) * self.target_scale + &self.intercepts);
                let errors = means - self.response.y.select(Axis(0), batch_indices);
                // Clamp the gradient, because very large counts would overflow `f32`.
                Some(errors.mapv(|error| (error / self.target_scale).clamp(-1e9, 1e9) as f32))
            };
            self.trainer.step(
                gather_batch(
                    self.inputs,
                    &select_by_indices(&self.training_indices, batch_indices),
                ),
                compute_gradients,
            );
        }
        Ok(())
    }
}
