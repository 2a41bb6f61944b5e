//! One uploaded file.

use sha2::{Digest, Sha256};

use crate::Error;

#[derive(Clone, Debug, Default)]
pub struct File {
    /// The source of the sample id for a profile that has none. Not used for format detection.
    pub name: Option<String>,
    pub bytes: Vec<u8>,
}

impl File {
    pub fn unnamed(bytes: impl Into<Vec<u8>>) -> Self {
        Self { name: None, bytes: bytes.into() }
    }

    pub fn compute_hash(&self) -> String {
        hex::encode(Sha256::digest(&self.bytes))
    }
}

pub(super) fn tag_error_part(part: &'static str) -> impl Fn(Error) -> Error {
    move |error| error.in_part(part)
}
