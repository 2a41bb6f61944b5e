//! Progress reporting and cooperative cancellation for long-running jobs.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};

use crate::{Error, ErrorKind, Result};

/// Progress is stored in fixed point, so that threads can add to it atomically.
const FIXED_POINT_SCALE: f64 = (1u64 << 50) as f64;

/// A handle to a fraction of one job's work. Handles of the same job may advance in parallel.
#[derive(Clone, Debug)]
pub struct Progress {
    job: Arc<JobState>,
    job_fraction: f64,
}

#[derive(Debug, Default)]
struct JobState {
    completed_units: AtomicU64,
    cancelled: AtomicBool,
    stage: Mutex<String>,
}

impl Default for Progress {
    fn default() -> Self {
        Self { job: Arc::default(), job_fraction: 1.0 }
    }
}

impl Progress {
    /// Returns a handle that covers `fraction` of this handle's work.
    pub fn create_subtask(&self, fraction: f64) -> Self {
        Self { job: self.job.clone(), job_fraction: self.job_fraction * fraction }
    }

    /// Marks a further `fraction` of this handle's work as complete. Returns an error if the job is
    /// cancelled.
    pub fn advance(&self, fraction: f64) -> Result<()> {
        self.job
            .completed_units
            .fetch_add((self.job_fraction * fraction * FIXED_POINT_SCALE) as u64, Relaxed);
        self.check_cancelled()
    }

    /// Returns a `Cancelled` error if the job is cancelled.
    pub fn check_cancelled(&self) -> Result<()> {
        match self.job.cancelled.load(Relaxed) {
            true => Err(Error::new(ErrorKind::Cancelled, "the job was cancelled")),
            false => Ok(()),
        }
    }

    pub fn set_stage(&self, stage: impl Into<String>) {
        *self.job.stage.lock().unwrap_or_else(PoisonError::into_inner) = stage.into();
    }

    pub fn cancel(&self) {
        self.job.cancelled.store(true, Relaxed);
    }

    pub fn get_stage(&self) -> String {
        self.job.stage.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// Returns the completed fraction of the entire job, from 0 to 1.
    pub fn get_completed_fraction(&self) -> f64 {
        (self.job.completed_units.load(Relaxed) as f64 / FIXED_POINT_SCALE).min(1.0)
    }
}
