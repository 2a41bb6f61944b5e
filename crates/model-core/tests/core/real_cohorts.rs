//! `auto` on the public cohorts.

use itertools::Itertools;
use serde_json::json;

use crate::fixtures::*;
use crate::support::{get_test_data_path, load_task_dataset};

#[test]
#[ignore = "needs PHYLOCAST_TEST_DATA"]
fn auto_has_lower_error_than_ranger_and_nominal_coverage() {
    let reference = std::fs::read_to_string(get_test_data_path("expected/ranger.tsv")).unwrap();
    let tasks =
        ["throat", "crohns", "colorectal", "nugent", "immunotherapy-raw", "infant-age", "bmi"];
    let (mut error_ratio_product, mut covered_count, mut sample_count) = (1.0, 0.0, 0.0);
    for name in tasks {
        let row = reference
            .lines()
            .map(|line| line.split('\t').collect_vec())
            .find(|row| row[0] == name)
            .unwrap();
        let overrides = json!({"outcome": "outcome", "group_by": "group", "method": {"kind": "auto"}, "validation": {"fold_by": "fold"}});
        let trained = run_training(&load_task_dataset(name), overrides);
        let to_error = |value: f64| if row[1] == "auc" { 1.0 - value } else { value };
        error_ratio_product *=
            to_error(get_metric_mean(&trained, row[1])) / to_error(row[2].parse().unwrap());
        covered_count +=
            get_metric_mean(&trained, "coverage") * trained.description.n_samples as f64;
        sample_count += trained.description.n_samples as f64;
    }
    let (mean_error_ratio, coverage) =
        (error_ratio_product.powf(1.0 / 7.0), covered_count / sample_count);
    assert!(
        mean_error_ratio <= 0.9 && (0.86..=0.94).contains(&coverage),
        "{mean_error_ratio} {coverage}"
    );
}

#[test]
#[ignore = "needs PHYLOCAST_TEST_DATA"]
fn stool_and_saliva_model_flags_skin_with_few_false_positives() {
    let dataset = load_task_dataset("body-site");
    let sites = get_column_values(&dataset, "outcome");
    let has_min_depth =
        |&row: &usize| dataset.table.abundances.row(row).values.iter().sum::<f64>() >= 1000.0;
    let find_site_rows = |site_names: [&str; 2]| {
        (0..sites.len())
            .filter(has_min_depth)
            .filter(|&row| site_names.iter().any(|site_name| sites[row].contains(site_name)))
            .collect_vec()
    };
    let (training_rows, skin_rows) =
        (find_site_rows(["Stool", "Saliva"]), find_site_rows(["Retroauricular", "Antecubital"]));
    let dataset = with_column(&dataset, "y", |row| {
        if training_rows.contains(&row) { sites[row].clone() } else { String::new() }
    });
    let trained = run_training(
        &dataset,
        json!({"outcome": "y", "method": {"kind": "auto"}, "group_by": null}),
    );

    let held_out = &trained.report.validation.held_out;
    let false_positive_rate =
        (held_out.n_novel + held_out.n_would_be_refused) as f64 / training_rows.len() as f64;
    let novelty_counts = skin_rows
        .iter()
        .map(|&row| trained.model.predict(&get_sample(&dataset, row)).novel)
        .counts();
    let skin_detection_rate =
        1.0 - *novelty_counts.get(&Some(false)).unwrap_or(&0) as f64 / skin_rows.len() as f64;
    println!(
        "of {} held out: {false_positive_rate}; of {} skin: {skin_detection_rate}, by `novel` {novelty_counts:?}",
        training_rows.len(),
        skin_rows.len()
    );
    assert!(false_positive_rate <= 0.05 && skin_detection_rate >= 0.9);
}
