//! The warnings about a model that accompany each of its predictions.
//!
//! A training notice's `message` can quote training samples, so each code has a fixed text here.

use crate::{Notice, NoticeCode};

/// Notice codes and their messages, in descending order of severity.
pub const PREDICTION_WARNINGS: [(NoticeCode, &str); 6] = [
    (
        NoticeCode::NotValidated,
        "Validation was skipped or scored no sample, so nothing is known of this model's accuracy.",
    ),
    (
        NoticeCode::NoBetterThanChance,
        "The model is not significantly better than chance. Do not rely on its predictions.",
    ),
    (
        NoticeCode::OutcomeOutliers,
        "The outcome has outliers. They can distort the metrics and, if the model was trained on \
         them, every prediction.",
    ),
    (
        NoticeCode::Confounded,
        "Sequencing depth or a listed confounder, alone, gives at least half of the model's \
         gain over chance. The model may have learned that, and not biology.",
    ),
    (
        NoticeCode::NotCalibrated,
        "The model is not calibrated. Its predictions are raw scores, with no set or interval.",
    ),
    (
        NoticeCode::NoIntervals,
        "There were too few samples to compute prediction sets or intervals.",
    ),
];

/// Returns a warning for each of a model's `training_notices` that affects its predictions.
pub fn build_prediction_warnings(training_notices: &[Notice]) -> Vec<Notice> {
    let warnings = PREDICTION_WARNINGS
        .into_iter()
        .filter(|(code, _)| training_notices.iter().any(|notice| notice.code == *code));
    warnings.map(|(code, message)| Notice::new(code, message)).collect()
}
