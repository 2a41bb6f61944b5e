//! HTML components shared by all pages.

use maud::{DOCTYPE, Markup, PreEscaped, Render, html};

/// The content of every page's one `<style>`. Pages have no other style, and no script.
pub const STYLE: &str = include_str!("style.css");
const MAX_ROWS: usize = 1000;

pub fn render_page(title: &str, body: Markup) -> String {
    let markup = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) " · phylocast" }
                style { (PreEscaped(STYLE)) }
            }
            body { (body) }
        }
    };
    markup.into_string()
}

/// Renders at most `MAX_ROWS` rows and a count of the rest. Renders nothing if `rows` is empty.
pub fn render_table<C: Render>(
    headings: &[&str],
    rows: impl IntoIterator<Item = impl IntoIterator<Item = C>>,
) -> Markup {
    let mut rows = rows.into_iter().peekable();
    html! {
        @if rows.peek().is_some() {
            .scroll { table {
                thead { tr { @for heading in headings { th { (heading) } } } }
                tbody { @for row in rows.by_ref().take(MAX_ROWS) {
                    tr { @for cell in row { td { (cell) } } }
                } }
            } }
            @if let omitted_count @ 1.. = rows.count() { (render_note(format!("{omitted_count} more rows are not shown."))) }
        }
    }
}

/// Renders `(name, value)` pairs as a `<dl>`, omitting pairs whose value is `None`.
pub fn render_definition_list(
    entries: impl IntoIterator<Item = (impl Render, Option<String>)>,
) -> Markup {
    html! {
        dl { @for (name, value) in entries { @if let Some(value) = value { dt { (name) } dd { (value) } } } }
    }
}

/// A headline figure.
pub struct Tile {
    name: String,
    value: String,
    remark: String,
}

impl Tile {
    pub fn new(name: impl Into<String>, value: String, remark: impl Into<String>) -> Self {
        Self { name: name.into(), value, remark: remark.into() }
    }
}

pub fn render_tiles(tiles: impl IntoIterator<Item = Tile>) -> Markup {
    html! {
        .tiles { @for tile in tiles { div { (tile.name) b { (tile.value) } small { (tile.remark) } } } }
    }
}

/// Renders a warning box, or nothing if there are no warnings.
pub fn render_warnings(warnings: impl IntoIterator<Item = impl Render>) -> Markup {
    let mut warnings = warnings.into_iter().peekable();
    html! {
        @if warnings.peek().is_some() {
            .warning role="note" { ul { @for warning in warnings { li { (warning) } } } }
        }
    }
}

pub fn render_note(text: impl Render) -> Markup {
    html! { p.soft { (text) } }
}
