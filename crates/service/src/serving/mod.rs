//! In-memory caches of API keys and models, so that a prediction with a warm cache does not read
//! the database.
//!
//! Entries that can become stale are keyed by the store's cache epoch, which every change
//! increments. A load that races with a change is stored under the old epoch and is never read.

mod predictor;
mod recorder;
mod samples;

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, AtomicU64, Ordering};
use std::time::{Duration, Instant};

use moka::future::Cache;
pub use predictor::{AuditedPredictions, BatchPredictor, HashedForm, LoadedModel, Predictions};
use recorder::Recorder;
pub use samples::{JsonSample, SampleFiles, SampleProfile, SampleSource, check_unique_ids};
use uuid::Uuid;

use crate::access::{self, Actor, Caller, Hash, Project};
use crate::concurrency::ConcurrencyLimiter;
use crate::problem::{Code, Problem, Result, run_blocking, run_with_timeout};
use crate::store::Store;
use crate::store::keys::ApiKeyPrincipal;
use crate::store::models::ModelReference;

/// Polling interval for changes made by other processes.
const EPOCH_POLL_INTERVAL: Duration = Duration::from_secs(1);
/// A replica that cannot read the epoch for longer than this rejects requests, because it might
/// accept a revoked key.
const MAX_STALENESS: Duration = Duration::from_secs(10);
const MAX_CACHE_ENTRIES: u64 = 10_000;
/// Also the maximum time that a deleted model stays in memory, where it is unreachable.
const MODEL_IDLE_TIMEOUT: Duration = Duration::from_secs(6 * 3600);

#[derive(Clone)]
pub struct Serving {
    store: Store,
    epoch: Arc<AtomicI64>,
    started_at: Instant,
    /// Time of the last epoch read, in seconds since `started_at`.
    refreshed_at: Arc<AtomicU64>,
    keys: Cache<(i64, Hash), ApiKeyPrincipal>,
    model_ids: Cache<(i64, Project, ModelReference), Uuid>,
    models: Cache<Uuid, Arc<LoadedModel>>,
    recorder: Recorder,
    /// Limits concurrent predictions on the blocking thread pool.
    limiter: ConcurrencyLimiter,
}

impl Serving {
    pub async fn start(store: Store, max_model_bytes: u64) -> Result<Self> {
        let weigher = |_: &Uuid, loaded_model: &Arc<LoadedModel>| {
            loaded_model.size_bytes.try_into().unwrap_or(u32::MAX)
        };
        // The default policy (TinyLFU) would admit a new model only once it was requested more
        // often than cached ones.
        let model_cache_builder =
            Cache::builder().eviction_policy(moka::policy::EvictionPolicy::lru());
        let serving = Self {
            epoch: Arc::new(store.get_cache_epoch().await?.into()),
            started_at: Instant::now(),
            refreshed_at: Arc::default(),
            keys: Cache::new(MAX_CACHE_ENTRIES),
            model_ids: Cache::new(MAX_CACHE_ENTRIES),
            models: model_cache_builder
                .weigher(weigher)
                .max_capacity(max_model_bytes)
                .time_to_idle(MODEL_IDLE_TIMEOUT)
                .build(),
            recorder: Recorder::start(store.clone()),
            limiter: ConcurrencyLimiter::new(16),
            store,
        };
        let poller = serving.clone();
        tokio::spawn(async move {
            loop {
                tokio::time::sleep(EPOCH_POLL_INTERVAL).await;
                // The timeout prevents a hung connection from stopping the polling.
                tokio::time::timeout(MAX_STALENESS, poller.refresh_epoch()).await.ok();
                poller.models.run_pending_tasks().await;
            }
        });
        Ok(serving)
    }

    /// Reads the cache epoch, so that changes to keys, settings and model names take effect in this
    /// process immediately.
    pub async fn refresh_epoch(&self) -> Result<()> {
        let now = self.started_at.elapsed().as_secs();
        self.epoch.fetch_max(self.store.get_cache_epoch().await?, Ordering::SeqCst);
        self.refreshed_at.fetch_max(now, Ordering::SeqCst);
        Ok(())
    }

    async fn ensure_fresh(&self) -> Result<()> {
        let refreshed_at = Duration::from_secs(self.refreshed_at.load(Ordering::SeqCst));
        if self.started_at.elapsed() < refreshed_at + MAX_STALENESS {
            return Ok(());
        }
        run_with_timeout(EPOCH_POLL_INTERVAL, self.refresh_epoch()).await
    }

    pub fn cached_model_bytes(&self) -> u64 {
        self.models.weighted_size()
    }

    /// Resolves `key` to its caller. Authorisation is done by [`Caller::require_role`].
    pub async fn authenticate(&self, key: &str, request_id: String) -> Result<Caller> {
        self.ensure_fresh().await?;
        let hash = access::compute_sha256(key);
        let load = async {
            let principal = self.store.find_principal(hash).await?;
            principal
                .ok_or_else(|| Code::Unauthorized.with_detail("the API key is unknown or revoked"))
        };
        let cache_key = (self.epoch.load(Ordering::SeqCst), hash);
        let principal =
            self.keys.try_get_with(cache_key, load).await.map_err(Arc::unwrap_or_clone)?;
        Ok(Caller {
            project: principal.project_id,
            role: principal.role,
            actor: Actor { key_id: principal.id, key_name: principal.name, request_id },
            record_predictions: principal.record_predictions,
            idempotency_key: None,
        })
    }

    pub async fn get_model(
        &self,
        project: Project,
        reference: ModelReference,
    ) -> Result<Arc<LoadedModel>> {
        let cache_key = (self.epoch.load(Ordering::SeqCst), project, reference);
        let (_, _, reference) = &cache_key;
        let resolve_id =
            async { Ok::<_, Problem>(self.store.get_model(project, reference).await?.id) };
        let id = self
            .model_ids
            .try_get_with_by_ref(&cache_key, resolve_id)
            .await
            .map_err(Arc::unwrap_or_clone)?;
        let load = async {
            Ok::<_, Problem>(Arc::new(Box::pin(LoadedModel::load(&self.store, project, id)).await?))
        };
        self.models.try_get_with(id, load).await.map_err(Arc::unwrap_or_clone)
    }

    /// Entry point for all predictions outside jobs. Uses a model of the caller's project, and
    /// stores the audit records before returning. Any role may predict.
    pub async fn predict(
        &self,
        caller: &Caller,
        reference: ModelReference,
        samples: impl SampleSource,
        explanation_size: Option<usize>,
    ) -> Result<Predictions> {
        let loaded_model = self.get_model(caller.project, reference).await?;
        let audit_actor = caller.audit_actor();
        let is_small = samples.is_small() && explanation_size.is_none();
        let task = move || {
            samples.predict_with(BatchPredictor {
                loaded_model: &loaded_model,
                audit_actor,
                explanation_size,
            })
        };
        let AuditedPredictions { predictions, records } = if is_small {
            task()?
        } else {
            let permit = self.limiter.acquire().await?;
            run_blocking(move || {
                // The permit is held until the task ends, even if the request is dropped.
                let _permit = permit;
                task()
            })
            .await?
        };
        if let Some(records) = records {
            self.recorder.record_batch(records).await?;
        }
        Ok(predictions)
    }
}
