use axum::Json;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use phylocast_core::parsimony::screening::{ScreenerDescription, ScreenerReport};
use phylocast_core::storage::parse_public;
use phylocast_core::training::{ModelDescription, Report};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;
use uuid::Uuid;

use super::extract::Query;
use super::paging::{Page, PageQuery};
use super::reports::{accepts_html, get_model_page};
use super::{App, Routes, State, build_json_response};
use crate::access::{Caller, Project, Role};
use crate::problem::{Problem, Result, run_blocking, to_json};
use crate::store::StoreError;
use crate::store::models::{
    ModelKind, ModelRecord, ModelReference, generate_model_name, validate_name,
};

pub fn build_routes() -> Routes {
    Routes::new()
        .routes(routes!(list_models))
        .routes(routes!(get_model, delete_model))
        .routes(routes!(get_report))
        .routes(routes!(promote_model))
        .routes(routes!(roll_back_model))
}

#[derive(IntoParams)]
#[into_params(parameter_in = Path)]
#[expect(dead_code, reason = "only its schema is used")]
pub struct ModelPath {
    /// An id, `name@3`, or an unversioned name, which resolves to the last promoted version
    /// (initially the first version).
    model: String,
}

#[derive(Serialize, Deserialize, ToSchema)]
#[schema(as = Described)]
pub struct ModelWithDescription<D> {
    #[serde(flatten)]
    pub record: ModelRecord,
    #[serde(flatten)]
    pub description: D,
}

#[derive(ToSchema)]
#[serde(untagged)]
#[expect(dead_code, clippy::large_enum_variant, reason = "only its schema is used")]
enum Model {
    Outcome(ModelWithDescription<ModelDescription>),
    Screener(ModelWithDescription<ScreenerDescription>),
}

#[derive(ToSchema)]
#[serde(untagged)]
#[expect(dead_code, clippy::large_enum_variant, reason = "only its schema is used")]
enum AnyReport {
    Outcome(Report),
    Screener(ScreenerReport),
}

/// Validates `name`, or generates a unique name if it is `None`.
pub fn resolve_model_name(name: Option<String>) -> Result<String> {
    let name = name.unwrap_or_else(generate_model_name);
    validate_name(&name)?;
    Ok(name)
}

/// List models
#[utoipa::path(get, path = "/v1/models", security(("key" = ["predict"])),
    params(PageQuery),
    responses((status = 200, body = Page<ModelRecord>)))]
async fn list_models(
    project: Project,
    app: State,
    Query(paging): Query<PageQuery>,
) -> Result<Json<Page<ModelRecord>>> {
    Ok(paging
        .build_page(app.store.list_models(project, paging.to_cursor()?).await?, |model| model.id))
}

/// Get a model's description
///
/// Notice messages can contain training sample data, so they are redacted for keys with the
/// `predict` role.
#[utoipa::path(get, path = "/v1/models/{model}", params(ModelPath), security(("key" = ["predict"])),
    responses((status = 200, body = Model)))]
async fn get_model(caller: Caller, app: State, reference: ModelReference) -> Result<Response> {
    let record = app.store.get_model(caller.project, &reference).await?;
    let description = app.store.get_model_description(caller.project, record.id).await?;
    let serialize_model = move || match record.kind {
        ModelKind::Outcome if caller.role < Role::Train => {
            let description =
                parse_public::<ModelDescription>(&description).map_err(Problem::internal)?;
            to_json(&ModelWithDescription { record, description })
        }
        // A screener's description has no notices.
        ModelKind::Outcome | ModelKind::Screener => {
            let description: Value =
                serde_json::from_str(&description).map_err(Problem::internal)?;
            to_json(&ModelWithDescription { record, description })
        }
    };
    run_blocking(serialize_model).await.map(build_json_response)
}

/// Get a model's validation report
///
/// Returns HTML if `Accept` begins with `text/html`.
#[utoipa::path(get, path = "/v1/models/{model}/report", params(ModelPath),
    responses((status = 200, content((AnyReport = "application/json"), (String = "text/html")))))]
async fn get_report(
    project: Project,
    app: State,
    reference: ModelReference,
    headers: HeaderMap,
) -> Result<Response> {
    let report = if accepts_html(&headers) {
        get_model_page(project, app, reference).await?
    } else {
        let record = app.store.get_model(project, &reference).await?;
        build_json_response(app.store.get_report(project, record.id).await?)
    };
    Ok(([(header::VARY, "accept")], report).into_response())
}

/// Promote this version, so that the unversioned name resolves to it
#[utoipa::path(post, path = "/v1/models/{model}/promote", params(ModelPath),
    security(("key" = ["admin"])), responses((status = 200, body = ModelRecord)))]
async fn promote_model(
    caller: Caller,
    app: State,
    reference: ModelReference,
) -> Result<Json<ModelRecord>> {
    let record = app.store.get_model(caller.project, &reference).await?;
    apply_promotion(&app, &caller, app.store.promote_model(&caller, &record)).await
}

/// Undo the last promotion of a name
///
/// Only one promotion can be undone, so a repeated call returns 409.
#[utoipa::path(post, path = "/v1/models/{model}/rollback", params(ModelPath),
    security(("key" = ["admin"])), responses((status = 200, body = ModelRecord)))]
async fn roll_back_model(
    caller: Caller,
    app: State,
    reference: ModelReference,
) -> Result<Json<ModelRecord>> {
    let record = app.store.get_model(caller.project, &reference).await?;
    apply_promotion(&app, &caller, app.store.roll_back_model(&caller, &record)).await
}

async fn apply_promotion(
    app: &App,
    caller: &Caller,
    operation: impl Future<Output = Result<Uuid, StoreError>>,
) -> Result<Json<ModelRecord>> {
    let id = app.store.run_idempotently(caller, operation).await?;
    app.serving.refresh_epoch().await?;
    Ok(Json(app.store.get_model(caller.project, &ModelReference::Id(id)).await?))
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct DeleteModelQuery {
    /// Deletes the version even if it is promoted. The unversioned name then returns 404 until
    /// another version is promoted.
    force: Option<bool>,
}

/// Delete one version of a model, and its report
///
/// Returns 409 while a queued or running job depends on it, or while it is promoted under a
/// user-specified name.
#[utoipa::path(delete, path = "/v1/models/{model}", params(ModelPath, DeleteModelQuery),
    security(("key" = ["admin"])), responses((status = 204)))]
async fn delete_model(
    caller: Caller,
    app: State,
    reference: ModelReference,
    Query(DeleteModelQuery { force }): Query<DeleteModelQuery>,
) -> Result<StatusCode> {
    let record = app.store.get_model(caller.project, &reference).await?;
    app.store.delete_model(&caller, &record, force.unwrap_or(false)).await?;
    app.serving.refresh_epoch().await?;
    Ok(StatusCode::NO_CONTENT)
}
