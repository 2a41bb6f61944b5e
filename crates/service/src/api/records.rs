//! Search and export of prediction records.

use axum::Json;
use axum::http::HeaderMap;
use axum::response::Response;
use chrono::{DateTime, Utc};
use phylocast_core::model::Prediction;
use phylocast_core::model::tabular::Column;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::runtime::Handle;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;
use uuid::Uuid;

use super::extract::Query;
use super::paging::{Page, PageQuery};
use super::tabular::OutputFormat;
use super::{Routes, State};
use crate::access::{Actor, Project};
use crate::problem::{Problem, Result};
use crate::store::records::{RecordFilter, RecordRow};
use crate::store::{PageCursor, Store};

const ROWS_PER_QUERY: i64 = 2000;
/// The export columns that precede the prediction's columns.
const RECORD_FIELDS: [&str; 9] = [
    "id",
    "created_at",
    "key_id",
    "key_name",
    "request_id",
    "model_id",
    "model_name",
    "model_version",
    "input_hash",
];

pub fn build_routes() -> Routes {
    Routes::new().routes(routes!(list_records)).routes(routes!(export_records))
}

#[derive(Serialize, ToSchema)]
struct PredictionRecord {
    id: Uuid,
    created_at: DateTime<Utc>,
    #[serde(flatten)]
    actor: Actor,
    model_id: Uuid,
    model_name: String,
    model_version: i64,
    /// A SHA-256 of the sample's abundances and covariates, whatever their format and order.
    input_hash: String,
    #[serde(flatten)]
    #[schema(value_type = Prediction)]
    result: Value,
}

impl TryFrom<RecordRow> for PredictionRecord {
    type Error = Problem;

    fn try_from(row: RecordRow) -> Result<Self> {
        let result = serde_json::from_str(&row.result).map_err(Problem::internal)?;
        let RecordRow {
            id,
            created_at,
            actor,
            model_id,
            model_name,
            model_version,
            input_hash,
            ..
        } = row;
        Ok(Self { id, created_at, actor, model_id, model_name, model_version, input_hash, result })
    }
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct RecordQuery {
    /// Matched exactly.
    sample_id: Option<String>,
    from: Option<DateTime<Utc>>,
    /// Exclusive upper bound.
    until: Option<DateTime<Utc>>,
    /// Default 50.
    #[param(minimum = 1, maximum = 1000)]
    limit: Option<usize>,
    /// The `next` value of the previous page.
    after: Option<Uuid>,
}

/// Search prediction records
#[utoipa::path(get, path = "/v1/prediction-records", params(RecordQuery),
    security(("key" = ["admin"])), responses((status = 200, body = Page<PredictionRecord>)))]
async fn list_records(
    project: Project,
    app: State,
    Query(RecordQuery { sample_id, from, until, limit, after }): Query<RecordQuery>,
) -> Result<Json<Page<PredictionRecord>>> {
    let filter = RecordFilter { sample_id, from, until };
    let paging = PageQuery { limit, after };
    let rows = app.store.list_records(project, &filter, paging.to_cursor()?).await?;
    let records = rows.into_iter().map(PredictionRecord::try_from).collect::<Result<_>>()?;
    Ok(paging.build_page(records, |record| record.id))
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct ExportQuery {
    sample_id: Option<String>,
    from: Option<DateTime<Utc>>,
    /// Exclusive upper bound.
    until: Option<DateTime<Utc>>,
    #[param(inline)]
    format: Option<OutputFormat>,
}

/// Export prediction records as one file, newest first
#[utoipa::path(get, path = "/v1/prediction-records/export", params(ExportQuery),
    security(("key" = ["admin"])), responses((status = 200, content(
        (Vec<PredictionRecord> = "application/json"), (String = "text/csv"),
        (String = "text/tab-separated-values")))))]
async fn export_records(
    project: Project,
    app: State,
    headers: HeaderMap,
    Query(ExportQuery { sample_id, from, until, format }): Query<ExportQuery>,
) -> Response {
    let columns =
        RECORD_FIELDS.into_iter().map(Column::from_field).chain(Column::list_for_prediction(None));
    let store = app.store.clone();
    let filter = RecordFilter { sample_id, from, until };
    let format = format.unwrap_or_else(|| OutputFormat::from_accept_header(&headers));
    format.stream_rows("prediction-records", columns.collect(), move || {
        iter_records(store, project, filter)
    })
}

/// Fetches pages lazily with blocking calls, so that only one page is in memory at a time.
fn iter_records(
    store: Store,
    project: Project,
    filter: RecordFilter,
) -> impl Iterator<Item = Result<Value>> {
    let mut before = Some(Uuid::max());
    let next_page = move || {
        let cursor = PageCursor { before: before.take()?, limit: ROWS_PER_QUERY };
        Some(match Handle::current().block_on(store.list_records(project, &filter, cursor)) {
            Ok(rows) => {
                before = rows.last().map(|row| row.id);
                rows.into_iter().map(|row| Ok(json!(PredictionRecord::try_from(row)?))).collect()
            }
            Err(error) => vec![Err(error.into())],
        })
    };
    std::iter::from_fn(next_page).flatten()
}
