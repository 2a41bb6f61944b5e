use axum::Json;
use axum::http::StatusCode;
use axum::response::Response;
use phylocast_core::Progress;
use phylocast_core::dataset::File;
use phylocast_core::io::text;
use phylocast_core::parsimony::formats::{self, MatrixFormat};
use phylocast_core::parsimony::matrix::CharacterMatrix;
use phylocast_core::parsimony::{self, ScoreRequest, TreeScore};
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use crate::access::{Caller, Project};
use crate::api::created::{InputRecord, build_created_response, run_timed};
use crate::api::datasets::trees::{TreeForm, TreeOptions};
use crate::api::download::{TEXT, stream_download};
use crate::api::extract::{Id, NoFields, Query};
use crate::api::paging::{Page, PageQuery};
use crate::api::upload::{FilePart, FormOrJson};
use crate::api::{Routes, State, build_json_response};
use crate::jobs::characters::{MatrixSummary, serialize_matrix};
use crate::problem::{Result, run_blocking, to_json};
use crate::store::inputs::SummaryRecord;

pub fn build_routes() -> Routes {
    Routes::new()
        .routes(routes!(create_matrix, list_matrices))
        .routes(routes!(get_matrix, delete_matrix))
        .routes(routes!(download_matrix))
        .routes(routes!(score_tree))
}

#[derive(ToSchema)]
#[expect(dead_code, reason = "only its schema is used")]
struct MatrixForm {
    matrix: FilePart,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct JsonMatrix {
    /// The text of a matrix file.
    matrix: String,
}

/// Upload a character matrix
///
/// NEXUS, PHYLIP, TNT, FASTA or CSV.
#[utoipa::path(post, path = "/v1/character-matrices",
    request_body(content((MatrixForm = "multipart/form-data"), (JsonMatrix = "application/json"))),
    responses((status = 201, body = InputRecord<MatrixSummary>)))]
async fn create_matrix(
    caller: Caller,
    app: State,
    body: FormOrJson<JsonMatrix>,
) -> Result<Response> {
    let file = match body {
        FormOrJson::Form(mut form) => {
            let file = form.take_one("matrix")?;
            let NoFields {} = form.into_options()?;
            file
        }
        FormOrJson::Json(json) => File::unnamed(json.matrix),
    };
    let parse_matrix = move || {
        let mut notices = Vec::new();
        let matrix = formats::read_matrix(&file.bytes, &mut notices)?;
        serialize_matrix(&matrix, Some(file.compute_hash()), notices)
    };
    let (matrix, read_duration) = run_timed(parse_matrix).await?;
    let id = app.store.run_idempotently(&caller, app.store.insert_input(&caller, matrix)).await?;
    let record = app.store.get_input_record::<CharacterMatrix>(caller.project, id).await?;
    Ok(build_created_response(
        format!("/v1/character-matrices/{}", record.id),
        read_duration,
        record,
    ))
}

/// List character matrices
#[utoipa::path(get, path = "/v1/character-matrices", params(PageQuery),
    responses((status = 200, body = Page<InputRecord<MatrixSummary>>)))]
async fn list_matrices(
    project: Project,
    app: State,
    Query(paging): Query<PageQuery>,
) -> Result<Json<Page<SummaryRecord>>> {
    let matrices = app.store.list_inputs::<CharacterMatrix>(project, paging.to_cursor()?).await?;
    Ok(paging.build_page(matrices, |matrix| matrix.id))
}

/// Get a character matrix's summary
#[utoipa::path(get, path = "/v1/character-matrices/{id}", params(("id" = Uuid, Path)),
    responses((status = 200, body = InputRecord<MatrixSummary>)))]
async fn get_matrix(project: Project, app: State, Id(id): Id) -> Result<Json<SummaryRecord>> {
    Ok(Json(app.store.get_input_record::<CharacterMatrix>(project, id).await?))
}

/// Delete a character matrix
///
/// Returns 409 while a queued or running job depends on it.
#[utoipa::path(delete, path = "/v1/character-matrices/{id}", params(("id" = Uuid, Path)),
    responses((status = 204)))]
async fn delete_matrix(caller: Caller, app: State, Id(id): Id) -> Result<StatusCode> {
    app.store.delete_input::<CharacterMatrix>(&caller, id).await?;
    Ok(StatusCode::NO_CONTENT)
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct MatrixFormatQuery {
    /// Default `nexus`.
    #[serde(default)]
    #[param(inline, required = false)]
    format: MatrixFormat,
}

/// Download a character matrix
#[utoipa::path(get, path = "/v1/character-matrices/{id}/file",
    params(("id" = Uuid, Path), MatrixFormatQuery),
    responses((status = 200, body = String, content_type = "text/plain")))]
async fn download_matrix(
    project: Project,
    app: State,
    Id(id): Id,
    Query(MatrixFormatQuery { format }): Query<MatrixFormatQuery>,
) -> Result<Response> {
    let matrix = app.store.load_input(project, id).await?;
    let text = run_blocking(move || Ok(formats::write_matrix(&matrix, format)?)).await?;
    let name = format!("matrix.{format:?}").to_lowercase();
    Ok(stream_download(&name, TEXT, move |writer| writer.write_all(text.as_bytes())))
}

/// Score a tree on a character matrix
///
/// Returns the tree's length and indices, the changes per character, and ancestral states.
#[utoipa::path(post, path = "/v1/character-matrices/{id}/scores", params(("id" = Uuid, Path)),
    request_body(content((TreeForm = "multipart/form-data"), (ScoreRequest = "application/json"))),
    responses((status = 200, body = TreeScore)))]
async fn score_tree(
    project: Project,
    app: State,
    Id(id): Id,
    body: FormOrJson<ScoreRequest>,
) -> Result<Response> {
    let matrix = app.store.load_input(project, id).await?;
    let task = move || {
        let request = match body {
            FormOrJson::Json(request) => request,
            FormOrJson::Form(mut form) => ScoreRequest {
                tree: text::decode_text(&form.take_one("tree")?.bytes)
                    .map_err(|error| error.in_part("tree"))?
                    .into(),
                tree_index: form.into_options::<TreeOptions>()?.tree_index,
                reconstructions: None,
            },
        };
        to_json(&parsimony::score_tree(&matrix, &request, &Progress::default())?)
    };
    run_blocking(task).await.map(build_json_response)
}
