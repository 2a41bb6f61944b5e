//! Converts the API's records to the views that console pages render.

use chrono::{DateTime, Utc};
use phylocast_pages::console::{DatasetView, JobView, ModelView};

use crate::api::Job;
use crate::problem::{Problem, Result};
use crate::store::datasets::DatasetListing;
use crate::store::models::{ModelKind, ModelRecord};

pub fn format_timestamp(timestamp: DateTime<Utc>) -> String {
    timestamp.format("%Y-%m-%d %H:%M UTC").to_string()
}

pub fn to_dataset_view(dataset: DatasetListing) -> DatasetView {
    DatasetView {
        id: dataset.id.to_string(),
        created_at: format_timestamp(dataset.created_at),
        sample_count: dataset.n_samples,
        feature_count: dataset.n_features,
    }
}

pub fn to_job_view(job: Job) -> Result<JobView> {
    Ok(JobView {
        id: job.id.to_string(),
        kind: job.kind.to_string(),
        status: job.status.to_string(),
        is_finished: job.status.has_ended(),
        stage: job.progress.stage,
        completed_fraction: job.progress.fraction,
        result_url: job.result_url,
        error_detail: job.error.map(|problem| problem.detail),
        notices: serde_json::from_str(job.notices.get()).map_err(Problem::internal)?,
        created_at: format_timestamp(job.created_at),
    })
}

pub fn to_model_view(model: ModelRecord) -> ModelView {
    ModelView {
        id: model.id.to_string(),
        name: model.name,
        version: model.version,
        is_promoted: model.promoted,
        is_screener: model.kind == ModelKind::Screener,
        created_at: format_timestamp(model.created_at),
    }
}
