use itertools::Itertools;
use phylocast_core::NoticeCode;
use serde_json::json;

use super::*;
use crate::fixtures::{get_sample, run_external_validation};

#[test]
fn table_without_its_markers_is_refused_unless_it_lists_zeros() {
    let model = Cohort::simulate(150, 0.15, 1).train_model("diagnosis");
    let cohort = Cohort::simulate(110, 0.15, 2);
    assert_eq!(predict_file(&model, &cohort.format_table(0)).unwrap().notices, []);

    let table = cohort.format_table(4);
    let dataset = cohort.upload_table(&table);
    let mut samples = (0..110).map(|row| get_sample(&dataset, row)).collect_vec();
    for error in [
        expect_error(predict_file(&model, &table)),
        expect_error(predict_samples(&model, &samples)),
        expect_error(run_external_validation(&model, &dataset, json!({}))),
    ] {
        let fragments = ["'ASV0'", "'ASV1'", "'ASV2'", "'ASV3'", "% of the model's importance"];
        assert!(fragments.iter().all(|fragment| error.contains(fragment)), "{error}");
    }

    let zeroed = cohort.map_values(|feature, value| if feature < 4 { 0.0 } else { value });
    assert_eq!(predict_file(&model, &zeroed.format_table(0)).unwrap().notices, []);
    let zeroed_dataset = zeroed.upload_table(&zeroed.format_table(0));
    run_external_validation(&model, &zeroed_dataset, json!({})).unwrap();
    samples[109].abundances.extend(["ASV0", "ASV1", "ASV2", "ASV3"].map(|id| (id, 0.0)));
    assert_eq!(predict_samples(&model, &samples).unwrap().notices, []);
}

#[test]
fn one_absent_marker_gets_a_notice() {
    let model = Cohort::simulate(150, 0.15, 1).train_model("diagnosis");
    let cohort = Cohort::simulate(110, 0.15, 2);
    let table = cohort.format_table(1);
    let notices = predict_file(&model, &table).unwrap().notices;
    assert_eq!(notices[0].code, NoticeCode::MarkersAbsent);
    assert!(notices[0].message.contains("110 samples: 'ASV0';"), "{notices:?}");
    let report = run_external_validation(&model, &cohort.upload_table(&table), json!({})).unwrap();
    assert!(report["notices"].as_array().unwrap().contains(&json!(notices[0])));
}

#[test]
fn small_batches_and_copies_are_no_evidence_of_absence() {
    let model = Cohort::simulate(150, 0.15, 1).train_model("diagnosis");
    let cohort = Cohort::simulate(6, 0.15, 2);
    let copies = Cohort(vec![cohort.0[0].clone(); 100]);
    for batch in [cohort, copies] {
        assert_eq!(predict_file(&model, &batch.format_table(4)).unwrap().notices, []);
    }
}

#[test]
fn batch_of_controls_may_lack_markers_that_only_cases_have() {
    let model = Cohort::simulate(150, 0.0, 1).train_model("diagnosis");
    let controls = Cohort(Cohort::simulate(200, 0.0, 2).0.into_iter().step_by(2).collect());
    let batch = predict_file(&model, &controls.format_table(MARKER_COUNT)).unwrap();
    assert_eq!(batch.notices[0].code, NoticeCode::MarkersAbsent);
}
