//! Reference trees and character matrices, each stored as serialised content and a JSON summary.

use chrono::{DateTime, SubsecRound, Utc};
use indexmap::IndexMap;
use phylocast_core::Notice;
use phylocast_core::dataset::ReferenceTree;
use phylocast_core::parsimony::matrix::CharacterMatrix;
use phylocast_core::storage::Stored;
use serde::de::DeserializeOwned;
use serde::{Serialize, Serializer};
use serde_json::value::RawValue;
use sqlx::AssertSqlSafe;
use uuid::Uuid;

use super::events::AuditAction;
use super::{PageCursor, Result, Store, StoreError, Transaction, check_content_size};
use crate::access::{Caller, Project};
use crate::blocking;

pub trait StoredInput: Stored + Send + 'static {
    const TABLE: &str;
}

impl StoredInput for ReferenceTree {
    const TABLE: &str = "trees";
}

impl StoredInput for CharacterMatrix {
    const TABLE: &str = "character_matrices";
}

/// The summary of a data set, tree or matrix, with the fields that it was stored with. It is never
/// parsed into an API type, so a change to one cannot make old rows unreadable.
#[derive(Serialize, sqlx::FromRow)]
pub struct SummaryRecord {
    pub id: Uuid,
    created_at: DateTime<Utc>,
    #[serde(flatten)]
    #[sqlx(try_from = "String")]
    summary: JsonFields,
}

/// The field of a stored summary that has the list of each notice. It is omitted from responses.
const NOTICE_ITEMS_FIELD: &str = "notice_items";

struct JsonFields(IndexMap<String, Box<RawValue>>);

impl Serialize for JsonFields {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().filter(|(name, _)| *name != NOTICE_ITEMS_FIELD))
    }
}

impl TryFrom<String> for JsonFields {
    type Error = serde_json::Error;

    fn try_from(json: String) -> serde_json::Result<Self> {
        serde_json::from_str(&json).map(Self)
    }
}

impl SummaryRecord {
    /// The SHA-256 of the uploaded file, if the summary has one.
    pub fn get_file_hash(&self) -> Result<Option<String>> {
        self.parse_field("hash")
    }

    /// The summary's notices, with the lists that were stored beside them.
    pub fn parse_notices(&self) -> Result<Vec<Notice>> {
        let mut notices: Vec<Notice> = self.parse_field("notices")?;
        let item_lists: Vec<Vec<String>> = self.parse_field(NOTICE_ITEMS_FIELD)?;
        notices.iter_mut().zip(item_lists).for_each(|(notice, items)| notice.items = items);
        Ok(notices)
    }

    fn parse_field<T: DeserializeOwned + Default>(&self, name: &str) -> Result<T> {
        let value = self.summary.0.get(name).map(|json| serde_json::from_str(json.get()));
        Ok(value.transpose()?.unwrap_or_default())
    }
}

/// A serialised input, ready to be inserted separately or in a job's transaction.
pub struct NewInput {
    pub id: Uuid,
    table: &'static str,
    resource_type: &'static str,
    created_at: DateTime<Utc>,
    summary: String,
    content: Vec<u8>,
}

impl NewInput {
    /// `summary` must serialise to a JSON object.
    pub fn new<T: StoredInput>(input: &T, summary: &impl Serialize) -> Result<Self> {
        let content = input.to_bytes();
        check_content_size(T::NAME, content.len())?;
        Ok(Self {
            id: Uuid::now_v7(),
            table: T::TABLE,
            resource_type: T::NAME,
            created_at: Utc::now().trunc_subsecs(6),
            summary: serde_json::to_string(summary)?,
            content,
        })
    }
}

impl Transaction {
    pub(super) async fn insert_input(&mut self, project: Project, input: &NewInput) -> Result<()> {
        let columns = ["id", "project_id", "created_at", "summary", "content"];
        let query = self.build_insert(input.table, &columns, 1).bind(input.id).bind(project);
        let query = query.bind(input.created_at).bind(&input.summary).bind(&input.content);
        query.execute().await.map(drop)
    }
}

fn build_select_sql(
    columns: &'static str,
    table: &'static str,
    condition: &'static str,
) -> AssertSqlSafe<String> {
    AssertSqlSafe(format!("SELECT {columns} FROM {table} WHERE project_id = $1 AND {condition}"))
}

const SUMMARY_COLUMNS: &str = "id, created_at, summary";

impl Store {
    pub async fn insert_input(&self, caller: &Caller, input: NewInput) -> Result<Uuid> {
        let mut transaction = self.begin().await?;
        transaction.insert_input(caller.project, &input).await?;
        transaction
            .commit_with_event(caller, AuditAction::DataUploaded, input.id, input.resource_type)
            .await
    }

    pub async fn list_inputs<T: StoredInput>(
        &self,
        project: Project,
        cursor: PageCursor,
    ) -> Result<Vec<SummaryRecord>> {
        let sql = build_select_sql(SUMMARY_COLUMNS, T::TABLE, "id < $2 ORDER BY id DESC LIMIT $3");
        self.query(sql).bind(project).bind_cursor(cursor).fetch_all().await
    }

    pub async fn get_input_record<T: StoredInput>(
        &self,
        project: Project,
        id: Uuid,
    ) -> Result<SummaryRecord> {
        self.get_summary(T::TABLE, T::NAME, project, id).await
    }

    pub async fn load_input<T: StoredInput>(&self, project: Project, id: Uuid) -> Result<T> {
        self.load_content(T::TABLE, project, id).await
    }

    pub(super) async fn get_summary(
        &self,
        table: &'static str,
        resource_type: &'static str,
        project: Project,
        id: Uuid,
    ) -> Result<SummaryRecord> {
        let sql = build_select_sql(SUMMARY_COLUMNS, table, "id = $2");
        self.query(sql).bind(project).bind(id).fetch_resource(resource_type, id).await
    }

    pub(super) async fn load_content<T: Stored + Send + 'static>(
        &self,
        table: &'static str,
        project: Project,
        id: Uuid,
    ) -> Result<T> {
        let query = self.query(build_select_sql("content", table, "id = $2"));
        let (content,): (Vec<u8>,) =
            query.bind(project).bind(id).fetch_resource(T::NAME, id).await?;
        blocking::run_task(move || T::from_bytes(&content)).await?.map_err(StoreError::internal)
    }
}
