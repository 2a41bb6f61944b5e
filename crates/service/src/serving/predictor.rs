//! Batch prediction with a loaded model, and the audit records of the predictions.

use std::sync::Arc;

use phylocast_core::model::warnings::build_prediction_warnings;
use phylocast_core::model::{Model, Prediction, Sample, SampleBatch};
use phylocast_core::storage::{Stored, StoredJson};
use phylocast_core::training::ModelDescription;
use phylocast_core::{Notice, Progress};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;

use crate::access::{Actor, Project, compute_sha256};
use crate::problem::{Code, Problem, Result, run_blocking, to_json};
use crate::store::Store;
use crate::store::models::{ModelKind, ModelRecord, ModelReference};
use crate::store::records::{RecordBatch, RecordEntry, compute_sample_key};

const MAX_SAMPLES: usize = 100_000;
/// Samples × classes.
const MAX_OUTPUT_VALUES: usize = 2_000_000;
const MAX_EXPLAINED_SAMPLES: usize = 1000;

pub struct LoadedModel {
    project: Project,
    /// A snapshot from load time, so `promoted` may be stale.
    pub record: Arc<ModelRecord>,
    pub model: Model,
    /// They accompany every prediction.
    warnings: Vec<Notice>,
    /// Serialised size.
    pub size_bytes: usize,
}

impl LoadedModel {
    /// Loads the model from the database, bypassing the cache.
    pub async fn load(store: &Store, project: Project, id: Uuid) -> Result<Self> {
        let record = store.get_model(project, &ModelReference::Id(id)).await?;
        record.ensure_kind(ModelKind::Outcome)?;
        let content = store.get_model_content(project, id).await?;
        let description = store.get_model_description(project, id).await?;
        let decode = move || {
            let model = Model::from_bytes(&content).map_err(Problem::internal)?;
            let description =
                ModelDescription::from_json(description.as_bytes()).map_err(Problem::internal)?;
            let warnings = build_prediction_warnings(&description.notices);
            Ok(Self { project, record: record.into(), model, warnings, size_bytes: content.len() })
        };
        run_blocking(decode).await
    }
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Predictions {
    pub model_id: Uuid,
    pub model_name: String,
    pub model_version: i64,
    /// The model's classes, sorted. Empty for regression.
    pub classes: Vec<String>,
    /// In the order of the request.
    pub predictions: Vec<Prediction>,
    /// The model's warnings, such as `no_better_than_chance`, and notices about the request.
    pub notices: Vec<Notice>,
}

pub struct AuditedPredictions {
    pub predictions: Predictions,
    /// They must be stored before `predictions` is returned.
    pub records: Option<RecordBatch>,
}

/// The form of a sample that a record's `input_hash` covers, as the manual specifies by route.
#[derive(Clone, Copy)]
pub enum HashedForm {
    AsPosted,
    /// At the model's rank, with unassigned reads summed: the form of a sample read from a file.
    AtModelRank,
}

pub struct BatchPredictor<'a> {
    pub loaded_model: &'a LoadedModel,
    /// `None` if the project does not record predictions.
    pub audit_actor: Option<Actor>,
    /// Number of features and clades in each explanation; `None` disables explanations.
    pub explanation_size: Option<usize>,
}

impl BatchPredictor<'_> {
    /// Calls [`Self::predict_all`] after checking the sample count against the per-request limits.
    pub fn predict_within_limits(
        self,
        samples: SampleBatch,
        hashed_form: HashedForm,
    ) -> Result<AuditedPredictions> {
        let sample_count = samples.sample_count;
        let max_samples =
            MAX_SAMPLES.min(MAX_OUTPUT_VALUES / self.loaded_model.model.output_count());
        if sample_count == 0 {
            return Err(Code::InvalidRequest.with_detail("the request holds no sample"));
        }
        if sample_count > MAX_EXPLAINED_SAMPLES && self.explanation_size.is_some() {
            return Err(Code::LimitExceeded.with_detail(format!(
                "a request explains at most {MAX_EXPLAINED_SAMPLES} samples, not {sample_count}"
            )));
        }
        if sample_count > max_samples {
            return Err(Code::LimitExceeded.with_detail(format!(
                "a request takes at most {max_samples} samples, not {sample_count}; post a \
                 prediction job"
            )));
        }
        self.predict_all(samples, hashed_form, &Progress::default())
    }

    pub fn predict_all(
        self,
        samples: SampleBatch,
        hashed_form: HashedForm,
        progress: &Progress,
    ) -> Result<AuditedPredictions> {
        let LoadedModel { project, record, model, warnings, .. } = self.loaded_model;
        let mut batch = model.predict_all(samples, self.explanation_size, progress)?;
        let build_entry = |(index, prediction): (usize, &mut Prediction)| {
            let sample = (samples.get_sample)(index);
            let sample = match hashed_form {
                HashedForm::AsPosted => sample,
                HashedForm::AtModelRank => model.select_rank(sample),
            };
            // The explanation contains the sample's abundances, which a record must not hold.
            let explanation = prediction.explanation.take();
            let result = to_json(prediction)?;
            prediction.explanation = explanation;
            let sample_key = compute_sample_key(sample.id);
            Ok(RecordEntry { sample_key, input_hash: compute_input_hash(sample), result })
        };
        let build_records = |actor| -> Result<RecordBatch> {
            let entries = batch.predictions.par_iter_mut().enumerate().map(build_entry);
            let entries = entries.collect::<Result<_>>()?;
            Ok(RecordBatch { project: *project, actor, model: record.clone(), entries })
        };
        let records = self.audit_actor.map(build_records).transpose()?;
        let predictions = Predictions {
            model_id: record.id,
            model_name: record.name.clone(),
            model_version: record.version,
            classes: model.classes().into(),
            predictions: batch.predictions,
            notices: warnings.iter().cloned().chain(batch.notices).collect(),
        };
        Ok(AuditedPredictions { predictions, records })
    }
}

/// Hashes a sample independently of its input format and feature order. Auditors recompute the hash
/// from the documented encoding, so it must never change.
fn compute_input_hash(Sample { mut abundances, unassigned, mut covariates, .. }: Sample) -> String {
    fn push_length_prefixed(bytes: &mut Vec<u8>, text: &str) {
        bytes.extend((text.len() as u32).to_be_bytes());
        bytes.extend(text.as_bytes());
    }
    abundances.retain(|entry| entry.1 > 0.0);
    abundances.sort_unstable_by_key(|entry| entry.0);
    covariates.sort_unstable_by_key(|entry| entry.0);
    let mut bytes = Vec::with_capacity(32 * abundances.len());
    bytes.extend((abundances.len() as u32).to_be_bytes());
    for (id, value) in abundances {
        push_length_prefixed(&mut bytes, id);
        bytes.extend(value.to_be_bytes());
    }
    bytes.extend(unassigned.abs().to_be_bytes());
    for (name, value) in covariates {
        push_length_prefixed(&mut bytes, name);
        push_length_prefixed(&mut bytes, &value.text);
    }
    hex::encode(compute_sha256(bytes))
}
