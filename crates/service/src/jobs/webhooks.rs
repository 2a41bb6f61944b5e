//! Job completion webhooks, signed according to the Standard Webhooks specification.

use std::sync::Arc;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use chrono::Utc;
use hmac::{Hmac, KeyInit, Mac};
use serde_json::json;
use sha2::Sha256;
use tokio::task::JoinSet;
use ureq::tls::{RootCerts, TlsConfig};
use url::Url;

use super::JobManager;
use crate::problem::{Code, Problem, Result, run_blocking};
use crate::store::webhooks::{DueWebhook, WebhookStatus};

const POLL_INTERVAL: Duration = Duration::from_secs(1);
const REQUEST_TIMEOUT: Duration = Duration::from_secs(10);
const MAX_CONCURRENT_DELIVERIES: usize = 64;
const LEASE_SECONDS: i64 = 30;
/// With exponential backoff from 1 second to 1 hour, the attempts span about a day.
const MAX_ATTEMPTS: i64 = 36;

/// The URL prefixes allowed by `--webhook-allow`.
#[derive(Clone)]
pub struct Allowlist(Arc<[Url]>);

impl Allowlist {
    pub fn new(urls: &[Url]) -> anyhow::Result<Self> {
        let is_http = urls.iter().all(|url| ["http", "https"].contains(&url.scheme()));
        anyhow::ensure!(is_http, "each URL of --webhook-allow must start with https:// or http://");
        Ok(Self(urls.into()))
    }

    /// Returns the normalised URL that was validated. Callers must request that URL, not `text`.
    pub(super) fn validate_url(&self, text: &str) -> Result<String> {
        let url = Url::parse(text).ok().filter(|url| {
            // A receiver might decode `%` or `;` into a path traversal out of the allowed prefix.
            let may_traverse = url.path().contains(['%', ';']);
            let has_credentials = !url.username().is_empty() || url.password().is_some();
            text.len() <= 2000 && !may_traverse && !has_credentials && self.allows_url(url)
        });
        url.map(String::from).ok_or_else(|| {
            Code::InvalidRequest.with_detail(
                "`webhook_url` must have a URL of `--webhook-allow` as its prefix, with no \
                 credentials, no `%` or `;` in its path, and at most 2000 bytes",
            )
        })
    }

    fn allows_url(&self, url: &Url) -> bool {
        self.0.iter().filter(|allowed_url| allowed_url.origin() == url.origin()).any(
            |allowed_url| {
                let subpath = url.path().strip_prefix(allowed_url.path().trim_end_matches('/'));
                subpath.is_some_and(|subpath| subpath.is_empty() || subpath.starts_with('/'))
            },
        )
    }
}

/// Delivers due webhooks until shutdown. Returns immediately if the allowlist is empty.
pub async fn run_delivery_loop(jobs: JobManager) {
    let mut changed = jobs.changed.subscribe();
    let mut attempts = JoinSet::new();
    while !jobs.webhook_allowlist.0.is_empty() && !jobs.shutdown.is_cancelled() {
        // Attempts continue across iterations, so that an unresponsive receiver does not delay
        // others.
        while attempts.try_join_next().is_some() {}
        let due_webhooks = jobs.store.list_due_webhooks().await.unwrap_or_else(|cause| {
            tracing::error!(%cause, "failed to list due webhooks");
            Vec::new()
        });
        for webhook in due_webhooks.into_iter().take(MAX_CONCURRENT_DELIVERIES - attempts.len()) {
            attempts.spawn(attempt_delivery(jobs.clone(), webhook));
        }
        tokio::time::timeout(POLL_INTERVAL, changed.changed()).await.ok();
    }
    attempts.join_all().await;
}

async fn attempt_delivery(jobs: JobManager, webhook: DueWebhook) -> Result<()> {
    if !jobs.store.claim_webhook(&webhook, LEASE_SECONDS).await? {
        return Ok(());
    }
    let job = jobs.store.get_job(webhook.project_id, webhook.id).await?;
    let data = json!({
        "id": job.id, "kind": job.kind, "status": job.status, "result_url": job.result_url()
    });
    let body = json!({"type": "job.ended", "timestamp": job.finished_at, "data": data});
    let attempt = webhook.webhook_attempts + 1;
    let allowlist = jobs.webhook_allowlist;
    let send = move || Ok(send_webhook(&allowlist, &webhook, &body.to_string()));
    let status = match run_blocking(send).await? {
        Ok(()) => WebhookStatus::Delivered,
        Err(cause) => {
            tracing::warn!(job = %job.id, attempt, cause, "webhook delivery failed");
            if attempt < MAX_ATTEMPTS { WebhookStatus::Pending } else { WebhookStatus::GivenUp }
        }
    };
    let retry_delay_seconds = (1 << (attempt - 1).min(12)).min(3600);
    Ok(jobs.store.update_webhook_status(job.id, status, retry_delay_seconds).await?)
}

/// The error is safe to log: it omits the URL, which may contain a token.
fn send_webhook(allowlist: &Allowlist, webhook: &DueWebhook, body: &str) -> Result<(), String> {
    // The allowlist may have been narrowed since the job was submitted.
    let url = allowlist
        .validate_url(&webhook.webhook_url)
        .map_err(|_| "the URL is no longer in --webhook-allow")?;
    let id = webhook.id.to_string();
    let timestamp = Utc::now().timestamp().to_string();
    let signature = sign_message(&webhook.webhook_secret, &format!("{id}.{timestamp}.{body}"));
    // Use the system trust store, so that private certificate authorities are supported.
    #[expect(deprecated, reason = "sqlx brings this provider, and a second is a long C build")]
    let tls = (TlsConfig::builder().root_certs(RootCerts::PlatformVerifier))
        .unversioned_rustls_crypto_provider(rustls::crypto::ring::default_provider().into());
    let agent = ureq::Agent::config_builder()
        .max_redirects(0)
        .proxy(None)
        .http_status_as_error(false)
        .timeout_global(Some(REQUEST_TIMEOUT))
        .tls_config(tls.build());
    let request = (agent.build().new_agent().post(url).content_type("application/json"))
        .header("webhook-id", id)
        .header("webhook-timestamp", timestamp)
        .header("webhook-signature", signature.map_err(|problem| problem.detail)?);
    match request.send(body) {
        Ok(response) if response.status().is_success() => Ok(()),
        Ok(response) => Err(format!("the receiver returned status {}", response.status())),
        Err(ureq::Error::BadUri(_)) => Err("the URL is invalid".into()),
        Err(cause) => Err(cause.to_string()),
    }
}

fn sign_message(secret: &str, message: &str) -> Result<String> {
    let key = BASE64_STANDARD.decode(secret.trim_start_matches("whsec_"));
    let mac = Hmac::<Sha256>::new_from_slice(&key.map_err(Problem::internal)?);
    let tag = mac.map_err(Problem::internal)?.chain_update(message).finalize().into_bytes();
    Ok(format!("v1,{}", BASE64_STANDARD.encode(tag)))
}
