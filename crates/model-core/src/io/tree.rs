//! Reads a tree file in any supported format.

use super::content::is_nexus;
use super::source::{Source, SourceSelector};
use super::{newick, nexus_trees, text};
use crate::data::tree::Tree;
use crate::{Error, Notice, Result};

/// Returns the tree and the name of its format.
pub fn read_tree(
    bytes: &[u8],
    tree_index: Option<usize>,
    notices: &mut Vec<Notice>,
) -> Result<(Tree, &'static str)> {
    let selector = SourceSelector { part: "tree", payload_name: "tree.nwk", sheet: None };
    let source = Source::open(bytes, selector, notices)?;
    let text = text::decode_text(&source.bytes)?;
    let (tree, format) = match is_nexus(&text) {
        true => (nexus_trees::read_tree(&text, tree_index, notices)?, "nexus"),
        false if is_delimited(&text) => {
            return Err(Error::malformed(
                "this is a table of delimited text, not a Newick or NEXUS tree; it belongs in the \
                 part `table`, `metadata` or `taxonomy`",
            ));
        }
        false => (newick::read_tree(&text, tree_index, notices)?, "newick"),
    };
    Ok((tree, source.container.unwrap_or(format)))
}

fn is_delimited(text: &str) -> bool {
    let is_row = |line: &&str| line.contains(['\t', ',', ';']) && !line.ends_with(");");
    !text.trim_start().starts_with(['(', '[']) && text.lines().take(20).filter(is_row).count() > 1
}
