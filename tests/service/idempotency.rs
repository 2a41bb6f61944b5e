use phylocast_core::simulate::export_files;
use serde_json::json;

use crate::characters;
use crate::support::{Client, Database, HttpResponse, TestService, expect_string, simulate_cohort};

type PostFn<'a> = &'a dyn Fn(&Client, &str) -> HttpResponse;

#[test]
fn retried_post_creates_one_resource() {
    let service = TestService::start();
    let parts = export_files(&simulate_cohort(20, 1)).unwrap();
    let dataset = service.upload_dataset(&simulate_cohort(20, 1));
    let file = service.get(&format!("{}/export", service.train_model(&dataset, json!({})))).bytes;
    let posts: [(&str, PostFn); 7] = [
        ("/v1/models", &|client, path| client.post_file(path, file.clone())),
        ("/v1/datasets", &|client, path| client.post_form(path, &parts)),
        ("/v1/trees", &|client, path| client.post(path, &json!({"tree": "(A:1,B:1);"}))),
        ("/v1/character-matrices", &|client, path| {
            client.post_form(path, &[characters::simulate_matrix(8, 1)])
        }),
        ("/v1/keys", &|client, path| client.post(path, &json!({"name": "a", "role": "train"}))),
        ("/v1/projects", &|client, path| client.post(path, &json!({"name": "a"}))),
        ("/v1/jobs", &|client, _| client.post_training_job(&dataset, json!({}))),
    ];
    for (path, send_post) in posts {
        let client = service.with_header("Idempotency-Key", path);
        let initial_count = service.count_items(path);
        let first = send_post(&client, path);
        let second = send_post(&client, path);
        let replay = second.expect_status(first.status);
        assert_eq!(
            expect_string(&replay["id"]),
            expect_string(&first.expect_status(first.status)["id"])
        );
        assert!(replay["key"].is_null(), "a key is shown only once");
        assert_eq!(service.count_items(path), initial_count + 1, "{path}");
    }
}

#[test]
fn concurrent_retries_on_two_replicas_create_one_job() {
    let database = Database::new();
    let replicas = [database.start_server(&[]), database.start_server(&[])];
    let dataset = &replicas[0].upload_dataset(&simulate_cohort(20, 1));
    let ids = std::thread::scope(|scope| {
        let send_post = |index: usize| {
            let client = replicas[index % 2].with_header("Idempotency-Key", "order-7");
            scope.spawn(move || {
                client.post_training_job(dataset, json!({})).expect_status(202)["id"].take()
            })
        };
        [0, 1, 2, 3, 4, 5].map(send_post).map(|thread| thread.join().unwrap())
    });
    assert!(ids.iter().all(|id| *id == ids[0]));
    assert_eq!(replicas[0].count_items("/v1/jobs"), 1);
}

#[test]
fn idempotency_key_is_scoped_to_one_successful_request_and_project() {
    let service = TestService::start();
    let send_post = |client: &Client, tree: &str| {
        client.with_header("Idempotency-Key", "k").post("/v1/trees", &json!({"tree": tree}))
    };
    send_post(&service, "(A:1,").expect_status(422);
    let tree = expect_string(&send_post(&service, "(A:1,B:1);").expect_status(201)["id"]);
    send_post(&service, "(A:1,C:1);").expect_problem(422, "invalid_request", "different request");
    assert_ne!(
        send_post(&service.create_project("other"), "(A:1,B:1);").expect_status(201)["id"],
        tree
    );

    // A retry after deletion does not recreate the resource.
    service.send_empty("DELETE", &format!("/v1/trees/{tree}")).expect_status(204);
    send_post(&service, "(A:1,B:1);").expect_problem(404, "not_found", &tree);
}
