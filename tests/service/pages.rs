//! HTML reports and their plots.

use serde_json::json;

use crate::characters::{simulate_matrix, upload_matrix};
use crate::support::{Client, TestService, expect_string, simulate_cohort};

/// Asserts that the HTML report of `resource_url` embeds each listed plot, and returns the plot
/// names.
#[track_caller]
fn fetch_plot_names(client: &Client, resource_url: &str) -> Vec<String> {
    let page = client.get(&format!("{resource_url}/report.html"));
    assert_eq!((page.status, &*page.content_type), (200, "text/html; charset=utf-8"));
    let plot_list = client.get(&format!("{resource_url}/plots")).expect_status(200);
    let names: Vec<_> =
        plot_list.as_array().unwrap().iter().map(|plot| expect_string(&plot["name"])).collect();
    for name in &names {
        let plot = client.get(&format!("{resource_url}/plots/{name}"));
        assert_eq!(plot.content_type, "image/svg+xml");
        assert!(plot.body.starts_with("<svg") && page.body.contains(&plot.body));
    }
    names
}

#[test]
fn model_report_negotiates_html_and_survives_dataset_deletion() {
    let service = TestService::start();
    let dataset = service.upload_dataset(&simulate_cohort(40, 1));
    let model =
        service.train_model(&dataset, json!({"outcome": "marker", "validation": {"folds": 2}}));
    let page = service.with_header("Accept", "text/html,*/*;q=0.8").get(&format!("{model}/report"));
    assert_eq!(page.body, service.get(&format!("{model}/report.html")).body);
    assert_eq!(page.headers["vary"], "accept");
    assert!(
        page.headers["content-security-policy"].to_str().unwrap().contains("default-src 'none'")
    );
    assert!(service.get_report(&model)["metrics"].is_object());
    service.get(&format!("{model}/plots/roc.svg")).expect_problem(404, "not_found", "tree.svg");

    let mut names = fetch_plot_names(&service, &model);
    assert_eq!([&names[0], names.last().unwrap()], ["predicted-observed.svg", "ordination.svg"]);
    let file = service.get(&format!("{model}/export")).bytes;
    let imported_id =
        expect_string(&service.post_file("/v1/models?name=copy", file).expect_status(201)["id"]);
    service.send_empty("DELETE", &format!("/v1/datasets/{dataset}")).expect_status(204);
    names.remove(0);
    names.pop();
    assert_eq!(fetch_plot_names(&service, &model), names);
    assert_eq!(fetch_plot_names(&service, &format!("/v1/models/{imported_id}")), names);
}

#[test]
fn jobs_with_plots_have_html_reports() {
    let service = TestService::start();
    let matrix = upload_matrix(&service, simulate_matrix(8, 1));
    let dataset = service.upload_dataset(&simulate_cohort(40, 1));
    let run_job = |kind: &str, request| {
        let job = service.post(&format!("/v1/{kind}-jobs"), &request).expect_status(202);
        assert_eq!(service.wait_for_job(&job)["status"], "succeeded");
        format!("/v1/jobs/{}", expect_string(&job["id"]))
    };
    service.train_model(&dataset, json!({"name": "gut"}));
    let external_dataset = service.upload_dataset(&simulate_cohort(40, 2));
    let methods = json!([{"kind": "random_forest", "trees": 10}, {"kind": "pirf", "trees": 10}]);
    for (kind, request, plot) in [
        ("parsimony", json!({"matrix_id": matrix}), "changes.svg"),
        ("sweep", json!({"matrix_id": matrix}), "sweep.svg"),
        ("screener", json!({"matrix_id": matrix, "validation": {"repeats": 1}}), "roc.svg"),
        ("validation", json!({"dataset_id": external_dataset, "model": "gut"}), "confusion.svg"),
        (
            "comparison",
            json!({"dataset_id": dataset, "outcome": "marker", "methods": methods}),
            "comparison.svg",
        ),
    ] {
        assert!(
            fetch_plot_names(&service, &run_job(kind, request)).contains(&plot.into()),
            "{kind}"
        );
    }
    let screening = run_job("screening", json!({"matrix_id": matrix}));
    service.get(&format!("{screening}/report.html")).expect_problem(404, "not_found", "no report");

    let search = run_job("parsimony", json!({"matrix_id": matrix}));
    service.send_empty("DELETE", &format!("/v1/character-matrices/{matrix}")).expect_status(204);
    assert!(service.get(&format!("{search}/report.html")).body.contains("has been deleted"));
}
