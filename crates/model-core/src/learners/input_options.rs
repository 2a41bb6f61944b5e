//! The request options that select and transform the input columns of a method.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::size::TrainingSetSize;
use crate::data::tree::TreeRequirement;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = MethodInputs)]
pub enum InputKind {
    #[default]
    Features,
    /// The summed abundance below every node of the tree.
    Clades,
}

/// The abundance transform. Each maps 0 to 0, which preserves sparsity.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Transform {
    /// ln(1 + x / 1e-5)
    #[default]
    Log,
    SquareRoot,
    FourthRoot,
    Presence,
    /// Untransformed relative abundances.
    None,
}

impl InputKind {
    pub(super) fn get_tree_requirement(self) -> TreeRequirement {
        if self == Self::Clades { TreeRequirement::Topology } else { TreeRequirement::None }
    }

    pub(super) fn adjust_size(self, size: TrainingSetSize) -> TrainingSetSize {
        if self == Self::Clades { size.to_clade_size() } else { size }
    }
}
