//! The files of a data set.

use super::file::File;
use super::reference_tree::ReferenceTree;
use crate::io::options::UploadOptions;

#[derive(Clone, Debug, Default)]
pub struct Upload {
    /// Several files are merged into one table with all their samples.
    pub tables: Vec<File>,
    pub tree: Option<File>,
    /// A previously parsed tree, as an alternative to `tree`.
    pub reference_tree: Option<ReferenceTree>,
    pub metadata: Option<File>,
    pub taxonomy: Option<File>,
    pub options: UploadOptions,
}

impl Upload {
    /// Returns the hash of each part except the tree, whose hash is in [`ReferenceTree`].
    pub(super) fn compute_hashes(&self) -> Vec<(String, String)> {
        let table_names =
            std::iter::once("table".into()).chain((2..).map(|number| format!("table_{number}")));
        let others = [("metadata", &self.metadata), ("taxonomy", &self.taxonomy)];
        let others =
            others.into_iter().filter_map(|(name, file)| Some((name.into(), file.as_ref()?)));
        table_names
            .zip(&self.tables)
            .chain(others)
            .map(|(name, file)| (name, file.compute_hash()))
            .collect()
    }
}
