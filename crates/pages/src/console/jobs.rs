//! Job list and job status pages.

use maud::html;
use phylocast_core::Notice;

use super::{
    Listing, PlotListing, SessionUser, render_layout, render_notices, render_report_links,
    render_text,
};
use crate::html::{render_note, render_warnings};

pub struct JobView {
    pub id: String,
    pub kind: String,
    pub status: String,
    pub is_finished: bool,
    pub stage: String,
    /// From 0 to 1.
    pub completed_fraction: f64,
    pub result_url: Option<String>,
    pub error_detail: Option<String>,
    pub notices: Vec<Notice>,
    pub created_at: String,
}

impl JobView {
    fn get_model_id(&self) -> Option<&str> {
        self.result_url.as_ref()?.strip_prefix("/v1/models/")
    }
}

pub fn render_job_list(user: &SessionUser, listing: &Listing<JobView>) -> String {
    let build_row = |job: &JobView| {
        let link = html! { a href={ "/console/jobs/" (job.id) } { (job.id) } };
        [link, render_text(&job.kind), render_text(&job.status), render_text(&job.created_at)]
    };
    render_layout(
        Some(user),
        "Jobs",
        listing.render_table(["Job", "Kind", "Status", "Submitted"], build_row),
    )
}

/// `plots` lists the plots of the job's report, or is `None` if the job has no report.
pub fn render_job(user: &SessionUser, job: &JobView, plots: Option<&[PlotListing]>) -> String {
    let base_path = format!("/console/jobs/{}", job.id);
    let JobView { stage, completed_fraction, .. } = job;
    let content = html! {
        (render_note(format!("{}, submitted {}", job.id, job.created_at)))
        @if !job.is_finished {
            label { progress value=(completed_fraction) {} (format!("{:.0}%: {stage}", 100.0 * completed_fraction)) }
            form method="post" action={ (base_path) "/cancel" } { p { button { "Cancel" } } }
        }
        (render_warnings(&job.error_detail))
        @if let Some(model) = job.get_model_id() {
            p { a.button href={ "/console/models/" (model) } { "Open the model" } }
        } @else if let Some(plots) = plots {
            (render_report_links(&base_path, plots))
        } @else if let Some(url) = &job.result_url {
            p { "The API gives its result at " code { (url) } "." }
        }
        (render_notices(&job.notices))
    };
    render_layout(Some(user), &format!("The {} job: {}", job.kind, job.status), content)
}
