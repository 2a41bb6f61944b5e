//! All SQL. Each query is written once, and runs on Postgres or SQLite.

pub mod datasets;
mod deletion;
mod error;
pub mod events;
pub mod inputs;
pub mod jobs;
pub mod keys;
mod maintenance;
pub mod models;
pub mod projects;
mod promotion;
pub mod queue;
pub mod records;
mod sql;
pub mod webhooks;

use std::net::IpAddr;
use std::path::Path;
use std::time::Duration;

use sqlx::postgres::{PgConnectOptions, PgPoolOptions, PgSslMode};
use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode, SqliteSynchronous};
use sqlx::{Connection, PgConnection, PgPool, SqlitePool};
use uuid::Uuid;

use self::error::Result;
pub use self::error::StoreError;
use self::sql::Transaction;
use crate::access::Project;

/// Both databases limit a row to about 1 GB.
const MAX_CONTENT_BYTES: usize = 900_000_000;
/// An arbitrary advisory lock id that no other application on the database should use.
const MIGRATION_LOCK_ID: i64 = 0x7068_796c_6f63;

#[derive(Clone)]
pub enum Store {
    Postgres(PgPool),
    Sqlite(SqlitePool),
}

/// Keyset pagination: up to `limit` rows with ids below `before`, newest first.
#[derive(Clone, Copy)]
pub struct PageCursor {
    pub before: Uuid,
    pub limit: i64,
}

impl Store {
    /// Connects and migrates.
    pub async fn open(database_url: Option<&str>, data_dir: &Path) -> anyhow::Result<Self> {
        let store = match database_url {
            Some(url) => Self::open_postgres(url).await?,
            None => Self::open_sqlite(data_dir).await?,
        };
        store.ensure_default_project().await?;
        Ok(store)
    }

    async fn open_postgres(url: &str) -> anyhow::Result<Self> {
        let is_postgres = url.starts_with("postgres://") || url.starts_with("postgresql://");
        anyhow::ensure!(
            is_postgres,
            "--database-url must start with postgres://; unset it to use SQLite"
        );
        if is_remote_and_unverified(&url.parse()?) {
            tracing::warn!(
                "the Postgres server's certificate is not verified; add `sslmode=verify-full` to \
                 DATABASE_URL"
            );
        }
        // The queue's migrations create their schema before taking their own lock.
        let mut lock = PgConnection::connect(url).await?;
        sqlx::query("SELECT pg_advisory_lock($1)")
            .bind(MIGRATION_LOCK_ID)
            .execute(&mut lock)
            .await?;
        let options = PgPoolOptions::new().max_connections(16).after_connect(|connection, _| {
            // A process that hangs inside a transaction must not hold its locks indefinitely.
            let sql = "SET idle_in_transaction_session_timeout = '60s'";
            Box::pin(async move { sqlx::query(sql).execute(connection).await.map(drop) })
        });
        let pool = options.acquire_timeout(Duration::from_secs(10)).connect(url).await?;
        apalis_postgres::PostgresStorage::setup(&pool).await?;
        sqlx::migrate!("migrations/postgres").run(&pool).await?;
        lock.close().await?;
        Ok(Self::Postgres(pool))
    }

    async fn open_sqlite(data_dir: &Path) -> anyhow::Result<Self> {
        create_private_directory(data_dir)?;
        // SQLite migrations take no lock. This file lock is released when the function returns.
        let lock = std::fs::File::create(data_dir.join("migrations.lock"))?;
        lock.lock()?;
        let options = SqliteConnectOptions::new()
            .filename(data_dir.join("phylocast.sqlite"))
            .create_if_missing(true)
            .journal_mode(SqliteJournalMode::Wal)
            .synchronous(SqliteSynchronous::Full)
            .pragma("secure_delete", "ON")
            .busy_timeout(Duration::from_secs(60));
        let pool = SqlitePool::connect_with(options).await?;
        // The queue's `setup` would disable `synchronous` and share this crate's migration table.
        let mut queue_migrator = apalis_sqlite::SqliteStorage::migrations();
        queue_migrator.dangerous_set_table_name("_apalis_migrations");
        queue_migrator.run(&pool).await?;
        sqlx::migrate!("migrations/sqlite").run(&pool).await?;
        Ok(Self::Sqlite(pool))
    }

    pub async fn get_cache_epoch(&self) -> Result<i64> {
        self.query("SELECT epoch FROM cache_epoch").fetch_one().await.map(|(epoch,)| epoch)
    }
}

impl Transaction {
    /// Invalidates every process's cached keys, settings and model names.
    async fn increment_cache_epoch(&mut self) -> Result<()> {
        self.query("UPDATE cache_epoch SET epoch = epoch + 1").execute().await.map(drop)
    }

    /// Locks the project's row to serialise its job submissions, promotions and deletions.
    async fn lock_project(&mut self, project: Project) -> Result<()> {
        let sql = "UPDATE projects SET name = name WHERE id = $1";
        self.query(sql).bind(project).execute().await.map(drop)
    }
}

/// Creates `path` with mode 0700 on Unix, so that other users cannot read patient data.
pub fn create_private_directory(path: &Path) -> std::io::Result<()> {
    let mut builder = std::fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

fn check_content_size(resource_type: &'static str, size_bytes: usize) -> Result<()> {
    match size_bytes {
        ..=MAX_CONTENT_BYTES => Ok(()),
        _ => Err(StoreError::ContentTooLarge { resource_type, size_bytes }),
    }
}

fn is_remote_and_unverified(options: &PgConnectOptions) -> bool {
    let host = options.get_host().trim_matches(['[', ']']);
    let is_local = options.get_socket().is_some()
        || host.starts_with('/')
        || host == "localhost"
        || host.parse().is_ok_and(|address: IpAddr| address.is_loopback());
    !is_local && !matches!(options.get_ssl_mode(), PgSslMode::VerifyFull)
}
