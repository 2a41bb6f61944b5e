//! Prediction of many samples on all threads.

use rayon::prelude::*;

use super::{BATCH_SIZE, Model, Prediction};
use crate::data::sample::Sample;
use crate::dataset::TableFeatures;
use crate::dataset::ranks::RankSelection;
use crate::{Notice, Progress, Result};

/// Samples that are built on demand, so that a large batch is never in memory twice.
#[derive(Clone, Copy)]
pub struct SampleBatch<'a, 's> {
    pub sample_count: usize,
    pub get_sample: &'a (dyn Fn(usize) -> Sample<'s> + Sync),
    /// `None` unless the samples are a table whose zeros they omit.
    pub table_features: Option<TableFeatures<'a>>,
}

impl<'a, 's: 'a> SampleBatch<'a, 's> {
    /// Yields the feature ids that are listed with any abundance: once for a table, and otherwise
    /// for each sample.
    fn iter_id_lists(self) -> impl Iterator<Item = Vec<&'a str>> + use<'a, 's> {
        let list_count = if self.table_features.is_some() { 1 } else { self.sample_count };
        (0..list_count).map(move |index| match self.table_features {
            Some(table_features) => table_features.list_feature_ids(),
            None => {
                let Sample { abundances, naming, .. } = (self.get_sample)(index);
                abundances.into_iter().map(|(id, _)| naming.to_feature_id(id)).collect()
            }
        })
    }
}

pub struct PredictionBatch {
    /// In the order of the samples.
    pub predictions: Vec<Prediction>,
    pub notices: Vec<Notice>,
}

#[derive(Default)]
struct ChunkResult {
    predictions: Vec<Prediction>,
    rank_selection: RankSelection,
    fingerprints: Vec<u64>,
}

impl Model {
    /// Equivalent to [`Self::predict`] on each sample or, with an `explanation_size`, to
    /// [`Self::explain`]. Fails if the batch has contradicting lineages or implausibly lacks markers.
    pub fn predict_all(
        &self,
        batch: SampleBatch,
        explanation_size: Option<usize>,
        progress: &Progress,
    ) -> Result<PredictionBatch> {
        let SampleBatch { sample_count, get_sample, table_features } = batch;
        table_features.map_or(Ok(()), |table_features| self.check_lineages(table_features))?;
        let predict_chunk = |indices: std::ops::Range<usize>| -> Result<ChunkResult> {
            progress.advance(indices.len() as f64 / sample_count.max(1) as f64)?;
            let samples: Vec<Sample> = indices.map(get_sample).collect();
            let mut chunk = ChunkResult::default();
            for (sample, scored) in samples.iter().zip(self.score_samples(&samples)) {
                chunk.rank_selection.merge(&scored.preprocessed.rank_selection);
                chunk.fingerprints.extend(scored.compute_fingerprint());
                chunk.predictions.push(self.build_prediction(sample, scored, explanation_size));
            }
            Ok(chunk)
        };
        let chunks = match sample_count {
            // The caller's thread is faster than a dispatch to the pool.
            ..=1 => vec![predict_chunk(0..sample_count)?],
            _ => {
                let size = sample_count.div_ceil(rayon::current_num_threads()).min(BATCH_SIZE);
                let starts = (0..sample_count).into_par_iter().step_by(size);
                let results =
                    starts.map(|start| predict_chunk(start..sample_count.min(start + size)));
                results.collect::<Result<_>>()?
            }
        };
        let mut merged = ChunkResult::default();
        for chunk in chunks {
            merged.predictions.extend(chunk.predictions);
            merged.fingerprints.extend(chunk.fingerprints);
            merged.rank_selection.merge(&chunk.rank_selection);
        }
        let mut notices = merged.rank_selection.build_notices();
        notices.extend(self.check_markers(batch.iter_id_lists(), &merged.fingerprints)?);
        Ok(PredictionBatch { predictions: merged.predictions, notices })
    }
}
