//! The one integration-test binary of the core crate.

mod architecture;
mod clustering;
mod confidence_intervals;
mod distances;
mod explanations;
mod fixtures;
mod forest;
mod groups;
mod input;
mod mkmr;
mod notices;
mod parsimony;
mod prediction;
mod quality_control;
mod real_cohorts;
mod reports;
mod serving;
mod solvers;
mod storage;
mod support;
mod training;
mod uncertainty;
mod variables;
