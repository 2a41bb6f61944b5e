//! Constructing, subsetting, collapsing and concatenating data sets.

use itertools::Itertools;
use phylocast_core::Result;
use phylocast_core::dataset::{Dataset, DatasetSummary, Rank};
use phylocast_core::io::newick;
use phylocast_core::storage::Stored;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::subsequence;
use serde_json::json;

use super::profiles::{KRAKEN_REPORT, METAPHLAN_MERGED_TABLE};
use super::{TABLE, TREE, UploadBuilder, to_dense, upload_table};
use crate::support::build_proptest_config;

const SAMPLE_COUNT: usize = 6;
/// `f4` is not on [`TREE`].
const ROW_IDS: [&str; 5] = ["f1", "f2", "f3", "f4", "Unassigned"];
const TAXONOMY: &str = "id\tTaxon\nf1\tk__B;p__X;g__U\nf2\tk__B;p__Y;g__U\nf3\tk__B;p__X;g__V\n\
    f4\tk__B;p__X\n";

/// Every sample has reads of `f1`.
fn arbitrary_counts() -> impl Strategy<Value = Vec<Vec<u32>>> {
    let sample_counts = (1..50u32, vec(prop_oneof![Just(0), 1..50u32], ROW_IDS.len() - 1));
    vec(sample_counts.prop_map(|(first, rest)| [vec![first], rest].concat()), SAMPLE_COUNT)
}

/// Uploads `samples` of `counts`. Sample 0 has a label in another case, and 5 has no metadata.
fn upload_samples(counts: &[Vec<u32>], samples: &[usize]) -> Dataset {
    let header = samples.iter().map(|sample| format!("s{sample}")).join("\t");
    let format_row = |(feature, id): (usize, &&str)| {
        format!("{id}\t{}\n", samples.iter().map(|&sample| counts[sample][feature]).join("\t"))
    };
    let rows: String = ROW_IDS.iter().enumerate().map(format_row).collect();
    let labels = ["Case", "case", "control", "case", "control"];
    let metadata_rows: String = (samples.iter())
        .filter_map(|&sample| Some(format!("s{sample}\t{}\t{sample}0\n", labels.get(sample)?)))
        .collect();
    upload_table(format!("#OTU ID\t{header}\n{rows}"))
        .tree(TREE)
        .taxonomy(TAXONOMY)
        .metadata(format!("id\tstatus\tage\n{metadata_rows}"))
        .options(json!({"max_off_tree_share": 1}))
        .build()
}

/// Compares everything except the notices and hashes, which describe the uploaded files.
#[track_caller]
fn assert_equivalent(actual: &Dataset, expected: &Dataset) {
    assert_eq!(actual.table, expected.table);
    assert_eq!(actual.profiles, expected.profiles);
    assert_eq!(actual.tree, expected.tree);
    assert_eq!(actual.metadata, expected.metadata);
    assert_eq!(actual.lineages, expected.lineages);
    let summarize = |dataset: &Dataset| DatasetSummary {
        notices: Vec::new(),
        input_hashes: <_>::default(),
        ..dataset.summarize()
    };
    assert_eq!(summarize(actual), summarize(expected));
    assert_eq!(&Dataset::from_bytes(&actual.to_bytes()).unwrap(), actual);
}

#[track_caller]
fn assert_rejected(result: Result<Dataset>, expected_message: &str) {
    let error = result.unwrap_err();
    assert!(error.cause.contains(expected_message), "{error}");
}

fn compute_sample_totals(dataset: &Dataset) -> Vec<f64> {
    let rows = dataset.table.abundances.rows().zip(&dataset.table.unassigned);
    rows.map(|(row, unassigned)| row.values.iter().sum::<f64>() + unassigned).collect()
}

/// One sample with one read of each feature.
fn upload_sample(id: &str, feature_ids: &[&str]) -> UploadBuilder {
    let rows: String = feature_ids.iter().map(|feature| format!("{feature}\t1\n")).collect();
    upload_table(format!("OTU\t{id}\n{rows}"))
}

fn concat_uploads(first: UploadBuilder, second: UploadBuilder) -> Result<Dataset> {
    Dataset::concat(&[&first.build(), &second.build()])
}

proptest! {
    #![proptest_config(build_proptest_config(40))]

    #[test]
    fn selecting_samples_equals_uploading_them(
        counts in arbitrary_counts(),
        samples in subsequence((0..SAMPLE_COUNT).collect_vec(), 2..=SAMPLE_COUNT).prop_shuffle(),
    ) {
        let whole = upload_samples(&counts, &(0..SAMPLE_COUNT).collect_vec());
        assert_equivalent(&whole.select_samples(&samples).unwrap(), &upload_samples(&counts, &samples));
    }

    #[test]
    fn concatenating_halves_equals_the_whole(counts in arbitrary_counts(), split in 1..SAMPLE_COUNT - 1) {
        let samples = (0..SAMPLE_COUNT).collect_vec();
        let [first, second] = [&samples[..split], &samples[split..]].map(|half| upload_samples(&counts, half));
        assert_equivalent(&Dataset::concat(&[&first, &second]).unwrap(), &upload_samples(&counts, &samples));
    }

    #[test]
    fn collapsing_preserves_sample_totals(counts in arbitrary_counts()) {
        let dataset = upload_samples(&counts, &(0..SAMPLE_COUNT).collect_vec());
        for (rank, taxon_count) in [(Rank::Kingdom, 1), (Rank::Phylum, 2), (Rank::Genus, 3)] {
            let collapsed = dataset.collapse_to_rank(rank).unwrap();
            prop_assert_eq!(collapsed.table.feature_ids.len(), taxon_count);
            prop_assert_eq!(compute_sample_totals(&collapsed), compute_sample_totals(&dataset));
            prop_assert_eq!(Dataset::from_bytes(&collapsed.to_bytes()).unwrap(), collapsed);
        }
    }
}

#[test]
fn constructs_from_parts_and_validates_them() {
    let uploaded = upload_table(TABLE).tree(TREE).metadata("id\tx\ns1\ta\n").build();
    let tree = newick::read_tree("((f1:1,f2:2):0.5,(f3:3,x:1):1);", None, &mut Vec::new()).ok();
    let table = || uploaded.table.clone();
    let dataset = Dataset::from_parts(table(), tree, uploaded.metadata.clone(), None).unwrap();
    assert_eq!(dataset.tree, uploaded.tree);
    assert_eq!(dataset.summarize().tree.unwrap().n_tips_given, 4);
    let reordered = uploaded.metadata.as_ref().map(|metadata| metadata.select_samples(&[2, 1, 0]));
    assert_rejected(Dataset::from_parts(table(), None, reordered, None), "in the same order");
}

#[test]
fn rejects_invalid_sample_selection() {
    let dataset = upload_table(TABLE).build();
    assert_rejected(dataset.select_samples(&[]), "no samples");
    assert_rejected(dataset.select_samples(&[3]), "from 0 to 2");
    assert_rejected(dataset.select_samples(&[1, 1]), "'s2' is selected twice");
}

#[test]
fn checks_outcome_case_variants_in_current_samples() {
    let dataset = upload_table(TABLE).metadata("id\tx\ns1\tCD\ns2\tUC\ns3\tcd\n").build();
    let [first, second] = [&[0, 1][..], &[2]].map(|rows| dataset.select_samples(rows).unwrap());
    assert!(first.get_outcome_column("x").is_ok());
    let merged = Dataset::concat(&[&first, &second]).unwrap();
    assert!(merged.get_outcome_column("x").unwrap_err().cause.contains("`label_case`"));
}

#[test]
fn collapses_by_whole_lineage_with_or_without_rank_prefixes() {
    let dataset = upload_table(TABLE).taxonomy(TAXONOMY).tree(TREE).build();
    let phyla = dataset.collapse_to_rank(Rank::Phylum).unwrap();
    assert_eq!(phyla.table.feature_ids, ["k__B;p__X", "k__B;p__Y"]);
    assert_eq!(to_dense(&phyla.table), [[10., 5.], [3., 7.], [1202., 0.]]);
    assert_eq!(phyla.summarize().tree.unwrap().format, "taxonomy");
    assert_rejected(dataset.collapse_to_rank(Rank::Species), "no lineage has that rank");
    assert_rejected(upload_table(TABLE).build().collapse_to_rank(Rank::Genus), "no lineages");

    let unprefixed = upload_table(TABLE).taxonomy("id\tTaxon\nf1\tB;X;C\nf2\tB\nf3\tB\n").build();
    let phyla = unprefixed.collapse_to_rank(Rank::Phylum).unwrap();
    assert_eq!(phyla.table.feature_ids, ["B;X"]);
    assert_eq!(phyla.table.unassigned, [5., 2.]);
    assert_eq!(phyla.summarize().table.dropped_samples, ["s2"]);
    let deep = upload_table(TABLE).taxonomy("id\tTaxon\nf1\ta;b;c;d;e;f;g;h\n").build();
    assert_rejected(deep.collapse_to_rank(Rank::Genus), "8 levels and no rank prefixes");
}

#[test]
fn collapsing_a_profile_equals_uploading_it_at_that_rank() {
    for text in [METAPHLAN_MERGED_TABLE, KRAKEN_REPORT] {
        let collapsed = upload_table(text).build().collapse_to_rank(Rank::Genus).unwrap();
        assert_equivalent(
            &collapsed,
            &upload_table(text).options(json!({"rank": "genus"})).build(),
        );
    }
}

#[test]
fn concatenation_unions_features_and_metadata_columns() {
    let first = upload_sample("a", &["f1", "Unassigned"]).metadata("id\tage\tstage\na\t4\t1\n");
    let second = upload_sample("b", &["f2", "f1"]).metadata("id\tstage\tsex\nb\tlate\tf\n");
    let third = upload_sample("c", &["f3"]);
    let merged = Dataset::concat(&[&first.build(), &second.build(), &third.build()]).unwrap();
    assert_eq!(to_dense(&merged.table), [[1., 0., 0.], [1., 1., 0.], [0., 0., 1.]]);
    assert_eq!(merged.table.unassigned, [1., 0., 0.]);
    assert_eq!(merged.summarize().metadata.unwrap().overlap.n_samples_without_metadata, 1);
    let [age, stage, sex] = &merged.metadata.unwrap().columns[..] else { panic!("3 columns") };
    assert_eq!(age.numbers, Some(vec![Some(4.0), None, None]));
    assert_eq!(stage.cells, [Some("1".into()), Some("late".into()), None]);
    assert_eq!(stage.numbers, None);
    assert_eq!(sex.cells, [None, Some("f".into()), None]);
}

#[test]
fn concatenation_rejects_conflicting_samples_lineages_and_ranks() {
    assert_rejected(Dataset::concat(&[]), "no data sets");
    assert_rejected(
        concat_uploads(upload_table(TABLE), upload_sample("s2", &["f1"])),
        "data set 2: the sample 's2' is also in",
    );
    let with_lineage =
        |id, lineage| upload_sample(id, &["f1"]).taxonomy(format!("id\tTaxon\nf1\t{lineage}\n"));
    assert_rejected(
        concat_uploads(with_lineage("a", "B;X"), with_lineage("b", "B;XY")),
        "'f1' has two different lineages",
    );
    let extended = concat_uploads(with_lineage("a", "B"), with_lineage("b", "B;X")).unwrap();
    assert_eq!(extended.lineages.unwrap(), ["B;X"]);
    let genera = upload_table(KRAKEN_REPORT).options(json!({"rank": "genus"}));
    assert_rejected(
        concat_uploads(upload_table(METAPHLAN_MERGED_TABLE), genera),
        "species and genus",
    );
}

#[test]
fn concatenation_retains_only_a_common_tree() {
    let whole = || upload_table(TABLE).tree(TREE);
    let subset = || upload_sample("a", &["f1", "f3"]);
    let reordered_tree = "(f3:4,(f2:2,f1:1):0.5);";
    for covered in [subset().tree(reordered_tree), subset().taxonomy(TAXONOMY), subset()] {
        assert_eq!(concat_uploads(covered, whole()).unwrap().tree, whole().build().tree);
    }
    for other_tree in ["((f1:1,f3:2):0.5,f2:4);", "((f1:1,f2:2):0.6,f3:4);"] {
        let other = upload_sample("a", &["f1", "f2", "f3"]).tree(other_tree);
        assert_rejected(concat_uploads(whole(), other), "differs in topology, root or branch");
    }
    assert_rejected(
        concat_uploads(subset().tree(TREE), upload_sample("b", &["f2"]).tree(TREE)),
        "the tree of data set 1 lacks tips of data set 2",
    );
    assert_rejected(concat_uploads(whole(), upload_sample("a", &["f9"])), "lacks features of");

    let other = upload_sample("b", &["f2"]).taxonomy(TAXONOMY);
    let rebuilt = concat_uploads(subset().taxonomy(TAXONOMY), other).unwrap();
    assert_eq!(
        rebuilt.tree,
        upload_sample("a", &["f1", "f3", "f2"]).taxonomy(TAXONOMY).build().tree
    );
}
