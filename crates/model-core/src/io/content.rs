//! Identifies a file from its first bytes, so that an unsupported format, or a file in the wrong
//! part of a request, is rejected by name.

use super::number::is_number;
use super::text;
use crate::{Error, Result};

/// A kind of file, and the parts of a request that read it.
#[derive(Clone, Copy)]
pub struct Content {
    description: &'static str,
    /// The first is the usual one.
    parts: &'static [&'static str],
    /// What to do if no part reads it.
    advice: &'static str,
}

const fn accept_in(parts: &'static [&'static str], description: &'static str) -> Content {
    Content { description, parts, advice: "" }
}

const fn reject(description: &'static str, advice: &'static str) -> Content {
    Content { description, parts: &[], advice }
}

const EXPORT: &str = "export its content as text (TSV, CSV or Newick)";
const EXTRACT: &str = "extract it, and send the file plain or gzipped";
const PROFILE: &str = "send the table that a profiler or denoiser makes from the reads";
const SAVE_AS_XLSX: &str = "save it as plain .xlsx, TSV or CSV";

pub const WORKBOOK: Content =
    accept_in(&["table", "metadata", "taxonomy", "matrix"], "an xlsx workbook");
pub const METADATA: Content = accept_in(&["metadata"], "sample metadata");
pub const TAXONOMY: Content = accept_in(&["taxonomy"], "a taxonomy");
const RDS: Content = reject("an R object (.rds)", EXPORT);
const RDATA: Content = reject("an R workspace (.RData)", EXPORT);
const FEATHER: Content = reject("an Arrow or Feather file", EXPORT);
const SAM: Content = reject("a SAM file of reads", PROFILE);

/// Each signature is long enough that no heading of a table starts with it.
const SIGNATURES: &[(&[u8], Content)] = &[
    (b"\x89HDF\r\n", accept_in(&["table"], "an HDF5 file, such as a BIOM 2 table")),
    (b"\xd0\xcf\x11\xe0", reject("an .xls or a password-protected workbook", SAVE_AS_XLSX)),
    (b"X\n\0\0\0", RDS),
    (b"B\n\x02\0\0\0", RDS),
    (b"B\n\x03\0\0\0", RDS),
    (b"A\n2\n", RDS),
    (b"A\n3\n", RDS),
    (b"RDX2\n", RDATA),
    (b"RDX3\n", RDATA),
    (b"RDA2\n", RDATA),
    (b"RDA3\n", RDATA),
    (b"PAR1\x15", reject("a Parquet file", EXPORT)),
    (b"ARROW1\0", FEATHER),
    (b"FEA1\0", FEATHER),
    (b"SQLite format 3\0", reject("an SQLite database", EXPORT)),
    (b"\x93NUMPY", reject("a NumPy array", EXPORT)),
    (b"\x80\x04\x95", reject("a Python pickle", EXPORT)),
    (b"\x80\x05\x95", reject("a Python pickle", EXPORT)),
    (b"MATLAB 5.0 MAT-file", reject("a MATLAB file", EXPORT)),
    (b"$FL2@(#)", reject("an SPSS file", EXPORT)),
    (b"<stata_dta>", reject("a Stata file", EXPORT)),
    (b"%PDF-", reject("a PDF document", EXPORT)),
    (b"{\\rtf", reject("an RTF document", EXPORT)),
    (b"\x89PNG", reject("a PNG image", EXPORT)),
    (b"\xff\xd8\xff", reject("a JPEG image", EXPORT)),
    (b"BAM\x01", reject("a BAM file of reads", PROFILE)),
    (b"CRAM\x03", reject("a CRAM file of reads", PROFILE)),
    (b"NCBI.sra", reject("an SRA archive of reads", PROFILE)),
    (b"@HD\tVN:", SAM),
    (b"@SQ\tSN:", SAM),
    (b"##fileformat=VCF", reject("a VCF file of variants", EXPORT)),
    (b"\x28\xb5\x2f\xfd", reject("a zstd-compressed file", EXTRACT)),
    (b"\xfd7zXZ\0", reject("an xz-compressed file", EXTRACT)),
    (b"\x04\x22\x4d\x18", reject("an LZ4-compressed file", EXTRACT)),
    (b"7z\xbc\xaf", reject("a 7-Zip archive", EXTRACT)),
    (b"Rar!\x1a", reject("a RAR archive", EXTRACT)),
    (b"PK\x03\x04", reject("a gzipped zip archive", "send it without the gzip compression")),
    (b"\x1f\x8b", reject("a file that was gzipped twice", EXTRACT)),
    (b"version https://git-lfs", reject("a Git LFS pointer", "fetch the file with `git lfs pull`")),
];

/// Entries that identify a zip archive that is neither an xlsx workbook nor a QIIME 2 artifact.
pub const ZIP_ENTRIES: &[(&str, Content)] = &[
    ("word/document.xml", reject("a Word document", EXPORT)),
    ("xl/workbook.bin", reject("an .xlsb workbook", SAVE_AS_XLSX)),
    ("content.xml", reject("an OpenDocument file (.ods)", SAVE_AS_XLSX)),
    ("Index/Document.iwa", reject("an Apple Numbers document", SAVE_AS_XLSX)),
];

impl Content {
    /// Returns an error that names this content unless `part` reads it.
    pub fn ensure_read_by(self, part: &str) -> Result<()> {
        if self.parts.contains(&part) {
            return Ok(());
        }
        let expected = match part {
            "table" => "an abundance table",
            "tree" => "a Newick or NEXUS tree",
            "matrix" => "a character matrix",
            "taxonomy" => "a taxonomy",
            _ => "a metadata table",
        };
        let advice = match self.parts {
            [] => format!("; {}", self.advice),
            [other_part] | [other_part, _] if other_part != &"matrix" => {
                format!("; it belongs in the part `{other_part}`")
            }
            _ => String::new(),
        };
        Err(Error::malformed(format!("this is {}, not {expected}{advice}", self.description)))
    }
}

/// Rejects `bytes`, which may be gzipped, if they start like a format that `part` does not read.
pub fn check_content(bytes: &[u8], part: &str) -> Result<()> {
    let prefix = text::read_prefix(bytes)?;
    let content = identify_binary(&prefix)
        .or_else(|| identify_text(encoding_rs::UTF_8.decode(&prefix).0.trim_start()));
    content.map_or(Ok(()), |content| content.ensure_read_by(part))
}

fn identify_binary(prefix: &[u8]) -> Option<Content> {
    let has_at = |offset, magic| prefix.get(offset..).is_some_and(|rest| rest.starts_with(magic));
    if has_at(257, &b"ustar\0"[..]) || has_at(257, b"ustar  \0") {
        Some(reject("a tar archive", EXTRACT))
    } else if has_at(0, b"BZh") && has_at(4, b"1AY&SY") {
        Some(reject("a bzip2-compressed file", EXTRACT))
    } else {
        SIGNATURES.iter().find(|(magic, _)| prefix.starts_with(magic)).map(|(_, content)| *content)
    }
}

fn identify_text(prefix: &str) -> Option<Content> {
    let first_line = prefix.lines().next()?;
    let starts_with_any = |starts: &[&str]| {
        let lowercase = first_line.to_ascii_lowercase();
        starts.iter().any(|start| lowercase.starts_with(start))
    };
    Some(if is_nexus(prefix) {
        accept_in(&["tree", "matrix"], "a tree or a character matrix in NEXUS")
    } else if is_newick(first_line) {
        accept_in(&["tree"], "a tree in Newick")
    } else if prefix.starts_with('>') {
        accept_in(&["matrix"], "a FASTA file")
    } else if is_fastq(prefix) {
        reject("a FASTQ file of reads", PROFILE)
    } else if starts_with_any(&["<?xml", "<!doctype", "<html", "<phyloxml", "<nex:"]) {
        reject("an HTML or XML document", EXPORT)
    } else if is_json(prefix) {
        identify_json(prefix)
    } else if starts_with_any(&["# constructed from biom", "#mpa_v"]) {
        accept_in(&["table", "taxonomy"], "an abundance table")
    } else if is_kraken_line(first_line) {
        accept_in(&["table"], "a Kraken report")
    } else {
        return None;
    })
}

pub fn is_nexus(text: &str) -> bool {
    text.trim_start().get(..6).is_some_and(|start| start.eq_ignore_ascii_case("#nexus"))
}

/// A title in parentheses is not a tree.
fn is_newick(line: &str) -> bool {
    let has_length = || line.split(':').skip(1).any(|rest| rest.starts_with(char::is_numeric));
    let is_clade = || line.contains(',') && (has_length() || line.trim_end().ends_with(");"));
    line.starts_with("((") || line.starts_with('(') && (line.trim_end() == "(" || is_clade())
}

fn is_json(prefix: &str) -> bool {
    let object = prefix.strip_prefix('[').unwrap_or(prefix).trim_start().strip_prefix('{');
    object.is_some_and(|members| members.trim_start().starts_with('"'))
}

fn is_fastq(prefix: &str) -> bool {
    let is_sequence =
        |line: &str| !line.is_empty() && line.bytes().all(|b| b.is_ascii_alphabetic());
    prefix.starts_with('@') && prefix.lines().nth(1).is_some_and(is_sequence)
}

fn is_kraken_line(line: &str) -> bool {
    let cells: Vec<&str> = line.split('\t').map(str::trim).collect();
    matches!(cells[..], [share, reads, _, _, _, .., "unclassified" | "root"]
        if is_number(share) && is_number(reads))
}

fn identify_json(prefix: &str) -> Content {
    let has_any_key = |keys: &[&str]| {
        let is_key = |key| prefix.split(&format!("\"{key}\"")).skip(1).any(starts_with_colon);
        keys.iter().any(is_key)
    };
    // No member of a BIOM table is a number.
    let first_value = prefix.split_once("\":").map_or("", |(_, rest)| rest.trim_start());
    if has_any_key(&["format", "matrix_type", "shape", "rows", "columns"]) {
        accept_in(&["table"], "a BIOM table")
    } else if has_any_key(&["placements", "tree"]) && !has_any_key(&["samples", "table"]) {
        reject("a jplace file", "graft its placements onto the tree, and send that as Newick")
    } else if has_any_key(&["samples", "abundances", "inputs"])
        || first_value.starts_with(char::is_numeric)
    {
        reject(
            "JSON with samples",
            "send {\"samples\": […]} as an application/json body to /predictions or /v1/datasets",
        )
    } else if prefix.starts_with('[') {
        reject("a JSON array", EXPORT)
    } else {
        accept_in(&["table"], "a JSON document")
    }
}

fn starts_with_colon(text: &str) -> bool {
    text.trim_start().starts_with(':')
}
