//! The learners. Adding one takes a file, a variant of [`Method`] and, if it reports tuned
//! hyperparameters, a variant of [`FitDetails`]. Validation, storage, reports and serving need no
//! changes.

mod attributions;
mod auto;
mod boosting;
mod column_predictor;
mod columns;
mod details;
mod forests;
mod input_options;
mod kernel_predictor;
mod learner;
mod method;
mod mkmr;
mod neural_network;
mod paam_rf;
mod penalised;
mod pirf;
mod predictor;
mod random_forest;
mod size;
mod support_vectors;

pub(crate) use attributions::Attributions;
pub use details::{
    BoostingDetails, EnsembleDetails, EnsembleMember, Equation, FeatureCluster, FitDetails,
    ForestDetails, KernelDetails, LinearDetails, NetworkDetails, Silhouette, SvmDetails,
};
pub(crate) use learner::FitResult;
pub use method::Method;
pub(crate) use predictor::Predictor;
pub(crate) use size::TrainingSetSize;
