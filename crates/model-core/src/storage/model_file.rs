//! The file format of an exported model or screener. Every release reads all earlier versions.
//!
//! Version 1 is `PCMF`, the byte 1, the SHA-256 of all that follows, the header's length as four
//! little-endian bytes, the header as JSON, and the stored bytes of the model or screener. Those
//! bytes have their own version, and the header's documents are upgraded by [`StoredJson`], so a
//! change to either needs no new file version.
//!
//! [`StoredJson`]: super::StoredJson

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use sha2::{Digest, Sha256};

use super::json::serialize_json;
use super::{PublicDocuments, Stored, strip_prefix};
use crate::model::Model;
use crate::parsimony::screening::Screener;
use crate::training::{ModelDescription, Report};
use crate::{Error, Result};

const MAGIC: &[u8; 4] = b"PCMF";
const VERSION: u8 = 1;
const CHECKSUM_BYTES: usize = 32;
/// Parsed JSON uses many times its serialised size.
const MAX_HEADER_BYTES: usize = 64 << 20;

#[derive(Clone, Debug, Serialize)]
pub struct ModelFile {
    pub name: String,
    /// Per-sample data is omitted, because deleting the data set cannot remove it from a file.
    #[serde(flatten)]
    pub documents: PublicDocuments,
    /// The stored bytes of the [`Model`] or [`Screener`]. All other fields form the header.
    #[serde(skip)]
    pub content: Vec<u8>,
}

/// A header whose documents have not been parsed yet.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RawHeader<'a> {
    name: String,
    kind: Kind,
    #[serde(borrow)]
    description: &'a RawValue,
    #[serde(borrow)]
    report: &'a RawValue,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Kind {
    Outcome,
    Screener,
}

impl ModelFile {
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let header = serialize_json(self);
        check_header_size(header.len())?;
        let header_length = (header.len() as u32).to_le_bytes();
        let payload = [&header_length, header.as_bytes(), &self.content].concat();
        Ok([&MAGIC[..], &[VERSION], &Sha256::digest(&payload), &payload].concat())
    }

    /// Decodes an untrusted file. The checksum detects corruption but can be forged, so the content
    /// is validated too.
    pub fn from_bytes(file: &[u8]) -> Result<Self> {
        let (_version, body) = strip_prefix(file, "model file", MAGIC, VERSION)?;
        Self::decode_body(body).map_err(|error| Error {
            cause: format!("invalid model file: {}", error.cause),
            ..error
        })
    }

    fn decode_body(body: &[u8]) -> Result<Self> {
        let (header, content) = split_payload(verify_checksum(body)?)?;
        let RawHeader { name, kind, description, report } = serde_json::from_slice(header)
            .map_err(|cause| Error::malformed(format!("invalid header: {cause}")))?;
        let documents = match kind {
            Kind::Outcome => PublicDocuments::parse_outcome(description.get(), report.get())?,
            Kind::Screener => PublicDocuments::parse_screener(description.get(), report.get())?,
        };
        match &documents {
            PublicDocuments::Outcome { description, report } => {
                check_outcome(&Model::from_bytes(content)?, description, report)?;
            }
            PublicDocuments::Screener { .. } => {
                Screener::from_bytes(content)?;
            }
        }
        Ok(Self { name, documents, content: content.into() })
    }
}

/// Returns the payload that follows the checksum in `body`.
fn verify_checksum(body: &[u8]) -> Result<&[u8]> {
    match body.split_at_checked(CHECKSUM_BYTES) {
        Some((checksum, payload)) if *checksum == Sha256::digest(payload)[..] => Ok(payload),
        _ => Err(Error::malformed("SHA-256 checksum mismatch; the file is corrupt or truncated")),
    }
}

/// Splits `payload` into the header and the content.
fn split_payload(payload: &[u8]) -> Result<(&[u8], &[u8])> {
    let build_error = || Error::malformed("the header is truncated");
    let (header_length, remainder) = payload.split_first_chunk().ok_or_else(build_error)?;
    let header_length = u32::from_le_bytes(*header_length) as usize;
    check_header_size(header_length)?;
    remainder.split_at_checked(header_length).ok_or_else(build_error)
}

fn check_header_size(header_length: usize) -> Result<()> {
    if header_length <= MAX_HEADER_BYTES {
        return Ok(());
    }
    Err(Error::limit(format!(
        "the description and report have {header_length} bytes; the limit for a model file is \
         {MAX_HEADER_BYTES}"
    )))
}

/// Clients interpret predictions by the header's outcome and classes, so they must be the model's.
fn check_outcome(model: &Model, description: &ModelDescription, report: &Report) -> Result<()> {
    let positive_class = model.positive_class();
    let checks = [
        ("description.outcome", description.outcome == model.outcome()),
        ("description.classes", description.classes == model.classes()),
        ("description.positive_class", description.positive_class == positive_class),
        ("report.positive_class", report.validation.positive_class == positive_class),
    ];
    match checks.into_iter().find(|(_, is_equal)| !is_equal) {
        Some((field, _)) => Err(Error::malformed(format!("`{field}` differs from the model's"))),
        None => Ok(()),
    }
}
