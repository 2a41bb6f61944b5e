//! A parsed tree file.

use super::file::{File, tag_error_part};
use crate::data::tree::Tree;
use crate::io::tree;
use crate::{Notice, Result};

/// An unpruned tree as parsed from its file, reusable across data sets.
#[derive(Clone, Debug, PartialEq)]
pub struct ReferenceTree {
    pub tree: Tree,
    pub format: String,
    pub notices: Vec<Notice>,
    /// The SHA-256 of the file.
    pub hash: String,
}

impl ReferenceTree {
    pub fn from_file(file: &File, tree_index: Option<usize>) -> Result<Self> {
        let mut notices = Vec::new();
        let parse_tree = || tree::read_tree(&file.bytes, tree_index, &mut notices);
        let (tree, hash) = rayon::join(parse_tree, || file.compute_hash());
        let (tree, format) = tree.map_err(tag_error_part("tree"))?;
        Ok(Self { tree, format: format.into(), notices, hash })
    }
}
