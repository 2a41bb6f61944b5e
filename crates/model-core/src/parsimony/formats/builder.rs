//! An unvalidated matrix from a parser, and the validation that all formats share.

use std::rc::Rc;

use foldhash::HashSet;
use itertools::Itertools;

use super::alphabet::{Alphabet, GAP, MISSING, SymbolSet};
use crate::error::quote_text;
use crate::parsimony::matrix::{
    self, Character, CharacterMatrix, DataType, MAX_STATES, MAX_WEIGHT, StateSet, iter_set_bits,
};
use crate::{Error, Notice, NoticeCode, Result};

#[derive(Default)]
pub(super) struct CharacterMatrixBuilder {
    pub taxa: Vec<String>,
    pub columns: Vec<Column>,
    taxon_keys: HashSet<String>,
}

pub(super) struct Column {
    pub data_type: DataType,
    /// The state name of each bit of a cell.
    pub state_names: Rc<[String]>,
    pub cells: Vec<SymbolSet>,
    pub label: String,
    pub weight: u32,
    pub is_ordered: bool,
    pub is_excluded: bool,
}

impl Column {
    pub fn new(data_type: DataType, state_names: Rc<[String]>) -> Self {
        Self {
            data_type,
            state_names,
            cells: Vec::new(),
            label: String::new(),
            weight: 1,
            is_ordered: false,
            is_excluded: false,
        }
    }

    pub fn from_alphabet(alphabet: &Alphabet) -> Self {
        Self::new(alphabet.data_type, alphabet.state_names.clone())
    }

    fn is_used(&self) -> bool {
        !self.is_excluded && self.weight > 0
    }

    fn iter_known_cells(&self) -> impl Iterator<Item = SymbolSet> {
        self.cells.iter().copied().filter(|&cell| cell != MISSING && cell != GAP)
    }

    pub fn used_symbols(&self) -> SymbolSet {
        self.iter_known_cells().fold(MISSING, |used, cell| used | cell)
    }

    /// Keeps only the states in use and, if ordered, those between them.
    fn into_character(self, number: usize) -> Result<Character> {
        let fill_range = |symbols| if self.is_ordered { fill_bit_range(symbols) } else { symbols };
        let used_bits: Vec<usize> = iter_set_bits(fill_range(self.used_symbols())).collect();
        if used_bits.len() > MAX_STATES {
            return Err(build_state_limit_error(number));
        }
        let renumber = |cell: SymbolSet| -> StateSet {
            iter_set_bits(fill_range(cell))
                .map(|bit| 1 << used_bits.partition_point(|&other| other < bit))
                .sum()
        };
        let cells = self.cells.iter();
        Ok(Character {
            number,
            data_type: self.data_type,
            states: used_bits.iter().map(|&bit| self.state_names[bit].clone()).collect(),
            weight: self.weight,
            is_ordered: self.is_ordered,
            cells: cells
                .map(|&cell| if cell == GAP { matrix::GAP } else { renumber(cell) })
                .collect(),
            label: self.label,
        })
    }
}

/// Sets every bit between the lowest and the highest set bit.
fn fill_bit_range(symbols: SymbolSet) -> SymbolSet {
    match symbols {
        MISSING => MISSING,
        _ => {
            (SymbolSet::MAX >> symbols.leading_zeros())
                & (SymbolSet::MAX << symbols.trailing_zeros())
        }
    }
}

pub(super) fn build_state_limit_error(number: usize) -> Error {
    Error::limit(format!(
        "character {number} has more than {MAX_STATES} states, which is the limit"
    ))
}

pub(super) fn parse_weight(text: &str) -> Result<u32, String> {
    match text.parse::<f64>() {
        Ok(weight) if weight.fract() == 0.0 && (0.0..=MAX_WEIGHT.into()).contains(&weight) => {
            Ok(weight as u32)
        }
        _ => {
            Err(format!("the weight {} is not an integer from 0 to {MAX_WEIGHT}", quote_text(text)))
        }
    }
}

impl CharacterMatrixBuilder {
    pub fn add_taxon(&mut self, name: &str) -> Result<()> {
        if name.is_empty() {
            return Err(Error::malformed("a taxon has no name"));
        }
        if !self.taxon_keys.insert(matrix::normalise_taxon_name(name)) {
            return Err(Error::malformed(format!("taxon {} appears twice", quote_text(name))));
        }
        self.taxa.push(name.into());
        Ok(())
    }

    pub fn build(self, notices: &mut Vec<Notice>) -> Result<CharacterMatrix> {
        self.add_scoring_notices(notices);
        let used_columns = self.columns.into_iter().zip(1..).filter(|(column, _)| column.is_used());
        let characters = used_columns.map(|(column, number)| column.into_character(number));
        CharacterMatrix::new(self.taxa, characters.collect::<Result<_>>()?)
    }

    /// Adds notices on how gaps, polymorphisms, ordering, weights, exclusions and taxa without
    /// states are scored.
    fn add_scoring_notices(&self, notices: &mut Vec<Notice>) {
        let used_columns = || self.columns.iter().filter(|column| column.is_used());
        let ordered_columns = || used_columns().filter(|column| column.is_ordered);
        let count_cells = |code, count: usize, description: &str| {
            (count > 0).then(|| Notice::new(code, format!("{description}: {count}")))
        };
        let list_characters = |code, is_listed: fn(&Column) -> bool, description| {
            let numbers = self.columns.iter().positions(is_listed).map(|index| index + 1);
            Notice::from_items(code, description, numbers)
        };
        let gaps = used_columns().flat_map(|column| &column.cells).filter(|&&cell| cell == GAP);
        let polymorphic =
            used_columns().flat_map(Column::iter_known_cells).filter(|cell| cell.count_ones() > 1);
        let widened = ordered_columns()
            .flat_map(Column::iter_known_cells)
            .filter(|&cell| fill_bit_range(cell) != cell);
        let has_states = |taxon: usize| {
            used_columns().any(|column| ![MISSING, GAP].contains(&column.cells[taxon]))
        };
        let taxa_without_states = (0..self.taxa.len()).filter(|&taxon| !has_states(taxon));
        let scoring_notices = [
            count_cells(NoticeCode::GapsAsMissing, gaps.count(), "gaps, scored as missing cells"),
            count_cells(
                NoticeCode::PolymorphismAsUncertainty,
                polymorphic.count(),
                "polymorphic cells, scored as the most parsimonious state",
            ),
            list_characters(
                NoticeCode::OrderedCharacters,
                |column| column.is_used() && column.is_ordered,
                "characters scored as ordered",
            ),
            count_cells(
                NoticeCode::OrderedCellsWidened,
                widened.count(),
                "cells of ordered characters widened to the range between their states",
            ),
            list_characters(
                NoticeCode::WeightedCharacters,
                |column| column.is_used() && column.weight > 1,
                "characters with a weight above 1",
            ),
            list_characters(
                NoticeCode::ExcludedCharacters,
                |column| !column.is_used(),
                "characters omitted because the file excludes them or gives them weight 0",
            ),
            Notice::from_items(
                NoticeCode::TaxaWithoutStates,
                "taxa with no known state, whose position on the tree is arbitrary",
                taxa_without_states.map(|taxon| &self.taxa[taxon]),
            ),
        ];
        notices.extend(scoring_notices.into_iter().flatten());
    }
}
