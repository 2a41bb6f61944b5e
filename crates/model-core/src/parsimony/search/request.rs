//! The request and result types of a tree search.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::error::ensure_in_range;
use crate::parsimony::matrix::CharacterMatrix;
use crate::parsimony::score::{CharacterFit, ParsimonyFit};
use crate::{Error, Notice, Result};

/// Bounds memory only: an exact search is computationally infeasible well below this taxon count.
pub const MAX_EXACT_TAXA: usize = 200;
/// The limit on `max_trees` × (10 × taxa + characters), which bounds memory and response size.
const MAX_TREE_ENTRIES: usize = 25_000_000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = ParsimonySearchKind)]
pub enum SearchKind {
    /// Branch and bound: proves the length and finds every shortest tree. Seldom finishes above
    /// 15 to 20 taxa.
    Exact,
    /// Stepwise addition, TBR and the ratchet.
    #[default]
    Heuristic,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields, default)]
#[schema(as = ParsimonySearchRequest)]
pub struct SearchRequest {
    /// Default `heuristic`.
    pub search: SearchKind,
    /// After this long the best trees so far are returned. Default 600; from 0.001 to 86,400.
    pub time_limit_seconds: f64,
    /// The maximum number of trees to return. Default 100; from 1 to 10,000.
    pub max_trees: usize,
    /// The ratchet stops after this many iterations without a shorter tree, or sooner if its
    /// independent chains all agree. Default 300; from 0 to 1,000,000.
    pub ratchet_patience: usize,
    /// Default 0, for no bootstrap; up to 10,000.
    pub bootstrap_replicates: usize,
    /// Default 1.
    pub seed: u64,
}

impl Default for SearchRequest {
    fn default() -> Self {
        Self {
            search: SearchKind::default(),
            time_limit_seconds: 600.0,
            max_trees: 100,
            ratchet_patience: 300,
            bootstrap_replicates: 0,
            seed: 1,
        }
    }
}

impl SearchRequest {
    pub fn validate(&self, matrix: &CharacterMatrix) -> Result<()> {
        ensure_in_range("time_limit_seconds", self.time_limit_seconds, 0.001..=86_400.0)?;
        let tree_limit = MAX_TREE_ENTRIES / (10 * matrix.taxon_count() + matrix.character_count());
        ensure_in_range("max_trees", self.max_trees, 1..=tree_limit.min(10_000))?;
        ensure_in_range("ratchet_patience", self.ratchet_patience, 0..=1_000_000)?;
        ensure_in_range("bootstrap_replicates", self.bootstrap_replicates, 0..=10_000)?;
        if self.search == SearchKind::Exact && matrix.taxon_count() > MAX_EXACT_TAXA {
            return Err(Error::limit(format!(
                "`search` = `exact` supports at most {MAX_EXACT_TAXA} taxa, but the matrix has {}; \
                 use `heuristic`",
                matrix.taxon_count()
            )));
        }
        Ok(())
    }

    /// Validates a search that is a stage of another job, where `bootstrap_replicates` must be 0.
    pub(crate) fn validate_without_bootstrap(&self, matrix: &CharacterMatrix) -> Result<()> {
        ensure_in_range("tree_search.bootstrap_replicates", self.bootstrap_replicates, 0..=0)?;
        self.validate(matrix)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[schema(as = ParsimonySearchResult)]
pub struct SearchResult {
    #[serde(flatten)]
    pub fit: ParsimonyFit,
    /// Whether an exact search finished, so that no tree is shorter.
    pub proven_optimal: bool,
    /// Whether `trees` is proven to hold every shortest tree.
    pub all_trees_listed: bool,
    /// Unrooted, in Newick, with branches collapsed if no reconstruction has a change on them.
    /// Sorted by the number of homoplasy-free characters, descending.
    pub trees: Vec<String>,
    /// The strict consensus of all equally short trees found, including those not in `trees`.
    pub strict_consensus: String,
    /// A NEXUS file of `trees`.
    pub nexus: String,
    pub characters: Vec<CharacterFitRange>,
    pub bootstrap: Option<BootstrapResult>,
    pub notices: Vec<Notice>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[schema(as = CharacterOnTrees)]
pub struct CharacterFitRange {
    /// The fit on the first tree.
    #[serde(flatten)]
    pub fit: CharacterFit,
    /// The minimum over all equally short trees found.
    pub least_changes: u32,
    pub most_changes: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[schema(as = ParsimonyBootstrap)]
pub struct BootstrapResult {
    /// The number of completed replicates: fewer than `bootstrap_replicates` if the time limit was
    /// reached.
    pub replicates: usize,
    /// The strict consensus, each clade labelled with the percentage of replicates that have it.
    pub tree: String,
}
