//! Reference trees: uploaded once, and pruned separately for each data set that references them.

use axum::Json;
use axum::http::StatusCode;
use axum::response::Response;
use phylocast_core::Notice;
use phylocast_core::dataset::{File, ReferenceTree};
use phylocast_core::error::quote_text;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::routes;

use crate::access::{Caller, Project};
use crate::api::created::{InputRecord, build_created_response, run_timed};
use crate::api::extract::{Id, Query};
use crate::api::paging::{Page, PageQuery};
use crate::api::upload::{FilePart, FormOrJson};
use crate::api::{Routes, State};
use crate::problem::{Problem, Result, run_blocking};
use crate::store::inputs::{NewInput, SummaryRecord};

pub fn build_routes() -> Routes {
    Routes::new().routes(routes!(create_tree, list_trees)).routes(routes!(get_tree, delete_tree))
}

#[derive(Serialize, ToSchema)]
struct ReferenceTreeSummary {
    /// `newick`, `nexus` or `qza`.
    format: String,
    n_tips: usize,
    has_branch_lengths: bool,
    /// The SHA-256 of the file.
    hash: String,
    notices: Vec<Notice>,
}

impl ReferenceTreeSummary {
    fn new(reference: &ReferenceTree) -> Self {
        Self {
            format: reference.format.clone(),
            n_tips: reference.tree.tips().count(),
            has_branch_lengths: reference.tree.has_lengths(),
            hash: reference.hash.clone(),
            notices: reference.notices.clone(),
        }
    }
}

/// Loads the tree referenced by an upload's `tree_id`.
pub async fn load_reference_tree(
    app: &State,
    project: Project,
    id: Option<&str>,
) -> Result<Option<ReferenceTree>> {
    let Some(text) = id else { return Ok(None) };
    let id = text.trim().parse().map_err(|_| Problem::not_found("tree", quote_text(text)))?;
    Ok(Some(app.store.load_input(project, id).await?))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct TreeOptions {
    /// Zero-based index of the tree to use in a file with multiple trees.
    pub tree_index: Option<usize>,
}

#[derive(ToSchema)]
#[expect(dead_code, reason = "only its schema is used")]
pub struct TreeForm {
    tree: FilePart,
    #[serde(flatten)]
    options: TreeOptions,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct JsonTree {
    /// Newick or NEXUS.
    tree: String,
    /// Zero-based index of the tree to use if `tree` contains multiple trees.
    tree_index: Option<usize>,
}

/// Upload a reference tree
///
/// Any number of data sets can then reference it by `tree_id`.
#[utoipa::path(post, path = "/v1/trees",
    request_body(content((TreeForm = "multipart/form-data"), (JsonTree = "application/json"))),
    responses((status = 201, body = InputRecord<ReferenceTreeSummary>)))]
async fn create_tree(caller: Caller, app: State, body: FormOrJson<JsonTree>) -> Result<Response> {
    let (file, tree_index) = match body {
        FormOrJson::Form(mut form) => {
            (form.take_one("tree")?, form.into_options::<TreeOptions>()?.tree_index)
        }
        FormOrJson::Json(json) => (File::unnamed(json.tree), json.tree_index),
    };
    let (tree, read_duration) =
        run_timed(move || Ok(ReferenceTree::from_file(&file, tree_index)?)).await?;
    let tree =
        run_blocking(move || Ok(NewInput::new(&tree, &ReferenceTreeSummary::new(&tree))?)).await?;
    let id = app.store.run_idempotently(&caller, app.store.insert_input(&caller, tree)).await?;
    let record = app.store.get_input_record::<ReferenceTree>(caller.project, id).await?;
    Ok(build_created_response(format!("/v1/trees/{}", record.id), read_duration, record))
}

/// List reference trees
#[utoipa::path(get, path = "/v1/trees", params(PageQuery),
    responses((status = 200, body = Page<InputRecord<ReferenceTreeSummary>>)))]
async fn list_trees(
    project: Project,
    app: State,
    Query(paging): Query<PageQuery>,
) -> Result<Json<Page<SummaryRecord>>> {
    Ok(paging.build_page(
        app.store.list_inputs::<ReferenceTree>(project, paging.to_cursor()?).await?,
        |tree| tree.id,
    ))
}

/// Get a reference tree's summary
#[utoipa::path(get, path = "/v1/trees/{id}", params(("id" = Uuid, Path)),
    responses((status = 200, body = InputRecord<ReferenceTreeSummary>)))]
async fn get_tree(project: Project, app: State, Id(id): Id) -> Result<Json<SummaryRecord>> {
    Ok(Json(app.store.get_input_record::<ReferenceTree>(project, id).await?))
}

/// Delete a reference tree
///
/// Data sets keep their own pruned copies.
#[utoipa::path(delete, path = "/v1/trees/{id}", params(("id" = Uuid, Path)),
    responses((status = 204)))]
async fn delete_tree(caller: Caller, app: State, Id(id): Id) -> Result<StatusCode> {
    app.store.delete_input::<ReferenceTree>(&caller, id).await?;
    Ok(StatusCode::NO_CONTENT)
}
