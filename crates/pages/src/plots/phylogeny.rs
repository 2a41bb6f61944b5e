//! A tree of up to many thousand features, coloured by group, with a bar beside each tip.

use std::borrow::Cow;
use std::collections::HashSet;

use itertools::Itertools;
use phylocast_core::data::tree::Tree;
use plotters::style::RGBColor;
use plotters::style::text_anchor::HPos;

use super::axes::{Axis, BOTTOM_MARGIN};
use super::canvas::{Canvas, GREY, PALETTE, Pixel, TOP_MARGIN, draw_plot, truncate_to_width};
use super::dendrogram::Dendrogram;
use super::{FULL_WIDTH, Plot};

const MAX_HEIGHT: f64 = 660.0;
const LABEL_HEIGHT: i32 = 14;
const MAX_LABELS: usize = 15;
const MAX_GROUP_LABELS: usize = 40;
/// From Tol's muted scheme. They extend the palette to ten colours, one per PIRF cluster.
const EXTRA_COLOURS: [RGBColor; 3] =
    [RGBColor(0x88, 0x22, 0x55), RGBColor(0x99, 0x99, 0x33), RGBColor(0x33, 0x22, 0x88)];
const LEADER_LINE_COLOUR: RGBColor = RGBColor(0xcc, 0xd2, 0xd8);
/// Horizontal layout in pixels, from the left: tree, group strip, bars and labels.
const TREE_X_RANGE: [i32; 2] = [12, 390];
const STRIP_X_RANGE: [i32; 2] = [430, 440];
const BARS_X_RANGE: [i32; 2] = [448, 640];
const LABELS_X: i32 = 662;

/// The data drawn for one tip.
pub struct TipAnnotation {
    pub label: String,
    /// Zero-based index, displayed one-based.
    pub group: Option<usize>,
    pub value: f64,
}

fn get_group_colour(group: Option<usize>) -> RGBColor {
    let colours = PALETTE.iter().chain(&EXTRA_COLOURS);
    let colour_count = PALETTE.len() + EXTRA_COLOURS.len();
    group.and_then(|group| colours.copied().nth(group % colour_count)).unwrap_or(GREY)
}

/// `tips` are in the tree's order.
pub fn plot_tree_with_bars(
    name: &'static str,
    title: &str,
    value_title: &str,
    tree: &Tree,
    tips: &[TipAnnotation],
) -> Plot {
    let row_height = (MAX_HEIGHT / tips.len() as f64).min(18.0);
    let bottom = TOP_MARGIN + (row_height * tips.len() as f64).ceil() as i32;
    let layout = Dendrogram::new(tree, TOP_MARGIN, row_height);
    let tip_y_coordinates = tree.tips().map(|tip| layout.y_coordinates[tip]).collect_vec();
    let depth_title =
        if tree.has_lengths() { "Distance from the root" } else { "Branches from the root" };
    let depth_axis = Axis::from_values(depth_title, layout.depths.iter().copied());
    let value_axis = Axis::from_values(value_title, tips.iter().map(|tip| tip.value).chain([0.0]))
        .with_tick_count(5);
    let node_groups = compute_node_groups(tree, tips);

    draw_plot(name, title, (FULL_WIDTH, bottom + BOTTOM_MARGIN + 8), |canvas| {
        let draw_frame = |[left, right]: [i32; 2], axis| {
            canvas.draw_frame((left, TOP_MARGIN), (right, bottom + 4), axis, &Axis::new_hidden())
        };
        let depth_frame = draw_frame(TREE_X_RANGE, &depth_axis);
        let value_frame = draw_frame(BARS_X_RANGE, &value_axis);
        layout.draw_branches(
            canvas,
            |depth| depth_frame.to_pixel_x(depth),
            |node| get_group_colour(node_groups[node]),
        );
        draw_group_strip(canvas, tips, row_height, bottom);

        // Process tips in descending order of value, so that the largest bar is the one drawn where
        // tips overlap.
        let ranked_tips = tips
            .iter()
            .zip(tip_y_coordinates)
            .sorted_by(|(a, _), (b, _)| b.value.total_cmp(&a.value));
        let half_bar_height = (0.4 * row_height).max(1.0) as i32;
        let should_label_all = row_height >= f64::from(LABEL_HEIGHT);
        let mut tip_labels = Vec::new();
        for (tip, y) in ranked_tips.unique_by(|&(_, y)| y / 2) {
            let start = value_frame.to_pixel_x(0.0);
            let end = value_frame.to_pixel_x(tip.value);
            if end > start {
                canvas.draw_rectangle(
                    (start, y - half_bar_height),
                    (end, y + half_bar_height),
                    get_group_colour(tip.group),
                );
            }
            if should_label_all || (tip_labels.len() < MAX_LABELS && tip.value > 0.0) {
                tip_labels.push(Callout::new(&tip.label, (end + 3, y)));
            }
        }
        resolve_label_overlaps(&mut tip_labels, bottom);
        for Callout { text, anchor: anchor @ (_, tip_y), label_y } in tip_labels {
            canvas.draw_line(
                [anchor, (BARS_X_RANGE[1], tip_y), (LABELS_X - 3, label_y)],
                LEADER_LINE_COLOUR,
                1,
            );
            canvas.draw_text(
                &truncate_to_width(&text, FULL_WIDTH - LABELS_X),
                (LABELS_X, label_y),
                HPos::Left,
            );
        }
    })
}

/// A label with a leader line to the point that it annotates.
struct Callout<'a> {
    text: Cow<'a, str>,
    anchor: Pixel,
    label_y: i32,
}

impl<'a> Callout<'a> {
    fn new(text: impl Into<Cow<'a, str>>, anchor @ (_, label_y): Pixel) -> Self {
        Self { text: text.into(), anchor, label_y }
    }
}

/// Moves each `label_y` so that no two labels overlap and none is below `bottom`.
fn resolve_label_overlaps(callouts: &mut [Callout], bottom: i32) {
    callouts.sort_by_key(|callout| callout.label_y);
    let mut min_y = TOP_MARGIN;
    for callout in callouts.iter_mut() {
        callout.label_y = min_y.max(callout.label_y);
        min_y = callout.label_y + LABEL_HEIGHT;
    }
    let mut max_y = bottom;
    for callout in callouts.iter_mut().rev() {
        callout.label_y = max_y.min(callout.label_y);
        max_y = callout.label_y - LABEL_HEIGHT;
    }
}

/// Returns each node's group: the one that all of its tips share, or `None`.
fn compute_node_groups(tree: &Tree, tips: &[TipAnnotation]) -> Vec<Option<usize>> {
    let mut run_index = 0;
    let remaining_run_indices = tips.iter().tuple_windows().map(|(a, b)| {
        run_index += usize::from(a.group != b.group);
        run_index
    });
    let run_indices = [0].into_iter().chain(remaining_run_indices).collect_vec();
    let get_common_group = |tip_range: std::ops::Range<usize>| {
        tips[tip_range.start]
            .group
            .filter(|_| run_indices[tip_range.start] == run_indices[tip_range.end - 1])
    };
    tree.compute_tip_ranges().into_iter().map(get_common_group).collect()
}

/// Groups are numbered because colours repeat. A run of tips shorter than `LABEL_HEIGHT` is
/// numbered only if it is its group's longest.
fn draw_group_strip(canvas: &Canvas, tips: &[TipAnnotation], row_height: f64, strip_bottom: i32) {
    let mut runs = Vec::new();
    let mut start = 0;
    for run in tips.chunk_by(|a, b| a.group == b.group) {
        let [top, bottom] =
            [start, start + run.len()].map(|i| TOP_MARGIN + (i as f64 * row_height) as i32);
        runs.extend(run[0].group.map(|group| (group, top, bottom.max(top + 2))));
        start += run.len();
    }
    runs.sort_by_key(|&(_, top, bottom)| top - bottom);
    let mut seen_groups = HashSet::new();
    let mut group_labels = Vec::new();
    for (group, top, bottom) in runs.into_iter().unique() {
        canvas.draw_rectangle(
            (STRIP_X_RANGE[0], top),
            (STRIP_X_RANGE[1], bottom),
            get_group_colour(Some(group)),
        );
        if (seen_groups.insert(group) || bottom - top >= LABEL_HEIGHT)
            && group_labels.len() < MAX_GROUP_LABELS
        {
            group_labels.push(Callout::new(
                (group + 1).to_string(),
                (STRIP_X_RANGE[0] - 1, (top + bottom) / 2),
            ));
        }
    }
    resolve_label_overlaps(&mut group_labels, strip_bottom);
    for Callout { text, anchor, label_y } in group_labels {
        canvas.draw_line([(STRIP_X_RANGE[0] - 12, label_y), anchor], GREY, 1);
        canvas.draw_text(&text, (STRIP_X_RANGE[0] - 14, label_y), HPos::Right);
    }
}
