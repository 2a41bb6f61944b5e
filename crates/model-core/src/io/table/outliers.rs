//! Finds the columns and rows of a table that do not behave like its abundances.

use foldhash::HashSet;
use itertools::Itertools;

use crate::data::taxon::{
    LINEAGE_SEPARATORS, is_domain, is_lineage, is_path, is_stratum, is_unassigned,
};
use crate::io::delimited::Row;
use crate::io::header::{Sheet, normalize_heading};
use crate::io::metadata::is_missing;
use crate::io::number::DecimalMark;
use crate::io::text::BLOCK_LINES;

/// Endings of the headings of a feature's measurements. A sample may have such a name too, so the
/// column must also have no zero.
const MEASUREMENT_ENDINGS: &[&str] = &[
    "length",
    "seqlen",
    "coverage",
    "identity",
    "pident",
    "evalue",
    "score",
    "prevalence",
    "gccontent",
    "bootstrap",
];
/// Whole headings of measurements, which are too short or too common to match as endings.
const MEASUREMENT_HEADINGS: &[&str] = &[
    "gc",
    "len",
    "boot",
    "cov",
    "size",
    "mean",
    "average",
    "abundance",
    "count",
    "reads",
    "totalreads",
];
/// With fewer rows, a sample often has no zero and differs from the others by chance.
const MIN_ROW_COUNT: usize = 4;
/// The same for a column that differs only in being nearly constant.
const MIN_CONSTANT_ROW_COUNT: usize = 8;
/// The largest ratio of two amplicon lengths. A sample's counts span orders of magnitude.
const MAX_CONSTANT_RATIO: f64 = 1.25;

/// A summary of the first `BLOCK_LINES` cells of a column.
#[derive(Clone, Default)]
pub struct ColumnStats {
    pub non_empty_count: usize,
    pub number_count: usize,
    pub text_count: usize,
    pub lineage_count: usize,
    /// Cells such as `2;1239;1301`.
    pub taxid_path_count: usize,
    fraction_count: usize,
    /// Fractions such as `1.234`, which may be thousands.
    ambiguous_count: usize,
    /// The positive numbers, with their row indices.
    positive_entries: Vec<(usize, f64)>,
}

impl ColumnStats {
    pub fn from_sheet(sheet: &Sheet) -> Vec<Self> {
        let mut column_stats = vec![Self::default(); sheet.headings.len()];
        for (row, cells) in sheet.body.clone().take(BLOCK_LINES).map(Row::cells).enumerate() {
            for (stats, cell) in column_stats.iter_mut().zip(cells).filter(|(_, c)| !c.is_empty()) {
                stats.add_cell(row, &cell);
            }
        }
        column_stats
    }

    fn add_cell(&mut self, row: usize, cell: &str) {
        self.non_empty_count += 1;
        match DecimalMark::Point
            .parse_number(cell)
            .or_else(|| DecimalMark::Comma.parse_number(cell))
        {
            // mOTUs writes -1 in its text columns for unassigned reads.
            Some(-1.0) => {}
            Some(value) => {
                let may_be_thousands = value >= 1.0 && cell.bytes().nth_back(3) == Some(b'.');
                self.number_count += 1;
                self.fraction_count += usize::from(value.fract() != 0.0);
                self.ambiguous_count += usize::from(may_be_thousands);
                self.positive_entries.extend((value > 0.0).then_some((row, value)));
            }
            None if is_text(cell) => {
                self.text_count += 1;
                self.lineage_count += usize::from(is_lineage(cell));
            }
            None => self.taxid_path_count += usize::from(is_path(cell)),
        }
    }

    fn iter_values(&self) -> impl Iterator<Item = f64> {
        self.positive_entries.iter().map(|entry| entry.1)
    }

    fn has_no_zero(&self) -> bool {
        self.number_count > 0 && self.positive_entries.len() == self.number_count
    }

    fn get_min(&self) -> f64 {
        self.iter_values().fold(f64::INFINITY, f64::min)
    }

    fn get_max(&self) -> f64 {
        self.iter_values().fold(0.0, f64::max)
    }

    /// Whether the values are the proportions or percentages of one whole sample.
    fn is_composition(&self) -> bool {
        let sum: f64 = self.iter_values().sum();
        [1.0, 100.0].iter().any(|whole| (sum / whole - 1.0).abs() < 0.01)
    }
}

/// Whether `cell`, which is not a number, is a word other than a missing value.
pub fn is_text(cell: &str) -> bool {
    cell.contains(char::is_alphabetic) && !is_missing(cell)
}

/// For each numeric column, whether it is a measurement or a total: a confidence beside counts, a
/// length beside proportions, a constant beside sparse samples, or the sum of the other columns.
pub fn flag_measurements(columns: &[(&str, &ColumnStats)], are_samples: bool) -> Vec<bool> {
    let has_measurement_heading = |heading: &str| {
        let key = normalize_heading(heading);
        MEASUREMENT_HEADINGS.contains(&key.as_str())
            || MEASUREMENT_ENDINGS.iter().any(|ending| key.ends_with(ending))
    };
    let mut flags = (columns.iter())
        .map(|(heading, stats)| stats.has_no_zero() && has_measurement_heading(heading))
        .collect_vec();
    // HUMAnN ends the heading of every sample with `_Coverage`.
    if columns.iter().all(|(heading, _)| has_measurement_heading(heading)) {
        return vec![false; columns.len()];
    }
    let others = columns.iter().zip(&flags).filter(|(_, is_flagged)| !**is_flagged);
    let others = others.map(|(column, _)| column.1).collect_vec();
    let (fractional, whole): (Vec<&ColumnStats>, Vec<&ColumnStats>) = (others.iter().copied())
        .filter(|stats| !stats.positive_entries.is_empty())
        .partition(|stats| stats.fraction_count > 0);
    let is_score = |stats: &ColumnStats| {
        stats.has_no_zero()
            && 2 * stats.fraction_count >= stats.number_count
            && stats.ambiguous_count < stats.fraction_count
            && stats.get_max() <= 100.0
            && !stats.is_composition()
    };
    let is_count_table =
        whole.len() >= 2 * fractional.len() && fractional.iter().all(|stats| is_score(stats));
    let is_fraction_table = fractional.len() >= 2 * whole.len();
    let max_fraction = fractional.iter().map(|stats| stats.get_max()).fold(0.0, f64::max);
    let is_sparse = 2 * others.iter().filter(|stats| !stats.has_no_zero()).count() > others.len();
    let mut row_sums = [0.0; BLOCK_LINES];
    let entries = others.iter().flat_map(|stats| &stats.positive_entries);
    entries.for_each(|&(row, value)| row_sums[row] += value);
    let has_three_addends = whole.len() + fractional.len() > 3;

    for ((heading, stats), is_flagged) in columns.iter().zip(&mut flags) {
        if !stats.has_no_zero() || stats.number_count < MIN_ROW_COUNT || is_taxon_id(heading) {
            continue;
        }
        let has_other_type = match stats.fraction_count {
            0 => is_fraction_table && stats.get_min() > max_fraction,
            _ => is_count_table,
        };
        let is_constant = are_samples
            && is_sparse
            && stats.number_count >= MIN_CONSTANT_ROW_COUNT
            && (1.0..=MAX_CONSTANT_RATIO * stats.get_min()).contains(&(stats.get_max() - 1.0));
        let is_half_of_row =
            |&(row, value): &(usize, f64)| (2.0 * value / row_sums[row] - 1.0).abs() < 1e-6;
        let is_total = has_three_addends && stats.positive_entries.iter().all(is_half_of_row);
        *is_flagged |= has_other_type || is_constant || is_total;
    }
    flags
}

fn is_taxon_id(id: &str) -> bool {
    is_lineage(id) || is_path(id) || is_domain(id) || is_unassigned(id)
}

/// For each id, whether it is metadata before or after one run of lineages, as QIIME 2's bar plot
/// and LEfSe write it. Unless `is_bar_plot`, most ids must be lineages, and an id with a digit is
/// taken to be a feature such as `OTU_12`.
pub fn flag_metadata_ids<T: AsRef<str>>(ids: &[T], is_bar_plot: bool) -> Vec<bool> {
    let ids = || ids.iter().map(AsRef::as_ref);
    // A bar plot starts with its taxa.
    let is_bar_plot = is_bar_plot && ids().next().is_some_and(is_taxon_id);
    let is_run_member = |id: &str| is_path(id) || is_bar_plot && is_lineage(id);
    let no_flags = vec![false; ids().len()];
    let Some((first, last)) = ids().positions(is_run_member).minmax().into_option() else {
        return no_flags;
    };
    let top_names: HashSet<&str> = (ids().filter(|id| is_run_member(id)))
        .filter_map(|id| id.split(LINEAGE_SEPARATORS).next())
        .collect();
    let is_taxon = |id: &str| {
        is_taxon_id(id) || top_names.contains(id) || normalize_heading(id).starts_with("other")
    };
    let run_length = last + 1 - first;
    let has_common_names = top_names.len() < run_length && 2 * run_length > ids().len();
    if !(is_bar_plot || has_common_names)
        || !ids().skip(first).take(run_length).all(is_taxon)
        || ids().any(is_stratum)
    {
        return no_flags;
    }
    let has_digit = |id: &str| id.contains(|c: char| c.is_ascii_digit());
    ids().map(|id| !is_taxon(id) && (is_bar_plot || !has_digit(id))).collect()
}
