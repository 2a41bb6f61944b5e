//! The FORMAT command of a NEXUS matrix.

use itertools::Itertools;

use super::alphabet::{Alphabet, DIGITS_AND_LETTERS, GAP, MAX_SYMBOLS, MISSING};
use super::builder::CharacterMatrixBuilder;
use super::nexus_assumptions::parse_range;
use super::rows::{self, Row};
use crate::error::quote_text;
use crate::io::nexus_tokens::{Command, Token, Tokens, expand_keyword};
use crate::parsimony::matrix::{DataType, iter_set_bits};
use crate::{Notice, NoticeCode, Result};

const DATA_TYPES: [DataType; 3] = [DataType::Standard, DataType::Dna, DataType::Protein];
const FORMAT_KEYWORDS: &[&str] = &[
    "datatype",
    "equate",
    "gap",
    "interleave",
    "items",
    "labels",
    "matchchar",
    "missing",
    "nolabels",
    "notokens",
    "respectcase",
    "statesformat",
    "symbols",
    "tokens",
    "transpose",
];
const DATA_TYPE_NAMES: &[&str] =
    &["binary", "continuous", "dna", "nucleotide", "protein", "restriction", "rna", "standard"];

#[derive(Default)]
pub(super) struct FormatSettings {
    pub is_interleaved: bool,
    /// One per character, or empty if the file declares no DATATYPE.
    data_types: Vec<DataType>,
    symbols: Option<String>,
    is_case_sensitive: bool,
    missing: Option<char>,
    gap: Option<char>,
    match_symbol: Option<char>,
    equates: Vec<(char, String)>,
}

pub(super) struct Setting<'a> {
    pub key: Token<'a>,
    /// Empty if the item has no `=`.
    pub value: String,
}

/// The `key` and `key=value` items of a command. A value in parentheses is kept whole.
pub(super) fn parse_settings(mut body: Tokens<'_>) -> Result<Vec<Setting<'_>>> {
    let mut settings = Vec::new();
    while let Some(key) = body.next_token()? {
        let mut value = String::new();
        if body.consume_keyword("=")? {
            value = body.next_token()?.map(|token| token.text.into()).unwrap_or_default();
            if value == "(" || body.consume_keyword("(")? {
                while let Some(token) = body.next_token()?.filter(|token| !token.is_keyword(")")) {
                    value = value + " " + &token.text;
                }
            }
        }
        settings.push(Setting { key, value });
    }
    Ok(settings)
}

impl FormatSettings {
    pub fn parse(command: Option<&Command>, character_count: usize) -> Result<Self> {
        let mut format = Self::default();
        let Some(Command { body, .. }) = command else { return Ok(format) };
        for Setting { key, value } in parse_settings(body.clone())? {
            let keyword = expand_keyword(&key.text, FORMAT_KEYWORDS);
            let result = format.apply_setting(&keyword, &value, character_count);
            result.map_err(|cause| body.build_error(key.offset, cause))?;
        }
        Ok(format)
    }

    fn apply_setting(
        &mut self,
        key: &str,
        value: &str,
        character_count: usize,
    ) -> Result<(), String> {
        let lowercase = value.to_lowercase();
        let is_enabled = !["no", "n", "false"].contains(&lowercase.as_str());
        let parse_symbol = || match value.chars().exactly_one() {
            Ok(symbol) if symbol.is_ascii() => Ok(Some(symbol)),
            _ => {
                Err(format!("{} must be one symbol, not {}", key.to_uppercase(), quote_text(value)))
            }
        };
        match key {
            "datatype" => self.data_types = parse_data_types(&lowercase, character_count)?,
            "symbols" => self.symbols = Some(parse_symbols(value)?),
            "equate" => self.equates.extend(parse_equates(value)?),
            "missing" => self.missing = parse_symbol()?,
            "gap" => self.gap = parse_symbol()?,
            "matchchar" => self.match_symbol = parse_symbol()?,
            "interleave" | "interleaved" => self.is_interleaved = is_enabled,
            "respectcase" => self.is_case_sensitive = is_enabled,
            "labels" if is_enabled => {}
            "transpose" | "tokens" if !is_enabled => {}
            "items" | "statesformat"
                if ["states", "statespresent"].contains(&lowercase.as_str()) => {}
            "notokens" | "," => {}
            _ => {
                return Err(format!("FORMAT {} is not supported", quote_text(&key.to_uppercase())));
            }
        }
        Ok(())
    }

    pub fn decode_rows(
        &self,
        text: &str,
        rows: &[Row],
        character_count: usize,
        notices: &mut Vec<Notice>,
    ) -> Result<CharacterMatrixBuilder> {
        let default_type = match self.data_types.is_empty() && self.symbols.is_none() {
            true => rows::infer_alphabet(text, rows, notices).data_type,
            false => DataType::Standard,
        };
        let alphabets = DATA_TYPES.map(|data_type| self.build_alphabet(data_type));
        let builder = rows::decode_rows(text, rows, character_count, |index| {
            &alphabets[*self.data_types.get(index).unwrap_or(&default_type) as usize]
        })?;
        notices.extend(self.build_undeclared_states_notice(&builder));
        Ok(builder)
    }

    fn build_undeclared_states_notice(&self, builder: &CharacterMatrixBuilder) -> Option<Notice> {
        let declared = self.symbols.as_ref()?;
        let standard_columns =
            builder.columns.iter().filter(|column| column.data_type == DataType::Standard);
        let used_states = standard_columns
            .flat_map(|c| iter_set_bits(c.used_symbols()).map(|bit| &c.state_names[bit]));
        let undeclared = used_states.filter(|state| !declared.contains(*state)).unique();
        let description = "digits that SYMBOLS does not list, read as states";
        Notice::from_items(NoticeCode::UndeclaredStates, description, undeclared)
    }

    fn build_alphabet(&self, data_type: DataType) -> Alphabet {
        let mut alphabet = match (data_type, &self.symbols) {
            // Published matrices often use more digits than they declare.
            (DataType::Standard, Some(symbols))
                if symbols.bytes().is_sorted() && symbols.bytes().all(|s| s.is_ascii_digit()) =>
            {
                Alphabet::new(data_type, &DIGITS_AND_LETTERS[..10], false)
            }
            (DataType::Standard, Some(symbols)) => {
                let has_both_cases =
                    |c: char| c.is_lowercase() && symbols.contains(c.to_ascii_uppercase());
                Alphabet::new(
                    data_type,
                    symbols,
                    self.is_case_sensitive || symbols.contains(has_both_cases),
                )
            }
            (DataType::Standard, None) if self.is_case_sensitive => {
                let lowercase = DIGITS_AND_LETTERS[10..].to_lowercase();
                Alphabet::new(data_type, &format!("{DIGITS_AND_LETTERS}{lowercase}"), true)
            }
            _ => Alphabet::from_data_type(data_type),
        };
        self.missing.into_iter().for_each(|symbol| alphabet.define_symbol(symbol, MISSING));
        self.gap.into_iter().for_each(|symbol| alphabet.define_symbol(symbol, GAP));
        alphabet.match_symbol = self.match_symbol;
        for (symbol, states) in &self.equates {
            alphabet
                .parse_cell(states)
                .into_iter()
                .for_each(|states| alphabet.define_symbol(*symbol, states));
        }
        alphabet
    }
}

/// One type, or MrBayes's `mixed(standard:1-20,dna:21-99)`.
fn parse_data_types(value: &str, character_count: usize) -> Result<Vec<DataType>, String> {
    let parse_type_name = |name: &str| match expand_keyword(name.trim(), DATA_TYPE_NAMES).as_str() {
        "standard" | "restriction" | "binary" => Ok(DataType::Standard),
        "dna" | "rna" | "nucleotide" => Ok(DataType::Dna),
        "protein" => Ok(DataType::Protein),
        other => Err(format!("DATATYPE {} is not supported", quote_text(other))),
    };
    let Some(parts) = value.strip_prefix("mixed") else {
        return Ok(vec![parse_type_name(value)?; character_count]);
    };
    let mut data_types = vec![None; character_count];
    let mut current_type = None;
    for part in parts.split(',') {
        let (name, range) = part.split_once(':').map_or((None, part), |(n, r)| (Some(n), r));
        current_type = name.map(parse_type_name).transpose()?.or(current_type);
        for index in parse_range(&range.replace(' ', ""), character_count)? {
            if std::mem::replace(&mut data_types[index], current_type).is_some() {
                return Err(format!("character {} has two data types", index + 1));
            }
        }
    }
    let format_untyped_error = |index: usize| format!("character {} has no data type", index + 1);
    data_types
        .into_iter()
        .enumerate()
        .map(|(i, data_type)| data_type.ok_or_else(|| format_untyped_error(i)))
        .collect()
}

/// `0 1 2`, `012` or `0~2`.
fn parse_symbols(value: &str) -> Result<String, String> {
    let mut symbols: Vec<char> = Vec::new();
    let mut listed = value.chars().filter(|c| !c.is_whitespace() && !"?,".contains(*c));
    while let Some(symbol) = listed.next() {
        match (symbol, symbols.last()) {
            ('~', Some(&from)) => {
                symbols.extend(from..=listed.next().unwrap_or(from).min('\u{80}'))
            }
            _ => symbols.push(symbol),
        }
    }
    let symbols: String = symbols.into_iter().unique().collect();
    match symbols.is_ascii() && symbols.len() <= MAX_SYMBOLS {
        true => Ok(symbols),
        false => Err(format!("SYMBOLS may list at most {MAX_SYMBOLS} symbols, all ASCII")),
    }
}

/// `R={AG} x=(0 1)`.
fn parse_equates(value: &str) -> Result<Vec<(char, String)>, String> {
    let cells: Vec<&str> = rows::iter_cells(value, 0..value.len()).map(|(_, cell)| cell).collect();
    let equates = cells.chunks(3).map(|equate| match equate {
        [symbol, "=", states] => Some((symbol.chars().exactly_one().ok()?, states.to_string())),
        _ => None,
    });
    equates
        .collect::<Option<_>>()
        .ok_or_else(|| format!("EQUATE {} is not a list of symbol=states pairs", quote_text(value)))
}
