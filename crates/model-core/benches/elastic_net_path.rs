//! Prints the median time in seconds to fit an elastic net path, including standardisation:
//! `elastic_net_path TASK_DIRECTORY OUTCOME_COLUMN ALPHA LAMBDA...`.

mod task;

use phylocast_core::Progress;
use phylocast_core::engines::linear::{Design, ElasticNet};
use phylocast_core::numeric::sparse::SparseRows;

/// glmnet's default.
const TOLERANCE: f64 = 1e-7;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let Some(task::BenchmarkInput { dataset, arguments }) = task::load_from_arguments()? else {
        return Ok(());
    };
    let target = task::build_target(dataset.get_outcome_column(&arguments[0])?);
    let alpha_and_lambdas: Vec<f64> =
        arguments[1..].iter().map(|x| x.parse()).collect::<Result<_, _>>()?;
    let x = task::build_filtered_matrix(&dataset).mapv(|x| (x / 1e-5).ln_1p() as f32);
    let rows = SparseRows::from_rows(x.ncols(), x.outer_iter().map(|row| (0..).zip(row.to_vec())));

    let fit_path = |(): &()| {
        let design = Design::new(&rows, 0, &target);
        let mut solver = ElasticNet::new(&design, alpha_and_lambdas[0]);
        let fit_at_lambda = |&lambda: &f64| {
            solver.solve_at(lambda, TOLERANCE, &Progress::default()).expect("the path converges");
            solver.to_model()
        };
        alpha_and_lambdas[1..].iter().map(fit_at_lambda).collect::<Vec<_>>()
    };
    println!("{}", task::measure_median_seconds(3, |_| (), fit_path));
    Ok(())
}
