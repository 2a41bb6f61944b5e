//! Sequencing depth: the read count of a sample.

/// Below this read count, sampling noise dominates the composition. The value is empirical.
pub(crate) const DEFAULT_MIN_DEPTH: u64 = 100;
/// Integer abundances with these totals may be percentages or parts per million.
const SCALED_TOTALS: [u64; 2] = [100, 1_000_000];
/// Proportions imply a read count only if arbitrary proportions of their precision fit so few reads
/// with at most this probability. For two taxa it admits 3 reads at three digits, and 9 at four.
const MAX_COINCIDENCE_PROBABILITY: f64 = 0.004;

/// Returns the sum of `abundances`, or `None` unless all are integers.
pub(crate) fn count_reads(mut abundances: impl Iterator<Item = f64>) -> Option<u64> {
    let add_count = |total: u64, value: f64| {
        (value as u64 as f64 == value).then(|| total.saturating_add(value as u64))
    };
    abundances.try_fold(0, add_count)
}

/// Returns the refusal reason if the sample's depth is too low, and otherwise `None`. `abundances`
/// are positive, `depth` is `None` for proportions, and `known_total` is the sum over the model's
/// features.
pub(crate) fn check_min_depth(
    abundances: impl ExactSizeIterator<Item = f64> + Clone,
    depth: Option<u64>,
    known_total: f64,
    min_depth: u64,
) -> Option<String> {
    let min_known_depth = min_depth.min(DEFAULT_MIN_DEPTH);
    let (depth_description, required_depth) = match depth {
        Some(1) if min_depth > 1 => {
            ("has 1 read (send a profile of one taxon as 100 percent)".into(), min_depth)
        }
        Some(depth) if depth < min_depth => (format!("has {depth} reads"), min_depth),
        Some(_) if known_total < min_known_depth as f64 => {
            (format!("has {known_total} reads on known features"), min_known_depth)
        }
        Some(depth) if !SCALED_TOTALS.contains(&depth) => return None,
        _ => (
            format!(
                "has the proportions of {} reads",
                infer_read_count(abundances, min_known_depth)?
            ),
            min_known_depth,
        ),
    };
    Some(format!("the sample {depth_description}; the model needs at least {required_depth}"))
}

/// Infers a read count below `depth_limit` from proportions: with few reads, every proportion is a
/// multiple of the proportion of one read, up to rounding.
fn infer_read_count(
    abundances: impl ExactSizeIterator<Item = f64> + Clone,
    depth_limit: u64,
) -> Option<u64> {
    let taxon_count = abundances.len() as u64;
    if taxon_count >= depth_limit {
        return None;
    }
    let total: f64 = abundances.clone().sum();
    let precision = estimate_precision(abundances.clone(), total);
    let is_conclusive = |&depth: &u64| {
        compute_coincidence_probability(taxon_count, depth, precision)
            <= MAX_COINCIDENCE_PROBABILITY
    };
    let depth = (taxon_count..depth_limit).find(|&depth| {
        let abundance_per_read = total / depth as f64;
        abundances.clone().all(|value| {
            value > abundance_per_read / 2.0
                && is_multiple(value, abundance_per_read, precision * total)
        })
    });
    depth.filter(is_conclusive)
}

/// Returns the unit of the last decimal of `abundances`, relative to their `total`.
fn estimate_precision(abundances: impl Iterator<Item = f64> + Clone, total: f64) -> f64 {
    let mut units = (0..=6).map(|decimals| 10f64.powi(-decimals));
    let unit = units.find(|&unit| abundances.clone().all(|x| is_multiple(x, unit, 1e-9)));
    match unit.unwrap_or(0.0) {
        // Trailing zeros are not transmitted, so 0.75 is read as 0.7500.
        unit if unit < 1.0 && unit > 5e-3 * total => 1e-4,
        unit => (unit / total).clamp(1e-6, 1e-3),
    }
}

/// The probability that uniformly random proportions of `taxon_count` taxa equal, to `precision`,
/// those of at most `depth` reads. It is 1 for one taxon, whose proportion fits any depth.
fn compute_coincidence_probability(taxon_count: u64, depth: u64, precision: f64) -> f64 {
    let factors = (1..taxon_count).map(|index| (depth - index) as f64 * precision);
    depth as f64 / taxon_count as f64 * factors.product::<f64>()
}

fn is_multiple(value: f64, unit: f64, tolerance: f64) -> bool {
    (value - (value / unit).round() * unit).abs() <= tolerance
}
