//! Rarefaction: subsamples a fixed number of reads from a sample, without replacement.

use foldhash::{HashSet, HashSetExt};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::depth::count_reads;
use crate::numeric::random::{Seed, draw_uniform_index};

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Rarefaction {
    pub depth: u64,
    pub seed: u64,
}

impl Rarefaction {
    pub const MAX_DEPTH: u64 = 1_000_000;

    /// Replaces the positive `counts` with rarefied counts, or returns the reason why it cannot.
    /// The result depends only on `seed` and on the counts in feature id order, so it is
    /// deterministic for a sample.
    pub fn apply(&self, counts: &mut [(&str, f64)]) -> Result<(), String> {
        let depth = self.depth;
        let total = match count_reads(counts.iter().map(|entry| entry.1)) {
            Some(total) if total < depth => {
                return Err(format!("the sample has {total} reads; the model rarefies to {depth}"));
            }
            Some(total) if total < 1 << 53 => total as usize,
            _ => return Err("the model rarefies, so it needs integer read counts".into()),
        };
        let mut sorted_entries: Vec<&mut (&str, f64)> = counts.iter_mut().collect();
        sorted_entries.sort_unstable_by_key(|entry| entry.0);
        let seed = sorted_entries
            .iter()
            .fold(Seed(self.seed), |seed, entry| seed.derive_child(entry.1 as usize));

        // Floyd's sampling algorithm, whose cost depends on `depth` and not on `total`.
        let mut rng = seed.to_rng();
        let mut sampled_reads = HashSet::with_capacity(depth as usize);
        for max_index in total - depth as usize..total {
            if !sampled_reads.insert(draw_uniform_index(&mut rng, max_index + 1)) {
                sampled_reads.insert(max_index);
            }
        }
        let mut sampled_reads = sampled_reads.into_iter().sorted_unstable().peekable();
        let mut end = 0;
        for entry in sorted_entries {
            end += entry.1 as usize;
            entry.1 = sampled_reads.peeking_take_while(|&read| read < end).count() as f64;
        }
        Ok(())
    }
}
