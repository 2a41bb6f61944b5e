//! Promotion and rollback: the version that an unversioned model name resolves to.

use uuid::Uuid;

use super::events::AuditAction;
use super::models::ModelRecord;
use super::{Result, Store, StoreError};
use crate::access::Caller;

impl Store {
    pub async fn promote_model(&self, caller: &Caller, model: &ModelRecord) -> Result<Uuid> {
        // Promoting the same version twice leaves `previous_version` unchanged.
        let sql = "UPDATE model_names SET promoted_version = $3, previous_version =
                CASE WHEN promoted_version = $3 THEN previous_version ELSE promoted_version END
            WHERE project_id = $1 AND name = $2";
        let promoted_id =
            self.update_promoted_version(caller, sql, model, AuditAction::ModelPromoted).await?;
        promoted_id.ok_or_else(|| StoreError::not_found("model", model.id))
    }

    /// Restores the version that was promoted before `model`, and returns its id.
    pub async fn roll_back_model(&self, caller: &Caller, model: &ModelRecord) -> Result<Uuid> {
        let sql =
            "UPDATE model_names SET promoted_version = previous_version, previous_version = NULL
            WHERE project_id = $1 AND name = $2 AND promoted_version = $3
            AND previous_version IS NOT NULL";
        self.update_promoted_version(caller, sql, model, AuditAction::ModelRolledBack)
            .await?
            .ok_or_else(|| StoreError::NoPreviousVersion { versioned_name: model.versioned_name() })
    }

    /// Rolls back and returns `None` unless `sql` updates the name to a version that exists.
    async fn update_promoted_version(
        &self,
        caller: &Caller,
        sql: &'static str,
        model: &ModelRecord,
        action: AuditAction,
    ) -> Result<Option<Uuid>> {
        let select_promoted_sql =
            "SELECT id, version FROM models JOIN model_names USING (project_id, name)
            WHERE project_id = $1 AND name = $2 AND version = promoted_version";
        let name = &model.name;
        let mut transaction = self.begin().await?;
        transaction.lock_project(caller.project).await?;
        transaction.increment_cache_epoch().await?;
        let query = transaction.query(sql).bind(caller.project).bind(name).bind(model.version);
        let is_updated = query.execute().await? == 1;
        let query = transaction.query(select_promoted_sql).bind(caller.project).bind(name);
        let row: Option<(Uuid, i64)> = query.fetch_optional().await?;
        let Some((id, version)) = row.filter(|_| is_updated) else { return Ok(None) };
        transaction
            .commit_with_event(caller, action, id, &format!("{name}@{version}"))
            .await
            .map(Some)
    }
}
