//! Sampling of the candidate features at each node.

use rand::{Rng as _, RngExt};
use rand_distr::Exp1;

use super::ranks::RankedFeatures;
use crate::numeric::random::{Rng, draw_uniform_index};

/// The features from which a forest samples its split candidates.
pub struct CandidateFeatures {
    /// Sorted from sparse to dense, so that the lanes of a SIMD batch have similar costs.
    features: Vec<u32>,
    weights: Option<AliasTable>,
    required_features: Vec<u32>,
}

/// Walker's alias method for sampling from a discrete distribution.
struct AliasTable {
    slots: Vec<AliasSlot>,
    values: Vec<f64>,
}

/// A slot yields its index if a random `u32` is below `threshold`, and otherwise `alias`.
#[derive(Clone, Copy)]
struct AliasSlot {
    threshold: u32,
    alias: u32,
}

/// A sampled candidate feature. Ties in gain are broken by the lower `order`.
#[derive(Clone, Copy, Default)]
pub(super) struct SampledFeature {
    pub feature: u32,
    pub order: u32,
}

impl CandidateFeatures {
    pub fn uniform(ranked: &RankedFeatures, features: impl IntoIterator<Item = usize>) -> Self {
        let mut features: Vec<u32> = features.into_iter().map(|feature| feature as u32).collect();
        features.sort_by_key(|&feature| ranked.column(feature).sorted_entries().len());
        Self { features, weights: None, required_features: Vec::new() }
    }

    /// Samples feature i with probability proportional to `weights[i]`, without replacement.
    pub fn weighted(ranked: &RankedFeatures, weights: &[f64]) -> Self {
        let eligible = Self::uniform(ranked, (0..weights.len()).filter(|&i| weights[i] > 0.0));
        let values = eligible.features.iter().map(|&feature| weights[feature as usize]).collect();
        Self { weights: Some(AliasTable::new(values)), ..eligible }
    }

    /// Sets the features that every node evaluates in addition to the sampled ones.
    pub fn with_required_features(self, features: impl IntoIterator<Item = usize>) -> Self {
        Self {
            required_features: features.into_iter().map(|feature| feature as u32).collect(),
            ..self
        }
    }

    pub fn eligible_count(&self) -> usize {
        self.features.len()
    }
}

impl AliasTable {
    fn new(values: Vec<f64>) -> Self {
        let mean = values.iter().sum::<f64>() / values.len() as f64;
        let mut scaled_weights: Vec<f64> = values.iter().map(|value| value / mean).collect();
        let mut slots: Vec<AliasSlot> = (0..values.len() as u32)
            .map(|alias| AliasSlot { threshold: u32::MAX, alias })
            .collect();
        let (mut small, mut large): (Vec<usize>, Vec<usize>) =
            (0..values.len()).partition(|&i| scaled_weights[i] < 1.0);
        while let (Some(slot), Some(&donor)) = (small.pop(), large.last()) {
            let threshold = (scaled_weights[slot] * 2f64.powi(32)) as u32;
            slots[slot] = AliasSlot { threshold, alias: donor as u32 };
            scaled_weights[donor] -= 1.0 - scaled_weights[slot];
            small.extend(large.pop_if(|donor| scaled_weights[*donor] < 1.0));
        }
        Self { slots, values }
    }

    #[inline(always)]
    fn sample_index(&self, rng: &mut Rng) -> u32 {
        let bits = rng.next_u64();
        let slot = ((bits >> 32) * self.slots.len() as u64) >> 32;
        let AliasSlot { threshold, alias } = self.slots[slot as usize];
        std::hint::select_unpredictable((bits as u32) < threshold, slot as u32, alias)
    }
}

/// Per-thread sampling state, reused across nodes.
pub(super) struct FeatureSampler<'a> {
    candidates: &'a CandidateFeatures,
    mtry: usize,
    /// Indices into `candidates.features`. The first `sampled_count` belong to the current node.
    positions: Vec<u32>,
    sampled_count: usize,
    /// By position: whether the current node has sampled it (weighted sampling only).
    is_sampled: Vec<bool>,
    /// By position: the sampling order.
    orders: Vec<u32>,
    position_bits: Vec<u64>,
    sampled: Vec<SampledFeature>,
}

impl<'a> FeatureSampler<'a> {
    pub fn new(candidates: &'a CandidateFeatures, mtry: usize) -> Self {
        let eligible_count = candidates.eligible_count();
        Self {
            candidates,
            mtry: mtry.min(eligible_count),
            positions: (0..eligible_count as u32).collect(),
            sampled_count: 0,
            is_sampled: vec![false; eligible_count],
            orders: vec![0; eligible_count],
            position_bits: vec![0; eligible_count.div_ceil(64)],
            sampled: Vec::new(),
        }
    }

    pub fn start_node(&mut self) {
        if self.candidates.weights.is_some() {
            self.positions[..self.sampled_count]
                .iter()
                .for_each(|&i| self.is_sampled[i as usize] = false);
        }
        self.sampled_count = 0;
    }

    pub fn is_finished(&self) -> bool {
        self.sampled_count == self.mtry
    }

    /// Samples up to `limit` more features for the node. The last batch includes the required
    /// features.
    pub fn sample_features(&mut self, limit: usize, rng: &mut Rng) -> &[SampledFeature] {
        let start = self.sample_positions(limit, rng);
        let features = &self.candidates.features;
        let to_candidate =
            |(&i, order): (&u32, u32)| SampledFeature { feature: features[i as usize], order };
        self.sampled.clear();
        self.sampled.extend(
            self.positions[start..self.sampled_count].iter().zip(start as u32..).map(to_candidate),
        );
        self.append_required_features()
    }

    /// Samples all of a node's features, sorted from sparse to dense, followed by the required
    /// features.
    pub fn sample_by_density(&mut self, rng: &mut Rng) -> &[SampledFeature] {
        self.sample_positions(usize::MAX, rng);
        // Sort the positions by passing them through a bit set.
        for (&position, order) in self.positions[..self.sampled_count].iter().zip(0..) {
            let position = position as usize;
            self.orders[position] = order;
            self.position_bits[position / 64] |= 1 << (position % 64);
        }
        self.sampled.clear();
        for (word_index, word) in self.position_bits.iter_mut().enumerate() {
            let mut word = std::mem::take(word);
            while word != 0 {
                let i = word_index * 64 + word.trailing_zeros() as usize;
                self.sampled.push(SampledFeature {
                    feature: self.candidates.features[i],
                    order: self.orders[i],
                });
                word &= word - 1;
            }
        }
        self.append_required_features()
    }

    fn append_required_features(&mut self) -> &[SampledFeature] {
        if self.is_finished() {
            let required_features =
                self.candidates.required_features.iter().zip(self.mtry as u32..);
            self.sampled.extend(
                required_features.map(|(&feature, order)| SampledFeature { feature, order }),
            );
        }
        &self.sampled
    }

    /// Returns the index of the first new entry in `positions`.
    fn sample_positions(&mut self, limit: usize, rng: &mut Rng) -> usize {
        let start = self.sampled_count;
        let end = self.mtry.min(self.sampled_count.saturating_add(limit));
        match &self.candidates.weights {
            Some(weights) => self.sample_weighted(weights, end, rng),
            None => {
                let positions = &mut self.positions[..];
                (start..end).for_each(|i| {
                    positions.swap(i, i + draw_uniform_index(rng, positions.len() - i))
                });
            }
        }
        std::mem::replace(&mut self.sampled_count, end)
    }

    fn sample_weighted(&mut self, weights: &AliasTable, end: usize, rng: &mut Rng) {
        let positions = &mut self.positions[..];
        let is_sampled = &mut self.is_sampled[..];
        let mut count = self.sampled_count;
        for _ in 0..4 * is_sampled.len() {
            if count == end {
                return;
            }
            let position = weights.sample_index(rng);
            positions[count] = position;
            count += usize::from(!std::mem::replace(&mut is_sampled[position as usize], true));
        }
        // Rejection sampling stalls when a few features have nearly all the weight. Sort the rest
        // by `Exp(1) / weight`, which has the same distribution as sequential sampling without
        // replacement.
        let remaining = (0..is_sampled.len()).filter(|&i| !is_sampled[i]);
        let mut keys: Vec<(f64, usize)> =
            remaining.map(|i| (rng.sample::<f64, _>(Exp1) / weights.values[i], i)).collect();
        keys.sort_by(|a, b| a.0.total_cmp(&b.0));
        for (slot, (_, position)) in positions[count..end].iter_mut().zip(keys) {
            *slot = position as u32;
            is_sampled[position] = true;
        }
    }
}

#[cfg(test)]
mod tests {
    use ndarray::Array2;

    use super::*;
    use crate::numeric::random::Seed;

    /// The frequency with which each feature occurs in a sample of two.
    fn estimate_inclusion_probabilities(weights: &[f64]) -> Vec<f64> {
        let ranked = RankedFeatures::from_dense(Array2::zeros((2, weights.len())).view()).unwrap();
        let candidates = CandidateFeatures::weighted(&ranked, weights);
        let mut sampler = FeatureSampler::new(&candidates, 2);
        let mut rng = Seed(1).to_rng();
        let mut frequencies = vec![0.0; weights.len()];
        for _ in 0..50_000 {
            sampler.start_node();
            for candidate in sampler.sample_features(usize::MAX, &mut rng) {
                frequencies[candidate.feature as usize] += 1.0 / 50_000.0;
            }
        }
        frequencies
    }

    #[test]
    fn weighted_sampling_is_proportional_without_replacement() {
        for weights in [[0.5, 0.3, 0.0, 0.2], [1.0 - 4e-12, 3e-12, 1e-12, 0.0]] {
            for (i, frequency) in estimate_inclusion_probabilities(&weights).into_iter().enumerate()
            {
                let second_draw_probability =
                    |j: usize| weights[j] * weights[i] / (1.0 - weights[j]);
                let expected = weights[i]
                    + (0..4).filter(|&j| j != i).map(second_draw_probability).sum::<f64>();
                assert!(
                    (frequency - expected).abs() < 0.01,
                    "{weights:?}: frequency {frequency}, expected {expected}"
                );
            }
        }
    }
}
