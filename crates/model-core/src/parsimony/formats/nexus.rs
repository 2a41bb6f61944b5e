//! NEXUS: the matrix of a DATA or CHARACTERS block, with its taxa and character labels.

use foldhash::HashSet;

use super::builder::CharacterMatrixBuilder;
use super::nexus_assumptions;
use super::nexus_format::{FormatSettings, Setting, parse_settings};
use super::rows::{self, Row, RowsByName};
use crate::error::quote_text;
use crate::io::nexus_tokens::{
    Command, Token, Tokens, expand_keyword, find_taxa_block, parse_commands,
};
use crate::parsimony::matrix::{check_size, normalise_taxon_name};
use crate::{Error, Notice, Result};

pub(super) fn parse_nexus(text: &str, notices: &mut Vec<Notice>) -> Result<CharacterMatrixBuilder> {
    let commands = parse_commands(text)?;
    let find_data_commands = |name: &'static str| {
        let is_data = |command: &Command| ["data", "characters"].contains(&command.block.as_str());
        commands.iter().filter(move |command| is_data(command) && command.name == name)
    };
    let matrix = find_data_commands("matrix")
        .next()
        .ok_or_else(|| Error::malformed("the file has no MATRIX in a DATA or CHARACTERS block"))?;
    let build_error = |cause: String| matrix.body.build_error(matrix.body.offset(), cause);
    if let Some(second) = find_data_commands("matrix").nth(1) {
        return Err(second.body.build_error(
            second.offset,
            "the file contains a second matrix; upload one matrix per file",
        ));
    }
    let find_preceding_command =
        |name| find_data_commands(name).rfind(|command| command.offset < matrix.offset);
    let character_count = parse_dimension(find_preceding_command("dimensions"), "nchar")?
        .ok_or_else(|| build_error("no DIMENSIONS command gives NCHAR before the matrix".into()))?;
    let taxa_block = find_taxa_block(&commands, matrix);
    let find_taxa_command = |name| taxa_block.iter().rfind(|command| command.name == name);
    let taxon_count = parse_dimension(find_preceding_command("dimensions"), "ntax")?
        .or(parse_dimension(find_taxa_command("dimensions"), "ntax")?);
    check_size(taxon_count.unwrap_or(1), character_count)?;

    let format = FormatSettings::parse(find_preceding_command("format"), character_count)?;
    let mut rows = match format.is_interleaved {
        true => parse_interleaved_rows(text, matrix.body.clone())?,
        false => parse_sequential_rows(text, matrix.body.clone(), character_count)?,
    };
    rows.iter().try_for_each(|row| row.check_length(text, character_count))?;
    if let Some(declared_count) = taxon_count.filter(|&declared_count| declared_count != rows.len())
    {
        return Err(build_error(format!(
            "NTAX is {declared_count}, but the matrix has {} taxa",
            rows.len()
        )));
    }
    if let Some(labels) = find_taxa_command("taxlabels").filter(|_| matrix.block == "characters") {
        resolve_row_names(text, &mut rows, labels.body.clone())?;
    }
    let mut builder = format.decode_rows(text, &rows, character_count, notices)?;
    for command in find_data_commands("charlabels") {
        read_labels(command.body.clone(), &mut builder)?;
    }
    for command in find_data_commands("charstatelabels") {
        read_numbered_labels(command.body.clone(), &mut builder)?;
    }
    nexus_assumptions::apply_assumptions(&commands, &mut builder.columns, notices)?;
    Ok(builder)
}

fn parse_dimension(command: Option<&Command>, name: &str) -> Result<Option<usize>> {
    let Some(command) = command else { return Ok(None) };
    let setting = parse_settings(command.body.clone())?
        .into_iter()
        .find(|setting| expand_keyword(&setting.key.text, &["nchar", "newtaxa", "ntax"]) == name);
    let parsed = setting.map(|Setting { key, value }| {
        let cause = format!(
            "{} is {}, not a non-negative integer",
            name.to_uppercase(),
            quote_text(&value)
        );
        value.parse().map_err(|_| command.body.build_error(key.offset, cause))
    });
    parsed.transpose()
}

fn parse_interleaved_rows(text: &str, mut body: Tokens) -> Result<Vec<Row>> {
    let mut rows = RowsByName::default();
    while let Some(name) = body.next_name()? {
        let row = rows.get_or_insert(&name.text, name.offset)?;
        body.read_rest_of_line()?.into_iter().for_each(|span| row.append_span(text, span));
    }
    Ok(rows.rows)
}

/// Parses non-interleaved rows, which may wrap over several lines.
fn parse_sequential_rows(text: &str, mut body: Tokens, character_count: usize) -> Result<Vec<Row>> {
    let mut rows = Vec::new();
    while let Some(name) = body.next_name()? {
        let mut row = Row::new(&name.text, name.offset);
        let mut line = body.read_rest_of_line()?;
        if let Some(next_offset) = rows::find_next_row_offset(text, &line, character_count) {
            line.iter_mut()
                .for_each(|span| *span = span.start.min(next_offset)..span.end.min(next_offset));
            body.rewind(next_offset);
        }
        line.into_iter().for_each(|span| row.append_span(text, span));
        while row.cell_count < character_count && body.has_more()? {
            let line = body.read_rest_of_line()?;
            let cells = || line.iter().flat_map(|span| rows::iter_cells(text, span.clone()));
            // A line that exceeds `character_count` or contains `_` starts the next taxon, so this
            // row is too short.
            if row.cell_count + cells().count() > character_count
                || cells().any(|(_, cell)| cell == "_")
            {
                break;
            }
            line.into_iter().for_each(|span| row.append_span(text, span));
        }
        row.check_length(text, character_count).map_err(|mut error| {
            error.cause += "; check NCHAR and INTERLEAVE, and quote a name that contains spaces";
            error
        })?;
        rows.push(row);
        check_size(rows.len(), character_count)?;
    }
    Ok(rows)
}

/// A CHARACTERS block refers to the taxa of the TAXA block, by name or by number.
fn resolve_row_names(text: &str, rows: &mut [Row], mut body: Tokens) -> Result<()> {
    let labels: Vec<Token> =
        std::iter::from_fn(|| body.next_name().transpose()).collect::<Result<_>>()?;
    let normalise_name = |name: &str| normalise_taxon_name(name).to_lowercase();
    let label_keys: HashSet<String> =
        labels.iter().map(|label| normalise_name(&label.text)).collect();
    for row in rows.iter_mut().filter(|row| !label_keys.contains(&normalise_name(&row.name))) {
        let label_by_number =
            row.name.parse().ok().and_then(|number: usize| labels.get(number.checked_sub(1)?));
        let cause = format!("taxon {} is not among the TAXLABELS", quote_text(&row.name));
        let label =
            label_by_number.ok_or_else(|| Error::malformed(cause).at_offset(text, row.offset))?;
        row.name = label.text.to_string();
    }
    Ok(())
}

fn read_labels(mut body: Tokens, builder: &mut CharacterMatrixBuilder) -> Result<()> {
    for column in &mut builder.columns {
        let label = body.next_name()?.filter(|label| !label.is_keyword("_"));
        column.label = label.map(|label| label.text.into()).unwrap_or_default();
    }
    Ok(())
}

/// `1 colour / red blue, 2 size`. The names of states are not kept.
fn read_numbered_labels(mut body: Tokens, builder: &mut CharacterMatrixBuilder) -> Result<()> {
    let tokens: Vec<Token> =
        std::iter::from_fn(|| body.next_token().transpose()).collect::<Result<_>>()?;
    for entry in tokens.split(|token| token.is_keyword(",")) {
        let [number, words @ ..] = entry else { continue };
        let index = number.text.parse().ok().and_then(|number: usize| number.checked_sub(1));
        if let Some(column) = index.and_then(|index| builder.columns.get_mut(index)) {
            let words = words.iter().take_while(|word| !word.is_keyword("/"));
            column.label = words.map(|word| &*word.text).collect::<Vec<_>>().join(" ");
        }
    }
    Ok(())
}
