//! Compares a method with other methods on the same folds, and with baselines that use no
//! abundances.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::TrainingPlan;
use super::columns::{Confounder, ConfounderSource};
use super::fitting::Fitter;
use super::outliers::remove_training_outliers;
use super::validation::{CrossValidation, Fold, ScoredFolds};
use crate::data::target::{Target, select_by_indices};
use crate::error::quote_text;
use crate::learners::Method;
use crate::metrics::baseline::SingleColumnPredictor;
use crate::metrics::pooling::requires_pooled_ranking;
use crate::metrics::summary::{CrossValidationScores, MetricDifference, MetricSummary};
use crate::metrics::weighted_metrics::{
    CalibratedPrediction, EvaluationTarget, OutOfFoldPrediction,
};
use crate::model_selection::folds::{assign_stratified_folds, split_train_test};
use crate::numeric::random::Seed;
use crate::{Error, Notice, NoticeCode, Progress, Result};

const BASELINE_NAME: &str = "no_information";
/// The number of folds that single-class folds are merged into, as in the default validation.
const MERGED_FOLD_COUNT: usize = 5;

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct Comparison {
    /// The methods in request order, followed by the baseline, which predicts the training mean.
    /// All are scored on the held-out samples that none of them refuses.
    pub methods: Vec<MethodScores>,
    /// One entry for each pair of `methods`.
    pub differences: Vec<PairedDifferences>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = Contender)]
pub struct MethodScores {
    /// The method's kind, followed by its one-based index if another method has the same kind; or
    /// `no_information` for the baseline.
    pub name: String,
    /// Null for the baseline.
    pub method: Option<Method>,
    pub metrics: BTreeMap<String, MetricSummary>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct PairedDifferences {
    pub first: String,
    pub second: String,
    /// The metrics of `first` minus those of `second`.
    pub metrics: BTreeMap<String, MetricDifference>,
}

/// How well one column alone predicts the outcome, on the model's folds.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Confounding {
    /// A column's name, or `depth` for the number of reads: counted, or implied by the smallest
    /// proportion.
    pub predictor: String,
    /// False for sequencing depth, which distinguishes it from a column named `depth`.
    pub is_column: bool,
    pub metrics: BTreeMap<String, MetricSummary>,
    /// The model's metrics minus this predictor's `metrics`.
    pub model_advantage: BTreeMap<String, MetricDifference>,
}

impl TrainingPlan<'_> {
    /// `model_results` and `model_scores` are those of `validation`, whose folds and seed every
    /// method uses. Methods can refuse different samples, so all are scored on those that none
    /// refuses: a difference would otherwise reflect which samples each one skips.
    pub(super) fn compare_methods(
        &self,
        validation: &CrossValidation,
        mut model_results: ScoredFolds,
        model_scores: &CrossValidationScores,
        progress: &Progress,
    ) -> Result<Comparison> {
        let other_methods = &self.settings.compare_with;
        let model_prediction_count = model_results.predictions.len();
        let mut other_results = Vec::new();
        for method in other_methods {
            let run = CrossValidation {
                fitter: Fitter { method, ..validation.fitter },
                importance_fold_count: 0,
                stage: &format!("validating {},", method.kind()),
                ..*validation
            };
            let subtask = progress.create_subtask(1.0 / other_methods.len() as f64);
            let results = run.run(&subtask)?.scored;
            model_results.intersect_with(&results);
            if model_results.predictions.is_empty() {
                return Err(Error::invalid(format!(
                    "the compared method `{}` would refuse every held-out sample that the methods \
                     before it accept",
                    method.kind()
                )));
            }
            other_results.push(results);
        }
        let score_results = |results: &ScoredFolds| {
            self.compute_scores(self.get_evaluation_target(), &results.predictions)
        };
        let restricted_scores = (model_results.predictions.len() < model_prediction_count)
            .then(|| score_results(&model_results));
        let mut other_scores = Vec::new();
        for mut results in other_results {
            results.intersect_with(&model_results);
            other_scores.push(score_results(&results));
        }
        other_scores.push(self.score_baseline(None, &model_results.folds));
        let model_scores = restricted_scores.as_ref().unwrap_or(model_scores);
        let method_scores = [model_scores].into_iter().chain(&other_scores).collect_vec();

        let methods = self.settings.iter_methods().collect_vec();
        let kinds = methods.iter().map(|method| method.kind()).collect_vec();
        let get_method_name = |index: usize| match kinds.get(index) {
            Some(kind) if kinds.iter().filter(|other| *other == kind).count() > 1 => {
                format!("{kind}_{}", index + 1)
            }
            kind => kind.map_or(BASELINE_NAME.into(), String::clone),
        };
        let build_method_scores = |index: usize| MethodScores {
            name: get_method_name(index),
            method: methods.get(index).map(|&method| method.clone()),
            metrics: method_scores[index].summarize_metrics(),
        };
        let pairs = (0..method_scores.len())
            .flat_map(|a| (a + 1..method_scores.len()).map(move |b| (a, b)));
        let compute_differences = |(a, b): (usize, usize)| PairedDifferences {
            first: get_method_name(a),
            second: get_method_name(b),
            metrics: method_scores[a].compute_paired_differences(method_scores[b]),
        };
        Ok(Comparison {
            methods: (0..method_scores.len()).map(build_method_scores).collect(),
            differences: pairs.map(compute_differences).collect(),
        })
    }

    /// Scores each confounder as the only predictor. Adds a notice if the model is not
    /// significantly better than the baseline, or if a confounder is and achieves at least half of
    /// the model's gain.
    pub(super) fn assess_confounding(
        &self,
        folds: &[Fold],
        model_scores: &CrossValidationScores,
        notices: &mut Vec<Notice>,
    ) -> Vec<Confounding> {
        let baseline_scores = self.score_baseline(None, folds);
        let format_primary_metric = |scores: &CrossValidationScores| {
            let value = scores.get_primary_estimate().unwrap_or(f64::NAN);
            format!("{} {value:.3}", scores.get_primary_name().to_uppercase())
        };
        if !model_scores.is_significantly_better(&baseline_scores) {
            let message = format!(
                "the model's {} is not significantly better than the no-information baseline's {}",
                format_primary_metric(model_scores),
                format_primary_metric(&baseline_scores)
            );
            notices.push(Notice::new(NoticeCode::NoBetterThanChance, message));
        }
        let target = &self.cohort.outcome.target;
        let merged_folds = requires_pooled_ranking(target, folds.iter().map(|fold| &fold.test[..]))
            .then(|| merge_folds(target, folds, Seed(self.settings.seed)))
            .flatten();
        let compute_gain = |scores: &CrossValidationScores| {
            Some(scores.get_signed_score()? - baseline_scores.get_signed_score()?)
        };
        let assess_confounder = |Confounder { source, predictor }: &Confounder| {
            let scores =
                self.score_baseline(Some(predictor), merged_folds.as_deref().unwrap_or(folds));
            let (description, column) = match source {
                ConfounderSource::ReadCount => ("the number of reads".into(), None),
                ConfounderSource::ImpliedDepth => {
                    ("the smallest nonzero proportion, a proxy for sequencing depth,".into(), None)
                }
                ConfounderSource::Column(name) => (quote_text(name), Some(name)),
            };
            if scores.is_significantly_better(&baseline_scores)
                && compute_gain(&scores) >= compute_gain(model_scores).map(|gain| gain / 2.0)
            {
                let message = format!(
                    "{description} alone gives {}, and the model gives {}: the model may depend on \
                     this confounder",
                    format_primary_metric(&scores),
                    format_primary_metric(model_scores)
                );
                notices.push(Notice::new(NoticeCode::Confounded, message));
            }
            Confounding {
                predictor: column.cloned().unwrap_or("depth".into()),
                is_column: column.is_some(),
                metrics: scores.summarize_metrics(),
                model_advantage: model_scores.compute_paired_differences(&scores),
            }
        };
        self.confounders.iter().map(assess_confounder).collect()
    }

    /// Cross-validates `predictor` or, if it is `None`, the no-information baseline. Outliers of the
    /// outcome distort a mean, which any robust model would then beat. So the baseline is also
    /// fitted without them, and the better fit is used.
    fn score_baseline(
        &self,
        predictor: Option<&SingleColumnPredictor>,
        folds: &[Fold],
    ) -> CrossValidationScores {
        let scores = self.cross_validate_baseline(predictor, folds);
        let Some(inlier_folds) = remove_training_outliers(&self.cohort.outcome.target, folds)
        else {
            return scores;
        };
        let inlier_scores = self.cross_validate_baseline(predictor, &inlier_folds);
        if inlier_scores.get_signed_score() > scores.get_signed_score() {
            inlier_scores
        } else {
            scores
        }
    }

    fn cross_validate_baseline(
        &self,
        predictor: Option<&SingleColumnPredictor>,
        folds: &[Fold],
    ) -> CrossValidationScores {
        let evaluation_target =
            EvaluationTarget { is_tied: predictor.is_none(), ..self.get_evaluation_target() };
        let constant_predictor = SingleColumnPredictor::constant(self.cohort.samples.len());
        let predictor = predictor.unwrap_or(&constant_predictor);
        let predictions = folds.iter().enumerate().flat_map(|(fold, Fold { train, test, .. })| {
            let fold_predictions = predictor
                .predict(&self.cohort.outcome.target, train, test)
                .into_iter()
                .map(CalibratedPrediction::from_scores);
            test.iter().zip(fold_predictions).map(move |(&sample, calibrated)| {
                OutOfFoldPrediction::new(sample, fold, calibrated)
            })
        });
        self.compute_scores(evaluation_target, &predictions.collect_vec())
    }
}

/// Merges the folds of one repeat into stratified folds, within which AUC is defined. Pooling
/// cannot replace this: without the held-out sample, a level's mean ranks every case of that level
/// below every control. `None` if there are too few folds to merge.
fn merge_folds(target: &Target, folds: &[Fold], seed: Seed) -> Option<Vec<Fold>> {
    let folds =
        folds.chunk_by(|a, b| a.repeat == b.repeat).next().filter(|folds| folds.len() > 2)?;
    let (samples, source_folds): (Vec<usize>, Vec<usize>) = (folds.iter().enumerate())
        .flat_map(|(index, fold)| fold.test.iter().map(move |&sample| (sample, index)))
        .unzip();
    let fold_count = (folds.len() / 2).clamp(2, MERGED_FOLD_COUNT);
    let fold_indices =
        assign_stratified_folds(&target.select_samples(&samples), &source_folds, fold_count, seed);
    let build_fold = |index: usize| {
        let (train, test) = split_train_test(&fold_indices, index);
        let [train, test] = [train, test].map(|indices| select_by_indices(&samples, &indices));
        Fold { repeat: 1, name: (index + 1).to_string(), train, test }
    };
    Some((0..fold_count).map(build_fold).collect())
}
