//! The validation report.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{CohortOrdination, Comparison, Confounding, Importance, PermutationTest};
use crate::data::target::Target;
use crate::data::task::Task;
use crate::error::quote_text;
use crate::metrics::performance::Performance;
use crate::model::{Model, PredictionOutput, RefusalCode, ScoredSample};
use crate::{Notice, NoticeCode};

/// A notice is added if the fraction of refused or novel samples, or the refused fraction of one
/// class, exceeds this empirical limit.
const MAX_OUTLIER_FRACTION: f64 = 0.15;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Report {
    pub task: Task,
    /// The final model's threshold. Each fold's model fits a separate one.
    pub threshold: Option<f64>,
    #[serde(flatten)]
    pub validation: ValidationReport,
    /// MKMR: each kernel's weight in the final model.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub kernel_weights: BTreeMap<String, f64>,
    /// MKMR: the type of signal that `kernel_weights` indicate.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub signal: Option<String>,
    pub importance: Importance,
    /// Absent in an imported model, and once the data set has been deleted.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ordination: Option<CohortOrdination>,
}

/// Cross-validation results. All fields except `comparison` refer to the first method.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct ValidationReport {
    /// The column whose groups every split kept together.
    pub group_by: Option<String>,
    /// For two classes: the class that sensitivity refers to.
    pub positive_class: Option<String>,
    #[serde(flatten)]
    pub performance: Performance,
    /// Sequencing depth first, followed by each column of `confounders`.
    pub confounding: Vec<Confounding>,
    pub comparison: Comparison,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub permutation: Option<PermutationTest>,
    pub folds: Vec<FoldReport>,
    #[serde(flatten)]
    pub held_out: HeldOutPredictions,
    pub notices: Vec<Notice>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct FoldReport {
    /// One-based.
    pub repeat: usize,
    pub fold: String,
    pub n_train: usize,
    pub n_test: usize,
    /// Null where a metric is not defined in this fold.
    pub metrics: BTreeMap<String, Option<f64>>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub kernel_weights: BTreeMap<String, f64>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[schema(as = HeldOut)]
pub struct HeldOutPredictions {
    /// The number of `predictions` that serving would have refused. The metrics exclude them.
    pub n_would_be_refused: usize,
    /// For classification: the same count for each observed class.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub refusals_by_class: BTreeMap<String, RefusalCount>,
    /// The number of the remaining `predictions` that serving would have flagged as novel.
    pub n_novel: usize,
    /// One prediction per sample and repeat, from a model that was not trained on that sample.
    #[serde(default)]
    pub predictions: Vec<HeldOutPrediction>,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct RefusalCount {
    pub n_predictions: usize,
    pub n_would_be_refused: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct HeldOutPrediction {
    pub sample_id: String,
    /// `repeat` and `fold` are absent in external validation.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub repeat: Option<usize>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fold: Option<String>,
    pub observed: ObservedOutcome,
    #[serde(flatten)]
    pub answer: PredictionOutput,
    pub novel: bool,
    /// Why serving would have refused the sample.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub would_be_refused: Option<RefusalCode>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(untagged)]
#[schema(as = Observed)]
pub enum ObservedOutcome {
    Label(String),
    Value(f64),
}

impl ObservedOutcome {
    pub(super) fn new(classes: &[String], target: &Target, sample_index: usize) -> Self {
        match target {
            Target::Classes { labels, .. } => Self::Label(classes[labels[sample_index]].clone()),
            Target::Values(y) | Target::Counts(y) => Self::Value(y[sample_index]),
        }
    }
}

impl HeldOutPrediction {
    pub(super) fn new(
        model: &Model,
        sample_id: &str,
        observed: ObservedOutcome,
        scored_sample: &ScoredSample,
    ) -> Self {
        Self {
            sample_id: sample_id.into(),
            repeat: None,
            fold: None,
            observed,
            answer: model.build_output(&scored_sample.calibrated),
            novel: scored_sample.is_novel,
            would_be_refused: scored_sample.refusal.as_ref().map(|refusal| refusal.code),
        }
    }
}

impl HeldOutPredictions {
    pub(super) fn new(predictions: Vec<HeldOutPrediction>) -> Self {
        let accepted =
            predictions.iter().filter(|prediction| prediction.would_be_refused.is_none());
        let novel_count = accepted.clone().filter(|prediction| prediction.novel).count();
        let mut refusals_by_class: BTreeMap<String, RefusalCount> = BTreeMap::new();
        for prediction in &predictions {
            if let ObservedOutcome::Label(class) = &prediction.observed {
                let count = refusals_by_class.entry(class.clone()).or_default();
                count.n_predictions += 1;
                count.n_would_be_refused += usize::from(prediction.would_be_refused.is_some());
            }
        }
        Self {
            refusals_by_class,
            n_would_be_refused: predictions.len() - accepted.count(),
            n_novel: novel_count,
            predictions,
        }
    }

    pub(super) fn build_warning(&self) -> Option<Notice> {
        let Self { n_would_be_refused: refused_count, n_novel: novel_count, predictions, .. } =
            self;
        let is_excessive =
            |count: usize, total: usize| count as f64 > MAX_OUTLIER_FRACTION * total as f64;
        let class_details: String = (self.refusals_by_class.iter())
            .filter(|(_, count)| is_excessive(count.n_would_be_refused, count.n_predictions))
            .map(|(class, RefusalCount { n_predictions, n_would_be_refused })| {
                format!(
                    "; it would refuse {n_would_be_refused} of {n_predictions} of class {}",
                    quote_text(class)
                )
            })
            .collect();
        let message = format!(
            "of {} predictions, serving would flag {novel_count} as novel and refuse \
             {refused_count}, which the metrics exclude{class_details}",
            predictions.len()
        );
        (is_excessive(refused_count + novel_count, predictions.len()) || !class_details.is_empty())
            .then(|| Notice::new(NoticeCode::UnfamiliarSamples, message))
    }
}
