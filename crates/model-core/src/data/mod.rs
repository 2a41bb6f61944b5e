//! The in-memory data types that readers produce and learners consume.

pub mod metadata;
pub mod sample;
pub mod table;
pub mod target;
pub mod task;
pub mod taxon;
pub(crate) mod text;
pub(crate) mod training_set;
pub mod tree;
pub(crate) mod units;
