//! Selects the search algorithm for each node and candidate feature.

use fearless_simd::{Simd, dispatch};

use super::best_cut::{BestCut, Cut};
use super::lanes::LANES;
use super::node::{CriterionKind, InBagSample, MAX_PACKED_COUNT, Node, NodeStatistics};
use super::pairwise::{self, PairwiseSearch};
use super::presorted::PresortedSearch;
use super::sorting::SortingSearch;
use crate::engines::forest::candidates::{FeatureSampler, SampledFeature};
use crate::engines::forest::plan::ForestPlan;
use crate::numeric::random::Rng;
use crate::numeric::simd::Level;

/// Maximum distinct samples in a node for pairwise search: with exact cuts, and with random cuts.
const MAX_PAIRWISE_SAMPLES: [usize; 2] = [32, 96];
/// A binary node up to this size is often split perfectly by an early candidate, so its search
/// samples in batches and exits early.
const MAX_EARLY_EXIT_SAMPLES: usize = 12;

pub(in crate::engines::forest) struct Splitter<'a> {
    plan: ForestPlan<'a>,
    level: Level,
    sampler: FeatureSampler<'a>,
    statistics: NodeStatistics,
    pairwise_search: PairwiseSearch,
    presorted_search: PresortedSearch,
    sorting_search: SortingSearch,
}

impl<'a> Splitter<'a> {
    pub fn new(plan: ForestPlan<'a>) -> Self {
        let sample_count = plan.target.sample_count();
        Self {
            plan,
            level: Level::new(),
            sampler: FeatureSampler::new(plan.candidates, plan.settings.mtry),
            statistics: NodeStatistics::new(sample_count),
            pairwise_search: PairwiseSearch::default(),
            presorted_search: PresortedSearch::new(sample_count),
            sorting_search: SortingSearch::new(sample_count),
        }
    }

    /// `None` when the node is a leaf.
    pub fn find_best_cut(&mut self, members: &[InBagSample], rng: &mut Rng) -> Option<Cut> {
        dispatch!(self.level, simd => self.search_cuts(simd, members, rng))
    }

    #[inline(always)]
    fn search_cuts<S: Simd>(
        &mut self,
        simd: S,
        members: &[InBagSample],
        rng: &mut Rng,
    ) -> Option<Cut> {
        let Self {
            plan,
            sampler,
            statistics,
            pairwise_search,
            presorted_search,
            sorting_search,
            ..
        } = self;
        let node = &Node::new(plan, members, statistics)?;
        let mut best = BestCut::NONE;
        let has_residuals = !matches!(node.criterion_kind, CriterionKind::Multiclass { .. });
        let max_pairwise_samples = MAX_PAIRWISE_SAMPLES[usize::from(plan.settings.random_cuts)];
        sampler.start_node();
        if has_residuals && members.len() <= max_pairwise_samples && node.count <= MAX_PACKED_COUNT
        {
            let (limit, early_exit_gain) = match node.criterion_kind {
                CriterionKind::Binary(classes) if members.len() <= MAX_EARLY_EXIT_SAMPLES => {
                    (pairwise::LANES, classes.compute_perfect_gain())
                }
                _ => (usize::MAX, f32::INFINITY),
            };
            pairwise_search.load_node(node);
            loop {
                pairwise_search.search_cuts(
                    simd,
                    node,
                    sampler.sample_features(limit, rng),
                    &mut best,
                    rng,
                );
                if sampler.is_finished() || best.gain >= early_exit_gain {
                    return best.cut;
                }
            }
        }
        let candidates = sampler.sample_by_density(rng);
        let max_list_length =
            if has_residuals { compute_max_list_length(node, candidates.len()) } else { 0 };
        let is_sparse = |candidate: &SampledFeature| {
            plan.features.column(candidate.feature).sorted_entries().len() <= max_list_length
        };
        let (sparse, dense) = candidates.split_at(candidates.partition_point(is_sparse));
        if !sparse.is_empty() {
            simd.vectorize(
                #[inline(always)]
                || presorted_search.search_cuts(simd, node, sparse, &mut best, rng),
            );
        }
        if !dense.is_empty() {
            simd.vectorize(
                #[inline(always)]
                || sorting_search.search_cuts(node, dense, &mut best, rng),
            );
        }
        best.cut
    }
}

/// Empirical cost model: up to this list length, scanning a presorted list is cheaper than
/// gathering the node's samples and sorting them in a batch with the other candidates.
fn compute_max_list_length(node: &Node, candidate_count: usize) -> usize {
    let member_count = node.members.len();
    if node.plan.settings.random_cuts {
        return usize::MAX;
    }
    let sort_cost = member_count * (member_count.ilog2().pow(2) as usize + 18);
    (6 * member_count + 3 * sort_cost / candidate_count.clamp(1, LANES)) / 4
}

#[cfg(test)]
mod tests {
    use ndarray::Array2;
    use rand::RngExt;

    use super::*;
    use crate::data::target::Target;
    use crate::engines::forest::{CandidateFeatures, ForestSettings, RankedFeatures};
    use crate::numeric::random::{Seed, draw_uniform_index};

    #[test]
    fn all_searches_agree_on_gain_and_feature_at_each_simd_level() {
        let mut rng = Seed(1).to_rng();
        let cell = |(_, j): (usize, usize)| f64::from(rng.random_range(-(j as i32)..20).max(0));
        let features =
            &RankedFeatures::from_dense(Array2::from_shape_fn((90, 37), cell).view()).unwrap();
        let candidates = &CandidateFeatures::uniform(features, 0..37);
        let sampled: Vec<SampledFeature> =
            (0..37).map(|feature| SampledFeature { feature, order: feature }).collect();
        let labels: Vec<usize> = (0..90).map(|_| draw_uniform_index(&mut rng, 2)).collect();
        let values = Target::Values((0..90).map(|_| rng.random()).collect());
        for target in [&Target::Classes { labels: labels.clone(), class_count: 2 }, &values] {
            let plan = ForestPlan {
                features,
                target,
                candidates,
                settings: ForestSettings::new(1, 37, Seed(1)),
            };
            let Splitter {
                mut statistics,
                mut pairwise_search,
                mut presorted_search,
                mut sorting_search,
                ..
            } = Splitter::new(plan);
            for step in 1..9 {
                let member =
                    |i: usize| InBagSample::new(i as u16, labels[i] as u8, 1 + i as u8 % 3);
                let members: Vec<InBagSample> = (0..90).step_by(step).map(member).collect();
                let node = &Node::new(&plan, &members, &mut statistics).unwrap();
                let mut results = Vec::new();
                for level in [Level::baseline(), Level::new()] {
                    let [mut pairwise_best, mut presorted_best, mut sorting_best] =
                        [BestCut::NONE; 3];
                    pairwise_search.load_node(node);
                    dispatch!(level, simd => {
                        pairwise_search.search_cuts(simd, node, &sampled, &mut pairwise_best, &mut rng);
                        presorted_search.search_cuts(simd, node, &sampled, &mut presorted_best, &mut rng);
                        sorting_search.search_cuts(node, &sampled, &mut sorting_best, &mut rng);
                    });
                    assert_eq!(presorted_best.cut, sorting_best.cut);
                    results.extend(
                        [pairwise_best, presorted_best, sorting_best]
                            .map(|best| (best.gain, best.order)),
                    );
                }
                assert!(
                    results[0].0 > 0.0 && results.iter().all(|result| *result == results[0]),
                    "{results:?}"
                );
            }
        }
    }
}
