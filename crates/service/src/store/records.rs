//! Audit records of predictions.

use std::sync::Arc;

use chrono::{DateTime, Utc};
use sqlx::AssertSqlSafe;
use uuid::Uuid;

use super::models::ModelRecord;
use super::{PageCursor, Result, Store, Transaction};
use crate::access::{Actor, Project, compute_sha256};

/// Keeps the number of bind parameters well below the limit of both databases.
const ROWS_PER_STATEMENT: usize = 500;

/// The predictions of one request or job.
pub struct RecordBatch {
    pub project: Project,
    pub actor: Actor,
    pub model: Arc<ModelRecord>,
    pub entries: Vec<RecordEntry>,
}

pub struct RecordEntry {
    pub sample_key: Vec<u8>,
    pub input_hash: String,
    /// The prediction as JSON, including the sample id.
    pub result: String,
}

#[derive(sqlx::FromRow)]
pub struct RecordRow {
    pub id: Uuid,
    pub created_at: DateTime<Utc>,
    #[sqlx(flatten)]
    pub actor: Actor,
    pub model_id: Uuid,
    pub model_name: String,
    pub model_version: i64,
    pub input_hash: String,
    /// JSON.
    pub result: String,
}

pub struct RecordFilter {
    pub sample_id: Option<String>,
    pub from: Option<DateTime<Utc>>,
    pub until: Option<DateTime<Utc>>,
}

pub fn compute_sample_key(sample_id: &str) -> Vec<u8> {
    compute_sha256(sample_id)[..16].into()
}

/// The smallest UUIDv7 at `time`. These ids start with a millisecond timestamp, so a time range
/// maps to an id range.
pub(super) fn compute_min_id(time: DateTime<Utc>) -> Uuid {
    Uuid::from_u128((time.timestamp_millis().clamp(0, (1 << 48) - 1) as u128) << 80)
}

impl Transaction {
    pub(super) async fn insert_records(&mut self, batches: &[RecordBatch]) -> Result<()> {
        let columns = [
            "id",
            "project_id",
            "created_at",
            "key_id",
            "key_name",
            "request_id",
            "model_id",
            "model_name",
            "model_version",
            "sample_key",
            "input_hash",
            "result",
        ];
        let mut rows = Vec::new();
        for batch in batches {
            rows.extend(batch.entries.iter().map(|entry| (batch, entry)));
        }
        for rows in rows.chunks(ROWS_PER_STATEMENT) {
            let mut query = self.build_insert("prediction_records", &columns, rows.len());
            for (RecordBatch { project, actor, model, .. }, entry) in rows {
                query = query.bind(Uuid::now_v7()).bind(project).bind(Utc::now());
                query = query.bind(actor.key_id).bind(&actor.key_name).bind(&actor.request_id);
                query = query.bind(model.id).bind(&model.name).bind(model.version);
                query = query.bind(&entry.sample_key).bind(&entry.input_hash).bind(&entry.result);
            }
            query.execute().await?;
        }
        Ok(())
    }
}

impl Store {
    pub async fn insert_records(&self, batches: &[RecordBatch]) -> Result<()> {
        let mut transaction = self.begin().await?;
        transaction.insert_records(batches).await?;
        transaction.commit().await
    }

    pub async fn list_records(
        &self,
        project: Project,
        filter: &RecordFilter,
        cursor: PageCursor,
    ) -> Result<Vec<RecordRow>> {
        let from = filter.from.map_or(Uuid::nil(), compute_min_id);
        let before = filter.until.map_or(Uuid::max(), compute_min_id).min(cursor.before);
        let key = filter.sample_id.as_deref().map(compute_sample_key);
        let sql = AssertSqlSafe(format!(
            "SELECT * FROM prediction_records WHERE project_id = $1 AND id >= $2 AND id < $3 AND {}
            ORDER BY id DESC LIMIT $4",
            if key.is_some() { "sample_key = $5" } else { "$5 IS NULL" }
        ));
        let query = self.query(sql).bind(project).bind(from).bind(before);
        query.bind(cursor.limit).bind(key).fetch_all().await
    }
}
