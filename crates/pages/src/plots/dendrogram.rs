//! Dendrogram layout, with the root at the left and one row per tip.

use phylocast_core::data::tree::Tree;
use plotters::style::RGBColor;

use super::canvas::Canvas;

/// A clade whose height is below this is collapsed to one line that extends to its deepest tip.
const MIN_CLADE_PIXELS: f64 = 3.0;

pub struct Dendrogram<'a> {
    tree: &'a Tree,
    /// Each node's distance from the root, or its number of branches from the root if the tree has
    /// no lengths.
    pub depths: Vec<f64>,
    /// Each node's y coordinate, in pixels.
    pub y_coordinates: Vec<i32>,
    is_collapsed: Vec<bool>,
}

impl<'a> Dendrogram<'a> {
    pub fn new(tree: &'a Tree, top: i32, row_height: f64) -> Self {
        let depths = match tree.has_lengths() {
            true => tree.compute_depths(),
            false => tree.clone().with_unit_lengths().compute_depths(),
        };
        let tip_ranges = tree.compute_tip_ranges();
        let is_collapsed: Vec<bool> = tip_ranges
            .iter()
            .map(|tips| tips.len() as f64 * row_height < MIN_CLADE_PIXELS)
            .collect();
        // An internal node's row is the midpoint of its outermost children's rows.
        let mut child_row_ranges = vec![(f64::MAX, f64::MIN); tree.node_count()];
        let mut y_coordinates = vec![0; tree.node_count()];
        for node in (0..tree.node_count()).rev() {
            let row = match tree.is_tip(node) {
                true => tip_ranges[node].start as f64 + 0.5,
                false => {
                    let (min_row, max_row) = child_row_ranges[node];
                    min_row.midpoint(max_row)
                }
            };
            y_coordinates[node] = top + (row * row_height) as i32;
            let (min_row, max_row) = &mut child_row_ranges[tree.parent(node)];
            *min_row = min_row.min(row);
            *max_row = max_row.max(row);
        }
        Self { tree, depths, y_coordinates, is_collapsed }
    }

    /// `depth_to_x` maps a depth to pixels, and `get_branch_colour` returns the colour of the
    /// branch above a node.
    pub fn draw_branches(
        &self,
        canvas: &Canvas,
        depth_to_x: impl Fn(f64) -> i32,
        get_branch_colour: impl Fn(usize) -> RGBColor,
    ) {
        let Self { tree, depths, y_coordinates, is_collapsed } = self;
        let mut max_tip_depths = depths.clone();
        for node in tree.branches().rev() {
            max_tip_depths[tree.parent(node)] =
                max_tip_depths[tree.parent(node)].max(max_tip_depths[node]);
        }
        for node in tree.branches().filter(|&node| !is_collapsed[tree.parent(node)]) {
            let parent = tree.parent(node);
            let start_x = depth_to_x(depths[parent]);
            let end_x =
                depth_to_x(if is_collapsed[node] { max_tip_depths[node] } else { depths[node] });
            canvas.draw_line(
                [
                    (start_x, y_coordinates[parent]),
                    (start_x, y_coordinates[node]),
                    (end_x, y_coordinates[node]),
                ],
                get_branch_colour(node),
                1,
            );
        }
    }
}
