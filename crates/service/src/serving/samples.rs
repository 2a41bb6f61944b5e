//! Input formats of the samples in a prediction request.

use std::collections::BTreeMap;

use foldhash::{HashSet, HashSetExt};
use phylocast_core::data::sample::CovariateValue;
use phylocast_core::dataset::{Abundances, File, PostedSamples, UploadOptions};
use phylocast_core::error::quote_text;
use phylocast_core::model::{Sample, SampleBatch};
use serde::Deserialize;
use utoipa::ToSchema;

use super::{AuditedPredictions, BatchPredictor, HashedForm};
use crate::problem::{Code, Result};

/// Predicting one sample with up to this many features is faster than dispatching it to another
/// thread.
const MAX_INLINE_FEATURES: usize = 5000;

pub trait SampleSource: Send + 'static {
    /// Whether prediction is fast enough to run on the async executor.
    fn is_small(&self) -> bool {
        false
    }

    fn predict_with(self, predictor: BatchPredictor) -> Result<AuditedPredictions>;
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = PredictionSample)]
pub struct JsonSample {
    id: String,
    /// Counts, proportions or percentages, by feature id. A missing feature has abundance 0.
    abundances: Abundances,
    /// Values by covariate name: a number, a string or a boolean.
    #[serde(default)]
    #[schema(value_type = BTreeMap<String, serde_json::Value>)]
    covariates: Covariates,
}

#[derive(Default, Deserialize)]
pub struct Covariates(BTreeMap<String, Option<JsonCovariate>>);

#[derive(Deserialize)]
#[serde(untagged, expecting = "a covariate is a number, text, true, false or null")]
enum JsonCovariate {
    Number(f64),
    Text(String),
    Flag(bool),
}

impl Covariates {
    fn to_values(&self) -> Vec<(&str, CovariateValue)> {
        let to_value = |covariate: &JsonCovariate| match covariate {
            JsonCovariate::Number(number) => CovariateValue::from_text(&number.to_string()),
            JsonCovariate::Text(text) => CovariateValue::from_text(text),
            JsonCovariate::Flag(flag) => CovariateValue::from_text(&flag.to_string()),
        };
        let covariate =
            self.0.iter().filter_map(|(name, covariate)| Some((name, covariate.as_ref()?)));
        covariate.map(|(name, covariate)| (name.as_str(), to_value(covariate))).collect()
    }
}

/// Rejects duplicate `ids`. `id_kind` names them in the error message.
pub fn check_unique_ids<'a>(
    id_kind: &str,
    mut ids: impl ExactSizeIterator<Item = &'a str>,
) -> Result<()> {
    let mut seen_ids = HashSet::with_capacity(ids.len());
    match ids.find(|&id| !seen_ids.insert(id)) {
        Some(id) => Err(Code::InvalidRequest
            .with_detail(format!("the {id_kind} id {} is used twice", quote_text(id)))),
        None => Ok(()),
    }
}

impl SampleSource for Vec<JsonSample> {
    fn is_small(&self) -> bool {
        matches!(&self[..], [sample] if sample.abundances.entries().len() <= MAX_INLINE_FEATURES)
    }

    fn predict_with(self, predictor: BatchPredictor) -> Result<AuditedPredictions> {
        check_unique_ids("sample", self.iter().map(|sample| sample.id.as_str()))?;
        for sample in &self {
            check_unique_ids("feature", sample.abundances.entries().map(|entry| entry.0)).map_err(
                |problem| {
                    problem
                        .code
                        .with_detail(format!("sample {}: {problem}", quote_text(&sample.id)))
                },
            )?;
            if let Some((feature, value)) = sample.abundances.entries().find(|entry| entry.1 < 0.0)
            {
                let (sample, feature) = (quote_text(&sample.id), quote_text(feature));
                let detail =
                    format!("sample {sample} has the negative abundance {value} for {feature}");
                return Err(Code::InvalidRequest.with_detail(detail));
            }
        }
        let get_sample = &|index: usize| {
            let JsonSample { id, abundances, covariates } = &self[index];
            let abundances = abundances.entries().collect();
            Sample { id, abundances, covariates: covariates.to_values(), ..Sample::default() }
        };
        let samples = SampleBatch { sample_count: self.len(), get_sample, table_features: None };
        predictor.predict_within_limits(samples, HashedForm::AsPosted)
    }
}

/// Feature tables in any format that training accepts.
pub struct SampleFiles {
    pub tables: Vec<File>,
    pub metadata: Option<File>,
    pub options: UploadOptions,
}

impl SampleSource for SampleFiles {
    fn predict_with(self, predictor: BatchPredictor) -> Result<AuditedPredictions> {
        let posted = read_files(&predictor, &self.tables, self.metadata.as_ref(), &self.options)?;
        predict_files(predictor, &posted, &|row| posted.get_sample(row))
    }
}

/// A single-sample file whose `sample_id` is set by the caller.
pub struct SampleProfile {
    pub file: File,
    pub sample_id: String,
    pub covariates: Covariates,
}

impl SampleSource for SampleProfile {
    fn predict_with(self, predictor: BatchPredictor) -> Result<AuditedPredictions> {
        let posted = read_files(&predictor, &[self.file], None, &UploadOptions::default())?;
        if posted.sample_count() != 1 {
            return Err(Code::InvalidRequest.with_detail(format!(
                "the file holds {} samples; post it to /predictions as the form's `table`",
                posted.sample_count()
            )));
        }
        let get_sample = |row| Sample {
            id: &self.sample_id,
            covariates: self.covariates.to_values(),
            ..posted.get_sample(row)
        };
        predict_files(predictor, &posted, &get_sample)
    }
}

fn read_files(
    predictor: &BatchPredictor,
    tables: &[File],
    metadata: Option<&File>,
    options: &UploadOptions,
) -> Result<PostedSamples> {
    let model = &predictor.loaded_model.model;
    let has_feature = |id: &str| model.has_feature(id);
    let mut posted = PostedSamples::from_files(tables, metadata, options, &has_feature)?;
    posted.restore_feature_ids(model.feature_ids().iter().map(String::as_str), &has_feature);
    Ok(posted)
}

fn predict_files<'s>(
    predictor: BatchPredictor,
    posted: &PostedSamples,
    get_sample: &(dyn Fn(usize) -> Sample<'s> + Sync),
) -> Result<AuditedPredictions> {
    let table_features = Some(posted.get_table_features());
    let samples = SampleBatch { sample_count: posted.sample_count(), get_sample, table_features };
    let mut result = predictor.predict_within_limits(samples, HashedForm::AtModelRank)?;
    result.predictions.notices.splice(..0, posted.notices.iter().cloned());
    Ok(result)
}
