//! The node being split: its in-bag samples and their contributions to the split criterion.

use crate::data::target::Target;
use crate::engines::forest::plan::ForestPlan;

/// As in ranger, a regression node with at most this many in-bag samples is a leaf.
const MAX_REGRESSION_LEAF_SIZE: i32 = 5;
/// Up to this in-bag count, the residual sums of a binary node fit in 32 bits.
const MAX_BINARY_COUNT: i32 = 90_000;
/// Up to this in-bag count, a child's count and residual sum can be packed into 32 bits.
pub(super) const MAX_PACKED_COUNT: i32 = 255;

/// An in-bag sample: `sample << 16 | tag`, where a tag is `class << 8 | count` and never 0.
#[derive(Clone, Copy, Default)]
pub(in crate::engines::forest) struct InBagSample(pub(super) u32);

impl InBagSample {
    pub fn new(sample: u16, class: u8, count: u8) -> Self {
        Self(u32::from(sample) << 16 | u32::from(class) << 8 | u32::from(count))
    }

    #[inline(always)]
    pub fn sample(self) -> u16 {
        (self.0 >> 16) as u16
    }

    #[inline(always)]
    pub fn class(self) -> u8 {
        (self.0 >> 8) as u8
    }

    /// The sample's in-bag multiplicity.
    #[inline(always)]
    pub fn count(self) -> i32 {
        (self.0 & 0xff) as i32
    }
}

#[derive(Clone, Copy)]
pub(super) enum CriterionKind {
    Binary(BinaryCounts),
    Multiclass { class_count: usize },
    Regression,
}

/// `positive_class` is coded as 1 and the other class as 0. Residuals are multiplied by the node's
/// in-bag count, which makes them integers.
#[derive(Clone, Copy)]
pub(super) struct BinaryCounts {
    positive_class: u8,
    positive_count: i32,
    negative_count: i32,
}

impl BinaryCounts {
    #[inline(always)]
    pub fn compute_residual(self, member: InBagSample) -> i32 {
        let is_positive = member.0 & 0xff00 == u32::from(self.positive_class) << 8;
        member.count().wrapping_mul(if is_positive {
            self.negative_count
        } else {
            -self.positive_count
        })
    }

    /// The gain of a cut with two pure children.
    pub fn compute_perfect_gain(self) -> f32 {
        self.positive_count as f32 * self.negative_count as f32
    }
}

pub(super) struct Node<'a> {
    pub plan: &'a ForestPlan<'a>,
    pub members: &'a [InBagSample],
    /// The in-bag count, including multiplicities.
    pub count: i32,
    pub criterion_kind: CriterionKind,
    pub statistics: &'a NodeStatistics,
}

/// Per-node inputs of the split criteria.
pub(super) struct NodeStatistics {
    /// For each member: its multiplicity times its deviation from the node's mean, in a fixed-point
    /// scale chosen per node. They sum to 0. Unused for multiclass nodes.
    pub residuals: Vec<i32>,
    pub class_counts: Box<[f32; 256]>,
}

impl<'a> Node<'a> {
    /// `None` if the node is pure, or too small for regression.
    #[inline(always)]
    pub fn new(
        plan: &'a ForestPlan,
        members: &'a [InBagSample],
        statistics: &'a mut NodeStatistics,
    ) -> Option<Self> {
        if members.len() == 1 {
            return None;
        }
        let count = members.iter().fold(0, |sum: i32, member| sum.wrapping_add(member.count()));
        let criterion_kind = match plan.target {
            Target::Classes { class_count: 2, .. } if count <= MAX_BINARY_COUNT => {
                statistics.prepare_binary(members, count, 1)
            }
            Target::Classes { class_count, .. } => {
                statistics.prepare_multiclass(members, count, *class_count)
            }
            Target::Values(y) | Target::Counts(y) => {
                statistics.prepare_regression(members, count, y)
            }
        }?;
        Some(Self { plan, members, count, criterion_kind, statistics })
    }

    /// Each member with its residual.
    #[inline(always)]
    pub fn iter_residuals(&self) -> impl Iterator<Item = (InBagSample, i32)> {
        self.members.iter().copied().zip(self.statistics.residuals.iter().copied())
    }
}

impl NodeStatistics {
    pub fn new(sample_count: usize) -> Self {
        Self { residuals: vec![0; sample_count], class_counts: Box::new([0.0; 256]) }
    }

    #[inline(always)]
    fn prepare_multiclass(
        &mut self,
        members: &[InBagSample],
        count: i32,
        class_count: usize,
    ) -> Option<CriterionKind> {
        let counts = &mut self.class_counts;
        counts[..class_count].fill(0.0);
        members
            .iter()
            .for_each(|member| counts[usize::from(member.class())] += member.count() as f32);
        match counts[..class_count].iter().filter(|&&count| count > 0.0).count() {
            1 => None,
            2 if count <= MAX_BINARY_COUNT => {
                self.prepare_binary(members, count, members[0].class())
            }
            _ => Some(CriterionKind::Multiclass { class_count }),
        }
    }

    #[inline(always)]
    fn prepare_binary(
        &mut self,
        members: &[InBagSample],
        count: i32,
        positive_class: u8,
    ) -> Option<CriterionKind> {
        let positive_counts = members
            .iter()
            .map(|member| if member.class() == positive_class { member.count() } else { 0 });
        let positive_count = positive_counts.fold(0, i32::wrapping_add);
        if positive_count == 0 || positive_count == count {
            return None;
        }
        let classes =
            BinaryCounts { positive_class, positive_count, negative_count: count - positive_count };
        for (residual, &member) in self.residuals.iter_mut().zip(members) {
            *residual = classes.compute_residual(member);
        }
        Some(CriterionKind::Binary(classes))
    }

    /// Uses the largest fixed-point scale at which the sums cannot overflow, which gives at least
    /// single precision.
    #[inline(always)]
    fn prepare_regression(
        &mut self,
        members: &[InBagSample],
        count: i32,
        y: &[f64],
    ) -> Option<CriterionKind> {
        if count <= MAX_REGRESSION_LEAF_SIZE {
            return None;
        }
        // Subtracting one of the values makes a pure node's deviations exactly 0.
        let origin = y[usize::from(members[0].sample())];
        let weighted_deviation = |member: &InBagSample, centre: f64| {
            (y[usize::from(member.sample())] - origin - centre) * f64::from(member.count())
        };
        let mean = members.iter().map(|member| weighted_deviation(member, 0.0)).sum::<f64>()
            / f64::from(count);
        let total_deviation: f64 =
            members.iter().map(|member| weighted_deviation(member, mean).abs()).sum();
        if total_deviation == 0.0 {
            return None;
        }
        let integer_range = if count <= MAX_PACKED_COUNT { 1.6e7 } else { 2e9 };
        let scale = (integer_range / total_deviation).min(f64::MAX);
        let mut cumulative_sum = 0.0;
        let mut previous_sum = 0;
        // Rounding the cumulative sum instead of each term keeps the total at 0.
        for (residual, member) in self.residuals.iter_mut().zip(members) {
            cumulative_sum += weighted_deviation(member, mean) * scale;
            *residual = (cumulative_sum as i32)
                .wrapping_sub(std::mem::replace(&mut previous_sum, cumulative_sum as i32));
        }
        Some(CriterionKind::Regression)
    }
}
