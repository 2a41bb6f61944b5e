//! Tests of the solvers against closed forms and optimality conditions.

use itertools::iproduct;
use ndarray::{Array1, Array2, Axis, array};
use phylocast_core::Progress;
use phylocast_core::data::target::{Target, argmax};
use phylocast_core::engines::linear::{Design, ElasticNet};
use phylocast_core::engines::network::{OptimiserSettings, Trainer};
use phylocast_core::engines::svm::Svm;
use phylocast_core::numeric::random::Seed;
use phylocast_core::numeric::sparse::SparseRows;
use rand::RngExt;

fn compute_gaussian_kernel(points: &Array2<f64>) -> Array2<f32> {
    let pair = |(i, j)| (-(&points.row(i) - &points.row(j)).pow2().sum()).exp() as f32;
    Array2::from_shape_fn((points.nrows(), points.nrows()), pair)
}

#[test]
fn two_point_svm_matches_closed_form() {
    let kernel = compute_gaussian_kernel(&array![[0.0], [1.0], [0.25]]);
    for (cost, weight) in [(100.0, 1.0 / (1.0 - kernel[(0, 1)])), (0.5, 0.5)] {
        let svm = Svm { kernel: kernel.view(), cost };
        let solution = svm.fit_classifier(&[0, 1], |i| i == 0, &Progress::default()).unwrap();
        let expected = f64::from(weight * (kernel[(2, 0)] - kernel[(2, 1)]));
        assert!((solution.compute_score(kernel.row(2).to_vec()) - expected).abs() < 1e-3);
    }
}

#[test]
fn high_cost_svm_satisfies_margin_and_epsilon_tube() {
    let mut rng = Seed(2).to_rng();
    let points = Array2::from_shape_simple_fn((200, 2), || rng.random_range(-2.0..2.0));
    let kernel = compute_gaussian_kernel(&points);
    let sample_indices = Vec::from_iter(0..200);
    let svm = Svm { kernel: kernel.view(), cost: 1e4 };
    let progress = Progress::default();
    let radius = |i: usize| points.row(i).pow2().sum().sqrt();
    let classifier = svm.fit_classifier(&sample_indices, |i| radius(i) < 1.4, &progress).unwrap();
    let regressor = svm.fit_regressor(&sample_indices, radius, 0.1, &progress).unwrap();
    for i in sample_indices {
        let [margin, value] = [&classifier, &regressor]
            .map(|solution| solution.compute_score(kernel.row(i).to_vec()));
        assert!(margin * (1.4 - radius(i)).signum() > 0.99 && (value - radius(i)).abs() < 0.102);
        assert!(regressor.weights[i] == 0.0 || (value - radius(i)).abs() > 0.098);
    }
}

#[test]
fn network_learns_xor_with_and_without_dropout() {
    let inputs = array![[-1.0, -1.0], [-1.0, 1.0], [1.0, -1.0], [1.0, 1.0]];
    let targets = array![[0.0], [1.0], [1.0], [0.0]];
    let error = |dropout, l2| {
        let optimiser_settings = OptimiserSettings { learning_rate: 0.01, dropout, l2 };
        let mut trainer = Trainer::new(&[2, 16, 16, 1], optimiser_settings, Seed(1));
        (0..2000)
            .for_each(|_| _ = trainer.step(inputs.clone(), |outputs| Some(outputs - &targets)));
        (trainer.network.compute_outputs(inputs.clone()) - &targets).pow2().mean().unwrap()
    };
    let unregularised_error = error(0.0, 0.0);
    let dropout_error = error(0.2, 0.0);
    let l2_error = error(0.0, 1.0);
    assert!(
        unregularised_error < 1e-4 && dropout_error < 0.03 && l2_error > 0.24,
        "{unregularised_error} {dropout_error} {l2_error}"
    );
}

/// At the optimum, the loss gradient and the penalty subgradient cancel for each standardised
/// coefficient.
#[test]
fn elastic_net_satisfies_kkt_conditions_for_every_loss() {
    let sample_count = 70;
    let feature_count = 90;
    let mut rng = Seed(3).to_rng();
    let x = Array2::from_shape_fn((sample_count, feature_count), |(_, j)| {
        ((rng.random::<f32>() - 0.4).max(0.0) * j as f32) as f64
    });
    let rows = SparseRows::from_rows(
        feature_count,
        x.outer_iter().map(|row| (0..).zip(row.mapv(|x| x as f32))),
    );
    let signal =
        Array1::from_shape_fn(sample_count, |i| x[(i, 5)] - x[(i, 9)] / 2.0 + rng.random::<f64>());
    let classes = |class_count: usize| {
        let label = |&y: &f64| argmax(&[0.0, y, -y - 0.5][..class_count]);
        Target::Classes { labels: signal.iter().map(label).collect(), class_count }
    };
    let counts = Target::Counts(signal.mapv(|y| y.exp().round()).to_vec());
    let targets = [classes(2), classes(3), Target::Values((&signal * 300.0).to_vec()), counts];
    for (target, alpha) in iproduct!(&targets, [0.0, 0.3, 1.0]) {
        let design = Design::new(&rows, 0, target);
        let mut net = ElasticNet::new(&design, alpha);
        (0..12)
            .for_each(|_| net.solve_at(net.lambda() * 0.8, 1e-13, &Progress::default()).unwrap());
        let model = net.to_model();
        let lambda = net.lambda();
        let means = x.outer_iter().flat_map(|row| {
            design.response.decoder.decode(model.compute_scores(&row.mapv(|x| x as f32).to_vec()))
        });
        let residuals = target.to_matrix()
            - Array2::from_shape_vec((sample_count, target.output_count()), means.collect())
                .unwrap();
        let target_scale =
            if let Target::Values(_) = target { target.to_matrix().std(0.0) } else { 1.0 };
        assert!(residuals.sum_axis(Axis(0)).iter().all(|sum| sum.abs() < 1e-3 * target_scale));
        for ((score, j), &coefficient) in
            model.coefficients.indexed_iter().filter(|&((_, column), _)| column > 0)
        {
            let column = x.column(j);
            let class = score + usize::from(target.output_count() == 2);
            let gradient = column.dot(&residuals.column(class))
                / column.std(0.0)
                / sample_count as f64
                / lambda;
            let l1_subgradient =
                gradient - (1.0 - alpha) * coefficient * column.std(0.0) / target_scale;
            let violation = if coefficient == 0.0 {
                l1_subgradient.abs() - alpha
            } else {
                (l1_subgradient - alpha.copysign(coefficient)).abs()
            };
            assert!(violation < 2e-3, "α {alpha}, column {j}: {violation}");
        }
        assert!(model.coefficients.iter().any(|&coefficient| coefficient != 0.0));
    }
}
