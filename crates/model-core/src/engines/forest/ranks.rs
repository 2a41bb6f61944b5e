//! Rank-encoded features, computed once and shared by all forests on a training set.

use itertools::Itertools;
use ndarray::ArrayView2;
use rand::RngExt;

use crate::numeric::parallel::map_parallel;
use crate::numeric::random::Rng;
use crate::numeric::sparse::{SparseRow, SparseRows};
use crate::{Error, Result};

/// A rank and a sample index take 16 bits each.
pub const MAX_SAMPLES: usize = 65_000;
/// Limit on samples × features. The rank matrix is dense, at two bytes per cell.
const MAX_CELLS: usize = 2_000_000_000;
const MAX_CACHED_CELLS: usize = 2_000_000;
const ENTRIES_PER_CACHE_MISS: usize = 4;
/// Presorted lists are read this many entries at a time.
pub(super) const CHUNK_SIZE: usize = 8;

pub struct RankedFeatures {
    /// Row-major, one row per sample, so that a small node and its descendants read few rows.
    ranks: Vec<u16>,
    columns: Vec<RankedColumn>,
    /// Group index of each sample, contiguous from 0. The bootstrap samples whole groups.
    pub(super) groups: Vec<usize>,
}

/// Rank 0 is the column's minimum: usually an abundance of zero, the most frequent value.
pub(super) struct RankedColumn {
    /// `rank << 16 | sample` for the samples above rank 0, in descending order. Padded with the
    /// sentinel `sample_count` to a multiple of `CHUNK_SIZE`, plus one entry.
    sorted_entries: Box<[u32]>,
    /// The distinct values, indexed by rank.
    values: Box<[f32]>,
}

pub(super) struct Threshold {
    pub value: f32,
    /// The highest rank whose value does not exceed `value`.
    pub rank: u16,
}

impl RankedFeatures {
    /// `samples` has one row per sample. Values must be finite, and may be negative.
    pub fn new(samples: &SparseRows<f32>) -> Result<Self> {
        let sample_count = samples.row_count();
        let feature_count = samples.column_count();
        if sample_count > MAX_SAMPLES {
            return Err(Error::limit(format!(
                "a forest supports at most {MAX_SAMPLES} samples, found {sample_count}"
            )));
        }
        if sample_count * feature_count > MAX_CELLS {
            return Err(Error::limit(format!(
                "a forest supports at most {MAX_CELLS} samples × features, found {sample_count} × \
                 {feature_count}; raise `min_mean_abundance`"
            )));
        }
        let features = samples.transpose();
        let rank = |feature| RankedColumn::new(features.row(feature), sample_count);
        let columns: Vec<RankedColumn> = map_parallel(0..feature_count, rank);
        drop(features);
        let mut ranks = vec![0; sample_count * feature_count];
        for (feature, column) in columns.iter().enumerate() {
            for &entry in column.sorted_entries.iter().take_while(|&&entry| unpack_rank(entry) > 0)
            {
                ranks[unpack_sample(entry) * feature_count + feature] = unpack_rank(entry);
            }
        }
        Ok(Self { ranks, columns, groups: (0..sample_count).collect() })
    }

    /// Keeps all samples of a group either in-bag or out-of-bag, so that subject identity does not
    /// leak into the out-of-bag error.
    pub fn with_groups(self, groups: &[usize]) -> Self {
        let distinct: Vec<&usize> = groups.iter().sorted().dedup().collect();
        let group_index = |group| distinct.partition_point(|&other| other < group);
        Self { groups: groups.iter().map(group_index).collect(), ..self }
    }

    pub fn from_dense(samples: ArrayView2<f64>) -> Result<Self> {
        let rows = samples.outer_iter().map(|row| (0..).zip(row.mapv(|x| x as f32)));
        Self::new(&SparseRows::from_rows(samples.ncols(), rows))
    }

    pub fn feature_count(&self) -> usize {
        self.columns.len()
    }

    #[inline(always)]
    pub(super) fn column(&self, feature: u32) -> &RankedColumn {
        &self.columns[feature as usize]
    }

    /// A sample's rank in each feature.
    #[inline(always)]
    pub(super) fn row(&self, sample: u16) -> &[u16] {
        &self.ranks[usize::from(sample) * self.columns.len()..][..self.columns.len()]
    }

    /// Returns a function from `(sample, feature)` to the rank.
    #[inline(always)]
    pub(super) fn build_rank_lookup(&self) -> impl Fn(u16, u32) -> u16 + Copy {
        let ranks = &self.ranks[..];
        let feature_count = self.columns.len();
        move |sample, feature| ranks[usize::from(sample) * feature_count + feature as usize]
    }
}

/// Looks up the ranks of many samples in one feature. In a large matrix each lookup is a cache
/// miss, so the feature's sorted list is first scattered into a dense buffer when that is cheaper.
pub(super) struct ColumnReader<'a> {
    features: &'a RankedFeatures,
    /// The ranks in `list`, indexed by sample.
    ranks: Vec<u16>,
    list: &'a [u32],
}

impl<'a> ColumnReader<'a> {
    pub fn new(features: &'a RankedFeatures) -> Self {
        Self { features, ranks: vec![0; features.groups.len() + 1], list: &[] }
    }

    #[inline(always)]
    pub fn build_rank_lookup(
        &mut self,
        feature: u32,
        lookup_count: usize,
    ) -> impl Fn(u16) -> u16 + Copy {
        let features = self.features;
        let cached_ranks = &mut self.ranks[..];
        let list = features.column(feature).sorted_entries();
        let (ranks, stride) = if features.ranks.len() > MAX_CACHED_CELLS
            && list.len() <= ENTRIES_PER_CACHE_MISS * lookup_count
        {
            std::mem::replace(&mut self.list, list)
                .iter()
                .for_each(|&entry| cached_ranks[unpack_sample(entry)] = 0);
            list.iter().for_each(|&entry| cached_ranks[unpack_sample(entry)] = unpack_rank(entry));
            (&*cached_ranks, 1)
        } else {
            (&features.ranks[feature as usize..], features.feature_count())
        };
        move |sample| ranks[usize::from(sample) * stride]
    }
}

#[inline(always)]
pub(super) fn unpack_rank(entry: u32) -> u16 {
    (entry >> 16) as u16
}

#[inline(always)]
pub(super) fn unpack_sample(entry: u32) -> usize {
    usize::from(entry as u16)
}

impl RankedColumn {
    fn new(non_zero: SparseRow<f32>, sample_count: usize) -> Self {
        let mut entries: Vec<(u32, f32)> = non_zero.entries().collect();
        if entries.iter().any(|entry| entry.1 < 0.0) {
            // Zero is not the minimum, so the implicit zeros need explicit entries.
            entries = (0..sample_count as u32).map(|sample| (sample, 0.0)).collect();
            non_zero.entries().for_each(|(sample, value)| entries[sample as usize].1 = value);
        }
        entries.sort_unstable_by(|a, b| a.1.total_cmp(&b.1));

        let mut values = if entries.len() < sample_count { vec![0.0] } else { Vec::new() };
        let mut sorted_entries = Vec::with_capacity(entries.len() + CHUNK_SIZE);
        for (sample, value) in entries {
            if values.last() != Some(&value) {
                values.push(value);
            }
            let rank = values.len() as u32 - 1;
            sorted_entries.extend((rank > 0).then_some(rank << 16 | sample));
        }
        sorted_entries.reverse();
        sorted_entries
            .resize(sorted_entries.len().next_multiple_of(CHUNK_SIZE) + 1, sample_count as u32);
        Self { sorted_entries: sorted_entries.into(), values: values.into() }
    }

    #[inline(always)]
    pub fn sorted_entries(&self) -> &[u32] {
        &self.sorted_entries
    }

    /// Samples a cut point uniformly between the values of ranks `low` and `high`, and returns the
    /// highest rank whose value does not exceed it. The result is below `high` unless `low ==
    /// high`.
    #[inline(always)]
    pub fn sample_cut_rank(&self, low: u16, high: u16, rng: &mut Rng) -> u16 {
        if low == high {
            return high;
        }
        let inner_values = &self.values[usize::from(low) + 1..usize::from(high)];
        let min_value = self.values[usize::from(low)];
        let max_value = self.values[usize::from(high)];
        let cut_point = min_value + rng.random::<f32>() * (max_value - min_value);
        low + inner_values.partition_point(|&value| value <= cut_point) as u16
    }

    /// Returns the threshold midway between the values of ranks `low` and `high`.
    pub fn compute_threshold(&self, low: u16, high: u16) -> Threshold {
        let values = &self.values[usize::from(low)..usize::from(high)];
        let high_value = self.values[usize::from(high)];
        let threshold = values[0].midpoint(high_value).min(high_value.next_down());
        let rank = low + values.partition_point(|&value| value <= threshold) as u16 - 1;
        Threshold { value: threshold, rank }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn column_reader_matches_dense_ranks() {
        let row = |i: u32| (0..3).map(move |j| (j, (i % (2 + j)) as f32));
        let features =
            RankedFeatures::new(&SparseRows::from_rows(MAX_CACHED_CELLS / 50, (0..60).map(row)))
                .unwrap();
        let mut reader = ColumnReader::new(&features);
        for (feature, lookup_count) in itertools::iproduct!([2, 0, 7, 1], [1, 60]) {
            let rank = reader.build_rank_lookup(feature, lookup_count);
            assert!((0..60).all(|i| rank(i) == features.row(i)[feature as usize]));
        }
    }
}
