//! Cross-validation folds, and hyperparameter tuning on inner folds.

pub mod folds;
pub(crate) mod tuning;
