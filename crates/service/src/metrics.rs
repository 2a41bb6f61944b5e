//! Prometheus metrics. The endpoint is unauthenticated, so metrics have no project, model or route
//! labels and no counts of data sets, jobs or models: a project could subtract its own counts to
//! infer another's.

use std::time::Duration;

use chrono::{DateTime, Utc};
use prometheus_client::encoding::text::encode;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::ConstGauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;

use crate::problem::{Problem, Result};
use crate::serving::Serving;

type Labels = [(&'static str, &'static str); 2];

pub struct Metrics {
    requests: Family<Labels, Histogram>,
}

impl Default for Metrics {
    fn default() -> Self {
        let new_histogram = || Histogram::new(exponential_buckets(0.000_125, 2.0, 18));
        Self { requests: Family::new_with_constructor(new_histogram) }
    }
}

impl Metrics {
    pub fn record_request(&self, is_prediction: bool, status: u16, duration: Duration) {
        let outcome = match status {
            429 | 503 => "unavailable",
            500.. => "failed",
            400.. => "rejected",
            _ => "ok",
        };
        let kind = if is_prediction { "prediction" } else { "other" };
        let labels = [("kind", kind), ("outcome", outcome)];
        self.requests.get_or_create(&labels).observe(duration.as_secs_f64());
    }

    /// `oldest_queued_at` is the result of querying the creation time of the oldest queued job. An
    /// error sets `database_up` to 0.
    pub fn render(
        &self,
        oldest_queued_at: Result<Option<DateTime<Utc>>>,
        serving: &Serving,
    ) -> Result<String> {
        let mut registry = Registry::with_prefix("phylocast");
        registry.register(
            "request_seconds",
            "Time until the response headers were ready",
            self.requests.clone(),
        );
        let mut register_gauge =
            |name, help, value: i64| registry.register(name, help, ConstGauge::new(value));
        register_gauge(
            "database_up",
            "Whether the database is reachable",
            oldest_queued_at.is_ok().into(),
        );
        register_gauge(
            "model_cache_bytes",
            "Serialised size of the cached models",
            serving.cached_model_bytes() as i64,
        );
        if let Ok(queued_at) = oldest_queued_at {
            let seconds = queued_at.map_or(0, |queued_at| (Utc::now() - queued_at).num_seconds());
            register_gauge("queue_wait_seconds", "Age of the oldest queued job", seconds);
        }
        let mut text = String::new();
        encode(&mut text, &registry).map_err(Problem::internal)?;
        Ok(text)
    }
}
