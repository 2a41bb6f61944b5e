//! Descriptions and reports, which databases and model files store as JSON.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::allowlist::{Public, Redact};
use crate::parsimony::screening::{ScreenerDescription, ScreenerReport};
use crate::training::{ModelDescription, Report, ValidationReport};
use crate::{Error, Result};

/// A kind of JSON document that an earlier release may have written.
pub trait StoredJson: DeserializeOwned {
    /// The name of the kind in error messages.
    const NAME: &str;

    /// The only upgrade point of this kind: deserialises the document of any release.
    ///
    /// A new field normally has `#[serde(default)]`. If its value for an old document has to be
    /// computed, override this function to insert it. The `stored` tests of the service parse every
    /// release's documents, and fail if a new field has neither.
    fn upgrade(json: &[u8]) -> serde_json::Result<Self> {
        serde_json::from_slice(json)
    }

    /// Parses an untrusted document. Unknown members are discarded.
    fn from_json(json: &[u8]) -> Result<Self> {
        // serde's message can quote a string of any length from the input.
        Self::upgrade(json).map_err(|cause| {
            Error::malformed(format!(
                "the {} cannot be read: {:.300}",
                Self::NAME,
                cause.to_string()
            ))
        })
    }
}

impl StoredJson for ModelDescription {
    const NAME: &str = "model description";
}

impl StoredJson for Report {
    const NAME: &str = "model report";
}

impl StoredJson for ValidationReport {
    const NAME: &str = "comparison result";
}

impl StoredJson for ScreenerDescription {
    const NAME: &str = "screener description";
}

impl StoredJson for ScreenerReport {
    const NAME: &str = "screener report";
}

/// The description and report of a model or screener, without per-sample data.
#[derive(Clone, Debug, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[allow(clippy::large_enum_variant, reason = "values are never collected")]
pub enum PublicDocuments {
    Outcome { description: Public<ModelDescription>, report: Public<Report> },
    Screener { description: Public<ScreenerDescription>, report: Public<ScreenerReport> },
}

impl PublicDocuments {
    pub fn parse_outcome(description: &str, report: &str) -> Result<Self> {
        Ok(Self::Outcome { description: parse_public(description)?, report: parse_public(report)? })
    }

    pub fn parse_screener(description: &str, report: &str) -> Result<Self> {
        Ok(Self::Screener {
            description: parse_public(description)?,
            report: parse_public(report)?,
        })
    }

    pub fn serialize_description(&self) -> String {
        match self {
            Self::Outcome { description, .. } => serialize_json(description),
            Self::Screener { description, .. } => serialize_json(description),
        }
    }

    pub fn serialize_report(&self) -> String {
        match self {
            Self::Outcome { report, .. } => serialize_json(report),
            Self::Screener { report, .. } => serialize_json(report),
        }
    }
}

/// Parses a stored document, and applies the allowlist.
pub fn parse_public<T: StoredJson + Redact>(json: &str) -> Result<Public<T>> {
    T::from_json(json.as_bytes()).map(Public::new)
}

pub(super) fn serialize_json(document: &impl Serialize) -> String {
    serde_json::to_string(document).expect("all map keys are strings")
}
