//! `/scheduler-conf`: the Capacity Scheduler's whole configuration, if it is kept in a store.

use serde::Deserialize;
use yarn_config::capacity::uses_store;
use yarn_config::properties::Properties;

use super::reply::read;
use super::wire::List;
use crate::{DaemonRequest, Request, Source};

#[derive(Default, Deserialize)]
#[serde(default)]
struct Reply {
    property: List<Property>,
    /// Hadoop 3.5 wraps the reply in another object.
    configuration: Option<Box<Reply>>,
}

#[derive(Deserialize)]
struct Property {
    name: String,
    #[serde(default)]
    value: String,
}

/// Returns `None` if there is no store, or if the caller may not read all of it. `conf` is the ResourceManager's
/// `/conf`, if that could be read.
pub fn read_store(source: &dyn Source, conf: Option<&Properties>) -> Option<Properties> {
    if conf.is_some_and(|conf| !uses_store(conf)) {
        return None;
    }
    let reply = read::<Reply>(source, Request::Daemon(DaemonRequest::SchedulerConf)).ok()?;
    let properties = reply.value.configuration.map_or(reply.value.property, |inner| inner.property).0;
    if properties.is_empty() || !reply.skipped.is_empty() {
        return None;
    }
    Some(properties.into_iter().map(|property| (property.name, property.value)).collect())
}
