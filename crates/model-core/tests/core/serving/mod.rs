//! The checks that keep a model from answering input that it would misread.

mod depth;
mod lineages;
mod markers;
mod real_data;
mod rounding;

use itertools::Itertools;
use phylocast_core::dataset::{Dataset, File, PostedSamples, Upload};
use phylocast_core::model::{Model, PredictionBatch, Sample, SampleBatch};
use phylocast_core::numeric::random::Seed;
use phylocast_core::storage::Stored;
use phylocast_core::{Progress, Result};
use rand::RngExt;
use serde_json::json;

use crate::fixtures::fit_model;

const FEATURE_COUNT: usize = 50;
const MARKER_COUNT: usize = 5;

/// Relative abundances by sample and feature. Samples with an odd index are cases.
struct Cohort(Vec<Vec<f64>>);

impl Cohort {
    /// The first `MARKER_COUNT` features have abundances below 10⁻⁴, in 60% of the cases and
    /// in the fraction `control_prevalence` of the controls. All others are noise.
    fn simulate(sample_count: usize, control_prevalence: f64, seed: u64) -> Self {
        let mut rng = Seed(seed).to_rng();
        let simulate_sample = |index: usize| {
            let marker_prevalence = [control_prevalence, 0.6][index % 2];
            let draw_abundance = |feature: usize| {
                let is_marker = feature < MARKER_COUNT;
                let prevalence = if is_marker { marker_prevalence } else { 0.7 };
                let exponent = rng.random_range(if is_marker { -5.0..-3.3 } else { -2.0..0.0 });
                f64::from(rng.random_bool(prevalence)) * 10f64.powf(exponent)
            };
            let abundances = (0..FEATURE_COUNT).map(draw_abundance).collect_vec();
            let total: f64 = abundances.iter().sum();
            abundances.iter().map(|value| value / total).collect()
        };
        Self((0..sample_count).map(simulate_sample).collect())
    }

    fn map_values(&self, map_value: impl Fn(usize, f64) -> f64) -> Self {
        let map_sample = |sample: &Vec<f64>| {
            sample.iter().enumerate().map(|(feature, &value)| map_value(feature, value)).collect()
        };
        Self(self.0.iter().map(map_sample).collect())
    }

    /// Writes features in rows, omitting the first `omitted_count`.
    fn format_table(&self, omitted_count: usize) -> String {
        let header = (0..self.0.len()).map(|index| format!("S{index}")).join("\t");
        let format_row = |feature: usize| {
            format!("ASV{feature}\t{}", self.0.iter().map(|sample| sample[feature]).join("\t"))
        };
        format!("#OTU ID\t{header}\n{}", (omitted_count..FEATURE_COUNT).map(format_row).join("\n"))
    }

    /// The metadata has `diagnosis`, and `score`, which increases with the number of markers.
    fn upload_table(&self, table: &str) -> Dataset {
        let format_row = |(index, sample): (usize, &Vec<f64>)| {
            let marker_count = sample[..MARKER_COUNT].iter().filter(|&&value| value > 0.0).count();
            let score = marker_count as f64 + (index % 7) as f64 / 10.0;
            format!("S{index}\t{}\t{score}", ["control", "case"][index % 2])
        };
        let rows = self.0.iter().enumerate().map(format_row).join("\n");
        Dataset::from_upload(Upload {
            tables: vec![File::unnamed(table.to_string())],
            metadata: Some(File::unnamed(format!("id\tdiagnosis\tscore\n{rows}"))),
            ..Upload::default()
        })
        .unwrap()
    }

    fn train_model(&self, outcome: &str) -> Model {
        train_forest(&self.upload_table(&self.format_table(0)), outcome)
    }
}

/// The model is stored and loaded again, so that the checks are shown to survive storage.
fn train_forest(dataset: &Dataset, outcome: &str) -> Model {
    let method = json!({"kind": "random_forest", "trees": 100});
    let settings = json!({"outcome": outcome, "method": method, "min_mean_abundance": 0.0});
    Model::from_bytes(&fit_model(dataset, settings).to_bytes()).unwrap()
}

fn predict_file(model: &Model, table: &str) -> Result<PredictionBatch> {
    let files = [File::unnamed(table.to_string())];
    let is_known = |id: &str| model.has_feature(id);
    let posted = PostedSamples::from_files(&files, None, &<_>::default(), &is_known)?;
    let batch = SampleBatch {
        sample_count: posted.sample_count(),
        get_sample: &|row| posted.get_sample(row),
        table_features: Some(posted.get_table_features()),
    };
    model.predict_all(batch, None, &Progress::default())
}

/// Predicts samples that each list their own features, as in JSON.
fn predict_samples(model: &Model, samples: &[Sample]) -> Result<PredictionBatch> {
    let batch = SampleBatch {
        sample_count: samples.len(),
        get_sample: &|index| samples[index].clone(),
        table_features: None,
    };
    model.predict_all(batch, None, &Progress::default())
}

#[track_caller]
fn expect_error<T>(result: Result<T>) -> String {
    result.err().expect("the input was accepted").to_string()
}
