//! The supported distance metrics and their names.

use std::borrow::Cow;
use std::fmt;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use utoipa::openapi::{ObjectBuilder, RefOr, Schema, Type};

use crate::data::tree::TreeRequirement;
use crate::error::quote_text;
use crate::{Error, Result};

const MAX_METRICS: usize = 16;
const GENERALIZED_UNIFRAC_PREFIX: &str = "generalized_unifrac_";
const METRIC_NAMES: [(&str, Metric); 6] = [
    ("bray_curtis", Metric::BrayCurtis),
    ("jaccard", Metric::Jaccard),
    ("hamming", Metric::Hamming),
    ("unweighted_unifrac", Metric::UnweightedUnifrac),
    ("weighted_unifrac", Metric::WeightedUnifrac),
    ("weighted_unifrac_unnormalized", Metric::UnnormalizedUnifrac),
];

/// A distance metric on relative abundances.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum Metric {
    BrayCurtis,
    Jaccard,
    /// The number of features present in exactly one of the two samples.
    Hamming,
    UnweightedUnifrac,
    /// Normalised.
    WeightedUnifrac,
    UnnormalizedUnifrac,
    /// The parameter is α, from 0 to 1.
    GeneralizedUnifrac(f64),
}

impl Metric {
    pub fn is_phylogenetic(self) -> bool {
        !matches!(self, Self::BrayCurtis | Self::Jaccard | Self::Hamming)
    }

    pub(crate) fn get_tree_requirement(metrics: &[Self]) -> TreeRequirement {
        match metrics.iter().any(|metric| metric.is_phylogenetic()) {
            true => TreeRequirement::BranchLengths,
            false => TreeRequirement::None,
        }
    }
}

impl fmt::Display for Metric {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::GeneralizedUnifrac(alpha) => write!(f, "{GENERALIZED_UNIFRAC_PREFIX}{alpha}"),
            _ => METRIC_NAMES
                .iter()
                .filter(|entry| entry.1 == *self)
                .try_for_each(|entry| f.write_str(entry.0)),
        }
    }
}

impl From<Metric> for String {
    fn from(metric: Metric) -> Self {
        metric.to_string()
    }
}

impl TryFrom<String> for Metric {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        let alpha = name
            .strip_prefix(GENERALIZED_UNIFRAC_PREFIX)
            .and_then(|alpha| alpha.parse::<f64>().ok());
        let generalized = alpha.filter(|alpha| (0.0..=1.0).contains(alpha));
        let metric = METRIC_NAMES.iter().find(|metric| metric.0 == name).map(|metric| metric.1);
        metric.or(generalized.map(|alpha| Self::GeneralizedUnifrac(alpha.abs()))).ok_or_else(|| {
            format!(
                "unknown distance metric {}; expected {}, or {GENERALIZED_UNIFRAC_PREFIX}α with α from 0 to 1",
                quote_text(&name),
                METRIC_NAMES.map(|entry| entry.0).join(", ")
            )
        })
    }
}

impl utoipa::PartialSchema for Metric {
    fn schema() -> RefOr<Schema> {
        let names = METRIC_NAMES.map(|entry| entry.0).join("|");
        ObjectBuilder::new()
            .schema_type(Type::String)
            .description(Some("`weighted_unifrac` is normalised. The number is α, from 0 to 1."))
            .pattern(Some(format!(
                r"^({names}|{GENERALIZED_UNIFRAC_PREFIX}(0(\.[0-9]+)?|1(\.0+)?))$"
            )))
            .examples(["weighted_unifrac", "generalized_unifrac_0.5"])
            .into()
    }
}

impl utoipa::ToSchema for Metric {
    fn name() -> Cow<'static, str> {
        "Metric".into()
    }
}

pub(crate) fn validate_metrics(field: &str, metrics: &[Metric]) -> Result<()> {
    if !(1..=MAX_METRICS).contains(&metrics.len()) {
        return Err(Error::invalid(format!(
            "`{field}` has {} entries; expected 1 to {MAX_METRICS} distance metrics",
            metrics.len()
        )));
    }
    match metrics.iter().map(Metric::to_string).duplicates().next() {
        Some(name) => Err(Error::invalid(format!("`{field}` lists {name} twice"))),
        None => Ok(()),
    }
}
