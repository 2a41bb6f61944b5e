//! A calibrator's parameters as the API shows them, apart from the stored types.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::calibrator::{Calibration, LinearCalibrator, ProbabilityCalibrator, SoftmaxCalibrator};

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = Calibration)]
pub enum CalibrationDescription {
    Classes(ProbabilityCalibration),
    Values(LinearCalibration),
}

/// Applies `softmax` to a soft logarithm of the raw probabilities, asinh(p / `softness`).
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = CalibrationOfClasses)]
pub struct ProbabilityCalibration {
    softness: f64,
    softmax: SoftmaxCalibration,
}

/// Linear calibration. The result is clamped to `range`, extended to include the raw prediction.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = CalibrationOfValues)]
pub struct LinearCalibration {
    intercept: f64,
    slope: f64,
    range: [f64; 2],
}

/// Probabilities proportional to exp(`slope` × score + bias). For two classes, this is Platt
/// scaling.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = CalibrationSoftmax)]
pub struct SoftmaxCalibration {
    slope: f64,
    /// Null for a class that is absent from the training samples.
    biases: Vec<Option<f64>>,
    /// The minimum probability, 1 / (sample count + class count): the Laplace estimate for a class
    /// with no observations.
    floor: f64,
}

impl From<Calibration> for CalibrationDescription {
    fn from(calibration: Calibration) -> Self {
        match calibration {
            Calibration::Classes(ProbabilityCalibrator { softness, softmax }) => {
                let SoftmaxCalibrator { slope, biases, floor } = softmax;
                let softmax = SoftmaxCalibration { slope, biases, floor };
                Self::Classes(ProbabilityCalibration { softness, softmax })
            }
            Calibration::Values(LinearCalibrator { intercept, slope, range }) => {
                Self::Values(LinearCalibration { intercept, slope, range })
            }
        }
    }
}
