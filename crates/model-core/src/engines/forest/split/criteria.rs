//! Split criteria. A criterion consumes rows in descending rank order, and after each row returns
//! every lane's gain for the cut that sends the consumed samples to the right child.

use std::ops::{Div, Mul, Sub};

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, i32x8, mask32x8};

use super::lanes::{KeyRow, LANES};
use super::node::Node;

pub(super) trait Criterion {
    fn accumulate_row(&mut self, row: &KeyRow) -> CutScores;
}

/// The scores of one cut per lane.
#[derive(Default)]
pub(super) struct CutScores {
    /// The in-bag count of the right child.
    pub right_counts: [f32; LANES],
    /// Non-negative when both children are non-empty.
    pub gains: [f32; LANES],
}

/// One sample's contribution to the variance criterion.
#[derive(Clone, Copy, Default)]
pub(super) struct Term {
    pub count: i32,
    pub residual: i32,
}

/// The in-bag count of a node, and the minimum in-bag count of a child.
#[derive(Clone, Copy)]
pub(super) struct SizeLimits {
    pub node_count: f32,
    min_leaf_size: f32,
}

impl SizeLimits {
    #[inline(always)]
    pub fn from_node(node: &Node) -> Self {
        Self {
            node_count: node.count as f32,
            min_leaf_size: node.plan.settings.min_leaf_size as f32,
        }
    }

    #[inline(always)]
    pub fn is_allowed(self, child_count: f32) -> bool {
        (child_count >= self.min_leaf_size) & (child_count <= self.node_count - self.min_leaf_size)
    }

    /// [`compute_variance_gain`] and [`Self::is_allowed`] for eight cuts.
    #[inline(always)]
    pub fn compute_gains<S: Simd>(
        self,
        counts: i32x8<S>,
        residuals: i32x8<S>,
    ) -> (f32x8<S>, mask32x8<S>) {
        let counts: f32x8<S> = counts.to_float();
        let residuals: f32x8<S> = residuals.to_float();
        let is_allowed = counts.min(self.node_count - counts).simd_ge(self.min_leaf_size);
        (compute_variance_gain(self.node_count, counts, residuals), is_allowed)
    }
}

/// Variance reduction, up to a constant factor per node. On a 0/1 outcome it ranks cuts as Gini
/// impurity does. One child has `count` samples, whose deviations from the node's mean sum to
/// `residual`.
///
/// Residuals are summed as integers, so equal partitions have equal gains for any feature.
#[inline(always)]
pub(super) fn compute_variance_gain<T>(node_count: f32, count: T, residual: T) -> T
where
    T: Copy + Mul<Output = T> + Div<Output = T>,
    f32: Sub<T, Output = T>,
{
    residual * residual / (count * (node_count - count))
}

pub(super) struct VarianceCriterion<F> {
    /// Maps a tag to its [`Term`].
    get_term: F,
    node_count: f32,
    counts: [i32; LANES],
    residuals: [i32; LANES],
}

impl<F> VarianceCriterion<F> {
    #[inline(always)]
    pub fn new(get_term: F, node_count: f32) -> Self {
        Self { get_term, node_count, counts: [0; LANES], residuals: [0; LANES] }
    }
}

impl<F: Fn(u32) -> Term> Criterion for VarianceCriterion<F> {
    #[inline(always)]
    fn accumulate_row(&mut self, row: &KeyRow) -> CutScores {
        let mut right_counts = [0.0; LANES];
        let mut gains = [0.0; LANES];
        for lane in 0..LANES {
            let Term { count, residual } = (self.get_term)(row.0[lane] & 0xffff);
            self.counts[lane] = self.counts[lane].wrapping_add(count);
            self.residuals[lane] = self.residuals[lane].wrapping_add(residual);
            right_counts[lane] = self.counts[lane] as f32;
            gains[lane] = compute_variance_gain(
                self.node_count,
                right_counts[lane],
                self.residuals[lane] as f32,
            );
        }
        CutScores { right_counts, gains }
    }
}

/// Gini criterion for three or more classes: Σ count² / size, summed over the two children. A tag
/// is `class << 8 | count`.
pub(super) struct GiniCriterion<'a> {
    class_counts: &'a [f32; 256],
    node_count: f32,
    right_class_counts: &'a mut [[f32; LANES]; 256],
    right_counts: [f32; LANES],
    right_squares: [f64; LANES],
    left_squares: [f64; LANES],
}

impl<'a> GiniCriterion<'a> {
    #[inline(always)]
    pub fn new(
        class_counts: &'a [f32; 256],
        class_count: usize,
        right_class_counts: &'a mut Vec<[f32; LANES]>,
    ) -> Self {
        right_class_counts.resize(256, [0.0; LANES]);
        let right_class_counts = right_class_counts
            .first_chunk_mut::<256>()
            .expect("the vector was resized to 256 entries");
        right_class_counts[..class_count].fill([0.0; LANES]);
        let used_counts = class_counts[..class_count].iter();
        Self {
            class_counts,
            node_count: used_counts.clone().sum(),
            right_class_counts,
            right_counts: [0.0; LANES],
            right_squares: [0.0; LANES],
            left_squares: [used_counts.map(|&count| f64::from(count).powi(2)).sum(); LANES],
        }
    }
}

impl Criterion for GiniCriterion<'_> {
    #[inline(always)]
    fn accumulate_row(&mut self, row: &KeyRow) -> CutScores {
        let mut right_class_count = [0.0; LANES];
        let mut class_total = [0.0; LANES];
        let mut gains = [0.0; LANES];
        for lane in 0..LANES {
            let class = (row.0[lane] >> 8 & 0xff) as usize;
            right_class_count[lane] = self.right_class_counts[class][lane];
            class_total[lane] = self.class_counts[class];
            self.right_class_counts[class][lane] += (row.0[lane] & 0xff) as f32;
        }
        for lane in 0..LANES {
            let multiplicity = (row.0[lane] & 0xff) as f32;
            let left_count = class_total[lane] - right_class_count[lane];
            self.right_counts[lane] += multiplicity;
            self.right_squares[lane] +=
                f64::from(multiplicity * (2.0 * right_class_count[lane] + multiplicity));
            self.left_squares[lane] -= f64::from(multiplicity * (2.0 * left_count - multiplicity));
            gains[lane] = self.right_squares[lane] as f32 / self.right_counts[lane]
                + self.left_squares[lane] as f32 / (self.node_count - self.right_counts[lane]);
        }
        CutScores { right_counts: self.right_counts, gains }
    }
}
