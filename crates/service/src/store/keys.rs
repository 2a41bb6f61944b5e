use chrono::{DateTime, Utc};
use serde::Serialize;
use sqlx::AssertSqlSafe;
use utoipa::ToSchema;
use uuid::Uuid;

use super::events::AuditAction;
use super::sql::Query;
use super::{PageCursor, Result, Store, Transaction};
use crate::access::{Caller, Hash, Project, Role};

macro_rules! select_keys {
    ($condition:literal) => {
        concat!(
            "SELECT id, name, role, created_at, revoked_at FROM keys WHERE project_id = $1 AND ",
            $condition
        )
    };
}

#[derive(Serialize, ToSchema, sqlx::FromRow)]
#[schema(as = Key)]
pub struct KeyRecord {
    pub id: Uuid,
    name: String,
    role: Role,
    created_at: DateTime<Utc>,
    revoked_at: Option<DateTime<Utc>>,
}

pub struct NewKey<'a> {
    pub id: Uuid,
    pub name: &'a str,
    pub role: Role,
    pub hash: Hash,
}

#[derive(Clone, sqlx::FromRow)]
pub struct ApiKeyPrincipal {
    pub id: Uuid,
    pub name: String,
    pub role: Role,
    pub project_id: Project,
    pub record_predictions: bool,
}

impl Transaction {
    /// The statement that inserts `key`, followed by the clause `on_conflict`.
    pub(super) fn build_key_insert(
        &mut self,
        project: Project,
        key: &NewKey,
        on_conflict: &'static str,
    ) -> Query<'_> {
        let sql = AssertSqlSafe(format!(
            "INSERT INTO keys (id, project_id, name, role, hash, created_at)
            VALUES ($1, $2, $3, $4, $5, $6) {on_conflict}"
        ));
        let query = self.query(sql).bind(key.id).bind(project).bind(key.name).bind(key.role);
        query.bind(&key.hash[..]).bind(Utc::now())
    }
}

impl Store {
    pub async fn find_principal(&self, hash: Hash) -> Result<Option<ApiKeyPrincipal>> {
        let sql = "SELECT keys.id, keys.name, role, project_id, record_predictions
            FROM keys JOIN projects ON projects.id = project_id
            WHERE hash = $1 AND revoked_at IS NULL";
        self.query(sql).bind(&hash[..]).fetch_optional().await
    }

    pub async fn list_keys(&self, project: Project, cursor: PageCursor) -> Result<Vec<KeyRecord>> {
        let sql = select_keys!("id < $2 ORDER BY id DESC LIMIT $3");
        self.query(sql).bind(project).bind_cursor(cursor).fetch_all().await
    }

    pub async fn get_key(&self, project: Project, id: Uuid) -> Result<KeyRecord> {
        self.query(select_keys!("id = $2")).bind(project).bind(id).fetch_resource("key", id).await
    }

    /// `project` differs from `caller.project` only when the caller is the operator.
    pub async fn insert_key(
        &self,
        caller: &Caller,
        project: Project,
        key: NewKey<'_>,
    ) -> Result<Uuid> {
        let mut transaction = self.begin().await?;
        transaction.build_key_insert(project, &key, "").execute().await?;
        if project != caller.project {
            transaction
                .insert_event(project, caller, AuditAction::KeyCreated, key.id, key.name)
                .await?;
        }
        transaction.commit_with_event(caller, AuditAction::KeyCreated, key.id, key.name).await
    }

    /// Inserts a key with a fixed id into the default project, replacing an existing one if
    /// `may_replace`. Returns false if nothing changed.
    pub async fn install_key(&self, key: NewKey<'_>, may_replace: bool) -> Result<bool> {
        let on_conflict =
            "ON CONFLICT (id) DO UPDATE SET hash = $5, created_at = $6, revoked_at = NULL
            WHERE $7 AND keys.hash <> $5";
        let mut transaction = self.begin().await?;
        transaction.increment_cache_epoch().await?;
        let insert = transaction.build_key_insert(Project::DEFAULT, &key, on_conflict);
        if insert.bind(may_replace).execute().await? == 0 {
            return Ok(false);
        }
        let caller = Caller::for_startup();
        transaction.commit_with_event(&caller, AuditAction::KeyCreated, key.id, key.name).await?;
        Ok(true)
    }

    /// Has no effect if the key is already revoked or unknown.
    pub async fn revoke_key(&self, caller: &Caller, id: Uuid) -> Result<()> {
        let sql = "UPDATE keys SET revoked_at = $3
            WHERE project_id = $1 AND id = $2 AND revoked_at IS NULL RETURNING name";
        let mut transaction = self.begin().await?;
        transaction.increment_cache_epoch().await?;
        let query = transaction.query(sql).bind(caller.project).bind(id).bind(Utc::now());
        let row: Option<(String,)> = query.fetch_optional().await?;
        if let Some((name,)) = row {
            transaction.commit_with_event(caller, AuditAction::KeyRevoked, id, &name).await?;
        }
        Ok(())
    }
}
