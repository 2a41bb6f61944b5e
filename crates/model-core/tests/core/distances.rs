use std::collections::HashMap;

use itertools::Itertools;
use phylocast_core::Progress;
use phylocast_core::data::tree::{Node, Tree};
use phylocast_core::engines::distance::{
    DistanceMatrix, Metric, ReferenceSamples, compute_pairwise_distances,
};
use phylocast_core::engines::kernel::Ordination;
use phylocast_core::io::newick;
use phylocast_core::numeric::random::Seed;
use phylocast_core::numeric::sparse::SparseRows;
use phylocast_core::simulate::Community;
use proptest::prelude::*;

use crate::fixtures::assert_close;
use crate::support::build_proptest_config;

fn list_metrics() -> Vec<Metric> {
    use Metric::*;
    let named =
        [BrayCurtis, Jaccard, Hamming, UnweightedUnifrac, WeightedUnifrac, UnnormalizedUnifrac];
    named.into_iter().chain([0.0, 0.25, 0.3, 0.5, 0.75, 1.0].map(GeneralizedUnifrac)).collect()
}

/// A tree, and samples' relative abundances by tip label.
fn simulate_samples(
    sample_count: usize,
    tip_count: usize,
    seed: u64,
) -> (Tree, Vec<HashMap<String, f64>>) {
    let community = Community::generate_random(tip_count, Seed(seed));
    let table = community.sample_table(sample_count, 40.0, Seed(seed).derive_child(0));
    let rows = table.abundances.rows().map(|row| {
        let total: f64 = row.values.iter().sum();
        row.entries().map(|(j, x)| (table.feature_ids[j as usize].clone(), x / total)).collect()
    });
    (community.tree.clone(), rows.collect())
}

fn build_tip_abundances(tree: &Tree, samples: &[HashMap<String, f64>]) -> SparseRows {
    let abundance =
        |sample: &HashMap<String, f64>, tip| sample.get(tree.label(tip)).copied().unwrap_or(0.0);
    let rows =
        samples.iter().map(|sample| (0..).zip(tree.tips().map(move |tip| abundance(sample, tip))));
    SparseRows::from_rows(tree.tips().count(), rows)
}

fn compute_matrices(tree: &Tree, samples: &[HashMap<String, f64>]) -> Vec<DistanceMatrix> {
    compute_pairwise_distances(
        &list_metrics(),
        &build_tip_abundances(tree, samples),
        Some(tree),
        &Progress::default(),
    )
    .unwrap()
}

fn flatten_matrices(matrices: &[DistanceMatrix]) -> Vec<f64> {
    let pairs = (0..matrices[0].sample_count()).cartesian_product(0..matrices[0].sample_count());
    matrices
        .iter()
        .cartesian_product(pairs)
        .map(|(matrix, (a, b))| matrix.get(a, b).into())
        .collect()
}

/// Evaluates the metric's definition directly, over every branch or every feature.
fn compute_reference_distance(
    metric: Metric,
    tree: &Tree,
    samples: [&HashMap<String, f64>; 2],
) -> f64 {
    let [a, b] = samples.map(|sample| {
        let mut sums = vec![0.0; tree.node_count()];
        tree.tips().for_each(|tip| sums[tip] = sample.get(tree.label(tip)).copied().unwrap_or(0.0));
        tree.sum_clades(&mut sums);
        sums
    });
    let weight = |node| {
        if metric.is_phylogenetic() { tree.length(node) } else { f64::from(tree.is_tip(node)) }
    };
    let sum = |term: &dyn Fn(f64, f64) -> f64| {
        tree.branches()
            .filter(|&i| a[i] + b[i] > 0.0)
            .map(|i| weight(i) * term(a[i], b[i]))
            .sum::<f64>()
    };
    let abundance_difference = sum(&|a, b| (a - b).abs());
    let presence_difference = sum(&|a, b| f64::from((a > 0.0) != (b > 0.0)));
    match metric {
        Metric::BrayCurtis | Metric::WeightedUnifrac => abundance_difference / sum(&|a, b| a + b),
        Metric::UnnormalizedUnifrac => abundance_difference,
        Metric::Jaccard | Metric::UnweightedUnifrac => presence_difference / sum(&|_, _| 1.0),
        Metric::Hamming => presence_difference,
        Metric::GeneralizedUnifrac(alpha) => {
            sum(&|a, b| (a + b).powf(alpha) * (a - b).abs() / (a + b))
                / sum(&|a, b| (a + b).powf(alpha))
        }
    }
}

/// Sets every third internal branch to length 0. Returns `(resolved, collapsed to polytomies)`.
fn build_polytomy_pair(tree: &Tree) -> (Tree, Tree) {
    let is_collapsed = |node: usize| node != 0 && node.is_multiple_of(3) && !tree.is_tip(node);
    let copy = |i: usize, parent: usize| Node {
        parent: (i > 0).then_some(parent),
        length: if is_collapsed(i) { 0.0 } else { tree.length(i) },
        label: tree.label(i).into(),
    };
    let retained_nodes = (0..tree.node_count()).filter(|&i| !is_collapsed(i)).collect_vec();
    let find_retained_parent = |i| {
        std::iter::successors(Some(tree.parent(i)), |&ancestor| Some(tree.parent(ancestor)))
            .find_map(|ancestor| retained_nodes.binary_search(&ancestor).ok())
    };
    (
        Tree::from_nodes((0..tree.node_count()).map(|i| copy(i, tree.parent(i))).collect(), true),
        Tree::from_nodes(
            retained_nodes.iter().map(|&i| copy(i, find_retained_parent(i).unwrap())).collect(),
            true,
        ),
    )
}

proptest! {
    #![proptest_config(build_proptest_config(20))]

    #[test]
    fn distances_match_definitions(sample_count in 2..40usize, tip_count in 2..60usize, seed: u64) {
        let (tree, samples) = simulate_samples(sample_count, tip_count, seed);
        let pairs = list_metrics().into_iter().cartesian_product(samples.iter().cartesian_product(&samples));
        let expected = pairs.map(|(metric, (a, b))| compute_reference_distance(metric, &tree, [a, b])).collect_vec();
        assert_close(&flatten_matrices(&compute_matrices(&tree, &samples)), &expected, 4e-7);
    }

    /// The matrix stores one triangle, while queries cover both triangles and the diagonal.
    #[test]
    fn one_to_many_matches_pairwise_and_is_symmetric(sample_count in 1..80usize, seed: u64) {
        let (tree, samples) = simulate_samples(sample_count, 50, seed);
        let matrices = compute_matrices(&tree, &samples);
        let rows = build_tip_abundances(&tree, &samples);
        let reference = ReferenceSamples::new(&list_metrics(), &rows, Some(&tree));
        for query in 0..sample_count {
            let expected = matrices.iter().map(|matrix| (0..sample_count).map(|other| matrix.get(query, other)).collect_vec());
            prop_assert_eq!(reference.compute_distances(rows.row(query)), expected.collect_vec());
        }
    }

    #[test]
    fn distances_are_invariant_to_pruning_and_polytomy_resolution(seed: u64) {
        let (tree, samples) = simulate_samples(4, 120, seed);
        let pruned = tree.prune_tips(|tip| samples.iter().any(|sample| sample.contains_key(tree.label(tip)))).unwrap();
        let (resolved, polytomous) = build_polytomy_pair(&tree);
        prop_assert!(pruned.node_count() < tree.node_count() && polytomous.node_count() < resolved.node_count());
        assert_close(&flatten_matrices(&compute_matrices(&pruned, &samples)), &flatten_matrices(&compute_matrices(&tree, &samples)), 2e-7);
        assert_close(&flatten_matrices(&compute_matrices(&polytomous, &samples)), &flatten_matrices(&compute_matrices(&resolved, &samples)), 2e-7);
    }

    #[test]
    fn distances_are_invariant_to_sample_scaling(scale in 1e-6..1e6f64, seed in 0..100u64) {
        let dataset = crate::fixtures::simulate_cohort(6, seed);
        let settings = serde_json::json!({"metrics": list_metrics()});
        let mut scaled = dataset.clone();
        let rows = &dataset.table.abundances;
        let row = |i: usize| rows.row(i).entries().map(move |(j, x)| (j, if i == 2 { x * scale } else { x }));
        scaled.table.abundances = SparseRows::from_rows(rows.column_count(), (0..6).map(row));
        let settings = serde_json::from_value(settings).unwrap();
        let [before, after] = [&dataset, &scaled].map(|dataset| {
            let plan = phylocast_core::distance_job::DistancePlan::new(dataset, &settings).unwrap();
            flatten_matrices(&plan.run(&Progress::default()).unwrap().1)
        });
        assert_close(&after, &before, 2e-7);
    }
}

#[test]
fn unifrac_includes_stem_and_excludes_root_edge() {
    let tree = newick::read_tree("((A:1,B:3):2,C:9):5;", None, &mut Vec::new()).unwrap();
    let tree = tree.prune_tips(|tip| tree.label(tip) != "C").unwrap();
    let samples = SparseRows::from_rows(2, [[(0, 1.0)], [(1, 1.0)]]);
    let metrics = [Metric::UnweightedUnifrac, Metric::WeightedUnifrac, Metric::UnnormalizedUnifrac];
    let matrices =
        compute_pairwise_distances(&metrics, &samples, Some(&tree), &Progress::default()).unwrap();
    assert_eq!(matrices.iter().map(|matrix| matrix.get(0, 1)).collect_vec(), [4.0 / 6.0, 0.5, 4.0]);
}

#[test]
fn principal_coordinates_recover_points_on_a_line() {
    // Between mixtures of two features, Bray–Curtis is the difference in proportion.
    let samples = SparseRows::from_rows(
        2,
        [0.125, 0.25, 0.75].map(|proportion| [(0, proportion), (1, 1.0 - proportion)]),
    );
    let matrices =
        compute_pairwise_distances(&[Metric::BrayCurtis], &samples, None, &Progress::default())
            .unwrap();
    let ordination = Ordination::new(&matrices[0], 3).unwrap();
    assert_close(&ordination.coordinates.concat(), &[-0.25, -0.125, 0.375], 1e-12);
    assert_close(
        &[ordination.eigenvalues[0], ordination.proportion_explained[0]],
        &[0.21875, 1.0],
        1e-12,
    );
}
