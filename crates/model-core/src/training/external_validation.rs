//! External validation: evaluates a stored model on a data set that it was not trained on.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::cohort::{MIN_SAMPLES, SampleFilter};
use super::columns::build_strata;
use super::groups::{GroupingInputs, Groups};
use super::outcome::Outcome;
use super::outliers::{OutlierPolicy, screen_outcome};
use super::report::{HeldOutPrediction, HeldOutPredictions, ObservedOutcome};
use super::seen_samples::{SeenSampleSearch, TrainingSamples};
use super::settings::deserialize_nullable;
use super::variables::VariableReader;
use crate::dataset::Dataset;
use crate::error::{format_truncated_list, quote_text};
use crate::metrics::performance::{Performance, Strata};
use crate::metrics::summary::{CrossValidationScores, Resampling};
use crate::metrics::weighted_metrics::{EvaluationTarget, OutOfFoldPrediction};
use crate::model::Model;
use crate::numeric::parallel::try_map_parallel;
use crate::numeric::random::Seed;
use crate::{Error, Notice, NoticeCode, Progress, Result};

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
#[schema(as = OutsideSettings)]
pub struct ExternalValidationSettings {
    /// The column with the observed outcome. Defaults to the model's outcome column.
    pub outcome: Option<String>,
    /// As in training, for the outcome column. The model recodes its own covariates.
    pub recode: BTreeMap<String, BTreeMap<String, Option<String>>>,
    /// As in training, for the outcome column. Name the unit that the model predicts in.
    pub units: BTreeMap<String, Option<String>>,
    /// The column whose groups confidence intervals resample. Subject columns and duplicate
    /// profiles are detected as in training.
    #[serde(deserialize_with = "deserialize_nullable", skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<String>)]
    pub group_by: Option<Option<String>>,
    /// Columns to stratify the results by.
    pub report_by: Vec<String>,
    /// Whether a sample with the id of a training sample is excluded as seen in training. When
    /// absent, it is, unless the profiles and outcomes show that the shared ids are a coincidence.
    pub match_sample_ids: Option<bool>,
    pub seed: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = OutsideReport)]
pub struct ExternalValidationReport {
    pub outcome: String,
    pub group_by: Option<String>,
    pub positive_class: Option<String>,
    pub threshold: Option<f64>,
    pub n_samples: usize,
    /// The number of samples that match one of the model's training samples. They are excluded
    /// from `n_samples`, the metrics and the predictions.
    pub n_seen_in_training: usize,
    #[serde(flatten)]
    pub performance: Performance,
    #[serde(flatten)]
    pub held_out: HeldOutPredictions,
    pub notices: Vec<Notice>,
}

/// External validation settings that have been validated against their model and data set.
pub struct ExternalValidationPlan<'a> {
    model: &'a Model,
    dataset: &'a Dataset,
    seed: Seed,
    outcome_name: String,
    /// Row indices in the abundance table.
    samples: Vec<usize>,
    outcome: Outcome,
    groups: Groups,
    strata: Vec<Strata>,
    seen_count: usize,
    pub notices: Vec<Notice>,
}

struct SampleResult {
    /// `None` for a refused sample.
    scored: Option<OutOfFoldPrediction>,
    prediction: HeldOutPrediction,
    fingerprint: Option<u64>,
}

impl<'a> ExternalValidationPlan<'a> {
    /// Without `training_samples`, only the sketches in `model` identify samples seen in training.
    pub fn new(
        model: &'a Model,
        dataset: &'a Dataset,
        settings: &ExternalValidationSettings,
        training_samples: Option<&TrainingSamples>,
    ) -> Result<Self> {
        let mut notices = Vec::new();
        let outcome_name = settings.outcome.as_ref().unwrap_or(&model.outcome);
        let reader =
            VariableReader::new(dataset, [outcome_name], &settings.recode, &settings.units)?;
        let column = &reader.read_variable(outcome_name, model.classes(), &mut notices)?.column;
        let metadata = dataset.metadata.as_ref().expect("the outcome is in the metadata");
        model
            .preprocessor
            .covariates
            .iter()
            .try_for_each(|covariate| metadata.find_column(&covariate.name).map(drop))?;
        let has_known_feature = |row: usize| {
            let sample = model.select_rank(dataset.get_uploaded_sample(row));
            sample.abundances.iter().any(|entry| model.has_feature(entry.0))
        };
        if !(0..dataset.table.sample_ids.len()).any(has_known_feature) {
            return Err(Error::mismatch(format!(
                "the model has none of the data set's features: the data set has {}, and the model \
                 has {}",
                format_truncated_list(&dataset.table.feature_ids),
                format_truncated_list(model.feature_ids())
            )));
        }
        model.check_lineages(dataset.get_table_features())?;
        let search = SeenSampleSearch {
            model,
            dataset,
            outcome: column,
            rows: &column.cells.iter().positions(Option::is_some).collect_vec(),
            training_samples,
            match_sample_ids: settings.match_sample_ids,
        };
        let seen_samples = search.run(&mut notices);
        let mut sample_filter = SampleFilter::new(&dataset.table, &mut notices);
        sample_filter.exclude_samples(
            NoticeCode::MissingOutcome,
            &format!("no {}", quote_text(&column.name)),
            |i| column.cells[i].is_none(),
        );
        seen_samples.exclude_from(&mut sample_filter);
        if model.classes().is_empty() {
            screen_outcome(&mut sample_filter, column, OutlierPolicy::Keep)?;
        }
        // If too few samples are new, the result has no metrics, and states how many were seen.
        let seen_count = seen_samples.count_samples();
        let samples = match seen_count > 0 && sample_filter.rows().len() < MIN_SAMPLES {
            true => Vec::new(),
            false => sample_filter.finish("validation")?,
        };
        let outcome = Outcome::from_column_for_model(column, &samples, model)?;
        let covariates = model.preprocessor.covariates.iter();
        let grouping_inputs = GroupingInputs {
            table: &dataset.table,
            metadata,
            samples: &samples,
            outcome: column,
            target: &outcome.target,
            group_by: &settings.group_by,
            validation: None,
            predictor_names: covariates.map(|covariate| &covariate.name).collect(),
        };
        Ok(Self {
            groups: match samples.is_empty() {
                true => Groups::default(),
                false => Groups::find(&grouping_inputs, &mut notices)?,
            },
            outcome,
            seen_count,
            strata: build_strata(metadata, &settings.report_by, &samples)?,
            outcome_name: column.name.clone(),
            seed: Seed(settings.seed),
            model,
            dataset,
            samples,
            notices,
        })
    }

    pub fn run(&self, progress: &Progress) -> Result<ExternalValidationReport> {
        let Self { model, dataset, .. } = self;
        let target = &self.outcome.target;
        progress.set_stage("predicting");
        let predict_sample = |(sample_index, &row): (usize, &usize)| {
            progress.advance(1.0 / self.samples.len() as f64)?;
            let sample = dataset.get_uploaded_sample(row);
            let scored_sample = model.score_sample(&sample);
            let prediction = HeldOutPrediction::new(
                model,
                sample.id,
                ObservedOutcome::new(model.classes(), target, sample_index),
                &scored_sample,
            );
            let fingerprint = scored_sample.compute_fingerprint();
            let calibrated = scored_sample.calibrated;
            let scored = OutOfFoldPrediction::new(sample_index, 0, calibrated);
            let scored = scored_sample.refusal.is_none().then_some(scored);
            Ok(SampleResult { scored, prediction, fingerprint })
        };
        let results: Vec<_> = try_map_parallel(self.samples.iter().enumerate(), predict_sample)?;
        let fingerprints = results.iter().filter_map(|result| result.fingerprint).collect_vec();
        let listed_ids = dataset.get_table_features().list_feature_ids();
        let marker_notice = model.check_markers([listed_ids], &fingerprints)?;
        let (out_of_fold, predictions): (Vec<_>, Vec<_>) =
            results.into_iter().map(|result| (result.scored, result.prediction)).unzip();

        let evaluation_target = EvaluationTarget {
            target,
            groups: &self.groups.group_ids,
            positive_class: model.postprocessor.positive_class,
            is_tied: false,
        };
        let out_of_fold = out_of_fold.into_iter().flatten().collect_vec();
        let performance = match out_of_fold.is_empty() {
            true => Performance::default(),
            false => {
                let resampling = Resampling { seed: self.seed, has_fixed_folds: false };
                let scores =
                    CrossValidationScores::new(evaluation_target, &out_of_fold, Some(resampling));
                Performance::new(
                    evaluation_target,
                    &model.classes,
                    &out_of_fold,
                    &scores,
                    &self.strata,
                )
            }
        };
        let held_out = HeldOutPredictions::new(predictions);
        let mut notices = self.notices.clone();
        notices.extend(marker_notice);
        notices.extend(held_out.build_warning());
        Ok(ExternalValidationReport {
            outcome: self.outcome_name.clone(),
            group_by: self.groups.column.clone(),
            positive_class: model.positive_class(),
            threshold: model.postprocessor.get_threshold(),
            n_samples: self.samples.len(),
            n_seen_in_training: self.seen_count,
            performance,
            held_out,
            notices,
        })
    }
}
