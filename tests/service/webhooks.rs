use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;

use base64::prelude::{BASE64_STANDARD, Engine};
use hmac::{Hmac, KeyInit, Mac};
use serde_json::{Value, json};

use crate::support::{TestService, expect_string, simulate_cohort, wait_until};

/// Responds to the next request with `status`, and returns its request line, headers and body.
fn receive_request(
    listener: &TcpListener,
    status: &str,
) -> (String, HashMap<String, String>, String) {
    listener.set_nonblocking(true).unwrap();
    let (stream, _) = wait_until(|| listener.accept().ok());
    stream.set_nonblocking(false).unwrap();
    let mut stream = BufReader::new(stream);
    let mut header_lines =
        stream.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty());
    let request_line = header_lines.next().unwrap();
    let parse_header =
        |line: String| line.split_once(": ").map(|(name, value)| (name.into(), value.into()));
    let headers: HashMap<String, String> = header_lines.filter_map(parse_header).collect();
    let mut body = vec![0; headers["content-length"].parse().unwrap()];
    stream.read_exact(&mut body).unwrap();
    write!(stream.get_mut(), "HTTP/1.1 {status}\r\nContent-Length: 0\r\n\r\n").unwrap();
    (request_line, headers, String::from_utf8(body).unwrap())
}

fn bind_listener() -> (TcpListener, String) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    (listener, url)
}

#[test]
fn webhook_is_signed_retried_and_not_redirected() {
    let (listener, url) = bind_listener();
    let service = TestService::with_flags(&["--webhook-allow", &format!("{url}/hooks")]);
    let request = json!({"webhook_url": format!("{url}/hooks/7")});
    let job = service
        .post_training_job(&service.upload_dataset(&simulate_cohort(20, 1)), request)
        .expect_status(202);

    let statuses =
        ["302 Found\r\nLocation: /hooks/elsewhere", "500 Internal Server Error", "204 No Content"];
    let deliveries = statuses.map(|status| receive_request(&listener, status));
    let secret = expect_string(&service.get("/v1/project").expect_status(200)["webhook_secret"]);
    for (request_line, headers, body) in deliveries {
        assert_eq!(request_line, "POST /hooks/7 HTTP/1.1");
        let key = BASE64_STANDARD.decode(&secret["whsec_".len()..]).unwrap();
        let signed_content =
            format!("{}.{}.{body}", headers["webhook-id"], headers["webhook-timestamp"]);
        let mac = Hmac::<sha2::Sha256>::new_from_slice(&key).unwrap().chain_update(signed_content);
        mac.verify_slice(&BASE64_STANDARD.decode(&headers["webhook-signature"][3..]).unwrap())
            .unwrap();
        let data = serde_json::from_str::<Value>(&body).unwrap()["data"].take();
        assert_eq!(json!([data["id"], data["status"]]), json!([job["id"], "succeeded"]));
    }
    let get_webhook_state = || service.wait_for_job(&job)["webhook"].take();
    wait_until(|| {
        (get_webhook_state() == json!({"status": "delivered", "attempts": 3})).then_some(())
    });
}

#[test]
fn rejects_webhook_urls_outside_allowlist() {
    let ((_allowed, url), (_other, other_url)) = (bind_listener(), bind_listener());
    let assert_rejected = |service: &TestService, target: String| {
        let response = service.post_training_job(
            &service.upload_dataset(&simulate_cohort(20, 1)),
            json!({"webhook_url": target}),
        );
        response.expect_problem(422, "invalid_request", "--webhook-allow");
    };
    assert_rejected(&TestService::start(), format!("{url}/hooks"));
    let service = TestService::with_flags(&["--webhook-allow", &format!("{url}/hooks")]);
    for path in ["", "/hooksmith", "/hooks/../admin", "/hooks/%2e%2e/admin", "/hooks/..%2fadmin"] {
        assert_rejected(&service, format!("{url}{path}"));
    }
    assert_rejected(&service, format!("{other_url}/hooks"));
    assert_rejected(&service, format!("{url}@{}/hooks", &other_url["http://".len()..]));
    assert_rejected(&service, format!("{}/hooks", url.replace("http", "https")));
}
