//! Page handlers. A page's path is its API resource's path with `/v1` replaced by `/console`.

use axum::Router;
use axum::extract::{Request, State};
use axum::http::{Uri, header};
use axum::response::{Html, IntoResponse, Redirect, Response};
use axum::routing::{get, post};
use phylocast_core::training::ModelDescription;
use phylocast_pages::PlotListing;
use phylocast_pages::console::{self, Listing};
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::{Value, json};

use super::Console;
use super::session::Session;
use super::views::{format_timestamp, to_dataset_view, to_job_view, to_model_view};
use crate::api::{DatasetRecord, Job, ModelWithDescription, Page};
use crate::problem::{Code, Result, run_blocking};
use crate::serving::Predictions;

type PageResult = Result<Html<String>>;
/// The description is `None` for a screener.
type Model = ModelWithDescription<Option<ModelDescription>>;

pub fn build_routes() -> Router<Console> {
    let mut router = Router::new()
        .route("/console/datasets", get(show_dataset_list).post(upload_dataset))
        .route("/console/datasets/{id}", get(show_dataset))
        .route("/console/datasets/{id}/training", post(submit_training_job))
        .route("/console/jobs", get(show_job_list))
        .route("/console/jobs/{id}", get(show_job))
        .route("/console/jobs/{id}/cancel", post(proxy_action))
        .route("/console/models", get(show_model_list))
        .route("/console/models/{id}", get(show_model))
        .route("/console/models/{id}/promote", post(proxy_action))
        .route("/console/models/{id}/predictions", post(show_predictions));
    for resource_path in ["/console/jobs/{id}", "/console/models/{id}"] {
        router = router
            .route(&format!("{resource_path}/report.html"), get(proxy_get))
            .route(&format!("{resource_path}/plots/{{plot}}"), get(proxy_get));
    }
    router
}

/// Keeps the browser's percent-encoding, so that an id cannot introduce extra path segments.
fn to_api_path(path: &str) -> String {
    path.replacen("/console", "/v1", 1)
}

fn to_api_path_and_query(uri: &Uri) -> String {
    format!("{}?{}", to_api_path(uri.path()), uri.query().unwrap_or_default())
}

fn get_parent_path(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(parent, _)| parent)
}

async fn fetch_listing<T: DeserializeOwned + Send + 'static, V>(
    session: &Session,
    uri: &Uri,
    to_view: fn(T) -> Result<V>,
) -> Result<Listing<V>> {
    let page: Page<T> = session.get(&to_api_path_and_query(uri)).await?;
    Ok(Listing {
        items: page.items.into_iter().map(to_view).collect::<Result<_>>()?,
        next_cursor: page.next.map(|id| id.to_string()),
    })
}

async fn show_dataset_list(session: Session, uri: Uri) -> PageResult {
    let listing = fetch_listing(&session, &uri, |dataset| Ok(to_dataset_view(dataset))).await?;
    Ok(Html(console::render_dataset_list(&session.user, &listing)))
}

async fn show_job_list(session: Session, uri: Uri) -> PageResult {
    let listing = fetch_listing(&session, &uri, to_job_view).await?;
    Ok(Html(console::render_job_list(&session.user, &listing)))
}

async fn show_model_list(session: Session, uri: Uri) -> PageResult {
    let listing = fetch_listing(&session, &uri, |model| Ok(to_model_view(model))).await?;
    Ok(Html(console::render_model_list(&session.user, &listing)))
}

async fn proxy_get(session: Session, uri: Uri) -> Result<Response> {
    session.get_response(&to_api_path(uri.path())).await
}

/// Forwards a button's POST to the API, then redirects to the resource's page.
async fn proxy_action(session: Session, uri: Uri) -> Result<Redirect> {
    session.post::<IgnoredAny>(&to_api_path(uri.path()), Request::default()).await?;
    Ok(Redirect::to(get_parent_path(uri.path())))
}

async fn upload_dataset(session: Session, request: Request) -> Result<Redirect> {
    let DatasetRecord { id, .. } = session.post("/v1/datasets", request).await?;
    Ok(Redirect::to(&format!("/console/datasets/{id}")))
}

async fn show_dataset(session: Session, uri: Uri) -> PageResult {
    let DatasetRecord { id, created_at, summary } = session.get(&to_api_path(uri.path())).await?;
    let created_at = format_timestamp(created_at);
    Ok(Html(console::render_dataset(&session.user, &id.to_string(), &created_at, &summary)))
}

async fn submit_training_job(
    session: Session,
    console: State<Console>,
    uri: Uri,
    form: Request,
) -> Result<Redirect> {
    let mut settings = parse_training_form(&console.read_form_body(form).await?);
    settings["dataset_id"] = json!(get_parent_path(uri.path()).rsplit('/').next());
    let request = Request::new(settings.to_string().into());
    let Job { id, .. } = session.post("/v1/training-jobs", request).await?;
    Ok(Redirect::to(&format!("/console/jobs/{id}")))
}

/// Empty fields are omitted so that their defaults apply. The API validates all fields.
fn parse_training_form(form: &[u8]) -> Value {
    let mut settings = json!({});
    let mut covariates = Vec::new();
    for (name, value) in form_urlencoded::parse(form).filter(|(_, value)| !value.is_empty()) {
        match &*name {
            "covariates" => covariates.push(value),
            "method" => settings["method"] = json!({ "kind": value }),
            "folds" => {
                let folds = value.parse::<u64>().map_or(json!(value), Value::from);
                settings["validation"] = json!({ "folds": folds });
            }
            name => settings[name] = json!(value),
        }
    }
    settings["covariates"] = json!(covariates);
    settings
}

async fn show_job(session: Session, uri: Uri) -> Result<Response> {
    let path = to_api_path(uri.path());
    let job = to_job_view(session.get(&path).await?)?;
    let page =
        console::render_job(&session.user, &job, list_plots(&session, &path).await?.as_deref());
    let refresh = (!job.is_finished).then_some([(header::REFRESH, "2")]);
    Ok((refresh, Html(page)).into_response())
}

async fn show_model(session: Session, uri: Uri) -> PageResult {
    let path = to_api_path(uri.path());
    let Model { record, description } = session.get(&path).await?;
    let plots = list_plots(&session, &path).await?.unwrap_or_default();
    let model = to_model_view(record);
    Ok(Html(console::render_model(&session.user, &model, description.as_ref(), &plots)))
}

/// `None` if no report is available to this user, so that the rest of the page still renders.
async fn list_plots(session: &Session, resource_path: &str) -> Result<Option<Vec<PlotListing>>> {
    let ignored_codes = [Code::NotFound, Code::Conflict, Code::Forbidden, Code::MalformedFile];
    match session.get(&format!("{resource_path}/plots")).await {
        Err(problem) if ignored_codes.contains(&problem.code) => Ok(None),
        result => result.map(Some),
    }
}

async fn show_predictions(session: Session, uri: Uri, form: Request) -> PageResult {
    let Predictions { model_id, predictions, notices, .. } =
        session.post(&to_api_path_and_query(&uri), form).await?;
    let Model { record, .. } = session.get(&format!("/v1/models/{model_id}")).await?;
    run_blocking(move || {
        Ok(Html(console::render_predictions(
            &session.user,
            &to_model_view(record),
            &predictions,
            &notices,
        )))
    })
    .await
}
