//! Group ids, in the form that every grouping uses: the lowest sample index of each group.

use std::hash::Hash;

use foldhash::HashMap;

/// Returns the connected components of the graph whose edges are `pairs`.
pub(super) fn connect_pairs(
    sample_count: usize,
    pairs: impl IntoIterator<Item = [usize; 2]>,
) -> Vec<usize> {
    // Union-find: a sample's parent is itself or a sample of its group with a lower index.
    let mut parents: Vec<usize> = (0..sample_count).collect();
    let find_root = |parents: &mut [usize], mut sample: usize| {
        while parents[sample] != sample {
            parents[sample] = parents[parents[sample]];
            sample = parents[sample];
        }
        sample
    };
    for pair in pairs {
        let [root, other_root] = pair.map(|sample| find_root(&mut parents, sample));
        parents[root.max(other_root)] = root.min(other_root);
    }
    (0..sample_count).map(|sample| find_root(&mut parents, sample)).collect()
}

/// Samples share a group in the result if they do in either argument.
pub(super) fn merge_groups(group_ids: &[usize], other_ids: &[usize]) -> Vec<usize> {
    let pairs = [group_ids, other_ids].into_iter().flat_map(|ids| ids.iter().enumerate());
    connect_pairs(group_ids.len(), pairs.map(|(sample, &group_id)| [sample, group_id]))
}

/// Groups the samples with equal keys. A sample without a key is a group of one.
pub(super) fn group_by_key<K: Hash + Eq>(keys: impl Iterator<Item = Option<K>>) -> Vec<usize> {
    let mut first_samples = HashMap::default();
    keys.enumerate()
        .map(|(sample, key)| key.map_or(sample, |key| *first_samples.entry(key).or_insert(sample)))
        .collect()
}

/// Returns the samples of each group, in order of group id.
pub(super) fn list_members(group_ids: &[usize]) -> Vec<Vec<usize>> {
    let mut members = vec![Vec::new(); group_ids.len()];
    group_ids.iter().enumerate().for_each(|(sample, &group_id)| members[group_id].push(sample));
    members.retain(|samples| !samples.is_empty());
    members
}
