//! Jobs on character matrices.

use std::collections::HashSet;

use phylocast_core::error::ensure_in_range;
use phylocast_core::parsimony::matrix::CharacterMatrix;
use phylocast_core::parsimony::screening::{
    MAX_SCREENED_CHARACTERS, ScreenRequest, ScreenResult, Screener, ScreenerDescription,
    SweepRequest, TrainRequest, run_delta_sweep, screen_characters, train_screener,
};
use phylocast_core::parsimony::{SearchRequest, search_trees};
use phylocast_core::storage::Stored;
use phylocast_core::{Notice, Progress};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;

use super::runner::{JobOutput, JobRunner, Preflight};
use crate::access::Project;
use crate::problem::{Code, Problem, Result, run_blocking, to_json};
use crate::store::Store;
use crate::store::inputs::NewInput;
use crate::store::jobs::JobResults;
use crate::store::models::{ModelKind, NewModel};

#[derive(Serialize, ToSchema)]
pub struct MatrixSummary {
    n_taxa: usize,
    n_characters: usize,
    taxa: Vec<String>,
    /// SHA-256 of the file; null for a matrix produced by screening.
    hash: Option<String>,
    notices: Vec<Notice>,
    /// Stored for `SummaryRecord::parse_notices`, and omitted from responses.
    #[schema(ignore)]
    notice_items: Vec<Vec<String>>,
}

/// Serialises `matrix` and its summary for the store.
pub fn serialize_matrix(
    matrix: &CharacterMatrix,
    hash: Option<String>,
    notices: Vec<Notice>,
) -> Result<NewInput> {
    let summary = MatrixSummary {
        n_taxa: matrix.taxon_count(),
        n_characters: matrix.character_count(),
        taxa: matrix.taxa().into(),
        hash,
        notice_items: notices.iter().map(|notice| notice.items.clone()).collect(),
        notices,
    };
    Ok(NewInput::new(matrix, &summary)?)
}

/// Estimates peak memory: a search stores several state sets per node and character, and screening
/// stores one bit per pair of characters.
fn estimate_memory<'a>(matrices: impl IntoIterator<Item = &'a CharacterMatrix>) -> Preflight {
    let estimate_bytes = |matrix: &CharacterMatrix| {
        let taxon_count = matrix.taxon_count() as u64;
        let character_count = matrix.character_count() as u64;
        64 * taxon_count * character_count
            + character_count.min(MAX_SCREENED_CHARACTERS as u64).pow(2) / 8
    };
    Preflight {
        notices: Vec::new(),
        estimated_bytes: matrices.into_iter().map(estimate_bytes).sum(),
    }
}

pub(super) struct SearchRunner {
    pub request: SearchRequest,
    pub matrix: CharacterMatrix,
}

impl JobRunner for SearchRunner {
    fn validate(&self) -> Result<Preflight> {
        Ok(self.request.validate(&self.matrix).map(|()| estimate_memory([&self.matrix]))?)
    }

    fn run(&self, progress: &Progress) -> Result<JobOutput> {
        let result = search_trees(&self.matrix, &self.request, progress)?;
        JobResults::from_result(&result, &result.notices).map(JobOutput::Results)
    }
}

pub(super) struct SweepRunner {
    pub request: SweepRequest,
    pub matrix: CharacterMatrix,
}

impl JobRunner for SweepRunner {
    fn validate(&self) -> Result<Preflight> {
        Ok(self.request.validate(&self.matrix).map(|()| estimate_memory([&self.matrix]))?)
    }

    fn run(&self, progress: &Progress) -> Result<JobOutput> {
        let result = run_delta_sweep(&self.matrix, &self.request, progress)?;
        JobResults::from_result(&result, &result.notices).map(JobOutput::Results)
    }
}

#[derive(Serialize, Deserialize)]
pub struct ScreenerJobRequest {
    pub name: String,
    pub more_matrix_ids: Vec<Uuid>,
    pub settings: TrainRequest,
}

struct ScreenerRunner {
    name: String,
    description: ScreenerDescription,
    matrices: Vec<CharacterMatrix>,
}

impl ScreenerJobRequest {
    pub(super) async fn load_runner(
        self,
        store: &Store,
        project: Project,
        first_matrix_id: Uuid,
    ) -> Result<Box<dyn JobRunner>> {
        ensure_in_range("more_matrix_ids.length", self.more_matrix_ids.len(), 0..=100)?;
        let mut matrices = Vec::new();
        let mut matrix_hashes = Vec::new();
        let mut seen_ids = HashSet::new();
        for id in std::iter::once(first_matrix_id).chain(self.more_matrix_ids) {
            // A duplicate matrix would leak its characters into both sides of every validation
            // split.
            if !seen_ids.insert(id) {
                return Err(Code::InvalidRequest
                    .with_detail(format!("`more_matrix_ids` contains duplicate matrix id {id}")));
            }
            matrices.push(store.load_input(project, id).await?);
            let record = store.get_input_record::<CharacterMatrix>(project, id).await?;
            matrix_hashes.push(record.get_file_hash()?);
        }
        let software_version = env!("CARGO_PKG_VERSION").into();
        let description =
            ScreenerDescription { settings: self.settings, matrix_hashes, software_version };
        Ok(Box::new(ScreenerRunner { name: self.name, description, matrices }))
    }
}

impl JobRunner for ScreenerRunner {
    fn validate(&self) -> Result<Preflight> {
        self.matrices.iter().try_for_each(|matrix| self.description.settings.validate(matrix))?;
        Ok(estimate_memory(&self.matrices))
    }

    fn run(&self, progress: &Progress) -> Result<JobOutput> {
        let matrices: Vec<&CharacterMatrix> = self.matrices.iter().collect();
        let training_result = train_screener(&matrices, &self.description.settings, progress)?;
        let model = NewModel {
            name: self.name.clone(),
            kind: ModelKind::Screener,
            description: to_json(&self.description)?,
            report: to_json(&training_result.report)?,
            content: training_result.screener.to_bytes(),
        };
        Ok(JobOutput::from_model(model, &training_result.report.notices))
    }
}

pub async fn load_screener(store: &Store, project: Project, id: Uuid) -> Result<Screener> {
    let content = store.get_model_content(project, id).await?;
    run_blocking(move || Screener::from_bytes(&content).map_err(Problem::internal)).await
}

#[derive(Serialize, Deserialize)]
pub struct ScreeningJobRequest {
    pub model_id: Option<Uuid>,
    pub settings: ScreenRequest,
}

#[derive(Serialize, ToSchema)]
#[schema(as = Screened)]
pub struct ScreeningResult {
    /// Id of a new character matrix with the retained characters; null if none are retained.
    pub filtered_matrix_id: Option<Uuid>,
    #[serde(flatten)]
    pub result: ScreenResult,
}

impl ScreeningResult {
    /// Also returns the filtered matrix, for the caller to store.
    pub fn new(
        matrix: &CharacterMatrix,
        screener: Option<&Screener>,
        request: &ScreenRequest,
        progress: &Progress,
    ) -> Result<(Self, Option<NewInput>)> {
        let result = screen_characters(matrix, screener, request, progress)?;
        let to_new_input = |filtered_matrix| serialize_matrix(filtered_matrix, None, Vec::new());
        let filtered = result.filtered.as_ref().map(to_new_input).transpose()?;
        Ok((Self { filtered_matrix_id: filtered.as_ref().map(|input| input.id), result }, filtered))
    }
}

impl ScreeningJobRequest {
    pub(super) async fn load_runner(
        self,
        store: &Store,
        project: Project,
        matrix: CharacterMatrix,
    ) -> Result<Box<dyn JobRunner>> {
        let screener = match self.model_id {
            Some(id) => Some(load_screener(store, project, id).await?),
            None => None,
        };
        Ok(Box::new(ScreeningRunner { request: self.settings, matrix, screener }))
    }
}

struct ScreeningRunner {
    request: ScreenRequest,
    matrix: CharacterMatrix,
    screener: Option<Screener>,
}

impl JobRunner for ScreeningRunner {
    fn validate(&self) -> Result<Preflight> {
        Ok(self
            .request
            .validate(&self.matrix, self.screener.as_ref())
            .map(|()| estimate_memory([&self.matrix]))?)
    }

    fn run(&self, progress: &Progress) -> Result<JobOutput> {
        let (screening_result, matrix) =
            ScreeningResult::new(&self.matrix, self.screener.as_ref(), &self.request, progress)?;
        let results = JobResults::from_result(&screening_result, &screening_result.result.notices)?;
        Ok(JobOutput::Results(JobResults { matrix, ..results }))
    }
}
