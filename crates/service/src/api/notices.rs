//! Downloads of notices with the full lists that their messages abbreviate. The lists contain sample
//! ids, so these routes keep the default role, `train`.

use axum::response::Response;
use phylocast_core::Notice;
use phylocast_core::dataset::ReferenceTree;
use phylocast_core::io::notices::format_notices_tsv;
use phylocast_core::parsimony::matrix::CharacterMatrix;
use serde::Deserialize;
use utoipa_axum::routes;

use super::download::{TSV, stream_download};
use super::extract::Id;
use super::models::ModelPath;
use super::{Routes, State};
use crate::access::Project;
use crate::problem::{Problem, Result, run_blocking};
use crate::store::jobs::NOTICES_DOCUMENT;
use crate::store::models::ModelReference;

pub fn build_routes() -> Routes {
    Routes::new()
        .routes(routes!(download_dataset_notices))
        .routes(routes!(download_tree_notices))
        .routes(routes!(download_matrix_notices))
        .routes(routes!(download_job_notices))
        .routes(routes!(download_model_notices))
}

fn stream_tsv(get_tsv: impl FnOnce() -> Vec<u8> + Send + 'static) -> Response {
    stream_download("notices.tsv", TSV, move |writer| writer.write_all(&get_tsv()))
}

fn stream_notices(notices: Vec<Notice>) -> Response {
    stream_tsv(move || format_notices_tsv(&notices).into())
}

/// Download a data set's notices with their full lists
#[utoipa::path(get, path = "/v1/datasets/{id}/notices.tsv", params(("id" = Uuid, Path)),
    responses((status = 200, body = String, content_type = "text/tab-separated-values")))]
async fn download_dataset_notices(project: Project, app: State, Id(id): Id) -> Result<Response> {
    Ok(stream_notices(app.store.load_dataset(project, id).await?.provenance.notices))
}

/// Download a reference tree's notices with their full lists
#[utoipa::path(get, path = "/v1/trees/{id}/notices.tsv", params(("id" = Uuid, Path)),
    responses((status = 200, body = String, content_type = "text/tab-separated-values")))]
async fn download_tree_notices(project: Project, app: State, Id(id): Id) -> Result<Response> {
    Ok(stream_notices(app.store.load_input::<ReferenceTree>(project, id).await?.notices))
}

/// Download a character matrix's notices with their full lists
#[utoipa::path(get, path = "/v1/character-matrices/{id}/notices.tsv", params(("id" = Uuid, Path)),
    responses((status = 200, body = String, content_type = "text/tab-separated-values")))]
async fn download_matrix_notices(project: Project, app: State, Id(id): Id) -> Result<Response> {
    let record = app.store.get_input_record::<CharacterMatrix>(project, id).await?;
    Ok(stream_notices(record.parse_notices()?))
}

/// Download a job's notices with their full lists
///
/// Once the job has succeeded, these are the notices of its result.
#[utoipa::path(get, path = "/v1/jobs/{id}/notices.tsv", params(("id" = Uuid, Path)),
    responses((status = 200, body = String, content_type = "text/tab-separated-values")))]
async fn download_job_notices(project: Project, app: State, Id(id): Id) -> Result<Response> {
    let job = app.store.get_job(project, id).await?;
    Ok(match app.store.find_job_document(job.id, NOTICES_DOCUMENT).await? {
        Some(tsv) => stream_tsv(|| tsv),
        None => stream_notices(serde_json::from_str(&job.notices).map_err(Problem::internal)?),
    })
}

/// Download a model's notices with their full lists
///
/// The lists belong to the training job, and are deleted with it or with the data set.
#[utoipa::path(get, path = "/v1/models/{model}/notices.tsv", params(ModelPath),
    responses((status = 200, body = String, content_type = "text/tab-separated-values")))]
async fn download_model_notices(
    project: Project,
    app: State,
    reference: ModelReference,
) -> Result<Response> {
    #[derive(Deserialize)]
    struct ReportNotices {
        #[serde(default)]
        notices: Vec<Notice>,
    }

    let model = app.store.get_model(project, &reference).await?;
    if let Some(job_id) = model.job_id
        && let Some(tsv) = app.store.find_job_document(job_id, NOTICES_DOCUMENT).await?
    {
        return Ok(stream_tsv(|| tsv));
    }
    let report = app.store.get_report(project, model.id).await?;
    let parse = move || serde_json::from_str::<ReportNotices>(&report).map_err(Problem::internal);
    Ok(stream_notices(run_blocking(parse).await?.notices))
}
