//! Grows one tree on the in-bag samples, and routes the out-of-bag samples through the same splits.

use std::collections::VecDeque;
use std::ops::Range;

use super::nodes::{ChildSlot, NodeId, Split};
use super::packed::Forest;
use super::plan::{BagSampling, ForestPlan};
use super::ranks::{ColumnReader, Threshold};
use super::split::{Cut, InBagSample, Splitter};
use crate::data::target::Target;
use crate::numeric::random::{Rng, draw_uniform_index};

pub(super) struct GrownTree {
    /// A forest of this one tree.
    pub packed: Forest,
    /// For each split, the highest rank that goes to the left child.
    pub cut_ranks: Vec<u16>,
    /// For each split, the ranges of `out_of_bag` in its two children.
    pub out_of_bag_ranges: Vec<[Range<usize>; 2]>,
    pub out_of_bag: Vec<u16>,
    /// The leaf reached by each sample in `out_of_bag`.
    pub out_of_bag_leaves: Vec<NodeId>,
    pub in_bag: Vec<InBagSample>,
    /// For each split, the ranges of `in_bag` in its two children.
    pub in_bag_ranges: Vec<[Range<usize>; 2]>,
}

impl GrownTree {
    /// Copies the tree and adds the covers (in-bag counts per child), which only TreeSHAP needs.
    pub fn to_forest(&self) -> Forest {
        let mut cumulative_counts = vec![0; self.in_bag.len() + 1];
        for (index, member) in self.in_bag.iter().enumerate() {
            cumulative_counts[index + 1] = cumulative_counts[index] + member.count() as u32;
        }
        let cover =
            |range: &Range<usize>| cumulative_counts[range.end] - cumulative_counts[range.start];
        self.packed.with_covers(
            self.in_bag_ranges.iter().map(|ranges| ranges.each_ref().map(cover)).collect(),
        )
    }
}

/// A node that is not yet a split or a leaf.
struct PendingNode {
    /// `None` for the root.
    parent: Option<ChildSlot>,
    in_bag: Range<usize>,
    out_of_bag: Range<usize>,
}

pub(super) struct TreeGrower<'a> {
    plan: ForestPlan<'a>,
    splitter: Splitter<'a>,
    reader: ColumnReader<'a>,
    tree: GrownTree,
    /// In-bag multiplicity of each group.
    group_counts: Vec<u8>,
    /// In-bag multiplicity of each sample.
    sample_counts: Vec<u8>,
    scratch_members: Vec<InBagSample>,
    scratch_samples: Vec<u16>,
    pending_nodes: VecDeque<PendingNode>,
}

impl<'a> TreeGrower<'a> {
    pub fn new(plan: ForestPlan<'a>) -> Self {
        let sample_count = plan.target.sample_count();
        let group_count = plan.features.groups.iter().max().map_or(0, |max_group| max_group + 1);
        let tree = GrownTree {
            packed: Forest::empty(plan.target),
            cut_ranks: Vec::new(),
            out_of_bag_ranges: Vec::new(),
            out_of_bag: Vec::new(),
            out_of_bag_leaves: Vec::new(),
            in_bag: Vec::new(),
            in_bag_ranges: Vec::new(),
        };
        Self {
            plan,
            splitter: Splitter::new(plan),
            reader: ColumnReader::new(plan.features),
            tree,
            group_counts: vec![0; group_count],
            sample_counts: vec![0; sample_count],
            scratch_members: vec![InBagSample::default(); sample_count],
            scratch_samples: vec![0; sample_count],
            pending_nodes: VecDeque::new(),
        }
    }

    pub fn grow_tree(&mut self, rng: &mut Rng) -> &GrownTree {
        let group_count = self.group_counts.len();
        let group_counts = &mut self.group_counts[..];
        match self.plan.settings.bag {
            BagSampling::Bootstrap => {
                group_counts.fill(0);
                for _ in 0..group_count {
                    let count = &mut group_counts[draw_uniform_index(rng, group_count)];
                    *count = count.saturating_add(1);
                }
            }
            BagSampling::LeaveGroupOut(group) => {
                group_counts.fill(1);
                group_counts[group] = 0;
            }
        }
        let counts = self.sample_counts.iter_mut().zip(&self.plan.features.groups);
        counts.for_each(|(count, &group)| *count = group_counts[group]);
        self.grow_on_bag(rng)
    }

    /// Grows a tree on `samples`, which must not be empty.
    pub fn grow_on_samples(&mut self, samples: &[usize], rng: &mut Rng) -> &GrownTree {
        self.sample_counts.fill(0);
        samples.iter().for_each(|&sample| self.sample_counts[sample] = 1);
        self.grow_on_bag(rng)
    }

    fn grow_on_bag(&mut self, rng: &mut Rng) -> &GrownTree {
        self.reset_tree();
        let max_splits = self.plan.settings.max_splits;
        // Depth-first order stores a split next to its left child, where most samples go.
        while let Some(node) = match max_splits {
            Some(_) => self.pending_nodes.pop_front(),
            None => self.pending_nodes.pop_back(),
        } {
            let tree = &self.tree;
            let cut = match max_splits.is_none_or(|limit| tree.cut_ranks.len() < limit) {
                true => self.splitter.find_best_cut(&tree.in_bag[node.in_bag.clone()], rng),
                false => None,
            };
            let node_id = match cut {
                Some(cut) => self.add_split(&node, cut),
                None => self.add_leaf(&node),
            };
            self.tree.packed.attach_node(node.parent, node_id);
        }
        &self.tree
    }

    fn reset_tree(&mut self) {
        let tree = &mut self.tree;
        let class =
            |sample: usize| self.plan.target.labels().map_or(0, |labels| labels[sample] as u8);
        let to_member = |(sample, &count)| InBagSample::new(sample as u16, class(sample), count);
        tree.in_bag.clear();
        tree.in_bag.extend(self.sample_counts.iter().enumerate().map(to_member));
        let in_bag_count =
            partition_stably(&mut tree.in_bag, &mut self.scratch_members, |member| {
                member.count() == 0
            });
        tree.out_of_bag.clear();
        tree.out_of_bag.extend(tree.in_bag.drain(in_bag_count..).map(InBagSample::sample));
        tree.in_bag_ranges.clear();
        tree.out_of_bag_leaves.resize(tree.out_of_bag.len(), NodeId::default());
        tree.packed.clear();
        tree.cut_ranks.clear();
        tree.out_of_bag_ranges.clear();
        let out_of_bag = 0..tree.out_of_bag.len();
        self.pending_nodes.push_back(PendingNode {
            parent: None,
            in_bag: 0..in_bag_count,
            out_of_bag,
        });
    }

    fn add_split(&mut self, node: &PendingNode, cut: Cut) -> NodeId {
        let tree = &mut self.tree;
        let column = self.plan.features.column(cut.feature);
        let Threshold { value: threshold, rank: cut_rank } =
            column.compute_threshold(cut.low, cut.high);
        let rank =
            self.reader.build_rank_lookup(cut.feature, node.in_bag.len() + node.out_of_bag.len());
        let is_right = move |sample| rank(sample) > cut_rank;
        let split_range = |range: &Range<usize>, left_count| {
            [range.start..range.start + left_count, range.start + left_count..range.end]
        };
        let members = &mut tree.in_bag[node.in_bag.clone()];
        let left_count = partition_stably(members, &mut self.scratch_members, |member| {
            is_right(member.sample())
        });
        let samples = &mut tree.out_of_bag[node.out_of_bag.clone()];
        let in_bag = split_range(&node.in_bag, left_count);
        let out_of_bag = split_range(
            &node.out_of_bag,
            partition_stably(samples, &mut self.scratch_samples, is_right),
        );
        let split_index = tree.cut_ranks.len();
        tree.in_bag_ranges.push(in_bag.clone());
        tree.out_of_bag_ranges.push(out_of_bag.clone());
        for (side, (in_bag, out_of_bag)) in in_bag.into_iter().zip(out_of_bag).enumerate().rev() {
            self.pending_nodes.push_back(PendingNode {
                parent: Some(ChildSlot { split_index, side }),
                in_bag,
                out_of_bag,
            });
        }
        tree.cut_ranks.push(cut_rank);
        tree.packed.add_split(Split {
            feature: cut.feature,
            threshold,
            children: Default::default(),
        })
    }

    fn add_leaf(&mut self, node: &PendingNode) -> NodeId {
        let packed = &mut self.tree.packed;
        let members = &self.tree.in_bag[node.in_bag.clone()];
        let total = || f64::from(members.iter().map(|member| member.count()).sum::<i32>());
        let node_id = match self.plan.target {
            Target::Classes { .. }
                if members.iter().all(|member| member.class() == members[0].class()) =>
            {
                NodeId::leaf(members[0].class().into())
            }
            Target::Classes { class_count, .. } => {
                let mut class_proportions = vec![0.0; *class_count];
                let total = total();
                for member in members {
                    class_proportions[usize::from(member.class())] +=
                        f64::from(member.count()) / total;
                }
                packed.add_leaf_values(&class_proportions)
            }
            Target::Values(y) | Target::Counts(y) => {
                let term = |member: &InBagSample| {
                    y[usize::from(member.sample())] * f64::from(member.count())
                };
                packed.add_leaf_values(&[members.iter().map(term).sum::<f64>() / total()])
            }
        };
        self.tree.out_of_bag_leaves[node.out_of_bag.clone()].fill(node_id);
        node_id
    }
}

/// Branchless stable partition: moves the `is_right` items to the end and returns their start
/// index.
#[inline(always)]
fn partition_stably<T: Copy>(
    items: &mut [T],
    scratch: &mut [T],
    is_right: impl Fn(T) -> bool,
) -> usize {
    let scratch = &mut scratch[..items.len()];
    let mut left_count = 0;
    for index in 0..items.len() {
        // Write to both buffers; only one of the two cursors advances.
        let item = items[index];
        (items[left_count], scratch[index - left_count]) = (item, item);
        left_count += usize::from(!is_right(item));
    }
    let right_items = &mut items[left_count..];
    right_items.copy_from_slice(&scratch[..right_items.len()]);
    left_count
}
