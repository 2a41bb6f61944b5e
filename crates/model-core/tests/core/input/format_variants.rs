//! Variants in separator, quoting, encoding and layout must parse to the same result as the
//! canonical file.

use itertools::Itertools;
use serde_json::json;

use super::{TABLE, build_expected_table, compress_gzip, to_dense, upload_table};

const METADATA: &str =
    "sample\tdiagnosis\tbmi\ns1\tCrohn disease\t22.5\ns2\tnone\t\ns3\tnone\t1027.25\n";

fn map_rows(text: &str, transform: impl Fn(Vec<&str>) -> String) -> String {
    text.lines().map(|line| transform(line.split('\t').collect()) + "\n").collect()
}

fn build_format_variants(text: &str) -> Vec<(&'static str, Vec<u8>)> {
    let (header, body) = text.split_once('\n').unwrap();
    let commas = text.replace('\t', ",");
    let semicolons = text.replace('\t', ";").replace("1027.25", "1.027,25").replace("22.5", "22,5");
    let texts = [
        ("commas", commas.clone()),
        ("semicolons and decimal commas", semicolons.clone()),
        ("sep line", format!("sep=;\n{semicolons}")),
        ("crlf", text.replace('\n', "\r\n")),
        ("cr", text.replace('\n', "\r")),
        ("no last line end", text.trim_end().into()),
        ("byte-order mark", format!("\u{feff}{text}")),
        ("quoted", map_rows(text, |cells| format!("\"{}\"", cells.join("\",\"")))),
        ("quoted and spaced", map_rows(text, |cells| format!("\"{}\"", cells.join("\", \"")))),
        ("stray spaces", map_rows(text, |cells| format!(" {}\u{a0}", cells.join(" \t ")))),
        ("blank rows", format!("\n{header}\n\n \n{body}\t\t\t\n\n")),
        ("trailing separator", map_rows(text, |cells| cells.join(",") + ",")),
        ("empty first column", map_rows(text, |cells| format!(",{}", cells.join(",")))),
        (
            "columns reversed",
            map_rows(text, |cells| format!("{}\t{}", cells[1..].join("\t"), cells[0])),
        ),
        ("code fence", format!("```tsv\n{text}```\n")),
        ("comment", format!("# Made from a file, by hand\n{text}")),
        ("title", format!("Study 4, second visit\n\n{commas}")),
        ("padded title", format!("Study 4,,,\n,,,\n{commas}")),
        ("export details", format!("Exported\t2020-01-02\nBy\tthe lab\nRows\t3\n\n{text}")),
        ("group headings", format!("\tFirst\t\t\n{text}")),
    ];
    let utf16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect_vec();
    let binary_variants = [
        ("gzip", compress_gzip(text.as_bytes())),
        ("gzipped UTF-16", compress_gzip(&utf16)),
        ("UTF-16", utf16),
    ];
    texts.into_iter().map(|(name, text)| (name, text.into_bytes())).chain(binary_variants).collect()
}

#[test]
fn parses_all_table_variants_identically() {
    let totals = map_rows(TABLE, |cells| {
        cells.join("\t") + if cells[1] == "s1" { "\tTotal" } else { "\t9" }
    });
    let table_variants = [
        ("totals", totals + "Total\t15\t10\t1202\t27\n"),
        ("whole numbers with points", TABLE.replace("\t0", "\t0.0").replace("1200", "1.2E+03")),
        ("thousands spaces", TABLE.replace("1200", "1\u{a0}200")),
        ("thousands commas", TABLE.replace("1200", "1,200.0")),
        ("thousands points", TABLE.replace("1200", "1.200,0")),
    ];
    for (name, bytes) in build_format_variants(TABLE)
        .into_iter()
        .chain(table_variants.map(|(name, text)| (name, text.into())))
    {
        assert_eq!(
            upload_table(bytes).try_build().map(|dataset| dataset.table),
            Ok(build_expected_table()),
            "{name}"
        );
    }
}

#[test]
fn parses_all_metadata_variants_identically() {
    let parse_metadata = |bytes: Vec<u8>| {
        let metadata = upload_table(TABLE).metadata(bytes).try_build()?.metadata.unwrap();
        let names = metadata.columns.iter().map(|column| &column.name).join(" ");
        let diagnoses = metadata.find_column("diagnosis")?.cells.iter().flatten().join("|");
        Ok::<_, phylocast_core::Error>((
            names,
            diagnoses,
            metadata.find_column("bmi")?.numbers.clone(),
        ))
    };
    let bmi = Some(vec![Some(22.5), None, Some(1027.25)]);
    let expected = Ok(("diagnosis bmi".into(), "Crohn disease|none|none".into(), bmi));
    let unusual_heading = METADATA.replace("sample", "tube");
    for (name, bytes) in
        build_format_variants(METADATA).into_iter().chain(build_format_variants(&unusual_heading))
    {
        assert_eq!(parse_metadata(bytes), expected, "{name}");
    }
}

#[test]
fn requires_decimal_mark_for_ambiguous_number() {
    for (number_text, point, comma) in [("1,200", 1200.0, 1.2), ("1.200", 1.2, 1200.0)] {
        let text = TABLE.replace("1200", number_text);
        upload_table(&*text)
            .assert_rejected(&format!("line 2, column 4: '{number_text}' may contain a thousands"));
        for (mark, value) in [("point", point), ("comma", comma)] {
            let dataset = upload_table(&*text).options(json!({"decimal_mark": mark})).build();
            assert_eq!(to_dense(&dataset.table)[2][0], value);
        }
        let metadata = format!("id\tx\ns1\t5\ns2\t{number_text}\n");
        upload_table(TABLE).metadata(metadata).assert_rejected("metadata, line 3, column 2");
    }
}

#[test]
fn infers_decimal_mark_from_other_cells() {
    let parse_values = |text: &str| to_dense(&upload_table(text).build().table).concat();
    assert_eq!(parse_values("OTU;s\nf1;1,200\nf2;0,5\n"), [1.2, 0.5]);
    assert_eq!(parse_values("OTU\ts\nf1\t1,200\nf2\t0.5\n"), [1200.0, 0.5]);
    assert_eq!(parse_values("OTU\ts\nf1\t12.345\nf2\t87.655\nf3\t0\n"), [12.345, 87.655, 0.0]);
    upload_table("OTU\ts\nf1\t0.5\nf2\t0,5\n")
        .assert_rejected("line 3, column 2: '0,5' does not have the");
    let dataset = upload_table(TABLE).metadata("id;x;y\ns1;1,200;0,5\ns2;3;1\n").build();
    let numbers = dataset.metadata.unwrap().columns.remove(0).numbers;
    assert_eq!(numbers, Some(vec![Some(1.2), Some(3.0), None]));
}

#[test]
fn unmatched_quote_does_not_consume_following_rows() {
    let text = "id\tnote\ns1\t\"so they say\ns2\t5\" tall\ns3\t\"two\nlines, \"\"quoted\"\"\"\n";
    let cells =
        upload_table(TABLE).metadata(text).build().metadata.unwrap().columns.remove(0).cells;
    let cells = cells.into_iter().flatten().collect_vec();
    assert_eq!(cells, ["\"so they say", "5\" tall", "two\nlines, \"quoted\""]);
}
