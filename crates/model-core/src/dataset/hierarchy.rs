//! Finds the rows of a table whose reads are also counted in the row of an ancestor.

use foldhash::HashMap;
use itertools::Itertools;

use crate::data::taxon::{
    LINEAGE_SEPARATORS, Rank, get_last_taxon, has_rank, is_named, is_path, is_stratum,
    is_unassigned, trim_lineage,
};
use crate::io::limits::LINEAGE_RANKS;

/// The relative error of a sum of values that were rounded to three significant digits.
const RELATIVE_TOLERANCE: f64 = 0.01;
/// The error, as a fraction of the sample, of percentages that were rounded to two decimals.
const ABSOLUTE_TOLERANCE: f64 = 1e-4;
/// The fraction of parents that may be below their children's sum in a cumulative table. It allows
/// for edited tables; where rows have reads of their own, most parents are below it.
const MAX_DEFICIENT_FRACTION: f64 = 0.1;
/// The fraction of a cumulative table's reads whose top-level ancestor may be absent, as after a
/// prevalence filter.
const MAX_ORPHAN_FRACTION: f64 = 0.05;

/// How the values of parents relate to those of their children, from the weakest evidence.
#[derive(PartialEq, PartialOrd)]
pub(super) enum Nesting {
    Absent,
    /// Parents hold at least the sum of their children.
    Bounded,
    /// Moreover, parents that equal that sum hold most reads.
    Exact,
}

/// The ancestor relation between the ids of a table. The default has no relations.
#[derive(Default)]
pub(super) struct Hierarchy {
    /// For each id, the index of its nearest listed ancestor. Empty if no id has one.
    parents: Vec<Option<usize>>,
    has_children: Vec<bool>,
}

impl Hierarchy {
    pub fn from_ids(ids: &[&str]) -> Self {
        if !ids.iter().any(|id| is_path(id)) {
            return Self::default();
        }
        let indices: HashMap<&str, usize> =
            ids.iter().map(|id| trim_lineage(id)).zip(0..).collect();
        let find_parent = |id: &&str| {
            let ends = trim_lineage(id).rmatch_indices(LINEAGE_SEPARATORS).take(LINEAGE_RANKS.max);
            ends.into_iter().find_map(|(end, _)| indices.get(&id[..end]).copied())
        };
        let parents = ids.iter().map(find_parent).collect_vec();
        let mut has_children = vec![false; ids.len()];
        parents.iter().flatten().for_each(|&parent| has_children[parent] = true);
        if has_children.contains(&true) { Self { parents, has_children } } else { Self::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.parents.is_empty()
    }

    pub fn get_parent(&self, index: usize) -> Option<usize> {
        *self.parents.get(index)?
    }

    pub fn has_children(&self, index: usize) -> bool {
        self.has_children.get(index) == Some(&true)
    }

    /// Whether each parent includes the reads of its children, as in MetaPhlAn's profiles. In
    /// MGnify's and QIIME's tables, a shorter lineage has only reads of its own.
    pub fn is_cumulative(
        &self,
        ids: &[&str],
        samples: impl Iterator<Item = impl Iterator<Item = (u32, f64)> + Clone>,
    ) -> bool {
        // A pathway's value is not the sum of its strata, but it is computed from the same reads.
        if self.is_empty() || ids.iter().any(|id| is_stratum(id)) {
            return !self.is_empty();
        }
        // Tables that are collapsed to one rank pad shorter lineages, as in `Bacteria;;`.
        let is_padded = ids.iter().map(|id| id.matches(LINEAGE_SEPARATORS).count()).all_equal();
        self.classify_nesting(ids, samples)
            >= if is_padded { Nesting::Exact } else { Nesting::Bounded }
    }

    pub fn classify_nesting(
        &self,
        ids: &[&str],
        samples: impl Iterator<Item = impl Iterator<Item = (u32, f64)> + Clone>,
    ) -> Nesting {
        if self.is_empty() {
            return Nesting::Absent;
        }
        let is_orphan = self.flag_orphans(ids);
        let mut parent_count = 0.0;
        let mut deficient_count = 0.0;
        let mut total_reads = 0.0;
        let mut orphan_reads = 0.0;
        let mut exactly_summed_reads = 0.0;
        let mut values = vec![0.0; ids.len()];
        let mut child_sums = vec![0.0; ids.len()];
        for entries in samples {
            let entries = entries.map(|(index, value)| (index as usize, value));
            let mut sample_reads = 0.0;
            for (index, value) in entries.clone() {
                values[index] = value;
                match self.parents[index] {
                    Some(parent) => child_sums[parent] += value,
                    None => sample_reads += value,
                }
                orphan_reads += if is_orphan[index] { value } else { 0.0 };
            }
            total_reads += sample_reads;
            for parent in entries.clone().filter_map(|(index, _)| self.parents[index]) {
                let child_sum = std::mem::take(&mut child_sums[parent]);
                let excess = child_sum - values[parent];
                let tolerance = RELATIVE_TOLERANCE * values[parent];
                parent_count += f64::from(child_sum > 0.0);
                deficient_count +=
                    f64::from(excess > tolerance + ABSOLUTE_TOLERANCE * sample_reads);
                exactly_summed_reads += if excess.abs() <= tolerance { child_sum } else { 0.0 };
            }
            entries.for_each(|(index, _)| values[index] = 0.0);
        }
        // A few parents may exceed their children by chance. So the table must also list the top
        // of its hierarchy, or have parents that equal their children's sum.
        if deficient_count > MAX_DEFICIENT_FRACTION * parent_count {
            Nesting::Absent
        } else if 2.0 * exactly_summed_reads >= total_reads {
            Nesting::Exact
        } else if orphan_reads <= MAX_ORPHAN_FRACTION * total_reads {
            Nesting::Bounded
        } else {
            Nesting::Absent
        }
    }

    /// For each id, whether it has no listed ancestor although a parent is listed above its level.
    fn flag_orphans(&self, ids: &[&str]) -> Vec<bool> {
        let parent_indices = self.has_children.iter().positions(|&has_children| has_children);
        let top_depth = parent_indices.map(|index| count_levels(ids[index])).min().unwrap_or(0);
        let is_orphan = |(id, parent): (&&str, &Option<usize>)| {
            parent.is_none() && count_levels(id) > top_depth && !is_unassigned(id)
        };
        ids.iter().zip(&self.parents).map(is_orphan).collect()
    }

    /// Whether the nested ids have no rank prefixes, so that a name's position is its rank.
    pub fn is_positional(&self, ids: &[&str]) -> bool {
        let nested_ids = ids.iter().zip(&self.parents).filter(|(_, parent)| parent.is_some());
        let names = nested_ids.map(|(id, _)| get_last_taxon(id)).filter(|name| is_named(name));
        let has_prefix = |name: &str| has_rank(name) || parse_rank_prefix(name).is_some();
        names.map(|name| if has_prefix(name) { -1 } else { 1 }).sum::<i64>() > 0
    }
}

/// Returns the number of names in `id`, excluding a leading `Root`.
pub(super) fn count_levels(id: &str) -> usize {
    let names = trim_lineage(id).split(LINEAGE_SEPARATORS);
    names.skip_while(|name| name.eq_ignore_ascii_case("root")).count()
}

/// Returns the rank of a row of a multi-rank profile, if it is one of the main ranks.
pub(super) fn infer_rank(id: &str, is_positional: bool) -> Option<Rank> {
    if is_positional {
        let ranks = Rank::BY_POSITION.into_iter().chain([Rank::Strain]);
        return ranks.zip(1..).find(|entry| entry.1 == count_levels(id)).map(|entry| entry.0);
    }
    parse_rank_prefix(get_last_taxon(id)).filter(|_| !is_stratum(id))
}

/// Also accepts the single underscore of `g_Blautia`, which outside a hierarchy is no prefix.
fn parse_rank_prefix(name: &str) -> Option<Rank> {
    let (prefix, _) = name.split_once('_')?;
    let is_letter = prefix.len() <= 2 && prefix.starts_with(char::is_lowercase);
    Rank::from_name(prefix).filter(|_| is_letter)
}
