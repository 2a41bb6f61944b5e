use axum::Json;
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::routes;
use uuid::Uuid;

use super::extract::{Id, JsonBody, Query};
use super::paging::{Page, PageQuery};
use super::{App, Routes, State};
use crate::access::{Caller, OPERATOR_KEY_ID, Project, Role, compute_sha256, generate_key};
use crate::problem::{Code, Result};
use crate::store::keys::{KeyRecord, NewKey};
use crate::store::models::validate_name;

pub fn build_routes() -> Routes {
    Routes::new()
        .routes(routes!(create_key, list_keys))
        .routes(routes!(revoke_key))
        .routes(routes!(create_project_key))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct KeyRequest {
    /// Recorded in the audit log with the key's id.
    #[schema(pattern = "^[A-Za-z0-9][A-Za-z0-9._-]{0,99}$")]
    name: String,
    role: Role,
}

#[derive(Serialize, ToSchema)]
struct CreatedKey {
    #[serde(flatten)]
    record: KeyRecord,
    /// Returned only once: null for an idempotent replay.
    key: Option<String>,
}

type CreatedKeyResponse = (StatusCode, Json<CreatedKey>);

/// Create a key for the caller's project
#[utoipa::path(post, path = "/v1/keys", request_body = KeyRequest, security(("key" = ["admin"])),
    responses((status = 201, body = CreatedKey)))]
async fn create_key(
    caller: Caller,
    app: State,
    JsonBody(request): JsonBody<KeyRequest>,
) -> Result<CreatedKeyResponse> {
    issue_key(&app, &caller, caller.project, request).await
}

/// Create a key for any project
///
/// Restores access to a project that has lost its admin keys. The event is recorded in that
/// project's audit log.
#[utoipa::path(post, path = "/v1/projects/{id}/keys", params(("id" = Uuid, Path)),
    request_body = KeyRequest, security(("key" = ["operator"])),
    responses((status = 201, body = CreatedKey)))]
async fn create_project_key(
    caller: Caller,
    app: State,
    Id(id): Id,
    JsonBody(request): JsonBody<KeyRequest>,
) -> Result<CreatedKeyResponse> {
    issue_key(&app, &caller, app.store.get_project_record(id).await?.project(), request).await
}

async fn issue_key(
    app: &App,
    caller: &Caller,
    project: Project,
    KeyRequest { name, role }: KeyRequest,
) -> Result<CreatedKeyResponse> {
    validate_name(&name)?;
    if role == Role::Operator {
        return Err(Code::InvalidRequest.with_detail("`role` must be predict, train or admin"));
    }
    let id = Uuid::now_v7();
    let key = generate_key()?;
    let insert = app.store.insert_key(
        caller,
        project,
        NewKey { id, name: &name, role, hash: compute_sha256(&key) },
    );
    let record =
        app.store.get_key(project, app.store.run_idempotently(caller, insert).await?).await?;
    Ok((StatusCode::CREATED, Json(CreatedKey { key: (record.id == id).then_some(key), record })))
}

/// List keys, including revoked keys
#[utoipa::path(get, path = "/v1/keys", params(PageQuery), security(("key" = ["admin"])),
    responses((status = 200, body = Page<KeyRecord>)))]
async fn list_keys(
    project: Project,
    app: State,
    Query(paging): Query<PageQuery>,
) -> Result<Json<Page<KeyRecord>>> {
    Ok(paging.build_page(app.store.list_keys(project, paging.to_cursor()?).await?, |key| key.id))
}

/// Revoke a key
///
/// This replica rejects the key immediately, and other replicas within about a second.
#[utoipa::path(delete, path = "/v1/keys/{id}", params(("id" = Uuid, Path)),
    security(("key" = ["admin"])), responses((status = 204)))]
async fn revoke_key(caller: Caller, app: State, Id(id): Id) -> Result<StatusCode> {
    if app.store.get_key(caller.project, id).await?.id == OPERATOR_KEY_ID {
        let detail = "the operator key cannot be revoked; restart with a new PHYLOCAST_ADMIN_KEY";
        return Err(Code::Conflict.with_detail(detail));
    }
    app.store.revoke_key(&caller, id).await?;
    app.serving.refresh_epoch().await?;
    Ok(StatusCode::NO_CONTENT)
}
