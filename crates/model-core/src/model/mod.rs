//! A trained, immutable model. Its prediction for a sample is independent of all other samples in
//! the request.

mod annotations;
mod batch;
mod explanation;
mod lineages;
mod markers;
mod novelty;
mod postprocessor;
mod prediction;
mod rounding;
pub mod tabular;
pub mod warnings;

use std::ops::RangeInclusive;

pub(crate) use annotations::FeatureAnnotations;
pub use annotations::{CladeName, FeatureName};
pub use batch::{PredictionBatch, SampleBatch};
pub(crate) use explanation::find_top_indices;
pub use explanation::{CladeContribution, Effect, Explanation, FeatureContribution};
pub(crate) use markers::MarkerStatistics;
pub(crate) use novelty::{NoveltyDetector, ReferenceSample, Sketch, compute_sketch};
pub(crate) use postprocessor::Postprocessor;
pub use prediction::{Prediction, PredictionOutput, PredictionStatus};
pub(crate) use rounding::RoundingStatistics;

pub use crate::data::sample::Sample;
use crate::data::target::MAX_CLASSES;
use crate::data::task::Task;
use crate::data::tree::Tree;
pub use crate::engines::forest::BATCH_SIZE;
use crate::learners::Predictor;
use crate::metrics::weighted_metrics::CalibratedPrediction;
use crate::preprocessing::{PreprocessedSample, Preprocessor, Refusal};
pub use crate::preprocessing::{Quality, RefusalCode};

pub struct Model {
    pub(crate) task: Task,
    /// The metadata column that it predicts.
    pub(crate) outcome: String,
    /// Sorted. Empty unless `task` is classification.
    pub(crate) classes: Vec<String>,
    pub(crate) preprocessor: Preprocessor,
    pub(crate) predictor: Predictor,
    pub(crate) postprocessor: Postprocessor,
    /// Scores outside this range are refused as extrapolation.
    pub(crate) plausible_range: RangeInclusive<f64>,
    pub(crate) novelty_detector: NoveltyDetector,
    pub(crate) annotations: FeatureAnnotations,
    pub(crate) marker_statistics: MarkerStatistics,
    /// `None` for a model of release 0.1.0, which accepts any rounding.
    pub(crate) rounding: Option<RoundingStatistics>,
}

/// A prediction with its quality checks. `calibrated` is computed even if `refusal` is set.
pub(crate) struct ScoredSample {
    pub preprocessed: PreprocessedSample,
    pub calibrated: CalibratedPrediction,
    pub is_novel: bool,
    pub refusal: Option<Refusal>,
}

impl Model {
    pub fn task(&self) -> Task {
        self.task
    }

    pub fn outcome(&self) -> &str {
        &self.outcome
    }

    /// Sorted. Empty unless the task is classification.
    pub fn classes(&self) -> &[String] {
        &self.classes
    }

    pub fn positive_class(&self) -> Option<String> {
        self.postprocessor.positive_class.map(|class| self.classes[class].clone())
    }

    /// The number of scores per prediction.
    pub fn output_count(&self) -> usize {
        match self.task {
            Task::Classification => self.classes.len(),
            Task::Regression | Task::Counts => 1,
        }
    }

    pub fn feature_ids(&self) -> &[String] {
        self.preprocessor.features.ids()
    }

    pub fn has_feature(&self, feature_id: &str) -> bool {
        self.preprocessor.features.contains(feature_id)
    }

    /// The data set's tree, pruned to the model's features, if the data set had one.
    pub fn tree(&self) -> Option<&Tree> {
        self.annotations.phylogeny.as_ref().map(|phylogeny| &phylogeny.tree)
    }

    /// Returns `sample` at the rank that this model reads, with its unassigned reads set aside.
    pub fn select_rank<'s>(&self, sample: Sample<'s>) -> Sample<'s> {
        self.preprocessor.select_rank(sample)
    }

    pub fn predict(&self, sample: &Sample) -> Prediction {
        self.build_prediction(sample, self.score_sample(sample), None)
    }

    /// Equivalent to [`Self::predict`] on each sample, on the caller's thread. Fastest for batches
    /// of [`BATCH_SIZE`] samples.
    pub fn predict_batch(&self, samples: &[Sample]) -> Vec<Prediction> {
        let pairs = samples.iter().zip(self.score_samples(samples));
        pairs.map(|(sample, scored)| self.build_prediction(sample, scored, None)).collect()
    }

    /// Predicts `sample` and, unless it is refused, adds an explanation with up to
    /// `explanation_size` features and clades.
    pub fn explain(&self, sample: &Sample, explanation_size: usize) -> Prediction {
        self.build_prediction(sample, self.score_sample(sample), Some(explanation_size))
    }

    pub(crate) fn score_sample(&self, sample: &Sample) -> ScoredSample {
        self.score_samples(std::slice::from_ref(sample)).remove(0)
    }

    pub(crate) fn score_samples(&self, samples: &[Sample]) -> Vec<ScoredSample> {
        let preprocessed: Vec<_> =
            samples.iter().map(|sample| self.preprocessor.transform(sample)).collect();
        let inputs: Vec<_> = preprocessed.iter().map(PreprocessedSample::as_inputs).collect();
        let raw_scores = self.predictor.predict(&inputs);
        let pairs = preprocessed.into_iter().zip(raw_scores);
        pairs.map(|(sample, raw_scores)| self.finish_scoring(sample, &raw_scores)).collect()
    }

    fn finish_scoring(&self, preprocessed: PreprocessedSample, raw_scores: &[f64]) -> ScoredSample {
        let calibrated = self.postprocessor.postprocess_scores(self.task, raw_scores);
        let mut refusal = preprocessed.refusal.clone();
        let mut scores = raw_scores.iter().chain(&calibrated.scores);
        if !scores.all(|score| self.plausible_range.contains(score)) {
            let reason = "the prediction is far outside the range of the training outcomes";
            refusal.get_or_insert(RefusalCode::OutOfRange.with_reason(reason));
        }
        let refusal = refusal.or_else(|| self.check_rounding(&preprocessed, &calibrated));
        let sketch = compute_sketch(preprocessed.abundances());
        let is_novel = self.novelty_detector.is_novel(&sketch, preprocessed.quality.known_fraction);
        ScoredSample { preprocessed, calibrated, is_novel, refusal }
    }

    /// Whether the sketch of `sample` equals the sketch of a training sample.
    pub(crate) fn is_training_sample(&self, sample: &PreprocessedSample) -> bool {
        self.novelty_detector.contains_sketch(&compute_sketch(sample.abundances()))
    }

    pub(crate) fn is_valid(&self) -> bool {
        let feature_count = self.feature_ids().len();
        let covariate_column_count = self.preprocessor.count_covariate_columns();
        let has_valid_classes = match self.task {
            Task::Classification => (2..=MAX_CLASSES).contains(&self.classes.len()),
            Task::Regression | Task::Counts => self.classes.is_empty(),
        };
        // Branch attributions are named through `annotations`, so its tree must match the
        // predictor's.
        let has_same_tree =
            |tree: &Tree| Some(tree.node_count()) == self.tree().map(Tree::node_count);
        has_valid_classes
            && self.preprocessor.is_valid()
            && self.predictor.is_valid(feature_count, covariate_column_count, self.output_count())
            && self.predictor.tree().is_none_or(has_same_tree)
            && self.postprocessor.is_valid(self.classes.len())
            && self.annotations.is_valid(feature_count)
            && self.marker_statistics.is_valid(feature_count)
            && self.rounding.iter().all(|rounding| rounding.is_valid(feature_count))
    }
}
