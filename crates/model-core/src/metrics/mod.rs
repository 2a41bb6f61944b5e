//! Losses, and performance metrics of held-out predictions with their confidence intervals.

pub(crate) mod baseline;
mod interval;
pub(crate) mod kind;
pub mod loss;
pub mod performance;
pub(crate) mod pooling;
pub mod ranking;
pub(crate) mod summary;
pub(crate) mod weighted_metrics;
