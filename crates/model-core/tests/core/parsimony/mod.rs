mod brute_force;
mod formats;
mod published;
mod scoring;
mod screening;
mod searching;

use std::collections::BTreeSet;

use phylocast_core::NoticeCode;
use phylocast_core::Progress;
use phylocast_core::io::newick;
use phylocast_core::numeric::random::Seed;
use phylocast_core::parsimony::matrix::CharacterMatrix;
use phylocast_core::parsimony::{
    ScoreRequest, SearchKind, SearchRequest, SearchResult, TreeScore, score_tree, search_trees,
};
use rand::RngExt;

fn parse_matrix(text: &str) -> CharacterMatrix {
    phylocast_core::parsimony::formats::read_matrix(text.as_bytes(), &mut Vec::new())
        .unwrap_or_else(|error| panic!("{error}"))
}

/// A NEXUS file whose taxa are named t0, t1 and so on.
fn build_nexus(rows: &[impl AsRef<str>], assumptions: &str) -> String {
    let count_extra_bytes = |row: &str| -> usize {
        row.split('{').skip(1).map(|rest| rest.find('}').unwrap() + 1).sum()
    };
    let character_count = rows[0].as_ref().len() - count_extra_bytes(rows[0].as_ref());
    let lines = rows.iter().enumerate().map(|(taxon, row)| format!("t{taxon} {}\n", row.as_ref()));
    format!(
        "#NEXUS\nbegin data; dimensions nchar={character_count}; format datatype=standard;\n\
         matrix\n{};\nend;\nbegin assumptions; {assumptions} end;\n",
        lines.collect::<String>()
    )
}

fn build_matrix(rows: &[impl AsRef<str>]) -> CharacterMatrix {
    parse_matrix(&build_nexus(rows, ""))
}

/// Simulates rows on a random tree. Odd-indexed characters change at five times the rate.
fn simulate_rows(
    taxon_count: usize,
    character_count: usize,
    state_count: u8,
    seed: u64,
) -> Vec<String> {
    let mut rng = Seed(seed).to_rng();
    let mut rows = vec![vec![b'0'; character_count]];
    while rows.len() < taxon_count {
        let parent = rows.swap_remove(rng.random_range(0..rows.len()));
        for mut child in [parent.clone(), parent] {
            for (index, state) in child.iter_mut().enumerate() {
                if rng.random_bool([0.6, 3.0][index % 2] / taxon_count as f64) {
                    *state =
                        b'0' + (*state - b'0' + rng.random_range(1..state_count)) % state_count;
                }
            }
            rows.push(child);
        }
    }
    rows.into_iter().map(|row| String::from_utf8(row).unwrap()).collect()
}

fn build_exact_request() -> SearchRequest {
    SearchRequest { search: SearchKind::Exact, max_trees: 1_000, ..SearchRequest::default() }
}

fn run_search(matrix: &CharacterMatrix, request: &SearchRequest) -> SearchResult {
    search_trees(matrix, request, &Progress::default()).unwrap()
}

fn score_newick(matrix: &CharacterMatrix, tree: &str) -> TreeScore {
    let request = ScoreRequest { tree: tree.into(), ..ScoreRequest::default() };
    score_tree(matrix, &request, &Progress::default()).unwrap()
}

/// Returns the internal branches of a tree rooted at t0's neighbour, as bitmasks of their
/// descendant taxa.
fn parse_splits(tree: &str) -> BTreeSet<u64> {
    let tree = newick::read_tree(tree, None, &mut Vec::new()).unwrap();
    let mut clade_masks = vec![0; tree.node_count()];
    tree.tips()
        .for_each(|tip| clade_masks[tip] = 1 << tree.label(tip)[1..].parse::<u32>().unwrap());
    tree.sum_clades(&mut clade_masks);
    tree.branches().filter(|&node| !tree.is_tip(node)).map(|node| clade_masks[node]).collect()
}

fn get_notice_codes(notices: &[phylocast_core::Notice]) -> Vec<NoticeCode> {
    notices.iter().map(|notice| notice.code).collect()
}

fn run_with_threads<T: Send>(thread_count: usize, operation: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(thread_count).build().unwrap().install(operation)
}
