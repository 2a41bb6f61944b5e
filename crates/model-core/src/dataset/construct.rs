//! The constructors of a data set.

use itertools::Itertools;

use super::assemble::AuxiliaryInputs;
use super::definition::Dataset;
use super::file::{File, tag_error_part};
use super::json::{self, JsonUpload};
use super::phylogeny::root_and_prune;
use super::provenance::{MEMORY_FORMAT, MetadataProvenance, Provenance};
use super::reference_tree::ReferenceTree;
use super::samples;
use super::upload::Upload;
use crate::data::metadata::Metadata;
use crate::data::table::AbundanceTable;
use crate::data::tree::Tree;
use crate::io::options::UploadOptions;
use crate::{Error, Result, io};

impl Dataset {
    /// Validates parts that are already in memory, and prunes `tree` to the features of `table`.
    /// `metadata` has the table's samples in the same order, and `lineages` has one element per
    /// feature. Empty samples are dropped, as in an upload.
    pub fn from_parts(
        table: AbundanceTable,
        tree: Option<Tree>,
        metadata: Option<Metadata>,
        lineages: Option<Vec<String>>,
    ) -> Result<Self> {
        let provenance = Provenance {
            metadata: MetadataProvenance { format: MEMORY_FORMAT.into(), ..<_>::default() },
            taxonomy_format: MEMORY_FORMAT.into(),
            ..<_>::default()
        };
        let dataset = Self { table, profiles: None, tree: None, metadata, lineages, provenance };
        dataset.validate_parts()?;
        let mut dataset = dataset.drop_empty_samples()?;
        let options = UploadOptions::default();
        let Some(tree) = tree else {
            dataset.set_tree_from_lineages(&options)?;
            return Ok(dataset);
        };
        let reference = ReferenceTree {
            tree,
            format: MEMORY_FORMAT.into(),
            notices: Vec::new(),
            hash: String::new(),
        };
        let notices = &mut dataset.provenance.notices;
        let (tree, tree_provenance) =
            root_and_prune(reference, &<_>::default(), &dataset.table, &options, notices)?;
        dataset.provenance.tree = tree_provenance;
        Ok(Self { tree: Some(tree), ..dataset })
    }

    pub fn from_upload(mut upload: Upload) -> Result<Self> {
        let reference_tree = upload.reference_tree.take();
        let assemble = || {
            read_auxiliary_inputs(&upload, reference_tree)?.assemble_dataset(|matchers, notices| {
                samples::read_tables(&upload.tables, &upload.options, matchers, notices)
            })
        };
        let (dataset, hashes) = rayon::join(assemble, || upload.compute_hashes());
        let mut dataset = dataset?;
        dataset.provenance.input_hashes.extend(hashes);
        Ok(dataset)
    }

    pub fn from_json(json: JsonUpload) -> Result<Self> {
        let reference_tree = json.reference_tree;
        let upload = Upload {
            tables: json.table.map(File::unnamed).into_iter().collect(),
            tree: json.tree.map(File::unnamed),
            reference_tree: None,
            metadata: json.metadata.map(File::unnamed),
            taxonomy: json.taxonomy.map(File::unnamed),
            options: json.options,
        };
        let Some(samples) = json.samples else {
            return Self::from_upload(Upload { reference_tree, ..upload });
        };
        let metadata = json::build_metadata(&samples).map_err(tag_error_part("metadata"))?;
        if !upload.tables.is_empty() || metadata.is_some() && upload.metadata.is_some() {
            return Err(Error::invalid("a part was sent both as text and in `samples`"));
        }
        let mut inputs = read_auxiliary_inputs(&upload, reference_tree)?;
        inputs.metadata = inputs.metadata.or(metadata);
        let mut dataset = inputs.assemble_dataset(|matchers, notices| {
            samples::from_raw(json::build_table(&samples)?, &upload.options, matchers, notices)
        })?;
        let content = samples
            .iter()
            .map(|sample| (&sample.id, sample.abundances.entries().collect_vec(), &sample.metadata))
            .collect_vec();
        let content = serde_json::to_vec(&content).expect("parsed JSON is serialisable");
        dataset
            .provenance
            .input_hashes
            .insert("samples".into(), File::unnamed(content).compute_hash());
        dataset.provenance.input_hashes.extend(upload.compute_hashes());
        Ok(dataset)
    }
}

fn read_auxiliary_inputs(
    upload: &Upload,
    reference_tree: Option<ReferenceTree>,
) -> Result<AuxiliaryInputs<'_>> {
    let options = &upload.options;
    let tree = match (&upload.tree, reference_tree) {
        (Some(_), Some(_)) => return Err(Error::invalid("send `tree` or `tree_id`, not both")),
        (Some(file), None) => Some(ReferenceTree::from_file(file, options.tree_index)?),
        (None, reference_tree) => reference_tree,
    };
    let mut notices = Vec::new();
    let read = |file: &File| io::metadata::read_metadata(&file.bytes, options, &mut notices);
    let metadata =
        upload.metadata.as_ref().map(read).transpose().map_err(tag_error_part("metadata"))?;
    Ok(AuxiliaryInputs { tree, metadata, taxonomy: upload.taxonomy.as_ref(), options, notices })
}
