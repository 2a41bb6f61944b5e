//! Commands and their flags. Every flag is also an environment variable.

use std::net::SocketAddr;
use std::num::{NonZeroU16, NonZeroUsize};
use std::path::PathBuf;
use std::time::Duration;

use clap::builder::{BoolishValueParser, NonEmptyStringValueParser};
use clap::{Args, Parser, value_parser};
use url::Url;

/// Predicts health outcomes from microbiome samples and their phylogeny.
#[derive(Parser)]
#[command(name = "phylocast", version)]
pub enum Command {
    /// Serve HTTP requests and run jobs.
    Serve(ServeOptions),
    /// Run jobs only.
    Worker(WorkerOptions),
    /// Print the OpenAPI specification.
    Openapi,
}

#[derive(Args)]
pub struct WorkerOptions {
    /// Postgres connection URL. If unset, a SQLite file in the data directory is used.
    #[arg(long, env = "DATABASE_URL", hide_env_values = true)]
    pub database_url: Option<String>,

    /// Directory for the SQLite file and the demo files.
    #[arg(long, env = "PHYLOCAST_DATA_DIR", default_value = "phylocast-data")]
    pub data_dir: PathBuf,

    /// Number of job threads [default: one per CPU core].
    #[arg(long, env = "PHYLOCAST_THREADS")]
    pub threads: Option<NonZeroUsize>,

    /// Nice value of job threads, from 0 to 19. Higher values favour request threads. Linux only.
    #[arg(long, env = "PHYLOCAST_JOB_NICENESS", default_value_t = 10)]
    #[arg(value_parser = value_parser!(u8).range(..20))]
    pub job_niceness: u8,

    /// Comma-separated allowlist of webhook URLs. Each entry also allows its subpaths.
    #[arg(long, env = "PHYLOCAST_WEBHOOK_ALLOW", value_delimiter = ',', hide_env_values = true)]
    pub webhook_allow: Vec<Url>,
}

#[derive(Args, Clone)]
pub struct JobLimits {
    /// Maximum number of queued jobs per project.
    #[arg(long, env = "PHYLOCAST_MAX_QUEUED_JOBS", default_value_t = 100)]
    pub max_queued_jobs: u32,

    /// Maximum estimated memory of a job, in bytes; larger jobs are rejected. Defaults to 3/4 of
    /// total memory.
    #[arg(long, env = "PHYLOCAST_MAX_JOB_BYTES", default_value_t = get_total_memory_bytes() / 4 * 3)]
    pub max_job_bytes: u64,
}

/// The lower of the host's memory and the cgroup limit. `u64::MAX` if unknown, so that no job is
/// rejected.
fn get_total_memory_bytes() -> u64 {
    let Ok(mut system) = sysinfo::System::new() else { return u64::MAX };
    system.refresh_memory();
    system.cgroup_limits().map_or(system.total_memory(), |limits| limits.total_memory)
}

#[derive(Args, Clone)]
pub struct RequestLimits {
    /// Maximum size of a request body, in bytes.
    #[arg(long, env = "PHYLOCAST_MAX_UPLOAD_BYTES", default_value_t = 1 << 30)]
    pub max_upload_bytes: usize,

    /// Maximum total size of buffered request bodies, excluding the first MiB of each [default:
    /// twice --max-upload-bytes].
    #[arg(long, env = "PHYLOCAST_MAX_BUFFERED_BYTES")]
    pub max_buffered_bytes: Option<usize>,

    /// Maximum number of open connections. Further connections wait to be accepted.
    #[arg(long, env = "PHYLOCAST_MAX_CONNECTIONS", default_value = "4096")]
    pub max_connections: NonZeroU16,

    /// Read and write timeout for an idle client, in seconds.
    #[arg(long, env = "PHYLOCAST_CLIENT_TIMEOUT_SECONDS", default_value = "30")]
    pub client_timeout_seconds: NonZeroU16,
}

impl RequestLimits {
    pub fn client_timeout(&self) -> Duration {
        Duration::from_secs(self.client_timeout_seconds.get().into())
    }
}

#[derive(Args)]
pub struct ServeOptions {
    /// Address to listen on. Port 0 selects a free port.
    #[arg(long, env = "PHYLOCAST_LISTEN", default_value = "127.0.0.1:8080")]
    pub listen: SocketAddr,

    /// Set or replace the operator key. If unset, the first start generates a key and prints it
    /// once.
    #[arg(long, env = "PHYLOCAST_ADMIN_KEY", hide_env_values = true)]
    #[arg(value_parser = NonEmptyStringValueParser::new())]
    pub admin_key: Option<String>,

    /// Capacity of the in-memory model cache, in serialised bytes.
    #[arg(long, env = "PHYLOCAST_MODEL_CACHE_BYTES", default_value_t = 2 << 30)]
    pub model_cache_bytes: u64,

    /// Do not run jobs in this process; run them with `phylocast worker`.
    #[arg(long, env = "PHYLOCAST_NO_JOBS", value_parser = BoolishValueParser::new())]
    pub no_jobs: bool,

    /// Train a model on a simulated cohort and print example curl commands.
    #[arg(long, env = "PHYLOCAST_DEMO", value_parser = BoolishValueParser::new())]
    pub demo: bool,

    #[command(flatten)]
    pub request_limits: RequestLimits,

    #[command(flatten)]
    pub job_limits: JobLimits,

    #[command(flatten)]
    pub worker: WorkerOptions,
}
