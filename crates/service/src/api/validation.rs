//! Comparing methods on one data set, and validating a model on another.

use axum::response::Response;
use phylocast_core::learners::Method;
use phylocast_core::training::{ExternalValidationSettings, TrainingSettings, ValidationReport};
use serde_json::Value;
use utoipa::ToSchema;
use utoipa_axum::routes;
use uuid::Uuid;

use super::extract::{Id, JobFields};
use super::jobs::{Job, get_job_result, submit_job};
use super::{Routes, State, build_json_response};
use crate::access::{Caller, Project};
use crate::jobs::{JobRequest, ValidationJobRequest, ValidationResult};
use crate::problem::{Code, Result};
use crate::store::jobs::JobKind;
use crate::store::models::ModelReference;

pub fn build_routes() -> Routes {
    Routes::new()
        .routes(routes!(create_comparison_job))
        .routes(routes!(get_comparison))
        .routes(routes!(create_validation_job))
        .routes(routes!(get_validation))
}

#[derive(ToSchema)]
struct ComparisonRequest {
    dataset_id: Uuid,
    /// Replaces `method` and `compare_with`.
    #[schema(min_items = 1, max_items = 20)]
    methods: Vec<Method>,
    #[serde(flatten)]
    settings: TrainingSettings,
}

/// Compare methods on the same folds
///
/// The result has paired differences, and a no-information baseline. No model is stored.
#[utoipa::path(post, path = "/v1/comparison-jobs", request_body = ComparisonRequest,
    responses((status = 202, body = Job)))]
async fn create_comparison_job(
    caller: Caller,
    app: State,
    mut fields: JobFields,
) -> Result<Response> {
    let has_method = fields.take_field::<Option<Value>>("method")?.is_some();
    let ComparisonRequest { dataset_id, methods, settings } = ComparisonRequest {
        dataset_id: fields.take_field("dataset_id")?,
        methods: fields.take_field("methods")?,
        settings: fields.take_remaining()?,
    };
    let invalid_request =
        |cause: &str| Code::InvalidRequest.with_detail(format!("a comparison {cause}"));
    if has_method || !settings.compare_with.is_empty() {
        return Err(invalid_request("accepts `methods`, not `method` or `compare_with`"));
    } else if settings.validation.is_none() {
        return Err(invalid_request("requires `validation`"));
    }
    let mut methods = methods.into_iter();
    let method = methods
        .next()
        .ok_or_else(|| invalid_request("requires at least one entry in `methods`"))?;
    let settings = TrainingSettings { method, compare_with: methods.collect(), ..settings };
    submit_job(&app, &caller, fields, dataset_id, JobRequest::Comparison(settings.into())).await
}

/// Get a comparison job's result
#[utoipa::path(get, path = "/v1/comparison-jobs/{id}/result", params(("id" = Uuid, Path)),
    responses((status = 200, body = ValidationReport)))]
async fn get_comparison(project: Project, app: State, Id(id): Id) -> Result<Response> {
    get_job_result(&app, project, id, JobKind::Comparison).await.map(build_json_response)
}

#[derive(ToSchema)]
struct ValidationRequest {
    dataset_id: Uuid,
    /// An id, `name@3` or an unversioned name, resolved when the job is submitted.
    model: String,
    #[serde(flatten)]
    settings: ExternalValidationSettings,
}

/// Validate a model on an external data set
#[utoipa::path(post, path = "/v1/validation-jobs", request_body = ValidationRequest,
    responses((status = 202, body = Job)))]
async fn create_validation_job(
    caller: Caller,
    app: State,
    mut fields: JobFields,
) -> Result<Response> {
    let ValidationRequest { dataset_id, model, settings } = ValidationRequest {
        dataset_id: fields.take_field("dataset_id")?,
        model: fields.take_field("model")?,
        settings: fields.take_remaining()?,
    };
    let model_id = app.store.get_model(caller.project, &ModelReference::parse(&model)?).await?.id;
    let request = JobRequest::Validation(ValidationJobRequest { model_id, settings });
    submit_job(&app, &caller, fields, dataset_id, request).await
}

/// Get a validation job's result
#[utoipa::path(get, path = "/v1/validation-jobs/{id}/result", params(("id" = Uuid, Path)),
    responses((status = 200, body = ValidationResult)))]
async fn get_validation(project: Project, app: State, Id(id): Id) -> Result<Response> {
    get_job_result(&app, project, id, JobKind::Validation).await.map(build_json_response)
}
