//! The metrics, and the properties of each.

use super::interval::MetricRange;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum MetricKind {
    Auc,
    PrAuc,
    Brier,
    ErrorRate,
    Sensitivity,
    Specificity,
    Ppv,
    Npv,
    SetSize,
    Rmse,
    Mae,
    R2,
    IntervalWidth,
    Coverage,
}

#[derive(Clone, Copy)]
pub(crate) enum Direction {
    HigherIsBetter,
    LowerIsBetter,
}

impl Direction {
    /// Signs a value or a difference so that higher is better.
    pub fn apply_sign(self, value: f64) -> f64 {
        match self {
            Self::HigherIsBetter => value,
            Self::LowerIsBetter => -value,
        }
    }
}

impl MetricKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Auc => "auc",
            Self::PrAuc => "pr_auc",
            Self::Brier => "brier",
            Self::ErrorRate => "error_rate",
            Self::Sensitivity => "sensitivity",
            Self::Specificity => "specificity",
            Self::Ppv => "ppv",
            Self::Npv => "npv",
            Self::SetSize => "set_size",
            Self::Rmse => "rmse",
            Self::Mae => "mae",
            Self::R2 => "r2",
            Self::IntervalWidth => "interval_width",
            Self::Coverage => "coverage",
        }
    }

    pub fn get_direction(self) -> Direction {
        match self {
            Self::Auc
            | Self::PrAuc
            | Self::Sensitivity
            | Self::Specificity
            | Self::Ppv
            | Self::Npv
            | Self::R2
            | Self::Coverage => Direction::HigherIsBetter,
            Self::Brier
            | Self::ErrorRate
            | Self::SetSize
            | Self::Rmse
            | Self::Mae
            | Self::IntervalWidth => Direction::LowerIsBetter,
        }
    }

    pub(super) fn get_range(self) -> MetricRange {
        match self {
            Self::Auc
            | Self::PrAuc
            | Self::ErrorRate
            | Self::Sensitivity
            | Self::Specificity
            | Self::Ppv
            | Self::Npv
            | Self::Coverage => MetricRange::Proportion,
            Self::Brier | Self::SetSize | Self::Rmse | Self::Mae | Self::IntervalWidth => {
                MetricRange::NonNegative
            }
            Self::R2 => MetricRange::AtMostOne,
        }
    }

    /// Whether the expected value depends on the fold size. The RMSE of one sample is its absolute
    /// error, and the average precision of one pair is at least 0.5.
    pub(super) fn is_biased_in_small_folds(self) -> bool {
        matches!(self, Self::Rmse | Self::R2 | Self::PrAuc)
    }

    /// Describes the content of a fold in which this metric is undefined.
    pub(super) fn get_undefined_reason(self) -> &'static str {
        match self {
            Self::Auc | Self::PrAuc => "only one class",
            Self::Sensitivity => "no positive sample",
            Self::Specificity => "no negative sample",
            Self::Ppv => "no positive prediction",
            Self::Npv => "no negative prediction",
            Self::R2 => "only one outcome value",
            Self::Coverage | Self::SetSize | Self::IntervalWidth => "too few training samples",
            Self::Brier | Self::ErrorRate | Self::Rmse | Self::Mae => "no prediction",
        }
    }
}
