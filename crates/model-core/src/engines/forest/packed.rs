//! The compact, serialisable representation of a forest.

use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use super::batch::{BATCH_SIZE, BatchEvaluator};
use super::nodes::{ChildSlot, MAX_SPLITS, NodeId, Split};
use super::single_sample::SingleSampleEvaluator;
use crate::data::target::Target;
use crate::numeric::simd::Level;
use crate::{Error, Result};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Forest {
    /// 0 for regression.
    class_count: usize,
    pub(super) roots: Vec<NodeId>,
    /// Every split precedes its descendants.
    pub(super) splits: Vec<Split>,
    /// For each split, the in-bag sample counts of its two children.
    pub(super) covers: Vec<[u32; 2]>,
    pub(super) leaf_values: Vec<f64>,
    #[serde(skip)]
    single_sample_evaluator: OnceLock<SingleSampleEvaluator>,
    #[serde(skip)]
    batch_evaluator: OnceLock<BatchEvaluator>,
}

impl PartialEq for Forest {
    fn eq(&self, other: &Self) -> bool {
        (self.class_count, &self.roots, &self.splits, &self.leaf_values)
            == (other.class_count, &other.roots, &other.splits, &other.leaf_values)
    }
}

impl Forest {
    /// The mean over the trees: a probability for each class, or one value.
    pub fn predict(&self, features: &[f32]) -> Vec<f64> {
        let mut sums = vec![0.0; self.output_count()];
        self.single_sample_evaluator()
            .find_leaves(features)
            .for_each(|leaf| self.accumulate_leaf(leaf, &mut sums));
        sums.iter_mut().for_each(|sum| *sum /= self.roots.len() as f64);
        sums
    }

    /// Predicts each row. Results are bit-identical to those of [`Self::predict`].
    pub fn predict_batch(&self, rows: &[Vec<f32>]) -> Vec<Vec<f64>> {
        let predict_chunk = |rows: &[Vec<f32>]| match BatchEvaluator::is_faster(
            rows.len(),
            self.splits.len(),
            self.roots.len(),
        ) {
            true => self.predict_with_batch_evaluator(Level::new(), rows),
            false => rows.iter().map(|row| self.predict(row)).collect(),
        };
        rows.chunks(BATCH_SIZE).flat_map(predict_chunk).collect()
    }

    pub(super) fn predict_with_batch_evaluator(
        &self,
        level: Level,
        rows: &[Vec<f32>],
    ) -> Vec<Vec<f64>> {
        let output_count = self.output_count();
        let batch_evaluator =
            self.batch_evaluator.get_or_init(|| BatchEvaluator::new(&self.roots, &self.splits));
        let mut sums = vec![0.0; rows.len() * output_count];
        batch_evaluator.visit_leaves(level, rows, |row, leaf| {
            self.accumulate_leaf(leaf, &mut sums[row * output_count..][..output_count])
        });
        let mean = |sums: &[f64]| sums.iter().map(|sum| sum / self.roots.len() as f64).collect();
        sums.chunks(output_count).map(mean).collect()
    }

    /// Builds the single-sample evaluator now instead of at the first prediction.
    pub fn prepare_inference(&self) {
        self.single_sample_evaluator();
    }

    /// Whether the nodes form valid trees with `feature_count` inputs and `output_count` outputs.
    pub fn is_valid(&self, feature_count: usize, output_count: usize) -> bool {
        let mut is_visited = vec![false; self.splits.len()];
        let mut visit_node = |node_id: NodeId, min_index: usize| match node_id.is_leaf() {
            true => node_id.index() < self.leaf_count(),
            false => {
                (min_index..is_visited.len()).contains(&node_id.index())
                    && !std::mem::replace(&mut is_visited[node_id.index()], true)
            }
        };
        self.output_count() == output_count
            && feature_count > 0
            && !self.roots.is_empty()
            && self.covers.len() == self.splits.len()
            && self.covers.iter().flatten().all(|&cover| cover > 0)
            && self.roots.iter().all(|&root| visit_node(root, 0))
            && self.splits.iter().zip(1..).all(|(split, min_index)| {
                (split.feature as usize) < feature_count
                    && split.children.iter().all(|&node_id| visit_node(node_id, min_index))
            })
    }

    fn single_sample_evaluator(&self) -> &SingleSampleEvaluator {
        self.single_sample_evaluator.get_or_init(|| {
            SingleSampleEvaluator::new(&self.roots, &self.splits, self.leaf_count())
        })
    }

    fn leaf_count(&self) -> usize {
        self.class_count + self.leaf_values.len() / self.output_count()
    }

    fn output_count(&self) -> usize {
        self.class_count.max(1)
    }

    #[inline(always)]
    fn get_leaf_values(&self, leaf: NodeId) -> Option<&[f64]> {
        let row = leaf.index().checked_sub(self.class_count)?;
        Some(&self.leaf_values[row * self.output_count()..][..self.output_count()])
    }

    #[inline(always)]
    pub(super) fn accumulate_leaf(&self, leaf: NodeId, sums: &mut [f64]) {
        match self.get_leaf_values(leaf) {
            Some(values) => sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += value),
            None => sums[leaf.index()] += 1.0,
        }
    }

    /// Element `output_index` of a leaf's prediction.
    #[inline(always)]
    pub(super) fn get_leaf_output(&self, leaf: NodeId, output_index: usize) -> f64 {
        match self.get_leaf_values(leaf) {
            Some(values) => values[output_index],
            None => f64::from(leaf.index() == output_index),
        }
    }

    pub(super) fn empty(target: &Target) -> Self {
        let class_count = match target {
            Target::Classes { class_count, .. } => *class_count,
            Target::Values(_) | Target::Counts(_) => 0,
        };
        Self {
            class_count,
            roots: Vec::new(),
            splits: Vec::new(),
            covers: Vec::new(),
            leaf_values: Vec::new(),
            single_sample_evaluator: OnceLock::new(),
            batch_evaluator: OnceLock::new(),
        }
    }

    pub(super) fn clear(&mut self) {
        self.roots.clear();
        self.splits.clear();
        self.leaf_values.clear();
    }

    /// Applies `map` to every leaf value of a regression forest.
    pub(crate) fn map_leaf_values(mut self, map: impl Fn(f64) -> f64) -> Self {
        self.leaf_values.iter_mut().for_each(|value| *value = map(*value));
        self
    }

    pub(super) fn with_covers(&self, covers: Vec<[u32; 2]>) -> Self {
        Self { covers, ..self.clone() }
    }

    pub(super) fn add_split(&mut self, split: Split) -> NodeId {
        self.splits.push(split);
        NodeId::split(self.splits.len() - 1)
    }

    pub(super) fn add_leaf_values(&mut self, values: &[f64]) -> NodeId {
        let row = self.leaf_values.len() / self.output_count();
        self.leaf_values.extend(values);
        NodeId::leaf(self.class_count + row)
    }

    /// Sets `node_id` as the child at `parent`, or as a root if `parent` is `None`.
    pub(super) fn attach_node(&mut self, parent: Option<ChildSlot>, node_id: NodeId) {
        match parent {
            Some(ChildSlot { split_index, side }) => {
                self.splits[split_index].children[side] = node_id
            }
            None => self.roots.push(node_id),
        }
    }

    /// Merges the trees of `forests`, which must not be empty, into one forest.
    pub(crate) fn concatenate(forests: &[Forest]) -> Result<Forest> {
        let split_count: usize = forests.iter().map(|forest| forest.splits.len()).sum();
        if split_count > MAX_SPLITS {
            return Err(Error::limit(format!(
                "the forest has {split_count} splits, and the limit is {MAX_SPLITS}; lower `method.trees`"
            )));
        }
        let mut merged = forests[0].clone();
        merged.splits.reserve_exact(split_count - merged.splits.len());
        for forest in &forests[1..] {
            let split_count = merged.splits.len() as u32;
            let row_count = (merged.leaf_values.len() / merged.output_count()) as u32;
            let relocate =
                |node_id: NodeId| node_id.relocate(split_count, row_count, forest.class_count);
            merged.roots.extend(forest.roots.iter().copied().map(relocate));
            merged.splits.extend(
                forest.splits.iter().map(|s| Split { children: s.children.map(relocate), ..*s }),
            );
            merged.covers.extend(&forest.covers);
            merged.leaf_values.extend(&forest.leaf_values);
        }
        Ok(merged)
    }
}
