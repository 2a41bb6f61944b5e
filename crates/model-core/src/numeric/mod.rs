//! Linear algebra, SIMD dispatch, parallel maps, random numbers, statistics and sparse matrices.

pub(crate) mod algebra;
pub(crate) mod parallel;
pub(crate) mod quadrature;
pub mod random;
pub(crate) mod simd;
pub mod sparse;
pub mod statistics;
