//! Split search by sorting. Each lane holds one feature: the node's samples above rank 0, by rank.

use super::best_cut::BestCut;
use super::criteria::{Criterion, CutScores, GiniCriterion, SizeLimits, Term, VarianceCriterion};
use super::lanes::{self, KeyRow, LANES};
use super::node::{CriterionKind, InBagSample, Node};
use crate::engines::forest::candidates::SampledFeature;
use crate::engines::forest::ranks::{unpack_rank, unpack_sample};
use crate::numeric::random::Rng;

pub(super) struct SortingSearch {
    /// Indexed by sample; 0 outside the node. For regression, a tag is the 1-based member index.
    tags: Vec<u16>,
    /// For regression, indexed by tag. The length is a power of two.
    terms: Vec<Term>,
    right_class_counts: Vec<[f32; LANES]>,
    /// Keys are `rank << 16 | tag`. Reset to 0 (padding) between batches.
    rows: Vec<KeyRow>,
}

/// The numbers of leading rows that a batch occupies, and that need sorting.
struct RowCounts {
    row_count: usize,
    unsorted_count: usize,
}

/// The best cut of each lane.
struct LaneOptima {
    /// −1 if the lane has no valid cut.
    gains: [f32; LANES],
    /// The index of the last row in the cut's right child.
    row_indices: [u32; LANES],
}

impl SortingSearch {
    pub fn new(sample_count: usize) -> Self {
        let terms = vec![Term::default(); (sample_count + 1).next_power_of_two()];
        Self {
            tags: vec![0; sample_count + 1],
            terms,
            right_class_counts: Vec::new(),
            rows: Vec::new(),
        }
    }

    #[inline(always)]
    pub fn search_cuts(
        &mut self,
        node: &Node,
        candidates: &[SampledFeature],
        best: &mut BestCut,
        rng: &mut Rng,
    ) {
        let row_count = lanes::round_up_row_count(node.members.len()) + 1;
        self.rows.resize(self.rows.len().max(row_count), KeyRow::default());
        let tags = &mut self.tags[..];
        if let CriterionKind::Regression = node.criterion_kind {
            for (((member, residual), term), tag) in
                node.iter_residuals().zip(&mut self.terms[1..]).zip(1..)
            {
                tags[usize::from(member.sample())] = tag;
                *term = Term { count: member.count(), residual };
            }
        } else {
            node.members
                .iter()
                .for_each(|member| tags[usize::from(member.sample())] = member.0 as u16);
        }
        for batch in candidates.chunks(LANES) {
            self.evaluate_batch(node, batch, best, rng);
        }
        node.members.iter().for_each(|member| self.tags[usize::from(member.sample())] = 0);
    }

    #[inline(always)]
    fn evaluate_batch(
        &mut self,
        node: &Node,
        batch: &[SampledFeature],
        best: &mut BestCut,
        rng: &mut Rng,
    ) {
        let RowCounts { row_count, unsorted_count } = self.fill_lanes(node, batch);
        let random_cuts = if node.plan.settings.random_cuts {
            // A lane with fewer entries than the node includes a padding row, so its minimum rank
            // is 0.
            let rows = &self.rows[..node.members.len().min(row_count + 1)];
            Some(sample_cuts(node, batch, rows, rng))
        } else {
            lanes::sort_lanes(&mut self.rows, unsorted_count);
            None
        };
        let rows = &self.rows[..=row_count];
        let limits = SizeLimits::from_node(node);
        let LaneOptima { gains, row_indices } = match node.criterion_kind {
            CriterionKind::Binary(classes) => {
                let term = |tag| Term {
                    count: InBagSample(tag).count(),
                    residual: classes.compute_residual(InBagSample(tag)),
                };
                scan_rows(
                    rows,
                    random_cuts,
                    limits,
                    VarianceCriterion::new(term, limits.node_count),
                )
            }
            CriterionKind::Regression => {
                // The mask leaves every tag unchanged, and eliminates the bounds check.
                let mask = self.terms.len() - 1;
                let terms = &self.terms[..=mask];
                scan_rows(
                    rows,
                    random_cuts,
                    limits,
                    VarianceCriterion::new(|tag| terms[tag as usize & mask], limits.node_count),
                )
            }
            CriterionKind::Multiclass { class_count } => scan_rows(
                rows,
                random_cuts,
                limits,
                GiniCriterion::new(
                    &node.statistics.class_counts,
                    class_count,
                    &mut self.right_class_counts,
                ),
            ),
        };
        if gains.iter().fold(false, |any, &gain| any | (gain >= best.gain)) {
            best.update_from_lanes(batch, &gains, |lane| {
                let rank = |row: u32| unpack_rank(rows[row as usize].0[lane]);
                match random_cuts {
                    Some(cut_ranks) => [cut_ranks.0[lane] as u16 - 1, cut_ranks.0[lane] as u16],
                    None => [rank(row_indices[lane] + 1), rank(row_indices[lane])],
                }
            });
        }
        self.rows[..row_count].fill(KeyRow::default());
    }

    /// Fills one lane per feature with the node's samples above rank 0. Branchless: every key is
    /// written, and the cursor advances only for the retained ones.
    #[inline(never)]
    fn fill_lanes(&mut self, node: &Node, batch: &[SampledFeature]) -> RowCounts {
        let rows = &mut self.rows[..];
        let tags = &self.tags[..];
        let members = node.members;
        let mut row_count = 0;
        let mut unsorted_count = 0;
        let rank = node.plan.features.build_rank_lookup();
        // Up to `max_list_length`, scanning a presorted list is cheaper than gathering and sorting.
        let sort_cost = members.len() * members.len().ilog2().pow(2) as usize;
        let max_list_length = members.len() + sort_cost / (2 * batch.len());
        for (lane, candidate) in (0..LANES).zip(batch) {
            let list = node.plan.features.column(candidate.feature).sorted_entries();
            let mut count = 0;
            if list.len() <= max_list_length {
                for &entry in list {
                    let tag = tags[unpack_sample(entry)];
                    rows[count].0[lane] = entry & !0xffff | u32::from(tag);
                    count += usize::from(tag != 0);
                }
            } else {
                for member in members {
                    let rank = rank(member.sample(), candidate.feature);
                    rows[count].0[lane] =
                        u32::from(rank) << 16 | u32::from(tags[usize::from(member.sample())]);
                    count += usize::from(rank != 0);
                }
                unsorted_count = unsorted_count.max(count);
            }
            rows[count].0[lane] = 0;
            row_count = row_count.max(count);
        }
        RowCounts { row_count, unsorted_count }
    }
}

/// Samples a random cut per lane, and returns the lowest rank that goes to the right child.
#[inline(always)]
fn sample_cuts(node: &Node, batch: &[SampledFeature], rows: &[KeyRow], rng: &mut Rng) -> KeyRow {
    let mut min_keys = [u32::MAX; LANES];
    let mut max_keys = [0; LANES];
    let mut cuts = KeyRow([1; LANES]);
    for row in rows {
        for lane in 0..LANES {
            min_keys[lane] = min_keys[lane].min(row.0[lane]);
            max_keys[lane] = max_keys[lane].max(row.0[lane]);
        }
    }
    for (lane, candidate) in (0..LANES).zip(batch) {
        let column = node.plan.features.column(candidate.feature);
        cuts.0[lane] += u32::from(column.sample_cut_rank(
            unpack_rank(min_keys[lane]),
            unpack_rank(max_keys[lane]),
            rng,
        ));
    }
    cuts
}

/// With `random_cuts`, only those cuts are evaluated, and `rows` may be unsorted.
#[inline(always)]
fn scan_rows(
    rows: &[KeyRow],
    random_cuts: Option<KeyRow>,
    limits: SizeLimits,
    mut criterion: impl Criterion,
) -> LaneOptima {
    let mut best_gains = [-1.0; LANES];
    let mut row_indices = [0; LANES];
    if let Some(cut_ranks) = random_cuts {
        let mut scores = CutScores::default();
        for mut row in rows.iter().copied() {
            for (key, cut_rank) in row.0.iter_mut().zip(cut_ranks.0) {
                *key = if *key >> 16 >= cut_rank { *key } else { 0 };
            }
            scores = criterion.accumulate_row(&row);
        }
        let CutScores { right_counts, gains } = scores;
        for lane in 0..LANES {
            best_gains[lane] =
                if limits.is_allowed(right_counts[lane]) { gains[lane] } else { -1.0 };
        }
        return LaneOptima { gains: best_gains, row_indices };
    }
    for (row_index, [row, next]) in (0..).zip(rows.array_windows()) {
        let CutScores { right_counts, gains } = criterion.accumulate_row(row);
        for lane in 0..LANES {
            let is_better = (row.0[lane] ^ next.0[lane] > 0xffff)
                & limits.is_allowed(right_counts[lane])
                & (gains[lane] > best_gains[lane]);
            best_gains[lane] = if is_better { gains[lane] } else { best_gains[lane] };
            // Use `max`, because a conditional assignment compiles to a slow masked store.
            row_indices[lane] = row_indices[lane].max(row_index * u32::from(is_better));
        }
    }
    LaneOptima { gains: best_gains, row_indices }
}
