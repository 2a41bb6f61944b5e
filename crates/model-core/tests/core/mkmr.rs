use itertools::Itertools;
use ndarray::{Array1, Array2, Axis};
use phylocast_core::data::target::Target;
use phylocast_core::engines::kernel::{
    CentredKernel, DualCoefficients, FittedKernel, MultiKernelProblem, StoppingCriteria,
};
use phylocast_core::learners::FitDetails;
use phylocast_core::metrics::loss::Response;
use phylocast_core::model::{RefusalCode, Sample};
use phylocast_core::numeric::random::{Seed, draw_uniform_index};
use phylocast_core::simulate::{Community, Signal, draw_cases};
use phylocast_core::{ErrorKind, Progress};
use proptest::prelude::*;
use rand::RngExt;
use serde_json::json;

use crate::fixtures::*;
use crate::support::build_proptest_config;

/// Centred features whose linear kernel has trace 1.
fn generate_features(sample_count: usize, feature_count: usize, seed: Seed) -> Array2<f64> {
    let mut rng = seed.to_rng();
    let raw = Array2::from_shape_fn((sample_count, feature_count), |_| rng.random::<f64>());
    let centred = &raw - &raw.mean_axis(Axis(0)).unwrap();
    &centred / centred.mapv(|x| x * x).sum().sqrt()
}

/// Outcome minus predicted mean, using each loss's link function.
fn compute_residuals(target: &Target, scores: &Array2<f64>) -> Array2<f64> {
    Array2::from_shape_fn(scores.dim(), |(i, k)| match target {
        Target::Classes { labels, class_count: 2 } => {
            labels[i] as f64 - 1.0 / (1.0 + (-scores[[i, 0]]).exp())
        }
        Target::Classes { labels, .. } => {
            f64::from(labels[i] == k) - scores[[i, k]].exp() / scores.row(i).exp().sum()
        }
        Target::Values(y) => y[i] - y.iter().sum::<f64>() / y.len() as f64 - scores[[i, 0]],
        Target::Counts(y) => y[i] - scores[[i, 0]].exp(),
    })
}

proptest! {
    #![proptest_config(build_proptest_config(60))]

    /// The problem is convex, so a point that meets its optimality conditions is its minimum.
    #[test]
    fn solver_finds_optimum_for_every_loss(kind in 0..4usize, sample_count in 12..50usize, lambda_ratio in 0.02..0.95f64, seed: u64) {
        let mut blocks = [1, 3, 30].map(|feature_count| generate_features(sample_count, feature_count, Seed(seed).derive_child(feature_count))).to_vec();
        blocks.push(blocks[1].clone());
        let signal = blocks[1].column(0).to_owned() * (sample_count as f64).sqrt();
        let mut rng = Seed(seed).to_rng();
        let target = match kind {
            0 => Target::Classes { labels: (0..sample_count).map(|i| if i < 2 { i } else { usize::from(signal[i] > 0.0) }).collect(), class_count: 2 },
            1 => Target::Classes { labels: (0..sample_count).map(|i| if i < 4 { i } else { draw_uniform_index(&mut rng, 3) }).collect(), class_count: 4 },
            2 => Target::Values(signal.iter().map(|x| 1e9 + x + rng.random::<f64>()).collect()),
            _ => Target::Counts(signal.iter().map(|x| ((4.0 * x).exp() * rng.random_range(0.0..500.0)).floor()).collect()),
        };
        let problem = MultiKernelProblem { gram_matrices: blocks.iter().map(|phi| phi.dot(&phi.t())).collect(), response: Response::new(&target) };
        let start = problem.compute_null_solution();
        let stopping = StoppingCriteria { tolerance: 1e-7, max_iterations: 100 };
        let lambda = lambda_ratio * start.compute_max_dual_norm();
        let solution = problem.solve(lambda, &start, stopping, &Progress::default()).unwrap();

        blocks.push(Array2::eye(sample_count) / (sample_count as f64).sqrt());
        let weights = blocks.iter().zip(&solution.scales).map(|(phi, &scale)| phi.t().dot(&solution.duals) * scale).collect_vec();
        let scores = blocks.iter().zip(&weights).map(|(phi, w)| phi.dot(w)).reduce(|a, b| a + b).unwrap();
        let residuals = compute_residuals(&target, &(scores + &solution.intercepts));
        let norm = |matrix: &Array2<f64>| matrix.mapv(|x| x * x).sum().sqrt();
        prop_assert!(residuals.sum_axis(Axis(0)).iter().all(|sum| sum.abs() < 1e-5 * lambda));
        for (phi, w) in blocks.iter().zip(&weights) {
            let scaled_gradient = phi.t().dot(&residuals) / lambda;
            let violation = if norm(w) > 0.0 { norm(&(scaled_gradient - w / norm(w))) } else { norm(&scaled_gradient) - 1.0 };
            prop_assert!(violation < 1e-5, "{violation}");
        }
    }
}

#[test]
fn kernel_drops_negative_eigenvalues_and_reproduces_training_gram_matrix() {
    // No four points in Euclidean space have these distances.
    let distances =
        ndarray::array![[0., 1., 1., 1.], [1., 0., 2., 2.], [1., 2., 0., 2.], [1., 2., 2., 0.]];
    let similarities = distances.mapv(|d: f64| -0.5 * d * d);
    let FittedKernel { kernel, gram } = CentredKernel::fit(similarities.clone()).unwrap();
    assert_close(&gram.diag().to_vec(), &[0.0, 1.0 / 3.0, 1.0 / 3.0, 1.0 / 3.0], 1e-12);
    assert_close(
        kernel.transform(similarities.clone()).as_slice().unwrap(),
        gram.as_slice().unwrap(),
        1e-12,
    );
    let duals = Array1::from(vec![1.0, -2.0, 0.5, 3.0]).insert_axis(Axis(1));
    let DualCoefficients { weights, intercepts } = kernel.compute_linear_coefficients(&duals);
    assert_close(
        (similarities.dot(&weights) + intercepts).as_slice().unwrap(),
        gram.dot(&duals).as_slice().unwrap(),
        1e-12,
    );
}

#[test]
fn kernel_weights_identify_signal_type() {
    let community = Community::generate_random(150, Seed(3));
    let table = community.sample_table(300, 1000.0, Seed(4));
    for (presence, kernel, expected_text) in
        [(false, "weighted_unifrac", "abundance"), (true, "unweighted_unifrac", "presence")]
    {
        let cases = draw_cases(
            &table,
            &[Signal {
                features: community.find_clade_by_proportion(0.2),
                uses_presence: presence,
            }],
            4.0,
            Seed(5),
        );
        let dataset = community
            .build_dataset(&table, |sample| [("diagnosis", json!(cases[sample]))])
            .unwrap();
        let report =
            run_training(&dataset, json!({"method": {"kind": "mkmr"}, "validation": {"folds": 2}}))
                .report;
        let signal = report.signal.unwrap();
        assert!(
            signal.contains(&format!(" {kernel} ")) && signal.contains(expected_text),
            "{signal}"
        );
        for weights in report
            .validation
            .folds
            .iter()
            .map(|fold| &fold.kernel_weights)
            .chain([&report.kernel_weights])
        {
            assert_eq!(weights.len(), 4);
            assert_close(&[weights.values().sum()], &[1.0], 1e-12);
        }
    }
}

#[test]
fn selects_kernels_by_count_or_name() {
    let dataset = simulate_cohort(40, 1);
    let get_kernel_names = |kernels| {
        let trained = run_training(
            &dataset,
            json!({"method": {"kind": "mkmr", "kernels": kernels}, "validation": null}),
        );
        trained.report.kernel_weights.into_keys().collect_vec()
    };
    assert_eq!(get_kernel_names(json!(7)).len(), 8);
    assert_eq!(
        get_kernel_names(json!(["generalized_unifrac_0.50"])),
        ["generalized_unifrac_0.5", "identity"]
    );
    assert_training_rejected(
        &dataset,
        json!({"method": {"kind": "mkmr", "kernels": ["jaccard", "jaccard"]}}),
        "twice",
    );
}

#[test]
fn fits_counts_on_log_scale() {
    let base = simulate_cohort(150, 1);
    let marker =
        base.metadata.as_ref().unwrap().find_column("marker").unwrap().numbers.clone().unwrap();
    let dataset = with_column(&base, "flares", |i| {
        ((marker[i].unwrap() - 50.0) / 10.0).exp().floor().to_string()
    });
    let trained = run_training(
        &dataset,
        json!({"method": {"kind": "mkmr"}, "outcome": "flares", "task": "counts"}),
    );
    let values = trained
        .report
        .validation
        .held_out
        .predictions
        .iter()
        .map(|prediction| prediction.answer.value.unwrap())
        .collect_vec();
    assert!(values.iter().all(|&value| value > 0.0) && get_metric_mean(&trained, "mae") < 1.2);
    // A sample containing only the causal clade would get an out-of-range count.
    let community = Community::generate_random(60, Seed(1));
    let tips = community.tree.tips().collect_vec();
    let clade = community
        .find_clade_by_proportion(0.05)
        .into_iter()
        .map(|i| (community.tree.label(tips[i]), 1000.0));
    let extreme = Sample { abundances: clade.collect(), ..Sample::default() };
    assert_eq!(trained.model.predict(&extreme).reason_code, Some(RefusalCode::OutOfRange));
    assert_training_rejected(
        &dataset,
        json!({"outcome": "marker", "task": "counts"}),
        "non-negative integers",
    );
}

#[test]
fn polynomial_kernel_fits_nonlinear_covariate_effect() {
    let base = simulate_cohort(120, 1);
    let ages = base.metadata.as_ref().unwrap().find_column("age").unwrap().numbers.clone().unwrap();
    let dataset = with_column(&base, "y", |i| ((ages[i].unwrap() - 49.0).abs() > 15.0).to_string());
    let [linear, quadratic] = [1, 2].map(|degree| {
        let method = json!({"kind": "mkmr", "covariate_degree": degree});
        get_metric_mean(
            &run_training(
                &dataset,
                json!({"method": method, "outcome": "y", "covariates": ["age"]}),
            ),
            "auc",
        )
    });
    assert!(linear < 0.7 && quadratic > 0.95, "{linear} {quadratic}");
}

#[test]
fn inner_folds_keep_groups_together() {
    // With replicates in both the training and test set of an inner fold, overfitting lowers the
    // validation loss, and the ratio falls below 0.15.
    let dataset = with_column(&simulate_triplicate_cohort(), "subject", |i| (i / 3).to_string());
    let [by_column, by_profile] = [json!("subject"), json!(null)].map(|group_by| {
        let overrides = json!({"method": {"kind": "mkmr"}, "outcome": "y", "group_by": group_by, "validation": null});
        let FitDetails::Kernels(details) = run_training(&dataset, overrides).description.details else { panic!() };
        details.lambda / details.lambda_max
    });
    assert!(by_column > 0.4 && by_profile > 0.4, "{by_column} {by_profile}");
}

#[test]
fn training_fails_when_solver_does_not_converge() {
    let error = try_run_training(
        &simulate_cohort(40, 1),
        json!({"method": {"kind": "mkmr", "max_iterations": 1}}),
    )
    .err()
    .unwrap();
    assert_eq!(error.kind, ErrorKind::NotConverged);
}

#[test]
fn rejects_cohort_above_sample_limit_before_training() {
    let method = json!({"kind": "mkmr", "kernels": 7, "inner_folds": 10});
    assert_training_rejected(
        &simulate_cohort(2400, 1),
        json!({"method": method}),
        "at most 2314 samples",
    );
}
