//! Model export and import.

use axum::Json;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use phylocast_core::storage::{ModelFile, PublicDocuments};
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::routes;

use super::download::stream_download;
use super::extract::{Query, RawBody};
use super::models::ModelPath;
use super::upload::FilePart;
use super::{Routes, State};
use crate::access::Caller;
use crate::problem::{Problem, Result, run_blocking};
use crate::store::models::{ModelKind, ModelRecord, ModelReference, NewModel, validate_name};

pub fn build_routes() -> Routes {
    Routes::new().routes(routes!(export_model)).routes(routes!(import_model))
}

/// Export a model as a file
///
/// Includes the description and report, without per-sample data.
#[utoipa::path(get, path = "/v1/models/{model}/export", params(ModelPath),
    responses((status = 200, body = inline(FilePart), content_type = "application/octet-stream")))]
async fn export_model(caller: Caller, app: State, reference: ModelReference) -> Result<Response> {
    let record = app.store.get_model(caller.project, &reference).await?;
    let model = app.store.export_model(&caller, &record).await?;
    let file = run_blocking(move || encode_model(model)).await?;
    let name = format!("{}-{}.phylocast", record.name, record.version);
    Ok(stream_download(&name, "application/octet-stream", move |writer| writer.write_all(&file)))
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct ImportQuery {
    /// Defaults to the name in the exported file.
    name: Option<String>,
}

/// Import an exported model
///
/// The model is stored as the next version of its name, like a trained model.
#[utoipa::path(post, path = "/v1/models", params(ImportQuery),
    request_body(content = inline(FilePart), content_type = "application/octet-stream"),
    responses((status = 201, body = ModelRecord)))]
async fn import_model(
    caller: Caller,
    app: State,
    Query(ImportQuery { name }): Query<ImportQuery>,
    RawBody(file): RawBody,
) -> Result<Response> {
    name.as_deref().map(validate_name).transpose()?;
    let import = async {
        let mut model = run_blocking(move || decode_model(&file)).await?;
        model.name = name.unwrap_or(model.name);
        app.store.import_model(&caller, model).await.map_err(Problem::from)
    };
    let id = app.store.run_idempotently(&caller, import).await?;
    let record = app.store.get_model(caller.project, &ModelReference::Id(id)).await?;
    let location = [(header::LOCATION, format!("/v1/models/{id}"))];
    Ok((StatusCode::CREATED, location, Json(record)).into_response())
}

fn encode_model(
    NewModel { name, kind, description, report, content }: NewModel,
) -> Result<Vec<u8>> {
    let documents = match kind {
        ModelKind::Outcome => PublicDocuments::parse_outcome(&description, &report),
        ModelKind::Screener => PublicDocuments::parse_screener(&description, &report),
    };
    Ok(ModelFile { name, documents: documents.map_err(Problem::internal)?, content }.to_bytes()?)
}

fn decode_model(file: &[u8]) -> Result<NewModel> {
    let ModelFile { name, documents, content } = ModelFile::from_bytes(file)?;
    validate_name(&name)?;
    let kind = match documents {
        PublicDocuments::Outcome { .. } => ModelKind::Outcome,
        PublicDocuments::Screener { .. } => ModelKind::Screener,
    };
    let description = documents.serialize_description();
    Ok(NewModel { name, kind, description, report: documents.serialize_report(), content })
}
