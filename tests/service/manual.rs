//! Runs the shell examples in `docs/` verbatim.

use std::fs;
use std::path::Path;
use std::process::Command;

use phylocast_core::simulate::export_files;
use serde_json::Value;

use crate::characters;
use crate::support::{ADMIN_KEY, TestService, simulate_cohort};

const DOCS_DIRECTORY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs");

/// Concatenates the `sh` code blocks of `page` that call the service.
fn extract_examples(page: &Path) -> String {
    let text = fs::read_to_string(page).unwrap();
    let blocks = text.split("```").skip(1).step_by(2).filter_map(|block| block.strip_prefix("sh"));
    blocks.filter(|block| block.contains("api ") || block.contains("curl ")).collect()
}

/// Writes the input files that the examples name. Formats are detected from content, so one table
/// is reused under several names.
fn write_inputs(directory: &Path) {
    let dataset = simulate_cohort(40, 1);
    let [table, tree, metadata] =
        export_files(&dataset).unwrap().map(|file| String::from_utf8(file.2).unwrap());
    let append_columns = |(row, line): (usize, &str)| match row {
        0 => format!("{line}\tsubject\tsite\n"),
        _ if line.starts_with('#') => String::new(),
        _ => format!("{line}\tP{}\tward {}\n", row / 2, row % 3),
    };
    let metadata: String = metadata.lines().enumerate().map(append_columns).collect();
    let format_lineage = |id: &String| format!("{id}\tk__Bacteria; g__{id}\n");
    let taxonomy: String = dataset.table.feature_ids.iter().map(format_lineage).collect();
    let simulate_table = |sample_count| {
        String::from_utf8(export_files(&simulate_cohort(sample_count, 2)).unwrap()[0].2.clone())
            .unwrap()
    };
    for (names, content) in [
        ("feature-table.biom table.qza", table),
        ("tree.nwk rooted-tree.qza greengenes.nwk.gz", tree),
        ("metadata.tsv metadata.xlsx", metadata),
        ("taxonomy.tsv", taxonomy),
        ("new-samples.tsv", simulate_table(2)),
        ("profile.txt", simulate_table(1)),
        ("scripts.nex", String::from_utf8(characters::simulate_matrix(8, 1).2).unwrap()),
    ] {
        names.split(' ').for_each(|name| fs::write(directory.join(name), &content).unwrap());
    }
}

#[test]
#[ignore = "requires bash, curl and jq"]
fn every_documented_example_succeeds() {
    let service = TestService::start();
    let directory = service.database.directory.path();
    let tutorial = Path::new(DOCS_DIRECTORY).join("tutorial.md");
    write_inputs(directory);
    let pages = fs::read_dir(DOCS_DIRECTORY).unwrap().map(|entry| entry.unwrap().path());
    let mut pages: Vec<_> =
        pages.filter(|page| page.extension().is_some_and(|extension| extension == "md")).collect();
    // Run the tutorial first: the other pages use its variables and resources.
    pages.sort_by_key(|page| (*page != tutorial, page.clone()));
    let script: String = pages.iter().map(|page| extract_examples(page)).collect();

    let output = Command::new("bash")
        .args(["-euo", "pipefail", "-c", &script])
        .current_dir(directory)
        .envs([("KEY", ADMIN_KEY), ("URL", &service.url), ("no_proxy", "*")])
        .output()
        .unwrap();
    let stdout = String::from_utf8_lossy(&output.stdout);
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{stdout}{stderr}");
    let responses: Vec<Value> =
        serde_json::Deserializer::from_str(&stdout).into_iter().map(Result::unwrap).collect();
    assert!(!responses.contains(&Value::Null), "jq found no such field: {stdout}");
    assert_eq!(responses[0]["n_samples"], 40);
    assert!(responses[2]["interval"].is_array() && responses[4]["label_set"].is_array());
    let jobs = service.list_items("/v1/jobs");
    assert!(
        jobs.len() >= 4
            && jobs.iter().all(|job| service.wait_for_job(job)["status"] == "succeeded")
    );
}
