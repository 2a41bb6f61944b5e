//! The stored form of a character matrix.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::{Stored, decode};
use crate::parsimony::matrix::{Character, CharacterMatrix, GAP, MAX_STATES, MAX_WEIGHT, StateSet};
use crate::{Error, Result};

#[derive(Serialize, Deserialize)]
struct Payload<'a> {
    taxa: Cow<'a, [String]>,
    characters: Cow<'a, [Character]>,
}

impl Stored for CharacterMatrix {
    const NAME: &str = "character matrix";
    const MAGIC: &[u8; 4] = b"PCCM";
    const VERSION: u8 = 1;

    fn to_payload(&self) -> impl Serialize {
        Payload { taxa: self.taxa().into(), characters: self.characters().into() }
    }

    fn from_payload(_version: u8, payload: &[u8]) -> Result<Self> {
        let Payload { taxa, characters } = decode(payload)?;
        characters.iter().try_for_each(|character| validate_character(character, taxa.len()))?;
        Self::new(taxa.into_owned(), characters.into_owned())
    }
}

fn validate_character(character: &Character, taxon_count: usize) -> Result<()> {
    let Character { number, states, weight, cells, .. } = character;
    let state_count = states.len();
    let has_unknown_state = |&cell: &StateSet| cell != GAP && u64::from(cell) >> state_count != 0;
    let cause = if cells.len() != taxon_count {
        format!("{} cells, expected {taxon_count}", cells.len())
    } else if state_count > MAX_STATES {
        format!("{state_count} states, expected at most {MAX_STATES}")
    } else if !(1..=MAX_WEIGHT).contains(weight) {
        format!("weight {weight}, expected 1 to {MAX_WEIGHT}")
    } else if cells.iter().any(has_unknown_state) {
        format!("a cell outside its {state_count} states")
    } else {
        return Ok(());
    };
    Err(Error::malformed(format!("character {number} has {cause}")))
}
