//! Reports. Each is a self-contained HTML page that contains no sample ids.

mod features;
mod fit_details;
mod outcome;
mod parsimony;
mod performance;
mod screener;
mod validation;
pub(crate) mod warnings;

use maud::{Markup, Render, html};
pub use outcome::build_outcome_report;
pub use parsimony::{build_search_report, build_sweep_report};
use phylocast_core::{Error, Result};
pub use screener::build_screener_report;
use serde::de::DeserializeOwned;
pub use validation::{build_comparison_report, build_external_validation_report};

use crate::html::{render_note, render_page};
use crate::{Plot, PlotListing};

/// Identifies the model or job of a report. Supplied by the service.
pub struct ReportHeader {
    /// Such as `crohns@2`.
    pub title: String,
    /// Such as the id and creation date.
    pub subtitle: String,
}

pub struct Document {
    title: String,
    body: Vec<Markup>,
    pub plots: Vec<Plot>,
}

impl Document {
    fn new(ReportHeader { title, subtitle }: ReportHeader, summary: &str) -> Self {
        let heading = html! { h1 { (title) } p { (summary) } (render_note(subtitle)) };
        Self { title, body: vec![heading], plots: Vec::new() }
    }

    pub fn render_html(&self) -> String {
        render_page(&self.title, html! { main { @for part in &self.body { (part) } } })
    }

    pub fn list_plots(&self) -> Vec<PlotListing> {
        let to_listing = |plot: &Plot| PlotListing {
            name: format!("{}.svg", plot.name),
            title: plot.title.clone(),
        };
        self.plots.iter().map(to_listing).collect()
    }

    fn add_markup(&mut self, markup: Markup) {
        self.body.push(markup);
    }

    fn add_section(&mut self, heading: &str) {
        self.add_markup(html! { h2 { (heading) } });
    }

    fn add_plot(&mut self, plot: Plot) {
        self.add_markup(plot.render());
        self.plots.push(plot);
    }
}

/// Parses the stored JSON of a report. `input_name` identifies it in the error.
pub fn parse_json<T: DeserializeOwned>(input_name: &str, json: &[u8]) -> Result<T> {
    serde_json::from_slice(json).map_err(|cause| {
        let cause = cause.to_string();
        Error::malformed(format!(
            "cannot render the report, because the {input_name} cannot be read: {cause:.300}"
        ))
    })
}
