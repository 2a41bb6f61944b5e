//! Reports of a maximum parsimony search and of a δ sweep.

use itertools::Itertools;
use maud::html;
use phylocast_core::data::tree::{Node, Tree};
use phylocast_core::io::newick;
use phylocast_core::parsimony::matrix::CharacterMatrix;
use phylocast_core::parsimony::score::{AncestralNode, Optimisation, ParsimonyFit};
use phylocast_core::parsimony::screening::{SweepResult, SweepRow};
use phylocast_core::parsimony::search::BootstrapResult;
use phylocast_core::parsimony::{ScoreRequest, SearchResult, score_tree};
use phylocast_core::{ErrorKind, Progress, Result};

use super::{Document, ReportHeader, parse_json};
use crate::format::format_optional;
use crate::html::{Tile, render_note, render_table, render_tiles, render_warnings};
use crate::plots::curves::{Chart, Curve};
use crate::plots::{Axis, changes};

const MAX_CHANGES_LISTED: usize = 40;

/// `result` is a parsimony job's JSON. `matrix` is the job's input, or `None` if it has been
/// deleted.
pub fn build_search_report(
    header: ReportHeader,
    result: &[u8],
    matrix: Option<&CharacterMatrix>,
) -> Result<Document> {
    let search: SearchResult = parse_json("result", result)?;
    let mut document = Document::from_search(header, &search, Vec::new());
    document.add_trees(&search, matrix)?;
    Ok(document)
}

/// `result` is a sweep job's JSON. `matrix` is the job's input, or `None` if it has been deleted.
pub fn build_sweep_report(
    header: ReportHeader,
    result: &[u8],
    matrix: Option<&CharacterMatrix>,
) -> Result<Document> {
    let SweepResult { full, rows, notices } = parse_json("result", result)?;
    let row_notices = rows.iter().flat_map(|row| {
        let distinct_notices = row.notices.iter().filter(|notice| !full.notices.contains(notice));
        distinct_notices.map(|notice| format!("At δ = {}, {}", row.delta, notice.message))
    });
    let notices = notices.into_iter().map(|notice| notice.message).chain(row_notices).collect();
    let mut document = Document::from_search(header, &full, notices);
    document.add_delta_sweep(&rows);
    document.add_trees(&full, matrix)?;
    Ok(document)
}

pub(super) fn format_optimality(is_proven: bool) -> &'static str {
    if is_proven { "proven" } else { "not proven" }
}

impl Document {
    fn from_search(
        header: ReportHeader,
        search: &SearchResult,
        extra_warnings: Vec<String>,
    ) -> Self {
        let summary = format!("Maximum parsimony on {} characters.", search.characters.len());
        let mut document = Self::new(header, &summary);
        let ParsimonyFit { length, indices } = &search.fit;
        let completeness =
            if search.all_trees_listed { "complete list" } else { "there may be more" };
        document.add_markup(render_tiles([
            Tile::new(
                "Length",
                length.to_string(),
                format!("{} shortest", format_optimality(search.proven_optimal)),
            ),
            Tile::new("Trees of this length", search.trees.len().to_string(), completeness),
            Tile::new(
                "Consistency index",
                format_optional(indices.consistency_index),
                "1 means no homoplasy",
            ),
            Tile::new(
                "Retention index",
                format_optional(indices.retention_index),
                "1 means no homoplasy",
            ),
        ]));
        let notices = search.notices.iter().map(|notice| notice.message.clone());
        document.add_markup(render_warnings(notices.chain(extra_warnings)));
        document
    }

    fn add_delta_sweep(&mut self, rows: &[SweepRow]) {
        self.add_section("δ sweep");
        self.add_markup(render_note(
            "At each δ, the characters with fewer than δ steps of homoplasy are kept and searched \
             again. They were selected for compatibility, so their indices are biased upwards.",
        ));
        let build_curve = |label: &str, get_value: fn(&SweepRow) -> Option<f64>| Curve {
            label: label.into(),
            points: rows
                .iter()
                .filter_map(|row| Some([row.delta.into(), get_value(row)?]))
                .collect(),
            reference_line: None,
        };
        let build_delta_axis =
            || Axis::from_values("δ", rows.iter().map(|row| row.delta.into())).with_integer_ticks();
        let index_curves = [
            build_curve("Consistency index, kept characters", |row| {
                row.fit.indices.consistency_index
            }),
            build_curve("Retention index, kept characters", |row| row.fit.indices.retention_index),
            build_curve("Consistency index, all characters", |row| {
                row.on_full_matrix.indices.consistency_index
            }),
        ];
        let chart = Chart {
            name: "sweep",
            title: "Fit at each δ",
            x_axis: build_delta_axis(),
            y_axis: Axis::new_unit_interval("Index"),
        };
        self.add_plot(chart.plot_lines(&index_curves, Some(1)));
        let counts = rows.iter().map(|row| row.n_characters as f64).chain([0.0]);
        let y_axis = Axis::from_values("Characters", counts).with_integer_ticks();
        let chart = Chart {
            name: "sweep-kept",
            title: "Characters kept at each δ",
            x_axis: build_delta_axis(),
            y_axis,
        };
        self.add_plot(
            chart.plot_lines(&[build_curve("", |row| Some(row.n_characters as f64))], Some(1)),
        );

        let build_cells = |row: &SweepRow| {
            [
                row.delta.to_string(),
                row.n_characters.to_string(),
                row.fit.length.to_string(),
                format_optimality(row.proven_optimal).into(),
                row.n_trees.to_string(),
                format_optional(row.fit.indices.consistency_index),
                format_optional(row.fit.indices.retention_index),
                row.on_full_matrix.length.to_string(),
            ]
        };
        let headings =
            ["δ", "Characters", "Length", "Shortest", "Trees", "CI", "RI", "Length on all"];
        self.add_markup(render_table(&headings, rows.iter().map(build_cells)));
    }

    fn add_trees(&mut self, search: &SearchResult, matrix: Option<&CharacterMatrix>) -> Result<()> {
        self.add_section("The first tree, on all characters");
        self.add_markup(render_note("Trees are unrooted: the root of the drawing is arbitrary."));
        self.add_first_tree(search.trees.first().unwrap_or(&search.strict_consensus), matrix)?;
        self.add_plot(changes::plot_histogram(
            search.characters.iter().map(|character| &character.fit),
        ));

        let (newick_text, caption) = match &search.bootstrap {
            Some(BootstrapResult { replicates, tree }) => (
                tree,
                format!(
                    "Numbers are the percentage of {replicates} bootstrap replicates that have the clade."
                ),
            ),
            None if search.trees.len() == 1 => return Ok(()),
            None => (&search.strict_consensus, String::new()),
        };
        self.add_section("Consensus of the equally short trees");
        let tree = newick::read_tree(newick_text, None, &mut Vec::new())?;
        let get_support_label =
            |node| if tree.is_tip(node) { String::new() } else { tree.label(node).into() };
        self.add_plot(
            changes::plot_tree("consensus", "Strict consensus", &tree, get_support_label)
                .with_caption(caption),
        );
        Ok(())
    }

    fn add_first_tree(
        &mut self,
        newick_text: &str,
        matrix: Option<&CharacterMatrix>,
    ) -> Result<()> {
        let reconstructions = Some(vec![Optimisation::Acctran]);
        let request = ScoreRequest { tree: newick_text.into(), tree_index: None, reconstructions };
        let nodes = match matrix.map(|matrix| score_tree(matrix, &request, &Progress::default())) {
            None => return self.add_tree_without_changes(newick_text, "has been deleted"),
            Some(Err(error)) if error.kind == ErrorKind::LimitExceeded => {
                return self.add_tree_without_changes(newick_text, "is too large");
            }
            Some(score_result) => score_result?.reconstructions.swap_remove(0).nodes,
        };
        let to_node = |states: &AncestralNode| Node {
            parent: states.parent,
            length: states.length as f64,
            label: states.taxon.clone().unwrap_or_default(),
        };
        let tree = Tree::from_nodes(nodes.iter().map(to_node).collect(), true);
        let format_change_count = |node: usize| nodes[node].length.to_string();
        self.add_plot(changes::plot_tree("tree", "The tree with its changes", &tree, format_change_count).with_caption(
            "A branch's length, and its number where that fits, are its weighted changes. Where several branches would \
             do, a change goes on the one nearest the left (ACCTRAN).",
        ));
        self.add_branch_changes(&tree, &nodes);
        Ok(())
    }

    fn add_tree_without_changes(&mut self, newick_text: &str, reason: &str) -> Result<()> {
        let tree = newick::read_tree(newick_text, None, &mut Vec::new())?;
        let plot = changes::plot_tree("tree", "The tree", &tree, |_| String::new());
        self.add_plot(
            plot.with_caption(format!("No changes are placed on it, since the matrix {reason}.")),
        );
        Ok(())
    }

    fn add_branch_changes(&mut self, tree: &Tree, nodes: &[AncestralNode]) {
        let tips = tree.tips().collect_vec();
        let tip_ranges = tree.compute_tip_ranges();
        let build_row = |node: usize| {
            let [first, last] =
                [tip_ranges[node].start, tip_ranges[node].end - 1].map(|i| tree.label(tips[i]));
            let branch = match tip_ranges[node].len() {
                1 => first.into(),
                taxon_count => format!("{first} … {last} ({taxon_count} taxa)"),
            };
            let changes = &nodes[node].changes;
            let listed_changes = changes.iter().take(MAX_CHANGES_LISTED);
            let listed_changes = listed_changes
                .map(|change| format!("{}:\u{a0}{}→{}", change.character, change.from, change.to));
            let ellipsis = (changes.len() > MAX_CHANGES_LISTED).then(|| "…".to_owned());
            [branch, nodes[node].length.to_string(), listed_changes.chain(ellipsis).join(", ")]
        };
        let changes_table = render_table(
            &["Branch to", "Length", "Characters that change"],
            tree.branches().map(build_row),
        );
        self.add_markup(
            html! { details { summary { "The changes on each branch" } (changes_table) } },
        );
    }
}
