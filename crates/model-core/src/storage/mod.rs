//! The stored form of each kind of value: a magic number, that kind's format version and a postcard
//! payload.
//!
//! Postcard is positional, so a payload never contains an API type, and any change to a type in it
//! needs a new version. The previous version's types are then frozen in a `vN.rs` of that kind,
//! with one `upgrade` function to the next version.
//!
//! Descriptions and reports are stored as JSON instead; see [`StoredJson`].

mod character_matrix;
mod dataset;
mod distance_matrix;
mod json;
mod model;
mod model_file;
mod names;
mod reference_tree;
mod screener;

pub use json::{PublicDocuments, StoredJson, parse_public};
pub use model_file::ModelFile;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Error, Result};

/// A kind of value that is kept in a database or a file.
pub trait Stored: Sized {
    /// The name of the kind in error messages.
    const NAME: &str;
    const MAGIC: &[u8; 4];
    /// The version that this release writes. It reads every version from 1 up to this one.
    const VERSION: u8;

    /// The stored form, in version [`Self::VERSION`].
    fn to_payload(&self) -> impl Serialize;

    /// Decodes and validates an untrusted payload, whose `version` is in `1..=VERSION`.
    fn from_payload(version: u8, payload: &[u8]) -> Result<Self>;

    fn to_bytes(&self) -> Vec<u8> {
        let header = [&Self::MAGIC[..], &[Self::VERSION]].concat();
        postcard::to_extend(&self.to_payload(), header).expect("stored types have known lengths")
    }

    fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let name = Self::NAME;
        let (version, payload) = strip_prefix(bytes, name, Self::MAGIC, Self::VERSION)?;
        Self::from_payload(version, payload).map_err(|error| {
            Error::malformed(format!("invalid {name} (format version {version}): {}", error.cause))
        })
    }
}

/// Checks the magic number and the version of `bytes`, and returns the version and the remainder.
fn strip_prefix<'a>(
    bytes: &'a [u8],
    name: &str,
    magic: &[u8; 4],
    latest_version: u8,
) -> Result<(u8, &'a [u8])> {
    let Some([version, remainder @ ..]) = bytes.strip_prefix(magic) else {
        return Err(Error::malformed(format!(
            "the bytes are not a phylocast {name}: the magic number {} is missing",
            magic.escape_ascii()
        )));
    };
    if !(1..=latest_version).contains(version) {
        return Err(Error::malformed(format!(
            "the {name} has format version {version}; this release reads versions up to \
             {latest_version}"
        )));
    }
    Ok((*version, remainder))
}

fn decode<T: DeserializeOwned>(payload: &[u8]) -> Result<T> {
    postcard::from_bytes(payload).map_err(|cause| Error::malformed(cause.to_string()))
}

/// Rejects a decoded value unless `is_valid`. `part` names what was checked.
fn ensure_valid(is_valid: bool, part: &str) -> Result<()> {
    is_valid.then_some(()).ok_or_else(|| Error::malformed(format!("inconsistent {part}")))
}
