//! Checks the parts of an upload for consistency, and assembles the data set.

use super::definition::Dataset;
use super::file::{File, tag_error_part};
use super::orientation::IdMatchers;
use super::outcome::{build_case_warning, find_case_variants};
use super::parsed_table::ParsedTable;
use super::provenance::{MetadataProvenance, Provenance};
use super::reference_tree::ReferenceTree;
use super::renamed_features::restore_feature_ids;
use super::sample_variables::{check_no_class_codes, check_no_metadata_features};
use super::sequence_lengths::build_length_warning;
use super::tip_matcher::TipMatcher;
use super::{phylogeny, ranks};
use crate::data::taxon::has_host_ancestor;
use crate::error::ensure_in_range;
use crate::io::metadata::{JoinedMetadata, RawMetadata};
use crate::io::options::UploadOptions;
use crate::{Error, ErrorKind, Notice, NoticeCode, Result, io};

/// The inputs other than the table. They are read first, because their ids determine how the table
/// is parsed.
pub struct AuxiliaryInputs<'a> {
    pub tree: Option<ReferenceTree>,
    pub metadata: Option<RawMetadata>,
    pub taxonomy: Option<&'a File>,
    pub options: &'a UploadOptions,
    pub notices: Vec<Notice>,
}

impl AuxiliaryInputs<'_> {
    pub fn assemble_dataset(
        self,
        read_table: impl FnOnce(&IdMatchers, &mut Vec<Notice>) -> Result<ParsedTable>,
    ) -> Result<Dataset> {
        let Self { tree, metadata, taxonomy, options, mut notices } = self;
        ensure_in_range("max_off_tree_share", options.max_off_tree_share, 0.0..=1.0)?;
        let tip_matcher = tree.as_ref().map(|reference| TipMatcher::new(&reference.tree));
        let ids = metadata.as_ref().map(|metadata| metadata.collect_candidate_ids(options));
        let ids = ids.transpose().map_err(tag_error_part("metadata"))?;
        let matchers = IdMatchers {
            is_feature: &|id| {
                tip_matcher.as_ref().is_some_and(|tip_matcher| tip_matcher.has_match(id))
            },
            is_sample: &|id| ids.as_ref().is_some_and(|ids| ids.contains(id)),
        };
        let mut parsed = read_table(&matchers, &mut notices).map_err(tag_error_part("table"))?;
        if let Some(reference) = &tree {
            let ids = &mut parsed.table.feature_ids;
            let tips = reference.tree.tip_labels();
            notices.extend(restore_feature_ids(
                ids,
                &mut parsed.lineages,
                tips,
                matchers.is_feature,
            ));
        }
        let select_features = |parsed: &mut ParsedTable, notices: &mut Vec<Notice>| {
            ranks::select_table_features(parsed, options.rank, matchers.is_feature, notices)
                .map_err(tag_error_part("table"))
        };
        let mut profiles = select_features(&mut parsed, &mut notices)?;
        let mut taxonomy_format = "table";
        if let Some(file) = taxonomy {
            let sheet = options.taxonomy_sheet.as_deref();
            let ids = &parsed.table.feature_ids;
            (taxonomy_format, parsed.lineages) =
                io::taxonomy::read_taxonomy(&file.bytes, sheet, ids, &mut notices)
                    .map_err(tag_error_part("taxonomy"))?;
            // The taxonomy is keyed by feature id, so it shows host reads only after a selection.
            if parsed.provenance.rank.is_none()
                && parsed.lineages.iter().any(|lineage| has_host_ancestor(lineage))
            {
                profiles = profiles.or(select_features(&mut parsed, &mut notices)?);
            }
        }
        let dataset = Dataset {
            table: parsed.table,
            profiles,
            tree: None,
            metadata: None,
            lineages: None,
            provenance: Provenance { table: parsed.provenance, notices, ..<_>::default() },
        };
        let mut dataset = dataset.drop_empty_samples().map_err(tag_error_part("table"))?;
        let table = &dataset.table;
        let provenance = &mut dataset.provenance;
        let has_known_feature = table.feature_ids.iter().any(|id| (matchers.is_feature)(id));
        let aliases = tip_matcher
            .map(|tip_matcher| tip_matcher.build_aliases(&table.feature_ids))
            .unwrap_or_default();

        let notices = &mut provenance.notices;
        if parsed.lineages.iter().any(|lineage| !lineage.is_empty()) {
            dataset.lineages = Some(parsed.lineages);
            provenance.taxonomy_format = taxonomy_format.into();
        }

        if let Some(reference) = tree {
            provenance.input_hashes.insert("tree".into(), reference.hash.clone());
            let (tree, tree_provenance) =
                phylogeny::root_and_prune(reference, &aliases, table, options, notices)
                    .map_err(|error| attribute_tree_error(error, has_known_feature, notices))?;
            dataset.tree = Some(tree);
            provenance.tree = tree_provenance;
        } else {
            dataset.set_tree_from_lineages(options).map_err(tag_error_part("tree"))?;
        }

        if let Some(raw) = metadata.or(parsed.metadata) {
            join_metadata(&mut dataset, &raw, options).map_err(tag_error_part("metadata"))?;
        }
        if let Some(metadata) = &dataset.metadata {
            check_no_metadata_features(&dataset.table, metadata)?;
            check_no_class_codes(&dataset.table, metadata)?;
        }
        let mut dataset =
            dataset.apply_requested_rank(options.rank).map_err(tag_error_part("table"))?;
        dataset.provenance.notices.extend(build_length_warning(&dataset.table));
        Ok(dataset)
    }
}

/// A table with text columns and no feature on the tree is more likely metadata than a table for
/// another tree.
fn attribute_tree_error(error: Error, has_known_feature: bool, notices: &[Notice]) -> Error {
    let has_text_columns = notices.iter().any(|notice| notice.code == NoticeCode::ColumnsIgnored);
    if error.kind != ErrorKind::Mismatch || has_known_feature || !has_text_columns {
        return error.in_part("tree");
    }
    let cause = format!(
        "the table has columns that are not abundances, and no id on the tree: either it is sample \
         metadata, to be sent as `metadata`, or the tree is for other features. {}",
        error.cause
    );
    Error::mismatch(cause).in_part("table")
}

fn join_metadata(dataset: &mut Dataset, raw: &RawMetadata, options: &UploadOptions) -> Result<()> {
    let notices = &mut dataset.provenance.notices;
    let JoinedMetadata { metadata, id_column, unmatched_sample_ids, unmatched_row_count } =
        raw.join(&dataset.table.sample_ids, options, notices)?;
    let label_case = options.label_case;
    notices.extend(metadata.columns.iter().filter_map(|column| {
        let message = build_case_warning(column, label_case)?;
        let variants = find_case_variants(column, label_case);
        Some(Notice::new(NoticeCode::LabelsDifferInCase, message).with_items(variants))
    }));
    dataset.table.sample_ids.clone_from(&metadata.sample_ids);
    if let Some(profiles) = &mut dataset.profiles {
        profiles.table.sample_ids.clone_from(&metadata.sample_ids);
    }
    dataset.metadata = Some(metadata);
    dataset.provenance.metadata = MetadataProvenance {
        format: raw.format.into(),
        id_column,
        unmatched_sample_ids,
        unmatched_row_count,
        label_case,
    };
    Ok(())
}
