//! The accept loop. axum's built-in loop has no timeouts and no connection limit.

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::serve::Listener;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use hyper_util::service::TowerToHyperService;
use tokio::net::TcpListener;
use tokio::sync::Semaphore;
use tokio_io_timeout::TimeoutStream;
use tokio_util::sync::CancellationToken;

use crate::cli::RequestLimits;

const DRAIN_TIMEOUT: Duration = Duration::from_secs(30);

/// Returns once `shutdown` is cancelled and in-flight requests have completed, or `DRAIN_TIMEOUT`
/// has elapsed.
pub async fn serve_connections(
    mut listener: TcpListener,
    router: Router,
    limits: &RequestLimits,
    shutdown: CancellationToken,
) {
    let semaphore = Arc::new(Semaphore::new(limits.max_connections.get().into()));
    let connections = GracefulShutdown::new();
    let mut http = http1::Builder::new();
    // This timeout also closes keep-alive connections that are idle between requests.
    http.timer(TokioTimer::new()).header_read_timeout(limits.client_timeout());
    loop {
        let accept = async {
            (semaphore.clone().acquire_owned().await, Listener::accept(&mut listener).await)
        };
        let Some((permit, (stream, _))) = shutdown.run_until_cancelled(accept).await else { break };
        // Disable Nagle's algorithm so that small responses do not wait for an ACK. A failure only
        // adds latency.
        stream.set_nodelay(true).ok();
        let mut stream = TimeoutStream::new(stream);
        stream.set_write_timeout(Some(limits.client_timeout()));
        let service = TowerToHyperService::new(router.clone());
        let connection =
            connections.watch(http.serve_connection(TokioIo::new(Box::pin(stream)), service));
        tokio::spawn(async move { drop((connection.await, permit)) });
    }
    drop(listener);
    if tokio::time::timeout(DRAIN_TIMEOUT, connections.shutdown()).await.is_err() {
        tracing::warn!("drain timeout elapsed with requests in flight");
    }
}
