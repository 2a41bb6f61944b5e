//! Shared code of the benchmarks.

use std::error::Error;
use std::path::Path;

use itertools::Itertools;
use ndarray::{Array2, Axis};
use phylocast_core::data::metadata::Column;
use phylocast_core::data::target::Target;
use phylocast_core::dataset::{Dataset, File, Upload};
use phylocast_core::numeric::statistics::compute_upper_median;

pub struct BenchmarkInput {
    pub dataset: Dataset,
    /// The command-line arguments after the task directory.
    #[allow(dead_code, reason = "the forest benchmark takes no further arguments")]
    pub arguments: Vec<String>,
}

/// Loads the data set in the directory named by the first argument. Returns `None` if there are no
/// arguments, as under a plain `cargo bench`.
pub fn load_from_arguments() -> Result<Option<BenchmarkInput>, Box<dyn Error>> {
    let mut arguments = std::env::args().skip(1).filter(|argument| argument != "--bench");
    let Some(directory) = arguments.next() else {
        eprintln!("missing argument TASK_DIRECTORY; see docs/benchmarks.md");
        return Ok(None);
    };
    let read_file = |name: &str| std::fs::read(Path::new(&directory).join(name)).map(File::unnamed);
    let dataset = Dataset::from_upload(Upload {
        tables: vec![read_file("table.tsv.gz")?],
        tree: Some(read_file("tree.nwk")?),
        metadata: Some(read_file("metadata.tsv")?),
        ..Upload::default()
    })?;
    Ok(Some(BenchmarkInput { dataset, arguments: arguments.collect() }))
}

/// Returns the median duration of `operation` over `repeat_count` inputs, excluding `build_input`.
#[allow(dead_code, reason = "the simulation times nothing")]
pub fn measure_median_seconds<I, O>(
    repeat_count: usize,
    build_input: impl Fn(usize) -> I,
    operation: impl Fn(&I) -> O,
) -> f64 {
    let measure_seconds = |index| {
        let input = build_input(index);
        let start = std::time::Instant::now();
        std::hint::black_box(operation(&input));
        start.elapsed().as_secs_f64()
    };
    compute_upper_median((0..repeat_count).map(measure_seconds))
        .expect("`repeat_count` is positive")
}

/// Returns the relative abundances of the features whose mean exceeds 1e-5, one row per sample.
#[allow(dead_code, reason = "only the engines' benchmarks prepare their own rows")]
pub fn build_filtered_matrix(dataset: &Dataset) -> Array2<f64> {
    let counts = &dataset.table.abundances;
    let normalize_rows = |x: Array2<f64>| &x / &x.sum_axis(Axis(1)).insert_axis(Axis(1));
    let mut x = Array2::zeros((counts.row_count(), counts.column_count()));
    for (i, row) in counts.rows().enumerate() {
        row.entries().for_each(|(j, count)| x[[i, j as usize]] = count);
    }
    let x = normalize_rows(x);
    let retained_columns =
        x.columns().into_iter().positions(|column| column.mean() > Some(1e-5)).collect_vec();
    normalize_rows(x.select(Axis(1), &retained_columns))
}

/// Returns a regression target if `column` is numeric with more than two distinct values, otherwise
/// a classification target.
#[allow(dead_code, reason = "only the engines' benchmarks prepare their own rows")]
pub fn build_target(column: &Column) -> Target {
    let classes = column.cells.iter().sorted().dedup().collect_vec();
    let encode_label = |cell| classes.partition_point(|&class| class < cell);
    match &column.numbers {
        Some(numbers) if classes.len() > 2 => {
            Target::Values(numbers.iter().flatten().copied().collect())
        }
        _ => Target::Classes {
            labels: column.cells.iter().map(encode_label).collect(),
            class_count: classes.len(),
        },
    }
}
