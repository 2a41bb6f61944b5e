use std::time::Duration;

use axum::Json;
use axum::http::header;
use axum::response::IntoResponse;
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::{Routes, State};
use crate::problem::{Result, run_with_timeout};

const DATABASE_TIMEOUT: Duration = Duration::from_secs(2);

pub fn build_routes() -> Routes {
    Routes::new()
        .routes(routes!(check_liveness))
        .routes(routes!(check_readiness))
        .routes(routes!(get_metrics))
}

#[derive(Serialize, ToSchema)]
pub struct Health {
    status: &'static str,
}

/// Check that the process is running
#[utoipa::path(get, path = "/health/live", operation_id = "live", security(()), responses((status = 200, body = Health)))]
async fn check_liveness() -> Json<Health> {
    Json(Health { status: "ok" })
}

/// Check that the database is reachable
#[utoipa::path(get, path = "/health/ready", operation_id = "ready", security(()), responses((status = 200, body = Health)))]
pub async fn check_readiness(app: State) -> Result<Json<Health>> {
    run_with_timeout(DATABASE_TIMEOUT, app.store.get_cache_epoch()).await?;
    Ok(check_liveness().await)
}

/// Get Prometheus metrics
///
/// They contain no names or counts of project resources.
#[utoipa::path(get, path = "/metrics", operation_id = "metrics", security(()),
    responses((status = 200, body = String, content_type = "text/plain")))]
async fn get_metrics(app: State) -> Result<impl IntoResponse> {
    let oldest_queued_at =
        run_with_timeout(DATABASE_TIMEOUT, app.store.get_oldest_queued_time()).await;
    let text = app.metrics.render(oldest_queued_at, &app.serving)?;
    let content_type = "text/plain; version=0.0.4; charset=utf-8";
    Ok(([(header::CONTENT_TYPE, content_type)], text))
}
