//! The settings and training data of a forest.

use super::candidates::CandidateFeatures;
use super::ranks::RankedFeatures;
use crate::data::target::Target;
use crate::numeric::random::Seed;

#[derive(Clone, Copy, Debug)]
pub struct ForestSettings {
    pub tree_count: usize,
    /// Number of candidate features sampled at each node.
    pub mtry: usize,
    /// Minimum in-bag sample count in each child of a split.
    pub min_leaf_size: usize,
    /// Maximum number of splits per tree. When set, trees grow breadth first.
    pub max_splits: Option<usize>,
    /// Whether each candidate feature is evaluated at one random cut point instead of its best one:
    /// extremely randomised trees (Geurts, Ernst and Wehenkel 2006).
    pub random_cuts: bool,
    pub bag: BagSampling,
    pub seed: Seed,
}

/// How the in-bag groups of a tree are selected.
#[derive(Clone, Copy, Debug)]
pub enum BagSampling {
    Bootstrap,
    /// All groups except the one with this index. At least one other group must exist.
    LeaveGroupOut(usize),
}

impl ForestSettings {
    /// Settings for unpruned trees on bootstrap samples.
    pub fn new(tree_count: usize, mtry: usize, seed: Seed) -> Self {
        let bag = BagSampling::Bootstrap;
        Self { tree_count, mtry, min_leaf_size: 1, max_splits: None, random_cuts: false, bag, seed }
    }
}

/// The training data and settings of a forest.
#[derive(Clone, Copy)]
pub struct ForestPlan<'a> {
    pub features: &'a RankedFeatures,
    pub target: &'a Target,
    pub candidates: &'a CandidateFeatures,
    pub settings: ForestSettings,
}
