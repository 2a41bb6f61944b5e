//! Restores the feature ids that R renamed while they were column names.

use crate::Notice;
use crate::data::taxon::is_lineage;
use crate::io::r_names::{Renaming, may_be_renamed};
use crate::io::taxonomy::normalize_lineage;

/// Replaces each of `feature_ids` that is the renamed form of exactly one of `known_ids`, which are
/// a tree's tips or a model's features.
pub(super) fn restore_feature_ids<'a>(
    feature_ids: &mut [String],
    lineages: &mut [String],
    known_ids: impl IntoIterator<Item = &'a str>,
    is_known: &dyn Fn(&str) -> bool,
) -> Option<Notice> {
    if !feature_ids.iter().any(|id| may_be_renamed(id) && !is_known(id)) {
        return None;
    }
    let renaming = Renaming::find(&feature_ids.iter().map(String::as_str).collect(), known_ids);
    for (id, lineage) in feature_ids.iter_mut().zip(lineages) {
        let Some(&original) = renaming.originals.get(id) else { continue };
        if is_lineage(original) && (lineage.is_empty() || lineage == id) {
            *lineage = normalize_lineage([original]);
        }
        *id = original.into();
    }
    renaming.build_notice("feature")
}
