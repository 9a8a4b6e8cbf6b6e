//! Fetches and parses a JSON reply, and words the errors for a reply that cannot be parsed.

use serde::de::DeserializeOwned;
use yarn_error::{Error, Result};
use yarn_model::{Parsed, Skipped};

use super::{json, wire};
use crate::{Daemon, Request, Source};

pub const WEB_PAGE: &str = "it is a web page, perhaps for signing in";

pub fn read<T: DeserializeOwned>(source: &dyn Source, request: Request) -> Result<Parsed<T>> {
    parse(source, &request, &source.fetch(&request)?)
}

pub fn parse<T: DeserializeOwned>(source: &dyn Source, request: &Request, body: &[u8]) -> Result<Parsed<T>> {
    let (value, paths) = json::parse(body).map_err(|cause| unreadable(source, request, body, &cause))?;
    Ok(Parsed { value, skipped: skipped(source, request, paths) })
}

/// Describes the values at these JSON paths as left out of the reply.
pub fn skipped(source: &dyn Source, request: &Request, paths: Vec<String>) -> Vec<Skipped> {
    paths.into_iter().map(|path| Skipped { reply: source.describe(request), path }).collect()
}

/// Returns the error for a reply that the JSON parser has rejected. `body` is the reply, or at least its start.
pub fn unreadable(source: &dyn Source, request: &Request, body: &[u8], cause: &serde_json::Error) -> Error {
    let reason = match body.trim_ascii_start().first() {
        None => "it is empty".to_owned(),
        Some(b'<') => WEB_PAGE.to_owned(),
        _ if cause.is_eof() => "its JSON is cut off".to_owned(),
        _ if cause.to_string().starts_with("recursion limit") => "its JSON is nested too deeply".to_owned(),
        _ => cause.to_string(),
    };
    let is_damaged = !cause.is_data() || reason.starts_with(wire::TOO_LONG);
    Error { is_damaged, ..malformed(source, request.clone(), reason) }
}

/// Returns the error for a reply that does not have the expected form.
pub fn malformed(source: &dyn Source, request: Request, cause: impl std::fmt::Display) -> Error {
    // The parser quotes the text that it did not expect. In a gateway's reply that text may be a credential.
    let mut cause = cause.to_string();
    if let Some((start, end)) = cause.find(" \"").zip(cause.rfind('"')) {
        cause.replace_range(start..=end, "");
    }
    let sender = if request.route().daemon == Daemon::ResourceManager { "a ResourceManager" } else { "Hadoop" };
    let cause: String = cause.chars().take(200).collect();
    Error::new(format!("{} is not what {sender} sends: {cause}", source.describe(&request)))
        .help("try again; if the error stays, check for a proxy or login page in between")
}
