use std::process::Command;

use serde_json::Value;

use crate::support::Database;

#[test]
#[ignore = "requires curl"]
fn demo_curl_commands_run_verbatim() {
    let database = Database::new();
    let mut service = database.start_server(&["--demo"]);
    let lines = service
        .stdout_lines
        .by_ref()
        .map(Result::unwrap)
        .take_while(|line| !line.contains("Ctrl-C"));
    let commands: Vec<String> = lines.filter(|line| line.starts_with("curl")).collect();
    let run_command = |command: &String| {
        let output =
            Command::new("sh").args(["-c", command]).env("no_proxy", "*").output().unwrap();
        serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{command}: {output:?}"))
    };
    let responses: Vec<Value> = commands.iter().map(run_command).collect();
    assert_eq!(responses[0]["predictions"][2]["status"], "ok");
    assert!(responses[1]["metrics"]["auc"]["mean"].as_f64().unwrap() > 0.75);
    assert_eq!(responses[2]["n_samples"], 200);
    assert_eq!(service.wait_for_job(&responses[3])["status"], "succeeded");
    assert_eq!(responses[4]["items"].as_array().unwrap().len(), 2);

    drop(service);
    let mut restarted = database.start_server(&[]);
    restarted.key =
        commands[0].split(['\'', ' ']).find(|token| token.starts_with("pc_")).map(Into::into);
    restarted.get("/v1/jobs").expect_problem(401, "unauthorized", "unknown or revoked");
}

#[test]
fn demo_model_predicts_demo_samples() {
    let database = Database::new();
    let mut service = database.start_server(&["--demo"]);
    assert!(service.stdout_lines.any(|line| line.unwrap().starts_with("curl")));
    let table = std::fs::read(database.directory.path().join("demo/new-samples.tsv")).unwrap();
    let response = service.post_form("/v1/models/demo/predictions", &[("table", "new.tsv", table)]);
    assert_eq!(response.expect_status(200)["predictions"][2]["status"], "ok");
}
