use std::time::{Duration, Instant};

use crate::Progress;

/// When a search must stop: at its time limit, or once the job is cancelled.
#[derive(Clone, Copy)]
pub(crate) struct Deadline<'a> {
    end: Instant,
    progress: &'a Progress,
}

impl<'a> Deadline<'a> {
    pub fn after(seconds: f64, progress: &'a Progress) -> Self {
        Self { end: Instant::now() + Duration::from_secs_f64(seconds), progress }
    }

    pub fn has_passed(&self) -> bool {
        Instant::now() >= self.end || self.progress.check_cancelled().is_err()
    }

    /// The deadline for a stage that may use `fraction` of the remaining time.
    pub fn with_time_fraction(&self, fraction: f64) -> Self {
        Self::after(self.remaining_seconds() * fraction, self.progress)
    }

    /// This deadline, extended if necessary so that at least `seconds` remain.
    pub fn with_min_remaining(&self, seconds: f64) -> Self {
        Self::after(self.remaining_seconds().max(seconds), self.progress)
    }

    fn remaining_seconds(&self) -> f64 {
        self.end.saturating_duration_since(Instant::now()).as_secs_f64()
    }
}
