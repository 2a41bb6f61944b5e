//! Jobs that evaluate methods or a model on a data set without storing a model.

use phylocast_core::Progress;
use phylocast_core::dataset::Dataset;
use phylocast_core::training::{
    ExternalValidationPlan, ExternalValidationReport, ExternalValidationSettings, TrainingPlan,
    TrainingSamples, TrainingSettings,
};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;

use super::JobRequest;
use super::datasets::estimate_batch_bytes;
use super::runner::{JobOutput, JobRunner, Preflight};
use super::stored_request::decode_request;
use crate::access::Project;
use crate::problem::{Result, run_blocking};
use crate::serving::LoadedModel;
use crate::store::jobs::JobResults;
use crate::store::models::ModelRecord;
use crate::store::{Store, StoreError};

#[derive(Serialize, Deserialize)]
pub struct ValidationJobRequest {
    /// Resolved at submission, so that a later promotion does not change it.
    pub model_id: Uuid,
    pub settings: ExternalValidationSettings,
}

pub(super) struct ComparisonRunner {
    pub settings: TrainingSettings,
    pub dataset: Dataset,
}

impl JobRunner for ComparisonRunner {
    fn validate(&self) -> Result<Preflight> {
        Ok(TrainingPlan::new(&self.dataset, &self.settings)?.into())
    }

    fn run(&self, progress: &Progress) -> Result<JobOutput> {
        let report =
            TrainingPlan::new(&self.dataset, &self.settings)?.compare_methods_only(progress)?;
        JobResults::from_result(&report, &report.notices).map(JobOutput::Results)
    }
}

impl ValidationJobRequest {
    pub(super) async fn load_runner(
        self,
        store: &Store,
        project: Project,
        dataset: Dataset,
    ) -> Result<Box<dyn JobRunner>> {
        let loaded_model = LoadedModel::load(store, project, self.model_id).await?;
        let training_samples = load_training_samples(store, project, &loaded_model.record).await?;
        Ok(Box::new(ValidationRunner { request: self, loaded_model, dataset, training_samples }))
    }
}

/// Returns `None` for an imported model, and once the training data set has been deleted.
async fn load_training_samples(
    store: &Store,
    project: Project,
    model: &ModelRecord,
) -> Result<Option<TrainingSamples>> {
    let (Some(job_id), Some(dataset_id)) = (model.job_id, model.input_id) else { return Ok(None) };
    let Some(json) = store.find_job_request(project, job_id).await? else { return Ok(None) };
    let JobRequest::Training(request) = decode_request(&json)? else { return Ok(None) };
    let dataset = match store.load_dataset(project, dataset_id).await {
        Err(StoreError::NotFound { .. }) => return Ok(None),
        result => result?,
    };
    run_blocking(move || Ok(Some(TrainingSamples::new(&dataset, &request.settings)?))).await
}

struct ValidationRunner {
    request: ValidationJobRequest,
    loaded_model: LoadedModel,
    dataset: Dataset,
    training_samples: Option<TrainingSamples>,
}

impl ValidationRunner {
    fn build_plan(&self) -> Result<ExternalValidationPlan<'_>> {
        Ok(ExternalValidationPlan::new(
            &self.loaded_model.model,
            &self.dataset,
            &self.request.settings,
            self.training_samples.as_ref(),
        )?)
    }
}

impl JobRunner for ValidationRunner {
    fn validate(&self) -> Result<Preflight> {
        let estimated_bytes = estimate_batch_bytes(&self.loaded_model, &self.dataset)
            + self.training_samples.as_ref().map_or(0, TrainingSamples::estimate_memory_bytes);
        Ok(Preflight { notices: self.build_plan()?.notices, estimated_bytes })
    }

    fn run(&self, progress: &Progress) -> Result<JobOutput> {
        let report = self.build_plan()?.run(progress)?;
        let result = ValidationResult { model_id: self.request.model_id, report };
        JobResults::from_result(&result, &result.report.notices).map(JobOutput::Results)
    }
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct ValidationResult {
    pub model_id: Uuid,
    #[serde(flatten)]
    pub report: ExternalValidationReport,
}
