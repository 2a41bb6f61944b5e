//! Locates the header of a delimited file, below any title and comment lines.

use std::borrow::Cow;
use std::cmp::Reverse;

use itertools::Itertools;

use super::delimited::{Row, Rows, detect_separator};
use super::limits::{LINES, Limit};
use super::number::is_number;
use super::text::{BLOCK_LINES, count_lines};
use crate::{Error, Notice, NoticeCode, Result};

/// Common headings of a sample id column, in the form that [`normalize_heading`] returns.
const SAMPLE_HEADINGS: &[&str] = &["sampleid", "samplename", "sample", "samples", "sampleids"];
const FEATURE_HEADINGS: &[&str] =
    &["otuid", "otu", "otus", "asvid", "asv", "featureid", "feature", "cladename", "taxon", "taxa"];

/// Lower-cases `heading` and keeps its first 32 alphanumeric characters.
pub fn normalize_heading(heading: &str) -> String {
    let characters = heading.chars().filter(|c| c.is_alphanumeric()).take(32);
    characters.map(|c| c.to_ascii_lowercase()).collect()
}

pub fn is_sample_heading(heading: &str) -> bool {
    SAMPLE_HEADINGS.contains(&normalize_heading(heading).as_str())
}

pub fn is_feature_heading(heading: &str) -> bool {
    FEATURE_HEADINGS.contains(&normalize_heading(heading).as_str())
}

pub fn is_id_heading(heading: &str) -> bool {
    is_sample_heading(heading) || is_feature_heading(heading) || normalize_heading(heading) == "id"
}

/// Delimited text, split into preamble, header and body.
pub struct Sheet<'a> {
    pub separator: u8,
    pub preamble: Vec<Row<'a>>,
    pub header: Row<'a>,
    /// One per column; empty where the header has none.
    pub headings: Vec<Cow<'a, str>>,
    /// Whether the header has no cell for the first column, as when R writes row names.
    pub omits_first_heading: bool,
    pub body: Rows<'a>,
}

impl<'a> Sheet<'a> {
    pub fn new(text: &'a str, column_limit: Limit) -> Result<Self> {
        LINES.check(count_lines(text))?;
        let separator = detect_separator(text);
        let mut body = Rows::new(text, 1, separator);
        let shapes = body.clone().take(BLOCK_LINES).map(|row| RowShape::new(row, column_limit));
        let shapes: Vec<RowShape> = shapes.try_collect()?;
        if shapes.is_empty() {
            return Err(Error::malformed("the file is empty"));
        }
        let header_index = find_header_index(&shapes).ok_or_else(|| {
            Error::malformed("no line has columns separated by tabs, commas or semicolons")
        })?;
        let preamble = body.by_ref().take(header_index).collect();
        let header = body.next().expect("the header is one of these rows");
        let omits_first_heading =
            is_first_heading_omitted(&shapes[header_index], &shapes[header_index + 1..]);
        let first_heading = omits_first_heading.then_some(Cow::Borrowed(""));
        let headings = first_heading.into_iter().chain(header.cells()).collect();
        Ok(Self { separator, preamble, header, headings, omits_first_heading, body })
    }

    /// Returns the index of the first column whose normalised heading is in `keys`.
    pub fn find_column(&self, keys: &[&str]) -> Option<usize> {
        self.headings.iter().position(|heading| keys.contains(&normalize_heading(heading).as_str()))
    }

    pub fn attach_heading_position(&self, column: usize, error: Error) -> Error {
        self.header
            .attach_position(column.saturating_sub(usize::from(self.omits_first_heading)), error)
    }

    pub fn format_name(&self) -> &'static str {
        if self.separator == b'\t' { "tsv" } else { "csv" }
    }

    /// Returns a notice if lines other than comments were skipped above the header.
    pub fn build_title_notice(&self, part: &str) -> Option<Notice> {
        let line = self.header.line;
        let message =
            format!("the header of the {part} is line {line}; the preceding lines are ignored");
        let has_title = self.preamble.iter().any(|row| !row.get_cell(0).starts_with('#'));
        has_title.then(|| Notice::new(NoticeCode::TitleRowsSkipped, message))
    }
}

/// The shape of a row.
struct RowShape {
    line: usize,
    width: usize,
    /// The cell count, excluding trailing empty cells.
    trimmed_width: usize,
    non_empty_count: usize,
    has_first_cell: bool,
    starts_with_id_heading: bool,
    /// Ids often contain a digit; headings rarely do.
    first_cell_has_digit: bool,
    /// R quotes row names, and the default ones are integers.
    starts_with_quoted_integer: bool,
    is_comment: bool,
    has_numbers: bool,
}

impl RowShape {
    fn new(row: Row, column_limit: Limit) -> Result<Self> {
        let first_cell = row.get_cell(0);
        let mut shape = Self {
            line: row.line,
            width: 0,
            trimmed_width: 0,
            non_empty_count: 0,
            has_first_cell: !first_cell.is_empty(),
            starts_with_id_heading: is_id_heading(&first_cell),
            first_cell_has_digit: first_cell.contains(|c: char| c.is_ascii_digit()),
            starts_with_quoted_integer: row.text.starts_with('"')
                && first_cell.parse::<u32>().is_ok(),
            is_comment: first_cell.starts_with('#') && !is_id_heading(&first_cell),
            has_numbers: false,
        };
        for cell in row.cells() {
            shape.width += 1;
            column_limit.check(shape.width - 1).map_err(|error| error.at_line(row.line))?;
            if !cell.is_empty() {
                shape.trimmed_width = shape.width;
                shape.non_empty_count += 1;
                shape.has_numbers = shape.has_numbers || is_number(&cell);
            }
        }
        Ok(shape)
    }
}

/// Returns the most frequent value; ties go to the smallest.
fn compute_mode(values: impl Iterator<Item = usize>) -> Option<usize> {
    let counts = values.counts().into_iter();
    counts.max_by_key(|&(value, count)| (count, Reverse(value))).map(|(value, _)| value)
}

/// Returns the index of the first row with about as many non-empty cells as the data rows, unless a
/// row of headings with more of them follows.
fn find_header_index(rows: &[RowShape]) -> Option<usize> {
    let last_half = rows[rows.len() / 2..].iter();
    let min_non_empty_count =
        compute_mode(last_half.map(|row| row.non_empty_count))?.saturating_sub(1).max(2);
    let first_index = rows.iter().position(|row| {
        row.non_empty_count >= min_non_empty_count
            || row.starts_with_id_heading && row.non_empty_count > 1
    })?;
    // R writes a single heading above one column and its row names.
    if let [.., previous, row] = &rows[..=first_index]
        && (previous.non_empty_count, row.non_empty_count, previous.line + 1) == (1, 2, row.line)
        && !previous.is_comment
        && (previous.trimmed_width == row.trimmed_width && !row.starts_with_id_heading
            || row.first_cell_has_digit)
    {
        return Some(first_index - 1);
    }
    let mut header_index = first_index;
    let mut max_non_empty_count = rows[first_index].non_empty_count;
    for (index, (previous, row)) in
        (first_index + 1..).zip(rows[first_index..].iter().tuple_windows())
    {
        // MetaPhlAn's `#SampleID` line has further comments below it, and then a wider header.
        let is_above_wider_header =
            row.is_comment && rows[header_index].non_empty_count < min_non_empty_count;
        if rows[header_index].starts_with_id_heading
            && previous.non_empty_count >= row.non_empty_count
            && !is_above_wider_header
        {
            break;
        }
        let follows_comment_or_blank = previous.is_comment || row.line > previous.line + 1;
        // Numbers may be ids, but not in a row whose width matches the rows above it.
        let has_headings = match (row.starts_with_id_heading, row.has_numbers) {
            (true, false) => row.non_empty_count >= max_non_empty_count,
            (true, true) => {
                row.non_empty_count
                    > max_non_empty_count + usize::from(!rows[header_index].is_comment)
            }
            (false, false) => follows_comment_or_blank && row.non_empty_count > max_non_empty_count,
            (false, true) => false,
        };
        if has_headings {
            header_index = index;
        }
        max_non_empty_count = max_non_empty_count.max(row.non_empty_count);
    }
    Some(header_index)
}

fn is_first_heading_omitted(header: &RowShape, body: &[RowShape]) -> bool {
    header.has_first_cell
        && (!header.starts_with_id_heading || body.iter().all(|row| row.starts_with_quoted_integer))
        && compute_mode(body.iter().map(|row| row.width)) == Some(header.width + 1)
        && body.iter().any(|row| row.trimmed_width == header.trimmed_width + 1)
}
