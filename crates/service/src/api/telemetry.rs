//! Middleware that assigns each request an id, logs it and records its metrics.
//!
//! The log contains the route template, never the URL or a problem's `detail`, which can contain
//! patient data.

use std::sync::Arc;
use std::time::Instant;

use axum::extract::{MatchedPath, Request, State};
use axum::http::{HeaderMap, HeaderName};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use tracing::Instrument;
use tracing::field::{Empty, debug};
use uuid::Uuid;

use crate::metrics::Metrics;
use crate::problem::Problem;

const REQUEST_ID_HEADER: HeaderName = HeaderName::from_static("x-request-id");

#[derive(Clone, Default)]
pub struct RequestId(pub String);

pub async fn trace_request(
    metrics: State<Arc<Metrics>>,
    mut request: Request,
    next: Next,
) -> Response {
    let start = Instant::now();
    let method = request.method().clone();
    let matched_path = request.extensions().get::<MatchedPath>().cloned();
    let route = matched_path.as_ref().map_or("none", MatchedPath::as_str);
    let is_open_inference = request.uri().path().starts_with("/v2");
    let is_prediction =
        ["/predictions", "/profile", "/infer"].iter().any(|suffix| route.ends_with(suffix));
    let is_high_volume = is_prediction || route.contains("/health/") || route == "/metrics";

    let id = parse_request_id(request.headers()).unwrap_or_else(|| Uuid::now_v7().to_string());
    // An error-level span, so that events carry the request id at every log level.
    let span = tracing::error_span!("request", request_id = id, key_id = Empty);
    request.extensions_mut().insert(RequestId(id.clone()));
    let mut response = next.run(request).instrument(span.clone()).await;

    let status = response.status().as_u16();
    let elapsed = start.elapsed();
    let problem = response.extensions_mut().remove::<Problem>();
    let code = problem.as_ref().map(|problem| debug(problem.code));
    let seconds = elapsed.as_secs_f64();
    if is_high_volume && problem.is_none() {
        span.in_scope(|| tracing::debug!(%method, route, status, seconds, "request completed"));
    } else {
        span.in_scope(
            || tracing::info!(%method, route, status, seconds, code, "request completed"),
        );
    }
    metrics.record_request(is_prediction, status, elapsed);

    if let Some(mut problem) = problem.filter(|_| is_open_inference) {
        problem.error = Some(problem.detail.as_str().into());
        response = problem.into_response();
    }
    response.headers_mut().extend(id.try_into().ok().map(|id| (REQUEST_ID_HEADER, id)));
    response
}

/// The client's `X-Request-Id`, if it is 1 to 64 characters that are safe for the log and the audit
/// log.
fn parse_request_id(headers: &HeaderMap) -> Option<String> {
    let id = headers.get(REQUEST_ID_HEADER)?.to_str().ok()?;
    let is_safe = id.chars().all(|c| c.is_ascii_alphanumeric() || "-_.:".contains(c));
    (is_safe && (1..=64).contains(&id.len())).then(|| id.into())
}
