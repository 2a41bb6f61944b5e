//! The TREES block of a NEXUS file.

use std::borrow::Cow;

use foldhash::HashMap;

use super::limits::{TOTAL_ID_BYTES, TREE_NODES};
use super::newick;
use super::nexus_tokens::{Command, Tokens, find_taxa_block, parse_commands};
use crate::data::tree::Tree;
use crate::error::quote_text;
use crate::{Notice, Result};

/// Maps each tip token in a tree to its taxon name.
type TranslationTable<'a> = HashMap<Cow<'a, str>, Cow<'a, str>>;

pub fn read_tree(text: &str, tree_index: Option<usize>, notices: &mut Vec<Notice>) -> Result<Tree> {
    let commands = parse_commands(text)?;
    let is_tree = |command: &Command| {
        command.block == "trees" && ["tree", "utree"].contains(&command.name.as_str())
    };
    let tree_command_indices: Vec<usize> =
        (0..commands.len()).filter(|&index| is_tree(&commands[index])).collect();
    let command_index = newick::select_tree(
        tree_command_indices.get(tree_index.unwrap_or(0)),
        tree_command_indices.len(),
        tree_index,
    )?;

    let mut body = commands[*command_index].body.clone();
    while !body.consume_keyword("=")? {
        let missing_equals_error =
            || body.build_error(commands[*command_index].offset, "a TREE command needs an '='");
        body.clone().next_token()?.ok_or_else(missing_equals_error)?;
        body.next_token()?;
    }
    let end = body.offset() + body.remaining_text().len();
    let tree = newick::read_tree_at(&text[..end], body.offset(), None, notices)?;

    let preceding_commands = || commands[..*command_index].iter().rev();
    let mut current_block = preceding_commands().take_while(|command| command.name != "begin");
    let taxa_block = find_taxa_block(&commands, &commands[*command_index]);
    let names = match current_block.find(|command| command.name == "translate") {
        Some(command) => parse_translate_command(command.body.clone())?,
        None => match taxa_block
            .iter()
            .chain(preceding_commands())
            .find(|command| command.name == "taxlabels")
        {
            Some(command) => parse_taxlabels_command(command.body.clone())?,
            None => return Ok(tree),
        },
    };
    let name = |label: &str| names.get(label).map(|name| &**name).filter(|name| !name.is_empty());
    TOTAL_ID_BYTES.check(tree.tip_labels().filter_map(name).map(str::len).sum())?;
    Ok(tree.rename_tips(name))
}

fn parse_translate_command(mut tokens: Tokens<'_>) -> Result<TranslationTable<'_>> {
    let mut names = TranslationTable::default();
    while let Some(token) = tokens.next_token()? {
        let build_error = |tokens: &Tokens, problem: &str| {
            tokens.build_error(
                token.offset,
                format!("TRANSLATE gives {} {problem}", quote_text(&token.text)),
            )
        };
        let first = tokens.next_token()?.filter(|name| !name.is_keyword(","));
        let mut name = first.ok_or_else(|| build_error(&tokens, "no name"))?.text;
        // Programs leave names such as `A/Hong_Kong/1` unquoted.
        let mut end = tokens.offset();
        while let Some(next_token) =
            tokens.next_token()?.filter(|next_token| !next_token.is_keyword(","))
        {
            if next_token.offset != end {
                return Err(build_error(
                    &tokens,
                    "more than one word; quote the name, or add a comma",
                ));
            }
            name.to_mut().push_str(&next_token.text);
            end = tokens.offset();
        }
        if names.insert(token.text.clone(), name).is_some() {
            return Err(build_error(&tokens, "two names"));
        }
        TREE_NODES.check(names.len())?;
    }
    Ok(names)
}

/// Without TRANSLATE, a number is a 1-based index into TAXLABELS, unless it is itself a label.
fn parse_taxlabels_command(mut tokens: Tokens<'_>) -> Result<TranslationTable<'_>> {
    let mut labels = Vec::new();
    while let Some(token) = tokens.next_name()? {
        labels.push(token.text);
        TREE_NODES.check(labels.len())?;
    }
    let numbered =
        (1..).zip(&labels).map(|(number, label)| (format!("{number}").into(), label.clone()));
    Ok(numbered.chain(labels.iter().map(|label| (label.clone(), label.clone()))).collect())
}
