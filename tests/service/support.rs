use std::io::{BufRead, BufReader, Lines, Write};
use std::net::TcpStream;
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

use phylocast_core::dataset::Dataset;
use phylocast_core::model::Sample;
use phylocast_core::numeric::random::Seed;
use phylocast_core::simulate::{Community, export_files};
use serde_json::{Map, Value, json};
use sqlx::{AssertSqlSafe, Connection, PgConnection};
use tempfile::TempDir;
use ureq::http::Request;

pub const ADMIN_KEY: &str = "key-for-the-tests";

/// A multipart form part: field name, file name (empty for a plain field) and content.
pub type FormPart<'a> = (&'a str, &'a str, Vec<u8>);

/// Resolves `path` under `PHYLOCAST_TEST_DATA`, the public data sets. Tests that call it are
/// `#[ignore]`d, and run with `--ignored`.
pub fn get_test_data_path(path: &str) -> PathBuf {
    let directory =
        std::env::var_os("PHYLOCAST_TEST_DATA").expect("PHYLOCAST_TEST_DATA is not set");
    PathBuf::from(directory).join(path)
}

/// Simulates `sample_count` samples of 60 features, with the metadata columns `diagnosis`,
/// `marker`, `age` and `sex`.
pub fn simulate_cohort(sample_count: usize, seed: u64) -> Dataset {
    Community::generate_random(60, Seed(1)).simulate_cohort(sample_count, Seed(seed)).unwrap()
}

/// Converts the samples of `dataset` to the `samples` array of a prediction request.
pub fn to_json_samples(dataset: &Dataset) -> Vec<Value> {
    let build_sample = |row| {
        let sample = Sample::from_table(&dataset.table, None, row);
        let abundances: Map<_, _> =
            sample.abundances.iter().map(|&(id, count)| (id.into(), json!(count))).collect();
        json!({"id": sample.id, "abundances": abundances})
    };
    (0..dataset.table.sample_ids.len()).map(build_sample).collect()
}

/// Shallow merge of two JSON objects; `overrides` takes precedence.
pub fn merge_objects(mut base: Value, overrides: Value) -> Value {
    base.as_object_mut().unwrap().extend(overrides.as_object().unwrap().clone());
    base
}

pub fn expect_string(value: &Value) -> String {
    value.as_str().unwrap_or_else(|| panic!("{value} is not a string")).into()
}

pub fn expect_number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is not a number"))
}

/// Calls `poll` every 50 ms until it returns `Some`. Panics after a timeout of 180 s.
#[track_caller]
pub fn wait_until<T>(mut poll: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(value) = poll() {
            return value;
        }
        assert!(
            start.elapsed() < Duration::from_secs(180),
            "the condition was not met within the timeout"
        );
        std::thread::sleep(Duration::from_millis(50));
    }
}

pub struct Database {
    pub directory: TempDir,
    /// `None` on SQLite.
    postgres_database: Option<PostgresDatabase>,
}

struct PostgresDatabase {
    server_url: String,
    name: String,
}

impl Database {
    pub fn new() -> Self {
        Self::with_backend(std::env::var("PHYLOCAST_TEST_POSTGRES").ok())
    }

    /// Creates a database on the Postgres server at `server_url`, or on SQLite if it is `None`.
    pub fn with_backend(server_url: Option<String>) -> Self {
        let name = format!("test_{}", uuid::Uuid::now_v7().simple());
        let postgres = server_url.map(|server_url| PostgresDatabase { server_url, name });
        let database = Self {
            directory: TempDir::with_prefix("it's a, test;").unwrap(),
            postgres_database: postgres,
        };
        database.execute_admin_statement("CREATE DATABASE", "");
        database
    }

    fn execute_admin_statement(&self, statement: &str, options: &str) {
        let Some(PostgresDatabase { server_url, name }) = &self.postgres_database else { return };
        block_on(async {
            let sql = AssertSqlSafe(format!("{statement} {name} {options}"));
            sqlx::raw_sql(sql)
                .execute(&mut PgConnection::connect(server_url).await.unwrap())
                .await
                .unwrap();
        });
    }

    fn get_postgres_url(&self) -> Option<String> {
        let PostgresDatabase { server_url, name } = self.postgres_database.as_ref()?;
        Some(format!("{}/{name}", server_url.rsplit_once('/').unwrap().0))
    }

    /// Executes `sql` on a direct connection, bypassing the service.
    pub fn execute(&self, sql: &str) {
        let sql = AssertSqlSafe(sql);
        block_on(async {
            if let Some(url) = self.get_postgres_url() {
                let mut connection = PgConnection::connect(&url).await.unwrap();
                sqlx::raw_sql(sql).execute(&mut connection).await.unwrap();
            } else {
                let database_path = self.directory.path().join("phylocast.sqlite");
                let options = sqlx::sqlite::SqliteConnectOptions::new().filename(database_path);
                let mut connection = sqlx::SqliteConnection::connect_with(&options).await.unwrap();
                sqlx::raw_sql(sql).execute(&mut connection).await.unwrap();
            }
        });
    }

    /// Builds a command that runs the binary on this database, with no admin key.
    pub fn build_command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_phylocast"));
        command.args(arguments).env_clear().env("RUST_LOG", "error");
        // At the default niceness, job threads would starve on a loaded machine.
        command.env("PHYLOCAST_JOB_NICENESS", "0");
        command
            .env("PHYLOCAST_DATA_DIR", self.directory.path())
            .env("PHYLOCAST_LISTEN", "127.0.0.1:0");
        command.envs(self.get_postgres_url().map(|url| ("DATABASE_URL", url)));
        command
    }

    pub fn start_server(&self, flags: &[&str]) -> ServiceProcess {
        ServiceProcess::start(self.build_command(&["serve", "--admin-key", ADMIN_KEY]).args(flags))
    }
}

impl Drop for Database {
    fn drop(&mut self) {
        self.execute_admin_statement("DROP DATABASE", "WITH (FORCE)");
    }
}

fn block_on(future: impl Future<Output = ()>) {
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(future);
}

/// A running service, killed when dropped.
pub struct ServiceProcess {
    pub child: Child,
    pub stdout_lines: Lines<BufReader<ChildStdout>>,
    client: Client,
}

/// An HTTP client with an optional API key and extra headers.
#[derive(Clone)]
pub struct Client {
    pub url: String,
    pub key: Option<String>,
    headers: Vec<(String, String)>,
}

impl std::ops::Deref for ServiceProcess {
    type Target = Client;

    fn deref(&self) -> &Client {
        &self.client
    }
}

impl std::ops::DerefMut for ServiceProcess {
    fn deref_mut(&mut self) -> &mut Client {
        &mut self.client
    }
}

/// A service and its database.
pub struct TestService {
    process: ServiceProcess,
    pub database: Database,
}

impl TestService {
    pub fn start() -> Self {
        Self::with_flags(&[])
    }

    pub fn with_flags(flags: &[&str]) -> Self {
        let database = Database::new();
        Self { process: database.start_server(flags), database }
    }
}

impl std::ops::Deref for TestService {
    type Target = ServiceProcess;

    fn deref(&self) -> &ServiceProcess {
        &self.process
    }
}

impl Drop for ServiceProcess {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

pub struct CreatedKey {
    /// A client that sends the key.
    pub client: Client,
    pub url: String,
}

pub struct HttpResponse {
    pub status: u16,
    pub content_type: String,
    pub headers: ureq::http::HeaderMap,
    pub body: String,
    pub bytes: Vec<u8>,
}

impl HttpResponse {
    /// Asserts that the response has `status`, and returns its JSON body (null if empty).
    #[track_caller]
    pub fn expect_status(&self, status: u16) -> Value {
        assert_eq!(self.status, status, "{}", self.body);
        if self.body.is_empty() { Value::Null } else { serde_json::from_str(&self.body).unwrap() }
    }

    /// Asserts a problem document with `status` and `code`, whose `detail` contains
    /// `expected_detail`.
    #[track_caller]
    pub fn expect_problem(&self, status: u16, code: &str, expected_detail: &str) -> Value {
        let problem = self.expect_status(status);
        assert_eq!(self.content_type, "application/problem+json");
        assert_eq!(problem["code"], code, "{problem}");
        assert!(
            expect_string(&problem["detail"]).contains(expected_detail),
            "no {expected_detail:?} in {problem}"
        );
        problem
    }
}

impl ServiceProcess {
    pub fn send_signal(&self, signal_name: &str) {
        let kill_command = format!("kill -{signal_name} {}", self.child.id());
        assert!(Command::new("sh").args(["-c", &kill_command]).status().unwrap().success());
    }

    /// Spawns `command` and blocks until it prints `Listening on` or `Waiting for jobs`. The client
    /// uses the admin key that it prints, or else [`ADMIN_KEY`].
    pub fn start(command: &mut Command) -> Self {
        let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
        let stdout_lines = BufReader::new(child.stdout.take().unwrap()).lines();
        let client =
            Client { url: String::new(), key: Some(ADMIN_KEY.into()), headers: Vec::new() };
        let mut process = Self { child, stdout_lines, client };
        while process.url.is_empty() {
            let line = process.stdout_lines.next().expect("the service did not start").unwrap();
            let last_token = line.rsplit(' ').next().unwrap().to_owned();
            if line.starts_with("Admin key") {
                process.key = Some(last_token);
            } else if line.starts_with("Listening on") {
                process.url = last_token;
            } else if line == "Waiting for jobs" {
                break;
            }
        }
        process
    }
}

impl Client {
    pub fn with_key(&self, key: &str) -> Self {
        Self { key: Some(key.into()), ..self.clone() }
    }

    pub fn with_header(&self, name: &str, value: &str) -> Self {
        let mut client = self.clone();
        client.headers.push((name.into(), value.into()));
        client
    }

    /// Creates an API key with `role` in this client's project.
    pub fn create_key(&self, role: &str) -> CreatedKey {
        let created =
            self.post("/v1/keys", &json!({"name": role, "role": role})).expect_status(201);
        CreatedKey {
            client: self.with_key(&expect_string(&created["key"])),
            url: format!("/v1/keys/{}", expect_string(&created["id"])),
        }
    }

    /// Creates a project, and returns a client with its admin key.
    pub fn create_project(&self, name: &str) -> Self {
        self.with_key(&expect_string(
            &self.post("/v1/projects", &json!({"name": name})).expect_status(201)["key"],
        ))
    }

    /// Opens a connection and sends the headers of a POST, but none of its body.
    pub fn begin_post(&self, path: &str, content_length: usize) -> TcpStream {
        let mut stream = TcpStream::connect(self.url.trim_start_matches("http://")).unwrap();
        let key = self.key.as_deref().unwrap_or_default();
        let headers = format!("Authorization: Bearer {key}\r\nContent-Length: {content_length}");
        write!(
            stream,
            "POST {path} HTTP/1.1\r\nHost: test\r\nConnection: close\r\n{headers}\r\n\r\n"
        )
        .unwrap();
        stream
    }

    pub fn post_file(&self, path: &str, file: impl Into<Vec<u8>>) -> HttpResponse {
        self.send("POST", path, "application/octet-stream", file.into())
    }

    pub fn set_audit_settings(&self, record_predictions: bool, retention_days: Option<u32>) {
        let audit =
            json!({"record_predictions": record_predictions, "retention_days": retention_days});
        self.send("PUT", "/v1/project/audit", "application/json", audit.to_string().into())
            .expect_status(200);
    }

    /// Returns the `action` of each audit event, oldest first.
    pub fn list_event_actions(&self) -> Vec<String> {
        self.list_items("/v1/events?limit=1000")
            .iter()
            .rev()
            .map(|event| expect_string(&event["action"]))
            .collect()
    }

    pub fn send(
        &self,
        method: &str,
        path: &str,
        content_type: &str,
        body: Vec<u8>,
    ) -> HttpResponse {
        self.try_send(method, path, content_type, body).unwrap()
    }

    pub fn try_send(
        &self,
        method: &str,
        path: &str,
        content_type: &str,
        body: Vec<u8>,
    ) -> Result<HttpResponse, ureq::Error> {
        let mut request = Request::builder().method(method).uri(format!("{}{path}", self.url));
        if let Some(key) = &self.key {
            request = request.header("Authorization", format!("Bearer {key}"));
        }
        for (name, value) in &self.headers {
            request = request.header(name, value);
        }
        let config =
            ureq::Agent::config_builder().http_status_as_error(false).proxy(None).max_redirects(0);
        let request = request.header("Content-Type", content_type).body(body)?;
        let (head, mut body) = config.build().new_agent().run(request)?.into_parts();
        let bytes = body.with_config().read_to_vec()?;
        let content_type = head.headers.get("Content-Type");
        Ok(HttpResponse {
            status: head.status.as_u16(),
            content_type: content_type.map_or("", |value| value.to_str().unwrap()).into(),
            headers: head.headers,
            body: String::from_utf8_lossy(&bytes).into(),
            bytes,
        })
    }

    pub fn send_empty(&self, method: &str, path: &str) -> HttpResponse {
        self.send(method, path, "application/json", Vec::new())
    }

    pub fn get(&self, path: &str) -> HttpResponse {
        self.send_empty("GET", path)
    }

    pub fn post(&self, path: &str, body: &Value) -> HttpResponse {
        self.send("POST", path, "application/json", body.to_string().into())
    }

    pub fn post_form(&self, path: &str, parts: &[FormPart]) -> HttpResponse {
        let mut body = Vec::new();
        let boundary = uuid::Uuid::now_v7();
        for (name, file_name, content) in parts {
            let file_name = if file_name.is_empty() {
                String::new()
            } else {
                format!("; filename=\"{file_name}\"")
            };
            let head = format!(
                "--{boundary}\r\nContent-Disposition: form-data; name=\"{name}\"{file_name}"
            );
            body.extend([head.as_bytes(), b"\r\n\r\n", content, b"\r\n"].concat());
        }
        body.extend(format!("--{boundary}--\r\n").bytes());
        self.send("POST", path, &format!("multipart/form-data; boundary={boundary}"), body)
    }

    /// Uploads `dataset`, and returns its id.
    pub fn upload_dataset(&self, dataset: &Dataset) -> String {
        expect_string(
            &self.post_form("/v1/datasets", &export_files(dataset).unwrap()).expect_status(201)["id"],
        )
    }

    /// Uploads the table, tree and metadata of the public task in `directory`, and returns the data
    /// set id.
    pub fn upload_task_dataset(&self, directory: &Path) -> String {
        let parts = [("table", "table.tsv.gz"), ("tree", "tree.nwk"), ("metadata", "metadata.tsv")];
        let parts = parts.map(|(part, file_name)| {
            (part, file_name, std::fs::read(directory.join(file_name)).unwrap())
        });
        expect_string(&self.post_form("/v1/datasets", &parts).expect_status(201)["id"])
    }

    /// Posts a training job: a 50-tree PIRF on `diagnosis` without validation, merged with
    /// `overrides`.
    pub fn post_training_job(&self, dataset_id: &str, overrides: Value) -> HttpResponse {
        let defaults = json!({"dataset_id": dataset_id, "outcome": "diagnosis", "validation": null,
            "method": {"kind": "pirf", "trees": 50}});
        self.post("/v1/training-jobs", &merge_objects(defaults, overrides))
    }

    /// Waits up to 600 s for `job` to finish, and returns its final state.
    pub fn wait_for_job(&self, job: &Value) -> Value {
        self.get(&format!("/v1/jobs/{}?wait=600", expect_string(&job["id"]))).expect_status(200)
    }

    /// Asserts that `response` is a 202 and that its job succeeds, and returns the job's
    /// `result_url`.
    #[track_caller]
    pub fn wait_for_result_url(&self, response: &HttpResponse) -> String {
        let job = self.wait_for_job(&response.expect_status(202));
        assert_eq!(job["status"], "succeeded", "{job}");
        expect_string(&job["result_url"])
    }

    /// Trains a model, and returns its URL.
    #[track_caller]
    pub fn train_model(&self, dataset_id: &str, overrides: Value) -> String {
        self.wait_for_result_url(&self.post_training_job(dataset_id, overrides))
    }

    pub fn get_report(&self, model_url: &str) -> Value {
        self.get(&format!("{model_url}/report")).expect_status(200)
    }

    #[track_caller]
    pub fn predict(&self, model_url: &str, samples: &[Value]) -> Vec<Value> {
        let response = self.post(&format!("{model_url}/predictions"), &json!({"samples": samples}));
        response.expect_status(200)["predictions"].as_array().unwrap().clone()
    }

    pub fn list_items(&self, collection_url: &str) -> Vec<Value> {
        self.get(collection_url).expect_status(200)["items"].as_array().unwrap().clone()
    }

    pub fn count_items(&self, collection_url: &str) -> usize {
        self.list_items(collection_url).len()
    }
}
