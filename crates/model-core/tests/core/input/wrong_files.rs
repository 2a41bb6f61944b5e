//! Unsupported formats, and files sent in the wrong part.

use serde_json::json;

use super::{TABLE, TREE, build_zip, compress_gzip, upload_table};

const METADATA: &str = "sample\tage\tbmi\tcohort\ns1\t30\t21.5\tleft\ns2\t41\t25\tright\n";

#[test]
fn names_unsupported_format_in_every_part() {
    let tar = [&[0; 257][..], b"ustar\0"].concat();
    let files: &[(&[u8], &str)] = &[
        (&compress_gzip(b"X\n\0\0\0\x03\xff"), "an R object (.rds)"),
        (&compress_gzip(b"RDX3\nX\n\xff"), "an R workspace (.RData)"),
        (b"\xd0\xcf\x11\xe0\xa1", "an .xls"),
        (b"PAR1\x15\x04", "a Parquet file"),
        (b"BZh91AY&SY\xff", "a bzip2-compressed file"),
        (&compress_gzip(&tar), "a tar archive"),
        (b"@read1\nACGT\n+\nIIII\n", "a FASTQ file"),
        (&build_zip(&[("content.xml", b"")]), "an OpenDocument file"),
        (br#"{"tree": "(a:1{0},b:1{1});", "placements": []}"#, "a jplace file"),
        (br#"{"samples": [{"id": "a", "abundances": {"f1": 3}}]}"#, "JSON with samples"),
        (br#"{"f1": 3, "f2": 4}"#, "JSON with samples"),
    ];
    for &(bytes, description) in files {
        for (part, request) in [
            ("table", upload_table(bytes)),
            ("tree", upload_table(TABLE).tree(bytes)),
            ("metadata", upload_table(TABLE).metadata(bytes)),
            ("taxonomy", upload_table(TABLE).taxonomy(bytes)),
        ] {
            request.assert_rejected(&format!("{part}: this is {description}"));
        }
    }
}

#[test]
fn names_file_in_wrong_part() {
    upload_table(METADATA).assert_rejected("table: this is sample metadata");
    upload_table(METADATA).tree(TREE).metadata(TABLE).assert_rejected("table: this is sample meta");
    upload_table("id\tv\n#q2:types\tnumeric\ns1\t3\n").assert_rejected("this is sample metadata");
    upload_table("tube,a,b,c,kit\nt1,1,2,3,old\nt2,4,5,6,new\n")
        .tree(TREE)
        .assert_rejected("table: the table has columns that are not abundances");
    upload_table("OTU\tSize\tTaxonomy\nf1\t9\tBacteria(100);\n").assert_rejected("is a taxonomy");
    upload_table("(f1:1,f2:2);").assert_rejected("table: this is a tree in Newick");
    upload_table(TABLE).tree(TABLE).assert_rejected("tree: this is a table");
    upload_table(TABLE).metadata(TREE).assert_rejected("metadata: this is a tree");
    upload_table(TABLE).metadata(TABLE).assert_rejected("metadata: this is an abundance table");
    upload_table(TABLE).metadata("id,s1,s2,s3\nage,1,2,3\n").assert_rejected("transposed metadata");
    let workbook = build_zip(&[("[Content_Types].xml", b"")]);
    upload_table(TABLE).tree(workbook).assert_rejected("tree: this is an xlsx workbook");
}

#[test]
fn accepts_tables_that_resemble_other_files() {
    for text in [
        "id,PAR1,BZh9\nf1,1,2\nf2,3,4\n",
        "(counts, raw)\n\nid,day_1,day_2\nf1,1,2\nf2,3,4\n",
        "OTU,treatment,disease\nf1,1,2\nf2,3,4\n",
        "sample,site,Blautia,Dorea\ns1,gut,1,2\ns2,skin,3,4\n",
    ] {
        assert_eq!(upload_table(text).build().table.abundances.entry_count(), 4, "{text}");
    }
    let request = || upload_table("sample,age,bmi\ns1,30,21\ns2,41,25\n");
    request().assert_rejected("set `orientation`");
    let dataset = request().options(json!({"orientation": "samples_in_rows"})).build();
    assert_eq!(dataset.table.feature_ids, ["age", "bmi"]);
}
