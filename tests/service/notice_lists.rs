use serde_json::{Value, json};

use crate::support::{TestService, expect_string, merge_objects, simulate_cohort, to_json_samples};

const UNLABELLED_COUNT: usize = 8;

/// Returns the `item` cells of the rows with `code`.
fn list_items(service: &TestService, resource_url: &str, code: &str) -> Vec<String> {
    let response = service.get(&format!("{resource_url}/notices.tsv"));
    assert_eq!(response.status, 200, "{}", response.body);
    let rows = response.body.lines().filter_map(|line| line.strip_prefix(&format!("{code}\t")));
    rows.map(|row| row.split('\t').next().unwrap().into()).collect()
}

#[test]
fn training_lists_are_served_until_the_dataset_is_deleted() {
    let service = TestService::start();
    let add_metadata = |(index, sample): (usize, Value)| {
        let diagnosis = (index >= UNLABELLED_COUNT).then_some(["case", "control"][index % 2]);
        let id = format!("patient-{index}");
        merge_objects(sample, json!({"id": id, "metadata": {"diagnosis": diagnosis}}))
    };
    let samples = to_json_samples(&simulate_cohort(40, 1)).into_iter().enumerate();
    let samples: Vec<_> = samples.map(add_metadata).collect();
    let upload = service.post("/v1/datasets", &json!({"samples": samples})).expect_status(201);
    let dataset = expect_string(&upload["id"]);
    let model = service.train_model(&dataset, json!({"method": {"kind": "ridge"}}));
    let job_id = expect_string(&service.get(&model).expect_status(200)["job_id"]);
    let job = format!("/v1/jobs/{job_id}");

    let expected_ids: Vec<_> = (0..UNLABELLED_COUNT).map(|n| format!("patient-{n}")).collect();
    for url in [&job, &model] {
        assert_eq!(list_items(&service, url, "missing_outcome"), expected_ids);
        assert!(!service.get(url).body.contains("'patient-7'"));
    }

    service.send_empty("DELETE", &format!("/v1/datasets/{dataset}")).expect_status(204);
    assert!(list_items(&service, &job, "missing_outcome").is_empty());
    assert_eq!(list_items(&service, &model, "missing_outcome"), [""]);
}

#[test]
fn upload_lists_are_served_but_omitted_from_summaries() {
    let service = TestService::start();
    let names = ["a", "b", "c", "d", "e", "f", "last"];
    let format_rows = |cells: &str| names.map(|name| format!("{name},{cells}\n")).concat();
    let metadata = format!("id,x\ns1,1\n{}", format_rows("1"));
    let matrix = format!("taxon,one,two\nx,0,1\ny,1,0\nz,1,1\n{}", format_rows("?,?"));
    for (collection, request, code, expected_items) in [
        (
            "datasets",
            json!({"table": "OTU,s1\nf1,5\n", "metadata": metadata}),
            "metadata_without_samples",
            &names[..],
        ),
        ("character-matrices", json!({"matrix": matrix}), "taxa_without_states", &names[..]),
        ("trees", json!({"tree": "((a:1,b):1,c:1);"}), "missing_branch_lengths", &["b"][..]),
    ] {
        let summary = service.post(&format!("/v1/{collection}"), &request).expect_status(201);
        assert!(summary.get("notice_items").is_none(), "{summary}");
        assert!(!summary["notices"].to_string().contains("last"), "{summary}");
        let url = format!("/v1/{collection}/{}", expect_string(&summary["id"]));
        assert_eq!(list_items(&service, &url, code), expected_items);
    }
}
