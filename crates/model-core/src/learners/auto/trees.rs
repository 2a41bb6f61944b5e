//! Base learners of extremely randomised trees: forests for signals distributed over many clades,
//! and boosting for signals concentrated in a few features.

use itertools::Itertools;
use ndarray::{Array2, Axis};

use super::base_learner::{BaseLearnerInput, FittedBaseLearner};
use crate::Result;
use crate::data::target::Target;
use crate::data::task::Task;
use crate::engines::forest::{
    BagSampling, Booster, BoostingSettings, CandidateFeatures, Forest, ForestPlan, ForestSettings,
    RankedFeatures,
};
use crate::engines::scaling::StandardScaler;
use crate::learners::column_predictor::Estimator;
use crate::model_selection::tuning::{EarlyStopping, Split};
use crate::numeric::parallel::try_map_parallel;

const ROUNDS_PER_STEP: usize = 20;
const EARLY_STOPPING: EarlyStopping =
    EarlyStopping { max_steps: 20, patience: 1, min_improvement: 2e-3 };

impl BaseLearnerInput<'_> {
    /// Each inner fold grows an equal fraction of `tree_count`, so the forest itself provides the
    /// out-of-fold predictions. If `is_guided`, columns correlated with the outcome are sampled
    /// more often, as in PIRF.
    pub(super) fn fit_extra_trees(
        &self,
        tree_count: usize,
        is_guided: bool,
    ) -> Result<FittedBaseLearner> {
        let folds = self.folds;
        let fold_count = self.folds.splits.len();
        let features = &RankedFeatures::new(&self.rows)?.with_groups(&folds.fold_indices);
        let grow_fold_forest = |index: usize, Split { train, test }: &Split| {
            let candidates = &match is_guided {
                true => {
                    CandidateFeatures::weighted(features, &self.compute_squared_correlations(train))
                        .with_required_features(self.covariate_columns.clone())
                }
                false => self.build_candidates(features),
            };
            let bag = BagSampling::LeaveGroupOut(folds.fold_indices[test[0]]);
            let seed = self.seed.derive_child(index);
            let settings = ForestSettings {
                bag,
                seed,
                ..self.build_settings(tree_count.div_ceil(fold_count), 0.1, 1.5)
            };
            let plan = ForestPlan { features, target: self.target, candidates, settings };
            let result =
                plan.grow_forest(&self.progress.create_subtask(1.0 / fold_count as f64))?;
            Ok((result.forest, result.out_of_bag.select(Axis(0), test)))
        };
        let (forests, out_of_fold): (Vec<_>, Vec<_>) =
            folds.map_splits(grow_fold_forest)?.into_iter().unzip();
        Ok(FittedBaseLearner {
            estimator: Estimator::Forest(Forest::concatenate(&forests)?),
            out_of_fold: folds.collect_out_of_fold(out_of_fold),
        })
    }

    /// Averages the inner folds' boosters. With two classes, one booster per fold provides both
    /// probabilities.
    pub(super) fn fit_boosting(&self) -> Result<FittedBaseLearner> {
        let features = &RankedFeatures::new(&self.rows)?;
        let output_count = self.target.output_count();
        let candidates = &self.build_candidates(features);
        let outcomes = self.target.to_matrix();
        let is_binary = match self.target {
            Target::Classes { class_count, .. } => *class_count == 2,
            Target::Values(_) | Target::Counts(_) => false,
        };
        let boosted_outputs = usize::from(is_binary)..output_count;
        let targets = boosted_outputs
            .clone()
            .map(|k| Target::Values(outcomes.column(k).to_vec()))
            .collect_vec();
        // Sample fewer columns per node as the class count grows, to limit the total training time.
        let max_sqrt_multiple = 16.0 / (boosted_outputs.len() as f64).sqrt();
        let tree_settings = ForestSettings {
            min_leaf_size: 3,
            max_splits: Some(7),
            ..self.build_settings(1, 0.3, max_sqrt_multiple)
        };
        let build_fold_boosters = |(fold, split): (usize, &Split)| {
            let build_booster = |(k, target)| {
                let tree_settings = ForestSettings {
                    seed: self.seed.derive_child(fold).derive_child(k),
                    ..tree_settings
                };
                let settings =
                    BoostingSettings { learning_rate: 0.04, subsample: 0.6, tree: tree_settings };
                Booster::new(features, candidates, target, split.train.clone(), settings)
            };
            targets.iter().enumerate().map(build_booster).collect_vec()
        };
        let mut boosters_by_fold =
            self.folds.splits.iter().enumerate().map(build_fold_boosters).collect_vec();

        let evaluate_fold = |boosters: &mut &mut Vec<Booster>, split: &Split, _| {
            try_map_parallel(boosters.iter_mut(), |booster| {
                booster.add_rounds(ROUNDS_PER_STEP, &self.progress)
            })?;
            let mut predictions = Array2::zeros((split.test.len(), output_count));
            for (k, booster) in boosted_outputs.clone().zip(boosters.iter()) {
                let scores = booster.select_scores(&split.test).remove_axis(Axis(1))
                    + booster.decoder().offset();
                if is_binary {
                    predictions.column_mut(0).assign(&(1.0 - &scores));
                }
                predictions.column_mut(k).assign(&scores);
            }
            Ok(self.folds.evaluate_squared_error(split, predictions))
        };
        let tuning_result = self.folds.tune(
            boosters_by_fold.iter_mut().collect(),
            EARLY_STOPPING,
            evaluate_fold,
            &self.progress,
        )?;

        let rounds = (tuning_result.step + 1) * ROUNDS_PER_STEP;
        let average_folds = |k: usize| {
            let extract_forest = |boosters: &Vec<Booster>| {
                Ok(boosters[k]
                    .build_forests(rounds)?
                    .remove(0)
                    .map_leaf_values(|x| x + boosters[k].decoder().offset()))
            };
            Forest::concatenate(
                &boosters_by_fold.iter().map(extract_forest).collect::<Result<Vec<_>>>()?,
            )
        };
        let mut forests: Vec<Forest> = (0..targets.len()).map(average_folds).try_collect()?;
        if is_binary {
            forests.insert(0, forests[0].clone().map_leaf_values(|x| 1.0 - x));
        }
        Ok(FittedBaseLearner {
            estimator: Estimator::Boosted(forests),
            out_of_fold: tuning_result.held_out,
        })
    }

    /// Returns each abundance column's squared correlation with the outcome over `samples`.
    fn compute_squared_correlations(&self, samples: &[usize]) -> Vec<f64> {
        let rows = self.rows.select_rows(samples);
        let outcomes = self.target.select_samples(samples).to_matrix();
        let centred_outcomes = &outcomes - outcomes.sum_axis(Axis(0)) / samples.len() as f64;
        let mut products = Array2::<f64>::zeros((rows.column_count(), outcomes.ncols()));
        for (row, centred_outcome) in rows.rows().zip(centred_outcomes.outer_iter()) {
            row.entries().for_each(|(j, x)| {
                products.row_mut(j as usize).scaled_add(x.into(), &centred_outcome)
            });
        }
        let factors = StandardScaler::fit(&rows).factors;
        let total = centred_outcomes.pow2().sum() * samples.len() as f64;
        // The 1e-9 keeps every weight positive, so that a candidate can always be sampled.
        let squared_correlation =
            |j: usize| products.row(j).pow2().sum() * factors[j].powi(2) / total + 1e-9;
        (0..self.covariate_columns.start).map(squared_correlation).collect()
    }

    fn build_candidates(&self, features: &RankedFeatures) -> CandidateFeatures {
        CandidateFeatures::uniform(features, self.abundance_columns.iter().copied())
            .with_required_features(self.covariate_columns.clone())
    }

    /// mtry is `column_fraction` × p for p columns, clamped between √p and `max_sqrt_multiple` ×
    /// √p.
    fn build_settings(
        &self,
        tree_count: usize,
        column_fraction: f64,
        max_sqrt_multiple: f64,
    ) -> ForestSettings {
        let column_count = self.abundance_columns.len() as f64;
        let mtry = (column_fraction * column_count)
            .min(max_sqrt_multiple * column_count.sqrt())
            .max(column_count.sqrt())
            .ceil() as usize;
        // Without a minimum leaf size, regression trees would split off outliers one at a time.
        let min_leaf_size = match self.target.task() {
            Task::Classification => 1,
            Task::Regression | Task::Counts => 3,
        };
        ForestSettings {
            random_cuts: true,
            min_leaf_size,
            ..ForestSettings::new(tree_count, mtry, self.seed)
        }
    }
}
