//! The NEXUS commands that order, weight or exclude characters.

use foldhash::{HashMap, HashSet};
use itertools::Itertools;

use super::builder::{Column, parse_weight};
use super::nexus_format::{Setting, parse_settings};
use crate::error::quote_text;
use crate::io::nexus_tokens::{Command, Token, expand_keyword};
use crate::parsimony::matrix::MAX_CELLS;
use crate::{Notice, NoticeCode, Result};

/// Commands of PAUP* and MrBayes that would change a tree's length or the search.
const IGNORED_COMMANDS: [&str; 5] = ["delete", "assume", "constraints", "reweight", "ancstates"];
/// The maximum depth of character sets that reference other sets.
const MAX_NESTING_DEPTH: usize = 16;

#[derive(Clone, Copy)]
enum Property {
    Type,
    Weight,
    Excluded(bool),
}

pub(super) fn apply_assumptions(
    commands: &[Command],
    columns: &mut [Column],
    notices: &mut Vec<Notice>,
) -> Result<()> {
    let mut sets = CharacterSets {
        definitions: HashMap::default(),
        character_count: columns.len(),
        visited_count: 0,
    };
    let mut ignored_commands = Vec::new();
    let mut active_sets = HashSet::default();
    // A TYPESET overrides DEFTYPE regardless of their order in the file.
    for command in commands.iter().filter(|c| ["options", "pset"].contains(&c.name.as_str())) {
        apply_options(command, columns, &mut ignored_commands)?;
    }
    for command in commands {
        let name = command.name.as_str();
        let property = match name {
            "charset" => None,
            "typeset" | "ctype" => Some(Property::Type),
            "wtset" | "weights" | "wts" => Some(Property::Weight),
            "exset" | "exclude" | "eliminate" => Some(Property::Excluded(true)),
            "include" => Some(Property::Excluded(false)),
            _ => {
                ignored_commands
                    .extend(IGNORED_COMMANDS.contains(&name).then(|| name.to_uppercase()));
                continue;
            }
        };
        let mut body = command.body.clone();
        let tokens: Vec<Token> =
            std::iter::from_fn(|| body.next_token().transpose()).collect::<Result<_>>()?;
        let (head, list) = match find_assignment_index(&tokens) {
            Some(equals_index) if name.ends_with("set") => {
                (&tokens[..equals_index], &tokens[equals_index + 1..])
            }
            _ => (&[][..], &tokens[..]),
        };
        let has_keyword = |keyword| head.iter().any(|token| token.is_keyword(keyword));
        let set_name =
            head.iter().find(|token| !token.is_keyword("*")).map_or("", |token| &token.text);
        let result = match property {
            None => {
                sets.definitions.insert(set_name.to_lowercase(), parse_list_items(list));
                continue;
            }
            // Only the set marked with `*` is active.
            Some(_) if !head.is_empty() && !has_keyword("*") => {
                ignored_commands.push(format!("{} {set_name} (it has no *)", name.to_uppercase()));
                continue;
            }
            Some(_) if has_keyword("*") && !active_sets.insert(name) => {
                Err(format!("a second {} has a *; only one can be active", name.to_uppercase()))
            }
            Some(property) if has_keyword("vector") => apply_vector(property, list, columns),
            Some(property) => sets.apply_lists(property, list, columns),
        };
        result.map_err(|cause| command.body.build_error(command.offset, cause))?;
    }
    let description = "commands that were not applied";
    notices.extend(Notice::from_items(
        NoticeCode::CommandsNotApplied,
        description,
        ignored_commands,
    ));
    Ok(())
}

/// The `=` after a set's name, not one in a qualifier such as `(CHARACTERS = title)`.
fn find_assignment_index(tokens: &[Token]) -> Option<usize> {
    let mut is_in_parentheses = false;
    tokens.iter().position(|token| {
        is_in_parentheses = token.is_keyword("(") || (is_in_parentheses && !token.is_keyword(")"));
        token.is_keyword("=") && !is_in_parentheses
    })
}

fn apply_options(
    command: &Command,
    columns: &mut [Column],
    ignored_commands: &mut Vec<String>,
) -> Result<()> {
    for Setting { key, value } in parse_settings(command.body.clone())? {
        let build_error = |cause| command.body.build_error(key.offset, cause);
        let keyword = expand_keyword(&key.text, &["deftype", "gapmode", "goloboff", "mstaxa"]);
        let value = expand_keyword(&value, &["missing", "no", "uncertain", "unordered"]);
        if keyword == "deftype" {
            let mut columns = columns.iter_mut();
            columns
                .try_for_each(|column| set_property(Property::Type, &value, column))
                .map_err(build_error)?;
        } else if keyword == "gapmode" && value != "missing" {
            return Err(build_error(
                "gaps as a state are not supported; use GAPMODE=MISSING".into(),
            ));
        } else if (keyword == "mstaxa" && value != "uncertain")
            || (keyword == "goloboff" && value != "no")
        {
            ignored_commands.push(format!("{}={value}", key.text).to_uppercase());
        }
    }
    Ok(())
}

fn set_property(property: Property, value: &str, column: &mut Column) -> Result<(), String> {
    match (property, expand_keyword(value, &["ordered", "unordered"]).as_str()) {
        (Property::Excluded(is_excluded), _) => column.is_excluded = is_excluded,
        (Property::Weight, weight) => column.weight = parse_weight(weight)?,
        (Property::Type, "ordered") => column.is_ordered = true,
        (Property::Type, "unordered") => column.is_ordered = false,
        (Property::Type, _) => {
            let name = quote_text(value);
            return Err(format!("the character type {name} is not supported, only ord and unord"));
        }
    }
    Ok(())
}

/// One value for each character.
fn apply_vector(property: Property, list: &[Token], columns: &mut [Column]) -> Result<(), String> {
    let mut values: Vec<&str> = list.iter().map(|token| &*token.text).collect();
    if values.len() != columns.len() {
        // Single-digit values may be written without separators.
        values = values.iter().flat_map(|token| token.split_inclusive(|_| true)).collect();
    }
    if values.len() != columns.len() {
        return Err(format!("the vector has {} values, expected {}", values.len(), columns.len()));
    }
    values.into_iter().zip(columns).try_for_each(|(value, column)| match property {
        Property::Excluded(_) => set_property(Property::Excluded(value != "0"), value, column),
        _ => set_property(property, value, column),
    })
}

/// The items of a list, with the parts of `1 - 9 \ 3` joined.
fn parse_list_items(list: &[Token]) -> Vec<String> {
    let tokens =
        list.iter().filter(|token| !token.is_keyword(",")).map(|token| token.text.to_lowercase());
    let is_range_operator = |c| c == '-' || c == '\\';
    let joined = tokens.coalesce(|a, b| {
        match a.ends_with(is_range_operator) || b.starts_with(is_range_operator) {
            true => Ok(a + &b),
            false => Err((a, b)),
        }
    });
    joined.collect()
}

/// The indices of `7`, `1-9`, `4-.` or `1-.\3`.
pub(super) fn parse_range(
    item: &str,
    character_count: usize,
) -> Result<impl Iterator<Item = usize> + use<>, String> {
    let (range, step) = item.split_once('\\').unwrap_or((item, "1"));
    let (from, to) = range.split_once('-').unwrap_or((range, range));
    let parse_number = |text: &str| match text {
        "." => Some(character_count),
        _ => text.parse().ok().filter(|number| (1..=character_count).contains(number)),
    };
    match (parse_number(from), parse_number(to), step.parse()) {
        (Some(from), Some(to), Ok(step @ 1..)) if from <= to => Ok((from - 1..to).step_by(step)),
        _ => Err(format!(
            "{} is neither a CHARSET nor a range of characters from 1 to {character_count}",
            quote_text(item)
        )),
    }
}

struct CharacterSets {
    definitions: HashMap<String, Vec<String>>,
    character_count: usize,
    /// The number of items and indices visited. It is limited because nested sets can expand
    /// exponentially.
    visited_count: usize,
}

impl CharacterSets {
    /// `ord: 1-3 7, unord: 4`, or a bare list.
    fn apply_lists(
        &mut self,
        property: Property,
        tokens: &[Token],
        columns: &mut [Column],
    ) -> Result<(), String> {
        let mut value = "";
        for mut list in tokens.split(|token| token.is_keyword(",")) {
            if let [label, colon, rest @ ..] = list
                && colon.is_keyword(":")
            {
                (value, list) = (&label.text, rest);
            }
            self.visit_indices(&parse_list_items(list), 0, &mut |index| {
                set_property(property, value, &mut columns[index])
            })?;
        }
        Ok(())
    }

    fn visit_indices(
        &mut self,
        items: &[String],
        depth: usize,
        action: &mut impl FnMut(usize) -> Result<(), String>,
    ) -> Result<(), String> {
        for item in items {
            self.visited_count += 1;
            if depth > MAX_NESTING_DEPTH || self.visited_count > MAX_CELLS {
                return Err(format!(
                    "CHARSET definitions are circular, nested deeper than {MAX_NESTING_DEPTH} levels, \
                     or expand to more than {MAX_CELLS} items"
                ));
            }
            if let Some(nested_items) = self.definitions.get(item).cloned() {
                self.visit_indices(&nested_items, depth + 1, action)?;
                continue;
            }
            for index in
                parse_range(if item == "all" { "1-." } else { item }, self.character_count)?
            {
                self.visited_count += 1;
                action(index)?;
            }
        }
        Ok(())
    }
}
