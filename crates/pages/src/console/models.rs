//! Model pages: report links, promotion, and the prediction form.

use itertools::Itertools;
use maud::{Markup, html};
use phylocast_core::training::ModelDescription;

use super::{
    Listing, PlotListing, SessionUser, render_file_field, render_layout, render_report_links,
    render_text,
};
use crate::format;
use crate::html::{render_definition_list, render_note};

pub struct ModelView {
    pub id: String,
    pub name: String,
    pub version: i64,
    pub is_promoted: bool,
    pub is_screener: bool,
    pub created_at: String,
}

pub fn render_model_list(user: &SessionUser, listing: &Listing<ModelView>) -> String {
    let build_row = |model: &ModelView| {
        let link =
            html! { a href={ "/console/models/" (model.id) } { (model.name) "@" (model.version) } };
        let status = if model.is_promoted { "promoted" } else { "" };
        [
            link,
            render_text(if model.is_screener { "screener" } else { "outcome" }),
            render_text(status),
            render_text(&model.created_at),
        ]
    };
    let content = html! {
        (listing.render_table(["Model", "Kind", "Status", "Created"], build_row))
        @if user.can_train { p { "To train one, start from a " a href="/console/datasets" { "data set" } "." } }
    };
    render_layout(Some(user), "Models", content)
}

/// `description` is `None` for a screener. `plots` lists the plots of the model's report.
pub fn render_model(
    user: &SessionUser,
    model: &ModelView,
    description: Option<&ModelDescription>,
    plots: &[PlotListing],
) -> String {
    let ModelView { id, name, version, is_promoted, is_screener, created_at } = model;
    let base_path = format!("/console/models/{id}");
    let content = html! {
        (render_note(format!("{id}, created {created_at}")))
        @if let Some(description) = description { (render_summary(description)) }
        @if user.can_train { (render_report_links(&base_path, plots)) }
        h2 { "Promotion" }
        @if *is_promoted {
            p { "This version is promoted: clients that ask for " code { (name) } " get it." }
        } @else {
            p { "Clients that ask for " code { (name) } " do not get this version." }
            @if user.can_promote {
                form method="post" action={ (base_path) "/promote" } { button { "Promote this version" } }
            }
        }
        @if !is_screener { (render_prediction_form(&base_path, description)) }
    };
    render_layout(Some(user), &format!("{name}@{version}"), content)
}

fn render_summary(model: &ModelDescription) -> Markup {
    render_definition_list([
        ("Outcome", Some(model.outcome.clone())),
        ("Classes", format::format_classes(model)),
        (
            "Threshold",
            model.positive_class.as_ref().zip(model.threshold).map(|(class, threshold)| {
                format!(
                    "{class} is predicted above a probability of {}",
                    format::format_percent(threshold)
                )
            }),
        ),
        ("Method", Some(format::format_method(&model.method.kind()))),
        (
            "Trained on",
            Some(format!("{} samples and {} features", model.n_samples, model.n_features)),
        ),
    ])
}

fn render_prediction_form(base_path: &str, model: Option<&ModelDescription>) -> Markup {
    let covariates = model
        .iter()
        .flat_map(|model| &model.covariates)
        .map(|covariate| &covariate.name)
        .join(", ");
    html! {
        h2 { "Predict" }
        form method="post" action={ (base_path) "/predictions" } enctype="multipart/form-data" {
            .fields {
                (render_file_field("Samples", "table", "Drop a table or a profile here"))
                @if !covariates.is_empty() {
                    (render_file_field("Metadata", "metadata", &format!("With the columns {covariates}")))
                }
            }
            button formaction={ (base_path) "/predictions?explain=true" } { "Predict and explain" }
            button { "Predict only" }
        }
    }
}
