//! Detects the format of a table from its content, and calls that format's parser.

use super::raw::RawTable;
use super::{biom_hdf5, biom_json, delimited, kraken};
use crate::io::options::UploadOptions;
use crate::io::source::{Source, SourceSelector, catch_parser_panic};
use crate::io::text::{self, BlockReader};
use crate::{Notice, Result};

pub fn read_table(
    bytes: &[u8],
    options: &UploadOptions,
    notices: &mut Vec<Notice>,
) -> Result<RawTable> {
    let sheet = options.table_sheet.as_deref();
    let selector = SourceSelector { part: "table", payload_name: "feature-table.biom", sheet };
    let source = Source::open(bytes, selector, notices)?;
    let prefix = text::read_prefix(&source.bytes)?;
    let (prefix_text, ..) = encoding_rs::UTF_8.decode(&prefix);
    let table = if prefix.starts_with(biom_hdf5::MAGIC) {
        let bytes = text::gunzip(&source.bytes)?.into_owned();
        catch_parser_panic("HDF5 file", || biom_hdf5::read_table(bytes))?
    } else if prefix_text.trim_start().starts_with('{') {
        biom_json::read_table(&text::decode_text(&source.bytes)?)?
    } else {
        read_text_table(&source, options, notices)?
    };
    let is_container_payload_format = ["tsv", "biom_hdf5"].contains(&table.format);
    Ok(RawTable {
        format: source.container.filter(|_| is_container_payload_format).unwrap_or(table.format),
        ..table
    })
}

fn read_text_table(
    source: &Source,
    options: &UploadOptions,
    notices: &mut Vec<Notice>,
) -> Result<RawTable> {
    let mut blocks = BlockReader::new(&source.bytes);
    let first_block = blocks.read_block()?;
    if kraken::is_report(&first_block.text) {
        return kraken::read_report(&text::decode_text(&source.bytes)?);
    }
    if kraken::is_lineage_report(&first_block.text) {
        return kraken::read_lineage_report(&text::decode_text(&source.bytes)?);
    }
    let decimal_mark = source.resolve_decimal_mark(options.decimal_mark);
    delimited::read_table(
        &first_block,
        blocks,
        &UploadOptions { decimal_mark, ..options.clone() },
        notices,
    )
}
