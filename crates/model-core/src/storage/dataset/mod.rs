//! The stored form of a data set.

mod packed;
mod v1;
mod v2;

use serde::Serialize;

use self::v2::StoredDataset;
use super::{Stored, decode};
use crate::Result;
use crate::dataset::Dataset;

impl Stored for Dataset {
    const NAME: &str = "data set";
    const MAGIC: &[u8; 4] = b"PCDS";
    const VERSION: u8 = 2;

    fn to_payload(&self) -> impl Serialize {
        StoredDataset::new(self)
    }

    fn from_payload(version: u8, payload: &[u8]) -> Result<Self> {
        let stored = match version {
            1 => v1::upgrade(decode(payload)?),
            _ => decode(payload)?,
        };
        let dataset = stored.into_dataset()?;
        dataset.validate()?;
        Ok(dataset)
    }
}
