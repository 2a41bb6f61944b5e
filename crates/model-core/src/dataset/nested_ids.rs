//! Rewrites the ids of a multi-rank profile whose nesting is not spelled with `|` or `;`.

use foldhash::HashSet;
use itertools::Itertools;

use super::hierarchy::{Hierarchy, Nesting};
use super::parsed_table::ParsedTable;
use crate::data::sample::FeatureNaming;
use crate::data::taxon::{is_path, strip_rank_prefix};
use crate::io::limits::LINEAGE_RANKS;
use crate::{Notice, NoticeCode};

/// Characters that may join the names of a lineage, and may also occur within a name.
const AMBIGUOUS_SEPARATORS: [char; 6] = ['.', ',', '/', ':', '>', '_'];

/// Replaces the feature ids by lineages if the abundances show that most rows are nested. Ids that
/// the tree or the model knows are kept.
pub(super) fn rewrite_nested_ids(
    parsed: &mut ParsedTable,
    is_known: &dyn Fn(&str) -> bool,
) -> Option<Notice> {
    let ids = &parsed.table.feature_ids;
    if parsed.naming != FeatureNaming::Id || ids.iter().any(|id| is_known(id) || is_path(id)) {
        return None;
    }
    let lineages = || parsed.lineages.iter().filter(|lineage| !lineage.is_empty());
    // The features of an ordinary table have nested lineages too, so only exact sums are evidence.
    let (new_ids, min_nesting) = if lineages().any(|l| is_path(l)) && lineages().all_unique() {
        let pairs = ids.iter().zip(&parsed.lineages);
        let new_ids = pairs.map(|(id, lineage)| if lineage.is_empty() { id } else { lineage });
        (new_ids.cloned().collect_vec(), Nesting::Exact)
    } else if 2 * ids.iter().filter(|id| iter_splits(id).next().is_some()).count() > ids.len() {
        let listed_ids = ids.iter().map(String::as_str).collect();
        (ids.iter().map(|id| replace_separators(id, &listed_ids)).collect(), Nesting::Bounded)
    } else {
        return None;
    };
    let id_refs = new_ids.iter().map(String::as_str).collect_vec();
    let hierarchy = Hierarchy::from_ids(&id_refs);
    let nested_count = (0..ids.len()).filter_map(|index| hierarchy.get_parent(index)).count();
    let samples = parsed.table.abundances.rows().map(|row| row.entries());
    if 2 * nested_count <= ids.len()
        || hierarchy.classify_nesting(&id_refs, samples) < min_nesting
        || !new_ids.iter().all_unique()
    {
        return None;
    }
    let pairs = ids.iter().zip(&new_ids).filter(|(id, new_id)| id != new_id);
    let notice = Notice::from_items(
        NoticeCode::RankChosen,
        "the rows include the reads of their descendants, and are identified by lineage",
        pairs.map(|(id, new_id)| format!("{id} = {new_id}")),
    );
    parsed.lineages.fill(String::new());
    parsed.table.feature_ids = new_ids;
    notice
}

/// Returns each way to divide `id` into an ancestor and the names below it.
fn iter_splits(id: &str) -> impl Iterator<Item = (&str, &str)> {
    let separators = id.match_indices(AMBIGUOUS_SEPARATORS).take(4 * LINEAGE_RANKS.max);
    separators.filter_map(|(offset, separator)| {
        let rest = id[offset + 1..].trim_start();
        let starts_name = match separator {
            "_" => !rest.starts_with('_') && strip_rank_prefix(rest) != rest,
            _ => rest.starts_with(char::is_alphabetic),
        };
        starts_name.then(|| (id[..offset].trim_end_matches([' ', '.']), rest))
    })
}

/// Puts `|` after each listed ancestor of `id`, and before each rank prefix.
fn replace_separators(id: &str, listed_ids: &HashSet<&str>) -> String {
    let mut names = Vec::new();
    let mut start = 0;
    for (ancestor, rest) in iter_splits(id) {
        if strip_rank_prefix(rest) != rest || listed_ids.contains(ancestor) {
            names.extend(id.get(start..ancestor.len()));
            start = id.len() - rest.len();
        }
    }
    names.push(&id[start..]);
    names.join("|")
}
