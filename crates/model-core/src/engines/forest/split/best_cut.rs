//! The best cut of a node, with deterministic tie-breaking among candidate features.

use std::hint::select_unpredictable;

use crate::engines::forest::candidates::SampledFeature;

/// Separates the samples whose rank in `feature` is at most `low` from those with at least `high`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::engines::forest) struct Cut {
    pub feature: u32,
    pub low: u16,
    pub high: u16,
}

/// The best cut so far.
pub(super) struct BestCut {
    pub gain: f32,
    pub order: u32,
    pub cut: Option<Cut>,
}

impl BestCut {
    pub const NONE: Self = Self { gain: 0.0, order: u32::MAX, cut: None };

    /// Ties in gain are broken by the lower `order`. A gain of −1 means no valid cut.
    #[inline(always)]
    pub fn is_worse_than(&self, gain: f32, order: u32) -> bool {
        compute_ordering_key(gain, order) > compute_ordering_key(self.gain, self.order)
    }

    #[inline(always)]
    pub fn set_cut(
        &mut self,
        &SampledFeature { feature, order }: &SampledFeature,
        gain: f32,
        [low, high]: [u16; 2],
    ) {
        *self = Self { gain, order, cut: Some(Cut { feature, low, high }) };
    }

    /// Stores the best lane's cut if it improves on the current one. `ranks` returns a lane's `low`
    /// and `high`.
    #[inline(always)]
    pub fn update_from_lanes(
        &mut self,
        candidates: &[SampledFeature],
        gains: &[f32],
        ranks: impl FnOnce(usize) -> [u16; 2],
    ) {
        let mut best_lane = usize::MAX;
        let mut best_key = compute_ordering_key(self.gain, self.order);
        for (lane, (candidate, &gain)) in candidates.iter().zip(gains).enumerate() {
            let key = compute_ordering_key(gain, candidate.order);
            (best_lane, best_key) =
                select_unpredictable(key > best_key, (lane, key), (best_lane, best_key));
        }
        if let Some(candidate) = candidates.get(best_lane) {
            self.set_cut(candidate, gains[best_lane], ranks(best_lane));
        }
    }
}

/// Orders by `gain`, then by lower `order`. Non-negative floats are ordered like their bit
/// patterns.
#[inline(always)]
fn compute_ordering_key(gain: f32, order: u32) -> i64 {
    i64::from(gain.to_bits() as i32) << 32 | i64::from(!order)
}
