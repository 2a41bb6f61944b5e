//! The HTTP API: one module per resource, each declaring its routes and their OpenAPI
//! specification.

mod auth;
mod characters;
mod created;
mod datasets;
mod distances;
mod download;
mod extract;
mod health;
mod jobs;
mod keys;
mod models;
mod notices;
mod openapi;
mod paging;
mod predictions;
mod projects;
mod records;
mod reports;
mod request_body;
mod tabular;
mod telemetry;
mod training;
mod transfer;
mod upload;
mod validation;

use std::sync::Arc;

use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::http::{Method, Uri, header};
use axum::middleware::from_fn_with_state;
use axum::response::{IntoResponse, Response};
use tower_http::catch_panic::CatchPanicLayer;
use utoipa_axum::router::OpenApiRouter;
use utoipa_swagger_ui::{Config, SwaggerUi};

pub use self::datasets::DatasetRecord;
pub use self::extract::parse_form_fields;
pub use self::jobs::Job;
pub use self::models::ModelWithDescription;
pub use self::paging::Page;
pub use self::reports::with_security_headers;
pub use self::telemetry::RequestId;
use crate::cli::{JobLimits, RequestLimits};
use crate::jobs::JobManager;
use crate::metrics::Metrics;
use crate::problem::{Code, Problem};
use crate::serving::Serving;
use crate::store::Store;

#[derive(Clone)]
pub struct App {
    pub store: Store,
    pub jobs: JobManager,
    pub serving: Serving,
    pub job_limits: JobLimits,
    pub metrics: Arc<Metrics>,
}

/// Behind an `Arc`, since axum clones it for every request.
type State = axum::extract::State<Arc<App>>;
type Routes = OpenApiRouter<Arc<App>>;

fn build_routes() -> Routes {
    Routes::new()
        .merge(health::build_routes())
        .merge(projects::build_routes())
        .merge(keys::build_routes())
        .merge(datasets::build_routes())
        .merge(training::build_routes())
        .merge(validation::build_routes())
        .merge(distances::build_routes())
        .merge(characters::build_routes())
        .merge(jobs::build_routes())
        .merge(models::build_routes())
        .merge(notices::build_routes())
        .merge(reports::build_routes())
        .merge(transfer::build_routes())
        .merge(predictions::build_routes())
        .merge(records::build_routes())
}

pub fn build_specification() -> serde_json::Value {
    openapi::finalize_specification(build_routes().into_openapi())
}

/// `build_client_routes` receives the API router and returns additional routes that call it.
pub fn build_router(
    app: App,
    limits: &RequestLimits,
    build_client_routes: impl FnOnce(Router) -> Router,
) -> Router {
    // By default, Swagger UI would send the service's URL to an external validator.
    let docs = SwaggerUi::new("/docs")
        .external_url_unchecked("/openapi.json", build_specification())
        .config(Config::default().validator_url("none"));
    let method_not_allowed = async |method: Method| {
        Code::MethodNotAllowed.with_detail(format!("this route does not support method {method}"))
    };
    let auth_state = auth::AuthState::new(app.serving.clone(), limits, &build_specification());
    let metrics = app.metrics.clone();
    let api = Router::from(build_routes())
        .route_layer(from_fn_with_state(Arc::new(auth_state), auth::authorize_request))
        .layer(DefaultBodyLimit::max(limits.max_upload_bytes))
        .with_state(app.into());
    build_client_routes(api.clone())
        .merge(api)
        .merge(docs)
        .fallback(async |uri: Uri| Problem::not_found("route", uri.path()))
        .method_not_allowed_fallback(method_not_allowed)
        .layer(CatchPanicLayer::custom(|_| Problem::internal("a handler panicked").into_response()))
        .layer(from_fn_with_state(metrics, telemetry::trace_request))
}

/// A response whose body is already serialised JSON.
fn build_json_response(json: impl IntoResponse) -> Response {
    ([(header::CONTENT_TYPE, "application/json")], json).into_response()
}
