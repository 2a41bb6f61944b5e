//! Console pages. They render the core's types, and view structs that the service fills from its
//! own records. Ids and timestamps in a view are already formatted for display.

mod datasets;
mod jobs;
mod models;
mod predictions;

pub use datasets::{DatasetView, render_dataset, render_dataset_list};
pub use jobs::{JobView, render_job, render_job_list};
use maud::{Markup, html};
pub use models::{ModelView, render_model, render_model_list};
use phylocast_core::Notice;
pub use predictions::render_predictions;

use crate::PlotListing;
use crate::html::{render_note, render_page, render_table, render_warnings};

/// The signed-in user. The API enforces roles; these flags only hide controls for requests that it
/// would reject.
pub struct SessionUser {
    pub key_name: String,
    pub can_train: bool,
    pub can_promote: bool,
}

/// One page of a paginated list.
pub struct Listing<T> {
    pub items: Vec<T>,
    /// The `after` parameter of the next page; `None` on the last page.
    pub next_cursor: Option<String>,
}

/// `error_message` is the reason why the previous API key was rejected.
pub fn render_sign_in(error_message: Option<&str>) -> String {
    let content = html! {
        (render_warnings(error_message))
        form method="post" action="/console/sign-in" {
            .fields { label { "API key" input type="password" name="key" required autofocus; } }
            button { "Sign in" }
        }
    };
    render_layout(None, "Sign in", content)
}

pub fn render_error(title: &str, detail: &str) -> String {
    let content = html! {
        (render_warnings([detail]))
        p { "Go back to change the request, or " a href="/console" { "start again" } "." }
    };
    render_layout(None, title, content)
}

fn render_layout(user: Option<&SessionUser>, title: &str, content: Markup) -> String {
    let body = html! {
        header { nav {
            b { "phylocast" }
            @if let Some(user) = user {
                a href="/console/models" { "Models" }
                @if user.can_train {
                    a href="/console/datasets" { "Data sets" }
                    a href="/console/jobs" { "Jobs" }
                }
                form method="post" action="/console/sign-out" { (user.key_name) button { "Sign out" } }
            }
        } }
        main { h1 { (title) } (content) }
    };
    render_page(title, body)
}

impl<T> Listing<T> {
    fn render_table<const N: usize>(
        &self,
        headings: [&str; N],
        build_row: impl Fn(&T) -> [Markup; N],
    ) -> Markup {
        html! {
            @if self.items.is_empty() { (render_note("There are none yet.")) }
            (render_table(&headings, self.items.iter().map(build_row)))
            @if let Some(next) = &self.next_cursor { a href={ "?after=" (next) } { "Older" } }
        }
    }
}

/// `base_path` is the URL path of a model's or a job's page.
fn render_report_links(base_path: &str, plots: &[PlotListing]) -> Markup {
    html! {
        p { a.button href={ (base_path) "/report.html" } { "Open the report" } }
        @if !plots.is_empty() {
            details {
                summary { "Its plots, as SVG" }
                ul { @for plot in plots { li { a href={ (base_path) "/plots/" (plot.name) } { (plot.title) } } } }
            }
        }
    }
}

fn render_file_field(label: &str, name: &str, hint: &str) -> Markup {
    let is_table = name == "table";
    html! {
        label { (label) input type="file" name=(name) required[is_table] multiple[is_table]; small { (hint) } }
    }
}

fn render_notices(notices: &[Notice]) -> Markup {
    render_warnings(notices.iter().map(|notice| &notice.message))
}

fn render_text(text: impl std::fmt::Display) -> Markup {
    html! { (text.to_string()) }
}
