//! Times a 1,000-tree forest on preprocessed rows, the same workload as the reference
//! implementations: `forest_alone TASK_DIRECTORY`.

mod task;

use itertools::Itertools;
use phylocast_core::Progress;
use phylocast_core::engines::forest::{
    CandidateFeatures, ForestPlan, ForestSettings, RankedFeatures,
};
use phylocast_core::numeric::random::Seed;
use serde_json::json;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let Some(task::BenchmarkInput { dataset, .. }) = task::load_from_arguments()? else {
        return Ok(());
    };
    let x = task::build_filtered_matrix(&dataset);
    let target = &task::build_target(dataset.get_outcome_column("outcome")?);
    let grow_forest = |_: &()| {
        let features = &RankedFeatures::from_dense(x.view())?;
        let candidates = &CandidateFeatures::uniform(features, 0..x.ncols());
        let settings = ForestSettings::new(1000, x.ncols().div_ceil(10), Seed(1));
        ForestPlan { features, target, candidates, settings }.grow_forest(&Progress::default())
    };
    let forest = grow_forest(&())?.forest;
    let grow_seconds = task::measure_median_seconds(3, |_| (), grow_forest);

    let get_row = |i: usize| x.row(i % x.nrows()).iter().map(|&value| value as f32).collect_vec();
    let explain = |rows: &Vec<Vec<f32>>| {
        forest.add_shap_values(rows, 0, 1.0, &mut vec![vec![0.0; x.ncols()]; rows.len()])
    };
    let build_rows = |_| (0..x.nrows()).map(get_row).collect_vec();
    let batch_seconds =
        task::measure_median_seconds(9, build_rows, |rows| forest.predict_batch(rows));
    let results = json!({
        "batch_seconds": batch_seconds / x.nrows() as f64,
        "predict_seconds": task::measure_median_seconds(2000, get_row, |row| forest.predict(row)),
        "explain_seconds": task::measure_median_seconds(20, |i| vec![get_row(i)], explain),
        "explain_ten_seconds": task::measure_median_seconds(5, |_| (0..10).map(get_row).collect(), explain),
        "grow_seconds": grow_seconds,
        "n_splits": json!(forest)["splits"].as_array().map(Vec::len),
    });
    println!("{results}");
    Ok(())
}
