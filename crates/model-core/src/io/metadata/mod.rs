//! Sample metadata: TSV, CSV, xlsx, QIIME 2 with `#q2:types`, and QIIME 1 mapping files.

mod id_column;
mod join;
mod raw;
mod read;
mod values;

pub use self::join::JoinedMetadata;
pub use self::raw::{RawColumn, RawMetadata, json_to_cell};
pub use self::read::read_metadata;
pub use self::values::{MAX_DISCRETE_LEVELS, find_spelling_variants, is_missing, merge_spellings};
