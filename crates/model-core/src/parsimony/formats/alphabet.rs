//! Maps the symbols of a matrix to state sets.

use std::rc::Rc;

use crate::parsimony::matrix::DataType;
use crate::{Notice, NoticeCode};

/// A parsed cell: one bit per symbol of its alphabet.
pub(super) type SymbolSet = u64;
pub(super) const MISSING: SymbolSet = 0;
pub(super) const GAP: SymbolSet = 1 << 63;
pub(super) const MAX_SYMBOLS: usize = 63;

pub(super) const DIGITS_AND_LETTERS: &str = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ";

/// The IUPAC ambiguity codes and their states. An empty string means any state.
pub(super) fn get_ambiguity_codes(data_type: DataType) -> &'static [(char, &'static str)] {
    match data_type {
        DataType::Standard => &[],
        DataType::Protein => &[('B', "DN"), ('Z', "EQ"), ('J', "IL"), ('X', "")],
        DataType::Dna => &[
            ('R', "AG"),
            ('Y', "CT"),
            ('S', "CG"),
            ('W', "AT"),
            ('K', "GT"),
            ('M', "AC"),
            ('B', "CGT"),
            ('D', "AGT"),
            ('H', "ACT"),
            ('V', "ACG"),
            ('U', "T"),
            ('N', ""),
            ('X', ""),
        ],
    }
}

#[derive(Clone)]
pub(super) struct Alphabet {
    pub data_type: DataType,
    /// The state name of each bit.
    pub state_names: Rc<[String]>,
    /// The symbol that copies the first taxon's cell (NEXUS MATCHCHAR).
    pub match_symbol: Option<char>,
    is_case_sensitive: bool,
    symbol_table: [Option<SymbolSet>; 128],
}

impl Alphabet {
    pub fn from_data_type(data_type: DataType) -> Self {
        let symbols = match data_type {
            DataType::Standard => DIGITS_AND_LETTERS,
            DataType::Dna => "ACGT",
            DataType::Protein => "ACDEFGHIKLMNPQRSTVWYOU*",
        };
        Self::new(data_type, symbols, false)
    }

    /// Takes at most [`MAX_SYMBOLS`] ASCII symbols.
    pub fn new(data_type: DataType, symbols: &str, is_case_sensitive: bool) -> Self {
        let state_names = symbols.chars().map(String::from).collect();
        let mut alphabet = Self {
            data_type,
            state_names,
            match_symbol: None,
            is_case_sensitive,
            symbol_table: [None; 128],
        };
        alphabet.define_symbol('?', MISSING);
        alphabet.define_symbol('-', GAP);
        symbols.chars().zip(0..).for_each(|(symbol, bit)| alphabet.define_symbol(symbol, 1 << bit));
        for &(code, states) in get_ambiguity_codes(data_type) {
            alphabet.define_symbol(code, alphabet.parse_cell(states).unwrap_or(MISSING));
        }
        alphabet
    }

    /// Infers the alphabet from symbol frequencies, for a file that declares no data type.
    pub fn infer_from_symbols(
        symbols: impl Iterator<Item = char>,
        notices: &mut Vec<Notice>,
    ) -> Self {
        let mut counts = [0usize; 128];
        for symbol in symbols.filter(char::is_ascii_alphanumeric) {
            counts[symbol.to_ascii_uppercase() as usize] += 1;
        }
        let count_symbols =
            |symbols: &str| symbols.bytes().map(|s| counts[s as usize]).sum::<usize>();
        let total_count = count_symbols(DIGITS_AND_LETTERS);
        let digit_count = count_symbols("0123456789");
        let base_count = count_symbols("ACGTUN");
        let is_iupac_only = base_count + count_symbols("RYSWKMBDHVX") == total_count;
        let is_mostly_bases =
            base_count * 10 >= total_count * 9 || (is_iupac_only && base_count * 2 >= total_count);
        // B is frequent in standard data whose states are lettered from A, and rare in sequences.
        let (alphabet, interpretation) = if digit_count == total_count {
            return Self::from_data_type(DataType::Standard);
        } else if is_mostly_bases && count_symbols("B") <= count_symbols("TU") {
            (Self::from_data_type(DataType::Dna), "DNA, with IUPAC codes as uncertainty")
        } else if digit_count == 0 && count_symbols("B") * 100 < total_count {
            (Self::from_data_type(DataType::Protein), "protein, with B, J, X and Z as uncertainty")
        } else {
            (Self::from_data_type(DataType::Standard), "standard data, with each letter a state")
        };
        let message = format!("the file declares no data type, and was read as {interpretation}");
        notices.push(Notice::new(NoticeCode::DataTypeInferred, message));
        alphabet
    }

    /// Symbols outside ASCII stay undefined.
    pub fn define_symbol(&mut self, symbol: char, symbol_set: SymbolSet) {
        let case_variants = match self.is_case_sensitive {
            true => [symbol; 2],
            false => [symbol.to_ascii_uppercase(), symbol.to_ascii_lowercase()],
        };
        for variant in case_variants.into_iter().filter(char::is_ascii) {
            self.symbol_table[variant as usize] = Some(symbol_set);
        }
    }

    pub fn lookup_symbol(&self, symbol: char) -> Option<SymbolSet> {
        *self.symbol_table.get(symbol as usize)?
    }

    /// Parses a cell such as `0`, `01`, `0,1` or `0~3`. `Err` contains the unknown symbol.
    pub fn parse_cell(&self, cell: &str) -> Result<SymbolSet, char> {
        let mut union = MISSING;
        let mut in_range = false;
        for symbol in cell.chars() {
            match self.lookup_symbol(symbol) {
                Some(MISSING) => return Ok(MISSING),
                Some(range_end) if in_range && range_end > union && union != MISSING => {
                    union |= range_end | (range_end - (1 << union.ilog2()));
                    in_range = false;
                }
                Some(symbol_set) if !in_range => union |= symbol_set,
                None if cell.len() > 1 && symbol == '~' => in_range = true,
                None if cell.len() > 1 && (symbol.is_whitespace() || ",/&".contains(symbol)) => {}
                _ => return Err(symbol),
            }
        }
        // "This state or a gap" allows any state, as a gap does.
        Ok(if union & GAP == 0 { union } else { GAP })
    }
}
