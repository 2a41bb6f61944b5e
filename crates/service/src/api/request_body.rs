//! Reads request bodies with a per-body size limit, a total buffer limit and a timeout.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use axum::body::{Body, Bytes};
use axum::http::request::Parts;
use axum::http::{Method, header};
use http_body_util::BodyExt;
use sha2::{Digest, Sha256};
use tokio::time::{Instant, timeout_at};

use crate::access::{IdempotencyKey, compute_sha256};
use crate::cli::RequestLimits;
use crate::problem::{Code, Problem, Result, run_blocking};

/// Bytes per body that do not count towards `max_buffered_bytes`, so that large uploads cannot
/// starve predictions.
const UNCOUNTED_BYTES: usize = 1 << 20;
const MIN_BYTES_PER_SECOND: usize = 10_000;

pub struct BodyLimiter {
    max_bytes: usize,
    max_buffered_bytes: usize,
    timeout: Duration,
    buffered_bytes: AtomicUsize,
}

/// One body's part of `buffered_bytes`, released on drop.
pub struct BufferReservation<'a> {
    limiter: &'a BodyLimiter,
    reserved_bytes: usize,
}

impl BodyLimiter {
    pub fn new(limits: &RequestLimits) -> Self {
        let max_bytes = limits.max_upload_bytes;
        // With a limit below `max_bytes`, a body of the maximum size would get 503 on every retry.
        let max_buffered_bytes =
            limits.max_buffered_bytes.unwrap_or(max_bytes.saturating_mul(2)).max(max_bytes);
        Self {
            max_bytes,
            max_buffered_bytes,
            timeout: limits.client_timeout(),
            buffered_bytes: 0.into(),
        }
    }

    pub async fn read_body(&self, mut body: Body) -> Result<(Bytes, BufferReservation<'_>)> {
        let start = Instant::now();
        let mut bytes = Vec::new();
        let mut reservation = BufferReservation { limiter: self, reserved_bytes: 0 };
        loop {
            // Time out if the client is idle, or if its average rate is below
            // `MIN_BYTES_PER_SECOND`.
            let rate_deadline =
                start + Duration::from_secs((bytes.len() / MIN_BYTES_PER_SECOND) as u64);
            let frame =
                timeout_at(rate_deadline.min(Instant::now()) + self.timeout, body.frame()).await;
            let frame = frame.map_err(|_| {
                Code::RequestTimeout
                    .with_detail("reading the body exceeded `--client-timeout-seconds`")
            })?;
            let Some(frame) = frame else { return Ok((bytes.into(), reservation)) };
            let frame =
                frame.map_err(|_| Code::MalformedRequest.with_detail("the body is truncated"))?;
            if let Some(data) = frame.data_ref() {
                reservation.grow_to(bytes.len() + data.len())?;
                bytes.extend_from_slice(data);
            }
        }
    }
}

impl BufferReservation<'_> {
    fn grow_to(&mut self, body_bytes: usize) -> Result<()> {
        if body_bytes > self.limiter.max_bytes {
            return Err(build_too_large_error());
        }
        let additional_bytes = body_bytes.saturating_sub(UNCOUNTED_BYTES) - self.reserved_bytes;
        self.reserved_bytes += additional_bytes;
        if additional_bytes > 0
            && self.limiter.buffered_bytes.fetch_add(additional_bytes, Relaxed) + additional_bytes
                > self.limiter.max_buffered_bytes
        {
            return Err(Code::Overloaded
                .with_detail("concurrent uploads exceed `--max-buffered-bytes`; try again"));
        }
        Ok(())
    }
}

impl Drop for BufferReservation<'_> {
    fn drop(&mut self) {
        self.limiter.buffered_bytes.fetch_sub(self.reserved_bytes, Relaxed);
    }
}

pub fn build_too_large_error() -> Problem {
    Code::BodyTooLarge.with_detail("the body is larger than the service's `--max-upload-bytes`")
}

/// A POST's `Idempotency-Key`, with a request hash that distinguishes a retry from a different
/// request.
pub async fn extract_idempotency_key(
    parts: &Parts,
    body: &Bytes,
) -> Result<Option<IdempotencyKey>> {
    let key = parts.headers.get("idempotency-key").filter(|_| parts.method == Method::POST);
    let Some(key) = key else { return Ok(None) };
    if !(1..=255).contains(&key.len()) {
        return Err(
            Code::InvalidRequest.with_detail("the Idempotency-Key must have 1 to 255 bytes")
        );
    }
    let target = parts.uri.path_and_query().map_or("", |target| target.as_str());
    let key_hash = compute_sha256(key);
    let mut hasher = Sha256::new_with_prefix(compute_sha256(target));
    let boundary = parse_form_boundary(parts);
    let body = body.clone();
    let compute_digest = move || {
        // Exclude the multipart boundary, which clients regenerate on each retry.
        let mut start = 0;
        if let Some(boundary) = boundary {
            for end in memchr::memmem::find_iter(&body, &boundary) {
                hasher.update(compute_sha256(&body[start..end]));
                start = end + boundary.len();
            }
        }
        let request_hash = hasher.chain_update(&body[start..]).finalize().into();
        Ok(Some(IdempotencyKey { key_hash, request_hash }))
    };
    run_blocking(compute_digest).await
}

fn parse_form_boundary(parts: &Parts) -> Option<String> {
    let content_type = parts.headers.get(header::CONTENT_TYPE)?.to_str().ok()?;
    multer::parse_boundary(content_type).ok().map(|boundary| format!("--{boundary}"))
}
