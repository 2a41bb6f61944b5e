//! The reports of Kraken, Kraken 2, KrakenUniq and Bracken: one sample, as an indented taxonomy.
//!
//! A report is converted to a multi-rank profile with MetaPhlAn-style ids.

use foldhash::HashMap;

use super::raw::{OrientationHint, RawTable, build_lineage, check_abundance, check_ids};
use crate::data::sample::FeatureNaming;
use crate::data::taxon::{Rank, UNCLASSIFIED_ID, build_taxon_id, is_domain, is_host};
use crate::error::quote_text;
use crate::io::delimited::{Row, Rows};
use crate::io::limits::{FEATURES, LINEAGE_RANKS, TOTAL_ID_BYTES, check_id};
use crate::io::number::{DecimalMark, is_number, parse_plain_integer};
use crate::io::options::Orientation;
use crate::numeric::sparse::SparseRows;
use crate::{Error, Result};

/// A report with a line at this depth (two spaces per level) has lines of the main ranks.
const MIN_RANKED_INDENT: usize = 8;

/// Skips comments, and the header of a KrakenUniq report.
fn iter_rows(text: &str) -> impl Iterator<Item = Row<'_>> {
    let rows = Rows::new(text, 1, b'\t');
    rows.filter(|row| !row.text.starts_with('#') && !row.text.starts_with("%\treads\t"))
}

/// Without a rank code, a line resembles a row of numeric ids, counts and a lineage. Such a report
/// starts at the root, or with KrakenUniq's unclassified reads.
pub fn is_report(text: &str) -> bool {
    let first_line = iter_rows(text).next().and_then(|row| ReportLine::parse(row).ok());
    first_line.is_some_and(|line| {
        has_code_letter(&line.code) || line.name == "root" || line.code == "no rank"
    })
}

/// `--use-mpa-style` writes a lineage and a count on each line, and no header.
pub fn is_lineage_report(text: &str) -> bool {
    Rows::new(text, 1, b'\t').next().is_some_and(|row| {
        let is_top_rank =
            ["d_", "k_", "x__"].iter().any(|prefix| row.get_cell(0).starts_with(prefix));
        is_top_rank
            && parse_plain_integer(&row.get_cell(1)).is_some()
            && row.cells().nth(2).is_none()
    })
}

struct ReportLine {
    /// The read count of the whole clade.
    clade_reads: f64,
    /// `None` between the main ranks.
    rank: Option<Rank>,
    /// The rank code or, in a KrakenUniq report, the rank's name.
    code: String,
    indent: usize,
    name: String,
    taxid: String,
}

impl ReportLine {
    fn parse(row: Row) -> Result<Self> {
        let mut cells: Vec<_> = row.cells().take(10).collect();
        while cells.pop_if(|cell| cell.is_empty()).is_some() {}
        let (code, taxid, name) = match &cells[..] {
            // `--report-minimizer-data` adds two columns in the middle.
            [_, _, _, code, taxid, name] | [_, _, _, _, _, code, taxid, name] => {
                (code, taxid, name)
            }
            // KrakenUniq has three columns of k-mer statistics, and spells out the rank.
            [_, _, _, _, _, _, taxid, rank_name, name] => (rank_name, taxid, name),
            _ => {
                let cause =
                    format!("a line of a Kraken report has 6, 8 or 9 cells, not {}", cells.len());
                return Err(Error::malformed(cause).at_line(row.line));
            }
        };
        // Kraken 2.1.3 may omit the letter of a code.
        let is_valid_code = cells.len() == 9
            || has_code_letter(code)
            || code.bytes().all(|byte| byte.is_ascii_digit());
        if !is_valid_code || !is_number(&cells[0]) {
            return Err(Error::malformed("this is not a line of a Kraken report").at_line(row.line));
        }
        // GTDB databases may have their ranks only in the names, and NCBI's domains have no code
        // since 2025.
        let rank = Rank::from_name(code).filter(|&rank| rank != Rank::Strain);
        let raw_name = row.text.trim_end().rsplit('\t').next().unwrap_or_default();
        Ok(Self {
            clade_reads: parse_read_count(row, &cells[1])?,
            rank: rank.or_else(|| Rank::from_id(name)).or(is_domain(name).then_some(Rank::Domain)),
            indent: raw_name.trim_start_matches('"').bytes().take_while(|&b| b == b' ').count(),
            code: code.to_string(),
            name: name.to_string(),
            taxid: taxid.to_string(),
        })
    }
}

/// Whether `code` is the letter of a rank, and optionally a depth below that rank.
fn has_code_letter(code: &str) -> bool {
    let letter = code.trim_end_matches(|c: char| c.is_ascii_digit());
    letter.len() == 1 && "URDKPCOFGS-".contains(letter)
}

fn parse_read_count(row: Row, cell: &str) -> Result<f64> {
    let invalid_count_error =
        || Error::malformed(format!("{} is not a count of reads", quote_text(cell)));
    let reads = DecimalMark::Point.parse_number(cell).filter(|reads| reads.fract() == 0.0);
    reads
        .ok_or_else(invalid_count_error)
        .and_then(check_abundance)
        .map_err(|error| row.attach_position(1, error))
}

#[derive(Default)]
struct ProfileBuilder {
    ids: Vec<String>,
    reads: Vec<f64>,
    id_bytes: usize,
}

impl ProfileBuilder {
    fn add_taxon(&mut self, id: String, reads: f64) -> Result<()> {
        check_id(&id)?;
        self.id_bytes += id.len();
        self.ids.push(id);
        self.reads.push(reads);
        TOTAL_ID_BYTES.check(self.id_bytes).and(FEATURES.check(self.ids.len()))
    }

    /// Sums taxa of one lineage and name, which a database may list under several taxids.
    fn merge_equal_ids(&mut self) {
        let mut totals: HashMap<String, f64> = HashMap::default();
        let mut reads = std::mem::take(&mut self.reads).into_iter();
        self.ids.retain(|id| {
            let is_first = !totals.contains_key(id);
            *totals.entry(id.clone()).or_default() += reads.next().unwrap_or_default();
            is_first
        });
        self.reads = self.ids.iter().map(|id| totals[id]).collect();
    }

    fn into_table(self, format: &'static str) -> RawTable {
        let entries = (0..).zip(self.reads).map(|(taxon, reads)| (taxon, reads.max(0.0)));
        let values = SparseRows::from_rows(self.ids.len(), [entries]);
        let orientation_hint = OrientationHint::Fixed(Orientation::FeaturesInRows);
        let table = RawTable::new(format, orientation_hint, self.ids, vec![String::new()], values);
        RawTable { is_by_column: true, has_unnamed_sample: true, ..table }
    }
}

/// A main-rank ancestor of the current line.
struct Ancestor {
    indent: usize,
    /// The index of its taxon in the profile.
    index: usize,
}

pub fn read_report(text: &str) -> Result<RawTable> {
    let mut profile = ProfileBuilder::default();
    let mut ancestors: Vec<Ancestor> = Vec::new();
    let mut top_indent = usize::MAX;
    let mut host_indent = usize::MAX;
    let mut max_indent = 0;
    let mut unassigned = 0.0;
    for row in iter_rows(text) {
        let line = ReportLine::parse(row)?;
        if line.indent > host_indent {
            continue;
        }
        host_indent = usize::MAX;
        max_indent = max_indent.max(line.indent);
        while ancestors.pop_if(|ancestor| ancestor.indent >= line.indent).is_some() {}
        if line.indent <= top_indent {
            top_indent = line.indent;
            unassigned += line.clade_reads;
        }
        if is_host(&line.name) {
            host_indent = line.indent;
            ancestors.iter().for_each(|ancestor| profile.reads[ancestor.index] -= line.clade_reads);
            unassigned += if ancestors.is_empty() { 0.0 } else { line.clade_reads };
        } else if let Some(rank) = line.rank {
            let name = build_taxon_id(line.rank, &line.name, &line.taxid);
            let name = Rank::add_prefix(line.rank, &name);
            let id = match ancestors.last() {
                Some(parent) => format!("{}|{name}", profile.ids[parent.index]),
                None if line.indent == 0 && rank == Rank::Species && !profile.ids.is_empty() => {
                    let cause = "the report lacks the indentation that encodes its taxonomy";
                    return Err(Error::malformed(cause).at_line(row.line));
                }
                None => {
                    unassigned -= line.clade_reads;
                    name
                }
            };
            ancestors.push(Ancestor { indent: line.indent, index: profile.ids.len() });
            let result =
                profile.add_taxon(id, line.clade_reads).and(LINEAGE_RANKS.check(ancestors.len()));
            result.map_err(|error| error.at_line(row.line))?;
        }
    }
    if max_indent >= MIN_RANKED_INDENT && host_indent == usize::MAX && profile.ids.is_empty() {
        let cause = "no line of the report has a rank code or a name prefix such as `s__`";
        return Err(Error::malformed(cause));
    }
    profile.add_taxon(UNCLASSIFIED_ID.into(), unassigned)?;
    profile.merge_equal_ids();
    let lineages = profile.ids.iter().map(|id| build_lineage(id)).collect();
    let table = profile.into_table("kraken_report");
    Ok(RawTable { lineages, naming: FeatureNaming::TaxonName, ..table })
}

pub fn read_lineage_report(text: &str) -> Result<RawTable> {
    let mut profile = ProfileBuilder::default();
    for row in iter_rows(text) {
        let result = profile
            .add_taxon(row.get_cell(0).into_owned(), parse_read_count(row, &row.get_cell(1))?);
        result.map_err(|error| row.attach_position(0, error))?;
    }
    check_ids(&profile.ids, |index, error| {
        error.at(iter_rows(text).nth(index).map_or(1, |row| row.line), 1)
    })?;
    Ok(profile.into_table("kraken_lineages"))
}
