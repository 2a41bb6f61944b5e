mod downloads;
pub mod trees;

use axum::Json;
use axum::http::StatusCode;
use axum::response::Response;
use chrono::{DateTime, Utc};
use phylocast_core::dataset::{Dataset, DatasetSummary, JsonUpload, Upload, UploadOptions};
use serde::Deserialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::created::{build_created_response, run_timed};
use super::extract::{Id, Query};
use super::paging::{Page, PageQuery};
use super::upload::{FilePart, Form, FormOrJson};
use super::{Routes, State};
use crate::access::{Caller, Project};
use crate::problem::Result;
use crate::store::datasets::DatasetListing;
use crate::store::inputs::SummaryRecord;

pub fn build_routes() -> Routes {
    Routes::new()
        .routes(routes!(create_dataset, list_datasets))
        .routes(routes!(get_dataset, delete_dataset))
        .merge(downloads::build_routes())
        .merge(trees::build_routes())
}

#[derive(ToSchema)]
#[expect(dead_code, reason = "only its schema is used")]
struct DatasetForm {
    /// Multiple files are merged into one table.
    table: Vec<FilePart>,
    tree: Option<FilePart>,
    /// Id of a tree uploaded to `/v1/trees`, as an alternative to `tree`.
    tree_id: Option<uuid::Uuid>,
    metadata: Option<FilePart>,
    taxonomy: Option<FilePart>,
    #[serde(flatten)]
    options: UploadOptions,
}

// The schema of a data set's `SummaryRecord`, under the same rule as `InputRecord`.
#[derive(Deserialize, ToSchema)]
#[schema(as = Dataset)]
pub struct DatasetRecord {
    pub id: uuid::Uuid,
    pub created_at: DateTime<Utc>,
    #[serde(flatten)]
    pub summary: DatasetSummary,
}

async fn parse_upload_form(app: &State, project: Project, mut form: Form) -> Result<Upload> {
    let tree_id = form.take_text("tree_id")?;
    Ok(Upload {
        tables: form.take_all("table")?,
        tree: form.take_optional("tree")?,
        metadata: form.take_optional("metadata")?,
        taxonomy: form.take_optional("taxonomy")?,
        options: form.into_options()?,
        reference_tree: trees::load_reference_tree(app, project, tree_id.as_deref()).await?,
    })
}

/// Upload a data set
///
/// Accepts a table and an optional tree, metadata and taxonomy. Nothing is stored if the input is
/// invalid.
#[utoipa::path(post, path = "/v1/datasets",
    request_body(content((DatasetForm = "multipart/form-data"), (JsonUpload = "application/json"))),
    responses((status = 201, body = DatasetRecord)))]
async fn create_dataset(
    caller: Caller,
    app: State,
    body: FormOrJson<JsonUpload>,
) -> Result<Response> {
    let project = caller.project;
    let (dataset, read_duration) = match body {
        FormOrJson::Form(form) => {
            let upload = parse_upload_form(&app, project, form).await?;
            run_timed(move || Ok(Dataset::from_upload(upload)?)).await?
        }
        FormOrJson::Json(mut json) => {
            json.reference_tree =
                trees::load_reference_tree(&app, project, json.tree_id.as_deref()).await?;
            run_timed(move || Ok(Dataset::from_json(json)?)).await?
        }
    };
    let id =
        app.store.run_idempotently(&caller, app.store.insert_dataset(&caller, dataset)).await?;
    let record = app.store.get_dataset_record(project, id).await?;
    Ok(build_created_response(format!("/v1/datasets/{}", record.id), read_duration, record))
}

/// List data sets
#[utoipa::path(get, path = "/v1/datasets", params(PageQuery),
    responses((status = 200, body = Page<DatasetListing>)))]
async fn list_datasets(
    project: Project,
    app: State,
    Query(paging): Query<PageQuery>,
) -> Result<Json<Page<DatasetListing>>> {
    Ok(paging.build_page(app.store.list_datasets(project, paging.to_cursor()?).await?, |dataset| {
        dataset.id
    }))
}

/// Get a data set's summary
#[utoipa::path(get, path = "/v1/datasets/{id}", params(("id" = Uuid, Path)),
    responses((status = 200, body = DatasetRecord)))]
async fn get_dataset(project: Project, app: State, Id(id): Id) -> Result<Json<SummaryRecord>> {
    Ok(Json(app.store.get_dataset_record(project, id).await?))
}

/// Delete a data set
///
/// Returns 409 while a queued or running job depends on it. The results of its jobs are deleted
/// too. Models trained on it are kept, and per-sample data is removed from their reports.
#[utoipa::path(delete, path = "/v1/datasets/{id}", params(("id" = Uuid, Path)),
    responses((status = 204)))]
async fn delete_dataset(caller: Caller, app: State, Id(id): Id) -> Result<StatusCode> {
    app.store.delete_dataset(&caller, id).await?;
    Ok(StatusCode::NO_CONTENT)
}
