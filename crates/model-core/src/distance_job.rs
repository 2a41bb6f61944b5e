//! Distance job: computes the distance matrices of a data set and, optionally, principal
//! coordinates.

use std::borrow::Cow;
use std::collections::BTreeMap;

use foldhash::HashSet;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::data::tree::Tree;
use crate::dataset::Dataset;
use crate::engines::distance::{
    DistanceMatrix, Metric, compute_pairwise_distances, validate_metrics,
};
use crate::engines::kernel::{MAX_EIGEN_SAMPLES, Ordination};
use crate::error::ensure_in_range;
use crate::preprocessing::Preprocessor;
use crate::{Error, Notice, NoticeCode, Progress, Result};

/// Limit on sample pairs summed over all metrics; equivalent to one matrix of 20,000 samples.
const MAX_PAIRS: usize = 200_000_000;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct DistanceSettings {
    #[schema(min_items = 1, max_items = 16)]
    pub metrics: Vec<Metric>,
    /// The number of principal coordinate axes to compute for each metric. When absent, none are
    /// computed.
    #[schema(minimum = 1, maximum = 100)]
    pub principal_coordinates: Option<usize>,
}

/// The result of a distance job, excluding its matrices.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct DistanceSummary {
    /// The order of rows and columns.
    pub sample_ids: Vec<String>,
    pub metrics: Vec<Metric>,
    /// Keyed by metric name.
    pub principal_coordinates: BTreeMap<String, Ordination>,
    pub notices: Vec<Notice>,
}

/// A request that has been validated against its data set.
pub struct DistancePlan<'a> {
    dataset: &'a Dataset,
    settings: &'a DistanceSettings,
    /// Set if a metric is phylogenetic.
    tree: Option<Cow<'a, Tree>>,
    rows: Vec<usize>,
    pub notices: Vec<Notice>,
}

impl<'a> DistancePlan<'a> {
    pub fn new(dataset: &'a Dataset, settings: &'a DistanceSettings) -> Result<Self> {
        let table = &dataset.table;
        let metrics = &settings.metrics;
        validate_metrics("metrics", metrics)?;
        let tree = dataset.resolve_tree(Metric::get_tree_requirement(metrics))?;
        let tip_labels: Option<HashSet<&str>> =
            tree.as_ref().map(|tree| tree.tips().map(|tip| tree.label(tip)).collect());
        let has_reads_on_tree = |&row: &usize| {
            let mut ids = table
                .abundances
                .row(row)
                .columns
                .iter()
                .map(|&column| table.feature_ids[column as usize].as_str());
            tip_labels.as_ref().is_none_or(|labels| ids.any(|id| labels.contains(id)))
        };
        let (rows, excluded_rows): (Vec<usize>, Vec<usize>) =
            (0..table.sample_ids.len()).partition(has_reads_on_tree);
        let notices = Notice::from_items(
            NoticeCode::EmptySamples,
            "samples excluded for having no reads on the tree",
            excluded_rows.iter().map(|&row| &table.sample_ids[row]),
        );

        let sample_count = rows.len();
        let metric_count = metrics.len();
        if sample_count * sample_count / 2 * metric_count > MAX_PAIRS {
            return Err(Error::limit(format!(
                "{metric_count} matrices of {sample_count} samples exceed the limit of \
                 {MAX_PAIRS} distances per job"
            )));
        }
        if let Some(axis_count) = settings.principal_coordinates {
            ensure_in_range("principal_coordinates", axis_count, 1..=100)?;
            if sample_count > MAX_EIGEN_SAMPLES {
                return Err(Error::limit(format!(
                    "principal coordinates take at most {MAX_EIGEN_SAMPLES} samples, not {sample_count}"
                )));
            }
        }
        Ok(Self { dataset, settings, tree, rows, notices: notices.into_iter().collect() })
    }

    /// The matrices are in the order of the summary's metrics.
    pub fn run(&self, progress: &Progress) -> Result<(DistanceSummary, Vec<DistanceMatrix>)> {
        let axis_count = self.settings.principal_coordinates;
        let progress_fraction =
            if axis_count.is_some() { 0.5 } else { 1.0 } / self.settings.metrics.len() as f64;
        progress.set_stage("measuring distances");
        // Non-phylogenetic metrics use every feature, even if phylogenetic metrics are also
        // requested.
        let (tree_metrics, feature_metrics): (Vec<Metric>, Vec<Metric>) =
            self.settings.metrics.iter().partition(|metric| metric.is_phylogenetic());
        let mut matrices = self.compute_matrices(
            &feature_metrics,
            None,
            &progress.create_subtask(progress_fraction),
        )?;
        matrices.extend(self.compute_matrices(
            &tree_metrics,
            self.tree.as_deref(),
            &progress.create_subtask(progress_fraction),
        )?);
        let metrics = [feature_metrics, tree_metrics].concat();

        let compute_ordination = |(metric, matrix): (&Metric, &DistanceMatrix)| {
            let ordination = Ordination::new(matrix, axis_count?);
            Some(
                progress
                    .advance(progress_fraction)
                    .and(ordination)
                    .map(|ordination| (metric.to_string(), ordination)),
            )
        };
        axis_count.inspect(|_| progress.set_stage("finding principal coordinates"));
        let summary = DistanceSummary {
            sample_ids: self
                .rows
                .iter()
                .map(|&row| self.dataset.table.sample_ids[row].clone())
                .collect(),
            principal_coordinates: metrics
                .par_iter()
                .zip(&matrices)
                .filter_map(compute_ordination)
                .collect::<Result<_>>()?,
            metrics,
            notices: self.notices.clone(),
        };
        Ok((summary, matrices))
    }

    /// `progress` covers the work of a single metric.
    fn compute_matrices(
        &self,
        metrics: &[Metric],
        tree: Option<&Tree>,
        progress: &Progress,
    ) -> Result<Vec<DistanceMatrix>> {
        if metrics.is_empty() {
            return Ok(Vec::new());
        }
        let table = &self.dataset.table;
        let preprocessor = match tree {
            Some(tree) => Preprocessor::from_features(tree.tips().map(|tip| tree.label(tip))),
            None => Preprocessor::from_features(&table.feature_ids),
        };
        let samples = preprocessor.transform_rows(table, &self.rows);
        compute_pairwise_distances(
            metrics,
            &samples,
            tree,
            &progress.create_subtask(metrics.len() as f64),
        )
    }
}
