//! Job records. Every status update is conditional on the previous status, so a job ends exactly
//! once even if it is delivered twice or cancelled while finishing.

use chrono::{DateTime, Utc};
use phylocast_core::Notice;
use phylocast_core::io::notices::format_notices_tsv;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;

use super::events::AuditAction;
use super::inputs::NewInput;
use super::records::RecordBatch;
use super::webhooks::WebhookStatus;
use super::{PageCursor, Result, Store, StoreError, Transaction, check_content_size};
use crate::access::{Caller, Project};

macro_rules! job_columns {
    () => {
        "id, kind, input_id, status, stage, fraction, model_id, error_code, error_detail,
        created_at, started_at, finished_at, webhook_status, webhook_attempts, notices"
    };
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema, sqlx::Type)]
#[serde(rename_all = "snake_case")]
#[sqlx(type_name = "text", rename_all = "snake_case")]
pub enum JobStatus {
    Queued,
    Running,
    Succeeded,
    Failed,
    Cancelled,
}

/// A job is submitted to `/v1/{kind}-jobs`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema, sqlx::Type)]
#[serde(rename_all = "snake_case")]
#[sqlx(type_name = "text", rename_all = "snake_case")]
pub enum JobKind {
    Training,
    Distance,
    Parsimony,
    Sweep,
    Screener,
    Screening,
    Prediction,
    Comparison,
    Validation,
}

impl std::fmt::Display for JobKind {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}

impl std::fmt::Display for JobStatus {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}

impl JobStatus {
    pub fn has_ended(self) -> bool {
        !matches!(self, Self::Queued | Self::Running)
    }
}

#[derive(sqlx::FromRow)]
pub struct JobRecord {
    pub id: Uuid,
    pub kind: JobKind,
    pub input_id: Uuid,
    pub status: JobStatus,
    pub stage: String,
    pub fraction: f64,
    pub model_id: Option<Uuid>,
    pub error_code: Option<String>,
    pub error_detail: Option<String>,
    pub created_at: DateTime<Utc>,
    pub started_at: Option<DateTime<Utc>>,
    pub finished_at: Option<DateTime<Utc>>,
    pub webhook_status: Option<WebhookStatus>,
    pub webhook_attempts: i64,
    /// JSON.
    pub notices: String,
}

impl JobRecord {
    pub fn result_url(&self) -> Option<String> {
        (self.status == JobStatus::Succeeded).then(|| match self.model_id {
            Some(model) => format!("/v1/models/{model}"),
            None => format!("/v1/{}-jobs/{}/result", self.kind, self.id),
        })
    }
}

pub struct NewJob {
    pub kind: JobKind,
    pub input_id: Uuid,
    /// Ids of the resources that the job reads besides `input_id`.
    pub dependency_ids: Vec<Uuid>,
    pub webhook_url: Option<String>,
    /// Versioned JSON, which the store does not parse.
    pub request: String,
    /// JSON.
    pub notices: String,
    pub notice_lists: ResultDocument,
}

#[derive(sqlx::FromRow)]
pub struct ClaimedJob {
    pub id: Uuid,
    pub project_id: Project,
    pub input_id: Uuid,
    /// Number of attempts, including the current one.
    pub attempts: i64,
    pub request: String,
}

/// Name of the JSON document served at a job's `result_url`.
pub const RESULT_DOCUMENT: &str = "result";
/// Name of the TSV document with a job's notices and their lists. It is written at submission, and
/// replaced when the job succeeds.
pub const NOTICES_DOCUMENT: &str = "notices.tsv";

/// The output of a job that does not produce a model.
pub struct JobResults {
    pub documents: Vec<ResultDocument>,
    pub matrix: Option<NewInput>,
    pub records: Option<RecordBatch>,
}

/// A named part of a job's result.
pub struct ResultDocument {
    pub name: String,
    pub content: Vec<u8>,
}

impl ResultDocument {
    pub fn from_notices(notices: &[Notice]) -> Self {
        Self { name: NOTICES_DOCUMENT.into(), content: format_notices_tsv(notices).into() }
    }
}

impl Transaction {
    pub(super) async fn upsert_job_document(
        &mut self,
        job_id: Uuid,
        ResultDocument { name, content }: ResultDocument,
    ) -> Result<()> {
        check_content_size("result", content.len())?;
        let sql = "INSERT INTO job_results (job_id, name, content) VALUES ($1, $2, $3)
            ON CONFLICT (job_id, name) DO UPDATE SET content = excluded.content";
        self.query(sql).bind(job_id).bind(name).bind(content).execute().await.map(drop)
    }

    /// Returns false if the job has already ended.
    pub(super) async fn mark_job_succeeded(
        &mut self,
        job_id: Uuid,
        model_id: Option<Uuid>,
    ) -> Result<bool> {
        let sql = "UPDATE job_records
            SET status = 'succeeded', stage = 'done', fraction = 1, finished_at = $2, model_id = $3
            WHERE id = $1 AND status IN ('queued', 'running')";
        Ok(self.query(sql).bind(job_id).bind(Utc::now()).bind(model_id).execute().await? == 1)
    }
}

impl Store {
    pub async fn insert_job(&self, caller: &Caller, job: NewJob, max_queued: u32) -> Result<Uuid> {
        let id = Uuid::now_v7();
        let project = caller.project;
        let count_sql =
            "SELECT COUNT(*) FROM job_records WHERE status = 'queued' AND project_id = $1";
        let insert_job_sql =
            "INSERT INTO job_records (id, project_id, kind, input_id, created_at, notices,
                request, webhook_url, webhook_status, status, stage, fraction, attempts)
            VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, 'queued', 'waiting for a worker', 0, 0)";
        let insert_dependency_sql = "INSERT INTO job_needs (job_id, needed_id)
            SELECT $1, id FROM datasets WHERE id = $2
            UNION ALL SELECT $1, id FROM character_matrices WHERE id = $2
            UNION ALL SELECT $1, id FROM models WHERE id = $2";
        let webhook_status = job.webhook_url.as_ref().map(|_| WebhookStatus::Pending);
        let mut transaction = self.begin().await?;
        transaction.lock_project(project).await?;
        let (queued_count,) = transaction.query(count_sql).bind(project).fetch_one().await?;
        if queued_count >= i64::from(max_queued) {
            return Err(StoreError::QueueFull { queued_count });
        }
        let query = transaction.query(insert_job_sql).bind(id).bind(project).bind(job.kind);
        let query = query.bind(job.input_id).bind(Utc::now()).bind(job.notices).bind(job.request);
        query.bind(job.webhook_url).bind(webhook_status).execute().await?;
        transaction.upsert_job_document(id, job.notice_lists).await?;
        for dependency_id in job.dependency_ids.into_iter().chain([job.input_id]) {
            let query = transaction.query(insert_dependency_sql).bind(id).bind(dependency_id);
            if query.execute().await? == 0 {
                return Err(StoreError::DependencyDeleted { id: dependency_id });
            }
        }
        transaction.enqueue_job(id).await?;
        let kind = job.kind.to_string();
        transaction.commit_with_event(caller, AuditAction::JobPosted, id, &kind).await
    }

    pub async fn get_job(&self, project: Project, id: Uuid) -> Result<JobRecord> {
        let sql = concat!(
            "SELECT ",
            job_columns!(),
            " FROM job_records WHERE project_id = $1 AND id = $2"
        );
        self.query(sql).bind(project).bind(id).fetch_resource("job", id).await
    }

    /// Returns the job's stored request, or `None` once its input has been deleted.
    pub async fn find_job_request(&self, project: Project, id: Uuid) -> Result<Option<String>> {
        let sql = "SELECT request FROM job_records
            WHERE project_id = $1 AND id = $2 AND request <> ''";
        let row = self.query(sql).bind(project).bind(id).fetch_optional().await?;
        Ok(row.map(|(request,)| request))
    }

    pub async fn list_jobs(&self, project: Project, cursor: PageCursor) -> Result<Vec<JobRecord>> {
        let sql = concat!(
            "SELECT ",
            job_columns!(),
            " FROM job_records WHERE project_id = $1 AND id < $2 ORDER BY id DESC LIMIT $3"
        );
        self.query(sql).bind(project).bind_cursor(cursor).fetch_all().await
    }

    /// Not scoped to a project: the caller must have checked that `job_id` belongs to its project.
    pub async fn find_job_document(&self, job_id: Uuid, name: &str) -> Result<Option<Vec<u8>>> {
        let sql = "SELECT content FROM job_results WHERE job_id = $1 AND name = $2";
        let row = self.query(sql).bind(job_id).bind(name).fetch_optional().await?;
        Ok(row.map(|(content,)| content))
    }

    /// [`Self::find_job_document`] for a document that the job is known to have written.
    pub async fn get_job_document(&self, job_id: Uuid, name: &str) -> Result<Vec<u8>> {
        self.find_job_document(job_id, name).await?.ok_or(StoreError::ResultDeleted)
    }

    /// Has no effect if the job has ended.
    pub async fn cancel_job(&self, caller: &Caller, id: Uuid) -> Result<()> {
        let sql = "UPDATE job_records SET status = 'cancelled', finished_at = $3
            WHERE project_id = $1 AND id = $2 AND status IN ('queued', 'running')";
        let mut transaction = self.begin().await?;
        let query = transaction.query(sql).bind(caller.project).bind(id).bind(Utc::now());
        if query.execute().await? > 0 {
            transaction
                .insert_event(caller.project, caller, AuditAction::JobCancelled, id, "")
                .await?;
        }
        transaction.commit().await
    }

    /// `None` if the job has ended or was deleted. A job that is already `running` was abandoned by
    /// a crashed worker, and is claimed again.
    pub async fn claim_job(&self, id: Uuid) -> Result<Option<ClaimedJob>> {
        let sql = "UPDATE job_records SET status = 'running', stage = 'starting', fraction = 0,
                attempts = attempts + 1, started_at = $2
            WHERE id = $1 AND status IN ('queued', 'running')
            RETURNING id, project_id, input_id, attempts, request";
        self.query(sql).bind(id).bind(Utc::now()).fetch_optional().await
    }

    /// Returns false if the job is no longer running, or a later attempt has claimed it.
    pub async fn record_progress(
        &self,
        job: &ClaimedJob,
        stage: &str,
        fraction: f64,
    ) -> Result<bool> {
        let sql = "UPDATE job_records SET stage = $3, fraction = $4
            WHERE id = $1 AND attempts = $2 AND status = 'running'";
        let query = self.query(sql).bind(job.id).bind(job.attempts).bind(stage).bind(fraction);
        Ok(query.execute().await? == 1)
    }

    /// Requeues a job interrupted by shutdown. The attempt is not counted.
    pub async fn requeue_job(&self, job: &ClaimedJob) -> Result<()> {
        let sql = "UPDATE job_records
            SET status = 'queued', stage = 'waiting for a worker', fraction = 0, attempts = $2 - 1
            WHERE id = $1 AND attempts = $2 AND status = 'running'";
        self.query(sql).bind(job.id).bind(job.attempts).execute().await.map(drop)
    }

    /// Returns false if the job is still active because another attempt has claimed it.
    pub async fn fail_job(&self, job: &ClaimedJob, code: &str, detail: &str) -> Result<bool> {
        let mark_failed_sql = "UPDATE job_records
            SET status = 'failed', finished_at = $3, error_code = $4, error_detail = $5
            WHERE id = $1 AND attempts = $2 AND status = 'running'";
        let select_active_sql =
            "SELECT id FROM job_records WHERE id = $1 AND status IN ('queued', 'running')";
        // `detail` may contain user input, and Postgres text cannot contain NUL.
        let detail = detail.replace('\0', "\u{fffd}");
        let query = self.query(mark_failed_sql).bind(job.id).bind(job.attempts).bind(Utc::now());
        query.bind(code).bind(detail).execute().await?;
        Ok(self.query(select_active_sql).bind(job.id).fetch_optional::<(Uuid,)>().await?.is_none())
    }

    /// Creation time of the oldest queued job across all projects.
    pub async fn get_oldest_queued_time(&self) -> Result<Option<DateTime<Utc>>> {
        let sql = "SELECT created_at FROM job_records WHERE status = 'queued' ORDER BY id LIMIT 1";
        Ok(self.query(sql).fetch_optional().await?.map(|(created_at,)| created_at))
    }

    /// Stores the results, unless the job has already ended.
    pub async fn finish_with_results(&self, job: &ClaimedJob, results: JobResults) -> Result<()> {
        let JobResults { documents, matrix, records } = results;
        let mut transaction = self.begin().await?;
        if transaction.mark_job_succeeded(job.id, None).await? {
            for document in documents {
                transaction.upsert_job_document(job.id, document).await?;
            }
            transaction.insert_records(records.as_slice()).await?;
            if let Some(matrix) = matrix {
                transaction.insert_input(job.project_id, &matrix).await?;
            }
        }
        transaction.commit().await
    }
}
