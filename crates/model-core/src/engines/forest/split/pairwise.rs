//! Split search by pairwise comparison, which avoids sorting in small nodes: a cut at one sample's
//! rank sends all lower ranks to the left child. Each lane holds one feature.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, i32x8};

use super::best_cut::BestCut;
use super::criteria::SizeLimits;
use super::node::Node;
use crate::engines::forest::candidates::SampledFeature;
use crate::numeric::random::Rng;

pub(super) const LANES: usize = 8;

#[derive(Default)]
pub(super) struct PairwiseSearch {
    /// For each member: its rank in each lane's feature.
    rows: Vec<[i32; LANES]>,
    /// For each member: `residual << 8 | count`.
    terms: Vec<i32>,
}

impl PairwiseSearch {
    #[inline(always)]
    pub fn load_node(&mut self, node: &Node) {
        if self.rows.len() < node.members.len() {
            self.rows.resize(node.members.len(), [0; LANES]);
            self.terms.resize(node.members.len(), 0);
        }
        for (term, (member, residual)) in self.terms.iter_mut().zip(node.iter_residuals()) {
            *term = residual << 8 | member.count();
        }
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
        let rows = &mut self.rows[..node.members.len()];
        let limits = SizeLimits::from_node(node);
        for batch in candidates.chunks(LANES) {
            gather_ranks(node, batch, rows);
            let rows = &*rows;
            let terms = &self.terms[..];
            let random_cuts = match node.plan.settings.random_cuts {
                true => Some(sample_cuts(simd, node, batch, rows, rng)),
                false => None,
            };
            let mut gains = f32x8::splat(simd, -1.0);
            let mut cut_ranks = i32x8::splat(simd, 0);
            for &cut in random_cuts.as_ref().map_or(rows, std::slice::from_ref) {
                let cut = i32x8::load_array(simd, cut);
                let mut sums = i32x8::splat(simd, 0);
                for (&row, &term) in rows.iter().zip(terms) {
                    sums += i32x8::load_array(simd, row).simd_lt(cut).to_vector() & term;
                }
                let (gain, is_allowed) = limits.compute_gains(sums & 0xff, sums >> 8);
                let is_better = is_allowed & gain.simd_gt(gains);
                (gains, cut_ranks) =
                    (is_better.select(gain, gains), is_better.select(cut, cut_ranks));
            }
            if gains.simd_ge(best.gain).any_true() {
                let cut_ranks = cut_ranks.to_array();
                best.update_from_lanes(batch, &gains.to_array(), |lane| {
                    let left_ranks =
                        rows.iter().map(|row| row[lane] * i32::from(row[lane] < cut_ranks[lane]));
                    let low = if random_cuts.is_some() {
                        cut_ranks[lane] - 1
                    } else {
                        left_ranks.fold(0, i32::max)
                    };
                    [low as u16, cut_ranks[lane] as u16]
                });
            }
        }
    }
}

/// Unused lanes repeat the last feature.
#[inline(always)]
fn gather_ranks(node: &Node, batch: &[SampledFeature], rows: &mut [[i32; LANES]]) {
    let mut columns = [0; LANES];
    for (lane, column) in columns.iter_mut().enumerate() {
        *column = batch[lane.min(batch.len() - 1)].feature as usize;
    }
    for (row, member) in rows.iter_mut().zip(node.members) {
        let ranks = node.plan.features.row(member.sample());
        for lane in 0..LANES {
            row[lane] = ranks[columns[lane]].into();
        }
    }
}

/// Samples a random cut per lane, and returns the lowest rank that goes to the right child.
#[inline(always)]
fn sample_cuts<S: Simd>(
    simd: S,
    node: &Node,
    batch: &[SampledFeature],
    rows: &[[i32; LANES]],
    rng: &mut Rng,
) -> [i32; LANES] {
    let mut min_ranks = i32x8::splat(simd, i32::MAX);
    let mut max_ranks = i32x8::splat(simd, 0);
    for &row in rows {
        let row = i32x8::load_array(simd, row);
        (min_ranks, max_ranks) = (min_ranks.min(row), max_ranks.max(row));
    }
    let min_ranks = min_ranks.to_array();
    let max_ranks = max_ranks.to_array();
    let mut cuts = [0; LANES];
    for (lane, candidate) in (0..LANES).zip(batch) {
        let column = node.plan.features.column(candidate.feature);
        cuts[lane] =
            i32::from(column.sample_cut_rank(min_ranks[lane] as u16, max_ranks[lane] as u16, rng))
                + 1;
    }
    cuts
}
