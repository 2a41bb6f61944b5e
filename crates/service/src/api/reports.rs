//! HTML reports and their individual SVG plots.

use std::sync::LazyLock;

use axum::Json;
use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderValue, header};
use axum::response::{Html, IntoResponse, Response};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use chrono::{DateTime, Utc};
use phylocast_core::error::quote_text;
use phylocast_core::parsimony::matrix::CharacterMatrix;
use phylocast_pages::report::{self, Document, ReportHeader};
use phylocast_pages::{PlotListing, STYLE};

use utoipa_axum::routes;
use uuid::Uuid;

use super::extract::{Id, extract_path_parameters};
use super::jobs::get_job_result;
use super::models::ModelPath;
use super::{App, Routes, State};
use crate::access::{Project, compute_sha256};
use crate::jobs::ValidationResult;
use crate::problem::{Code, Problem, Result, run_blocking};
use crate::store::StoreError;
use crate::store::jobs::JobKind;
use crate::store::models::{ModelKind, ModelReference};

/// The Content Security Policy: allows only the built-in stylesheet and same-origin form
/// submissions.
static CSP_HEADER_VALUE: LazyLock<HeaderValue> = LazyLock::new(|| {
    let policy = format!(
        "default-src 'none'; style-src 'sha256-{}'; form-action 'self'; base-uri 'none'; \
         frame-ancestors 'none'",
        BASE64_STANDARD.encode(compute_sha256(STYLE))
    );
    policy.try_into().expect("the policy is ASCII")
});

pub fn build_routes() -> Routes {
    Routes::new()
        .routes(routes!(get_model_page))
        .routes(routes!(list_model_plots))
        .routes(routes!(get_model_plot))
        .routes(routes!(get_job_page))
        .routes(routes!(list_job_plots))
        .routes(routes!(get_job_plot))
}

/// The two parameters of a plot's route.
struct PlotPath {
    resource: String,
    plot: String,
}

impl<S: Send + Sync> FromRequestParts<S> for PlotPath {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
        let [resource, plot] = extract_path_parameters(parts).await?.try_into().unwrap_or_default();
        Ok(Self { resource, plot })
    }
}

/// Get a model's report as HTML
///
/// The page is self-contained and includes no sample ids.
#[utoipa::path(get, path = "/v1/models/{model}/report.html", params(ModelPath),
    responses((status = 200, body = String, content_type = "text/html")))]
pub async fn get_model_page(
    project: Project,
    app: State,
    model: ModelReference,
) -> Result<Response> {
    Ok(render_page(&build_model_report(&app, project, model).await?))
}

/// List the plots of a model's report
#[utoipa::path(get, path = "/v1/models/{model}/plots", params(ModelPath),
    responses((status = 200, body = Vec<PlotListing>)))]
async fn list_model_plots(project: Project, app: State, model: ModelReference) -> Result<Response> {
    Ok(Json(build_model_report(&app, project, model).await?.list_plots()).into_response())
}

/// Get one plot of a model's report
#[utoipa::path(get, path = "/v1/models/{model}/plots/{plot}",
    params(ModelPath, ("plot" = String, Path)),
    responses((status = 200, body = String, content_type = "image/svg+xml")))]
async fn get_model_plot(project: Project, app: State, path: PlotPath) -> Result<Response> {
    render_plot(
        build_model_report(&app, project, ModelReference::parse(&path.resource)?).await?,
        &path.plot,
    )
}

/// Get a job's report as HTML
///
/// Available for parsimony, sweep, comparison and validation jobs, and for jobs that produce a
/// model.
#[utoipa::path(get, path = "/v1/jobs/{id}/report.html", params(("id" = Uuid, Path)),
    responses((status = 200, body = String, content_type = "text/html")))]
async fn get_job_page(project: Project, app: State, Id(id): Id) -> Result<Response> {
    Ok(render_page(&build_job_report(&app, project, id).await?))
}

/// List the plots of a job's report
#[utoipa::path(get, path = "/v1/jobs/{id}/plots", params(("id" = Uuid, Path)),
    responses((status = 200, body = Vec<PlotListing>)))]
async fn list_job_plots(project: Project, app: State, Id(id): Id) -> Result<Response> {
    Ok(Json(build_job_report(&app, project, id).await?.list_plots()).into_response())
}

/// Get one plot of a job's report
#[utoipa::path(get, path = "/v1/jobs/{id}/plots/{plot}",
    params(("id" = Uuid, Path), ("plot" = String, Path)),
    responses((status = 200, body = String, content_type = "image/svg+xml")))]
async fn get_job_plot(
    project: Project,
    app: State,
    Id(id): Id,
    path: PlotPath,
) -> Result<Response> {
    render_plot(build_job_report(&app, project, id).await?, &path.plot)
}

async fn build_model_report(
    app: &App,
    project: Project,
    reference: ModelReference,
) -> Result<Document> {
    let record = app.store.get_model(project, &reference).await?;
    let origin = if record.job_id.is_some() { "Trained" } else { "Imported" };
    let header = build_header(record.versioned_name(), record.id, origin, record.created_at);
    let json = app.store.get_report(project, record.id).await?;
    if record.kind == ModelKind::Screener {
        return run_blocking(move || Ok(report::build_screener_report(header, json.as_bytes())?))
            .await;
    }
    let description = app.store.get_model_description(project, record.id).await?;
    let loaded_model = app.serving.get_model(project, ModelReference::Id(record.id)).await?;
    run_blocking(move || {
        let tree = loaded_model.model.tree();
        Ok(report::build_outcome_report(header, description.as_bytes(), json.as_bytes(), tree)?)
    })
    .await
}

async fn build_job_report(app: &App, project: Project, id: Uuid) -> Result<Document> {
    type ReportBuilder =
        fn(ReportHeader, &[u8], Option<&CharacterMatrix>) -> phylocast_core::Result<Document>;
    let job = app.store.get_job(project, id).await?;
    if let Some(model_id) = job.model_id {
        return build_model_report(app, project, ModelReference::Id(model_id)).await;
    }
    let json = get_job_result(app, project, id, job.kind).await?;
    let (title, build_report): (&str, ReportBuilder) = match job.kind {
        JobKind::Parsimony => ("Shortest trees", report::build_search_report),
        JobKind::Sweep => ("δ sweep", report::build_sweep_report),
        JobKind::Comparison => ("Comparison of methods", |header, json, _| {
            report::build_comparison_report(header, json)
        }),
        JobKind::Validation => ("External validation", |header, json, _| {
            let ValidationResult { model_id, report } = report::parse_json("result", json)?;
            Ok(report::build_external_validation_report(header, &model_id.to_string(), report))
        }),
        kind => return Err(Code::NotFound.with_detail(format!("a {kind} job has no report"))),
    };
    let matrix = match app.store.load_input::<CharacterMatrix>(project, job.input_id).await {
        Err(StoreError::NotFound { .. }) => None,
        result => Some(result?),
    };
    let mut header = build_header(title.into(), id, "Posted", job.created_at);
    header.subtitle += &format!(" Its input has the id {}.", job.input_id);
    run_blocking(move || Ok(build_report(header, &json, matrix.as_ref())?)).await
}

fn build_header(title: String, id: Uuid, event: &str, time: DateTime<Utc>) -> ReportHeader {
    ReportHeader {
        title,
        subtitle: format!("{event} on {} (UTC), with the id {id}.", time.date_naive()),
    }
}

fn render_page(document: &Document) -> Response {
    with_security_headers(Html(document.render_html()))
}

fn render_plot(mut document: Document, name: &str) -> Result<Response> {
    let names: Vec<String> =
        document.list_plots().into_iter().map(|listing| listing.name).collect();
    let not_found_error =
        || Problem::not_found("plot", format!("{} among [{}]", quote_text(name), names.join(", ")));
    let index = names.iter().position(|plot_name| plot_name == name).ok_or_else(not_found_error)?;
    Ok(with_security_headers((
        [(header::CONTENT_TYPE, "image/svg+xml")],
        document.plots.swap_remove(index).svg,
    )))
}

/// Whether `Accept` begins with HTML, as a browser's does.
pub fn accepts_html(headers: &HeaderMap) -> bool {
    headers.get(header::ACCEPT).is_some_and(|accept| accept.as_bytes().starts_with(b"text/html"))
}

/// Adds headers that disable scripts, framing, MIME sniffing and caching.
pub fn with_security_headers(response: impl IntoResponse) -> Response {
    let static_headers = [
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::CACHE_CONTROL, "no-store"),
        (header::REFERRER_POLICY, "same-origin"),
    ];
    (static_headers, [(header::CONTENT_SECURITY_POLICY, CSP_HEADER_VALUE.clone())], response)
        .into_response()
}
