//! Input size limits. Each is checked before the corresponding memory is allocated.

use crate::error::quote_text;
use crate::{Error, Result};

#[derive(Clone, Copy, Debug)]
pub struct Limit {
    pub max: usize,
    unit: &'static str,
}

impl Limit {
    pub fn check(self, count: usize) -> Result<()> {
        if count <= self.max { Ok(()) } else { Err(self.to_error()) }
    }

    pub fn to_error(self) -> Error {
        Error::limit(format!("over the limit of {} {}", self.max, self.unit))
    }
}

/// For files that are loaded into memory in full: all except delimited tables.
pub const DECOMPRESSED_BYTES: Limit = Limit { max: 1 << 30, unit: "decompressed bytes" };
/// For delimited tables, which are read a block at a time and are mostly zeros.
pub const STREAMED_BYTES: Limit = Limit { max: 5 << 30, unit: "decompressed bytes in a table" };
/// For the workbook members other than worksheets, which are loaded as many small strings.
pub const WORKBOOK_STRING_BYTES: Limit = Limit { max: 128 << 20, unit: "bytes of workbook text" };
/// One element of a BIOM 1.0 file's `rows` or `columns`, or an option in a form.
pub const RECORD_BYTES: Limit = Limit { max: 1 << 20, unit: "bytes in one record or field" };
pub const FORM_PARTS: Limit = Limit { max: 20_000, unit: "parts in a form" };
/// A header of 100,000 full-length 16S sequences fits.
pub const LINE_BYTES: Limit = Limit { max: 160 << 20, unit: "bytes in a line" };
pub const LINES: Limit = Limit { max: 5_000_000, unit: "lines" };
pub const SAMPLES: Limit = Limit { max: 200_000, unit: "samples" };
pub const FEATURES: Limit = Limit { max: 2_000_000, unit: "features" };
/// The row or column count of a table, before its orientation is known.
pub const TABLE_DIMENSION: Limit = Limit { max: FEATURES.max, unit: "rows or columns" };
pub const ENTRIES: Limit = Limit { max: 100_000_000, unit: "non-zero abundances" };
pub const ID_BYTES: Limit = Limit { max: 10_000, unit: "bytes in an id or a lineage" };
/// Summed over one axis of a table.
pub const TOTAL_ID_BYTES: Limit = Limit { max: 512 << 20, unit: "bytes of ids and lineages" };
pub const LINEAGE_RANKS: Limit = Limit { max: 64, unit: "ranks in a lineage" };
pub const METADATA_COLUMNS: Limit = Limit { max: 10_000, unit: "metadata columns" };
pub const METADATA_CELLS: Limit = Limit { max: 20_000_000, unit: "metadata cells" };
pub const NEXUS_COMMANDS: Limit = Limit { max: 1_000_000, unit: "NEXUS commands" };
/// A binary tree of 2,500,000 tips fits.
pub const TREE_NODES: Limit = Limit { max: 5_000_000, unit: "nodes in a tree" };

pub fn check_id(id: &str) -> Result<()> {
    if id.is_empty() {
        return Err(Error::malformed("an id is empty"));
    }
    let to_length_error =
        |error: Error| Error::limit(format!("{} is {}", quote_text(id), error.cause));
    ID_BYTES.check(id.len()).map_err(to_length_error)
}
