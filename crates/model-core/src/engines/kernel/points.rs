//! Samples with scaled columns, stored in blocks for one-to-many inner products.

use std::sync::OnceLock;

use ndarray::Array2;
use serde::{Deserialize, Serialize};

use crate::engines::distance::block::{LANES, SampleBlock, SharedDimension};
use crate::numeric::parallel::try_map_parallel;
use crate::numeric::simd::run_vectorised;
use crate::numeric::sparse::{SparseRow, SparseRows};
use crate::{Progress, Result};

#[derive(Serialize, Deserialize)]
pub struct ScaledPoints {
    /// Unscaled.
    pub(super) samples: SparseRows<f32>,
    /// Each column's weight in an inner product: the square of its scale.
    pub(super) weights: Vec<f64>,
    #[serde(skip)]
    layout: OnceLock<BlockLayout>,
}

pub(super) struct BlockLayout {
    blocks: Vec<SampleBlock>,
    /// The squared norm of each point.
    pub squared_norms: Vec<f64>,
}

pub(super) struct RowProducts {
    pub squared_norm: f64,
    /// The inner product with each point.
    pub products: Vec<f32>,
}

impl ScaledPoints {
    pub fn new(samples: SparseRows<f32>, weights: Vec<f64>) -> Self {
        Self { samples, weights, layout: OnceLock::new() }
    }

    pub fn len(&self) -> usize {
        self.samples.row_count()
    }

    pub fn select(&self, indices: &[usize]) -> Self {
        Self::new(self.samples.select_rows(indices), self.weights.clone())
    }

    /// The inner products, with one row per query and one column per point.
    pub fn compute_products(
        &self,
        queries: &SparseRows<f32>,
        progress: &Progress,
    ) -> Result<Array2<f32>> {
        let query_count = queries.row_count();
        let blocks = &self.get_or_init_layout().blocks;
        // Iterate over the queries within each block, so that the block stays in cache.
        let process_block = |block: &SampleBlock| {
            progress.check_cancelled()?;
            let mut buffer = Vec::new();
            Ok(queries
                .rows()
                .map(|query| self.compute_block_products(block, query, &mut buffer))
                .collect())
        };
        let by_block: Vec<Vec<[f32; LANES]>> = try_map_parallel(blocks, process_block)?;
        Ok(Array2::from_shape_fn((query_count, self.len()), |(i, j)| {
            by_block[j / LANES][i][j % LANES]
        }))
    }

    /// The weighted squared norm of `sample`.
    pub fn compute_squared_norm(&self, sample: SparseRow<f32>) -> f64 {
        sample.entries().map(|(j, x)| self.weights[j as usize] * f64::from(x).powi(2)).sum()
    }

    pub(super) fn compute_row_products(&self, row: &[f32]) -> RowProducts {
        let non_zero = (0..).zip(row.iter().copied()).filter(|entry| entry.1 != 0.0);
        let (columns, values): (Vec<u32>, Vec<f32>) = non_zero.unzip();
        let query = SparseRow { columns: &columns, values: &values };
        let mut buffer = Vec::new();
        let blocks = self.get_or_init_layout().blocks.iter();
        let products =
            blocks.flat_map(|block| self.compute_block_products(block, query, &mut buffer));
        RowProducts {
            squared_norm: self.compute_squared_norm(query),
            products: products.take(self.len()).collect(),
        }
    }

    /// For each column, the sum of the points times `coefficients`, times the column's weight.
    pub fn compute_weighted_sum(&self, coefficients: impl IntoIterator<Item = f64>) -> Vec<f64> {
        let mut sums = vec![0.0; self.weights.len()];
        for (sample, coefficient) in self.samples.rows().zip(coefficients) {
            sample.entries().for_each(|(j, x)| sums[j as usize] += coefficient * f64::from(x));
        }
        sums.iter().zip(&self.weights).map(|(sum, weight)| sum * weight).collect()
    }

    pub(super) fn get_or_init_layout(&self) -> &BlockLayout {
        self.layout.get_or_init(|| {
            let build_block = |first_index: usize| {
                let block_samples =
                    (first_index..self.len().min(first_index + LANES)).map(|i| self.samples.row(i));
                SampleBlock::new(self.weights.len(), block_samples)
            };
            let squared_norms =
                self.samples.rows().map(|sample| self.compute_squared_norm(sample)).collect();
            BlockLayout {
                blocks: (0..self.len()).step_by(LANES).map(build_block).collect(),
                squared_norms,
            }
        })
    }

    fn compute_block_products<'a>(
        &self,
        block: &'a SampleBlock,
        query: SparseRow<f32>,
        buffer: &mut Vec<SharedDimension<'a>>,
    ) -> [f32; LANES] {
        run_vectorised(
            #[inline(always)]
            || {
                let mut sums = [0.0; LANES];
                for shared in block.find_shared_dimensions(query, &self.weights, buffer) {
                    let factor = shared.weight as f32 * shared.query;
                    for (sum, x) in sums.iter_mut().zip(shared.block) {
                        *sum += factor * x;
                    }
                }
                sums
            },
        )
    }
}
