//! How often validation flatters a model of noise: `null_cohorts [COHORT_COUNT [METHOD_JSON]]`.
//!
//! Exits with an error if a scenario misses a target.

mod null_simulation;

use null_simulation::Scenario;
use serde_json::json;

const MAX_BETTER_PERCENTAGE: f64 = 7.0;
const MIN_COVERAGE_PERCENTAGE: f64 = 92.0;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = std::env::args().skip(1).filter(|argument| argument != "--bench");
    let cohort_count: usize = arguments.next().map_or(Ok(200), |count| count.parse())?;
    let method = arguments.next().map_or(Ok(json!({"kind": "auto"})), |text| text.parse())?;
    serde_json::from_value::<phylocast_core::learners::Method>(method.clone())?;

    println!("| Cohorts | Metric | Mean estimate | Better than the baseline | Interval coverage |");
    println!("|---|---|---|---|---|");
    let mut missed_count = 0;
    for scenario in Scenario::list_all() {
        let result = scenario.run(cohort_count, &method)?;
        let [better, coverage] = [result.better_than_baseline_count, result.covered_count]
            .map(|count| 100.0 * count as f64 / cohort_count as f64);
        println!(
            "| {:?} | `{}` | {:.2} | {better:.1}% | {coverage:.1}% |",
            scenario.kind,
            scenario.get_metric_name(),
            result.mean_estimate
        );
        missed_count +=
            usize::from(better > MAX_BETTER_PERCENTAGE || coverage < MIN_COVERAGE_PERCENTAGE);
    }
    match missed_count {
        0 => Ok(()),
        _ => Err(format!(
            "{missed_count} scenarios are better than the baseline in more than \
             {MAX_BETTER_PERCENTAGE}% of cohorts, or have coverage below {MIN_COVERAGE_PERCENTAGE}%"
        )
        .into()),
    }
}
