//! The methods that a request can name.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::learner::Learner;
use super::{
    auto, boosting, mkmr, neural_network, paam_rf, penalised, pirf, random_forest, support_vectors,
};

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Method {
    /// An ensemble of forests, kernels and linear models, on clades if there is a tree.
    Auto(auto::Auto),
    /// The phylogeny-informed random forest.
    Pirf(pirf::Pirf),
    /// PIRF's weighting with all features in one cluster. It needs no tree.
    OneClusterForest(pirf::OneClusterForest),
    /// The standard random forest. It needs no tree.
    RandomForest(random_forest::RandomForest),
    /// The standard random forest on the summed abundance of every clade.
    PaamRf(paam_rf::PaamRf),
    /// Multi-kernel machine regression.
    Mkmr(mkmr::Mkmr),
    Ridge(penalised::RidgeOrLassoParams),
    Lasso(penalised::RidgeOrLassoParams),
    ElasticNet(penalised::ElasticNetParams),
    GradientBoosting(boosting::GradientBoosting),
    NeuralNetwork(neural_network::NeuralNetwork),
    Svm(support_vectors::SupportVectorMachine),
}

impl Default for Method {
    fn default() -> Self {
        Self::Auto(auto::Auto::default())
    }
}

impl Method {
    /// Returns the value of `kind` in a request.
    pub fn kind(&self) -> String {
        serde_json::json!(self)["kind"].as_str().unwrap_or_default().into()
    }

    pub(crate) fn to_learner(&self) -> Box<dyn Learner> {
        match self.clone() {
            Self::Auto(learner) => Box::new(learner),
            Self::Pirf(learner) => Box::new(learner),
            Self::OneClusterForest(learner) => Box::new(learner),
            Self::RandomForest(learner) => Box::new(learner),
            Self::PaamRf(learner) => Box::new(learner),
            Self::Mkmr(learner) => Box::new(learner),
            Self::Ridge(learner) => Box::new(learner.with_alpha(0.0)),
            Self::Lasso(learner) => Box::new(learner.with_alpha(1.0)),
            Self::ElasticNet(learner) => Box::new(learner),
            Self::GradientBoosting(learner) => Box::new(learner),
            Self::NeuralNetwork(learner) => Box::new(learner),
            Self::Svm(learner) => Box::new(learner),
        }
    }
}
