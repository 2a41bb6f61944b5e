//! Job request types and the loading of their inputs.

use phylocast_core::distance_job::DistanceSettings;
use phylocast_core::parsimony::SearchRequest;
use phylocast_core::parsimony::matrix::CharacterMatrix;
use phylocast_core::parsimony::screening::SweepRequest;
use phylocast_core::training::TrainingSettings;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::characters::{ScreenerJobRequest, ScreeningJobRequest, SearchRunner, SweepRunner};
use super::datasets::{
    DistanceRunner, PredictionJobRequest, PredictionRunner, TrainingJobRequest, TrainingRunner,
};
use super::runner::JobRunner;
use super::validation::{ComparisonRunner, ValidationJobRequest};
use crate::access::Project;
use crate::problem::Result;
use crate::serving::LoadedModel;
use crate::store::Store;
use crate::store::jobs::JobKind;

/// Stored with the job. See [`super::stored_request`] before changing any type in it.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum JobRequest {
    Training(Box<TrainingJobRequest>),
    Distance(DistanceSettings),
    Parsimony(SearchRequest),
    Sweep(SweepRequest),
    Screener(ScreenerJobRequest),
    Screening(ScreeningJobRequest),
    Prediction(PredictionJobRequest),
    Comparison(Box<TrainingSettings>),
    Validation(ValidationJobRequest),
}

impl JobRequest {
    pub(super) fn kind(&self) -> JobKind {
        match self {
            Self::Training(_) => JobKind::Training,
            Self::Distance(_) => JobKind::Distance,
            Self::Parsimony(_) => JobKind::Parsimony,
            Self::Sweep(_) => JobKind::Sweep,
            Self::Screener(_) => JobKind::Screener,
            Self::Screening(_) => JobKind::Screening,
            Self::Prediction(_) => JobKind::Prediction,
            Self::Comparison(_) => JobKind::Comparison,
            Self::Validation(_) => JobKind::Validation,
        }
    }

    /// Ids of the resources that the job reads besides its input. They cannot be deleted until the
    /// job has ended.
    pub(super) fn dependency_ids(&self) -> Vec<Uuid> {
        match self {
            Self::Training(_)
            | Self::Comparison(_)
            | Self::Distance(_)
            | Self::Parsimony(_)
            | Self::Sweep(_) => Vec::new(),
            Self::Screener(request) => request.more_matrix_ids.clone(),
            Self::Screening(request) => request.model_id.into_iter().collect(),
            Self::Prediction(request) => vec![request.model_id],
            Self::Validation(request) => vec![request.model_id],
        }
    }

    pub(super) async fn load_runner(
        self,
        store: &Store,
        project: Project,
        input_id: Uuid,
    ) -> Result<Box<dyn JobRunner>> {
        let load_dataset = || store.load_dataset(project, input_id);
        let load_matrix = || store.load_input::<CharacterMatrix>(project, input_id);
        let load_model = |id| LoadedModel::load(store, project, id);
        Ok(match self {
            Self::Training(request) => {
                Box::new(TrainingRunner { request: *request, dataset: load_dataset().await? })
            }
            Self::Distance(settings) => {
                Box::new(DistanceRunner { settings, dataset: load_dataset().await? })
            }
            Self::Parsimony(request) => {
                Box::new(SearchRunner { request, matrix: load_matrix().await? })
            }
            Self::Sweep(request) => Box::new(SweepRunner { request, matrix: load_matrix().await? }),
            Self::Screener(request) => request.load_runner(store, project, input_id).await?,
            Self::Screening(request) => {
                request.load_runner(store, project, load_matrix().await?).await?
            }
            Self::Prediction(request @ PredictionJobRequest { model_id, .. }) => {
                Box::new(PredictionRunner {
                    request,
                    loaded_model: load_model(model_id).await?,
                    dataset: load_dataset().await?,
                })
            }
            Self::Comparison(settings) => {
                Box::new(ComparisonRunner { settings: *settings, dataset: load_dataset().await? })
            }
            Self::Validation(request) => {
                request.load_runner(store, project, load_dataset().await?).await?
            }
        })
    }
}
