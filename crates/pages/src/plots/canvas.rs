//! Drawing primitives in pixel coordinates, and a colour-blind-safe palette.

use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::Plot;

pub type Pixel = (i32, i32);

pub const FOREGROUND: RGBColor = RGBColor(0x1c, 0x25, 0x30);
pub const GREY: RGBColor = RGBColor(0x8a, 0x94, 0x9e);
pub const GRID_COLOUR: RGBColor = RGBColor(0xe6, 0xea, 0xee);
/// The Okabe–Ito palette without its yellow, which has low contrast on white.
pub const PALETTE: [RGBColor; 7] = [
    RGBColor(0x00, 0x72, 0xb2),
    RGBColor(0xd5, 0x5e, 0x00),
    RGBColor(0x00, 0x9e, 0x73),
    RGBColor(0xcc, 0x79, 0xa7),
    RGBColor(0x56, 0xb4, 0xe9),
    RGBColor(0xe6, 0x9f, 0x00),
    RGBColor(0x22, 0x22, 0x22),
];
/// The y coordinate at which a plot's content starts, below the title.
pub const TOP_MARGIN: i32 = 36;
pub const LINE_HEIGHT: i32 = 18;
const SHAPE_COUNT: usize = 4;
/// The number of distinct combinations of marker shape and colour.
pub const MAX_MARKERS: usize = SHAPE_COUNT * PALETTE.len();

pub struct Canvas<'a> {
    pub(super) area: DrawingArea<SVGBackend<'a>, Shift>,
}

pub fn get_colour(index: usize) -> RGBColor {
    PALETTE[index % PALETTE.len()]
}

pub fn draw_plot(
    name: &'static str,
    title: &str,
    size: Pixel,
    draw_content: impl FnOnce(&Canvas),
) -> Plot {
    let (width, height) = size;
    let mut svg = String::new();
    {
        let backend = SVGBackend::with_string(&mut svg, (width as u32, height as u32));
        let canvas = Canvas { area: backend.into_drawing_area() };
        canvas.draw_rectangle((0, 0), size, WHITE);
        let style = create_font(14.0).style(FontStyle::Bold).color(&FOREGROUND);
        canvas.draw_styled_text(
            &truncate_to_width(title, width * 3 / 4),
            (2, 14),
            style,
            HPos::Left,
        );
        draw_content(&canvas);
        unwrap_drawing(canvas.area.present());
    }
    Plot { name, title: title.into(), svg, caption: String::new() }
}

pub(super) fn unwrap_drawing<E: std::fmt::Debug>(result: Result<(), E>) {
    result.expect("drawing into a string cannot fail");
}

/// plotters divides font sizes by 1.24 in its SVG output, so `pixel_size` is multiplied by 1.24.
pub(super) fn create_font(pixel_size: f64) -> FontDesc<'static> {
    FontDesc::new(FontFamily::Name("Arial, sans-serif"), pixel_size * 1.24, FontStyle::Normal)
}

impl Canvas<'_> {
    pub fn draw_line(&self, points: impl Into<Vec<Pixel>>, colour: RGBColor, width: u32) {
        unwrap_drawing(self.area.draw(&PathElement::new(points, colour.stroke_width(width))));
    }

    pub fn draw_rectangle(&self, from: Pixel, to: Pixel, colour: RGBColor) {
        unwrap_drawing(self.area.draw(&Rectangle::new([from, to], colour.filled())));
    }

    pub fn draw_ring(&self, centre: Pixel) {
        unwrap_drawing(self.area.draw(&Circle::new(centre, 3, FOREGROUND.mix(0.7))));
    }

    /// Markers also differ in shape, so that series can be distinguished without colour.
    pub fn draw_marker(&self, (x, y): Pixel, shape_index: usize, colour: RGBColor) {
        let style = colour.mix(0.8).filled();
        let vertices = match shape_index % SHAPE_COUNT {
            0 => return unwrap_drawing(self.area.draw(&Circle::new((x, y), 4, style))),
            1 => vec![(x, y - 5), (x + 5, y + 4), (x - 5, y + 4)],
            2 => vec![(x - 3, y - 3), (x + 4, y - 3), (x + 4, y + 4), (x - 3, y + 4)],
            _ => vec![(x, y - 5), (x + 5, y), (x, y + 5), (x - 5, y)],
        };
        unwrap_drawing(self.area.draw(&Polygon::new(vertices, style)));
    }

    pub fn draw_text(&self, text: &str, position: Pixel, anchor: HPos) {
        self.draw_coloured_text(text, position, anchor, FOREGROUND);
    }

    pub fn draw_coloured_text(&self, text: &str, position: Pixel, anchor: HPos, colour: RGBColor) {
        self.draw_styled_text(text, position, create_font(12.0).color(&colour), anchor);
    }

    /// Draws text rotated to read from bottom to top.
    pub fn draw_vertical_text(&self, text: &str, position: Pixel, anchor: HPos) {
        self.draw_styled_text(
            text,
            position,
            create_font(12.0).transform(FontTransform::Rotate270).color(&FOREGROUND),
            anchor,
        );
    }

    /// Replaces characters that XML forbids with spaces: plotters escapes markup, but not these.
    fn draw_styled_text(&self, text: &str, position: Pixel, style: TextStyle, anchor: HPos) {
        let is_forbidden = |c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}');
        let style = style.pos(Pos::new(anchor, VPos::Center));
        unwrap_drawing(self.area.draw_text(&text.replace(is_forbidden, " "), &style, position));
    }

    /// Draws `entries` downward from `(x, y)`. An entry's index selects its marker shape.
    pub fn draw_legend(&self, entries: &[(&str, RGBColor)], (x, y): Pixel, width: i32) {
        for (index, &(label, colour)) in entries.iter().enumerate() {
            let y = y + LINE_HEIGHT * index as i32;
            self.draw_marker((x + 5, y), index, colour);
            self.draw_text(&truncate_to_width(label, width - 16), (x + 16, y), HPos::Left);
        }
    }
}

/// Slightly overestimates the width of `character` in 12-pixel Arial. The client's font cannot be
/// measured.
fn estimate_char_width(character: char) -> i32 {
    match character {
        ' ' | '.' | ',' | 'i' | 'l' | 'j' | 't' | 'f' | 'r' | '(' | ')' => 4,
        'm' | 'w' | 'M' | 'W' | '%' | '@' | '\u{1100}'.. => 12,
        _ if character.is_uppercase() => 9,
        _ => 7,
    }
}

pub fn estimate_text_width(text: &str) -> i32 {
    text.chars().take(1000).map(estimate_char_width).sum()
}

/// The width of the widest of `labels`, capped at `max_width`.
pub fn compute_label_width<'a>(labels: impl IntoIterator<Item = &'a str>, max_width: i32) -> i32 {
    labels.into_iter().map(estimate_text_width).max().unwrap_or(0).min(max_width)
}

/// Replaces the middle of `text` with an ellipsis if it exceeds `width`. Both ends are kept because
/// ids and lineages differ there.
pub fn truncate_to_width(text: &str, width: i32) -> String {
    if estimate_text_width(text) <= width {
        return text.into();
    }
    let count_fitting_bytes = |characters: &mut dyn Iterator<Item = char>| -> usize {
        let mut remaining_width = (width - estimate_char_width('…')) / 2;
        let consume_width = |character: &char| {
            remaining_width -= estimate_char_width(*character);
            remaining_width >= 0
        };
        characters.take_while(consume_width).map(char::len_utf8).sum()
    };
    let prefix_len = count_fitting_bytes(&mut text.chars());
    let suffix_len = count_fitting_bytes(&mut text.chars().rev());
    format!("{}…{}", &text[..prefix_len], &text[text.len() - suffix_len..])
}
