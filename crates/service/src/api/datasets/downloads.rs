//! Downloads of a data set's table, tree and metadata.

use std::io::Write;

use axum::response::Response;
use chrono::Utc;
use phylocast_core::dataset::write;
use phylocast_core::io::newick;
use utoipa_axum::routes;

use crate::access::Project;
use crate::api::download::{TEXT, TSV, stream_download};
use crate::api::extract::Id;
use crate::api::{Routes, State};
use crate::problem::{Problem, Result};

pub fn build_routes() -> Routes {
    Routes::new()
        .routes(routes!(download_tsv))
        .routes(routes!(download_biom))
        .routes(routes!(download_tree))
        .routes(routes!(download_metadata))
}

/// Download the table as TSV
#[utoipa::path(get, path = "/v1/datasets/{id}/table.tsv", params(("id" = Uuid, Path)),
    responses((status = 200, body = String, content_type = "text/tab-separated-values")))]
async fn download_tsv(project: Project, app: State, Id(id): Id) -> Result<Response> {
    let dataset = app.store.load_dataset(project, id).await?;
    Ok(stream_download("table.tsv", TSV, move |writer| write::write_table_tsv(&dataset, writer)))
}

/// Download the table as BIOM 1.0
#[utoipa::path(get, path = "/v1/datasets/{id}/table.biom", params(("id" = Uuid, Path)),
    responses((status = 200, body = Object)))]
async fn download_biom(project: Project, app: State, Id(id): Id) -> Result<Response> {
    let dataset = app.store.load_dataset(project, id).await?;
    let date = Utc::now().format("%Y-%m-%dT%H:%M:%S").to_string();
    Ok(stream_download("table.biom", "application/json", move |writer| {
        write::write_biom_json(&dataset, &date, writer)
    }))
}

/// Download the rooted, pruned tree as Newick
#[utoipa::path(get, path = "/v1/datasets/{id}/tree.nwk", params(("id" = Uuid, Path)),
    responses((status = 200, body = String, content_type = "text/plain")))]
async fn download_tree(project: Project, app: State, Id(id): Id) -> Result<Response> {
    let tree = app.store.load_dataset(project, id).await?.tree;
    let tree = tree.ok_or_else(|| Problem::not_found("tree in data set", id))?;
    let write = move |writer: &mut dyn Write| writeln!(writer, "{}", newick::format_tree(&tree));
    Ok(stream_download("tree.nwk", TEXT, write))
}

/// Download the joined metadata as TSV
#[utoipa::path(get, path = "/v1/datasets/{id}/metadata.tsv", params(("id" = Uuid, Path)),
    responses((status = 200, body = String, content_type = "text/tab-separated-values")))]
async fn download_metadata(project: Project, app: State, Id(id): Id) -> Result<Response> {
    let metadata = app.store.load_dataset(project, id).await?.metadata;
    let metadata = metadata.ok_or_else(|| Problem::not_found("metadata in data set", id))?;
    Ok(stream_download("metadata.tsv", TSV, move |writer| {
        write::write_metadata_tsv(&metadata, writer)
    }))
}
