//! Infers whether a table has samples in rows or in columns.

use crate::data::taxon::{is_dna_sequence, is_lineage, is_path, is_unassigned};
use crate::io::options::Orientation;
use crate::io::table::{OrientationHint, RawTable};
use crate::numeric::sparse::SparseRows;
use crate::{Error, Result};

/// Predicates for the ids that occur in the request's tree, metadata or model.
pub struct IdMatchers<'a> {
    pub is_feature: &'a (dyn Fn(&str) -> bool + Sync),
    pub is_sample: &'a (dyn Fn(&str) -> bool + Sync),
}

/// Returns the orientation, and the reason for it if that should be reported in a notice.
pub fn infer_orientation(
    table: &RawTable,
    matchers: &IdMatchers,
) -> Result<(Orientation, Option<&'static str>)> {
    use Orientation::{FeaturesInRows, SamplesInRows};
    let rows = &table.row_ids[..];
    let columns = &table.column_ids[..];
    let hint = match table.orientation_hint {
        _ if has_feature_id_pattern(rows) && !has_feature_id_pattern(columns) => {
            Some(FeaturesInRows)
        }
        _ if has_feature_id_pattern(columns) && !has_feature_id_pattern(rows) => {
            Some(SamplesInRows)
        }
        OrientationHint::Fixed(orientation) | OrientationHint::Suggested(orientation) => {
            Some(orientation)
        }
        OrientationHint::Unknown => None,
    };
    let compute_match_score = |features, samples| {
        compute_match_fraction(features, matchers.is_feature)
            + compute_match_fraction(samples, matchers.is_sample)
    };
    let row_score = compute_match_score(rows, columns);
    let column_score = compute_match_score(columns, rows);
    let (best, features, best_score, other_score) = match row_score >= column_score {
        true => (FeaturesInRows, rows, row_score, column_score),
        false => (SamplesInRows, columns, column_score, row_score),
    };
    // Sample ids 1, 2, 3 match feature ids 1, 2, 3 by coincidence.
    let may_be_coincidence = hint.is_some_and(|hint| hint != best) && are_ordinal_ids(features);
    let is_decisive =
        (best_score > 2.0 * other_score || best_score - other_score >= 0.5) && !may_be_coincidence;
    let reason_if_transposed =
        |orientation, reason| (orientation == SamplesInRows).then_some(reason);
    match hint {
        _ if is_decisive => {
            Ok((best, reason_if_transposed(best, "its ids match in that orientation")))
        }
        Some(hint) if !may_be_coincidence || best_score - other_score < 0.5 => {
            Ok((hint, reason_if_transposed(hint, "its headings suggest it")))
        }
        None if best_score == 0.0 => Ok(match infer_from_content(table) {
            Some((orientation, reason)) => (orientation, Some(reason)),
            None => (FeaturesInRows, Some("this is the default")),
        }),
        _ => Err(Error::invalid(
            "the ids of both the rows and the columns could be features; set `orientation` to \
             `features_in_rows` or `samples_in_rows`",
        )),
    }
}

/// The weakest evidence, for a table whose ids match nothing: the side that sums to 1 or 100 has
/// the samples, and the side with species' names has the features.
fn infer_from_content(table: &RawTable) -> Option<(Orientation, &'static str)> {
    let is_whole = |sum: f64| [1.0, 100.0].iter().any(|whole| (sum / whole - 1.0).abs() < 0.001);
    let are_rows_whole =
        |matrix: &SparseRows| matrix.rows().all(|row| is_whole(row.values.iter().sum()));
    if are_rows_whole(&table.values) && !are_rows_whole(&table.values.transpose()) {
        return Some((Orientation::SamplesInRows, "each row sums to 1 or to 100"));
    }
    let has_taxon_names = |ids: &[String]| {
        compute_match_fraction(&ids[..ids.len().min(100)], |id| is_binomial(id) || is_path(id))
            > 0.5
    };
    // Sample names such as `Mouse_cecum` have the form of a binomial too.
    let has_taxa_in_columns = has_taxon_names(&table.column_ids)
        && !has_taxon_names(&table.row_ids)
        && table.column_ids.iter().any(|id| is_path(id) || has_latin_ending(id));
    has_taxa_in_columns.then_some((Orientation::SamplesInRows, "its columns are named after taxa"))
}

/// Whether `id` has the form of `Blautia obeum`, with a space, an underscore or R's dot.
fn is_binomial(id: &str) -> bool {
    let mut words = id.split([' ', '_', '.']);
    let is_lower_case = |word: &str| word.len() > 1 && word.bytes().all(|b| b.is_ascii_lowercase());
    let genus = words.next().and_then(|word| word.strip_prefix(|c: char| c.is_ascii_uppercase()));
    genus.is_some_and(is_lower_case) && words.next().is_some_and(is_lower_case)
}

/// Whether the first word of `id` ends as most genus names do.
fn has_latin_ending(id: &str) -> bool {
    let genus = id.split([' ', '_', '.']).next().unwrap_or_default();
    ["ia", "ella", "us", "ium", "oides", "monas", "bacter"].iter().any(|end| genus.ends_with(end))
}

fn compute_match_fraction(ids: &[String], predicate: impl Fn(&str) -> bool) -> f64 {
    ids.iter().filter(|id| predicate(id)).count() as f64 / ids.len().max(1) as f64
}

/// Whether most of the first 100 `ids` are DNA sequences, lineages or names such as `ASV12`.
fn has_feature_id_pattern(ids: &[String]) -> bool {
    let is_numbered = |id: &str| {
        let stem = id.trim_end_matches(|c: char| c.is_ascii_digit() || "_- ".contains(c));
        ["otu", "asv", "zotu"].iter().any(|name| stem.eq_ignore_ascii_case(name))
    };
    let is_feature = |id: &str| is_dna_sequence(id) || is_numbered(id) || is_lineage(id);
    let ids = &ids[..ids.len().min(100)];
    // `Unassigned` is evidence for neither side.
    compute_match_fraction(ids, is_feature)
        > compute_match_fraction(ids, |id| !is_feature(id) && !is_unassigned(id))
}

fn are_ordinal_ids(ids: &[String]) -> bool {
    ids.iter().all(|id| id.parse::<usize>().is_ok_and(|number| number <= ids.len()))
}
