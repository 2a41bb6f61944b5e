use serde_json::{Value, json};

use crate::support::{
    Client, Database, TestService, expect_number, expect_string, simulate_cohort,
};

/// Polls `job` until `progress.fraction` is above 0, and returns its state.
pub fn wait_for_progress(service: &Client, job: &Value) -> Value {
    loop {
        let job = service
            .get(&format!("/v1/jobs/{}?wait=1", expect_string(&job["id"])))
            .expect_status(200);
        if expect_number(&job["progress"]["fraction"]) > 0.0 {
            assert_eq!(job["status"], "running");
            return job;
        }
    }
}

/// Starts a training job that would run for many minutes, and waits for its first progress.
pub fn start_long_job(service: &Client, dataset: &str) -> Value {
    let overrides =
        json!({"method": {"kind": "pirf", "trees": 20000}, "validation": {"repeats": 200}});
    wait_for_progress(service, &service.post_training_job(dataset, overrides).expect_status(202))
}

#[test]
fn running_job_reports_progress_and_can_be_cancelled() {
    let service = TestService::start();
    let dataset = service.upload_dataset(&simulate_cohort(100, 1));
    let job = start_long_job(&service, &dataset);
    assert!(expect_string(&job["progress"]["stage"]).starts_with("validating fold"));
    let deletion = service.send_empty("DELETE", &format!("/v1/datasets/{dataset}"));
    deletion.expect_problem(409, "conflict", "job");

    let cancel_job = |job: &Value| {
        service.send_empty("POST", &format!("/v1/jobs/{}/cancel", expect_string(&job["id"])))
    };
    let queued = service.post_training_job(&dataset, json!({})).expect_status(202);
    assert_eq!(cancel_job(&queued).expect_status(200)["status"], "cancelled");
    assert_eq!(cancel_job(&job).expect_status(200)["status"], "cancelled");

    // The worker is idle again, and only this job stores a model.
    let next_job =
        service.wait_for_job(&service.post_training_job(&dataset, json!({})).expect_status(202));
    assert_eq!(
        json!([next_job["status"], next_job["progress"]["fraction"]]),
        json!(["succeeded", 1.0])
    );
    assert_eq!(service.wait_for_job(&job)["status"], "cancelled");
    assert_eq!(service.count_items("/v1/models"), 1);
    cancel_job(&next_job).expect_problem(409, "conflict", "ended");
    assert_eq!(
        service.list_event_actions().iter().filter(|action| *action == "job_cancelled").count(),
        2
    );
}

#[test]
fn job_deletion_stops_running_job_and_keeps_finished_model() {
    let service = TestService::start();
    let dataset = service.upload_dataset(&simulate_cohort(100, 1));
    let delete_job = |job: &Value| {
        service.send_empty("DELETE", &format!("/v1/jobs/{}", expect_string(&job["id"])))
    };
    delete_job(&start_long_job(&service, &dataset)).expect_status(204);
    let finished_job =
        service.wait_for_job(&service.post_training_job(&dataset, json!({})).expect_status(202));
    delete_job(&finished_job).expect_status(204);
    assert_eq!((service.count_items("/v1/jobs"), service.count_items("/v1/models")), (0, 1));
}

#[test]
fn failed_job_reports_error_detail() {
    let service = TestService::start();
    let response = service.post_training_job(
        &service.upload_dataset(&simulate_cohort(20, 1)),
        json!({"min_mean_abundance": 0.9}),
    );
    let job = service.wait_for_job(&response.expect_status(202));
    assert_eq!(json!([job["status"], job["error"]["code"]]), json!(["failed", "invalid_request"]));
    assert!(expect_string(&job["error"]["detail"]).contains("mean relative abundance"));
}

#[test]
fn job_restarts_after_sigterm_or_sigkill_and_stores_one_model() {
    for signal in ["TERM", "KILL"] {
        let database = Database::new();
        let mut first = database.start_server(&[]);
        let job = start_long_job(&first, &first.upload_dataset(&simulate_cohort(100, 1)));
        first.send_signal(signal);
        assert_eq!(first.child.wait().unwrap().success(), signal == "TERM");

        // Reduce `trees` and `repeats` in the stored request, so that the restarted job finishes
        // quickly.
        database.execute(
            "UPDATE job_records SET request = replace(replace(request, '20000', '5'), '200', '1')",
        );
        let second = database.start_server(&[]);
        assert_eq!(second.wait_for_job(&job)["status"], "succeeded");
        assert_eq!(second.count_items("/v1/models"), 1);
    }
}

#[test]
fn stored_requests_are_read_by_format_version() {
    let service = TestService::with_flags(&["--no-jobs"]);
    let dataset = service.upload_dataset(&simulate_cohort(10, 1));
    let request = json!({"distance": {"metrics": ["jaccard"]}});
    let stored_requests = [
        request.clone(),
        json!({"version": 1, "request": request}),
        json!({"version": 99, "request": request}),
    ];
    let jobs = stored_requests.map(|stored_request| {
        let submission = json!({"dataset_id": dataset, "metrics": ["bray_curtis"]});
        let job = service.post("/v1/distance-jobs", &submission).expect_status(202);
        service.database.execute(&format!(
            "UPDATE job_records SET request = '{stored_request}' WHERE request LIKE '%bray_curtis%'"
        ));
        job
    });

    let _worker = service.database.start_server(&[]);
    let [unversioned_job, current_job, newer_job] = jobs.map(|job| service.wait_for_job(&job));
    for job in [unversioned_job, current_job] {
        let result = service.get(&expect_string(&job["result_url"])).expect_status(200);
        assert_eq!(result["metrics"], json!(["jaccard"]));
    }
    assert_eq!(newer_job["error"]["code"], "internal");
    assert!(expect_string(&newer_job["error"]["detail"]).contains("format version 99"));
}
