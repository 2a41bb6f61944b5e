//! Distance-based kernels and multi-kernel regression.

mod centred;
mod coefficients;
mod gaussian;
mod ordination;
mod points;
mod ridge;
mod solver;
pub(crate) mod tuning;

pub use centred::{CentredKernel, FittedKernel, distance_to_similarity};
pub use coefficients::DualCoefficients;
pub(crate) use gaussian::{GaussianKernelModel, apply_gaussian_kernel};
pub use ordination::Ordination;
pub(crate) use points::ScaledPoints;
pub use solver::{MultiKernelProblem, MultiKernelSolution, StoppingCriteria};

/// Sample limit for the dense eigendecomposition, which is O(n³) and cannot be cancelled.
pub const MAX_EIGEN_SAMPLES: usize = 5000;
