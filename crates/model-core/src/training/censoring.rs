//! Detects an outcome that is a censored follow-up time, on which regression is biased.
//!
//! The outcome's name, a binary column's name and their joint distribution each give 0 to 2 points
//! of evidence, so that none of them is sufficient alone.

use itertools::Itertools;

use super::words::{has_listed_word, is_listed, split_words};
use crate::data::metadata::{Column, Metadata};
use crate::error::quote_text;
use crate::metrics::ranking::compute_auc;
use crate::{Error, Result};

const MIN_EVIDENCE: u32 = 3;
/// A Mann–Whitney z-score that independent columns exceed with probability 0.003.
const MIN_ASSOCIATION_Z_SCORE: f64 = 3.0;
/// The number of samples that must share the maximum time for it to be the end of a study.
const MIN_CENSORED_AT_END: usize = 3;

const TIME_WORDS: &str =
    "time t duration hour hours day days week weeks month months mo mos year years yrs";
const FOLLOW_UP_WORDS: &str = "survival surv os pfs dfs rfs efs ttp tte followup follow fu futime \
    survtime stime ostime";
/// Words that occur in the name of a follow-up time without changing its meaning.
const MODIFIER_WORDS: &str = "up overall free progression disease relapse recurrence event last";
const AGE_WORDS: &str = "age life old";
const EVENT_WORDS: &str = "event events censor censored censoring cens cnsr death dead died \
    deceased alive vital mortality relapse relapsed recurrence progression progressed fustat";

/// Returns an error if `outcome` appears to be a follow-up time for an event column of `metadata`.
/// `samples` are row indices in both.
pub(super) fn check_censoring(
    metadata: &Metadata,
    outcome: &Column,
    samples: &[usize],
) -> Result<()> {
    let Some(times) = &outcome.numbers else { return Ok(()) };
    if samples.iter().any(|&row| times[row] < Some(0.0)) {
        return Ok(());
    }
    let time_words = split_words(&outcome.name);
    let time_evidence = score_time_name(&time_words);
    let score_column = |column: &Column| {
        let cells = samples.iter().filter_map(|&row| column.cells[row].as_deref());
        let levels: [&str; 2] = cells.unique().collect_array()?;
        let get_observation =
            |&row: &usize| Some((times[row]?, column.cells[row].as_deref()? == levels[0]));
        let observations = samples.iter().filter_map(get_observation).collect_vec();
        let data_evidence = if has_administrative_censoring(&observations) {
            2
        } else {
            // An age or a BMI is also associated with death, so association needs a time's name.
            u32::from(time_evidence > 0 && is_associated(&observations))
        };
        let event_evidence = score_event_column(&column.name, levels, &time_words, time_evidence);
        Some(time_evidence + event_evidence + data_evidence)
    };
    let scored_columns =
        metadata.columns.iter().filter_map(|column| Some((score_column(column)?, &column.name)));
    match scored_columns.max_by_key(|&(evidence, _)| evidence) {
        Some((MIN_EVIDENCE.., event_name)) => Err(Error::invalid(format!(
            "{} appears to be a follow-up time with the event indicator {}, and regression ignores \
             censoring; classify the event within a fixed period or, if no time is censored, set \
             `task` to \"regression\"",
            quote_text(&outcome.name),
            quote_text(event_name)
        ))),
        _ => Ok(()),
    }
}

/// Returns 2 for the name of a follow-up time, 1 for that of any duration, and otherwise 0. An age
/// has one point less.
fn score_time_name(words: &[String]) -> u32 {
    let is_age = has_listed_word(words, AGE_WORDS);
    let is_duration = is_age || has_listed_word(words, TIME_WORDS);
    let is_follow_up = if is_duration {
        has_listed_word(words, FOLLOW_UP_WORDS)
            || has_listed_word(words, EVENT_WORDS)
            || has_listed_word(words, "to until")
    } else {
        // `follow_up` is a time, whereas `bmi_follow_up` is not.
        let is_term =
            |word: &String| is_listed(word, FOLLOW_UP_WORDS) || is_listed(word, MODIFIER_WORDS);
        has_listed_word(words, FOLLOW_UP_WORDS) && words.iter().all(is_term)
    };
    (if is_follow_up { 2 } else { u32::from(is_duration) }) - u32::from(is_age)
}

/// Returns 2 if the name or the `levels` of a binary column denote an event, 1 if they may, and
/// otherwise 0.
fn score_event_column(
    name: &str,
    levels: [&str; 2],
    time_words: &[String],
    time_evidence: u32,
) -> u32 {
    let words = split_words(name);
    let is_status = matches!(&*words.concat(), "status" | "outcome");
    if has_listed_word(&words, EVENT_WORDS)
        || levels.iter().any(|level| has_listed_word(&split_words(level), EVENT_WORDS))
        // The convention of R's `survival` package.
        || (is_status && time_words == ["time"])
    {
        return 2;
    }
    // As in `days_to_cdi` and `cdi`, or `os_months` and `os_status`.
    let shares_word = time_evidence == 2 && words.iter().any(|word| time_words.contains(word));
    u32::from(is_status || shares_word || has_listed_word(&words, FOLLOW_UP_WORDS))
}

/// Whether one level consists of exactly the samples at the maximum time, as when a study ends.
fn has_administrative_censoring(observations: &[(f64, bool)]) -> bool {
    let max_time = observations.iter().map(|&(time, _)| time).fold(0.0, f64::max);
    observations.iter().filter(|&&(time, _)| time == max_time).count() >= MIN_CENSORED_AT_END
        && observations.iter().map(|&(time, level)| (time == max_time) == level).all_equal()
}

fn is_associated(observations: &[(f64, bool)]) -> bool {
    let total_count = observations.len() as f64;
    let level_count = observations.iter().filter(|&&(_, level)| level).count() as f64;
    let null_sd = ((total_count + 1.0) / (12.0 * level_count * (total_count - level_count))).sqrt();
    compute_auc(observations.iter().copied())
        .is_some_and(|auc| (auc - 0.5).abs() > MIN_ASSOCIATION_Z_SCORE * null_sd)
}
