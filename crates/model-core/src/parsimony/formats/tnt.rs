//! TNT: `xread`, with `nstates`, `ccode` and `cnames`. TNT numbers characters from 0.

use std::ops::Range;

use foldhash::HashMap;

use super::alphabet::{Alphabet, MISSING};
use super::builder::{CharacterMatrixBuilder, Column, parse_weight};
use super::rows::{self, Row, RowsByName};
use crate::error::quote_text;
use crate::parsimony::matrix::{DataType, check_size};
use crate::{Error, Notice, NoticeCode, Result};

/// Commands that would change a tree's length or the search.
const IGNORED_COMMANDS: [&str; 7] =
    ["piwe", "xpiwe", "taxcode", "force", "costs", "smatrix", "ancstates"];

pub(super) fn parse_tnt(text: &str, notices: &mut Vec<Notice>) -> Result<CharacterMatrixBuilder> {
    let mut data_type = None;
    let mut builder = None;
    let mut ignored_commands = Vec::new();
    for command in split_commands(text) {
        let content = text[command.clone()].trim_start();
        let start = command.end - content.len();
        let name_length = content.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(content.len());
        let name = content[..name_length].to_lowercase();
        let body = &content[name_length..];
        let build_error = |cause: String| Error::malformed(cause).at_offset(text, start);
        // TNT takes any abbreviation of a command.
        let matches_command = |full_name: &str| name.len() >= 2 && full_name.starts_with(&name);
        match &mut builder {
            None if matches_command("nstates") => {
                data_type = parse_data_type(body).map_err(build_error)?.or(data_type)
            }
            None if matches_command("xread") => {
                builder =
                    Some(parse_xread(text, start + name_length..command.end, data_type, notices)?);
            }
            Some(_) if matches_command("xread") => {
                return Err(build_error("the file contains a second matrix".into()));
            }
            Some(CharacterMatrixBuilder { columns, .. }) if matches_command("ccode") => {
                apply_ccode(body, columns).map_err(build_error)?
            }
            Some(CharacterMatrixBuilder { columns, .. })
                if matches_command("cnames") || content.starts_with('{') =>
            {
                apply_character_label(body, columns);
            }
            _ => ignored_commands
                .extend(IGNORED_COMMANDS.into_iter().find(|full_name| matches_command(full_name))),
        }
    }
    let description = "TNT commands that were not applied";
    notices.extend(Notice::from_items(
        NoticeCode::CommandsNotApplied,
        description,
        ignored_commands,
    ));
    builder.ok_or_else(|| Error::malformed("the file has no xread command"))
}

/// Returns the byte ranges between semicolons. Only the title of `xread` may contain a semicolon.
fn split_commands(text: &str) -> Vec<Range<usize>> {
    let mut commands = Vec::new();
    let mut start = 0;
    while start < text.len() {
        let content = text[start..].trim_start();
        let is_xread = content.get(..5).is_some_and(|name| name.eq_ignore_ascii_case("xread"));
        let rest = if is_xread { skip_title(&content[5..]) } else { content };
        let end = text.len() - rest.len() + rest.find(';').unwrap_or(rest.len());
        commands.extend((!content.starts_with(';')).then_some(start..end));
        start = end + 1;
    }
    commands
}

fn skip_title(body: &str) -> &str {
    let title = body.trim_start().strip_prefix('\'').and_then(|title| title.split_once('\''));
    title.map_or(body, |(_, rest)| rest)
}

fn parse_data_type(words: &str) -> Result<Option<DataType>, String> {
    let mut data_type = None;
    for word in words.to_lowercase().split_whitespace() {
        match word.get(..3).unwrap_or(word) {
            "dna" => data_type = Some(DataType::Dna),
            "pro" => data_type = Some(DataType::Protein),
            "num" => data_type = Some(DataType::Standard),
            "con" | "lan" => return Err("continuous and landmark data are not supported".into()),
            "gap" => return Err("gaps as a state are not supported; use 'nogaps'".into()),
            _ if word.parse::<u32>().is_ok() => data_type = Some(DataType::Standard),
            _ => {}
        }
    }
    Ok(data_type)
}

fn parse_xread(
    text: &str,
    body: Range<usize>,
    data_type: Option<DataType>,
    notices: &mut Vec<Notice>,
) -> Result<CharacterMatrixBuilder> {
    let build_error = |cause: String| Error::malformed(cause).at_offset(text, body.start);
    let rest = body.end - skip_title(&text[body.clone()]).len()..body.end;
    let (character_count, rest) = rows::split_name(text, rest);
    let (taxon_count, rest) = rows::split_name(text, rest);
    let (Ok(character_count), Ok(taxon_count)) = (character_count.parse(), taxon_count.parse())
    else {
        return Err(build_error("xread must start with the numbers of characters and taxa".into()));
    };
    check_size(taxon_count, character_count)?;
    let blocks = split_blocks(text, rest, data_type, character_count)?;
    let mut builder = CharacterMatrixBuilder::default();
    for Block { data_type, rows } in &blocks {
        let alphabet = data_type
            .map_or_else(|| rows::infer_alphabet(text, rows, notices), Alphabet::from_data_type);
        let column_count =
            if blocks.len() == 1 { character_count } else { rows::compute_median_length(rows) };
        append_block(&mut builder, rows::decode_rows(text, rows, column_count, |_| &alphabet)?)?;
    }
    let actual_taxon_count = builder.taxa.len();
    let actual_character_count = builder.columns.len();
    if (actual_taxon_count, actual_character_count) != (taxon_count, character_count) {
        return Err(build_error(format!(
            "xread declares {character_count} characters and {taxon_count} taxa, \
             but contains {actual_character_count} and {actual_taxon_count}"
        )));
    }
    Ok(builder)
}

/// The rows under one `&[type]` line.
struct Block {
    data_type: Option<DataType>,
    rows: Vec<Row>,
}

fn split_blocks(
    text: &str,
    range: Range<usize>,
    default_type: Option<DataType>,
    character_count: usize,
) -> Result<Vec<Block>> {
    let mut blocks = Vec::new();
    let mut data_type = default_type;
    let mut block = RowsByName::default();
    let mut has_block_header = false;
    for line in rows::iter_non_blank_lines(text, range) {
        if let Some(header) = text[line.clone()].trim().strip_prefix('&') {
            blocks.push(Block { data_type, rows: std::mem::take(&mut block).rows });
            let declared_type = parse_data_type(header.trim_matches(['[', ']', ' ']));
            let build_error = |cause| Error::malformed(cause).at_offset(text, line.start);
            data_type = declared_type.map_err(build_error)?.or(default_type);
            has_block_header = true;
            continue;
        }
        let (_, rest) = rows::split_name(text, line.clone());
        let is_continuation = |row: &Row| {
            let fits =
                row.cell_count + rows::iter_cells(text, line.clone()).count() <= character_count;
            !has_block_header && fits && text[rest.clone()].trim().is_empty()
        };
        match block.rows.last_mut().filter(|row| is_continuation(row)) {
            Some(row) => row.append_span(text, line),
            None => add_rows(text, line, character_count, &mut block)?,
        }
    }
    blocks.push(Block { data_type, rows: block.rows });
    blocks.retain(|block| !block.rows.is_empty());
    Ok(blocks)
}

/// Adds the row on `line`, and any further complete rows that share the line.
fn add_rows(
    text: &str,
    mut line: Range<usize>,
    character_count: usize,
    block: &mut RowsByName,
) -> Result<()> {
    while !line.is_empty() {
        let (name, cells) = rows::split_name(text, line.clone());
        let end = rows::find_next_row_offset(text, std::slice::from_ref(&cells), character_count);
        let end = end.unwrap_or(line.end);
        block.get_or_insert(strip_taxonomy(name), line.start)?.append_span(text, cells.start..end);
        line.start = end;
    }
    Ok(())
}

/// In TNT, `@` starts a taxon's classification: `Aus_@Family_Genus`.
fn strip_taxonomy(name: &str) -> &str {
    match name.split_once('@') {
        Some((taxon, _)) if !taxon.is_empty() => taxon.strip_suffix('_').unwrap_or(taxon),
        _ => name,
    }
}

/// Appends the columns of `block`, matching rows by taxon name. A taxon absent from a block gets
/// missing cells.
fn append_block(
    builder: &mut CharacterMatrixBuilder,
    mut block: CharacterMatrixBuilder,
) -> Result<()> {
    let taxon_indices: HashMap<String, usize> = builder.taxa.iter().cloned().zip(0..).collect();
    let mut row_indices = Vec::new();
    for name in &block.taxa {
        row_indices.push(taxon_indices.get(name).copied().unwrap_or(builder.taxa.len()));
        if !taxon_indices.contains_key(name) {
            builder.add_taxon(name)?;
        }
    }
    let taxon_count = builder.taxa.len();
    check_size(taxon_count, builder.columns.len() + block.columns.len())?;
    if taxon_count > taxon_indices.len() {
        builder.columns.iter_mut().for_each(|column| column.cells.resize(taxon_count, MISSING));
    }
    for column in &mut block.columns {
        let cells = std::mem::replace(&mut column.cells, vec![MISSING; taxon_count]);
        row_indices.iter().zip(cells).for_each(|(&row_index, cell)| column.cells[row_index] = cell);
    }
    builder.columns.append(&mut block.columns);
    Ok(())
}

/// Each specifier applies to every character listed after it, until `*` resets the specifiers.
fn apply_ccode(mut body: &str, columns: &mut [Column]) -> Result<(), String> {
    let mut ordered = None;
    let mut excluded = None;
    let mut weight = None;
    while let Some(specifier) = body.chars().next() {
        let remaining = &body[specifier.len_utf8()..];
        let unconsumed = std::mem::replace(&mut body, remaining);
        match specifier {
            '+' | '-' => ordered = Some(specifier == '+'),
            '[' | ']' => excluded = Some(specifier == ']'),
            '*' => (ordered, excluded, weight) = (None, None, None),
            '(' => return Err("step-matrix (Sankoff) characters are not supported".into()),
            '/' => {
                let number;
                (number, body) = split_number(remaining.trim_start());
                weight = Some(parse_weight(number)?);
            }
            '0'..='9' | '.' => {
                let scope;
                (scope, body) = split_number(unconsumed);
                for column in select_columns(scope, columns)? {
                    column.is_ordered = ordered.unwrap_or(column.is_ordered);
                    column.is_excluded = excluded.unwrap_or(column.is_excluded);
                    column.weight = weight.unwrap_or(column.weight);
                }
            }
            _ if specifier == ')' || specifier.is_whitespace() => {}
            _ => return Err(format!("{specifier:?} is not supported in ccode")),
        }
    }
    Ok(())
}

fn split_number(text: &str) -> (&str, &str) {
    text.split_at(text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(text.len()))
}

/// `3`, `3.7`, `3.`, `.7` or `.`.
fn select_columns<'a>(scope: &str, columns: &'a mut [Column]) -> Result<&'a mut [Column], String> {
    let last = columns.len().saturating_sub(1);
    let (from, to) = scope.split_once('.').unwrap_or((scope, scope));
    let parse_bound =
        |text: &str, default| if text.is_empty() { Some(default) } else { text.parse().ok() };
    let selected =
        parse_bound(from, 0).zip(parse_bound(to, last)).and_then(|(a, b)| columns.get_mut(a..=b));
    selected.ok_or_else(|| {
        format!("ccode range {} is outside the character indices 0 to {last}", quote_text(scope))
    })
}

fn apply_character_label(entry: &str, columns: &mut [Column]) {
    let mut words = entry.trim_start().trim_start_matches('{').split_whitespace();
    let column = words.next().and_then(|index| columns.get_mut(index.parse::<usize>().ok()?));
    if let Some((column, label)) = column.zip(words.next()) {
        column.label = label.into();
    }
}
