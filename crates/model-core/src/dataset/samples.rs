//! Reads table files into one validated table with samples in rows.

use foldhash::HashSet;
use itertools::Itertools;

use super::file::File;
use super::merger::{TableMerger, join_distinct};
use super::nested_ids::rewrite_nested_ids;
use super::orientation::{self, IdMatchers};
use super::parsed_table::ParsedTable;
use super::provenance::TableProvenance;
use super::sample_variables::drop_variable_features;
use crate::data::sample::FeatureNaming;
use crate::data::table::AbundanceTable;
use crate::data::taxon::is_lineage;
use crate::error::quote_text;
use crate::io::limits::{FEATURES, SAMPLES, check_id};
use crate::io::options::{Orientation, UploadOptions};
use crate::io::table::{self, OrientationHint, RawTable};
use crate::io::taxonomy::normalize_lineage;
use crate::{Error, Notice, NoticeCode, Result};

/// Suffixes that profilers and pipelines append to a sample's name in a file name.
const FILE_NAME_SUFFIXES: &[&str] = &[
    "gz",
    "txt",
    "tsv",
    "csv",
    "xlsx",
    "out",
    "output",
    "report",
    "kreport",
    "kreport2",
    "breport",
    "k2report",
    "kraken",
    "kraken2",
    "bracken",
    "species",
    "abundance",
    "profile",
    "profiled",
    "metagenome",
    "metaphlan",
    "metaphlan2",
    "metaphlan3",
    "metaphlan4",
    "mpa",
    "bugs",
    "list",
    "krakenuniq",
    "kaiju",
    "sylphmpa",
    "rel",
    "rpks",
    "fastq",
    "fq",
];

pub fn read_tables(
    files: &[File],
    options: &UploadOptions,
    matchers: &IdMatchers,
    notices: &mut Vec<Notice>,
) -> Result<ParsedTable> {
    let mut read_file = |file_number: usize, file: &File| {
        let mut raw = table::read_table(&file.bytes, options, notices)?;
        if raw.has_unnamed_sample {
            let name = file.name.as_deref().map(|name| infer_sample_id(name, matchers));
            raw.column_ids[0] = name.unwrap_or_else(|| format!("sample_{file_number}"));
            check_id(&raw.column_ids[0])?;
        }
        orient_table(raw, options, matchers, notices)
    };
    let samples = match files {
        [] => return Err(Error::invalid("the request has no `table`")),
        [file] => read_file(1, file)?,
        _ => {
            let mut merger = TableMerger::default();
            let mut provenances = Vec::new();
            let mut has_metadata = false;
            let mut naming = FeatureNaming::Id;
            let mut unassigned_ids = HashSet::default();
            for (file_number, file) in (1..).zip(files) {
                let name =
                    file.name.as_deref().map_or_else(|| format!("{file_number}"), quote_text);
                let add_file_context =
                    |e: Error| Error { cause: format!("file {name}: {}", e.cause), ..e };
                let parsed = read_file(file_number, file).map_err(add_file_context)?;
                merger.add_table(&parsed.table, &parsed.lineages).map_err(add_file_context)?;
                has_metadata |= parsed.metadata.is_some();
                if parsed.naming == FeatureNaming::TaxonName {
                    naming = parsed.naming;
                }
                unassigned_ids.extend(parsed.unassigned_ids);
                provenances.push(parsed.provenance);
            }
            let distinct = notices.drain(..).unique_by(|notice| notice.message.clone());
            *notices = distinct.collect();
            if has_metadata {
                let message =
                    "the sample metadata inside several tables is not used; send `metadata`";
                notices.push(Notice::new(NoticeCode::TableMetadataUnused, message));
            }
            let (table, lineages) = merger.finish();
            let format = join_distinct(provenances.iter().map(|provenance| &provenance.format));
            let provenance = TableProvenance { format, ..provenances.swap_remove(0) };
            ParsedTable { table, naming, lineages, unassigned_ids, metadata: None, provenance }
        }
    };
    Ok(resolve_ids(samples, matchers, notices))
}

pub fn from_raw(
    raw: RawTable,
    options: &UploadOptions,
    matchers: &IdMatchers,
    notices: &mut Vec<Notice>,
) -> Result<ParsedTable> {
    Ok(resolve_ids(orient_table(raw, options, matchers, notices)?, matchers, notices))
}

fn resolve_ids(
    mut samples: ParsedTable,
    matchers: &IdMatchers,
    notices: &mut Vec<Notice>,
) -> ParsedTable {
    notices.extend(strip_sample_id_suffixes(&mut samples.table.sample_ids, matchers));
    notices.extend(drop_variable_features(&mut samples, matchers.is_feature));
    notices.extend(rewrite_nested_ids(&mut samples, matchers.is_feature));
    samples
}

/// Strips `FILE_NAME_SUFFIXES` from `file_name`, stopping early if the name matches a metadata id.
fn infer_sample_id(file_name: &str, matchers: &IdMatchers) -> String {
    let base = file_name.rsplit(['/', '\\']).find(|part| !part.is_empty());
    let mut name = base.unwrap_or(file_name);
    while let Some((stem, suffix)) = name.rsplit_once(['.', '_', '-'])
        && !stem.is_empty()
        && !(matchers.is_sample)(name)
        && (FILE_NAME_SUFFIXES.iter().any(|known_suffix| suffix.eq_ignore_ascii_case(known_suffix))
            || suffix == "S")
    {
        name = stem;
    }
    name.into()
}

/// Merged profiles use file names as sample ids. Strips their suffixes if no id matches the
/// metadata, but at least one stripped id does.
fn strip_sample_id_suffixes(sample_ids: &mut Vec<String>, matchers: &IdMatchers) -> Option<Notice> {
    if sample_ids.iter().any(|id| (matchers.is_sample)(id)) {
        return None;
    }
    let names = sample_ids.iter().map(|id| infer_sample_id(id, matchers)).collect_vec();
    let first_match = names.iter().position(|name| (matchers.is_sample)(name))?;
    let id = quote_text(&sample_ids[first_match]);
    let name = quote_text(&names[first_match]);
    let message =
        format!("sample ids were shortened to match the metadata, such as {name} for {id}");
    names.iter().all_unique().then(|| {
        let pairs = sample_ids.iter().zip(&names).map(|(id, name)| format!("{id} = {name}"));
        let notice = Notice::new(NoticeCode::SampleNamesShortened, message).with_items(pairs);
        *sample_ids = names;
        notice
    })
}

fn orient_table(
    raw: RawTable,
    options: &UploadOptions,
    matchers: &IdMatchers,
    notices: &mut Vec<Notice>,
) -> Result<ParsedTable> {
    let (orientation, reason) = match (raw.orientation_hint, options.orientation) {
        (OrientationHint::Fixed(orientation), _) | (_, Some(orientation)) => (orientation, None),
        _ => orientation::infer_orientation(&raw, matchers)?,
    };
    let features_in_rows = orientation == Orientation::FeaturesInRows;
    if let Some(reason) = reason {
        let rows = if features_in_rows { "features" } else { "samples" };
        let message = format!("the table's rows are read as {rows}: {reason}; see `orientation`");
        notices.push(Notice::new(NoticeCode::OrientationChosen, message));
    }
    let (sample_ids, feature_ids, mut lineages, metadata) = match features_in_rows {
        true => (raw.column_ids, raw.row_ids, raw.lineages, raw.sample_metadata),
        false => (raw.row_ids, raw.column_ids, Vec::new(), None),
    };
    SAMPLES.check(sample_ids.len())?;
    FEATURES.check(feature_ids.len())?;
    lineages.resize(feature_ids.len(), String::new());
    for (id, lineage) in feature_ids.iter().zip(&mut lineages) {
        if raw.naming == FeatureNaming::Id && lineage.is_empty() && is_lineage(id) {
            *lineage = normalize_lineage([id]);
        }
    }
    let is_by_sample = raw.is_by_column == features_in_rows;
    let abundances = if is_by_sample { raw.values } else { raw.values.transpose() };
    let unassigned = vec![0.0; sample_ids.len()];
    let table = AbundanceTable { sample_ids, feature_ids, abundances, unassigned };
    let provenance = TableProvenance { format: raw.format.into(), orientation, ..<_>::default() };
    let RawTable { naming, unassigned_ids, .. } = raw;
    Ok(ParsedTable { table, naming, lineages, unassigned_ids, metadata, provenance })
}
