//! Scores one character on one tree with Sankoff's algorithm. Polytomies are supported.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::data::tree::Tree;
use crate::parsimony::matrix::{Character, StateSet};

const INFINITE_COST: u32 = u32::MAX / 2;

/// How a change is assigned when several branches are equally parsimonious.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Optimisation {
    /// As near the root as possible, which favours reversals.
    Acctran,
    /// As near the tips as possible, which favours parallel gains.
    Deltran,
}

pub(super) struct SankoffCosts<'a> {
    tree: &'a Tree,
    character: &'a Character,
    state_count: usize,
    /// For each node and state, the minimum number of steps in the node's subtree.
    subtree_costs: Vec<u32>,
}

impl<'a> SankoffCosts<'a> {
    /// `tips` contains the node index of each taxon.
    pub fn new(tree: &'a Tree, tips: &[usize], character: &'a Character) -> Self {
        let state_count = character.all_states().count_ones() as usize;
        let mut subtree_costs = vec![0; tree.node_count() * state_count];
        for (&tip, cell) in tips.iter().zip(character.possible_states()) {
            let cost =
                |state: usize| if cell & (1 << state) as StateSet == 0 { INFINITE_COST } else { 0 };
            (0..state_count)
                .for_each(|state| subtree_costs[tip * state_count + state] = cost(state));
        }
        for node in tree.branches().rev() {
            let (preceding_costs, node_costs) = subtree_costs.split_at_mut(node * state_count);
            let node_costs = &node_costs[..state_count];
            let cost_with_change = node_costs.iter().min().map_or(0, |min_cost| min_cost + 1);
            for (from, total) in preceding_costs[tree.parent(node) * state_count..][..state_count]
                .iter_mut()
                .enumerate()
            {
                let cost_via = |to: usize| character.get_change_cost(from, to) + node_costs[to];
                *total += match character.is_ordered {
                    true => (0..state_count).map(cost_via).min().unwrap_or(0),
                    false => node_costs[from].min(cost_with_change),
                };
            }
        }
        Self { tree, character, state_count, subtree_costs }
    }

    pub fn count_steps(&self) -> u32 {
        self.subtree_costs[..self.state_count].iter().copied().min().unwrap_or(0)
    }

    /// Assigns a state to every node, with [`Self::count_steps`] steps in total.
    pub fn reconstruct_states(&self, optimisation: Optimisation) -> Vec<u8> {
        let cost = |node: usize, state: usize| self.subtree_costs[node * self.state_count + state];
        // A tie at the root is resolved by the first tip, which is conventionally the outgroup.
        let outgroup = self.tree.tips().next().unwrap_or(0);
        let root_state =
            (0..self.state_count).min_by_key(|&state| (cost(0, state), cost(outgroup, state)));
        let mut states = vec![root_state.unwrap_or(0) as u8; self.tree.node_count()];
        for node in self.tree.branches() {
            let from = states[self.tree.parent(node)].into();
            let best_state = (0..self.state_count).min_by_key(|&to| {
                let branch_cost = self.character.get_change_cost(from, to);
                let tie_breaker = if optimisation == Optimisation::Acctran {
                    cost(node, to)
                } else {
                    branch_cost
                };
                (branch_cost + cost(node, to), tie_breaker)
            });
            states[node] = best_state.unwrap_or(0) as u8;
        }
        states
    }
}
