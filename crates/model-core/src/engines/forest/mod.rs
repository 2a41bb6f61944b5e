//! Random forests with exact splits, for classification and regression.
//!
//! Columns are ranked once ([`RankedFeatures`]), and nodes are split on those ranks.

mod bagging;
mod batch;
mod boosting;
mod candidates;
mod grow;
mod importance;
mod nodes;
mod packed;
mod plan;
mod ranks;
mod shap;
mod single_sample;
mod split;

pub use bagging::GrownForest;
pub use batch::BATCH_SIZE;
pub use boosting::{Booster, BoostingSettings};
pub use candidates::CandidateFeatures;
pub use packed::Forest;
pub use plan::{BagSampling, ForestPlan, ForestSettings};
pub use ranks::{MAX_SAMPLES, RankedFeatures};
