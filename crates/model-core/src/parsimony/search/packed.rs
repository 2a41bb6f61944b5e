//! The Fitch algorithm on 256 columns at a time, with one bit plane per state.
//!
//! The operations are always inlined, so that they are compiled for the instruction set of the
//! enclosing [`PackedMatrix::run_vectorised`] call.

use std::cell::Cell;
use std::cmp::Reverse;
use std::ops::{BitAnd, BitOr, Not, Range};

use itertools::Itertools;

use super::columns::Column;
use crate::numeric::simd::run_vectorised;
use crate::parsimony::matrix::iter_set_bits;

pub(super) const LANE_WORDS: usize = 4;
pub(super) const LANE_BITS: usize = 64 * LANE_WORDS;

/// One bit for each column of a block.
#[derive(Clone, Copy, Default, PartialEq)]
#[repr(align(32))]
pub(super) struct Lane(pub [u64; LANE_WORDS]);

impl Lane {
    #[inline(always)]
    pub fn count_ones(self) -> u32 {
        self.0[0].count_ones()
            + self.0[1].count_ones()
            + self.0[2].count_ones()
            + self.0[3].count_ones()
    }

    pub fn iter_set_bits(self) -> impl Iterator<Item = usize> {
        (0..LANE_WORDS)
            .flat_map(move |word| iter_set_bits(self.0[word]).map(move |bit| 64 * word + bit))
    }

    #[inline(always)]
    fn combine(self, other: Self, operation: impl Fn(u64, u64) -> u64) -> Self {
        let [a, b, c, d] = self.0;
        let [e, f, g, h] = other.0;
        Self([operation(a, e), operation(b, f), operation(c, g), operation(d, h)])
    }
}

impl BitAnd for Lane {
    type Output = Self;
    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        self.combine(other, |a, b| a & b)
    }
}

impl BitOr for Lane {
    type Output = Self;
    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        self.combine(other, |a, b| a | b)
    }
}

impl Not for Lane {
    type Output = Self;
    #[inline(always)]
    fn not(self) -> Self {
        self.combine(self, |a, _| !a)
    }
}

/// The state sets of all columns at one node: the planes of each block in order. `Cell` allows one
/// set to be written while others in the same buffer are read.
pub(super) type PackedStateSet = [Cell<Lane>];

pub(super) struct PackedMatrix {
    pub taxon_count: usize,
    blocks: Vec<Range<usize>>,
    lane_count: usize,
    /// The source character index of each column, in packed order.
    pub character_indices: Vec<usize>,
    tips: Vec<Lane>,
}

impl PackedMatrix {
    pub fn new<'a>(taxon_count: usize, columns: impl IntoIterator<Item = &'a Column>) -> Self {
        // Columns of many states share a block, so that the other blocks need few planes.
        let columns = columns.into_iter().sorted_by_key(|c| Reverse(c.state_count)).collect_vec();
        let mut blocks: Vec<Range<usize>> = Vec::new();
        for block in 0..columns.len().div_ceil(LANE_BITS).max(1) {
            let start = blocks.last().map_or(0, |planes| planes.end);
            let plane_count = columns.get(block * LANE_BITS).map_or(1, |column| column.state_count);
            // Rounding the plane count up to an even number halves the number of specialised
            // layouts.
            let is_single_block = columns.len() <= LANE_BITS;
            blocks.push(
                start
                    ..start
                        + if is_single_block {
                            plane_count.next_multiple_of(2)
                        } else {
                            plane_count
                        },
            );
        }
        let lane_count = blocks.last().map_or(0, |planes| planes.end);
        let mut tips = vec![Lane::default(); taxon_count * lane_count];
        for index in 0..blocks.len() * LANE_BITS {
            let start = blocks[index / LANE_BITS].start;
            let word = index % LANE_BITS / 64;
            for (taxon, tip) in tips.chunks_exact_mut(lane_count).enumerate() {
                // Padding bits are constant columns.
                let cell = columns.get(index).map_or(1, |column| column.cells[taxon]);
                iter_set_bits(cell)
                    .for_each(|state| tip[start + state].0[word] |= 1 << (index % 64));
            }
        }
        let character_indices = columns.iter().map(|column| column.character_index).collect();
        Self { taxon_count, blocks, lane_count, character_indices, tips }
    }

    #[inline(always)]
    pub fn get_tip_states(&self, taxon: usize) -> &[Lane] {
        &self.tips[taxon * self.lane_count..][..self.lane_count]
    }

    pub fn layout(&self) -> PlaneLayout<'_> {
        PlaneLayout { blocks: &self.blocks, lane_count: self.lane_count }
    }

    /// Runs `operation` with SIMD dispatch. Common layouts are passed as compile-time constants, so
    /// that the loops over planes unroll.
    #[inline(always)]
    pub fn run_vectorised<R>(&self, operation: impl FnOnce(PlaneLayout) -> R) -> R {
        match self.blocks[..] {
            [Range { end: 2, .. }] => run_single_block::<2, R>(operation),
            [Range { end: 4, .. }] => run_single_block::<4, R>(operation),
            [Range { end: 6, .. }] => run_single_block::<6, R>(operation),
            [Range { end: 8, .. }] => run_single_block::<8, R>(operation),
            [Range { end: 10, .. }] => run_single_block::<10, R>(operation),
            _ => run_vectorised(
                #[inline(always)]
                || operation(self.layout()),
            ),
        }
    }
}

#[inline(always)]
fn run_single_block<const PLANES: usize, R>(operation: impl FnOnce(PlaneLayout) -> R) -> R {
    run_vectorised(
        #[inline(always)]
        || {
            operation(PlaneLayout {
                blocks: std::slice::from_ref(&(0..PLANES)),
                lane_count: PLANES,
            })
        },
    )
}

/// The memory layout of a [`PackedStateSet`].
#[derive(Clone, Copy)]
pub(super) struct PlaneLayout<'a> {
    /// The planes of each block.
    pub blocks: &'a [Range<usize>],
    /// The number of lanes per set.
    pub lane_count: usize,
}

impl PlaneLayout<'_> {
    /// The Fitch operation: per column, the intersection of `a` and `b`, or their union if the
    /// intersection is empty.
    #[inline(always)]
    pub fn join_sets(self, a: &PackedStateSet, b: &PackedStateSet, joined: &PackedStateSet) {
        for planes in self.blocks {
            let a = &a[planes.clone()];
            let b = &b[planes.clone()];
            let disjoint = find_disjoint_columns(a, b);
            for ((a, b), joined) in a.iter().zip(b).zip(&joined[planes.clone()]) {
                joined.set((a.get() & b.get()) | (disjoint & (a.get() | b.get())));
            }
        }
    }

    /// Counts the columns in which `a` and `b` are disjoint. Stops once the count exceeds `limit`.
    #[inline(always)]
    pub fn count_steps(self, a: &PackedStateSet, b: &PackedStateSet, limit: u32) -> u32 {
        let mut steps = 0;
        for planes in self.blocks {
            steps += find_disjoint_columns(&a[planes.clone()], &b[planes.clone()]).count_ones();
            if steps > limit {
                break;
            }
        }
        steps
    }
}

/// The columns of one block in which two sets share no state.
#[inline(always)]
pub(super) fn find_disjoint_columns(a: &PackedStateSet, b: &PackedStateSet) -> Lane {
    let mut intersecting = Lane::default();
    for (a, b) in a.iter().zip(b) {
        intersecting = intersecting | (a.get() & b.get());
    }
    !intersecting
}

/// Indexed state sets in one contiguous buffer.
pub(super) struct StateSetBuffer(Vec<Cell<Lane>>);

impl StateSetBuffer {
    pub fn new(packed: &PackedMatrix, set_count: usize) -> Self {
        Self(vec![Cell::default(); set_count * packed.lane_count])
    }

    #[inline(always)]
    pub fn get(&self, layout: PlaneLayout, index: usize) -> &PackedStateSet {
        &self.0[index * layout.lane_count..(index + 1) * layout.lane_count]
    }

    #[inline(always)]
    pub fn iter_range(
        &self,
        layout: PlaneLayout,
        indices: Range<usize>,
    ) -> impl Iterator<Item = &PackedStateSet> + use<'_> {
        self.0[indices.start * layout.lane_count..indices.end * layout.lane_count]
            .chunks_exact(layout.lane_count)
    }
}
