use phylocast_core::Progress;
use phylocast_core::numeric::random::{Seed, draw_uniform_index};
use phylocast_core::parsimony::formats;
use phylocast_core::parsimony::matrix::CharacterMatrix;
use phylocast_core::parsimony::screening::{
    CrossValidation, TrainRequest, run_delta_sweep, train_screener,
};
use phylocast_core::parsimony::{SearchRequest, search_trees};
use phylocast_pages::report;
use serde_json::json;

use crate::support::{
    create_header, extract_plot_texts, generate_mutations, to_json_bytes, validate_and_list_plots,
};

/// Eight taxa. Thirty characters support the clades of one tree, and fifteen are random.
fn simulate_matrix() -> CharacterMatrix {
    let mut rng = Seed(1).to_rng();
    let mut format_row = |taxon: usize| {
        let generate_state = |j: usize| {
            if j < 30 { usize::from(taxon <= 1 + j % 5) } else { draw_uniform_index(&mut rng, 2) }
        };
        let states: String = (0..45).map(generate_state).map(|state| state.to_string()).collect();
        format!("><i>{taxon}\n{states}\n")
    };
    formats::read_matrix(
        (0..8).map(&mut format_row).collect::<String>().as_bytes(),
        &mut Vec::new(),
    )
    .unwrap()
}

#[test]
fn branch_changes_sum_to_tree_length() {
    let matrix = simulate_matrix();
    let request = SearchRequest { bootstrap_replicates: 10, ..Default::default() };
    let result = search_trees(&matrix, &request, &Progress::default()).unwrap();
    let document =
        report::build_search_report(create_header(), &to_json_bytes(&json!(result)), Some(&matrix))
            .unwrap();
    assert_eq!(validate_and_list_plots(&document), ["tree", "changes", "consensus"]);

    let texts = extract_plot_texts(&document, "tree");
    let tips = texts.iter().filter(|(text, _)| matrix.taxa().contains(text));
    assert_eq!(tips.clone().count(), 8);
    let last_tip_y = tips.map(|(_, [_, y])| *y).max().unwrap();
    let texts_above_axis = texts.iter().filter(|(_, [_, y])| *y <= last_tip_y);
    let total_changes: u64 =
        texts_above_axis.filter_map(|(text, _)| text.parse::<u64>().ok()).sum();
    assert_eq!(total_changes, result.fit.length);
}

#[test]
fn sweep_report_includes_sweep_and_tree_plots() {
    let matrix = simulate_matrix();
    let result = run_delta_sweep(&matrix, &Default::default(), &Progress::default()).unwrap();
    let document =
        report::build_sweep_report(create_header(), &to_json_bytes(&json!(result)), Some(&matrix))
            .unwrap();
    assert_eq!(validate_and_list_plots(&document)[..4], ["sweep", "sweep-kept", "tree", "changes"]);
}

#[test]
fn screener_report_plots_each_fold_count_and_handles_mutated_json() {
    let validation = Some(CrossValidation { folds: vec![2, 3], repeats: 2 });
    let request = TrainRequest { validation, ..Default::default() };
    let result =
        train_screener(&[&simulate_matrix()], &request, &Progress::default()).unwrap().report;
    let document =
        report::build_screener_report(create_header(), &to_json_bytes(&json!(result))).unwrap();
    let texts = extract_plot_texts(&document, "roc");
    for folds_report in &result.validation {
        let legend_entry =
            format!("{} folds: AUC {:.3}", folds_report.folds, folds_report.auc.mean);
        assert!(texts.iter().any(|(text, _)| *text == legend_entry), "{legend_entry}");
    }
    for mutated in generate_mutations(&json!(result)) {
        match report::build_screener_report(create_header(), &to_json_bytes(&mutated)) {
            Ok(document) => assert!(validate_and_list_plots(&document).len() <= 1),
            Err(error) => assert!(error.cause.contains("cannot be read"), "{error}"),
        }
    }
}
