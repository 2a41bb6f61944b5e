//! Predictions: for samples in a request, for one raw profile, or for a data set as a job.

mod explain;
mod open_inference;
mod tensors;

use std::collections::BTreeMap;

use axum::Json;
use axum::http::HeaderMap;
use axum::response::{IntoResponse, Response};
use phylocast_core::dataset::{File, UploadOptions};
use phylocast_core::io::limits::check_id;
use phylocast_core::model::tabular::PredictionTable;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;
use uuid::Uuid;

use self::explain::Explain;
use super::extract::{Id, JobFields, NoFields, Query, RawBody};
use super::jobs::{Job, get_job_result, submit_job};
use super::models::ModelPath;
use super::tabular::{FormatQuery, OutputFormat};
use super::upload::{FilePart, FormOrJson};
use super::{Routes, State, build_json_response};
use crate::access::{Caller, Project};
use crate::jobs::{JobRequest, PredictionJobRequest};
use crate::problem::{Code, Problem, Result, run_blocking, to_json};
use crate::serving::{JsonSample, Predictions, SampleFiles, SampleProfile};
use crate::store::jobs::JobKind;
use crate::store::models::ModelReference;

/// Serialising up to this many predictions is faster than dispatching them to another thread.
const MAX_INLINE_PREDICTIONS: usize = 100;
/// The column, and the output tensor, with the codes of a response's notices.
const NOTICE_CODES: &str = "notice_codes";
/// Top-level response fields that are repeated in each row.
const SHARED_FIELDS: [&str; 5] =
    ["model_id", "model_name", "model_version", "notices", NOTICE_CODES];

pub fn build_routes() -> Routes {
    Routes::new()
        .routes(routes!(predict))
        .routes(routes!(predict_profile))
        .routes(routes!(create_prediction_job))
        .routes(routes!(get_prediction_job_result))
        .merge(open_inference::build_routes())
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct PredictionRequest {
    #[schema(min_items = 1, max_items = 100_000)]
    samples: Vec<JsonSample>,
    explain: Option<Explain>,
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct PredictionQuery {
    /// Defaults to JSON, unless `Accept` begins with the CSV or TSV media type.
    #[param(inline)]
    format: Option<OutputFormat>,
    #[param(inline)]
    explain: Option<Explain>,
}

#[derive(ToSchema)]
#[expect(dead_code, reason = "only its schema is used")]
struct PredictionForm {
    /// In any format that training accepts.
    table: Vec<FilePart>,
    /// For a model with covariates.
    metadata: Option<FilePart>,
    explain: Option<Explain>,
    #[serde(flatten)]
    options: UploadOptions,
}

/// Predict for new samples
///
/// A sample that cannot be predicted is marked `refused` with a reason; the other samples are still
/// predicted.
#[utoipa::path(post, path = "/v1/models/{model}/predictions", params(ModelPath, PredictionQuery),
    request_body(content(
        (PredictionRequest = "application/json"), (PredictionForm = "multipart/form-data"))),
    security(("key" = ["predict"])),
    responses((status = 200, content((Predictions = "application/json"), (String = "text/csv"),
        (String = "text/tab-separated-values")))))]
async fn predict(
    caller: Caller,
    app: State,
    reference: ModelReference,
    headers: HeaderMap,
    Query(query): Query<PredictionQuery>,
    mut body: FormOrJson<PredictionRequest>,
) -> Result<Response> {
    let format = query.format.unwrap_or_else(|| OutputFormat::from_accept_header(&headers));
    let body_explain = match &mut body {
        FormOrJson::Json(json) => json.explain,
        FormOrJson::Form(form) => {
            form.take_text("explain")?.map(Explain::from_field).transpose()?
        }
    };
    let explain = body_explain.or(query.explain).and_then(|Explain(count)| count);
    if explain.is_some() && format != OutputFormat::Json {
        return Err(Code::InvalidRequest.with_detail("`explain` requires `format` = json"));
    }
    let predictions = match body {
        FormOrJson::Json(json) => {
            app.serving.predict(&caller, reference, json.samples, explain).await?
        }
        FormOrJson::Form(mut form) => {
            let tables = form.take_all("table")?;
            let metadata = form.take_optional("metadata")?;
            let files = SampleFiles { tables, metadata, options: form.into_options()? };
            Box::pin(app.serving.predict(&caller, reference, files, explain)).await?
        }
    };
    match (format, predictions.predictions.len()) {
        (OutputFormat::Json, ..=MAX_INLINE_PREDICTIONS) if explain.is_none() => {
            to_json(&predictions).map(build_json_response)
        }
        (OutputFormat::Json, _) => {
            run_blocking(move || to_json(&predictions)).await.map(build_json_response)
        }
        _ => run_blocking(move || Ok(build_table_response(format, json!(predictions)))).await,
    }
}

/// The notices of a response as two strings, for formats without nested values.
#[derive(Serialize, ToSchema)]
struct FlatNotices {
    /// The messages, separated by `; `.
    notices: String,
    /// The codes, separated by spaces.
    notice_codes: String,
}

impl FlatNotices {
    fn from_json(notices: &Value) -> Self {
        let join_field = |field: &str, separator: &str| {
            let notices = notices.as_array().into_iter().flatten();
            notices.filter_map(|notice| notice[field].as_str()).collect::<Vec<_>>().join(separator)
        };
        Self { notices: join_field("message", "; "), notice_codes: join_field("code", " ") }
    }
}

/// Converts [`Predictions`], given as JSON, to a table.
fn build_table(mut response: Value) -> PredictionTable {
    let classes = Vec::<String>::deserialize(&response["classes"]).unwrap_or_default();
    let FlatNotices { notices, notice_codes } = FlatNotices::from_json(&response["notices"]);
    response["notices"] = notices.into();
    response[NOTICE_CODES] = notice_codes.into();
    let predictions = response["predictions"].as_array_mut().map(std::mem::take);
    let mut table = PredictionTable::new(&classes, predictions.unwrap_or_default());
    for name in SHARED_FIELDS {
        table.add_shared_column(name, response[name].take());
    }
    table
}

fn build_table_response(format: OutputFormat, predictions: Value) -> Response {
    let mut table = build_table(predictions);
    let rows = table.take_rows();
    format.stream_rows("predictions", table.columns, move || rows.map(Ok))
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct ProfileQuery {
    /// The sample id used in the response and the prediction record. Overrides any id in the file.
    sample_id: String,
    /// A JSON object, such as `{"age": 54}`.
    covariates: Option<String>,
    #[param(inline)]
    format: Option<OutputFormat>,
}

/// Predict for one raw profile
///
/// The body is the profiler's unmodified output file. The response is one flat row.
#[utoipa::path(post, path = "/v1/models/{model}/profile", params(ModelPath, ProfileQuery),
    request_body(content = inline(FilePart), content_type = "application/octet-stream"),
    security(("key" = ["predict"])),
    responses((status = 200, content((BTreeMap<String, Value> = "application/json"),
        (String = "text/csv"), (String = "text/tab-separated-values")))))]
async fn predict_profile(
    caller: Caller,
    app: State,
    reference: ModelReference,
    headers: HeaderMap,
    Query(ProfileQuery { sample_id, covariates, format }): Query<ProfileQuery>,
    RawBody(file): RawBody,
) -> Result<Response> {
    let field_error =
        |field: &str, cause: String| Code::InvalidRequest.with_detail(format!("{field}: {cause}"));
    check_id(&sample_id).map_err(|error| field_error("sample_id", error.cause))?;
    let covariates = serde_json::from_str(covariates.as_deref().unwrap_or("{}"))
        .map_err(|error| field_error("covariates", error.to_string()))?;
    let profile = SampleProfile { file: File::unnamed(file), sample_id, covariates };
    let predictions = json!(app.serving.predict(&caller, reference, profile, None).await?);
    let format = format.unwrap_or_else(|| OutputFormat::from_accept_header(&headers));
    if format != OutputFormat::Json {
        return Ok(build_table_response(format, predictions));
    }
    let mut table = build_table(predictions);
    let row = table.take_rows().next().unwrap_or_default();
    let flat_row: BTreeMap<_, _> =
        table.columns.iter().map(|column| (&column.name, column.get_value(&row))).collect();
    Ok(Json(flat_row).into_response())
}

#[derive(ToSchema)]
#[schema(as = PredictionJob)]
struct PredictionJobBody {
    /// Covariates are read from this data set's metadata.
    dataset_id: Uuid,
    /// An id, `name@3` or an unversioned name, resolved when the job is submitted.
    model: String,
}

/// Predict for every sample of a data set
#[utoipa::path(post, path = "/v1/prediction-jobs", request_body = PredictionJobBody,
    responses((status = 202, body = Job)))]
async fn create_prediction_job(
    caller: Caller,
    app: State,
    mut fields: JobFields,
) -> Result<Response> {
    let job = PredictionJobBody {
        dataset_id: fields.take_field("dataset_id")?,
        model: fields.take_field("model")?,
    };
    let NoFields {} = fields.take_remaining()?;
    let model = app.store.get_model(caller.project, &ModelReference::parse(&job.model)?).await?;
    let request = PredictionJobRequest { model_id: model.id, on_record: caller.audit_actor() };
    submit_job(&app, &caller, fields, job.dataset_id, JobRequest::Prediction(request)).await
}

/// Get a prediction job's result
#[utoipa::path(get, path = "/v1/prediction-jobs/{id}/result", operation_id = "get_batch_result",
    params(("id" = Uuid, Path), FormatQuery),
    responses((status = 200, content((Predictions = "application/json"), (String = "text/csv"),
        (String = "text/tab-separated-values")))))]
async fn get_prediction_job_result(
    project: Project,
    app: State,
    Id(id): Id,
    format: OutputFormat,
) -> Result<Response> {
    let json = get_job_result(&app, project, id, JobKind::Prediction).await?;
    if format == OutputFormat::Json {
        return Ok(build_json_response(json));
    }
    run_blocking(move || {
        Ok(build_table_response(format, serde_json::from_slice(&json).map_err(Problem::internal)?))
    })
    .await
}
