use phylocast_core::NoticeCode;
use phylocast_core::io::newick;
use phylocast_core::parsimony::{SearchRequest, search_trees};
use phylocast_core::{ErrorKind, Progress};

use super::{
    build_exact_request, build_matrix, build_nexus, get_notice_codes, parse_matrix, parse_splits,
    run_search, run_with_threads, score_newick, simulate_rows,
};

#[test]
fn every_listed_tree_has_the_reported_length() {
    // Covers each specialised single-block layout, and the multi-block layout.
    for (character_count, state_count) in
        [(40, 2), (150, 2), (90, 4), (200, 6), (60, 8), (60, 10), (900, 4)]
    {
        let matrix = build_matrix(&simulate_rows(12, character_count, state_count, 3));
        let exact_result = run_search(&matrix, &build_exact_request());
        let heuristic_result = run_search(&matrix, &SearchRequest::default());
        assert!(exact_result.all_trees_listed && !heuristic_result.proven_optimal);
        assert!(heuristic_result.trees.iter().all(|tree| exact_result.trees.contains(tree)));
        for tree in &exact_result.trees {
            assert_eq!(score_newick(&matrix, tree).fit.length, exact_result.fit.length);
        }
    }
}

#[test]
fn result_is_independent_of_thread_count() {
    let few_characters = build_matrix(&simulate_rows(13, 14, 3, 5));
    let capped = SearchRequest { max_trees: 3, bootstrap_replicates: 20, ..build_exact_request() };
    let many_taxa = build_matrix(&simulate_rows(40, 60, 3, 5));
    for (matrix, request) in [(few_characters, capped), (many_taxa, SearchRequest::default())] {
        let [single_threaded, multi_threaded] = [1, 5]
            .map(|thread_count| run_with_threads(thread_count, || run_search(&matrix, &request)));
        assert_eq!(single_threaded, multi_threaded);
        assert!(
            get_notice_codes(&single_threaded.notices).contains(&NoticeCode::MoreTrees)
                && !single_threaded.all_trees_listed
        );
    }
}

#[test]
fn consensus_includes_trees_beyond_max_trees() {
    let matrix = build_matrix(&simulate_rows(13, 14, 3, 5));
    let capped_result =
        run_search(&matrix, &SearchRequest { max_trees: 1, ..build_exact_request() });
    assert_eq!(capped_result.trees.len(), 1);
    assert_ne!(capped_result.strict_consensus, capped_result.trees[0]);
    assert_eq!(
        capped_result.strict_consensus,
        run_search(&matrix, &build_exact_request()).strict_consensus
    );
}

#[test]
fn search_reports_that_trees_may_be_incomplete_unless_exhaustive() {
    let matrix = build_matrix(&simulate_rows(8, 60, 2, 3));
    let heuristic_result = run_search(&matrix, &SearchRequest::default());
    assert_eq!(get_notice_codes(&heuristic_result.notices), [NoticeCode::TreesMayBeIncomplete]);
    assert_eq!(run_search(&matrix, &build_exact_request()).notices, []);
}

#[test]
fn proves_optimal_length_for_large_polytomy() {
    let rows: Vec<&str> = (0..24).map(|taxon| if taxon < 22 { "00" } else { "10" }).collect();
    let result = run_search(&build_matrix(&rows), &build_exact_request());
    assert!(result.proven_optimal && !result.all_trees_listed);
    assert_eq!((result.fit.length, result.trees.len()), (1, 1));
    assert_eq!(get_notice_codes(&result.notices), [NoticeCode::TooManyTies]);
}

#[test]
fn uninformative_matrices_give_a_star_tree() {
    for rows in [&["0", "1", "2"][..], &["0?", "0?", "0?", "0?"], &["10", "01", "00", "00"]] {
        for request in [build_exact_request(), SearchRequest::default()] {
            let result = run_search(&build_matrix(rows), &request);
            assert_eq!((result.trees.len(), parse_splits(&result.trees[0]).len()), (1, 0));
        }
    }
}

#[test]
fn supports_32_states() {
    let symbols = &"0123456789ABCDEFGHIJKLMNOPQRSTUV";
    let rows: Vec<String> = symbols.chars().chain(symbols.chars()).map(String::from).collect();
    assert_eq!(run_search(&build_matrix(&rows), &SearchRequest::default()).fit.length, 31);
    let ordered = parse_matrix(&build_nexus(&["0", "V", "1", "U"], "options deftype=ord;"));
    assert_eq!(run_search(&ordered, &build_exact_request()).trees, ["(t0,(t1,t3),t2);"]);
}

#[test]
fn timeout_returns_best_tree_without_proven_optimal() {
    let matrix = build_matrix(&simulate_rows(150, 100, 2, 1));
    let result =
        run_search(&matrix, &SearchRequest { time_limit_seconds: 0.001, ..build_exact_request() });
    assert!(!result.proven_optimal);
    let notice_codes = get_notice_codes(&result.notices);
    assert!(notice_codes.contains(&NoticeCode::TimeLimit));
    assert!(notice_codes.contains(&NoticeCode::TreesMayBeIncomplete));
    assert_eq!(score_newick(&matrix, &result.trees[0]).fit.length, result.fit.length);
}

#[test]
fn progress_completes_and_cancellation_stops_exact_search() {
    let progress = Progress::default();
    let request = SearchRequest { bootstrap_replicates: 3, ..build_exact_request() };
    search_trees(&build_matrix(&simulate_rows(10, 30, 2, 1)), &request, &progress).unwrap();
    assert!(progress.get_completed_fraction() > 0.999);

    let intractable_matrix = build_matrix(&simulate_rows(90, 60, 2, 1));
    let progress = Progress::default();
    let outcome = std::thread::scope(|scope| {
        let job = scope.spawn(|| {
            run_with_threads(2, || {
                search_trees(&intractable_matrix, &build_exact_request(), &progress)
            })
        });
        while progress.get_stage() != "branch and bound" && !job.is_finished() {
            std::thread::yield_now();
        }
        progress.cancel();
        job.join().unwrap()
    });
    assert_eq!(outcome.unwrap_err().kind, ErrorKind::Cancelled);
}

#[test]
fn bootstrap_support_matches_resampling_probability() {
    // One character of 20 supports (t2, t3), so 1 − 0.95²⁰ = 64% of the replicates contain that
    // clade.
    let build_row = |first: &str, rest: &str| format!("{first}{}", rest.repeat(19));
    let pairs = [("0", "0"), ("0", "0"), ("1", "0"), ("1", "0"), ("0", "1"), ("0", "1")];
    let request = SearchRequest { bootstrap_replicates: 2_000, ..SearchRequest::default() };
    let result =
        run_search(&build_matrix(&pairs.map(|(first, rest)| build_row(first, rest))), &request);
    let tree = newick::read_tree(&result.bootstrap.unwrap().tree, None, &mut Vec::new()).unwrap();
    let clades = tree.branches().filter(|&node| !tree.is_tip(node));
    let support: Vec<u32> = clades.map(|node| tree.label(node).parse().unwrap()).collect();
    assert!(matches!(support[..], [60..=68, 100]), "{support:?}");
}

#[test]
fn quotes_special_characters_in_taxon_names() {
    let matrix = parse_matrix(">a;b\n00\n>it's\n00\n>(c) [d]\n11\n>e\n11\n");
    let result = run_search(&matrix, &build_exact_request());
    assert_eq!(result.trees, ["('a;b','it''s',('(c) [d]',e));"]);
    assert!(result.nexus.contains("TAXLABELS 'a;b' 'it''s' '(c) [d]' e;"));
    assert_eq!(score_newick(&matrix, &result.nexus).fit, result.fit);
}

#[test]
fn rejects_invalid_requests() {
    let large_matrix = build_matrix(&vec!["0"; 201]);
    assert_eq!(
        build_exact_request().validate(&large_matrix).unwrap_err().kind,
        ErrorKind::LimitExceeded
    );
    let nan_limit_request =
        SearchRequest { time_limit_seconds: f64::NAN, ..SearchRequest::default() };
    assert!(
        nan_limit_request.validate(&large_matrix).unwrap_err().cause.contains("time_limit_seconds")
    );
    assert!(serde_json::from_str::<SearchRequest>(r#"{"serach": "exact"}"#).is_err());
}
