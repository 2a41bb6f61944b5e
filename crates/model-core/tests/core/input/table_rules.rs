//! The rules that hold for every tool: nesting, outlying columns and rows, and taxon identity.

use itertools::Itertools;
use phylocast_core::data::sample::{FeatureNaming, Sample};
use phylocast_core::dataset::{Dataset, File, PostedSamples, Rank, UploadOptions};
use phylocast_core::model::Model;
use phylocast_core::storage::Stored;
use serde_json::json;

use super::{TABLE, TREE, get_notice_message, to_dense, upload_table};
use crate::fixtures::fit_model;

const ASV_TABLE: &str =
    "OTU\ta\ttaxonomy\nf1\t4\tk__B;g__G\nf2\t3\tk__B;g__G\nf3\t2\tk__B;g__H\nf4\t1\tk__B\n";
const GENUS_REPORT: &str = "100\t900\t0\tR\t1\troot\n100\t900\t0\tD\t2\t  Bacteria
60\t500\t0\tF\t3\t    Aceae\n60\t500\t500\tG\t4\t      uncultured
40\t400\t0\tF\t5\t    Beceae\n30\t300\t300\tG\t6\t      uncultured\n10\t100\t100\tG\t7\t      Dorea\n";

#[track_caller]
fn assert_table(text: &str, expected_values: &[f64], expected_unassigned: &[f64]) -> Dataset {
    let dataset = upload_table(text).build();
    assert_eq!(to_dense(&dataset.table).concat(), expected_values, "{text}");
    assert_eq!(dataset.table.unassigned, expected_unassigned, "{text}");
    dataset
}

/// Trains a model whose features are `feature_ids`.
fn fit_model_on(feature_ids: &[&str]) -> Model {
    let build_sample = |sample: usize| {
        let counts = (0..).map(|index| json!(100 + 90 * ((sample + index) % 2) + sample));
        let ids = feature_ids.iter().map(|id| id.to_string());
        let abundances: serde_json::Map<_, _> = ids.zip(counts).collect();
        let metadata = json!({"diagnosis": (["no", "yes"][sample % 2])});
        json!({"id": format!("s{sample}"), "abundances": abundances, "metadata": metadata})
    };
    let upload = json!({"samples": (0..12).map(build_sample).collect_vec()});
    let dataset = Dataset::from_json(serde_json::from_value(upload).unwrap()).unwrap();
    fit_model(&dataset, json!({"method": {"kind": "random_forest", "trees": 5}}))
}

fn post_table(text: &str, options: &UploadOptions) -> phylocast_core::Result<PostedSamples> {
    PostedSamples::from_files(&[File::unnamed(text)], None, options, &|_| false)
}

#[test]
fn keeps_shorter_lineages_that_have_reads_of_their_own() {
    for separator in [";", "|"] {
        let below_children = "taxon\ta\nk__B\t5\nk__B;p__X\t30\nk__B;p__X;g__G\t400\n";
        assert_table(&below_children.replace(';', separator), &[5., 30., 400.], &[0.]);
        // The only parent exceeds its child, but the other lineages have no listed ancestor.
        let by_chance = "taxon\ta\nB;X\t50\nB;X;G\t10\nB;Y;H\t40\n";
        assert_table(&by_chance.replace(';', separator), &[50., 10., 40.], &[0.]);
    }
}

#[test]
fn finds_nested_rows_despite_rounding_and_a_root_row() {
    let rounded = "taxon\ta\nB\t100\nB;X\t100\nB;X;U\t33.4\nB;X;V\t33.4\nB;X;W\t33.4\n";
    assert_table(rounded, &[33.4; 3], &[0.]);
    let rooted = "taxon\ta\nRoot;\t10\nRoot;B;\t9\nRoot;B;X;\t5\nRoot;B;Y;\t3\n";
    assert_eq!(assert_table(rooted, &[5., 3.], &[2.]).provenance.table.rank, Some(Rank::Phylum));
    upload_table("taxon\ta\nA\t9\nA|B|C|D|E|F|G|H|I\t9\n").assert_rejected("has 9 levels");
}

#[test]
fn uses_pathway_totals_even_if_strata_exceed_them() {
    let text = "# Pathway\ta\nUNMAPPED\t7\nUNGROUPED\t2\nUNGROUPED|g__A.s__A_b\t2\n\
        P1\t10\nP1|g__A.s__A_b\t9\nP1|unclassified\t4\nP2\t5\n";
    let dataset = assert_table(text, &[10., 5.], &[9.]);
    assert!(get_notice_message(&dataset, "rank_chosen").contains("the totals are used"));
}

#[test]
fn applies_rank_through_lineages_or_rejects_it() {
    let genus = json!({"rank": "genus"});
    let dataset = upload_table(ASV_TABLE).options(genus.clone()).build();
    assert_eq!(dataset.table.feature_ids, ["k__B;g__G", "k__B;g__H"]);
    assert_eq!(
        (to_dense(&dataset.table).concat(), &dataset.table.unassigned),
        (vec![7., 2.], &vec![1.])
    );
    let options = serde_json::from_value(genus.clone()).unwrap();
    assert_eq!(post_table(ASV_TABLE, &options).unwrap().profiles.table, dataset.table);
    assert!(post_table(TABLE, &options).unwrap_err().cause.contains("has no lineages"));
    upload_table(TABLE).tree(TREE).options(genus.clone()).assert_rejected("has no lineages");

    let at_rank = upload_table("taxon\ta\nk__B; g__G\t4\nk__B; g__H\t1\n").options(genus.clone());
    assert_eq!(at_rank.build().table.feature_ids, ["k__B; g__G", "k__B; g__H"]);
    let bracken = "name\ttaxonomy_id\ttaxonomy_lvl\tnew_est_reads\nAa bb\t5\tS\t9\n";
    upload_table(bracken).options(genus.clone()).assert_rejected("has the ranks species");
    let own_reads = "taxonomy_id\trank\ta\n4\tgenus\t1\n5\tspecies\t9\n";
    assert_table(own_reads, &[1., 9.], &[0.]);
    upload_table(own_reads).options(genus).assert_rejected("each with reads of its own");
}

#[test]
fn ignores_columns_that_do_not_behave_like_samples() {
    let counts =
        ["5\t0\t7", "0\t3\t1", "20\t9\t0", "1\t0\t0", "0\t2\t8", "4\t0\t0", "0\t6\t1", "3\t3\t0"];
    let proportions = ["0.5\t0\t0.25", "0\t0.5\t0.25", "0.25\t0.5\t0", "0.25\t0\t0.5"];
    let lengths = ["253", "252", "253", "254", "253", "251", "253", "253"];
    let build_text = |rows: &[&str], heading: &str, cells: &[&str]| {
        let rows = rows.iter().zip(cells).enumerate();
        let rows = rows.map(|(index, (row, cell))| format!("f{index}\t{row}\t{cell}\n"));
        format!("OTU\ta\tb\tc\t{heading}\n{}", rows.collect::<String>())
    };
    for (rows, heading, cells) in [
        (&counts[..], "x", &["0.97", "1", "0.8", "0.75"][..]),
        (&counts, "x", &["12", "4", "29", "1"]),
        (&counts, "x", &lengths),
        (&proportions, "x", &lengths),
        (&counts, "Genus_confidence", &["100", "87"]),
        (&counts, "x", &["", ""]),
        (&counts, "x", &["2", "2;976"]),
    ] {
        let dataset = upload_table(build_text(rows, heading, cells)).build();
        assert_eq!(dataset.table.sample_ids, ["a", "b", "c"], "{cells:?}");
        assert!(get_notice_message(&dataset, "columns_ignored").contains(heading));
    }
    for (heading, cells) in [
        ("deep", ["900", "14", "3000", "2"]),
        ("normalised", ["0.5", "0.25", "0.125", "0.125"]),
        ("low_coverage", ["1", "0", "2", "0"]),
    ] {
        let dataset = upload_table(build_text(&counts, heading, &cells)).build();
        assert_eq!(dataset.table.sample_ids[3], heading);
    }
}

#[test]
fn keeps_a_dominant_taxon_whose_percentages_resemble_thousands() {
    let row = |sample| format!("s{sample}\t9{sample}.125\t0.5\t0.{sample}5\n");
    let text = format!("sample\tx\ty\tz\n{}", (1..6).map(row).collect::<String>());
    assert_eq!(upload_table(text).build().table.feature_ids, ["x", "y", "z"]);
}

#[test]
fn does_not_read_a_row_with_a_numeric_id_as_a_kraken_line() {
    for sample_count in [4, 6, 7] {
        let headings = (0..sample_count).map(|sample| format!("s{sample}")).join("\t");
        let counts = "\t3".repeat(sample_count);
        let text = format!("#OTU ID\t{headings}\ttaxonomy\n17{counts}\tk__Bacteria\n");
        assert_table(&text, &vec![3.; sample_count], &vec![0.; sample_count]);
    }
}

#[test]
fn reads_further_exports() {
    for text in [
        // MetaPhlAn and mOTUs in CAMI's format.
        "@SampleID:a\n@Version:0.10.0\n@@TAXID\tRANK\tTAXPATH\tTAXPATHSN\tPERCENTAGE\n\
         2\tsuperkingdom\t2\tB\t10\n5\tgenus\t2|5\tB|G\t10\n\
         6\tspecies\t2|5|6\tB|G|G a\t5\n7\tspecies\t2|5|7\tB|G|G b\t3\n",
        // Emu's combined output.
        "species\tgenus\ta\nG a\tG\t5\nG b\tG\t3\n\t\t2\n",
        // taxpasta's long and single-sample output.
        "taxonomy_id\tcount\tsample\n6\t5\ta\n7\t3\ta\n0\t2\ta\n",
        "taxonomy_id\tcount\n6\t5\n7\t3\n0\t2\n",
        // KrakenTools' `kreport2mpa.py --intermediate-ranks`.
        "x__cellular\t10\nx__cellular|s__G_a\t5\nx__cellular|s__G_b\t3\n",
    ] {
        assert_table(text, &[5., 3.], &[2.]);
    }
    let plain = upload_table("OTU\ttaxid\treads\nf1\t6\t5\nf2\t6\t3\n").build();
    assert_eq!(plain.table.feature_ids, ["f1", "f2"]);
}

#[test]
fn ignores_metadata_beside_lineages_but_not_other_features() {
    let bar_plot = "index,d__B,d__A,Unassigned,age,pH\ns1,5,3,1,,-2\ns2,4,4,0,31,7\n";
    assert_table(bar_plot, &[5., 3., 4., 4.], &[1., 0.]);
    let lefse = "id\ta\tb\nsite\tgut\toral\nsubject\t158\t159\nB\t9\t8\nB|X\t5\t8\nB|Y\t4\t0\n\
        B|Z\t0\t0\n";
    let dataset = assert_table(lefse, &[5., 4., 0., 8., 0., 0.], &[0., 0.]);
    assert!(get_notice_message(&dataset, "rows_ignored").contains("'site', 'subject'"));
    assert_table(
        "taxon\ta\nB;X\t5\nB;Y\t4\nB;Z\t3\nOTU_7\t2\nOther\t1\n",
        &[5., 4., 3., 2., 1.],
        &[0.],
    );
    upload_table(format!("{TABLE}#OTU ID\ts4\ts5\ts6\n")).assert_rejected("'s4' is not a number");
}

#[test]
fn rejects_outcome_among_features_in_any_case() {
    let text = format!("{TABLE}Sick\t0\t1\t0\n");
    let metadata = "id\tsick\ns1\tno\ns2\tyes\ns3\tno\n";
    upload_table(text).metadata(metadata).assert_rejected("columns of the metadata: 'Sick'");
}

#[test]
fn rejects_table_whose_columns_may_be_shifted() {
    let rows = "f1\t1\t2\tk__B\nf2\t3\t4\tk__B\n";
    upload_table(format!("label\tgut\tskin\n{rows}")).assert_rejected("one cell fewer");
    assert_table(&format!("gut\tskin\ttaxonomy\n{rows}"), &[1., 3., 2., 4.], &[0., 0.]);
    upload_table("p1,p2\n12,3\n5,60\n").assert_rejected("'p1', contains only numbers");
    let dataset = upload_table("tube,x,y\n12,3,1\n5,60,1\n").build();
    assert!(get_notice_message(&dataset, "first_column_numeric").contains("read as ids"));
}

#[test]
fn infers_orientation_from_sums_and_species_names() {
    for text in [
        "id\tx\ty\np\t0.25\t0.75\nq\t0.5\t0.5\n",
        "id\tBlautia.obeum\tDorea.sp\np\t4\t9\nq\t1\t2\n",
    ] {
        assert_eq!(upload_table(text).build().table.sample_ids, ["p", "q"]);
    }
    let body_sites = "id\tMouse_cecum\tMouse_colon\np\t4\t9\nq\t1\t2\n";
    assert_eq!(upload_table(body_sites).build().table.feature_ids, ["p", "q"]);
}

#[test]
fn warns_of_sequences_truncated_to_two_lengths_only_if_samples_differ() {
    let short = "ACGT".repeat(10);
    let count_notices = |shared_count: usize| {
        let text = format!("ASV\ta\tb\n{short}\t90\t{shared_count}\n{short}AC\t0\t80\n");
        upload_table(text).build().provenance.notices.len()
    };
    assert_eq!([count_notices(0), count_notices(70)], [1, 0]);
}

#[test]
fn identifies_a_genus_by_taxid_whatever_else_is_listed() {
    let dataset = assert_table(GENUS_REPORT, &[500., 300., 100.], &[0.]);
    let expected_ids = ["uncultured (taxid 4)", "uncultured (taxid 6)", "Dorea (taxid 7)"];
    assert_eq!(dataset.table.feature_ids, expected_ids);
    assert_eq!(dataset.lineages.unwrap()[1], "d__Bacteria;f__Beceae;g__uncultured");
    let bracken =
        "name\ttaxonomy_id\ttaxonomy_lvl\tnew_est_reads\nuncultured\t6\tG\t9\nHomo\t9605\tG\t2\n";
    assert_eq!(assert_table(bracken, &[9.], &[2.]).table.feature_ids, [expected_ids[1]]);
}

#[test]
fn model_selects_the_rows_that_it_was_trained_on() {
    let lefse = "id\ta\nB\t900\nB|X\t500\nB|Y\t400\n";
    let pathways = "id\ta\nP1\t500\nP1|g__A.s__A_b\t450\nP2\t400\n";
    for (text, expected) in [
        (GENUS_REPORT, &[("uncultured", 800.), ("Dorea", 100.)][..]),
        (lefse, &[("B|X", 500.), ("B|Y", 400.)]),
        (pathways, &[("P1", 500.), ("P2", 400.)]),
        (
            "id\ta\nB;X\t500\nB;X;G\t400\nB;X;H\t9\n",
            &[("B;X", 500.), ("B;X;G", 400.), ("B;X;H", 9.)],
        ),
    ] {
        let mut feature_ids = expected.iter().take(2).map(|entry| entry.0).collect_vec();
        // The orphan makes the training table non-cumulative.
        feature_ids.extend(text.contains(';').then_some("B;Y;K"));
        let model = fit_model_on(&feature_ids);
        let posted = post_table(text, &UploadOptions::default()).unwrap();
        assert_eq!(model.select_rank(posted.get_sample(0)).abundances, expected);
        let as_json = Sample {
            naming: FeatureNaming::Id,
            abundances: expected.into(),
            ..posted.get_sample(0)
        };
        let [from_json, from_file] =
            [as_json, posted.get_sample(0)].map(|sample| json!(model.predict(&sample)));
        assert_eq!(from_json, from_file);
    }
}

#[test]
fn sets_aside_host_reads_by_lineage_name_or_taxid() {
    for text in [
        "OTU\ta\ttaxonomy\nf1\t5\tBacteria;Bacillota\nf2\t7\tEukaryota;Chordata\n",
        "taxonomy_id\tname\ta\n562\tEscherichia coli\t5\n77\tMus musculus\t7\n",
        "taxonomy_id\ta\n562\t5\n9606\t4\n0\t3\n",
    ] {
        assert_table(text, &[5.], &[7.]);
    }
    assert_table("OTU\ta\n562\t5\n9606\t4\n0\t3\n", &[5., 4., 3.], &[0.]);
}

#[test]
fn rejects_repeated_pair_in_long_table_and_report_without_ranks() {
    upload_table("OTU\tSample\tAbundance\nf1\ta\t1\nf1\tb\t2\nf1\ta\t3\n")
        .assert_rejected("line 4: the id 'f1' appears twice for the sample 'a'");
    upload_table("100\t9\t0\tR\t1\troot\n100\t9\t9\tR4\t2\t        Thing\n")
        .assert_rejected("no line of the report has a rank code");
}

#[test]
fn finds_nested_rows_with_any_separator() {
    for separator in [".", "..", "/", ",", ":", " > ", "_"] {
        let text = "id\ta\nk__B\t9\nk__B|p__X\t5\nk__B|p__Y\t3\n".replace('|', separator);
        assert_eq!(assert_table(&text, &[5., 3.], &[1.]).table.feature_ids[0], "k__B|p__X");
    }
    let dotted = "id\ta\nB\t9\nB.X\t5\nB.Y.sp\t3\n";
    assert_eq!(assert_table(dotted, &[5., 3.], &[1.]).table.feature_ids, ["B|X", "B|Y.sp"]);
    let own_reads = dotted.replace('9', "2");
    assert_eq!(assert_table(&own_reads, &[2., 5., 3.], &[0.]).table.feature_ids[1], "B.X");
    assert_table("id\ta\nbin\t9\nbin.1\t5\nbin.2\t3\n", &[9., 5., 3.], &[0.]);
}

#[test]
fn finds_nested_rows_from_exact_sums_where_ids_have_no_ancestors() {
    for text in [
        "id\ta\ttaxonomy\nf1\t8\tk__B\nf2\t5\tk__B;g__G\nf3\t3\tk__B;g__H\n",
        "id\ta\np__X\t8\ng__G\t5\ng__H\t3\n",
    ] {
        assert_table(text, &[5., 3.], &[0.]);
        assert_table(&text.replace('8', "20"), &[20., 5., 3.], &[0.]);
    }
    let own_reads = "taxonomy_id\trank\ta\n3\tfamily\t9\n4\tgenus\t50\n5\tspecies\t7\n";
    assert_table(own_reads, &[9., 50., 7.], &[0.]);
}

#[test]
fn identifies_rows_by_lineage_if_ranks_are_the_only_ids() {
    let text = "Kingdom\tFamily\tGenus\ta\nB\tF\tuncultured\t5\nB\tE\tuncultured\t3\n\t\t\t2\n";
    let dataset = assert_table(text, &[5., 3.], &[2.]);
    assert_eq!(dataset.table.feature_ids, ["B;F;uncultured", "B;E;uncultured"]);
}

#[test]
fn ignores_sample_variables_beside_any_features() {
    for text in [
        "sample,ASV1,hallii group,Age,host_BMI\ns1,5,3,54,22\ns2,4,0,31,30\n",
        "OTU,s1,s2\nASV1,5,4\nyear,2021,2022\nhallii group,3,0\n",
    ] {
        assert_table(text, &[5., 3., 4., 0.], &[0., 0.]);
    }
    assert_table("OTU,case,study\nf1,5,4\nf2,3,0\n", &[5., 3., 4., 0.], &[0., 0.]);
}

#[test]
fn rejects_class_code_under_another_name() {
    let join_cells = |get_cell: &dyn Fn(usize) -> String| (0..16).map(get_cell).join("\t");
    let rows = (0..16).map(|sample| format!("s{sample}\t{}\n", ["no", "yes"][sample % 2]));
    let metadata = format!("id\tsick\n{}", rows.collect::<String>());
    let upload_with_row = |get_value: &dyn Fn(usize) -> usize| {
        let header = join_cells(&|sample| format!("s{sample}"));
        let counts = join_cells(&|sample| format!("{}", 40 + sample));
        let row = join_cells(&|sample| get_value(sample).to_string());
        upload_table(format!("OTU\t{header}\nf1\t{counts}\ny\t{row}\n")).metadata(&*metadata)
    };
    upload_with_row(&|sample| sample % 2).assert_rejected("'y' is a code");
    upload_with_row(&|sample| 2 - sample % 2).assert_rejected("column 'sick'");
    assert_eq!(upload_with_row(&|sample| sample / 8).build().table.feature_ids, ["f1", "y"]);
}

#[test]
fn sets_aside_host_reads_that_only_the_taxonomy_names() {
    let taxonomy = "Feature ID\tTaxon\nf1\td__Eukaryota; p__Chordata\nf2\td__Bacteria\n";
    let dataset = upload_table("OTU\ta\nf1\t7\nf2\t5\n").taxonomy(taxonomy).build();
    assert_eq!(dataset.table.unassigned, [7.]);
    assert_eq!(dataset.lineages.unwrap(), ["d__Bacteria"]);
}

#[test]
fn keeps_samples_whose_headings_all_end_like_a_measurement() {
    assert_table("id\ta_Coverage\tb_Coverage\nP1\t1\t0\nP2\t1\t1\n", &[1., 1., 0., 1.], &[0., 0.]);
}

#[test]
fn reads_lineages_that_are_padded_or_start_with_a_superkingdom() {
    assert_table("OTU\ta\nB;;\t9\nB;X;\t5\nB;X;G\t3\n", &[9., 5., 3.], &[0.]);
    assert_table("#SampleID\ta\nsk__B\t2\nsk__B;p__X\t5\nsk__E\t3\n", &[2., 5., 3.], &[0.]);
}

#[test]
fn reads_variants_of_exports() {
    for text in [
        "index,d__B,d__A,Unassigned,pH\na,5,3,2,7\n",
        "sample,d__B;p__X,d__B;p__Y,Unassigned;__,il6,site\na,5,3,2,7,gut\nempty,0,0,0,1,gut\n",
        "index,Blautia,Escherichia|Shigella,unclassified\na,5,3,2\n",
        "\"\",OTU,Sample,Abundance\n1,f1,a,5\n2,f2,a,3\n3,unclassified,a,2\n",
        "taxon\ta\nBlautia\t5\nDorea\t3\ncannot be assigned to a (non-viral) genus\t2\n",
        "taxonomy_id\tcount\n6\t5\n7\t3\n1\t2\n",
        "# Pathway\ta\nP1\t5\nP1|unclassified\t6\nP2\t3\nUNMAPPED\t2\n",
    ] {
        let dataset = upload_table(text).metadata("id\tarm\na\tx\nsample_1\ty\n").build();
        assert_eq!(to_dense(&dataset.table), [[5., 3.]], "{text}");
        assert_eq!(dataset.table.unassigned, [2.], "{text}");
    }
}

#[test]
fn names_tabular_formats_that_are_not_read() {
    for (text, expected_message) in [
        ("#perc\ttot_all\tlvl_type\tname\n10\t20\tU\tunclassified\n", "combined report"),
        ("taxlevel\trankID\ttaxon\ta\n0\t0\tRoot\t9\n", "`.tax.summary`"),
        ("C\tr1\t562\t150\t562:13\nU\tr2\t0\t150\t0:116\n", "output per read"),
        ("\ta\tb\na\t0\t0.4\nb\t0.4\t0.0\n", "a distance matrix"),
        ("id,crp,LDL,dx\ns1,1.5,90,a\ns2,2.5,80,b\n", "this is sample metadata"),
        ("ASV_ID\tGenus\tconfidence\tsequence\nf1\tDorea\t1\tACGT\n", "`taxonomy`"),
    ] {
        upload_table(text).assert_rejected(expected_message);
    }
}

#[test]
fn sums_kraken_species_of_one_name_under_one_parent() {
    let report = "100\t9\t1\tD\t2\t  Bacteria\n55\t5\t5\tS\t5\t    X y\n33\t3\t3\tS\t6\t    X y\n";
    let dataset = upload_table(report).build();
    assert_eq!(to_dense(&dataset.table), [[8.0]]);
    assert_eq!(Dataset::from_bytes(&dataset.to_bytes()).unwrap(), dataset);
}

#[test]
fn rejects_taxid_that_is_listed_at_two_ranks() {
    let table = "taxonomy_id\tname\trank\ta\tb\n5\tAa\tfamily\t1\t2\n5\tAa\tgenus\t80\t70\n";
    upload_table(table).assert_rejected("'5' appears twice");
}
