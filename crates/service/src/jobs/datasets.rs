//! Jobs on a data set.

use phylocast_core::Progress;
use phylocast_core::dataset::Dataset;
use phylocast_core::distance_job::{DistancePlan, DistanceSettings};
use phylocast_core::model::SampleBatch;
use phylocast_core::storage::Stored;
use phylocast_core::training::{TrainingPlan, TrainingSettings};
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::runner::{JobOutput, JobRunner, Preflight};
use crate::access::Actor;
use crate::problem::{Result, to_json};
use crate::serving::{AuditedPredictions, BatchPredictor, HashedForm, LoadedModel};
use crate::store::jobs::{JobResults, ResultDocument};
use crate::store::models::{ModelKind, NewModel};

#[derive(Serialize, Deserialize)]
pub struct TrainingJobRequest {
    pub name: String,
    pub settings: TrainingSettings,
}

pub(super) struct TrainingRunner {
    pub request: TrainingJobRequest,
    pub dataset: Dataset,
}

impl JobRunner for TrainingRunner {
    fn validate(&self) -> Result<Preflight> {
        Ok(TrainingPlan::new(&self.dataset, &self.request.settings)?.into())
    }

    fn run(&self, progress: &Progress) -> Result<JobOutput> {
        let training_result =
            TrainingPlan::new(&self.dataset, &self.request.settings)?.run(progress)?;
        let model = NewModel {
            name: self.request.name.clone(),
            kind: ModelKind::Outcome,
            description: to_json(&training_result.description)?,
            report: to_json(&training_result.report)?,
            content: training_result.model.to_bytes(),
        };
        Ok(JobOutput::from_model(model, &training_result.report.validation.notices))
    }
}

pub(super) struct DistanceRunner {
    pub settings: DistanceSettings,
    pub dataset: Dataset,
}

impl JobRunner for DistanceRunner {
    fn validate(&self) -> Result<Preflight> {
        let Self { settings, dataset } = self;
        let notices = DistancePlan::new(dataset, settings)?.notices;
        let cell_count = (dataset.sample_count() as u64).pow(2);
        // The condensed f32 matrix (2 bytes per cell) exists in three copies: computed, serialised
        // and sent to the database. PCoA needs about three full f64 matrices.
        let bytes_per_cell = 6 + if settings.principal_coordinates.is_some() { 24 } else { 0 };
        let matrix_bytes = cell_count * bytes_per_cell * settings.metrics.len() as u64;
        // The table is also copied as proportions and as per-branch abundances.
        Ok(Preflight { notices, estimated_bytes: 5 * estimate_table_bytes(dataset) + matrix_bytes })
    }

    /// Stores each matrix as a separate document, named after its metric.
    fn run(&self, progress: &Progress) -> Result<JobOutput> {
        let (summary, matrices) =
            DistancePlan::new(&self.dataset, &self.settings)?.run(progress)?;
        let mut results = JobResults::from_result(&summary, &summary.notices)?;
        for (metric, matrix) in summary.metrics.iter().zip(matrices) {
            results
                .documents
                .push(ResultDocument { name: metric.to_string(), content: matrix.to_bytes() });
        }
        Ok(JobOutput::Results(results))
    }
}

fn estimate_table_bytes(dataset: &Dataset) -> u64 {
    12 * dataset.table.abundances.entry_count() as u64
}

/// Each prediction is in memory three times: as a struct, as JSON and as an audit record.
pub(super) fn estimate_batch_bytes(loaded_model: &LoadedModel, dataset: &Dataset) -> u64 {
    let prediction_bytes =
        dataset.sample_count() * (1500 + 200 * loaded_model.model.classes().len());
    estimate_table_bytes(dataset) + (loaded_model.size_bytes + prediction_bytes) as u64
}

#[derive(Serialize, Deserialize)]
pub struct PredictionJobRequest {
    /// Resolved at submission, so that a later promotion does not change it.
    pub model_id: Uuid,
    /// The audit actor; `None` if the project does not record predictions. The field name is stored
    /// in job JSON.
    pub on_record: Option<Actor>,
}

pub(super) struct PredictionRunner {
    pub request: PredictionJobRequest,
    pub loaded_model: LoadedModel,
    pub dataset: Dataset,
}

impl JobRunner for PredictionRunner {
    fn validate(&self) -> Result<Preflight> {
        let Self { loaded_model, dataset, .. } = self;
        loaded_model.model.check_lineages(dataset.get_table_features())?;
        Ok(Preflight {
            notices: Vec::new(),
            estimated_bytes: estimate_batch_bytes(loaded_model, dataset),
        })
    }

    fn run(&self, progress: &Progress) -> Result<JobOutput> {
        let Self { request, loaded_model, dataset } = self;
        progress.set_stage("predicting");
        let predictor = BatchPredictor {
            loaded_model,
            audit_actor: request.on_record.clone(),
            explanation_size: None,
        };
        let samples = SampleBatch {
            sample_count: dataset.table.sample_ids.len(),
            get_sample: &|row| dataset.get_uploaded_sample(row),
            table_features: Some(dataset.get_table_features()),
        };
        let AuditedPredictions { predictions, records } =
            predictor.predict_all(samples, HashedForm::AtModelRank, progress)?;
        let results = JobResults::from_result(&predictions, &predictions.notices)?;
        Ok(JobOutput::Results(JobResults { records, ..results }))
    }
}
