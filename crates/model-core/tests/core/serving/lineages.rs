use super::*;
use crate::fixtures::run_external_validation;

fn format_lineage(feature: usize) -> String {
    let phylum = ["Firmicutes", "Bacteroidetes"][feature % 2];
    format!("k__Bacteria;p__{phylum};f__Family{};g__Genus{}", feature % 6, feature % 24)
}

fn format_with_lineages(cohort: &Cohort, get_lineage: impl Fn(usize) -> String) -> String {
    let cells = ["taxonomy".into()].into_iter().chain((0..).map(get_lineage));
    let table = cohort.format_table(0);
    table.lines().zip(cells).map(|(line, cell)| format!("{line}\t{cell}")).join("\n")
}

fn train_with_lineages(map_table: impl Fn(String) -> String) -> Model {
    let cohort = Cohort::simulate(100, 0.05, 1);
    let table = map_table(format_with_lineages(&cohort, format_lineage));
    train_forest(&cohort.upload_table(&table), "diagnosis")
}

#[test]
fn renumbered_features_are_refused() {
    let model = train_with_lineages(|table| table);
    let cohort = Cohort::simulate(8, 0.15, 2);
    let renumbered = format_with_lineages(&cohort, |feature| {
        format_lineage(feature + 6).replace("Firmicutes", "Bacillota")
    });
    let dataset = cohort.upload_table(&renumbered);
    for error in [
        expect_error(predict_file(&model, &renumbered)),
        expect_error(run_external_validation(&model, &dataset, json!({}))),
    ] {
        assert!(error.contains("50 of 50 features have another lineage"), "{error}");
    }

    // Few features, but important ones.
    let swapped = format_with_lineages(&cohort, |j| format_lineage(if j < 4 { j ^ 1 } else { j }));
    let error = expect_error(predict_file(&model, &swapped));
    assert!(error.contains("'ASV0'") && error.contains("'ASV1'"), "{error}");
}

#[test]
fn another_taxonomy_is_no_contradiction() {
    let model = train_with_lineages(|table| table);
    let cohort = Cohort::simulate(8, 0.15, 2);
    let truncate = |lineage: String| lineage.split(';').take(2).join(";");
    let variants: [&dyn Fn(usize) -> String; 7] = [
        &|j| format_lineage(j).replace("Firmicutes", "Bacillota").replace("Family", "Renamed"),
        &|j| format_lineage(j).replace("Genus1", "Split"),
        &|j| format_lineage(j).replace("g__", "D_5__").replace("f__", "").to_uppercase(),
        &|j| truncate(format_lineage(j)).replace("Firmicutes", "Bacillota"),
        &|j| format!("{};s__species{j}", format_lineage(j)),
        &|j| format_lineage(if j >= 47 { j + 6 } else { j }),
        &|_| String::new(),
    ];
    for get_lineage in variants {
        let result = predict_file(&model, &format_with_lineages(&cohort, get_lineage));
        assert_eq!(result.err().map(|error| error.to_string()), None, "{}", get_lineage(0));
    }
}

#[test]
fn sequence_ids_are_trusted_over_lineages() {
    let to_hashes = |table: String| table.replace("ASV", &"c0ffee00".repeat(4));
    let model = train_with_lineages(to_hashes);
    let table = format_with_lineages(&Cohort::simulate(8, 0.15, 2), |j| format_lineage(j + 6));
    assert!(predict_file(&model, &to_hashes(table)).is_ok());
}
