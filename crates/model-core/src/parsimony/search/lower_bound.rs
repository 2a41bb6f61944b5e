//! The lower bound of the exact search.
//!
//! In any column, a complete tree costs at least as much as the partial tree plus any one unplaced
//! taxon. So if the unplaced taxa are assigned disjoint sets of columns, the sum of their minimum
//! insertion costs on those columns is a lower bound. A candidate edge that would raise this sum
//! above the budget is pruned, and the edges that subdivide it stay pruned in all descendant search
//! nodes.

use std::cmp::Reverse;
use std::ops::Range;

use super::packed::{LANE_BITS, LANE_WORDS};
use crate::numeric::simd::run_vectorised;

#[derive(Clone, Copy, Default)]
pub(super) struct UnplacedTaxon {
    pub taxon: usize,
    /// The taxon's range in the partial tree's `candidate_edges`.
    pub start: usize,
    pub end: usize,
    /// The minimum insertion cost over all columns.
    min_cost: u32,
    /// The minimum insertion cost on the columns assigned to this taxon.
    assigned_cost: u32,
}

impl UnplacedTaxon {
    pub fn new(taxon: usize, edge_range: Range<usize>) -> Self {
        Self { taxon, start: edge_range.start, end: edge_range.end, ..Self::default() }
    }

    #[inline(always)]
    pub fn edge_range(&self) -> Range<usize> {
        self.start..self.end
    }
}

pub(super) struct LowerBound {
    /// For each candidate edge, the bitmask of columns in which inserting its taxon costs a step,
    /// padded to whole lanes.
    pub masks: Vec<u64>,
    column_count: usize,
    /// One column bitmask per unplaced taxon.
    assigned_columns: Vec<u64>,
    unassigned: Vec<u64>,
}

/// The number of words in use per mask, and the stride between masks.
#[derive(Clone, Copy)]
struct MaskLayout {
    word_count: usize,
    stride: usize,
}

impl LowerBound {
    pub fn new(taxon_count: usize, column_count: usize) -> Self {
        let stride = column_count.div_ceil(LANE_BITS).max(1) * LANE_WORDS;
        Self {
            masks: Vec::new(),
            column_count,
            assigned_columns: vec![0; taxon_count * stride],
            unassigned: vec![0; stride],
        }
    }

    /// Prunes the candidate edges that cannot be used to add all taxa within `step_budget`, and
    /// moves the taxon with the fewest candidates to the front. Returns `None` if the lower bound
    /// exceeds `step_budget`.
    pub fn prune_candidates(
        &mut self,
        unplaced: &mut [UnplacedTaxon],
        candidate_edges: &mut [u16],
        step_budget: u32,
    ) -> Option<()> {
        // With a constant word count, the loops over words unroll.
        match self.column_count.div_ceil(64) {
            ..=1 => self.prune_with_word_count::<1>(unplaced, candidate_edges, step_budget),
            2 => self.prune_with_word_count::<2>(unplaced, candidate_edges, step_budget),
            3..=LANE_WORDS => {
                self.prune_with_word_count::<LANE_WORDS>(unplaced, candidate_edges, step_budget)
            }
            _ => self.prune_with_word_count::<0>(unplaced, candidate_edges, step_budget),
        }?;
        let priority = |&index: &usize| {
            (unplaced[index].edge_range().len(), Reverse(unplaced[index].min_cost))
        };
        if let Some(next_index) = (0..unplaced.len()).min_by_key(priority) {
            unplaced[..=next_index].rotate_right(1);
        }
        Some(())
    }

    /// `WORDS` is 0 for masks of several lanes.
    fn prune_with_word_count<const WORDS: usize>(
        &mut self,
        unplaced: &mut [UnplacedTaxon],
        candidate_edges: &mut [u16],
        step_budget: u32,
    ) -> Option<()> {
        run_vectorised(
            #[inline(always)]
            || {
                let Self { masks, assigned_columns, unassigned, .. } = self;
                let (layout, mut stack_buffer) = match WORDS {
                    0 => (
                        MaskLayout { word_count: unassigned.len(), stride: unassigned.len() },
                        [0; WORDS],
                    ),
                    _ => (MaskLayout { word_count: WORDS, stride: LANE_WORDS }, [0; WORDS]),
                };
                let unassigned =
                    if WORDS == 0 { &mut unassigned[..] } else { &mut stack_buffer[..] };
                unassigned.fill(u64::MAX);
                for taxon in &mut *unplaced {
                    taxon.min_cost =
                        compute_min_cost(layout, layout.get_masks(taxon, masks), unassigned);
                }
                unplaced.sort_by_key(|taxon| Reverse(taxon.min_cost));
                let mut slack = step_budget;
                for (taxon, assigned) in
                    unplaced.iter_mut().zip(assigned_columns.chunks_exact_mut(layout.word_count))
                {
                    let masks = layout.get_masks(taxon, masks);
                    taxon.assigned_cost = if taxon.min_cost == 0 {
                        0
                    } else {
                        compute_min_cost(layout, masks, unassigned)
                    };
                    slack = slack.checked_sub(taxon.assigned_cost)?;
                    let mut stack_buffer = [0; WORDS];
                    if WORDS == 0 {
                        assign_columns(layout, masks, taxon.assigned_cost, unassigned, assigned);
                    } else {
                        assign_columns(
                            layout,
                            masks,
                            taxon.assigned_cost,
                            unassigned,
                            &mut stack_buffer,
                        );
                        assigned.copy_from_slice(&stack_buffer);
                    }
                }
                for (taxon, assigned) in
                    unplaced.iter_mut().zip(assigned_columns.chunks_exact_mut(layout.word_count))
                {
                    assigned
                        .iter_mut()
                        .zip(&*unassigned)
                        .for_each(|(assigned, unassigned)| *assigned |= unassigned);
                    prune_edges(
                        layout,
                        layout.get_masks(taxon, masks),
                        assigned,
                        slack,
                        taxon,
                        candidate_edges,
                    );
                }
                Some(())
            },
        )
    }
}

impl MaskLayout {
    #[inline(always)]
    fn get_masks<'a>(self, taxon: &UnplacedTaxon, masks: &'a [u64]) -> &'a [u64] {
        &masks[taxon.start * self.stride..taxon.end * self.stride]
    }

    #[inline(always)]
    fn count_intersection(self, a: &[u64], b: &[u64]) -> u32 {
        let mut count = 0;
        for (a, b) in a[..self.word_count].iter().zip(&b[..self.word_count]) {
            count += (a & b).count_ones();
        }
        count
    }
}

#[inline(always)]
fn compute_min_cost(layout: MaskLayout, masks: &[u64], columns: &[u64]) -> u32 {
    let mut min_cost = u32::MAX;
    for mask in masks.chunks_exact(layout.stride) {
        min_cost = min_cost.min(layout.count_intersection(mask, columns));
    }
    min_cost
}

/// Moves a small set of columns from `unassigned` to `assigned`, such that every candidate edge
/// costs at least `cost` on them.
#[inline(always)]
fn assign_columns(
    layout: MaskLayout,
    masks: &[u64],
    cost: u32,
    unassigned: &mut [u64],
    assigned: &mut [u64],
) {
    assigned.fill(0);
    if cost == 0 {
        return;
    }
    // The minimum-cost edges need all of their columns, which may also cover the other edges.
    for mask in masks.chunks_exact(layout.stride) {
        let selection_mask =
            u64::from(layout.count_intersection(mask, unassigned) == cost).wrapping_neg();
        for word in 0..layout.word_count {
            assigned[word] |= mask[word] & unassigned[word] & selection_mask;
        }
    }
    for mask in masks.chunks_exact(layout.stride) {
        let mut deficit = cost.saturating_sub(layout.count_intersection(mask, assigned));
        if deficit == 0 {
            continue;
        }
        for word in 0..layout.word_count {
            let mut available = mask[word] & unassigned[word] & !assigned[word];
            while deficit > 0 && available != 0 {
                assigned[word] |= available & available.wrapping_neg();
                available &= available - 1;
                deficit -= 1;
            }
        }
    }
    for word in 0..layout.word_count {
        unassigned[word] &= !assigned[word];
    }
}

/// Removes the candidate edges that cost more than `assigned_cost + slack` on `columns`, the
/// columns not assigned to any other taxon.
#[inline(always)]
fn prune_edges(
    layout: MaskLayout,
    masks: &[u64],
    columns: &[u64],
    slack: u32,
    taxon: &mut UnplacedTaxon,
    candidate_edges: &mut [u16],
) {
    let candidate_edges = &mut candidate_edges[taxon.edge_range()];
    let mut retained_count = 0;
    for (index, mask) in masks.chunks_exact(layout.stride).enumerate() {
        candidate_edges[retained_count] = candidate_edges[index];
        retained_count +=
            usize::from(layout.count_intersection(mask, columns) <= taxon.assigned_cost + slack);
    }
    taxon.end = taxon.start + retained_count;
}
