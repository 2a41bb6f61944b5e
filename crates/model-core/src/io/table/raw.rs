//! A table as parsed, before its orientation is known.

use foldhash::HashSet;

use crate::data::sample::FeatureNaming;
use crate::data::taxon::strip_taxid;
use crate::error::quote_text;
use crate::io::limits::check_id;
use crate::io::metadata::RawMetadata;
use crate::io::options::Orientation;
use crate::io::taxonomy::normalize_lineage;
use crate::numeric::sparse::SparseRows;
use crate::{Error, Result};

/// Keeps every sum of abundances finite.
const MAX_ABUNDANCE: f64 = 1e30;

/// What a file indicates about its orientation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum OrientationHint {
    /// Determined by the format.
    Fixed(Orientation),
    /// Suggested by a heading, which may be stale if the table was transposed.
    Suggested(Orientation),
    Unknown,
}

pub struct RawTable {
    pub format: &'static str,
    pub orientation_hint: OrientationHint,
    pub row_ids: Vec<String>,
    pub column_ids: Vec<String>,
    pub values: SparseRows,
    /// Whether each row of `values` is a column of the file.
    pub is_by_column: bool,
    pub sample_metadata: Option<RawMetadata>,
    /// One per row, or empty.
    pub lineages: Vec<String>,
    pub naming: FeatureNaming,
    /// Feature ids that other cells of their rows show to be unclassified or host reads.
    pub unassigned_ids: HashSet<String>,
    /// The file holds one sample and does not name it.
    pub has_unnamed_sample: bool,
}

impl RawTable {
    pub fn new(
        format: &'static str,
        orientation_hint: OrientationHint,
        row_ids: Vec<String>,
        column_ids: Vec<String>,
        values: SparseRows,
    ) -> Self {
        Self {
            format,
            orientation_hint,
            row_ids,
            column_ids,
            values,
            is_by_column: false,
            sample_metadata: None,
            lineages: Vec::new(),
            naming: FeatureNaming::Id,
            unassigned_ids: HashSet::default(),
            has_unnamed_sample: false,
        }
    }
}

/// Returns the lineage of a profile's row whose `id` lists its ancestors.
pub fn build_lineage(id: &str) -> String {
    normalize_lineage(id.split('|').map(strip_taxid))
}

pub fn check_abundance(value: f64) -> Result<f64> {
    match value {
        0.0..=MAX_ABUNDANCE => Ok(value),
        ..0.0 => Err(Error::malformed(format!(
            "the abundance {value} is negative; upload counts, proportions or percentages"
        ))),
        _ => Err(Error::malformed(format!("{value:e} is not a valid abundance"))),
    }
}

/// Rejects an empty, overlong or duplicate id. `attach_position` adds the position of the id at an
/// index to the error.
pub fn check_ids(ids: &[String], attach_position: impl Fn(usize, Error) -> Error) -> Result<()> {
    let mut seen = HashSet::with_capacity_and_hasher(ids.len(), Default::default());
    for (index, id) in ids.iter().enumerate() {
        check_id(id).map_err(|error| attach_position(index, error))?;
        if !seen.insert(id.as_str()) {
            let cause = format!("the id {} appears twice", quote_text(id));
            return Err(attach_position(index, Error::malformed(cause)));
        }
    }
    Ok(())
}
