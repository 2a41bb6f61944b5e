//! Access control and validation in the console. `tests/browser` tests its pages in a browser.

use phylocast_core::simulate::export_files;
use serde_json::json;

use crate::support::{
    Client, CreatedKey, HttpResponse, TestService, expect_string, simulate_cohort,
};

fn post_fields(client: &Client, path: &str, fields: &str) -> HttpResponse {
    client.send("POST", path, "application/x-www-form-urlencoded", fields.into())
}

fn sign_in(client: &Client) -> HttpResponse {
    let mut browser = client.clone();
    let fields = format!("key={}", browser.key.take().unwrap());
    post_fields(&browser, "/console/sign-in", &fields)
}

/// Signs in, and returns a client that sends the session cookie instead of the API key.
fn create_browser_client(client: &Client) -> Client {
    let response = sign_in(client);
    let cookie = response.headers["set-cookie"].to_str().unwrap().split(';').next().unwrap();
    let mut browser = client.with_header("Cookie", &format!("theme=dark; {cookie}"));
    browser.key = None;
    browser
}

#[track_caller]
fn expect_redirect(response: &HttpResponse) -> &str {
    assert_eq!(response.status, 303, "{}", response.body);
    response.headers["location"].to_str().unwrap()
}

#[track_caller]
fn expect_page(response: &HttpResponse, status: u16, expected_text: &str) {
    assert_eq!((response.status, &*response.content_type), (status, "text/html; charset=utf-8"));
    assert!(response.headers.contains_key("content-security-policy"));
    assert!(response.body.contains(expected_text), "{}", response.body);
}

#[test]
fn session_cookie_has_security_attributes_and_expires_with_its_key() {
    let service = TestService::start();
    let get_cookie =
        |client: &Client| sign_in(client).headers["set-cookie"].to_str().unwrap().to_owned();
    assert!(get_cookie(&service).ends_with("; Path=/console; HttpOnly; SameSite=Strict"));
    let tls_client = service.with_header("Origin", "https://lab.example");
    assert!(
        get_cookie(&tls_client.with_header("Sec-Fetch-Site", "same-origin")).ends_with("; Secure")
    );
    expect_page(&sign_in(&service.with_key("made-up")), 403, "unknown or revoked");

    let CreatedKey { client: train_client, url: key_url } = service.create_key("train");
    let signed_in = create_browser_client(&train_client);
    expect_page(&signed_in.get("/console/datasets"), 200, "Upload");
    signed_in.get("/v1/datasets").expect_problem(401, "unauthorized", "key");
    service.send_empty("DELETE", &key_url).expect_status(204);
    assert_eq!(expect_redirect(&signed_in.get("/console/datasets")), "/console/sign-in");
}

#[test]
fn enforces_roles_project_isolation_and_csrf_checks() {
    let service = TestService::start();
    let dataset = service.upload_dataset(&simulate_cohort(20, 1));
    let [_, second] = [1, 2].map(|_| service.train_model(&dataset, json!({"name": "gut"})));
    let page_url = second.replace("/v1", "/console");
    let admin = create_browser_client(&service);
    let promote = |client: &Client| client.send_empty("POST", &format!("{page_url}/promote"));

    let predict_client = create_browser_client(&service.create_key("predict").client);
    expect_page(&predict_client.get(&page_url), 200, "Predict and explain");
    expect_page(&predict_client.get(&format!("{page_url}/report.html")), 403, "requires train");
    expect_page(
        &predict_client.get(&format!("/console/datasets/{dataset}")),
        403,
        "requires train",
    );
    expect_page(
        &promote(&create_browser_client(&service.create_key("train").client)),
        403,
        "requires admin",
    );
    expect_page(
        &promote(&create_browser_client(&service.create_project("other"))),
        404,
        "no model",
    );
    for (header, value) in [("Sec-Fetch-Site", "same-site"), ("Origin", "http://other.example")] {
        expect_page(&promote(&admin.with_header(header, value)), 403, "another site");
        expect_page(&sign_in(&service.with_header(header, value)), 403, "another site");
    }
    assert_eq!(service.get("/v1/models/gut").expect_status(200)["version"], 1);
    assert_eq!(expect_redirect(&promote(&admin)), page_url);
    assert_eq!(service.get("/v1/models/gut").expect_status(200)["version"], 2);
}

#[test]
fn forms_share_api_validation_and_audit_records() {
    let service = TestService::with_flags(&["--max-upload-bytes", "200000"]);
    let admin = create_browser_client(&service).with_header("X-Request-Id", "by-browser");
    let upload_parts = |parts: &[_]| admin.post_form("/console/datasets", parts);
    expect_page(&upload_parts(&[("table", "t.tsv", vec![b'1'; 200_001])]), 413, "max-upload-bytes");
    let parts = export_files(&simulate_cohort(40, 1)).unwrap();
    let page_url = expect_redirect(&upload_parts(&parts)).to_owned();
    let dataset_html = admin.get(&page_url).body;
    let training_url = format!("{page_url}/training");
    let schemas = &service.get("/openapi.json").expect_status(200)["components"]["schemas"];
    for method in schemas["Method"]["oneOf"].as_array().unwrap() {
        let kind = &method["properties"]["kind"]["enum"][0];
        assert!(dataset_html.contains(&format!("<option value={kind}>")), "{kind}");
    }
    expect_page(&post_fields(&admin, &training_url, "outcome=%3Cb%3E"), 422, "&lt;b&gt;");

    let fields = "outcome=marker&method=ridge&name=gut&task=&folds=2&covariates=age&covariates=sex";
    let job =
        expect_redirect(&post_fields(&admin, &training_url, fields)).replace("/console", "/v1");
    let model =
        expect_string(&service.get(&format!("{job}?wait=600")).expect_status(200)["result_url"]);
    assert_eq!(service.get(&model).expect_status(200)["covariates"][1]["name"], "sex");
    assert_eq!(service.get_report(&model)["folds"].as_array().unwrap().len(), 2);

    let samples: Vec<_> = parts.into_iter().filter(|part| part.0 != "tree").collect();
    let response = admin.post_form("/console/models/gut/predictions?explain=3", &samples);
    expect_page(&response, 200, "Contributions to the prediction");
    let records = service.list_items("/v1/prediction-records");
    assert_eq!(records.len(), 40);
    assert!(records[0].to_string().contains("by-browser"));
    assert!(json!(service.list_items("/v1/events")).to_string().contains("by-browser"));
}
