use std::io::{Read, Write};
use std::net::TcpStream;

use serde_json::json;

use crate::support::{TestService, simulate_cohort, to_json_samples, wait_until};

/// Reads `stream` until the service closes the connection.
pub fn read_until_close(mut stream: TcpStream) -> String {
    let mut response = String::new();
    stream.read_to_string(&mut response).ok();
    response
}

#[test]
fn queue_limit_applies_per_project() {
    let service = TestService::with_flags(&["--no-jobs", "--max-queued-jobs=2"]);
    let dataset = service.upload_dataset(&simulate_cohort(20, 1));
    let responses = [(); 3].map(|()| service.post_training_job(&dataset, json!({})));
    assert_eq!(responses[1].expect_status(202)["status"], "queued");
    responses[2].expect_problem(429, "queue_full", "2 queued jobs");
    assert_eq!(responses[2].headers["retry-after"], "30");
    let other = service.create_project("other");
    other
        .post_training_job(&other.upload_dataset(&simulate_cohort(20, 1)), json!({}))
        .expect_status(202);
}

#[test]
fn rejects_job_above_memory_limit_at_submission() {
    let service = TestService::with_flags(&["--max-job-bytes=5000"]);
    let dataset = service.upload_dataset(&simulate_cohort(40, 1));
    let distances = json!({"dataset_id": dataset, "metrics": ["bray_curtis"]});
    for response in [
        service.post_training_job(&dataset, json!({})),
        service.post("/v1/distance-jobs", &distances),
    ] {
        response.expect_problem(422, "limit_exceeded", "--max-job-bytes");
    }
    assert_eq!(service.count_items("/v1/jobs"), 0);
}

#[test]
fn upload_buffer_is_bounded_and_exempts_small_requests() {
    let service =
        TestService::with_flags(&["--max-upload-bytes=4000000", "--max-buffered-bytes=4000000"]);
    let body = vec![b' '; 3_500_000];
    let mut streams = [(); 2].map(|()| service.begin_post("/v1/datasets", body.len() + 1));
    for stream in &mut streams {
        // The service may close the rejected connection before the whole body is written.
        stream.write_all(&body).ok();
        stream.set_nonblocking(true).unwrap();
    }
    let rejection = wait_until(|| {
        let mut buffer = [0; 2000];
        let length = streams.iter_mut().find_map(|stream| stream.read(&mut buffer).ok())?;
        Some(String::from_utf8_lossy(&buffer[..length]).into_owned())
    });
    assert!(
        rejection.starts_with("HTTP/1.1 503") && rejection.contains("retry-after"),
        "{rejection}"
    );
    service.upload_dataset(&simulate_cohort(20, 1));

    drop(streams);
    let try_upload = || service.try_send("POST", "/v1/datasets", "application/json", body.clone());
    wait_until(|| try_upload().ok().filter(|response| response.status == 400));
}

#[test]
fn slow_clients_time_out() {
    let service = TestService::with_flags(&["--client-timeout-seconds=1"]);
    let mut partial_header_stream =
        TcpStream::connect(service.url.trim_start_matches("http://")).unwrap();
    partial_header_stream.write_all(b"GET /v1/jobs HTTP/1.1\r\nHo").unwrap();
    let idle_stream = service.begin_post("/v1/datasets", 100);
    let mut slow_stream = service.begin_post("/v1/datasets", 1_000_000);
    wait_until(|| slow_stream.write_all(b" ").err());
    assert!(read_until_close(idle_stream).starts_with("HTTP/1.1 408"));
    assert!(!read_until_close(partial_header_stream).contains("200"));
}

#[test]
fn model_above_cache_capacity_is_served_uncached() {
    let service = TestService::with_flags(&["--model-cache-bytes=100"]);
    let model = service.train_model(&service.upload_dataset(&simulate_cohort(40, 1)), json!({}));
    let samples = to_json_samples(&simulate_cohort(1, 2));
    assert_eq!(service.predict(&model, &samples)[0]["status"], "ok");
    service.database.execute("DELETE FROM models");
    let post_prediction =
        || service.post(&format!("{model}/predictions"), &json!({"samples": samples}));
    wait_until(|| (post_prediction().status == 404).then_some(()));
}

#[test]
#[cfg(target_os = "linux")]
fn job_threads_run_at_configured_niceness() {
    let service = TestService::with_flags(&["--job-niceness=3", "--threads=2"]);
    let read_stat = |task: &std::path::Path| std::fs::read_to_string(task.join("stat")).ok();
    let parse_niceness =
        |stat: &str| -> Option<i32> { stat.rsplit_once(") ")?.1.split(' ').nth(16)?.parse().ok() };
    let process_directory = std::path::PathBuf::from(format!("/proc/{}", service.child.id()));
    let process_niceness = parse_niceness(&read_stat(&process_directory).unwrap()).unwrap();
    let expected = Some((process_niceness + 3).min(19));
    wait_until(|| {
        let tasks = std::fs::read_dir(process_directory.join("task")).unwrap().flatten();
        let job_threads =
            tasks.filter_map(|task| read_stat(&task.path())).filter(|stat| stat.contains("(job-"));
        (job_threads.filter(|stat| parse_niceness(stat) == expected).count() == 2).then_some(())
    });
}
