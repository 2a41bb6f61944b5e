use serde_json::Value;

use crate::support::TestService;

#[test]
fn checked_in_specification_matches_served_one() {
    let checked_in: Value =
        serde_json::from_str(include_str!("../../openapi/openapi.json")).unwrap();
    let is_current = TestService::start().get("/openapi.json").expect_status(200) == checked_in;
    assert!(is_current, "run `cargo run -q -- openapi > openapi/openapi.json`");
}

#[test]
fn every_reference_in_the_specification_resolves() {
    let text = include_str!("../../openapi/openapi.json");
    let specification: Value = serde_json::from_str(text).unwrap();
    for suffix in text.split("\"$ref\": \"#").skip(1) {
        let pointer = suffix.split('"').next().unwrap();
        assert!(specification.pointer(pointer).is_some(), "{pointer}");
    }
}

#[test]
fn swagger_ui_disables_external_validator() {
    let service = TestService::start();
    assert!(service.get("/docs/").body.contains("swagger-ui"));
    let script = service.get("/docs/swagger-initializer.js").body;
    assert!(script.contains(r#""validatorUrl": "none""#) && script.contains("/openapi.json"));
}
