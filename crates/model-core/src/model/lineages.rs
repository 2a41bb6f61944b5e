//! Detects a table whose feature ids denote other organisms than in training, as after a run that
//! numbers its ASVs again.
//!
//! Lineages are compared only on names that both taxonomies use, so a renamed taxon is ignored.

use foldhash::HashSet;
use itertools::Itertools;

use super::Model;
use crate::dataset::TableFeatures;
use crate::error::{format_truncated_list, quote_text};
use crate::{Error, Result};

/// Renumbering moves at least two features. One alone is a reclassification.
const MIN_CONFLICT_COUNT: usize = 2;
/// The share of features, abundance or importance from which conflicts are refused. It is a
/// judgement: reclassification moves few features between existing taxa, and renumbering most.
const MIN_CONFLICT_SHARE: f64 = 0.15;
/// The length of an MD5 digest in hexadecimal, the shortest id that is derived from a sequence.
const MIN_SEQUENCE_ID_LENGTH: usize = 32;
/// A name with one of these words does not identify a taxon.
const PLACEHOLDER_WORDS: [&str; 6] =
    ["uncultured", "unclassified", "unidentified", "unknown", "metagenome", "incertae"];

/// A feature with a lineage in both the model and the table.
struct LineagePair<'a> {
    feature: usize,
    training: &'a str,
    posted: &'a str,
}

impl Model {
    /// Returns an error if the lineages of `table` contradict those of the training data.
    pub fn check_lineages(&self, table: TableFeatures) -> Result<()> {
        let training_lineages = &self.annotations.lineages;
        let mut pairs = Vec::new();
        for (id, posted) in table.annotated_ids.iter().zip(table.lineages) {
            if !posted.is_empty()
                && let Some(feature) = self.preprocessor.features.get_index(id)
                && let Some(training) = training_lineages.get(feature as usize)
                && !training.is_empty()
                && !is_sequence_id(id)
            {
                pairs.push(LineagePair { feature: feature as usize, training, posted });
            }
        }
        let pair_count = pairs.len();
        pairs.retain(|pair| pair.training != pair.posted);
        if pairs.len() < MIN_CONFLICT_COUNT {
            return Ok(());
        }
        let shared_names = &collect_names(training_lineages) & &collect_names(table.lineages);
        pairs.retain(|pair| pair.is_conflict(&shared_names));

        let means = &self.annotations.means;
        let features: HashSet<usize> = pairs.iter().map(|pair| pair.feature).collect();
        let markers = self.marker_statistics.markers.iter();
        let markers = markers.filter(|marker| features.contains(&marker.feature));
        let shares = [
            pairs.len() as f64 / pair_count as f64,
            pairs.iter().map(|pair| means[pair.feature]).sum(),
            markers.map(|marker| marker.importance).sum(),
        ];
        if pairs.len() < MIN_CONFLICT_COUNT || shares.iter().all(|&x| x < MIN_CONFLICT_SHARE) {
            return Ok(());
        }
        pairs.sort_by(|a, b| means[b.feature].total_cmp(&means[a.feature]));
        let get_id = |pair: &LineagePair| &self.feature_ids()[pair.feature];
        let quote_taxon = |lineage: &str| quote_text(lineage.rsplit(';').next().unwrap_or(lineage));
        let example = &pairs[0];
        Err(Error::mismatch(format!(
            "{} of {pair_count} features have another lineage than in training: {}. For example, \
             {} is {} and was {}. Ids that are numbered per run do not identify a feature; use the \
             training data's ids, or train on sequences or their hashes as ids",
            pairs.len(),
            format_truncated_list(pairs.iter().map(get_id)),
            quote_text(get_id(example)),
            quote_taxon(example.posted),
            quote_taxon(example.training),
        )))
    }
}

impl LineagePair<'_> {
    /// Whether neither lineage contains the other's lowest taxon among `shared_names`.
    fn is_conflict(&self, shared_names: &HashSet<String>) -> bool {
        let [training, posted] = [self.training, self.posted].map(|lineage| {
            iter_names(lineage).filter(|name| shared_names.contains(name)).collect_vec()
        });
        training.last().is_some_and(|name| !posted.contains(name))
            && posted.last().is_some_and(|name| !training.contains(name))
    }
}

/// Whether `id` is a sequence or a hash of one. It then identifies the organism by itself.
fn is_sequence_id(id: &str) -> bool {
    let is_valid_byte = |byte: u8| byte.is_ascii_hexdigit() || b"GTUNgtun".contains(&byte);
    id.len() >= MIN_SEQUENCE_ID_LENGTH && id.bytes().all(is_valid_byte)
}

fn collect_names(lineages: &[String]) -> HashSet<String> {
    lineages.iter().unique().flat_map(|lineage| iter_names(lineage)).collect()
}

/// Yields the names of `lineage` in lower case, without punctuation and without rank prefixes such
/// as `g__`, `D_5__` and `g:`.
fn iter_names(lineage: &str) -> impl Iterator<Item = String> {
    lineage.split([';', ',']).filter_map(|taxon| {
        let split = taxon.split_once("__").or_else(|| taxon.split_once(':'));
        let name = split.map_or(taxon, |(_, name)| name).to_lowercase();
        let words = name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        let words = words.collect_vec();
        let is_placeholder = words.iter().any(|word| PLACEHOLDER_WORDS.contains(word));
        (!words.is_empty() && !is_placeholder).then(|| words.join(" "))
    })
}
