//! `serve --demo`: trains a model on a simulated cohort and prints ready-to-run curl commands.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Context;
use phylocast_core::dataset::Dataset;
use phylocast_core::numeric::random::Seed;
use phylocast_core::simulate::{Community, export_files};
use serde_json::json;

use crate::access::{Caller, Project};
use crate::api::App;
use crate::jobs::{JobRequest, JobSubmission, TrainingJobRequest};
use crate::store::create_private_directory;

pub async fn run_demo(app: App, data_dir: PathBuf, url: String, key: String) {
    println!("Training a model on a simulated cohort...");
    match train_demo_model(&app, &data_dir, &url, &key).await {
        Ok(instructions) => println!("{instructions}"),
        Err(cause) => tracing::error!("the demo failed: {cause:#}"),
    }
}

async fn train_demo_model(
    app: &App,
    data_dir: &Path,
    url: &str,
    key: &str,
) -> anyhow::Result<String> {
    let directory = std::path::absolute(data_dir.join("demo"))?;
    let output_directory = directory.clone();
    let cohort = tokio::task::spawn_blocking(move || write_cohort(&output_directory)).await??;
    let caller = Caller::for_startup();
    let dataset_id = app.store.insert_dataset(&caller, cohort).await?;
    let settings = serde_json::from_value(json!({"outcome": "diagnosis"}))?;
    let request = JobRequest::Training(TrainingJobRequest { name: "demo".into(), settings }.into());
    let submission = JobSubmission { input_id: dataset_id, request, webhook_url: None };
    let job_id = app.jobs.submit_job(&caller, submission, &app.job_limits).await?.id;
    let job = app.jobs.wait_for_job(Project::DEFAULT, job_id, Duration::from_secs(86_400)).await?;
    let model_id =
        job.model_id.with_context(|| format!("the training job has status {:?}", job.status))?;

    let curl = format!("curl -sS -H 'Authorization: Bearer {key}'");
    let format_form_part = |name: &str, file: &str| {
        // curl reads `,` and `;` in a path as separators unless the path is in double quotes.
        let path = directory.join(file).to_string_lossy().replace('\\', r"\\").replace('"', "\\\"");
        format!("-F '{name}=@\"{}\"'", path.replace('\'', r"'\''"))
    };
    let parts = [
        format_form_part("table", "table.tsv"),
        format_form_part("tree", "tree.nwk"),
        format_form_part("metadata", "metadata.tsv"),
    ];
    let training = json!({"dataset_id": dataset_id, "name": "marker", "outcome": "marker"});
    Ok(format!(
        "\n# Predict for three new samples\n\
         {curl} {} {url}/v1/models/{model_id}/predictions\n\n\
         # Read the cross-validation report\n\
         {curl} {url}/v1/models/{model_id}/report\n\n\
         # Upload a data set\n\
         {curl} {} {url}/v1/datasets\n\n\
         # Train a regression model, and list the jobs\n\
         {curl} -H 'Content-Type: application/json' -d '{training}' {url}/v1/training-jobs\n\
         {curl} {url}/v1/jobs\n\n\
         The console is at {url}/console, and accepts the key above. The API is described at {url}/docs.\n\
         Ctrl-C stops the service.",
        format_form_part("table", "new-samples.tsv"),
        parts.join(" "),
    ))
}

fn write_cohort(directory: &Path) -> anyhow::Result<Dataset> {
    create_private_directory(directory)?;
    let community = Community::generate_random(300, Seed(1));
    let cohort = community.simulate_cohort(200, Seed(2))?;
    for (_, name, content) in export_files(&cohort)? {
        std::fs::write(directory.join(name), content)?;
    }
    let [(_, _, new_samples), ..] = export_files(&community.simulate_cohort(3, Seed(3))?)?;
    std::fs::write(directory.join("new-samples.tsv"), new_samples)?;
    Ok(cohort)
}
