//! The MKMR paper's simulation, on a community fitted to real data: `simulation TASK_DIRECTORY
//! [REPLICATES]`.
//!
//! Each replicate draws 200 samples and runs two-fold cross-validation.

mod task;

use itertools::Itertools;
use phylocast_core::dataset::Dataset;
use phylocast_core::engines::clustering::partition_around_medoids;
use phylocast_core::numeric::random::Seed;
use phylocast_core::numeric::statistics::{compute_mean, compute_upper_median};
use phylocast_core::simulate::{Community, Signal, draw_cases};
use phylocast_core::training::{FoldReport, TrainingPlan};
use phylocast_core::{Progress, Result};
use rayon::prelude::*;
use serde_json::{Value, json};

/// An empirical choice that gives AUCs similar to the paper's; the paper's value is missing from
/// the available text.
const EFFECT_SIZE: f64 = 2.0;
const KERNELS: [&str; 3] = ["bray_curtis", "weighted_unifrac", "unweighted_unifrac"];
/// The paper's total relative abundances for a cluster, and for ten scattered features.
const CLUSTER_PROPORTIONS: [f64; 3] = [0.21, 0.1039, 0.0764];
const SCATTERED_PROPORTIONS: [f64; 3] = [0.3113, 0.1185, 0.0519];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let Some(task::BenchmarkInput { dataset, arguments }) = task::load_from_arguments()? else {
        return Ok(());
    };
    let replicate_count = arguments.first().map_or(Ok(250), |count| count.parse())?;
    let community = fit_community(&dataset);
    let clusters = partition_into_twenty_clusters(&community)?;
    let clustered_sets = CLUSTER_PROPORTIONS
        .map(|proportion| find_set_by_proportion(&community, proportion, clusters.iter().cloned()));
    let scattered_sets = SCATTERED_PROPORTIONS.map(|proportion| {
        find_set_by_proportion(&community, proportion, list_scattered_sets(&community, &clusters))
    });

    let single_kernel_method = |kernel| json!({"kind": "mkmr", "kernels": [kernel]});
    let forest_method = |kind, mtry| json!({"kind": kind, "trees": 500, "mtry": mtry});
    // As in the paper, mtry is the square root of the column count.
    let default_mtry = |column_count: usize| column_count.isqrt();
    let feature_count = community.concentrations.len();
    let methods = [
        forest_method("random_forest", default_mtry(feature_count)),
        forest_method("paam_rf", default_mtry(2 * feature_count)),
    ];
    let methods = methods
        .into_iter()
        .chain(KERNELS.map(single_kernel_method))
        .chain([json!({"kind": "mkmr"})])
        .collect_vec();

    println!(
        "| Scenario | Share | RF | PAAM-RF | K_BC | K_w | K_un | MKMR(3) | Median weights: BC, w, un |"
    );
    println!("|{}", "---|".repeat(9));
    for scenario in ["I", "II", "III"] {
        for (setting, uses_presence) in [(0, false), (1, false), (2, false), (0, true)] {
            let sets = match scenario {
                "I" => vec![&clustered_sets[setting]],
                "II" => vec![&scattered_sets[setting]],
                _ => vec![&clustered_sets[setting], &scattered_sets[2 - setting]],
            };
            let proportions = sets
                .iter()
                .map(|set| format!("{:.1}%", 100.0 * compute_proportion(&community, set)))
                .join(" + ");
            let signals = sets
                .into_iter()
                .map(|set| Signal { features: set.clone(), uses_presence })
                .collect_vec();
            let run_indexed_replicate =
                |index| run_replicate(&community, &signals, &methods, Seed(index));
            let folds: Vec<Vec<Vec<FoldReport>>> = (0..replicate_count)
                .into_par_iter()
                .map(run_indexed_replicate)
                .collect::<Result<_>>()?;
            let kind = if uses_presence { "presence" } else { "abundance" };
            println!(
                "| {scenario}, {kind} | {proportions} | {} |",
                format_summary(&folds, methods.len())
            );
        }
    }
    Ok(())
}

/// Returns the two fold reports of each method.
fn run_replicate(
    community: &Community,
    signals: &[Signal],
    methods: &[Value],
    seed: Seed,
) -> Result<Vec<Vec<FoldReport>>> {
    let table = community.sample_table(200, 1000.0, seed.derive_child(0));
    let cases = draw_cases(&table, signals, EFFECT_SIZE, seed.derive_child(1));
    let dataset = community.build_dataset(&table, |sample| [("case", json!(cases[sample]))])?;
    let validate = |method: &Value| {
        let settings = json!({"outcome": "case", "method": method, "validation": {"folds": 2}});
        let settings = serde_json::from_value(settings).expect("the settings are valid");
        Ok(TrainingPlan::new(&dataset, &settings)?
            .run(&Progress::default())?
            .report
            .validation
            .folds)
    };
    methods.iter().map(validate).collect()
}

/// Formats each method's mean AUC, and the last method's median kernel weights.
fn format_summary(replicates: &[Vec<Vec<FoldReport>>], method_count: usize) -> String {
    let folds = |method: usize| replicates.iter().flat_map(move |replicate| &replicate[method]);
    let auc = |method| {
        compute_mean(folds(method).filter_map(|fold| fold.metrics["auc"])).unwrap_or(f64::NAN)
    };
    let median = |kernel: &str| {
        let weights = folds(method_count - 1).map(|fold| fold.kernel_weights[kernel]);
        format!("{:.2}", compute_upper_median(weights).unwrap_or(f64::NAN))
    };
    let aucs = (0..method_count).map(|method| format!("{:.3}", auc(method))).join(" | ");
    format!("{aucs} | {}", KERNELS.map(median).join(", "))
}

/// Fits a Dirichlet-multinomial by maximum likelihood, using Minka's fixed-point iteration.
fn fit_community(dataset: &Dataset) -> Community {
    let table = &dataset.table;
    let tree = dataset.tree.clone().expect("the task has a tree");
    let by_feature = table.abundances.transpose();
    let column = |tip| table.feature_ids.iter().position(|id| id == tree.label(tip));
    let counts = tree.tips().filter_map(column).map(|j| by_feature.row(j).values).collect_vec();
    let depths: Vec<f64> = table.abundances.rows().map(|row| row.values.iter().sum()).collect();
    // Sums ψ(a + n) − ψ(a) over the integer counts n.
    let digamma_difference = |a: f64, counts: &[f64]| -> f64 {
        counts.iter().flat_map(|&n| (0..n as usize).map(|t| 1.0 / (a + t as f64))).sum()
    };
    let mut concentrations = vec![0.1; counts.len()];
    for _ in 0..500 {
        let denominator = digamma_difference(concentrations.iter().sum(), &depths);
        concentrations
            .iter_mut()
            .zip(&counts)
            .for_each(|(a, counts)| *a *= digamma_difference(*a, counts) / denominator);
    }
    Community { tree, concentrations }
}

fn partition_into_twenty_clusters(community: &Community) -> Result<Vec<Vec<usize>>> {
    let clusters =
        partition_around_medoids(&community.tree, 20, &Progress::default())?.remove(19).clusters;
    Ok((0..20)
        .map(|cluster| clusters.iter().positions(|&label| label == cluster).collect())
        .collect())
}

/// Lists sets of ten features from ten different clusters. The features of a set have the same
/// abundance rank within their clusters.
fn list_scattered_sets(
    community: &Community,
    clusters: &[Vec<usize>],
) -> impl Iterator<Item = Vec<usize>> {
    let by_descending_abundance = |a: &usize, b: &usize| {
        community.concentrations[*b].total_cmp(&community.concentrations[*a])
    };
    let ranked = clusters
        .iter()
        .map(|cluster| cluster.iter().copied().sorted_by(by_descending_abundance).collect_vec())
        .collect_vec();
    let features_at_rank = |rank: usize| {
        ranked
            .iter()
            .filter_map(|cluster| cluster.get(rank).copied())
            .sorted_by(by_descending_abundance)
            .collect_vec()
    };
    (0..10)
        .map(features_at_rank)
        .flat_map(|features| features.windows(10).map(<[usize]>::to_vec).collect_vec())
        .collect_vec()
        .into_iter()
}

fn compute_proportion(community: &Community, features: &[usize]) -> f64 {
    let concentrations = &community.concentrations;
    features.iter().map(|&feature| concentrations[feature]).sum::<f64>()
        / concentrations.iter().sum::<f64>()
}

fn find_set_by_proportion(
    community: &Community,
    proportion: f64,
    sets: impl Iterator<Item = Vec<usize>>,
) -> Vec<usize> {
    let proportion_error =
        |set: &Vec<usize>| (compute_proportion(community, set) - proportion).abs();
    sets.min_by(|a, b| proportion_error(a).total_cmp(&proportion_error(b))).unwrap_or_default()
}
