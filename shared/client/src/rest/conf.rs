//! `/conf`, and `/scheduler-overview`, which shows a few of its settings to users who may not read `/conf`.

use serde::Deserialize;
use serde_json::Value;
use yarn_config::properties::Properties;
use yarn_config::xml::Element;
use yarn_error::{Error, Result};
use yarn_model::Parsed;

use super::reply::{WEB_PAGE, malformed, parse, read};
use super::wire::{Amount, not_null};
use crate::{Request, Source};

/// The prefixes of the properties that any command uses.
const USED_PREFIXES: [&str; 4] = ["yarn.", "hadoop.user.", "hadoop.security.group.", "mapreduce.jobhistory."];

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Overview {
    pub minimum_allocation: Amount,
    pub maximum_allocation: Amount,
}

/// Hadoop 3.4 puts every number in quotes, and 3.5 wraps the reply in another object.
pub fn read_overview(source: &dyn Source) -> Result<Overview> {
    fn unquote(value: &mut Value) {
        match value {
            Value::String(text) => *value = text.parse::<i64>().map_or_else(|_| text.as_str().into(), Value::from),
            Value::Array(values) => {
                for value in values {
                    unquote(value);
                }
            }
            Value::Object(fields) => {
                for value in fields.values_mut() {
                    unquote(value);
                }
            }
            _ => {}
        }
    }
    let mut reply: Value = read(source, Request::SchedulerOverview)?.value;
    unquote(&mut reply);
    Overview::deserialize(reply.get("scheduler").unwrap_or(&reply))
        .map_err(|cause| malformed(source, Request::SchedulerOverview, cause))
}

/// Old releases send XML even if JSON is requested.
pub fn read_conf(source: &dyn Source) -> Result<Parsed<Properties>> {
    #[derive(Deserialize)]
    struct Reply {
        properties: Vec<Entry>,
    }
    #[derive(Deserialize)]
    struct Entry {
        key: String,
        #[serde(default, deserialize_with = "not_null")]
        value: Option<String>,
    }

    let body = source.fetch(&Request::Conf)?;
    let name = source.describe(&Request::Conf);
    let mut conf = Properties::default();
    let mut skipped = Vec::new();
    if body.trim_ascii_start().starts_with(b"<") {
        // A gateway that does not forward `/conf` may answer with a page of its own.
        if memchr::memmem::find(&body, b"<configuration").is_none() {
            return Err(malformed(source, Request::Conf, WEB_PAGE));
        }
        let root = Element::parse(&body, &name).map_err(|error| {
            Error::damaged(error.message).help("try again; if the error stays, check for a proxy in between")
        })?;
        conf.load(&root, &name)?;
    } else {
        let reply: Reply = parse(source, &Request::Conf, &body)?.noting(&mut skipped);
        let is_used = |entry: &Entry| USED_PREFIXES.iter().any(|prefix| entry.key.starts_with(prefix));
        let needed: Vec<_> = reply.properties.into_iter().filter(is_used).collect();
        if needed.iter().all(|entry| entry.value.is_some()) {
            // Any value that was left out belongs to a setting that is not used.
            skipped.retain(|one| !one.path.ends_with(".value"));
        }
        conf = needed.into_iter().filter_map(|entry| Some((entry.key, entry.value?))).collect();
    }
    conf.expand(|_| None);
    Ok(Parsed { value: conf, skipped })
}
