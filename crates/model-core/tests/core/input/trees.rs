//! Tree parsing, rooting and pruning.

use std::collections::BTreeMap;

use phylocast_core::data::tree::{Node, Tree};
use phylocast_core::dataset::{Dataset, File, ReferenceTree, Rooting, Upload};
use phylocast_core::io::newick;
use phylocast_core::storage::Stored;
use proptest::prelude::*;
use serde_json::json;

use super::{TABLE, TREE, get_notice_message, upload_table};
use crate::support::build_proptest_config;

fn parse_tree(text: &str) -> Tree {
    ReferenceTree::from_file(&File::unnamed(text), None).unwrap().tree
}

fn prune_to_table(tree: &str) -> String {
    newick::format_tree(&upload_table(TABLE).tree(tree).build().tree.unwrap())
}

/// Computes the patristic distance of each pair of tips by traversal to their common ancestor.
fn compute_tip_distances(tree: &Tree) -> BTreeMap<(String, String), f64> {
    let compute_path_length = |mut first: usize, mut second: usize| {
        let mut distance = 0.0;
        while first != second {
            let descendant = if first > second { &mut first } else { &mut second };
            distance += tree.length(*descendant);
            *descendant = tree.parent(*descendant);
        }
        distance
    };
    let pairs = itertools::iproduct!(tree.tips(), tree.tips());
    pairs
        .map(|(a, b)| ((tree.label(a).into(), tree.label(b).into()), compute_path_length(a, b)))
        .collect()
}

#[test]
fn polytomies_and_single_children_equal_their_zero_length_resolution() {
    let resolved = compute_tip_distances(&parse_tree("((f1:1,f2:2):0,f3:4);"));
    for text in ["(f1:1,f2:2,f3:4);", "((((f1:0.5):0.5,f2:2,f3:4):7):1);"] {
        assert_eq!(
            compute_tip_distances(&upload_table(TABLE).tree(text).build().tree.unwrap()),
            resolved,
            "{text}"
        );
    }
}

#[test]
fn accepts_unrooted_tree_and_records_rooting() {
    let apply_rooting = |options| {
        let dataset =
            upload_table(TABLE).tree("(f1:1,f2:2,(f3:3,out:9):1);").options(options).build();
        (dataset.summarize().tree.unwrap().rooting, newick::format_tree(&dataset.tree.unwrap()))
    };
    assert_eq!(apply_rooting(json!({})), (Rooting::AsGiven, "(f1:1,f2:2,f3:4);".into()));
    let midpoint = (Rooting::Midpoint, "(((f1:1,f2:2):1,f3:3):3);".into());
    assert_eq!(apply_rooting(json!({"rooting": "midpoint"})), midpoint);
    let outgroup = (Rooting::Outgroup, "(((f1:1,f2:2):1,f3:3):4.5);".into());
    assert_eq!(apply_rooting(json!({"rooting": "outgroup", "outgroup": "out"})), outgroup);
    assert!(
        get_notice_message(&upload_table(TABLE).tree("(f1:1,f2:2,f3:4);").build(), "unrooted_tree")
            .contains('3')
    );
    let request = |options| upload_table(TABLE).tree(TREE).options(options);
    request(json!({"outgroup": "f3"})).assert_rejected("must be given together");
    request(json!({"rooting": "outgroup", "outgroup": "x"}))
        .assert_rejected("is not on the tree: 'x'");
}

#[test]
fn preserves_underscores_and_long_sequence_labels() {
    let sequence = "ACGTT".repeat(300);
    let dataset = upload_table(format!("OTU\ts\nOTU_1\t1\n{sequence}\t2\n"))
        .tree(format!("(OTU_1:1,{sequence}:1);"))
        .build();
    assert_eq!(dataset.summarize().tree.unwrap().n_features_on_tree, 2);
    assert!(dataset.provenance.notices.is_empty());
}

#[test]
fn parses_quotes_comments_and_support_values() {
    let tree = parse_tree(
        "[&R] (('it''s':1, 'a;b:c':2e0)0.98/100:0.5[&&NHX:S=x],\r\n \"d e\":4)'p__X; c__Y':0;",
    );
    assert_eq!(
        tree.tips().map(|tip| tree.label(tip)).collect::<Vec<_>>(),
        ["it's", "a;b:c", "d e"]
    );
    assert_eq!((tree.total_length(), tree.label(1)), (7.5, "0.98/100"));
}

#[test]
fn prunes_reference_tree_per_table() {
    let file = File::unnamed("(((f1:1,x:5):1,(f2:1,y:1):2):1,(z:1,f3:1):1);");
    let reference = ReferenceTree::from_file(&file, None).unwrap();
    for (text, expected_newick) in
        [(TABLE, "((f1:2,f2:3):1,f3:2);"), ("OTU\ts\nx\t1\ny\t1\n", "((x:6,y:3):1);")]
    {
        let reference_tree = Some(reference.clone());
        let dataset =
            Dataset::from_upload(Upload { reference_tree, ..upload_table(text).0 }).unwrap();
        assert_eq!(newick::format_tree(dataset.tree.as_ref().unwrap()), expected_newick);
        assert_eq!(dataset.summarize().tree.unwrap().n_tips_given, 6);
    }
}

#[test]
fn reads_one_missing_or_slightly_negative_length_as_zero() {
    for (length, code) in [("", "missing"), (":NaN", "missing"), (":-1e-6", "negative")] {
        let dataset = upload_table(TABLE).tree(format!("((f1:1,f2:2){length},f3:4);")).build();
        get_notice_message(&dataset, &format!("{code}_branch_lengths"));
        assert_eq!(newick::format_tree(&dataset.tree.unwrap()), "((f1:1,f2:2):0,f3:4);");
    }
    upload_table(TABLE)
        .tree("((f1:1,f2:2):-3,f3:4);")
        .assert_rejected("tree, line 1, column 14: the branch");
}

#[test]
fn flags_missing_lengths_and_applies_unit_branch_lengths() {
    let request = || upload_table(TABLE).tree("((f1,f2),f3);");
    assert!(!request().build().tree.unwrap().has_lengths());
    request().options(json!({"rooting": "midpoint"})).assert_rejected("without branch lengths");
    let unit = request().options(json!({"unit_branch_lengths": true})).build();
    assert_eq!(newick::format_tree(&unit.tree.unwrap()), "((f1:1,f2:1):1,f3:1);");
}

#[test]
fn reports_off_tree_features_and_rejects_large_fraction() {
    let dataset = upload_table(TABLE).tree("(f1:1,f2:1);").build();
    let expected_message = "1 of 3 features, with 0.41% of the reads, are not on the tree: 'f3'";
    assert_eq!(get_notice_message(&dataset, "features_off_tree"), expected_message);
    assert_eq!(dataset.summarize().n_features, 3);
    let request = || upload_table(TABLE).tree("(F_1:1,f2:1,f3:1,other:1);");
    request().assert_rejected("'f1' is similar to the tip 'F_1'");
    upload_table("OTU\ts\n12\t1\n")
        .tree("(OTU_112:1,OTU_12:1);")
        .assert_rejected("'12' is similar to the tip 'OTU_12'");
    let allowed = request().options(json!({"max_off_tree_share": 1})).build();
    assert_eq!(allowed.summarize().tree.unwrap().off_tree_share, 1210.0 / 1227.0);
    upload_table(TABLE)
        .tree("(alpha:1,beta:1);")
        .assert_rejected("The tree has tips such as 'alpha', 'beta'");
}

#[test]
fn rejects_duplicate_tip_only_if_it_is_a_feature() {
    upload_table(TABLE)
        .tree("(f1:1,f2:1,f3:1,f2:1);")
        .assert_rejected("tree: the tip 'f2' appears twice");
    assert_eq!(prune_to_table("(f1:1,f2:1,f3:1,x:1,x:1);"), "(f1:1,f2:1,f3:1);");
}

const NEXUS: &str = "#NEXUS
begin taxa; dimensions ntax=3; taxlabels f3 f2 f1; end;
BEGIN TREES;
  Translate 1 f1, 2 'f2', 3 f3;
  tree * first = [&R] ((1[&rate={0.1,0.2}]:1,2:2)1:0.5,3:4);
  tree 'se=cond' [p = 0.1] = (1:1,(2:2,3:3):1);
end;";

#[test]
fn requires_tree_index_for_multi_tree_file() {
    for text in [NEXUS, "((f1:1,f2:2):0.5,f3:4);\n(f1:1,(f2:2,f3:3):1);"] {
        upload_table(TABLE)
            .tree(text)
            .assert_rejected("contains 2 trees; choose one with `tree_index`");
        upload_table(TABLE)
            .tree(text)
            .options(json!({"tree_index": 2}))
            .assert_rejected("from 0 to 1");
        let second = upload_table(TABLE).tree(text).options(json!({"tree_index": 1})).build();
        assert_eq!(newick::format_tree(&second.tree.unwrap()), "(f1:1,(f2:2,f3:3):1);");
    }
}

#[test]
fn resolves_nexus_numbers_via_translate_or_taxlabels() {
    let one_tree: String = NEXUS.split_inclusive('\n').filter(|l| !l.contains("cond")).collect();
    assert_eq!(prune_to_table(&one_tree), "((f1:1,f2:2)1:0.5,f3:4);");
    let untranslated = one_tree.replace("Translate 1 f1, 2 'f2', 3 f3;", "");
    assert_eq!(prune_to_table(&untranslated), "((f3:1,f2:2)1:0.5,f1:4);");
    assert_eq!(parse_tree(&one_tree.replace("1 f1", "1 A/b/1")).label(2), "A/b/1");
    assert_eq!(parse_tree(&one_tree.replace("1 f1", "1 ''")).label(2), "1");
    upload_table(TABLE)
        .tree(one_tree.replace("2:2", "2:x"))
        .assert_rejected("line 5, column 48: 'x' is not");
    upload_table(TABLE).tree("#NEXUS\nbegin taxa; end;").assert_rejected("contains no tree");
}

#[test]
fn handles_caterpillar_tree_of_depth_300_000() {
    const DEPTH: usize = 300_000;
    let branches: String = (1..=DEPTH).map(|tip| format!(",t{tip}:1):1")).collect();
    let caterpillar = format!("{}t0:1{};", "(".repeat(DEPTH), branches.trim_end_matches(":1"));
    let rows: String = (0..=DEPTH).map(|tip| format!("t{tip}\t1\n")).collect();
    let request = || upload_table(format!("OTU\ts\n{rows}")).tree(&*caterpillar);
    let decoded = Dataset::from_bytes(&request().build().to_bytes()).unwrap();
    assert!(newick::format_tree(&decoded.tree.unwrap()) == caterpillar);
    let rooted = request().options(json!({"rooting": "midpoint"})).build().tree.unwrap();
    assert_eq!(rooted.compute_depths().into_iter().fold(0.0, f64::max), (DEPTH + 1) as f64 / 2.0);
}

/// Generates any topology, including unary nodes. Lengths are multiples of 0.25, so that sums are
/// exact.
pub fn arbitrary_tree() -> impl Strategy<Value = Tree> {
    prop::collection::vec((any::<prop::sample::Index>(), 0u8..12), 1..30).prop_map(|branches| {
        let node = |(index, (parent, length)): (usize, (prop::sample::Index, u8))| Node {
            parent: Some(parent.index(index + 1)),
            length: f64::from(length) / 4.0,
            label: format!("n{index}"),
        };
        let nodes = [Node::default()].into_iter().chain(branches.into_iter().enumerate().map(node));
        Tree::from_nodes(nodes.collect(), true)
    })
}

proptest! {
    #![proptest_config(build_proptest_config(300))]

    #[test]
    fn pruning_preserves_distances_and_depths(tree in arbitrary_tree(), mask: u32) {
        let is_retained = |tip: &usize| mask >> tip & 1 == 1;
        let Some(pruned) = tree.prune_tips(|tip| is_retained(&tip)) else {
            prop_assert!(!tree.tips().any(|tip| is_retained(&tip)));
            return Ok(());
        };
        let original_distances = compute_tip_distances(&tree);
        prop_assert!(compute_tip_distances(&pruned).iter().all(|(pair, distance)| original_distances[pair] == *distance));
        let depths: Vec<_> = tree.tips().filter(is_retained).map(|tip| tree.compute_depths()[tip]).collect();
        prop_assert_eq!(pruned.tips().map(|tip| pruned.compute_depths()[tip]).collect::<Vec<_>>(), depths);
    }

    #[test]
    fn midpoint_rooting_bisects_diameter_and_preserves_distances(tree in arbitrary_tree()) {
        let rooted = tree.root_at_midpoint();
        let original_distances = compute_tip_distances(&tree);
        let diameter = original_distances.values().copied().fold(0.0, f64::max);
        prop_assert_eq!(compute_tip_distances(&rooted), original_distances);
        prop_assert_eq!(rooted.compute_depths().into_iter().fold(0.0, f64::max), diameter / 2.0);
    }

    #[test]
    fn outgroup_rooting_attaches_tip_to_root_and_preserves_distances(
        tree in arbitrary_tree().prop_filter("two tips", |tree| tree.tips().count() > 1),
        choice: prop::sample::Index,
    ) {
        let label = tree.label(*choice.get(&tree.tips().collect::<Vec<_>>()));
        let rooted = tree.root_on_outgroup(&[label.into()]).unwrap();
        prop_assert_eq!(compute_tip_distances(&rooted), compute_tip_distances(&tree));
        let tip = rooted.tips().find(|&tip| rooted.label(tip) == label).unwrap();
        let root_child_count = rooted.branches().filter(|&node| rooted.parent(node) == 0).count();
        prop_assert_eq!((rooted.parent(tip), root_child_count), (0, 2));
    }
}

#[test]
fn ignores_jplace_edge_numbers() {
    let format_parsed = |text| newick::format_tree(&parse_tree(text));
    assert_eq!(
        format_parsed("((a:1{0},b{1}:2e0{1})9:3{2},c:4[3]){4};"),
        "((a:1,'b{1}':2)9:3,c:4);"
    );
    assert_eq!(format_parsed("((a{0},b{1}){2},c{3});"), "((a,b),c);");
}

#[test]
fn numbered_tips_refer_to_the_linked_taxa_block() {
    let text = "#NEXUS\nbegin taxa; title 'The hosts'; taxlabels a b c; end;\n\
        begin taxa; title lice; taxlabels x y z; end;\n\
        begin tree; link taxa = The_hosts; tre one = (1,(2,3)); end;";
    assert_eq!(newick::format_tree(&parse_tree(text)), "(a,(b,c));");
}
