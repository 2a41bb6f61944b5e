//! The decomposition of a score into the contributions of the inputs.

use crate::metrics::loss::{ExplanationScale, ScoreMapping};

/// The additive attributions of one output. `baseline`, `features`, `nodes` and `covariates` sum to
/// `score`.
pub(crate) struct Attributions {
    pub scale: ExplanationScale,
    pub score: f64,
    pub baseline: f64,
    /// Each vector is empty if the model has no inputs of that kind.
    pub features: Vec<f64>,
    pub nodes: Vec<f64>,
    pub covariates: Vec<f64>,
    /// The same total, decomposed by kernel or by ensemble member.
    pub members: Vec<(String, f64)>,
    pub approximation: Option<&'static str>,
}

impl Attributions {
    pub(super) fn new(ScoreMapping { scale, offset, .. }: ScoreMapping) -> Self {
        Self {
            scale,
            score: offset,
            baseline: offset,
            features: Vec::new(),
            nodes: Vec::new(),
            covariates: Vec::new(),
            members: Vec::new(),
            approximation: None,
        }
    }
}
