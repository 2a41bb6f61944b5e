//! Two-dimensional principal coordinates analysis (PCoA) of the cohort, for the report's plot.

use rand::seq::index;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::ObservedOutcome;
use super::cohort::Cohort;
use crate::engines::distance::{Metric, compute_pairwise_distances};
use crate::engines::kernel::Ordination;
use crate::numeric::random::Seed;
use crate::preprocessing::Preprocessor;
use crate::{Progress, Result};

const MAX_SAMPLES: usize = 300;

/// Principal coordinates of up to 300 samples, in a random order.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct CohortOrdination {
    pub metric: Metric,
    #[serde(flatten)]
    pub axes: Ordination,
    /// The observed outcome for each row of `coordinates`.
    pub observed: Vec<ObservedOutcome>,
}

impl CohortOrdination {
    pub(super) fn new(cohort: &Cohort, seed: Seed, progress: &Progress) -> Result<Self> {
        let table = cohort.table;
        let metric = Metric::BrayCurtis;
        let sample_count = cohort.samples.len();
        let sample_indices =
            index::sample(&mut seed.to_rng(), sample_count, sample_count.min(MAX_SAMPLES));
        let rows: Vec<usize> = sample_indices.iter().map(|index| cohort.samples[index]).collect();
        let samples = Preprocessor::from_features(&table.feature_ids).transform_rows(table, &rows);
        let distances = compute_pairwise_distances(&[metric], &samples, None, progress)?;
        let observed = sample_indices
            .iter()
            .map(|i| ObservedOutcome::new(&cohort.outcome.classes, &cohort.outcome.target, i));
        Ok(Self { metric, axes: Ordination::new(&distances[0], 2)?, observed: observed.collect() })
    }
}
