use std::path::PathBuf;

use phylocast_core::dataset::{Dataset, File, Upload};
use proptest::test_runner::{Config, RngSeed};

/// Resolves `path` in the public test data. Tests that use it are `#[ignore]`d, and run with
/// `--ignored`.
pub fn get_test_data_path(path: &str) -> PathBuf {
    let directory =
        std::env::var_os("PHYLOCAST_TEST_DATA").expect("PHYLOCAST_TEST_DATA is not set");
    PathBuf::from(directory).join(path)
}

pub fn load_task_dataset(name: &str) -> Dataset {
    load_public_dataset(&format!("tasks/{name}"))
}

pub fn load_public_dataset(directory: &str) -> Dataset {
    let read_file = |name: &str| {
        std::fs::read(get_test_data_path(&format!("{directory}/{name}"))).map(File::unnamed)
    };
    let tree = read_file("tree.nwk").ok();
    let metadata = Some(read_file("metadata.tsv").unwrap());
    Dataset::from_upload(Upload {
        tables: vec![read_file("table.tsv.gz").unwrap()],
        tree,
        metadata,
        ..Upload::default()
    })
    .unwrap()
}

/// Uses a fixed seed, so that property tests generate the same cases on every run.
pub fn build_proptest_config(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
