//! Matches the taxa of a profile to tips whose labels use another naming convention.

use std::sync::OnceLock;

use foldhash::{HashMap, HashSet};

use crate::data::taxon::{extract_taxon_name, is_lineage};
use crate::data::tree::Tree;

/// Other ids must match exactly.
fn is_taxon(id: &str) -> bool {
    is_lineage(id) || id.contains(' ')
}

/// Maps each taxon name to its label, or to `None` if several labels have that name.
fn index_by_taxon_name<'a>(
    labels: impl Iterator<Item = &'a str>,
) -> HashMap<String, Option<&'a str>> {
    let mut names = HashMap::default();
    for label in labels {
        names
            .entry(extract_taxon_name(label))
            .and_modify(|entry| *entry = None)
            .or_insert(Some(label));
    }
    names
}

pub struct TipMatcher<'a> {
    tree: &'a Tree,
    labels: HashSet<&'a str>,
    labels_by_taxon_name: OnceLock<HashMap<String, Option<&'a str>>>,
}

impl<'a> TipMatcher<'a> {
    pub fn new(tree: &'a Tree) -> Self {
        let labels: Vec<&str> = tree.tip_labels().collect();
        Self { tree, labels: labels.into_iter().collect(), labels_by_taxon_name: OnceLock::new() }
    }

    fn find_tip_by_taxon_name(&self, id: &str) -> Option<&'a str> {
        let labels = self.tree.tip_labels();
        let name = is_taxon(id).then(|| extract_taxon_name(id))?;
        *self.labels_by_taxon_name.get_or_init(|| index_by_taxon_name(labels)).get(&name)?
    }

    pub fn has_match(&self, id: &str) -> bool {
        self.labels.contains(id) || self.find_tip_by_taxon_name(id).is_some()
    }

    /// Maps tip labels to feature ids that match one to one by taxon name, but not exactly.
    pub fn build_aliases(&self, feature_ids: &[String]) -> HashMap<String, String> {
        let ids = || feature_ids.iter().map(String::as_str);
        let exact_matches: HashSet<&str> = ids().filter(|id| self.labels.contains(id)).collect();
        let unmatched = ids().filter(|id| !exact_matches.contains(id) && is_taxon(id));
        let unique = index_by_taxon_name(unmatched).into_values().flatten();
        let pairs = unique.filter_map(|id| Some((self.find_tip_by_taxon_name(id)?, id)));
        pairs
            .filter(|(tip, _)| !exact_matches.contains(tip))
            .map(|(tip, id)| (tip.into(), id.into()))
            .collect()
    }
}
