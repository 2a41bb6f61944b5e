//! Models, their names and their reports.

use std::fmt;

use chrono::{DateTime, Utc};
use phylocast_core::error::quote_text;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;

use super::events::AuditAction;
use super::jobs::{ClaimedJob, ResultDocument};
use super::{PageCursor, Result, Store, StoreError, Transaction, check_content_size};
use crate::access::{Caller, Project};

macro_rules! select_models {
    ($condition:literal) => {
        concat!(
            "SELECT id, name, version, version = promoted_version AS promoted, kind, job_id,
                input_id, created_at
            FROM models JOIN model_names USING (project_id, name) WHERE project_id = $1 AND ",
            $condition
        )
    };
}

#[derive(Serialize, Deserialize, ToSchema, sqlx::FromRow)]
#[schema(as = ModelListing)]
pub struct ModelRecord {
    pub id: Uuid,
    pub name: String,
    pub version: i64,
    /// Whether the unversioned name resolves to this version.
    pub promoted: bool,
    pub kind: ModelKind,
    /// Null for an imported model.
    pub job_id: Option<Uuid>,
    /// Id of the training data. Null for an imported model.
    pub input_id: Option<Uuid>,
    pub created_at: DateTime<Utc>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema, sqlx::Type)]
#[serde(rename_all = "snake_case")]
#[sqlx(type_name = "text", rename_all = "snake_case")]
pub enum ModelKind {
    /// Predicts an outcome from a microbiome sample.
    Outcome,
    /// Classifies the characters of a matrix.
    Screener,
}

impl ModelRecord {
    pub fn versioned_name(&self) -> String {
        format!("{}@{}", self.name, self.version)
    }

    pub fn ensure_kind(&self, kind: ModelKind) -> Result<()> {
        (self.kind == kind).then_some(()).ok_or(StoreError::WrongModelKind { actual: self.kind })
    }
}

pub struct NewModel {
    pub name: String,
    pub kind: ModelKind,
    /// JSON.
    pub description: String,
    /// JSON.
    pub report: String,
    pub content: Vec<u8>,
}

/// An id, `name@3`, or an unversioned name.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum ModelReference {
    Id(Uuid),
    Name(String, Option<i64>),
}

impl ModelReference {
    pub fn parse(text: &str) -> Result<Self> {
        let reference = match (text.parse(), text.split_once('@')) {
            (Ok(id), _) => return Ok(Self::Id(id)),
            (_, None) => Some((text, None)),
            (_, Some((name, version))) => version.parse().ok().map(|number| (name, Some(number))),
        };
        let reference = reference.filter(|(name, _)| validate_name(name).is_ok());
        let (name, version) =
            reference.ok_or_else(|| StoreError::not_found("model", quote_text(text)))?;
        Ok(Self::Name(name.into(), version))
    }
}

impl fmt::Display for ModelReference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Id(id) => write!(f, "{id}"),
            Self::Name(name, Some(version)) => write!(f, "{name}@{version}"),
            Self::Name(name, None) => write!(f, "promoted under the name {name}"),
        }
    }
}

/// A name must be URL-safe without encoding, and must not parse as a UUID.
pub fn validate_name(name: &str) -> Result<()> {
    let is_url_safe = name.starts_with(|c: char| c.is_ascii_alphanumeric())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c));
    match is_url_safe && name.len() <= 100 && name.parse::<Uuid>().is_err() {
        true => Ok(()),
        false => Err(StoreError::InvalidName { name: name.into() }),
    }
}

/// A unique name for a model whose training request has no `name`.
pub fn generate_model_name() -> String {
    format!("model-{}", Uuid::now_v7().simple())
}

pub(super) fn is_generated_name(name: &str) -> bool {
    name.strip_prefix("model-").is_some_and(|suffix| suffix.parse::<Uuid>().is_ok())
}

/// The new version is promoted only if the name has no other models, so predictions for existing
/// clients do not change.
const INCREMENT_VERSION: &str = "INSERT INTO model_names AS n
        (project_id, name, last_version, promoted_version) VALUES ($1, $2, 1, 1)
    ON CONFLICT (project_id, name) DO UPDATE SET
        last_version = n.last_version + 1,
        promoted_version = CASE
            WHEN n.promoted_version = 0 THEN n.last_version + 1 ELSE n.promoted_version END
    RETURNING last_version";
const INSERT_MODEL: &str = "INSERT INTO models
    (id, project_id, name, version, kind, job_id, input_id, created_at, description, content)
    VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)";

impl Transaction {
    /// Stores `model` as the next version of its name, and returns `name@version`.
    async fn insert_model_version(
        &mut self,
        project: Project,
        id: Uuid,
        model: NewModel,
        job: Option<&ClaimedJob>,
    ) -> Result<String> {
        check_content_size("model", model.content.len() + model.description.len())?;
        check_content_size("report", model.report.len())?;
        let query = self.query(INCREMENT_VERSION).bind(project).bind(&model.name);
        let (version,): (i64,) = query.fetch_one().await?;
        let (job_id, input_id) = job.map(|job| (job.id, job.input_id)).unzip();
        let query = self.query(INSERT_MODEL).bind(id).bind(project).bind(&model.name);
        let query = query.bind(version).bind(model.kind).bind(job_id).bind(input_id);
        query.bind(Utc::now()).bind(model.description).bind(model.content).execute().await?;
        let query = self.query("INSERT INTO reports (model_id, content) VALUES ($1, $2)");
        query.bind(id).bind(model.report).execute().await?;
        Ok(format!("{}@{version}", model.name))
    }
}

impl Store {
    /// Stores the model and its notices, unless the job has already ended.
    pub async fn finish_with_model(
        &self,
        job: &ClaimedJob,
        model: NewModel,
        notices: ResultDocument,
    ) -> Result<()> {
        let id = Uuid::now_v7();
        let mut transaction = self.begin().await?;
        if transaction.mark_job_succeeded(job.id, Some(id)).await? {
            transaction.insert_model_version(job.project_id, id, model, Some(job)).await?;
            transaction.upsert_job_document(job.id, notices).await?;
        }
        transaction.commit().await
    }

    pub async fn import_model(&self, caller: &Caller, model: NewModel) -> Result<Uuid> {
        let id = Uuid::now_v7();
        let mut transaction = self.begin().await?;
        let versioned_name =
            transaction.insert_model_version(caller.project, id, model, None).await?;
        transaction.commit_with_event(caller, AuditAction::ModelImported, id, &versioned_name).await
    }

    /// Commits the audit event before returning the model.
    pub async fn export_model(&self, caller: &Caller, record: &ModelRecord) -> Result<NewModel> {
        let model = NewModel {
            name: record.name.clone(),
            kind: record.kind,
            description: self.get_model_description(caller.project, record.id).await?,
            report: self.get_report(caller.project, record.id).await?,
            content: self.get_model_content(caller.project, record.id).await?,
        };
        let versioned_name = record.versioned_name();
        let transaction = self.begin().await?;
        transaction
            .commit_with_event(caller, AuditAction::ModelExported, record.id, &versioned_name)
            .await?;
        Ok(model)
    }

    pub async fn list_models(
        &self,
        project: Project,
        cursor: PageCursor,
    ) -> Result<Vec<ModelRecord>> {
        let sql = select_models!("id < $2 ORDER BY id DESC LIMIT $3");
        self.query(sql).bind(project).bind_cursor(cursor).fetch_all().await
    }

    pub async fn get_model(
        &self,
        project: Project,
        reference: &ModelReference,
    ) -> Result<ModelRecord> {
        let query = match reference {
            ModelReference::Id(id) => self.query(select_models!("id = $2")).bind(project).bind(id),
            ModelReference::Name(name, version) => {
                let sql = select_models!("name = $2 AND version = COALESCE($3, promoted_version)");
                self.query(sql).bind(project).bind(name).bind(version)
            }
        };
        query.fetch_resource("model", reference).await
    }

    pub async fn get_model_content(&self, project: Project, id: Uuid) -> Result<Vec<u8>> {
        let sql = "SELECT content FROM models WHERE project_id = $1 AND id = $2";
        let (content,) = self.query(sql).bind(project).bind(id).fetch_resource("model", id).await?;
        Ok(content)
    }

    /// Returns the description as JSON.
    pub async fn get_model_description(&self, project: Project, id: Uuid) -> Result<String> {
        let sql = "SELECT description FROM models WHERE project_id = $1 AND id = $2";
        let (description,) =
            self.query(sql).bind(project).bind(id).fetch_resource("model", id).await?;
        Ok(description)
    }

    /// Returns the report as JSON.
    pub async fn get_report(&self, project: Project, id: Uuid) -> Result<String> {
        let sql = "SELECT reports.content FROM reports JOIN models ON id = model_id
            WHERE project_id = $1 AND id = $2";
        let (report,) = self.query(sql).bind(project).bind(id).fetch_resource("model", id).await?;
        Ok(report)
    }
}
