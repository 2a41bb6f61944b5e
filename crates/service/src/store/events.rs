//! The audit log. Every change is committed in one transaction with its audit event and its
//! idempotency key.

use chrono::{DateTime, Utc};
use serde::Serialize;
use utoipa::ToSchema;
use uuid::Uuid;

use super::{PageCursor, Result, Store, StoreError, Transaction};
use crate::access::{Actor, Caller, Project};

#[derive(Clone, Copy, Serialize, ToSchema, sqlx::Type)]
#[serde(rename_all = "snake_case")]
#[sqlx(type_name = "text", rename_all = "snake_case")]
#[schema(as = Action)]
pub enum AuditAction {
    ProjectCreated,
    SettingsChanged,
    KeyCreated,
    KeyRevoked,
    DataUploaded,
    DataDeleted,
    JobPosted,
    JobCancelled,
    JobDeleted,
    ModelImported,
    ModelExported,
    ModelPromoted,
    ModelRolledBack,
    ModelDeleted,
}

#[derive(Serialize, ToSchema, sqlx::FromRow)]
#[schema(as = Event)]
pub struct AuditEvent {
    pub id: Uuid,
    created_at: DateTime<Utc>,
    #[serde(flatten)]
    #[sqlx(flatten)]
    actor: Actor,
    action: AuditAction,
    /// Id of the affected resource.
    subject_id: Uuid,
    /// The resource's name or kind, or the new settings.
    detail: String,
}

impl Transaction {
    pub(super) async fn insert_event(
        &mut self,
        project: Project,
        Caller { actor, .. }: &Caller,
        action: AuditAction,
        subject_id: Uuid,
        detail: &str,
    ) -> Result<()> {
        let sql = "INSERT INTO events (id, project_id, created_at, key_id, key_name,
                request_id, action, subject_id, detail)
            VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)";
        let query = self.query(sql).bind(Uuid::now_v7()).bind(project).bind(Utc::now());
        let query = query.bind(actor.key_id).bind(&actor.key_name).bind(&actor.request_id);
        query.bind(action).bind(subject_id).bind(detail).execute().await.map(drop)
    }

    /// Inserts the event, commits and returns `subject_id`. Fails and rolls back if the caller's
    /// idempotency key is already used.
    pub(super) async fn commit_with_event(
        mut self,
        caller: &Caller,
        action: AuditAction,
        subject_id: Uuid,
        detail: &str,
    ) -> Result<Uuid> {
        self.insert_event(caller.project, caller, action, subject_id, detail).await?;
        if let Some(key) = &caller.idempotency_key {
            let sql = "INSERT INTO tickets
                    (project_id, key_hash, request_hash, subject_id, created_at)
                VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING";
            let query = self.query(sql).bind(caller.project).bind(&key.key_hash[..]);
            let query = query.bind(&key.request_hash[..]).bind(subject_id).bind(Utc::now());
            if query.execute().await? == 0 {
                return Err(StoreError::IdempotencyKeyInUse);
            }
        }
        self.commit().await?;
        Ok(subject_id)
    }
}

impl Store {
    /// Runs `operation` unless the caller's idempotency key is already used. In both cases, returns
    /// the id of the affected resource.
    pub async fn run_idempotently<E: From<StoreError>>(
        &self,
        caller: &Caller,
        operation: impl Future<Output = Result<Uuid, E>>,
    ) -> Result<Uuid, E> {
        if let Some(subject_id) = self.find_previous_result(caller).await? {
            return Ok(subject_id);
        }
        match operation.await {
            // A concurrent retry may have committed first.
            Err(error) => self.find_previous_result(caller).await?.ok_or(error),
            subject_id => subject_id,
        }
    }

    async fn find_previous_result(&self, caller: &Caller) -> Result<Option<Uuid>> {
        let Some(key) = &caller.idempotency_key else { return Ok(None) };
        let sql = "SELECT subject_id, request_hash FROM tickets
            WHERE project_id = $1 AND key_hash = $2";
        let query = self.query(sql).bind(caller.project).bind(&key.key_hash[..]);
        match query.fetch_optional::<(Uuid, Vec<u8>)>().await? {
            Some((_, request_hash)) if request_hash != key.request_hash => {
                Err(StoreError::IdempotencyKeyMismatch)
            }
            row => Ok(row.map(|(subject_id, _)| subject_id)),
        }
    }

    pub async fn list_events(
        &self,
        project: Project,
        cursor: PageCursor,
    ) -> Result<Vec<AuditEvent>> {
        let sql =
            "SELECT * FROM events WHERE project_id = $1 AND id < $2 ORDER BY id DESC LIMIT $3";
        self.query(sql).bind(project).bind_cursor(cursor).fetch_all().await
    }
}
