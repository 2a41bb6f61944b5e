//! Keyset pagination, newest first.

use axum::Json;
use phylocast_core::error::ensure_in_range;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use uuid::Uuid;

use crate::problem::Result;
use crate::store::PageCursor;

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct PageQuery {
    /// Default 50.
    #[param(minimum = 1, maximum = 1000)]
    pub limit: Option<usize>,
    /// The `next` value of the previous page.
    pub after: Option<Uuid>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Page<T> {
    pub items: Vec<T>,
    /// Pass as `after` to get the next page; null on the last page.
    pub next: Option<Uuid>,
}

impl PageQuery {
    fn limit(&self) -> usize {
        self.limit.unwrap_or(50)
    }

    /// Requests `limit + 1` rows to detect whether another page follows.
    pub fn to_cursor(&self) -> Result<PageCursor> {
        ensure_in_range("limit", self.limit(), 1..=1000)?;
        Ok(PageCursor { before: self.after.unwrap_or(Uuid::max()), limit: self.limit() as i64 + 1 })
    }

    pub fn build_page<T>(&self, mut items: Vec<T>, get_id: impl Fn(&T) -> Uuid) -> Json<Page<T>> {
        let has_more = items.len() > self.limit();
        items.truncate(self.limit());
        Json(Page { next: items.last().filter(|_| has_more).map(get_id), items })
    }
}
