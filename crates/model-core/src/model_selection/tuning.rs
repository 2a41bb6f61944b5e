//! Inner cross-validation within one training set: tunes a learner's hyperparameters and produces
//! out-of-fold predictions.

use itertools::Itertools;
use ndarray::{Array2, ArrayView1};

use super::folds::{assign_stratified_folds, split_train_test};
use crate::data::target::Target;
use crate::data::task::Task;
use crate::metrics::loss::Decoder;
use crate::numeric::parallel::try_map_parallel;
use crate::numeric::random::Seed;
use crate::{Error, Progress, Result};

pub(crate) const INNER_FOLD_COUNT: usize = 5;

pub(crate) struct InnerFolds<'a> {
    target: &'a Target,
    /// Each sample's fold index.
    pub fold_indices: Vec<usize>,
    /// The splits whose training target is not constant.
    pub splits: Vec<Split>,
}

pub(crate) struct Split {
    pub train: Vec<usize>,
    pub test: Vec<usize>,
}

/// The loss and predictions on one fold's test samples at one hyperparameter step.
pub(crate) struct FoldEvaluation {
    pub loss: f64,
    /// One row per test sample.
    pub predictions: Array2<f64>,
}

/// A search stops after `max_steps` steps, or `patience` steps after the last step that reduced the
/// loss by more than the fraction `min_improvement`.
#[derive(Clone, Copy)]
pub(crate) struct EarlyStopping {
    pub max_steps: usize,
    pub patience: usize,
    pub min_improvement: f64,
}

pub(crate) struct TuningResult {
    /// The zero-based index of the best step.
    pub step: usize,
    pub loss: f64,
    /// One row per sample; NaN for a sample that is in no split's test set.
    pub held_out: Array2<f64>,
}

impl EarlyStopping {
    /// Evaluates all `step_count` steps.
    pub const fn exhaustive(step_count: usize) -> Self {
        Self { max_steps: step_count, patience: step_count, min_improvement: 0.0 }
    }
}

impl<'a> InnerFolds<'a> {
    pub fn new(target: &'a Target, groups: &[usize], fold_count: usize, seed: Seed) -> Self {
        let fold_count = fold_count.min(groups.iter().unique().count());
        let fold_indices = assign_stratified_folds(target, groups, fold_count, seed);
        let splits = (0..fold_count).map(|fold| split_train_test(&fold_indices, fold));
        let splits = splits.filter(|(train, _)| target.select_samples(train).has_variation());
        Self {
            target,
            splits: splits.map(|(train, test)| Split { train, test }).collect(),
            fold_indices,
        }
    }

    /// Returns an error if `splits` is empty, for learners that require inner cross-validation.
    pub fn require_splits(self) -> Result<Self> {
        match self.splits.is_empty() {
            false => Ok(self),
            true => Err(Error::invalid(
                "too few groups for inner cross-validation: no inner training fold has two distinct \
                 outcomes; add samples, or use a forest",
            )),
        }
    }

    /// Calls `map_split` on each split in parallel.
    pub fn map_splits<T: Send>(
        &self,
        map_split: impl Fn(usize, &Split) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        try_map_parallel(self.splits.iter().enumerate(), |(index, split)| map_split(index, split))
    }

    /// Evaluates each hyperparameter step on all inner folds, and returns the step with the lowest
    /// total validation loss. `states` has one entry per split.
    pub fn tune<State: Send>(
        &self,
        mut states: Vec<State>,
        early_stopping: EarlyStopping,
        evaluate_step: impl Fn(&mut State, &Split, usize) -> Result<FoldEvaluation> + Sync,
        progress: &Progress,
    ) -> Result<TuningResult> {
        let mut best: Option<TuningResult> = None;
        let mut step = 0;
        while step
            < early_stopping
                .max_steps
                .min(best.as_ref().map_or(1, |result| result.step + early_stopping.patience + 1))
        {
            let pairs = states.iter_mut().zip(&self.splits);
            let evaluations =
                try_map_parallel(pairs, |(state, split)| evaluate_step(state, split, step))?;
            let loss: f64 = evaluations.iter().map(|evaluation| evaluation.loss).sum();
            if best
                .as_ref()
                .is_none_or(|best| loss < best.loss * (1.0 - early_stopping.min_improvement))
            {
                let held_out = self.collect_out_of_fold(
                    evaluations.into_iter().map(|evaluation| evaluation.predictions),
                );
                best = Some(TuningResult { step, loss, held_out });
            }
            step += 1;
            progress.advance(1.0 / early_stopping.max_steps as f64)?;
        }
        progress
            .advance((early_stopping.max_steps - step) as f64 / early_stopping.max_steps as f64)?;
        Ok(best.expect("`max_steps` is at least 1"))
    }

    /// Merges the predictions of each split into one matrix in sample order.
    pub fn collect_out_of_fold(
        &self,
        by_split: impl IntoIterator<Item = Array2<f64>>,
    ) -> Array2<f64> {
        let mut out_of_fold =
            Array2::from_elem((self.fold_indices.len(), self.target.output_count()), f64::NAN);
        for (split, rows) in self.splits.iter().zip(by_split) {
            split
                .test
                .iter()
                .zip(rows.outer_iter())
                .for_each(|(&i, row)| out_of_fold.row_mut(i).assign(&row));
        }
        out_of_fold
    }

    /// Evaluates link-scale `scores` with the loss function of `decoder`.
    pub fn evaluate_deviance(
        &self,
        split: &Split,
        decoder: &Decoder,
        scores: Array2<f64>,
    ) -> FoldEvaluation {
        let rows = scores.outer_iter().map(|row| decoder.decode(row.to_owned()));
        FoldEvaluation {
            loss: decoder.compute_held_out_loss(&scores, &self.target.select_samples(&split.test)),
            predictions: stack_rows(rows, self.target.output_count()),
        }
    }

    pub fn evaluate_squared_error(
        &self,
        split: &Split,
        predictions: Array2<f64>,
    ) -> FoldEvaluation {
        let compute_squared_error = |(&sample, row): (&usize, ArrayView1<f64>)| {
            let clamp_probability = |x: f64| match self.target.task() {
                Task::Classification => x.clamp(0.0, 1.0),
                Task::Regression | Task::Counts => x,
            };
            let errors = row
                .iter()
                .enumerate()
                .map(|(k, &x)| clamp_probability(x) - self.target.get_value(sample, k));
            errors.map(|error| error * error).sum::<f64>()
        };
        FoldEvaluation {
            loss: split.test.iter().zip(predictions.outer_iter()).map(compute_squared_error).sum(),
            predictions,
        }
    }
}

/// Stacks `rows`, each of length `column_count`, into a matrix.
pub(crate) fn stack_rows(
    rows: impl IntoIterator<Item = impl IntoIterator<Item = f64>>,
    column_count: usize,
) -> Array2<f64> {
    let values: Vec<f64> = rows.into_iter().flatten().collect();
    Array2::from_shape_vec((values.len() / column_count, column_count), values)
        .expect("every row has `column_count` values")
}
