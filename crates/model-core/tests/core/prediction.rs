use itertools::iproduct;
use phylocast_core::data::target::argmax;
use phylocast_core::dataset::Dataset;
use phylocast_core::model::{Model, RefusalCode, Sample};
use phylocast_core::numeric::random::Seed;
use phylocast_core::numeric::sparse::SparseRows;
use phylocast_core::simulate::Community;
use phylocast_core::storage::Stored;
use rand::RngExt;
use serde_json::{Value, json};

use crate::fixtures::*;

fn fit_method(dataset: &Dataset, method: &Value) -> Model {
    crate::fixtures::fit_model(dataset, json!({"method": method}))
}

/// Scales each sample to sum to `total`, and reverses the feature order.
fn rescale_abundances(dataset: &Dataset, total: f64) -> Dataset {
    let (mut scaled, feature_count) = (dataset.clone(), dataset.table.feature_ids.len());
    let rows = dataset.table.abundances.rows().map(|row| {
        let sum: f64 = row.values.iter().sum();
        let entries: Vec<_> =
            row.entries().map(|(j, x)| (feature_count as u32 - 1 - j, x / sum * total)).collect();
        entries.into_iter().rev()
    });
    scaled.table.abundances = SparseRows::from_rows(feature_count, rows);
    scaled.table.feature_ids.reverse();
    scaled
}

#[test]
fn training_and_prediction_are_invariant_to_abundance_scale() {
    let (counts, test_dataset) = (simulate_cohort(60, 1), simulate_cohort(10, 2));
    for method in list_test_methods() {
        let reference_model = fit_method(&counts, &method);
        for total in [1.0, 100.0] {
            let (rescaled_model, scaled) = (
                fit_method(&rescale_abundances(&counts, total), &method),
                rescale_abundances(&test_dataset, total),
            );
            for row in 0..10 {
                let expected = predict_scores(&reference_model, &get_sample(&test_dataset, row));
                assert_close(
                    &predict_scores(&rescaled_model, &get_sample(&test_dataset, row)),
                    &expected,
                    1e-6,
                );
                assert_close(
                    &predict_scores(&reference_model, &get_sample(&scaled, row)),
                    &expected,
                    1e-6,
                );
            }
        }
    }
}

#[test]
fn batch_prediction_matches_single_prediction() {
    let (dataset, test_dataset) = (simulate_cohort(60, 1), simulate_cohort(70, 2));
    let mut samples: Vec<_> = (0..70).map(|row| get_sample(&test_dataset, row)).collect();
    samples[3].abundances.clear();
    for method in list_test_methods() {
        let model = fit_method(&dataset, &method);
        let single_predictions: Vec<_> =
            samples.iter().map(|sample| model.predict(sample)).collect();
        assert_eq!(model.predict_batch(&samples), single_predictions, "{method}");
    }
}

#[test]
fn prediction_is_invariant_to_order_extra_features_serialisation_and_validation() {
    let (dataset, test_dataset) = (simulate_cohort(60, 1), simulate_cohort(1, 2));
    for method in list_test_methods() {
        let (model, mut sample) = (fit_method(&dataset, &method), get_sample(&test_dataset, 0));
        let (expected, original_quality) =
            (predict_scores(&model, &sample), model.predict(&sample).quality);
        let depth = original_quality.depth.unwrap() as f64;
        sample.abundances.reverse();
        sample.abundances.extend([("novel", depth / 2.0), ("absent", 0.0)]);
        sample.unassigned = depth / 4.0;
        assert_eq!(predict_scores(&model, &sample), expected);
        let quality = model.predict(&sample).quality;
        assert_close(&[quality.known_fraction], &[original_quality.known_fraction / 1.75], 1e-8);
        assert_eq!(quality.n_unknown_features, original_quality.n_unknown_features + 1);

        assert_eq!(
            predict_scores(&Model::from_bytes(&model.to_bytes()).unwrap(), &sample),
            expected
        );
        assert_eq!(
            run_training(&dataset, json!({"method": method})).model.to_bytes(),
            model.to_bytes()
        );
    }
}

#[test]
fn rejects_samples_that_fail_quality_control() {
    let model = fit_method(&simulate_cohort(60, 1), &list_test_methods()[0]);
    let get_rejection_code = |abundances: &[(&str, f64)]| {
        let prediction =
            model.predict(&Sample { abundances: abundances.to_vec(), ..Sample::default() });
        assert_eq!(prediction.answer.label.is_none(), prediction.reason.is_some());
        prediction.reason_code
    };
    assert_eq!(get_rejection_code(&[("OTU_1", 0.0)]), Some(RefusalCode::Empty));
    assert_eq!(get_rejection_code(&[("OTU_1", 1.0)]), Some(RefusalCode::Shallow));
    assert_eq!(get_rejection_code(&[("OTU_1", 50.0), ("OTU_2", 49.0)]), Some(RefusalCode::Shallow));
    assert_eq!(get_rejection_code(&[("OTU_1", 50.0), ("OTU_2", 51.0)]), None);
    assert_eq!(get_rejection_code(&[("OTU_1", 100.0)]), None);
    assert_eq!(get_rejection_code(&[("OTU_1", 5e5), ("OTU_2", 5e5)]), Some(RefusalCode::Shallow));
    assert_eq!(
        get_rejection_code(&[("OTU_1", 57.14), ("OTU_2", 28.57), ("OTU_3", 14.29)]),
        Some(RefusalCode::Shallow)
    );
    assert_eq!(
        get_rejection_code(&[("OTU_1", 0.667), ("OTU_2", 0.333)]),
        Some(RefusalCode::Shallow)
    );
    assert_eq!(get_rejection_code(&[("OTU_1", 70.0), ("other", 45.0)]), Some(RefusalCode::Shallow));
    assert_eq!(
        get_rejection_code(&[("OTU_1", 0.714286), ("OTU_2", 0.285714)]),
        Some(RefusalCode::Shallow)
    );
    assert_eq!(get_rejection_code(&[("OTU_1", 0.7137), ("OTU_2", 0.2863)]), None);
    assert_eq!(
        get_rejection_code(&[("OTU_1", 400.0), ("other", 600.0)]),
        Some(RefusalCode::Foreign)
    );
    assert_eq!(
        get_rejection_code(&[("OTU_1", 1e308), ("OTU_2", 1e308)]),
        Some(RefusalCode::OutOfRange)
    );
}

#[test]
fn corrupted_model_bytes_never_panic() {
    let dataset = with_grade_and_count(
        &Community::generate_random(6, Seed(1)).simulate_cohort(14, Seed(1)).unwrap(),
    );
    for (mut method, outcome) in iproduct!(list_test_methods(), ["diagnosis", "marker"]) {
        method.get_mut("trees").into_iter().for_each(|trees| *trees = json!(3));
        let overrides = json!({"method": method, "outcome": outcome, "covariates": ["sex"]});
        let bytes = crate::fixtures::fit_model(&dataset, overrides).to_bytes();
        let (mut rng, mut rejected_count) = (Seed(1).to_rng(), 0);
        for _ in 0..1500 {
            let mut corrupted = bytes.clone();
            let byte = &mut corrupted[rng.random_range(0..bytes.len())];
            *byte = [byte.wrapping_add(1), byte.wrapping_sub(1), 0, rng.random()]
                [rng.random_range(0..4)];
            match Model::from_bytes(&corrupted) {
                Ok(model) => assert_eq!(model.explain(&get_sample(&dataset, 0), 3).sample_id, "S1"),
                Err(_) => rejected_count += 1,
            }
        }
        assert!(rejected_count > 10, "{method}");
    }
}

#[test]
fn argmax_breaks_ties_by_lowest_index() {
    assert_eq!(argmax(&[0.2, 0.4, 0.4]), 1);
}

#[test]
fn feature_list_model_ignores_unlisted_features() {
    let (dataset, test_dataset) = (simulate_cohort(60, 1), simulate_cohort(1, 2));
    let panel: Vec<&String> = dataset.table.feature_ids.iter().step_by(2).collect();
    for method in list_test_methods() {
        let model = run_training(
            &dataset,
            json!({"method": method, "features": panel, "validation": null}),
        )
        .model;
        let (full_sample, mut panel_sample) =
            (get_sample(&test_dataset, 0), get_sample(&test_dataset, 0));
        panel_sample.abundances.retain(|entry| panel.iter().any(|id| *id == entry.0));
        assert_eq!(predict_scores(&model, &panel_sample), predict_scores(&model, &full_sample));
    }
    assert_training_rejected(&dataset, json!({"features": ["nothing"]}), "none of `features`");
}

#[test]
fn rarefied_prediction_is_deterministic_and_requires_minimum_depth() {
    let (dataset, test_dataset) = (simulate_cohort(60, 1), simulate_cohort(1, 2));
    for method in list_test_methods() {
        let trained =
            run_training(&dataset, json!({"method": method, "rarefy_to": 300, "validation": null}));
        let (rarefying_model, mut sample) = (trained.model, get_sample(&test_dataset, 0));
        let expected = predict_scores(&rarefying_model, &sample);
        assert_ne!(expected, predict_scores(&fit_method(&dataset, &method), &sample));
        sample.abundances.reverse();
        sample.id = "renamed";
        assert_eq!(predict_scores(&rarefying_model, &sample), expected);
        sample.abundances = vec![("OTU_1", 299.0)];
        assert_eq!(rarefying_model.predict(&sample).reason_code, Some(RefusalCode::CannotRarefy));
    }
    assert_training_rejected(
        &rescale_abundances(&dataset, 1.0),
        json!({"rarefy_to": 300}),
        "read counts",
    );
}
