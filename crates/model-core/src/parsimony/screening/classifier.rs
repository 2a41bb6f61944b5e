//! The three classifiers, with the paper's settings.

use ndarray::{ArrayView1, ArrayView2};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::perceptron::Perceptron;
use super::svm_classifier::SvmClassifier;
use crate::data::target::Target;
use crate::engines::forest::{
    CandidateFeatures, Forest, ForestPlan, ForestSettings, RankedFeatures,
};
use crate::numeric::random::Seed;
use crate::{Progress, Result};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = ScreenerClassifier)]
pub enum Classifier {
    /// Hidden layers of 15, 8 and 4 tanh units.
    Network,
    /// A Gaussian kernel of scale 10, and C = 30.
    #[default]
    Svm,
    /// 300 trees on all variables, with at most 50 splits and leaves of at least 5.
    Forest,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum FittedClassifier {
    Network(Perceptron),
    Svm(SvmClassifier),
    Forest(Forest),
}

impl Classifier {
    pub(super) fn fit(
        self,
        inputs: ArrayView2<f64>,
        labels: &[bool],
        seed: Seed,
        progress: &Progress,
    ) -> Result<FittedClassifier> {
        match self {
            Self::Network => {
                Perceptron::fit(inputs, labels, seed, progress).map(FittedClassifier::Network)
            }
            Self::Svm => {
                SvmClassifier::fit(inputs, labels, seed, progress).map(FittedClassifier::Svm)
            }
            Self::Forest => {
                let features = &RankedFeatures::from_dense(inputs)?;
                let mtry = inputs.ncols();
                let candidates = &CandidateFeatures::uniform(features, 0..mtry);
                let settings = ForestSettings {
                    min_leaf_size: 5,
                    max_splits: Some(50),
                    ..ForestSettings::new(300, mtry, seed)
                };
                let plan = ForestPlan {
                    features,
                    target: &build_binary_target(labels),
                    candidates,
                    settings,
                };
                Ok(FittedClassifier::Forest(plan.grow_forest(progress)?.forest))
            }
        }
    }
}

pub(super) fn build_binary_target(labels: &[bool]) -> Target {
    Target::Classes { labels: labels.iter().map(|&label| label.into()).collect(), class_count: 2 }
}

impl FittedClassifier {
    pub fn is_valid(&self, input_count: usize) -> bool {
        match self {
            Self::Network(network) => network.is_valid(input_count),
            Self::Svm(svm) => svm.is_valid(input_count),
            Self::Forest(forest) => forest.is_valid(input_count, 2),
        }
    }

    /// Each row's probability of being good.
    pub fn predict_probabilities(&self, inputs: ArrayView2<f64>) -> Vec<f64> {
        match self {
            Self::Network(network) => network.predict_probabilities(inputs),
            Self::Svm(svm) => inputs.outer_iter().map(|row| svm.predict_probability(row)).collect(),
            Self::Forest(forest) => {
                let to_f32 =
                    |row: ArrayView1<f64>| row.iter().map(|&x| x as f32).collect::<Vec<_>>();
                inputs.outer_iter().map(|row| forest.predict(&to_f32(row))[1]).collect()
            }
        }
    }
}
