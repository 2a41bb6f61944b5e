//! Trains a screener on characters labelled by a tree search of their matrix.

use foldhash::HashMap;
use ndarray::Array2;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::classifier::{Classifier, FittedClassifier};
use super::conflict::{check_variable_count, is_variable, list_variable_characters};
use super::descriptor::Descriptor;
use super::labels::{MAX_DELTA, find_disputed_characters, label_characters};
use super::validation::{CrossValidation, FoldsReport, LabelledCharacters};
use crate::error::{ensure_in_range, format_truncated_list};
use crate::numeric::random::Seed;
use crate::parsimony::SearchRequest;
use crate::parsimony::matrix::{CharacterMatrix, normalise_taxon_name};
use crate::parsimony::search::{Deadline, search_with_deadline};
use crate::{Error, Notice, Progress, Result};

/// The limit on variable characters, summed over all matrices.
pub const MAX_TRAINING_CHARACTERS: usize = crate::engines::svm::MAX_SAMPLES;
const MIN_CLASS_SIZE: usize = 5;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields, default)]
#[schema(as = ScreenerTrainingRequest)]
pub struct TrainRequest {
    /// Default `conflict`, which generalises best to unseen matrices.
    pub description: Descriptor,
    /// Default `svm`.
    pub classifier: Classifier,
    /// A good character has fewer than this many steps of homoplasy. Default 1; up to 1,000.
    pub delta: u32,
    /// The search for the trees that label the characters. Its time limit covers all matrices.
    pub tree_search: SearchRequest,
    /// Null skips cross-validation.
    pub validation: Option<CrossValidation>,
    /// Default 1.
    pub seed: u64,
}

impl Default for TrainRequest {
    fn default() -> Self {
        Self {
            description: Descriptor::default(),
            classifier: Classifier::default(),
            delta: 1,
            tree_search: SearchRequest::default(),
            validation: Some(CrossValidation::default()),
            seed: 1,
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ScreenerDescription {
    pub settings: TrainRequest,
    /// SHA-256 of each matrix file; null for a matrix produced by screening.
    pub matrix_hashes: Vec<Option<String>>,
    pub software_version: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Screener {
    pub description: Descriptor,
    pub classifier: Classifier,
    pub delta: u32,
    /// The taxa of the first training matrix, which define DS1's columns.
    pub(crate) taxa: Vec<String>,
    pub(crate) fitted: FittedClassifier,
}

#[derive(Clone, Debug, PartialEq)]
pub struct TrainResult {
    pub screener: Screener,
    pub report: ScreenerReport,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[schema(as = ScreenerTrainingResult)]
pub struct ScreenerReport {
    pub description: Descriptor,
    pub classifier: Classifier,
    pub delta: u32,
    /// One for each matrix.
    pub labels: Vec<LabelSource>,
    pub validation: Vec<FoldsReport>,
    pub notices: Vec<Notice>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[schema(as = ScreenerLabelSource)]
pub struct LabelSource {
    /// The tree on which changes were counted.
    pub tree: String,
    pub length: u64,
    pub proven_optimal: bool,
    pub n_good: usize,
    pub n_bad: usize,
    /// Constant characters are excluded from training and validation.
    pub n_constant: usize,
    /// The numbers of the characters that an equally short tree would label otherwise.
    pub disputed_characters: Vec<usize>,
}

impl TrainRequest {
    pub fn validate(&self, matrix: &CharacterMatrix) -> Result<()> {
        ensure_in_range("delta", self.delta, 1..=MAX_DELTA)?;
        self.validation.iter().try_for_each(CrossValidation::validate)?;
        self.tree_search.validate_without_bootstrap(matrix)?;
        check_variable_count(matrix, MAX_TRAINING_CHARACTERS).map(drop)
    }

    fn validate_matrices(&self, matrices: &[&CharacterMatrix]) -> Result<()> {
        for matrix in matrices {
            self.validate(matrix)?;
            resolve_taxon_order(self.description, matrices[0].taxa(), matrix)?;
        }
        match matrices.iter().map(|matrix| list_variable_characters(matrix).len()).sum() {
            0 => Err(Error::invalid("training requires at least one matrix")),
            1..=MAX_TRAINING_CHARACTERS => Ok(()),
            variable_count => Err(Error::limit(format!(
                "the matrices have {variable_count} variable characters; the limit is {MAX_TRAINING_CHARACTERS}"
            ))),
        }
    }

    fn check_class_sizes(&self, labels: &[bool]) -> Result<()> {
        let folds = self.validation.iter().flat_map(|validation| &validation.folds);
        let min_class_size = folds.copied().fold(MIN_CLASS_SIZE, usize::max);
        let good_count = labels.iter().filter(|&&is_good| is_good).count();
        let bad_count = labels.len() - good_count;
        let delta = self.delta;
        match good_count.min(bad_count) >= min_class_size {
            true => Ok(()),
            false => Err(Error::invalid(format!(
                "with `delta` = {delta}, {good_count} characters are good and {bad_count} are bad; \
                 training requires at least {min_class_size} of each"
            ))),
        }
    }
}

/// Trains on the characters of all the matrices together.
pub fn train_screener(
    matrices: &[&CharacterMatrix],
    request: &TrainRequest,
    progress: &Progress,
) -> Result<TrainResult> {
    request.validate_matrices(matrices)?;
    let TrainingSet { inputs, labels, matrix_indices, sources, mut notices } =
        TrainingSet::from_matrices(matrices, request, &progress.create_subtask(0.3))?;
    request.check_class_sizes(&labels)?;
    let TrainRequest { description, classifier, delta, .. } = *request;
    let seed = Seed(request.seed);
    let mut validation = Vec::new();
    let validation_fraction = if request.validation.is_some() { 0.65 } else { 0.0 };
    if let Some(cross_validation) = &request.validation {
        progress.set_stage("validating");
        validation = cross_validation.cross_validate(
            classifier,
            &LabelledCharacters {
                inputs: inputs.view(),
                labels: &labels,
                matrix_indices: &matrix_indices,
            },
            seed.derive_child(0),
            &mut notices,
            &progress.create_subtask(validation_fraction),
        )?;
    }
    progress.set_stage("fitting");
    let fitted = classifier.fit(
        inputs.view(),
        &labels,
        seed.derive_child(1),
        &progress.create_subtask(0.7 - validation_fraction),
    )?;
    let taxa = matrices[0].taxa().to_vec();
    let screener = Screener { description, classifier, delta, taxa, fitted };
    let report =
        ScreenerReport { description, classifier, delta, labels: sources, validation, notices };
    Ok(TrainResult { screener, report })
}

/// The features and labels of the variable characters of the training matrices.
#[derive(Default)]
struct TrainingSet {
    inputs: Array2<f64>,
    labels: Vec<bool>,
    matrix_indices: Vec<usize>,
    sources: Vec<LabelSource>,
    notices: Vec<Notice>,
}

impl TrainingSet {
    fn from_matrices(
        matrices: &[&CharacterMatrix],
        request: &TrainRequest,
        progress: &Progress,
    ) -> Result<Self> {
        let deadline = Deadline::after(request.tree_search.time_limit_seconds, progress);
        let mut training_set = Self::default();
        let progress = progress.create_subtask(1.0 / matrices.len() as f64);
        let mut feature_matrices = Vec::new();
        for (index, matrix) in matrices.iter().enumerate() {
            let deadline = deadline.with_time_fraction(1.0 / (matrices.len() - index) as f64);
            let mut search_result = search_with_deadline(
                matrix,
                &request.tree_search,
                deadline,
                &progress.create_subtask(0.9),
            )?;
            let labelled = label_characters(&search_result, request.delta)
                .into_iter()
                .zip(matrix.characters());
            let matrix_labels: Vec<bool> =
                labelled.filter(|(_, c)| is_variable(c)).map(|(label, _)| label).collect();
            let good_count = matrix_labels.iter().filter(|&&is_good| is_good).count();
            training_set.sources.push(LabelSource {
                disputed_characters: find_disputed_characters(&search_result, request.delta),
                tree: search_result.trees.swap_remove(0),
                length: search_result.fit.length,
                proven_optimal: search_result.proven_optimal,
                n_good: good_count,
                n_bad: matrix_labels.len() - good_count,
                n_constant: matrix.character_count() - matrix_labels.len(),
            });
            training_set.labels.extend(matrix_labels);
            training_set.matrix_indices.resize(training_set.labels.len(), index);
            search_result.notices.retain(|notice| !training_set.notices.contains(notice));
            training_set.notices.extend(search_result.notices);
            feature_matrices.push(compute_matrix_features(
                request.description,
                matrices[0].taxa(),
                matrix,
                &progress.create_subtask(0.1),
            )?);
        }
        let views: Vec<_> = feature_matrices.iter().map(|features| features.view()).collect();
        training_set.inputs = ndarray::concatenate(ndarray::Axis(0), &views)
            .expect("all feature matrices of a descriptor have the same column count");

        Ok(training_set)
    }
}

impl Screener {
    pub(crate) fn is_valid(&self) -> bool {
        self.fitted.is_valid(self.description.feature_count(self.taxa.len()))
    }

    pub(super) fn check_taxa(&self, matrix: &CharacterMatrix) -> Result<()> {
        resolve_taxon_order(self.description, &self.taxa, matrix).map(drop)
    }

    /// Returns the probability of being good for each variable character of `matrix`.
    pub(super) fn predict_probabilities(
        &self,
        matrix: &CharacterMatrix,
        progress: &Progress,
    ) -> Result<Vec<f64>> {
        Ok(self.fitted.predict_probabilities(
            compute_matrix_features(self.description, &self.taxa, matrix, progress)?.view(),
        ))
    }
}

fn compute_matrix_features(
    description: Descriptor,
    taxa: &[String],
    matrix: &CharacterMatrix,
    progress: &Progress,
) -> Result<Array2<f64>> {
    let order = resolve_taxon_order(description, taxa, matrix)?;
    description.compute_features(&list_variable_characters(matrix), &order, progress)
}

/// Returns the row index in `matrix` of each of the training `taxa`. Empty except for DS1.
fn resolve_taxon_order(
    description: Descriptor,
    taxa: &[String],
    matrix: &CharacterMatrix,
) -> Result<Vec<usize>> {
    if description != Descriptor::Ds1 {
        return Ok(Vec::new());
    }
    let mut row_indices: HashMap<String, usize> =
        matrix.taxa().iter().map(|name| normalise_taxon_name(name)).zip(0..).collect();
    let order: Vec<Option<usize>> =
        taxa.iter().map(|name| row_indices.remove(&normalise_taxon_name(name))).collect();
    let missing = taxa.iter().zip(&order).filter(|(_, row)| row.is_none()).map(|(name, _)| name);
    let extra =
        matrix.taxa().iter().filter(|name| row_indices.contains_key(&normalise_taxon_name(name)));
    match format_truncated_list(missing.chain(extra)) {
        mismatched_taxa if mismatched_taxa.is_empty() => Ok(order.into_iter().flatten().collect()),
        mismatched_taxa => Err(Error::mismatch(format!(
            "`description` = `ds1` requires the same taxa as the training matrix, but these are in \
             only one of the two: {mismatched_taxa}; train with `conflict`, `ds2` or `ds3`"
        ))),
    }
}
