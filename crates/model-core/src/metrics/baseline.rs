//! Baseline predictors that use no abundances: a constant, or one column such as the batch or the
//! sequencing depth. A column that predicts the outcome may confound the model.

use itertools::Itertools;
use ndarray::{Array1, Array2, Axis};

use crate::data::target::Target;

/// Numeric values are smoothed over this many quantile bins. The constants in this module are
/// empirical.
const BIN_COUNT: usize = 20;
/// The standard deviation of the Gaussian smoothing kernel, in bins.
const BANDWIDTH: f64 = 3.0;
/// The weight of the smoothed mean, in samples, when a level's mean is shrunk towards it.
const PRIOR_SAMPLE_COUNT: f64 = 3.0;

/// Predicts the outcome from one column, indexed by sample. Batch ids are often numeric, so a
/// numeric column is treated as both categorical and continuous.
pub(crate) struct SingleColumnPredictor {
    levels: Vec<usize>,
    /// Each sample's quantile bin. `None` for text and for a missing number.
    bins: Vec<Option<usize>>,
}

impl SingleColumnPredictor {
    pub fn constant(sample_count: usize) -> Self {
        Self { levels: vec![0; sample_count], bins: vec![None; sample_count] }
    }

    pub fn from_text(cells: &[Option<&str>]) -> Self {
        let distinct_values = cells.iter().sorted().dedup().collect_vec();
        let levels =
            cells.iter().map(|cell| distinct_values.partition_point(|other| *other < cell));
        Self { levels: levels.collect(), bins: vec![None; cells.len()] }
    }

    pub fn from_numbers(cells: &[Option<f64>]) -> Self {
        let sorted_values = cells.iter().flatten().sorted_by(|a, b| a.total_cmp(b)).collect_vec();
        let ranks =
            cells.iter().map(|&cell| cell.map(|x| sorted_values.partition_point(|&&y| y < x)));
        Self {
            levels: ranks.clone().map(|rank| rank.unwrap_or(sorted_values.len())).collect(),
            bins: ranks.map(|rank| Some(rank? * BIN_COUNT / sorted_values.len())).collect(),
        }
    }

    /// For each sample in `test`, returns the mean outcome of the `train` samples of the same
    /// level, shrunk towards the mean of nearby bins or the overall mean.
    pub fn predict(&self, target: &Target, train: &[usize], test: &[usize]) -> Vec<Vec<f64>> {
        // Each row holds the sum of each output, followed by the sample count.
        let output_count = target.output_count();
        let mut level_sums = Array2::<f64>::zeros((self.levels.len() + 1, output_count + 1));
        let mut bin_sums = Array2::<f64>::zeros((BIN_COUNT, output_count + 1));
        for &sample in train {
            let outcome_row: Array1<f64> =
                (0..output_count).map(|k| target.get_value(sample, k)).chain([1.0]).collect();
            level_sums.row_mut(self.levels[sample]).scaled_add(1.0, &outcome_row);
            self.bins[sample]
                .iter()
                .for_each(|&i| bin_sums.row_mut(i).scaled_add(1.0, &outcome_row));
        }
        let overall_mean = level_sums.sum_axis(Axis(0)) / train.len() as f64;
        let shrink_mean = |sums: Array1<f64>, prior: &Array1<f64>| {
            (prior * PRIOR_SAMPLE_COUNT + &sums) / (sums[output_count] + PRIOR_SAMPLE_COUNT)
        };
        let predict_sample = |&sample: &usize| {
            let smoothed_mean = self.bins[sample].map_or(overall_mean.clone(), |bin| {
                let compute_kernel_weight =
                    |i: usize| (-0.5 * (bin.abs_diff(i) as f64 / BANDWIDTH).powi(2)).exp();
                shrink_mean(
                    Array1::from_shape_fn(BIN_COUNT, compute_kernel_weight).dot(&bin_sums),
                    &overall_mean,
                )
            });
            shrink_mean(level_sums.row(self.levels[sample]).to_owned(), &smoothed_mean)
                .into_iter()
                .take(output_count)
                .collect()
        };
        test.iter().map(predict_sample).collect()
    }
}
