//! The decision for every field of a description or report.

use std::collections::BTreeMap;

use super::{Disclosure, Redact};
use crate::calibration::description::CalibrationDescription;
use crate::data::task::Task;
use crate::engines::distance::Metric;
use crate::engines::kernel::Ordination;
use crate::learners::{
    BoostingDetails, EnsembleDetails, EnsembleMember, Equation, FeatureCluster, FitDetails,
    ForestDetails, KernelDetails, LinearDetails, Method, NetworkDetails, Silhouette, SvmDetails,
};
use crate::metrics::performance::{
    CalibrationBin, Curves, Level, MIN_PUBLIC_LEVEL_SIZE, MetricDifference, MetricSummary,
    Performance, Stratum,
};
use crate::model::{CladeName, FeatureName, PredictionOutput, RefusalCode};
use crate::parsimony::screening::{
    Classifier, Descriptor, FoldsReport, LabelSource, RateSummary, RocPoint, ScreenerDescription,
    ScreenerReport, TrainRequest,
};
use crate::preprocessing::{CovariateDescription, CovariateUnit};
use crate::training::{
    CladeImportance, CohortOrdination, Comparison, Confounding, CovariateImportance,
    FeatureImportance, FoldReport, HeldOutPrediction, HeldOutPredictions, Importance,
    ImportanceScore, MethodScores, ModelDescription, ObservedOutcome, PairedDifferences,
    PermutationTest, RefusalCount, Report, ValidationReport,
};
use crate::{Notice, NoticeCode};

/// Implements [`Redact`] as the identity.
macro_rules! allow_types {
    ($($type:ty),* $(,)?) => {$(
        impl Redact for $type {
            fn redact(self, _: Disclosure) -> Self {
                self
            }
        }
    )*};
}

/// Implements [`Redact`] from the complete list of a struct's fields. `field` applies the rules of
/// the field's type, and `field => rule` calls `rule(field, disclosure)` instead.
macro_rules! allow_fields {
    (@rule) => { Redact::redact };
    (@rule $rule:ident) => { $rule };
    ($($type:ident { $($field:ident $(=> $rule:ident)?),* $(,)? })*) => {$(
        impl Redact for $type {
            fn redact(self, disclosure: Disclosure) -> Self {
                let Self { $($field),* } = self;
                Self { $($field: allow_fields!(@rule $($rule)?)($field, disclosure)),* }
            }
        }
    )*};
}

// Scalars, and enums without fields of their own.
allow_types!(bool, u32, u64, usize, f64, [f64; 2], String, Metric, ObservedOutcome);
allow_types!(Classifier, Descriptor, NoticeCode, RefusalCode, Task);
// A request's settings, and parameters that the exported model itself contains.
allow_types!(CalibrationDescription, Method, TrainRequest);

// A model's description.
allow_fields! {
    ModelDescription {
        method, task, outcome, classes, positive_class, threshold, class_weights, calibration,
        coverage_level, group_by, covariates, seed, n_samples, n_features, min_mean_abundance,
        min_depth, min_known_fraction, rarefy_to, details, input_hashes, software_version, notices,
    }
    Notice { code, message => redact_message, items => omit }
    CovariateDescription { name, levels, unit }
    CovariateUnit { name, column }
    ForestDetails { mtry, mtry_tried, silhouettes, clusters, selection_probabilities }
    Silhouette { k, mean_width }
    FeatureCluster { medoid, features }
    KernelDetails { lambda, lambda_max, objective, kernel_weights, signal }
    EnsembleDetails { uses_tree, members }
    EnsembleMember { name, weight, inner_score }
    LinearDetails { alpha, lambda, equations }
    Equation { class, intercept, coefficients }
    BoostingDetails { rounds }
    NetworkDetails { epochs }
    SvmDetails { cost, kernel_scale, n_support_vectors }
}

impl Redact for FitDetails {
    fn redact(self, disclosure: Disclosure) -> Self {
        match self {
            Self::Forest(details) => Self::Forest(details.redact(disclosure)),
            Self::Kernels(details) => Self::Kernels(details.redact(disclosure)),
            Self::Ensemble(details) => Self::Ensemble(details.redact(disclosure)),
            Self::Linear(details) => Self::Linear(details.redact(disclosure)),
            Self::Boosting(details) => Self::Boosting(details.redact(disclosure)),
            Self::Network(details) => Self::Network(details.redact(disclosure)),
            Self::Svm(details) => Self::Svm(details.redact(disclosure)),
        }
    }
}

// A model's report.
allow_fields! {
    Report {
        task, threshold, validation, kernel_weights, signal, importance,
        ordination => omit_if_public,
    }
    ValidationReport {
        group_by, positive_class, performance, confounding, comparison, permutation,
        folds => number_folds, held_out, notices,
    }
    Performance {
        metrics, confusion_matrix, by_class, by_column => suppress_small_levels, curves,
        calibration,
    }
    MetricSummary { mean, sd, n_folds, pooled, interval, reason }
    MetricDifference { mean, interval }
    Stratum { n_samples, metrics }
    Level { level, stratum }
    Curves { roc, precision_recall }
    CalibrationBin { n_predictions, mean_predicted, mean_observed }
    Confounding { predictor, is_column, metrics, model_advantage }
    Comparison { methods, differences }
    MethodScores { name, method, metrics }
    PairedDifferences { first, second, metrics }
    PermutationTest { metric, shuffled, p_value }
    FoldReport { repeat, fold => omit, n_train, n_test, metrics, kernel_weights }
    HeldOutPredictions {
        n_would_be_refused, refusals_by_class, n_novel, predictions => omit_if_public,
    }
    RefusalCount { n_predictions, n_would_be_refused }
    HeldOutPrediction {
        sample_id => omit, repeat, fold => omit, observed, answer, novel, would_be_refused,
    }
    PredictionOutput { label, probabilities, value, label_set, interval, coverage_level }
    CohortOrdination { metric, axes, observed }
    Ordination { eigenvalues, proportion_explained, coordinates }
    Importance { features, clades, covariates }
    FeatureImportance { name, share }
    CladeImportance { name, share }
    CovariateImportance { name, share }
    ImportanceScore { share, fold_shares, stability }
    FeatureName { id, taxon }
    CladeName { taxon, n_features, first_feature, last_feature }
}

// A screener's description and report.
allow_fields! {
    ScreenerDescription { settings, matrix_hashes, software_version }
    ScreenerReport {
        description, classifier, delta, labels, validation, notices => redact_if_public,
    }
    LabelSource { tree, length, proven_optimal, n_good, n_bad, n_constant, disputed_characters }
    FoldsReport {
        folds, repeats, accuracy, false_acceptance_rate, false_rejection_rate, auc,
        equal_error_rate, roc,
    }
    RateSummary { mean, sd }
    RocPoint { false_acceptance_rate, true_acceptance_rate }
}

fn omit<T: Default>(_: T, _: Disclosure) -> T {
    T::default()
}

/// For per-sample values that a page plots.
fn omit_if_public<T: Redact + Default>(value: T, disclosure: Disclosure) -> T {
    match disclosure {
        Disclosure::Public => T::default(),
        Disclosure::Anonymous => value.redact(disclosure),
    }
}

/// For a screener's notices, which are about tree searches and contain no sample ids.
fn redact_if_public<T: Redact>(value: T, disclosure: Disclosure) -> T {
    match disclosure {
        Disclosure::Public => value.redact(disclosure),
        Disclosure::Anonymous => value,
    }
}

/// A notice's message can contain sample ids and metadata values.
fn redact_message(_: String, _: Disclosure) -> String {
    "withheld, since it may quote training samples".into()
}

/// With `fold_by`, folds are named after metadata values, which may be subject ids.
fn number_folds(folds: Vec<FoldReport>, disclosure: Disclosure) -> Vec<FoldReport> {
    let numbered_folds = folds.redact(disclosure).into_iter().zip(1usize..);
    numbered_folds.map(|(fold, number)| FoldReport { fold: format!("#{number}"), ..fold }).collect()
}

/// Removes each level with fewer than [`MIN_PUBLIC_LEVEL_SIZE`] samples. A page states how many
/// levels it omits, so for a page an empty level replaces it.
fn suppress_small_levels(
    levels_by_column: BTreeMap<String, Vec<Level>>,
    disclosure: Disclosure,
) -> BTreeMap<String, Vec<Level>> {
    let redact_level = |level: Level| match disclosure {
        _ if level.stratum.n_samples >= MIN_PUBLIC_LEVEL_SIZE => Some(level.redact(disclosure)),
        Disclosure::Public => None,
        Disclosure::Anonymous => {
            Some(Level { level: None, stratum: Stratum { n_samples: 0, metrics: BTreeMap::new() } })
        }
    };
    levels_by_column
        .into_iter()
        .map(|(column, levels)| (column, levels.into_iter().filter_map(redact_level).collect()))
        .collect()
}
