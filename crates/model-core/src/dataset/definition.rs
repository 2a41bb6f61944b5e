//! The data set type, its invariants, and the selection of samples.

use foldhash::HashSet;
use itertools::Itertools;

use super::profiles::Profiles;
use super::provenance::Provenance;
use crate::data::metadata::Metadata;
use crate::data::sample::Sample;
use crate::data::table::AbundanceTable;
use crate::data::tree::Tree;
use crate::error::{ensure_in_range, quote_text};
use crate::{Error, Notice, NoticeCode, Result};

#[derive(Clone, Debug, PartialEq)]
pub struct Dataset {
    /// Has at least one sample, and every sample has a non-zero total abundance.
    pub table: AbundanceTable,
    /// The table as uploaded, if `table` omits some of its ranks or rows. It has the same samples.
    pub profiles: Option<Profiles>,
    /// Rooted, then pruned: each tip is one feature, though a feature may have no tip.
    pub tree: Option<Tree>,
    /// In the order of the table's samples.
    pub metadata: Option<Metadata>,
    /// For each feature, its taxa from the highest rank down, separated by `;`. Empty if it has
    /// none.
    pub lineages: Option<Vec<String>>,
    pub provenance: Provenance,
}

impl Dataset {
    pub fn sample_count(&self) -> usize {
        self.table.sample_ids.len()
    }

    /// Returns a sample as it was uploaded, with all of its ranks.
    pub fn get_uploaded_sample(&self, row: usize) -> Sample<'_> {
        match &self.profiles {
            Some(profiles) => profiles.get_sample(self.metadata.as_ref(), row),
            None => Sample::from_table(&self.table, self.metadata.as_ref(), row),
        }
    }

    /// Returns the samples at the distinct indices `rows`, in that order. The features, the tree
    /// and the type of each metadata column are unchanged.
    pub fn select_samples(&self, rows: &[usize]) -> Result<Self> {
        let Some(&max_row) = rows.iter().max() else {
            return Err(Error::invalid("the selection has no samples"));
        };
        ensure_in_range("rows", max_row, 0..=self.sample_count() - 1)?;
        if let Some(&row) = rows.iter().duplicates().next() {
            let id = quote_text(&self.table.sample_ids[row]);
            return Err(Error::invalid(format!("the sample {id} is selected twice")));
        }
        let table = self.table.select_samples(rows);
        let selected_ids: HashSet<&String> = table.sample_ids.iter().collect();
        let mut provenance = self.provenance.clone();
        provenance.metadata.unmatched_sample_ids.retain(|id| selected_ids.contains(id));
        Ok(Self {
            table,
            profiles: self.profiles.as_ref().map(|profiles| profiles.select_samples(rows)),
            tree: self.tree.clone(),
            metadata: self.metadata.as_ref().map(|metadata| metadata.select_samples(rows)),
            lineages: self.lineages.clone(),
            provenance,
        })
    }

    /// Drops samples whose total abundance is zero, since their composition is undefined.
    pub(super) fn drop_empty_samples(self) -> Result<Self> {
        let table = &self.table;
        let (retained_rows, empty_rows): (Vec<usize>, Vec<usize>) =
            (0..self.sample_count()).partition(|&row| !table.abundances.row(row).values.is_empty());
        if retained_rows.is_empty() {
            return Err(Error::malformed(
                match table.unassigned.iter().any(|&reads| reads > 0.0) {
                    true => {
                        "nothing in the table is classified: all reads are unclassified or host"
                    }
                    false => "the table is empty: no sample has any abundance",
                },
            ));
        }
        if empty_rows.is_empty() {
            return Ok(self);
        }
        let dropped_ids = empty_rows.iter().map(|&row| table.sample_ids[row].clone());
        let description = "samples with no abundance, excluded";
        let notice =
            Notice::from_items(NoticeCode::EmptySamplesDropped, description, dropped_ids.clone());
        let mut dataset = self.select_samples(&retained_rows)?;
        dataset.provenance.notices.extend(notice);
        dataset.provenance.table.dropped_sample_ids.extend(dropped_ids);
        Ok(dataset)
    }

    /// Checks the invariants that the fields document.
    pub(crate) fn validate(&self) -> Result<()> {
        self.validate_parts()?;
        let has_empty_sample = self.table.abundances.rows().any(|row| row.values.is_empty());
        match self.sample_count() == 0 || has_empty_sample {
            true => {
                Err(Error::malformed("the table has no samples, or a sample with no abundance"))
            }
            false => Ok(()),
        }
    }

    /// Checks that each part is valid and consistent with the table, whose samples may be empty.
    pub(super) fn validate_parts(&self) -> Result<()> {
        let Self { table, profiles, tree, metadata, lineages, provenance } = self;
        let ensure = |is_valid: bool, cause: &str| match is_valid {
            true => Ok(()),
            false => Err(Error::mismatch(cause)),
        };
        table.validate()?;
        if let Some(profiles) = profiles {
            profiles.table.validate()?;
            ensure(
                profiles.table.sample_ids == table.sample_ids,
                "the profiles and the table have different samples",
            )?;
        }
        if let Some(tree) = tree {
            let mut feature_ids: HashSet<&str> =
                table.feature_ids.iter().map(String::as_str).collect();
            ensure(
                tree.is_in_preorder() && tree.tip_labels().all(|label| feature_ids.remove(label)),
                "the tree is not in preorder, or its tips are not distinct features of the table",
            )?;
        }
        let unmatched_ids = &provenance.metadata.unmatched_sample_ids;
        ensure(
            metadata.as_ref().is_none_or(|metadata| metadata.is_aligned_to(&table.sample_ids))
                && unmatched_ids.len() <= self.sample_count()
                && unmatched_ids.iter().all_unique(),
            "the metadata does not have one row for each sample of the table, in the same order",
        )?;
        ensure(
            lineages.as_ref().is_none_or(|lineages| lineages.len() == table.feature_ids.len()),
            "the number of lineages differs from the number of features",
        )
    }
}
