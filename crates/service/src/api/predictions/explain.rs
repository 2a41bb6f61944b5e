//! The `explain` parameter of a prediction request.

use serde::Deserialize;
use utoipa::ToSchema;

use crate::problem::{Code, Problem};

const DEFAULT_COUNT: usize = 10;
const MAX_COUNT: usize = 1000;

/// `true` explains each prediction with the top 10 features and clades. A number from 1 to 1,000
/// sets that count.
#[derive(Clone, Copy, Deserialize, ToSchema)]
#[serde(try_from = "ExplainChoice")]
#[schema(value_type = ExplainChoice)]
pub struct Explain(pub Option<usize>);

#[derive(Deserialize, ToSchema)]
#[serde(untagged, expecting = "`explain` must be true, false or a number")]
#[schema(as = ExplainChoice)]
enum ExplainChoice {
    Flag(bool),
    Count(usize),
    /// The string form used in a query.
    Text(String),
}

impl Explain {
    pub fn from_field(text: String) -> Result<Self, Problem> {
        ExplainChoice::Text(text)
            .try_into()
            .map_err(|cause: String| Code::InvalidRequest.with_detail(cause))
    }
}

impl TryFrom<ExplainChoice> for Explain {
    type Error = String;

    fn try_from(choice: ExplainChoice) -> Result<Self, String> {
        match choice {
            ExplainChoice::Flag(flag) => Ok(Self(flag.then_some(DEFAULT_COUNT))),
            ExplainChoice::Count(count @ 1..=MAX_COUNT) => Ok(Self(Some(count))),
            ExplainChoice::Text(text) if let Ok(flag) = text.parse() => {
                ExplainChoice::Flag(flag).try_into()
            }
            ExplainChoice::Text(text) if let Ok(count) = text.parse() => {
                ExplainChoice::Count(count).try_into()
            }
            _ => Err(format!("`explain` must be true, false or a number from 1 to {MAX_COUNT}")),
        }
    }
}
