//! From a sample as it is posted to the inputs of a learner.
//!
//! Training, validation, distance jobs and every prediction route call
//! [`Preprocessor::transform`], so a sample has one result however it arrives.

mod covariate_range;
mod covariates;
mod depth;
mod feature_filter;
mod preprocessor;
mod quality;
mod rarefaction;

pub(crate) use covariate_range::CovariateStatistics;
pub(crate) use covariates::{Covariate, CovariateColumn, Encoding};
pub use covariates::{CovariateDescription, CovariateUnit};
pub(crate) use depth::{DEFAULT_MIN_DEPTH, count_reads};
pub(crate) use feature_filter::FeatureFilter;
pub(crate) use preprocessor::{PreprocessedSample, Preprocessor, PreprocessorSettings};
pub use quality::{Quality, RefusalCode};
pub(crate) use quality::{QualityLimits, Refusal};
pub(crate) use rarefaction::Rarefaction;
