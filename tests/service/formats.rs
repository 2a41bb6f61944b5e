//! Uploads and predictions in every table format, over HTTP.

use serde_json::{Value, json};

use crate::support::{
    FormPart, ServiceProcess, TestService, expect_number, expect_string, get_test_data_path,
};

const SPECIES: [&str; 4] = ["Alpha one", "Alpha two", "Beta one", "Beta two"];
const SAMPLE_COUNT: usize = 12;

/// Species 0 is enriched in the cases, which are the samples with an odd index.
fn get_read_count(sample: usize, species: usize) -> usize {
    500 + (sample * 37 + species * 91) % 200 + 4000 * usize::from(species == 0 && sample % 2 == 1)
}

fn get_genus(species: usize) -> &'static str {
    SPECIES[species].split(' ').next().unwrap()
}

fn join_lines(count: usize, format_line: impl Fn(usize) -> String) -> String {
    (0..count).map(|index| format_line(index) + "\n").collect()
}

fn join_cells(count: usize, separator: char, format_cell: impl Fn(usize) -> String) -> String {
    (0..count).map(|index| format!("{separator}{}", format_cell(index))).collect()
}

/// Returns the same cohort in each tool's output format: one file, or one file per sample.
fn build_format_fixtures() -> Vec<(&'static str, Vec<String>)> {
    let sample_header = join_cells(SAMPLE_COUNT, '\t', |sample| format!("s{sample}"));
    let format_species_counts = |species| {
        join_cells(SAMPLE_COUNT, '\t', |sample| get_read_count(sample, species).to_string())
    };
    let species = |separator| join_cells(4, separator, |species| SPECIES[species].into());
    let format_sample_counts = |sample, separator| {
        join_cells(4, separator, |species_index| get_read_count(sample, species_index).to_string())
    };
    let format_lineage = |species_index| {
        format!(
            "k__B|g__{}|s__{}",
            get_genus(species_index),
            SPECIES[species_index].replace(' ', "_")
        )
    };
    let get_depth =
        |sample| (0..4).map(|species_index| get_read_count(sample, species_index)).sum::<usize>();
    let build_per_sample_files = |format_file: &dyn Fn(usize) -> String| {
        (0..SAMPLE_COUNT).map(format_file).collect::<Vec<_>>()
    };

    let classic = format!("#OTU ID{sample_header}\n")
        + &join_lines(4, |species_index| {
            SPECIES[species_index].to_owned() + &format_species_counts(species_index)
        });
    let dada2 = format!("\"\"{}\n", species(','))
        + &join_lines(SAMPLE_COUNT, |s| format!("\"s{s}\"{}", format_sample_counts(s, ',')));
    let mothur = format!("label\tGroup\tnumOtus{}\n", species('\t'))
        + &join_lines(SAMPLE_COUNT, |sample| {
            format!("0.03\ts{sample}\t4{}", format_sample_counts(sample, '\t'))
        });
    let build_row = |species_index| {
        (0..SAMPLE_COUNT).map(|sample| get_read_count(sample, species_index)).collect::<Vec<_>>()
    };
    let biom = json!({"shape": [4, SAMPLE_COUNT], "matrix_type": "dense",
        "rows": SPECIES.map(|id| json!({"id": id})),
        "columns": (0..SAMPLE_COUNT).map(|s| json!({"id": format!("s{s}")})).collect::<Vec<_>>(),
        "data": (0..4).map(build_row).collect::<Vec<_>>()});
    let format_metaphlan = |sample| {
        let get_percentage = |species_index| {
            100.0 * get_read_count(sample, species_index) as f64 / get_depth(sample) as f64
        };
        "#clade_name\tNCBI_tax_id\trelative_abundance\nk__B\t2\t100.0\n".to_owned()
            + &join_lines(4, |species_index| {
                format!(
                    "{}\t2|3|4\t{:.8}",
                    format_lineage(species_index),
                    get_percentage(species_index)
                )
            })
    };
    let format_kraken = |sample| {
        format!("100.0\t{}\t0\tD\t2\tBacteria\n", get_depth(sample))
            + &join_lines(4, |species_index| {
                format!(
                    "1.0\t{0}\t{0}\tS\t9\t  {1}",
                    get_read_count(sample, species_index),
                    SPECIES[species_index]
                )
            })
    };
    let format_bracken = |sample| {
        "name\ttaxonomy_lvl\tnew_est_reads\n".to_owned()
            + &join_lines(4, |species_index| {
                format!("{}\tS\t{}", SPECIES[species_index], get_read_count(sample, species_index))
            })
    };
    vec![
        ("tsv", vec![classic]),
        ("csv", vec![dada2]),
        ("mothur_shared", vec![mothur]),
        ("biom_json", vec![biom.to_string()]),
        ("metaphlan", build_per_sample_files(&format_metaphlan)),
        ("kraken_report", build_per_sample_files(&format_kraken)),
        ("bracken", build_per_sample_files(&format_bracken)),
    ]
}

fn predict_from_files(service: &ServiceProcess, model: &str, tables: &[FormPart]) -> Vec<Value> {
    let response = service.post_form(&format!("{model}/predictions"), tables).expect_status(200);
    response["predictions"].as_array().unwrap().clone()
}

#[test]
fn all_text_formats_give_identical_predictions() {
    let service = TestService::start();
    let names: Vec<String> = (0..SAMPLE_COUNT).map(|sample| format!("s{sample}.txt")).collect();
    let get_diagnosis = |sample: usize| ["control", "case"][sample % 2];
    let metadata = "id,diagnosis\n".to_owned()
        + &join_lines(SAMPLE_COUNT, |s| format!("s{s},{}", get_diagnosis(s)));
    let tree = "((Alpha_one:1,Alpha_two:1):1,(Beta_one:1,Beta_two:1):1);";
    let mut reference_probabilities = None;
    for (format, files) in build_format_fixtures() {
        let files = names.iter().zip(files);
        let tables: Vec<FormPart> =
            files.map(|(name, file)| ("table", &**name, file.into())).collect();
        let auxiliary_parts =
            [("tree", "t", tree.into()), ("metadata", "m", metadata.clone().into())];
        let dataset = service
            .post_form("/v1/datasets", &[&tables[..], &auxiliary_parts].concat())
            .expect_status(201);
        assert_eq!(dataset["table"]["format"], format);
        let model = service.train_model(&expect_string(&dataset["id"]), json!({"seed": 1}));
        let predictions = predict_from_files(&service, &model, &tables);
        assert_eq!(predictions.len(), SAMPLE_COUNT);
        for (sample, prediction) in predictions.iter().enumerate() {
            assert_eq!(prediction["sample_id"], format!("s{sample}"), "{format}");
            assert_eq!(prediction["label"], get_diagnosis(sample), "{format}: {prediction}");
        }
        let probabilities: Vec<_> =
            predictions.iter().map(|prediction| prediction["probabilities"].clone()).collect();
        assert_eq!(
            reference_probabilities.get_or_insert(probabilities.clone()),
            &probabilities,
            "{format}"
        );
    }
}

fn read_test_data_parts<const N: usize>(
    parts: [(&'static str, &'static str); N],
) -> [FormPart<'static>; N] {
    parts.map(|(part, path)| {
        (part, path, std::fs::read(get_test_data_path("formats").join(path)).unwrap())
    })
}

/// Trains on the unmodified `parts`, and returns the fraction of the table's samples that get a
/// label.
fn compute_labelled_fraction(parts: &[FormPart], outcome: &str) -> f64 {
    let service = TestService::start();
    let dataset = service.post_form("/v1/datasets", parts).expect_status(201);
    let model = service.train_model(&expect_string(&dataset["id"]), json!({"outcome": outcome}));
    let predictions = predict_from_files(&service, &model, &parts[..1]);
    let labelled = predictions.iter().filter(|prediction| prediction["label"].is_string());
    labelled.count() as f64 / expect_number(&dataset["n_samples"])
}

#[test]
#[ignore = "requires PHYLOCAST_TEST_DATA"]
fn unmodified_published_study_trains_and_predicts() {
    let parts = read_test_data_parts([
        ("table", "large/table.qza"),
        ("tree", "large/insertion-tree.qza"),
        ("metadata", "large/metadata.tsv"),
    ]);
    assert!(compute_labelled_fraction(&parts, "delivery") > 0.9);
}

#[test]
#[ignore = "requires PHYLOCAST_TEST_DATA"]
fn files_without_tree_train_on_taxonomy() {
    let mothur = read_test_data_parts([
        ("table", "mothur/mothur_example.shared"),
        ("taxonomy", "mothur/mothur_example.cons.taxonomy"),
        ("metadata", "mothur/mothur_example.design"),
    ]);
    assert_eq!(compute_labelled_fraction(&mothur, "drug"), 1.0);
    let hdf5 = [("table", "biom_hdf5/crawford.biom"), ("metadata", "biom_hdf5/crawford.group.tsv")];
    // One of the nine samples has 87 reads, below the default `min_depth` of 100.
    assert_eq!(compute_labelled_fraction(&read_test_data_parts(hdf5), "Treatment"), 8.0 / 9.0);
}
