//! Sorting networks over 16 features, one per lane. Loops over the lanes are auto-vectorised.

use std::sync::OnceLock;

pub(super) const LANES: usize = 16;

/// One key for each feature. 0 is padding.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub(super) struct KeyRow(pub [u32; LANES]);

/// Sorts each lane of the first `row_count` rows in descending order. The network may access
/// further rows: `rows` must have at least [`round_up_row_count`]`(row_count)` entries, and those
/// beyond `row_count` must already be in order.
#[inline(always)]
pub(super) fn sort_lanes(rows: &mut [KeyRow], row_count: usize) {
    for &(upper, lower) in get_sorting_network(row_count) {
        let mut a = rows[usize::from(upper)];
        let mut b = rows[usize::from(lower)];
        for lane in 0..LANES {
            (a.0[lane], b.0[lane]) = (a.0[lane].max(b.0[lane]), a.0[lane].min(b.0[lane]));
        }
        (rows[usize::from(upper)], rows[usize::from(lower)]) = (a, b);
    }
}

/// Rounds up to five significant bits, to limit the number of cached networks.
pub(super) fn round_up_row_count(row_count: usize) -> usize {
    row_count.next_multiple_of(1 << compute_step_bits(row_count))
}

fn compute_step_bits(row_count: usize) -> u32 {
    (row_count | 31).ilog2() - 4
}

#[inline(always)]
fn get_sorting_network(row_count: usize) -> &'static [(u16, u16)] {
    static NETWORKS: [OnceLock<Vec<(u16, u16)>>; 256] = [const { OnceLock::new() }; 256];
    let size = round_up_row_count(row_count);
    let index = 16 * compute_step_bits(size) as usize + (size >> compute_step_bits(size));
    NETWORKS[index].get_or_init(|| build_odd_even_merge_network(size))
}

/// The comparators of Batcher's odd–even merge sort, which are independent of the keys.
fn build_odd_even_merge_network(size: usize) -> Vec<(u16, u16)> {
    let mut comparators = Vec::new();
    for run_length in (0..).map(|bits| 1usize << bits).take_while(|&run_length| run_length < size) {
        for gap in (0..=run_length.ilog2()).rev().map(|bits| 1usize << bits) {
            for start in (gap % run_length..size - gap).step_by(2 * gap) {
                let in_one_merge =
                    |upper: &usize| upper / (2 * run_length) == (upper + gap) / (2 * run_length);
                let uppers = (start..(start + gap).min(size - gap)).filter(in_one_merge);
                comparators.extend(uppers.map(|upper| (upper as u16, (upper + gap) as u16)));
            }
        }
    }
    comparators
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::numeric::random::Seed;

    #[test]
    fn sorts_every_lane_at_every_size() {
        let mut rng = Seed(1).to_rng();
        for row_count in (0..140).chain([1000, 1025, 5000]) {
            let mut rows = vec![KeyRow::default(); round_up_row_count(row_count)];
            rows[..row_count].iter_mut().for_each(|row| row.0 = rng.random());
            let lane = |rows: &[KeyRow], lane: usize| rows.iter().map(|row| row.0[lane]).collect();
            let mut expected: Vec<Vec<u32>> = (0..LANES).map(|i| lane(&rows, i)).collect();
            expected.iter_mut().for_each(|keys| keys.sort_by(|a, b| b.cmp(a)));
            sort_lanes(&mut rows, row_count);
            assert_eq!((0..LANES).map(|i| lane(&rows, i)).collect::<Vec<_>>(), expected);
        }
    }
}
