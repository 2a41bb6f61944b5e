//! Infers the positive class of a binary outcome from its labels.

use std::cmp::Ordering;

use itertools::Itertools;

use super::decision::Threshold;
use super::outcome::Outcome;
use super::words::{has_listed_word, is_listed, split_words};
use crate::error::{format_truncated_list, quote_text};
use crate::{Error, Notice, NoticeCode, Result};

/// Words that denote a control in any context.
const CONTROL_WORDS: &str =
    "benign control controls ctl ctr ctrl hc healthy normal unaffected uninfected";
/// Words that denote a negative result as a whole label, but can also qualify a disease.
const RESULT_WORDS: &str = "neg negative";
/// Labels that denote a negative result only as a whole.
const NEGATIVE_LABELS: &str = "absent false no none";
/// The adverse outcome is conventionally the positive class, though a study may target either.
const FAVOURABLE_WORDS: &str = "alive living survived survivor survivors";
const NEGATIONS: [&str; 4] = ["non", "not", "no", "without"];
/// Negative and positive terms that settle the classes if the labels are otherwise equal.
const OPPOSITE_TERMS: [[&str; 2]; 6] =
    [["negative", "positive"], ["neg", "pos"], ["n", "y"], ["n", "yes"], ["f", "t"], ["-", "+"]];

/// The evidence that a label denotes the negative class, in ascending order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Evidence {
    Absent,
    /// As in `culture negative sepsis`.
    ResultWord,
    /// As in `matched control` or `survivor`.
    ControlWord,
    /// As in `no sepsis`.
    Negation,
    /// As in `healthy control`, `no` or `0`.
    WholeLabel,
}

/// Returns the class that is not named as negative or, if the names are ambiguous, the minority
/// class. A directional `threshold` would protect the wrong class after a wrong guess, so it
/// requires labels that leave no doubt.
pub(super) fn infer_positive_class(
    outcome: &Outcome,
    threshold: Threshold,
    notices: &mut Vec<Notice>,
) -> Result<usize> {
    let classes = [0, 1].map(|class| outcome.classes[class].as_str());
    let is_directional = !matches!(threshold, Threshold::Default | Threshold::BestBalance);
    let certain_class = find_certain_negative_class(classes);
    if is_directional && certain_class.is_none() {
        return Err(Error::invalid(format!(
            "a sensitivity, specificity or fixed `threshold` needs a `positive_class`: one of {}",
            format_truncated_list(classes)
        )));
    }
    let positive_class = match certain_class.or_else(|| find_likely_negative_class(classes)) {
        Some(negative_class) => 1 - negative_class,
        None => {
            let labels = outcome.target.labels().unwrap_or_default();
            usize::from(2 * labels.iter().sum::<usize>() <= labels.len())
        }
    };
    let message = format!(
        "the positive class is {}; set `positive_class` to change it",
        quote_text(classes[positive_class])
    );
    notices.push(Notice::new(NoticeCode::PositiveClassInferred, message));
    Ok(positive_class)
}

fn find_certain_negative_class(classes: [&str; 2]) -> Option<usize> {
    let is_negative = |&class: &usize| {
        let [label, other_label] = [class, 1 - class].map(|index| classes[index].to_lowercase());
        let is_opposite = |[negative_term, positive_term]: [&str; 2]| {
            let stem = label.strip_suffix(negative_term);
            // A single letter is a term only as a whole label.
            stem.is_some_and(|stem| stem.is_empty() || !is_listed(negative_term, "n f"))
                && stem == other_label.strip_suffix(positive_term)
        };
        OPPOSITE_TERMS.into_iter().any(is_opposite)
            || (assess_label(classes[class]) == Evidence::WholeLabel
                && assess_label(classes[1 - class]) <= Evidence::ResultWord)
    };
    (0..2).filter(is_negative).exactly_one().ok()
}

fn find_likely_negative_class(classes: [&str; 2]) -> Option<usize> {
    let evidence = classes.map(assess_label);
    let words = classes.map(split_words);
    let negates_other = |&class: &usize| {
        let (label, other_words) = (words[class].concat(), &words[1 - class]);
        let mut stems = NEGATIONS.iter().filter_map(|negation| label.strip_prefix(negation));
        stems.any(|stem| stem == other_words.concat() || other_words.iter().any(|w| w == stem))
    };
    match (0..2).find(negates_other) {
        // As in `non-sepsis`, but not `non-survivor`.
        Some(class) if evidence[1 - class] <= Evidence::ResultWord => Some(class),
        _ => match evidence[0].cmp(&evidence[1]) {
            Ordering::Greater => Some(0),
            Ordering::Less => Some(1),
            Ordering::Equal => None,
        },
    }
}

fn assess_label(label: &str) -> Evidence {
    let words = split_words(label);
    let is_negative_word =
        |word: &String| is_listed(word, CONTROL_WORDS) || is_listed(word, RESULT_WORDS);
    let has_control_word =
        has_listed_word(&words, CONTROL_WORDS) || has_listed_word(&words, FAVOURABLE_WORDS);
    let first_word = words.first().map_or("", String::as_str);
    if label.parse() == Ok(0.0)
        || is_listed(&words.concat(), NEGATIVE_LABELS)
        || (!words.is_empty() && words.iter().all(is_negative_word))
    {
        Evidence::WholeLabel
    } else if is_listed(first_word, "no without") && !has_control_word {
        Evidence::Negation
    } else if words.iter().any(|word| NEGATIONS.contains(&word.as_str())) {
        Evidence::Absent
    } else if has_control_word {
        Evidence::ControlWord
    } else if has_listed_word(&words, RESULT_WORDS) {
        Evidence::ResultWord
    } else {
        Evidence::Absent
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Asserts that `find_class` returns `expected` for both orders of `labels`.
    #[track_caller]
    fn assert_negative_label(
        find_class: fn([&str; 2]) -> Option<usize>,
        labels: [&str; 2],
        expected: Option<&str>,
    ) {
        for classes in [labels, [labels[1], labels[0]]] {
            assert_eq!(find_class(classes).map(|class| classes[class]), expected, "{classes:?}");
        }
    }

    #[test]
    fn conventional_labels_are_certain() {
        for labels in [
            ["Benign", "Non-small cell lung cancer"],
            ["HIV negative", "HIV positive"],
            ["CTR", "CRC"],
            ["Healthy", "Nonhealthy"],
            ["healthy", "not healthy"],
            ["Healthy control", "Culture negative sepsis"],
            ["0.0", "1.0"],
            ["No", "Yes"],
            ["N", "Y"],
            ["FALSE", "TRUE"],
        ] {
            assert_negative_label(find_certain_negative_class, labels, Some(labels[0]));
        }
    }

    #[test]
    fn negations_and_qualifiers_are_only_likely() {
        for labels in [
            ["No sepsis", "Culture negative sepsis"],
            ["non-sepsis", "Culture negative sepsis"],
            ["survivor", "non-survivor"],
            ["Survivor", "Nonsurvivor"],
            ["alive", "dead"],
            ["not IBD", "IBD"],
            ["NonSmoker", "Smoker"],
            ["matched control", "triple negative"],
        ] {
            assert_negative_label(find_certain_negative_class, labels, None);
            assert_negative_label(find_likely_negative_class, labels, Some(labels[0]));
        }
    }

    #[test]
    fn unrelated_labels_have_no_negative_class() {
        for labels in [["Lean", "Nonalcoholic steatohepatitis"], ["gut", "skin"], ["HC", "control"]]
        {
            assert_negative_label(find_certain_negative_class, labels, None);
            assert_negative_label(find_likely_negative_class, labels, None);
        }
    }
}
