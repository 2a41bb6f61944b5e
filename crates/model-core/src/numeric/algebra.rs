//! Dense linear algebra: faer routines applied to ndarray matrices.
//!
//! faer runs sequentially and work is partitioned into fixed-size blocks, so results are
//! independent of the thread count.

use faer::linalg::matmul::matmul;
use faer::linalg::solvers::{DenseSolveCore, Solve};
use faer::{Accum, MatMut, MatRef, Par, Side};
use ndarray::{Array2, ArrayView2};
use rayon::prelude::*;

use crate::{Error, ErrorKind, Result};

const ROWS_PER_TASK: usize = 512;

/// `matrix` must be contiguous: a whole matrix or its transpose.
fn to_faer_view(matrix: ArrayView2<'_, f64>) -> MatRef<'_, f64> {
    let (row_count, column_count) = matrix.dim();
    let elements = matrix.to_slice_memory_order().expect("matrices are contiguous");
    match matrix.is_standard_layout() {
        true => MatRef::from_row_major_slice(elements, row_count, column_count),
        false => MatRef::from_column_major_slice(elements, row_count, column_count),
    }
}

pub(crate) fn multiply_matrices(left: ArrayView2<f64>, right: ArrayView2<f64>) -> Array2<f64> {
    let column_count = right.ncols();
    let left = to_faer_view(left);
    let right = to_faer_view(right);
    let mut result = Array2::zeros((left.nrows(), column_count));
    let elements = result.as_slice_mut().expect("a new matrix is contiguous");
    elements.par_chunks_mut(ROWS_PER_TASK * column_count.max(1)).enumerate().for_each(
        |(task_index, elements)| {
            let left_block =
                left.subrows(task_index * ROWS_PER_TASK, elements.len() / column_count);
            let output_block =
                MatMut::from_row_major_slice_mut(elements, left_block.nrows(), column_count);
            matmul(output_block, Accum::Replace, left_block, right, 1.0, Par::Seq);
        },
    );
    result
}

/// Returns the sum of the element-wise products of `a` and `b`.
pub(crate) fn compute_frobenius_product(a: &Array2<f64>, b: &Array2<f64>) -> f64 {
    ndarray::Zip::from(a).and(b).fold(0.0, |sum, a, b| sum + a * b)
}

pub(crate) fn invert_matrix(matrix: &Array2<f64>) -> Array2<f64> {
    let inverse = to_faer_view(matrix.view()).partial_piv_lu().inverse();
    Array2::from_shape_fn(matrix.dim(), |(i, j)| inverse[(i, j)])
}

/// Solves by Cholesky decomposition. Returns `None` unless the symmetric `matrix` is positive
/// definite.
pub(crate) fn solve_positive_definite(
    matrix: &Array2<f64>,
    right_hand_side: &Array2<f64>,
) -> Option<Array2<f64>> {
    // The transpose is the same matrix, in the layout that faer prefers.
    let solution =
        to_faer_view(matrix.t()).llt(Side::Lower).ok()?.solve(to_faer_view(right_hand_side.view()));
    Some(Array2::from_shape_fn(right_hand_side.dim(), |(i, j)| solution[(i, j)]))
}

pub(crate) struct Eigenpairs {
    /// In descending order.
    pub eigenvalues: Vec<f64>,
    /// One eigenvector per row.
    pub eigenvectors: Array2<f64>,
}

/// Returns the eigenpairs of the symmetric `matrix` whose eigenvalues exceed both `min_eigenvalue`
/// and 1e-10 times the largest.
pub(crate) fn compute_positive_eigenpairs(
    matrix: Array2<f64>,
    min_eigenvalue: f64,
) -> Result<Eigenpairs> {
    let dimension = matrix.nrows();
    let eigen = to_faer_view(matrix.view()).self_adjoint_eigen(Side::Lower).map_err(|_| {
        let cause = format!(
            "the eigendecomposition of a {dimension} × {dimension} matrix did not converge"
        );
        Error::new(ErrorKind::NotConverged, cause)
    })?;
    drop(matrix);
    let descending = (0..dimension).rev().map(|k| eigen.S()[k]);
    let min_eigenvalue = min_eigenvalue.max(1e-10 * descending.clone().next().unwrap_or(0.0));
    let values: Vec<f64> = descending.take_while(|&value| value > min_eigenvalue).collect();
    let vectors = eigen.U();
    let eigenvector_rows =
        Array2::from_shape_fn((values.len(), dimension), |(k, i)| vectors[(i, dimension - 1 - k)]);
    Ok(Eigenpairs { eigenvalues: values, eigenvectors: eigenvector_rows })
}
