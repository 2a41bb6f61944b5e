//! The apalis queue. It carries job ids only, and delivers each at least once.

use std::future::Future;
use std::task::{Context, Poll};
use std::time::Duration;

use apalis::prelude::*;
use apalis_postgres::PostgresStorage;
use apalis_sqlite::SqliteStorage;
use tokio::sync::watch;
use tokio_stream::StreamExt;
use tokio_stream::wrappers::WatchStream;
use tokio_util::sync::CancellationToken;
use uuid::Uuid;

use super::{Result, Store, StoreError, Transaction};

const QUEUE_NAME: &str = "phylocast";
const HEARTBEAT_INTERVAL: Duration = Duration::from_secs(2);
/// After this many missed heartbeats, another worker claims the job.
const MAX_MISSED_HEARTBEATS: usize = 5;
/// Polling interval for jobs queued by other processes.
const POLL_INTERVAL: Duration = Duration::from_millis(250);

impl Transaction {
    /// Queues a job inside the transaction that records it.
    pub(super) async fn enqueue_job(&mut self, job_id: Uuid) -> Result<()> {
        // Queue retries are unlimited: the job record counts attempts and stores the error.
        let task =
            TaskBuilder::new(serde_json::to_vec(&job_id)?).max_attempts(i32::MAX as usize).build();
        match self {
            Self::Postgres(inner) => {
                let push = apalis_postgres::queries::push_tasks::<sqlx::PgConnection>(
                    inner,
                    QUEUE_NAME,
                    vec![task],
                );
                push.await.map_err(StoreError::internal)
            }
            Self::Sqlite(inner) => {
                let tasks = [task];
                let push = apalis_sqlite::queries::push_tasks::<sqlx::SqliteConnection>(
                    inner, QUEUE_NAME, &tasks,
                );
                push.await.map_err(StoreError::internal)
            }
        }
    }
}

/// Wakes the task again after the inner strategy fires, because a fired strategy registers no waker
/// until its next poll. Otherwise, after an empty fetch at that moment, a new job would wait for
/// the next heartbeat.
struct RearmingStrategy(Strategy);

impl PollStrategy for RearmingStrategy {
    fn poll_drive(&mut self, context: &mut Context, snapshot: &PollSnapshot) -> Poll<Option<()>> {
        self.0
            .poll_drive(context, snapshot)
            .map(|tick| tick.inspect(|()| context.waker().wake_by_ref()))
    }
}

impl Store {
    /// Passes job ids to `handler`, one at a time, until `shutdown` is cancelled or the database
    /// fails. A job is redelivered if `handler` fails. `wake` triggers a fetch without waiting for
    /// `POLL_INTERVAL`.
    pub async fn consume_jobs<F>(
        &self,
        handler: impl Fn(Uuid) -> F + Clone + Send + Sync + 'static,
        wake: watch::Receiver<()>,
        shutdown: CancellationToken,
    ) -> Result<(), WorkerError>
    where
        F: Future<Output = Result<(), BoxDynError>> + Send + 'static,
    {
        let wake = WatchStream::new(wake).map(|()| ());
        let shutdown_signal = async move {
            shutdown.cancelled().await;
            Ok::<_, WorkerError>(())
        };
        macro_rules! run_worker {
            ($storage:expr, $config:ty) => {{
                let config = <$config>::default()
                    .queue(QUEUE_NAME)
                    .batch_size(1)
                    .heartbeat_interval(HEARTBEAT_INTERVAL)
                    .missed_heartbeats(MAX_MISSED_HEARTBEATS);
                let strategy =
                    RearmingStrategy(Strategy::new().stream(wake).interval(POLL_INTERVAL));
                WorkerBuilder::new(Uuid::now_v7().to_string())
                    .backend($storage.with_config(config).poll_with_strategy(strategy))
                    .concurrency(1)
                    .build(handler)
                    .run_until(shutdown_signal)
                    .await
            }};
        }
        match self {
            Self::Postgres(pool) => {
                run_worker!(PostgresStorage::<Uuid>::new(pool), apalis_postgres::Config)
            }
            Self::Sqlite(pool) => {
                run_worker!(SqliteStorage::<Uuid>::new(pool), apalis_sqlite::Config)
            }
        }
    }
}
