//! Selection of the id column, and R's renaming of ids.

use phylocast_core::dataset::{Dataset, File, PostedSamples};
use serde_json::json;

use super::{TABLE, build_qza, get_notice_message, upload_table};

const NUMBERED_TABLE: &str = "OTU\t1\t2\t3\t4\nf1\t5\t6\t7\t8\n";

/// Concatenates the cells of the column `name`, with `-` for a missing one.
pub(super) fn concat_cells(dataset: &Dataset, name: &str) -> String {
    let column = dataset.metadata.as_ref().unwrap().find_column(name).unwrap();
    column.cells.iter().map(|cell| cell.as_deref().unwrap_or("-")).collect()
}

#[test]
fn prefers_id_heading_to_row_numbers() {
    for row_number_heading in ["", "X", "Unnamed: 0"] {
        let text = format!("{row_number_heading},sample,x\n1,3,a\n2,4,b\n3,2,c\n4,9,d\n");
        assert_eq!(concat_cells(&upload_table(NUMBERED_TABLE).metadata(text).build(), "x"), "-cab");
    }
    let row_names_only = upload_table(NUMBERED_TABLE).metadata(",x\n1,a\n2,b\n3,c\n4,d\n").build();
    assert_eq!(concat_cells(&row_names_only, "x"), "abcd");
}

#[test]
fn rejects_competing_id_columns_until_one_is_selected() {
    let request = || upload_table(NUMBERED_TABLE).metadata(",vial,x\n1,4,a\n2,3,b\n3,1,c\n4,2,d\n");
    let error = request().assert_rejected("column 1 (no heading; possibly row numbers) matches 4");
    assert!(error.cause.contains("column 2 ('vial')") && error.cause.contains("sample_id_column"));
    for (column, expected) in [("vial", "cdba"), ("1", "abcd")] {
        let dataset = request().options(json!({"sample_id_column": column})).build();
        assert_eq!(concat_cells(&dataset, "x"), expected);
    }
    upload_table(NUMBERED_TABLE)
        .metadata(",sample,x\n1,A,a\n2,B,b\n3,C,c\n4,D,d\n")
        .assert_rejected("column 2 ('sample') matches 0");
}

#[test]
fn rejects_join_with_most_ids_unmatched_on_both_sides() {
    let request = || upload_table(TABLE).metadata("id,x\ns1,a\nS02,b\nS03,c\n");
    request().assert_rejected("the table has 's2', 's3', the metadata 'S02', 'S03'");
    let accepted = request().options(json!({"sample_id_column": "id"})).build();
    assert_eq!(concat_cells(&accepted, "x"), "a--");
    assert_eq!(concat_cells(&upload_table(TABLE).metadata("id,x\ns2,b\n").build(), "x"), "-b-");
}

#[test]
fn restores_sample_ids_that_r_renamed() {
    let table = "OTU,P.1.1,X7.a,P.1,ok\nf1,1,2,3,4\n";
    let metadata = "id,x\nok,d\n7 a,b\nP-1,a\nP.1,c\n";
    let expected_ids = ["P-1", "7 a", "P.1", "ok"];
    let dataset = upload_table(table).metadata(metadata).build();
    assert_eq!(dataset.table.sample_ids, expected_ids);
    assert_eq!(concat_cells(&dataset, "x"), "abcd");
    assert!(get_notice_message(&dataset, "ids_restored").contains("'X7.a = 7 a'"));

    let metadata = File::unnamed(metadata);
    let tables = [File::unnamed(table)];
    let posted = PostedSamples::from_files(&tables, Some(&metadata), &<_>::default(), &|_| false);
    assert_eq!(posted.unwrap().profiles.table.sample_ids, expected_ids);

    let reversed = upload_table("OTU,1-a,2-b\nf1,1,2\n").metadata("id,x\nX2.b,b\nX1.a,a\n").build();
    assert_eq!(reversed.table.sample_ids, ["1-a", "2-b"]);
    assert_eq!(concat_cells(&reversed, "x"), "ab");
}

#[test]
fn rejects_renaming_that_is_not_one_to_one() {
    upload_table("OTU,P.1,P.1.1\nf1,1,2\n")
        .metadata("id,x\nP-1,a\nP 1,b\n")
        .assert_rejected("turns each of 'P 1', 'P-1' into the id 'P.1'");
    upload_table("OTU,P.1,P.2\nf1,1,2\n")
        .metadata("id,x\nP-1,a\nP.1,b\nP-2,c\n")
        .assert_rejected("turns each of 'P-1', 'P.1' into the id 'P.1'");
}

#[test]
fn restores_feature_ids_that_r_renamed() {
    let table = "sample,X4fe,ab.c,d\ns1,1,2,3\ns2,4,5,6\n";
    let expected_ids = ["4fe", "ab-c", "d"];
    let dataset = upload_table(table).tree("(4fe:1,(ab-c:1,d:1):1);").build();
    assert_eq!(dataset.table.feature_ids, expected_ids);
    let dataset = upload_table(table).taxonomy("id\tTaxon\n4fe\tA\nab-c\tB\nd\tC\n").build();
    assert_eq!(dataset.lineages.unwrap(), ["A", "B", "C"]);

    let is_known = |id: &str| expected_ids.contains(&id);
    let tables = [File::unnamed(table)];
    let mut posted = PostedSamples::from_files(&tables, None, &<_>::default(), &is_known).unwrap();
    posted.restore_feature_ids(expected_ids, &is_known);
    assert_eq!(posted.profiles.table.feature_ids, expected_ids);
}

#[test]
fn merges_identical_rows() {
    for text in ["id,x\ns1,a\ns2,b\ns1,a\n", ",id,x\n1,s1,a\n2,s2,b\n3,s1,a\n"] {
        let dataset = upload_table(TABLE).metadata(text).build();
        assert_eq!(concat_cells(&dataset, "x"), "ab-");
        assert!(get_notice_message(&dataset, "duplicate_rows_merged").ends_with("1 ('s1')"));
    }
}

#[test]
fn reads_null_terms_with_a_reason_as_missing() {
    let text = "id\tx\ns1\tNot applicable: control sample\ns2\tmissing: lab stock\ns3\tlot: 4\n";
    assert_eq!(concat_cells(&upload_table(TABLE).metadata(text).build(), "x"), "--lot: 4");
}

#[test]
fn reads_metadata_from_any_artifact_of_sample_data() {
    let text = b"\tx\ns1\t1\ns2\t2\ns3\t3\n";
    let artifact = build_qza("SampleData[AlphaDiversity]", "alpha-diversity.tsv", text);
    assert_eq!(concat_cells(&upload_table(TABLE).metadata(artifact).build(), "x"), "123");
    upload_table(TABLE)
        .metadata(build_qza("DistanceMatrix", "distance-matrix.tsv", text))
        .assert_rejected("of type 'DistanceMatrix' contains no metadata");
}

#[test]
fn joins_by_id_column_after_row_names_that_have_no_heading() {
    let metadata =
        "\"sample\"\t\"x\"\n\"1\"\t4\t\"a\"\n\"2\"\t3\t\"b\"\n\"3\"\t1\t\"c\"\n\"4\"\t2\t\"d\"\n";
    let dataset = upload_table(NUMBERED_TABLE).metadata(metadata).build();
    let cells = &dataset.metadata.as_ref().unwrap().find_column("x").unwrap().cells;
    assert_eq!(cells.iter().flatten().collect::<Vec<_>>(), ["c", "d", "b", "a"]);
}

#[test]
fn reads_null_reason_among_numbers_as_missing() {
    let metadata = "id,x\n1,5\n2,control sample\n3,7\n4,8\n";
    let metadata = upload_table(NUMBERED_TABLE).metadata(metadata).build().metadata.unwrap();
    assert_eq!(metadata.columns[0].numbers, Some(vec![Some(5.), None, Some(7.), Some(8.)]));
}
