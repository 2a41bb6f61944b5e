//! MetaPhlAn, Kraken and Bracken.

use phylocast_core::dataset::{File, PostedSamples, Rank};
use serde_json::json;

use super::{create_named_file, get_notice_message, to_dense, upload_table, upload_tables};

pub const METAPHLAN_MERGED_TABLE: &str = "#mpa_v4\nclade_name\tNCBI_tax_id\ta\tb
UNCLASSIFIED\t-1\t20.0\t0.0
k__B\t2\t80.0\t100.0
k__B|g__G\t2|5\t50.0\t100.0
k__B|g__H\t2|6\t30.0\t0.0
k__B|g__G|s__G_one\t2|5|51\t50.0\t25.0
k__B|g__G|s__G_two\t2|5|52\t0.0\t75.0
k__B|g__G|s__G_one|t__SGB11\t2|5|51|\t50.0\t25.0
k__B|g__G|s__G_two|t__SGB22_group\t2|5|52|\t0.0\t75.0
";

pub const KRAKEN_REPORT: &str = " 10.00\t100\t100\tU\t0\tunclassified
 90.00\t900\t5\tR\t1\troot
 59.50\t595\t15\tD\t2\t  Bacteria
 50.00\t500\t100\tG\t5\t    Escherichia
 40.00\t400\t300\tS\t51\t      Escherichia coli
 10.00\t100\t100\tS1\t511\t        Escherichia coli K-12
  8.00\t80\t0\tD1\t7\t    environmental samples
  8.00\t80\t80\tS\t71\t      uncultured bacterium
 30.00\t300\t0\tD\t3\t  Eukaryota
 30.00\t300\t0\tP\t8\t    Chordata
 30.00\t300\t300\tS\t9\t      Pan troglodytes
";

const BRACKEN_TABLE: &str = "name\ttaxonomy_id\ttaxonomy_lvl\tkraken_assigned_reads\tadded_reads\t\
new_est_reads\tfraction_total_reads
Homo sapiens\t9606\tS\t60\t0\t60\t0.6
Escherichia coli\t51\tS\t30\t10\t40\t0.4
";

fn build_metaphlan_profile(name_line: &str, rows: &str) -> String {
    let header = "#clade_name\tNCBI_tax_id\trelative_abundance\tadditional_species";
    format!("#mpa_v3\n#metaphlan a.fq,b.fq --nproc 2\n{name_line}\n{header}\n{rows}")
}

#[test]
fn selects_one_rank_without_double_counting() {
    let species = upload_table(METAPHLAN_MERGED_TABLE).build();
    assert_eq!(species.table.feature_ids, ["k__B|g__G|s__G_one", "k__B|g__G|s__G_two"]);
    assert_eq!(to_dense(&species.table), [[50., 0.], [25., 75.]]);
    assert_eq!(species.table.unassigned, [50., 0.]);
    assert_eq!(species.summarize().table.rank, Some(Rank::Species));
    assert_eq!(species.lineages.unwrap()[0], "k__B;g__G;s__G_one");
    let genera =
        upload_table(METAPHLAN_MERGED_TABLE).options(json!({"rank": "genus"})).build().table;
    assert_eq!(
        (to_dense(&genera).concat(), genera.unassigned),
        (vec![50., 30., 100., 0.], vec![20., 0.])
    );
    upload_table(METAPHLAN_MERGED_TABLE)
        .options(json!({"rank": "order"}))
        .assert_rejected("has the ranks kingdom, genus, species");
}

#[test]
fn ignores_intermediate_ranks() {
    let text = "taxon\ta\nx__C\t9\nx__C|k__B\t9\nx__C|k__B|x__T\t8\nx__C|k__B|x__T|s__X\t7\n";
    let parsed = upload_table(text).build().table;
    assert_eq!((to_dense(&parsed).concat(), parsed.unassigned), (vec![7.], vec![2.]));
}

#[test]
fn matches_taxa_to_metaphlan_tree_tips() {
    let version_3 =
        "((GCA_1|k__B|g__G|s__G_one:1,GCA_2|k__B|g__G|s__G_two:2):1,GCA_3|k__B|s__X:1);";
    for (tree, rank) in [(version_3, Rank::Species), ("((11:1,22:2):1,33:1);", Rank::Strain)] {
        let dataset = upload_table(METAPHLAN_MERGED_TABLE).tree(tree).build();
        assert_eq!(dataset.summarize().table.rank, Some(rank));
        assert!(get_notice_message(&dataset, "tips_matched_by_name").contains(": 2,"));
        let tree = dataset.tree.unwrap();
        let tips: Vec<_> = tree.tips().map(|tip| (tree.label(tip), tree.length(tip))).collect();
        let ids = &dataset.table.feature_ids;
        assert_eq!(tips, [(&*ids[0], 1.0), (&*ids[1], 2.0)]);
    }
}

#[test]
fn infers_sample_id_from_comment_or_file_name() {
    let rows = "k__B\t2\t100.0\t\nk__B|s__X\t2|5\t100.0\tk__B|s__Y,k__B|s__Z\n";
    let files = [
        create_named_file("a.txt", &build_metaphlan_profile("#SampleID\tgiven", rows)),
        create_named_file("b.txt", &build_metaphlan_profile("#ERR1\tMetaphlan_Analysis", rows)),
        create_named_file(
            "runs/S_3.metaphlan3_profile.txt.gz",
            &build_metaphlan_profile("#SampleID\tMetaphlan_Analysis", rows),
        ),
        create_named_file(
            "old_profile.txt",
            "#SampleID\tMetaphlan2_Analysis\nk__B\t100.0\nk__B|s__X\t100.0\n",
        ),
    ];
    let parsed = upload_tables(files.clone()).build().table;
    assert_eq!(parsed.sample_ids, ["given", "ERR1", "S_3", "old"]);
    assert_eq!(to_dense(&parsed), [[100.0]; 4]);
    let with_metadata = upload_tables(files).metadata("id\tx\nold_profile\t1\n").build();
    assert_eq!(with_metadata.table.sample_ids[3], "old_profile");
}

#[test]
fn strips_file_suffixes_to_match_metadata_ids() {
    let merged = METAPHLAN_MERGED_TABLE.replace("\ta\tb", "\ta_profile\tb_profile");
    assert_eq!(upload_table(&*merged).build().table.sample_ids, ["a_profile", "b_profile"]);
    assert_eq!(
        upload_table(merged).metadata("id\tx\na\t1\nb\t2\n").build().table.sample_ids,
        ["a", "b"]
    );
}

#[test]
fn rejects_unclassified_profile_except_for_prediction() {
    let text = build_metaphlan_profile("#SampleID\ts", "UNKNOWN\t-1\t100.0\t\n");
    upload_table(&*text).assert_rejected("nothing in the table is classified");
    let posted =
        PostedSamples::from_files(&[File::unnamed(text)], None, &<_>::default(), &|_| false);
    assert_eq!(posted.unwrap().get_sample(0).abundances, [("UNKNOWN", 100.0)]);
}

#[test]
fn parses_kraken_species_and_counts_other_reads_as_unassigned() {
    let with_minimizers = KRAKEN_REPORT.lines().map(|line| {
        let cells: Vec<_> = line.split('\t').collect();
        format!("{}\t7\t6\t{}\r\n", cells[..3].join("\t"), cells[3..].join("\t"))
    });
    for text in [KRAKEN_REPORT.into(), with_minimizers.collect::<String>()] {
        let dataset = upload_tables([create_named_file("p1.kraken2.report.txt", &text)]).build();
        assert_eq!(dataset.table.sample_ids, ["p1"]);
        assert_eq!(
            dataset.table.feature_ids,
            ["Escherichia coli", "uncultured bacterium (taxid 71)"]
        );
        assert_eq!(to_dense(&dataset.table), [[400., 80.]]);
        assert_eq!(dataset.table.unassigned, [520.]);
        let lineages = dataset.lineages.unwrap();
        assert_eq!(lineages[0], "d__Bacteria;g__Escherichia;s__Escherichia coli");
        assert_eq!(lineages[1], "d__Bacteria;s__uncultured bacterium");
    }
    let domains = upload_table(KRAKEN_REPORT).options(json!({"rank": "domain"})).build().table;
    assert_eq!((to_dense(&domains).concat(), domains.unassigned), (vec![595., 0.], vec![405.]));
    upload_table(KRAKEN_REPORT.replace("\t400\t", "\tmany\t"))
        .assert_rejected("line 5, column 2: 'many' is not a count");
}

#[test]
fn parses_kraken_lineage_report_without_header() {
    let parsed =
        upload_table("d__B\t90\nd__B|s__X y\t70\nd__E\t9\nd__E|p__Chordata\t9\n").build().table;
    assert_eq!((to_dense(&parsed).concat(), parsed.unassigned), (vec![70.], vec![29.]));
    upload_table("d__B\t90\nd__B\t9\n")
        .assert_rejected("line 2, column 1: the id 'd__B' appears twice");
}

#[test]
fn parses_bracken_estimates_and_excludes_host_reads() {
    let parsed = upload_tables([
        create_named_file("p2_S.tsv", BRACKEN_TABLE),
        create_named_file("p1.report", KRAKEN_REPORT),
    ])
    .build()
    .table;
    assert_eq!(parsed.sample_ids, ["p2", "p1"]);
    assert_eq!(to_dense(&parsed), [[40., 0.], [400., 80.]]);
    assert_eq!(parsed.unassigned, [60., 520.]);
    let combined = "name\ttaxonomy_id\ttaxonomy_lvl\ta_num\ta_frac\tb_num\tb_frac\nX y\t5\tS\t4\t1.0\t6\t1.0\n";
    let parsed = upload_table(combined).build().table;
    assert_eq!(
        (parsed.sample_ids.join(" "), to_dense(&parsed).concat()),
        ("a b".into(), vec![4., 6.])
    );
}
