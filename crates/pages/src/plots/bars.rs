//! Horizontal bar and point plots, with one labelled row per item.

use plotters::style::text_anchor::HPos;

use super::axes::{Axis, BOTTOM_MARGIN};
use super::canvas::{
    FOREGROUND, GREY, TOP_MARGIN, compute_label_width, draw_plot, get_colour, truncate_to_width,
};
use super::{FULL_WIDTH, Plot};

const MAX_ROWS: usize = 50;
pub const MAX_FOLD_MARKERS: usize = 10;
const ROW_HEIGHT: i32 = 22;

#[derive(Default)]
pub struct Row {
    pub label: String,
    pub value: f64,
    /// The formatted value, drawn at the right.
    pub value_label: String,
    pub interval: Option<[f64; 2]>,
    /// The value in each cross-validation fold.
    pub fold_values: Vec<f64>,
}

impl Row {
    pub fn new(label: String, value: f64, value_label: String) -> Self {
        Self { label, value, value_label, ..Self::default() }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum MarkKind {
    /// A bar from 0: blue for a positive value, red for a negative one.
    Bar,
    Point,
}

pub fn plot_rows(
    name: &'static str,
    title: &str,
    axis_title: &str,
    mark: MarkKind,
    rows: &[Row],
) -> Plot {
    let rows = &rows[..rows.len().min(MAX_ROWS)];
    let values = rows.iter().flat_map(|row| {
        row.fold_values.iter().chain(row.interval.iter().flatten()).copied().chain([row.value])
    });
    let axis = Axis::from_values(axis_title, values.chain((mark == MarkKind::Bar).then_some(0.0)));
    let left = compute_label_width(rows.iter().map(|row| &*row.label), 340) + 16;
    let right =
        FULL_WIDTH - compute_label_width(rows.iter().map(|row| &*row.value_label), 200) - 20;
    let bottom = TOP_MARGIN + ROW_HEIGHT * rows.len().max(1) as i32;
    draw_plot(name, title, (FULL_WIDTH, bottom + BOTTOM_MARGIN + 4), |canvas| {
        let frame =
            canvas.draw_frame((left, TOP_MARGIN), (right, bottom), &axis, &Axis::new_hidden());
        for (row, index) in rows.iter().zip(0..) {
            let x = frame.to_pixel_x(row.value);
            let y = TOP_MARGIN + ROW_HEIGHT * index + ROW_HEIGHT / 2;
            canvas.draw_text(
                &truncate_to_width(&row.label, left - 16),
                (left - 10, y),
                HPos::Right,
            );
            canvas.draw_text(
                &truncate_to_width(&row.value_label, 200),
                (right + 12, y),
                HPos::Left,
            );
            if let Some(bounds) = row.interval {
                canvas.draw_line(bounds.map(|bound| (frame.to_pixel_x(bound), y)), FOREGROUND, 2);
            }
            let bar_colour = get_colour(if row.value < 0.0 { 1 } else { 4 });
            match mark {
                MarkKind::Bar => {
                    canvas.draw_rectangle((frame.to_pixel_x(0.0), y - 7), (x, y + 7), bar_colour)
                }
                MarkKind::Point => canvas.draw_marker((x, y), 3, get_colour(0)),
            }
            row.fold_values
                .iter()
                .take(MAX_FOLD_MARKERS)
                .for_each(|&fold_value| canvas.draw_ring((frame.to_pixel_x(fold_value), y)));
        }
        if mark == MarkKind::Bar {
            canvas.draw_line(
                [(frame.to_pixel_x(0.0), TOP_MARGIN), (frame.to_pixel_x(0.0), bottom)],
                GREY,
                1,
            );
        }
    })
}
