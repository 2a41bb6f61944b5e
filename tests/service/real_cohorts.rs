use serde_json::json;

use crate::support::{TestService, expect_number, get_test_data_path};

#[test]
#[ignore = "requires PHYLOCAST_TEST_DATA"]
fn pirf_matches_published_accuracy_and_outperforms_random_forest() {
    let service = TestService::start();
    let mut win_count = 0;
    for (task, metric, threshold) in [
        ("inflammation", "auc", 0.963),
        ("immunotherapy", "auc", 0.925),
        ("t1d", "auc", 0.944),
        ("cytokine", "rmse", 247.0),
        ("age-oral", "rmse", 2.25),
    ] {
        let dataset = service.upload_task_dataset(&get_test_data_path(&format!("tasks/{task}")));
        let [pirf, random_forest] = ["pirf", "random_forest"].map(|kind| {
            let request = json!({"outcome": "outcome", "group_by": "group", "method": {"kind": kind},
                "validation": {"fold_by": "fold"}});
            expect_number(&service.get_report(&service.train_model(&dataset, request))["metrics"][metric]["mean"])
        });
        let sign = if metric == "auc" { 1.0 } else { -1.0 };
        assert!(sign * pirf >= sign * threshold, "{task}: {metric} {pirf}");
        win_count += usize::from(sign * pirf > sign * random_forest);
    }
    assert!(win_count >= 4, "PIRF is better on {win_count} of 5 tasks");
}
