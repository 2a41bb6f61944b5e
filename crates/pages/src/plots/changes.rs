//! Parsimony plots: trees with every taxon labelled, and a histogram of changes per character.

use itertools::Itertools;
use phylocast_core::data::tree::Tree;
use phylocast_core::parsimony::score::CharacterFit;
use plotters::style::text_anchor::HPos;

use super::axes::{Axis, BOTTOM_MARGIN, LEFT_MARGIN};
use super::canvas::{
    FOREGROUND, LINE_HEIGHT, TOP_MARGIN, compute_label_width, draw_plot, estimate_text_width,
    get_colour, truncate_to_width,
};
use super::curves::FRAME_BOTTOM;
use super::dendrogram::Dendrogram;
use super::{FULL_WIDTH, HALF_WIDTH, Plot};

const ROW_HEIGHT: i32 = 24;

/// `get_branch_label` returns the label of the branch above a node, which is drawn only if it fits.
/// Branch lengths are numbers of changes.
pub fn plot_tree(
    name: &'static str,
    title: &str,
    tree: &Tree,
    get_branch_label: impl Fn(usize) -> String,
) -> Plot {
    let layout = Dendrogram::new(tree, TOP_MARGIN, ROW_HEIGHT.into());
    let bottom = TOP_MARGIN + ROW_HEIGHT * tree.tips().count() as i32;
    let label_width = compute_label_width(tree.tips().map(|tip| tree.label(tip)), 260);
    let right = FULL_WIDTH - label_width - 8;
    let max_depth = layout.depths.iter().copied().fold(1.0, f64::max);
    draw_plot(
        name,
        title,
        (FULL_WIDTH, bottom + if tree.has_lengths() { BOTTOM_MARGIN + 4 } else { 4 }),
        |canvas| {
            let axis = Axis::from_values("Changes", [0.0, max_depth]).with_integer_ticks();
            let frame = tree.has_lengths().then(|| {
                canvas.draw_frame((12, TOP_MARGIN), (right, bottom), &axis, &Axis::new_hidden())
            });
            let scale_linearly =
                |depth: f64| 12 + (depth / max_depth * f64::from(right - 16)) as i32;
            let depth_to_x = |depth: f64| {
                frame.as_ref().map_or(scale_linearly(depth), |frame| frame.to_pixel_x(depth))
            };
            layout.draw_branches(canvas, depth_to_x, |_| FOREGROUND);
            for node in tree.branches() {
                let [start, end] =
                    [tree.parent(node), node].map(|node| depth_to_x(layout.depths[node]));
                let text = get_branch_label(node);
                let y = layout.y_coordinates[node];
                if !text.is_empty() && estimate_text_width(&text) + 2 <= end - start {
                    canvas.draw_coloured_text(
                        &text,
                        ((start + end) / 2, y - 7),
                        HPos::Center,
                        get_colour(0),
                    );
                }
                if tree.is_tip(node) {
                    canvas.draw_text(
                        &truncate_to_width(tree.label(node), label_width),
                        (end + 5, y),
                        HPos::Left,
                    );
                }
            }
        },
    )
}

pub fn plot_histogram<'a>(characters: impl Iterator<Item = &'a CharacterFit>) -> Plot {
    let mut counts = std::collections::BTreeMap::<u32, [f64; 2]>::new();
    for &CharacterFit { changes, minimum_possible, .. } in characters {
        let has_homoplasy = changes > minimum_possible;
        counts.entry(changes).or_default()[usize::from(has_homoplasy)] += 1.0;
    }
    let bin_edges =
        counts.keys().flat_map(|&changes| [-0.5, 0.5].map(|offset| f64::from(changes) + offset));
    let x_axis = Axis::from_values("Changes on the tree", bin_edges).with_integer_ticks();
    let totals = counts
        .values()
        .map(|[without_homoplasy, with_homoplasy]| without_homoplasy + with_homoplasy)
        .chain([0.0])
        .collect_vec();
    let y_axis = Axis::from_values("Characters", totals).with_integer_ticks();
    let size = (HALF_WIDTH, FRAME_BOTTOM + BOTTOM_MARGIN + 2 * LINE_HEIGHT + 4);
    draw_plot("changes", "Changes of each character", size, |canvas| {
        let frame = canvas.draw_frame(
            (LEFT_MARGIN, TOP_MARGIN),
            (HALF_WIDTH - 16, FRAME_BOTTOM),
            &x_axis,
            &y_axis,
        );
        for (&changes, &[without_homoplasy, with_homoplasy]) in &counts {
            let [left, right] = [-0.42, 0.42].map(|offset| f64::from(changes) + offset);
            for (low, high, bar_colour) in [
                (0.0, without_homoplasy, get_colour(0)),
                (without_homoplasy, without_homoplasy + with_homoplasy, get_colour(5)),
            ] {
                let (left_x, top_y) = frame.to_pixel([left, high]);
                let (right_x, bottom_y) = frame.to_pixel([right, low]);
                canvas.draw_rectangle(
                    (left_x, top_y),
                    (right_x.max(left_x + 1), bottom_y),
                    bar_colour,
                );
            }
        }
        let legend = [("Free of homoplasy", get_colour(0)), ("With homoplasy", get_colour(5))];
        canvas.draw_legend(
            &legend,
            (LEFT_MARGIN, FRAME_BOTTOM + BOTTOM_MARGIN + 10),
            HALF_WIDTH - LEFT_MARGIN,
        );
    })
}
