//! Parsimony and character screening.

use phylocast_core::numeric::random::{Seed, draw_uniform_index};
use phylocast_core::simulate::Community;
use serde_json::{Value, json};

use crate::support::{
    Client, FormPart, TestService, expect_number, expect_string, get_test_data_path, merge_objects,
    simulate_cohort,
};

const FIVE_TAXON_NEXUS: &str =
    "#NEXUS\nbegin data; dimensions ntax=5 nchar=5; format symbols=\"01\";
matrix\nA 11001\nB 11000\nC 00001\nD 00110\nE 00110\n; end;";

/// Simulates a FASTA matrix: 60 binary characters that each mark a clade of one tree, then 40
/// random ones.
pub fn simulate_matrix(taxon_count: usize, seed: u64) -> FormPart<'static> {
    let tree = Community::generate_random(taxon_count, Seed(seed)).tree;
    let mut rng = Seed(seed).derive_child(0).to_rng();
    let clades: Vec<usize> = tree.branches().filter(|&node| !tree.is_tip(node)).collect();
    let is_descendant = |tip, clade| {
        std::iter::successors(Some(tip), |&i| (i > 0).then(|| tree.parent(i))).any(|i| i == clade)
    };
    let mut format_row = |tip: usize| {
        let draw_state = |j: usize| {
            if j < 60 {
                usize::from(is_descendant(tip, clades[j % clades.len()]))
            } else {
                draw_uniform_index(&mut rng, 2)
            }
        };
        format!(
            ">{}\n{}\n",
            tree.label(tip),
            (0..100).map(draw_state).map(|state| state.to_string()).collect::<String>()
        )
    };
    ("matrix", "matrix.fasta", tree.tips().map(&mut format_row).collect::<String>().into())
}

pub fn upload_matrix(service: &Client, matrix: FormPart) -> String {
    expect_string(&service.post_form("/v1/character-matrices", &[matrix]).expect_status(201)["id"])
}

pub fn run_matrix_job(service: &Client, kind: &str, matrix_id: &str, settings: Value) -> Value {
    let response = service.post(
        &format!("/v1/{kind}-jobs"),
        &merge_objects(json!({"matrix_id": matrix_id}), settings),
    );
    service.get(&service.wait_for_result_url(&response)).expect_status(200)
}

#[test]
fn matrix_supports_upload_search_scoring_download_and_deletion() {
    let service = TestService::start();
    let matrix = service
        .post("/v1/character-matrices", &json!({"matrix": FIVE_TAXON_NEXUS}))
        .expect_status(201);
    assert_eq!([&matrix["n_taxa"], &matrix["n_characters"]], [5, 5]);
    let id = expect_string(&matrix["id"]);
    let url = format!("/v1/character-matrices/{}", expect_string(&matrix["id"]));
    assert_eq!(service.get(&url).expect_status(200), matrix);

    let search_result = run_matrix_job(&service, "parsimony", &id, json!({"search": "exact"}));
    assert_eq!(json!([search_result["length"], search_result["proven_optimal"]]), json!([6, true]));
    assert_eq!(search_result["characters"][4]["changes"], 2);
    let scores_url = format!("{url}/scores");
    assert_eq!(
        service.post(&scores_url, &json!({"tree": search_result["trees"][0]})).expect_status(200)["length"],
        6
    );
    let star_tree_response =
        service.post_form(&scores_url, &[("tree", "star.nwk", "(A,B,C,D,E);".into())]);
    assert_eq!(star_tree_response.expect_status(200)["length"], 10);
    service.post(&scores_url, &json!({"tree": "(A,B,C,D,X);"})).expect_problem(
        422,
        "parts_mismatch",
        "'X'",
    );

    assert!(service.get(&format!("{url}/file?format=fasta")).body.starts_with(">A\n11001\n"));
    service.send_empty("DELETE", &url).expect_status(204);
    let truncated_matrix = json!({"matrix": FIVE_TAXON_NEXUS.replace("E 00110", "E 0011")});
    service.post("/v1/character-matrices", &truncated_matrix).expect_problem(
        422,
        "malformed_file",
        "'E'",
    );
    assert_eq!(service.count_items("/v1/character-matrices"), 0);
}

#[test]
fn search_stops_on_time_limit_or_cancellation() {
    let service = TestService::start();
    let matrix = upload_matrix(&service, simulate_matrix(60, 1));
    let timed_out_result = run_matrix_job(
        &service,
        "parsimony",
        &matrix,
        json!({"search": "exact", "time_limit_seconds": 0.3}),
    );
    assert!(
        timed_out_result["proven_optimal"] == false && timed_out_result["trees"][0].is_string()
    );

    let job = service
        .post("/v1/parsimony-jobs", &json!({"matrix_id": matrix, "search": "exact"}))
        .expect_status(202);
    let url = format!("/v1/jobs/{}", expect_string(&job["id"]));
    assert_eq!(service.get(&format!("{url}?wait=1")).expect_status(200)["result_url"], json!(null));
    service
        .get(&format!("/v1/parsimony-jobs/{}/result", expect_string(&job["id"])))
        .expect_problem(409, "conflict", "no result");
    service
        .send_empty("DELETE", &format!("/v1/character-matrices/{matrix}"))
        .expect_problem(409, "conflict", "job");
    service.send_empty("POST", &format!("{url}/cancel")).expect_status(200);
    assert_eq!(
        run_matrix_job(
            &service,
            "sweep",
            &upload_matrix(&service, simulate_matrix(8, 1)),
            json!({"deltas": [1]})
        )["rows"][0]["consistency_index"],
        1.0
    );
}

#[test]
fn screener_model_filters_other_matrices() {
    let service = TestService::start();
    let matrix = upload_matrix(&service, simulate_matrix(14, 1));
    let model = run_matrix_job(
        &service,
        "screener",
        &matrix,
        json!({"name": "screen", "validation": {"repeats": 2}}),
    );
    assert_eq!(
        json!([model["kind"], model["settings"]["description"], model["version"]]),
        json!(["screener", "conflict", 1])
    );
    assert!(
        expect_number(&service.get_report("/v1/models/screen")["validation"][0]["auc"]["mean"])
            > 0.9
    );

    let screening = service
        .post_form("/v1/models/screen/screenings", &[simulate_matrix(16, 2)])
        .expect_status(200);
    let get_probability = |j: usize| expect_number(&screening["characters"][j]["probability"]);
    assert!(
        (0..60).map(get_probability).sum::<f64>() > 45.0
            && (60..100).map(get_probability).sum::<f64>() < 10.0
    );
    let search_result = run_matrix_job(
        &service,
        "parsimony",
        &expect_string(&screening["filtered_matrix_id"]),
        json!({}),
    );
    assert_eq!(json!(search_result["characters"].as_array().unwrap().len()), screening["n_kept"]);
    let job_result = run_matrix_job(
        &service,
        "screening",
        &upload_matrix(&service, simulate_matrix(16, 2)),
        json!({"model": "screen"}),
    );
    assert_eq!(job_result["characters"], screening["characters"]);

    run_matrix_job(
        &service,
        "screener",
        &matrix,
        json!({"name": "raw", "description": "ds1", "validation": null}),
    );
    let problem = service
        .post_form("/v1/models/raw/screenings", &[simulate_matrix(16, 2)])
        .expect_status(422);
    assert!(expect_string(&problem["detail"]).contains("taxa"), "{problem}");
}

#[test]
fn screening_without_model_scores_its_tree_on_the_full_matrix() {
    let service = TestService::start();
    let screening = run_matrix_job(
        &service,
        "screening",
        &upload_matrix(&service, simulate_matrix(14, 1)),
        json!({"tree_search": {}}),
    );
    let filtered = service.get(&format!(
        "/v1/character-matrices/{}",
        expect_string(&screening["filtered_matrix_id"])
    ));
    assert_eq!(filtered.expect_status(200)["n_characters"], screening["n_kept"]);
    let get_consistency_index =
        |field: &str| expect_number(&screening["tree_search"][field]["consistency_index"]);
    assert!(
        get_consistency_index("screened") > 0.9 && get_consistency_index("on_full_matrix") < 0.5
    );
}

#[test]
fn model_kind_mismatch_error_names_the_correct_route() {
    let service = TestService::start();
    let matrix = upload_matrix(&service, simulate_matrix(14, 1));
    run_matrix_job(&service, "screener", &matrix, json!({"name": "screen", "validation": null}));
    let samples = json!({"samples": [{"id": "a", "abundances": {}}]});
    service.post("/v1/models/screen/predictions", &samples).expect_problem(
        422,
        "invalid_request",
        "/screenings",
    );
    let dataset = service.upload_dataset(&simulate_cohort(20, 1));
    let model = service.train_model(&dataset, json!({}));
    service.post_form(&format!("{model}/screenings"), &[simulate_matrix(8, 1)]).expect_problem(
        422,
        "invalid_request",
        "/predictions",
    );
}

#[test]
#[ignore = "requires PHYLOCAST_TEST_DATA"]
fn sweep_reproduces_published_table_4() {
    let service = TestService::start();
    let matrix = upload_matrix(
        &service,
        ("matrix", "m", std::fs::read(get_test_data_path("characters/scripts.nex")).unwrap()),
    );
    let sweep =
        run_matrix_job(&service, "sweep", &matrix, json!({"tree_search": {"search": "exact"}}));
    let rows = sweep["rows"].as_array().unwrap();
    let get_column = |name: &str| {
        rows.iter().map(|row| (expect_number(&row[name]) * 1e3).round() / 1e3).collect::<Vec<_>>()
    };
    assert_eq!(get_column("n_characters"), [32.0, 60.0, 78.0, 88.0, 95.0, 97.0]);
    assert_eq!(get_column("length"), [32.0, 86.0, 140.0, 181.0, 217.0, 229.0]);
    assert_eq!(get_column("consistency_index"), [1.0, 0.698, 0.557, 0.486, 0.438, 0.424]);
    assert_eq!(get_column("n_trees")[2..], [3.0, 2.0, 3.0, 2.0]);
    let second_tree_counts: Vec<_> =
        rows.iter().map(|row| &row["n_characters_by_tree"][1]).collect();
    assert_eq!(second_tree_counts, [31, 59, 78, 89, 96, 97]);
    assert!(rows.iter().all(|row| row["proven_optimal"] == true));
}
