//! Partitioning around medoids (PAM; Kaufman and Rousseeuw): greedy initialisation, then the best
//! swap until none lowers the cost. As in FastPAM, one pass evaluates a candidate against every
//! medoid.
//!
//! A tree metric shortens that pass. All tips of a clade that contains neither a medoid nor the
//! candidate have the same cost change, so they are collapsed into one weighted point at the
//! clade's attachment node. What remains is the medoid subtree (the paths from the root to the
//! medoids) and the candidate's path to it.

use crate::data::tree::Tree;
use crate::numeric::parallel::try_map_parallel;
use crate::{Progress, Result};

/// Candidates evaluated per task. Adjacent tips reuse their distances to the medoid subtree.
const TIPS_PER_TASK: usize = 128;

#[derive(Clone, Debug)]
pub struct Clustering {
    /// Node indices in the tree.
    pub medoids: Vec<usize>,
    /// For each tip, in the order of [`Tree::tips`], the index of its medoid in `medoids`.
    pub clusters: Vec<usize>,
    pub mean_distance: f64,
}

/// One clustering for each k from 1 to `max_clusters`, or to the number of tips if that is less.
pub fn partition_around_medoids(
    tree: &Tree,
    max_clusters: usize,
    progress: &Progress,
) -> Result<Vec<Clustering>> {
    let metric = TreeMetric::new(tree);
    let sums = tree.compute_distance_sums(tree.tips());
    let central_tip = tree.tips().min_by(|&a, &b| sums[a].total_cmp(&sums[b])).unwrap_or(0);
    // Smaller improvements are rounding error, and could make the swaps cycle.
    let tolerance = 1e-10 * sums[0];

    let mut initial_medoids = vec![central_tip];
    while initial_medoids.len() < max_clusters.min(metric.tips.len()) {
        initial_medoids.push(
            MedoidSubtree::new(&metric, &initial_medoids)
                .find_best_move(MoveKind::Add, progress)?
                .candidate,
        );
    }
    let run_swap_phase = |k: usize| {
        let mut medoids = initial_medoids[..k].to_vec();
        while (2..metric.tips.len()).contains(&k) {
            let swap =
                MedoidSubtree::new(&metric, &medoids).find_best_move(MoveKind::Swap, progress)?;
            if swap.cost_change >= -tolerance {
                break;
            }
            medoids[swap.removed_medoid] = swap.candidate;
        }
        progress.advance(1.0 / initial_medoids.len() as f64)?;
        Ok(metric.assign_clusters(medoids))
    };
    try_map_parallel(1..=initial_medoids.len(), run_swap_phase)
}

struct TreeMetric<'a> {
    tree: &'a Tree,
    tips: Vec<usize>,
    depths: Vec<f64>,
    /// Number of tips below each node.
    clade_sizes: Vec<f64>,
}

impl<'a> TreeMetric<'a> {
    fn new(tree: &'a Tree) -> Self {
        let mut clade_sizes: Vec<f64> =
            (0..tree.node_count()).map(|i| f64::from(tree.is_tip(i))).collect();
        tree.sum_clades(&mut clade_sizes);
        Self { tree, tips: tree.tips().collect(), depths: tree.compute_depths(), clade_sizes }
    }

    fn assign_clusters(&self, mut medoids: Vec<usize>) -> Clustering {
        medoids.sort_unstable();
        let mut nearest_distances = vec![f64::INFINITY; self.tips.len()];
        let mut clusters = vec![0; self.tips.len()];
        for (cluster, &medoid) in medoids.iter().enumerate() {
            let distances = self.tree.compute_distance_sums([medoid]);
            for (index, &tip) in self.tips.iter().enumerate() {
                // A medoid belongs to its own cluster even when another lies at distance 0.
                let distance = if tip == medoid { -1.0 } else { distances[tip].max(0.0) };
                if distance < nearest_distances[index] {
                    nearest_distances[index] = distance;
                    clusters[index] = cluster;
                }
            }
        }
        let total: f64 = nearest_distances.iter().map(|distance| distance.max(0.0)).sum();
        Clustering { medoids, clusters, mean_distance: total / self.tips.len() as f64 }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum MoveKind {
    Add,
    Swap,
}

#[derive(Clone, Copy)]
struct EvaluatedMove {
    /// Change in the total distance from the tips to their nearest medoids.
    cost_change: f64,
    candidate: usize,
    removed_medoid: usize,
}

/// A node on a path from the root to a medoid.
#[derive(Clone, Copy)]
struct SubtreeNode {
    parent: usize,
    depth: f64,
    /// Number of tips whose first ancestor in the medoid subtree, including the tip itself, is this
    /// node.
    weight: f64,
    medoid: usize,
    nearest_distance: f64,
    second_distance: f64,
}

struct MedoidSubtree<'a> {
    metric: &'a TreeMetric<'a>,
    medoid_count: usize,
    nodes: Vec<SubtreeNode>,
    /// By tree node: its index in `nodes`, if it is in the subtree.
    subtree_indices: Vec<Option<u32>>,
}

/// The first node of the medoid subtree at or above a tree node.
struct Attachment {
    subtree_index: usize,
    /// Its child on the path to that tree node.
    child: usize,
}

impl<'a> MedoidSubtree<'a> {
    fn new(metric: &'a TreeMetric, medoids: &[usize]) -> Self {
        let tree = metric.tree;
        let mut nodes = Vec::<SubtreeNode>::new();
        let mut subtree_indices = vec![None; tree.node_count()];
        let mut medoids_below = vec![0u32; tree.node_count()];
        medoids.iter().for_each(|&medoid| medoids_below[medoid] = 1);
        tree.sum_clades(&mut medoids_below);
        for node in (0..tree.node_count()).filter(|&node| medoids_below[node] > 0) {
            subtree_indices[node] = Some(nodes.len() as u32);
            let parent = subtree_indices[tree.parent(node)].unwrap_or(0) as usize;
            let depth = metric.depths[node];
            let weight = metric.clade_sizes[node];
            let infinity = f64::INFINITY;
            if node != 0 {
                nodes[parent].weight -= weight;
            }
            nodes.push(SubtreeNode {
                parent,
                depth,
                weight,
                medoid: 0,
                nearest_distance: infinity,
                second_distance: infinity,
            });
        }

        let mut subtree = Self { metric, medoid_count: medoids.len(), nodes, subtree_indices };
        for (medoid, &node) in medoids.iter().enumerate() {
            let distances =
                subtree.compute_distances_from(subtree.find_attachment(node).subtree_index);
            for (subtree_node, distance) in subtree.nodes.iter_mut().zip(distances) {
                subtree_node.second_distance =
                    subtree_node.second_distance.min(distance.max(subtree_node.nearest_distance));
                if distance < subtree_node.nearest_distance {
                    (subtree_node.nearest_distance, subtree_node.medoid) = (distance, medoid);
                }
            }
        }
        subtree
    }

    fn find_attachment(&self, mut node: usize) -> Attachment {
        let mut child = node;
        loop {
            match self.subtree_indices[node] {
                Some(index) => return Attachment { subtree_index: index as usize, child },
                None => (child, node) = (node, self.metric.tree.parent(node)),
            }
        }
    }

    fn compute_distances_from(&self, start: usize) -> Vec<f64> {
        let mut distances = vec![f64::NAN; self.nodes.len()];
        let mut ancestor = start;
        while distances[ancestor].is_nan() {
            distances[ancestor] = self.nodes[start].depth - self.nodes[ancestor].depth;
            ancestor = self.nodes[ancestor].parent;
        }
        for (index, subtree_node) in self.nodes.iter().enumerate() {
            if distances[index].is_nan() {
                let length = subtree_node.depth - self.nodes[subtree_node.parent].depth;
                distances[index] = distances[subtree_node.parent] + length;
            }
        }
        distances
    }

    /// The best move over all non-medoid tips. At least one must exist.
    fn find_best_move(&self, kind: MoveKind, progress: &Progress) -> Result<EvaluatedMove> {
        let no_move = EvaluatedMove { cost_change: f64::INFINITY, candidate: 0, removed_medoid: 0 };
        let select_better =
            |a: EvaluatedMove, b: EvaluatedMove| if b.cost_change < a.cost_change { b } else { a };
        let evaluate_chunk = |tips: &[usize]| {
            progress.check_cancelled()?;
            let mut distance_cache = (usize::MAX, Vec::new());
            let mut removal_costs = vec![0.0; self.medoid_count];
            let candidates = tips.iter().filter(|&&tip| self.subtree_indices[tip].is_none());
            let evaluate_move = |&tip: &usize| {
                self.evaluate_move(tip, kind, &mut distance_cache, &mut removal_costs)
            };
            Ok(candidates.map(evaluate_move).fold(no_move, select_better))
        };
        let moves = try_map_parallel(self.metric.tips.chunks(TIPS_PER_TASK), evaluate_chunk)?;
        Ok(moves.into_iter().fold(no_move, select_better))
    }

    /// `distance_cache` holds the previous candidate's attachment index and the distances from it.
    fn evaluate_move(
        &self,
        candidate: usize,
        kind: MoveKind,
        distance_cache: &mut (usize, Vec<f64>),
        removal_costs: &mut [f64],
    ) -> EvaluatedMove {
        let TreeMetric { tree, depths, clade_sizes, .. } = self.metric;
        let Attachment { subtree_index: index, child: clade_root } =
            self.find_attachment(candidate);
        if distance_cache.0 != index {
            *distance_cache = (index, self.compute_distances_from(index));
        }
        let attachment = &self.nodes[index];
        let height = depths[candidate] - attachment.depth;

        // The cost reduction from adding the candidate, and the cost of then removing each medoid.
        let mut cost_reduction = 0.0;
        removal_costs.fill(0.0);
        let mut accumulate = |subtree_node: &SubtreeNode, weight: f64, distance: f64| {
            cost_reduction += weight * (subtree_node.nearest_distance - distance).max(0.0);
            removal_costs[subtree_node.medoid] += weight
                * (distance.min(subtree_node.second_distance) - subtree_node.nearest_distance)
                    .max(0.0);
        };
        for (subtree_node, distance) in self.nodes.iter().zip(&distance_cache.1) {
            accumulate(subtree_node, subtree_node.weight, height + distance);
        }
        accumulate(attachment, -clade_sizes[clade_root], height);
        let mut node = candidate;
        let mut counted_size = 0.0;
        while self.subtree_indices[node].is_none() {
            // Relative to the attachment node, this node is closer to the candidate and farther
            // from every medoid by the same distance.
            accumulate(
                attachment,
                clade_sizes[node] - counted_size,
                height - 2.0 * (depths[node] - attachment.depth),
            );
            (node, counted_size) = (tree.parent(node), clade_sizes[node]);
        }

        let select_cheaper =
            |best: usize, next| if removal_costs[next] < removal_costs[best] { next } else { best };
        let removed_medoid = (1..removal_costs.len()).fold(0, select_cheaper);
        let removal_cost = if kind == MoveKind::Swap { removal_costs[removed_medoid] } else { 0.0 };
        EvaluatedMove { cost_change: removal_cost - cost_reduction, candidate, removed_medoid }
    }
}
