//! The phylocast service: HTTP in front of the core crate, a job queue, and storage.

mod access;
mod api;
mod blocking;
mod bootstrap_keys;
pub mod cli;
mod concurrency;
mod connections;
mod console;
mod demo;
mod jobs;
mod metrics;
mod problem;
mod server;
mod serving;
mod store;

use cli::Command;
use tokio::runtime::Runtime;

/// Runs `command` to completion. Commands that need an async runtime create their own.
pub fn run_command(command: Command) -> anyhow::Result<()> {
    match command {
        Command::Serve(options) => Runtime::new()?.block_on(server::run_server(options)),
        Command::Worker(options) => Runtime::new()?.block_on(server::run_worker(options)),
        Command::Openapi => {
            println!("{:#}", api::build_specification());
            Ok(())
        }
    }
}
