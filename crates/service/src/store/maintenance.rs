//! Periodic deletion of expired rows. Safe to run in several processes concurrently.

use std::time::Duration;

use chrono::{TimeDelta, Utc};

use super::records::compute_min_id;
use super::{Result, Store};
use crate::access::Project;

const MAINTENANCE_INTERVAL: Duration = Duration::from_secs(60);
const IDEMPOTENCY_KEY_TTL: TimeDelta = TimeDelta::days(1);

impl Store {
    pub async fn run_maintenance_loop(self) {
        loop {
            if let Err(cause) = self.delete_expired_rows().await {
                tracing::error!(%cause, "failed to delete expired rows");
            }
            self.truncate_wal().await;
            tokio::time::sleep(MAINTENANCE_INTERVAL).await;
        }
    }

    async fn delete_expired_rows(&self) -> Result<()> {
        let select_projects_sql =
            "SELECT id, retention_days FROM projects WHERE retention_days IS NOT NULL";
        // Delete in small batches, so that inserts of new records are not blocked for long.
        let delete_records_sql = "DELETE FROM prediction_records WHERE project_id = $1 AND id IN (
            SELECT id FROM prediction_records WHERE project_id = $1 AND id < $2 LIMIT 2000)";
        let delete_keys = self.query("DELETE FROM tickets WHERE created_at < $1");
        delete_keys.bind(Utc::now() - IDEMPOTENCY_KEY_TTL).execute().await?;
        let projects: Vec<(Project, i64)> = self.query(select_projects_sql).fetch_all().await?;
        for (project, retention_days) in projects {
            let cutoff_id = compute_min_id(Utc::now() - TimeDelta::days(retention_days));
            while self.query(delete_records_sql).bind(project).bind(cutoff_id).execute().await? > 0
            {
                tokio::time::sleep(Duration::from_millis(50)).await;
            }
        }
        Ok(())
    }
}
