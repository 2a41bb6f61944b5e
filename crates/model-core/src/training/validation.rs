//! Cross-validation: a complete fit for each fold, with test samples scored by the same code as in
//! serving.

use std::collections::{BTreeMap, HashSet};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use rayon::prelude::*;

use super::fitting::{FittedModel, Fitter};
use super::importance::FeatureImportances;
use super::partition::Partition;
use super::report::{FoldReport, HeldOutPrediction, ObservedOutcome};
use super::standardization::standardize_scores;
use crate::metrics::pooling::requires_pooled_ranking;
use crate::metrics::weighted_metrics::OutOfFoldPrediction;
use crate::model::ScoredSample;
use crate::numeric::parallel::map_parallel;
use crate::numeric::random::Seed;
use crate::{Progress, Result};

/// Up to this sample count, one fit cannot use all threads. Above it, concurrent fits need too much
/// memory. The value is empirical.
const MAX_SAMPLES_FOR_PARALLEL_FOLDS: usize = 1000;

#[derive(Clone)]
pub(super) struct Fold {
    /// One-based.
    pub repeat: usize,
    pub name: String,
    /// Sample indices in the cohort.
    pub train: Vec<usize>,
    pub test: Vec<usize>,
}

/// One run of a method over all folds.
#[derive(Clone, Copy)]
pub(super) struct CrossValidation<'a> {
    pub fitter: Fitter<'a>,
    pub folds: &'a [Fold],
    /// Each fold's seed is derived from this one and the fold's index.
    pub seed: Seed,
    /// How many folds, from the first, also compute feature importances.
    pub importance_fold_count: usize,
    /// The prefix of the progress message.
    pub stage: &'a str,
}

/// What metrics are computed on: the folds and predictions without the refused samples.
#[derive(Default)]
pub(super) struct ScoredFolds {
    /// A fold whose test samples are all refused is omitted.
    pub folds: Vec<Fold>,
    /// Their `fold` indexes `folds`.
    pub predictions: Vec<OutOfFoldPrediction>,
}

impl ScoredFolds {
    /// Retains the test samples that `other` also scores in the same repeat. This can leave a fold
    /// without any.
    pub fn intersect_with(&mut self, other: &Self) {
        let to_key = |folds: &[Fold], prediction: &OutOfFoldPrediction| {
            [folds[prediction.fold].repeat, prediction.sample]
        };
        let keys: HashSet<_> =
            other.predictions.iter().map(|prediction| to_key(&other.folds, prediction)).collect();
        self.predictions.retain(|prediction| keys.contains(&to_key(&self.folds, prediction)));
        for Fold { repeat, test, .. } in &mut self.folds {
            test.retain(|&sample| keys.contains(&[*repeat, sample]));
        }
    }

    fn append(&mut self, mut other: Self) {
        other.predictions.iter_mut().for_each(|prediction| prediction.fold += self.folds.len());
        self.folds.extend(other.folds);
        self.predictions.extend(other.predictions);
    }
}

/// The results of one or more folds, in fold order.
#[derive(Default)]
pub(super) struct FoldResults {
    pub scored: ScoredFolds,
    /// All predictions, refused or not.
    pub predictions: Vec<HeldOutPrediction>,
    /// One for each fold. Their `metrics` are empty.
    pub reports: Vec<FoldReport>,
    pub importances: Vec<FeatureImportances>,
}

impl FoldResults {
    fn append(&mut self, other: Self) {
        self.scored.append(other.scored);
        self.predictions.extend(other.predictions);
        self.reports.extend(other.reports);
        self.importances.extend(other.importances);
    }
}

/// Iterates over the folds of all repeats.
pub(super) fn iter_folds(partitions: &[Partition]) -> impl Iterator<Item = Fold> {
    partitions.iter().zip(1..).flat_map(|(partition, repeat)| {
        partition.fold_names.iter().enumerate().map(move |(index, name)| {
            let (train, test) = partition.split(index);
            Fold { repeat, name: name.clone(), train, test }
        })
    })
}

pub(super) fn should_parallelize_folds(sample_count: usize) -> bool {
    sample_count <= MAX_SAMPLES_FOR_PARALLEL_FOLDS
}

impl CrossValidation<'_> {
    pub fn run(&self, progress: &Progress) -> Result<FoldResults> {
        let fold_count = self.folds.len();
        let fold_progress = progress.create_subtask(1.0 / fold_count as f64);
        let is_ranking_pooled = requires_pooled_ranking(
            self.fitter.target,
            self.folds.iter().map(|fold| &fold.test[..]),
        );
        // Folds start in index order, so the failing fold with the lowest index always runs and the
        // error is deterministic.
        let has_failed = AtomicBool::new(false);
        let pending_indices = (0..fold_count).take_while(|_| !has_failed.load(Relaxed));
        let try_fold = |index: usize| {
            progress.set_stage(format!("{} fold {} of {fold_count}", self.stage, index + 1));
            let result = self.run_fold(index, is_ranking_pooled, &fold_progress);
            (index, result.inspect_err(|_| has_failed.store(true, Relaxed)))
        };
        let results: BTreeMap<_, _> =
            match should_parallelize_folds(self.fitter.cohort.samples.len()) {
                // `par_bridge` gives each thread one fold at a time, which bounds memory use.
                true => pending_indices.par_bridge().map(try_fold).collect(),
                false => pending_indices.map(try_fold).collect(),
            };
        let mut merged = FoldResults::default();
        for result in results.into_values() {
            merged.append(result?);
        }
        Ok(merged)
    }

    fn run_fold(
        &self,
        fold_index: usize,
        is_ranking_pooled: bool,
        progress: &Progress,
    ) -> Result<FoldResults> {
        let Fitter { cohort, target, .. } = self.fitter;
        let fold = &self.folds[fold_index];
        let seed = self.seed.derive_child(fold_index);
        let FittedModel { model, details, sample_indices: train, .. } =
            self.fitter.fit(&fold.train, seed, progress)?;
        let predict_sample = |&sample_index: &usize| {
            let sample = cohort.get_sample(sample_index);
            let scored = model.score_sample(&sample);
            let observed = ObservedOutcome::new(model.classes(), target, sample_index);
            let prediction = HeldOutPrediction {
                repeat: Some(fold.repeat),
                fold: Some(fold.name.clone()),
                ..HeldOutPrediction::new(&model, sample.id, observed, &scored)
            };
            let ScoredSample { calibrated, refusal, .. } = scored;
            let scored = OutOfFoldPrediction::new(sample_index, 0, calibrated);
            (refusal.is_none().then_some(scored), prediction)
        };
        let (out_of_fold, predictions): (Vec<_>, _) =
            map_parallel(&fold.test, predict_sample).into_iter().unzip();
        let report = FoldReport {
            repeat: fold.repeat,
            fold: fold.name.clone(),
            n_train: train.len(),
            n_test: fold.test.len(),
            metrics: BTreeMap::new(),
            kernel_weights: details.kernel_weights(),
        };
        let mut results =
            FoldResults { predictions, reports: vec![report], ..FoldResults::default() };
        results.scored.predictions.extend(out_of_fold.into_iter().flatten());
        let test: Vec<usize> =
            results.scored.predictions.iter().map(|scored| scored.sample).collect();
        if !test.is_empty() {
            if is_ranking_pooled {
                standardize_scores(&model, cohort, &train, &mut results.scored.predictions);
            }
            if fold_index < self.importance_fold_count {
                results
                    .importances
                    .push(FeatureImportances::compute(&model, cohort, &test, seed, progress)?);
            }
            results.scored.folds.push(Fold {
                repeat: fold.repeat,
                name: fold.name.clone(),
                train,
                test,
            });
        }
        Ok(results)
    }
}
