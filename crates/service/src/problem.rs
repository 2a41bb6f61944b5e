//! Errors as RFC 9457 problem documents, with one table of their codes.

use std::time::Duration;

use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use phylocast_core::ErrorKind;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::blocking;
use crate::store::StoreError;

pub type Result<T, E = Problem> = std::result::Result<T, E>;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = ProblemCode)]
pub enum Code {
    MalformedRequest,
    Unauthorized,
    Forbidden,
    NotFound,
    MethodNotAllowed,
    RequestTimeout,
    Conflict,
    BodyTooLarge,
    MalformedFile,
    PartsMismatch,
    InvalidRequest,
    LimitExceeded,
    NotConverged,
    QueueFull,
    Internal,
    Overloaded,
    DatabaseUnavailable,
}

impl std::fmt::Display for Code {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}

impl Code {
    fn http_status(self) -> StatusCode {
        match self {
            Self::MalformedRequest => StatusCode::BAD_REQUEST,
            Self::Unauthorized => StatusCode::UNAUTHORIZED,
            Self::Forbidden => StatusCode::FORBIDDEN,
            Self::RequestTimeout => StatusCode::REQUEST_TIMEOUT,
            Self::QueueFull => StatusCode::TOO_MANY_REQUESTS,
            Self::NotFound => StatusCode::NOT_FOUND,
            Self::MethodNotAllowed => StatusCode::METHOD_NOT_ALLOWED,
            Self::Conflict => StatusCode::CONFLICT,
            Self::BodyTooLarge => StatusCode::PAYLOAD_TOO_LARGE,
            Self::MalformedFile
            | Self::PartsMismatch
            | Self::InvalidRequest
            | Self::LimitExceeded
            | Self::NotConverged => StatusCode::UNPROCESSABLE_ENTITY,
            Self::Internal => StatusCode::INTERNAL_SERVER_ERROR,
            Self::Overloaded | Self::DatabaseUnavailable => StatusCode::SERVICE_UNAVAILABLE,
        }
    }

    fn retry_after_seconds(self) -> Option<u16> {
        match self {
            Self::Overloaded | Self::DatabaseUnavailable => Some(2),
            Self::QueueFull => Some(30),
            _ => None,
        }
    }

    pub fn with_detail(self, detail: impl Into<String>) -> Problem {
        Problem {
            title: self.http_status().canonical_reason().unwrap_or_default().into(),
            status: self.http_status().as_u16(),
            code: self,
            detail: detail.into(),
            part: None,
            line: None,
            column: None,
            error: None,
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Problem {
    title: Box<str>,
    status: u16,
    pub code: Code,
    /// The cause of the error and its location.
    pub detail: String,
    /// The upload part that caused the error.
    #[serde(skip_serializing_if = "Option::is_none")]
    part: Option<Box<str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    column: Option<usize>,
    /// Under `/v2`, a copy of `detail` in the field that Open Inference clients read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<Box<str>>,
}

impl Problem {
    /// An internal server error. `cause` is logged and not returned to the caller.
    pub fn internal(cause: impl std::fmt::Display) -> Self {
        tracing::error!(%cause, "internal error");
        Code::Internal.with_detail("an internal error occurred; the service's log has the cause")
    }

    pub fn not_found(resource_type: &'static str, id: impl std::fmt::Display) -> Self {
        StoreError::not_found(resource_type, id).into()
    }
}

impl From<phylocast_core::Error> for Problem {
    fn from(error: phylocast_core::Error) -> Self {
        let code = match error.kind {
            ErrorKind::Malformed => Code::MalformedFile,
            ErrorKind::Mismatch => Code::PartsMismatch,
            ErrorKind::InvalidRequest => Code::InvalidRequest,
            ErrorKind::LimitExceeded => Code::LimitExceeded,
            ErrorKind::NotConverged => Code::NotConverged,
            ErrorKind::Cancelled => Code::Conflict,
        };
        Self {
            part: error.part.map(Box::from),
            line: error.line,
            column: error.column,
            ..code.with_detail(error.to_string())
        }
    }
}

impl From<StoreError> for Problem {
    fn from(error: StoreError) -> Self {
        use StoreError::*;
        let code = match &error {
            NotFound { .. } | DependencyDeleted { .. } | ResultDeleted => Code::NotFound,
            ResourceInUse { .. }
            | ModelPromoted { .. }
            | NoPreviousVersion { .. }
            | DuplicateProjectName { .. }
            | IdempotencyKeyInUse => Code::Conflict,
            WrongModelKind { .. } | InvalidName { .. } | IdempotencyKeyMismatch => {
                Code::InvalidRequest
            }
            QueueFull { .. } => Code::QueueFull,
            ContentTooLarge { .. } => Code::LimitExceeded,
            Unavailable(cause) => {
                tracing::error!(%cause, "database error");
                return Code::DatabaseUnavailable.with_detail("the database failed; try again");
            }
            Internal(cause) => return Self::internal(cause),
        };
        code.with_detail(error.to_string())
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let content_type = [(header::CONTENT_TYPE, "application/problem+json")];
        let challenge =
            (self.code == Code::Unauthorized).then_some([(header::WWW_AUTHENTICATE, "Bearer")]);
        let retry_after =
            self.code.retry_after_seconds().map(|seconds| [(header::RETRY_AFTER, seconds)]);
        // Middleware reads the `Problem` from the response extensions.
        let status = self.code.http_status();
        let extension = axum::Extension(self.clone());
        (status, challenge, retry_after, content_type, extension, axum::Json(self)).into_response()
    }
}

impl std::fmt::Display for Problem {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.detail)
    }
}

impl std::error::Error for Problem {}

/// Runs `task` on the blocking thread pool, so that it does not block the async executor.
pub async fn run_blocking<T: Send + 'static>(
    task: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    blocking::run_task(task).await.map_err(Problem::internal)?
}

/// Awaits a database `query`. A timeout is reported as `database_unavailable`.
pub async fn run_with_timeout<T, E: Into<Problem>>(
    timeout: Duration,
    query: impl Future<Output = Result<T, E>>,
) -> Result<T> {
    match tokio::time::timeout(timeout, query).await {
        Ok(result) => result.map_err(Into::into),
        Err(_) => Err(Code::DatabaseUnavailable.with_detail("the database timed out; try again")),
    }
}

/// Serialises `value` to JSON. A failure is an internal error.
pub fn to_json(value: &impl Serialize) -> Result<String> {
    serde_json::to_string(value).map_err(Problem::internal)
}
