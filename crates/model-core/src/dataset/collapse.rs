//! Sums the features of a data set to a taxonomic rank.

use foldhash::HashMap;
use itertools::Itertools;

use super::definition::Dataset;
use super::parsed_table::ParsedTable;
use super::profiles::Profiles;
use super::ranks::select_table_features;
use crate::data::table::{AbundanceTable, sum_by_feature};
use crate::data::taxon::{Rank, has_rank};
use crate::error::quote_text;
use crate::io::options::UploadOptions;
use crate::io::table::build_lineage;
use crate::numeric::sparse::SparseRows;
use crate::{Error, Notice, NoticeCode, Result};

impl Dataset {
    /// Returns a data set with one feature per taxon of `rank`, and a tree built from their
    /// lineages. Reads that are not classified to `rank` become unassigned, so each sample's total
    /// is preserved; a sample with no other reads is dropped.
    pub fn collapse_to_rank(&self, rank: Rank) -> Result<Self> {
        // A multi-rank profile also counts the reads that are classified to `rank` but not below.
        let profiles = self.profiles.as_ref().filter(|_| self.provenance.table.rank.is_some());
        let (table, lineages) = match (profiles, &self.lineages) {
            (Some(profiles), _) => select_profile_rank(profiles, rank)?,
            (None, Some(lineages)) => sum_by_lineage(&self.table, lineages, rank)?,
            (None, None) => return Err(build_no_lineage_error(rank)),
        };
        let mut provenance = self.provenance.clone();
        provenance.table.rank = Some(rank);
        provenance.notices.retain(|notice| {
            !matches!(notice.code, NoticeCode::RankChosen | NoticeCode::FeaturesOffTree)
        });
        let collapsed = Self {
            table,
            profiles: profiles.cloned(),
            tree: None,
            metadata: self.metadata.clone(),
            lineages: Some(lineages),
            provenance,
        };
        let mut collapsed = collapsed.drop_empty_samples()?;
        collapsed.set_tree_from_lineages(&UploadOptions::default())?;
        Ok(collapsed)
    }

    /// Applies the `rank` of an upload whose table is not a multi-rank profile.
    pub(super) fn apply_requested_rank(mut self, requested_rank: Option<Rank>) -> Result<Self> {
        let Some(rank) = requested_rank.filter(|_| self.provenance.table.rank.is_none()) else {
            return Ok(self);
        };
        if has_only_rank(&self.table, rank) {
            self.provenance.table.rank = Some(rank);
            return Ok(self);
        }
        let mut collapsed = self.collapse_to_rank(rank)?;
        let has_uploaded_tree = self.tree.is_some() && !self.provenance.tree.is_from_taxonomy();
        let remark = if has_uploaded_tree { ", so the uploaded tree is not used" } else { "" };
        let message = format!("the features were summed to {rank} by their lineages{remark}");
        collapsed.provenance.notices.push(Notice::new(NoticeCode::RankChosen, message));
        Ok(collapsed)
    }
}

impl ParsedTable {
    /// Applies the `rank` of a prediction request whose table is not a multi-rank profile.
    pub(super) fn apply_requested_rank(&mut self, rank: Rank) -> Result<()> {
        if self.provenance.rank.is_some() || has_only_rank(&self.table, rank) {
            return Ok(());
        }
        if self.lineages.iter().all(String::is_empty) {
            return Err(build_no_lineage_error(rank));
        }
        (self.table, self.lineages) = sum_by_lineage(&self.table, &self.lineages, rank)?;
        Ok(())
    }
}

fn has_only_rank(table: &AbundanceTable, rank: Rank) -> bool {
    table.feature_ids.iter().all(|id| Rank::from_id(id) == Some(rank))
}

fn build_no_lineage_error(rank: Rank) -> Error {
    Error::invalid(format!(
        "`rank` is {rank}, but the table has no lineages; omit `rank`, or upload it with `taxonomy`"
    ))
}

/// Returns the table of the profiles' rows of `rank`, and its lineages.
fn select_profile_rank(profiles: &Profiles, rank: Rank) -> Result<(AbundanceTable, Vec<String>)> {
    let to_lineage = |id: &String| if has_rank(id) { build_lineage(id) } else { String::new() };
    let mut parsed = ParsedTable {
        table: profiles.table.clone(),
        naming: profiles.naming,
        lineages: profiles.table.feature_ids.iter().map(to_lineage).collect(),
        unassigned_ids: <_>::default(),
        metadata: None,
        provenance: <_>::default(),
    };
    select_table_features(&mut parsed, Some(rank), &|_| false, &mut Vec::new())?;
    Ok((parsed.table, parsed.lineages))
}

/// Returns the table of the taxa of `rank`, and its lineages. A taxon is identified by its whole
/// lineage, because names such as `uncultured` recur.
fn sum_by_lineage(
    table: &AbundanceTable,
    lineages: &[String],
    rank: Rank,
) -> Result<(AbundanceTable, Vec<String>)> {
    let mut taxon_indices = HashMap::default();
    let mut taxa: Vec<String> = Vec::new();
    let mut taxon_by_feature = Vec::new();
    for lineage in lineages {
        taxon_by_feature.push(truncate_lineage(lineage, rank)?.map(|taxon| {
            *taxon_indices.entry(taxon).or_insert_with_key(|taxon| {
                taxa.push(taxon.clone());
                taxa.len() as u32 - 1
            })
        }));
    }
    if taxa.is_empty() {
        return Err(Error::invalid(format!("`rank` is {rank}, but no lineage has that rank")));
    }
    // Retain the table's separator, so that the new ids match those of its multi-rank profiles.
    let separator = if table.feature_ids.iter().any(|id| id.contains('|')) { "|" } else { ";" };
    let mut collapsed = AbundanceTable {
        sample_ids: table.sample_ids.clone(),
        feature_ids: taxa.iter().map(|taxon| taxon.replace(';', separator)).collect(),
        abundances: SparseRows::new(taxa.len()),
        unassigned: table.unassigned.clone(),
    };
    for (row, unassigned) in table.abundances.rows().zip(&mut collapsed.unassigned) {
        let mut entries = Vec::new();
        for (feature, value) in row.entries() {
            match taxon_by_feature[feature as usize] {
                Some(taxon) => entries.push((taxon, value)),
                None => *unassigned += value,
            }
        }
        collapsed.abundances.push_row(sum_by_feature(entries));
    }
    Ok((collapsed, taxa))
}

/// Returns `lineage` down to its taxon of `rank`, if it has one.
fn truncate_lineage(lineage: &str, rank: Rank) -> Result<Option<String>> {
    let names = lineage.split_terminator(';').collect_vec();
    let index = if names.iter().any(|name| has_rank(name)) {
        names.iter().position(|name| Rank::from_id(name) == Some(rank))
    } else if names.len() <= Rank::BY_POSITION.len() {
        Rank::BY_POSITION[..names.len()].iter().position(|&other| other == rank.max(Rank::Kingdom))
    } else {
        return Err(Error::invalid(format!(
            "`rank` is {rank}, but the lineage {} has {} levels and no rank prefixes such as `g__`",
            quote_text(lineage),
            names.len()
        )));
    };
    Ok(index.map(|index| names[..=index].join(";")))
}
