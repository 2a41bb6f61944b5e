//! The errors of the store.

use std::fmt;

use phylocast_core::error::quote_text;
use uuid::Uuid;

use super::MAX_CONTENT_BYTES;
use super::models::ModelKind;

pub type Result<T, E = StoreError> = std::result::Result<T, E>;

#[derive(Debug)]
pub enum StoreError {
    NotFound {
        resource_type: &'static str,
        id: String,
    },
    /// A job's input was deleted between validation and submission.
    DependencyDeleted {
        id: Uuid,
    },
    ResultDeleted,
    /// A queued or running job depends on the resource.
    ResourceInUse {
        resource_type: &'static str,
        job_id: Uuid,
    },
    ModelPromoted {
        name: String,
        version: i64,
    },
    NoPreviousVersion {
        versioned_name: String,
    },
    WrongModelKind {
        actual: ModelKind,
    },
    InvalidName {
        name: String,
    },
    DuplicateProjectName {
        name: String,
    },
    IdempotencyKeyInUse,
    IdempotencyKeyMismatch,
    QueueFull {
        queued_count: i64,
    },
    ContentTooLarge {
        resource_type: &'static str,
        size_bytes: usize,
    },
    /// A database failure that may be transient.
    Unavailable(sqlx::Error),
    /// A bug or corrupt stored data, which a retry would not fix.
    Internal(String),
}

impl StoreError {
    pub fn not_found(resource_type: &'static str, id: impl fmt::Display) -> Self {
        Self::NotFound { resource_type, id: id.to_string() }
    }

    pub(super) fn internal(cause: impl fmt::Display) -> Self {
        Self::Internal(cause.to_string())
    }
}

impl fmt::Display for StoreError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotFound { resource_type, id } => write!(f, "there is no {resource_type} {id}"),
            Self::DependencyDeleted { id } => {
                write!(f, "the job's input {id} was deleted during submission")
            }
            Self::ResultDeleted => write!(f, "the result was deleted with its input"),
            Self::ResourceInUse { resource_type, job_id } => write!(
                f,
                "job {job_id} depends on the {resource_type}; cancel the job or wait until it ends"
            ),
            Self::ModelPromoted { name, version } => write!(
                f,
                "{name}@{version} is promoted, so `{name}` resolves to it; promote another version \
                 first, or add `?force=true`"
            ),
            Self::NoPreviousVersion { versioned_name } => write!(
                f,
                "{versioned_name} has no promotion to undo, or the previously promoted version was \
                 deleted; promote a specific version instead"
            ),
            Self::WrongModelKind { actual: ModelKind::Outcome } => {
                write!(f, "the model is not a screener; post samples to its /predictions")
            }
            Self::WrongModelKind { actual: ModelKind::Screener } => {
                write!(f, "the model is a character screener; post a matrix to its /screenings")
            }
            Self::InvalidName { name } => write!(
                f,
                "`name` is {}; it must be up to 100 ASCII letters, digits, '.', '_' or '-', start \
                 with a letter or digit, and not be a UUID",
                quote_text(name)
            ),
            Self::DuplicateProjectName { name } => {
                write!(f, "a project named {name} already exists")
            }
            Self::IdempotencyKeyInUse => write!(f, "the Idempotency-Key is in use"),
            Self::IdempotencyKeyMismatch => {
                write!(f, "the Idempotency-Key was used for a different request")
            }
            Self::QueueFull { queued_count } => write!(
                f,
                "the project has {queued_count} queued jobs, which reaches `--max-queued-jobs`"
            ),
            Self::ContentTooLarge { resource_type, size_bytes } => write!(
                f,
                "the {resource_type} has {size_bytes} bytes; at most {MAX_CONTENT_BYTES} can be \
                 stored"
            ),
            Self::Unavailable(cause) => cause.fmt(f),
            Self::Internal(cause) => cause.fmt(f),
        }
    }
}

impl std::error::Error for StoreError {}

impl From<sqlx::Error> for StoreError {
    fn from(cause: sqlx::Error) -> Self {
        use sqlx::Error::{ColumnDecode, ColumnNotFound, Database, Decode, Encode, RowNotFound};
        match &cause {
            ColumnDecode { .. } | ColumnNotFound(_) | Decode(_) | Encode(_) | RowNotFound => {
                Self::internal(cause)
            }
            // A constraint violation.
            Database(error) if error.kind() != sqlx::error::ErrorKind::Other => {
                Self::internal(cause)
            }
            _ => Self::Unavailable(cause),
        }
    }
}

impl From<serde_json::Error> for StoreError {
    fn from(cause: serde_json::Error) -> Self {
        Self::internal(cause)
    }
}

impl From<tokio::task::JoinError> for StoreError {
    fn from(cause: tokio::task::JoinError) -> Self {
        Self::internal(cause)
    }
}
