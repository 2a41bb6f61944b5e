//! Parses abundance tables.

mod biom;
mod biom_hdf5;
mod biom_json;
mod columns;
mod delimited;
mod detect;
mod kraken;
mod outliers;
mod raw;
mod taxa;

pub use self::detect::read_table;
pub use self::raw::{OrientationHint, RawTable, build_lineage, check_abundance, check_ids};
