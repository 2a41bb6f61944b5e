//! The stored form of a model.

mod v1;

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use super::{Stored, decode, ensure_valid};
use crate::Result;
use crate::data::task::Task;
use crate::learners::Predictor;
use crate::model::{
    FeatureAnnotations, MarkerStatistics, Model, NoveltyDetector, Postprocessor, RoundingStatistics,
};
use crate::preprocessing::Preprocessor;

/// A remote derive, so that a new field of `Model` does not compile until it is listed here.
#[derive(Serialize, Deserialize)]
#[serde(remote = "Model")]
struct StoredModel {
    #[serde(with = "StoredTask")]
    task: Task,
    outcome: String,
    classes: Vec<String>,
    preprocessor: Preprocessor,
    predictor: Predictor,
    postprocessor: Postprocessor,
    plausible_range: RangeInclusive<f64>,
    novelty_detector: NoveltyDetector,
    annotations: FeatureAnnotations,
    marker_statistics: MarkerStatistics,
    rounding: Option<RoundingStatistics>,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Task")]
enum StoredTask {
    Classification,
    Regression,
    Counts,
}

#[derive(Serialize)]
struct BorrowedPayload<'a>(#[serde(with = "StoredModel")] &'a Model);

#[derive(Deserialize)]
struct OwnedPayload(#[serde(with = "StoredModel")] Model);

impl Stored for Model {
    const NAME: &str = "model";
    const MAGIC: &[u8; 4] = b"PCMO";
    const VERSION: u8 = 2;

    fn to_payload(&self) -> impl Serialize {
        BorrowedPayload(self)
    }

    fn from_payload(version: u8, payload: &[u8]) -> Result<Self> {
        let model = match version {
            1 => v1::upgrade(decode(payload)?),
            _ => decode::<OwnedPayload>(payload)?.0,
        };
        ensure_valid(model.is_valid(), "dimensions")?;
        model.predictor.warm_up();
        Ok(model)
    }
}
