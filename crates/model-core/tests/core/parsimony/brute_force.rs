//! Compares the searches and the scorer with an independent implementation that enumerates all
//! trees.

use std::collections::BTreeSet;

use itertools::Itertools;
use phylocast_core::parsimony::SearchRequest;
use proptest::collection::vec;
use proptest::prelude::*;

use super::{
    build_exact_request, build_nexus, parse_matrix, parse_splits, run_search, score_newick,
};
use crate::support::build_proptest_config;

const STATE_COUNT: usize = 4;

#[derive(Clone, Debug)]
struct Column {
    cells: Vec<&'static str>,
    is_ordered: bool,
    weight: u32,
}

/// Taxa are the first nodes.
type Edges = Vec<[usize; 2]>;

fn enumerate_trees(taxon_count: usize) -> Vec<Edges> {
    (2..taxon_count).fold(vec![vec![[0, 1]]], |trees, taxon| {
        let node = taxon_count + taxon;
        let insert_taxon = |edges: &Edges, index: usize| {
            let [a, b] = edges[index];
            let mut extended_edges = edges.clone();
            extended_edges.splice(index..=index, [[a, node], [node, b], [node, taxon]]);
            extended_edges
        };
        trees
            .iter()
            .flat_map(|edges| (0..edges.len()).map(move |i| insert_taxon(edges, i)))
            .collect()
    })
}

/// Edges point away from taxon 0.
fn compute_clade_mask(edges: &Edges, node: usize) -> u64 {
    let children = edges.iter().filter(|edge| edge[0] == node);
    children
        .map(|edge| compute_clade_mask(edges, edge[1]))
        .reduce(|a, b| a | b)
        .unwrap_or(1 << node)
}

impl Column {
    fn get_change_cost(&self, a: usize, b: usize) -> u32 {
        if self.is_ordered { a.abs_diff(b) as u32 } else { u32::from(a != b) }
    }

    /// For each state of `node`, the steps on its side of the edge to `from`.
    fn compute_subtree_costs(&self, edges: &Edges, node: usize, from: usize) -> [u32; STATE_COUNT] {
        let allows =
            |cell: &&str, s: usize| *cell == "?" || cell.contains((b'0' + s as u8) as char);
        let mut costs = std::array::from_fn(|s| match self.cells.get(node) {
            Some(cell) if !allows(cell, s) => 1_000,
            _ => 0,
        });
        for edge in edges.iter().filter(|edge| edge.contains(&node) && !edge.contains(&from)) {
            let child_costs = self.compute_subtree_costs(edges, edge[0] + edge[1] - node, node);
            for (s, cost) in costs.iter_mut().enumerate() {
                *cost += (0..STATE_COUNT)
                    .map(|t| self.get_change_cost(s, t) + child_costs[t])
                    .min()
                    .unwrap();
            }
        }
        costs
    }

    /// Returns the minimum step count, and whether some most parsimonious reconstruction has a
    /// change on the edge.
    fn score_edge(&self, edges: &Edges, [a, b]: [usize; 2]) -> (u32, bool) {
        let costs_a = self.compute_subtree_costs(edges, a, b);
        let costs_b = self.compute_subtree_costs(edges, b, a);
        let pairs = (0..STATE_COUNT).cartesian_product(0..STATE_COUNT);
        let (steps, is_unchanged) = pairs
            .map(|(s, t)| (costs_a[s] + self.get_change_cost(s, t) + costs_b[t], s == t))
            .min()
            .unwrap();
        (steps, !is_unchanged)
    }
}

fn generate_columns() -> impl Strategy<Value = Vec<Column>> {
    let cells = ["0", "0", "0", "0", "1", "1", "1", "1", "2", "2", "3", "?", "?", "{01}", "{123}"];
    (4..=7usize).prop_flat_map(move |taxon_count| {
        let parts = (vec(prop::sample::select(cells.to_vec()), taxon_count), 0..5, 0..4u32);
        let column = |(cells, kind, weight): (_, i32, u32)| Column {
            cells,
            is_ordered: kind == 0,
            weight: weight.saturating_sub(1).max(1),
        };
        vec(parts.prop_map(column), 1..10)
    })
}

fn format_nexus(columns: &[Column]) -> String {
    let row = |taxon: usize| columns.iter().map(|column| column.cells[taxon]).join("");
    let types = columns.iter().map(|c| if c.is_ordered { "ord" } else { "unord" }).join(" ");
    let weights = columns.iter().map(|column| column.weight).join(" ");
    let assumptions = format!("typeset * t (vector) = {types}; wtset * w (vector) = {weights};");
    build_nexus(&(0..columns[0].cells.len()).map(row).collect_vec(), &assumptions)
}

proptest! {
    #![proptest_config(build_proptest_config(200))]

    #[test]
    fn exact_search_equals_brute_force(columns in generate_columns()) {
        let taxon_count = columns[0].cells.len();
        let trees = enumerate_trees(taxon_count);
        let steps = |edges: &Edges| columns.iter().map(|c| c.score_edge(edges, edges[0]).0).collect_vec();
        let length = |steps: &[u32]| steps.iter().zip(&columns).map(|(s, c)| s * c.weight).sum::<u32>();
        let scored_trees = trees.iter().map(|edges| (edges, steps(edges))).collect_vec();
        let shortest = scored_trees.iter().min_set_by_key(|(_, steps)| length(steps));
        let collapse = |edges: &Edges| -> BTreeSet<u64> {
            let internal_edges = edges.iter().filter(|edge| edge[0] >= taxon_count && edge[1] >= taxon_count);
            let retained_edges = internal_edges.filter(|&&edge| columns.iter().any(|c| c.score_edge(edges, edge).1));
            retained_edges.map(|edge| compute_clade_mask(edges, edge[1])).collect()
        };
        let expected: BTreeSet<_> = shortest.iter().map(|(edges, _)| collapse(edges)).collect();

        let matrix = parse_matrix(&format_nexus(&columns));
        let actual = run_search(&matrix, &build_exact_request());
        prop_assert!(actual.proven_optimal && actual.all_trees_listed);
        prop_assert_eq!(actual.fit.length, u64::from(length(&shortest[0].1)));
        prop_assert_eq!(actual.trees.len(), expected.len());
        prop_assert_eq!(&actual.trees.iter().map(|t| parse_splits(t)).collect::<BTreeSet<_>>(), &expected);
        let consensus = expected.into_iter().reduce(|a, b| &a & &b).unwrap();
        prop_assert_eq!(parse_splits(&actual.strict_consensus), consensus);
        for (index, character) in actual.characters.iter().enumerate() {
            let range = shortest.iter().map(|(_, steps)| steps[index]).minmax().into_option();
            prop_assert_eq!(Some((character.least_changes, character.most_changes)), range);
            let min_steps = scored_trees.iter().map(|(_, steps)| steps[index]).min();
            prop_assert_eq!(Some(character.fit.minimum_possible), min_steps);
        }
        prop_assert_eq!(run_search(&matrix, &SearchRequest::default()).fit.length, actual.fit.length);
    }

    #[test]
    fn branch_changes_sum_to_tree_length(columns in generate_columns(), nesting_depths in vec(0..3usize, 7)) {
        // Nests the taxa at random, which gives polytomies and nodes of one child.
        let mut tree = "t0".to_owned();
        for (taxon, depth) in (1..columns[0].cells.len()).zip(nesting_depths) {
            tree = format!("{}{tree}{},t{taxon}", "(".repeat(depth), ")".repeat(depth));
        }
        let score = score_newick(&parse_matrix(&format_nexus(&columns)), &format!("({tree});"));
        prop_assert_eq!(score.reconstructions.len(), 2);
        for nodes in score.reconstructions.iter().map(|reconstruction| &reconstruction.nodes) {
            prop_assert_eq!(nodes.iter().map(|node| node.length).sum::<u64>(), score.fit.length);
            for (character, column) in score.characters.iter().zip(&columns) {
                let changes = nodes.iter().flat_map(|node| &node.changes);
                let character_changes = changes.filter(|change| change.character == character.number);
                prop_assert_eq!(character_changes.map(|change| change.steps).sum::<u32>(), character.changes);
                for (tip, cell) in nodes.iter().filter(|n| n.taxon.is_some()).zip(&column.cells) {
                    prop_assert!(*cell == "?" || cell.contains(&tip.states[character.number - 1]));
                }
            }
        }
    }
}
