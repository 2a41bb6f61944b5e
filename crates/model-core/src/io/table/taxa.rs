//! Tables that identify a taxon by a taxid, with its name and rank in other columns.

use std::borrow::Cow;
use std::collections::BTreeMap;

use itertools::Itertools;

use super::raw::RawTable;
use crate::data::sample::FeatureNaming;
use crate::data::taxon::{
    Rank, UNCLASSIFIED_ID, build_taxon_id, is_host_taxid, is_path, is_unassigned, strip_rank_prefix,
};
use crate::io::metadata::is_missing;
use crate::{Error, Result};

/// The id of the row that is added above the ranks of a cumulative table.
const ROOT_ID: &str = "x__root";
/// In a cumulative table, each higher rank has at least this fraction of each lower rank's reads.
/// It is below 1 because some species have no listed taxon at some rank.
const MIN_CUMULATIVE_FRACTION: f64 = 0.8;
/// Totals of percentages that were rounded differ by less than this fraction.
const TOTAL_TOLERANCE: f64 = 0.001;

/// What the id column of a table contains.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum IdKind {
    Opaque,
    Taxid,
    /// A taxon's name, beside a column of taxids.
    TaxonName,
    /// The top rank of a lineage whose lower ranks are in other columns.
    Lineage,
}

/// The cells of one row that describe its taxon.
#[derive(Default)]
pub struct TaxonCells<'a> {
    pub taxid: Cow<'a, str>,
    pub name: Cow<'a, str>,
    /// `None` if the table has no rank column.
    pub rank: Option<Cow<'a, str>>,
}

impl TaxonCells<'_> {
    /// Whether the row with the taxid `id` has unclassified or host reads. A custom database has
    /// taxids of its own, so they decide only if the row has no name and no lineage.
    pub fn is_unassigned(&self, id: &str, has_lineage: bool) -> bool {
        match is_missing(&self.name) {
            true => !has_lineage && (["0", "1"].contains(&id) || is_host_taxid(id)),
            false => is_unassigned(&self.name),
        }
    }

    /// Returns the row's id, with a rank prefix if the table has a rank column.
    pub fn build_row_id(&self, id: String, kind: IdKind) -> String {
        let rank = self.rank.as_deref().map(Rank::from_name);
        let id = match kind {
            IdKind::Opaque | IdKind::Lineage => return id,
            IdKind::Taxid if is_missing(&id) => UNCLASSIFIED_ID.into(),
            IdKind::Taxid => id,
            IdKind::TaxonName => build_taxon_id(rank.flatten(), &id, &self.taxid),
        };
        match rank {
            Some(rank) => Rank::add_prefix(rank, &id),
            None => id,
        }
    }
}

/// Returns the assigned reads of each rank, by the prefixes of the row ids.
fn sum_by_rank(table: &RawTable) -> BTreeMap<Option<Rank>, f64> {
    let is_assigned =
        |id: &str| !is_unassigned(id) && !table.unassigned_ids.contains(strip_rank_prefix(id));
    let mut totals = BTreeMap::new();
    for (id, row) in table.row_ids.iter().zip(table.values.rows()).filter(|row| is_assigned(row.0))
    {
        *totals.entry(Rank::from_id(id)).or_default() += row.values.iter().sum::<f64>();
    }
    totals
}

/// Whether the row ids are single names such as `g__Blautia`, of several ranks that each have all
/// the reads.
pub fn has_equal_rank_totals(table: &RawTable) -> bool {
    let is_ranked_name = |id: &String| !is_path(id) && Rank::from_id(id).is_some();
    if !table.row_ids.iter().all(|id| is_ranked_name(id) || is_unassigned(id)) {
        return false;
    }
    let totals = sum_by_rank(table);
    let mut pairs = totals.values().tuple_windows();
    totals.len() > 1 && pairs.all(|(upper, lower)| (lower / upper - 1.0).abs() < TOTAL_TOLERANCE)
}

/// Prepares a table whose row ids have rank prefixes for rank selection. The rows have no known
/// ancestors, so the totals of the ranks show whether the ranks count the same reads.
pub fn resolve_listed_ranks(table: &mut RawTable, requested_rank: Option<Rank>) -> Result<()> {
    let totals = sum_by_rank(table);
    // Many lineages have no kingdom or strain.
    let is_optional = |rank| totals.len() > 2 && matches!(rank, Rank::Kingdom | Rank::Strain);
    let main_totals = totals.iter().filter_map(|(&rank, &total)| Some((rank?, total)));
    let main_totals = main_totals.filter(|&(rank, _)| !is_optional(rank)).collect_vec();
    let is_cumulative = (main_totals.iter().map(|&(_, total)| total).array_combinations())
        .all(|[upper, lower]| upper >= MIN_CUMULATIVE_FRACTION * lower);
    table.naming = FeatureNaming::TaxonName;
    match main_totals[..] {
        _ if totals.len() <= 1 => {}
        [(top_rank, _), _, ..] if is_cumulative => nest_under_root(table, top_rank),
        _ => {
            if let Some(rank) = requested_rank {
                return Err(Error::invalid(format!(
                    "`rank` is {rank}, but the table has rows of several ranks, each with reads of \
                     its own; sum it to that rank with the tool that wrote it"
                )));
            }
            table.naming = FeatureNaming::Id;
            table.row_ids.iter_mut().for_each(|id| *id = strip_rank_prefix(id).into());
        }
    }
    Ok(())
}

/// Adds a row with the total of `top_rank`, as the ancestor of all classified rows.
fn nest_under_root(table: &mut RawTable, top_rank: Rank) {
    let mut root_values = vec![0.0; table.values.column_count()];
    for (id, row) in table.row_ids.iter_mut().zip(table.values.rows()) {
        if Rank::from_id(id) == Some(top_rank) {
            row.entries().for_each(|(sample, value)| root_values[sample as usize] += value);
        }
        if !["0", UNCLASSIFIED_ID].contains(&strip_rank_prefix(id)) {
            *id = format!("{ROOT_ID}|{id}");
        }
    }
    table.row_ids.push(ROOT_ID.into());
    table.values.push_row((0..).zip(root_values));
}
