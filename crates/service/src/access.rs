//! Caller identity and roles. Only the hashes of API keys are stored.

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use utoipa::ToSchema;
use uuid::Uuid;

use crate::problem::{Code, Problem, Result};

/// Id of the operator key, which is installed at startup. It is fixed so that replicas that start
/// concurrently write the same row.
pub const OPERATOR_KEY_ID: Uuid = Uuid::nil();

pub type Hash = [u8; 32];

/// The tenant that owns keys, data sets, jobs and models. Every query for a caller is scoped to one
/// project.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, sqlx::Type)]
#[sqlx(transparent)]
pub struct Project(pub Uuid);

impl Project {
    pub const DEFAULT: Self = Self(Uuid::nil());
}

/// Each role includes the permissions of the roles listed before it.
#[derive(
    Clone, Copy, Debug, PartialEq, PartialOrd, Serialize, Deserialize, ToSchema, sqlx::Type,
)]
#[serde(rename_all = "snake_case")]
#[sqlx(type_name = "text", rename_all = "snake_case")]
pub enum Role {
    Predict,
    Train,
    Admin,
    /// Admin of the default project that can also create projects: `PHYLOCAST_ADMIN_KEY`.
    Operator,
}

#[derive(Clone)]
pub struct Caller {
    pub project: Project,
    pub role: Role,
    pub actor: Actor,
    /// The project's `record_predictions` setting.
    pub record_predictions: bool,
    pub idempotency_key: Option<IdempotencyKey>,
}

/// The caller's identity in the audit log.
#[derive(Clone, Serialize, Deserialize, ToSchema, sqlx::FromRow)]
pub struct Actor {
    pub key_id: Uuid,
    pub key_name: String,
    /// The request's `X-Request-Id`.
    pub request_id: String,
}

/// Hashes of an `Idempotency-Key` header and of the request that carried it.
#[derive(Clone)]
pub struct IdempotencyKey {
    pub key_hash: Hash,
    pub request_hash: Hash,
}

impl Caller {
    /// The operator identity used for changes made at startup.
    pub fn for_startup() -> Self {
        let actor = Actor {
            key_id: OPERATOR_KEY_ID,
            key_name: "operator".into(),
            request_id: "start".into(),
        };
        Self {
            project: Project::DEFAULT,
            role: Role::Operator,
            actor,
            record_predictions: true,
            idempotency_key: None,
        }
    }

    /// The actor to store in prediction records, or `None` if `record_predictions` is off.
    pub fn audit_actor(&self) -> Option<Actor> {
        self.record_predictions.then(|| self.actor.clone())
    }

    pub fn require_role(&self, role: Role) -> Result<()> {
        if self.role >= role {
            return Ok(());
        }
        let detail = format!("the key has role {:?}; this operation requires {role:?}", self.role);
        Err(Code::Forbidden.with_detail(detail.to_lowercase()))
    }
}

pub fn compute_sha256(data: impl AsRef<[u8]>) -> Hash {
    Sha256::digest(data).into()
}

pub fn generate_secret() -> Result<[u8; 24], getrandom::Error> {
    let mut secret = [0; 24];
    getrandom::fill(&mut secret)?;
    Ok(secret)
}

pub fn generate_key() -> Result<String> {
    Ok(format!("pc_{}", hex::encode(generate_secret().map_err(Problem::internal)?)))
}
