//! Character matrices: NEXUS, PHYLIP, TNT, FASTA, CSV and xlsx.

mod alphabet;
mod builder;
mod delimited;
mod delimited_states;
mod fasta;
mod nexus;
mod nexus_assumptions;
mod nexus_format;
mod phylip;
mod rows;
mod tnt;
mod write;

use std::borrow::Cow;

pub use write::{MatrixFormat, write_matrix};

use crate::io::source::{Source, SourceSelector};
use crate::parsimony::matrix::CharacterMatrix;
use crate::{Error, Notice, Result};

/// Reads a matrix, detecting the format from the content.
pub fn read_matrix(bytes: &[u8], notices: &mut Vec<Notice>) -> Result<CharacterMatrix> {
    detect_and_parse(bytes, notices).map_err(|error| error.in_part("matrix"))
}

fn detect_and_parse(bytes: &[u8], notices: &mut Vec<Notice>) -> Result<CharacterMatrix> {
    let payload_name = "aligned-dna-sequences.fasta";
    let selector = SourceSelector { part: "matrix", payload_name, sheet: None };
    let source = Source::open(bytes, selector, notices)?;
    let mut text = crate::io::text::decode_text(&source.bytes)?;
    if text.contains('\r') {
        text = Cow::Owned(text.replace("\r\n", "\n").replace('\r', "\n"));
    }
    let is_worksheet = source.container == Some("xlsx");
    let builder = match if is_worksheet { MatrixFormat::Csv } else { detect_format(&text)? } {
        MatrixFormat::Nexus => nexus::parse_nexus(&text, notices),
        MatrixFormat::Phylip => phylip::parse_phylip(&text, notices),
        MatrixFormat::Tnt => tnt::parse_tnt(&text, notices),
        MatrixFormat::Fasta => fasta::parse_fasta(&text, notices),
        MatrixFormat::Csv => delimited::parse_delimited(&text, is_worksheet, notices),
    };
    builder?.build(notices)
}

fn detect_format(text: &str) -> Result<MatrixFormat> {
    let has_command = |keyword: &str| {
        let mut commands = text.split(['\n', ';']).map(str::trim_start);
        let is_word_boundary = |c: char| c.is_whitespace() || "'[".contains(c);
        commands.any(|c| {
            c.split(is_word_boundary).next().is_some_and(|word| word.eq_ignore_ascii_case(keyword))
        })
    };
    let trimmed = text.trim_start();
    if trimmed.is_empty() {
        Err(Error::malformed("the file is empty"))
    } else if trimmed.starts_with('>') {
        Ok(MatrixFormat::Fasta)
    } else if phylip::parse_dimensions(trimmed).is_some() {
        Ok(MatrixFormat::Phylip)
    } else if has_command("begin") && has_command("matrix") {
        Ok(MatrixFormat::Nexus)
    } else if has_command("xread") {
        Ok(MatrixFormat::Tnt)
    } else if has_command("#nexus") {
        Ok(MatrixFormat::Nexus)
    } else if !trimmed.starts_with(['(', '{']) && text.contains([',', ';', '\t']) {
        Ok(MatrixFormat::Csv)
    } else {
        Err(Error::malformed("this is not a character matrix in NEXUS, PHYLIP, TNT, FASTA or CSV"))
    }
}
