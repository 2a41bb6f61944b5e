//! The plan of a training job, and the order of its steps.

use itertools::Itertools;

use super::cohort::Cohort;
use super::columns::{self, Confounder};
use super::decision::DecisionRule;
use super::description::ModelDescription;
use super::fitting::{FittedModel, Fitter};
use super::importance::{self, FeatureImportances, Importance};
use super::ordination::CohortOrdination;
use super::partition::Partition;
use super::report::{HeldOutPredictions, Report, ValidationReport};
use super::settings::{TrainingSettings, Validation};
use super::splits;
use super::validation::{CrossValidation, iter_folds, should_parallelize_folds};
use crate::dataset::Dataset;
use crate::learners::TrainingSetSize;
use crate::metrics::performance::{Performance, Strata};
use crate::metrics::summary::{CrossValidationScores, Resampling};
use crate::metrics::weighted_metrics::{EvaluationTarget, OutOfFoldPrediction};
use crate::model::Model;
use crate::numeric::random::Seed;
use crate::{Notice, NoticeCode, Progress, Result};

/// Training settings that have been validated against their data set. Construction takes
/// near-linear time in the size of the data set.
pub struct TrainingPlan<'a> {
    pub(super) dataset: &'a Dataset,
    pub(super) settings: &'a TrainingSettings,
    pub(super) cohort: Cohort<'a>,
    decision_rule: DecisionRule,
    pub(super) partitions: Vec<Partition>,
    strata: Vec<Strata>,
    pub(super) confounders: Vec<Confounder>,
    pub notices: Vec<Notice>,
}

pub struct TrainingOutput {
    pub model: Model,
    pub description: ModelDescription,
    pub report: Report,
}

/// A result with the importances of the models behind it.
struct WithImportances<T> {
    value: T,
    importances: Vec<FeatureImportances>,
}

/// The purpose of a seed derived from `TrainingSettings::seed`. The discriminant enters the
/// derivation, so reordering the variants changes results.
enum SeedPurpose {
    Folds,
    FoldModels,
    FinalModel,
    Resampling,
    Permutations,
    Subsampling,
}

impl SeedPurpose {
    fn derive_seed(self, settings: &TrainingSettings) -> Seed {
        Seed(settings.seed).derive_child(self as usize)
    }
}

impl<'a> TrainingPlan<'a> {
    pub fn new(dataset: &'a Dataset, settings: &'a TrainingSettings) -> Result<Self> {
        settings.validate()?;
        let mut notices = Vec::new();
        let cohort = Cohort::from_settings(dataset, settings, &mut notices)?;
        let Cohort { table, metadata, samples, outcome, .. } = &cohort;
        for method in settings.iter_methods() {
            method.to_learner().validate(&outcome.target, table.feature_ids.len())?;
        }
        let decision_rule = DecisionRule::from_settings(settings, outcome, &mut notices)?;
        let partitions = match &settings.validation {
            Some(validation) => splits::build_partitions(
                &cohort,
                validation,
                SeedPurpose::Folds.derive_seed(settings),
                &mut notices,
            )?,
            None => {
                let message = "`validation` is null, so the model's accuracy is unknown";
                notices.push(Notice::new(NoticeCode::NotValidated, message));
                Vec::new()
            }
        };
        let strata = columns::build_strata(metadata, &settings.report_by, samples)?;
        let outcome_column = metadata.find_column(&settings.outcome)?;
        let confounders = columns::build_confounder_predictors(
            table,
            metadata,
            &settings.confounders,
            outcome_column,
            samples,
        )?;
        Ok(Self {
            dataset,
            settings,
            cohort,
            decision_rule,
            partitions,
            strata,
            confounders,
            notices,
        })
    }

    /// Estimates peak memory use in bytes, including the data set. The coefficients are empirical.
    pub fn estimate_memory_bytes(&self) -> u64 {
        let Cohort { table, samples, outcome, .. } = &self.cohort;
        let feature_filter = self.cohort.build_feature_filter(self.settings, None);
        let size = TrainingSetSize {
            sample_count: samples.len() as f64,
            feature_count: feature_filter.select_ids(table, samples, None).len() as f64,
            nonzero_count: table.abundances.entry_count() as f64,
            output_count: outcome.target.output_count() as f64,
        };
        let parallel_fold_limit =
            if should_parallelize_folds(samples.len()) { rayon::current_num_threads() } else { 0 };
        let concurrent_fit_count = (1 + self.count_folds().min(parallel_fold_limit)) as f64;
        let method_bytes = self
            .settings
            .iter_methods()
            .map(|method| method.to_learner().estimate_memory_bytes(size));
        let fit_bytes = method_bytes.fold(0.0, f64::max) + 28.0 * size.nonzero_count;
        let report_bytes =
            self.partitions.len() as f64 * size.sample_count * (600.0 + 150.0 * size.output_count);
        (12.0 * size.nonzero_count + concurrent_fit_count * fit_bytes + report_bytes) as u64
    }

    /// Runs validation and fits the final model, which does not depend on whether validation runs.
    pub fn run(&self, progress: &Progress) -> Result<TrainingOutput> {
        let final_fit_fraction =
            1.0 / (self.count_folds() * self.settings.count_validation_runs() + 1) as f64;
        let validation_progress = progress.create_subtask(1.0 - final_fit_fraction);
        let validate = || {
            let result = self.validate_methods(importance::MAX_FOLDS, &validation_progress);
            result.inspect(|_| progress.set_stage("fitting the final model"))
        };
        let fit = || self.fit_final_model(&progress.create_subtask(final_fit_fraction));
        let validate_and_fit = || -> Result<_> {
            if !should_parallelize_folds(self.cohort.samples.len()) {
                return Ok((validate()?, fit()?));
            }
            let (validated, fitted) = rayon::join(validate, fit);
            Ok((validated?, fitted?))
        };
        let seed = SeedPurpose::Subsampling.derive_seed(self.settings);
        let ordinate = || CohortOrdination::new(&self.cohort, seed, &progress.create_subtask(0.0));
        let (results, ordination) = rayon::join(validate_and_fit, ordinate);
        let (validated, fitted) = results?;

        let FittedModel { model, details, sample_indices, refusal_notice } = fitted.value;
        let mut validation = validated.value;
        validation.notices.extend(refusal_notice);
        validation.notices.extend(model.postprocessor.build_warning());
        let importances = fitted.importances.into_iter().chain(validated.importances).collect_vec();
        let report = Report {
            task: model.task(),
            threshold: model.postprocessor.get_threshold(),
            kernel_weights: details.kernel_weights(),
            signal: details.signal(),
            importance: Importance::new(&model, &importances),
            ordination: Some(ordination?),
            validation,
        };
        let description = self.describe_model(
            &model,
            details,
            sample_indices.len(),
            report.validation.notices.clone(),
        );
        Ok(TrainingOutput { description, model, report })
    }

    /// Cross-validates all methods on the same folds, without fitting a final model.
    pub fn compare_methods_only(&self, progress: &Progress) -> Result<ValidationReport> {
        Ok(self.validate_methods(0, progress)?.value)
    }

    fn fit_final_model(&self, progress: &Progress) -> Result<WithImportances<FittedModel>> {
        let Self { cohort, settings, .. } = self;
        let indices = (0..cohort.samples.len()).collect_vec();
        let seed = SeedPurpose::FinalModel.derive_seed(settings);
        let mut fitted = self.build_fitter().fit(&indices, seed, progress)?;
        let seed = SeedPurpose::Subsampling.derive_seed(settings);
        let importances = FeatureImportances::compute(
            &fitted.model,
            cohort,
            &fitted.sample_indices,
            seed,
            progress,
        )?;
        let feature_importances = importances.align_to_features(&fitted.model);
        fitted.model.marker_statistics.set_importances(&feature_importances);
        Ok(WithImportances { value: fitted, importances: vec![importances] })
    }

    fn validate_methods(
        &self,
        importance_fold_count: usize,
        progress: &Progress,
    ) -> Result<WithImportances<ValidationReport>> {
        let settings = self.settings;
        let classes = &self.cohort.outcome.classes;
        let mut report = ValidationReport {
            group_by: self.cohort.groups.column.clone(),
            positive_class: self.decision_rule.positive_class.map(|class| classes[class].clone()),
            notices: self.notices.clone(),
            ..ValidationReport::default()
        };
        let Some(Validation { permutations, .. }) = settings.validation else {
            return Ok(WithImportances { value: report, importances: Vec::new() });
        };
        let create_subtask = |run_count: usize| {
            progress.create_subtask(run_count as f64 / settings.count_validation_runs() as f64)
        };
        let folds = iter_folds(&self.partitions).collect_vec();
        let validation = CrossValidation {
            fitter: self.build_fitter(),
            folds: &folds,
            seed: SeedPurpose::FoldModels.derive_seed(settings),
            importance_fold_count,
            stage: "validating",
        };
        let results = validation.run(&create_subtask(1))?;
        report.folds = results.reports;
        report.held_out = HeldOutPredictions::new(results.predictions);
        report.notices.extend(report.held_out.build_warning());
        if results.scored.predictions.is_empty() {
            let message = "serving would refuse every held-out sample, so the accuracy is unknown";
            report.notices.push(Notice::new(NoticeCode::NotValidated, message));
            return Ok(WithImportances { value: report, importances: Vec::new() });
        }

        let target = self.get_evaluation_target();
        let scores = self.compute_scores(target, &results.scored.predictions);
        for (index, scored) in results.scored.folds.iter().enumerate() {
            let mut folds = report.folds.iter_mut();
            if let Some(fold) =
                folds.find(|fold| fold.repeat == scored.repeat && fold.fold == scored.name)
            {
                fold.metrics = scores.get_fold_metrics(index);
            }
        }
        report.performance =
            Performance::new(target, classes, &results.scored.predictions, &scores, &self.strata);
        report.confounding =
            self.assess_confounding(&results.scored.folds, &scores, &mut report.notices);
        let comparison_progress = create_subtask(settings.compare_with.len());
        report.comparison =
            self.compare_methods(&validation, results.scored, &scores, &comparison_progress)?;
        if permutations > 0 {
            let seed = SeedPurpose::Permutations.derive_seed(settings);
            report.permutation = Some(self.run_permutation_test(
                validation.fitter,
                &scores,
                permutations,
                seed,
                &create_subtask(permutations),
            )?);
        }
        Ok(WithImportances { value: report, importances: results.importances })
    }

    fn build_fitter(&self) -> Fitter<'_> {
        let Self { dataset, cohort, settings, decision_rule, .. } = self;
        Fitter {
            dataset,
            cohort,
            settings,
            decision_rule,
            method: &settings.method,
            target: &cohort.outcome.target,
        }
    }

    fn count_folds(&self) -> usize {
        self.partitions.iter().map(|partition| partition.fold_names.len()).sum()
    }

    pub(super) fn get_evaluation_target(&self) -> EvaluationTarget<'_> {
        let Cohort { outcome, groups, .. } = &self.cohort;
        EvaluationTarget {
            target: &outcome.target,
            groups: &groups.group_ids,
            positive_class: self.decision_rule.positive_class,
            is_tied: false,
        }
    }

    /// All scores of a plan use the same resampling seed, so that their differences are paired.
    pub(super) fn compute_scores(
        &self,
        evaluation_target: EvaluationTarget,
        predictions: &[OutOfFoldPrediction],
    ) -> CrossValidationScores {
        let validation = self.settings.validation.as_ref();
        let resampling = Resampling {
            seed: SeedPurpose::Resampling.derive_seed(self.settings),
            has_fixed_folds: validation.is_some_and(|validation| validation.fold_by.is_some()),
        };
        CrossValidationScores::new(evaluation_target, predictions, Some(resampling))
    }
}
