//! The stored form of a screener.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::{Stored, decode, ensure_valid};
use crate::Result;
use crate::parsimony::screening::{Classifier, Descriptor, FittedClassifier, Screener};

#[derive(Serialize, Deserialize)]
struct Payload<'a> {
    #[serde(with = "StoredDescriptor")]
    descriptor: Descriptor,
    #[serde(with = "StoredClassifier")]
    classifier: Classifier,
    delta: u32,
    taxa: Cow<'a, [String]>,
    fitted: Cow<'a, FittedClassifier>,
}

/// Postcard stores a variant's index. These two enums fix the indices, whatever the order of the
/// API's enums. A new variant goes at the end.
#[derive(Serialize, Deserialize)]
#[serde(remote = "Descriptor")]
enum StoredDescriptor {
    Ds1,
    Ds2,
    Ds3,
    Conflict,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Classifier")]
enum StoredClassifier {
    Network,
    Svm,
    Forest,
}

impl Stored for Screener {
    const NAME: &str = "screener";
    const MAGIC: &[u8; 4] = b"PCSC";
    const VERSION: u8 = 1;

    fn to_payload(&self) -> impl Serialize {
        let Self { description, classifier, delta, taxa, fitted } = self;
        Payload {
            descriptor: *description,
            classifier: *classifier,
            delta: *delta,
            taxa: Cow::Borrowed(taxa),
            fitted: Cow::Borrowed(fitted),
        }
    }

    fn from_payload(_version: u8, payload: &[u8]) -> Result<Self> {
        let Payload { descriptor, classifier, delta, taxa, fitted } = decode(payload)?;
        let screener = Self {
            description: descriptor,
            classifier,
            delta,
            taxa: taxa.into_owned(),
            fitted: fitted.into_owned(),
        };
        ensure_valid(screener.is_valid(), "classifier dimensions")?;
        Ok(screener)
    }
}
