use itertools::iproduct;
use phylocast_core::model::Explanation;
use phylocast_core::numeric::random::Seed;
use phylocast_core::simulate::Community;
use phylocast_core::storage::Stored;
use serde_json::json;

use crate::fixtures::*;

fn sum_contributions(explanation: &Explanation) -> f64 {
    let feature_sum: f64 =
        explanation.features.iter().map(|feature| feature.effect.contribution).sum();
    explanation.baseline
        + feature_sum
        + explanation.other_features
        + explanation.covariates.values().sum::<f64>()
}

#[test]
fn contributions_sum_to_raw_output_for_every_method() {
    let (dataset, test_dataset) =
        (with_grade_and_count(&simulate_cohort(80, 1)), simulate_cohort(3, 2));
    let polynomial = json!({"kind": "mkmr", "kernels": 7, "covariate_degree": 3, "lambda": 0.05});
    let tasks = [("diagnosis", None), ("grade", None), ("marker", None), ("count", Some("counts"))];
    for (method, (outcome, task)) in
        iproduct!(list_test_methods().into_iter().chain([polynomial]), tasks)
    {
        let overrides = json!({"method": method, "outcome": outcome, "task": task, "covariates": ["age", "sex"], "calibrate": false});
        let model = fit_model(&dataset, overrides.clone());
        for row in 0..3 {
            let prediction = model.explain(&get_sample(&test_dataset, row), 5);
            let (output, explanation) = (prediction.answer, prediction.explanation.unwrap());
            let (score, member_sum) =
                (explanation.score, explanation.members.values().sum::<f64>());
            let tolerance = 1e-3 * score.abs().max(1.0);
            assert!(
                (sum_contributions(&explanation) - score).abs() < tolerance,
                "{overrides}: {explanation:?}"
            );
            assert!(
                explanation.members.is_empty()
                    || (explanation.baseline + member_sum - score).abs() < tolerance
            );

            assert_eq!(explanation.class, output.label);
            let raw_output = output
                .value
                .unwrap_or_else(|| output.probabilities.unwrap()[&output.label.unwrap()]);
            let is_clamped = ["auto", "svm"].contains(&method["kind"].as_str().unwrap());
            match json!(explanation.scale).as_str().unwrap() {
                "probability" | "value" if !is_clamped => {
                    assert_close(&[score], &[raw_output], 1e-9)
                }
                "log_odds" => assert_close(&[1.0 / (1.0 + (-score).exp())], &[raw_output], 1e-9),
                "log_value" => assert_close(&[score.exp()], &[raw_output], 1e-9),
                _ => {}
            }
        }
    }
}

#[test]
fn signal_clade_ranks_first_with_its_taxon() {
    for seed in 1..=3 {
        let mut community = Community::generate_random(200, Seed(seed));
        // With equal concentrations, every feature in the clade contributes to the signal.
        community.concentrations.fill(1.0);
        let signal_clade = community.find_clade_by_proportion(0.05);
        let tips: Vec<&str> = community.tree.tips().map(|tip| community.tree.label(tip)).collect();
        let clade_ids = &tips[signal_clade[0]..][..signal_clade.len()];
        let mut dataset = community.simulate_cohort(300, Seed(seed)).unwrap();
        let format_lineage = |id: &String| {
            format!(
                "k__Bacteria;f__{};g__",
                if clade_ids.contains(&&**id) { "Planted" } else { "Other" }
            )
        };
        dataset.lineages = Some(dataset.table.feature_ids.iter().map(format_lineage).collect());
        for kind in ["pirf", "auto"] {
            let trained = run_training(
                &dataset,
                json!({"method": {"kind": kind, "trees": 150}, "validation": {"folds": 3}}),
            );
            let top_clade = &trained.report.importance.clades[0];
            // A clade is almost perfectly correlated with a parent that has one more feature, so
            // accept either.
            let boundary_ids = [&top_clade.name.first_feature, &top_clade.name.last_feature];
            let [start, end] =
                boundary_ids.map(|id| tips.iter().position(|tip| tip == id).unwrap());
            assert!(
                signal_clade.iter().all(|tip| (start..=end).contains(tip)),
                "{kind}, seed {seed}"
            );
            assert!(top_clade.name.n_features <= clade_ids.len() + 1, "{kind}, seed {seed}");
            assert_eq!(top_clade.name.taxon.as_deref(), Some("f__Planted"));
            assert_eq!(
                (top_clade.share.stability, top_clade.share.fold_shares.len()),
                (Some(1.0), 3)
            );

            let marker = get_column_values(&dataset, "marker")
                .into_iter()
                .map(|x| x.parse::<f64>().unwrap());
            let max_marker_row = marker.enumerate().max_by(|a, b| a.1.total_cmp(&b.1)).unwrap().0;
            let explanation = trained
                .model
                .explain(&get_sample(&dataset, max_marker_row), 3)
                .explanation
                .unwrap();
            let clade = &explanation.clades[0];
            assert_eq!(
                (explanation.class.as_deref(), clade.name.taxon.as_deref()),
                (Some("case"), Some("f__Planted"))
            );
            assert!(
                clade.effect.contribution > 0.0
                    && clade.effect.abundance > clade.effect.typical_abundance.into()
            );
        }
    }
}

#[test]
fn explanation_omits_training_ids_and_is_absent_for_rejected_sample() {
    let (dataset, test_dataset) = (simulate_cohort(40, 1), simulate_cohort(1, 2));
    for method in list_test_methods() {
        let (model, mut sample) =
            (fit_model(&dataset, json!({"method": method})), get_sample(&test_dataset, 0));
        assert!(
            !json!(model.explain(&sample, 100).explanation.unwrap()).to_string().contains("\"S")
        );
        assert!(!model.to_bytes().windows(4).any(|bytes| bytes == b"\x03S40"));
        sample.abundances.clear();
        assert_eq!(model.explain(&sample, 5), model.predict(&sample));
    }
}
