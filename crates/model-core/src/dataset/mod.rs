//! A validated data set: an abundance table with its tree, metadata and taxonomy. It can be
//! subset, collapsed to a rank and concatenated.

mod abundances;
mod assemble;
mod collapse;
mod concat;
mod construct;
mod definition;
mod file;
mod hierarchy;
mod json;
mod merger;
mod nested_ids;
mod orientation;
mod outcome;
mod parsed_table;
mod phylogeny;
mod posted;
mod profiles;
mod provenance;
pub(crate) mod ranks;
mod reference_tree;
mod renamed_features;
mod sample_variables;
mod samples;
mod sequence_lengths;
mod summary;
mod table_features;
mod taxonomy_tree;
mod tip_matcher;
mod tree_requirement;
mod upload;
pub mod write;

pub use self::abundances::Abundances;
pub use self::definition::Dataset;
pub use self::file::File;
pub use self::json::{JsonSample, JsonUpload};
pub use self::posted::PostedSamples;
pub use self::profiles::Profiles;
pub use self::provenance::{MetadataProvenance, Provenance, TableProvenance, TreeProvenance};
pub use self::reference_tree::ReferenceTree;
pub use self::summary::*;
pub use self::table_features::TableFeatures;
pub use self::upload::Upload;
pub use crate::data::taxon::Rank;
pub use crate::io::number::DecimalMark;
pub use crate::io::options::{LabelCase, Orientation, Rooting, UploadOptions};
