//! The prediction target, with one entry per sample.

use ndarray::Array2;

use super::task::Task;

pub const MAX_CLASSES: usize = 200;

#[derive(Clone, Debug, PartialEq)]
pub enum Target {
    /// Each label is less than `class_count`; a class may have no samples.
    Classes {
        labels: Vec<usize>,
        class_count: usize,
    },
    Values(Vec<f64>),
    /// Non-negative integers. Learners without a Poisson loss treat them as continuous values.
    Counts(Vec<f64>),
}

impl Target {
    pub fn task(&self) -> Task {
        match self {
            Self::Classes { .. } => Task::Classification,
            Self::Values(_) => Task::Regression,
            Self::Counts(_) => Task::Counts,
        }
    }

    pub fn sample_count(&self) -> usize {
        match self {
            Self::Classes { labels, .. } => labels.len(),
            Self::Values(values) | Self::Counts(values) => values.len(),
        }
    }

    /// The length of a prediction: the number of classes, or 1 for regression.
    pub fn output_count(&self) -> usize {
        match self {
            Self::Classes { class_count, .. } => *class_count,
            Self::Values(_) | Self::Counts(_) => 1,
        }
    }

    /// Returns one element of the target matrix: a one-hot class indicator, or the regression
    /// value.
    pub fn get_value(&self, sample: usize, output_index: usize) -> f64 {
        match self {
            Self::Classes { labels, .. } => f64::from(labels[sample] == output_index),
            Self::Values(values) | Self::Counts(values) => values[sample],
        }
    }

    /// Returns the target matrix, with one row per sample. Classes are one-hot encoded.
    pub fn to_matrix(&self) -> Array2<f64> {
        Array2::from_shape_fn((self.sample_count(), self.output_count()), |(i, k)| {
            self.get_value(i, k)
        })
    }

    /// Returns `None` for a regression target.
    pub fn labels(&self) -> Option<&[usize]> {
        match self {
            Self::Classes { labels, .. } => Some(labels),
            Self::Values(_) | Self::Counts(_) => None,
        }
    }

    /// Returns whether the target has at least two distinct values.
    pub fn has_variation(&self) -> bool {
        match self {
            Self::Classes { labels, .. } => labels.iter().any(|&label| label != labels[0]),
            Self::Values(values) | Self::Counts(values) => values.iter().any(|&y| y != values[0]),
        }
    }

    pub fn select_samples(&self, sample_indices: &[usize]) -> Self {
        match self {
            Self::Classes { labels, class_count } => Self::Classes {
                labels: select_by_indices(labels, sample_indices),
                class_count: *class_count,
            },
            Self::Values(values) => Self::Values(select_by_indices(values, sample_indices)),
            Self::Counts(counts) => Self::Counts(select_by_indices(counts, sample_indices)),
        }
    }
}

/// Clones the elements of `items` at `indices`.
pub fn select_by_indices<T: Clone>(items: &[T], indices: &[usize]) -> Vec<T> {
    indices.iter().map(|&index| items[index].clone()).collect()
}

/// Returns the index of the largest score, or the first such index on a tie.
pub fn argmax(scores: &[f64]) -> usize {
    (1..scores.len()).fold(
        0,
        |best_index, index| if scores[index] > scores[best_index] { index } else { best_index },
    )
}
