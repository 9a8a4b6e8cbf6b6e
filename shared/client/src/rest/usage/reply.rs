//! Fetches and parses one reply.

use serde::de::DeserializeOwned;
use yarn_error::{Error, Result};
use yarn_model::Skipped;

use crate::usage::UsageRequest;
use crate::{Request, Source, rest};

pub fn read<T: DeserializeOwned>(source: &dyn Source, request: UsageRequest) -> Result<T> {
    let request = Request::Usage(request);
    parse(source, &request, &source.fetch(&request)?)
}

/// Unlike other replies, these must be read whole, because the value that is left out could be the peak.
pub fn parse<T: DeserializeOwned>(source: &dyn Source, request: &Request, body: &[u8]) -> Result<T> {
    let parsed = rest::parse(source, request, body)?;
    if parsed.skipped.is_empty() {
        return Ok(parsed.value);
    }
    Err(Error::damaged(Skipped::sentence(&parsed.skipped).trim_end_matches('.')).help("try again"))
}
