//! Deletion of resources, including copies of their data in other rows.

use std::time::Duration;

use phylocast_core::storage::PublicDocuments;
use sqlx::{AssertSqlSafe, ConnectOptions, Connection};
use uuid::Uuid;

use super::events::AuditAction;
use super::inputs::StoredInput;
use super::models::{ModelRecord, is_generated_name};
use super::{Result, Store, StoreError, Transaction};
use crate::access::{Caller, Project};
use crate::blocking;

/// Jobs keep their status, but lose every field that could contain data from the data set (`$1`).
const REDACT_JOBS: [&str; 2] = [
    "DELETE FROM job_results WHERE job_id IN (SELECT job_id FROM job_needs WHERE needed_id = $1)",
    "UPDATE job_records SET notices = '[]', request = '', stage = 'its data set was deleted',
        error_detail = 'the cause was deleted with the data set'
    WHERE id IN (SELECT job_id FROM job_needs WHERE needed_id = $1)",
];

const CHECKPOINT_BUSY_TIMEOUT: Duration = Duration::from_millis(200);

impl Transaction {
    /// Removes per-sample data from the descriptions and reports of a data set's models.
    async fn redact_models(&mut self, project: Project, dataset_id: Uuid) -> Result<()> {
        let select_model_ids = "SELECT id FROM models WHERE project_id = $1 AND input_id = $2";
        let select_documents =
            "SELECT description, reports.content FROM models JOIN reports ON model_id = id
            WHERE id = $1";
        let query = self.query(select_model_ids).bind(project).bind(dataset_id);
        for (model_id,) in query.fetch_all::<(Uuid,)>().await? {
            let (description, report): (String, String) =
                self.query(select_documents).bind(model_id).fetch_one().await?;
            let redact = move || {
                PublicDocuments::parse_outcome(&description, &report).map(|documents| {
                    [documents.serialize_description(), documents.serialize_report()]
                })
            };
            let [description, report] =
                blocking::run_task(redact).await?.map_err(StoreError::internal)?;
            for (sql, json) in [
                ("UPDATE models SET description = $2 WHERE id = $1", description),
                ("UPDATE reports SET content = $2 WHERE model_id = $1", report),
            ] {
                self.query(sql).bind(model_id).bind(json).execute().await?;
            }
        }
        Ok(())
    }
}

impl Store {
    /// Begins a transaction and deletes the row `id` from `table`. Fails if a queued or running job
    /// depends on it.
    async fn begin_deletion(
        &self,
        table: &'static str,
        resource_type: &'static str,
        project: Project,
        id: Uuid,
    ) -> Result<Transaction> {
        let select_dependent_job = "SELECT id FROM job_records JOIN job_needs ON job_id = id
            WHERE needed_id = $1 AND status IN ('queued', 'running') LIMIT 1";
        let mut transaction = self.begin().await?;
        transaction.lock_project(project).await?;
        let sql = AssertSqlSafe(format!("DELETE FROM {table} WHERE project_id = $1 AND id = $2"));
        if transaction.query(sql).bind(project).bind(id).execute().await? == 0 {
            return Err(StoreError::not_found(resource_type, id));
        }
        let dependent_job =
            transaction.query(select_dependent_job).bind(id).fetch_optional().await?;
        match dependent_job {
            Some((job_id,)) => Err(StoreError::ResourceInUse { resource_type, job_id }),
            None => Ok(transaction),
        }
    }

    pub async fn delete_dataset(&self, caller: &Caller, id: Uuid) -> Result<()> {
        let mut transaction =
            self.begin_deletion("datasets", "data set", caller.project, id).await?;
        for sql in REDACT_JOBS {
            transaction.query(sql).bind(id).execute().await?;
        }
        transaction.redact_models(caller.project, id).await?;
        transaction.commit_with_event(caller, AuditAction::DataDeleted, id, "data set").await?;
        self.truncate_wal().await;
        Ok(())
    }

    pub async fn delete_input<T: StoredInput>(&self, caller: &Caller, id: Uuid) -> Result<()> {
        let transaction = self.begin_deletion(T::TABLE, T::NAME, caller.project, id).await?;
        transaction.commit_with_event(caller, AuditAction::DataDeleted, id, T::NAME).await?;
        self.truncate_wal().await;
        Ok(())
    }

    pub async fn delete_job(&self, caller: &Caller, id: Uuid) -> Result<()> {
        let transaction = self.begin_deletion("job_records", "job", caller.project, id).await?;
        transaction.commit_with_event(caller, AuditAction::JobDeleted, id, "").await?;
        self.truncate_wal().await;
        Ok(())
    }

    /// Deleting the promoted version never promotes another one: the unversioned name then resolves
    /// to no model.
    pub async fn delete_model(
        &self,
        caller: &Caller,
        model: &ModelRecord,
        force: bool,
    ) -> Result<()> {
        let select_promoted_version =
            "SELECT promoted_version FROM model_names WHERE project_id = $1 AND name = $2";
        let release_name = "UPDATE model_names SET promoted_version = 0
            WHERE project_id = $1 AND name = $2
            AND NOT EXISTS (SELECT 1 FROM models WHERE project_id = $1 AND name = $2)";
        let ModelRecord { id, name, version, .. } = model;
        let mut transaction = self.begin_deletion("models", "model", caller.project, *id).await?;
        let query = transaction.query(select_promoted_version).bind(caller.project).bind(name);
        let (promoted_version,): (i64,) = query.fetch_one().await?;
        if promoted_version == *version && !force && !is_generated_name(name) {
            return Err(StoreError::ModelPromoted { name: name.clone(), version: *version });
        }
        transaction.increment_cache_epoch().await?;
        transaction.query(release_name).bind(caller.project).bind(name).execute().await?;
        transaction
            .commit_with_event(caller, AuditAction::ModelDeleted, *id, &model.versioned_name())
            .await?;
        self.truncate_wal().await;
        Ok(())
    }

    /// SQLite zeroes deleted content, but old pages remain in its files until the write-ahead log
    /// is truncated. The maintenance loop also calls this, which retries a failure.
    pub(super) async fn truncate_wal(&self) {
        let Self::Sqlite(pool) = self else { return };
        // The checkpoint blocks all writes while it waits for readers, and a backup is a
        // long-running reader.
        let options = (*pool.connect_options()).clone().busy_timeout(CHECKPOINT_BUSY_TIMEOUT);
        let checkpoint = async {
            let mut connection = options.connect().await?;
            let query = sqlx::query_scalar("PRAGMA wal_checkpoint(TRUNCATE)");
            let is_blocked: bool = query.fetch_one(&mut connection).await?;
            connection.close().await.map(|()| is_blocked)
        };
        match checkpoint.await {
            Ok(false) => {}
            Ok(true) => tracing::info!("the write-ahead log is in use and was not truncated"),
            Err(cause) => tracing::warn!(%cause, "failed to truncate the write-ahead log"),
        }
    }
}
