//! What each learner reports about a fit.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// The hyperparameters and diagnostics of a fit.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(untagged)]
#[schema(as = Details)]
pub enum FitDetails {
    Forest(ForestDetails),
    Kernels(KernelDetails),
    Ensemble(EnsembleDetails),
    Linear(LinearDetails),
    Boosting(BoostingDetails),
    Network(NetworkDetails),
    Svm(SvmDetails),
}

impl FitDetails {
    /// Empty for a method without kernels.
    pub(crate) fn kernel_weights(&self) -> BTreeMap<String, f64> {
        match self {
            Self::Kernels(details) => details.kernel_weights.clone(),
            _ => BTreeMap::new(),
        }
    }

    pub(crate) fn signal(&self) -> Option<String> {
        match self {
            Self::Kernels(details) => Some(details.signal.clone()),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct ForestDetails {
    /// The number of features sampled as split candidates at each node.
    pub mtry: usize,
    /// The candidate values of `mtry`, compared by out-of-bag error.
    pub mtry_tried: Vec<usize>,
    /// PIRF: the mean silhouette width for each number of clusters.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub silhouettes: Vec<Silhouette>,
    /// PIRF: the clustering with the largest mean silhouette width.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub clusters: Vec<FeatureCluster>,
    /// Weighted forests: each feature's probability of being the first candidate sampled at a node.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub selection_probabilities: BTreeMap<String, f64>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Silhouette {
    pub k: usize,
    pub mean_width: f64,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct FeatureCluster {
    pub medoid: String,
    pub features: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct KernelDetails {
    pub lambda: f64,
    /// The smallest λ at which every kernel weight is 0.
    pub lambda_max: f64,
    /// The penalised loss at the optimum.
    pub objective: f64,
    /// Each kernel's normalised weight. `identity` models noise and does not contribute to
    /// predictions.
    pub kernel_weights: BTreeMap<String, f64>,
    /// The type of signal that the kernel weights indicate.
    pub signal: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct EnsembleDetails {
    /// False if there is no tree, or if more than 5% of the reads belong to features that are not
    /// in it.
    pub uses_tree: bool,
    pub members: Vec<EnsembleMember>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct EnsembleMember {
    pub name: String,
    /// The multiplier of the member's deviation from the training mean. The weights need not sum to
    /// 1.
    pub weight: f64,
    /// The member's AUC or RMSE on the inner folds, which were also used to tune it.
    pub inner_score: Option<f64>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct LinearDetails {
    pub alpha: f64,
    pub lambda: f64,
    /// One per score.
    pub equations: Vec<Equation>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Equation {
    /// The class whose score (with two classes, whose log odds) the equation gives. Null for
    /// regression.
    pub class: Option<String>,
    pub intercept: f64,
    /// The non-zero coefficients of the transformed abundances and the encoded covariates.
    pub coefficients: BTreeMap<String, f64>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct BoostingDetails {
    pub rounds: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct NetworkDetails {
    pub epochs: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct SvmDetails {
    pub cost: f64,
    pub kernel_scale: f64,
    pub n_support_vectors: usize,
}
