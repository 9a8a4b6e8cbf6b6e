//! Reads the metrics that a NodeManager keeps of each container, from its `/jmx` page.

use std::time::UNIX_EPOCH;

use serde::{Deserialize, Serialize, Serializer};
use yarn_error::Result;
use yarn_model::ContainerId;
use yarn_sizing::sources::containers::ContainerMetrics;

use super::reply::read;
use crate::usage::UsageRequest;
use crate::{Daemon, Source};

#[derive(Deserialize, Serialize)]
pub struct BeansReply {
    beans: Vec<WireBean>,
}

#[derive(Default, Deserialize, Serialize)]
#[serde(default)]
struct WireBean {
    #[serde(serialize_with = "serialize_container_id")]
    name: String,
    #[serde(rename = "PMemUsageMBsMaxMBs")]
    peak_mb: f64,
    #[serde(rename = "PMemUsageMBsNumUsage")]
    samples: u64,
    #[serde(rename = "pMemLimitMBs")]
    limit_mb: i32,
    #[serde(rename = "vCoreLimit")]
    vcores: i32,
    #[serde(rename = "StartTime")]
    start_ms: u64,
    /// It is 0 while the container runs.
    #[serde(rename = "FinishTime")]
    finish_ms: u64,
    #[serde(rename = "ExitCode")]
    exit_code: i32,
}

/// A bean's whole name has `name=` in it, which `--anonymize` would take for the start of a job's name.
fn serialize_container_id<S: Serializer>(name: &str, serializer: S) -> std::result::Result<S::Ok, S::Error> {
    serializer.serialize_str(name.find("container_").map_or("", |start| &name[start..]))
}

/// Returns the containers that have figures. By default a container has none until it ends, and loses them 10 s later.
pub fn container_metrics(source: &dyn Source, node: &Daemon) -> Result<Vec<ContainerMetrics>> {
    let reply: BeansReply = read(source, UsageRequest::ContainerMetrics(node.clone()))?;
    let now_ms = source.now().duration_since(UNIX_EPOCH).unwrap_or_default().as_millis() as u64;
    let with_figures = reply.beans.into_iter().filter(|bean| bean.samples > 0 && bean.limit_mb > 0);
    let convert = |bean: WireBean| {
        let end_ms = if bean.finish_ms > 0 { bean.finish_ms } else { now_ms };
        Some(ContainerMetrics {
            id: ContainerId::find_all(&bean.name).next()?,
            limit_mb: bean.limit_mb.into(),
            vcores: bean.vcores.into(),
            peak_mb: (bean.peak_mb.ceil() as i32).max(0).into(),
            samples: bean.samples,
            seconds: if bean.start_ms > 0 { end_ms.saturating_sub(bean.start_ms) as f64 / 1000.0 } else { 0.0 },
            exit_code: bean.exit_code,
        })
    };
    Ok(with_figures.filter_map(convert).collect())
}
