//! Encodes a sample as a numeric row: transformed feature or clade abundances, followed by the
//! covariates.

use serde::{Deserialize, Serialize};

use super::input_options::{InputKind, Transform};
use crate::data::training_set::{Inputs, TrainingSet};
use crate::data::tree::Tree;
use crate::engines::scaling::MAX_DENSE_CELLS;
use crate::numeric::parallel::map_parallel;
use crate::numeric::sparse::SparseRows;
use crate::{Error, Result};

/// The pseudocount of the log transform, as a relative abundance.
const PSEUDO_ABUNDANCE: f32 = 1e-5;

/// The stored form of [`Transform`]. Stored models encode the variant index, so append new
/// variants.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum ColumnTransform {
    Log,
    SquareRoot,
    FourthRoot,
    Presence,
    None,
}

impl From<Transform> for ColumnTransform {
    fn from(transform: Transform) -> Self {
        match transform {
            Transform::Log => Self::Log,
            Transform::SquareRoot => Self::SquareRoot,
            Transform::FourthRoot => Self::FourthRoot,
            Transform::Presence => Self::Presence,
            Transform::None => Self::None,
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct ColumnLayout {
    /// When present, column i is the clade below node i + 1.
    pub clades: Option<Tree>,
    pub abundance_count: usize,
    pub covariate_count: usize,
}

/// A training set's rows, before any transform.
pub(super) struct TrainingMatrix {
    pub columns: ColumnLayout,
    rows: SparseRows<f32>,
}

impl ColumnLayout {
    pub fn column_count(&self) -> usize {
        self.abundance_count + self.covariate_count
    }

    /// Returns the sample's sparse entries. Converting to `f32` also removes the rounding
    /// differences between counts and the equivalent percentages.
    pub fn build_entries(&self, inputs: &Inputs) -> Vec<(u32, f32)> {
        let to_f32_entry = |(column, value): (u32, f64)| (column, value as f32);
        let mut entries: Vec<(u32, f32)> = match &self.clades {
            None => inputs.abundances.entries().map(to_f32_entry).collect(),
            Some(tree) => {
                let sums = tree.compute_clade_abundances(inputs.abundances);
                (0..)
                    .zip(sums[1..].iter().copied())
                    .filter(|e| e.1 > 0.0)
                    .map(to_f32_entry)
                    .collect()
            }
        };
        let covariates = (self.abundance_count as u32..).zip(inputs.covariates.iter().copied());
        entries.extend(covariates.map(to_f32_entry));
        entries
    }

    /// Applies `transform` to `entries` and expands them to a dense row.
    pub fn build_dense_row(&self, entries: &[(u32, f32)], transform: ColumnTransform) -> Vec<f32> {
        let mut row = vec![0.0; self.column_count()];
        entries
            .iter()
            .for_each(|&entry| row[entry.0 as usize] = self.transform_entry(entry, transform));
        row
    }

    /// Returns whether `column` is a single feature, rather than an internal clade or a covariate.
    pub fn is_feature(&self, column: usize) -> bool {
        column < self.abundance_count
            && self.clades.as_ref().is_none_or(|tree| tree.is_tip(column + 1))
    }

    /// A clade is named by its first and last tips.
    pub fn build_names(&self, training_set: &TrainingSet) -> Vec<String> {
        let format_clade_name =
            |tips: &std::ops::Range<usize>| match &training_set.feature_ids[tips.clone()] {
                [first, .., last] => format!("{first} to {last}"),
                single_tip => single_tip.concat(),
            };
        let abundances = match &self.clades {
            Some(tree) => tree.compute_tip_ranges()[1..].iter().map(format_clade_name).collect(),
            None => training_set.feature_ids.clone(),
        };
        [abundances, training_set.covariate_names.clone()].concat()
    }

    pub fn is_valid(&self, feature_count: usize, covariate_count: usize) -> bool {
        self.covariate_count == covariate_count
            && match &self.clades {
                Some(tree) => {
                    tree.is_valid(feature_count) && tree.branches().len() == self.abundance_count
                }
                None => self.abundance_count == feature_count,
            }
    }

    fn transform_entry(&self, (column, x): (u32, f32), transform: ColumnTransform) -> f32 {
        match transform {
            _ if column as usize >= self.abundance_count => x,
            ColumnTransform::Log => (x / PSEUDO_ABUNDANCE).ln_1p(),
            ColumnTransform::SquareRoot => x.sqrt(),
            ColumnTransform::FourthRoot => x.sqrt().sqrt(),
            ColumnTransform::Presence => f32::from(x > 0.0),
            ColumnTransform::None => x,
        }
    }
}

impl TrainingMatrix {
    pub fn new(training_set: &TrainingSet, input_kind: InputKind) -> Result<Self> {
        let clades = if input_kind == InputKind::Clades {
            Some(training_set.require_tree()?.clone())
        } else {
            None
        };
        let abundance_count =
            clades.as_ref().map_or(training_set.feature_ids.len(), |tree| tree.branches().len());
        let columns = ColumnLayout {
            clades,
            abundance_count,
            covariate_count: training_set.covariates.ncols(),
        };
        let rows = map_parallel(0..training_set.target.sample_count(), |sample| {
            columns.build_entries(&training_set.get_inputs(sample))
        });
        Ok(Self { rows: SparseRows::from_rows(columns.column_count(), rows), columns })
    }

    /// Like `new`, but rejects more than `MAX_DENSE_CELLS` elements. For learners that build a
    /// dense matrix.
    pub fn new_with_dense_limit(training_set: &TrainingSet, input_kind: InputKind) -> Result<Self> {
        let matrix = Self::new(training_set, input_kind)?;
        let sample_count = matrix.rows.row_count();
        let column_count = matrix.columns.column_count();
        match sample_count * column_count <= MAX_DENSE_CELLS {
            true => Ok(matrix),
            false => Err(Error::limit(format!(
                "this method supports at most {MAX_DENSE_CELLS} samples × columns, found \
                 {sample_count} × {column_count}; raise `min_mean_abundance`"
            ))),
        }
    }

    pub fn transform_rows(&self, transform: ColumnTransform) -> SparseRows<f32> {
        let apply_transform =
            |entry: (u32, f32)| (entry.0, self.columns.transform_entry(entry, transform));
        let rows = self.rows.rows().map(|row| row.entries().map(apply_transform));
        SparseRows::from_rows(self.columns.column_count(), rows)
    }
}
