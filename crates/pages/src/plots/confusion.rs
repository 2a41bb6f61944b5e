//! The confusion matrix.

use std::collections::BTreeMap;

use plotters::style::text_anchor::HPos;
use plotters::style::{RGBColor, WHITE};

use super::canvas::{
    FOREGROUND, GRID_COLOUR, TOP_MARGIN, compute_label_width, draw_plot, truncate_to_width,
};
use super::{FULL_WIDTH, HALF_WIDTH, Plot};

pub const MAX_CLASSES: usize = 30;

/// `counts` is keyed by observed class, then by predicted class.
pub fn plot_matrix(counts: &BTreeMap<String, BTreeMap<String, usize>>) -> Option<Plot> {
    let class_count =
        Some(counts.len()).filter(|class_count| (1..=MAX_CLASSES).contains(class_count))? as i32;
    let (width, max_label_width) =
        if class_count <= 3 { (HALF_WIDTH, 130) } else { (FULL_WIDTH, 200) };
    let label_width = compute_label_width(counts.keys().map(String::as_str), max_label_width);
    let left = label_width + 36;
    let cell_width = ((width - left - 8) / class_count).min(130);
    let row_height = (270 / class_count).clamp(24, cell_width.max(24));
    let has_horizontal_labels = class_count <= 3 || label_width < cell_width - 4;
    let bottom = TOP_MARGIN + class_count * row_height;
    let x_title_y = bottom + if has_horizontal_labels { 32 } else { label_width + 22 };

    Some(draw_plot("confusion", "Confusion matrix", (width, x_title_y + 16), |canvas| {
        for ((class, row), i) in counts.iter().zip(0..) {
            let top = TOP_MARGIN + i * row_height;
            let column_centre = left + i * cell_width + cell_width / 2;
            let label = truncate_to_width(class, label_width);
            canvas.draw_text(&label, (left - 8, top + row_height / 2), HPos::Right);
            match has_horizontal_labels {
                true => canvas.draw_text(
                    &truncate_to_width(class, cell_width - 4),
                    (column_centre, bottom + 12),
                    HPos::Center,
                ),
                false => {
                    canvas.draw_vertical_text(&label, (column_centre, bottom + 6), HPos::Right)
                }
            }
            let row_total = row.values().map(|&count| count as f64).sum::<f64>().max(1.0);
            canvas.draw_rectangle(
                (left, top),
                (left + class_count * cell_width + 1, top + row_height + 1),
                GRID_COLOUR,
            );
            for (predicted_class, j) in counts.keys().zip(0..) {
                let count = row.get(predicted_class).copied().unwrap_or(0);
                let x = left + j * cell_width;
                let fraction = count as f64 / row_total;
                canvas.draw_rectangle(
                    (x + 1, top + 1),
                    (x + cell_width, top + row_height),
                    compute_cell_colour(fraction),
                );
                if count > 0 || class_count <= 3 {
                    let centre = (x + cell_width / 2, top + row_height / 2);
                    let text_colour = if fraction > 0.6 { WHITE } else { FOREGROUND };
                    canvas.draw_coloured_text(
                        &count.to_string(),
                        centre,
                        HPos::Center,
                        text_colour,
                    );
                }
            }
        }
        canvas.draw_vertical_text("Observed", (10, (TOP_MARGIN + bottom) / 2), HPos::Center);
        canvas.draw_text(
            "Predicted",
            (left + class_count * cell_width / 2, x_title_y),
            HPos::Center,
        );
    }))
}

fn compute_cell_colour(fraction: f64) -> RGBColor {
    let interpolate = |dark_channel: f64| (255.0 + fraction * (dark_channel - 255.0)) as u8;
    RGBColor(interpolate(0.0), interpolate(75.0), interpolate(135.0))
}
