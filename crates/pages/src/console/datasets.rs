//! Data set pages: the upload form, the summary of the parsed inputs, and the training form.

use itertools::Itertools;
use maud::{Markup, html};
use phylocast_core::dataset::{ColumnSummary, DatasetSummary, NumericSummary};

use super::{Listing, SessionUser, render_file_field, render_layout, render_notices, render_text};
use crate::format::{
    format_method, format_number, format_percent, format_variant, list_method_kinds,
};
use crate::html::{Tile, render_definition_list, render_note, render_table, render_tiles};

const MAX_LEVELS_SHOWN: usize = 8;

pub struct DatasetView {
    pub id: String,
    pub created_at: String,
    pub sample_count: i64,
    pub feature_count: i64,
}

pub fn render_dataset_list(user: &SessionUser, listing: &Listing<DatasetView>) -> String {
    let build_row = |dataset: &DatasetView| {
        let link = html! { a href={ "/console/datasets/" (dataset.id) } { (dataset.id) } };
        [
            link,
            render_text(dataset.sample_count),
            render_text(dataset.feature_count),
            render_text(&dataset.created_at),
        ]
    };
    let content = html! {
        h2 { "Upload" }
        form method="post" action="/console/datasets" enctype="multipart/form-data" {
            .fields {
                (render_file_field("Abundance table", "table", "TSV, CSV, Excel, BIOM, QIIME 2, or profiles"))
                (render_file_field("Metadata", "metadata", "One row a sample, with the outcome"))
                (render_file_field("Tree", "tree", "Optional: Newick, NEXUS or QIIME 2"))
                (render_file_field("Taxonomy", "taxonomy", "Optional: gives features their names"))
            }
            button { "Upload" }
        }
        h2 { "Uploaded" }
        (listing.render_table(["Data set", "Samples", "Features", "Uploaded"], build_row))
    };
    render_layout(Some(user), "Data sets", content)
}

pub fn render_dataset(
    user: &SessionUser,
    id: &str,
    created_at: &str,
    summary: &DatasetSummary,
) -> String {
    let columns = summary.metadata.as_ref().map_or(&[][..], |metadata| &metadata.columns);
    let content = html! {
        (render_note(format!("{id}, uploaded {created_at}")))
        (render_summary(summary))
        (render_table(&["Column", "Type", "Missing", "Values"], columns.iter().map(format_column_row)))
        h2 { "Train a model" }
        @if columns.is_empty() {
            p { "Training needs an outcome. Upload the table again, with its metadata." }
        } @else {
            (render_training_form(id, columns))
        }
    };
    render_layout(Some(user), "Data set", content)
}

fn render_summary(summary: &DatasetSummary) -> Markup {
    let DatasetSummary { n_samples, n_features, table, .. } = summary;
    let NumericSummary { min, median, max } = table.depth;
    let kind = if table.is_counts { "counts" } else { "not counts" };
    let tree = summary.tree.as_ref().map(|tree| {
        let lengths = if tree.has_branch_lengths { "with" } else { "without" };
        format!(
            "{}, {lengths} branch lengths; it covers {} of the features and {} of the reads",
            tree.format,
            tree.n_features_on_tree,
            format_percent(1.0 - tree.off_tree_share)
        )
    });
    let metadata = summary.metadata.as_ref().map(|metadata| {
        let overlap = &metadata.overlap;
        format!(
            "{}, joined on {}; {} samples matched and {} have no row",
            metadata.format,
            overlap.id_column,
            overlap.n_samples_matched,
            overlap.n_samples_without_metadata
        )
    });
    let taxonomy = summary
        .taxonomy
        .as_ref()
        .map(|taxonomy| format!("lineages for {} features", taxonomy.n_features_named));
    let input_descriptions = [
        ("Table", Some(format!("{}, {}; {kind}", table.format, format_variant(table.orientation)))),
        ("Tree", tree),
        ("Metadata", metadata),
        ("Taxonomy", taxonomy),
    ];
    html! {
        (render_tiles([
            Tile::new("Samples", n_samples.to_string(), String::new()),
            Tile::new("Features", n_features.to_string(), String::new()),
            Tile::new("Median total of a sample", format_number(median), format!("{} to {}", format_number(min), format_number(max))),
        ]))
        (render_notices(&summary.notices))
        h2 { "Parsed inputs" }
        (render_definition_list(input_descriptions.map(|(name, value)| (name, value.or(Some("none".into()))))))
    }
}

fn format_column_row(column: &ColumnSummary) -> [String; 4] {
    let values = match &column.spread {
        Some(NumericSummary { min, median, max }) if column.n_levels > MAX_LEVELS_SHOWN => {
            format!("{min} to {max}, median {}", format_number(*median))
        }
        _ => {
            let levels = column.levels.iter().take(MAX_LEVELS_SHOWN);
            let levels = levels.map(|level| format!("{} ({})", level.value, level.count));
            let omitted_count = column.n_levels.saturating_sub(MAX_LEVELS_SHOWN);
            levels
                .chain((omitted_count > 0).then(|| format!("and {omitted_count} more")))
                .join(", ")
        }
    };
    [column.name.clone(), format_variant(column.column_type), column.n_missing.to_string(), values]
}

fn render_training_form(id: &str, columns: &[ColumnSummary]) -> Markup {
    let render_column_options = |placeholder: &str| {
        html! {
            option value="" { (placeholder) }
            @for column in columns { option value=(column.name) { (column.name) } }
        }
    };
    html! {
        form method="post" action={ "/console/datasets/" (id) "/training" } {
            .fields {
                label { "Outcome" select name="outcome" required { (render_column_options("Choose a column")) } }
                label { "Method" select name="method" {
                    @for kind in list_method_kinds() { option value=(kind) { (format_method(&kind)) } }
                } }
                label {
                    "Model name" input name="name" maxlength="100";
                    small { "A name in use gets its next version" }
                }
                label { "Task" select name="task" {
                    option value="" { "Inferred from the outcome" }
                    @for task in ["classification", "regression", "counts"] { option { (task) } }
                } }
                label {
                    "Group by" select name="group_by" { (render_column_options("A detected subject id column, if any")) }
                    small { "Keeps a subject's samples in one fold" }
                }
                label { "Folds" input type="number" name="folds" value="5" min="2" required; }
            }
            details {
                summary { "Covariates" }
                fieldset {
                    legend { "Every prediction must then supply them" }
                    @for column in columns {
                        label { input type="checkbox" name="covariates" value=(column.name); " " (column.name) }
                    }
                }
            }
            button { "Train" }
        }
    }
}
