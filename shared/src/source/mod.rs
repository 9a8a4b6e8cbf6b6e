//! Where bytes come from. A live cluster and a recording answer the same typed requests.

mod address;
mod caller;
mod conf_dir;
mod http;
mod live;
mod properties;
mod recording;
mod xml;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use crate::error::Result;
use crate::model::{AppId, Caller};

pub use properties::Properties;
pub use xml::Element;

/// Everything that an answer may depend on, so that a replay ignores the reader's environment.
pub trait Source: Sync {
    /// For people: the address, or the recording's name.
    fn origin(&self) -> String;
    /// Where a request goes, for error messages.
    fn describe(&self, request: &Request) -> String;
    fn ask(&self, request: &Request) -> Result<Vec<u8>>;
    fn caller(&self) -> Caller;
    fn now(&self) -> SystemTime;
    /// Lets the cluster move on, for at most `wanted` and within the time limit.
    fn pause(&self, wanted: Duration);
    /// This host's `yarn-site.xml`, if it describes the same cluster.
    fn site(&self) -> Properties;
    /// A file of the configuration directory.
    fn local_file(&self, name: &str) -> Result<LocalFile>;
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Request {
    Info,
    Conf,
    Metrics,
    Scheduler,
    SchedulerOverview,
    Nodes,
    Labels,
    UnfinishedApps,
    App(AppId),
    Attempts(AppId),
    /// These three switch the scheduler's recording on. Releases know one of the two forms for an application.
    AppActivities(AppId),
    AppActivitiesByQuery(AppId),
    NodeActivities(String),
}

pub enum LocalFile {
    Absent,
    /// It is there, but closed to the caller or meant for another cluster.
    Unusable {
        path: String,
        reason: String,
    },
    Xml {
        path: String,
        root: Element,
    },
    Text(String),
}

/// The flags that choose and reach a source.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub demo: bool,
    pub rm: Option<String>,
    pub conf: Option<PathBuf>,
    pub user: Option<String>,
    pub timeout: Duration,
    pub cacert: Option<PathBuf>,
    pub insecure: bool,
}

/// Takes one line about each request.
pub type Tracer = Arc<dyn Fn(&str) + Send + Sync>;

pub fn open(options: &Options, tracer: Tracer) -> Result<Box<dyn Source>> {
    if options.demo {
        return Ok(Box::new(recording::Recording::demo(options.user.as_deref())?));
    }
    Ok(Box::new(live::Live::connect(options, tracer)?))
}

/// A variable that is set to nothing counts as unset, as in Hadoop's scripts.
fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.trim().is_empty())
}
