//! Repeated k-fold validation of a classifier on labelled characters. With several matrices,
//! each matrix stays in one fold, because its characters share their taxa and their tree.

use foldhash::HashMap;
use itertools::Itertools;
use ndarray::{ArrayView2, Axis};
use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::classifier::{Classifier, build_binary_target};
use crate::data::target::select_by_indices;
use crate::error::ensure_in_range;
use crate::metrics::ranking::{RocCurve, compute_auc, compute_roc_curve};
use crate::model_selection::folds::{assign_stratified_folds, split_train_test};
use crate::numeric::parallel::try_map_parallel;
use crate::numeric::random::Seed;
use crate::numeric::statistics::{compute_mean, compute_standard_deviation};
use crate::{Notice, NoticeCode, Progress, Result};

const ROC_STEPS: usize = 50;
/// The support vector machine's inner folds must each train on both classes.
const MIN_TRAINING_CLASS_SIZE: usize = 2;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields, default)]
#[schema(as = ScreenerValidation)]
pub struct CrossValidation {
    /// One report for each number of folds. Default [2, 3, 4]; up to 5 numbers, each from 2 to 10.
    /// The characters of a single matrix are stratified. Of several matrices, each stays in one
    /// fold, and a number above the matrix count is reduced to it.
    pub folds: Vec<usize>,
    /// Default 50; from 1 to 200. Reduced to 1 where each fold is one matrix.
    pub repeats: usize,
}

impl Default for CrossValidation {
    fn default() -> Self {
        Self { folds: vec![2, 3, 4], repeats: 50 }
    }
}

/// Each rate is computed per held-out fold. A character is predicted good if its probability
/// exceeds 0.5.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[schema(as = ScreenerFoldsReport)]
pub struct FoldsReport {
    pub folds: usize,
    pub repeats: usize,
    pub accuracy: RateSummary,
    /// The fraction of bad characters that are predicted good.
    pub false_acceptance_rate: RateSummary,
    /// The fraction of good characters that are predicted bad.
    pub false_rejection_rate: RateSummary,
    pub auc: RateSummary,
    /// The error rate at the threshold where the false acceptance and false rejection rates are
    /// equal.
    pub equal_error_rate: RateSummary,
    /// The folds' curves, averaged at each false acceptance rate.
    pub roc: Vec<RocPoint>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[schema(as = ScreenerRate)]
pub struct RateSummary {
    pub mean: f64,
    pub sd: f64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[schema(as = ScreenerRocPoint)]
pub struct RocPoint {
    pub false_acceptance_rate: f64,
    pub true_acceptance_rate: f64,
}

impl CrossValidation {
    pub(super) fn validate(&self) -> Result<()> {
        ensure_in_range("validation.folds.length", self.folds.len(), 1..=5)?;
        self.folds
            .iter()
            .try_for_each(|&fold_count| ensure_in_range("validation.folds", fold_count, 2..=10))?;
        ensure_in_range("validation.repeats", self.repeats, 1..=200)
    }

    /// Returns a report for each of `folds`, except where no fold could be evaluated.
    pub(super) fn cross_validate(
        &self,
        classifier: Classifier,
        characters: &LabelledCharacters,
        seed: Seed,
        notices: &mut Vec<Notice>,
        progress: &Progress,
    ) -> Result<Vec<FoldsReport>> {
        let matrix_count = characters.count_matrices();
        if matrix_count > 1 {
            notices.push(build_held_out_notice(matrix_count));
        }
        let designs = self
            .folds
            .iter()
            .map(|&fold_count| self.resolve_design(fold_count, matrix_count))
            .collect_vec();
        let distinct_designs = designs.iter().copied().unique().collect_vec();
        let total_fit_count: usize = distinct_designs.iter().map(Design::count_fits).sum();
        let progress = progress.create_subtask(1.0 / total_fit_count as f64);
        let mut reports = HashMap::default();
        for design in distinct_designs {
            let Design { fold_count, repeat_count } = design;
            let evaluate_fold = |index: usize| {
                let repeat_seed = seed.derive_child(fold_count).derive_child(index / fold_count);
                let fold_indices = characters.assign_folds(fold_count, repeat_seed);
                let fold = index % fold_count;
                characters.evaluate_fold(
                    classifier,
                    &fold_indices,
                    fold,
                    repeat_seed.derive_child(fold),
                    &progress,
                )
            };
            let evaluations = try_map_parallel(0..design.count_fits(), evaluate_fold)?;
            let folds = evaluations.into_iter().flatten().collect_vec();
            notices.extend(build_skipped_folds_notice(design, folds.len()));
            if !folds.is_empty() {
                reports.insert(design, summarise_folds(&folds, fold_count, repeat_count));
            }
        }
        Ok(designs.iter().filter_map(|design| reports.get(design).cloned()).collect())
    }

    fn resolve_design(&self, fold_count: usize, matrix_count: usize) -> Design {
        match (2..=fold_count).contains(&matrix_count) {
            // Leave-one-matrix-out has only one partition, so there is nothing to repeat.
            true => Design { fold_count: matrix_count, repeat_count: 1 },
            false => Design { fold_count, repeat_count: self.repeats },
        }
    }
}

/// The numbers of folds and repeats that are run for one entry of `folds`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Design {
    fold_count: usize,
    repeat_count: usize,
}

impl Design {
    fn count_fits(&self) -> usize {
        self.fold_count * self.repeat_count
    }
}

/// One row per character.
pub(super) struct LabelledCharacters<'a> {
    pub inputs: ArrayView2<'a, f64>,
    /// Whether each character is good.
    pub labels: &'a [bool],
    /// The index of each character's matrix, in ascending order.
    pub matrix_indices: &'a [usize],
}

impl LabelledCharacters<'_> {
    fn count_matrices(&self) -> usize {
        self.matrix_indices.last().map_or(0, |last| last + 1)
    }

    /// Returns each character's fold index.
    fn assign_folds(&self, fold_count: usize, seed: Seed) -> Vec<usize> {
        let matrix_count = self.count_matrices();
        if matrix_count == 1 {
            let singleton_groups = (0..self.labels.len()).collect_vec();
            let target = build_binary_target(self.labels);
            return assign_stratified_folds(&target, &singleton_groups, fold_count, seed);
        }
        // `assign_stratified_folds` orders groups by size, so all repeats would be identical.
        let mut matrix_folds = (0..fold_count).cycle().take(matrix_count).collect_vec();
        matrix_folds.shuffle(&mut seed.to_rng());
        select_by_indices(&matrix_folds, self.matrix_indices)
    }

    /// Fits `classifier` outside `fold` and tests it on `fold`. `None` if either side has too few
    /// characters of a class, which is possible only with several matrices.
    fn evaluate_fold(
        &self,
        classifier: Classifier,
        fold_indices: &[usize],
        fold: usize,
        seed: Seed,
        progress: &Progress,
    ) -> Result<Option<FoldMetrics>> {
        let (training_rows, test_rows) = split_train_test(fold_indices, fold);
        let training_labels = select_by_indices(self.labels, &training_rows);
        let good_count = training_labels.iter().filter(|&&is_good| is_good).count();
        if good_count.min(training_labels.len() - good_count) < MIN_TRAINING_CLASS_SIZE {
            return progress.advance(1.0).map(|()| None);
        }
        let training_inputs = self.inputs.select(Axis(0), &training_rows);
        let fitted = classifier.fit(training_inputs.view(), &training_labels, seed, progress)?;
        let probabilities =
            fitted.predict_probabilities(self.inputs.select(Axis(0), &test_rows).view());
        Ok(FoldMetrics::new(&probabilities, &select_by_indices(self.labels, &test_rows)))
    }
}

fn build_held_out_notice(matrix_count: usize) -> Notice {
    let message = format!(
        "validation kept each of the {matrix_count} matrices in one fold, so its metrics refer to \
         unseen matrices; a `validation.folds` value of {matrix_count} or more means \
         leave-one-matrix-out, with 1 repeat"
    );
    Notice::new(NoticeCode::MatricesHeldOut, message)
}

fn build_skipped_folds_notice(design: Design, evaluated_count: usize) -> Option<Notice> {
    let fit_count = design.count_fits();
    let (code, skipped_count) = match fit_count - evaluated_count {
        0 => return None,
        _ if evaluated_count == 0 => (NoticeCode::NotValidated, "all".into()),
        skipped_count => (NoticeCode::RareClasses, format!("{skipped_count} of")),
    };
    let message = format!(
        "{}-fold validation skipped {skipped_count} {fit_count} held-out folds: a fold requires at \
         least {MIN_TRAINING_CLASS_SIZE} good and {MIN_TRAINING_CLASS_SIZE} bad training \
         characters, and 1 test character of each class; add matrices that have both classes",
        design.fold_count
    );
    Some(Notice::new(code, message))
}

fn summarise_folds(folds: &[FoldMetrics], fold_count: usize, repeat_count: usize) -> FoldsReport {
    let summarise_metric = |get_metric: &dyn Fn(&FoldMetrics) -> f64| {
        let values: Vec<f64> = folds.iter().map(get_metric).collect();
        let sd = compute_standard_deviation(&values).unwrap_or(0.0);
        RateSummary { mean: compute_mean(values).unwrap_or(0.0), sd }
    };
    let build_roc_point = |step: usize| {
        let false_acceptance_rate = step as f64 / ROC_STEPS as f64;
        let true_acceptance = summarise_metric(&|fold| {
            fold.roc_curve.interpolate_true_positive_rate(false_acceptance_rate)
        });
        RocPoint { false_acceptance_rate, true_acceptance_rate: true_acceptance.mean }
    };
    FoldsReport {
        folds: fold_count,
        repeats: repeat_count,
        accuracy: summarise_metric(&|fold| fold.accuracy),
        false_acceptance_rate: summarise_metric(&|fold| fold.false_acceptance_rate),
        false_rejection_rate: summarise_metric(&|fold| fold.false_rejection_rate),
        auc: summarise_metric(&|fold| fold.auc),
        equal_error_rate: summarise_metric(&|fold| fold.roc_curve.compute_equal_error_rate()),
        roc: std::iter::once(RocPoint::default())
            .chain((0..=ROC_STEPS).map(build_roc_point))
            .collect(),
    }
}

/// The metrics of one held-out fold. Good characters are the positive class.
struct FoldMetrics {
    accuracy: f64,
    false_acceptance_rate: f64,
    false_rejection_rate: f64,
    auc: f64,
    roc_curve: RocCurve,
}

impl FoldMetrics {
    /// `None` unless `labels` contains both classes.
    fn new(probabilities: &[f64], labels: &[bool]) -> Option<Self> {
        let predictions = || probabilities.iter().copied().zip(labels.iter().copied());
        let compute_error_rate = |includes_label: fn(bool) -> bool| {
            let included = predictions().filter(|&(_, is_good)| includes_label(is_good));
            compute_mean(
                included.map(|(probability, is_good)| f64::from((probability > 0.5) != is_good)),
            )
        };
        Some(Self {
            accuracy: 1.0 - compute_error_rate(|_| true)?,
            false_acceptance_rate: compute_error_rate(|is_good| !is_good)?,
            false_rejection_rate: compute_error_rate(|is_good| is_good)?,
            auc: compute_auc(predictions())?,
            roc_curve: compute_roc_curve(predictions())?,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rates_match_a_worked_example() {
        let probabilities = [0.9, 0.8, 0.6, 0.3, 0.7, 0.6, 0.55, 0.2, 0.1];
        let labels = [true, true, true, true, false, false, false, false, false];
        let report = summarise_folds(&[FoldMetrics::new(&probabilities, &labels).unwrap()], 1, 1);
        let assert_near =
            |actual: f64, expected: f64| assert!((actual - expected).abs() < 1e-12, "{actual}");
        assert_near(report.accuracy.mean, 5.0 / 9.0);
        assert_near(report.false_acceptance_rate.mean, 0.6);
        assert_near(report.false_rejection_rate.mean, 0.25);
        assert_near(report.auc.mean, 15.5 / 20.0);
        // On the diagonal segment of the tied scores, from (0.2, 0.5) to (0.4, 0.75).
        assert_near(report.equal_error_rate.mean, 1.0 / 3.0);
        assert_near(report.roc[1].true_acceptance_rate, 0.5);
        assert_near(report.roc[1 + ROC_STEPS].true_acceptance_rate, 1.0);
    }
}
