//! The stored form of a job request: `{"version": N, "request": …}`.
//!
//! A job can be queued by one release and run by a later one. Adding a field with a default to a
//! request type needs nothing here. Any other change increments [`VERSION`] and adds a step to
//! [`upgrade_request`].

use serde::Serialize;
use serde_json::Value;

use super::JobRequest;
use crate::problem::{Code, Problem, Result, to_json};

const VERSION: u64 = 1;

#[derive(Serialize)]
struct StoredRequest<'a> {
    version: u64,
    request: &'a JobRequest,
}

pub fn encode_request(request: &JobRequest) -> Result<String> {
    to_json(&StoredRequest { version: VERSION, request })
}

pub fn decode_request(json: &str) -> Result<JobRequest> {
    let mut stored: Value = serde_json::from_str(json).map_err(Problem::internal)?;
    let request = match stored["version"].as_u64() {
        Some(version) => upgrade_request(version, stored["request"].take()),
        // Release 0.1.0 stored version 1 without the enclosing object.
        None => upgrade_request(1, stored),
    };
    serde_json::from_value(request?).map_err(Problem::internal)
}

/// Converts `request` from `version` to [`VERSION`], one version at a time.
fn upgrade_request(version: u64, request: Value) -> Result<Value> {
    match version {
        VERSION => Ok(request),
        _ => Err(Code::Internal.with_detail(format!(
            "the job request has format version {version}, and this worker reads versions up to \
             {VERSION}; upgrade the worker and resubmit the job"
        ))),
    }
}
