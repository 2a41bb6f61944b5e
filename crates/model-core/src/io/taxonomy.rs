//! Normalises lineages from different tools, and parses taxonomy files.

use std::borrow::Cow;

use foldhash::HashMap;
use itertools::Itertools;

use super::delimited::{Row, Rows};
use super::header::{Sheet, is_id_heading, normalize_heading};
use super::limits::{ID_BYTES, LINEAGE_RANKS, METADATA_COLUMNS};
use super::r_names::{Renaming, may_be_renamed};
use super::source::{Source, SourceSelector};
use super::text::BLOCK_LINES;
use super::{sintax, text};
use crate::data::taxon::{is_lineage, is_named};
use crate::data::text::trim_cell;
use crate::error::{format_truncated_list, quote_text};
use crate::{Error, Notice, NoticeCode, Result};

const SINTAX_FORMAT: &str = "sintax";
/// Headings of a column of full lineages, in the form that [`normalize_heading`] returns.
const LINEAGE_HEADINGS: &[&str] =
    &["taxonomy", "taxon", "lineage", "consensuslineage", "classification"];
const RANK_HEADINGS: &[&str] = &[
    "domain",
    "superkingdom",
    "kingdom",
    "phylum",
    "class",
    "order",
    "family",
    "genus",
    "species",
];

/// Returns 0 for a full-lineage heading, or the 1-based depth for the heading of a single rank.
pub fn get_lineage_depth(heading_key: &str) -> Option<usize> {
    let rank = RANK_HEADINGS.iter().position(|rank| *rank == heading_key).map(|rank| rank + 1);
    rank.or(LINEAGE_HEADINGS.contains(&heading_key).then_some(0))
}

/// Builds one lineage from cells tagged by [`get_lineage_depth`]. A full lineage overrides the
/// other cells.
pub fn merge_ranks<T: AsRef<str>>(mut cells: Vec<(usize, T)>) -> String {
    cells.sort_by_key(|cell| cell.0);
    if cells.first().is_some_and(|cell| cell.0 == 0) {
        cells.truncate(1);
    }
    normalize_lineage(cells.into_iter().map(|cell| cell.1))
}

/// Joins the names of a lineage with `;`, without confidences and without unnamed ranks.
pub fn normalize_lineage<T: AsRef<str>>(parts: impl IntoIterator<Item = T>) -> String {
    let parts: Vec<T> = parts.into_iter().take(LINEAGE_RANKS.max).collect();
    let parts = parts.iter().map(|part| sintax::convert_lineage(part.as_ref())).collect_vec();
    let names = parts.iter().flat_map(|part| part.split([';', '|']));
    names.map(strip_confidence).filter(|name| is_named(name)).take(LINEAGE_RANKS.max).join(";")
}

/// mothur writes `"Bacteroidetes"(100)`.
fn strip_confidence(name: &str) -> &str {
    let name = trim_cell(name);
    let split = name.strip_suffix(')').and_then(|name| name.rsplit_once('('));
    let stripped = split.filter(|(_, confidence)| confidence.parse::<f64>().is_ok());
    trim_cell(stripped.map_or(name, |(stripped, _)| stripped)).trim_matches('"')
}

/// Returns the format of the taxonomy file, and the lineage of each of `feature_ids`.
pub fn read_taxonomy(
    bytes: &[u8],
    sheet: Option<&str>,
    feature_ids: &[String],
    notices: &mut Vec<Notice>,
) -> Result<(&'static str, Vec<String>)> {
    let selector = SourceSelector { part: "taxonomy", payload_name: "taxonomy.tsv", sheet };
    let source = Source::open(bytes, selector, notices)?;
    let text = text::decode_text(&source.bytes)?;
    let TaxonomyLayout { format, id_column, depths, first_row, body } = infer_layout(&text)?;
    let rows = || first_row.into_iter().chain(body.clone());

    let feature_indices: HashMap<&str, usize> =
        feature_ids.iter().map(String::as_str).zip(0..).collect();
    let get_id = |row| match Row::get_cell(row, id_column) {
        id if format == SINTAX_FORMAT && !feature_indices.contains_key(&*id) => {
            Cow::Owned(sintax::strip_annotations(&id).into())
        }
        id => id,
    };
    let mut renamed_indices: HashMap<String, usize> = HashMap::default();
    if feature_ids.iter().any(|id| may_be_renamed(id)) {
        let ids = rows().map(get_id).collect_vec();
        let features = feature_indices.keys().copied().collect();
        let renaming = Renaming::find(&features, ids.iter().map(|id| &**id));
        notices.extend(renaming.build_notice("feature"));
        for (name, original) in renaming.originals {
            renamed_indices.insert(original.into(), feature_indices[name.as_str()]);
        }
    }
    let mut lineages: Vec<Option<String>> = vec![None; feature_ids.len()];
    for row in rows() {
        let id = get_id(row);
        let Some(&feature) = feature_indices.get(&*id).or_else(|| renamed_indices.get(&*id)) else {
            continue;
        };
        let cells = depths.iter().zip(row.cells());
        let lineage =
            merge_ranks(cells.filter_map(|(depth, cell)| Some(((*depth)?, cell))).collect());
        ID_BYTES.check(lineage.len()).map_err(|error| error.at_line(row.line))?;
        if *lineages[feature].get_or_insert_with(|| lineage.clone()) != lineage {
            let cause = format!("{} has two different lineages", quote_text(&feature_ids[feature]));
            return Err(row.attach_position(id_column, Error::malformed(cause)));
        }
    }

    let missing_ids =
        lineages.iter().positions(Option::is_none).map(|feature| &feature_ids[feature]);
    if lineages.iter().all(Option::is_none) {
        let missing_list = format_truncated_list(missing_ids);
        let taxonomy_id_list = format_truncated_list(rows().map(get_id));
        return Err(Error::mismatch(format!(
            "no feature of the table is in the taxonomy: the table has {missing_list}, the taxonomy \
             {taxonomy_id_list}"
        )));
    }
    let description = "features missing from the taxonomy";
    notices.extend(Notice::from_items(
        NoticeCode::FeaturesWithoutTaxonomy,
        description,
        missing_ids,
    ));
    let lineages = lineages.into_iter().map(Option::unwrap_or_default).collect();
    Ok((source.container.unwrap_or(format), lineages))
}

struct TaxonomyLayout<'a> {
    format: &'static str,
    id_column: usize,
    /// Each column's [`get_lineage_depth`].
    depths: Vec<Option<usize>>,
    /// The row before `body`, if the file has no header.
    first_row: Option<Row<'a>>,
    body: Rows<'a>,
}

fn infer_layout(text: &str) -> Result<TaxonomyLayout<'_>> {
    let body = Rows::new(text, 1, b'\t');
    if let Some(column) = body.clone().take(BLOCK_LINES).find_map(sintax::find_lineage_column) {
        let depths = (0..=column).map(|index| (index == column).then_some(0)).collect();
        return Ok(TaxonomyLayout {
            format: SINTAX_FORMAT,
            id_column: 0,
            depths,
            first_row: None,
            body,
        });
    }
    let sheet = Sheet::new(text, METADATA_COLUMNS)?;
    let format = sheet.format_name();
    let mut depths =
        sheet.headings.iter().map(|name| get_lineage_depth(&normalize_heading(name))).collect_vec();
    let may_be_id = |&column: &usize| depths[column].is_none();
    let mut columns = (0..depths.len()).filter(may_be_id);
    let id_heading_column = columns.clone().find(|&column| is_id_heading(&sheet.headings[column]));
    let id_column = id_heading_column.or(columns.next()).unwrap_or(0);
    if depths.iter().any(Option::is_some) {
        return Ok(TaxonomyLayout { format, id_column, depths, first_row: None, body: sheet.body });
    }
    // Greengenes' and QIIME 1's files have no header.
    let first_rows = std::iter::once(sheet.header).chain(sheet.body.clone().take(20));
    let find_lineage_column = |row: Row| {
        row.cells().take(depths.len()).position(|c| is_lineage(&c) || sintax::has_rank_prefix(&c))
    };
    match first_rows.filter_map(find_lineage_column).next() {
        Some(column) => depths[column] = Some(0),
        None => {
            let cause = "this is not a taxonomy: no column contains lineages or has the heading `Taxon`, \
                 `Taxonomy` or a rank";
            return Err(Error::malformed(cause).at_line(sheet.header.line));
        }
    }
    let first_row = id_heading_column.is_none().then_some(sheet.header);
    Ok(TaxonomyLayout { format, id_column, depths, first_row, body: sheet.body })
}
