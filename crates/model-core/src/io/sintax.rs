//! The SINTAX output of USEARCH and VSEARCH. It has no header. Its columns are the query's label,
//! the lineage with confidences, the strand and, if a cutoff was set, the lineage above the cutoff.

use std::borrow::Cow;

use super::delimited::Row;

/// Whether `text` starts like `d:Bacteria`.
pub fn has_rank_prefix(text: &str) -> bool {
    matches!(text.as_bytes(), [rank, b':', ..] if b"dkpcofgst".contains(rank))
}

/// Rewrites `d:Bacteria,p:"Bacillota"` as `d__Bacteria;p__Bacillota`. Other text is unchanged.
pub fn convert_lineage(text: &str) -> Cow<'_, str> {
    if !has_rank_prefix(text) {
        return Cow::Borrowed(text);
    }
    let mut lineage = String::new();
    for part in text.split_inclusive([',', ';']) {
        if has_rank_prefix(part.trim_start()) {
            lineage.truncate(lineage.trim_end_matches(',').len());
            lineage.push(';');
            lineage += &part.trim_start().replacen(':', "__", 1);
        } else {
            lineage += part;
        }
    }
    Cow::Owned(lineage.replace('"', ""))
}

/// Returns the column of the final lineage if `row` is the SINTAX line of a classified query.
pub fn find_lineage_column(row: Row) -> Option<usize> {
    let is_sintax = has_rank_prefix(&row.get_cell(1)) && ["+", "-"].contains(&&*row.get_cell(2));
    is_sintax.then(|| if row.cells().nth(3).is_some() { 3 } else { 1 })
}

/// Strips the annotations of a query's label, such as `;size=12;`, which OTU tables omit.
pub fn strip_annotations(label: &str) -> &str {
    label.split([';', ' ']).next().unwrap_or(label)
}
