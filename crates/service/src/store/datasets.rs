use chrono::{DateTime, Utc};
use phylocast_core::dataset::Dataset;
use phylocast_core::storage::Stored;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;

use super::events::AuditAction;
use super::inputs::SummaryRecord;
use super::{PageCursor, Result, Store, check_content_size};
use crate::access::{Caller, Project};
use crate::blocking;

#[derive(Serialize, Deserialize, ToSchema, sqlx::FromRow)]
pub struct DatasetListing {
    pub id: Uuid,
    pub created_at: DateTime<Utc>,
    pub n_samples: i64,
    pub n_features: i64,
}

impl Store {
    pub async fn insert_dataset(&self, caller: &Caller, dataset: Dataset) -> Result<Uuid> {
        let (content, summary) =
            blocking::run_task(move || (dataset.to_bytes(), dataset.summarize())).await?;
        check_content_size("data set", content.len())?;
        let id = Uuid::now_v7();
        let sql = "INSERT INTO datasets
            (id, project_id, created_at, n_samples, n_features, summary, content)
            VALUES ($1, $2, $3, $4, $5, $6, $7)";
        let mut transaction = self.begin().await?;
        let query = transaction.query(sql).bind(id).bind(caller.project).bind(Utc::now());
        let query = query.bind(summary.n_samples as i64).bind(summary.n_features as i64);
        query.bind(serde_json::to_string(&summary)?).bind(content).execute().await?;
        transaction.commit_with_event(caller, AuditAction::DataUploaded, id, "data set").await
    }

    pub async fn list_datasets(
        &self,
        project: Project,
        cursor: PageCursor,
    ) -> Result<Vec<DatasetListing>> {
        let sql = "SELECT id, created_at, n_samples, n_features FROM datasets
            WHERE project_id = $1 AND id < $2 ORDER BY id DESC LIMIT $3";
        self.query(sql).bind(project).bind_cursor(cursor).fetch_all().await
    }

    pub async fn get_dataset_record(&self, project: Project, id: Uuid) -> Result<SummaryRecord> {
        self.get_summary("datasets", "data set", project, id).await
    }

    pub async fn load_dataset(&self, project: Project, id: Uuid) -> Result<Dataset> {
        self.load_content("datasets", project, id).await
    }
}
