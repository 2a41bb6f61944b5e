//! Delimited and JSON tables: ids, orientation and errors.

use phylocast_core::dataset::{Dataset, File, Orientation, PostedSamples, UploadOptions};
use serde_json::json;

use super::{
    TABLE, TREE, build_expected_table, create_named_file, get_notice_message, to_dense,
    upload_table, upload_tables,
};

const TRANSPOSED: &str = "\tf1\tf2\tf3\ns1\t10\t5\t0\ns2\t0\t7\t3\ns3\t1200\t0\t2\n";

#[test]
fn parses_and_summarises_table() {
    let dataset = upload_table(TABLE).build();
    assert_eq!(dataset.table.sample_ids, ["s1", "s2", "s3"]);
    assert_eq!(dataset.table.feature_ids, ["f1", "f2", "f3"]);
    assert_eq!(to_dense(&dataset.table), [[10., 5., 0.], [0., 7., 3.], [1200., 0., 2.]]);
    let summary = dataset.summarize().table;
    assert_eq!((&*summary.format, summary.total, summary.n_nonzero), ("tsv", 1227.0, 6));
    assert_eq!((summary.depth.min, summary.depth.median, summary.depth.max), (10., 15., 1202.));
    assert!(summary.is_counts && dataset.provenance.notices.is_empty());
    assert_eq!(dataset.provenance.input_hashes["table"].len(), 64);
}

#[test]
fn preserves_numeric_ids_as_distinct_strings() {
    let ids = ["007", "7", "1.10", "1.1"];
    let rows: String = ids.iter().map(|id| format!("{id}\t1\t2\t3\t4\n")).collect();
    let dataset = upload_table(format!("#OTU ID\t{}\n{rows}", ids.join("\t")))
        .tree("((007:1,7:1):1,(1.10:1,1.1:1):1);")
        .metadata("id\tx\n1.1\td\n1.10\tc\n7\tb\n007\ta\n")
        .build();
    assert_eq!(dataset.table.sample_ids, ids);
    assert_eq!(dataset.table.feature_ids, ids);
    assert_eq!(dataset.table.abundances.row(3).values, [4.0; 4]);
    let cells = dataset.metadata.unwrap().columns.remove(0).cells;
    assert_eq!(cells.into_iter().flatten().collect::<String>(), "abcd");
}

#[test]
fn infers_orientation_from_tree_metadata_or_model() {
    let by_tree = upload_table(TRANSPOSED).tree(TREE).build();
    assert_eq!(by_tree.table, build_expected_table());
    assert_eq!(by_tree.summarize().table.orientation, Orientation::SamplesInRows);
    assert_eq!(
        upload_table(TRANSPOSED).metadata("id\tx\ns1\ta\ns2\tb\n").build().table,
        build_expected_table()
    );
    let stale_heading_table = format!("#OTU ID{TRANSPOSED}");
    assert_eq!(
        upload_table(&*stale_heading_table).tree(TREE).build().table,
        build_expected_table()
    );
    let options = UploadOptions::default();
    let by_model =
        PostedSamples::from_files(&[File::unnamed(stale_heading_table)], None, &options, &|id| {
            id == "f2"
        });
    assert_eq!(by_model.unwrap().profiles.table, build_expected_table());
    let explicit_request =
        upload_table(TRANSPOSED).options(json!({"orientation": "samples_in_rows"}));
    assert_eq!(explicit_request.build().table, build_expected_table());
}

#[test]
fn reports_default_orientation_and_rejects_ambiguous_one() {
    assert!(
        get_notice_message(&upload_table(TRANSPOSED).build(), "orientation_chosen")
            .contains("as features")
    );
    upload_table("\t1\t2\n1\t5\t6\n2\t7\t8\n")
        .tree("(1:1,2:1);")
        .assert_rejected("set `orientation`");
}

#[test]
fn does_not_match_ordinal_sample_ids_to_model_features() {
    let file = File::unnamed("#OTU ID\t1\t2\nx\t5\t6\ny\t7\t8\n");
    let is_known = |id: &str| id.parse::<u32>().is_ok();
    let error =
        PostedSamples::from_files(&[file], None, &UploadOptions::default(), &is_known).unwrap_err();
    assert!(error.cause.contains("set `orientation`"), "{error}");
}

#[test]
fn parses_r_style_headers() {
    let body = TABLE.split_once('\n').unwrap().1;
    for header in ["\ts1\ts2\ts3", "s1\ts2\ts3", "\"\"\t\"s1\"\t\"s2\"\t\"s3\""] {
        for separator in ["\t", ",", ";"] {
            let text = format!("{header}\n{body}").replace('\t', separator);
            assert_eq!(upload_table(&*text).build().table, build_expected_table(), "{text}");
        }
    }
    let spaced = format!("\"s1\" \"s2\" \"s3\"\n{}", body.replace('\t', " "));
    assert_eq!(upload_table(spaced).build().table, build_expected_table());
    let numbered = "\"\",OTU,s1,s2,s3\n1,f1,10,0,1200\n2,f2,5,7,0\n3,f3,0,3,2\n";
    assert_eq!(upload_table(numbered).build().table, build_expected_table());
    assert_eq!(
        upload_table(numbered.replace("OTU", "Genus")).build().table,
        build_expected_table()
    );
    for one_sample in ["\"\",\"s1\"\nf1,10\nf2,5\n", "\"s1\"\n\"f1\"\t10\n\"f2\"\t5\n"] {
        let parsed = upload_table(one_sample).build().table;
        assert_eq!((to_dense(&parsed), &*parsed.sample_ids[0]), (vec![vec![10., 5.]], "s1"));
    }
}

#[test]
fn parses_row_with_heading_like_id_as_data() {
    for id in ["f1", "f2"] {
        let parsed = upload_table(TABLE.replace("#OTU ID", "").replace(id, "ID")).build().table;
        assert_eq!(to_dense(&parsed), to_dense(&build_expected_table()));
    }
}

#[test]
fn parses_dada2_table_with_sequences_in_header() {
    let first_sequence = "ACGT".repeat(375);
    let second_sequence = "TTGA".repeat(375);
    let dataset = upload_table(format!(
        "\"\",\"{first_sequence}\",\"{second_sequence}\"\n\"a\",4,0\n\"b\",1,9\n"
    ))
    .build();
    assert_eq!(dataset.table.feature_ids, [first_sequence, second_sequence]);
    assert_eq!(to_dense(&dataset.table), [[4., 0.], [1., 9.]]);
}

#[test]
fn selects_one_mothur_label() {
    let shared = "label\tGroup\tnumOtus\tOtu1\tOtu2\t\n\
        0.03\ta\t2\t4\t0\t\n0.03\tb\t2\t1\t9\t\n0.05\ta\t1\t4\t\n0.05\tb\t1\t10\t\n";
    let first = upload_table(shared).build();
    assert_eq!(first.table.feature_ids, ["Otu1", "Otu2"]);
    assert_eq!(to_dense(&first.table), [[4., 0.], [1., 9.]]);
    assert!(get_notice_message(&first, "mothur_label_chosen").contains("'0.03'"));
    let second = upload_table(shared).options(json!({"mothur_label": "0.05"})).build();
    assert_eq!(to_dense(&second.table), [[4., 0.], [10., 0.]]);
    upload_table(shared)
        .options(json!({"mothur_label": "0.1"}))
        .assert_rejected("no row has label '0.1'");
}

#[test]
fn rejects_malformed_table_with_line_and_column() {
    for (invalid_cell, expected_message) in [
        ("NaN", "'NaN' is not a number"),
        ("inf", "'inf' is not a number"),
        ("NA", "'NA' is not a number"),
        ("many", "'many' is not a number"),
        ("-7", "negative"),
        ("1e300", "not a valid abundance"),
        ("", "the cell is empty"),
    ] {
        let text = TABLE.replace("\t7\t", &format!("\t{invalid_cell}\t"));
        let error = upload_table(text).assert_rejected(expected_message);
        assert_eq!((error.part, error.line, error.column), (Some("table"), Some(3), Some(3)));
    }
    upload_table(TABLE.replace("f3", "f1"))
        .assert_rejected("line 4, column 1: the id 'f1' appears twice");
    upload_table(TABLE.replace("s3", "s1"))
        .assert_rejected("line 1, column 4: the id 's1' appears twice");
    upload_table(TABLE.replace("f2", "")).assert_rejected("line 3, column 1: an id is empty");
    upload_table(TABLE.replace("s2", ""))
        .assert_rejected("line 2, column 3: '0' is in a column that has no");
    upload_table(TABLE.replace("\t7\t0", "\t7"))
        .assert_rejected("line 3, column 4: the row has 3 cells");
    upload_table(TABLE.replace("\t7\t0", "\t7\t0\t1")).assert_rejected("line 3, column 5");
    upload_table("#OTU ID\ts1\ts2\n").assert_rejected("line 1: the table has a header and no rows");
    upload_table(TABLE.split_once('\n').unwrap().1).assert_rejected("needs a header");
    upload_table("Bacteroides\t120\nPrevotella\t7\n").assert_rejected("needs a header");
    upload_table("").assert_rejected("the file is empty");
    upload_table(TREE).assert_rejected("this is a tree");
    upload_table(b"id\tcaf\xe9\nf1\t1\n".as_slice())
        .assert_rejected("line 1: the text is not UTF-8");
}

#[test]
fn reads_empty_cells_as_zero_when_enabled() {
    let sparse =
        upload_table(TABLE.replace("\t0", "\t")).options(json!({"empty_cells_are_zero": true}));
    assert_eq!(sparse.build().table, build_expected_table());
}

#[test]
fn counts_proportions_and_percentages_have_equal_composition() {
    for values in [["30", "10"], ["0.75", "0.25"], ["75.0", "25.0"], ["75%", "25%"]] {
        let parsed =
            upload_table(format!("OTU\ts\nf1\t{}\nf2\t{}\n", values[0], values[1])).build();
        let row = &to_dense(&parsed.table)[0];
        assert_eq!(row[0] / parsed.summarize().table.total, 0.75);
    }
}

#[test]
fn drops_empty_sample_for_training_but_not_prediction() {
    let text = "OTU\tfull\tblank\nf1\t3\t0\n";
    let dataset = upload_table(text).build();
    assert_eq!(dataset.table.sample_ids, ["full"]);
    assert_eq!(dataset.summarize().table.dropped_samples, ["blank"]);
    let posted =
        PostedSamples::from_files(&[File::unnamed(text)], None, &<_>::default(), &|_| false);
    assert_eq!(to_dense(&posted.unwrap().profiles.table), [[3.], [0.]]);
    upload_table("OTU\tblank\nf1\t0\n").assert_rejected("no sample has any abundance");
}

#[test]
fn merges_multiple_table_files() {
    let first = create_named_file("a.tsv", "OTU\ts1\nf1\t10\nf2\t5\n");
    let second = create_named_file("b.csv", "OTU,s2,s3\nf3,3,2\nf2,7,0\nf1,0,1200\n");
    assert_eq!(upload_tables([first.clone(), second]).build().table, build_expected_table());
    upload_tables([first.clone(), first.clone()])
        .assert_rejected("the sample 's1' is also in an earlier table");
    upload_tables([first, create_named_file("c.tsv", "OTU\ts\nf1\tx\n")])
        .assert_rejected("line 2, column 2: file 'c.tsv'");
}

#[test]
fn preserves_values_and_line_numbers_across_blocks() {
    let sample_count = 1500;
    let feature_count = 2000;
    let header: String = (0..sample_count).map(|sample| format!("\ts{sample}")).collect();
    let format_row = |feature: usize| {
        let before = feature % sample_count;
        let (before, after) = ("\t0".repeat(before), "\t0.0".repeat(sample_count - 1 - before));
        format!("f{feature}{before}\t{}{after}\t\"a;\r\nb\"\r\n", feature + 1)
    };
    let text = format!(
        "OTU{header}\ttaxonomy\r\n{}",
        (0..feature_count).map(format_row).collect::<String>()
    );
    let parsed = upload_table(&*text).build().table.abundances.transpose();
    for (feature, row) in parsed.rows().enumerate() {
        let expected = ((feature % sample_count) as u32, feature as f64 + 1.0);
        assert_eq!(row.entries().collect::<Vec<_>>(), [expected]);
    }
    assert_eq!(parsed.row_count(), feature_count);
    upload_table(text + "last\tx")
        .assert_rejected(&format!("line {}, column 2", 2 * feature_count + 2));
}

fn parse_json_upload(text: &str) -> Result<Dataset, String> {
    let upload = serde_json::from_str(text).map_err(|error| error.to_string())?;
    Dataset::from_json(upload).map_err(|error| error.to_string())
}

#[test]
fn json_samples_match_equivalent_files() {
    let samples = json!({"tree": TREE, "samples": [
        {"id": "s1", "abundances": {"f1": 10, "f2": 5}, "metadata": {"age": 1.234, "sex": "f"}},
        {"id": "s2", "abundances": {"f3": 3, "f2": 7}, "metadata": {"age": 5, "sex": null}},
        {"id": "s3", "abundances": {"f1": 1200, "f3": 2}},
    ]});
    let metadata = "id\tage\tsex\ns1\t1.234\tf\ns2\t5\t\n";
    let options = json!({"decimal_mark": "point"});
    let texts = json!({"table": TABLE, "tree": TREE, "metadata": metadata, "options": options});
    let [from_samples, from_texts] =
        [samples, texts].map(|json| parse_json_upload(&json.to_string()).unwrap());
    assert_eq!(from_samples.table, build_expected_table());
    assert_eq!(
        (from_samples.table, from_samples.tree, from_samples.metadata),
        (from_texts.table, from_texts.tree, from_texts.metadata)
    );
}

#[test]
fn rejects_invalid_json_samples() {
    for (samples, expected_message) in [
        (r#"{"id": "s", "abundances": {"a": 1, "a": 2}}"#, "the feature 'a' appears twice"),
        (r#"{"id": "s", "abundances": {"a": -1}}"#, "sample 's', feature 'a'"),
        (r#"{"id": "s", "abundances": {}}, {"id": "s", "abundances": {}}"#, "'s' appears twice"),
        (r#"{"id": "s", "abundances": {"a": 1}, "metadata": {"x": [1]}}"#, "'x' must be text"),
        ("", "the table is empty"),
    ] {
        let error = parse_json_upload(&format!(r#"{{"samples": [{samples}]}}"#)).unwrap_err();
        assert!(error.contains(expected_message), "{error}");
    }
}
