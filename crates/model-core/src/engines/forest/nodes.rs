//! The nodes of a decision tree, in their stored form.

use serde::{Deserialize, Serialize};

const LEAF_FLAG: u32 = 1 << 31;
/// Splits and leaves must both have indices below `LEAF_FLAG`.
pub(super) const MAX_SPLITS: usize = LEAF_FLAG as usize / 2 - 1;

/// A split index or, with `LEAF_FLAG` set, a leaf index. A leaf index below `class_count` is a pure
/// leaf of that class and needs no storage; the others refer to rows of `leaf_values`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct NodeId(u32);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Split {
    pub feature: u32,
    pub threshold: f32,
    /// The left child (value ≤ `threshold`) and the right child.
    pub children: [NodeId; 2],
}

/// The position of a node in its parent's `children`.
#[derive(Clone, Copy)]
pub(super) struct ChildSlot {
    pub split_index: usize,
    /// 0 for the left child, 1 for the right child.
    pub side: usize,
}

impl NodeId {
    pub fn split(index: usize) -> Self {
        Self(index as u32)
    }

    pub fn leaf(index: usize) -> Self {
        Self(LEAF_FLAG | index as u32)
    }

    pub fn is_leaf(self) -> bool {
        self.0 >= LEAF_FLAG
    }

    pub fn index(self) -> usize {
        (self.0 & !LEAF_FLAG) as usize
    }

    /// Adds `split_offset` to a split index, or `leaf_offset` to a leaf index of at least
    /// `class_count`.
    pub fn relocate(self, split_offset: u32, leaf_offset: u32, class_count: usize) -> Self {
        let is_stored_leaf = self.0 >= LEAF_FLAG + class_count as u32;
        Self(
            self.0
                + leaf_offset * u32::from(is_stored_leaf)
                + split_offset * u32::from(!self.is_leaf()),
        )
    }
}
