//! FIPPA (Salman and Hosszú): classifies characters before a tree search.
//!
//! A character is labelled good if it has little homoplasy on a shortest tree. A screener is
//! trained to predict that label from character descriptors alone, and is then applied to other
//! matrices.

mod classifier;
mod conflict;
mod descriptor;
mod labels;
mod perceptron;
mod screen;
mod svm_classifier;
mod sweep;
mod training;
mod validation;

pub use classifier::Classifier;
pub(crate) use classifier::FittedClassifier;
pub use conflict::MAX_SCREENED_CHARACTERS;
pub use descriptor::Descriptor;
pub use labels::label_characters;
pub use screen::{
    ScreenRequest, ScreenResult, ScreenedCharacter, ScreenedTrees, screen_characters,
};
pub use sweep::{SweepRequest, SweepResult, SweepRow, run_delta_sweep};
pub use training::{
    LabelSource, MAX_TRAINING_CHARACTERS, Screener, ScreenerDescription, ScreenerReport,
    TrainRequest, TrainResult, train_screener,
};
pub use validation::{CrossValidation, FoldsReport, RateSummary, RocPoint};
