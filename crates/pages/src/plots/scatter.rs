//! Scatter plots, with one marker per sample.

use itertools::Itertools;
use plotters::style::RGBColor;

use super::axes::{BOTTOM_MARGIN, LEFT_MARGIN};
use super::canvas::{GREY, LINE_HEIGHT, MAX_MARKERS, TOP_MARGIN, draw_plot, get_colour};
use super::curves::{Chart, FRAME_BOTTOM};
use super::{FULL_WIDTH, HALF_WIDTH, Plot};

pub const MAX_POINTS: usize = 1000;
/// Colours from viridis. Greater values are darker, also in greyscale.
const SEQUENTIAL_PALETTE: [RGBColor; 4] = [
    RGBColor(0xb5, 0xc9, 0x1e),
    RGBColor(0x35, 0xb7, 0x79),
    RGBColor(0x31, 0x68, 0x8e),
    RGBColor(0x44, 0x01, 0x54),
];

pub struct GroupedPoint {
    pub coordinates: [f64; 2],
    pub group: usize,
}

impl Chart<'_> {
    /// Plots `points` with the identity line. Both axes must have the same range.
    pub fn plot_agreement(&self, points: &[[f64; 2]]) -> Plot {
        draw_plot(self.name, self.title, (HALF_WIDTH, FRAME_BOTTOM + BOTTOM_MARGIN + 4), |canvas| {
            let frame = canvas.draw_frame(
                (LEFT_MARGIN, TOP_MARGIN),
                (HALF_WIDTH - 16, FRAME_BOTTOM),
                &self.x_axis,
                &self.y_axis,
            );
            canvas.draw_line(
                [frame.to_pixel([f64::MIN; 2]), frame.to_pixel([f64::MAX; 2])],
                GREY,
                1,
            );
            for &point in points.iter().step_by(points.len().div_ceil(MAX_POINTS).max(1)) {
                canvas.draw_marker(frame.to_pixel(point), 0, get_colour(0));
            }
        })
    }

    /// `is_ordered` selects the sequential palette, which supports up to four groups. With more
    /// than `MAX_MARKERS` groups, all points get the same marker and there is no legend.
    pub fn plot_groups(
        &self,
        points: &[GroupedPoint],
        groups: &[String],
        is_ordered: bool,
    ) -> Plot {
        let get_group_colour = |group: usize| {
            if is_ordered { SEQUENTIAL_PALETTE[group % 4] } else { get_colour(group) }
        };
        let groups = if groups.len() > MAX_MARKERS { &[] } else { groups };
        let legend =
            groups.iter().zip(0..).map(|(name, i)| (&**name, get_group_colour(i))).collect_vec();
        let right = FULL_WIDTH - 280;
        let bottom = TOP_MARGIN + (LINE_HEIGHT * legend.len() as i32).max(380);
        draw_plot(self.name, self.title, (FULL_WIDTH, bottom + BOTTOM_MARGIN + 4), |canvas| {
            let frame = canvas.draw_frame(
                (LEFT_MARGIN, TOP_MARGIN),
                (right, bottom),
                &self.x_axis,
                &self.y_axis,
            );
            for &GroupedPoint { coordinates, group } in points.iter().take(MAX_POINTS) {
                let group = if groups.is_empty() { 0 } else { group };
                canvas.draw_marker(frame.to_pixel(coordinates), group, get_group_colour(group));
            }
            canvas.draw_legend(&legend, (right + 20, TOP_MARGIN + 8), FULL_WIDTH - right - 24);
        })
    }
}
