//! Selects the features of a table or a sample: one rank of a profile, excluding unclassified and
//! host reads.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;
use itertools::Itertools;

use super::hierarchy::{Hierarchy, count_levels, infer_rank};
use super::parsed_table::ParsedTable;
use super::profiles::Profiles;
use crate::data::sample::FeatureNaming;
use crate::data::table::{AbundanceTable, sum_by_feature};
use crate::data::taxon::{
    Rank, has_host_ancestor, has_rank, is_path, is_stratum, is_unassigned, strip_taxid,
};
use crate::error::{format_truncated_list, quote_text};
use crate::io::table::build_lineage;
use crate::numeric::sparse::SparseRows;
use crate::{Error, Notice, NoticeCode, Result};

/// How one id of the file maps to a feature.
#[derive(Clone, Copy)]
struct FeatureMapping {
    feature: Option<u32>,
    /// Whether its reads are also counted in the row of an ancestor.
    is_nested: bool,
    /// Whether it has only unclassified or host reads. A root above the selected rank does not.
    is_unassigned: bool,
}

/// What was selected and set aside, in one sample or many.
#[derive(Default)]
pub(crate) struct RankSelection {
    ranks: BTreeSet<Rank>,
    /// Whether nested rows that have no rank were excluded in favour of their totals.
    has_strata: bool,
    unassigned_ids: BTreeSet<String>,
}

impl RankSelection {
    pub fn merge(&mut self, other: &Self) {
        self.ranks.extend(&other.ranks);
        self.has_strata |= other.has_strata;
        self.unassigned_ids.extend(other.unassigned_ids.iter().cloned());
    }

    pub fn build_notices(&self) -> Vec<Notice> {
        let mut notices = Vec::new();
        if !self.ranks.is_empty() {
            let ranks = self.ranks.iter().join(" or ");
            let message = format!("of the profile's ranks, {ranks} is used; see `rank`");
            notices.push(Notice::new(NoticeCode::RankChosen, message));
        }
        if self.has_strata {
            let message = "rows that subdivide another row, such as a pathway's rows per species, \
                           are excluded; the totals are used";
            notices.push(Notice::new(NoticeCode::RankChosen, message));
        }
        if !self.unassigned_ids.is_empty() {
            let ids = format_truncated_list(&self.unassigned_ids);
            let message = format!("unclassified and host reads are not features: {ids}");
            notices.push(
                Notice::new(NoticeCode::UnassignedReads, message).with_items(&self.unassigned_ids),
            );
        }
        notices
    }
}

/// The inputs of a selection, other than the ids.
struct SelectionRules<'a> {
    naming: FeatureNaming,
    /// Empty unless the rows are cumulative.
    hierarchy: Hierarchy,
    requested_rank: Option<Rank>,
    is_known: &'a dyn Fn(&str) -> bool,
    /// Whether the table's other cells show the id at an index to be unassigned.
    is_annotated_unassigned: &'a dyn Fn(usize) -> bool,
    /// Whether to identify a taxon by its name alone, given that name.
    uses_bare_name: &'a dyn Fn(&str) -> bool,
}

/// The mapping from the ids of a profile to features.
struct FeatureSelector<'a> {
    /// Indexed like the ids.
    mappings: Vec<FeatureMapping>,
    feature_ids: Vec<&'a str>,
    selection: RankSelection,
}

impl<'a> FeatureSelector<'a> {
    fn new(ids: &[&'a str], rules: &SelectionRules) -> Result<Self> {
        let SelectionRules { naming, hierarchy, is_known, .. } = rules;
        let to_feature_id = |id: &'a str| {
            let id = naming.to_feature_id(id);
            let name = strip_taxid(id);
            let is_bare = name.len() < id.len() && !is_known(id) && (rules.uses_bare_name)(name);
            if is_bare { name } else { id }
        };
        let is_positional = hierarchy.is_positional(ids);
        let ranks = match *naming == FeatureNaming::TaxonName || !hierarchy.is_empty() {
            true => ids.iter().map(|id| infer_rank(id, is_positional)).collect(),
            false => Vec::new(),
        };
        let rank =
            select_rank(&ranks, rules.requested_rank, |index| is_known(to_feature_id(ids[index])))?;
        let mut selection = RankSelection {
            ranks: rank.into_iter().collect(),
            has_strata: rank.is_none() && !hierarchy.is_empty(),
            ..<_>::default()
        };
        let mut feature_indices: HashMap<&str, u32> = HashMap::default();
        let mut feature_ids = Vec::new();
        let mut mappings = Vec::with_capacity(ids.len());
        for (index, &id) in ids.iter().enumerate() {
            let is_nested = hierarchy.get_parent(index).is_some();
            let has_children = hierarchy.has_children(index);
            let is_unassigned = (is_unassigned(id) || (rules.is_annotated_unassigned)(index))
                && !is_known(to_feature_id(id));
            let is_at_rank = match rank {
                None => !is_nested,
                Some(_) if ranks[index].is_some() || has_rank(id) => ranks[index] == rank,
                Some(_) => !is_nested && !has_children,
            };
            let feature = (is_at_rank && !is_unassigned).then(|| {
                *feature_indices.entry(to_feature_id(id)).or_insert_with(|| {
                    feature_ids.push(to_feature_id(id));
                    feature_ids.len() as u32 - 1
                })
            });
            let is_unassigned = is_unassigned && (!has_children || rank.is_none());
            selection.unassigned_ids.extend(is_unassigned.then(|| to_feature_id(id).into()));
            mappings.push(FeatureMapping { feature, is_nested, is_unassigned });
        }
        Ok(Self { mappings, feature_ids, selection })
    }

    /// Returns a sample's feature abundances, and its unassigned total: reads that are
    /// unclassified, from the host, or classified only above the selected rank.
    fn aggregate_entries(
        &self,
        entries: impl Iterator<Item = (u32, f64)>,
    ) -> (impl Iterator<Item = (u32, f64)>, f64) {
        let mut unassigned = 0.0;
        let mut classified = 0.0;
        let mut feature_entries = Vec::new();
        for (index, value) in entries {
            let mapping = self.mappings[index as usize];
            feature_entries.extend(mapping.feature.map(|feature| (feature, value)));
            match (mapping.is_nested, mapping.is_unassigned) {
                (false, true) => unassigned += value,
                (false, false) => classified += value,
                (true, _) => {}
            }
        }
        let rank_total = feature_entries.iter().fold(0.0, |total, entry| total + entry.1);
        (sum_by_feature(feature_entries), unassigned + (classified - rank_total).max(0.0))
    }
}

/// Reduces `parsed` to its features. If that changes it, returns the table as it was.
pub(super) fn select_table_features(
    parsed: &mut ParsedTable,
    requested_rank: Option<Rank>,
    is_known: &dyn Fn(&str) -> bool,
    notices: &mut Vec<Notice>,
) -> Result<Option<Profiles>> {
    let ids = parsed.table.feature_ids.iter().map(String::as_str).collect_vec();
    let mut hierarchy = Hierarchy::from_ids(&ids);
    let iter_samples = || parsed.table.abundances.rows().map(|row| row.entries());
    if parsed.naming == FeatureNaming::Id && !hierarchy.is_cumulative(&ids, iter_samples()) {
        hierarchy = Hierarchy::default();
    }
    check_positional_ranks(&ids, &hierarchy)?;
    let rules = SelectionRules {
        naming: parsed.naming,
        hierarchy,
        requested_rank,
        is_known,
        is_annotated_unassigned: &|index| {
            has_host_ancestor(&parsed.lineages[index])
                || parsed.unassigned_ids.contains(parsed.naming.to_feature_id(ids[index]))
        },
        uses_bare_name: is_known,
    };
    let selector = FeatureSelector::new(&ids, &rules)?;
    let selection_notices = selector.selection.build_notices();
    if selection_notices.is_empty() && parsed.naming == FeatureNaming::Id {
        return Ok(None);
    }
    notices.extend(selection_notices);
    let mut table = AbundanceTable {
        sample_ids: parsed.table.sample_ids.clone(),
        feature_ids: selector.feature_ids.iter().map(|&id| id.into()).collect(),
        abundances: SparseRows::new(selector.feature_ids.len()),
        unassigned: Vec::new(),
    };
    for (row, prior_unassigned) in parsed.table.abundances.rows().zip(&parsed.table.unassigned) {
        let (entries, unassigned) = selector.aggregate_entries(row.entries());
        table.abundances.push_row(entries);
        table.unassigned.push(prior_unassigned + unassigned);
    }
    let rank = selector.selection.ranks.first().copied();
    // Of the rows that are summed to one feature, the first that has a lineage provides it.
    let mut lineages = vec![String::new(); table.feature_ids.len()];
    for ((mapping, id), lineage) in selector.mappings.iter().zip(&ids).zip(&parsed.lineages) {
        if let Some(feature) = mapping.feature
            && lineages[feature as usize].is_empty()
        {
            let is_lineage_id = rank.is_some() && parsed.naming == FeatureNaming::Id && is_path(id);
            lineages[feature as usize] = if lineage.is_empty() && is_lineage_id {
                build_lineage(id)
            } else {
                lineage.clone()
            };
        }
    }
    parsed.lineages = lineages;
    parsed.provenance.rank = rank;
    let naming = std::mem::take(&mut parsed.naming);
    Ok(Some(Profiles { table: std::mem::replace(&mut parsed.table, table), naming }))
}

/// Positions are ranks only in lineages of the usual length.
fn check_positional_ranks(ids: &[&str], hierarchy: &Hierarchy) -> Result<()> {
    let is_positional = hierarchy.is_positional(ids);
    match ids.iter().find(|id| is_positional && count_levels(id) > Rank::BY_POSITION.len() + 1) {
        None => Ok(()),
        Some(id) => Err(Error::malformed(format!(
            "the rows include the reads of their descendants, and no rank can be selected: the \
             lineage {} has {} levels and no rank prefixes such as `g__`",
            quote_text(id),
            count_levels(id)
        ))),
    }
}

pub(crate) struct SelectedSample<'a> {
    pub abundances: Vec<(&'a str, f64)>,
    pub unassigned: f64,
    pub selection: RankSelection,
}

/// Reduces one sample's positive `abundances` to its features, at the rank with most known taxa.
pub(crate) fn select_sample_features<'a>(
    abundances: &[(&'a str, f64)],
    naming: FeatureNaming,
    is_known: &dyn Fn(&str) -> bool,
) -> SelectedSample<'a> {
    let ids = abundances.iter().map(|entry| entry.0).collect_vec();
    let entries = (0..).zip(abundances.iter().map(|entry| entry.1));
    let mut hierarchy = Hierarchy::from_ids(&ids);
    // A model that has both a row and its ancestor as features was trained on them side by side.
    let is_known_with_ancestor = |(index, id): (usize, &&str)| {
        let parent = hierarchy.get_parent(index);
        parent.is_some_and(|parent| is_known(id) && (is_known(ids[parent]) || is_stratum(id)))
    };
    if naming == FeatureNaming::Id
        && (ids.iter().enumerate().any(is_known_with_ancestor)
            || !hierarchy.is_cumulative(&ids, [entries.clone()].into_iter()))
    {
        hierarchy = Hierarchy::default();
    }
    // A model that was trained without taxids identifies all taxa by name, the unknown ones too.
    let feature_ids = ids.iter().map(|id| naming.to_feature_id(id));
    let mut ids_with_taxids = feature_ids.filter(|id| strip_taxid(id).len() < id.len());
    let has_taxid_features = ids_with_taxids.any(is_known);
    let rules = SelectionRules {
        naming,
        hierarchy,
        requested_rank: None,
        is_known,
        is_annotated_unassigned: &|_| false,
        uses_bare_name: &|name| !has_taxid_features || is_known(name),
    };
    let selector = FeatureSelector::new(&ids, &rules).expect("only a requested rank can be absent");
    let (entries, unassigned) = selector.aggregate_entries(entries);
    let abundances =
        entries.map(|(feature, value)| (selector.feature_ids[feature as usize], value)).collect();
    SelectedSample { abundances, unassigned, selection: selector.selection }
}

/// False if [`select_sample_features`] would retain the unknown `id` unchanged, whatever the
/// sample's other ids are. `known_id` is any one feature id of the model: if that is a lineage, a
/// plain name such as `Bacteria` may be its ancestor.
pub(crate) fn may_be_set_aside(id: &str, known_id: &str) -> bool {
    is_path(id) || has_rank(id) || is_unassigned(id) || id.ends_with(')') || is_path(known_id)
}

/// Returns `requested_rank` if set, otherwise the rank with the most known taxa. Ties go to
/// species, then to the lowest rank.
fn select_rank(
    ranks: &[Option<Rank>],
    requested_rank: Option<Rank>,
    is_known: impl Fn(usize) -> bool,
) -> Result<Option<Rank>> {
    let mut known_counts = BTreeMap::new();
    for (index, rank) in ranks.iter().enumerate().filter_map(|(index, &rank)| Some((index, rank?)))
    {
        *known_counts.entry(rank).or_insert(0) += usize::from(is_known(index));
    }
    match requested_rank {
        _ if known_counts.is_empty() => Ok(None),
        Some(rank) if !known_counts.contains_key(&rank) => {
            let available_ranks = known_counts.keys().join(", ");
            Err(Error::invalid(format!(
                "`rank` is {rank}, but the profile has the ranks {available_ranks}"
            )))
        }
        Some(rank) => Ok(Some(rank)),
        None => {
            let priority =
                |&(rank, known_count): &(Rank, usize)| (known_count, rank == Rank::Species, rank);
            Ok(known_counts.into_iter().max_by_key(priority).map(|(rank, _)| rank))
        }
    }
}
