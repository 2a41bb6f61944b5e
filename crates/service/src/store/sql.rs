//! Queries and transactions that run on either database.
//!
//! Dispatch on the database happens here, behind boxed futures, so that the rest of the store is
//! compiled once and has small futures.

use std::fmt::Display;
use std::pin::Pin;

use sqlx::postgres::PgRow;
use sqlx::sqlite::SqliteRow;
use sqlx::{
    AssertSqlSafe, Database, Encode, Executor, FromRow, Pool, Postgres, SqlSafeStr, Sqlite, Type,
};

use super::{PageCursor, Result, Store, StoreError};

type BoxFuture<'a, T> = Pin<Box<dyn Future<Output = T> + Send + 'a>>;

/// Rolls back when dropped.
///
/// The first statement must be a write: SQLite waits for the write lock only then.
pub(super) enum Transaction {
    Postgres(sqlx::Transaction<'static, Postgres>),
    Sqlite(sqlx::Transaction<'static, Sqlite>),
}

impl Store {
    /// A query outside any transaction.
    pub(super) fn query(&self, sql: impl SqlSafeStr) -> Query<'_> {
        match self {
            Self::Postgres(pool) => Query::Postgres(Target::Pool(pool), sqlx::query(sql)),
            Self::Sqlite(pool) => Query::Sqlite(Target::Pool(pool), sqlx::query(sql)),
        }
    }

    pub(super) fn begin(&self) -> BoxFuture<'_, Result<Transaction>> {
        Box::pin(async move {
            Ok(match self {
                Self::Postgres(pool) => Transaction::Postgres(pool.begin().await?),
                Self::Sqlite(pool) => Transaction::Sqlite(pool.begin().await?),
            })
        })
    }
}

impl Transaction {
    pub fn query(&mut self, sql: impl SqlSafeStr) -> Query<'_> {
        match self {
            Self::Postgres(inner) => {
                Query::Postgres(Target::Connection(&mut **inner), sqlx::query(sql))
            }
            Self::Sqlite(inner) => {
                Query::Sqlite(Target::Connection(&mut **inner), sqlx::query(sql))
            }
        }
    }

    /// A multi-row `INSERT`. Bind one value per column, row by row.
    pub fn build_insert(
        &mut self,
        table: &'static str,
        columns: &[&'static str],
        row_count: usize,
    ) -> Query<'_> {
        let mut sql = format!("INSERT INTO {table} ({}) VALUES (", columns.join(", "));
        for index in 0..row_count * columns.len() {
            if index > 0 {
                sql += if index % columns.len() == 0 { "), (" } else { ", " };
            }
            match self {
                Self::Postgres(_) => sql.extend(["$", &(index + 1).to_string()]),
                // SQLite finds each `$N` by a linear search, which is quadratic in total.
                Self::Sqlite(_) => sql.push('?'),
            }
        }
        // Caching a prepared statement for every row count would evict all other statements.
        self.query(AssertSqlSafe(sql + ")")).persistent(row_count == 1)
    }

    pub fn commit(self) -> BoxFuture<'static, Result<()>> {
        Box::pin(async move {
            Ok(match self {
                Self::Postgres(inner) => inner.commit().await,
                Self::Sqlite(inner) => inner.commit().await,
            }?)
        })
    }
}

/// A statement, its parameters and where it runs.
#[must_use]
pub(super) enum Query<'a> {
    Postgres(Target<'a, Postgres>, Statement<Postgres>),
    Sqlite(Target<'a, Sqlite>, Statement<Sqlite>),
}

type Statement<D> = sqlx::query::Query<'static, D, <D as Database>::Arguments>;

pub(super) enum Target<'a, D: Database> {
    Pool(&'a Pool<D>),
    Connection(&'a mut D::Connection),
}

/// A type that can be decoded from a row of either database.
pub(super) trait Row: for<'r> FromRow<'r, PgRow> + for<'r> FromRow<'r, SqliteRow> {}

impl<T: for<'r> FromRow<'r, PgRow> + for<'r> FromRow<'r, SqliteRow>> Row for T {}

enum Rows {
    Postgres(Vec<PgRow>),
    Sqlite(Vec<SqliteRow>),
}

/// Calls an [`Executor`] method on a [`Target`].
macro_rules! run_on {
    ($target:expr, $method:ident($statement:expr)) => {
        match $target {
            Target::Pool(pool) => pool.$method($statement),
            Target::Connection(connection) => connection.$method($statement),
        }
    };
}

impl<'a> Query<'a> {
    pub fn bind<'v, T>(self, value: T) -> Self
    where
        T: Encode<'v, Postgres> + Type<Postgres> + Encode<'v, Sqlite> + Type<Sqlite>,
    {
        match self {
            Self::Postgres(target, statement) => Self::Postgres(target, statement.bind(value)),
            Self::Sqlite(target, statement) => Self::Sqlite(target, statement.bind(value)),
        }
    }

    /// Binds two parameters: `cursor.before`, then `cursor.limit`.
    pub fn bind_cursor(self, cursor: PageCursor) -> Self {
        self.bind(cursor.before).bind(cursor.limit)
    }

    fn persistent(self, is_cached: bool) -> Self {
        match self {
            Self::Postgres(target, inner) => Self::Postgres(target, inner.persistent(is_cached)),
            Self::Sqlite(target, inner) => Self::Sqlite(target, inner.persistent(is_cached)),
        }
    }

    /// Returns the number of affected rows.
    pub fn execute(self) -> BoxFuture<'a, Result<u64>> {
        Box::pin(async move {
            Ok(match self {
                Self::Postgres(target, statement) => {
                    run_on!(target, execute(statement)).await?.rows_affected()
                }
                Self::Sqlite(target, statement) => {
                    run_on!(target, execute(statement)).await?.rows_affected()
                }
            })
        })
    }

    /// Runs the statement to completion, so that a write with `RETURNING` commits before this
    /// returns.
    fn fetch_rows(self) -> BoxFuture<'a, Result<Rows>> {
        Box::pin(async move {
            Ok(match self {
                Self::Postgres(target, statement) => {
                    Rows::Postgres(run_on!(target, fetch_all(statement)).await?)
                }
                Self::Sqlite(target, statement) => {
                    Rows::Sqlite(run_on!(target, fetch_all(statement)).await?)
                }
            })
        })
    }

    pub async fn fetch_all<T: Row>(self) -> Result<Vec<T>> {
        let decoded: sqlx::Result<_> = match self.fetch_rows().await? {
            Rows::Postgres(rows) => rows.iter().map(T::from_row).collect(),
            Rows::Sqlite(rows) => rows.iter().map(T::from_row).collect(),
        };
        Ok(decoded?)
    }

    /// For a statement that returns at most one row.
    pub async fn fetch_optional<T: Row>(self) -> Result<Option<T>> {
        let decoded = match self.fetch_rows().await? {
            Rows::Postgres(rows) => rows.first().map(T::from_row),
            Rows::Sqlite(rows) => rows.first().map(T::from_row),
        };
        Ok(decoded.transpose()?)
    }

    /// For a statement that always returns one row.
    pub async fn fetch_one<T: Row>(self) -> Result<T> {
        Ok(self.fetch_optional().await?.ok_or(sqlx::Error::RowNotFound)?)
    }

    /// Returns the row, or [`StoreError::NotFound`] with `resource_type` and `id`.
    pub async fn fetch_resource<T: Row>(
        self,
        resource_type: &'static str,
        id: impl Display,
    ) -> Result<T> {
        self.fetch_optional().await?.ok_or_else(|| StoreError::not_found(resource_type, id))
    }
}
