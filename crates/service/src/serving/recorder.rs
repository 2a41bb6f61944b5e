//! Group commit of prediction records: batches that arrive during one commit are written together
//! in the next.

use std::time::Duration;

use tokio::sync::{mpsc, oneshot};

use crate::problem::{Code, Problem, Result, run_with_timeout};
use crate::store::Store;
use crate::store::records::RecordBatch;

const QUEUE_CAPACITY: usize = 4096;
const MAX_BATCHES_PER_COMMIT: usize = 512;
/// A batch with more entries is committed separately, so that it does not block the queue.
const MAX_GROUPED_BATCH_SIZE: usize = 100;
/// Prevents a hung connection from blocking all recording.
const COMMIT_TIMEOUT: Duration = Duration::from_secs(30);

struct PendingBatch {
    batch: RecordBatch,
    result_sender: oneshot::Sender<Result<()>>,
}

#[derive(Clone)]
pub struct Recorder {
    store: Store,
    queue: mpsc::Sender<PendingBatch>,
}

impl Recorder {
    pub fn start(store: Store) -> Self {
        let (queue, receiver) = mpsc::channel(QUEUE_CAPACITY);
        tokio::spawn(run_commit_loop(store.clone(), receiver));
        Self { store, queue }
    }

    /// Returns once the records are durable.
    pub async fn record_batch(&self, batch: RecordBatch) -> Result<()> {
        if batch.entries.len() > MAX_GROUPED_BATCH_SIZE {
            return Ok(Box::pin(self.store.insert_records(&[batch])).await?);
        }
        let (result_sender, result_receiver) = oneshot::channel();
        self.queue.try_send(PendingBatch { batch, result_sender }).map_err(|_| {
            Code::Overloaded.with_detail("the queue of prediction records is full; try again")
        })?;
        result_receiver.await.map_err(Problem::internal)?
    }
}

async fn run_commit_loop(store: Store, mut queue: mpsc::Receiver<PendingBatch>) {
    let mut pending = Vec::new();
    while queue.recv_many(&mut pending, MAX_BATCHES_PER_COMMIT).await > 0 {
        let (batches, result_senders): (Vec<_>, Vec<_>) =
            pending.drain(..).map(|item: PendingBatch| (item.batch, item.result_sender)).unzip();
        let result = run_with_timeout(COMMIT_TIMEOUT, store.insert_records(&batches)).await;
        for result_sender in result_senders {
            result_sender.send(result.clone()).ok();
        }
    }
}
