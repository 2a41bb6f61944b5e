//! Writes a matrix for other programs.

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::alphabet::{DIGITS_AND_LETTERS, get_ambiguity_codes};
use crate::io::cells::format_text_cell;
use crate::io::newick::quote_label;
use crate::parsimony::matrix::{Character, CharacterMatrix, DataType, GAP, MISSING, iter_set_bits};
use crate::{Error, Result};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum MatrixFormat {
    #[default]
    Nexus,
    Phylip,
    Tnt,
    Fasta,
    Csv,
}

/// Fails if `format` cannot represent the matrix's weights, ordering or mixed data types.
pub fn write_matrix(matrix: &CharacterMatrix, format: MatrixFormat) -> Result<String> {
    let characters = matrix.characters();
    let needs_no_annotations =
        characters.iter().all(|character| character.weight == 1 && !character.is_ordered)
            && characters.iter().map(|character| character.data_type).all_equal();
    let taxon_count = matrix.taxon_count();
    let character_count = matrix.character_count();
    match format {
        MatrixFormat::Nexus => Ok(format_nexus(matrix)),
        MatrixFormat::Tnt => Ok(format_tnt(matrix)),
        _ if !needs_no_annotations => Err(Error::invalid(
            "only NEXUS and TNT can represent weights, ordered characters or a mix of data types",
        )),
        MatrixFormat::Phylip => {
            let rows = format_rows(matrix, characters, "{}", |name| {
                format!("{:<10} ", sanitise_name(name))
            });
            Ok(format!("{taxon_count} {character_count}\n{rows}"))
        }
        MatrixFormat::Fasta => Ok(format_rows(matrix, characters, "{}", |name| {
            format!(">{}\n", name.replace('\n', " "))
        })),
        MatrixFormat::Csv => Ok(format_csv(matrix)),
    }
}

fn sanitise_name(name: &str) -> String {
    name.replace(|c: char| c.is_whitespace() || ";&'".contains(c), "_")
}

/// Digits and residues are written unchanged; other states are renumbered from 0.
fn preserves_symbols(character: &Character) -> bool {
    let digits = character.states.concat();
    let are_digits = digits.len() == character.states.len()
        && match character.is_ordered {
            true => "0123456789".contains(&digits),
            false => digits.bytes().all(|byte| byte.is_ascii_digit()),
        };
    are_digits || character.data_type != DataType::Standard
}

fn get_state_symbols(character: &Character) -> Vec<char> {
    match preserves_symbols(character) {
        true => character.states.concat().chars().collect(),
        false => DIGITS_AND_LETTERS.chars().take(character.states.len()).collect(),
    }
}

fn format_cell(character: &Character, symbols: &[char], taxon: usize, brackets: &str) -> String {
    let states: String = match character.cells[taxon] {
        MISSING => return "?".into(),
        GAP => return "-".into(),
        states => iter_set_bits(states).map(|state| symbols[state]).collect(),
    };
    match get_ambiguity_codes(character.data_type)
        .iter()
        .find(|(_, code_states)| *code_states == states)
    {
        _ if states.len() == 1 => states,
        Some((code, _)) => code.to_string(),
        None => format!("{}{states}{}", &brackets[..1], &brackets[1..]),
    }
}

fn format_rows(
    matrix: &CharacterMatrix,
    characters: &[Character],
    brackets: &str,
    format_row_prefix: impl Fn(&str) -> String,
) -> String {
    let symbols: Vec<Vec<char>> = characters.iter().map(get_state_symbols).collect();
    let mut text = String::new();
    for (taxon, name) in matrix.taxa().iter().enumerate() {
        text += &format_row_prefix(name);
        text.extend(
            characters.iter().zip(&symbols).map(|(c, s)| format_cell(c, s, taxon, brackets)),
        );
        text.push('\n');
    }
    text
}

/// An unlabelled character is named `character_<number>`, from its position in the uploaded file.
fn get_label(character: &Character) -> String {
    match character.label.as_str() {
        "" => format!("character_{}", character.number),
        label => label.into(),
    }
}

fn chunk_by_data_type(matrix: &CharacterMatrix) -> impl Iterator<Item = &[Character]> {
    matrix.characters().chunk_by(|a, b| a.data_type == b.data_type)
}

fn format_nexus(matrix: &CharacterMatrix) -> String {
    let characters = matrix.characters();
    let numbered = || characters.iter().zip(1..);
    let labels = numbered().map(|(character, number)| {
        let states = character.states.iter().map(|state| quote_label(state)).join(" ");
        let states =
            if preserves_symbols(character) { String::new() } else { format!(" / {states}") };
        format!("    {number} {}{states}", quote_label(&get_label(character)))
    });
    let mut text = format!(
        "#NEXUS\nBEGIN DATA;\n  DIMENSIONS NTAX={} NCHAR={};\n  FORMAT {} MISSING=? GAP=-;\n  \
         CHARSTATELABELS\n{};\n  MATRIX\n{}  ;\nEND;\n",
        matrix.taxon_count(),
        matrix.character_count(),
        format_nexus_data_type(matrix),
        labels.format(",\n"),
        format_rows(matrix, characters, "{}", |name| format!("    {:<24} ", quote_label(name))),
    );
    let ordered = numbered().filter(|(c, _)| c.is_ordered).map(|(_, number)| number).join(" ");
    let weighted = numbered().filter(|(c, _)| c.weight != 1);
    let weights = weighted.map(|(c, number)| format!("{}: {number}", c.weight)).join(", ");
    let sets = [("TYPESET * types = ord:", ordered), ("WTSET * weights =", weights)];
    let sets = sets.iter().filter(|(_, list)| !list.is_empty());
    let sets = sets.map(|(command, list)| format!("  {command} {list};\n")).join("");
    if !sets.is_empty() {
        text += &format!("BEGIN ASSUMPTIONS;\n{sets}END;\n");
    }
    text
}

fn format_nexus_data_type(matrix: &CharacterMatrix) -> String {
    let get_type_name =
        |run: &[Character]| ["STANDARD", "DNA", "PROTEIN"][run[0].data_type as usize];
    let data_type = match chunk_by_data_type(matrix).exactly_one() {
        Ok(run) => get_type_name(run).into(),
        Err(runs) => {
            let mut ranges = runs.scan(0, |end, run| {
                *end += run.len();
                Some(format!("{}:{}-{end}", get_type_name(run), *end - run.len() + 1))
            });
            format!("MIXED({})", ranges.join(","))
        }
    };
    let standard = matrix.characters().iter().filter(|c| c.data_type == DataType::Standard);
    match standard.flat_map(get_state_symbols).max().and_then(|last| DIGITS_AND_LETTERS.find(last))
    {
        Some(last) => format!("DATATYPE={data_type} SYMBOLS=\"{}\"", &DIGITS_AND_LETTERS[..=last]),
        None => format!("DATATYPE={data_type}"),
    }
}

fn format_tnt(matrix: &CharacterMatrix) -> String {
    let mut text =
        format!("nstates 32;\nxread\n{} {}\n", matrix.character_count(), matrix.taxon_count());
    for run in chunk_by_data_type(matrix) {
        text += ["&[num]\n", "&[dna nogaps]\n", "&[prot nogaps]\n"][run[0].data_type as usize];
        text += &format_rows(matrix, run, "[]", |name| {
            format!("{:<24} ", sanitise_name(name).replace('@', "_"))
        });
    }
    text += ";\nccode - .;\n";
    let numbered = || matrix.characters().iter().enumerate();
    for (index, character) in numbered().filter(|(_, c)| c.is_ordered || c.weight != 1) {
        let order = if character.is_ordered { '+' } else { '-' };
        text += &format!("ccode {order} /{} {index};\n", character.weight);
    }
    let names =
        numbered().map(|(index, c)| format!("{{{index} {};\n", sanitise_name(&get_label(c))));
    format!("{text}cnames\n{};\nproc /;\n", names.format(""))
}

fn format_csv(matrix: &CharacterMatrix) -> String {
    let characters = matrix.characters();
    let header = std::iter::once("taxon".into()).chain(characters.iter().map(get_label));
    let mut lines = vec![header.map(|label| escape_csv_field(&label)).join(",")];
    for (taxon, name) in matrix.taxa().iter().enumerate() {
        let mut cells = characters.iter().map(|character| match character.cells[taxon] {
            states
                if character.data_type == DataType::Standard
                    && ![MISSING, GAP].contains(&states) =>
            {
                // Not "0/1", which a spreadsheet turns into a date.
                escape_csv_field(
                    &iter_set_bits(states).map(|state| &character.states[state]).join("&"),
                )
            }
            _ => format_cell(character, &get_state_symbols(character), taxon, "{}"),
        });
        lines.push(format!("{},{}", escape_csv_field(name), cells.join(",")));
    }
    lines.join("\n") + "\n"
}

/// Prefixes an apostrophe where a spreadsheet would evaluate the text as a formula.
fn escape_csv_field(text: &str) -> String {
    // A state such as -1 is a number, not a formula.
    if text.parse::<i64>().is_ok() { text.into() } else { format_text_cell(text).into() }
}
