use std::io::{BufRead, BufReader, Write};

use serde_json::{Value, json};

use crate::resource_limits::read_until_close;
use crate::support::{
    ADMIN_KEY, Database, ServiceProcess, TestService, simulate_cohort, to_json_samples, wait_until,
};

#[test]
fn json_logs_have_request_ids_and_no_keys_or_sample_data() {
    let database = Database::new();
    let path = database.directory.path().join("log");
    let mut command = database.build_command(&["serve", "--admin-key", ADMIN_KEY]);
    let service = ServiceProcess::start(
        command.env("RUST_LOG", "debug").stderr(std::fs::File::create(&path).unwrap()),
    );
    let train_client = service.create_key("train").client;
    let model = train_client.train_model(
        &train_client.upload_dataset(&simulate_cohort(20, 1)),
        json!({"covariates": ["sex"]}),
    );
    let build_sample = |count: i32| json!({"id": "private", "abundances": {"OTU_1": count}, "covariates": {"sex": "private"}});
    train_client.predict(&model, &[build_sample(918_273_645)]);
    let error_response = train_client
        .post(&format!("{model}/predictions"), &json!({"samples": [build_sample(-918_273_645)]}));
    error_response.expect_problem(422, "invalid_request", "918273645");
    service.get("/v1/prediction-records?sample_id=private").expect_status(200);
    service.with_key("private").get("/v1/jobs").expect_status(401);
    drop(service);

    let log = std::fs::read_to_string(path).unwrap();
    for secret in
        [ADMIN_KEY, &train_client.key.unwrap(), "private", "918273645,", "918273645 ", "female"]
    {
        assert!(!log.contains(secret), "{secret}");
    }
    // SIGKILL may have truncated the last line.
    let mut lines =
        log.lines().rev().skip(1).map(|line| serde_json::from_str::<Value>(line).unwrap());
    let line = lines.find(|line| line["status"] == 422).unwrap();
    assert_eq!(
        line["span"]["request_id"],
        error_response.headers["x-request-id"].to_str().unwrap()
    );
    assert_eq!(line["route"], "/v1/models/{model}/predictions");
}

#[test]
fn metrics_and_readiness_track_state_without_resource_names() {
    let service = TestService::start();
    let project_client = service.create_project("ward");
    let model = project_client.train_model(
        &project_client.upload_dataset(&simulate_cohort(20, 1)),
        json!({"name": "gut"}),
    );
    project_client.predict("/v1/models/gut", &to_json_samples(&simulate_cohort(1, 2)));
    let metrics = service.get("/metrics").body;
    assert!(
        metrics.contains("request_seconds_count{kind=\"prediction\",outcome=\"ok\"} 1\n"),
        "{metrics}"
    );
    assert!(metrics.contains("phylocast_database_up 1"));
    assert!(["ward", "gut", "datasets", &model[11..]].iter().all(|name| !metrics.contains(name)));

    service.database.execute("ALTER TABLE cache_epoch RENAME TO renamed_table");
    service.get("/health/ready").expect_problem(503, "database_unavailable", "database");
    service.get("/health/live").expect_status(200);
    // A replica that cannot read `cache_epoch` would miss revocations, so it stops using its key
    // cache.
    wait_until(|| (project_client.get("/v2").status == 503).then_some(()));
    service.database.execute("ALTER TABLE renamed_table RENAME TO cache_epoch");
    project_client.get("/v2").expect_status(200);
}

#[test]
fn concurrent_startup_migrates_once_and_generates_one_key() {
    let database = Database::new();
    let processes = std::thread::scope(|scope| {
        let start_process = |command| {
            scope.spawn({
                let database = &database;
                move || ServiceProcess::start(&mut database.build_command(&[command]))
            })
        };
        ["serve", "serve", "serve", "worker"]
            .map(start_process)
            .map(|thread| thread.join().unwrap())
    });
    let keys: Vec<_> =
        processes.iter().flat_map(|process| &process.key).filter(|key| *key != ADMIN_KEY).collect();
    assert_eq!(keys.len(), 1);
    assert!(
        processes[..3].iter().all(|replica| replica.with_key(keys[0]).count_items("/v1/keys") == 1)
    );
}

#[test]
fn worker_runs_jobs_of_no_jobs_replica() {
    let service = TestService::with_flags(&["--no-jobs"]);
    let _worker = ServiceProcess::start(&mut service.database.build_command(&["worker"]));
    service.train_model(&service.upload_dataset(&simulate_cohort(20, 1)), json!({}));
}

#[test]
fn shutdown_drains_in_flight_requests() {
    let database = Database::new();
    let mut service = database.start_server(&[]);
    let address = service.url.trim_start_matches("http://").to_owned();
    let body = json!({"tree": "(A:1,B:1);"}).to_string();
    let mut stream = std::net::TcpStream::connect(&address).unwrap();
    let headers = format!("Authorization: Bearer {ADMIN_KEY}\r\nContent-Length: {}", body.len());
    write!(
        stream,
        "POST /v1/trees HTTP/1.1\r\nHost: test\r\nExpect: 100-continue\r\n{headers}\r\n\r\n"
    )
    .unwrap();
    assert!(BufReader::new(&stream).lines().next().unwrap().unwrap().contains("100 Continue"));

    service.send_signal("TERM");
    wait_until(|| std::net::TcpStream::connect(&address).err());
    stream.write_all(body.as_bytes()).unwrap();
    assert!(read_until_close(stream).starts_with("HTTP/1.1 201"));
    assert!(service.child.wait().unwrap().success());
}
