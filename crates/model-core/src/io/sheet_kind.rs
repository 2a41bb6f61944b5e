//! Recognises metadata or a taxonomy that was sent as the abundance table.

use itertools::Itertools;

use super::content::{METADATA, TAXONOMY};
use super::delimited::Row;
use super::header::{Sheet, is_feature_heading, is_sample_heading, normalize_heading};
use super::metadata::is_missing;
use super::number::is_number;
use super::taxonomy::get_lineage_depth;
use super::text::BLOCK_LINES;
use crate::data::taxon::is_lineage;
use crate::{Error, Result};

/// Common sample variables. Most may be numeric, so only the heading distinguishes them from a
/// feature.
const VARIABLE_WORDS: &[&str] = &[
    "age",
    "batch",
    "bmi",
    "day",
    "days",
    "diagnosis",
    "disease",
    "dx",
    "gender",
    "group",
    "height",
    "latitude",
    "longitude",
    "month",
    "outcome",
    "patient",
    "ph",
    "sex",
    "site",
    "status",
    "subject",
    "temperature",
    "timepoint",
    "treatment",
    "visit",
    "week",
    "weight",
    "year",
];
/// Words that qualify a variable, as in `host_age` and `subject_id`.
const QUALIFIER_WORDS: &[&str] =
    &["body", "cm", "collection", "host", "id", "kg", "months", "study", "years"];
/// Names of an outcome, which also occur in the names of samples.
const OUTCOME_WORDS: &[&str] = &["case", "label"];
/// The columns that QIIME 2, mothur and nf-core/ampliseq write beside a lineage.
const TAXONOMY_STATISTICS: &[&str] =
    &["confidence", "consensus", "sequence", "size", "speciesexact"];
/// No metadata has more, and a table often does. It bounds the cost of the check.
const MAX_CHECKED_COLUMNS: usize = 2000;

/// Returns an error if `sheet` is metadata, a taxonomy or a format that is not read.
pub fn ensure_abundance_sheet(sheet: &Sheet) -> Result<()> {
    if let Some(description) = describe_unread_format(sheet) {
        Err(Error::malformed(format!("this is {description}")))
    } else if sheet.headings.len() > MAX_CHECKED_COLUMNS {
        Ok(())
    } else if is_taxonomy(sheet) {
        TAXONOMY.ensure_read_by("table")
    } else if is_metadata(sheet) {
        METADATA.ensure_read_by("table").map_err(|mut error| {
            error.cause += ". If its numeric columns are abundances, set `orientation`";
            error
        })
    } else {
        Ok(())
    }
}

fn describe_unread_format(sheet: &Sheet) -> Option<&'static str> {
    let rows = || sheet.body.clone().take(BLOCK_LINES);
    let has_headings = |keys: [&str; 2]| keys.iter().all(|key| sheet.find_column(&[key]).is_some());
    let is_read =
        |row: Row| ["C", "U"].contains(&&*row.get_cell(0)) && !is_number(&row.get_cell(1));
    let is_on_zero_diagonal = |(row, column): (Row, usize)| {
        sheet.headings.get(column) == Some(&row.get_cell(0))
            && row.get_cell(column).parse() == Ok(0.0)
    };
    if has_headings(["totall", "lvltype"]) {
        Some("KrakenTools' combined report, which is not read; send the report of each sample")
    } else if has_headings(["taxlevel", "rankid"]) {
        Some("mothur's `.tax.summary`, which is not read; send the `.shared` file")
    } else if is_read(sheet.header) && rows().all(is_read) {
        Some("Kraken's or Kaiju's output per read; send the report, or that of `kaiju2table`")
    } else if rows().count() > 1 && rows().zip(1..).all(is_on_zero_diagonal) {
        Some("a distance matrix, not an abundance table")
    } else {
        None
    }
}

fn is_taxonomy(sheet: &Sheet) -> bool {
    let mut keys = sheet.headings.iter().skip(1).map(|heading| normalize_heading(heading));
    let is_rank = |key: &str| get_lineage_depth(key).is_some();
    keys.clone().all(|key| is_rank(&key) || TAXONOMY_STATISTICS.contains(&key.as_str()))
        && keys.any(|key| is_rank(&key))
}

/// Whether nothing in `sheet` names a feature, and most of its columns are text or common variables.
fn is_metadata(sheet: &Sheet) -> bool {
    let sample_column = sheet.headings.iter().position(|heading| is_sample_heading(heading));
    let has_sample_heading = sample_column.is_some();
    let id_column = sample_column.unwrap_or(0);
    let mut is_variable = sheet.headings.iter().map(|name| is_variable_heading(name)).collect_vec();
    let rows = || sheet.body.clone().take(BLOCK_LINES);
    if rows().any(|row| row.get_cell(0).eq_ignore_ascii_case("#q2:types")) {
        return true;
    }
    if !has_sample_heading && !is_variable.contains(&true)
        || sheet.headings.iter().any(|heading| is_feature_name(heading))
        || rows().any(|row| is_feature_name(&row.get_cell(0)))
        || 2 * rows().map(|row| row.get_cell(id_column)).unique().count() <= rows().count()
    {
        return false;
    }
    // The number of text cells minus the number of numeric cells.
    let mut text_surplus = vec![0; sheet.headings.len()];
    for row in rows() {
        for (surplus, cell) in text_surplus.iter_mut().zip(row.cells()) {
            *surplus += if is_number(&cell) { -1 } else { i32::from(!is_missing(&cell)) };
        }
    }
    let has_text_variable =
        (1..is_variable.len()).any(|column| is_variable[column] && text_surplus[column] > 0);
    for (is_variable, surplus) in is_variable.iter_mut().zip(text_surplus) {
        *is_variable |= surplus > 0;
    }
    // Features are numbered or capitalised, unlike `crp` and `LDL`.
    let may_be_feature = |heading: &str| {
        heading.contains(char::is_numeric)
            || heading.contains(char::is_uppercase) && heading.contains(char::is_lowercase)
    };
    let mut columns = sheet.headings.iter().zip(&is_variable).skip(1);
    if has_text_variable && columns.all(|(name, &is_variable)| is_variable || !may_be_feature(name))
    {
        return true;
    }
    is_variable.remove(id_column);
    let variable_count = is_variable.iter().filter(|&&is_variable| is_variable).count();
    let other_count = is_variable.len() - variable_count;
    // One feature is no profile, but one sample is a table.
    variable_count > other_count || has_sample_heading && variable_count > 0 && other_count == 1
}

/// `host_age` and `age_years` are variables, but `day_1` and `patient_A` may be samples.
fn is_variable_heading(heading: &str) -> bool {
    let mut words = heading.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    !heading.contains(char::is_numeric)
        && words.clone().all(|word| word.len() > 1)
        && words.any(|word| VARIABLE_WORDS.iter().any(|known| word.eq_ignore_ascii_case(known)))
}

/// Whether every word of `id` is that of a sample variable, as in `Age` or `host_body_site`, but
/// not in `Eubacterium hallii group`.
pub fn is_variable_name(id: &str) -> bool {
    let mut words = id.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let is_in = |word: &str, list: &[&str]| list.iter().any(|w| word.eq_ignore_ascii_case(w));
    let is_variable = |word: &str| is_in(word, VARIABLE_WORDS) || is_in(word, OUTCOME_WORDS);
    words.clone().all(|word| is_variable(word) || is_in(word, QUALIFIER_WORDS))
        && words.any(is_variable)
}

/// Whether `text` is a lineage, an id such as `ASV_12`, or a heading that only profiles have.
fn is_feature_name(text: &str) -> bool {
    let stem = text.trim_end_matches(char::is_numeric);
    let key = normalize_heading(text);
    is_lineage(text)
        || is_feature_heading(stem)
        || get_lineage_depth(&key) == Some(0)
        || ["abundance", "taxid", "taxonomyid"].contains(&key.as_str())
}
