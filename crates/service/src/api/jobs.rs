use std::time::Duration;

use axum::Json;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use chrono::{DateTime, Utc};
use phylocast_core::Notice;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;
use uuid::Uuid;

use super::extract::{Id, JobFields, Query};
use super::paging::{Page, PageQuery};
use super::{App, Routes, State};
use crate::access::{Caller, Project};
use crate::jobs::{JobRequest, JobSubmission};
use crate::problem::{Code, Problem, Result};
use crate::store::jobs::{JobKind, JobRecord, JobStatus, RESULT_DOCUMENT};
use crate::store::webhooks::WebhookStatus;

const MAX_WAIT_SECONDS: u64 = 600;

pub fn build_routes() -> Routes {
    Routes::new()
        .routes(routes!(list_jobs))
        .routes(routes!(get_job, delete_job))
        .routes(routes!(cancel_job))
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Job {
    pub id: Uuid,
    pub kind: JobKind,
    pub status: JobStatus,
    pub progress: JobProgress,
    /// Set once the job has succeeded.
    pub result_url: Option<String>,
    /// Set once the job has failed.
    pub error: Option<Problem>,
    #[schema(value_type = Vec<Notice>)]
    pub notices: Box<RawValue>,
    /// Set if the request gave a `webhook_url`.
    webhook: Option<Webhook>,
    pub created_at: DateTime<Utc>,
    started_at: Option<DateTime<Utc>>,
    finished_at: Option<DateTime<Utc>>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct JobProgress {
    pub stage: String,
    /// From 0 to 1.
    pub fraction: f64,
}

#[derive(Serialize, Deserialize, ToSchema)]
struct Webhook {
    status: WebhookStatus,
    attempts: i64,
}

impl TryFrom<JobRecord> for Job {
    type Error = Problem;

    fn try_from(job: JobRecord) -> Result<Self> {
        let result_url = job.result_url();
        let attempts = job.webhook_attempts;
        let error_code: Option<Code> =
            serde_json::from_value(job.error_code.into()).map_err(Problem::internal)?;
        Ok(Self {
            id: job.id,
            kind: job.kind,
            status: job.status,
            progress: JobProgress { stage: job.stage, fraction: job.fraction },
            result_url,
            error: error_code.map(|code| code.with_detail(job.error_detail.unwrap_or_default())),
            notices: RawValue::from_string(job.notices).map_err(Problem::internal)?,
            webhook: job.webhook_status.map(|status| Webhook { status, attempts }),
            created_at: job.created_at,
            started_at: job.started_at,
            finished_at: job.finished_at,
        })
    }
}

/// Queues a job and returns it with status 202.
pub async fn submit_job(
    app: &App,
    caller: &Caller,
    mut fields: JobFields,
    input_id: Uuid,
    request: JobRequest,
) -> Result<Response> {
    let submission =
        JobSubmission { input_id, request, webhook_url: fields.take_field("webhook_url")? };
    let job = Job::try_from(app.jobs.submit_job(caller, submission, &app.job_limits).await?)?;
    let location = [(header::LOCATION, format!("/v1/jobs/{}", job.id))];
    Ok((StatusCode::ACCEPTED, location, Json(job)).into_response())
}

/// Returns the JSON result of a job. Fails if the job has another `kind` or has not succeeded.
pub async fn get_job_result(
    app: &App,
    project: Project,
    id: Uuid,
    kind: JobKind,
) -> Result<Vec<u8>> {
    match app.store.get_job(project, id).await? {
        job if job.kind != kind => {
            Err(Code::NotFound
                .with_detail(format!("job {id} is a {} job, not a {kind} job", job.kind)))
        }
        job if job.status != JobStatus::Succeeded => {
            Err(Code::Conflict.with_detail("the job has not succeeded, so it has no result"))
        }
        _ => Ok(app.store.get_job_document(id, RESULT_DOCUMENT).await?),
    }
}

/// List jobs
#[utoipa::path(get, path = "/v1/jobs", params(PageQuery), responses((status = 200, body = Page<Job>)))]
async fn list_jobs(
    project: Project,
    app: State,
    Query(paging): Query<PageQuery>,
) -> Result<Json<Page<Job>>> {
    let jobs = app.store.list_jobs(project, paging.to_cursor()?).await?;
    Ok(paging.build_page(jobs.into_iter().map(Job::try_from).collect::<Result<_>>()?, |job| job.id))
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct WaitQuery {
    /// Seconds to wait for the job to end. Values above 600 are clamped to 600.
    wait: Option<u64>,
}

/// Get a job's status and progress
#[utoipa::path(get, path = "/v1/jobs/{id}", params(("id" = Uuid, Path), WaitQuery),
    responses((status = 200, body = Job)))]
async fn get_job(
    project: Project,
    app: State,
    Id(id): Id,
    Query(WaitQuery { wait }): Query<WaitQuery>,
) -> Result<Json<Job>> {
    let timeout = Duration::from_secs(wait.unwrap_or(0).min(MAX_WAIT_SECONDS));
    app.jobs.wait_for_job(project, id, timeout).await?.try_into().map(Json)
}

/// Cancel a job
///
/// A cancelled job stores nothing. Returns 409 if the job has already succeeded or failed.
#[utoipa::path(post, path = "/v1/jobs/{id}/cancel", params(("id" = Uuid, Path)),
    responses((status = 200, body = Job)))]
async fn cancel_job(caller: Caller, app: State, Id(id): Id) -> Result<Json<Job>> {
    match app.jobs.cancel_job(&caller, id).await? {
        job if job.status == JobStatus::Cancelled => job.try_into().map(Json),
        _ => Err(Code::Conflict.with_detail("the job has already ended")),
    }
}

/// Delete a job
///
/// A running job is stopped. A model produced by the job is kept; any other result is deleted.
#[utoipa::path(delete, path = "/v1/jobs/{id}", params(("id" = Uuid, Path)), responses((status = 204)))]
async fn delete_job(caller: Caller, app: State, Id(id): Id) -> Result<StatusCode> {
    app.store.delete_job(&caller, id).await?;
    Ok(StatusCode::NO_CONTENT)
}
