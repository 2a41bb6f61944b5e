//! Simulated cohorts, following the MKMR paper: Dirichlet-multinomial counts on a tree, and an
//! outcome whose logit depends on selected features.

use itertools::Itertools;
use rand::RngExt;
use rand::distr::weighted::WeightedIndex;
use rand_distr::{Exp1, Gamma, Poisson, StandardNormal};
use serde_json::{Value, json};

use crate::Result;
use crate::data::table::AbundanceTable;
use crate::data::tree::{Node, Tree};
use crate::dataset::{Dataset, JsonSample, JsonUpload, write};
use crate::io::newick;
use crate::model::Sample;
use crate::numeric::random::{Rng, Seed, draw_uniform_index};
use crate::numeric::sparse::SparseRows;
use crate::numeric::statistics::{compute_mean, compute_standard_deviation};

/// The size parameter of the negative binomial distribution of sequencing depths, from the MKMR
/// paper.
const DEPTH_DISPERSION: f64 = 25.0;

pub struct Community {
    pub tree: Tree,
    /// The Dirichlet's positive parameters, in the order of the tree's tips.
    pub concentrations: Vec<f64>,
}

/// A set of features that jointly determine an outcome.
pub struct Signal {
    /// Tip indices.
    pub features: Vec<usize>,
    /// Whether the outcome depends on presence instead of abundance.
    pub uses_presence: bool,
}

impl Community {
    /// Generates a random tree with log-normal proportions. `feature_count` must be at least 2.
    pub fn generate_random(feature_count: usize, seed: Seed) -> Self {
        let mut rng = seed.to_rng();
        let tip = |index| Node { label: format!("OTU_{}", index + 1), ..Node::default() };
        let mut nodes: Vec<Node> = (0..feature_count).map(tip).collect();
        let mut lineages: Vec<usize> = (0..feature_count).collect();
        while lineages.len() > 1 {
            // Branches lengthen toward the root, which makes distinct clades.
            let scale = 0.5 / (lineages.len() as f64).sqrt();
            for _ in 0..2 {
                let child = lineages.swap_remove(draw_uniform_index(&mut rng, lineages.len()));
                nodes[child].parent = Some(nodes.len());
                nodes[child].length = scale * rng.sample::<f64, _>(Exp1);
            }
            lineages.push(nodes.len());
            nodes.push(Node::default());
        }
        let weights: Vec<f64> = (0..feature_count)
            .map(|_| (1.5 * rng.sample::<f64, _>(StandardNormal)).exp())
            .collect();
        let scale = 50.0 / weights.iter().sum::<f64>();
        let concentrations = weights.iter().map(|weight| weight * scale).collect();
        Self { tree: Tree::from_nodes(nodes, true), concentrations }
    }

    /// Draws samples named `S1`, `S2`, …, with one column per tip, in tip order.
    pub fn sample_table(&self, sample_count: usize, mean_depth: f64, seed: Seed) -> AbundanceTable {
        let base = WeightedIndex::new(&self.concentrations).expect("concentrations are positive");
        let rate = Gamma::new(DEPTH_DISPERSION, mean_depth / DEPTH_DISPERSION)
            .expect("`mean_depth` is positive");
        let mut rng = seed.to_rng();
        let rows = (0..sample_count).map(|_| {
            let depth = Poisson::new(rng.sample(rate)).map_or(0.0, |depth| rng.sample(depth));
            sample_polya_urn(&base, depth as usize, &mut rng)
        });
        AbundanceTable {
            sample_ids: (1..=sample_count).map(|number| format!("S{number}")).collect(),
            feature_ids: self.tree.tips().map(|tip| self.tree.label(tip).into()).collect(),
            abundances: SparseRows::from_rows(self.concentrations.len(), rows),
            unassigned: vec![0.0; sample_count],
        }
    }

    /// Simulates a data set in which `diagnosis` and `marker` depend on one clade. `age` and `sex`
    /// are noise.
    pub fn simulate_cohort(&self, sample_count: usize, seed: Seed) -> Result<Dataset> {
        let table = self.sample_table(sample_count, 2000.0, seed.derive_child(0));
        let signal =
            [Signal { features: self.find_clade_by_proportion(0.05), uses_presence: false }];
        let cases = draw_cases(&table, &signal, 8.0, seed.derive_child(1));
        let scores = signal[0].compute_scores(&table);
        let mut rng = seed.derive_child(2).to_rng();
        self.build_dataset(&table, |sample| {
            let marker = 50.0 + 10.0 * scores[sample] + 3.0 * rng.sample::<f64, _>(StandardNormal);
            [
                ("diagnosis", json!(if cases[sample] { "case" } else { "control" })),
                ("marker", json!((marker * 100.0).round() / 100.0)),
                ("age", json!(rng.random_range(18..80))),
                ("sex", json!(if rng.random() { "female" } else { "male" })),
            ]
        })
    }

    /// Builds a data set from `table`, this tree and per-sample `metadata`, through the JSON upload
    /// path.
    pub fn build_dataset<M: IntoIterator<Item = (&'static str, Value)>>(
        &self,
        table: &AbundanceTable,
        mut metadata: impl FnMut(usize) -> M,
    ) -> Result<Dataset> {
        let sample = |row: usize| {
            let counts = Sample::from_table(table, None, row).abundances;
            JsonSample {
                id: table.sample_ids[row].clone(),
                abundances: counts.into_iter().collect(),
                metadata: metadata(row)
                    .into_iter()
                    .map(|(name, cell)| (name.into(), cell))
                    .collect(),
            }
        };
        let samples = Some((0..table.sample_ids.len()).map(sample).collect());
        let tree = Some(newick::format_tree(&self.tree));
        Dataset::from_json(JsonUpload { samples, tree, ..JsonUpload::default() })
    }

    /// Returns the tips of the clade whose relative abundance is closest to `proportion`.
    pub fn find_clade_by_proportion(&self, proportion: f64) -> Vec<usize> {
        let tree = &self.tree;
        let ranges = tree.compute_tip_ranges();
        let weight = |node: usize| self.concentrations[ranges[node].clone()].iter().sum::<f64>();
        let total_weight = weight(0);
        let proportion_error = |node: &usize| (weight(*node) / total_weight - proportion).abs();
        let errors = tree.branches().map(|node| (proportion_error(&node), node));
        let clade = errors.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(0, |nearest| nearest.1);
        ranges[clade].clone().collect()
    }
}

/// Serialises `dataset` as upload files: `(part, file name, content)`.
pub fn export_files(
    dataset: &Dataset,
) -> std::io::Result<[(&'static str, &'static str, Vec<u8>); 3]> {
    let mut table = Vec::new();
    let mut metadata = Vec::new();
    write::write_table_tsv(dataset, &mut table)?;
    dataset
        .metadata
        .iter()
        .try_for_each(|columns| write::write_metadata_tsv(columns, &mut metadata))?;
    let tree = dataset.tree.as_ref().map(newick::format_tree).unwrap_or_default().into();
    Ok([
        ("table", "table.tsv", table),
        ("tree", "tree.nwk", tree),
        ("metadata", "metadata.tsv", metadata),
    ])
}

/// Draws Dirichlet-multinomial counts by a Pólya urn, at a cost that scales with `depth`: each read
/// is either drawn from `base` or copied from a previous read.
fn sample_polya_urn(base: &WeightedIndex<f64>, depth: usize, rng: &mut Rng) -> Vec<(u32, f64)> {
    let mut reads: Vec<usize> = Vec::with_capacity(depth);
    for previous_read_count in 0..depth {
        let urn_position = rng.random::<f64>() * (previous_read_count as f64 + base.total_weight());
        reads.push(reads.get(urn_position as usize).copied().unwrap_or_else(|| rng.sample(base)));
    }
    let counts = reads.into_iter().sorted_unstable().dedup_with_count();
    counts.map(|(count, feature)| (feature as u32, count as f64)).collect()
}

impl Signal {
    /// Each sample's summed abundance or presence, standardised.
    pub fn compute_scores(&self, table: &AbundanceTable) -> Vec<f64> {
        let mut is_signal_feature = vec![false; table.feature_ids.len()];
        self.features.iter().for_each(|&feature| is_signal_feature[feature] = true);
        let sums: Vec<f64> = (table.abundances.rows())
            .map(|row| {
                let counts = row.entries().filter(|entry| is_signal_feature[entry.0 as usize]);
                match self.uses_presence {
                    true => counts.count() as f64,
                    false => counts.map(|e| e.1).sum::<f64>() / row.values.iter().sum::<f64>(),
                }
            })
            .collect();
        let sum_mean = compute_mean(sums.iter().copied()).unwrap_or(0.0);
        let sum_std_dev = compute_standard_deviation(&sums).filter(|&sd| sd > 0.0).unwrap_or(1.0);
        sums.iter().map(|sum| (sum - sum_mean) / sum_std_dev).collect()
    }
}

/// Draws whether each sample is a case. The logit is `effect_size` times the sum of the signals'
/// scores.
pub fn draw_cases(
    table: &AbundanceTable,
    signals: &[Signal],
    effect_size: f64,
    seed: Seed,
) -> Vec<bool> {
    let scores: Vec<Vec<f64>> = signals.iter().map(|signal| signal.compute_scores(table)).collect();
    let mut rng = seed.to_rng();
    let draw_case = |sample: usize| {
        let logit = effect_size * scores.iter().map(|signal| signal[sample]).sum::<f64>();
        rng.random::<f64>() * (1.0 + (-logit).exp()) < 1.0
    };
    (0..table.sample_ids.len()).map(draw_case).collect()
}
