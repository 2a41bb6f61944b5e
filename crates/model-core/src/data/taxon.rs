//! Taxonomic ranks, and the conventions of taxon names and lineages.

use std::fmt;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::text::{matches_phrase, trim_cell};

/// Tools join the names of a lineage with either character.
pub(crate) const LINEAGE_SEPARATORS: [char; 2] = ['|', ';'];
/// The id of a row of unclassified reads.
pub(crate) const UNCLASSIFIED_ID: &str = "unclassified";
/// The names and NCBI taxids of the taxa whose reads come from the human or animal host.
const HOST_TAXA: &[(&str, &str)] = &[
    ("chordata", "7711"),
    ("mammalia", "40674"),
    ("hominidae", "9604"),
    ("homo", "9605"),
    ("homo sapiens", "9606"),
    ("mus", "10088"),
    ("mus musculus", "10090"),
    ("rattus norvegicus", "10116"),
    ("sus scrofa", "9823"),
    ("bos taurus", "9913"),
    ("gallus gallus", "9031"),
    ("canis lupus", "9612"),
    ("felis catus", "9685"),
    ("macaca mulatta", "9544"),
    ("danio rerio", "7955"),
];
const DOMAIN_NAMES: &[&str] = &["bacteria", "archaea", "eukaryota", "viruses"];
/// Names of a level that has no taxon. Named taxa may follow it in a lineage.
const EMPTY_NAMES: &[&str] = &["", "na", "root"];
/// The names that tools give to reads that they could not assign.
const UNASSIGNED_NAMES: &[&str] = &[
    "-1",
    "mapped filtered",
    "mapped unclassified",
    "no taxonomy",
    "reads unmapped",
    "unassigned",
    "unclassified",
    "ungrouped",
    "unintegrated",
    "unknown",
    "unmapped",
];
/// Kaiju appends the rank to this.
const KAIJU_UNASSIGNED_START: &str = "cannot be assigned to ";
/// The first words of names that a taxonomy gives to many unrelated taxa.
const PLACEHOLDER_WORDS: &[&str] =
    &["incertae", "unclassified", "uncultured", "unidentified", "unknown"];
const TAXID_SUFFIX_START: &str = " (taxid ";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Rank {
    Domain,
    Kingdom,
    Phylum,
    Class,
    Order,
    Family,
    Genus,
    Species,
    /// MetaPhlAn's `t__`: a strain or a species-level genome bin.
    Strain,
}

impl Rank {
    /// The ranks of a lineage without rank prefixes, as DADA2, mothur and SILVA write it.
    pub(crate) const BY_POSITION: [Self; 7] = [
        Self::Kingdom,
        Self::Phylum,
        Self::Class,
        Self::Order,
        Self::Family,
        Self::Genus,
        Self::Species,
    ];
    /// Each rank with the letter of its prefix, and its name.
    const SPELLINGS: [(Self, &str, &str); 10] = [
        (Self::Domain, "d", "domain"),
        (Self::Domain, "sk", "superkingdom"),
        (Self::Kingdom, "k", "kingdom"),
        (Self::Phylum, "p", "phylum"),
        (Self::Class, "c", "class"),
        (Self::Order, "o", "order"),
        (Self::Family, "f", "family"),
        (Self::Genus, "g", "genus"),
        (Self::Species, "s", "species"),
        (Self::Strain, "t", "strain"),
    ];

    /// Parses a rank's name or letter, in any case: `genus` or `G`.
    pub(crate) fn from_name(text: &str) -> Option<Self> {
        let mut spellings = Self::SPELLINGS.into_iter();
        let spelling = spellings.find(|(_, letter, name)| {
            text.eq_ignore_ascii_case(letter) || text.eq_ignore_ascii_case(name)
        });
        spelling.map(|(rank, ..)| rank)
    }

    /// The rank of the last name in `k__Bacteria|p__Firmicutes`.
    pub(crate) fn from_id(id: &str) -> Option<Self> {
        let (prefix, _) = get_last_taxon(id).split_once("__")?;
        Self::from_name(prefix)
    }

    /// Returns `name` with the prefix of `rank`, or with `x__`, which marks an intermediate rank.
    pub(crate) fn add_prefix(rank: Option<Self>, name: &str) -> String {
        let spelling = Self::SPELLINGS.into_iter().find(|spelling| Some(spelling.0) == rank);
        let letter = spelling.map_or("x", |(_, letter, _)| letter);
        format!("{letter}__{}", name.replace(LINEAGE_SEPARATORS, " "))
    }
}

impl fmt::Display for Rank {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}

/// Removes the separator that mothur and SILVA write after the last name.
pub(crate) fn trim_lineage(id: &str) -> &str {
    id.strip_suffix(';').unwrap_or(id)
}

pub(crate) fn get_last_taxon(id: &str) -> &str {
    let separator_offset = memchr::memrchr2(b'|', b';', trim_lineage(id).as_bytes());
    separator_offset.map_or(id, |offset| trim_lineage(id)[offset + 1..].trim_start())
}

/// Also true for intermediate ranks, which KrakenTools prefixes with `x__`.
pub(crate) fn has_rank(id: &str) -> bool {
    let name = get_last_taxon(id);
    strip_rank_prefix(name).len() != name.len()
}

/// Strips a rank prefix, such as the `s__` of `s__Escherichia_coli`.
pub(crate) fn strip_rank_prefix(name: &str) -> &str {
    match name.as_bytes() {
        [b'_', b'_', ..] => &name[2..],
        [b'a'..=b'z', b'_', b'_', ..] => &name[3..],
        [b's', b'k', b'_', b'_', ..] => &name[4..],
        _ => name,
    }
}

/// Whether `id` is one organism's part of a function, as in HUMAnN's `PWY-1|g__Blautia.s__…`.
pub(crate) fn is_stratum(id: &str) -> bool {
    id.split_once('|').is_some_and(|(function, organism)| {
        // A function's id has a digit, and a top-level taxon's name has none.
        let is_remainder = organism == UNCLASSIFIED_ID && function.contains(char::is_numeric);
        !has_rank(function)
            && (is_remainder || organism.contains(".s__") || organism.contains(".t__"))
    })
}

/// Returns the id of a taxon that a tool identifies by `name` and `taxid`. A species' binomial and
/// a one-word name above genus are unique, and are used alone. Genus names recur between kingdoms
/// (`Bacillus`), and placeholders within them (`uncultured`), so these get the taxid.
pub(crate) fn build_taxon_id(rank: Option<Rank>, name: &str, taxid: &str) -> String {
    let bare_name = strip_rank_prefix(name);
    let first_word = bare_name.split([' ', '_']).next().unwrap_or_default();
    let is_proper_name = bare_name.trim_start_matches(['[', '\'']).starts_with(char::is_uppercase)
        && !is_listed(first_word, PLACEHOLDER_WORDS);
    let is_unique = match rank {
        Some(Rank::Genus) => false,
        Some(Rank::Species | Rank::Strain) | None => first_word != bare_name,
        Some(_) => !bare_name.contains(' '),
    };
    match is_proper_name && is_unique || taxid.is_empty() || !is_named(name) {
        true => name.into(),
        false => format!("{name}{TAXID_SUFFIX_START}{taxid})"),
    }
}

/// Removes the taxid that [`build_taxon_id`] appends.
pub(crate) fn strip_taxid(id: &str) -> &str {
    let parts = id.strip_suffix(')').and_then(|id| id.rsplit_once(TAXID_SUFFIX_START));
    parts.map_or(id, |(name, _)| name)
}

fn is_listed(name: &str, phrases: &[&str]) -> bool {
    let name = strip_rank_prefix(name);
    phrases.iter().any(|phrase| matches_phrase(name, phrase))
}

pub(crate) fn is_named(name: &str) -> bool {
    !is_listed(name, EMPTY_NAMES)
        && !is_listed(name, UNASSIGNED_NAMES)
        && !name.starts_with(KAIJU_UNASSIGNED_START)
}

pub(crate) fn is_domain(name: &str) -> bool {
    is_listed(name, DOMAIN_NAMES)
}

pub(crate) fn is_host(name: &str) -> bool {
    let name = strip_taxid(strip_rank_prefix(name));
    HOST_TAXA.iter().any(|(host, _)| matches_phrase(name, host))
}

/// Whether `lineage`, whose names are joined by `;`, includes a host taxon.
pub(crate) fn has_host_ancestor(lineage: &str) -> bool {
    lineage.split_terminator(';').any(is_host)
}

pub(crate) fn is_host_taxid(taxid: &str) -> bool {
    HOST_TAXA.iter().any(|&(_, host_taxid)| taxid == host_taxid)
}

/// Whether `id` denotes unclassified or host reads, which are not a feature.
pub(crate) fn is_unassigned(id: &str) -> bool {
    let mut names = id.split(LINEAGE_SEPARATORS).map(trim_cell);
    // What follows `Unassigned` or `UNGROUPED` only subdivides it.
    names.clone().any(is_host)
        || names.find(|name| !is_listed(name, EMPTY_NAMES)).is_none_or(|name| !is_named(name))
}

/// Whether `text` is a lineage, as the ids of collapsed tables and profiles are.
pub(crate) fn is_lineage(text: &str) -> bool {
    // USEARCH appends `;size=12;` to ids.
    strip_rank_prefix(text) != text || text.contains(';') && !text.contains('=')
}

/// Whether `id` may consist of several names, with or without rank prefixes.
pub(crate) fn is_path(id: &str) -> bool {
    id.contains('|') || id.contains(';') && !id.contains('=')
}

pub(crate) fn is_dna_sequence(id: &str) -> bool {
    id.len() >= 30 && id.bytes().all(|base| b"ACGTN".contains(&base))
}

/// Returns the normalised name of the lowest taxon in `label`. MetaPhlAn's trees label
/// `…|s__Escherichia_coli` with an accession plus that lineage, or with its last name, and
/// `…|t__SGB10068_group` with `10068`.
pub(crate) fn extract_taxon_name(label: &str) -> String {
    let name = label.rsplit(LINEAGE_SEPARATORS).next().unwrap_or(label).trim();
    let name = strip_taxid(strip_rank_prefix(name));
    let name = name.strip_prefix("SGB").unwrap_or(name);
    name.strip_suffix("_group").unwrap_or(name).replace(' ', "_")
}
