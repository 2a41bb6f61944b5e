//! Takes jobs from the queue and runs them on a rayon pool, away from the async threads.

use std::num::NonZeroUsize;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Duration;

use apalis::prelude::BoxDynError;
use phylocast_core::Progress;
use tokio::sync::oneshot;
use tokio::time::sleep;
use uuid::Uuid;

use super::runner::{JobOutput, JobRunner};
use super::stored_request::decode_request;
use super::{JobManager, POLL_INTERVAL};
use crate::cli::WorkerOptions;
use crate::problem::{Code, Problem, Result};
use crate::store::jobs::ClaimedJob;

/// Limits retries, because the job itself may be crashing its workers.
const MAX_ATTEMPTS: i64 = 3;
const RETRY_DELAY: Duration = Duration::from_secs(1);

#[derive(Clone)]
pub struct Worker {
    jobs: JobManager,
    pool: Arc<rayon::ThreadPool>,
}

impl Worker {
    pub fn new(jobs: JobManager, options: &WorkerOptions) -> anyhow::Result<Self> {
        let niceness = options.job_niceness;
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(options.threads.map_or(0, NonZeroUsize::get))
            .thread_name(|index| format!("job-{index}"))
            .stack_size(16 << 20)
            .start_handler(move |_| lower_priority(niceness))
            .build()?;
        Ok(Self { jobs, pool: Arc::new(pool) })
    }

    /// Returns at shutdown, after the current job has been requeued.
    pub async fn run(self) {
        let JobManager { store, shutdown, changed, .. } = &self.jobs;
        while !shutdown.is_cancelled() {
            let worker = self.clone();
            let handler = move |id| worker.clone().handle_delivery(id);
            if let Err(cause) =
                store.consume_jobs(handler, changed.subscribe(), shutdown.clone()).await
            {
                tracing::error!(%cause, "the job queue failed; reconnecting");
                sleep(RETRY_DELAY).await;
            }
        }
    }

    /// An error makes the queue redeliver the job.
    #[tracing::instrument(name = "job", skip(self))]
    async fn handle_delivery(self, id: Uuid) -> Result<(), BoxDynError> {
        let result = self.process_job(id).await;
        self.jobs.changed.send_replace(());
        if result.is_err() {
            self.jobs.shutdown.run_until_cancelled(sleep(RETRY_DELAY)).await;
        }
        Ok(result?)
    }

    async fn process_job(&self, id: Uuid) -> Result<()> {
        let store = &self.jobs.store;
        let Some(job) = store.claim_job(id).await? else { return Ok(()) };
        tracing::info!(attempt = job.attempts, "started");
        let Err(problem) = self.run_attempt(&job).await else {
            tracing::info!("finished");
            return Ok(());
        };
        if self.jobs.shutdown.is_cancelled() {
            tracing::info!("requeued at shutdown");
            store.requeue_job(&job).await?;
            return Err(problem);
        } else if problem.code == Code::DatabaseUnavailable {
            // The attempt counts towards `MAX_ATTEMPTS`; otherwise a full disk would cause endless
            // retries.
            return Err(problem);
        }
        tracing::info!(code = ?problem.code, "stopped");
        // If another attempt has taken over the job, return an error so that the queue keeps it,
        // whichever attempt the queue considers current.
        let has_ended = store.fail_job(&job, &problem.code.to_string(), &problem.detail).await?;
        if has_ended { Ok(()) } else { Err(problem) }
    }

    async fn run_attempt(&self, job: &ClaimedJob) -> Result<()> {
        let store = &self.jobs.store;
        if job.attempts > MAX_ATTEMPTS {
            return Err(Code::Internal.with_detail(format!(
                "the job was interrupted {MAX_ATTEMPTS} times: its worker crashed, possibly out of \
                 memory, or the database failed"
            )));
        }
        let runner =
            decode_request(&job.request)?.load_runner(store, job.project_id, job.input_id).await?;
        match self.run_on_pool(job, runner).await? {
            JobOutput::Model { model, notices } => {
                store.finish_with_model(job, model, notices).await?
            }
            JobOutput::Results(results) => store.finish_with_results(job, results).await?,
        }
        Ok(())
    }

    /// Runs the job and records its progress. Cancels it at shutdown, or once this attempt is no
    /// longer active.
    async fn run_on_pool(&self, job: &ClaimedJob, runner: Box<dyn JobRunner>) -> Result<JobOutput> {
        let (progress, (sender, mut receiver)) = (Progress::default(), oneshot::channel());
        progress.set_stage("starting");
        let _cancel_guard = CancelOnDrop(progress.clone());
        let runner_progress = progress.clone();
        self.pool.spawn(move || {
            let output = catch_unwind(AssertUnwindSafe(|| runner.run(&runner_progress)));
            sender.send(output.unwrap_or_else(|_| Err(Problem::internal("a job panicked")))).ok();
        });
        loop {
            if let Ok(output) = tokio::time::timeout(POLL_INTERVAL, &mut receiver).await {
                return output.map_err(Problem::internal)?;
            }
            let stage = progress.get_stage();
            let fraction = progress.get_completed_fraction();
            let is_active = self.jobs.store.record_progress(job, &stage, fraction).await;
            // The job continues through a brief database outage.
            let is_active = is_active.unwrap_or_else(|cause| {
                tracing::error!(%cause, "failed to record the job's progress");
                true
            });
            if !is_active || self.jobs.shutdown.is_cancelled() {
                progress.cancel();
            }
        }
    }
}

/// Gives request threads priority over this thread. Only Linux has per-thread nice values.
#[cfg_attr(not(target_os = "linux"), expect(unused_variables))]
fn lower_priority(niceness: u8) {
    #[cfg(target_os = "linux")]
    if let Err(cause) = rustix::process::nice(niceness.into()) {
        tracing::warn!(%cause, "failed to apply --job-niceness");
    }
}

/// Cancels the computation when the queue drops the job's future, which happens when the database
/// connection is lost.
struct CancelOnDrop(Progress);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
}
