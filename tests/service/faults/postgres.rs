//! A Postgres server dedicated to one test, which may crash it.

use std::os::unix::fs::{MetadataExt, chown};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use tempfile::TempDir;

const NOBODY_UID: u32 = 65_534;

pub struct PostgresServer {
    pub directory: TempDir,
    port: u16,
    /// Postgres refuses to run as root.
    uid: Option<u32>,
}

impl PostgresServer {
    pub fn new() -> Self {
        let directory = tempfile::tempdir().unwrap();
        let uid = (directory.path().metadata().unwrap().uid() == 0).then_some(NOBODY_UID);
        chown(&directory, uid, uid).unwrap();
        let port = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let server = Self { directory, port, uid };
        assert!(server.run_tool(
            "initdb",
            &["--username=tester", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync"]
        ));
        server
    }

    pub fn url(&self) -> String {
        format!("postgres://tester@127.0.0.1:{}/postgres", self.port)
    }

    pub fn start(&self, settings: &str) {
        let options = format!("-h 127.0.0.1 -p {} -k '' {settings}", self.port);
        assert!(self.run_tool("pg_ctl", &["start", "--wait", "--log=log", "--options", &options]));
    }

    /// Stops the server without a checkpoint, so the next start recovers from the write-ahead log.
    pub fn crash(&self) -> bool {
        self.run_tool("pg_ctl", &["stop", "--mode=immediate"])
    }

    /// Writes a self-signed certificate for 127.0.0.1 to `{name}.crt` and its key to `{name}.key`.
    /// Returns the certificate's path.
    pub fn create_certificate(&self, name: &str) -> PathBuf {
        let certificate = format!("{name}.crt");
        let key = format!("{name}.key");
        let mut openssl = self.build_command("openssl".into());
        openssl.args([
            "req",
            "-x509",
            "-newkey",
            "rsa:2048",
            "-nodes",
            "-subj",
            &format!("/CN={name}"),
        ]);
        openssl.args([
            "-addext",
            "subjectAltName=IP:127.0.0.1",
            "-addext",
            "basicConstraints=CA:FALSE",
        ]);
        assert!(
            openssl
                .args(["-out", &certificate, "-keyout", &key])
                .output()
                .unwrap()
                .status
                .success()
        );
        self.directory.path().join(certificate)
    }

    fn run_tool(&self, tool: &str, arguments: &[&str]) -> bool {
        // Debian does not put the server binaries on `PATH`.
        let versions = std::fs::read_dir("/usr/lib/postgresql").into_iter().flatten().flatten();
        let program = versions.map(|version| version.path().join("bin").join(tool)).max();
        let mut command = self.build_command(program.unwrap_or(tool.into()));
        command
            .args(arguments)
            .env("PGDATA", "data")
            .stdout(Stdio::null())
            .status()
            .unwrap()
            .success()
    }

    fn build_command(&self, program: PathBuf) -> Command {
        let mut command = Command::new(program);
        if let Some(uid) = self.uid {
            command.uid(uid).gid(uid);
        }
        command.current_dir(&self.directory);
        command
    }
}

impl Drop for PostgresServer {
    fn drop(&mut self) {
        self.crash();
    }
}
