//! Metadata: the join to the table, and type inference.

use phylocast_core::data::metadata::Column;
use phylocast_core::dataset::{ColumnType, Dataset, File, PostedSamples};
use serde_json::{Value, json};

use super::{TABLE, get_notice_message, upload_table};

/// A data set with one sample for each cell of the column `x`.
fn build_dataset_with_cells(cells: &[&str], options: Value) -> Dataset {
    let ids = || (0..cells.len()).map(|sample| format!("s{sample}"));
    let header = ids().collect::<Vec<_>>().join("\t");
    let ones = "\t1".repeat(cells.len());
    let rows: String = ids().zip(cells).map(|(id, cell)| format!("{id}\t{cell}\n")).collect();
    upload_table(format!("OTU\t{header}\nf{ones}\n"))
        .metadata(format!("id\tx\n{rows}"))
        .options(options)
        .build()
}

fn parse_column(cells: &[&str]) -> Column {
    build_dataset_with_cells(cells, json!({})).metadata.unwrap().columns.remove(0)
}

fn get_cell_texts(column: &Column) -> Vec<&str> {
    column.cells.iter().map(|cell| cell.as_deref().unwrap_or("∅")).collect()
}

#[test]
fn joins_rows_by_id_and_reports_unmatched_ids() {
    let dataset = upload_table(TABLE).metadata("id\tx\ns3\tc\nblank\tz\ns1\ta\n").build();
    let metadata = dataset.metadata.as_ref().unwrap();
    assert_eq!(metadata.sample_ids, dataset.table.sample_ids);
    assert_eq!(get_cell_texts(&metadata.columns[0]), ["a", "∅", "c"]);
    assert!(get_notice_message(&dataset, "samples_without_metadata").ends_with("1 ('s2')"));
    assert!(get_notice_message(&dataset, "metadata_without_samples").ends_with("1 ('blank')"));
    let overlap = dataset.summarize().metadata.unwrap().overlap;
    assert_eq!((overlap.n_samples_matched, overlap.n_rows_without_sample), (2, 1));
}

#[test]
fn joins_prediction_covariates_by_id() {
    let file = File::unnamed("id,age\nb,31\na,54\n");
    let tables = [File::unnamed("OTU,a,b\nf1,1,2\n")];
    let posted = PostedSamples::from_files(&tables, Some(&file), &<_>::default(), &|_| false);
    let metadata = posted.unwrap().metadata.unwrap();
    assert_eq!(metadata.find_column("Age").unwrap().numbers, Some(vec![Some(54.0), Some(31.0)]));
}

#[test]
fn selects_id_column_that_matches_table() {
    for text in
        ["\"\",sample_name,x\n1,s2,b\n2,s1,a\n", "x,tube\nb,s2\na,s1\n", "x\ns2\tb\ns1\ta\n"]
    {
        let metadata = upload_table(TABLE).metadata(text).build().metadata.unwrap();
        assert_eq!(get_cell_texts(metadata.find_column("x").unwrap()), ["a", "b", "∅"], "{text}");
    }
    let request = upload_table(TABLE).metadata("id,twin\ns1,s2\ns2,s1\n");
    let metadata = request.options(json!({"sample_id_column": "twin"})).build().metadata.unwrap();
    assert_eq!(get_cell_texts(metadata.find_column("id").unwrap()), ["s2", "s1", "∅"]);
}

#[test]
fn rejects_malformed_metadata_with_position() {
    let assert_rejected = |text: &str, expected_message| {
        upload_table(TABLE).metadata(text).assert_rejected(expected_message)
    };
    assert_rejected(
        "id\tx\ns1\ta\ns1\tb\n",
        "metadata, line 3, column 1: the sample 's1' appears twice",
    );
    assert_rejected("id\tx\tx\ns1\ta\tb\n", "line 1, column 3: two columns are named 'x'");
    assert_rejected("id,x\ns1,a\ns2,left, upper\n", "line 3, column 3: 'upper' is beyond the last");
    assert_rejected("id\tx\n", "a header and no rows");
    assert_rejected("id\tx\nS-1\ta\n", "the table has 's1', 's2', 's3', the metadata 'S-1'");
    assert_rejected(
        "id\tx\n#q2:types\tnumeric\ns1\tfew\n",
        "line 3, column 2: 'few' is in a column",
    );
}

#[test]
fn parses_qiime_comments_and_type_directives() {
    let qiime1 = "#SampleID\tBarcodeSequence\tx\n#A study of mice\ns1\tACGT\t1\ns2\tACGA\t2\n";
    let dataset = upload_table(TABLE).metadata(qiime1).build();
    assert_eq!(dataset.summarize().metadata.unwrap().overlap.n_rows_without_sample, 0);
    let qiime2 =
        "# A study\nsample-id\tcage\tage\n#q2:types\tcategorical\tNumeric\ns1\t1\t8\ns2\t2\t9\n";
    let columns =
        upload_table(TABLE).metadata(qiime2).build().summarize().metadata.unwrap().columns;
    assert_eq!(columns[0].column_type, ColumnType::Categorical);
    assert_eq!(columns[1].column_type, ColumnType::Numeric);
    assert_eq!((columns[1].n_missing, columns[1].spread.as_ref().unwrap().max), (1, 9.0));
}

#[test]
fn reports_missing_values_and_keeps_column_numeric() {
    let cells =
        ["21.5", "NA", "\\N", "not provided", "Not_Collected", "Unknown", "#DIV/0!", "", "30"];
    let dataset = build_dataset_with_cells(&cells, json!({}));
    assert!(
        get_notice_message(&dataset, "missing_values").contains("6 ('NA', '\\N', 'not provided'")
    );
    let column = dataset.get_outcome_column("x").unwrap();
    assert_eq!(column.numbers.iter().flatten().flatten().collect::<Vec<_>>(), [&21.5, &30.0]);
    assert_eq!(column.cells.iter().flatten().count(), 2);
}

#[test]
fn preserves_none_as_class_label() {
    assert_eq!(
        get_cell_texts(&parse_column(&["None", "Recent", "NA", "unknown"])),
        ["None", "Recent", "∅", "unknown"]
    );
    assert_eq!(get_cell_texts(&parse_column(&["None", "1", "2"])), ["None", "1", "2"]);
}

#[test]
fn preserves_original_text_of_numbers() {
    let column = parse_column(&["007", "7", "0", "1.10"]);
    assert_eq!(get_cell_texts(&column), ["007", "7", "0", "1.10"]);
    assert_eq!(column.numbers, Some([7.0, 7.0, 0.0, 1.1].map(Some).into()));
}

#[test]
fn rejects_continuous_outcome_with_non_numeric_cell() {
    let numbers: Vec<String> = (20..40).map(|number| number.to_string()).collect();
    let build_with_last_cell = |last| {
        let cells: Vec<&str> = numbers.iter().map(String::as_str).chain([last]).collect();
        build_dataset_with_cells(&cells, json!({}))
    };
    assert!(
        get_notice_message(&build_with_last_cell("about 30"), "text_among_numbers")
            .contains("'about 30'")
    );
    assert!(
        build_with_last_cell("about 30")
            .get_outcome_column("x")
            .unwrap_err()
            .cause
            .contains("'about 30'")
    );
    assert!(build_with_last_cell("None").get_outcome_column("x").unwrap().numbers.is_some());
}

#[test]
fn merges_labels_that_differ_in_whitespace() {
    let column = parse_column(&["left palm", " left palm ", "left  palm", "left\u{a0}palm", "gut"]);
    assert_eq!(
        get_cell_texts(&column),
        ["left palm", "left palm", "left palm", "left palm", "gut"]
    );
}

#[test]
fn requires_label_case_for_outcome_with_case_variants() {
    let cells = ["Healthy", "healthy", "healthy", "CD"];
    let unresolved = build_dataset_with_cells(&cells, json!({}));
    assert!(
        get_notice_message(&unresolved, "labels_differ_in_case").contains("'healthy', 'Healthy'")
    );
    assert!(unresolved.get_outcome_column("x").unwrap_err().cause.contains("`label_case`"));
    let merged = build_dataset_with_cells(&cells, json!({"label_case": "merge"}));
    assert_eq!(
        get_cell_texts(merged.get_outcome_column("x").unwrap()),
        ["healthy", "healthy", "healthy", "CD"]
    );
    let distinct = build_dataset_with_cells(&cells, json!({"label_case": "distinct"}));
    assert_eq!(get_cell_texts(distinct.get_outcome_column("x").unwrap()), cells);
}

#[test]
fn rejects_metadata_column_in_abundance_table() {
    let request =
        upload_table("sample,f1,f2,sick\ns1,4,5,1\ns2,6,7,0\n").metadata("id,sick\ns1,1\ns2,0\n");
    request.assert_rejected("also columns of the metadata: 'sick'");
}
