//! Stored forms, the model file and the allowlist.

use phylocast_core::allowlist::{Anonymous, Public};
use phylocast_core::engines::distance::DistanceMatrix;
use phylocast_core::parsimony::matrix::CharacterMatrix;
use phylocast_core::storage::{ModelFile, PublicDocuments, Stored, StoredJson};
use phylocast_core::training::{Report, TrainingOutput};
use serde::Serialize;
use serde_json::json;

use crate::fixtures::{run_training, simulate_cohort, with_column};

/// The prefix of subject ids, which are fold names, level names and part of a notice.
const SUBJECT_PREFIX: &str = "subject-";

/// Trains on 30 samples. Subject 0 has 10 of them, and the other four subjects have 5 each.
fn train_with_subjects() -> TrainingOutput {
    let get_subject = |row: usize| format!("{SUBJECT_PREFIX}{}", (row / 5).saturating_sub(1));
    let dataset = with_column(&simulate_cohort(30, 1), "subject", get_subject);
    let mut trained = run_training(
        &dataset,
        json!({"outcome": "marker", "method": {"kind": "random_forest", "trees": 5},
            "report_by": ["subject"], "validation": {"fold_by": "subject"}}),
    );
    trained.report.validation.notices[0].message = format!("about {SUBJECT_PREFIX}3");
    trained.description.notices[0].message = format!("about {SUBJECT_PREFIX}3");
    trained
}

#[test]
fn public_report_keeps_only_summaries() {
    let report = train_with_subjects().report;
    let public_report = Public::new(report.clone());

    let mut expected = json!(report);
    expected.as_object_mut().unwrap().remove("ordination").unwrap();
    expected["predictions"] = json!([]);
    assert_eq!(expected["by_column"]["subject"].as_array().unwrap().len(), 5);
    expected["by_column"]["subject"].as_array_mut().unwrap().truncate(1);
    for (index, fold) in expected["folds"].as_array_mut().unwrap().iter_mut().enumerate() {
        fold["fold"] = json!(format!("#{}", index + 1));
    }
    for notice in expected["notices"].as_array_mut().unwrap() {
        notice["message"] = json!("withheld, since it may quote training samples");
    }
    assert_eq!(json!(public_report), expected);
    assert_eq!(json!(Public::new(Report::clone(&public_report))), expected);
}

#[test]
fn anonymous_report_keeps_plot_points_without_ids() {
    let report = train_with_subjects().report;
    let original = json!(report);
    let anonymous = json!(*Anonymous::new(report));
    assert_eq!(anonymous["ordination"], original["ordination"]);
    for field in ["observed", "value"] {
        assert!(anonymous["predictions"][29][field].is_number());
        assert_eq!(anonymous["predictions"][29][field], original["predictions"][29][field]);
    }
    assert!(original.to_string().contains("\"S17\""));
    assert!(!anonymous.to_string().contains("\"S17\""));
    // The level with 10 samples is the only occurrence.
    assert_eq!(anonymous.to_string().matches(SUBJECT_PREFIX).count(), 1);
}

#[test]
fn model_file_omits_unknown_and_per_sample_members() {
    let trained = train_with_subjects();
    let mut description = json!(trained.description);
    let mut report = json!(trained.report);
    let unknown_member = json!(["unlisted"]);
    description["sample_ids"] = unknown_member.clone();
    description["details"]["sample_ids"] = unknown_member.clone();
    for pointer in ["", "/folds/0", "/metrics/rmse", "/importance/features/0"] {
        report.pointer_mut(pointer).unwrap()["sample_ids"] = unknown_member.clone();
    }
    let documents =
        PublicDocuments::parse_outcome(&description.to_string(), &report.to_string()).unwrap();
    let file = ModelFile { name: "gut".into(), documents, content: trained.model.to_bytes() };
    let bytes = file.to_bytes().unwrap();

    let text = String::from_utf8_lossy(&bytes);
    assert!(!text.contains("unlisted") && !text.contains("\"S17\""));
    assert_eq!(text.matches(SUBJECT_PREFIX).count(), 1);
    assert_eq!(ModelFile::from_bytes(&bytes).unwrap().to_bytes().unwrap(), bytes);
}

#[test]
fn invalid_document_error_is_truncated() {
    let report = json!({"task": "x".repeat(10_000)});
    let cause = Report::from_json(report.to_string().as_bytes()).unwrap_err().cause;
    assert!(cause.starts_with("the model report cannot") && cause.len() < 400, "{cause}");
}

fn decode_version_1<T: Stored>(payload: &impl Serialize) -> Result<T, String> {
    let bytes = postcard::to_extend(payload, [&T::MAGIC[..], &[1]].concat()).unwrap();
    T::from_bytes(&bytes).map_err(|error| error.cause)
}

#[test]
fn decoding_validates_distance_count() {
    let decode = |sample_count: usize, distances: &[f32]| {
        decode_version_1::<DistanceMatrix>(&(sample_count, distances))
    };
    assert_eq!(decode(3, &[0.1, 0.2, 0.3]).unwrap().get(1, 2), 0.3);
    assert_eq!(decode(1, &[]).unwrap().sample_count(), 1);
    for sample_count in [0, 2, 4, usize::MAX] {
        let cause = decode(sample_count, &[0.1, 0.2, 0.3]).unwrap_err();
        assert!(cause.contains(&format!("triangle of {sample_count} samples")), "{cause}");
    }
}

#[test]
fn decoding_validates_characters() {
    let decode = |state_count: usize, weight: u32, cells: &[u32]| {
        // The number, label, data type, states, weight, whether it is ordered, and the cells.
        let character = (1usize, "", 0u8, vec!["0"; state_count], weight, false, cells);
        decode_version_1::<CharacterMatrix>(&(vec!["a", "b", "c"], vec![character]))
    };
    assert_eq!(decode(2, 1, &[0, 3, u32::MAX]).unwrap().character_count(), 1);
    assert_eq!(decode(32, 1, &[1, 2, 1 << 31]).unwrap().character_count(), 1);
    for (result, expected_cause) in [
        (decode(2, 1, &[1, 2]), "2 cells, expected 3"),
        (decode(33, 1, &[1, 2, 1]), "33 states"),
        (decode(2, 0, &[1, 2, 1]), "weight 0"),
        (decode(2, 1, &[1, 2, 4]), "outside its 2 states"),
    ] {
        let cause = result.unwrap_err();
        assert!(cause.contains(expected_cause), "{cause}");
    }
}
