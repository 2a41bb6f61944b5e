use phylocast_core::Progress;
use phylocast_core::data::tree::Tree;
use phylocast_core::engines::clustering::{compute_mean_silhouette, partition_around_medoids};
use phylocast_core::io::newick;
use phylocast_core::numeric::random::Seed;
use phylocast_core::simulate::Community;
use proptest::prelude::*;

use crate::support::{build_proptest_config, get_test_data_path};

/// Sums the branch lengths from `a` and `b` to their lowest common ancestor.
fn compute_patristic_distance(tree: &Tree, mut a: usize, mut b: usize) -> f64 {
    let mut sum = 0.0;
    while a != b {
        let deeper = if a > b { &mut a } else { &mut b };
        sum += tree.length(*deeper);
        *deeper = tree.parent(*deeper);
    }
    sum
}

fn compute_mean_medoid_distance(tree: &Tree, medoids: &[usize]) -> f64 {
    let nearest = |tip| {
        medoids
            .iter()
            .map(|&m| compute_patristic_distance(tree, tip, m))
            .fold(f64::INFINITY, f64::min)
    };
    tree.tips().map(nearest).sum::<f64>() / tree.tips().count() as f64
}

fn compute_reference_silhouette(tree: &Tree, clusters: &[usize]) -> f64 {
    let silhouette_width = |(tip, &tip_cluster): (usize, &usize)| {
        let mut sums = vec![(0.0, 0.0); clusters.iter().max().unwrap() + 1];
        for (other, &cluster) in tree.tips().zip(clusters).filter(|&(other, _)| other != tip) {
            sums[cluster] = (
                sums[cluster].0 + compute_patristic_distance(tree, tip, other),
                sums[cluster].1 + 1.0,
            );
        }
        let (sum, size) = sums.remove(tip_cluster);
        let b = sums.iter().map(|(sum, size)| sum / size).fold(f64::INFINITY, f64::min);
        if size == 0.0 { 0.0 } else { (b - sum / size) / b.max(sum / size) }
    };
    tree.tips().zip(clusters).map(silhouette_width).sum::<f64>() / clusters.len() as f64
}

proptest! {
    #![proptest_config(build_proptest_config(40))]

    #[test]
    fn medoids_are_swap_optimal_and_silhouette_matches_definition(tip_count in 3..40usize, seed: u64) {
        let tree = Community::generate_random(tip_count, Seed(seed)).tree;
        for clustering in &partition_around_medoids(&tree, 6, &Progress::default()).unwrap()[1..] {
            prop_assert!((clustering.mean_distance - compute_mean_medoid_distance(&tree, &clustering.medoids)).abs() < 1e-9);
            for (medoid_index, tip) in (0..clustering.medoids.len()).flat_map(|medoid_index| tree.tips().map(move |tip| (medoid_index, tip))) {
                let mut swapped = clustering.medoids.clone();
                swapped[medoid_index] = tip;
                prop_assert!(compute_mean_medoid_distance(&tree, &swapped) > clustering.mean_distance - 1e-9);
            }
            let expected = compute_reference_silhouette(&tree, &clustering.clusters);
            prop_assert!((compute_mean_silhouette(&tree, &clustering.clusters) - expected).abs() < 1e-9);
        }
    }
}

#[test]
fn zero_distance_tips_produce_no_empty_cluster() {
    let tree = newick::read_tree("((A:0,B:0,C:0):1,D:1);", None, &mut Vec::new()).unwrap();
    for clustering in partition_around_medoids(&tree, 10, &Progress::default()).unwrap() {
        assert!(
            (0..clustering.medoids.len()).all(|cluster| clustering.clusters.contains(&cluster))
        );
        assert!(compute_mean_silhouette(&tree, &clustering.clusters).is_finite());
    }
}

#[test]
#[ignore = "needs PHYLOCAST_TEST_DATA"]
fn medoids_are_within_one_percent_of_pam_in_r() {
    let expected = std::fs::read_to_string(get_test_data_path("expected/pam.tsv")).unwrap();
    let rows: Vec<Vec<&str>> =
        expected.lines().skip(1).map(|line| line.split('\t').collect()).collect();
    assert_eq!(rows.len(), 36);
    for rows in rows.chunk_by(|a, b| a[0] == b[0]) {
        let text =
            std::fs::read_to_string(get_test_data_path(&format!("tasks/{}/tree.nwk", rows[0][0])))
                .unwrap();
        let tree = newick::read_tree(&text, None, &mut Vec::new()).unwrap();
        let clusterings = partition_around_medoids(&tree, 10, &Progress::default()).unwrap();
        for (row, clustering) in rows.iter().zip(&clusterings[1..]) {
            let ratio = clustering.mean_distance / row[3].parse::<f64>().unwrap();
            let silhouette = compute_mean_silhouette(&tree, &clustering.clusters);
            println!("{row:?}: distance ratio {ratio:.6}, silhouette {silhouette:.6}");
            assert!(ratio <= 1.01);
            assert!(
                (silhouette - compute_reference_silhouette(&tree, &clustering.clusters)).abs()
                    < 1e-9
            );
        }
    }
}
