use axum::Json;
use axum::http::StatusCode;
use phylocast_core::error::ensure_in_range;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::routes;
use uuid::Uuid;

use super::extract::{JsonBody, Query};
use super::paging::{Page, PageQuery};
use super::{Routes, State};
use crate::access::{Caller, Project, Role, compute_sha256, generate_key};
use crate::problem::Result;
use crate::store::events::AuditEvent;
use crate::store::keys::NewKey;
use crate::store::models::validate_name;
use crate::store::projects::{AuditSettings, ProjectDetails, ProjectRecord};

pub fn build_routes() -> Routes {
    Routes::new()
        .routes(routes!(create_project, list_projects))
        .routes(routes!(get_project))
        .routes(routes!(set_audit_settings))
        .routes(routes!(list_events))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct ProjectRequest {
    #[schema(pattern = "^[A-Za-z0-9][A-Za-z0-9._-]{0,99}$")]
    name: String,
}

#[derive(Serialize, ToSchema)]
struct CreatedProject {
    #[serde(flatten)]
    record: ProjectRecord,
    /// The project's first admin key, returned only once: null for an idempotent replay.
    key: Option<String>,
}

/// Create a project and its first admin key
#[utoipa::path(post, path = "/v1/projects", request_body = ProjectRequest,
    security(("key" = ["operator"])), responses((status = 201, body = CreatedProject)))]
async fn create_project(
    caller: Caller,
    app: State,
    JsonBody(ProjectRequest { name }): JsonBody<ProjectRequest>,
) -> Result<(StatusCode, Json<CreatedProject>)> {
    validate_name(&name)?;
    let key = generate_key()?;
    let admin_key =
        NewKey { id: Uuid::now_v7(), name: "admin", role: Role::Admin, hash: compute_sha256(&key) };
    let id = app
        .store
        .run_idempotently(&caller, app.store.insert_project(&caller, &name, admin_key))
        .await?;
    let key = app.store.find_principal(compute_sha256(&key)).await?.map(|_| key);
    let record = app.store.get_project_record(id).await?;
    Ok((StatusCode::CREATED, Json(CreatedProject { record, key })))
}

/// List projects
#[utoipa::path(get, path = "/v1/projects", params(PageQuery), security(("key" = ["operator"])),
    responses((status = 200, body = Page<ProjectRecord>)))]
async fn list_projects(
    app: State,
    Query(paging): Query<PageQuery>,
) -> Result<Json<Page<ProjectRecord>>> {
    Ok(paging.build_page(app.store.list_projects(paging.to_cursor()?).await?, |project| project.id))
}

/// Get the caller's project and its settings
#[utoipa::path(get, path = "/v1/project", security(("key" = ["admin"])),
    responses((status = 200, body = ProjectDetails)))]
async fn get_project(project: Project, app: State) -> Result<Json<ProjectDetails>> {
    Ok(Json(app.store.get_project_details(project).await?))
}

/// Set whether the project's predictions are recorded, and for how long
#[utoipa::path(put, path = "/v1/project/audit", operation_id = "set_audit", request_body = AuditSettings,
    security(("key" = ["admin"])), responses((status = 200, body = AuditSettings)))]
async fn set_audit_settings(
    caller: Caller,
    app: State,
    JsonBody(audit): JsonBody<AuditSettings>,
) -> Result<Json<AuditSettings>> {
    ensure_in_range("retention_days", audit.retention_days.unwrap_or(1), 1..=36_500)?;
    app.store.set_audit_settings(&caller, &audit).await?;
    app.serving.refresh_epoch().await?;
    Ok(Json(audit))
}

/// List the project's audit events
#[utoipa::path(get, path = "/v1/events", params(PageQuery), security(("key" = ["admin"])),
    responses((status = 200, body = Page<AuditEvent>)))]
async fn list_events(
    project: Project,
    app: State,
    Query(paging): Query<PageQuery>,
) -> Result<Json<Page<AuditEvent>>> {
    Ok(paging
        .build_page(app.store.list_events(project, paging.to_cursor()?).await?, |event| event.id))
}
