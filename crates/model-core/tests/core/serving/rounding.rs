use phylocast_core::model::{Prediction, RefusalCode};

use super::*;

fn round_to_decimals(cohort: &Cohort, decimals: i32) -> Cohort {
    let scale = 10f64.powi(decimals);
    cohort.map_values(|_, value| (value * scale).round() / scale)
}

fn predict_cohort(model: &Model, cohort: &Cohort) -> Vec<Prediction> {
    predict_file(model, &cohort.format_table(0)).unwrap().predictions
}

fn count_refusals(model: &Model, cohort: &Cohort) -> usize {
    predict_cohort(model, cohort).iter().filter(|result| result.reason.is_some()).count()
}

#[test]
fn rounding_that_changes_labels_or_values_is_refused() {
    let cohort = Cohort::simulate(60, 0.15, 2);
    let rounded = round_to_decimals(&cohort, 4);
    // jsonlite writes values up to 10⁻⁵ in scientific notation, and a tensor may be `f32`.
    let from_jsonlite =
        cohort.map_values(|_, x| if x <= 0.9e-5 { x } else { (x * 1e4).round() / 1e4 });
    let single_precision = rounded.map_values(|_, value| f64::from(value as f32));
    let percentages = cohort.map_values(|_, value| (value * 1e4).round() / 100.0);
    for outcome in ["diagnosis", "score"] {
        let model = Cohort::simulate(150, 0.15, 1).train_model(outcome);
        let expected = predict_cohort(&model, &cohort);
        // As counts, the rounded values are exact, which shows what they would be answered.
        let counts = rounded.map_values(|_, value| (value * 1e4).round());
        let unchecked = predict_cohort(&model, &counts);
        let has_changed = |&index: &usize| {
            let [expected, actual] = [&expected, &unchecked].map(|batch| &batch[index].answer);
            expected.label != actual.label
                || expected.value.zip(actual.value).is_some_and(|(a, b)| (a - b).abs() > 0.5)
        };
        let changed_indices = (0..60).filter(has_changed).collect_vec();
        assert!(changed_indices.len() >= 10, "{outcome}: {changed_indices:?}");
        for variant in [&rounded, &single_precision, &percentages] {
            let predictions = predict_cohort(&model, variant);
            let is_refused =
                |&&index: &&usize| predictions[index].reason_code == Some(RefusalCode::Shallow);
            let refused_count = changed_indices.iter().filter(is_refused).count();
            assert!(10 * refused_count >= 9 * changed_indices.len(), "{outcome}: {refused_count}");
        }
        assert!(count_refusals(&model, &from_jsonlite) > 0);

        let reason = predict_cohort(&model, &rounded).into_iter().find_map(|result| result.reason);
        let reason = reason.unwrap();
        assert!(reason.contains("rounded to 4 ") && reason.contains("at least 6 "), "{reason}");
        for precise in [&cohort, &counts, &round_to_decimals(&cohort, 6)] {
            assert_eq!(count_refusals(&model, precise), 0);
        }
    }
}

#[test]
fn clear_predictions_and_the_training_precision_are_answered() {
    let training = Cohort::simulate(150, 0.15, 1);
    let cohort = Cohort::simulate(60, 0.15, 2);
    let model = round_to_decimals(&training, 4).train_model("diagnosis");
    assert_eq!(count_refusals(&model, &round_to_decimals(&cohort, 4)), 0);

    let clear_cases = cohort.map_values(|feature, x| if feature < MARKER_COUNT { 2e-4 } else { x });
    let model = training.train_model("diagnosis");
    assert_eq!(count_refusals(&model, &round_to_decimals(&clear_cases, 4)), 0);
}
