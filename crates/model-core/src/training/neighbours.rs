//! Distances between sample profiles, and approximate nearest neighbours in O(n log n).

use itertools::Itertools;
use rayon::prelude::*;

use crate::model::{Sketch, compute_sketch};
use crate::numeric::random::{Rng, Seed, draw_uniform_index};
use crate::numeric::simd::run_vectorised;
use crate::numeric::sparse::SparseRow;

/// One tree separates two near-identical samples in fewer than half of all cases, so that eight
/// trees miss less than 0.4% of such pairs.
const TREE_COUNT: usize = 8;
/// A sample is compared with this many samples on each side of it in a tree's leaf order.
const WINDOW_RADIUS: usize = 32;

/// Sparse profiles with their sketches.
pub(super) struct SketchedProfiles<'a> {
    pub rows: Vec<SparseRow<'a>>,
    sketches: Vec<Sketch>,
}

impl<'a> SketchedProfiles<'a> {
    pub fn new(rows: Vec<SparseRow<'a>>) -> Self {
        Self { sketches: rows.par_iter().map(|&row| compute_sketch(row)).collect(), rows }
    }

    /// Estimates the squared Hellinger distance, up to a constant factor.
    pub fn compute_distance(&self, sample: usize, other: usize) -> i32 {
        let pairs = self.sketches[sample].iter().zip(&self.sketches[other]);
        run_vectorised(
            #[inline(always)]
            || {
                let mut sum = 0i32;
                for (&a, &b) in pairs {
                    let difference = i32::from(i16::from(a).wrapping_sub(i16::from(b)));
                    sum = sum.wrapping_add(difference.wrapping_mul(difference));
                }
                sum
            },
        )
    }

    /// For each of `samples`, returns up to `neighbour_count` of the others, nearest first. Small
    /// inputs are searched exhaustively, and large ones with random projection trees.
    pub fn find_neighbours(&self, samples: &[usize], neighbour_count: usize) -> Vec<Vec<usize>> {
        let is_exhaustive = samples.len() <= 2 * WINDOW_RADIUS * TREE_COUNT;
        let build_tree = |tree_index| {
            let mut order = samples.to_vec();
            self.sort_by_projections(&mut order, &mut Seed(0).derive_child(tree_index).to_rng());
            let mut positions = vec![0; self.rows.len()];
            order.iter().enumerate().for_each(|(position, &sample)| positions[sample] = position);
            ProjectionTree { order, positions }
        };
        let tree_count = if is_exhaustive { 0 } else { TREE_COUNT };
        let trees: Vec<_> = (0..tree_count).into_par_iter().map(build_tree).collect();
        let select_nearest = |&sample: &usize| {
            let windows = trees.iter().flat_map(|tree| tree.get_window(sample)).copied();
            let candidates = match is_exhaustive {
                true => samples.to_vec(),
                false => windows.sorted_unstable().dedup().collect(),
            };
            let others = candidates.into_iter().filter(|&other| other != sample);
            let distances = others.map(|other| (self.compute_distance(sample, other), other));
            distances.k_smallest(neighbour_count).map(|(_, other)| other).collect()
        };
        samples.par_iter().map(select_nearest).collect()
    }

    /// Recursively splits `samples` at the median of their projections on the line through two of
    /// them.
    fn sort_by_projections(&self, samples: &mut [usize], rng: &mut Rng) {
        if samples.len() <= WINDOW_RADIUS {
            return;
        }
        let [start, end] = [(); 2].map(|()| samples[draw_uniform_index(rng, samples.len())]);
        samples.sort_by_cached_key(|&sample| {
            self.compute_distance(sample, start) - self.compute_distance(sample, end)
        });
        let (left, right) = samples.split_at_mut(samples.len() / 2);
        self.sort_by_projections(left, rng);
        self.sort_by_projections(right, rng);
    }
}

struct ProjectionTree {
    /// The samples in leaf order.
    order: Vec<usize>,
    /// The inverse of `order`.
    positions: Vec<usize>,
}

impl ProjectionTree {
    fn get_window(&self, sample: usize) -> &[usize] {
        let position = self.positions[sample];
        let end = self.order.len().min(position + WINDOW_RADIUS + 1);
        &self.order[position.saturating_sub(WINDOW_RADIUS)..end]
    }
}
