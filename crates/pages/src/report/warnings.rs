//! Warnings about a model's predictions and metrics.
//!
//! A notice's `message` can contain sample ids, so it is never shown. Each notice code maps to a
//! fixed message here instead.

use itertools::Itertools;
use phylocast_core::metrics::performance::Performance;
use phylocast_core::model::warnings::PREDICTION_WARNINGS;
use phylocast_core::training::ValidationReport;
use phylocast_core::{Notice, NoticeCode};

pub const CLINICAL_USE_WARNING: &str = "This model needs its own clinical validation, on the population \
    and with the laboratory process that it is meant for, before any diagnostic use.";
/// Cohorts and classes with fewer samples than these get a warning. Both are empirical choices.
const SMALL_COHORT_THRESHOLD: usize = 100;
const SMALL_CLASS_THRESHOLD: usize = 20;

/// Notice codes and their messages, in descending order of severity.
const METRIC_WARNINGS: [(NoticeCode, &str); 18] = [
    (
        NoticeCode::SeenInTraining,
        "Some samples match a training sample, so they are no independent test.",
    ),
    (
        NoticeCode::DuplicateSamples,
        "Some samples are copies or technical replicates of others. Each set counts as one group.",
    ),
    (
        NoticeCode::GroupsSpanFolds,
        "The folds split related samples, so the training sets were adjusted to exclude relatives \
         of the test samples.",
    ),
    (
        NoticeCode::GroupingNotApplied,
        "Some related samples could not be kept together in every split, so the figures may be \
         optimistic.",
    ),
    (
        NoticeCode::IdsReused,
        "Equal ids in different studies were taken as different subjects or samples, because their \
         profiles do not resemble each other.",
    ),
    (
        NoticeCode::UnfamiliarSamples,
        "Many of the test samples would be refused in service, or flagged as unlike any training \
         sample. The figures exclude the refused ones.",
    ),
    (
        NoticeCode::MarkersAbsent,
        "The table has no row for some of the model's important features. They count as 0.",
    ),
    (
        NoticeCode::RareClasses,
        "Some folds test no sample of a class, so they have no separate AUC for it.",
    ),
    (
        NoticeCode::MissingGroups,
        "Some samples have no group, and each was taken as a subject of its own.",
    ),
    (NoticeCode::CovariateOutliers, "A covariate has outliers, which can distort its effect."),
    (
        NoticeCode::AmbiguousLabels,
        "A label that may be a missing value or an abbreviation was used as a class or level.",
    ),
    (NoticeCode::UnitsConverted, "Values in mixed units were converted to one unit."),
    (NoticeCode::OutliersExcluded, "Samples with an outlier were left out."),
    (NoticeCode::MissingOutcome, "Samples without an outcome were left out."),
    (NoticeCode::MissingCovariate, "Samples that lack a covariate were left out."),
    (NoticeCode::RefusedSamples, "Samples that the model would refuse were left out of training."),
    (NoticeCode::ShallowSamples, "Samples with too few reads were left out."),
    (NoticeCode::EmptySamples, "Samples with no reads on a usable feature were left out."),
];
/// Notice codes that need no warning, because the report's settings show the same information.
const INFERRED_SETTING_CODES: [NoticeCode; 3] =
    [NoticeCode::TaskInferred, NoticeCode::PositiveClassInferred, NoticeCode::GroupedBySubject];

fn lookup_messages(
    messages_by_code: &[(NoticeCode, &'static str)],
    notices: &[Notice],
) -> impl Iterator<Item = &'static str> {
    let matching_entries = messages_by_code
        .iter()
        .filter(|(code, _)| notices.iter().any(|notice| notice.code == *code));
    matching_entries.map(|&(_, message)| message)
}

pub fn list_report_warnings(report: &ValidationReport, sample_count: usize) -> Vec<String> {
    let notice_warnings = [CLINICAL_USE_WARNING]
        .into_iter()
        .chain(lookup_messages(&PREDICTION_WARNINGS, &report.notices))
        .chain(lookup_messages(&METRIC_WARNINGS, &report.notices));
    let mut warnings = notice_warnings.map(String::from).collect_vec();
    if sample_count < SMALL_COHORT_THRESHOLD {
        warnings.push(format!(
            "The cohort is small, with {sample_count} samples. Read the intervals, not the single figures."
        ));
    }
    if let small_class_count @ 1.. = count_small_classes(&report.performance, sample_count) {
        let classes = if small_class_count == 1 {
            "One class has".into()
        } else {
            format!("{small_class_count} classes have")
        };
        warnings.push(format!(
            "{classes} fewer than {SMALL_CLASS_THRESHOLD} samples, too few for reliable estimates."
        ));
    }
    if report.group_by.is_none() && !report.performance.metrics.is_empty() {
        let message = "Samples were not grouped. If a subject or a family gave more than one, the \
                     figures are optimistic: set group_by.";
        warnings.push(message.into());
    }
    warnings.extend(format_other_notices(&report.notices));
    warnings
}

/// The confusion matrix counts each sample once per repeat, so its row totals are rescaled to
/// `sample_count`.
fn count_small_classes(performance: &Performance, sample_count: usize) -> usize {
    let rows = performance.confusion_matrix.values();
    let class_sizes =
        rows.map(|row| row.values().map(|&count| count as f64).sum::<f64>()).collect_vec();
    let total: f64 = class_sizes.iter().sum();
    class_sizes
        .iter()
        .filter(|&size| size * (sample_count as f64) < SMALL_CLASS_THRESHOLD as f64 * total)
        .count()
}

fn format_other_notices(notices: &[Notice]) -> Option<String> {
    let is_reported = |code: &NoticeCode| {
        INFERRED_SETTING_CODES.contains(code)
            || PREDICTION_WARNINGS
                .iter()
                .chain(&METRIC_WARNINGS)
                .any(|(known_code, _)| known_code == code)
    };
    let codes = notices.iter().map(|notice| notice.code);
    let other_codes = codes.filter(|code| !is_reported(code)).unique().join(", ");
    (!other_codes.is_empty())
        .then(|| format!("The JSON report has further notices: {other_codes}."))
}
