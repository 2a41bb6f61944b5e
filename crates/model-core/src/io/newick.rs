//! Newick, read and written without recursion.

use std::fmt::Write;

use super::limits::TREE_NODES;
use crate::data::tree::Tree;
use crate::error::quote_text;
use crate::{Error, Notice, NoticeCode, Result};

/// If more than this fraction of branches (and more than one) have no length, the tree is treated
/// as a topology only. An empirical choice.
const MAX_MISSING_LENGTH_FRACTION: f64 = 0.05;
/// Distance methods produce small negative lengths. Those up to this fraction of the tree's height
/// are read as 0. An empirical choice.
const MAX_NEGATIVE_LENGTH_FRACTION: f64 = 0.05;
/// Keeps every sum of lengths finite.
const MAX_LENGTH: f64 = 1e30;

/// Reads the only tree in `text` or, if there are several, the one at the 0-based `tree_index`.
pub fn read_tree(text: &str, tree_index: Option<usize>, notices: &mut Vec<Notice>) -> Result<Tree> {
    read_tree_at(text, 0, tree_index, notices)
}

/// Starts at `offset`, so that error positions are relative to the whole of `text`.
pub(super) fn read_tree_at(
    text: &str,
    offset: usize,
    tree_index: Option<usize>,
    notices: &mut Vec<Notice>,
) -> Result<Tree> {
    let mut scanner = Scanner { text, offset };
    let mut selected = None;
    let mut tree_count = 0;
    while scanner.peek()?.is_some() {
        let nodes = scanner.parse_tree()?;
        if tree_count == tree_index.unwrap_or(0) {
            selected = Some(nodes);
        }
        tree_count += 1;
    }
    select_tree(selected, tree_count, tree_index)?.into_tree(text, notices)
}

/// Validates `tree_index` against `tree_count`. `selected` is the tree at that index, by default
/// the first.
pub(super) fn select_tree<T>(
    selected: Option<T>,
    tree_count: usize,
    tree_index: Option<usize>,
) -> Result<T> {
    match selected {
        _ if tree_count == 0 => Err(Error::malformed("the file contains no tree")),
        Some(tree) if tree_count == 1 || tree_index.is_some() => Ok(tree),
        _ => Err(Error::invalid(format!(
            "the file contains {tree_count} trees; choose one with `tree_index`, from 0 to {}",
            tree_count - 1
        ))),
    }
}

pub fn format_tree(tree: &Tree) -> String {
    let mut text = String::new();
    let mut open_clades: Vec<usize> = Vec::new();
    for node in 0..tree.node_count() {
        if !tree.is_tip(node) {
            text.push('(');
            open_clades.push(node);
            continue;
        }
        write_node(tree, node, &mut text);
        let next_parent = (node + 1 < tree.node_count()).then(|| tree.parent(node + 1));
        while let Some(closed) = open_clades.pop_if(|clade| Some(*clade) != next_parent) {
            text.push(')');
            write_node(tree, closed, &mut text);
        }
        text.push(if next_parent.is_some() { ',' } else { ';' });
    }
    text
}

/// Formats `label` for Newick and NEXUS: quoted unless it has only alphanumerics, `_` and `.`.
pub fn quote_label(label: &str) -> String {
    match label.chars().all(|c| c.is_alphanumeric() || "_.".contains(c)) {
        true => label.into(),
        false => format!("'{}'", label.replace('\'', "''")),
    }
}

fn write_node(tree: &Tree, node: usize, text: &mut String) {
    text.push_str(&quote_label(tree.label(node)));
    if tree.has_lengths() && node != 0 {
        write!(text, ":{}", tree.length(node)).expect("writing to a string cannot fail");
    }
}

/// The parsed nodes in preorder, with NaN for a missing length.
#[derive(Default)]
struct TreeBuilder {
    parents: Vec<u32>,
    lengths: Vec<f64>,
    labels: Vec<String>,
    /// The lowest negative length below the root.
    most_negative: Option<NegativeLength>,
}

#[derive(Clone, Copy)]
struct NegativeLength {
    length: f64,
    /// Its byte offset in the text.
    offset: usize,
}

impl TreeBuilder {
    fn add_node(&mut self, parent: usize) -> Result<usize> {
        TREE_NODES.check(self.parents.len() + 1)?;
        self.parents.push(parent as u32);
        self.lengths.push(f64::NAN);
        self.labels.push(String::new());
        Ok(self.parents.len() - 1)
    }

    fn into_tree(mut self, text: &str, notices: &mut Vec<Notice>) -> Result<Tree> {
        self.lengths[0] = 0.0;
        let branch_count = self.lengths.len() - 1;
        let mut missing_nodes = Vec::new();
        let mut negative_nodes = Vec::new();
        for (node, length) in self.lengths.iter_mut().enumerate() {
            if length.is_nan() {
                missing_nodes.push(node);
            } else if *length < 0.0 {
                negative_nodes.push(node);
            }
            *length = length.max(0.0);
        }
        let missing_count = missing_nodes.len();
        let max_missing_count = (MAX_MISSING_LENGTH_FRACTION * branch_count as f64).max(1.0);
        let has_lengths = missing_count < branch_count && missing_count as f64 <= max_missing_count;
        let tree = Tree::from_preorder(self.parents, self.lengths, self.labels, has_lengths);
        let describe_node = |&node: &usize| match tree.is_tip(node) {
            true => tree.label(node).to_owned(),
            false => format!("internal node {node} in preorder"),
        };

        if let Some(NegativeLength { length, offset }) = self.most_negative {
            let height = tree.compute_depths().into_iter().fold(0.0, f64::max);
            if -length > MAX_NEGATIVE_LENGTH_FRACTION * height {
                let cause = format!("the branch length {length} is negative");
                return Err(Error::malformed(cause).at_offset(text, offset));
            }
            let negative_count = negative_nodes.len();
            let message = format!("slightly negative branch lengths read as 0: {negative_count}");
            let notice = Notice::new(NoticeCode::NegativeBranchLengths, message);
            notices.push(notice.with_items(negative_nodes.iter().map(describe_node)));
        }
        if !has_lengths {
            let message = format!("{missing_count} of {branch_count} branches have no length");
            notices.push(Notice::new(NoticeCode::NoBranchLengths, message));
        } else if missing_count > 0 {
            let message = format!("branches with no length, read as 0: {missing_count}");
            let notice = Notice::new(NoticeCode::MissingBranchLengths, message);
            notices.push(notice.with_items(missing_nodes.iter().map(describe_node)));
        }
        Ok(tree)
    }
}

/// A tree from a jplace file has an edge number such as `{12}` after each length, or in its place.
fn strip_edge_number(token: &str) -> Option<&str> {
    let [.., b'}'] = token.as_bytes() else { return None };
    let (rest, number) = token[..token.len() - 1].rsplit_once('{')?;
    number.parse::<u32>().is_ok().then(|| rest.trim_end())
}

struct Scanner<'a> {
    text: &'a str,
    offset: usize,
}

impl<'a> Scanner<'a> {
    fn build_error(&self, cause: impl Into<String>) -> Error {
        Error::malformed(cause).at_offset(self.text, self.offset)
    }

    fn parse_tree(&mut self) -> Result<TreeBuilder> {
        if self.peek()? != Some(b'(') {
            return Err(self.build_error("a Newick tree starts with '('"));
        }
        let mut nodes = TreeBuilder::default();
        let mut node = nodes.add_node(0)?;
        loop {
            while self.consume_byte(b'(')? {
                node = nodes.add_node(node)?;
            }
            self.parse_label_and_length(&mut nodes, node)?;
            if nodes.labels[node].is_empty() && self.peek()?.is_some() {
                return Err(self.build_error("a tip has no name"));
            }
            while node != 0 && self.consume_byte(b')')? {
                node = nodes.parents[node] as usize;
                self.parse_label_and_length(&mut nodes, node)?;
            }
            match (self.peek()?, node) {
                (None, 0) => return Ok(nodes),
                (Some(b';'), 0) => {
                    self.offset += 1;
                    return Ok(nodes);
                }
                (Some(b','), 1..) => {
                    self.offset += 1;
                    node = nodes.add_node(nodes.parents[node] as usize)?;
                }
                (None | Some(b';'), _) => {
                    return Err(self.build_error("the tree ends with a '(' open"));
                }
                (Some(_), _) => {
                    let expected = if node == 0 { "';'" } else { "',' or ')'" };
                    let actual =
                        quote_text(self.remaining_text().lines().next().unwrap_or_default());
                    return Err(self.build_error(format!("expected {expected}, found {actual}")));
                }
            }
        }
    }

    fn parse_label_and_length(&mut self, nodes: &mut TreeBuilder, node: usize) -> Result<()> {
        nodes.labels[node] = match self.peek()? {
            Some(quote @ (b'\'' | b'"')) => self.parse_quoted_label(char::from(quote))?,
            _ => {
                let label = self.read_token();
                match strip_edge_number(label) {
                    Some(name) if self.peek()? != Some(b':') => name.into(),
                    _ => label.into(),
                }
            }
        };
        if !self.consume_byte(b':')? {
            return Ok(());
        }
        self.peek()?;
        let offset = self.offset;
        let token = self.read_token();
        let token = strip_edge_number(token).unwrap_or(token);
        let length = if token.is_empty() { Ok(f64::NAN) } else { token.parse::<f64>() };
        let Some(length) = length.ok().filter(|x| x.is_nan() || x.abs() <= MAX_LENGTH) else {
            self.offset = offset;
            return Err(self.build_error(format!("{} is not a branch length", quote_text(token))));
        };
        if node != 0 && length < nodes.most_negative.map_or(0.0, |lowest| lowest.length) {
            nodes.most_negative = Some(NegativeLength { length, offset });
        }
        nodes.lengths[node] = length;
        Ok(())
    }

    fn remaining_text(&self) -> &'a str {
        &self.text[self.offset..]
    }

    /// Reads up to the next delimiter or line ending, preserving underscores and inner spaces.
    fn read_token(&mut self) -> &'a str {
        let rest = self.remaining_text();
        let is_delimiter =
            |byte| matches!(byte, b'(' | b')' | b',' | b':' | b';' | b'[' | b'\r' | b'\n');
        let end = rest.bytes().position(is_delimiter).unwrap_or(rest.len());
        self.offset += end;
        rest[..end].trim_end()
    }

    fn parse_quoted_label(&mut self, quote: char) -> Result<String> {
        let mut label = String::new();
        loop {
            let Some((content, remainder)) = self.remaining_text()[1..].split_once(quote) else {
                return Err(self.build_error("a quoted name is never closed"));
            };
            label.push_str(content);
            self.offset += content.len() + 2;
            if !remainder.starts_with(quote) {
                return Ok(label);
            }
            label.push(quote);
        }
    }

    fn consume_byte(&mut self, byte: u8) -> Result<bool> {
        let is_match = self.peek()? == Some(byte);
        self.offset += usize::from(is_match);
        Ok(is_match)
    }

    /// The next byte that is neither white space nor inside a comment.
    fn peek(&mut self) -> Result<Option<u8>> {
        loop {
            match self.text.as_bytes().get(self.offset) {
                Some(byte) if byte.is_ascii_whitespace() => self.offset += 1,
                Some(b'[') => self.skip_comment()?,
                other => return Ok(other.copied()),
            }
        }
    }

    fn skip_comment(&mut self) -> Result<()> {
        let mut depth = 0usize;
        for (length, byte) in self.remaining_text().bytes().enumerate() {
            depth = depth + usize::from(byte == b'[') - usize::from(byte == b']');
            if depth == 0 {
                self.offset += length + 1;
                return Ok(());
            }
        }
        Err(self.build_error("a comment is never closed"))
    }
}
