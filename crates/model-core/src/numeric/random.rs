//! Seeded randomness. Every parallel task derives its own seed, so results are independent of the
//! thread count.

use rand::{Rng as _, SeedableRng};

/// A named algorithm, unlike `SmallRng`, gives the same stream on every platform.
pub type Rng = rand::rngs::Xoshiro256PlusPlus;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Seed(pub u64);

impl Seed {
    /// Derives an independent seed for subtask `index`.
    pub fn derive_child(self, index: usize) -> Seed {
        let base = self.to_rng().next_u64();
        Seed(Seed(base.wrapping_add(index as u64)).to_rng().next_u64())
    }

    pub fn to_rng(self) -> Rng {
        Rng::seed_from_u64(self.0)
    }
}

/// Draws from `0..bound` by branchless multiply-shift. The bias, at most `bound` / 2⁶⁴, is
/// negligible.
#[inline(always)]
pub fn draw_uniform_index(rng: &mut Rng, bound: usize) -> usize {
    ((u128::from(rng.next_u64()) * bound as u128) >> 64) as usize
}
