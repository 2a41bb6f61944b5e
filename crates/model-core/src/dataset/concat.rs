//! Concatenates data sets that have different samples.

use foldhash::{HashMap, HashSet};
use itertools::Itertools;

use super::definition::Dataset;
use super::merger::{TableMerger, join_distinct};
use super::profiles::Profiles;
use super::provenance::{MetadataProvenance, Provenance, TableProvenance, TreeProvenance};
use crate::data::metadata::{Column, Metadata};
use crate::data::tree::Tree;
use crate::io::limits::{METADATA_CELLS, METADATA_COLUMNS};
use crate::io::metadata::merge_spellings;
use crate::io::options::UploadOptions;
use crate::{Error, Result};

impl Dataset {
    /// Returns all samples of `sources`, over the union of their features and metadata columns.
    ///
    /// Fails if a sample id is repeated, if the sources have different ranks or different lineages
    /// for a feature, or if they have trees but no common one. A common tree is a source's tree
    /// that covers every other source, or is rebuilt if all trees were built from taxonomy.
    pub fn concat(sources: &[&Self]) -> Result<Self> {
        if sources.is_empty() {
            return Err(Error::invalid("there are no data sets to concatenate"));
        }
        let ranks = sources.iter().filter_map(|source| source.provenance.table.rank);
        if let Some((rank, other_rank)) = ranks.dedup().next_tuple() {
            let cause = format!("the data sets have different ranks: {rank} and {other_rank}");
            return Err(Error::mismatch(cause));
        }
        let mut merger = TableMerger::default();
        for (number, source) in (1..).zip(sources) {
            let add_context =
                |e: Error| Error { cause: format!("data set {number}: {}", e.cause), ..e };
            let lineages = source.lineages.as_deref().unwrap_or_default();
            merger.add_table(&source.table, lineages).map_err(add_context)?;
            if let Some(conflict) = merger.lineage_conflict.take() {
                return Err(add_context(conflict));
            }
        }
        let (table, lineages) = merger.finish();
        let mut provenance = concat_provenance(sources);
        let mut dataset = Self {
            profiles: concat_profiles(sources)?,
            tree: None,
            metadata: concat_metadata(sources, &table.sample_ids, &mut provenance)?,
            lineages: sources.iter().any(|source| source.lineages.is_some()).then_some(lineages),
            table,
            provenance,
        };
        dataset.set_common_tree(sources)?;
        Ok(dataset)
    }

    fn set_common_tree(&mut self, sources: &[&Self]) -> Result<()> {
        let mut causes = Vec::new();
        for (number, candidate) in (1..).zip(sources) {
            let Some(tree) = &candidate.tree else { continue };
            let tree_provenance = &candidate.provenance.tree;
            let conflict = (1..).zip(sources).find_map(|(other_number, other)| {
                let conflict = find_tree_conflict(tree, tree_provenance, other)?;
                Some(format!("the tree of data set {number} {conflict} data set {other_number}"))
            });
            let Some(cause) = conflict else {
                self.tree = Some(tree.clone());
                self.provenance.tree = tree_provenance.clone();
                return Ok(());
            };
            causes.push(cause);
        }
        if causes.is_empty() {
            Ok(())
        } else if sources.iter().all(|source| source.provenance.tree.is_from_taxonomy()) {
            self.set_tree_from_lineages(&UploadOptions::default())
        } else {
            Err(Error::mismatch(format!(
                "the data sets have no common tree: {}; upload their tables together with one tree",
                causes.iter().take(2).join(", and ")
            )))
        }
    }
}

/// Returns why `tree` cannot replace the tree of `other`, as a phrase that precedes its name.
fn find_tree_conflict(
    tree: &Tree,
    provenance: &TreeProvenance,
    other: &Dataset,
) -> Option<&'static str> {
    let tip_labels: HashSet<&str> = tree.tip_labels().collect();
    let has_tip = |label: &str| tip_labels.contains(label);
    // A phylogeny supersedes a tree that was built from taxonomy.
    let is_superseded = other.provenance.tree.is_from_taxonomy() && !provenance.is_from_taxonomy();
    match other.tree.as_ref().filter(|_| !is_superseded) {
        None if other.table.feature_ids.iter().all(|id| has_tip(id)) => None,
        None => Some("lacks features of"),
        Some(other_tree) if !other_tree.tip_labels().all(has_tip) => Some("lacks tips of"),
        Some(other_tree) if !tree.covers(other_tree) => {
            Some("differs in topology, root or branch lengths from the tree of")
        }
        Some(_) => None,
    }
}

/// `None` unless all sources have profiles with the same naming, which can be read alike.
fn concat_profiles(sources: &[&Dataset]) -> Result<Option<Profiles>> {
    let profiles = || sources.iter().map(|source| source.profiles.as_ref());
    let namings = profiles().map(|profiles| profiles.map(|profiles| profiles.naming));
    let Ok(Some(naming)) = namings.dedup().exactly_one() else { return Ok(None) };
    let mut merger = TableMerger::default();
    profiles().flatten().try_for_each(|profiles| merger.add_table(&profiles.table, &[]))?;
    let (table, _) = merger.finish();
    Ok(Some(Profiles { table, naming }))
}

/// A column is missing in the samples of a source that lacks it. It is numeric if it is numeric in
/// every source in which it has a value.
fn concat_metadata(
    sources: &[&Dataset],
    sample_ids: &[String],
    provenance: &mut Provenance,
) -> Result<Option<Metadata>> {
    if sources.iter().all(|source| source.metadata.is_none()) {
        return Ok(None);
    }
    let mut names = Vec::new();
    // For each name: the columns, each with the index of its first sample in the result.
    let mut segments_by_name: HashMap<&str, Vec<(usize, &Column)>> = HashMap::default();
    let mut offset = 0;
    for source in sources {
        for column in source.metadata.iter().flat_map(|metadata| &metadata.columns) {
            names.push(column.name.as_str());
            segments_by_name.entry(&column.name).or_default().push((offset, column));
        }
        offset += source.sample_count();
    }
    METADATA_COLUMNS.check(segments_by_name.len())?;
    METADATA_CELLS.check(segments_by_name.len() * sample_ids.len())?;
    let mut columns = Vec::new();
    for name in names.into_iter().unique() {
        let mut cells = vec![None; sample_ids.len()];
        let mut numbers = vec![None; sample_ids.len()];
        let mut has_numbers = false;
        let mut has_labels = false;
        for &(offset, segment) in &segments_by_name[name] {
            let range = offset..offset + segment.cells.len();
            cells[range.clone()].clone_from_slice(&segment.cells);
            if let Some(segment_numbers) = &segment.numbers {
                numbers[range].copy_from_slice(segment_numbers);
                has_numbers = true;
            } else {
                has_labels |= segment.cells.iter().any(Option::is_some);
            }
        }
        let numbers = (has_numbers && !has_labels).then_some(numbers);
        let mut column = Column { name: name.into(), cells, numbers };
        if has_labels {
            provenance.notices.extend(merge_spellings(&mut column, provenance.metadata.label_case));
        }
        columns.push(column);
    }
    Ok(Some(Metadata { sample_ids: sample_ids.to_vec(), columns }))
}

/// `sources` must not be empty. An option is retained only if it is the same in all of them.
fn concat_provenance(sources: &[&Dataset]) -> Provenance {
    let provenances = || sources.iter().map(|source| &source.provenance);
    let tables = || provenances().map(|provenance| &provenance.table);
    let with_metadata = || sources.iter().filter(|source| source.metadata.is_some());
    let metadata = || with_metadata().map(|source| &source.provenance.metadata);
    let with_lineages = sources.iter().filter(|source| source.lineages.is_some());
    let unmatched_sample_ids = sources.iter().flat_map(|source| match source.metadata {
        Some(_) => &source.provenance.metadata.unmatched_sample_ids,
        None => &source.table.sample_ids,
    });
    let notices = provenances().flat_map(|provenance| &provenance.notices);
    let input_hashes = (1..).zip(provenances()).flat_map(|(number, provenance)| {
        let hashes = provenance.input_hashes.iter();
        hashes.map(move |(part, hash)| (format!("dataset_{number}.{part}"), hash.clone()))
    });
    Provenance {
        table: TableProvenance {
            format: join_distinct(tables().map(|table| &table.format)),
            orientation: sources[0].provenance.table.orientation,
            rank: tables().map(|table| table.rank).all_equal_value().ok().flatten(),
            dropped_sample_ids: tables()
                .flat_map(|table| &table.dropped_sample_ids)
                .unique()
                .cloned()
                .collect(),
        },
        tree: TreeProvenance::default(),
        metadata: MetadataProvenance {
            format: join_distinct(metadata().map(|metadata| &metadata.format)),
            id_column: join_distinct(metadata().map(|metadata| &metadata.id_column)),
            unmatched_sample_ids: unmatched_sample_ids.cloned().collect(),
            unmatched_row_count: metadata().map(|metadata| metadata.unmatched_row_count).sum(),
            label_case: metadata()
                .map(|metadata| metadata.label_case)
                .all_equal_value()
                .ok()
                .flatten(),
        },
        taxonomy_format: join_distinct(
            with_lineages.map(|source| &source.provenance.taxonomy_format),
        ),
        notices: notices.unique_by(|&notice| &notice.message).cloned().collect(),
        input_hashes: input_hashes.collect(),
    }
}
