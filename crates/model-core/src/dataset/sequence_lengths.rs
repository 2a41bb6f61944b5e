//! Detects a table that merges sequencing runs whose reads were truncated to different lengths.

use itertools::Itertools;

use crate::data::table::AbundanceTable;
use crate::data::taxon::is_dna_sequence;
use crate::{Notice, NoticeCode};

/// Any run has a few rare variants that are prefixes of others. They do not reach this fraction of
/// the reads.
const MIN_AFFECTED_FRACTION: f64 = 0.1;
/// The fraction of the rarer length's reads that may be in samples with both lengths.
const MAX_SHARED_FRACTION: f64 = 0.05;

/// Returns a warning if some feature ids are prefixes of others, and occur in other samples.
pub(super) fn build_length_warning(table: &AbundanceTable) -> Option<Notice> {
    let ids = table.feature_ids.iter().zip(0usize..).filter(|(id, _)| is_dna_sequence(id));
    // In sorted order, a prefix directly precedes its first extension.
    let pairs = ids.sorted_unstable().tuple_windows();
    let pairs = pairs.filter(|(short, long): &(_, _)| long.0.starts_with(short.0)).collect_vec();
    if pairs.is_empty() {
        return None;
    }
    // The index of each feature's length class: unpaired, short or long.
    let mut classes = vec![0; table.feature_ids.len()];
    for (short, long) in &pairs {
        classes[short.1] = 1;
        classes[long.1] = 2;
    }
    let mut totals = [0.0; 3];
    let mut shared_reads = 0.0;
    for row in table.abundances.rows() {
        let mut reads = [0.0f64; 3];
        row.entries().for_each(|(feature, value)| reads[classes[feature as usize]] += value);
        shared_reads += reads[1].min(reads[2]);
        totals.iter_mut().zip(reads).for_each(|(total, reads)| *total += reads);
    }
    let [unpaired_reads, short_reads, long_reads] = totals;
    let paired_reads = short_reads + long_reads;
    let is_split = paired_reads >= MIN_AFFECTED_FRACTION * (paired_reads + unpaired_reads)
        && shared_reads < MAX_SHARED_FRACTION * short_reads.min(long_reads);
    let message = format!(
        "{} sequences are prefixes of other sequences, and the two sets occur in different \
         samples, so a model would learn the run; truncate all runs to one length",
        pairs.len()
    );
    is_split.then(|| Notice::new(NoticeCode::SequenceLengthsDiffer, message))
}
