//! The checks on a study of the public colorectal cancer cohorts that is left out of training.

use phylocast_core::model::Prediction;

use super::*;
use crate::fixtures::{get_column_values, run_training};
use crate::support::get_test_data_path;

fn map_abundances<'s>(samples: &[Sample<'s>], map_value: impl Fn(f64) -> f64) -> Vec<Sample<'s>> {
    let map_sample = |sample: &Sample<'s>| {
        let total: f64 = sample.abundances.iter().map(|entry| entry.1).sum();
        let entries = sample.abundances.iter().map(|&(id, value)| (id, map_value(value / total)));
        Sample { abundances: entries.collect(), ..sample.clone() }
    };
    samples.iter().map(map_sample).collect()
}

#[test]
#[ignore = "needs PHYLOCAST_TEST_DATA"]
fn left_out_study_is_answered_unless_it_is_filtered_or_rounded() {
    let read_file = |name: &str| {
        let path = get_test_data_path(&format!("studies/colorectal-mpa3/{name}"));
        File::unnamed(std::fs::read(path).unwrap())
    };
    let dataset = Dataset::from_upload(Upload {
        tables: vec![read_file("table.tsv.gz")],
        tree: Some(read_file("tree.nwk")),
        metadata: Some(read_file("metadata.tsv")),
        ..Upload::default()
    })
    .unwrap();
    let studies = get_column_values(&dataset, "study");
    let (test_rows, training_rows): (Vec<usize>, Vec<usize>) =
        (0..studies.len()).partition(|&row| studies[row] == "ZellerG_2014");
    let method = json!({"kind": "auto", "trees": 50});
    let settings = json!({"outcome": "outcome", "method": method, "validation": null});
    let trained = run_training(&dataset.select_samples(&training_rows).unwrap(), settings);
    let model = &trained.model;
    let samples = test_rows.iter().map(|&row| dataset.get_uploaded_sample(row)).collect_vec();
    let expected = predict_samples(model, &samples).unwrap();
    assert_eq!(expected.notices, []);
    assert!(expected.predictions.iter().all(|prediction| prediction.reason.is_none()));

    let markers = &trained.report.importance.features[..4];
    let mut filtered = samples.clone();
    for sample in &mut filtered {
        sample.abundances.retain(|entry| markers.iter().all(|marker| marker.name.id != entry.0));
    }
    println!("{}", expect_error(predict_samples(model, &filtered)));

    let unchecked = model.predict_batch(&map_abundances(&samples, |x| (x * 1e4).round()));
    let checked = model.predict_batch(&map_abundances(&samples, |x| (x * 1e4).round() / 1e4));
    let (flipped, unchanged): (Vec<usize>, Vec<usize>) = (0..samples.len())
        .partition(|&i| unchecked[i].answer.label != expected.predictions[i].answer.label);
    let is_refused = |prediction: &Prediction| prediction.reason.is_some();
    let [refused_flipped, refused_unchanged] = [&flipped, &unchanged]
        .map(|indices| indices.iter().filter(|&&i| is_refused(&checked[i])).count());
    println!(
        "refused {refused_flipped} of {} flipped labels and {refused_unchanged} of {} others",
        flipped.len(),
        unchanged.len()
    );
    assert!(4 * refused_flipped >= 3 * flipped.len() && 4 * refused_unchanged <= unchanged.len());
}
