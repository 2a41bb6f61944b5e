//! The `phylocast` binary: process-wide setup around the library.

use std::io::IsTerminal;

use clap::Parser;
use phylocast::cli::Command;
use tracing_subscriber::EnvFilter;

/// Jobs and requests allocate heavily from many threads, where the system allocator is slow.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> anyhow::Result<()> {
    init_logging();
    phylocast::run_command(Command::parse())
}

fn init_logging() {
    let filter = EnvFilter::try_from_default_env().unwrap_or_else(|_| "warn,phylocast=info".into());
    let subscriber = tracing_subscriber::fmt().with_env_filter(filter).with_writer(std::io::stderr);
    // A failed log write, for example on a full disk, must not stop the process.
    let subscriber = subscriber.log_internal_errors(false);
    match std::io::stderr().is_terminal() {
        true => subscriber.init(),
        false => subscriber.json().flatten_event(true).with_span_list(false).init(),
    }
}
