//! Responses to uploads.

use std::time::{Duration, Instant};

use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use chrono::{DateTime, Utc};
use serde::Serialize;
use utoipa::ToSchema;
use uuid::Uuid;

use crate::problem::{Result, run_blocking};

// The schema of a `SummaryRecord`. Old rows lack any field that is later added to `S`, so such a
// field must be optional.
#[derive(ToSchema)]
#[schema(as = Record)]
#[expect(dead_code, reason = "only its schema is used")]
pub struct InputRecord<S> {
    id: Uuid,
    created_at: DateTime<Utc>,
    #[serde(flatten)]
    summary: S,
}

/// Runs `task` on the blocking thread pool, and returns its result and duration.
pub async fn run_timed<T: Send + 'static>(
    task: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<(T, Duration)> {
    let start = Instant::now();
    Ok((run_blocking(task).await?, start.elapsed()))
}

/// A 201 response. `Server-Timing` reports `read_duration`, so that a client can separate parsing
/// time from transfer and storage time.
pub fn build_created_response(
    location: String,
    read_duration: Duration,
    record: impl Serialize,
) -> Response {
    let timing = format!("read;dur={:.3}", read_duration.as_secs_f64() * 1000.0);
    let headers = [("location", location), ("server-timing", timing)];
    (StatusCode::CREATED, headers, Json(record)).into_response()
}
