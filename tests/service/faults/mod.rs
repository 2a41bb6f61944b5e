//! Fault injection: crashed and suspended processes, a database crash and a full disk. No
//! acknowledged write may be lost.

mod load;
mod postgres;

use std::io::Write;
use std::path::PathBuf;
use std::process::Command;

use load::LoadGenerator;
use postgres::PostgresServer;
use serde_json::{Value, json};

use crate::jobs::{start_long_job, wait_for_progress};
use crate::support::{
    ADMIN_KEY, Client, Database, ServiceProcess, expect_string, simulate_cohort, wait_until,
};

struct Worker {
    process: ServiceProcess,
    log_path: PathBuf,
}

impl Worker {
    fn start(database: &Database) -> Self {
        let log_path = database.directory.path().join(uuid::Uuid::now_v7().to_string());
        let mut command = database.build_command(&["worker", "--threads=1"]);
        command.env("RUST_LOG", "phylocast=info").stderr(std::fs::File::create(&log_path).unwrap());
        Self { process: ServiceProcess::start(&mut command), log_path }
    }

    fn has_started(&self, job: &Value) -> bool {
        let log = std::fs::read_to_string(&self.log_path).unwrap();
        log.lines()
            .any(|line| line.contains("\"started\"") && line.contains(&expect_string(&job["id"])))
    }
}

/// Starts a training job of a few seconds, and waits until its status is `running`.
fn start_job(service: &Client, dataset: &str) -> Value {
    let overrides =
        json!({"method": {"kind": "pirf", "trees": 2000}, "validation": {"repeats": 6}});
    let job = service.post_training_job(dataset, overrides).expect_status(202);
    let url = format!("/v1/jobs/{}", expect_string(&job["id"]));
    wait_until(|| (service.get(&url).expect_status(200)["status"] == "running").then_some(()));
    job
}

fn find_worker_index(job: &Value, workers: &[Worker]) -> usize {
    wait_until(|| workers.iter().position(|worker| worker.has_started(job)))
}

/// Asserts that there are `job_count` jobs, and that each succeeded and stored exactly the model at
/// its `result_url`.
fn assert_one_model_per_job(service: &Client, job_count: usize) {
    let assert_has_model = |job: &Value| {
        let job = service.wait_for_job(job);
        assert_eq!(job["status"], "succeeded", "{job}");
        assert_eq!(
            service.get(&expect_string(&job["result_url"])).expect_status(200)["job_id"],
            job["id"]
        );
    };
    service.list_items("/v1/jobs").iter().for_each(assert_has_model);
    assert_eq!(
        [service.count_items("/v1/jobs"), service.count_items("/v1/models")],
        [job_count; 2]
    );
}

/// Uploads a data set, trains the model `gut` on it, and returns the data set id.
fn upload_and_train(service: &Client) -> String {
    let dataset = service.upload_dataset(&simulate_cohort(100, 1));
    service.train_model(&dataset, json!({"name": "gut"}));
    dataset
}

fn kill_during_upload(replica: &mut ServiceProcess) {
    let mut upload = replica.begin_post("/v1/datasets", 10_000_000);
    upload.write_all(&[b' '; 5_000_000]).unwrap();
    replica.child.kill().unwrap();
    replica.child.wait().unwrap();
}

#[test]
#[ignore = "requires the Postgres server binaries"]
fn two_replicas_and_two_workers_on_postgres_recover_from_every_fault() {
    let postgres = PostgresServer::new();
    postgres.start("");
    let database = Database::with_backend(Some(postgres.url()));
    let service = database.start_server(&["--no-jobs"]);
    let mut second = database.start_server(&["--no-jobs"]);
    let mut workers = [Worker::start(&database), Worker::start(&database)];
    let dataset = upload_and_train(&service);
    let load = LoadGenerator::start(&[&service, &second]);

    let job = start_job(&service, &dataset);
    let killed_index = find_worker_index(&job, &workers);
    workers[killed_index].process.send_signal("KILL");
    kill_during_upload(&mut second);
    assert_one_model_per_job(&service, 2);
    assert!(workers[1 - killed_index].has_started(&job), "the other worker did not claim the job");
    assert_eq!(service.count_items("/v1/datasets"), 1);
    (workers[killed_index], second) =
        (Worker::start(&database), database.start_server(&["--no-jobs"]));
    load.add_replica(&second);

    // A worker is suspended past its heartbeat timeout, and resumes after another has taken over
    // its job.
    let job = start_job(&service, &dataset);
    let paused_index = find_worker_index(&job, &workers);
    workers[paused_index].process.send_signal("STOP");
    wait_until(|| workers[1 - paused_index].has_started(&job).then_some(()));
    workers[paused_index].process.send_signal("CONT");
    assert_one_model_per_job(&service, 3);

    start_job(&service, &dataset);
    second.post_training_job(&dataset, json!({})).expect_status(202);
    assert!(postgres.crash());
    assert_eq!(service.get("/health/ready").status, 503);
    postgres.start("");
    for replica in [&service, &second] {
        wait_until(|| (replica.get("/health/ready").status == 200).then_some(()));
    }
    load.wait_for_predictions();
    assert_one_model_per_job(&second, 5);
    load.assert_all_recorded(&service);

    // Both workers still accept jobs: each takes one of two long-running jobs.
    let jobs = [(); 2].map(|()| start_long_job(&service, &dataset));
    assert!(workers.iter().all(|worker| jobs.iter().any(|job| worker.has_started(job))));
}

#[test]
#[ignore = "slow: waits for three heartbeat timeouts"]
fn job_fails_permanently_after_three_worker_crashes() {
    let database = Database::new();
    let service = database.start_server(&["--no-jobs"]);
    let mut worker = Worker::start(&database);
    let dataset = service.upload_dataset(&simulate_cohort(100, 1));
    let job = start_long_job(&service, &dataset);
    for _ in 0..3 {
        wait_until(|| worker.has_started(&job).then_some(()));
        wait_for_progress(&service, &job);
        worker.process.send_signal("KILL");
        worker = Worker::start(&database);
    }
    let error = service.wait_for_job(&job)["error"].take();
    assert!(expect_string(&error["detail"]).contains("interrupted 3 times"), "{error}");
    service.train_model(&dataset, json!({}));
}

#[test]
#[ignore = "slow: waits for a heartbeat timeout"]
fn acknowledged_writes_survive_sigkill_on_sqlite() {
    let database = Database::with_backend(None);
    let mut first = database.start_server(&["--threads=1"]);
    let dataset = upload_and_train(&first);
    let load = LoadGenerator::start(&[&first]);
    start_job(&first, &dataset);
    kill_during_upload(&mut first);

    let second = database.start_server(&[]);
    load.add_replica(&second);
    assert_one_model_per_job(&second, 2);
    assert_eq!(second.count_items("/v1/datasets"), 1);
    load.assert_all_recorded(&second);
}

#[test]
#[ignore = "requires prlimit"]
fn sqlite_rejects_writes_on_full_disk_and_recovers_without_loss() {
    let database = Database::with_backend(None);
    let base_command = database.build_command(&[]);
    // With SIGXFSZ ignored, a write past the file size limit returns an error, as on a full disk.
    let mut shell = Command::new("sh");
    shell
        .args(["-c", "trap '' XFSZ; exec \"$0\" serve --admin-key \"$1\""])
        .arg(base_command.get_program())
        .arg(ADMIN_KEY);
    shell
        .env_clear()
        .envs(base_command.get_envs().filter_map(|(name, value)| Some((name, value?))));
    let service = ServiceProcess::start(shell.stderr(std::process::Stdio::null()));
    let set_file_size_limit = |bytes: &str| {
        let arguments = [format!("--pid={}", service.child.id()), format!("--fsize={bytes}:")];
        assert!(Command::new("prlimit").args(arguments).status().unwrap().success());
    };
    let dataset = upload_and_train(&service);
    let load = LoadGenerator::start(&[&service]);
    start_job(&service, &dataset);

    set_file_size_limit("2000000");
    let parts = phylocast_core::simulate::export_files(&simulate_cohort(500, 3)).unwrap();
    let responses = std::iter::repeat_with(|| service.post_form("/v1/datasets", &parts)).take(1000);
    let mut stored_count = 1;
    for response in responses {
        if response.status != 201 {
            response.expect_problem(503, "database_unavailable", "try again");
            break;
        }
        stored_count += 1;
    }
    assert!(stored_count <= 1000, "the file size limit was never reached");

    set_file_size_limit("unlimited");
    load.wait_for_predictions();
    assert_one_model_per_job(&service, 2);
    service.send_signal("KILL");
    let restarted = database.start_server(&[]);
    load.add_replica(&restarted);
    assert_eq!(restarted.count_items("/v1/datasets?limit=1000"), stored_count);
    load.assert_all_recorded(&restarted);
}

#[test]
#[ignore = "requires the Postgres server binaries, and openssl"]
fn postgres_tls_verifies_server_certificate() {
    let postgres = PostgresServer::new();
    let server_certificate = postgres.create_certificate("server");
    let unrelated_certificate = postgres.create_certificate("unrelated");
    std::fs::write(postgres.directory.path().join("data/pg_hba.conf"), "hostssl all all all trust")
        .unwrap();
    postgres.start("-c ssl=on -c ssl_cert_file=../server.crt -c ssl_key_file=../server.key");
    let database = Database::with_backend(None);
    let build_serve_command = |certificate: PathBuf| {
        let url =
            format!("{}?sslmode=verify-full&sslrootcert={}", postgres.url(), certificate.display());
        database.build_command(&["serve", "--admin-key", ADMIN_KEY, "--database-url", &url])
    };
    upload_and_train(&ServiceProcess::start(&mut build_serve_command(server_certificate)));
    let failure_output = build_serve_command(unrelated_certificate).output().unwrap();
    assert!(
        String::from_utf8_lossy(&failure_output.stderr).contains("certificate"),
        "{failure_output:?}"
    );
}
