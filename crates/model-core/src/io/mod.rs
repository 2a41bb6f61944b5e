//! Parsers from bytes to tables, metadata and trees.

pub mod cells;
pub(crate) mod content;
pub(crate) mod delimited;
pub(crate) mod header;
pub mod limits;
pub(crate) mod metadata;
pub mod newick;
pub(crate) mod nexus_tokens;
mod nexus_trees;
pub mod notices;
pub(crate) mod number;
pub(crate) mod options;
pub(crate) mod r_names;
pub(crate) mod sheet_kind;
mod sintax;
pub(crate) mod source;
pub(crate) mod table;
pub(crate) mod taxonomy;
pub mod text;
pub(crate) mod tree;
mod xlsx;
