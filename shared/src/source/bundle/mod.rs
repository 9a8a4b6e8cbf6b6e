//! A look at a cluster that was taken earlier. `tests/cluster/lab.py demo` makes the built-in one.

use std::collections::BTreeMap;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde::Deserialize;

use super::{Daemon, Element, LocalFile, Options, Part, Properties, Request, Source, Span};
use crate::error::{Error, Result};
use crate::model::Caller;

const DEMO: &[u8] = include_bytes!("demo.json.gz");

#[derive(Deserialize)]
pub struct Recording {
    taken_ms: u64,
    user: String,
    groups: BTreeMap<String, Vec<String>>,
    replies: BTreeMap<String, String>,
    files: BTreeMap<String, String>,
}

impl Recording {
    pub fn demo(user: Option<&str>) -> Result<Self> {
        let damaged = |cause| {
            Error::new(format!("the built-in demo is damaged: {cause}"))
                .help("build the program again from a clean checkout")
        };
        let text =
            std::io::read_to_string(flate2::read::GzDecoder::new(DEMO)).map_err(|cause| damaged(cause.to_string()))?;
        let recording: Self = serde_json::from_str(&text).map_err(|cause| damaged(cause.to_string()))?;
        Ok(Self { user: user.map_or(recording.user, str::to_owned), ..recording })
    }
}

impl Source for Recording {
    fn origin(&self) -> String {
        "the demo cluster".into()
    }

    fn describe(&self, request: &Request) -> String {
        format!("the recorded reply '{}'", key(request))
    }

    fn ask(&self, request: &Request) -> Result<Vec<u8>> {
        let reply = self
            .replies
            .get(&key(request))
            .ok_or_else(|| Error::absent(format!("{} is missing", self.describe(request))))?;
        Ok(reply.clone().into_bytes())
    }

    fn read_log(&self, _: &Daemon, file: &str, _: Span) -> Result<Part> {
        Err(Error::absent(format!("the recording has no log {file}")))
    }

    fn caller(&self) -> Caller {
        Caller { user: self.user.clone(), groups: self.groups.get(&self.user).cloned(), groups_from_cluster: true }
    }

    fn now(&self) -> SystemTime {
        UNIX_EPOCH + Duration::from_millis(self.taken_ms)
    }

    fn pause(&self, _: Duration) {}

    fn site(&self) -> Properties {
        Properties::default()
    }

    fn local_file(&self, name: &str) -> Result<LocalFile> {
        let Some(text) = self.files.get(name) else { return Ok(LocalFile::Absent) };
        Ok(LocalFile::Xml { path: name.to_owned(), root: Element::parse(text.as_bytes(), name)? })
    }
}

fn key(request: &Request) -> String {
    request.key().unwrap_or_default()
}

pub fn open(options: &Options) -> Result<Box<dyn Source>> {
    Ok(Box::new(Recording::demo(options.user.as_deref())?))
}
