//! The preprocessing pipeline: one `fit` on training rows, and one `transform` of a sample.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::covariates::{Covariate, CovariateColumn};
use super::depth::count_reads;
use super::feature_filter::{FeatureFilter, FeatureIndex};
use super::quality::{MatchedSample, Quality, QualityLimits, Refusal, RefusalCode};
use super::rarefaction::Rarefaction;
use crate::data::sample::{FeatureNaming, Sample};
use crate::data::table::AbundanceTable;
use crate::data::training_set::Inputs;
use crate::dataset::ranks::{self, RankSelection};
use crate::numeric::parallel::map_parallel;
use crate::numeric::sparse::{SparseRow, SparseRows};
use crate::numeric::statistics::compute_upper_median;
use crate::{Error, Result};

pub(crate) struct PreprocessorSettings<'a> {
    pub feature_filter: FeatureFilter<'a>,
    pub rarefaction: Option<Rarefaction>,
    pub min_depth: u64,
    /// `None` for half the reference known fraction of the training samples.
    pub min_known_fraction: Option<f64>,
    pub covariates: &'a [CovariateColumn],
}

/// Everything that is learned about inputs. It is fitted again within each fold, and stored in the
/// model.
#[derive(Serialize, Deserialize)]
pub(crate) struct Preprocessor {
    pub features: FeatureIndex,
    pub covariates: Vec<Covariate>,
    pub rarefaction: Option<Rarefaction>,
    pub limits: QualityLimits,
}

/// A learner's inputs for one sample. They are usable even if `refusal` is set.
pub(crate) struct PreprocessedSample {
    columns: Vec<u32>,
    values: Vec<f64>,
    /// The sum of the abundances as posted, over the preprocessor's features.
    pub known_total: f64,
    pub covariates: Vec<f64>,
    pub quality: Quality,
    pub refusal: Option<Refusal>,
    pub rank_selection: RankSelection,
}

impl PreprocessedSample {
    /// Relative abundances over the preprocessor's features.
    pub fn abundances(&self) -> SparseRow<'_> {
        SparseRow { columns: &self.columns, values: &self.values }
    }

    pub fn as_inputs(&self) -> Inputs<'_> {
        Inputs { abundances: self.abundances(), covariates: &self.covariates }
    }
}

impl Preprocessor {
    /// Learns from `rows` of `table` alone.
    pub fn fit(
        table: &AbundanceTable,
        rows: &[usize],
        settings: &PreprocessorSettings,
    ) -> Result<Self> {
        let PreprocessorSettings { feature_filter, rarefaction, min_depth, .. } = *settings;
        let feature_ids = feature_filter.select_ids(table, rows, rarefaction);
        if feature_ids.is_empty() {
            return Err(Error::invalid(format!(
                "no usable feature has a mean relative abundance above `min_mean_abundance` = {}",
                feature_filter.min_mean_abundance
            )));
        }
        let unlimited = Self::from_features(feature_ids);
        let is_panel = feature_filter.eligible_mask.contains(&false);
        let min_known_fraction = (settings.min_known_fraction).unwrap_or_else(|| {
            unlimited.compute_reference_known_fraction(table, rows, is_panel) / 2.0
        });
        let has_counts = |&&row: &&usize| {
            count_reads(table.abundances.row(row).values.iter().copied()) > Some(1)
        };
        let expects_counts = 2 * rows.iter().filter(has_counts).count() > rows.len();
        let fit_covariate = |column| Covariate::fit(column, rows);
        Ok(Self {
            covariates: settings.covariates.iter().map(fit_covariate).collect(),
            rarefaction,
            limits: QualityLimits { min_depth, min_known_fraction, expects_counts },
            ..unlimited
        })
    }

    /// A preprocessor that only matches and normalises, for work that learns nothing.
    pub fn from_features(feature_ids: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self {
            features: feature_ids.into_iter().map_into().collect_vec().into(),
            covariates: Vec::new(),
            rarefaction: None,
            limits: QualityLimits::default(),
        }
    }

    /// Selects the rank and sets aside unassigned reads, checks quality, rarefies over all
    /// features, matches features, normalises, and encodes covariates. The first failed check is
    /// the refusal.
    pub fn transform(&self, sample: &Sample) -> PreprocessedSample {
        let (mut matched, rank_selection) = self.match_sample(sample);
        let quality = matched.measure_quality(&self.limits);
        let mut refusal = self.limits.check(&matched, &quality);
        if let Err(reason) = self.rarefy_sample(&mut matched) {
            refusal.get_or_insert(RefusalCode::CannotRarefy.with_reason(reason));
        }
        let (columns, mut values) = sort_by_feature(&matched.known_entries);
        let known_total: f64 = values.iter().sum();
        values.iter_mut().for_each(|value| *value /= known_total);
        let mut covariates = Vec::new();
        for covariate in &self.covariates {
            if let Some(reason) = covariate.encode(&sample.covariates, &mut covariates) {
                refusal.get_or_insert(RefusalCode::UnusableCovariate.with_reason(reason));
            }
        }
        PreprocessedSample {
            columns,
            values,
            known_total,
            covariates,
            quality,
            refusal,
            rank_selection,
        }
    }

    /// Returns the relative abundances of `rows` of `table`, one matrix row each.
    pub fn transform_rows(&self, table: &AbundanceTable, rows: &[usize]) -> SparseRows {
        let transform_row = |&row: &usize| self.transform(&Sample::from_table(table, None, row));
        self.stack_abundances(&map_parallel(rows, transform_row))
    }

    pub fn stack_abundances(&self, samples: &[PreprocessedSample]) -> SparseRows {
        let rows = samples.iter().map(|sample| sample.abundances().entries());
        SparseRows::from_rows(self.features.ids().len(), rows)
    }

    /// The first step of [`Self::transform`] alone: `sample` at one rank, with its unassigned reads
    /// set aside.
    pub fn select_rank<'s>(&self, sample: Sample<'s>) -> Sample<'s> {
        let MatchedSample { abundances, unassigned, .. } = self.match_sample(&sample).0;
        Sample { abundances, unassigned, naming: FeatureNaming::Id, ..sample }
    }

    pub fn count_covariate_columns(&self) -> usize {
        self.covariates.iter().map(Covariate::column_count).sum()
    }

    pub fn is_valid(&self) -> bool {
        self.covariates.iter().all(Covariate::is_valid)
            && self
                .rarefaction
                .iter()
                .all(|rarefaction| rarefaction.depth <= Rarefaction::MAX_DEPTH)
    }

    fn match_sample<'s>(&self, sample: &Sample<'s>) -> (MatchedSample<'s>, RankSelection) {
        let mut abundances = sample.abundances.clone();
        abundances.retain(|entry| entry.1 > 0.0);
        let mut unassigned = sample.unassigned;
        // Known ids are features, so most samples skip the slower rank selection.
        let mut needs_selection = sample.naming != FeatureNaming::Id;
        let known_id = self.features.ids().first().map_or("", |id| id);
        let mut known_entries = self.features.match_entries(&abundances, |unknown_id| {
            needs_selection = needs_selection || ranks::may_be_set_aside(unknown_id, known_id);
        });
        let mut selection = RankSelection::default();
        if needs_selection {
            let is_known = |id: &str| self.features.contains(id);
            let selected = ranks::select_sample_features(&abundances, sample.naming, &is_known);
            abundances = selected.abundances;
            unassigned += selected.unassigned;
            selection = selected.selection;
            known_entries = self.features.match_entries(&abundances, |_| ());
        }
        (MatchedSample { abundances, known_entries, unassigned }, selection)
    }

    fn rarefy_sample(&self, sample: &mut MatchedSample) -> Result<(), String> {
        let Some(rarefaction) = &self.rarefaction else { return Ok(()) };
        rarefaction.apply(&mut sample.abundances)?;
        sample.known_entries = self.features.match_entries(&sample.abundances, |_| ());
        match sample.known_entries.is_empty() {
            true => Err("no read of a known feature remains after rarefaction".into()),
            false => Ok(()),
        }
    }

    /// The median known fraction or, for a panel, whose share varies widely among ordinary samples, the
    /// minimum. Rounded to four decimal places, so that read counts and their proportions give identical
    /// models.
    fn compute_reference_known_fraction(
        &self,
        table: &AbundanceTable,
        rows: &[usize],
        is_panel: bool,
    ) -> f64 {
        let compute_known_fraction = |&row: &usize| {
            let (matched, _) = self.match_sample(&Sample::from_table(table, None, row));
            matched.measure_quality(&self.limits).known_fraction
        };
        let fractions = map_parallel(rows, compute_known_fraction);
        let reference = match is_panel {
            true => fractions.into_iter().reduce(f64::min),
            false => compute_upper_median(fractions),
        };
        (reference.unwrap_or(1.0) * 1e4).round() / 1e4
    }
}

/// Returns the feature indices in order, and their values. A fixed summation order makes the total
/// independent of the order of `entries`.
fn sort_by_feature(entries: &[(u32, f64)]) -> (Vec<u32>, Vec<f64>) {
    // The feature and entry indices are packed into one `u64`, which sorts faster than a tuple.
    let pack_key =
        |(entry_index, entry): (u64, &(u32, f64))| u64::from(entry.0) << 32 | entry_index;
    let mut keys = (0..).zip(entries).map(pack_key).collect_vec();
    keys.sort_unstable();
    let get_value = |key: u64| entries[key as u32 as usize].1;
    keys.into_iter().map(|key| ((key >> 32) as u32, get_value(key))).unzip()
}
