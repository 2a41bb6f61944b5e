use serde_json::{Value, json};

use crate::characters;
use crate::support::{
    ADMIN_KEY, Client, CreatedKey, Database, ServiceProcess, TestService, expect_string,
    simulate_cohort, to_json_samples, wait_until,
};

const ROLES: [&str; 4] = ["predict", "train", "admin", "operator"];

struct Route {
    method: String,
    path: String,
    /// The minimum role; `None` for a public route.
    role: Option<String>,
}

/// Returns every route in the specification.
fn list_routes(service: &Client) -> Vec<Route> {
    let specification = service.get("/openapi.json").expect_status(200);
    let mut routes = Vec::new();
    for (path, operations) in specification["paths"].as_object().unwrap() {
        for (method, operation) in operations.as_object().unwrap() {
            let security = operation.get("security").unwrap_or(&specification["security"]);
            let role = security[0]["key"][0].as_str().map(String::from);
            routes.push(Route { method: method.to_uppercase(), path: path.clone(), role });
        }
    }
    routes
}

#[test]
fn every_route_rejects_missing_revoked_and_underprivileged_keys() {
    let service = TestService::start();
    let role_clients = ["predict", "train", "admin"].map(|role| service.create_key(role).client);
    let CreatedKey { client: revoked, url } = service.create_key("admin");
    revoked.get("/v1/keys").expect_status(200);
    service.send_empty("DELETE", &url).expect_status(204);
    let mut anonymous = revoked.clone();
    anonymous.key = None;

    for Route { method, path, role } in list_routes(&service) {
        let send_request =
            |client: &Client| client.send_empty(&method, &path.replace(['{', '}'], ""));
        let Some(role) = role else {
            assert!(path.contains("/health/") || path == "/metrics", "{path} is open");
            assert_eq!(send_request(&anonymous).status, 200);
            continue;
        };
        for unauthenticated in [&anonymous, &revoked, &service.with_key("made-up")] {
            send_request(unauthenticated).expect_problem(401, "unauthorized", "key");
        }
        let (insufficient, sufficient) =
            role_clients.split_at(ROLES.iter().position(|r| *r == role).unwrap());
        for client in insufficient {
            send_request(client).expect_problem(403, "forbidden", &role);
        }
        assert!(
            sufficient.iter().all(|client| ![401, 403].contains(&send_request(client).status)),
            "{path}"
        );
    }
}

#[test]
fn predict_role_is_limited_to_model_and_prediction_routes() {
    let service = TestService::start();
    let predict_routes =
        list_routes(&service).into_iter().filter(|route| route.role.as_deref() == Some("predict"));
    let predict_routes: Vec<_> = predict_routes
        .map(|route| route.method + " " + &route.path)
        .filter(|r| !r.contains("/v2"))
        .collect();
    assert_eq!(
        predict_routes,
        [
            "GET /v1/models",
            "GET /v1/models/{model}",
            "POST /v1/models/{model}/predictions",
            "POST /v1/models/{model}/profile"
        ]
    );
    let model = service.train_model(&service.upload_dataset(&simulate_cohort(20, 1)), json!({}));
    let get_first_notice = |client: &Client| {
        expect_string(&client.get(&model).expect_status(200)["notices"][0]["message"])
    };
    assert!(!get_first_notice(&service).contains("withheld"));
    assert!(get_first_notice(&service.create_key("predict").client).contains("withheld"));
}

/// Creates one resource in each collection, and returns the ids by collection name.
fn create_all_resources(owner: &Client) -> Value {
    let get_id = |response: Value| expect_string(&response["id"]);
    let dataset = owner.upload_dataset(&simulate_cohort(20, 1));
    // Validation jobs exclude training samples, so the model is trained on another data set.
    let training_dataset = owner.upload_dataset(&simulate_cohort(20, 3));
    let model = get_id(
        owner.get(&owner.train_model(&training_dataset, json!({"name": "gut"}))).expect_status(200),
    );
    owner.predict("/v1/models/gut", &to_json_samples(&simulate_cohort(1, 2)));
    let matrix = characters::upload_matrix(owner, characters::simulate_matrix(8, 1));
    let mut ids = json!({
        "datasets": dataset, "models": model, "character-matrices": matrix,
        "trees": get_id(owner.post("/v1/trees", &json!({"tree": "(A:1,B:1);"})).expect_status(201)),
        "keys": get_id(owner.list_items("/v1/keys").remove(0)),
        "projects": get_id(owner.get("/v1/project").expect_status(200)),
    });
    for (kind, request) in build_job_requests(&ids) {
        let job =
            owner.wait_for_job(&owner.post(&format!("/v1/{kind}"), &request).expect_status(202));
        assert_eq!(job["status"], "succeeded");
        ids[kind] = job["id"].clone();
    }
    ids["jobs"] = ids["parsimony-jobs"].clone();
    ids
}

fn build_job_requests(ids: &Value) -> [(&'static str, Value); 9] {
    let dataset = &ids["datasets"];
    let matrix = &ids["character-matrices"];
    let method = json!({"kind": "random_forest", "trees": 5});
    [
        ("training-jobs", json!({"dataset_id": dataset, "outcome": "marker", "method": method})),
        ("distance-jobs", json!({"dataset_id": dataset, "metrics": ["bray_curtis"]})),
        ("prediction-jobs", json!({"dataset_id": dataset, "model": ids["models"]})),
        (
            "validation-jobs",
            json!({"dataset_id": dataset, "model": ids["models"], "match_sample_ids": false}),
        ),
        (
            "comparison-jobs",
            json!({"dataset_id": dataset, "outcome": "marker", "methods": [method]}),
        ),
        ("parsimony-jobs", json!({"matrix_id": matrix})),
        ("sweep-jobs", json!({"matrix_id": matrix, "deltas": [1]})),
        ("screener-jobs", json!({"matrix_id": matrix, "validation": null})),
        ("screening-jobs", json!({"matrix_id": matrix})),
    ]
}

#[test]
fn every_route_isolates_projects() {
    let service = TestService::start();
    let owner = service.create_project("owner");
    let other = service.create_project("other");
    let ids = create_all_resources(&owner);
    let requests = json!({
        "predictions": {"samples": to_json_samples(&simulate_cohort(1, 2))},
        "scores": {"tree": "(A,B);"},
        "infer": crate::open_inference::build_inference_request(&simulate_cohort(1, 2)),
    });
    let jobs = build_job_requests(&ids);
    let initial_actions = owner.list_event_actions();
    for Route { method, path, role } in list_routes(&service) {
        let segments: Vec<&str> = path.split('/').collect();
        if role.is_none() || role.as_deref() == Some("operator") || path == "/v2" {
            continue;
        } else if path.ends_with("-jobs") {
            let request =
                jobs.iter().find(|job| job.0 == segments[2]).expect("a request for each kind");
            other.post(&path, &request.1).expect_problem(404, "not_found", "");
        } else if path.contains('{') {
            let id = expect_string(&ids[segments[2]]);
            let url =
                path.replace("{id}", &id).replace("{model}/versions/{version}", "gut/versions/1");
            let url = url
                .replace("{file}", "bray_curtis.tsv")
                .replace("{plot}", "tree.svg")
                .replace("/profile", "/profile?sample_id=a");
            for url in [url.replace("{model}", &id), url.replace("{model}", "gut")] {
                let response = match segments[segments.len() - 1] {
                    "screenings" => other.post_form(&url, &[characters::simulate_matrix(8, 1)]),
                    last_segment if requests[last_segment].is_object() => {
                        other.post(&url, &requests[last_segment])
                    }
                    _ => other.send_empty(&method, &url),
                };
                assert_eq!(response.status, 404, "{method} {url}: {}", response.body);
                if method == "GET" && !url.ends_with("/export") {
                    assert_eq!(owner.get(&url).status, 200, "{url}");
                }
            }
        } else if method == "GET" {
            let lists_any_id = |client: &Client| {
                let body = client.get(&path).body;
                ids.as_object().unwrap().values().any(|id| body.contains(&expect_string(id)))
            };
            assert!(lists_any_id(&owner) && !lists_any_id(&other), "{path}");
        }
    }

    // A request must not combine resources of `other` with those of `owner`.
    let dataset = other.upload_dataset(&simulate_cohort(20, 1));
    let matrix = characters::upload_matrix(&other, characters::simulate_matrix(8, 1));
    for (path, request) in [
        ("/v1/prediction-jobs", json!({"dataset_id": dataset, "model": ids["models"]})),
        ("/v1/validation-jobs", json!({"dataset_id": dataset, "model": ids["models"]})),
        (
            "/v1/screener-jobs",
            json!({"matrix_id": matrix, "more_matrix_ids": [ids["character-matrices"]]}),
        ),
        (
            "/v1/datasets",
            json!({"samples": to_json_samples(&simulate_cohort(2, 1)), "tree_id": ids["trees"]}),
        ),
    ] {
        other.post(path, &request).expect_problem(404, "not_found", "");
    }
    assert_eq!(
        other.get(&other.train_model(&dataset, json!({"name": "gut"}))).expect_status(200)["version"],
        1
    );
    assert_eq!(owner.list_event_actions(), initial_actions);
}

#[test]
fn key_revocation_propagates_to_every_replica() {
    let database = Database::new();
    let first = database.start_server(&[]);
    let second = database.start_server(&[]);
    let CreatedKey { client, url } = second.create_key("predict");
    client.get("/v1/models").expect_status(200);
    first.send_empty("DELETE", &url).expect_status(204);
    wait_until(|| (client.get("/v1/models").status == 401).then_some(()));

    let key_list = first.get("/v1/keys");
    assert!(key_list.expect_status(200)["items"][0]["revoked_at"].is_string());
    assert!(!key_list.body.contains(&client.key.unwrap()));
    assert_eq!(first.list_event_actions(), ["key_created", "key_created", "key_revoked"]);
}

#[test]
fn admin_cannot_create_or_revoke_operator_keys() {
    let service = TestService::start();
    let admin = service.create_key("admin").client;
    let escalation = admin.post("/v1/keys", &json!({"name": "mine", "role": "operator"}));
    escalation.expect_problem(422, "invalid_request", "role");
    let operator_key_url =
        format!("/v1/keys/{}", expect_string(&admin.list_items("/v1/keys")[1]["id"]));
    admin.send_empty("DELETE", &operator_key_url).expect_problem(
        409,
        "conflict",
        "PHYLOCAST_ADMIN_KEY",
    );
}

#[test]
fn operator_key_creation_is_logged_in_the_target_project() {
    let service = TestService::start();
    let project =
        expect_string(&service.create_project("ward").get("/v1/project").expect_status(200)["id"]);
    service.post("/v1/projects", &json!({"name": "ward"})).expect_problem(409, "conflict", "ward");
    let request = json!({"name": "spare", "role": "admin"});
    let created =
        service.post(&format!("/v1/projects/{project}/keys"), &request).expect_status(201);
    let event = &service.with_key(&expect_string(&created["key"])).list_items("/v1/events")[0];
    assert_eq!(json!([event["key_name"], event["detail"]]), json!(["operator", "spare"]));
}

#[test]
fn generated_admin_key_is_printed_once_and_replaced_by_flag() {
    let database = Database::new();
    let generated_key = ServiceProcess::start(&mut database.build_command(&["serve"])).key.clone();
    assert_ne!(generated_key.as_deref(), Some(ADMIN_KEY));

    let mut second = ServiceProcess::start(&mut database.build_command(&["serve"]));
    assert_eq!(second.key.as_deref(), Some(ADMIN_KEY), "no key was printed");
    second.get("/v1/jobs").expect_status(401);
    second.key = generated_key.clone();
    second.get("/v1/jobs").expect_status(200);

    let mut third = database.start_server(&[]);
    third.get("/v1/jobs").expect_status(200);
    third.key = generated_key;
    third.get("/v1/jobs").expect_status(401);
}

#[test]
fn invalid_urls_return_problem_documents() {
    let service = TestService::start();
    service.get("/v1/nothing").expect_problem(404, "not_found", "/v1/nothing");
    service.send_empty("PUT", "/v1/jobs").expect_problem(405, "method_not_allowed", "PUT");
    service.get("/v1/jobs/7").expect_problem(404, "not_found", "'7'");
    service.get("/v1/models/a%00b").expect_problem(404, "not_found", "model");
    service.get("/v1/jobs?limit=0").expect_problem(422, "invalid_request", "limit");
    service.get("/v1/jobs?limt=5").expect_problem(422, "invalid_request", "limt");
}
