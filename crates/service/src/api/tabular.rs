//! Content negotiation and streaming for responses that are rows of predictions.

use std::io::{self, Write};

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::http::{HeaderMap, header};
use axum::response::Response;
use phylocast_core::model::tabular::{Column, write_delimited};
use serde::Deserialize;
use serde_json::Value;
use utoipa::{IntoParams, ToSchema};

use super::download::{TSV, stream_download};
use super::extract::Query;
use crate::problem::{Problem, Result};

#[derive(Clone, Copy, PartialEq, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = Format)]
pub enum OutputFormat {
    Json,
    Csv,
    Tsv,
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct FormatQuery {
    /// Defaults to JSON, unless `Accept` begins with the CSV or TSV media type.
    #[param(inline)]
    format: Option<OutputFormat>,
}

impl<S: Send + Sync> FromRequestParts<S> for OutputFormat {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self> {
        let Query(FormatQuery { format }) = Query::from_request_parts(parts, state).await?;
        Ok(format.unwrap_or_else(|| Self::from_accept_header(&parts.headers)))
    }
}

impl OutputFormat {
    pub fn from_accept_header(headers: &HeaderMap) -> Self {
        match headers.get(header::ACCEPT).map(|accept| accept.as_bytes()) {
            Some(accept) if accept.starts_with(b"text/csv") => Self::Csv,
            Some(accept) if accept.starts_with(b"text/tab-separated-values") => Self::Tsv,
            _ => Self::Json,
        }
    }

    /// Streams the rows from `produce_rows`, which runs on a blocking thread. The JSON format is an
    /// array.
    pub fn stream_rows<R: Iterator<Item = Result<Value>>>(
        self,
        file_stem: &str,
        columns: Vec<Column>,
        produce_rows: impl FnOnce() -> R + Send + 'static,
    ) -> Response {
        let (extension, content_type, separator) = match self {
            Self::Json => ("json", "application/json", None),
            Self::Csv => ("csv", "text/csv; charset=utf-8", Some(",")),
            Self::Tsv => ("tsv", TSV, Some("\t")),
        };
        stream_download(&format!("{file_stem}.{extension}"), content_type, move |writer| {
            let rows = produce_rows().map(|row| row.map_err(io::Error::other));
            match separator {
                Some(separator) => write_delimited(&columns, rows, separator, writer),
                None => write_json_array(rows, writer),
            }
        })
    }
}

fn write_json_array(
    rows: impl Iterator<Item = io::Result<Value>>,
    writer: &mut dyn Write,
) -> io::Result<()> {
    write!(writer, "[")?;
    for (index, row) in rows.enumerate() {
        write!(writer, "{}\n{}", if index == 0 { "" } else { "," }, row?)?;
    }
    writeln!(writer, "\n]")
}
