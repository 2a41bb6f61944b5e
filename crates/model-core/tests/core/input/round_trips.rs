//! Round-trip property tests of the writers and parsers.

use itertools::Itertools;
use phylocast_core::data::tree::{Node, Tree};
use phylocast_core::dataset::{Dataset, write};
use phylocast_core::io::newick;
use phylocast_core::storage::Stored;
use proptest::collection::{btree_set, vec};
use proptest::prelude::*;
use serde_json::{Map, Value, json};

use super::trees::arbitrary_tree;
use super::{TABLE, upload_table};
use crate::support::build_proptest_config;

/// Ids with separators, quotes, comment markers and formula prefixes.
const ID_PATTERN: &str = "[-=+@'\"#a1,é(]([-=+'\"a0.,: \t\n]{0,5}[b1\"'])?";

fn write_to_bytes(write: impl Fn(&mut dyn std::io::Write) -> std::io::Result<()>) -> Vec<u8> {
    let mut bytes = Vec::new();
    write(&mut bytes).unwrap();
    bytes
}

fn arbitrary_abundance() -> impl Strategy<Value = f64> {
    let thousandths = (0..9999u32).prop_map(|value| f64::from(value) / 1000.0);
    let tiny = (1000..9999u32).prop_map(|value| format!("{value}e-12").parse().unwrap());
    prop_oneof![12 => Just(0.0), 3 => (1..999u32).prop_map(f64::from), 1 => thousandths, 1 => tiny, 1 => 0.0..1e20]
}

prop_compose! {
    fn arbitrary_dataset()(samples in btree_set(ID_PATTERN, 1..30), features in btree_set(ID_PATTERN, 1..8))(
        values in vec(vec(arbitrary_abundance(), features.len()), samples.len()),
        cells in vec((prop::option::of(ID_PATTERN), prop::option::of(arbitrary_abundance())), samples.len()),
        ids in Just((samples, features)),
    ) -> Dataset {
        let sample = |(id, values, (label, number)): (_, Vec<f64>, (_, Option<f64>))| {
            let mut abundances: Map<String, Value> = ids.1.iter().cloned().zip(values.into_iter().map(Value::from)).collect();
            abundances.insert("unknown".into(), number.unwrap_or(0.0).into());
            abundances.insert("k__B;p__X".into(), 1.into());
            let metadata = json!({"=label": label, "number": number.map(|number| 5.0 - number)});
            json!({"id": id, "abundances": abundances, "metadata": metadata})
        };
        let samples = itertools::izip!(&ids.0, values, cells).map(sample).collect_vec();
        Dataset::from_json(serde_json::from_value(json!({"samples": samples})).unwrap()).unwrap()
    }
}

proptest! {
    #![proptest_config(build_proptest_config(300))]

    #[test]
    fn table_round_trips_through_tsv_biom_and_storage(dataset in arbitrary_dataset()) {
        let tsv = write_to_bytes(|writer| write::write_table_tsv(&dataset, writer));
        let biom = write_to_bytes(|writer| write::write_biom_json(&dataset, "2020-01-02T03:04:05", writer));
        for bytes in [tsv, biom] {
            let parsed = upload_table(bytes).build();
            prop_assert_eq!((&parsed.table, &parsed.lineages), (&dataset.table, &dataset.lineages));
        }
        prop_assert_eq!(Dataset::from_bytes(&dataset.to_bytes()).unwrap(), dataset);
    }

    #[test]
    fn metadata_round_trips_through_tsv(dataset in arbitrary_dataset()) {
        let before = dataset.metadata.as_ref().unwrap();
        let request = upload_table(write_to_bytes(|writer| write::write_table_tsv(&dataset, writer)));
        let after = request.metadata(write_to_bytes(|writer| write::write_metadata_tsv(before, writer))).build();
        for (after, before) in after.metadata.unwrap().columns.iter().zip_eq(&before.columns) {
            prop_assert_eq!((&after.name, &after.numbers), (&before.name, &before.numbers));
            prop_assert!(before.numbers.is_some() || after.cells == before.cells);
        }
    }

    #[test]
    fn escapes_formulas_in_exported_cells(dataset in arbitrary_dataset()) {
        let metadata = write_to_bytes(|writer| write::write_metadata_tsv(dataset.metadata.as_ref().unwrap(), writer));
        for bytes in [write_to_bytes(|writer| write::write_table_tsv(&dataset, writer)), metadata] {
            let mut reader = csv::ReaderBuilder::new();
            for record in reader.delimiter(b'\t').has_headers(false).from_reader(&*bytes).records() {
                for cell in &record.unwrap() {
                    let is_formula = cell.starts_with(['=', '+', '-', '@']);
                    prop_assert!(!is_formula || cell.parse::<f64>().is_ok(), "{cell}");
                }
            }
        }
    }

    #[test]
    fn parses_cells_written_by_csv_crate(
        cells in vec("a[a-z\",;\t\r\n']{0,6}z", 3),
        separator in prop::sample::select(&b",;\t"[..]),
    ) {
        // Numbered, since labels that differ only in their spaces are merged.
        let cells = cells.iter().zip(0..).map(|(cell, number)| format!("{cell}{number}")).collect_vec();
        let mut writer = csv::WriterBuilder::new().delimiter(separator).from_writer(Vec::new());
        writer.write_record(["id", "note"]).unwrap();
        for (id, cell) in ["s1", "s2", "s3"].into_iter().zip(&cells) {
            writer.write_record([id, cell]).unwrap();
        }
        let parsed = upload_table(TABLE).metadata(writer.into_inner().unwrap()).build().metadata.unwrap();
        prop_assert_eq!(&parsed.columns[0].cells, &cells.into_iter().map(Some).collect_vec());
    }

    #[test]
    fn tree_round_trips_through_newick(topology in arbitrary_tree(), labels in vec((".{1,6}", 0.0..1e9), 30)) {
        let node = |(node, (label, length))| {
            Node { parent: (node > 0).then(|| topology.parent(node)), length, label }
        };
        let tree = Tree::from_nodes((0..topology.node_count()).zip(labels).map(node).collect(), true);
        prop_assert_eq!(newick::read_tree(&newick::format_tree(&tree), None, &mut Vec::new()).unwrap(), tree);
    }
}
