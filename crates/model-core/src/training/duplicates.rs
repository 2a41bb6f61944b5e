//! Finds copies and technical replicates from the profiles alone.
//!
//! Agreement within sampling noise is not sufficient: distinct samples with few taxa or few reads
//! often agree. Duplicates must also be much closer than the next nearest sample. If that sample is
//! at distance R, a distinct sample lies within r with probability (r/R)^d, for d degrees of
//! freedom. These p-values are thresholded by the Benjamini–Hochberg procedure.

use foldhash::HashMap;
use itertools::Itertools;
use rayon::prelude::*;

use super::disjoint_sets::connect_pairs;
use super::neighbours::SketchedProfiles;
use super::sampling_noise::{HomogeneityTest, ReadCounts};

/// Also the largest number of non-identical replicates of one sample that can be found. More
/// samples than this within sampling noise are a common community type.
const NEIGHBOUR_COUNT: usize = 12;
/// Distinct samples with fewer reads are often identical.
const MIN_DEPTH: f64 = 50.0;
const FALSE_DISCOVERY_RATE: f64 = 0.01;
/// The next nearest sample must have this multiple of the duplicates' dispersion, and the following
/// multiple of their dispersion above 1. Correlated features make the p-value alone too small. Both
/// values are empirical.
const MIN_DISPERSION_RATIO: f64 = 2.0;
const MIN_EXCESS_DISPERSION_RATIO: f64 = 5.0;

struct Neighbour {
    sample: usize,
    test: HomogeneityTest,
}

struct CandidatePair {
    samples: [usize; 2],
    log_p_value: f64,
}

/// Returns, for each profile, the lowest index among its duplicates and itself.
pub(super) fn find_duplicates(profiles: &SketchedProfiles) -> Vec<usize> {
    let sample_count = profiles.rows.len();
    let counts: Vec<_> = profiles.rows.par_iter().map(|&row| ReadCounts::new(row)).collect();
    // Identical rows are searched once, so that any number of them is found.
    let originals = find_identical_rows(profiles);
    let mut copies = vec![Vec::new(); sample_count];
    for (sample, &original) in originals.iter().enumerate().filter(|(a, b)| a != *b) {
        copies[original].push(sample);
    }
    let is_searched =
        |&sample: &usize| originals[sample] == sample && counts[sample].depth >= MIN_DEPTH;
    let samples = (0..sample_count).filter(is_searched).collect_vec();
    let neighbours = profiles.find_neighbours(&samples, NEIGHBOUR_COUNT);
    let find_pairs = |(&sample, neighbours): (&usize, Vec<usize>)| {
        let others = copies[sample].first().copied().into_iter().chain(neighbours);
        find_candidate_pairs(sample, others, &counts)
    };
    let pairs: Vec<_> = samples.par_iter().zip(neighbours).flat_map_iter(find_pairs).collect();

    let threshold = compute_log_p_threshold(&pairs, sample_count);
    let accepted = pairs.iter().filter(|pair| pair.log_p_value <= threshold);
    let accepted = accepted.map(|pair| pair.samples).collect_vec();
    let matched_originals = accepted.iter().flatten().map(|&sample| originals[sample]).unique();
    let copy_pairs = matched_originals
        .flat_map(|original| copies[original].iter().map(move |&copy| [original, copy]));
    connect_pairs(sample_count, copy_pairs.chain(accepted.iter().copied()))
}

/// Returns the index of the first row that equals each row.
fn find_identical_rows(profiles: &SketchedProfiles) -> Vec<usize> {
    let mut originals_by_key: HashMap<_, Vec<usize>> = HashMap::default();
    let find_original = |sample: usize| {
        let row = profiles.rows[sample];
        let checksum = row.values.iter().fold(0, |sum: u64, x| sum.rotate_left(7) ^ x.to_bits());
        let originals = originals_by_key.entry((row.columns, checksum)).or_default();
        let original = originals.iter().copied().find(|&i| profiles.rows[i].values == row.values);
        originals.extend(original.is_none().then_some(sample));
        original.unwrap_or(sample)
    };
    (0..profiles.rows.len()).map(find_original).collect()
}

fn find_candidate_pairs(
    sample: usize,
    others: impl Iterator<Item = usize>,
    counts: &[ReadCounts],
) -> Vec<CandidatePair> {
    let neighbours = others
        .map(|other| Neighbour {
            sample: other,
            test: counts[sample].test_homogeneity(counts[other]),
        })
        .sorted_by(|a, b| a.test.dispersion.total_cmp(&b.test.dispersion))
        .collect_vec();
    let mut pairs = Vec::new();
    for (index, (farthest, next)) in neighbours.iter().tuple_windows().enumerate() {
        if !farthest.test.is_within_noise() {
            break;
        }
        let ratio = next.test.dispersion / farthest.test.dispersion;
        let min_excess = MIN_EXCESS_DISPERSION_RATIO * (farthest.test.dispersion - 1.0);
        if ratio < MIN_DISPERSION_RATIO
            || (min_excess > 0.0 && next.test.dispersion - 1.0 < min_excess)
        {
            continue;
        }
        // The shallower sample of a pair limits its resolution, so only that one's neighbours show
        // whether the match is specific. The factor allows for rounding.
        let is_deeper =
            |neighbour: &&Neighbour| counts[neighbour.sample].depth >= 0.999 * counts[sample].depth;
        pairs.extend(neighbours[..=index].iter().filter(is_deeper).map(|neighbour| {
            CandidatePair {
                samples: [sample, neighbour.sample],
                log_p_value: -0.5 * neighbour.test.degrees_of_freedom * ratio.ln(),
            }
        }));
    }
    pairs
}

/// Applies the Benjamini–Hochberg procedure to each sample's smallest p-value.
fn compute_log_p_threshold(pairs: &[CandidatePair], sample_count: usize) -> f64 {
    let mut log_p_values = vec![0f64; sample_count];
    for pair in pairs {
        for sample in pair.samples {
            log_p_values[sample] = log_p_values[sample].min(pair.log_p_value);
        }
    }
    log_p_values.sort_by(f64::total_cmp);
    let get_limit = |rank: usize| (FALSE_DISCOVERY_RATE * rank as f64 / sample_count as f64).ln();
    let accepted_count =
        (1..=sample_count).rfind(|&rank| log_p_values[rank - 1] <= get_limit(rank));
    get_limit(accepted_count.unwrap_or(0))
}
