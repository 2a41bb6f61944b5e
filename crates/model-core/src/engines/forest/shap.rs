//! Exact Shapley values of a forest under the path-dependent TreeSHAP expectation: at a split on a
//! feature outside the coalition, each child is weighted by its fraction of the in-bag samples.
//!
//! Let each feature be in the coalition with probability t. The weight of a leaf is then the
//! product over its path's features of `t·o + (1 − t)·z`, where o is 1 if the sample passes the
//! feature's tests, and z is the fraction of in-bag samples that pass. A Shapley value is the
//! integral over t of the partial derivative in one feature's probability (Owen 1972). The
//! integrand is a polynomial, so Gauss–Legendre quadrature is exact; each point uses one SIMD lane.
//! Samples differ only in o, so a batch shares one traversal and its divisions.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f64x8};

use super::nodes::NodeId;
use super::packed::Forest;
use crate::numeric::quadrature::compute_gauss_legendre_rule;
use crate::numeric::simd::Level;

const LANES: usize = 8;
/// 16 passes give 128 quadrature points, which are exact for paths of up to 256 distinct features.
/// The error on longer paths is negligible.
const MAX_PASSES: usize = 16;

/// `LANES` quadrature points and their weights.
#[derive(Clone, Copy, Default)]
struct QuadraturePoints {
    t: [f64; LANES],
    weights: [f64; LANES],
}

/// The combined result of one feature's tests on the current path.
#[derive(Clone, Copy)]
struct FeatureState {
    /// z: the fraction of in-bag samples that pass. It is 1 until the feature is tested.
    zero_fraction: f64,
    /// o: one bit per sample, set if it passes.
    pass_mask: u64,
}

/// Stack frame of a split on the current path. `side` is the child being visited.
struct Frame<S: Simd> {
    split: usize,
    side: usize,
    /// The state of the split's feature before this split.
    parent_state: FeatureState,
    /// One bit per sample, set if it goes to the right child.
    right_mask: u64,
    /// Indexed by [`Self::get_case`]: the change in the logarithmic derivative of the feature's
    /// factor.
    derivative_deltas: [f64x8<S>; 3],
}

impl<S: Simd> Frame<S> {
    #[inline(always)]
    fn compute_pass_mask(&self) -> u64 {
        self.parent_state.pass_mask
            & if self.side == 1 { self.right_mask } else { !self.right_mask }
    }

    /// 0 if the sample failed an earlier test of the feature, 1 if it fails this one, and else 2.
    #[inline(always)]
    fn get_case(&self, sample: usize) -> usize {
        ((self.parent_state.pass_mask >> sample & 1) + (self.compute_pass_mask() >> sample & 1))
            as usize
    }
}

#[derive(Clone, Copy, Default)]
struct SubtreeSummary {
    depth: usize,
    /// The in-bag mean of one output.
    mean: f64,
}

impl Forest {
    /// Adds each feature's Shapley value for `output`, times `scale`, to each row's `attributions`.
    /// Returns the base value, the forest's in-bag mean. The Shapley values sum to the prediction
    /// minus the base value.
    pub fn add_shap_values(
        &self,
        rows: &[Vec<f32>],
        output: usize,
        scale: f64,
        attributions: &mut [Vec<f64>],
    ) -> f64 {
        let level = Level::new();
        let batch_size = u64::BITS as usize;
        let roots = self.summarise_trees(output);
        let depths: Vec<usize> = roots.iter().map(|root| root.depth).collect();
        for (rows, attributions) in rows.chunks(batch_size).zip(attributions.chunks_mut(batch_size))
        {
            let sums =
                dispatch!(level, simd => self.compute_shap_sums(simd, rows, output, &depths));
            for (sample, attributions) in attributions.iter_mut().enumerate() {
                let sample_sums = sums[sample..].iter().step_by(rows.len());
                attributions.iter_mut().zip(sample_sums).for_each(|(attribution, sum)| {
                    *attribution += scale * sum / depths.len() as f64
                });
            }
        }
        roots.iter().map(|root| root.mean).sum::<f64>() / roots.len() as f64
    }

    /// Shapley values summed over all trees, at index `feature * rows.len() + row`.
    #[inline(always)]
    fn compute_shap_sums<S: Simd>(
        &self,
        simd: S,
        rows: &[Vec<f32>],
        output: usize,
        depths: &[usize],
    ) -> Vec<f64> {
        let by_depth =
            vec![f64x8::splat(simd, 0.0); rows.len() * (depths.iter().max().unwrap_or(&0) + 1)];
        let mut traversal = ShapTraversal {
            forest: self,
            rows,
            output,
            feature_states: vec![
                FeatureState { zero_fraction: 1.0, pass_mask: u64::MAX };
                rows[0].len()
            ],
            path: Vec::new(),
            weights: by_depth.clone(),
            subtree_sums: by_depth,
            sums: vec![0.0; rows[0].len() * rows.len()],
        };
        let mut rules = vec![Vec::new(); MAX_PASSES + 1];
        for (&root, depth) in self.roots.iter().zip(depths) {
            let pass_count = depth.div_ceil(2 * LANES).min(MAX_PASSES);
            if rules[pass_count].is_empty() {
                rules[pass_count] = build_quadrature_points(pass_count);
            }
            for points in &rules[pass_count] {
                traversal.traverse_tree(
                    root,
                    f64x8::load_array(simd, points.t),
                    f64x8::load_array(simd, points.weights),
                );
            }
        }
        traversal.sums
    }

    /// Returns the summary of each tree for `output`.
    fn summarise_trees(&self, output: usize) -> Vec<SubtreeSummary> {
        let get_summary = |summaries: &[SubtreeSummary], node_id: NodeId| match node_id.is_leaf() {
            true => SubtreeSummary { depth: 0, mean: self.get_leaf_output(node_id, output) },
            false => summaries[node_id.index()],
        };
        let mut summaries = vec![SubtreeSummary::default(); self.splits.len()];
        for (index, split) in self.splits.iter().enumerate().rev() {
            let [left, right] = split.children.map(|node_id| get_summary(&summaries, node_id));
            let [left_cover, right_cover] = self.covers[index].map(f64::from);
            summaries[index] = SubtreeSummary {
                depth: 1 + left.depth.max(right.depth),
                mean: (left.mean * left_cover + right.mean * right_cover)
                    / (left_cover + right_cover),
            };
        }
        self.roots.iter().map(|&root| get_summary(&summaries, root)).collect()
    }
}

fn build_quadrature_points(pass_count: usize) -> Vec<QuadraturePoints> {
    let mut batches = vec![QuadraturePoints::default(); pass_count];
    for (index, point) in compute_gauss_legendre_rule(pass_count * LANES).into_iter().enumerate() {
        let points = &mut batches[index / LANES];
        points.t[index % LANES] = point.position;
        points.weights[index % LANES] = point.weight;
    }
    batches
}

struct ShapTraversal<'a, S: Simd> {
    forest: &'a Forest,
    rows: &'a [Vec<f32>],
    output: usize,
    /// By feature.
    feature_states: Vec<FeatureState>,
    path: Vec<Frame<S>>,
    /// Path weights, indexed by depth and then by row.
    weights: Vec<f64x8<S>>,
    /// Weighted sums of the visited leaves in each subtree, indexed like `weights`.
    subtree_sums: Vec<f64x8<S>>,
    sums: Vec<f64>,
}

impl<S: Simd> ShapTraversal<'_, S> {
    /// Only a feature's last test on a path applies to a leaf. Each test therefore adds its term
    /// for the leaves below it, and subtracts the term of the previous test of that feature.
    #[inline(always)]
    fn traverse_tree(&mut self, mut node: NodeId, t: f64x8<S>, weights: f64x8<S>) {
        let row_count = self.rows.len();
        let zeros = f64x8::splat(t.simd, 0.0);
        // The logarithmic derivative for a failing sample is independent of `zero_fraction`.
        let failing_derivative = 1.0 / (t - 1.0);
        self.weights[..row_count].fill(weights);
        loop {
            let depth_range = self.path.len() * row_count..(self.path.len() + 1) * row_count;
            if node.is_leaf() {
                let value = self.forest.get_leaf_output(node, self.output);
                for (subtree_sums, &weight) in self.subtree_sums[depth_range.clone()]
                    .iter_mut()
                    .zip(&self.weights[depth_range])
                {
                    *subtree_sums = weight * value;
                }
                if !self.backtrack() {
                    return;
                }
            } else {
                let split = &self.forest.splits[node.index()];
                let is_right =
                    |row: &Vec<f32>| u64::from(row[split.feature as usize] > split.threshold);
                let right_mask =
                    self.rows.iter().rev().fold(0, |bits, row| bits << 1 | is_right(row));
                let parent_state = self.feature_states[split.feature as usize];
                self.subtree_sums[depth_range].fill(zeros);
                self.path.push(Frame {
                    split: node.index(),
                    side: 0,
                    parent_state,
                    right_mask,
                    derivative_deltas: [zeros; 3],
                });
            }
            node = self.descend_to_child(t, failing_derivative);
        }
    }

    /// Accumulates and pops finished frames. Returns whether an unvisited child remains.
    #[inline(always)]
    fn backtrack(&mut self) -> bool {
        let row_count = self.rows.len();
        while let Some(depth) = self.path.len().checked_sub(1) {
            let frame = &mut self.path[depth];
            let feature = self.forest.splits[frame.split].feature as usize;
            let (parent_sums, child_sums) =
                self.subtree_sums[depth * row_count..][..2 * row_count].split_at_mut(row_count);
            let sums = &mut self.sums[feature * row_count..][..row_count];
            for sample in 0..row_count {
                sums[sample] += (child_sums[sample]
                    * frame.derivative_deltas[frame.get_case(sample)])
                .reduce_sum();
                parent_sums[sample] += child_sums[sample];
            }
            if frame.side == 0 {
                frame.side = 1;
                return true;
            }
            self.feature_states[feature] = frame.parent_state;
            self.path.truncate(depth);
        }
        false
    }

    /// Updates the path weights for child `side` of the top frame, and returns that child.
    #[inline(always)]
    fn descend_to_child(&mut self, t: f64x8<S>, failing_derivative: f64x8<S>) -> NodeId {
        let row_count = self.rows.len();
        let depth = self.path.len() - 1;
        let frame = &mut self.path[depth];
        let split = &self.forest.splits[frame.split];
        let covers = self.forest.covers[frame.split];
        let cover_fraction =
            f64::from(covers[frame.side & 1]) / (f64::from(covers[0]) + f64::from(covers[1]));
        let parent_fraction = frame.parent_state.zero_fraction;
        let zero_fraction = frame.parent_state.zero_fraction * cover_fraction;
        self.feature_states[split.feature as usize] =
            FeatureState { zero_fraction, pass_mask: frame.compute_pass_mask() };

        // The feature's factor for a passing sample, and the reciprocal of its previous factor.
        let factor = t * (1.0 - zero_fraction) + zero_fraction;
        let inverse_parent_factor = if parent_fraction < 1.0 {
            1.0 / (t * (1.0 - parent_fraction) + parent_fraction)
        } else {
            f64x8::splat(t.simd, 1.0)
        };
        let parent_derivative = inverse_parent_factor * (1.0 - parent_fraction);
        frame.derivative_deltas[1] = failing_derivative - parent_derivative;
        frame.derivative_deltas[2] = (1.0 - zero_fraction) / factor - parent_derivative;
        let ratios = [
            f64x8::splat(t.simd, cover_fraction),
            (1.0 - t) * zero_fraction * inverse_parent_factor,
            factor * inverse_parent_factor,
        ];
        let (parent_weights, child_weights) =
            self.weights[depth * row_count..][..2 * row_count].split_at_mut(row_count);
        for sample in 0..row_count {
            child_weights[sample] = parent_weights[sample] * ratios[frame.get_case(sample)];
        }
        split.children[frame.side & 1]
    }
}

#[cfg(test)]
mod tests {
    use ndarray::Array2;
    use rand::RngExt;

    use super::*;
    use crate::Progress;
    use crate::data::target::Target;
    use crate::engines::forest::{CandidateFeatures, ForestPlan, ForestSettings, RankedFeatures};
    use crate::numeric::random::Seed;

    const FEATURE_COUNT: usize = 6;

    /// `coalition` is a bit mask of features.
    fn compute_expectation(
        forest: &Forest,
        node: NodeId,
        row: &[f32],
        coalition: usize,
        output: usize,
    ) -> f64 {
        if node.is_leaf() {
            return forest.get_leaf_output(node, output);
        }
        let split = forest.splits[node.index()];
        let covers = forest.covers[node.index()].map(f64::from);
        let child_values =
            split.children.map(|child| compute_expectation(forest, child, row, coalition, output));
        match coalition >> split.feature & 1 {
            1 => child_values[usize::from(row[split.feature as usize] > split.threshold)],
            _ => {
                (child_values[0] * covers[0] + child_values[1] * covers[1])
                    / (covers[0] + covers[1])
            }
        }
    }

    fn compute_exact_shapley(forest: &Forest, row: &[f32], feature: usize, output: usize) -> f64 {
        let factorial = |n: usize| (1..=n).product::<usize>() as f64;
        let value = |coalition| {
            let trees = forest
                .roots
                .iter()
                .map(|&node| compute_expectation(forest, node, row, coalition, output));
            trees.sum::<f64>() / forest.roots.len() as f64
        };
        let term = |coalition: usize| {
            let coalition_size = coalition.count_ones() as usize;
            let weight = factorial(coalition_size) * factorial(FEATURE_COUNT - coalition_size - 1)
                / factorial(FEATURE_COUNT);
            weight * (value(coalition | 1 << feature) - value(coalition))
        };
        (0..1 << FEATURE_COUNT).filter(|coalition| coalition >> feature & 1 == 0).map(term).sum()
    }

    #[test]
    fn shap_values_match_definition_at_each_simd_level() {
        let mut rng = Seed(1).to_rng();
        let inputs = Array2::from_shape_simple_fn((150, FEATURE_COUNT), || rng.random::<f64>());
        let features = &RankedFeatures::from_dense(inputs.view()).unwrap();
        let labels = (0..150).map(|_| rng.random_range(0..3)).collect();
        let values = Target::Values(inputs.outer_iter().map(|x| x[0] * x[1] + x[2]).collect());
        for (target, output) in [(&Target::Classes { labels, class_count: 3 }, 2), (&values, 0)] {
            let candidates = &CandidateFeatures::uniform(features, 0..FEATURE_COUNT);
            let settings = ForestSettings::new(4, 2, Seed(2));
            let plan = ForestPlan { features, target, candidates, settings };
            let forest = plan.grow_forest(&Progress::default()).unwrap().forest;
            let rows: Vec<Vec<f32>> =
                (0..66).map(|_| rng.random::<[f32; FEATURE_COUNT]>().into()).collect();
            let mut attributions = vec![vec![0.0; FEATURE_COUNT]; rows.len()];
            forest.add_shap_values(&rows, output, 1.0, &mut attributions);
            let depths: Vec<_> =
                forest.summarise_trees(output).iter().map(|summary| summary.depth).collect();
            for sample in [0, 63, 65] {
                let row = &rows[sample..=sample];
                let baseline_sums = dispatch!(Level::baseline(), simd => forest.compute_shap_sums(simd, row, output, &depths));
                for (feature, sum) in baseline_sums.into_iter().enumerate() {
                    let expected = compute_exact_shapley(&forest, &row[0], feature, output);
                    for attribution in [attributions[sample][feature], sum / 4.0] {
                        assert!(
                            (attribution - expected).abs() < 1e-12,
                            "attribution {attribution}, expected {expected}"
                        );
                    }
                }
            }
        }
    }
}
