//! A concurrency limit with an acquire timeout.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::problem::{Code, Problem, Result};

const ACQUIRE_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Clone)]
pub struct ConcurrencyLimiter(Arc<Semaphore>);

impl ConcurrencyLimiter {
    pub fn new(max_concurrency: usize) -> Self {
        Self(Arc::new(Semaphore::new(max_concurrency)))
    }

    /// Waits up to `ACQUIRE_TIMEOUT` for a permit, which is released on drop.
    pub async fn acquire(&self) -> Result<OwnedSemaphorePermit> {
        let permit = tokio::time::timeout(ACQUIRE_TIMEOUT, self.0.clone().acquire_owned()).await;
        let overloaded_error =
            |_| Code::Overloaded.with_detail("timed out at the concurrency limit; try again");
        permit.map_err(overloaded_error)?.map_err(Problem::internal)
    }
}
