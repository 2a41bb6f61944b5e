//! SVG plots. Each is self-contained, with its own title, axes and legend.

mod axes;
pub mod bars;
pub mod canvas;
pub mod changes;
pub mod confusion;
pub mod curves;
mod dendrogram;
pub mod phylogeny;
pub mod scatter;

pub use axes::Axis;
use maud::{Markup, PreEscaped, Render, html};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// Plot widths in pixels. Two half-width plots, or one full-width plot, span the page.
const HALF_WIDTH: i32 = 448;
const FULL_WIDTH: i32 = 904;

pub struct Plot {
    /// Unique within the report, and valid as a file name.
    pub name: &'static str,
    pub title: String,
    pub svg: String,
    caption: String,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct PlotListing {
    /// The last segment of the plot's path, such as `roc.svg`.
    pub name: String,
    pub title: String,
}

impl Plot {
    pub(crate) fn with_caption(self, caption: impl Into<String>) -> Self {
        Self { caption: caption.into(), ..self }
    }
}

impl Render for Plot {
    fn render(&self) -> Markup {
        html! {
            figure data-plot=(self.name) {
                div role="img" aria-label=(self.title) { (PreEscaped(&self.svg)) }
                @if !self.caption.is_empty() { figcaption { (self.caption) } }
            }
        }
    }
}
