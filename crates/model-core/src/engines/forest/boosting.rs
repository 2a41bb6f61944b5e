//! Gradient boosting (Friedman 2001, 2002): small regression trees fitted to the negative gradient
//! of the loss, with one Newton step per leaf.

use ndarray::{Array1, Array2, ArrayView1, Axis};
use rand::seq::SliceRandom;

use super::candidates::CandidateFeatures;
use super::grow::{GrownTree, TreeGrower};
use super::nodes::NodeId;
use super::packed::Forest;
use super::plan::{ForestPlan, ForestSettings};
use super::ranks::RankedFeatures;
use super::split::InBagSample;
use crate::data::target::Target;
use crate::metrics::loss::{Decoder, Response};
use crate::numeric::parallel::map_parallel;
use crate::numeric::random::Seed;
use crate::{Progress, Result};

/// Added to each leaf's Hessian sum, to bound the Newton step when the variances are near 0.
const LEAF_L2_PENALTY: f64 = 1.0;

#[derive(Clone, Copy, Debug)]
pub struct BoostingSettings {
    pub learning_rate: f64,
    /// Fraction of the training samples drawn for each tree.
    pub subsample: f64,
    /// Settings of each tree. `tree_count` and `bag` are ignored.
    pub tree: ForestSettings,
}

/// Boosting on `training_samples`. Scores are also updated for all other samples, for validation.
pub struct Booster<'a> {
    features: &'a RankedFeatures,
    candidates: &'a CandidateFeatures,
    settings: BoostingSettings,
    training_samples: Vec<usize>,
    response: Response,
    intercepts: Array1<f64>,
    /// One row per sample.
    scores: Array2<f64>,
    /// The trees of each score column.
    trees: Vec<Vec<Forest>>,
}

struct BoostedTree {
    /// A forest of this one tree.
    forest: Forest,
    /// The tree's prediction for each sample.
    score_updates: Array1<f64>,
}

impl<'a> Booster<'a> {
    /// `target` must not be constant on `training_samples`.
    pub fn new(
        features: &'a RankedFeatures,
        candidates: &'a CandidateFeatures,
        target: &Target,
        training_samples: Vec<usize>,
        settings: BoostingSettings,
    ) -> Self {
        let response = Response::new(&target.select_samples(&training_samples));
        let intercepts = response.compute_null_intercepts();
        let scores = Array2::zeros((target.sample_count(), intercepts.len())) + &intercepts;
        let trees = vec![Vec::new(); intercepts.len()];
        Self {
            features,
            candidates,
            settings,
            training_samples,
            response,
            intercepts,
            scores,
            trees,
        }
    }

    /// Each round adds one tree for each score.
    pub fn add_rounds(&mut self, round_count: usize, progress: &Progress) -> Result<()> {
        for _ in 0..round_count {
            progress.check_cancelled()?;
            let seed = self.settings.tree.seed.derive_child(self.trees[0].len());
            let means =
                self.response.compute_means(self.scores.select(Axis(0), &self.training_samples));
            let residuals = &self.response.y - &means;
            let variances = self.response.compute_variances(&means);
            let grow =
                |k| self.grow_tree(residuals.column(k), variances.column(k), seed.derive_child(k));
            let grown = map_parallel(0..self.trees.len(), grow);
            for (k, tree) in grown.into_iter().enumerate() {
                self.scores.column_mut(k).scaled_add(1.0, &tree.score_updates);
                self.trees[k].push(tree.forest);
            }
        }
        Ok(())
    }

    pub fn decoder(&self) -> &Decoder {
        &self.response.decoder
    }

    pub fn select_scores(&self, samples: &[usize]) -> Array2<f64> {
        self.scores.select(Axis(0), samples)
    }

    /// One forest per score column, from the first `round_count` rounds.
    pub fn build_forests(&self, round_count: usize) -> Result<Vec<Forest>> {
        let build_forest = |(trees, intercept): (&Vec<Forest>, &f64)| {
            // A forest averages its trees and boosting sums them, so scale by `round_count`.
            Ok(Forest::concatenate(&trees[..round_count])?
                .map_leaf_values(|x| intercept + x * round_count as f64))
        };
        self.trees.iter().zip(&self.intercepts).map(build_forest).collect()
    }

    fn grow_tree(
        &self,
        residuals: ArrayView1<f64>,
        variances: ArrayView1<f64>,
        seed: Seed,
    ) -> BoostedTree {
        let sample_count = self.scores.nrows();
        let scatter = |values: ArrayView1<f64>| {
            let mut scattered = vec![0.0; sample_count];
            self.training_samples
                .iter()
                .zip(values)
                .for_each(|(&sample, &value)| scattered[sample] = value);
            scattered
        };
        let residuals = scatter(residuals);
        let variances = scatter(variances);
        let mut rng = seed.to_rng();
        let mut training_samples = self.training_samples.clone();
        let bag_size = (self.settings.subsample * training_samples.len() as f64).ceil() as usize;
        let (bag, _) = training_samples.partial_shuffle(&mut rng, bag_size);

        let Self { features, candidates, settings, .. } = *self;
        let target = &Target::Values(residuals.clone());
        let mut grower =
            TreeGrower::new(ForestPlan { features, target, candidates, settings: settings.tree });
        let tree = grower.grow_on_samples(bag, &mut rng);
        let mut forest = tree.to_forest();
        let mut updates = Array1::zeros(sample_count);
        for (leaf, members) in iter_leaves(tree) {
            let samples = members.iter().map(|member| usize::from(member.sample()));
            let sum = |values: &[f64]| samples.clone().map(|i| values[i]).sum::<f64>();
            let step = sum(&residuals) / (sum(&variances) + LEAF_L2_PENALTY);
            let limit = self.response.get_max_newton_step() / settings.learning_rate;
            forest.leaf_values[leaf.index()] = settings.learning_rate * step.clamp(-limit, limit);
            samples.for_each(|i| updates[i] = forest.get_leaf_output(leaf, 0));
        }
        for (&sample, &leaf) in tree.out_of_bag.iter().zip(&tree.out_of_bag_leaves) {
            updates[usize::from(sample)] = forest.get_leaf_output(leaf, 0);
        }
        BoostedTree { forest, score_updates: updates }
    }
}

/// Each leaf, with its in-bag samples.
fn iter_leaves(tree: &GrownTree) -> impl Iterator<Item = (NodeId, &[InBagSample])> {
    let splits = tree.packed.splits.iter().zip(&tree.in_bag_ranges);
    let children = splits
        .flat_map(|(split, child_ranges)| split.children.into_iter().zip(child_ranges.clone()));
    let nodes = children.chain([(tree.packed.roots[0], 0..tree.in_bag.len())]);
    nodes.filter(|node| node.0.is_leaf()).map(|(leaf, range)| (leaf, &tree.in_bag[range]))
}
