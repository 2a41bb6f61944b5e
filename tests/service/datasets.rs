use phylocast_core::dataset::{Dataset, File, Upload};
use serde_json::json;

use crate::characters::{simulate_matrix, upload_matrix};
use crate::support::{FormPart, TestService, expect_string, merge_objects, simulate_cohort};

const TABLE: &str = "#OTU ID\tS1\tS2\nA\t5\t0\nB\t1\t7\nC\t2\t2\n";

fn build_file_part(part: &'static str, content: &str) -> FormPart<'static> {
    (part, "file.txt", content.into())
}

#[test]
fn datasets_support_upload_pagination_and_deletion() {
    let service = TestService::start();
    let ids: Vec<String> =
        (0..3).map(|seed| service.upload_dataset(&simulate_cohort(10, seed))).collect();
    let first_page = service.get("/v1/datasets?limit=2").expect_status(200);
    assert_eq!(
        [
            expect_string(&first_page["items"][0]["id"]),
            expect_string(&first_page["items"][1]["id"])
        ],
        [&*ids[2], &*ids[1]]
    );
    let second_page = service
        .get(&format!("/v1/datasets?limit=2&after={}", expect_string(&first_page["next"])))
        .expect_status(200);
    assert_eq!(
        (&second_page["items"][0]["id"], &second_page["next"]),
        (&json!(ids[0]), &json!(null))
    );

    let url = format!("/v1/datasets/{}", ids[0]);
    assert_eq!(service.get(&url).expect_status(200)["n_samples"], 10);
    service.send_empty("DELETE", &url).expect_status(204);
    service.get(&url).expect_problem(404, "not_found", "data set");
    service.send_empty("DELETE", &url).expect_problem(404, "not_found", "data set");
}

#[test]
fn stored_summaries_are_served_without_matching_the_current_schema() {
    let service = TestService::start();
    service.upload_dataset(&simulate_cohort(10, 1));
    service.post("/v1/trees", &json!({"tree": "(A:1,B:1);"})).expect_status(201);
    upload_matrix(&service, simulate_matrix(8, 1));
    let summary = json!({"removed_field": [1.5, null]});
    for collection in ["datasets", "trees", "character-matrices"] {
        let table = collection.replace('-', "_");
        service.database.execute(&format!("UPDATE {table} SET summary = '{summary}'"));
        let listing = service.list_items(&format!("/v1/{collection}")).remove(0);
        let url = format!("/v1/{collection}/{}", expect_string(&listing["id"]));
        let expected = json!({"id": listing["id"], "created_at": listing["created_at"]});
        assert_eq!(service.get(&url).expect_status(200), merge_objects(expected, summary.clone()));
    }
}

#[test]
fn accepts_json_dataset() {
    let body = json!({"tree": "((A:1,B:1):1,C:2);", "samples": [
        {"id": "S1", "abundances": {"A": 5, "B": 1}, "metadata": {"age": 54}},
        {"id": "S2", "abundances": {"C": 2}, "metadata": {"age": 31}}]});
    let dataset = TestService::start().post("/v1/datasets", &body).expect_status(201);
    assert_eq!((&dataset["n_samples"], &dataset["n_features"]), (&json!(2), &json!(3)));
}

#[test]
fn invalid_upload_reports_position_and_stores_nothing() {
    let service = TestService::with_flags(&["--max-upload-bytes", "2000"]);
    let upload_parts = |parts: &[FormPart]| service.post_form("/v1/datasets", parts);
    let problem = upload_parts(&[build_file_part("table", &TABLE.replace('7', "-7"))]);
    let problem = problem.expect_problem(422, "malformed_file", "negative");
    assert_eq!(
        json!([problem["part"], problem["line"], problem["column"]]),
        json!(["table", 3, 3])
    );

    let upload_with_tree =
        |tree| upload_parts(&[build_file_part("table", TABLE), build_file_part("tree", tree)]);
    upload_with_tree("((A:1,B:1):1,\nC:x);").expect_problem(
        422,
        "malformed_file",
        "tree, line 2, column 3",
    );
    upload_with_tree("((X:1,Y:1):1,Z:2);").expect_problem(422, "parts_mismatch", "tree");
    upload_parts(&[build_file_part("tree", "(A:1,B:1);")]).expect_problem(
        422,
        "invalid_request",
        "`table`",
    );
    upload_parts(&[build_file_part("table", TABLE), build_file_part("tre", "")]).expect_problem(
        422,
        "invalid_request",
        "'tre'",
    );
    upload_parts(&[build_file_part("table", &TABLE.repeat(60))]).expect_problem(
        413,
        "body_too_large",
        "max-upload",
    );
    let truncated_response =
        service.send("POST", "/v1/datasets", "application/json", b"{\"tree\":".into());
    truncated_response.expect_problem(400, "malformed_request", "not JSON");
    assert_eq!(service.count_items("/v1/datasets"), 0);
}

#[test]
fn dataset_summary_describes_parsed_input() {
    let service = TestService::start();
    let parts = [
        build_file_part("table", "sample;A;B;C\nS1;5;1;2\nS2;0;7;3\nblank;0;0;0\n"),
        build_file_part("tree", "(A:1,B:1,X:4);"),
        build_file_part("metadata", "id,age,site\nS2,NA,gut\nS1,54,gut\nS9,31,skin\n"),
        ("max_off_tree_share", "", "0.5".into()),
        ("outgroup", "", Vec::new()),
    ];
    let created = service.post_form("/v1/datasets", &parts).expect_status(201);
    let summary =
        service.get(&format!("/v1/datasets/{}", expect_string(&created["id"]))).expect_status(200);
    assert_eq!(summary, created);
    for (pointer, expected) in [
        ("/table/format", json!("csv")),
        ("/table/orientation", json!("samples_in_rows")),
        ("/table/depth", json!({"min": 8.0, "median": 9.0, "max": 10.0})),
        ("/table/dropped_samples", json!(["blank"])),
        ("/tree/n_features_off_tree", json!(1)),
        ("/tree/rooting", json!("as_given")),
        ("/metadata/overlap/n_rows_without_sample", json!(1)),
        ("/metadata/columns/0/type", json!("numeric")),
        ("/metadata/columns/0/n_missing", json!(1)),
        ("/metadata/columns/1/levels", json!([{"value": "gut", "count": 2}])),
    ] {
        assert_eq!(summary.pointer(pointer), Some(&expected), "{pointer}");
    }
}

#[test]
fn datasets_keep_pruned_reference_tree_after_its_deletion() {
    let service = TestService::start();
    let trees = build_file_part("tree", "(A:1,B:1);\n(((A:1,X:1):1,B:1):1,C:2);");
    let upload_parts = |parts: &[FormPart]| service.post_form("/v1/trees", parts);
    upload_parts(std::slice::from_ref(&trees)).expect_problem(
        422,
        "invalid_request",
        "`tree_index`",
    );
    let tree = upload_parts(&[trees.clone(), ("tree_index", "", "1".into())]).expect_status(201);
    let id = expect_string(&tree["id"]);
    let url = format!("/v1/trees/{}", expect_string(&tree["id"]));
    assert_eq!((&tree["n_tips"], &service.get(&url).expect_status(200)), (&json!(4), &tree));
    service.post("/v1/trees", &json!({"tree": "(A:1,B:1);"})).expect_status(201);
    assert_eq!(service.get("/v1/trees").expect_status(200)["items"][1], tree);

    let parts = [build_file_part("table", TABLE), ("tree_id", "", id.clone().into()), trees];
    let form_dataset = service.post_form("/v1/datasets", &parts[..2]).expect_status(201);
    let body = json!({"tree_id": id, "samples": [{"id": "s", "abundances": {"X": 1, "C": 1}}]});
    let json_dataset = service.post("/v1/datasets", &body).expect_status(201);
    assert_eq!(json_dataset["input_hashes"]["tree"], tree["hash"]);
    service.post_form("/v1/datasets", &parts).expect_problem(422, "invalid_request", "not both");

    service.send_empty("DELETE", &url).expect_status(204);
    service.post("/v1/datasets", &body).expect_problem(404, "not_found", "tree");
    for (dataset, expected_newick) in
        [(form_dataset, "((A:2,B:1):1,C:2);\n"), (json_dataset, "(X:3,C:2);\n")]
    {
        let download =
            service.get(&format!("/v1/datasets/{}/tree.nwk", expect_string(&dataset["id"])));
        assert_eq!(download.body, expected_newick);
    }
}

#[test]
fn dataset_downloads_round_trip() {
    let service = TestService::start();
    // Large enough that the response is streamed in several chunks.
    let original = simulate_cohort(3000, 1);
    let id = service.upload_dataset(&original);
    let download_file =
        |name| File::unnamed(service.get(&format!("/v1/datasets/{id}/{name}")).body);
    for table in ["table.tsv", "table.biom"] {
        let tree = Some(download_file("tree.nwk"));
        let metadata = Some(download_file("metadata.tsv"));
        let upload =
            Upload { tables: vec![download_file(table)], tree, metadata, ..Upload::default() };
        let reparsed = Dataset::from_upload(upload).unwrap();
        assert!(reparsed.table == original.table && reparsed.tree == original.tree);
        let get_diagnoses =
            |dataset: &Dataset| dataset.metadata.as_ref()?.find_column("diagnosis").ok().cloned();
        assert_eq!(get_diagnoses(&reparsed).unwrap(), get_diagnoses(&original).unwrap());
    }
}

#[test]
fn downloads_escape_formulas_and_name_missing_parts() {
    let service = TestService::start();
    let dataset =
        service.post_form("/v1/datasets", &[build_file_part("table", "OTU\t@s\n=1+1\t3\n")]);
    let url = format!("/v1/datasets/{}", expect_string(&dataset.expect_status(201)["id"]));
    let table = service.get(&format!("{url}/table.tsv"));
    assert_eq!(table.body, "#OTU ID\t\"'@s\"\n\"'=1+1\"\t3\n");
    assert!(table.content_type.starts_with("text/tab-separated-values"));
    service.get(&format!("{url}/tree.nwk")).expect_problem(404, "not_found", "no tree");
    service.get(&format!("{url}/metadata.tsv")).expect_problem(404, "not_found", "no metadata");
}
