use std::collections::BTreeMap;

use axum::extract::Path;
use axum::response::Response;
use phylocast_core::distance_job::{DistanceSettings, DistanceSummary};
use phylocast_core::engines::distance::DistanceMatrix;
use phylocast_core::storage::Stored;
use serde::Deserialize;
use utoipa::ToSchema;
use utoipa_axum::routes;
use uuid::Uuid;

use super::download::{TSV, stream_download};
use super::extract::{Id, JobFields, convert_rejection};
use super::jobs::{Job, get_job_result, submit_job};
use super::{App, Routes, State};
use crate::access::{Caller, Project};
use crate::jobs::JobRequest;
use crate::problem::{Code, Problem, Result, run_blocking};
use crate::store::jobs::JobKind;

pub fn build_routes() -> Routes {
    Routes::new()
        .routes(routes!(create_distance_job))
        .routes(routes!(get_distances))
        .routes(routes!(download_distances))
}

#[derive(ToSchema)]
struct DistanceRequest {
    dataset_id: Uuid,
    #[serde(flatten)]
    settings: DistanceSettings,
}

#[derive(ToSchema)]
#[expect(dead_code, reason = "only its schema is used")]
struct Distances {
    #[serde(flatten)]
    summary: DistanceSummary,
    /// By metric: the rows of a square matrix.
    matrices: BTreeMap<String, Vec<Vec<f32>>>,
}

/// Compute pairwise distances between the samples of a data set
///
/// All features are used; there is no abundance filter.
#[utoipa::path(post, path = "/v1/distance-jobs", request_body = DistanceRequest,
    responses((status = 202, body = Job)))]
async fn create_distance_job(
    caller: Caller,
    app: State,
    mut fields: JobFields,
) -> Result<Response> {
    let request = DistanceRequest {
        dataset_id: fields.take_field("dataset_id")?,
        settings: fields.take_remaining()?,
    };
    submit_job(&app, &caller, fields, request.dataset_id, JobRequest::Distance(request.settings))
        .await
}

/// Get a distance job's matrices and any principal coordinates
#[utoipa::path(get, path = "/v1/distance-jobs/{id}/result", params(("id" = Uuid, Path)),
    responses((status = 200, body = Distances)))]
async fn get_distances(project: Project, app: State, Id(id): Id) -> Result<Response> {
    let StoredSummary { metrics, json, .. } = load_summary(&app, project, id).await?;
    let mut matrices = Vec::new();
    for metric in &metrics {
        matrices.push(load_matrix(&app, id, metric).await?);
    }
    // The matrices can be gigabytes as text, so they are streamed as the last field of the summary
    // object.
    Ok(stream_download("distances.json", "application/json", move |writer| {
        writer.write_all(&json[..json.len() - 1])?;
        for (index, (metric, matrix)) in metrics.iter().zip(&matrices).enumerate() {
            write!(writer, "{}\"{metric}\":", if index == 0 { ",\"matrices\":{" } else { "," })?;
            matrix.write_json(writer)?;
        }
        writer.write_all(b"}}")
    }))
}

/// Download one matrix as square TSV for QIIME 2 and scikit-bio
#[utoipa::path(get, path = "/v1/distance-jobs/{id}/result/{file}",
    params(("id" = Uuid, Path), ("file" = String, Path, example = "weighted_unifrac.tsv")),
    responses((status = 200, body = String, content_type = "text/tab-separated-values")))]
async fn download_distances(
    project: Project,
    app: State,
    Id(id): Id,
    path: Result<Path<(String, String)>, axum::extract::rejection::PathRejection>,
) -> Result<Response> {
    let Path((_, file)) =
        path.map_err(|rejection| convert_rejection(rejection.status(), rejection.body_text()))?;
    let summary = load_summary(&app, project, id).await?;
    let file_names: Vec<String> =
        summary.metrics.iter().map(|metric| format!("{metric}.tsv")).collect();
    let index = file_names.iter().position(|name| *name == file);
    let index = index.ok_or_else(|| {
        Code::NotFound.with_detail(format!("unknown file; the job has {}", file_names.join(", ")))
    })?;
    let matrix = load_matrix(&app, id, &summary.metrics[index]).await?;
    Ok(stream_download(&file_names[index], TSV, move |writer| {
        matrix.write_tsv(&summary.sample_ids, writer)
    }))
}

/// A stored [`DistanceSummary`]. Only the fields that every release has written are parsed.
#[derive(Deserialize)]
struct StoredSummary {
    sample_ids: Vec<String>,
    metrics: Vec<String>,
    /// The whole summary, as stored.
    #[serde(skip)]
    json: Vec<u8>,
}

async fn load_summary(app: &App, project: Project, id: Uuid) -> Result<StoredSummary> {
    let json = get_job_result(app, project, id, JobKind::Distance).await?;
    run_blocking(move || {
        let summary = serde_json::from_slice(&json).map_err(Problem::internal)?;
        Ok(StoredSummary { json, ..summary })
    })
    .await
}

/// Not scoped to a project: call `load_summary` first to check that the job belongs to the caller.
async fn load_matrix(app: &App, id: Uuid, metric: &str) -> Result<DistanceMatrix> {
    let bytes = app.store.get_job_document(id, metric).await?;
    run_blocking(move || DistanceMatrix::from_bytes(&bytes).map_err(Problem::internal)).await
}
