//! Infers the role of each column of a delimited table.

use itertools::Itertools;

use super::outliers::{ColumnStats, flag_measurements, flag_metadata_ids};
use super::raw::OrientationHint;
use super::taxa::IdKind;
use crate::data::taxon::Rank;
use crate::io::header::{
    Sheet, is_feature_heading, is_id_heading, is_sample_heading, normalize_heading,
};
use crate::io::options::Orientation;
use crate::io::taxonomy::get_lineage_depth;
use crate::io::text::BLOCK_LINES;

const TAXID_HEADINGS: &[&str] = &["taxid", "taxonid", "taxonomyid", "ncbitaxid", "cladetaxid"];
const RANK_HEADINGS: &[&str] = &["taxonomylvl", "rank", "taxrank"];
const NAME_HEADINGS: &[&str] = &["name", "taxonname", "taxname"];
/// MetaPhlAn writes these where a sample has no name.
const PLACEHOLDER_HEADINGS: &[&str] = &["metaphlananalysis", "metaphlan2analysis"];

/// A format with one row per feature and sample, in which several columns measure the same reads.
struct ProfileFormat {
    /// `None` if several tools write it.
    name: Option<&'static str>,
    /// The headings of the id column, and of the abundance column, in order of preference.
    id_headings: &'static [&'static str],
    abundance_headings: &'static [&'static str],
    needs_sample_column: bool,
}

impl ProfileFormat {
    const fn new(
        name: Option<&'static str>,
        id_headings: &'static [&'static str],
        abundance_headings: &'static [&'static str],
    ) -> Self {
        Self { name, id_headings, abundance_headings, needs_sample_column: false }
    }
}

const QUANTITY_HEADINGS: &[&str] =
    &["abundance", "count", "counts", "reads", "numreads", "relativeabundance", "percentage"];
/// The first format that matches is used.
const PROFILE_FORMATS: &[ProfileFormat] = &[
    ProfileFormat::new(Some("bracken"), &["name"], &["newestreads"]),
    ProfileFormat::new(Some("metaphlan"), &["cladename"], &["relativeabundance"]),
    ProfileFormat::new(Some("kaiju"), &["taxonid"], &["reads"]),
    ProfileFormat::new(Some("sylph"), &["genomefile"], &["taxonomicabundance"]),
    ProfileFormat::new(
        Some("emu"),
        &["taxid", "species", "genus", "family", "order", "class", "phylum", "superkingdom"],
        &["estimatedcounts"],
    ),
    ProfileFormat {
        needs_sample_column: true,
        ..ProfileFormat::new(
            None,
            &["otu", "otuid", "asv", "asvid", "featureid", "feature", "taxon", "cladename"],
            QUANTITY_HEADINGS,
        )
    },
    ProfileFormat::new(None, TAXID_HEADINGS, QUANTITY_HEADINGS),
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ColumnRole {
    Id,
    Abundance,
    /// A whole lineage, or the rank at this depth of one.
    Lineage(usize),
    /// mothur's distance cutoff: a file may hold one table for each.
    Cutoff,
    /// The sample of a row, in a table that has one row per feature and sample.
    Sample,
    Taxid,
    TaxonName,
    Rank,
    /// Unused, and expected in the format.
    Annotation,
    /// Unused, and named in a notice.
    Ignored,
    /// Text under an unrecognised heading. A number here is an error, since it may be an abundance.
    Text,
    /// Has no heading, so it must be empty.
    Unnamed,
}

pub struct ColumnLayout {
    pub format: &'static str,
    pub orientation_hint: OrientationHint,
    pub roles: Vec<ColumnRole>,
    pub id_kind: IdKind,
    /// One per abundance column. Empty in a profile that does not name its sample.
    pub ids: Vec<String>,
}

impl ColumnLayout {
    pub fn from_sheet(sheet: &Sheet, empty_is_zero: bool) -> Self {
        if let Some(layout) = detect_mothur_layout(sheet) {
            return layout;
        }
        let keys = sheet.headings.iter().map(|heading| normalize_heading(heading)).collect_vec();
        let column_stats = ColumnStats::from_sheet(sheet);
        let row_count = sheet.body.clone().take(BLOCK_LINES).count();
        let columns = itertools::izip!(&sheet.headings, &keys, &column_stats);
        let roles = columns
            .map(|(heading, key, stats)| infer_role(heading, key, stats, row_count, empty_is_zero))
            .collect_vec();
        let mut layout = detect_profile_layout(sheet, &keys, &roles)
            .or_else(|| detect_combined_bracken_layout(sheet))
            .unwrap_or_else(|| infer_generic_layout(sheet, roles, &column_stats));
        layout.assign_taxon_roles(sheet, &keys);
        layout
    }

    fn from_roles(
        format: &'static str,
        orientation_hint: OrientationHint,
        sheet: &Sheet,
        roles: Vec<ColumnRole>,
    ) -> Self {
        let columns = sheet.headings.iter().zip(&roles);
        let abundances = columns.filter(|(_, role)| **role == ColumnRole::Abundance);
        let ids = abundances.map(|(heading, _)| heading.to_string()).collect();
        Self { format, orientation_hint, roles, id_kind: IdKind::Opaque, ids }
    }

    pub fn find_role(&self, role: ColumnRole) -> Option<usize> {
        self.roles.iter().position(|&other| other == role)
    }

    /// Finds the taxid, name and rank columns of a table that identifies taxa by taxid.
    fn assign_taxon_roles(&mut self, sheet: &Sheet, keys: &[String]) {
        let id_key = keys[self.find_role(ColumnRole::Id).unwrap_or(0)].as_str();
        let taxid_column = find_key(keys, TAXID_HEADINGS);
        let has_rank_names = |&column: &usize| {
            let mut rows = sheet.body.clone().take(BLOCK_LINES);
            self.format == "bracken"
                || rows.any(|row| Rank::from_name(&row.get_cell(column)).is_some())
        };
        let rank_column = find_key(keys, RANK_HEADINGS).filter(has_rank_names);
        let (id_kind, other_column, other_role) = if TAXID_HEADINGS.contains(&id_key) {
            (IdKind::Taxid, find_key(keys, NAME_HEADINGS), ColumnRole::TaxonName)
        } else if NAME_HEADINGS.contains(&id_key) && rank_column.is_some() {
            (IdKind::TaxonName, taxid_column, ColumnRole::Taxid)
        } else {
            let is_deeper = |depth| get_lineage_depth(id_key).is_some_and(|d| d > 0 && d < depth);
            if self.roles.iter().any(|r| matches!(r, ColumnRole::Lineage(d) if is_deeper(*d))) {
                self.id_kind = IdKind::Lineage;
            }
            return;
        };
        self.id_kind = id_kind;
        for (column, role) in [(other_column, other_role), (rank_column, ColumnRole::Rank)] {
            if let Some(current_role) = column.map(|column| &mut self.roles[column])
                && !matches!(current_role, ColumnRole::Abundance | ColumnRole::Lineage(_))
            {
                *current_role = role;
            }
        }
        if self.roles.contains(&ColumnRole::Rank) {
            self.orientation_hint = OrientationHint::Fixed(Orientation::FeaturesInRows);
        }
    }
}

/// Returns the index in `keys` of the first of `candidates` that it contains.
fn find_key(keys: &[String], candidates: &[&str]) -> Option<usize> {
    candidates.iter().find_map(|candidate| keys.iter().position(|key| key == candidate))
}

pub fn is_total(id: &str) -> bool {
    id.len() < 16
        && ["total", "totals", "sum", "grandtotal"].contains(&normalize_heading(id).as_str())
}

/// Whether `cell`, the first in a row of numbers, marks that row as a header of numeric ids.
pub fn is_corner_heading(cell: &str) -> bool {
    let key = normalize_heading(cell);
    let is_common_heading = ["", "index", "x"].contains(&key.as_str())
        || ["id", "name", "names"].iter().any(|ending| key.ends_with(ending));
    is_common_heading
        || cell.starts_with('#')
        || is_id_heading(cell)
        || get_lineage_depth(&key).is_some()
}

fn detect_mothur_layout(sheet: &Sheet) -> Option<ColumnLayout> {
    let count_column = sheet.find_column(&["numotus", "numasvs", "numphylos"])?;
    let cutoff_column = sheet.find_column(&["label"])?;
    let id_column = sheet.find_column(&["group"])?;
    let get_role = |heading: &str| {
        if heading.is_empty() { ColumnRole::Unnamed } else { ColumnRole::Abundance }
    };
    let mut roles: Vec<ColumnRole> =
        sheet.headings.iter().map(|heading| get_role(heading)).collect();
    roles[cutoff_column] = ColumnRole::Cutoff;
    roles[id_column] = ColumnRole::Id;
    roles[count_column] = ColumnRole::Annotation;
    Some(ColumnLayout::from_roles(
        "mothur_shared",
        OrientationHint::Fixed(Orientation::SamplesInRows),
        sheet,
        roles,
    ))
}

fn detect_combined_bracken_layout(sheet: &Sheet) -> Option<ColumnLayout> {
    let id_column = sheet.find_column(&["taxonomylvl"]).and(sheet.find_column(&["name"]))?;
    // Bracken's combined output has a `_num` and a `_frac` column for each sample.
    let get_role = |name: &str| {
        if name.ends_with("_num") { ColumnRole::Abundance } else { ColumnRole::Annotation }
    };
    let mut roles: Vec<ColumnRole> =
        sheet.headings.iter().map(|heading| get_role(heading)).collect();
    roles[id_column] = ColumnRole::Id;
    let orientation_hint = OrientationHint::Fixed(Orientation::FeaturesInRows);
    let mut columns = ColumnLayout::from_roles("bracken", orientation_hint, sheet, roles);
    columns.ids.iter_mut().for_each(|id| id.truncate(id.len() - "_num".len()));
    Some(columns).filter(|columns| !columns.ids.is_empty())
}

fn detect_profile_layout(
    sheet: &Sheet,
    keys: &[String],
    inferred_roles: &[ColumnRole],
) -> Option<ColumnLayout> {
    let sample_column = find_key(keys, &["samplefile", "file", "sample", "sampleid", "samplename"]);
    let match_format = |format: &ProfileFormat| {
        let id_column = find_key(keys, format.id_headings)?;
        let abundance_column = find_key(keys, format.abundance_headings)?;
        // A column of totals beside several samples may have the heading of a quantity.
        let other_columns = inferred_roles.iter().zip(keys).filter(|(role, key)| {
            **role == ColumnRole::Abundance
                && !QUANTITY_HEADINGS.iter().any(|quantity| key.contains(quantity))
        });
        let is_wide = format.name.is_none() && sample_column.is_none() && other_columns.count() > 1;
        // A plain table of one sample keeps its first column as ids.
        let is_plain = format.name.is_none()
            && sample_column.is_none()
            && id_column > 0
            && inferred_roles.iter().filter(|&&role| role == ColumnRole::Abundance).count() == 1;
        let lacks_sample = format.needs_sample_column && sample_column.is_none();
        (!is_wide && !is_plain && !lacks_sample).then_some((
            format.name,
            id_column,
            abundance_column,
        ))
    };
    let (name, id_column, abundance_column) = match find_key(keys, PLACEHOLDER_HEADINGS) {
        Some(1) => (Some("metaphlan"), 0, 1),
        _ => PROFILE_FORMATS.iter().find_map(match_format)?,
    };
    let get_role = |role: &ColumnRole| match role {
        _ if matches!(name, Some("metaphlan" | "bracken")) => ColumnRole::Annotation,
        ColumnRole::Abundance | ColumnRole::Text => ColumnRole::Ignored,
        _ => *role,
    };
    let mut roles = inferred_roles.iter().map(get_role).collect_vec();
    if contains_row_numbers(sheet, 0) {
        roles[0] = ColumnRole::Annotation;
    }
    if let Some(column) = sample_column.filter(|&column| column != id_column) {
        roles[column] = ColumnRole::Sample;
    }
    roles[id_column] = ColumnRole::Id;
    roles[abundance_column] = ColumnRole::Abundance;
    Some(ColumnLayout {
        format: name.unwrap_or(sheet.format_name()),
        orientation_hint: OrientationHint::Fixed(Orientation::FeaturesInRows),
        roles,
        id_kind: IdKind::Opaque,
        ids: find_sample_name(sheet).into_iter().collect(),
    })
}

/// Returns the name in a comment of `#SampleID` and the name, which MetaPhlAn may have swapped.
fn find_sample_name(sheet: &Sheet) -> Option<String> {
    let name = sheet.preamble.iter().rev().find_map(|row| {
        let label = row.get_cell(0);
        let value = row.get_cell(1);
        let is_placeholder = PLACEHOLDER_HEADINGS.contains(&normalize_heading(&value).as_str());
        match (is_sample_heading(&label), is_placeholder) {
            (true, false) => Some(value.into_owned()),
            (false, true) => Some(label.trim_start_matches('#').to_owned()),
            _ => None,
        }
    });
    name.filter(|name| !name.is_empty())
}

fn infer_generic_layout(
    sheet: &Sheet,
    mut roles: Vec<ColumnRole>,
    column_stats: &[ColumnStats],
) -> ColumnLayout {
    let id_column = find_id_column(sheet, column_stats);
    // Unnamed columns before the id column are padding or the row numbers of a data frame.
    let leading_unnamed =
        roles[..id_column].iter_mut().filter(|role| **role == ColumnRole::Unnamed);
    leading_unnamed.for_each(|role| *role = ColumnRole::Annotation);
    roles[id_column] = ColumnRole::Id;

    let id_heading = &sheet.headings[id_column];
    let orientation_hint = if is_feature_heading(id_heading)
        || TAXID_HEADINGS.contains(&normalize_heading(id_heading).as_str())
        || roles.iter().any(|r| matches!(r, ColumnRole::Lineage(_)))
    {
        OrientationHint::Suggested(Orientation::FeaturesInRows)
    } else if is_sample_heading(id_heading) {
        OrientationHint::Suggested(Orientation::SamplesInRows)
    } else {
        OrientationHint::Unknown
    };

    let numeric_columns =
        roles.iter().positions(|&role| role == ColumnRole::Abundance).collect_vec();
    let headings = numeric_columns.iter().map(|&column| &*sheet.headings[column]).collect_vec();
    let stats = numeric_columns.iter().map(|&column| &column_stats[column]);
    let are_samples = orientation_hint == OrientationHint::Suggested(Orientation::FeaturesInRows);
    let is_measurement =
        flag_measurements(&headings.iter().copied().zip(stats).collect_vec(), are_samples);
    let is_bar_plot =
        id_heading == "index" || is_sample_heading(id_heading) && roles.contains(&ColumnRole::Text);
    let is_metadata = flag_metadata_ids(&headings, is_bar_plot);
    for (index, &column) in numeric_columns.iter().enumerate() {
        if is_measurement[index] || is_metadata[index] && !are_samples {
            roles[column] = ColumnRole::Ignored;
        }
    }
    ColumnLayout::from_roles(sheet.format_name(), orientation_hint, sheet, roles)
}

/// Returns the first non-empty column, unless it does not contain ids and a later column does.
fn find_id_column(sheet: &Sheet, column_stats: &[ColumnStats]) -> usize {
    let first_column = column_stats.iter().position(|stats| stats.non_empty_count > 0).unwrap_or(0);
    let is_all_text =
        |next: &ColumnStats| next.text_count == column_stats[first_column].non_empty_count;
    if contains_row_numbers(sheet, first_column)
        && column_stats.get(first_column + 1).is_some_and(is_all_text)
    {
        return first_column + 1;
    }
    let is_taxon = column_stats[first_column].lineage_count > 0
        || get_lineage_depth(&normalize_heading(&sheet.headings[first_column])).is_some();
    let first_may_be_data = column_stats[first_column].text_count == 0 || is_taxon;
    let is_id_column = |column: &usize| {
        let is_distinguishable = column_stats[*column].text_count > 0 || column_stats.len() > 2;
        is_id_heading(&sheet.headings[*column])
            && (*column == first_column || first_may_be_data && is_distinguishable)
    };
    (first_column..column_stats.len()).find(is_id_column).unwrap_or(first_column)
}

/// R numbers the rows of a data frame from 1, and pandas from 0, under an empty heading.
fn contains_row_numbers(sheet: &Sheet, column: usize) -> bool {
    let cells = || sheet.body.clone().take(BLOCK_LINES).map(|row| row.get_cell(column));
    let is_sequence_from = |start: usize| {
        (start..).zip(cells()).all(|(row_number, cell)| cell.parse() == Ok(row_number))
    };
    sheet.headings[column].is_empty() && (is_sequence_from(0) || is_sequence_from(1))
}

fn infer_role(
    heading: &str,
    key: &str,
    stats: &ColumnStats,
    row_count: usize,
    empty_is_zero: bool,
) -> ColumnRole {
    let has_no_numbers = stats.number_count == 0;
    let depth = get_lineage_depth(key).or((stats.lineage_count > 0).then_some(0));
    // A single cell, or a column of `NA`, is more likely an invalid sample than an annotation.
    let is_annotation = stats.text_count > 0 && (row_count > 1 || NAME_HEADINGS.contains(&key))
        || stats.non_empty_count == 0 && row_count > 1 && !empty_is_zero;
    if let Some(depth) = depth.filter(|_| has_no_numbers) {
        ColumnRole::Lineage(depth)
    } else if heading.is_empty() {
        ColumnRole::Unnamed
    } else if TAXID_HEADINGS.contains(&key) || key == "sequence" {
        ColumnRole::Annotation
    } else if is_total(heading)
        || stats.taxid_path_count > stats.number_count / 2
        || key.ends_with("confidence")
        || key.ends_with("lineage")
    {
        ColumnRole::Ignored
    } else if has_no_numbers && (is_annotation || RANK_HEADINGS.contains(&key)) {
        ColumnRole::Text
    } else {
        ColumnRole::Abundance
    }
}
