//! Split search by prefix sums over a feature's presorted list. Samples outside the node contribute
//! 0, so no filtering is needed. Each lane holds one list entry, so all lanes are used even with
//! few candidate features.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, i32x8, i32x16, i64x8, u32x8};

use super::best_cut::BestCut;
use super::criteria::{SizeLimits, compute_variance_gain};
use super::node::Node;
use crate::engines::forest::candidates::SampledFeature;
use crate::engines::forest::ranks::{CHUNK_SIZE, unpack_rank, unpack_sample};
use crate::numeric::random::Rng;

/// Relative tolerance that exceeds the rounding difference between comparing gains with and without
/// division.
const GAIN_TOLERANCE: f32 = 1e-5;

pub(super) struct PresortedSearch {
    /// Indexed by sample: `residual << 32 | count`, or 0 outside the node. The length is a power of
    /// two.
    terms: Vec<i64>,
    prefix_sums: Vec<[i64; CHUNK_SIZE]>,
}

/// Maps a list entry to its term. The mask leaves every sample index unchanged, and eliminates the
/// bounds check.
#[inline(always)]
fn build_term_lookup(terms: &[i64]) -> impl Fn(u32) -> i64 {
    let mask = terms.len() - 1;
    let terms = &terms[..=mask];
    move |entry| terms[unpack_sample(entry) & mask]
}

impl PresortedSearch {
    pub fn new(sample_count: usize) -> Self {
        let prefix_sums = vec![[0; CHUNK_SIZE]; sample_count.div_ceil(CHUNK_SIZE)];
        Self { terms: vec![0; (sample_count + 1).next_power_of_two()], prefix_sums }
    }

    #[inline(always)]
    pub fn search_cuts<S: Simd>(
        &mut self,
        simd: S,
        node: &Node,
        candidates: &[SampledFeature],
        best: &mut BestCut,
        rng: &mut Rng,
    ) {
        let terms = &mut self.terms[..];
        for (member, residual) in node.iter_residuals() {
            terms[usize::from(member.sample())] =
                i64::from(residual) << 32 | i64::from(member.count());
        }
        // Dense features first: they tend to have higher gains, which prunes more of the rest.
        for candidate in candidates.iter().rev() {
            match node.plan.settings.random_cuts {
                true => self.evaluate_random_cut(node, candidate, best, rng),
                false => self.evaluate_all_cuts(simd, node, candidate, best),
            }
        }
        let terms = &mut self.terms[..];
        node.members.iter().for_each(|member| terms[usize::from(member.sample())] = 0);
    }

    #[inline(always)]
    fn evaluate_all_cuts<S: Simd>(
        &mut self,
        simd: S,
        node: &Node,
        candidate: &SampledFeature,
        best: &mut BestCut,
    ) {
        let list = node.plan.features.column(candidate.feature).sorted_entries();
        let limits = SizeLimits::from_node(node);
        let chunks = list.as_chunks::<CHUNK_SIZE>().0;
        let term = build_term_lookup(&self.terms);
        let sums = &mut self.prefix_sums[..chunks.len()];
        let mut prefix_sum = 0i64;
        for (sums, chunk) in sums.iter_mut().zip(chunks) {
            for lane in 0..CHUNK_SIZE {
                prefix_sum = prefix_sum.wrapping_add(term(chunk[lane]));
                sums[lane] = prefix_sum;
            }
        }
        if best.gain > 0.0 && !can_reach_gain(simd, sums, limits.node_count, best.gain) {
            return;
        }

        let mut gains = f32x8::splat(simd, -1.0);
        let mut best_indices = u32x8::splat(simd, 0);
        let mut entry_indices = u32x8::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7]);
        for (sums, (&chunk, &next)) in sums.iter().zip(chunks.iter().zip(list[1..].as_chunks().0)) {
            let (counts, residuals) = unpack_sums(simd, sums);
            let (gain, is_allowed) = limits.compute_gains(counts, residuals);
            let rank_change =
                (u32x8::load_array(simd, chunk) ^ u32x8::load_array(simd, next)) >> 16;
            let is_better = rank_change.cast_signed().simd_gt(0) & is_allowed & gain.simd_gt(gains);
            (gains, best_indices) =
                (is_better.select(gain, gains), is_better.select(entry_indices, best_indices));
            entry_indices += CHUNK_SIZE as u32;
        }
        let gain = gains.reduce_max();
        if best.is_worse_than(gain, candidate.order) {
            // Entries outside the node repeat the previous gain, so the first maximum is in the
            // node.
            let first_index =
                gains.simd_eq(gain).select(best_indices, u32x8::splat(simd, u32::MAX)).reduce_min();
            let list = &list[first_index as usize..];
            let next_entry = list[1..].iter().find(|&&entry| term(entry) != 0);
            best.set_cut(
                candidate,
                gain,
                [next_entry.map_or(0, |&entry| unpack_rank(entry)), unpack_rank(list[0])],
            );
        }
    }

    #[inline(always)]
    fn evaluate_random_cut(
        &self,
        node: &Node,
        candidate: &SampledFeature,
        best: &mut BestCut,
        rng: &mut Rng,
    ) {
        let column = node.plan.features.column(candidate.feature);
        let term = build_term_lookup(&self.terms);
        let Some(first_index) = column.sorted_entries().iter().position(|&entry| term(entry) != 0)
        else {
            return;
        };
        let list = &column.sorted_entries()[first_index..];
        let rank = node.plan.features.build_rank_lookup();
        let max_rank = unpack_rank(list[0]);
        let mut min_rank = 0;
        if list.len() > node.members.len() {
            let mut ranks =
                node.members.iter().map(|member| rank(member.sample(), candidate.feature));
            min_rank = ranks
                .try_fold(max_rank, |min_rank, member_rank| {
                    (member_rank > 0).then(|| min_rank.min(member_rank))
                })
                .unwrap_or(0);
        }
        let low = column.sample_cut_rank(min_rank, max_rank, rng);
        let right_entries = list.iter().take_while(|&&entry| unpack_rank(entry) > low);
        let sum = right_entries.fold(0, |sum: i64, &entry| sum.wrapping_add(term(entry)));
        let limits = SizeLimits::from_node(node);
        let count = sum as i32 as f32;
        let gain = compute_variance_gain(limits.node_count, count, (sum >> 32) as i32 as f32);
        if limits.is_allowed(count) & best.is_worse_than(gain, candidate.order) {
            best.set_cut(candidate, gain, [low, low + 1]);
        }
    }
}

/// Unpacks `sums` into counts and residuals.
#[inline(always)]
fn unpack_sums<S: Simd>(simd: S, sums: &[i64; CHUNK_SIZE]) -> (i32x8<S>, i32x8<S>) {
    let (first_half, second_half) =
        i64x8::load_array_ref(simd, sums).bitcast::<i32x16<S>>().split();
    first_half.deinterleave(second_half)
}

/// Division-free test of whether any cut can reach `min_gain`. It prunes most features.
#[inline(always)]
fn can_reach_gain<S: Simd>(
    simd: S,
    sums: &[[i64; CHUNK_SIZE]],
    node_count: f32,
    min_gain: f32,
) -> bool {
    let min_gain = min_gain * (1.0 - GAIN_TOLERANCE);
    let mut margins = f32x8::splat(simd, 0.0);
    for sums in sums {
        let (counts, residuals) = unpack_sums(simd, sums);
        let counts: f32x8<S> = counts.to_float();
        let residuals: f32x8<S> = residuals.to_float();
        margins = margins.max(residuals * residuals - counts * min_gain * (node_count - counts));
    }
    margins.simd_gt(0.0).any_true()
}
