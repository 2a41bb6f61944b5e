//! Matches a tree to a table: roots it, then prunes it to the table's features.

use foldhash::{HashMap, HashSet};
use itertools::Itertools;

use super::provenance::{TAXONOMY_TREE_FORMAT, TreeProvenance};
use super::reference_tree::ReferenceTree;
use crate::data::table::{AbundanceTable, find_duplicate};
use crate::data::tree::Tree;
use crate::error::{format_truncated_list, quote_text};
use crate::io::options::{Rooting, UploadOptions};
use crate::{Error, Notice, NoticeCode, Result};

/// Returns the rooted tree, pruned to the features of `table`. `aliases` maps tip labels to feature
/// ids where they differ.
pub fn root_and_prune(
    reference: ReferenceTree,
    aliases: &HashMap<String, String>,
    table: &AbundanceTable,
    options: &UploadOptions,
    notices: &mut Vec<Notice>,
) -> Result<(Tree, TreeProvenance)> {
    let ReferenceTree { tree, format, .. } = reference;
    notices.extend(reference.notices);
    let input_tip_count = tree.tips().count();
    let outgroup = parse_outgroup(options)?;
    if options.rooting == Rooting::AsGiven && format != TAXONOMY_TREE_FORMAT {
        notices.extend(build_unrooted_notice(&tree));
    }
    let mut tree = apply_rooting(tree, options, &outgroup, notices)?;
    if let Some((tip, id)) = aliases.iter().min() {
        let count = aliases.len();
        let tip = quote_text(tip);
        let id = quote_text(id);
        let message = format!("taxa matched to tips by name: {count}, such as {id} to {tip}");
        let pairs = aliases.iter().map(|(tip, id)| format!("{id} = {tip}")).sorted();
        notices.push(Notice::new(NoticeCode::TipsMatchedByName, message).with_items(pairs));
        tree = tree.rename_tips(|label| aliases.get(label).map(String::as_str));
    }
    let feature_ids: HashSet<&str> = table.feature_ids.iter().map(String::as_str).collect();
    let matched_tips = tree.tip_labels().filter(|label| feature_ids.contains(label)).collect_vec();
    if let Some(label) = find_duplicate(matched_tips.into_iter()) {
        return Err(Error::malformed(format!("the tip {} appears twice", quote_text(label))));
    }
    let pruned = tree.prune_tips(|tip| feature_ids.contains(tree.label(tip)));

    let off_tree = OffTreeFeatures::find(table, pruned.iter().flat_map(Tree::tip_labels));
    let message = format!(
        "{} of {} features, with {:.2}% of the reads, are not on the tree: {}",
        off_tree.ids.len(),
        table.feature_ids.len(),
        100.0 * off_tree.read_fraction,
        format_truncated_list(&off_tree.ids)
    );
    let Some(pruned) = pruned.filter(|_| off_tree.read_fraction <= options.max_off_tree_share)
    else {
        let unused_tips = tree.tip_labels().filter(|label| !feature_ids.contains(label));
        let suggestions = format_tip_suggestions(&off_tree.ids, unused_tips.collect());
        return Err(Error::mismatch(format!("{message}{suggestions}")));
    };
    if !off_tree.ids.is_empty() {
        notices.push(Notice::new(NoticeCode::FeaturesOffTree, message).with_items(&off_tree.ids));
    }
    Ok((pruned, TreeProvenance { format, rooting: options.rooting, outgroup, input_tip_count }))
}

fn parse_outgroup(options: &UploadOptions) -> Result<Vec<String>> {
    match (&options.outgroup, options.rooting == Rooting::Outgroup) {
        (Some(tips), true) => Ok(tips.split(',').map(|tip| tip.trim().into()).collect()),
        (None, false) => Ok(Vec::new()),
        _ => Err(Error::invalid("`rooting=outgroup` and `outgroup` must be given together")),
    }
}

fn apply_rooting(
    mut tree: Tree,
    options: &UploadOptions,
    outgroup: &[String],
    notices: &mut Vec<Notice>,
) -> Result<Tree> {
    if options.unit_branch_lengths {
        tree = tree.with_unit_lengths();
        notices.push(Notice::new(NoticeCode::UnitBranchLengths, "every branch was given length 1"));
    }
    match options.rooting {
        Rooting::Outgroup => tree.root_on_outgroup(outgroup),
        Rooting::Midpoint if tree.has_lengths() => Ok(tree.root_at_midpoint()),
        Rooting::Midpoint => Err(Error::invalid(
            "a tree without branch lengths has no midpoint; set `unit_branch_lengths`",
        )),
        Rooting::AsGiven => Ok(tree),
    }
}

fn build_unrooted_notice(tree: &Tree) -> Option<Notice> {
    let root_child_count = tree.branches().filter(|&node| tree.parent(node) == 0).count();
    let message = format!(
        "the tree has {root_child_count} branches at its top-level node, as unrooted trees do, and is rooted there; \
         `rooting` moves the root"
    );
    (root_child_count > 2).then(|| Notice::new(NoticeCode::UnrootedTree, message))
}

/// The features of a table that are not tips of a tree.
pub struct OffTreeFeatures<'a> {
    /// Most abundant first.
    pub ids: Vec<&'a str>,
    /// Their fraction of the reads of all features.
    pub read_fraction: f64,
}

impl<'a> OffTreeFeatures<'a> {
    pub fn find<'t>(table: &'a AbundanceTable, tip_labels: impl Iterator<Item = &'t str>) -> Self {
        let tip_labels: HashSet<&str> = tip_labels.collect();
        let mut features =
            table.feature_ids.iter().positions(|id| !tip_labels.contains(&**id)).collect_vec();
        if features.is_empty() {
            return Self { ids: Vec::new(), read_fraction: 0.0 };
        }
        let mut totals = vec![0.0; table.feature_ids.len()];
        for (feature, value) in table.abundances.rows().flat_map(|row| row.entries()) {
            totals[feature as usize] += value;
        }
        features.sort_by(|&a, &b| totals[b].total_cmp(&totals[a]));
        let off_tree_total: f64 = features.iter().map(|&feature| totals[feature]).sum();
        Self {
            ids: features.iter().map(|&feature| table.feature_ids[feature].as_str()).collect(),
            read_fraction: (off_tree_total / totals.iter().sum::<f64>()).min(1.0),
        }
    }
}

/// Suggests the most similar unused tip label for each of the first three `missing_features`.
fn format_tip_suggestions(missing_features: &[&str], unused_tips: Vec<&str>) -> String {
    const MAX_COMPARED_TIPS: usize = 20_000;
    /// Tools add a prefix to an id, as in `OTU_12` for `12`.
    fn strip_alphabetic_prefix(id: &str) -> &str {
        id.trim_start_matches(char::is_alphabetic)
    }
    let normalize_id = |id: &str| -> String {
        id.chars().filter(|c| c.is_alphanumeric()).take(64).flat_map(char::to_lowercase).collect()
    };
    let normalized_tips: Vec<(String, &str)> =
        unused_tips.iter().map(|&tip| (normalize_id(tip), tip)).collect();
    let suggest_tip = |id: &&str| {
        let normalized_id = normalize_id(id);
        let compute_similarity = |(tip, _): &(String, &str)| {
            let is_prefixed = !strip_alphabetic_prefix(tip).is_empty()
                && strip_alphabetic_prefix(tip) == strip_alphabetic_prefix(&normalized_id);
            strsim::normalized_levenshtein(tip, &normalized_id) + f64::from(is_prefixed)
        };
        let same_suffix_tips = normalized_tips
            .iter()
            .filter(|(tip, _)| {
                strip_alphabetic_prefix(tip) == strip_alphabetic_prefix(&normalized_id)
            })
            .take(MAX_COMPARED_TIPS);
        let scored = same_suffix_tips
            .chain(normalized_tips.iter().take(MAX_COMPARED_TIPS))
            .map(|candidate| (compute_similarity(candidate), candidate.1));
        let (_, tip) =
            scored.filter(|candidate| candidate.0 >= 0.7).min_by(|a, b| b.0.total_cmp(&a.0))?;
        Some(format!("{} is similar to the tip {}", quote_text(id), quote_text(tip)))
    };
    let hint = match missing_features.iter().take(3).filter_map(suggest_tip).join(", ") {
        _ if unused_tips.is_empty() => "The tree has no other tips".into(),
        suggestions if suggestions.is_empty() => {
            format!("The tree has tips such as {}", format_truncated_list(&unused_tips))
        }
        suggestions => format!("Near matches: {suggestions}"),
    };
    format!(". {hint}. If only some features belong on the tree, raise `max_off_tree_share`")
}
