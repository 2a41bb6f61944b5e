//! Line plots.

use itertools::Itertools;
use plotters::style::text_anchor::HPos;

use super::axes::{Axis, BOTTOM_MARGIN, Frame, LEFT_MARGIN};
use super::canvas::{
    Canvas, GREY, LINE_HEIGHT, TOP_MARGIN, draw_plot, get_colour, truncate_to_width,
};
use super::{FULL_WIDTH, HALF_WIDTH, Plot};

pub const FRAME_BOTTOM: i32 = TOP_MARGIN + 290;
pub const MAX_PANELS: usize = 60;
const MAX_CURVES: usize = 7;
const MAX_PANEL_COLUMNS: usize = 6;

pub struct Curve {
    /// Empty for a curve that needs no legend.
    pub label: String,
    pub points: Vec<[f64; 2]>,
    /// The endpoints of a grey reference line.
    pub reference_line: Option<[[f64; 2]; 2]>,
}

pub struct Chart<'a> {
    pub name: &'static str,
    pub title: &'a str,
    pub x_axis: Axis,
    pub y_axis: Axis,
}

impl Curve {
    pub const DIAGONAL: Option<[[f64; 2]; 2]> = Some([[0.0; 2], [1.0; 2]]);

    fn draw_on(&self, canvas: &Canvas, frame: &Frame, index: usize) {
        if let Some(endpoints) = self.reference_line {
            canvas.draw_line(endpoints.map(|end| frame.to_pixel(end)), GREY, 1);
        }
        let pixels = self.points.iter().map(|&point| frame.to_pixel(point)).dedup().collect_vec();
        canvas.draw_line(pixels, get_colour(index), 2);
    }
}

impl Chart<'_> {
    /// Draws a marker on every `marker_step`th point, or no markers if it is `None`.
    pub fn plot_lines(&self, curves: &[Curve], marker_step: Option<usize>) -> Plot {
        let curves = &curves[..curves.len().min(MAX_CURVES)];
        let labelled_curves =
            curves.iter().enumerate().filter(|(_, curve)| !curve.label.is_empty());
        let legend =
            labelled_curves.map(|(index, curve)| (&*curve.label, get_colour(index))).collect_vec();
        let height = FRAME_BOTTOM + BOTTOM_MARGIN + LINE_HEIGHT * legend.len() as i32 + 4;
        draw_plot(self.name, self.title, (HALF_WIDTH, height), |canvas| {
            let frame = canvas.draw_frame(
                (LEFT_MARGIN, TOP_MARGIN),
                (HALF_WIDTH - 16, FRAME_BOTTOM),
                &self.x_axis,
                &self.y_axis,
            );
            for (index, curve) in curves.iter().enumerate() {
                curve.draw_on(canvas, &frame, index);
                // Offset the markers by curve index, so that coinciding curves all remain visible.
                let marker_points = marker_step.map(|marker_step| {
                    curve.points.iter().skip(2 * index % marker_step).step_by(marker_step)
                });
                for &point in marker_points.into_iter().flatten() {
                    canvas.draw_marker(frame.to_pixel(point), index, get_colour(index));
                }
            }
            canvas.draw_legend(
                &legend,
                (LEFT_MARGIN, FRAME_BOTTOM + BOTTOM_MARGIN + 10),
                HALF_WIDTH - LEFT_MARGIN,
            );
        })
    }
}

/// Draws each curve in its own small panel with axes from 0 to 1, because many curves in one frame
/// are indistinguishable.
pub fn plot_panels(
    name: &'static str,
    title: &str,
    [x_title, y_title]: [&str; 2],
    curves: &[Curve],
) -> Plot {
    let curves = &curves[..curves.len().min(MAX_PANELS)];
    let column_count = curves.len().clamp(4, MAX_PANEL_COLUMNS);
    let panel_width = (FULL_WIDTH - 24) / column_count as i32;
    let frame_size = panel_width - 40;
    let panel_height = panel_width + 10;
    let bottom = TOP_MARGIN + panel_height * curves.len().div_ceil(column_count) as i32;
    let axis = Axis::new_unit_interval("").with_tick_count(3);
    draw_plot(name, title, (FULL_WIDTH, bottom + 24), |canvas| {
        for (index, curve) in curves.iter().enumerate() {
            let left = 56 + panel_width * (index % column_count) as i32;
            let top = TOP_MARGIN + 20 + panel_height * (index / column_count) as i32;
            let label_position = (left + frame_size / 2 - 6, top - 11);
            canvas.draw_text(
                &truncate_to_width(&curve.label, panel_width - 6),
                label_position,
                HPos::Center,
            );
            let frame =
                canvas.draw_frame((left, top), (left + frame_size, top + frame_size), &axis, &axis);
            curve.draw_on(canvas, &frame, 0);
        }
        let centre_x = 40 + panel_width * curves.len().min(column_count) as i32 / 2;
        canvas.draw_text(x_title, (centre_x, bottom + 8), HPos::Center);
        canvas.draw_vertical_text(y_title, (10, (TOP_MARGIN + bottom) / 2), HPos::Center);
    })
}
