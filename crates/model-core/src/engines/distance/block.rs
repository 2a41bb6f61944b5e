//! Dimension-major blocks of samples. A sparse query is compared with a whole block at once, and
//! reads only its non-zero dimensions.

use crate::numeric::sparse::SparseRow;

/// Samples per block, one per SIMD lane across several vectors.
pub(crate) const LANES: usize = 32;

/// A dimension that is non-zero in the query and in at least one sample of the block.
#[derive(Clone, Copy)]
pub(crate) struct SharedDimension<'a> {
    pub weight: f64,
    pub query: f32,
    pub block: &'a [f32; LANES],
}

pub(crate) struct SampleBlock {
    /// By dimension: its index in `rows`, or 0 (an all-zero row) if it is zero in every sample.
    row_indices: Vec<u32>,
    rows: Vec<Row>,
}

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Row([f32; LANES]);

impl SampleBlock {
    /// Takes up to [`LANES`] samples.
    pub fn new<'a>(
        dimension_count: usize,
        samples: impl Iterator<Item = SparseRow<'a, f32>> + Clone,
    ) -> Self {
        let mut row_indices = vec![0; dimension_count];
        samples
            .clone()
            .flat_map(|sample| sample.columns)
            .for_each(|&i| row_indices[i as usize] = 1);
        // Store the rows in dimension order, which is the order in which queries read them.
        let mut row_count = 1;
        for row in row_indices.iter_mut().filter(|row| **row != 0) {
            (*row, row_count) = (row_count, row_count + 1);
        }
        let mut rows = vec![Row([0.0; LANES]); row_count as usize];
        for (lane, sample) in samples.enumerate() {
            for (dimension, abundance) in sample.entries() {
                rows[row_indices[dimension as usize] as usize].0[lane] = abundance;
            }
        }
        Self { row_indices, rows }
    }

    /// Each sample's abundance in `dimension`.
    #[inline(always)]
    pub fn get_abundances(&self, dimension: usize) -> &[f32; LANES] {
        &self.rows[self.row_indices[dimension] as usize].0
    }

    /// The non-zero dimensions of `query` that also occur in the block. `buffer` is scratch space.
    #[inline(always)]
    pub fn find_shared_dimensions<'a, 'b>(
        &'a self,
        query: SparseRow<f32>,
        weights: &[f64],
        buffer: &'b mut Vec<SharedDimension<'a>>,
    ) -> &'b [SharedDimension<'a>] {
        if buffer.len() < query.columns.len() {
            buffer.resize(
                query.columns.len(),
                SharedDimension { weight: 0.0, query: 0.0, block: &[0.0; LANES] },
            );
        }
        let mut shared_count = 0;
        for (dimension, query) in query.entries() {
            let row = self.row_indices[dimension as usize] as usize;
            buffer[shared_count] = SharedDimension {
                weight: weights[dimension as usize],
                query,
                block: &self.rows[row].0,
            };
            shared_count += usize::from(row != 0);
        }
        &buffer[..shared_count]
    }
}
