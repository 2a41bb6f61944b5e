use axum::response::Response;
use phylocast_core::parsimony::screening::{SweepRequest, SweepResult};
use phylocast_core::parsimony::{SearchRequest, SearchResult};
use utoipa::ToSchema;
use utoipa_axum::routes;
use uuid::Uuid;

use crate::access::{Caller, Project};
use crate::api::extract::{Id, JobFields};
use crate::api::jobs::{Job, get_job_result, submit_job};
use crate::api::{Routes, State, build_json_response};
use crate::jobs::JobRequest;
use crate::problem::Result;
use crate::store::jobs::JobKind;

pub fn build_routes() -> Routes {
    Routes::new()
        .routes(routes!(create_parsimony_job))
        .routes(routes!(get_search_result))
        .routes(routes!(create_sweep_job))
        .routes(routes!(get_sweep_result))
}

#[derive(ToSchema)]
struct ParsimonyJob {
    matrix_id: Uuid,
    #[serde(flatten)]
    search: SearchRequest,
}

/// Search for the shortest trees
#[utoipa::path(post, path = "/v1/parsimony-jobs", request_body = ParsimonyJob,
    responses((status = 202, body = Job)))]
async fn create_parsimony_job(
    caller: Caller,
    app: State,
    mut fields: JobFields,
) -> Result<Response> {
    let job = ParsimonyJob {
        matrix_id: fields.take_field("matrix_id")?,
        search: fields.take_remaining()?,
    };
    submit_job(&app, &caller, fields, job.matrix_id, JobRequest::Parsimony(job.search)).await
}

/// Get the trees found by a search
#[utoipa::path(get, path = "/v1/parsimony-jobs/{id}/result", params(("id" = Uuid, Path)),
    responses((status = 200, body = SearchResult)))]
async fn get_search_result(project: Project, app: State, Id(id): Id) -> Result<Response> {
    get_job_result(&app, project, id, JobKind::Parsimony).await.map(build_json_response)
}

#[derive(ToSchema)]
struct SweepJob {
    matrix_id: Uuid,
    #[serde(flatten)]
    sweep: SweepRequest,
}

/// Filter characters at each δ and repeat the search
#[utoipa::path(post, path = "/v1/sweep-jobs", request_body = SweepJob, responses((status = 202, body = Job)))]
async fn create_sweep_job(caller: Caller, app: State, mut fields: JobFields) -> Result<Response> {
    let job =
        SweepJob { matrix_id: fields.take_field("matrix_id")?, sweep: fields.take_remaining()? };
    submit_job(&app, &caller, fields, job.matrix_id, JobRequest::Sweep(job.sweep)).await
}

/// Get a sweep's result, one row per δ
#[utoipa::path(get, path = "/v1/sweep-jobs/{id}/result", params(("id" = Uuid, Path)),
    responses((status = 200, body = SweepResult)))]
async fn get_sweep_result(project: Project, app: State, Id(id): Id) -> Result<Response> {
    get_job_result(&app, project, id, JobKind::Sweep).await.map(build_json_response)
}
