use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;

use super::events::AuditAction;
use super::keys::NewKey;
use super::{PageCursor, Result, Store, StoreError, Transaction};
use crate::access::{Caller, Project, generate_secret};

#[derive(Serialize, ToSchema, sqlx::FromRow)]
#[schema(as = ProjectListing)]
pub struct ProjectRecord {
    pub id: Uuid,
    name: String,
}

impl ProjectRecord {
    pub fn project(&self) -> Project {
        Project(self.id)
    }
}

#[derive(Serialize, Deserialize, ToSchema, sqlx::FromRow)]
#[serde(deny_unknown_fields)]
pub struct AuditSettings {
    /// Whether each prediction is recorded before it is returned.
    record_predictions: bool,
    /// Prediction records older than this many days are deleted. Null keeps them indefinitely.
    #[schema(minimum = 1, maximum = 36_500)]
    pub retention_days: Option<i64>,
}

#[derive(Serialize, ToSchema, sqlx::FromRow)]
#[schema(as = Project)]
pub struct ProjectDetails {
    id: Uuid,
    name: String,
    #[sqlx(flatten)]
    audit: AuditSettings,
    /// The signing secret for the project's webhooks.
    webhook_secret: String,
}

impl Transaction {
    /// Returns false if a project with this id or name exists.
    async fn insert_project_if_absent(&mut self, project: Project, name: &str) -> Result<bool> {
        let sql = "INSERT INTO projects (id, name, webhook_secret) VALUES ($1, $2, $3)
            ON CONFLICT DO NOTHING";
        let secret = generate_secret().map_err(StoreError::internal)?;
        let webhook_secret = format!("whsec_{}", BASE64_STANDARD.encode(secret));
        Ok(self.query(sql).bind(project).bind(name).bind(webhook_secret).execute().await? == 1)
    }
}

impl Store {
    pub(super) async fn ensure_default_project(&self) -> Result<()> {
        let mut transaction = self.begin().await?;
        transaction.insert_project_if_absent(Project::DEFAULT, "default").await?;
        transaction.commit().await
    }

    pub async fn insert_project(
        &self,
        caller: &Caller,
        name: &str,
        key: NewKey<'_>,
    ) -> Result<Uuid> {
        let project = Project(Uuid::now_v7());
        let mut transaction = self.begin().await?;
        if !transaction.insert_project_if_absent(project, name).await? {
            return Err(StoreError::DuplicateProjectName { name: name.into() });
        }
        transaction.build_key_insert(project, &key, "").execute().await?;
        transaction
            .insert_event(project, caller, AuditAction::KeyCreated, key.id, key.name)
            .await?;
        transaction.commit_with_event(caller, AuditAction::ProjectCreated, project.0, name).await
    }

    pub async fn list_projects(&self, cursor: PageCursor) -> Result<Vec<ProjectRecord>> {
        let sql = "SELECT id, name FROM projects WHERE id < $1 ORDER BY id DESC LIMIT $2";
        self.query(sql).bind_cursor(cursor).fetch_all().await
    }

    pub async fn get_project_record(&self, id: Uuid) -> Result<ProjectRecord> {
        let sql = "SELECT id, name FROM projects WHERE id = $1";
        self.query(sql).bind(id).fetch_resource("project", id).await
    }

    pub async fn get_project_details(&self, project: Project) -> Result<ProjectDetails> {
        self.query("SELECT * FROM projects WHERE id = $1").bind(project).fetch_one().await
    }

    pub async fn set_audit_settings(&self, caller: &Caller, audit: &AuditSettings) -> Result<Uuid> {
        let sql = "UPDATE projects SET record_predictions = $2, retention_days = $3 WHERE id = $1";
        let detail = serde_json::to_string(audit)?;
        let mut transaction = self.begin().await?;
        let query = transaction.query(sql).bind(caller.project).bind(audit.record_predictions);
        query.bind(audit.retention_days).execute().await?;
        transaction.increment_cache_epoch().await?;
        transaction
            .commit_with_event(caller, AuditAction::SettingsChanged, caller.project.0, &detail)
            .await
    }
}
