//! Checks a data set's tree against a [`TreeRequirement`].

use std::borrow::Cow;

use super::definition::Dataset;
use crate::data::tree::{Tree, TreeRequirement};
use crate::{Error, Result};

impl Dataset {
    /// Returns the tree if `requirement` calls for one, or an error that names what is missing.
    pub(crate) fn resolve_tree(
        &self,
        requirement: TreeRequirement,
    ) -> Result<Option<Cow<'_, Tree>>> {
        match (requirement, &self.tree) {
            (TreeRequirement::None, _) => Ok(None),
            // A method sees only its tree's tips, and an optional tree must not cost it a marker.
            (TreeRequirement::IfPresent, tree) => Ok(tree
                .as_ref()
                .map(|tree| Cow::Owned(tree.graft_missing_tips(&self.table.feature_ids)))),
            (_, None) => Err(Error::invalid(
                "this request needs a phylogeny, and the data set has none; upload it with `tree`",
            )),
            (TreeRequirement::BranchLengths, Some(tree))
                if !tree.has_lengths() || tree.total_length() == 0.0 =>
            {
                Err(Error::invalid(
                    "this request needs branch lengths, and the tree has none; upload a tree that has \
                     them, or upload this one with `unit_branch_lengths`",
                ))
            }
            (_, Some(tree)) => Ok(Some(Cow::Borrowed(tree))),
        }
    }
}
