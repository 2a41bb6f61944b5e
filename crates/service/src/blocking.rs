//! The blocking thread pool, for work that would stall the async executor.

use std::any::Any;

use tokio::task::JoinError;

type ErasedTask = Box<dyn FnOnce() -> Box<dyn Any + Send> + Send>;

/// Runs `task` on the blocking thread pool. Fails if it panics.
pub async fn run_task<T: Send + 'static>(
    task: impl FnOnce() -> T + Send + 'static,
) -> Result<T, JoinError> {
    // Type erasure compiles tokio's task harness once, instead of once per call site.
    let task: ErasedTask = Box::new(|| Box::new(task()));
    let output = tokio::task::spawn_blocking(task).await?;
    Ok(*output.downcast().expect("the task returns `T`"))
}
