//! Reverses the renaming that R applies to column names: `make.names`, then `make.unique`.

use std::borrow::Cow;

use foldhash::{HashMap, HashSet};

use crate::error::{format_truncated_list, quote_text};
use crate::{Error, Notice, NoticeCode};

/// R's `make.names`, except that it does not append a dot to reserved words such as `NULL`.
pub fn make_r_name(id: &str) -> Cow<'_, str> {
    let is_invalid = |c: char| !c.is_alphanumeric() && c != '.' && c != '_';
    let has_valid_start = match id.strip_prefix('.') {
        Some(rest) => !rest.starts_with(|c: char| c.is_ascii_digit()),
        None => id.starts_with(char::is_alphabetic),
    };
    if has_valid_start && !id.contains(is_invalid) {
        return Cow::Borrowed(id);
    }
    let prefix = if has_valid_start { "" } else { "X" };
    Cow::Owned(format!("{prefix}{}", id.replace(is_invalid, ".")))
}

/// Whether `id` can be the result of renaming another id.
pub fn may_be_renamed(id: &str) -> bool {
    id.starts_with('X') || id.contains('.')
}

/// The one-to-one matches between renamed ids and their originals.
#[derive(Default)]
pub struct Renaming<'a> {
    /// The original of each renamed id.
    pub originals: HashMap<String, &'a str>,
    /// Describes a renamed id that has several possible originals.
    pub ambiguity: Option<Error>,
}

impl<'a> Renaming<'a> {
    /// Matches those of `original_ids` that are not in `ids` to their renamed forms in `ids`.
    pub fn find(ids: &HashSet<&str>, original_ids: impl IntoIterator<Item = &'a str>) -> Self {
        let mut renaming = Self::default();
        if !ids.iter().any(|id| may_be_renamed(id)) {
            return renaming;
        }
        let mut exact_matches = HashSet::default();
        let mut candidates_by_name: HashMap<String, Vec<&str>> = HashMap::default();
        for original in original_ids.into_iter().filter(|id| !id.is_empty()) {
            if ids.contains(original) {
                exact_matches.insert(original);
            } else if let Cow::Owned(name) = make_r_name(original)
                && ids.contains(name.as_str())
            {
                candidates_by_name.entry(name).or_default().push(original);
            }
        }
        let mut ambiguous_groups = Vec::new();
        for (name, mut candidates) in candidates_by_name {
            candidates.sort_unstable();
            candidates.dedup();
            // A valid name keeps its spelling, and `make.unique` numbers the id that collides with it.
            let numbered_name = format!("{name}.1");
            let is_name_taken = exact_matches.contains(name.as_str());
            let has_numbered_name = ids.contains(numbered_name.as_str())
                && !exact_matches.contains(numbered_name.as_str());
            match candidates[..] {
                [original] if !is_name_taken => drop(renaming.originals.insert(name, original)),
                [original] if has_numbered_name => {
                    renaming.originals.entry(numbered_name).or_insert(original);
                }
                _ => {
                    candidates.extend(exact_matches.get(name.as_str()));
                    ambiguous_groups.push((is_name_taken, name, candidates));
                }
            }
        }
        // An exact match is in doubt only if other ids show that R renamed them.
        let is_renamed = !renaming.originals.is_empty();
        ambiguous_groups.retain(|(is_name_taken, ..)| is_renamed || !is_name_taken);
        renaming.ambiguity = ambiguous_groups.into_iter().min().map(|(_, name, candidates)| {
            Error::mismatch(format!(
                "R's `make.names` turns each of {} into the id {}; read and write the files with \
                 `check.names = FALSE`",
                format_truncated_list(candidates),
                quote_text(&name)
            ))
        });
        renaming
    }

    pub fn build_notice(&self, id_type: &str) -> Option<Notice> {
        let pairs = self.originals.iter().map(|(name, original)| format!("{name} = {original}"));
        let mut pairs: Vec<String> = pairs.collect();
        pairs.sort_unstable();
        let description = format!("{id_type} ids that R renamed, matched to their originals");
        Notice::from_items(NoticeCode::IdsRestored, &description, pairs)
    }
}
