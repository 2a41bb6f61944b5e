//! Webhook delivery state. A webhook is due as soon as its job row has `finished_at` set, so none
//! can be lost.

use chrono::Utc;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;

use super::{Result, Store};
use crate::access::Project;

#[derive(Clone, Copy, Debug, Serialize, Deserialize, ToSchema, sqlx::Type)]
#[serde(rename_all = "snake_case")]
#[sqlx(type_name = "text", rename_all = "snake_case")]
pub enum WebhookStatus {
    Pending,
    Delivered,
    GivenUp,
}

#[derive(sqlx::FromRow)]
pub struct DueWebhook {
    /// The job id.
    pub id: Uuid,
    pub project_id: Project,
    pub webhook_url: String,
    /// Number of previous attempts.
    pub webhook_attempts: i64,
    pub webhook_secret: String,
}

impl Store {
    pub async fn list_due_webhooks(&self) -> Result<Vec<DueWebhook>> {
        let sql = "SELECT job_records.id, project_id, webhook_url, webhook_attempts, webhook_secret
            FROM job_records JOIN projects ON projects.id = project_id
            WHERE webhook_status = 'pending' AND webhook_due <= $1 AND finished_at IS NOT NULL
            ORDER BY webhook_due LIMIT 32";
        self.query(sql).bind(Utc::now().timestamp()).fetch_all().await
    }

    /// Returns false if another process claimed it first. If this process crashes, the claim
    /// expires after `lease_seconds`.
    pub async fn claim_webhook(&self, webhook: &DueWebhook, lease_seconds: i64) -> Result<bool> {
        let sql = "UPDATE job_records SET webhook_attempts = $2 + 1, webhook_due = $3
            WHERE id = $1 AND webhook_attempts = $2 AND webhook_status = 'pending'";
        let query = self.query(sql).bind(webhook.id).bind(webhook.webhook_attempts);
        Ok(query.bind(Utc::now().timestamp() + lease_seconds).execute().await? == 1)
    }

    /// If `status` is `Pending`, the webhook is due again after `retry_delay_seconds`.
    pub async fn update_webhook_status(
        &self,
        job_id: Uuid,
        status: WebhookStatus,
        retry_delay_seconds: i64,
    ) -> Result<()> {
        let sql = "UPDATE job_records SET webhook_status = $2, webhook_due = $3
            WHERE id = $1 AND webhook_status = 'pending'";
        let query = self.query(sql).bind(job_id).bind(status);
        query.bind(Utc::now().timestamp() + retry_delay_seconds).execute().await.map(drop)
    }
}
