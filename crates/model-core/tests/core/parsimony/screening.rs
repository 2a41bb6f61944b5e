use phylocast_core::metrics::ranking::compute_auc;
use phylocast_core::parsimony::SearchRequest;
use phylocast_core::parsimony::matrix::CharacterMatrix;
use phylocast_core::parsimony::screening::{
    Classifier, CrossValidation, Descriptor, ScreenRequest, ScreenResult, Screener, ScreenerReport,
    SweepRequest, TrainRequest, TrainResult, label_characters, run_delta_sweep, screen_characters,
    train_screener,
};
use phylocast_core::storage::Stored;
use phylocast_core::{ErrorKind, NoticeCode, Progress};

use super::{
    build_exact_request, build_matrix, build_nexus, get_notice_codes, parse_matrix, run_search,
    run_with_threads, score_newick, simulate_rows,
};

fn screen_with_defaults(matrix: &CharacterMatrix, screener: Option<&Screener>) -> ScreenResult {
    screen_characters(matrix, screener, &ScreenRequest::default(), &Progress::default()).unwrap()
}

fn train_with_validation(
    matrix: &CharacterMatrix,
    description: Descriptor,
    classifier: Classifier,
) -> TrainResult {
    let validation = Some(CrossValidation { folds: vec![3], repeats: 2 });
    let request = TrainRequest { description, classifier, validation, ..TrainRequest::default() };
    let progress = Progress::default();
    let result = train_screener(&[matrix], &request, &progress).unwrap();
    assert!(progress.get_completed_fraction() > 0.999);
    result
}

fn compute_conflict_scores(matrix: &CharacterMatrix) -> Vec<Option<f64>> {
    screen_with_defaults(matrix, None)
        .characters
        .iter()
        .map(|character| character.conflict_score)
        .collect()
}

/// The same taxa, with the rows in reverse.
fn build_reversed_matrix(rows: &[String]) -> CharacterMatrix {
    let records = rows.iter().enumerate().rev().map(|(taxon, row)| format!(">t{taxon}\n{row}\n"));
    parse_matrix(&records.collect::<String>())
}

#[test]
fn conflict_scores_match_worked_examples() {
    // The last variable character conflicts with the first two.
    let binary = compute_conflict_scores(&build_matrix(&["0000", "0010", "1100", "1110"]));
    assert_eq!(binary, [Some(1.0 / 9.0), Some(1.0 / 9.0), Some(0.5), None]);
    // The three states of each character form a cycle, although no two states show all four
    // combinations.
    let cyclic_rows = ["00", "01", "11", "12", "22", "20"];
    assert_eq!(compute_conflict_scores(&build_matrix(&cyclic_rows)), [Some(0.25); 2]);
    assert_eq!(
        compute_conflict_scores(&build_matrix(&cyclic_rows.map(|row| row.replace("20", "2?")))),
        [Some(0.0); 2]
    );
    // The characters conflict only when ordered, which puts 0 and 2 on opposite sides of 1.
    let rows = ["00", "11", "20", "31"];
    assert_eq!(compute_conflict_scores(&build_matrix(&rows)), [Some(0.0); 2]);
    assert_eq!(
        compute_conflict_scores(&parse_matrix(&build_nexus(&rows, "options deftype=ord;"))),
        [Some(0.25); 2]
    );
}

#[test]
fn default_screening_is_independent_of_row_order() {
    let rows = simulate_rows(70, 80, 3, 1);
    let screener = train_with_validation(
        &build_matrix(&simulate_rows(16, 120, 2, 2)),
        Descriptor::default(),
        Classifier::default(),
    )
    .screener;
    for screener in [None, Some(&screener)] {
        let [forward, backward] = [build_matrix(&rows), build_reversed_matrix(&rows)]
            .map(|m| screen_with_defaults(&m, screener));
        assert_eq!(forward.characters, backward.characters);
    }
}

#[test]
fn deserialised_screener_classifies_unseen_matrix() {
    let training_matrix = build_matrix(&simulate_rows(16, 150, 2, 2));
    let test_matrix = build_matrix(&simulate_rows(24, 150, 2, 3));
    let true_labels = label_characters(&run_search(&test_matrix, &SearchRequest::default()), 1);
    for classifier in [Classifier::Network, Classifier::Svm, Classifier::Forest] {
        let [result, multi_threaded_result] = [1, 3].map(|thread_count| {
            run_with_threads(thread_count, || {
                train_with_validation(&training_matrix, Descriptor::Conflict, classifier)
            })
        });
        assert_eq!(result, multi_threaded_result);
        assert!(result.report.validation[0].auc.mean > 0.85, "{classifier:?}");
        let loaded: Screener = Screener::from_bytes(&result.screener.to_bytes()).unwrap();
        let screen_result = screen_with_defaults(&test_matrix, Some(&loaded));
        assert_eq!(screen_result, screen_with_defaults(&test_matrix, Some(&result.screener)));
        let informative =
            screen_result.characters.iter().zip(&true_labels).filter(|(c, _)| c.informative);
        assert!(
            compute_auc(informative.map(|(c, &is_good)| (c.probability.unwrap(), is_good)))
                .unwrap()
                > 0.8
        );
        assert!(
            screen_result
                .characters
                .iter()
                .all(|c| c.kept == c.probability.is_some_and(|p| p >= 0.5))
        );
    }
}

#[test]
fn ds1_matches_taxa_by_name_and_rejects_mismatches() {
    let rows = simulate_rows(16, 120, 2, 2);
    let screener =
        train_with_validation(&build_matrix(&rows), Descriptor::Ds1, Classifier::Svm).screener;
    let [forward, backward] = [build_matrix(&rows), build_reversed_matrix(&rows)]
        .map(|m| screen_with_defaults(&m, Some(&screener)));
    assert_eq!(forward.characters, backward.characters);
    let error =
        ScreenRequest::default().validate(&build_matrix(&rows[..15]), Some(&screener)).unwrap_err();
    assert_eq!(error.kind, ErrorKind::Mismatch);
    assert!(error.cause.contains("same taxa") && error.cause.contains("'t15'"), "{error}");
}

/// Four taxa, with `first_count` characters that support (t0, t1) and `second_count` that support
/// (t0, t2). The two splits conflict, so only the more frequent one is labelled good.
fn build_two_split_matrix(first_count: usize, second_count: usize) -> CharacterMatrix {
    let states = [["0", "0"], ["0", "1"], ["1", "0"], ["1", "1"]];
    build_matrix(
        &states.map(|[first, second]| first.repeat(first_count) + &second.repeat(second_count)),
    )
}

/// Uses DS1, with which the classifier can memorise each split's label.
fn validate_on_matrices(matrices: &[CharacterMatrix], folds: &[usize]) -> ScreenerReport {
    let validation = Some(CrossValidation { folds: folds.into(), repeats: 4 });
    let request = TrainRequest { description: Descriptor::Ds1, validation, ..Default::default() };
    let progress = Progress::default();
    let result = train_screener(&Vec::from_iter(matrices), &request, &progress).unwrap();
    assert!(progress.get_completed_fraction() > 0.999);
    result.report
}

#[test]
fn validation_holds_out_whole_matrices() {
    // The matrices label the splits oppositely, so a classifier that has not seen the test matrix
    // is always wrong.
    let matrices = [build_two_split_matrix(60, 10), build_two_split_matrix(10, 15)];
    let report = validate_on_matrices(&matrices, &[2]);
    assert_eq!(report.validation[0].auc.mean, 0.0);
    assert_eq!(report.validation[0].accuracy.mean, 0.0);
    assert!(get_notice_codes(&report.notices).contains(&NoticeCode::MatricesHeldOut));

    let single_matrix_report = validate_on_matrices(&matrices[..1], &[2]);
    assert_eq!(single_matrix_report.validation[0].auc.mean, 1.0);
    assert!(
        !get_notice_codes(&single_matrix_report.notices).contains(&NoticeCode::MatricesHeldOut)
    );
}

#[test]
fn fold_count_is_limited_to_matrix_count() {
    let matrices = [20, 25, 30].map(|good_count| build_two_split_matrix(good_count, 10));
    let reports = validate_on_matrices(&matrices, &[2, 3, 10]).validation;
    let designs = Vec::from_iter(reports.iter().map(|report| [report.folds, report.repeats]));
    assert_eq!(designs, [[2, 4], [3, 1], [3, 1]]);
    assert!(reports.iter().all(|report| report.auc.mean == 1.0));
}

#[test]
fn validation_skips_folds_that_lack_a_class() {
    let matrices = [10, 10, 0].map(|bad_count| build_two_split_matrix(20, bad_count));
    let has_notice = |report: &ScreenerReport, code, text| {
        report.notices.iter().any(|notice| notice.code == code && notice.message.contains(text))
    };
    let report = validate_on_matrices(&matrices, &[3]);
    assert_eq!(report.validation[0].auc.mean, 1.0);
    assert!(has_notice(&report, NoticeCode::RareClasses, "1 of 3 held-out folds"));

    // One fold has no bad training character, and the other has no bad test character.
    let report = validate_on_matrices(&matrices[1..], &[2]);
    assert!(report.validation.is_empty());
    assert!(has_notice(&report, NoticeCode::NotValidated, "all 2 held-out folds"));
}

#[test]
fn training_requires_both_classes() {
    let homoplasy_free = build_matrix(&["0000000", "0000000", "1111111", "1111111"]);
    let error = train_screener(&[&homoplasy_free], &TrainRequest::default(), &Progress::default())
        .unwrap_err();
    assert!(error.cause.contains("7 characters are good and 0 are bad"), "{error}");
}

#[test]
fn tree_from_screened_characters_is_scored_on_full_matrix() {
    let full_matrix = build_matrix(&simulate_rows(12, 80, 2, 4));
    let request =
        ScreenRequest { tree_search: Some(build_exact_request()), ..ScreenRequest::default() };
    let result = screen_characters(&full_matrix, None, &request, &Progress::default()).unwrap();
    let trees = result.tree_search.unwrap();
    let filtered_matrix = result.filtered.unwrap();
    let numbers = result.characters.iter().filter(|c| c.kept).map(|c| c.number);
    assert!(numbers.eq(filtered_matrix.characters().iter().map(|character| character.number)));
    assert_eq!(trees.screened, run_search(&filtered_matrix, &build_exact_request()));
    assert_eq!(trees.on_full_matrix, score_newick(&full_matrix, &trees.screened.trees[0]).fit);
    assert_eq!(trees.full_matrix_search, run_search(&full_matrix, &build_exact_request()).fit);
}

#[test]
fn delta_sweep_reports_disputed_characters() {
    // The first two characters tie; the third has three states and no homoplasy; the last is constant.
    let matrix = build_matrix(&["0000", "0110", "1000", "1120", "0000"]);
    let request = SweepRequest { deltas: None, tree_search: build_exact_request() };
    let rows = run_delta_sweep(&matrix, &request, &Progress::default()).unwrap().rows;
    let counts: Vec<_> =
        rows.iter().map(|row| (row.delta, row.n_characters, row.fit.length)).collect();
    assert_eq!(counts, [(1, 2, 3), (2, 3, 5)]);
    assert_eq!(rows[0].disputed_characters, [1, 2]);
    assert_eq!(rows[0].fit.indices.consistency_index, Some(1.0));
}
