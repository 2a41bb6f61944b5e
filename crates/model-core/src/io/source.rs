//! Extracts the content of an uploaded file that may be a QIIME 2 artifact or an xlsx workbook.

use std::borrow::Cow;
use std::io::{Cursor, Read};
use std::panic::{AssertUnwindSafe, catch_unwind};

use zip::ZipArchive;

use super::content::{WORKBOOK, ZIP_ENTRIES, check_content};
use super::limits::{DECOMPRESSED_BYTES, WORKBOOK_STRING_BYTES};
use super::number::DecimalMark;
use super::{text, xlsx};
use crate::error::quote_text;
use crate::{Error, Notice, Result};

const ZIP_MAGIC: &[u8] = b"PK\x03\x04";
/// The types of artifact whose table does not have one row of variables per sample.
const NON_METADATA_TYPES: [&str; 3] = ["FeatureData", "FeatureTable", "DistanceMatrix"];

type Archive<'a> = ZipArchive<Cursor<&'a [u8]>>;

pub struct Source<'a> {
    /// Possibly gzipped. A worksheet is converted to TSV.
    pub bytes: Cow<'a, [u8]>,
    /// `qza` or `xlsx` if `bytes` was extracted from such a container.
    pub container: Option<&'static str>,
}

/// Selects the member to extract from a container.
#[derive(Clone, Copy)]
pub struct SourceSelector<'a> {
    pub part: &'static str,
    /// The file name in a QIIME 2 artifact's `data` directory.
    pub payload_name: &'static str,
    pub sheet: Option<&'a str>,
}

impl<'a> Source<'a> {
    pub fn open(
        bytes: &'a [u8],
        selector: SourceSelector,
        notices: &mut Vec<Notice>,
    ) -> Result<Self> {
        if !bytes.starts_with(ZIP_MAGIC) {
            check_content(bytes, selector.part)?;
            return Ok(Self { bytes: Cow::Borrowed(bytes), container: None });
        }
        let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(to_zip_error)?;
        for (_, content) in
            ZIP_ENTRIES.iter().filter(|(name, _)| archive.index_for_name(name).is_some())
        {
            content.ensure_read_by(selector.part)?;
        }
        if archive.index_for_name("[Content_Types].xml").is_some() {
            WORKBOOK.ensure_read_by(selector.part)?;
            check_workbook_size(&mut archive)?;
            let text = catch_parser_panic("workbook", || {
                xlsx::to_tsv(bytes, selector.part, selector.sheet, notices)
            })?;
            return Ok(Self { bytes: Cow::Owned(text.into_bytes()), container: Some("xlsx") });
        }
        Ok(Self {
            bytes: Cow::Owned(extract_artifact_payload(&mut archive, selector)?),
            container: Some("qza"),
        })
    }

    /// Returns `requested`, except for a worksheet: its conversion to TSV always writes decimal
    /// points, whatever the author's locale.
    pub fn resolve_decimal_mark(&self, requested: Option<DecimalMark>) -> Option<DecimalMark> {
        if self.container == Some("xlsx") { Some(DecimalMark::Point) } else { requested }
    }
}

/// Converts a panic in a third-party parser into a malformed-input error.
pub fn catch_parser_panic<T>(file_type: &str, parse: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(parse))
        .unwrap_or_else(|_| Err(Error::malformed(format!("the {file_type} is corrupt"))))
}

fn to_zip_error(cause: impl std::fmt::Display) -> Error {
    Error::malformed(format!("the zip archive is corrupt: {cause}"))
}

/// An artifact is one directory, named by a UUID, that contains `metadata.yaml` and `data/`.
fn extract_artifact_payload(archive: &mut Archive, selector: SourceSelector) -> Result<Vec<u8>> {
    let find_entries = |archive: &Archive, is_match: &dyn Fn(&str) -> bool| -> Vec<usize> {
        let has_matching_path = |&index: &usize| {
            let name = archive.name_for_index(index).and_then(|name| name.ok());
            name.is_some_and(|name| name.split_once('/').is_some_and(|(_, path)| is_match(path)))
        };
        (0..archive.len()).filter(has_matching_path).collect()
    };
    let Some(&yaml_index) = find_entries(archive, &|path| path == "metadata.yaml").first() else {
        return Err(Error::malformed(
            "this zip archive is neither a QIIME 2 artifact nor an xlsx workbook; extract it, and \
             send the file plain or gzipped",
        ));
    };
    let mut yaml = Vec::new();
    let file = archive.by_index(yaml_index).map_err(to_zip_error)?;
    file.take(4096).read_to_end(&mut yaml).map_err(to_zip_error)?;
    let yaml = String::from_utf8_lossy(&yaml);
    let semantic_type =
        yaml.lines().find_map(|line| line.strip_prefix("type: ")).unwrap_or("unknown");

    let SourceSelector { part, payload_name, .. } = selector;
    let mut payload_indices =
        find_entries(archive, &|path| path.strip_prefix("data/") == Some(payload_name));
    // Each plugin names its own table: `stats.tsv`, `alpha-diversity.tsv`, `sra-metadata.tsv`.
    if payload_indices.is_empty()
        && part == "metadata"
        && !NON_METADATA_TYPES.iter().any(|name| semantic_type.starts_with(name))
    {
        payload_indices = find_entries(archive, &|path| {
            path.starts_with("data/") && (path.ends_with(".tsv") || path.ends_with(".csv"))
        });
    }
    let [payload_index] = payload_indices[..] else {
        let semantic_type = quote_text(semantic_type);
        let quantity = if payload_indices.is_empty() { "no" } else { "more than one file of" };
        return Err(Error::malformed(format!(
            "a QIIME 2 artifact of type {semantic_type} contains {quantity} {part}"
        )));
    };
    text::read_decompressed(|consume| {
        let mut file = archive.by_index(payload_index).map_err(to_zip_error)?;
        DECOMPRESSED_BYTES.check(file.size() as usize)?;
        consume(&mut file)
    })
}

/// Checks the actual decompressed size, because the size that an archive declares may be too low.
fn check_workbook_size(archive: &mut Archive) -> Result<()> {
    let mut total_bytes = 0usize;
    let mut in_memory_bytes = 0;
    for index in 0..archive.len() {
        let mut file = archive.by_index(index).map_err(to_zip_error)?;
        let previous_total = total_bytes;
        DECOMPRESSED_BYTES.check(total_bytes.saturating_add(file.size() as usize))?;
        total_bytes = text::measure_stream(&mut file, total_bytes)?;
        // Worksheets are streamed; shared strings and styles are loaded into memory.
        if !file.name_raw().starts_with(b"xl/worksheets/") {
            in_memory_bytes += total_bytes - previous_total;
        }
    }
    WORKBOOK_STRING_BYTES.check(in_memory_bytes)
}
