//! A source that passes each request to another source and keeps the reply for the bundle.
//!
//! The commands are run through it, so that the bundle has exactly the replies that a live run needs.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::time::{Duration, SystemTime};

use yarn_client::bundle::{Item, Outcome, key};
use yarn_client::history::HistoryRequest;
use yarn_client::progress::{ProgressRequest, ProxiedReply};
use yarn_client::rest::progress::streaming_headings;
use yarn_client::rest::usage;
use yarn_client::{BundledLogs, ByteRange, Daemon, FilePart, LocalFile, Request, Source, lock};
use yarn_config::properties::Properties;
use yarn_error::{Error, Result};
use yarn_model::{AppId, Caller};

use super::document;
use super::staging::StagingFile;

pub struct Recorder<'a> {
    source: &'a dyn Source,
    /// The replies, by their key in the bundle.
    replies: Mutex<BTreeMap<String, RecordedReply>>,
    /// The files of the configuration directory, by name.
    files: Mutex<BTreeMap<String, RecordedFile>>,
}

struct RecordedReply {
    request: Request,
    /// The ResourceManager that was active at the time.
    origin: String,
    url: String,
    body: Result<Vec<u8>>,
}

struct RecordedFile {
    item: Item,
    /// None if the file could not be read.
    content: Option<Vec<u8>>,
}

impl<'a> Recorder<'a> {
    pub fn new(source: &'a dyn Source) -> Self {
        Self { source, replies: Mutex::default(), files: Mutex::default() }
    }

    /// Moves everything that was recorded into the staging file.
    pub fn store(&self, staging: &StagingFile) -> Result<()> {
        let replies = std::mem::take(&mut *lock(&self.replies));
        for (key, reply) in &replies {
            let item = Item::new(key, &reply.url);
            match &reply.body {
                Ok(body) => staging.add(item, body)?,
                Err(error) if is_optional(&reply.request, error, &replies) => {
                    staging.add_without_file(item.with_error(Outcome::Unavailable, error));
                }
                Err(error) => staging.add_without_file(item.failed(error)),
            }
        }
        let files = std::mem::take(&mut *lock(&self.files));
        for RecordedFile { item, content } in files.into_values() {
            match content {
                Some(content) => staging.add(item, &content)?,
                None => staging.add_without_file(item),
            }
        }
        self.store_site(staging)
    }

    fn store_site(&self, staging: &StagingFile) -> Result<()> {
        let site = self.source.site();
        let settings: BTreeMap<_, _> =
            site.iter().map(|(name, value)| (name, site.untrimmed(name).unwrap_or(value))).collect();
        if settings.is_empty() {
            return Ok(());
        }
        let json = serde_json::to_vec(&settings).unwrap_or_default();
        staging.add(Item::new(key::SITE, "core-site.xml and yarn-site.xml of the collecting host"), &json)
    }
}

/// Returns true if the bundle is still complete although this request failed with this error.
fn is_optional(request: &Request, error: &Error, replies: &BTreeMap<String, RecordedReply>) -> bool {
    match request {
        Request::Info
        | Request::Conf
        | Request::Metrics
        | Request::Scheduler
        | Request::Nodes
        | Request::UnfinishedApps
        | Request::AppsOfQueue(_)
        | Request::History(HistoryRequest::Apps { .. }) => false,
        Request::App(_) | Request::Attempts(_) => error.is_absent,
        // The web UI may be turned off. The logs are collected in any case, and their own failures count.
        Request::Progress(_) => true,
        // The attempt's web page has the same diagnostics.
        Request::History(HistoryRequest::Attempt(id)) => {
            let page = HistoryRequest::AttemptPage(*id).key().and_then(|key| replies.get(&key));
            page.is_some_and(|page| page.body.is_ok())
        }
        // A history server may be configured and not running.
        Request::History(
            HistoryRequest::TaskAttempts(..)
            | HistoryRequest::TimelineApp(..)
            | HistoryRequest::TimelineAttempts(..)
            | HistoryRequest::TimelineContainers(..),
        )
        | Request::Usage(_) => true,
        // The daemon answered, so it does not offer this to the caller.
        _ => error.response.is_some() || error.is_absent,
    }
}

/// Removes the filters from a request, so that its reply can answer every request with the same key.
fn without_filters(request: &Request) -> Request {
    match request {
        Request::AppsOfQueue(_) => Request::UnfinishedApps,
        Request::History(HistoryRequest::Apps { .. }) => {
            Request::History(HistoryRequest::Apps { ended_since_ms: None, user: None })
        }
        other => other.clone(),
    }
}

impl Source for Recorder<'_> {
    fn origin(&self) -> String {
        self.source.origin()
    }

    fn describe(&self, request: &Request) -> String {
        self.source.describe(&without_filters(request))
    }

    /// Sends each request only once, so that all commands see the same state.
    fn fetch(&self, request: &Request) -> Result<Vec<u8>> {
        let Some(key) = request.key() else { return self.source.fetch(request) };
        let origin = self.origin();
        // Activities must be requested twice: the first request starts the scheduler's recording.
        let is_activities = matches!(
            request,
            Request::AppActivities(_) | Request::AppActivitiesByQuery(_) | Request::NodeActivities(_)
        );
        if !is_activities
            && let Some(recorded) = lock(&self.replies).get(&key)
            && recorded.origin == origin
        {
            return recorded.body.clone();
        }
        let mut body = self.source.fetch(&without_filters(request));
        if let Request::Usage(usage_request) = request {
            body = body.and_then(|body| usage::without_unused_parts(self.source, usage_request, &body));
        }
        if let Request::Progress(ProgressRequest::Proxied(_, _, ProxiedReply::SparkStreamingPage)) = request {
            body = body.map(|page| streaming_headings(&page));
        }
        let mut replies = lock(&self.replies);
        let keep_earlier_reply = is_activities && body.is_err() && replies.contains_key(&key);
        if !keep_earlier_reply {
            let url = self.describe(request);
            replies.insert(key, RecordedReply { request: request.clone(), origin, url, body: body.clone() });
        }
        body
    }

    fn read_log(&self, daemon: &Daemon, file: &str, range: ByteRange) -> Result<FilePart> {
        self.source.read_log(daemon, file, range)
    }

    fn bundled_logs(&self, app: AppId) -> Option<BundledLogs> {
        self.source.bundled_logs(app)
    }

    fn is_bundle(&self) -> bool {
        self.source.is_bundle()
    }

    fn caller(&self) -> Caller {
        self.source.caller()
    }

    fn identity(&self) -> Option<String> {
        self.source.identity()
    }

    fn reset_timeout(&self) {
        self.source.reset_timeout();
    }

    fn now(&self) -> SystemTime {
        self.source.now()
    }

    fn pause(&self, duration: Duration) {
        self.source.pause(duration);
    }

    fn site(&self) -> Properties {
        self.source.site()
    }

    fn local_file(&self, name: &str) -> Result<LocalFile> {
        let file = self.source.local_file(name);
        let item = |path: &str| Item::new(key::local_file(name), path);
        let recorded = match &file {
            Ok(LocalFile::Absent) => return file,
            Ok(LocalFile::Xml { path, root }) => {
                let xml = document::write_xml(root, &mut |_, text| text.to_owned());
                RecordedFile { item: item(path), content: Some(xml) }
            }
            Ok(LocalFile::Text(text)) => RecordedFile { item: item(name), content: Some(text.clone().into_bytes()) },
            Ok(LocalFile::Unusable { path, reason }) => {
                RecordedFile { item: item(path).with_error(Outcome::Unavailable, &Error::new(reason)), content: None }
            }
            Err(error) => RecordedFile { item: item(name).failed(error), content: None },
        };
        lock(&self.files).insert(name.to_owned(), recorded);
        file
    }
}
