//! End-to-end tests. Each starts the real binary on an isolated database: a SQLite file or, when
//! `PHYLOCAST_TEST_POSTGRES` is set to a server URL, a new database on that server.

mod access;
mod audit;
mod characters;
mod console;
mod datasets;
mod deletion;
mod demo;
#[cfg(target_os = "linux")]
mod faults;
mod formats;
mod idempotency;
mod jobs;
mod kernels;
mod manual;
mod models;
mod notice_lists;
mod open_inference;
mod operations;
mod pages;
mod prediction_checks;
mod predictions;
mod real_cohorts;
mod resource_limits;
mod routes_agree;
mod specification;
mod stored;
mod support;
mod tabular;
mod training;
mod validation;
mod webhooks;
