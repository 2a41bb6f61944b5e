//! Version 1 of a stored model, as release 0.1.0 wrote it. It has no declared task.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use serde::Deserialize;

use crate::calibration::calibrator::Calibration;
use crate::calibration::conformal::ConformalPredictor;
use crate::data::task::Task;
use crate::learners::Predictor;
use crate::model::{self, FeatureAnnotations, MarkerStatistics, NoveltyDetector};
use crate::preprocessing::{self, CovariateStatistics, Preprocessor, QualityLimits, Rarefaction};

/// Version 1 extended a covariate's training range by this many of its widths on each side.
const COVARIATE_MARGIN_WIDTHS: f64 = 3.0;
/// Version 1 does not store the sample count. A small one gives a covariate a wide margin.
const ASSUMED_SAMPLE_COUNT: usize = 30;

/// The imported types of its fields are the same in version 2. Freeze one here before changing it.
#[derive(Deserialize)]
pub struct Model {
    feature_ids: Vec<String>,
    covariates: Vec<Covariate>,
    rarefaction: Option<Rarefaction>,
    min_depth: u64,
    min_known_fraction: f64,
    outcome: String,
    classes: Vec<String>,
    plausible_range: RangeInclusive<f64>,
    predictor: Predictor,
    postprocessor: Postprocessor,
    novelty_detector: NoveltyDetector,
    annotations: FeatureAnnotations,
}

#[derive(Deserialize)]
struct Covariate {
    name: String,
    encoding: Encoding,
}

#[derive(Deserialize)]
enum Encoding {
    Numeric { mean: f64, sd: f64, plausible_range: RangeInclusive<f64> },
    Levels(Vec<String>),
}

#[derive(Deserialize)]
struct Postprocessor {
    calibration: Option<Calibration>,
    conformal: Option<ConformalPredictor>,
    coverage_level: f64,
    class_weights: Vec<f64>,
    positive_class: Option<usize>,
}

pub fn upgrade(old: Model) -> model::Model {
    // In version 1, only the intervals of counts start at 0. An uncalibrated model of counts has no
    // trace of its task, and predicts as a regression does.
    let task = match old.postprocessor.conformal {
        _ if !old.classes.is_empty() => Task::Classification,
        Some(ConformalPredictor::Intervals { min_value: 0.0, .. }) => Task::Counts,
        _ => Task::Regression,
    };
    let Model { min_depth, min_known_fraction, .. } = old;
    model::Model {
        task,
        outcome: old.outcome,
        classes: old.classes,
        preprocessor: Preprocessor {
            features: old.feature_ids.into(),
            covariates: old.covariates.into_iter().map(upgrade_covariate).collect(),
            rarefaction: old.rarefaction,
            limits: QualityLimits { min_depth, min_known_fraction, expects_counts: true },
        },
        predictor: old.predictor,
        postprocessor: upgrade_postprocessor(old.postprocessor),
        plausible_range: old.plausible_range,
        novelty_detector: old.novelty_detector,
        annotations: old.annotations,
        // Version 1 has neither prevalences nor the precision of its training data.
        marker_statistics: MarkerStatistics::default(),
        rounding: None,
    }
}

/// Values have no lower limit, so that the model's answers do not change.
fn upgrade_postprocessor(old: Postprocessor) -> model::Postprocessor {
    model::Postprocessor {
        calibration: old.calibration,
        conformal: old.conformal,
        coverage_level: old.coverage_level,
        class_weights: old.class_weights,
        positive_class: old.positive_class,
        min_value: f64::MIN,
    }
}

fn upgrade_covariate(old: Covariate) -> preprocessing::Covariate {
    let encoding = match old.encoding {
        Encoding::Levels(levels) => preprocessing::Encoding::Levels(levels),
        Encoding::Numeric { mean, sd, plausible_range } => {
            let (start, end) = plausible_range.into_inner();
            let width = (end - start) / (1.0 + 2.0 * COVARIATE_MARGIN_WIDTHS);
            let margin = COVARIATE_MARGIN_WIDTHS * width;
            // Rounding must not make a minimum of zero negative.
            let min = if (start + margin).abs() < 1e-12 * width { 0.0 } else { start + margin };
            let max = end - margin;
            let statistics =
                CovariateStatistics { min, max, mean, sd, sample_count: ASSUMED_SAMPLE_COUNT };
            let accepted_range = statistics.compute_accepted_range();
            preprocessing::Encoding::Numeric { mean, sd, accepted_range }
        }
    };
    preprocessing::Covariate { name: old.name, encoding, recoding: BTreeMap::new(), unit: None }
}
