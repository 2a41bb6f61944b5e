//! The stored predictor of column-based models: a weighted sum of its members' scores. Most methods
//! have one member.

use itertools::Itertools;
use ndarray::{Array1, Array2};
use serde::{Deserialize, Serialize};

use super::attributions::Attributions;
use super::columns::{ColumnLayout, ColumnTransform};
use crate::data::task::Task;
use crate::data::training_set::Inputs;
use crate::data::tree::Tree;
use crate::engines::forest::Forest;
use crate::engines::kernel::GaussianKernelModel;
use crate::engines::linear::LinearModel;
use crate::engines::network::Network;
use crate::engines::scaling::StandardScaler;
use crate::metrics::loss::{Decoder, ExplanationScale, ScoreMapping};

const MAX_MEMBERS: usize = 16;
const INTEGRATED_GRADIENTS_NOTE: &str = "The contributions of a Gaussian kernel or a neural network are integrated \
    gradients from the training mean. They are additive, but only approximate Shapley values.";

#[derive(Serialize, Deserialize)]
pub(crate) struct ColumnPredictor {
    columns: ColumnLayout,
    members: Vec<Member>,
    /// One per score.
    offsets: Array1<f64>,
    score_bounds: [f64; 2],
    /// If `None`, the scores are the prediction.
    decoder: Option<Decoder>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Member {
    pub name: String,
    pub weight: f64,
    pub transform: ColumnTransform,
    pub estimator: Estimator,
}

/// Stored models encode the variant index, so append new variants.
#[derive(Serialize, Deserialize)]
pub(super) enum Estimator {
    Forest(Forest),
    /// One forest per score.
    Boosted(Vec<Forest>),
    Linear(LinearModel),
    Gaussian(Box<GaussianKernelModel>),
    Network(Box<ScaledNetwork>),
}

/// A network on standardised columns. Its scores are `target_scale` × output + intercept.
#[derive(Serialize, Deserialize)]
pub(super) struct ScaledNetwork {
    pub scaler: StandardScaler,
    pub network: Network,
    pub target_scale: f64,
    pub intercepts: Array1<f64>,
}

impl Estimator {
    /// Wraps this estimator in a single-member predictor.
    pub fn into_predictor(
        self,
        columns: ColumnLayout,
        transform: ColumnTransform,
        score_count: usize,
    ) -> ColumnPredictor {
        let member = Member { name: String::new(), weight: 1.0, transform, estimator: self };
        ColumnPredictor::new(columns, vec![member], Array1::zeros(score_count))
    }

    /// Returns one score vector per row.
    fn compute_scores(&self, rows: &[Vec<f32>]) -> Vec<Array1<f64>> {
        let map_rows = |score_row: &dyn Fn(&[f32]) -> Array1<f64>| {
            rows.iter().map(|row| score_row(row)).collect()
        };
        match self {
            Self::Forest(forest) => {
                forest.predict_batch(rows).into_iter().map(Array1::from).collect()
            }
            Self::Boosted(forests) => {
                let predictions_by_score =
                    forests.iter().map(|forest| forest.predict_batch(rows)).collect_vec();
                (0..rows.len())
                    .map(|i| {
                        predictions_by_score.iter().map(|predictions| predictions[i][0]).collect()
                    })
                    .collect()
            }
            Self::Linear(linear) => map_rows(&|row| linear.compute_scores(row)),
            Self::Gaussian(gaussian) => map_rows(&|row| gaussian.compute_scores(row)),
            Self::Network(scaled_network) => map_rows(&|row| {
                scaled_network.compute_scores(scaled_network.scaler.transform_row(row))
            }),
        }
    }

    /// Adds each column's attribution for `score_index`, multiplied by `scale`, to each row's
    /// `attributions`. Returns the baseline score.
    fn add_attributions(
        &self,
        rows: &[Vec<f32>],
        score_index: usize,
        scale: f64,
        attributions: &mut [Vec<f64>],
    ) -> f64 {
        let mut for_each_row = |attribute_row: &dyn Fn(&[f32], &mut [f64]) -> f64| {
            rows.iter()
                .zip(&mut *attributions)
                .fold(0.0, |_, (row, attributions)| attribute_row(row, attributions))
        };
        match self {
            Self::Forest(forest) => forest.add_shap_values(rows, score_index, scale, attributions),
            Self::Boosted(forests) => {
                forests[score_index].add_shap_values(rows, 0, scale, attributions)
            }
            Self::Linear(linear) => for_each_row(&|row, attributions| {
                linear.add_attributions(row, score_index, scale, attributions)
            }),
            Self::Gaussian(gaussian) => for_each_row(&|row, attributions| {
                gaussian.add_integrated_gradients(row, score_index, scale, attributions)
            }),
            Self::Network(scaled_network) => for_each_row(&|row, attributions| {
                let gradients = scaled_network.network.compute_integrated_gradients(
                    &scaled_network.scaler.transform_row(row),
                    score_index,
                );
                let scale = scale * scaled_network.target_scale;
                attributions.iter_mut().zip(gradients).for_each(|(attribution, gradient)| {
                    *attribution += scale * f64::from(gradient)
                });
                scaled_network.compute_scores(vec![0.0; row.len()])[score_index]
            }),
        }
    }

    fn is_valid(&self, column_count: usize, score_count: usize) -> bool {
        match self {
            Self::Forest(forest) => forest.is_valid(column_count, score_count),
            Self::Boosted(forests) => {
                forests.len() == score_count
                    && forests.iter().all(|forest| forest.is_valid(column_count, 1))
            }
            Self::Linear(linear) => linear.is_valid(column_count, score_count),
            Self::Gaussian(gaussian) => gaussian.is_valid(column_count, score_count),
            Self::Network(scaled_network) => {
                scaled_network.scaler.is_valid(column_count)
                    && scaled_network.network.is_valid(column_count, score_count)
                    && scaled_network.intercepts.len() == score_count
            }
        }
    }
}

impl ScaledNetwork {
    fn compute_scores(&self, standardised: Vec<f32>) -> Array1<f64> {
        let inputs: Array2<f32> = Array1::from(standardised).insert_axis(ndarray::Axis(0));
        self.network.compute_outputs(inputs).row(0).mapv(f64::from) * self.target_scale
            + &self.intercepts
    }
}

impl ColumnPredictor {
    pub(super) fn new(columns: ColumnLayout, members: Vec<Member>, offsets: Array1<f64>) -> Self {
        Self { columns, members, offsets, score_bounds: [f64::MIN, f64::MAX], decoder: None }
    }

    /// Clamps the scores to `score_bounds`, which is `[min, max]`.
    pub(super) fn with_score_bounds(self, score_bounds: [f64; 2]) -> Self {
        Self { score_bounds, ..self }
    }

    pub(super) fn with_decoder(self, decoder: Decoder) -> Self {
        Self { decoder: Some(decoder), ..self }
    }

    pub fn predict(&self, samples: &[Inputs]) -> Vec<Vec<f64>> {
        let mut sums = vec![self.offsets.clone(); samples.len()];
        let [min_score, max_score] = self.score_bounds;
        self.visit_members(samples, |member, rows| {
            let pairs = sums.iter_mut().zip(member.estimator.compute_scores(rows));
            pairs.for_each(|(sum, scores)| sum.scaled_add(member.weight, &scores));
        });
        let decode = |sum: Array1<f64>| {
            let scores = sum.mapv_into(|score| score.clamp(min_score, max_score));
            match &self.decoder {
                Some(decoder) => decoder.decode(scores),
                None => scores.to_vec(),
            }
        };
        sums.into_iter().map(decode).collect()
    }

    pub fn compute_attributions(
        &self,
        task: Task,
        samples: &[Inputs],
        output_index: usize,
    ) -> Vec<Attributions> {
        let scale = match task {
            Task::Classification => ExplanationScale::Probability,
            Task::Regression | Task::Counts => ExplanationScale::Value,
        };
        let identity_mapping =
            ScoreMapping { scale, score_index: output_index, sign: 1.0, offset: 0.0 };
        let mut mapping = self
            .decoder
            .as_ref()
            .map_or(identity_mapping, |decoder| decoder.get_score_mapping(output_index));
        mapping.offset += mapping.sign * self.offsets[mapping.score_index];
        let mut sample_attributions =
            samples.iter().map(|_| Attributions::new(mapping)).collect_vec();
        let mut column_attributions = vec![vec![0.0; self.columns.column_count()]; samples.len()];
        self.visit_members(samples, |Member { name, weight, estimator, .. }, rows| {
            let factor = mapping.sign * weight;
            let baseline = factor
                * estimator.add_attributions(
                    rows,
                    mapping.score_index,
                    factor,
                    &mut column_attributions,
                );
            for (attributions, scores) in
                sample_attributions.iter_mut().zip(estimator.compute_scores(rows))
            {
                let weighted_score = factor * scores[mapping.score_index];
                attributions.baseline += baseline;
                attributions.score += weighted_score;
                attributions
                    .members
                    .extend((!name.is_empty()).then(|| (name.clone(), weighted_score - baseline)));
                if let Estimator::Gaussian(_) | Estimator::Network(_) = estimator {
                    attributions.approximation = Some(INTEGRATED_GRADIENTS_NOTE);
                }
            }
        });
        for (attributions, mut column_attributions) in
            sample_attributions.iter_mut().zip(column_attributions)
        {
            attributions.covariates = column_attributions.split_off(self.columns.abundance_count);
            match self.columns.clades {
                Some(_) => {
                    attributions.nodes = [0.0].into_iter().chain(column_attributions).collect()
                }
                None => attributions.features = column_attributions,
            }
        }
        sample_attributions
    }

    pub fn warm_up(&self) {
        for member in &self.members {
            match &member.estimator {
                Estimator::Forest(forest) => forest.prepare_inference(),
                Estimator::Boosted(forests) => forests.iter().for_each(Forest::prepare_inference),
                Estimator::Gaussian(gaussian) => gaussian.prepare_inference(),
                Estimator::Linear(_) | Estimator::Network(_) => {}
            }
        }
    }

    pub fn tree(&self) -> Option<&Tree> {
        self.columns.clades.as_ref()
    }

    pub fn is_valid(
        &self,
        feature_count: usize,
        covariate_count: usize,
        output_count: usize,
    ) -> bool {
        let score_count = self.decoder.as_ref().map_or(output_count, Decoder::score_count);
        self.columns.is_valid(feature_count, covariate_count)
            && self.decoder.iter().all(|decoder| decoder.is_valid(output_count))
            && self.members.len() <= MAX_MEMBERS
            && self.offsets.len() == score_count
            && self.score_bounds[0] <= self.score_bounds[1]
            && self
                .members
                .iter()
                .all(|member| member.estimator.is_valid(self.columns.column_count(), score_count))
    }

    /// Calls `visit_member` with each member and its transformed rows. Consecutive members with the
    /// same transform share the rows.
    fn visit_members(
        &self,
        samples: &[Inputs],
        mut visit_member: impl FnMut(&Member, &[Vec<f32>]),
    ) {
        let entries = samples.iter().map(|inputs| self.columns.build_entries(inputs)).collect_vec();
        for (transform, members) in &self.members.iter().chunk_by(|member| member.transform) {
            let rows = entries
                .iter()
                .map(|sample_entries| self.columns.build_dense_row(sample_entries, transform))
                .collect_vec();
            members.for_each(|member| visit_member(member, &rows));
        }
    }
}
