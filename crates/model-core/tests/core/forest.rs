use ndarray::Array2;
use phylocast_core::Progress;
use phylocast_core::data::target::Target;
use phylocast_core::engines::forest::{
    CandidateFeatures, ForestPlan, ForestSettings, GrownForest, RankedFeatures,
};
use phylocast_core::numeric::random::{Seed, draw_uniform_index};
use proptest::prelude::*;
use rand::RngExt;

use crate::support::build_proptest_config;

fn with_plan<T>(
    x: &Array2<f64>,
    target: &Target,
    settings: ForestSettings,
    action: impl Fn(ForestPlan) -> T,
) -> T {
    let features = RankedFeatures::from_dense(x.view()).unwrap();
    let candidates = CandidateFeatures::uniform(&features, 0..x.ncols());
    action(ForestPlan { features: &features, target, candidates: &candidates, settings })
}

fn grow_forest(x: &Array2<f64>, target: &Target, settings: ForestSettings) -> GrownForest {
    with_plan(x, target, settings, |plan| plan.grow_forest(&Progress::default()).unwrap())
}

fn predict_row(grown: &GrownForest, x: &Array2<f64>, row: usize) -> Vec<f64> {
    grown.forest.predict(&x.row(row).mapv(|value| value as f32).to_vec())
}

/// Columns that range from sparse to dense, with ties and negative values.
fn generate_features(sample_count: usize, feature_count: usize, seed: u64) -> Array2<f64> {
    let mut rng = Seed(seed).to_rng();
    Array2::from_shape_fn((sample_count, feature_count), |(_, j)| {
        match rng.random_bool((j + 1) as f64 / feature_count as f64) {
            true => f64::from(rng.random_range(if j % 5 == 0 { -9..9 } else { 1..60 })),
            false => 0.0,
        }
    })
}

/// One-hot encodes classes, so that squared error equals Gini impurity.
fn encode_target(target: &Target, sample: usize) -> Vec<f64> {
    match target {
        Target::Classes { labels, class_count } => {
            (0..*class_count).map(|c| f64::from(labels[sample] == c)).collect()
        }
        Target::Values(y) | Target::Counts(y) => vec![y[sample]],
    }
}

fn compute_squared_error(
    target: &Target,
    samples: &[usize],
    predicted: impl Fn(usize) -> Vec<f64>,
) -> f64 {
    let error = |&i: &usize| {
        encode_target(target, i)
            .iter()
            .zip(predicted(i))
            .map(|(y, feature_count)| (y - feature_count).powi(2))
            .sum::<f64>()
    };
    samples.iter().map(error).sum()
}

fn compute_impurity(target: &Target, samples: &[usize]) -> f64 {
    let mean = |c: usize| {
        samples.iter().map(|&i| encode_target(target, i)[c]).sum::<f64>() / samples.len() as f64
    };
    let means: Vec<f64> = (0..target.output_count()).map(mean).collect();
    compute_squared_error(target, samples, |_| means.clone())
}

/// The minimum impurity over all single splits of `samples`.
fn compute_min_split_impurity(x: &Array2<f64>, target: &Target, samples: &[usize]) -> f64 {
    let cuts = (0..x.ncols()).flat_map(|j| samples.iter().map(move |&i| (j, x[[i, j]])));
    let split_impurity = |(j, cut)| {
        let (left, right): (Vec<usize>, Vec<usize>) =
            samples.iter().partition(|&&i| x[[i, j]] <= cut);
        compute_impurity(target, &left) + compute_impurity(target, &right)
    };
    cuts.map(split_impurity).fold(f64::INFINITY, f64::min)
}

proptest! {
    #![proptest_config(build_proptest_config(60))]

    /// Each further split divides one leaf, so deep and small nodes are checked as well as roots.
    #[test]
    fn every_split_minimises_impurity(sample_count in 8..140usize, feature_count in 1..40usize, class_count in 1..6usize, seed: u64) {
        let x = generate_features(sample_count, feature_count, seed);
        let mut rng = Seed(seed).derive_child(9).to_rng();
        let target = match class_count {
            1 => Target::Values((0..sample_count).map(|_| rng.random_range(1e6..1e6 + 1.0)).collect()),
            _ => Target::Classes { labels: (0..sample_count).map(|_| draw_uniform_index(&mut rng, class_count)).collect(), class_count },
        };
        let mut rng = Seed(seed).derive_child(0).to_rng();
        let bag: Vec<usize> = (0..sample_count).map(|_| draw_uniform_index(&mut rng, sample_count)).collect();
        let grow_tree = |split_count| {
            grow_forest(&x, &target, ForestSettings { max_splits: Some(split_count), ..ForestSettings::new(1, feature_count, Seed(seed)) })
        };
        for split_count in 0..8 {
            let before = grow_tree(split_count);
            let after = grow_tree(split_count + 1);
            let has_changed = |i: &&usize| predict_row(&before, &x, **i) != predict_row(&after, &x, **i);
            let node_samples: Vec<usize> = bag.iter().filter(has_changed).copied().collect();
            prop_assert!(split_count > 0 || !node_samples.is_empty() || compute_min_split_impurity(&x, &target, &bag) > compute_impurity(&target, &bag) - 1e-9);
            if !node_samples.is_empty() {
                let actual_impurity = compute_squared_error(&target, &node_samples, |i| predict_row(&after, &x, i));
                prop_assert!((actual_impurity - compute_min_split_impurity(&x, &target, &node_samples)).abs() < 1e-5, "split {split_count}");
            }
        }
    }
}

#[test]
fn threshold_is_midpoint_of_adjacent_values() {
    let x = Array2::from_shape_fn((40, 1), |(i, _)| [2.0, 6.0][i % 2]);
    let target = Target::Classes { labels: (0..40).map(|i| i % 2).collect(), class_count: 2 };
    let grown = grow_forest(&x, &target, ForestSettings::new(300, 1, Seed(1)));
    assert_eq!(
        [grown.forest.predict(&[4.0]), grown.forest.predict(&[4.01])],
        [[1.0, 0.0], [0.0, 1.0]]
    );
    assert_eq!(grown.out_of_bag_error, 0.0);
}

#[test]
fn out_of_bag_error_is_at_chance_on_random_labels() {
    let x = generate_features(400, 20, 1);
    let labels = (0..400).map(|i| i % 2).collect();
    let grown = grow_forest(
        &x,
        &Target::Classes { labels, class_count: 2 },
        ForestSettings::new(100, 5, Seed(1)),
    );
    assert!((0..400).all(|i| predict_row(&grown, &x, i)[i % 2] > 0.5));
    assert!((grown.out_of_bag_error - 0.5).abs() < 0.08, "{}", grown.out_of_bag_error);
}

#[test]
fn permutation_importance_matches_theoretical_error_increase() {
    // Permuting x raises the squared error of y = x + others by twice the variance of x.
    let mut rng = Seed(1).to_rng();
    let x = Array2::from_shape_fn((1000, 3), |_| f64::from(rng.random_range(0..4)));
    let target = Target::Values(x.outer_iter().map(|row| 2.0 * row[0] + row[1]).collect());
    let settings = ForestSettings::new(50, 3, Seed(1));
    let importance = with_plan(&x, &target, settings, |plan| {
        plan.compute_importance(&Progress::default()).unwrap()
    });
    for (actual, expected) in importance.iter().zip([10.0, 2.5, 0.0]) {
        assert!((actual - expected).abs() <= 0.08 * expected, "{importance:?}");
    }
}

#[test]
fn required_feature_is_evaluated_without_sampling() {
    let mut x = generate_features(60, 30, 1);
    x.column_mut(29).indexed_iter_mut().for_each(|(i, value)| *value = (i % 2) as f64);
    let target = Target::Classes { labels: (0..60).map(|i| i % 2).collect(), class_count: 2 };
    let features = RankedFeatures::from_dense(x.view()).unwrap();
    let candidates = CandidateFeatures::uniform(&features, 0..29).with_required_features([29]);
    let settings = ForestSettings::new(20, 1, Seed(1));
    let plan =
        ForestPlan { features: &features, target: &target, candidates: &candidates, settings };
    let grown = plan.grow_forest(&Progress::default()).unwrap();
    assert!((0..60).all(|i| predict_row(&grown, &x, i)[i % 2] == 1.0));
}

#[test]
fn grouped_bootstrap_prevents_out_of_bag_leakage() {
    // Each of 100 subjects has three identical samples, with a label independent of the features.
    let subjects = generate_features(100, 20, 1);
    let groups = (0..300).map(|i| i / 3).collect::<Vec<_>>();
    let target =
        Target::Classes { labels: groups.iter().map(|group| group % 2).collect(), class_count: 2 };
    let x = subjects.select(ndarray::Axis(0), &groups);
    let settings = ForestSettings::new(100, 5, Seed(1));
    assert!(grow_forest(&x, &target, settings).out_of_bag_error < 0.05);
    let features = RankedFeatures::from_dense(x.view()).unwrap().with_groups(&groups);
    let candidates = CandidateFeatures::uniform(&features, 0..20);
    let plan =
        ForestPlan { features: &features, target: &target, candidates: &candidates, settings };
    assert!(plan.grow_forest(&Progress::default()).unwrap().out_of_bag_error > 0.35);
}
