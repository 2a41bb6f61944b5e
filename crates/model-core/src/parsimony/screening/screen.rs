//! Screens a matrix, with a trained screener or by the conflict score alone.

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::conflict::{
    MAX_SCREENED_CHARACTERS, check_variable_count, compute_conflicts, is_variable,
    list_variable_characters,
};
use super::descriptor::Descriptor;
use super::labels::score_characters_on_newick;
use super::training::Screener;
use crate::error::ensure_in_range;
use crate::parsimony::matrix::CharacterMatrix;
use crate::parsimony::score::ParsimonyFit;
use crate::parsimony::search::{Deadline, search_with_deadline};
use crate::parsimony::{SearchKind, SearchRequest, SearchResult};
use crate::{Error, Notice, NoticeCode, Progress, Result};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields, default)]
#[schema(as = CharacterScreenRequest)]
pub struct ScreenRequest {
    /// Retains characters whose `probability` is at least this value, from 0 to 1. Requires a
    /// screener; with one, the default is 0.5.
    pub min_probability: Option<f64>,
    /// Alternative to `min_probability`: retains this fraction of the informative characters, best
    /// first, including ties at the cutoff. From 0.01 to 1; without a screener the default is 0.5.
    pub keep_share: Option<f64>,
    /// Also searches the kept characters, and scores the tree on the whole matrix.
    pub tree_search: Option<SearchRequest>,
}

#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
#[schema(as = CharacterScreenResult)]
pub struct ScreenResult {
    /// The matrix of retained characters, if any. It is stored, and not included in the response.
    #[serde(skip)]
    pub filtered: Option<CharacterMatrix>,
    pub n_kept: usize,
    pub characters: Vec<ScreenedCharacter>,
    pub tree_search: Option<ScreenedTrees>,
    pub notices: Vec<Notice>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, ToSchema)]
pub struct ScreenedCharacter {
    /// The 1-based position in the uploaded file.
    pub number: usize,
    pub label: String,
    /// Whether the character is parsimony-informative: its step count depends on the tree.
    pub informative: bool,
    /// The probability that the character is good (with δ = 1, free of homoplasy). It is 1 for a
    /// variable but uninformative character, and null for a constant character or without a
    /// screener.
    pub probability: Option<f64>,
    /// Lower is better. Null for a constant character, or with a screener.
    pub conflict_score: Option<f64>,
    /// Always false for a constant character.
    pub kept: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct ScreenedTrees {
    /// The search on the retained characters. They were selected for compatibility, so its indices
    /// are biased upwards.
    pub screened: SearchResult,
    /// The fit of the first tree of `screened` to all characters. Polytomies are treated as hard.
    pub on_full_matrix: ParsimonyFit,
    /// For comparison, the best tree of a heuristic search on every character.
    pub full_matrix_search: ParsimonyFit,
}

impl ScreenRequest {
    pub fn validate(&self, matrix: &CharacterMatrix, screener: Option<&Screener>) -> Result<()> {
        if self.min_probability.is_some() && (screener.is_none() || self.keep_share.is_some()) {
            return Err(Error::invalid(
                "`min_probability` requires a screener and excludes `keep_share`",
            ));
        }
        self.min_probability.map_or(Ok(()), |probability| {
            ensure_in_range("min_probability", probability, 0.0..=1.0)
        })?;
        self.keep_share
            .map_or(Ok(()), |fraction| ensure_in_range("keep_share", fraction, 0.01..=1.0))?;
        self.tree_search.iter().try_for_each(|search| search.validate(matrix))?;
        check_variable_count(matrix, MAX_SCREENED_CHARACTERS)?;
        screener.map_or(Ok(()), |screener| screener.check_taxa(matrix))
    }

    /// Returns the minimum quality score of a retained character.
    fn compute_threshold(&self, characters: &[ScreenedCharacter], is_trained: bool) -> f64 {
        if is_trained && self.keep_share.is_none() {
            return self.min_probability.unwrap_or(0.5);
        }
        let informative = characters.iter().filter(|character| character.informative);
        let quality_scores = informative
            .filter_map(get_quality_score)
            .sorted_by(|a, b| b.total_cmp(a))
            .collect_vec();
        let retained_count =
            (self.keep_share.unwrap_or(0.5) * quality_scores.len() as f64).round() as usize;
        quality_scores.get(retained_count.max(1) - 1).copied().unwrap_or(f64::NEG_INFINITY)
    }
}

fn get_quality_score(character: &ScreenedCharacter) -> Option<f64> {
    character.probability.or(character.conflict_score.map(|score| -score))
}

pub fn screen_characters(
    matrix: &CharacterMatrix,
    screener: Option<&Screener>,
    request: &ScreenRequest,
    progress: &Progress,
) -> Result<ScreenResult> {
    request.validate(matrix, screener)?;
    progress.set_stage("screening");
    let progress_fraction = if request.tree_search.is_some() { 0.2 } else { 1.0 };
    let mut characters =
        evaluate_characters(matrix, screener, &progress.create_subtask(progress_fraction))?;
    let threshold = request.compute_threshold(&characters, screener.is_some());
    characters
        .iter_mut()
        .for_each(|c| c.kept = get_quality_score(c).is_some_and(|score| score >= threshold));
    let filtered = matrix.filter_characters(characters.iter().map(|character| character.kept));
    let search = |(filtered_matrix, search)| {
        search_filtered_matrix(
            matrix,
            filtered_matrix,
            search,
            &progress.create_subtask(1.0 - progress_fraction),
        )
    };
    Ok(ScreenResult {
        tree_search: filtered.as_ref().zip(request.tree_search.as_ref()).map(search).transpose()?,
        n_kept: filtered.as_ref().map_or(0, CharacterMatrix::character_count),
        notices: build_warnings(&characters, screener),
        filtered,
        characters,
    })
}

fn evaluate_characters(
    matrix: &CharacterMatrix,
    screener: Option<&Screener>,
    progress: &Progress,
) -> Result<Vec<ScreenedCharacter>> {
    let values = match screener {
        Some(screener) => screener.predict_probabilities(matrix, progress)?,
        None => compute_conflicts(&list_variable_characters(matrix), progress)?
            .iter()
            .map(|c| c.score)
            .collect(),
    };
    let mut values = values.into_iter();
    let evaluated = matrix.characters().iter().map(|character| {
        let value = if is_variable(character) { values.next() } else { None };
        let informative = character.is_informative();
        ScreenedCharacter {
            number: character.number,
            label: character.label.clone(),
            informative,
            // An uninformative character has no homoplasy on any tree, so the prediction is
            // overridden.
            probability: screener.and(value).map(|value| if informative { value } else { 1.0 }),
            conflict_score: value.filter(|_| screener.is_none()),
            kept: false,
        }
    });
    Ok(evaluated.collect())
}

fn build_warnings(characters: &[ScreenedCharacter], screener: Option<&Screener>) -> Vec<Notice> {
    let mut notices = Vec::new();
    if !characters.iter().any(|character| character.kept && character.informative) {
        let message = "no informative character passed the screen; set `keep_share` to retain a fixed fraction";
        notices.push(Notice::new(NoticeCode::NothingInformativeKept, message));
    }
    if screener.is_some_and(|s| matches!(s.description, Descriptor::Ds2 | Descriptor::Ds3)) {
        let message = "DS2 and DS3 describe row positions: reordering the taxa changes the result";
        notices.push(Notice::new(NoticeCode::DependsOnRowOrder, message));
    }
    notices
}

fn search_filtered_matrix(
    matrix: &CharacterMatrix,
    filtered_matrix: &CharacterMatrix,
    request: &SearchRequest,
    progress: &Progress,
) -> Result<ScreenedTrees> {
    let deadline = Deadline::after(request.time_limit_seconds, progress);
    let heuristic_request =
        SearchRequest { search: SearchKind::Heuristic, bootstrap_replicates: 0, ..*request };
    let full_result = search_with_deadline(
        matrix,
        &heuristic_request,
        deadline.with_time_fraction(0.3),
        &progress.create_subtask(0.3),
    )?;
    let screened =
        search_with_deadline(filtered_matrix, request, deadline, &progress.create_subtask(0.7))?;
    let on_full_matrix = ParsimonyFit::from_characters(&score_characters_on_newick(
        matrix,
        &screened.trees[0],
        progress,
    )?);
    Ok(ScreenedTrees { screened, on_full_matrix, full_matrix_search: full_result.fit })
}
