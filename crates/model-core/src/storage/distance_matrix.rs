//! The stored form of a distance matrix.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::{Stored, decode};
use crate::Result;
use crate::engines::distance::DistanceMatrix;

#[derive(Serialize, Deserialize)]
struct Payload<'a> {
    sample_count: usize,
    lower_triangle: Cow<'a, [f32]>,
}

impl Stored for DistanceMatrix {
    const NAME: &str = "distance matrix";
    const MAGIC: &[u8; 4] = b"PCDM";
    const VERSION: u8 = 1;

    fn to_payload(&self) -> impl Serialize {
        Payload { sample_count: self.sample_count(), lower_triangle: self.lower_triangle().into() }
    }

    fn from_payload(_version: u8, payload: &[u8]) -> Result<Self> {
        let Payload { sample_count, lower_triangle } = decode(payload)?;
        Self::from_lower_triangle(sample_count, lower_triangle.into_owned())
    }
}
