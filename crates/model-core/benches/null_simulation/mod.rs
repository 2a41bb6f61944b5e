//! Simulated cohorts whose outcome is independent of the abundances, and what validation reports
//! for them. Shared by the benchmark and the tests.

use itertools::Itertools;
use phylocast_core::data::table::AbundanceTable;
use phylocast_core::dataset::Dataset;
use phylocast_core::numeric::random::Seed;
use phylocast_core::numeric::sparse::SparseRows;
use phylocast_core::numeric::statistics::compute_mean;
use phylocast_core::simulate::Community;
use phylocast_core::training::{HeldOutPrediction, TrainingPlan, ValidationReport};
use phylocast_core::{NoticeCode, Progress, Result};
use rand::RngExt;
use rand_distr::StandardNormal;
use rayon::prelude::*;
use serde_json::{Value, json};

const SAMPLE_COUNT: usize = 60;
const FEATURE_COUNT: usize = 40;
const MEAN_DEPTH: f64 = 2000.0;
const OUTCOME_MEAN: f64 = 50.0;
const OUTCOME_SD: f64 = 10.0;
const MISTYPED_VALUE: f64 = 9999.0;
/// Dirichlet concentrations around a subject's composition. Visits vary a quarter as much as
/// subjects do, and technical replicates only by the draw of their reads.
const VISIT_CONCENTRATION: f64 = 200.0;
const REPLICATE_CONCENTRATION: f64 = 1e9;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CohortKind {
    Plain,
    /// Each sample is entered twice, under different ids.
    Copies,
    /// Each sample is sequenced twice, under different ids.
    RedrawnReads,
    /// Three visits per subject, whose id is in a column named `group`.
    RepeatedSubjects,
    /// One value is `MISTYPED_VALUE`.
    OutcomeOutlier,
    /// Six to fourteen subjects, whose id is in a column named `subject`.
    FewGroups,
}

#[derive(Clone, Copy, Debug)]
pub struct Scenario {
    pub kind: CohortKind,
    pub is_regression: bool,
}

/// Numbers of cohorts.
pub struct ScenarioResult {
    pub better_than_baseline_count: usize,
    /// The 95% interval of the primary metric contains its true value.
    pub covered_count: usize,
    /// The mean estimate of the primary metric.
    pub mean_estimate: f64,
}

impl Scenario {
    pub fn list_all() -> Vec<Self> {
        use CohortKind::*;
        let kinds = [Plain, Copies, RedrawnReads, RepeatedSubjects, OutcomeOutlier, FewGroups];
        itertools::iproduct!(kinds, [false, true])
            .filter(|&(kind, is_regression)| is_regression || kind != OutcomeOutlier)
            .map(|(kind, is_regression)| Self { kind, is_regression })
            .collect()
    }

    pub fn get_metric_name(self) -> &'static str {
        if self.is_regression { "rmse" } else { "auc" }
    }

    /// Validates `method` on `cohort_count` cohorts, with otherwise default settings.
    pub fn run(self, cohort_count: usize, method: &Value) -> Result<ScenarioResult> {
        let mut settings = json!({"outcome": "outcome", "method": method});
        if self.kind == CohortKind::OutcomeOutlier {
            settings["outliers"] = json!("keep");
        }
        let settings = serde_json::from_value(settings).expect("`method` is a valid method");
        let validate = |index: usize| {
            let dataset = self.simulate_cohort(index)?;
            TrainingPlan::new(&dataset, &settings)?.compare_methods_only(&Progress::default())
        };
        let reports: Vec<_> =
            (0..cohort_count).into_par_iter().map(validate).collect::<Result<_>>()?;
        let name = self.get_metric_name();
        let is_better = |report: &&ValidationReport| {
            report.notices.iter().all(|notice| notice.code != NoticeCode::NoBetterThanChance)
        };
        let is_covered = |report: &&ValidationReport| {
            let truth = if self.is_regression { compute_true_rmse(report) } else { 0.5 };
            let interval = report.performance.metrics[name].interval;
            interval.is_some_and(|[low, high]| (low..=high).contains(&truth))
        };
        let estimates = reports.iter().filter_map(|report| report.performance.metrics[name].mean);
        Ok(ScenarioResult {
            better_than_baseline_count: reports.iter().filter(is_better).count(),
            covered_count: reports.iter().filter(is_covered).count(),
            mean_estimate: compute_mean(estimates).unwrap_or(f64::NAN),
        })
    }

    /// The outcome is in the column `outcome`, and is constant within a subject.
    pub fn simulate_cohort(self, index: usize) -> Result<Dataset> {
        let seed = Seed(self.kind as u64).derive_child(index);
        let subject_count = match self.kind {
            CohortKind::Plain | CohortKind::OutcomeOutlier => SAMPLE_COUNT,
            CohortKind::Copies | CohortKind::RedrawnReads => SAMPLE_COUNT / 2,
            CohortKind::RepeatedSubjects => SAMPLE_COUNT / 3,
            CohortKind::FewGroups => 6 + index % 9,
        };
        let (subject_column, concentration) = match self.kind {
            CohortKind::RepeatedSubjects => (Some("group"), VISIT_CONCENTRATION),
            CohortKind::FewGroups => (Some("subject"), VISIT_CONCENTRATION),
            _ => (None, REPLICATE_CONCENTRATION),
        };
        let mut community = Community::generate_random(FEATURE_COUNT, seed.derive_child(0));
        let subjects = community.sample_table(subject_count, MEAN_DEPTH, seed.derive_child(1));
        let mut abundances = SparseRows::new(FEATURE_COUNT);
        for sample in 0..SAMPLE_COUNT {
            let subject = sample % subject_count;
            let profile = subjects.abundances.row(subject);
            let scale = concentration / profile.values.iter().sum::<f64>();
            community.concentrations.fill(0.0);
            for (feature, count) in profile.entries() {
                community.concentrations[feature as usize] = scale * count;
            }
            let library = if self.kind == CohortKind::Copies { subject } else { sample };
            let reads = community.sample_table(1, MEAN_DEPTH, seed.derive_child(3 + library));
            abundances.push_row(reads.abundances.row(0).entries());
        }
        let table = AbundanceTable {
            sample_ids: (1..=SAMPLE_COUNT).map(|number| format!("S{number}")).collect(),
            abundances,
            unassigned: vec![0.0; SAMPLE_COUNT],
            ..subjects
        };

        let mut rng = seed.derive_child(2).to_rng();
        let draw_value = |_| OUTCOME_MEAN + OUTCOME_SD * rng.sample::<f64, _>(StandardNormal);
        let mut values = (0..subject_count).map(draw_value).collect_vec();
        if self.kind == CohortKind::OutcomeOutlier {
            values[0] = MISTYPED_VALUE;
        }
        community.build_dataset(&table, |sample| {
            let subject = sample % subject_count;
            let class = ["case", "control"][subject % 2];
            let outcome = if self.is_regression { json!(values[subject]) } else { json!(class) };
            let subject_cell = subject_column.map(|name| (name, json!(format!("P{subject}"))));
            [("outcome", outcome)].into_iter().chain(subject_cell)
        })
    }
}

/// The mean over the fold models of their expected error on new outcomes, which are independent of
/// the predictions: the mean squared error is the outcome's variance plus the squared distance of
/// the predictions from its mean. No observed outcome enters, so leakage cannot lower it.
fn compute_true_rmse(report: &ValidationReport) -> f64 {
    let compute_fold_rmse = |predictions: &[HeldOutPrediction]| {
        let accepted =
            predictions.iter().filter(|prediction| prediction.would_be_refused.is_none());
        let values = accepted.filter_map(|prediction| prediction.answer.value);
        let squared_distance = compute_mean(values.map(|value| (value - OUTCOME_MEAN).powi(2)))?;
        Some(OUTCOME_SD.hypot(squared_distance.sqrt()))
    };
    let folds = report.held_out.predictions.chunk_by(|a, b| a.fold == b.fold);
    compute_mean(folds.filter_map(compute_fold_rmse)).unwrap_or(f64::NAN)
}
