//! Maximum parsimony: scoring trees, searching for the shortest, and screening characters.

pub mod formats;
pub mod matrix;
mod reconstruction;
pub mod score;
pub mod screening;
pub mod search;
mod steps;

pub use score::{ScoreRequest, TreeScore, score_tree};
pub use search::{SearchKind, SearchRequest, SearchResult, search_trees};
