//! Startup and shutdown of the `serve` and `worker` commands.

use anyhow::Context;
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;

use crate::api::{self, App};
use crate::cli::{ServeOptions, WorkerOptions};
use crate::console::Console;
use crate::jobs::{JobManager, Worker, webhooks};
use crate::serving::Serving;
use crate::store::Store;
use crate::{bootstrap_keys, connections, demo};

pub async fn run_server(options: ServeOptions) -> anyhow::Result<()> {
    let listener = TcpListener::bind(options.listen)
        .await
        .with_context(|| format!("cannot listen on {}", options.listen))?;
    let url = format!("http://{}", listener.local_addr()?);
    let jobs = start_job_manager(&options.worker).await?;
    let store = jobs.store.clone();
    if let Some(key) =
        bootstrap_keys::install_operator_key(&store, options.admin_key.as_deref()).await?
    {
        println!("Admin key, shown only this once: {key}");
    }
    let demo_key = bootstrap_keys::rotate_demo_key(&store, options.demo).await?;

    let shutdown = jobs.shutdown.clone();
    let limits = options.request_limits;
    let worker = (!options.no_jobs).then(|| Worker::new(jobs.clone(), &options.worker));
    let worker_task = worker.transpose()?.map(|worker| tokio::spawn(worker.run()));
    let serving = Serving::start(store.clone(), options.model_cache_bytes).await?;
    let app =
        App { serving, store, jobs, job_limits: options.job_limits, metrics: Default::default() };
    println!("Listening on {url}");
    if let Some(key) = demo_key {
        tokio::spawn(demo::run_demo(app.clone(), options.worker.data_dir, url, key));
    }
    let serving = app.serving.clone();
    let client_timeout = limits.client_timeout();
    let build_console = |api| Console { api, serving, client_timeout }.into_router();
    connections::serve_connections(
        listener,
        api::build_router(app, &limits, build_console),
        &limits,
        shutdown,
    )
    .await;
    if let Some(worker_task) = worker_task {
        worker_task.await?;
    }
    Ok(())
}

pub async fn run_worker(options: WorkerOptions) -> anyhow::Result<()> {
    let worker = Worker::new(start_job_manager(&options).await?, &options)?;
    println!("Waiting for jobs");
    worker.run().await;
    Ok(())
}

/// Opens the database and spawns the background tasks that every process runs: webhook delivery and
/// maintenance.
async fn start_job_manager(options: &WorkerOptions) -> anyhow::Result<JobManager> {
    let url = options.database_url.as_deref().filter(|url| !url.is_empty());
    let store = Store::open(url, &options.data_dir).await.context("cannot open the database")?;
    let allowlist = webhooks::Allowlist::new(&options.webhook_allow)?;
    let jobs = JobManager::new(store.clone(), listen_for_shutdown()?, allowlist);
    tokio::spawn(webhooks::run_delivery_loop(jobs.clone()));
    tokio::spawn(store.run_maintenance_loop());
    Ok(jobs)
}

/// Returns a token that is cancelled on Ctrl-C or SIGTERM.
fn listen_for_shutdown() -> std::io::Result<CancellationToken> {
    let shutdown = CancellationToken::new();
    let token = shutdown.clone();
    tokio::spawn(async move { tokio::signal::ctrl_c().await.map(|()| token.cancel()) });
    #[cfg(unix)]
    {
        use tokio::signal::unix::{SignalKind, signal};
        let mut terminate = signal(SignalKind::terminate())?;
        let token = shutdown.clone();
        tokio::spawn(async move { terminate.recv().await.map(|()| token.cancel()) });
    }
    Ok(shutdown)
}
