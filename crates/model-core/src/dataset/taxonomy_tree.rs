//! Builds a tree from lineages, for data sets without a phylogeny.

use foldhash::HashMap;

use super::definition::Dataset;
use super::phylogeny::root_and_prune;
use super::provenance::TAXONOMY_TREE_FORMAT;
use super::reference_tree::ReferenceTree;
use crate::data::tree::{Node, Tree};
use crate::io::limits::TREE_NODES;
use crate::io::options::UploadOptions;
use crate::{Notice, NoticeCode, Result};

impl Dataset {
    /// Replaces the tree with one built from the lineages. Does nothing if there are none.
    pub(super) fn set_tree_from_lineages(&mut self, options: &UploadOptions) -> Result<()> {
        let Some(lineages) = &self.lineages else { return Ok(()) };
        let message = "the tree was built from the taxonomy, with branch length 1 per rank";
        let reference = ReferenceTree {
            tree: build_tree(&self.table.feature_ids, lineages)?,
            format: TAXONOMY_TREE_FORMAT.into(),
            notices: vec![Notice::new(NoticeCode::TreeFromTaxonomy, message)],
            hash: String::new(),
        };
        let notices = &mut self.provenance.notices;
        notices.retain(|notice| notice.code != NoticeCode::TreeFromTaxonomy);
        let (tree, provenance) =
            root_and_prune(reference, &<_>::default(), &self.table, options, notices)?;
        self.tree = Some(tree);
        self.provenance.tree = provenance;
        Ok(())
    }
}

/// Each branch between taxa has length 1. A feature is a child of its lowest taxon, with the branch
/// length that makes the tree ultrametric.
fn build_tree(feature_ids: &[String], lineages: &[String]) -> Result<Tree> {
    let height =
        lineages.iter().map(|lineage| lineage.split_terminator(';').count()).max().unwrap_or(0);
    let mut nodes = vec![Node::default()];
    let mut taxon_nodes: HashMap<(usize, &str), usize> = HashMap::default();
    for (id, lineage) in feature_ids.iter().zip(lineages) {
        let mut parent = 0;
        let mut depth = 0;
        for name in lineage.split_terminator(';') {
            parent = *taxon_nodes.entry((parent, name)).or_insert_with(|| {
                nodes.push(Node { parent: Some(parent), length: 1.0, label: name.into() });
                nodes.len() - 1
            });
            depth += 1;
        }
        let length = (height + 1 - depth) as f64;
        nodes.push(Node { parent: Some(parent), length, label: id.clone() });
        TREE_NODES.check(nodes.len())?;
    }
    Ok(Tree::from_nodes(nodes, true))
}
