//! Covariate encoding: numeric columns are standardised and categorical columns are one-hot
//! encoded.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::covariate_range::CovariateStatistics;
use crate::data::metadata::find_by_name;
use crate::data::sample::CovariateValue;
use crate::data::units::find_conversion_factor;
use crate::error::{format_truncated_list, quote_text};
use crate::numeric::statistics::{compute_mean, compute_standard_deviation};

/// A metadata column listed in the `covariates` setting.
pub(crate) struct CovariateColumn {
    pub name: String,
    /// Indexed by row of the data set.
    pub values: Vec<Option<CovariateValue>>,
    pub is_numeric: bool,
    /// The recoding and the unit that `values` already have.
    pub recoding: BTreeMap<String, Option<String>>,
    pub unit: Option<CovariateUnit>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Covariate {
    pub name: String,
    pub encoding: Encoding,
    /// The replacement of each input label; `None` for a missing value.
    pub recoding: BTreeMap<String, Option<String>>,
    pub unit: Option<CovariateUnit>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Encoding {
    Numeric { mean: f64, sd: f64, accepted_range: RangeInclusive<f64> },
    Levels(Vec<String>),
}

/// A covariate that every prediction request must supply.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct CovariateDescription {
    pub name: String,
    /// The levels of a categorical covariate; null for a numeric one.
    pub levels: Option<Vec<String>>,
    /// Present if a metadata column gave the covariate's unit in training.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unit: Option<CovariateUnit>,
}

/// The unit of a numeric covariate.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct CovariateUnit {
    /// The unit in which the model reads a value.
    pub name: String,
    /// An optional covariate of a prediction request. It gives the unit to convert the value from.
    pub column: String,
}

impl Covariate {
    pub fn fit(column: &CovariateColumn, samples: &[usize]) -> Self {
        let values = samples.iter().filter_map(|&sample| column.values[sample].as_ref());
        let encoding = if column.is_numeric {
            let numbers: Vec<f64> = values.filter_map(|value| value.number).collect();
            let (min, max) = numbers.iter().copied().minmax().into_option().unwrap_or_default();
            let mean = compute_mean(numbers.iter().copied()).unwrap_or(0.0);
            let sd = compute_standard_deviation(&numbers).unwrap_or(0.0);
            let statistics =
                CovariateStatistics { min, max, mean, sd, sample_count: numbers.len() };
            Encoding::Numeric { mean, sd, accepted_range: statistics.compute_accepted_range() }
        } else {
            Encoding::Levels(values.map(|value| value.text.clone()).sorted().dedup().collect())
        };
        Self {
            name: column.name.clone(),
            encoding,
            recoding: column.recoding.clone(),
            unit: column.unit.clone(),
        }
    }

    pub fn column_count(&self) -> usize {
        match &self.encoding {
            Encoding::Numeric { .. } => 1,
            Encoding::Levels(levels) => levels.len(),
        }
    }

    /// Returns a name for each encoded column.
    pub fn list_column_names(&self) -> Vec<String> {
        match &self.encoding {
            Encoding::Numeric { .. } => vec![self.name.clone()],
            Encoding::Levels(levels) => {
                levels.iter().map(|level| format!("{}={level}", self.name)).collect()
            }
        }
    }

    pub fn is_valid(&self) -> bool {
        !matches!(&self.encoding, Encoding::Levels(levels) if !levels.is_sorted())
    }

    pub fn to_description(&self) -> CovariateDescription {
        let levels = match &self.encoding {
            Encoding::Numeric { .. } => None,
            Encoding::Levels(levels) => Some(levels.clone()),
        };
        CovariateDescription { name: self.name.clone(), levels, unit: self.unit.clone() }
    }

    /// Appends [`Self::column_count`] values to `row`. If this covariate is missing from a sample's
    /// `covariates` or is invalid, appends zeros and returns the reason.
    pub fn encode(
        &self,
        covariates: &[(&str, CovariateValue)],
        row: &mut Vec<f64>,
    ) -> Option<String> {
        let start = row.len();
        row.resize(start + self.column_count(), 0.0);
        let reason = self.write_value(covariates, &mut row[start..]).err()?;
        Some(format!("the covariate {} {reason}", quote_text(&self.name)))
    }

    fn write_value(
        &self,
        covariates: &[(&str, CovariateValue)],
        cells: &mut [f64],
    ) -> Result<(), String> {
        let find_value = |name: &str| {
            let (_, value) = find_by_name(covariates, |entry| entry.0, name)?;
            Some(value).filter(|value| !value.text.is_empty())
        };
        let value = find_value(&self.name).ok_or("is missing")?;
        let recoded_value = match self.recoding.get(&value.text) {
            Some(label) => Some(CovariateValue::from_text(label.as_ref().ok_or("is missing")?)),
            None => None,
        };
        let value = recoded_value.as_ref().unwrap_or(value);
        let units = self.unit.as_ref().and_then(|unit| Some((find_value(&unit.column)?, unit)));
        let unit_factor = match units {
            Some((source, target)) => find_conversion_factor(&source.text, &target.name)
                .ok_or_else(|| {
                    let [source, target] =
                        [&source.text, &target.name].map(|unit| quote_text(unit));
                    format!("has the unit {source}, which cannot be converted to {target}")
                })?,
            None => 1.0,
        };
        self.encoding.write_value(value, unit_factor, cells)
    }
}

impl Encoding {
    fn write_value(
        &self,
        value: &CovariateValue,
        unit_factor: f64,
        cells: &mut [f64],
    ) -> Result<(), String> {
        let quote_value = || quote_text(&value.text);
        match *self {
            // A covariate that was constant in training has no effect.
            Self::Numeric { ref accepted_range, .. }
                if accepted_range.start() == accepted_range.end() && value.number.is_some() => {}
            Self::Numeric { mean, sd, ref accepted_range } => {
                let number = unit_factor
                    * value.number.ok_or_else(|| format!("is {}, not a number", quote_value()))?;
                if !accepted_range.contains(&number) {
                    return Err(format!(
                        "is {}, far outside its training range; the model accepts {} to {}",
                        quote_value(),
                        round_for_display(accepted_range.start() / unit_factor),
                        round_for_display(accepted_range.end() / unit_factor)
                    ));
                }
                cells[0] = (number - mean) / sd;
            }
            Self::Levels(ref levels) => {
                let level = find_by_name(levels, |level| level, &value.text).ok_or_else(|| {
                    format!(
                        "is {}; the levels seen in training are {}",
                        quote_value(),
                        format_truncated_list(levels)
                    )
                })?;
                cells[levels.partition_point(|other| other < level)] = 1.0;
            }
        }
        Ok(())
    }
}

/// Rounds to four significant digits.
fn round_for_display(value: f64) -> f64 {
    format!("{value:.3e}").parse().unwrap_or(value)
}
