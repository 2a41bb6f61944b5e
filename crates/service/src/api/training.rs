use axum::response::Response;
use phylocast_core::training::TrainingSettings;
use utoipa::ToSchema;
use utoipa_axum::routes;
use uuid::Uuid;

use super::extract::JobFields;
use super::jobs::{Job, submit_job};
use super::models::resolve_model_name;
use super::{Routes, State};
use crate::access::Caller;
use crate::jobs::{JobRequest, TrainingJobRequest};
use crate::problem::Result;

pub fn build_routes() -> Routes {
    Routes::new().routes(routes!(create_training_job))
}

#[derive(ToSchema)]
struct TrainingRequest {
    dataset_id: Uuid,
    /// The model is stored as the next version of this name. If omitted, a unique name is
    /// generated.
    #[schema(pattern = "^[A-Za-z0-9][A-Za-z0-9._-]{0,99}$")]
    name: Option<String>,
    #[serde(flatten)]
    settings: TrainingSettings,
}

/// Train and validate a model
///
/// The request is validated against the data set before it is queued. The job's `result_url` is the
/// model.
#[utoipa::path(post, path = "/v1/training-jobs", request_body = TrainingRequest,
    responses((status = 202, body = Job)))]
async fn create_training_job(
    caller: Caller,
    app: State,
    mut fields: JobFields,
) -> Result<Response> {
    let request = TrainingRequest {
        dataset_id: fields.take_field("dataset_id")?,
        name: fields.take_field("name")?,
        settings: fields.take_remaining()?,
    };
    let training =
        TrainingJobRequest { name: resolve_model_name(request.name)?, settings: request.settings };
    submit_job(&app, &caller, fields, request.dataset_id, JobRequest::Training(training.into()))
        .await
}
