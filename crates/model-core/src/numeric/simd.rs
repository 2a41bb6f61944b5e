//! Runtime dispatch to the widest SIMD instruction set that the processor supports.

pub use fearless_simd::Level;
use fearless_simd::dispatch;

/// Runs `operation` compiled for `level`. Intended for auto-vectorised loops.
///
/// Only code inlined into `operation` is compiled for `level`, so mark the closure and its callees
/// `#[inline(always)]`. The `FnOnce` bound is required: other closure kinds are called through a
/// shim that is not inlined, and would silently run as scalar code. The same applies to
/// `array::from_fn` and `array::map`; use loops instead.
#[inline(always)]
pub fn run_vectorised_at_level<R>(level: Level, operation: impl FnOnce() -> R) -> R {
    dispatch!(level, _ => operation())
}

#[inline(always)]
pub fn run_vectorised<R>(operation: impl FnOnce() -> R) -> R {
    run_vectorised_at_level(Level::new(), operation)
}
