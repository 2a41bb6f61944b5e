//! Axes, and the mapping from values to pixels.

use std::ops::Range;

use plotters::coord::CoordTranslate;
use plotters::coord::types::RangedCoordf64;
use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::canvas::{
    Canvas, FOREGROUND, GREY, GRID_COLOUR, Pixel, create_font, truncate_to_width, unwrap_drawing,
};

/// Magnitudes outside this range are divided by a power of ten, so that tick labels stay short.
const UNSCALED_MAGNITUDES: Range<f64> = 1e-3..1e6;
/// The minimum axis span, relative to the values' magnitude. With a smaller span, plotters' tick
/// search is very slow.
const MIN_RELATIVE_SPAN: f64 = 1e-6;
/// Pixels reserved for tick labels and the axis title, left of the frame and below it.
pub const LEFT_MARGIN: i32 = 64;
pub const BOTTOM_MARGIN: i32 = 44;

#[derive(Clone)]
pub struct Axis {
    title: String,
    /// In multiples of `scale_factor`.
    range: Range<f64>,
    scale_factor: f64,
    tick_count: usize,
}

impl Axis {
    /// An axis that covers all finite `values`, with a margin at each end except a lower end of 0.
    pub fn from_values(title: impl Into<String>, values: impl IntoIterator<Item = f64>) -> Self {
        let values = values.into_iter().filter(|x| x.is_finite()).map(|x| (x, x));
        let (low, high) = values
            .reduce(|(low, high), (other_low, other_high)| {
                (low.min(other_low), high.max(other_high))
            })
            .unwrap_or((0.0, 1.0));
        let mut title = title.into();
        let mut scale_factor = 1.0;
        let magnitude = low.abs().max(high.abs());
        if magnitude > 1e-300 && !UNSCALED_MAGNITUDES.contains(&magnitude) {
            let exponent = magnitude.log10().floor() as i32;
            (title, scale_factor) = (format!("{title} (× 1e{exponent})"), 10f64.powi(exponent));
        }
        let low = low / scale_factor;
        let high = high / scale_factor;
        let span = if high > low { high - low } else { 1.0 };
        let margin = (0.04 * span).max(MIN_RELATIVE_SPAN * low.abs().max(1.0));
        let start = if low == 0.0 { 0.0 } else { low - margin };
        Self { title, scale_factor, range: start..high + margin, tick_count: 8 }
    }

    /// An axis from 0 to 1.
    pub fn new_unit_interval(title: &str) -> Self {
        Self { title: title.into(), range: -0.02..1.02, scale_factor: 1.0, tick_count: 6 }
    }

    /// Limits the tick count so that all ticks are integers.
    pub fn with_integer_ticks(self) -> Self {
        let integer_count = self.range.end.floor() - self.range.start.ceil() + 1.0;
        Self { tick_count: (integer_count as usize).clamp(1, 12), ..self }
    }

    pub fn with_tick_count(self, tick_count: usize) -> Self {
        Self { tick_count, ..self }
    }

    /// An axis without ticks or title, for a direction in which rows are positioned in pixels.
    pub fn new_hidden() -> Self {
        Self::new_unit_interval("").with_tick_count(0)
    }
}

pub struct Frame {
    coordinates: Cartesian2d<RangedCoordf64, RangedCoordf64>,
    scale_factors: [f64; 2],
}

impl Frame {
    /// Maps a data point to pixel coordinates, clamping each value to its axis range.
    pub fn to_pixel(&self, [x, y]: [f64; 2]) -> Pixel {
        let clamp_to_range = |value: f64, Range { start, end }| value.max(start).min(end);
        let x_range = self.coordinates.get_x_range();
        let y_range = self.coordinates.get_y_range();
        self.coordinates.translate(&(
            clamp_to_range(x / self.scale_factors[0], x_range),
            clamp_to_range(y / self.scale_factors[1], y_range),
        ))
    }

    pub fn to_pixel_x(&self, x: f64) -> i32 {
        self.to_pixel([x, 0.0]).0
    }
}

impl Canvas<'_> {
    /// The two corners bound the plotting area. Tick labels and titles are drawn outside it.
    pub fn draw_frame(
        &self,
        (left, top): Pixel,
        (right, bottom): Pixel,
        x_axis: &Axis,
        y_axis: &Axis,
    ) -> Frame {
        let y_label_width = if y_axis.tick_count == 0 { 0 } else { 30 };
        let size = (right - left + y_label_width, bottom - top + BOTTOM_MARGIN);
        let area = self.area.clone().shrink((left - y_label_width, top), size);
        let mut chart = ChartBuilder::on(&area)
            .x_label_area_size(BOTTOM_MARGIN)
            .y_label_area_size(y_label_width)
            .build_cartesian_2d(x_axis.range.clone(), y_axis.range.clone())
            .expect("both axis ranges are valid");
        let mut mesh = chart.configure_mesh();
        mesh.x_labels(x_axis.tick_count).y_labels(y_axis.tick_count).max_light_lines(0);
        mesh.x_label_formatter(&format_tick)
            .y_label_formatter(&format_tick)
            .set_all_tick_mark_size(4);
        unwrap_drawing(
            mesh.label_style(create_font(11.0).color(&FOREGROUND))
                .axis_style(GREY)
                .bold_line_style(GRID_COLOUR)
                .draw(),
        );

        if !x_axis.title.is_empty() {
            let centre = ((left + right) / 2, bottom + BOTTOM_MARGIN - 12);
            self.draw_text(
                &truncate_to_width(&x_axis.title, right - left + 40),
                centre,
                HPos::Center,
            );
        }
        if !y_axis.title.is_empty() {
            let centre = (left - LEFT_MARGIN + 10, (top + bottom) / 2);
            self.draw_vertical_text(
                &truncate_to_width(&y_axis.title, bottom - top),
                centre,
                HPos::Center,
            );
        }
        Frame {
            coordinates: chart.as_coord_spec().clone(),
            scale_factors: [x_axis.scale_factor, y_axis.scale_factor],
        }
    }
}

fn format_tick(value: &f64) -> String {
    ((value * 1e9).round() / 1e9 + 0.0).to_string().replace('-', "−")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::plots::canvas::draw_plot;

    #[test]
    fn axis_spans_values_of_any_magnitude() {
        for magnitude in [1e-90, 1e-9, 1.0, 1e13, 1e100] {
            let axis = Axis::from_values("Load", [magnitude, 9.0 * magnitude]);
            assert_eq!(axis.title == "Load", magnitude == 1.0);
            draw_plot("name", "title", (400, 400), |canvas| {
                let frame = canvas.draw_frame((100, 0), (300, 200), &axis, &axis);
                let [low, middle, high] = [1.0, 5.0, 9.0].map(|x| frame.to_pixel_x(x * magnitude));
                assert!(low < 115 && (195..205).contains(&middle) && high > 285, "{magnitude}");
            });
        }
    }
}
