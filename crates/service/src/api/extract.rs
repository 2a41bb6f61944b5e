//! Request extractors. Every rejection is a problem document.

use axum::body::Bytes;
use axum::extract::{FromRequest, FromRequestParts, Path, Request};
use axum::http::request::Parts;
use axum::http::{HeaderMap, StatusCode, header};
use phylocast_core::error::quote_text;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use uuid::Uuid;

use super::request_body::build_too_large_error;
use crate::problem::{Code, Problem, Result, run_blocking};
use crate::store::models::ModelReference;

/// Parsing a body up to this size is faster than dispatching it to another thread.
const MAX_INLINE_BYTES: usize = 64 << 10;
/// Allows a long feature list. Parsed into `Value`s, JSON uses many times its serialised size.
const MAX_JOB_REQUEST_BYTES: usize = 32 << 20;

/// The route's first parameter, as a UUID.
pub struct Id(pub Uuid);

impl<S: Send + Sync> FromRequestParts<S> for Id {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
        let text = extract_path_parameters(parts).await?.into_iter().next().unwrap_or_default();
        text.parse().map(Self).map_err(|_| Problem::not_found("id", quote_text(&text)))
    }
}

impl<S: Send + Sync> FromRequestParts<S> for ModelReference {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
        // A second parameter is the version.
        Ok(Self::parse(&extract_path_parameters(parts).await?.join("@"))?)
    }
}

pub async fn extract_path_parameters(parts: &mut Parts) -> Result<Vec<String>> {
    let parameters = Path::from_request_parts(parts, &()).await;
    parameters
        .map(|Path(values)| values)
        .map_err(|rejection| convert_rejection(rejection.status(), rejection.body_text()))
}

pub struct Query<T>(pub T);

impl<T: DeserializeOwned, S: Send + Sync> FromRequestParts<S> for Query<T> {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
        parse_form_fields(parts.uri.query().unwrap_or_default()).map(Self)
    }
}

/// Reads URL-encoded fields.
pub fn parse_form_fields<T: DeserializeOwned>(encoded: &str) -> Result<T> {
    let fields = serde_urlencoded::Deserializer::new(form_urlencoded::parse(encoded.as_bytes()));
    serde_path_to_error::deserialize(fields).map_err(build_field_error)
}

/// A JSON body. The content type is ignored, because `curl -d` always sends a form content type.
pub struct JsonBody<T>(pub T);

impl<T: DeserializeOwned + Send + 'static, S: Send + Sync> FromRequest<S> for JsonBody<T> {
    type Rejection = Problem;

    async fn from_request(request: Request, state: &S) -> Result<Self> {
        let body = Bytes::from_request(request, state).await;
        read_json(
            body.map_err(|rejection| convert_rejection(rejection.status(), rejection.body_text()))?,
        )
        .await
        .map(Self)
    }
}

async fn read_json<T: DeserializeOwned + Send + 'static>(body: Bytes) -> Result<T> {
    match body.len() {
        ..=MAX_INLINE_BYTES => parse_json(&body),
        _ => run_blocking(move || parse_json(&body)).await,
    }
}

pub fn parse_json<T: DeserializeOwned>(body: &[u8]) -> Result<T> {
    let syntax_error = |cause: String| {
        Code::MalformedRequest.with_detail(format!("the body is not JSON: {cause}"))
    };
    // Validating UTF-8 once for the whole body is faster than validating each string.
    let text = str::from_utf8(body).map_err(|error| syntax_error(error.to_string()))?;
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    serde_json::from_str(text).map_err(|error| {
        // Path tracking slows parsing, so it is used only to report an error.
        let mut json = serde_json::Deserializer::from_str(text);
        match serde_path_to_error::deserialize::<_, T>(&mut json) {
            Err(path_error) if error.is_data() => build_field_error(path_error),
            _ => syntax_error(error.to_string()),
        }
    })
}

/// The fields of a job request, deserialised one at a time. Serde's `flatten` can neither reject
/// unknown fields nor report which field is invalid.
pub struct JobFields(Map<String, Value>);

impl<S: Send + Sync> FromRequest<S> for JobFields {
    type Rejection = Problem;

    async fn from_request(request: Request, _: &S) -> Result<Self> {
        let body = axum::body::to_bytes(request.into_body(), MAX_JOB_REQUEST_BYTES).await.map_err(
            |_| {
                Code::BodyTooLarge
                    .with_detail(format!("the job request exceeds {MAX_JOB_REQUEST_BYTES} bytes"))
            },
        )?;
        read_json(body).await.map(Self)
    }
}

impl JobFields {
    pub fn take_field<T: DeserializeOwned>(&mut self, name: &str) -> Result<T> {
        let value = self.0.remove(name);
        let is_absent = value.is_none();
        serde_json::from_value(value.unwrap_or_default()).map_err(|cause| {
            Code::InvalidRequest.with_detail(match is_absent {
                true => format!("missing field `{name}`"),
                false => format!("{name}: {cause}"),
            })
        })
    }

    /// Deserialises all remaining fields except `webhook_url`, which every job accepts.
    pub fn take_remaining<T: DeserializeOwned>(&mut self) -> Result<T> {
        let mut remaining = std::mem::take(&mut self.0);
        self.0.extend(remaining.remove_entry("webhook_url"));
        serde_path_to_error::deserialize(Value::Object(remaining)).map_err(build_field_error)
    }
}

fn build_field_error<E: std::fmt::Display>(error: serde_path_to_error::Error<E>) -> Problem {
    Code::InvalidRequest.with_detail(error.to_string())
}

/// Converts an axum rejection to a `Problem`.
pub fn convert_rejection(status: StatusCode, cause: String) -> Problem {
    match status {
        StatusCode::PAYLOAD_TOO_LARGE => build_too_large_error(),
        _ => Code::MalformedRequest.with_detail(cause),
    }
}

/// Rejects any remaining field of a request or form.
#[derive(serde::Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NoFields {}

/// A body that is one file.
pub struct RawBody(pub Vec<u8>);

impl<S: Send + Sync> FromRequest<S> for RawBody {
    type Rejection = Problem;

    async fn from_request(request: Request, state: &S) -> Result<Self> {
        if is_multipart(request.headers()) {
            let cause = "send the file itself as the body, as `curl --data-binary @FILE` does";
            return Err(Code::MalformedRequest.with_detail(cause));
        }
        let body = Bytes::from_request(request, state).await;
        body.map(|body| Self(body.into()))
            .map_err(|rejection| convert_rejection(rejection.status(), rejection.body_text()))
    }
}

pub fn is_multipart(headers: &HeaderMap) -> bool {
    headers
        .get(header::CONTENT_TYPE)
        .is_some_and(|content_type| content_type.as_bytes().starts_with(b"multipart/"))
}
