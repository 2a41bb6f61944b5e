//! The dimensions from which learners estimate their memory use.

/// The dimensions of a training set.
#[derive(Clone, Copy)]
pub(crate) struct TrainingSetSize {
    pub sample_count: f64,
    pub feature_count: f64,
    /// The number of non-zero abundances.
    pub nonzero_count: f64,
    /// The number of classes, or 1 for regression.
    pub output_count: f64,
}

impl TrainingSetSize {
    /// Estimates the size with clades as columns: twice the columns, and about four times the
    /// non-zero entries.
    pub(super) fn to_clade_size(self) -> Self {
        let feature_count = 2.0 * self.feature_count;
        Self {
            feature_count,
            nonzero_count: (4.0 * self.nonzero_count).min(self.sample_count * feature_count),
            ..self
        }
    }
}
