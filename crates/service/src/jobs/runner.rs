//! The interface that each kind of job implements.

use phylocast_core::training::TrainingPlan;
use phylocast_core::{Notice, Progress};
use serde::Serialize;

use crate::problem::{Result, to_json};
use crate::store::jobs::{JobResults, RESULT_DOCUMENT, ResultDocument};
use crate::store::models::NewModel;

/// A request together with its inputs.
pub(super) trait JobRunner: Send {
    /// Validates the request without running it, and reports inferred settings and dropped data as
    /// notices.
    fn validate(&self) -> Result<Preflight>;

    fn run(&self, progress: &Progress) -> Result<JobOutput>;
}

pub(super) struct Preflight {
    pub notices: Vec<Notice>,
    /// Approximate peak memory of the job, including its inputs.
    pub estimated_bytes: u64,
}

impl From<TrainingPlan<'_>> for Preflight {
    fn from(plan: TrainingPlan) -> Self {
        Self { estimated_bytes: plan.estimate_memory_bytes(), notices: plan.notices }
    }
}

pub(super) enum JobOutput {
    Model { model: NewModel, notices: ResultDocument },
    Results(JobResults),
}

impl JobOutput {
    pub fn from_model(model: NewModel, notices: &[Notice]) -> Self {
        Self::Model { model, notices: ResultDocument::from_notices(notices) }
    }
}

impl JobResults {
    /// Results that contain only the document served at `result_url`, and its `notices`.
    pub(super) fn from_result(result: &impl Serialize, notices: &[Notice]) -> Result<Self> {
        let document =
            ResultDocument { name: RESULT_DOCUMENT.into(), content: to_json(result)?.into() };
        let documents = vec![document, ResultDocument::from_notices(notices)];
        Ok(Self { documents, matrix: None, records: None })
    }
}
