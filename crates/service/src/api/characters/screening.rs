use axum::response::Response;
use phylocast_core::Progress;
use phylocast_core::parsimony::formats;
use phylocast_core::parsimony::screening::{ScreenRequest, TrainRequest};
use serde::Deserialize;
use utoipa::ToSchema;
use utoipa_axum::routes;
use uuid::Uuid;

use crate::access::{Caller, Project};
use crate::api::extract::{Id, JobFields};
use crate::api::jobs::{Job, get_job_result, submit_job};
use crate::api::models::{ModelPath, resolve_model_name};
use crate::api::upload::{FilePart, Form};
use crate::api::{App, Routes, State, build_json_response};
use crate::jobs::JobRequest;
use crate::jobs::characters::{
    ScreenerJobRequest, ScreeningJobRequest, ScreeningResult, load_screener,
};
use crate::problem::{Result, run_blocking, to_json};
use crate::store::jobs::JobKind;
use crate::store::models::{ModelKind, ModelReference};

pub fn build_routes() -> Routes {
    Routes::new()
        .routes(routes!(create_screener_job))
        .routes(routes!(screen_with_model))
        .routes(routes!(create_screening_job))
        .routes(routes!(get_screening_result))
}

#[derive(ToSchema)]
struct ScreenerJob {
    matrix_id: Uuid,
    /// Up to 100 additional training matrices.
    more_matrix_ids: Option<Vec<Uuid>>,
    /// The screener is stored as the next version of this name. If omitted, a unique name is
    /// generated.
    name: Option<String>,
    #[serde(flatten)]
    settings: TrainRequest,
}

/// Train and validate a character screener
///
/// The job's `result_url` is the screener, which is stored as a model.
#[utoipa::path(post, path = "/v1/screener-jobs", request_body = ScreenerJob, responses((status = 202, body = Job)))]
async fn create_screener_job(
    caller: Caller,
    app: State,
    mut fields: JobFields,
) -> Result<Response> {
    let job = ScreenerJob {
        matrix_id: fields.take_field("matrix_id")?,
        more_matrix_ids: fields.take_field("more_matrix_ids")?,
        name: fields.take_field("name")?,
        settings: fields.take_remaining()?,
    };
    let training = ScreenerJobRequest {
        name: resolve_model_name(job.name)?,
        more_matrix_ids: job.more_matrix_ids.unwrap_or_default(),
        settings: job.settings,
    };
    submit_job(&app, &caller, fields, job.matrix_id, JobRequest::Screener(training)).await
}

async fn resolve_screener_id(
    app: &App,
    project: Project,
    reference: &ModelReference,
) -> Result<Uuid> {
    let record = app.store.get_model(project, reference).await?;
    record.ensure_kind(ModelKind::Screener)?;
    Ok(record.id)
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct ScreeningOptions {
    /// Retains characters whose probability of being good is at least this value. Default 0.5.
    min_probability: Option<f64>,
    /// Alternative to `min_probability`: retains this fraction of the informative characters.
    keep_share: Option<f64>,
}

#[derive(ToSchema)]
#[expect(dead_code, reason = "only its schema is used")]
struct ScreeningForm {
    matrix: FilePart,
    #[serde(flatten)]
    options: ScreeningOptions,
}

/// Screen a matrix file with a trained screener
///
/// The retained characters are stored as a new matrix, which can be searched or downloaded.
#[utoipa::path(post, path = "/v1/models/{model}/screenings", params(ModelPath),
    request_body(content = ScreeningForm, content_type = "multipart/form-data"),
    responses((status = 200, body = ScreeningResult)))]
async fn screen_with_model(
    caller: Caller,
    app: State,
    reference: ModelReference,
    mut form: Form,
) -> Result<Response> {
    let id = resolve_screener_id(&app, caller.project, &reference).await?;
    let screener = load_screener(&app.store, caller.project, id).await?;
    let file = form.take_one("matrix")?;
    let ScreeningOptions { min_probability, keep_share } = form.into_options()?;
    let task = move || {
        let mut notices = Vec::new();
        let matrix = formats::read_matrix(&file.bytes, &mut notices)?;
        let request = ScreenRequest { min_probability, keep_share, tree_search: None };
        let (mut screening_result, filtered) =
            ScreeningResult::new(&matrix, Some(&screener), &request, &Progress::default())?;
        screening_result.result.notices.extend(notices);
        Ok((screening_result, filtered))
    };
    let (mut screening_result, filtered) = run_blocking(task).await?;
    if let Some(filtered) = filtered {
        let insert = app.store.insert_input(&caller, filtered);
        screening_result.filtered_matrix_id =
            Some(app.store.run_idempotently(&caller, insert).await?);
    }
    run_blocking(move || to_json(&screening_result)).await.map(build_json_response)
}

#[derive(ToSchema)]
struct ScreeningJob {
    matrix_id: Uuid,
    /// A screener: an id, `name@3` or an unversioned name. If omitted, only the conflict score is
    /// used.
    model: Option<String>,
    #[serde(flatten)]
    settings: ScreenRequest,
}

/// Screen a stored matrix, and optionally search the retained characters
#[utoipa::path(post, path = "/v1/screening-jobs", request_body = ScreeningJob, responses((status = 202, body = Job)))]
async fn create_screening_job(
    caller: Caller,
    app: State,
    mut fields: JobFields,
) -> Result<Response> {
    let job = ScreeningJob {
        matrix_id: fields.take_field("matrix_id")?,
        model: fields.take_field("model")?,
        settings: fields.take_remaining()?,
    };
    let model_id = match job.model {
        Some(model) => {
            Some(resolve_screener_id(&app, caller.project, &ModelReference::parse(&model)?).await?)
        }
        None => None,
    };
    let screening = ScreeningJobRequest { model_id, settings: job.settings };
    submit_job(&app, &caller, fields, job.matrix_id, JobRequest::Screening(screening)).await
}

/// Get each character's classification and the filtered matrix
#[utoipa::path(get, path = "/v1/screening-jobs/{id}/result", params(("id" = Uuid, Path)),
    responses((status = 200, body = ScreeningResult)))]
async fn get_screening_result(project: Project, app: State, Id(id): Id) -> Result<Response> {
    get_job_result(&app, project, id, JobKind::Screening).await.map(build_json_response)
}
