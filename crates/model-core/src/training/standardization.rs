//! Makes the scores of different folds' models comparable, so that they can be ranked together.
//!
//! Holding out a case lowers the training prevalence, and so the model's intercept, and changes its
//! tuning. Pooled as they are, leave-one-out scores of a model without signal have an AUC near 0.

use ndarray::{Array2, Axis};

use super::cohort::Cohort;
use crate::metrics::weighted_metrics::OutOfFoldPrediction;
use crate::model::{BATCH_SIZE, Model};
use crate::model_selection::tuning::stack_rows;
use crate::numeric::parallel::map_parallel;
use crate::preprocessing::PreprocessedSample;

/// Raw scores with a smaller standard deviation are constant, apart from rounding error.
const MIN_STANDARD_DEVIATION: f64 = 1e-9;

/// Sets the `ranking_scores` of `predictions` to z-scores of the raw scores of `model`, relative to
/// those of its `train` samples.
pub(super) fn standardize_scores(
    model: &Model,
    cohort: &Cohort,
    train: &[usize],
    predictions: &mut [OutOfFoldPrediction],
) {
    let reference = predict_raw_scores(model, cohort, train);
    let means = reference.sum_axis(Axis(0)) / train.len() as f64;
    let scales = reference
        .std_axis(Axis(0), 0.0)
        .mapv(|deviation| if deviation > MIN_STANDARD_DEVIATION { deviation.recip() } else { 0.0 });
    let test: Vec<usize> = predictions.iter().map(|prediction| prediction.sample).collect();
    let z_scores = (predict_raw_scores(model, cohort, &test) - means) * scales;
    for (prediction, row) in predictions.iter_mut().zip(z_scores.outer_iter()) {
        prediction.ranking_scores = Some(row.to_vec());
    }
}

fn predict_raw_scores(model: &Model, cohort: &Cohort, sample_indices: &[usize]) -> Array2<f64> {
    let predict_batch = |batch: &[usize]| {
        let transform = |&index: &usize| model.preprocessor.transform(&cohort.get_sample(index));
        let samples: Vec<_> = batch.iter().map(transform).collect();
        let inputs: Vec<_> = samples.iter().map(PreprocessedSample::as_inputs).collect();
        model.predictor.predict(&inputs)
    };
    let batches = map_parallel(sample_indices.chunks(BATCH_SIZE), predict_batch);
    stack_rows(batches.into_iter().flatten(), model.output_count())
}
