//! Job submission, polling and execution.

pub mod characters;
mod datasets;
mod request;
mod runner;
mod stored_request;
mod validation;
pub mod webhooks;
mod worker;

use std::time::Duration;

pub use datasets::{PredictionJobRequest, TrainingJobRequest};
pub use request::JobRequest;
use tokio::sync::watch;
use tokio::time::{Instant, sleep, sleep_until};
use tokio_util::sync::CancellationToken;
use uuid::Uuid;
pub use validation::{ValidationJobRequest, ValidationResult};
pub use worker::Worker;

use crate::access::{Caller, Project};
use crate::cli::JobLimits;
use crate::problem::{Code, Problem, Result, run_blocking, to_json};
use crate::store::Store;
use crate::store::jobs::{JobRecord, NewJob, ResultDocument};

/// Interval for writing progress and for polling changes made by other processes.
const POLL_INTERVAL: Duration = Duration::from_millis(250);

pub struct JobSubmission {
    pub input_id: Uuid,
    pub request: JobRequest,
    pub webhook_url: Option<String>,
}

#[derive(Clone)]
pub struct JobManager {
    pub store: Store,
    pub shutdown: CancellationToken,
    webhook_allowlist: webhooks::Allowlist,
    /// Notified when this process queues, finishes or cancels a job.
    changed: watch::Sender<()>,
}

impl JobManager {
    pub fn new(
        store: Store,
        shutdown: CancellationToken,
        webhook_allowlist: webhooks::Allowlist,
    ) -> Self {
        Self { store, shutdown, webhook_allowlist, changed: watch::Sender::new(()) }
    }

    /// Validates the request against its input, then queues it.
    pub async fn submit_job(
        &self,
        caller: &Caller,
        submission: JobSubmission,
        limits: &JobLimits,
    ) -> Result<JobRecord> {
        let insert_job = async {
            let job =
                self.validate_submission(caller.project, submission, limits.max_job_bytes).await?;
            Ok::<_, Problem>(self.store.insert_job(caller, job, limits.max_queued_jobs).await?)
        };
        let id = self.store.run_idempotently(caller, insert_job).await?;
        // Read the record before notifying the worker, so that a new job is returned as `queued`.
        let record = self.store.get_job(caller.project, id).await;
        self.changed.send_replace(());
        Ok(record?)
    }

    async fn validate_submission(
        &self,
        project: Project,
        submission: JobSubmission,
        max_bytes: u64,
    ) -> Result<NewJob> {
        let JobSubmission { input_id, request, webhook_url } = submission;
        let webhook_url =
            webhook_url.map(|url| self.webhook_allowlist.validate_url(&url)).transpose()?;
        let kind = request.kind();
        let dependency_ids = request.dependency_ids();
        let request_json = stored_request::encode_request(&request)?;
        let runner = request.load_runner(&self.store, project, input_id).await?;
        let preflight = run_blocking(move || runner.validate()).await?;
        if preflight.estimated_bytes > max_bytes {
            return Err(Code::LimitExceeded.with_detail(format!(
                "the job's estimated memory, {} bytes, exceeds `--max-job-bytes` = {max_bytes}",
                preflight.estimated_bytes
            )));
        }
        Ok(NewJob {
            kind,
            input_id,
            dependency_ids,
            webhook_url,
            request: request_json,
            notices: to_json(&preflight.notices)?,
            notice_lists: ResultDocument::from_notices(&preflight.notices),
        })
    }

    /// Returns the job once it has ended, or its current state after `timeout` or at shutdown.
    pub async fn wait_for_job(
        &self,
        project: Project,
        id: Uuid,
        timeout: Duration,
    ) -> Result<JobRecord> {
        let deadline = Instant::now() + timeout;
        let mut changed = self.changed.subscribe();
        loop {
            let job = self.store.get_job(project, id).await?;
            if job.status.has_ended() || Instant::now() >= deadline || self.shutdown.is_cancelled()
            {
                return Ok(job);
            }
            tokio::select! {
                _ = changed.changed() => {}
                () = sleep(POLL_INTERVAL) => {}
                () = sleep_until(deadline) => {}
            }
        }
    }

    pub async fn cancel_job(&self, caller: &Caller, id: Uuid) -> Result<JobRecord> {
        self.store.cancel_job(caller, id).await?;
        self.changed.send_replace(());
        Ok(self.store.get_job(caller.project, id).await?)
    }
}
