//! Recodes the labels of a column: as the request specifies, then placeholders for a missing value
//! and alternative spellings of one label.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use itertools::Itertools;

use super::words::{is_listed, split_words};
use crate::data::metadata::Column;
use crate::data::sample::CovariateValue;
use crate::data::target::MAX_CLASSES;
use crate::error::{format_truncated_list, quote_text};
use crate::{Error, Notice, NoticeCode, Result};

/// The replacement of each label; `None` for a missing value.
pub(super) type Recoding = BTreeMap<String, Option<String>>;

/// Labels that mean that no value was recorded, without spaces or punctuation.
const PLACEHOLDERS: &str = "unknown unk notknown notrecorded notreported notstated notspecified \
    notsure unsure dontknow donotknow idontknow prefernottosay prefernottoanswer declined refused \
    pending tbd notdone nottested notassessed notmeasured notdetermined notevaluable notevaluated";
/// Labels that can be either a placeholder or a class: `ND` is also a normal diet.
const POSSIBLE_PLACEHOLDERS: &str =
    "nd indeterminate undetermined inconclusive equivocal unclear uncertain unclassified";
/// The spellings of the two values of common binary variables.
const BINARY_VOCABULARIES: [[&str; 2]; 4] = [
    ["yes y true t 1", "no n false f 0"],
    ["positive pos +", "negative neg -"],
    ["male m man", "female f woman"],
    ["case cases", "control controls ctrl ctl"],
];
/// A shorter label is a code, such as the blood group `AB`, and not a word with an abbreviation.
const MIN_WORD_LENGTH: usize = 4;

/// Returns the replacements for `column`. Labels in `requested` are exempt from the automatic
/// rules, and an empty `requested` disables them. `known_labels` are a trained model's classes,
/// which are preferred to other spellings.
pub(super) fn build_recoding(
    column: &Column,
    requested: Option<&Recoding>,
    known_labels: &[String],
    notices: &mut Vec<Notice>,
) -> Result<Recoding> {
    let name = quote_text(&column.name);
    let counts = column.cells.iter().flatten().map(String::as_str).counts();
    let mut recoding = requested.cloned().unwrap_or_default();
    if let Some(label) = recoding.keys().find(|label| !counts.contains_key(label.as_str())) {
        return Err(Error::invalid(format!(
            "`recode` has {}, but the values of {name} are {}",
            quote_text(label),
            format_truncated_list(counts.keys().sorted())
        )));
    }
    if requested.is_some_and(Recoding::is_empty)
        || (column.numbers.is_some() && known_labels.is_empty())
    {
        return Ok(recoding);
    }

    // Fixed labels come first and the rest by frequency, so the first spelling is the canonical one.
    let fixed_labels = known_labels.iter().chain(requested.into_iter().flatten().flat_map(|e| e.1));
    let fixed_labels = fixed_labels.map(String::as_str).unique().collect_vec();
    if fixed_labels.len() > MAX_CLASSES {
        return Err(Error::limit(format!(
            "`recode` gives {name} {} labels; the limit is {MAX_CLASSES}",
            fixed_labels.len()
        )));
    }
    let is_free = |label: &&str| {
        !requested.is_some_and(|requested| requested.contains_key(*label))
            && !fixed_labels.iter().any(|fixed_label| fixed_label.eq_ignore_ascii_case(label))
    };
    let free_labels = counts.keys().copied().filter(is_free);
    let free_labels = free_labels.sorted_by_key(|label| (Reverse(counts[label]), *label));
    let mut labels = fixed_labels.iter().copied().chain(free_labels).collect_vec();

    let has_plus_sign = labels.iter().any(|label| label.starts_with('+'));
    let is_placeholder = |label: &str| match split_words(label).concat() {
        key if key.is_empty() => is_listed(label, "? ?? ??? . - -- – —") && !has_plus_sign,
        key => is_listed(&key, PLACEHOLDERS),
    };
    let placeholders =
        labels.iter().copied().filter(|label| is_free(label) && is_placeholder(label));
    let placeholders = placeholders.collect_vec();
    // Beside a single other label, a placeholder is one of the two classes.
    if !placeholders.is_empty() && labels.len() >= placeholders.len() + 2 {
        labels.retain(|label| !placeholders.contains(label));
        recoding.extend(placeholders.iter().map(|&label| (label.into(), None)));
        let message = format!(
            "labels of {name} that are read as missing values: {}; to keep one, map it to itself \
             in `recode`",
            format_truncated_list(&placeholders)
        );
        notices.push(Notice::new(NoticeCode::MissingValues, message).with_items(placeholders));
    }

    let mut merges = Vec::new();
    for group in group_spellings(&name, &labels, is_free)? {
        for &label in group[1..].iter().filter(|label| is_free(label)) {
            recoding.insert(label.into(), Some(group[0].into()));
            merges.push(format!("{} into {}", quote_text(label), quote_text(group[0])));
        }
    }
    if !merges.is_empty() {
        let message = format!(
            "spellings of one label were merged in {name}: {}; set `recode` to change that",
            merges.iter().take(10).join(", ")
        );
        notices.push(Notice::new(NoticeCode::LabelsMerged, message).with_items(merges));
    }

    labels.retain(|label| fixed_labels.contains(label) || !recoding.contains_key(*label));
    let is_ambiguous = |label: &&str| {
        is_placeholder(label)
            || is_listed(&split_words(label).concat(), POSSIBLE_PLACEHOLDERS)
            || (label.len() == 1 && labels.iter().any(|word| is_initial(label, word)))
    };
    let ambiguous_labels =
        labels.iter().copied().filter(is_free).filter(is_ambiguous).collect_vec();
    if !ambiguous_labels.is_empty() {
        let message = format!(
            "labels of {name} that are learned as they are, but may be missing values or \
             abbreviations of another label: {}; map them to null or to that label in `recode`",
            format_truncated_list(&ambiguous_labels)
        );
        notices
            .push(Notice::new(NoticeCode::AmbiguousLabels, message).with_items(ambiguous_labels));
    }
    Ok(recoding)
}

/// A numeric column stays numeric if every replacement is a number or missing.
pub(super) fn apply_recoding(column: &mut Column, recoding: &Recoding) {
    let parse_number = |text: &String| CovariateValue::from_text(text).number;
    if recoding.values().flatten().any(|label| parse_number(label).is_none()) {
        column.numbers = None;
    }
    for (row, cell) in column.cells.iter_mut().enumerate() {
        let Some(replacement) = cell.as_ref().and_then(|label| recoding.get(label)) else {
            continue;
        };
        cell.clone_from(replacement);
        if let Some(numbers) = &mut column.numbers {
            numbers[row] = replacement.as_ref().and_then(parse_number);
        }
    }
}

/// Returns the groups of `labels` that are spellings of one value, each in the order of `labels`.
/// Synonyms beside other labels are an error, because `N` or `1` may then have another meaning.
fn group_spellings<'a>(
    name: &str,
    labels: &[&'a str],
    is_free: impl Fn(&&str) -> bool,
) -> Result<Vec<Vec<&'a str>>> {
    // Labels that differ only in case remain if the upload set `label_case` to `distinct`.
    if !labels.iter().map(|label| label.to_lowercase()).all_unique() {
        return Ok(Vec::new());
    }
    let select_spellings = |spellings: &str| {
        let is_spelling = |label: &&str| is_listed(&label.to_lowercase(), spellings);
        labels.iter().copied().filter(is_spelling).collect_vec()
    };
    let vocabulary_groups = BINARY_VOCABULARIES.map(|vocabulary| vocabulary.map(select_spellings));
    let is_complete = |groups: &&[Vec<&str>; 2]| groups[0].len() + groups[1].len() == labels.len();
    if let Some(groups) = vocabulary_groups.iter().find(is_complete) {
        return Ok(groups.iter().filter(|group| group.len() > 1).cloned().collect());
    }
    let is_unresolved = |group: &&Vec<&str>| {
        group.len() > 1 && group.iter().any(|label| label.len() > 1) && group.iter().all(&is_free)
    };
    if let Some(group) = vocabulary_groups.iter().flatten().find(is_unresolved) {
        return Err(Error::invalid(format!(
            "{name} has the labels {}, which may be spellings of one value; in `recode`, map one \
             to the other to merge them, or to itself to keep both",
            format_truncated_list(group)
        )));
    }
    let groups = labels.iter().copied().into_group_map_by(|label| remove_word_separators(label));
    Ok(groups.into_values().filter(|group| group.len() > 1).sorted().collect())
}

/// Gives `non-smoker` and `Non smoker` one key. Separators are significant in `1-2` and `HER2-`.
fn remove_word_separators(label: &str) -> String {
    let words = label.split([' ', '-', '_']).collect_vec();
    let is_word = |word: &&str| !word.is_empty() && word.chars().all(char::is_alphabetic);
    if words.iter().all(is_word) { words.concat().to_lowercase() } else { label.into() }
}

fn is_initial(letter: &str, word: &str) -> bool {
    word.len() >= MIN_WORD_LENGTH
        && word.starts_with(char::is_alphabetic)
        && word.get(..1).is_some_and(|initial| initial.eq_ignore_ascii_case(letter))
}
