use phylocast_core::ErrorKind;
use phylocast_core::parsimony::ScoreRequest;

use super::{build_matrix, build_nexus, parse_matrix, score_newick};

#[test]
fn indices_match_a_worked_example() {
    let score =
        score_newick(&build_matrix(&["0000", "0100", "1000", "1110"]), "((t0,t1),(t2,t3));");
    let steps =
        score.characters.iter().map(|c| [c.minimum_possible, c.changes, c.maximum_possible]);
    assert_eq!(steps.collect::<Vec<_>>(), [[1, 1, 2], [1, 2, 2], [1, 1, 1], [0, 0, 0]]);
    assert_eq!(score.fit.length, 4);
    assert_eq!(score.fit.indices.consistency_index, Some(0.75));
    assert_eq!(score.fit.indices.retention_index, Some(0.5));
    assert_eq!(score.fit.indices.rescaled_consistency_index, Some(0.375));
    assert_eq!(score.characters[2].indices.retention_index, None);
    assert_eq!(score.characters[3].indices.consistency_index, None);
}

#[test]
fn scores_polytomies_as_hard() {
    let matrix = build_matrix(&["0", "0", "0", "1", "1", "2"]);
    assert_eq!(score_newick(&matrix, "(t0,t1,t2,t3,t4,t5);").fit.length, 3);
    assert_eq!(score_newick(&matrix, "(t0,t1,t2,(t3,t4),t5);").fit.length, 2);
}

#[test]
fn acctran_prefers_a_reversal_and_deltran_two_gains() {
    let score = score_newick(&build_matrix(&["0", "0", "1", "1", "0"]), "(t0,t1,(t2,(t3,t4)));");
    assert_eq!(score.reconstructions[0].tree, "(t0:0,t1:0,(t2:0,(t3:0,t4:1)node5:0)node3:1)node0;");
    assert_eq!(score.reconstructions[1].tree, "(t0:0,t1:0,(t2:1,(t3:1,t4:0)node5:0)node3:0)node0;");
}

#[test]
fn order_and_weights_change_the_length() {
    let compute_length = |assumptions| {
        score_newick(
            &parse_matrix(&build_nexus(&["00", "00", "31", "31"], assumptions)),
            "(t0,t1,(t2,t3));",
        )
        .fit
        .length
    };
    assert_eq!(compute_length(""), 2);
    assert_eq!(compute_length("typeset * t = ord: 1;"), 4);
    assert_eq!(compute_length("options deftype=ord; wtset * w = 5: 2;"), 8);
    assert_eq!(compute_length("typeset * t = unord: all; options deftype=ord;"), 2);
    assert_eq!(compute_length("charset head = 1 - 1; exset * e = head;"), 1);
    assert_eq!(compute_length("typeset unused = ord: 1;"), 2);
}

#[test]
fn rejects_mismatched_taxa_and_lists_them() {
    let matrix = build_matrix(&["0", "0", "1", "1"]);
    let validate_tree = |tree: &str| {
        ScoreRequest { tree: tree.into(), ..ScoreRequest::default() }.validate(&matrix)
    };
    let error = validate_tree("(t0,t1,(t2,x));").unwrap_err();
    assert_eq!(error.kind, ErrorKind::Mismatch);
    assert!(error.cause.contains("matrix: 'x'") && error.cause.contains("tree: 't3'"), "{error}");
    assert!(validate_tree("(t0,t1,t1,(t2,t3));").unwrap_err().cause.contains("'t1' appears twice"));
}

#[test]
fn an_underscore_in_a_tip_matches_a_space() {
    let matrix = parse_matrix(">Homo sapiens\n0\n>Pan_paniscus\n1\n>Pongo\n1\n");
    assert_eq!(score_newick(&matrix, "(Homo_sapiens,'Pan paniscus',Pongo);").fit.length, 1);
}
