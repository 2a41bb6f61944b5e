//! Times training and single predictions without HTTP. The scripts in `tests/benchmarks` compare it
//! with the reference implementations: `in_process TASK_DIRECTORY TRAINING_SETTINGS_JSON`.

mod task;

use std::time::Instant;

use phylocast_core::Progress;
use phylocast_core::model::{BATCH_SIZE, Sample};
use phylocast_core::training::TrainingPlan;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let Some(task::BenchmarkInput { dataset, arguments }) = task::load_from_arguments()? else {
        return Ok(());
    };
    let settings = serde_json::from_str(&arguments.concat())?;

    let start = Instant::now();
    let training_result = TrainingPlan::new(&dataset, &settings)?.run(&Progress::default())?;
    let fit_seconds = start.elapsed().as_secs_f64();

    let build_sample =
        |i| Sample::from_table(&dataset.table, None, i % dataset.table.sample_ids.len());
    let build_batch =
        |i: usize| (i * BATCH_SIZE..(i + 1) * BATCH_SIZE).map(build_sample).collect::<Vec<_>>();
    let batch_seconds = task::measure_median_seconds(30, build_batch, |samples| {
        training_result.model.predict_batch(samples)
    });
    let results = serde_json::json!({
        "fit_seconds": fit_seconds,
        "predict_seconds": task::measure_median_seconds(2000, build_sample, |sample| training_result.model.predict(sample)),
        "n_features": training_result.description.n_features,
        "batch_seconds": batch_seconds / BATCH_SIZE as f64,
    });
    println!("{results}");
    Ok(())
}
