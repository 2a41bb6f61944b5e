//! Property: a sample has one result as a file, a raw profile, JSON, a tensor and a row of a
//! prediction job.

use std::collections::BTreeMap;

use phylocast_core::numeric::random::{Seed, draw_uniform_index};
use serde_json::{Value, json};

use crate::support::{Client, TestService, expect_number, expect_string};

type Profile = BTreeMap<String, usize>;

/// A random profile that lists every rank. Genera and the kingdom hold reads of their own too.
/// `genus_count` above 6 adds taxa that the models never saw.
fn simulate_profile(seed: Seed, genus_count: usize, is_case: bool) -> Profile {
    let mut rng = seed.to_rng();
    let mut draw = |limit| draw_uniform_index(&mut rng, limit);
    let mut profile = Profile::new();
    let mut add_reads = |lineage: &str, count: usize| {
        for end in lineage.match_indices('|').map(|(end, _)| end).chain([lineage.len()]) {
            *profile.entry(lineage[..end].into()).or_default() += count;
        }
    };
    for genus in 0..genus_count {
        let lineage = format!("k__Bacteria|p__P{}|g__G{genus}", genus % 2);
        add_reads(&lineage, draw(20));
        for species in 0..3 {
            let limit = if is_case && genus == 0 { 900 } else { 200 };
            add_reads(&format!("{lineage}|s__G{genus}_{species}"), draw(limit) * draw(3));
        }
    }
    add_reads("k__Bacteria", draw(30));
    add_reads("UNCLASSIFIED", draw(2) * draw(400));
    add_reads("k__Eukaryota|p__Chordata|g__Homo|s__Homo_sapiens", draw(2) * draw(400));
    profile
}

fn format_table(profiles: &[Profile], get_heading: impl Fn(usize) -> String) -> Vec<u8> {
    let mut text = String::from("clade_name");
    text.extend((0..profiles.len()).map(|index| format!("\t{}", get_heading(index))));
    for id in profiles[0].keys() {
        text += &format!("\n{id}");
        text.extend(profiles.iter().map(|profile| format!("\t{}", profile[id])));
    }
    text.into()
}

fn upload_profiles(service: &Client, profiles: &[Profile], rank: &str) -> String {
    let rows = (0..profiles.len()).map(|index| format!("S{index}\t{}\n", ["no", "yes"][index % 2]));
    let parts = [
        ("table", "table.tsv", format_table(profiles, |index| format!("S{index}"))),
        ("metadata", "metadata.tsv", format!("id\tdiagnosis\n{}", rows.collect::<String>()).into()),
        ("rank", "", rank.into()),
    ];
    expect_string(&service.post_form("/v1/datasets", &parts).expect_status(201)["id"])
}

fn check_routes(service: &Client, model_url: &str, profiles: &[Profile], dataset_id: &str) {
    let to_json = |(index, profile): (usize, &Profile)| {
        let abundances: BTreeMap<_, _> = profile.iter().filter(|entry| *entry.1 > 0).collect();
        json!({"id": format!("S{index}"), "abundances": abundances})
    };
    let samples: Vec<Value> = profiles.iter().enumerate().map(to_json).collect();
    let expected = service.predict(model_url, &samples);
    assert!(expected.iter().all(|prediction| prediction["status"] == "ok"), "{expected:?}");

    // As at upload, column names lose a profiler's suffix to match the metadata.
    let rows: String = (0..profiles.len()).map(|index| format!("S{index}\t1\n")).collect();
    let parts = [
        ("table", "table.tsv", format_table(profiles, |index| format!("S{index}_profile"))),
        ("metadata", "metadata.tsv", format!("id\tplate\n{rows}").into()),
    ];
    let from_file = service.post_form(&format!("{model_url}/predictions"), &parts);
    assert_eq!(from_file.expect_status(200)["predictions"], json!(expected));

    let model_id = model_url.rsplit('/').next().unwrap();
    let job =
        service.post("/v1/prediction-jobs", &json!({"dataset_id": dataset_id, "model": model_id}));
    let from_job = service.get(&service.wait_for_result_url(&job)).expect_status(200);
    assert_eq!(from_job["predictions"], json!(expected));

    let ids: Vec<&String> = profiles[0].keys().collect();
    let values: Vec<&usize> = profiles.iter().flat_map(Profile::values).collect();
    let sample_ids: Vec<&Value> = samples.iter().map(|sample| &sample["id"]).collect();
    let request = json!({"inputs": [
        {"name": "abundances", "datatype": "FP64", "shape": [profiles.len(), ids.len()], "data": values},
        {"name": "feature_ids", "datatype": "BYTES", "shape": [ids.len()], "data": ids},
        {"name": "sample_ids", "datatype": "BYTES", "shape": [samples.len()], "data": sample_ids},
    ]});
    let tensors =
        service.post(&format!("/v2/models/{model_id}/infer"), &request).expect_status(200);
    let outputs = tensors["outputs"].as_array().unwrap();

    for (index, expected) in expected.iter().enumerate() {
        let file = format_table(&profiles[index..=index], |_| "relative_abundance".into());
        let url = format!("{model_url}/profile?sample_id=S{index}");
        let from_profile = service.post_file(&url, file).expect_status(200);
        for (field, pointer) in [
            ("probability_yes", "/probabilities/yes"),
            ("known_fraction", "/quality/known_fraction"),
            ("n_unknown_features", "/quality/n_unknown_features"),
            ("depth", "/quality/depth"),
        ] {
            let expected = expect_number(expected.pointer(pointer).unwrap());
            let tensor = outputs.iter().find(|output| output["name"] == field).unwrap();
            assert_eq!(expect_number(&tensor["data"][index]), expected, "{field}");
            assert_eq!(expect_number(&from_profile[field]), expected, "{field}");
        }
    }
}

#[test]
fn all_prediction_routes_give_one_result() {
    let service = TestService::start();
    let simulate = |seed: u64, sample_count: usize, genus_count: usize| -> Vec<Profile> {
        let simulate_one =
            |index| simulate_profile(Seed(seed).derive_child(index), genus_count, index % 2 == 1);
        (0..sample_count).map(simulate_one).collect()
    };
    let new_profiles = simulate(2, 12, 7);
    let new_dataset_id = upload_profiles(&service, &new_profiles, "species");
    for rank in ["species", "genus"] {
        let dataset_id = upload_profiles(&service, &simulate(1, 30, 6), rank);
        for rarefy_to in [None, Some(500)] {
            let method = json!({"kind": "auto", "trees": 20});
            let settings = json!({"method": method, "rarefy_to": rarefy_to, "validation": null});
            let model_url = service.train_model(&dataset_id, settings);
            check_routes(&service, &model_url, &new_profiles, &new_dataset_id);
        }
    }
}
