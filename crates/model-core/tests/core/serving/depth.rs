use phylocast_core::model::{Model, RefusalCode, Sample};

use super::Cohort;

fn is_shallow(model: &Model, values: &[f64]) -> bool {
    let abundances = ["ASV10", "ASV11", "ASV12"].into_iter().zip(values.iter().copied()).collect();
    let code = model.predict(&Sample { abundances, ..Sample::default() }).reason_code;
    assert!(code.is_none_or(|code| code == RefusalCode::Shallow), "{values:?}: {code:?}");
    code.is_some()
}

#[test]
fn low_diversity_profiles_are_answered_unless_they_imply_few_reads() {
    let cohort = Cohort::simulate(20, 0.15, 1);
    let proportion_model = cohort.train_model("diagnosis");
    let count_model = cohort.map_values(|_, value| (value * 1e5).round()).train_model("diagnosis");
    assert!(!is_shallow(&proportion_model, &[1.0]));
    assert!(is_shallow(&count_model, &[1.0]));
    for model in [&proportion_model, &count_model] {
        let profiles: [&[f64]; 6] =
            [&[100.0], &[99.2], &[97.37, 2.63], &[87.5, 12.5], &[60.0, 40.0], &[0.9737, 0.0263]];
        for values in profiles {
            assert!(!is_shallow(model, values), "{values:?}");
        }
        let few_reads: [&[f64]; 7] = [
            &[7.0],
            &[3.0, 2.0],
            &[0.5, 0.5],
            &[0.75, 0.25],
            &[0.667, 0.333],
            &[37.0 / 38.0, 1.0 / 38.0],
            &[48.78, 26.83, 24.39],
        ];
        for values in few_reads {
            assert!(is_shallow(model, values), "{values:?}");
        }
    }
    let is_refused = |&hundredths: &u32| {
        let values = [hundredths, 10_000 - hundredths].map(|value| f64::from(value) / 100.0);
        is_shallow(&proportion_model, &values)
    };
    let refused_count = (1..5000).step_by(3).filter(is_refused).count();
    assert!(refused_count < 17, "{refused_count} of 1,667 two-taxon profiles were refused");
}
