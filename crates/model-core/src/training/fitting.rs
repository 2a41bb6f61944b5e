//! Fits one model on a subset of a cohort, from the abundance filter to novelty detection.

use std::ops::RangeInclusive;

use itertools::Itertools;
use ndarray::{Array2, Axis};

use super::TrainingSettings;
use super::cohort::{Cohort, MIN_SAMPLES};
use super::decision::{DecisionRule, HeldOutClasses};
use crate::calibration::calibrator::Calibration;
use crate::calibration::conformal::ConformalPredictor;
use crate::data::target::{Target, select_by_indices};
use crate::data::training_set::TrainingSet;
use crate::dataset::Dataset;
use crate::error::{format_truncated_list, quote_text};
use crate::learners::{FitDetails, FitResult, Method};
use crate::model::{
    FeatureAnnotations, MarkerStatistics, Model, NoveltyDetector, Postprocessor, ReferenceSample,
    RoundingStatistics,
};
use crate::model_selection::tuning::stack_rows;
use crate::numeric::parallel::map_parallel;
use crate::numeric::random::Seed;
use crate::preprocessing::{
    Covariate, DEFAULT_MIN_DEPTH, PreprocessedSample, Preprocessor, PreprocessorSettings,
};
use crate::{Error, Notice, NoticeCode, Progress, Result};

#[derive(Clone, Copy)]
pub(super) struct Fitter<'a> {
    pub dataset: &'a Dataset,
    pub cohort: &'a Cohort<'a>,
    pub settings: &'a TrainingSettings,
    pub decision_rule: &'a DecisionRule,
    pub method: &'a Method,
    /// The cohort's outcome, or a permutation of it.
    pub target: &'a Target,
}

pub(super) struct FittedModel {
    pub model: Model,
    pub details: FitDetails,
    /// The cohort samples that it was trained on.
    pub sample_indices: Vec<usize>,
    /// Names the samples that it was not trained on, because it would refuse them.
    pub refusal_notice: Option<Notice>,
}

/// The samples that pass quality control.
struct AcceptedSamples {
    sample_indices: Vec<usize>,
    samples: Vec<PreprocessedSample>,
    refusal_notice: Option<Notice>,
}

impl Fitter<'_> {
    /// Fits a model on the cohort samples at `sample_indices`, except those that it would
    /// refuse. No other sample influences it.
    pub fn fit(
        &self,
        sample_indices: &[usize],
        seed: Seed,
        progress: &Progress,
    ) -> Result<FittedModel> {
        let Self { dataset, cohort, settings, .. } = *self;
        let learner = self.method.to_learner();
        let tree = dataset.resolve_tree(learner.get_tree_requirement())?;
        let tree = tree.as_deref();
        let preprocessor_settings = PreprocessorSettings {
            feature_filter: cohort.build_feature_filter(settings, tree),
            rarefaction: cohort.rarefaction,
            min_depth: settings.min_depth.unwrap_or(DEFAULT_MIN_DEPTH),
            min_known_fraction: settings.min_known_fraction,
            covariates: &cohort.covariates,
        };
        let rows = select_by_indices(&cohort.samples, sample_indices);
        let preprocessor = Preprocessor::fit(cohort.table, &rows, &preprocessor_settings)?;
        let AcceptedSamples { sample_indices, samples, refusal_notice } =
            self.select_accepted_samples(&preprocessor, sample_indices)?;

        let features = &preprocessor.features;
        let covariate_values = samples.iter().flat_map(|sample| &sample.covariates).copied();
        let training_set = TrainingSet {
            abundances: preprocessor.stack_abundances(&samples),
            feature_ids: features.ids().into(),
            tree: tree.and_then(|tree| tree.prune_tips(|tip| features.contains(tree.label(tip)))),
            covariates: Array2::from_shape_vec(
                (samples.len(), preprocessor.count_covariate_columns()),
                covariate_values.collect(),
            )
            .expect("every sample has a value for each covariate column"),
            covariate_names: preprocessor
                .covariates
                .iter()
                .flat_map(Covariate::list_column_names)
                .collect(),
            target: self.target.select_samples(&sample_indices),
            classes: cohort.outcome.classes.clone(),
            groups: select_by_indices(&cohort.groups.group_ids, &sample_indices),
            needs_held_out: settings.calibrate,
        };
        let to_reference = |(row, sample): (usize, PreprocessedSample)| ReferenceSample {
            row,
            known_fraction: sample.quality.known_fraction,
        };
        let references = samples.into_iter().enumerate().map(to_reference).collect();
        let TrainingSet { feature_ids, abundances, target, groups, .. } = &training_set;
        let build_annotations = || {
            let lineages = self.select_lineages(&preprocessor);
            FeatureAnnotations::new(
                feature_ids,
                abundances,
                lineages,
                tree.or(dataset.tree.as_ref()),
            )
        };
        let (fit_result, annotations) =
            rayon::join(|| learner.fit(&training_set, seed, progress), build_annotations);
        let FitResult { predictor, details, out_of_fold } = fit_result?;
        let model = Model {
            task: target.task(),
            outcome: settings.outcome.clone(),
            classes: cohort.outcome.classes.clone(),
            postprocessor: self.fit_postprocessor(
                target,
                groups,
                out_of_fold.filter(|_| settings.calibrate),
            )?,
            plausible_range: match target {
                Target::Classes { .. } => f64::MIN..=f64::MAX,
                Target::Values(values) | Target::Counts(values) => compute_plausible_range(values),
            },
            novelty_detector: NoveltyDetector::fit(abundances, groups, references, seed),
            marker_statistics: MarkerStatistics::fit(abundances, target),
            rounding: Some(RoundingStatistics::fit(abundances, target)),
            preprocessor,
            predictor,
            annotations,
        };
        model.predictor.warm_up();
        Ok(FittedModel { model, details, sample_indices, refusal_notice })
    }

    /// Applies serving's quality control to the training samples. Blanks and failed libraries that
    /// cluster in one class would otherwise be learned as that class.
    fn select_accepted_samples(
        &self,
        preprocessor: &Preprocessor,
        sample_indices: &[usize],
    ) -> Result<AcceptedSamples> {
        let Cohort { table, samples: rows, .. } = self.cohort;
        let transform =
            |&index: &usize| (index, preprocessor.transform(&self.cohort.get_sample(index)));
        let (accepted, refused): (Vec<_>, Vec<_>) = map_parallel(sample_indices, transform)
            .into_iter()
            .partition(|(_, sample)| sample.refusal.is_none());
        let (sample_indices, samples): (Vec<usize>, Vec<_>) = accepted.into_iter().unzip();
        let get_id = |index: usize| &table.sample_ids[rows[index]];
        let summary = refused.first().and_then(|(index, sample)| {
            let ids = format_truncated_list(refused.iter().map(|entry| get_id(entry.0)));
            let reason = &sample.refusal.as_ref()?.reason;
            Some(format!("{} ({ids}). For {}, {reason}", refused.len(), quote_text(get_id(*index))))
        });
        let is_trainable = sample_indices.len() >= MIN_SAMPLES
            && self.target.select_samples(&sample_indices).has_variation();
        if let Some(summary) = summary.as_ref().filter(|_| !is_trainable) {
            return Err(Error::invalid(format!(
                "too few training samples pass the quality control that predictions must pass; \
                 `min_depth` and `min_known_fraction` set its limits. Refused samples: {summary}"
            )));
        }
        let refusal_notice = summary.map(|summary| {
            let message =
                format!("samples excluded from training because serving refuses them: {summary}");
            Notice::new(NoticeCode::RefusedSamples, message)
                .with_items(refused.iter().map(|entry| get_id(entry.0)))
        });
        Ok(AcceptedSamples { sample_indices, samples, refusal_notice })
    }

    /// Returns the lineage of each of the preprocessor's features, or nothing without a taxonomy.
    fn select_lineages(&self, preprocessor: &Preprocessor) -> Vec<String> {
        let Some(table_lineages) = &self.dataset.lineages else { return Vec::new() };
        let mut lineages = vec![String::new(); preprocessor.features.ids().len()];
        for (id, lineage) in self.cohort.table.feature_ids.iter().zip(table_lineages) {
            if let Some(index) = preprocessor.features.get_index(id) {
                lineages[index as usize].clone_from(lineage);
            }
        }
        lineages
    }

    /// Fits the calibration, conformal quantiles and class weights to the out-of-fold predictions
    /// in `held_out`.
    fn fit_postprocessor(
        &self,
        target: &Target,
        groups: &[usize],
        held_out: Option<Array2<f64>>,
    ) -> Result<Postprocessor> {
        let held_out = held_out.unwrap_or_else(|| Array2::zeros((0, target.output_count())));
        let tested_indices =
            held_out.outer_iter().positions(|row| row.iter().all(|x| x.is_finite())).collect_vec();
        let raw_scores = held_out.select(Axis(0), &tested_indices);
        let observed = target.select_samples(&tested_indices);
        let groups = &select_by_indices(groups, &tested_indices);
        // A calibrator fitted without some class could never predict that class.
        let count_classes =
            |target: &Target| target.labels().map(|labels| labels.iter().unique().count());
        let can_calibrate =
            observed.has_variation() && count_classes(&observed) == count_classes(target);
        let min_value = match target {
            Target::Values(y) | Target::Counts(y) if y.iter().all(|&value| value >= 0.0) => 0.0,
            _ => f64::MIN,
        };
        let mut postprocessor = Postprocessor {
            calibration: can_calibrate.then(|| Calibration::fit(&raw_scores, &observed)),
            conformal: None,
            coverage_level: self.settings.coverage_level,
            class_weights: Vec::new(),
            positive_class: self.decision_rule.positive_class,
            min_value,
        };
        let calibrated_scores = stack_rows(
            raw_scores
                .outer_iter()
                .map(|row| postprocessor.calibrate_scores(target.task(), &row.to_vec())),
            target.output_count(),
        );
        postprocessor.conformal = can_calibrate.then(|| {
            ConformalPredictor::fit(
                &calibrated_scores,
                &observed,
                groups,
                postprocessor.coverage_level,
                min_value,
            )
        });
        if let Some((labels, tested_labels)) = target.labels().zip(observed.labels()) {
            let held_out =
                HeldOutClasses { probabilities: &calibrated_scores, labels: tested_labels, groups };
            postprocessor.class_weights =
                self.decision_rule.compute_class_weights(labels, held_out)?;
        }
        Ok(postprocessor)
    }
}

/// Returns the range of the outcome `values`, extended on each side by three times its width (an
/// empirical margin). A prediction outside it is an extrapolation.
fn compute_plausible_range(values: &[f64]) -> RangeInclusive<f64> {
    let (min, max) = values.iter().copied().minmax().into_option().unwrap_or_default();
    let margin = 3.0 * (max - min);
    min - margin..=max + margin
}
