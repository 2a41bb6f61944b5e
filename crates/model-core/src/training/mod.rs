//! Training: produces a model, its description and its validation report from a data set and
//! `TrainingSettings`.

mod censoring;
mod cohort;
mod columns;
mod comparison;
mod decision;
mod description;
mod disjoint_sets;
mod duplicates;
mod external_validation;
mod fitting;
mod groups;
mod importance;
mod labels;
mod neighbours;
mod ordination;
mod outcome;
mod outliers;
mod partition;
mod permutation;
mod plan;
mod positive_class;
mod purging;
mod recoding;
mod report;
mod resemblance;
mod sampling_noise;
mod seen_samples;
mod settings;
mod splits;
mod standardization;
mod subject_columns;
mod unit_conversion;
mod validation;
mod variables;
mod words;

pub use comparison::{Comparison, Confounding, MethodScores, PairedDifferences};
pub use description::ModelDescription;
pub use external_validation::{
    ExternalValidationPlan, ExternalValidationReport, ExternalValidationSettings,
};
pub use importance::{
    CladeImportance, CovariateImportance, FeatureImportance, Importance, ImportanceScore,
};
pub use ordination::CohortOrdination;
pub use outliers::OutlierPolicy;
pub use permutation::PermutationTest;
pub use plan::{TrainingOutput, TrainingPlan};
pub use report::{
    FoldReport, HeldOutPrediction, HeldOutPredictions, ObservedOutcome, RefusalCount, Report,
    ValidationReport,
};
pub use seen_samples::TrainingSamples;
pub use settings::{TrainingSettings, Validation};
