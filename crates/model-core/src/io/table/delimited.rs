//! Tables in TSV or CSV: wide tables of many samples, and the profiles of one.

use std::sync::OnceLock;

use foldhash::{HashMap, HashSet};
use itertools::Itertools;
use rayon::prelude::*;

use super::columns::{ColumnLayout, ColumnRole, is_corner_heading, is_total};
use super::outliers::{flag_metadata_ids, is_text};
use super::raw::{RawTable, check_abundance, check_ids};
use super::taxa::{IdKind, TaxonCells, has_equal_rank_totals, resolve_listed_ranks};
use crate::data::table::sum_by_feature;
use crate::data::target::select_by_indices;
use crate::data::taxon::{UNCLASSIFIED_ID, is_lineage, strip_rank_prefix};
use crate::error::quote_text;
use crate::io::delimited::{Row, Rows};
use crate::io::header::{Sheet, normalize_heading};
use crate::io::limits::{ENTRIES, TABLE_DIMENSION, TOTAL_ID_BYTES, check_id};
use crate::io::number::{
    DecimalMark, DecimalMarkDetection, detect_decimal_mark, is_number, parse_plain_integer,
};
use crate::io::options::UploadOptions;
use crate::io::sheet_kind::ensure_abundance_sheet;
use crate::io::taxonomy::{get_lineage_depth, merge_ranks};
use crate::io::text::{BLOCK_LINES, Block, BlockReader};
use crate::numeric::sparse::SparseRows;
use crate::{Error, Notice, NoticeCode, Result};

pub fn read_table(
    first_block: &Block,
    mut blocks: BlockReader,
    options: &UploadOptions,
    notices: &mut Vec<Notice>,
) -> Result<RawTable> {
    let sheet = Sheet::new(&first_block.text, TABLE_DIMENSION)?;
    if options.orientation.is_none() {
        ensure_abundance_sheet(&sheet)?;
    }
    let columns = ColumnLayout::from_sheet(&sheet, options.empty_cells_are_zero);
    check_short_header(&sheet, &columns)?;
    notices.extend(check_id_column(&sheet, &columns)?);
    check_header(&sheet, &columns)?;
    let parser = RowParser::new(&sheet, &columns, options);
    let mut builder = TableBuilder::new(columns.ids.len().max(1));

    // Decompress the next block while the current one is parsed.
    let mut process_block = |rows: Rows| {
        let (result, next_block) =
            rayon::join(|| builder.add_rows(parser.parse_rows(rows)?), || blocks.read_block());
        result.and(next_block)
    };
    let mut block = process_block(sheet.body.clone())?;
    while !block.text.is_empty() {
        block = process_block(Rows::new(&block.text, block.first_line, sheet.separator))?;
    }

    if builder.ids.is_empty() {
        let cause = match &options.mothur_label {
            Some(label) if builder.has_other_cutoffs => {
                format!("no row has label {}", quote_text(label))
            }
            _ if !builder.ignored_ids.is_empty() => "no row under this header has numbers".into(),
            _ => "the table has a header and no rows".into(),
        };
        return Err(Error::malformed(cause).at_line(sheet.header.line));
    }
    let id_column = columns.find_role(ColumnRole::Id).unwrap_or(0);
    let mut column_ids = columns.ids.clone();
    if columns.roles.contains(&ColumnRole::Sample) {
        column_ids = builder.pivot_samples()?;
    } else {
        check_ids(&builder.ids, |row, error| error.at(builder.line_numbers[row], id_column + 1))?;
        builder.drop_metadata_rows();
    }
    notices.extend(sheet.build_title_notice("table"));
    notices.extend(build_exclusion_notices(&sheet, &parser, &builder));

    let has_unnamed_sample = column_ids.is_empty();
    column_ids.extend(has_unnamed_sample.then(String::new));
    let TableBuilder { ids, values, lineages, unassigned_ids, .. } = builder;
    let table = RawTable::new(columns.format, columns.orientation_hint, ids, column_ids, values);
    let mut table = RawTable { lineages, unassigned_ids, has_unnamed_sample, ..table };
    if columns.roles.contains(&ColumnRole::Rank) || has_equal_rank_totals(&table) {
        resolve_listed_ranks(&mut table, options.rank)?;
        // Ids that differed only in their rank prefixes may now be equal.
        check_ids(&table.row_ids, |_, error| error)?;
    }
    Ok(table)
}

/// Whether two headings differ only in their digits, as the names of samples often do.
fn have_same_stem(left: &str, right: &str) -> bool {
    let get_stem = |heading: &str| heading.replace(|c: char| c.is_ascii_digit(), "");
    get_stem(left) == get_stem(right)
}

/// R omits the first heading. If it is the last one that is absent, each sample would get the
/// abundances of the next.
fn check_short_header(sheet: &Sheet, columns: &ColumnLayout) -> Result<()> {
    let [_, first_heading, .., last_heading] = &sheet.headings[..] else { return Ok(()) };
    let key = normalize_heading(last_heading);
    let is_suspect = match columns.roles.last() {
        _ if !sheet.omits_first_heading || key.contains("tax") => false,
        Some(ColumnRole::Lineage(_)) => get_lineage_depth(&key).is_none(),
        Some(ColumnRole::Text) => {
            is_corner_heading(first_heading)
                || have_same_stem(last_heading, &sheet.headings[sheet.headings.len() - 2])
        }
        _ => false,
    };
    let cause = format!(
        "the header has one cell fewer than the rows: either the id column has no heading and the \
         text in the last column is headed {}, or the last column has none; add the missing heading",
        quote_text(last_heading)
    );
    if is_suspect { Err(Error::malformed(cause).at_line(sheet.header.line)) } else { Ok(()) }
}

/// A table that was saved without its row names has abundances where the ids are expected.
fn check_id_column(sheet: &Sheet, columns: &ColumnLayout) -> Result<Option<Notice>> {
    let [heading, next_heading, ..] = &sheet.headings[..] else { return Ok(None) };
    let mut cells = sheet.body.clone().take(BLOCK_LINES).map(|row| row.get_cell(0));
    if columns.roles[0] != ColumnRole::Id
        || is_corner_heading(heading)
        || is_number(heading)
        || cells.clone().next().is_none()
        || !cells.clone().all(|cell| is_number(&cell))
    {
        return Ok(None);
    }
    let description = format!("the first column, {}, contains only numbers", quote_text(heading));
    if have_same_stem(heading, next_heading) || is_lineage(heading) || !cells.all_unique() {
        let cause = format!(
            "{description}, like the abundance columns; add a column of ids, or head this one `id`"
        );
        return Err(sheet.attach_heading_position(0, Error::malformed(cause)));
    }
    let message = format!("{description}; they are read as ids, not as abundances");
    Ok(Some(Notice::new(NoticeCode::FirstColumnNumeric, message)))
}

fn check_header(sheet: &Sheet, columns: &ColumnLayout) -> Result<()> {
    let header_error = |cause: &str| Err(Error::malformed(cause).at_line(sheet.header.line));
    let abundance_columns: Vec<_> =
        columns.roles.iter().positions(|&r| r == ColumnRole::Abundance).collect();
    if abundance_columns.is_empty() {
        return header_error("no column under this header contains abundances");
    }
    let are_ids_numeric = !columns.ids.is_empty() && columns.ids.iter().all(|id| is_number(id));
    if are_ids_numeric
        && columns.roles[0] == ColumnRole::Id
        && !is_corner_heading(&sheet.headings[0])
    {
        return header_error(
            "this line contains abundances, and the table needs a header above it; if the numbers \
             are ids, make the first cell `id`",
        );
    }
    check_ids(&columns.ids, |index, error| {
        sheet.attach_heading_position(abundance_columns[index], error)
    })
}

fn build_exclusion_notices(
    sheet: &Sheet,
    parser: &RowParser,
    builder: &TableBuilder,
) -> Vec<Notice> {
    let mut notices = Vec::new();
    let roles = sheet.headings.iter().zip(parser.roles);
    let ignored = roles.filter(|(_, role)| matches!(role, ColumnRole::Text | ColumnRole::Ignored));
    notices.extend(Notice::from_items(
        NoticeCode::ColumnsIgnored,
        "columns of the table that are not abundances, ignored",
        ignored.map(|(heading, _)| heading),
    ));
    notices.extend(Notice::from_items(
        NoticeCode::RowsIgnored,
        "rows of the table that are not abundances, ignored",
        &builder.ignored_ids,
    ));
    if let Some(line) = builder.total_line {
        let message = format!("line {line} of the table contains totals, and is ignored");
        notices.push(Notice::new(NoticeCode::TotalRowIgnored, message));
    }
    if let Some(cutoff) = parser.cutoff.as_ref().filter(|_| builder.has_other_cutoffs) {
        let cutoff = quote_text(&cutoff.label);
        let message = format!("only the rows of label {cutoff} are used; see `mothur_label`");
        notices.push(Notice::new(NoticeCode::MothurLabelChosen, message));
    }
    notices
}

#[derive(Default)]
struct ParsedRow {
    line: usize,
    id: String,
    lineage: Option<String>,
    /// Set in a table that has one row per feature and sample.
    sample_id: Option<String>,
    is_unassigned: bool,
    /// Whether the row has words in place of all its abundances.
    is_text: bool,
    has_other_cutoff: bool,
    entries: Vec<(u32, f64)>,
}

/// The selected value of a mothur file's `label` column.
struct MothurCutoff {
    column: usize,
    label: String,
}

struct RowParser<'a> {
    roles: &'a [ColumnRole],
    id_kind: IdKind,
    id_column: usize,
    id_heading: String,
    /// For each column, the number of consecutive abundance columns that start at it.
    abundance_run_lengths: Vec<usize>,
    separator: u8,
    empty_is_zero: bool,
    cutoff: Option<MothurCutoff>,
    /// Determined by the first block with a value that is not a plain integer.
    mark: OnceLock<Result<DecimalMark>>,
}

impl<'a> RowParser<'a> {
    fn new(sheet: &Sheet, columns: &'a ColumnLayout, options: &UploadOptions) -> Self {
        let roles = &columns.roles[..];
        let id_column = columns.find_role(ColumnRole::Id).unwrap_or(0);
        let mut abundance_run_lengths = vec![0; roles.len() + 1];
        for column in roles.iter().positions(|&role| role == ColumnRole::Abundance).rev() {
            abundance_run_lengths[column] = abundance_run_lengths[column + 1] + 1;
        }
        let mark = options.decimal_mark.map_or_else(OnceLock::new, |mark| OnceLock::from(Ok(mark)));
        let cutoff = roles.iter().position(|&role| role == ColumnRole::Cutoff).map(|column| {
            let first_label =
                sheet.body.clone().next().map(|row| row.get_cell(column).into_owned());
            MothurCutoff {
                column,
                label: options.mothur_label.clone().or(first_label).unwrap_or_default(),
            }
        });
        // The header lists the OTUs of the first cutoff; later ones have fewer.
        let is_later_cutoff = cutoff.is_some() && options.mothur_label.is_some();
        let empty_is_zero = options.empty_cells_are_zero || is_later_cutoff;
        Self {
            roles,
            id_kind: columns.id_kind,
            id_column,
            id_heading: sheet.headings[id_column].to_string(),
            abundance_run_lengths,
            separator: sheet.separator,
            empty_is_zero,
            cutoff,
            mark,
        }
    }

    fn parse_rows(&self, rows: Rows) -> Result<Vec<ParsedRow>> {
        let is_comment = |row: &Row| row.text.starts_with('#') && row.get_cell(1).is_empty();
        let rows: Vec<Row> = rows.filter(|row| !is_comment(row)).collect();
        let parse_row = |&row: &Row| {
            self.parse_row(row, &rows).or_else(|error| self.parse_text_row(row).ok_or(error))
        };
        let parsed: Vec<_> = rows.par_iter().map(parse_row).collect();
        // Collect in row order, so that the first error in the file is the one reported.
        parsed.into_iter().collect()
    }

    /// Accepts a second header line, or a row of sample metadata. A repeat of the header may start
    /// a table of other samples, so it remains an error.
    fn parse_text_row(&self, row: Row) -> Option<ParsedRow> {
        let cells = row.cells().zip(self.roles).filter(|(_, role)| **role == ColumnRole::Abundance);
        let cells = cells.map(|(cell, _)| cell).collect_vec();
        let id = row.get_cell(self.id_column).into_owned();
        let is_text = !cells.iter().any(|cell| is_number(cell))
            && cells.iter().filter(|cell| is_text(cell)).count() > 1
            && id != self.id_heading;
        is_text.then(|| ParsedRow { id, is_text, ..ParsedRow::default() })
    }

    fn parse_row(&self, row: Row, block: &[Row]) -> Result<ParsedRow> {
        let mut parsed = ParsedRow { line: row.line, ..ParsedRow::default() };
        if self.cutoff.as_ref().is_some_and(|cutoff| row.get_cell(cutoff.column) != cutoff.label) {
            return Ok(ParsedRow { has_other_cutoff: true, ..parsed });
        }
        let mut ranks = Vec::new();
        let mut taxon = TaxonCells::default();
        let mut cells = row.cells();
        let mut column = 0;
        let mut abundance_index = 0;
        while column < self.roles.len() {
            let zero_count = cells.skip_zeros(self.abundance_run_lengths[column]);
            column += zero_count;
            abundance_index += zero_count as u32;
            let Some(&role) = self.roles.get(column) else { break };
            let build_error = |cause: String| row.attach_position(column, Error::malformed(cause));
            let cell = match cells.next() {
                None if role == ColumnRole::Abundance && !self.empty_is_zero => {
                    let expected_count = self.roles.len();
                    return Err(build_error(format!(
                        "the row has {column} cells, not {expected_count}"
                    )));
                }
                cell => cell.unwrap_or_default(),
            };
            match role {
                ColumnRole::Abundance => {
                    let value = self.parse_abundance(&cell, block);
                    let attach_position = |e: Error| {
                        if e.line.is_some() { e } else { row.attach_position(column, e) }
                    };
                    parsed.entries.push((abundance_index, value.map_err(attach_position)?));
                    abundance_index += 1;
                }
                // Emu and Kaiju leave the taxon of unclassified reads empty.
                ColumnRole::Id if cell.is_empty() && self.has_taxon_ids() => {
                    parsed.id = UNCLASSIFIED_ID.into();
                }
                ColumnRole::Sample => {
                    check_id(&cell).map_err(|error| row.attach_position(column, error))?;
                    parsed.sample_id = Some(cell.into_owned());
                }
                ColumnRole::Taxid => taxon.taxid = cell,
                ColumnRole::TaxonName => taxon.name = cell,
                ColumnRole::Rank => taxon.rank = Some(cell),
                ColumnRole::Id => {
                    check_id(&cell).map_err(|error| row.attach_position(column, error))?;
                    parsed.id = cell.into_owned();
                }
                ColumnRole::Lineage(depth) => ranks.push((depth, cell)),
                ColumnRole::Text if is_number(&cell) && cell != "-1" => {
                    return Err(build_error(format!("the number {cell} is in a column of text")));
                }
                ColumnRole::Unnamed if !cell.is_empty() => {
                    return Err(build_error(format_missing_heading_message(&cell)));
                }
                ColumnRole::Text
                | ColumnRole::Unnamed
                | ColumnRole::Annotation
                | ColumnRole::Ignored
                | ColumnRole::Cutoff => {}
            }
            column += 1;
        }
        if let Some((extra_offset, cell)) = cells.find_position(|cell| !cell.is_empty()) {
            return Err(row.attach_position(
                column + extra_offset,
                Error::malformed(format_missing_heading_message(&cell)),
            ));
        }
        if self.id_kind == IdKind::Lineage {
            let depth = get_lineage_depth(&normalize_heading(&self.id_heading)).unwrap_or(1);
            ranks.push((depth, parsed.id.clone().into()));
        }
        parsed.lineage = (!ranks.is_empty()).then(|| merge_ranks(ranks));
        if self.id_kind == IdKind::Lineage
            && let Some(lineage) = parsed.lineage.as_ref().filter(|lineage| !lineage.is_empty())
        {
            parsed.id.clone_from(lineage);
        }
        let has_lineage = parsed.lineage.as_ref().is_some_and(|lineage| !lineage.is_empty());
        parsed.is_unassigned =
            self.id_kind == IdKind::Taxid && taxon.is_unassigned(&parsed.id, has_lineage);
        parsed.id = taxon.build_row_id(parsed.id, self.id_kind);
        Ok(parsed)
    }

    fn has_taxon_ids(&self) -> bool {
        self.id_kind == IdKind::Taxid
            || get_lineage_depth(&normalize_heading(&self.id_heading))
                .is_some_and(|depth| depth > 0)
    }

    fn parse_abundance(&self, cell: &str, block: &[Row]) -> Result<f64> {
        if let Some(count) = parse_plain_integer(cell) {
            return Ok(count);
        }
        if cell.is_empty() {
            let cause = "the cell is empty; if empty means 0, set `empty_cells_are_zero`";
            return if self.empty_is_zero { Ok(0.0) } else { Err(Error::malformed(cause)) };
        }
        let mark = self.mark.get_or_init(|| self.resolve_decimal_mark(block)).clone()?;
        let value = mark.parse_number(cell).ok_or_else(|| {
            let problem = match (is_number(cell), mark) {
                (false, _) => "is not a number",
                (true, DecimalMark::Point) => "does not have the decimal point of the other cells",
                (true, DecimalMark::Comma) => "does not have the decimal comma of the other cells",
            };
            Error::malformed(format!("{} {problem}", quote_text(cell)))
        })?;
        check_abundance(value)
    }

    fn resolve_decimal_mark(&self, block: &[Row]) -> Result<DecimalMark> {
        let cells = block.iter().flat_map(|&row| {
            let cells = row.cells().zip(self.roles).enumerate();
            let abundances = cells.filter(|(_, (_, role))| **role == ColumnRole::Abundance);
            abundances.map(move |(column, (cell, _))| ((row, column), cell))
        });
        match detect_decimal_mark(cells, self.separator) {
            DecimalMarkDetection::Detected(mark) => Ok(mark),
            DecimalMarkDetection::Undetermined => Ok(DecimalMark::Point),
            DecimalMarkDetection::Ambiguous((row, column), error) => {
                Err(row.attach_position(column, error))
            }
        }
    }
}

fn format_missing_heading_message(cell: &str) -> String {
    format!("{} is in a column that has no heading", quote_text(cell))
}

/// Accumulates the parsed rows.
struct TableBuilder {
    ids: Vec<String>,
    line_numbers: Vec<usize>,
    lineages: Vec<String>,
    /// One per row, or empty if the samples are in columns.
    sample_ids: Vec<String>,
    unassigned_ids: HashSet<String>,
    ignored_ids: Vec<String>,
    id_bytes: usize,
    values: SparseRows,
    total_line: Option<usize>,
    has_other_cutoffs: bool,
}

impl TableBuilder {
    fn new(column_count: usize) -> Self {
        Self {
            ids: Vec::new(),
            line_numbers: Vec::new(),
            lineages: Vec::new(),
            sample_ids: Vec::new(),
            unassigned_ids: HashSet::default(),
            ignored_ids: Vec::new(),
            id_bytes: 0,
            values: SparseRows::new(column_count),
            total_line: None,
            has_other_cutoffs: false,
        }
    }

    fn add_rows(&mut self, rows: Vec<ParsedRow>) -> Result<()> {
        for row in rows {
            if row.has_other_cutoff {
                self.has_other_cutoffs = true;
            } else if row.is_text {
                self.id_bytes += row.id.len();
                self.ignored_ids.push(row.id);
            } else if is_total(&row.id) {
                self.total_line = Some(row.line);
            } else {
                self.id_bytes += row.id.len() + row.lineage.as_ref().map_or(0, String::len);
                self.id_bytes += row.sample_id.as_ref().map_or(0, String::len);
                if row.is_unassigned {
                    self.unassigned_ids.insert(strip_rank_prefix(&row.id).into());
                }
                self.sample_ids.extend(row.sample_id);
                self.ids.push(row.id);
                self.line_numbers.push(row.line);
                self.lineages.extend(row.lineage);
                self.values.push_row(row.entries);
            }
        }
        TABLE_DIMENSION.check(self.ids.len() + self.ignored_ids.len())?;
        TOTAL_ID_BYTES.check(self.id_bytes)?;
        ENTRIES.check(self.values.entry_count())
    }

    /// Keeps the ids and lineages of `rows`, whose abundances are now `values`.
    fn retain_rows(&mut self, rows: &[usize], values: SparseRows) {
        self.ids = select_by_indices(&self.ids, rows);
        if !self.lineages.is_empty() {
            self.lineages = select_by_indices(&self.lineages, rows);
        }
        self.values = values;
    }

    fn drop_metadata_rows(&mut self) {
        let is_metadata = flag_metadata_ids(&self.ids, false);
        if is_metadata.contains(&true) {
            let (dropped_rows, rows): (Vec<usize>, Vec<usize>) =
                (0..self.ids.len()).partition(|&row| is_metadata[row]);
            self.ignored_ids.extend(select_by_indices(&self.ids, &dropped_rows));
            self.retain_rows(&rows, self.values.select_rows(&rows));
        }
    }

    /// Converts one row per feature and sample to one row per feature. Returns the sample ids.
    fn pivot_samples(&mut self) -> Result<Vec<String>> {
        let sample_ids = self.sample_ids.iter().unique().cloned().collect_vec();
        let sample_indices: HashMap<&String, u32> = sample_ids.iter().zip(0..).collect();
        let first_rows = (0..self.ids.len()).unique_by(|&row| &self.ids[row]).collect_vec();
        let feature_indices: HashMap<&String, usize> =
            first_rows.iter().map(|&row| &self.ids[row]).zip(0..).collect();
        let mut entries_by_feature = vec![Vec::new(); first_rows.len()];
        let mut seen_pairs = HashSet::default();
        for (row, (id, sample_id)) in self.ids.iter().zip(&self.sample_ids).enumerate() {
            // Kaiju has several rows without a taxid.
            if !seen_pairs.insert((id, sample_id)) && strip_rank_prefix(id) != UNCLASSIFIED_ID {
                let id = quote_text(id);
                let sample_id = quote_text(sample_id);
                let cause = format!("the id {id} appears twice for the sample {sample_id}");
                return Err(Error::malformed(cause).at_line(self.line_numbers[row]));
            }
            let values = self.values.row(row).values.iter();
            entries_by_feature[feature_indices[id]]
                .extend(values.map(|&value| (sample_indices[sample_id], value)));
        }
        let rows = entries_by_feature.into_iter().map(sum_by_feature);
        self.retain_rows(&first_rows, SparseRows::from_rows(sample_ids.len(), rows));
        Ok(sample_ids)
    }
}
