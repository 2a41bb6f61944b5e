//! The REST routes of the Open Inference Protocol, version 2, used by KServe and Triton clients.

use axum::Json;
use axum::http::HeaderMap;
use axum::response::Response;
use phylocast_core::error::quote_text;
use phylocast_core::model::tabular::{Column, ColumnKind};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::tensors::{InputTensor, Tensors};
use super::{FlatNotices, NOTICE_CODES};
use crate::access::{Caller, Project};
use crate::api::extract::{RawBody, parse_json};
use crate::api::models::ModelPath;
use crate::api::{Routes, State, build_json_response, health};
use crate::problem::{Code, Result, run_blocking, to_json};
use crate::serving::Predictions;
use crate::store::models::ModelReference;

pub fn build_routes() -> Routes {
    Routes::new()
        .routes(routes!(check_server_liveness))
        .routes(routes!(check_server_readiness))
        .routes(routes!(get_server_metadata))
        .routes(routes!(get_model_metadata))
        .routes(routes!(check_model_readiness))
        .routes(routes!(infer))
        .routes(routes!(get_version_metadata))
        .routes(routes!(check_version_readiness))
        .routes(routes!(infer_with_version))
}

/// Open Inference: check that the process is running
#[utoipa::path(get, path = "/v2/health/live", operation_id = "server_live", security(()), responses((status = 200, body = Object)))]
async fn check_server_liveness() -> Json<Value> {
    Json(json!({"live": true}))
}

/// Open Inference: check that the database is reachable
#[utoipa::path(get, path = "/v2/health/ready", operation_id = "server_ready", security(()), responses((status = 200, body = Object)))]
async fn check_server_readiness(app: State) -> Result<Json<Value>> {
    health::check_readiness(app).await.map(|_| Json(json!({"ready": true})))
}

/// Open Inference: get the server's name and version
#[utoipa::path(get, path = "/v2", operation_id = "server_metadata", security(("key" = ["predict"])),
    responses((status = 200, body = Object)))]
async fn get_server_metadata() -> Json<Value> {
    Json(json!({"name": "phylocast", "version": env!("CARGO_PKG_VERSION"), "extensions": []}))
}

#[derive(Serialize, ToSchema)]
struct ModelMetadata {
    name: String,
    versions: Vec<String>,
    platform: &'static str,
    inputs: Vec<TensorMetadata>,
    outputs: Vec<TensorMetadata>,
}

#[derive(Serialize, ToSchema)]
struct TensorMetadata {
    name: String,
    datatype: &'static str,
    /// -1 denotes a variable-length dimension.
    shape: Vec<i64>,
}

impl TensorMetadata {
    fn from_column(column: &Column, length: i64) -> Self {
        let datatype = if column.kind == ColumnKind::Text { "BYTES" } else { "FP64" };
        Self { name: column.name.clone(), datatype, shape: vec![length] }
    }
}

fn list_output_columns(classes: &[String]) -> Vec<Column> {
    let mut columns = Column::list_for_prediction(Some(classes));
    columns.push(Column::from_field(NOTICE_CODES));
    columns
}

/// Open Inference: get a model's inputs and outputs
#[utoipa::path(get, path = "/v2/models/{model}", operation_id = "model_metadata", params(ModelPath), security(("key" = ["predict"])),
    responses((status = 200, body = ModelMetadata)))]
async fn get_model_metadata(
    project: Project,
    app: State,
    reference: ModelReference,
) -> Result<Json<ModelMetadata>> {
    let loaded_model = app.serving.get_model(project, reference).await?;
    let inputs =
        [("abundances", "FP64", 2), ("feature_ids", "BYTES", 1), ("sample_ids", "BYTES", 1)];
    let describe_input = |(name, datatype, rank): (&str, _, _)| TensorMetadata {
        name: name.into(),
        datatype,
        shape: vec![-1; rank],
    };
    let columns = list_output_columns(loaded_model.model.classes());
    Ok(Json(ModelMetadata {
        name: loaded_model.record.name.clone(),
        versions: vec![loaded_model.record.version.to_string()],
        platform: "phylocast",
        inputs: inputs.map(describe_input).into(),
        outputs: columns.iter().map(|column| TensorMetadata::from_column(column, -1)).collect(),
    }))
}

/// Open Inference: load a model and report its readiness
#[utoipa::path(get, path = "/v2/models/{model}/ready", operation_id = "model_ready", params(ModelPath),
    security(("key" = ["predict"])), responses((status = 200, body = Object)))]
async fn check_model_readiness(
    project: Project,
    app: State,
    reference: ModelReference,
) -> Result<Json<Value>> {
    let loaded_model = app.serving.get_model(project, reference).await?;
    Ok(Json(json!({"name": loaded_model.record.name, "ready": true})))
}

/// Unknown fields are ignored, because clients add their own.
#[derive(Deserialize, ToSchema)]
struct InferenceRequest {
    id: Option<String>,
    inputs: Vec<InputTensor>,
    /// Defaults to all outputs. Outputs are always returned as JSON.
    outputs: Option<Vec<RequestedOutput>>,
}

#[derive(Deserialize, ToSchema)]
struct RequestedOutput {
    name: String,
}

#[derive(Serialize, ToSchema)]
struct InferenceResponse {
    model_name: String,
    model_version: String,
    id: String,
    #[schema(required = false)]
    parameters: FlatNotices,
    outputs: Vec<OutputTensor>,
}

#[derive(Serialize, ToSchema)]
struct OutputTensor {
    #[serde(flatten)]
    metadata: TensorMetadata,
    /// One value per sample. A missing value is an empty string in a text tensor and null in a
    /// numeric tensor.
    data: Vec<Value>,
}

/// Open Inference: predict
#[utoipa::path(post, path = "/v2/models/{model}/infer", params(ModelPath),
    request_body = InferenceRequest, security(("key" = ["predict"])),
    responses((status = 200, body = InferenceResponse)))]
async fn infer(
    caller: Caller,
    app: State,
    reference: ModelReference,
    headers: HeaderMap,
    RawBody(body): RawBody,
) -> Result<Response> {
    let parse_request = move || {
        let (json, binary) = split_body(&headers, &body)?;
        let InferenceRequest { id, inputs, outputs } = parse_json(json)?;
        Ok((id, Tensors::from_inputs(inputs, binary)?, outputs.unwrap_or_default()))
    };
    let (id, tensors, requested_outputs) = run_blocking(parse_request).await?;
    // Validate the output names first, so that an invalid name creates no prediction record. Then
    // predict by id, so that the same version is used.
    let loaded_model = app.serving.get_model(caller.project, reference).await?;
    let columns =
        select_columns(list_output_columns(loaded_model.model.classes()), &requested_outputs)?;
    let predictions = app
        .serving
        .predict(&caller, ModelReference::Id(loaded_model.record.id), tensors, None)
        .await?;
    let id = id.unwrap_or(caller.actor.request_id);
    run_blocking(move || to_json(&build_response(id, predictions, &columns)))
        .await
        .map(build_json_response)
}

/// Splits `body` into the JSON header and the binary tensor data.
fn split_body<'a>(headers: &HeaderMap, body: &'a [u8]) -> Result<(&'a [u8], &'a [u8])> {
    let Some(length) = headers.get("inference-header-content-length") else {
        return Ok((body, &[]));
    };
    let length = length.to_str().ok().and_then(|text| text.parse().ok());
    length.and_then(|length| body.split_at_checked(length)).ok_or_else(|| {
        Code::MalformedRequest.with_detail(
            "Inference-Header-Content-Length must be an integer no larger than the body size",
        )
    })
}

fn select_columns(
    mut columns: Vec<Column>,
    requested_outputs: &[RequestedOutput],
) -> Result<Vec<Column>> {
    if requested_outputs.is_empty() {
        return Ok(columns);
    }
    let take_column = |RequestedOutput { name }: &RequestedOutput| {
        let position = columns.iter().position(|column| column.name == *name);
        position.map(|position| columns.remove(position)).ok_or_else(|| {
            Code::InvalidRequest.with_detail(format!(
                "the output {} is unknown or requested twice",
                quote_text(name)
            ))
        })
    };
    requested_outputs.iter().map(take_column).collect()
}

fn build_response(id: String, predictions: Predictions, columns: &[Column]) -> InferenceResponse {
    let parameters = FlatNotices::from_json(&json!(predictions.notices));
    let build_row = |prediction| {
        let mut row = json!(prediction);
        row[NOTICE_CODES] = parameters.notice_codes.as_str().into();
        row
    };
    let rows: Vec<Value> = predictions.predictions.iter().map(build_row).collect();
    let build_output = |column: &Column| {
        let get_cell = |row| match (column.kind, column.get_value(row).into_owned()) {
            (ColumnKind::Text, Value::Null) => "".into(),
            (ColumnKind::Text, other) if !other.is_string() => other.to_string().into(),
            (_, cell) => cell,
        };
        OutputTensor {
            metadata: TensorMetadata::from_column(column, rows.len() as i64),
            data: rows.iter().map(get_cell).collect(),
        }
    };
    let outputs = columns.iter().map(build_output).collect();
    InferenceResponse {
        model_name: predictions.model_name,
        model_version: predictions.model_version.to_string(),
        id,
        parameters,
        outputs,
    }
}

#[derive(IntoParams)]
#[into_params(parameter_in = Path)]
#[expect(dead_code, reason = "only its schema is used")]
struct VersionPath {
    /// A model name.
    model: String,
    version: i64,
}

/// Open Inference: get one version's inputs and outputs
#[utoipa::path(get, path = "/v2/models/{model}/versions/{version}", operation_id = "version_metadata", params(VersionPath),
    security(("key" = ["predict"])), responses((status = 200, body = ModelMetadata)))]
async fn get_version_metadata(
    project: Project,
    app: State,
    reference: ModelReference,
) -> Result<Json<ModelMetadata>> {
    get_model_metadata(project, app, reference).await
}

/// Open Inference: load one version and report its readiness
#[utoipa::path(get, path = "/v2/models/{model}/versions/{version}/ready", operation_id = "version_ready", params(VersionPath),
    security(("key" = ["predict"])), responses((status = 200, body = Object)))]
async fn check_version_readiness(
    project: Project,
    app: State,
    reference: ModelReference,
) -> Result<Json<Value>> {
    check_model_readiness(project, app, reference).await
}

/// Open Inference: predict with one version
#[utoipa::path(post, path = "/v2/models/{model}/versions/{version}/infer", operation_id = "version_infer", params(VersionPath),
    request_body = InferenceRequest, security(("key" = ["predict"])),
    responses((status = 200, body = InferenceResponse)))]
async fn infer_with_version(
    caller: Caller,
    app: State,
    reference: ModelReference,
    headers: HeaderMap,
    body: RawBody,
) -> Result<Response> {
    infer(caller, app, reference, headers, body).await
}
