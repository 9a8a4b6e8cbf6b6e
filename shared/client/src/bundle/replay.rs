//! Answers typed requests from the items of a bundle. Nothing here uses the network or this host's files.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime};

use regex_lite::Regex;
use serde::Deserialize;
use serde_json::value::RawValue;
use yarn_config::properties::Properties;
use yarn_config::xml::Element;
use yarn_error::{Error, Result};
use yarn_model::{AppId, Caller, CollectMap, ContainerId, MissingLog};

use super::files::Files;
use super::key;
use super::manifest::{Item, Manifest, Outcome};
use crate::daemon::DaemonRequest;
use crate::lock::lock;
use crate::request::Request;
use crate::route::{Daemon, index_page};
use crate::source::{BundledLog, BundledLogs, ByteRange, FilePart, LocalFile, Source};

pub struct Bundle {
    pub manifest: Manifest,
    files: Arc<dyn Files>,
    /// The index of each item in the manifest, by key.
    item_indexes: BTreeMap<String, usize>,
    collected_at: SystemTime,
    origin: String,
    user: String,
    /// The keys that were requested and are not in the bundle.
    missing_keys: Mutex<BTreeSet<String>>,
    log_cache: Mutex<BTreeMap<AppId, BundledLogs>>,
    /// How many thread dumps of each daemon were requested. Each request returns the next dump.
    dump_counts: Mutex<BTreeMap<Daemon, usize>>,
}

impl Bundle {
    pub fn new(manifest: Manifest, files: Arc<dyn Files>) -> Result<Self> {
        let collected_at = humantime::parse_rfc3339(&manifest.time)
            .map_err(|cause| Error::new(format!("the manifest's time cannot be read: {cause}")))?;
        Ok(Self {
            item_indexes: manifest
                .items
                .iter()
                .enumerate()
                .map(|(index, item)| (item.key.clone(), index))
                .collect_map(),
            origin: format!("{} as collected at {}", manifest.source, humantime::format_rfc3339_seconds(collected_at)),
            user: manifest.caller.user.clone(),
            missing_keys: Mutex::default(),
            log_cache: Mutex::default(),
            dump_counts: Mutex::default(),
            manifest,
            files,
            collected_at,
        })
    }

    /// Sets the name under which reports show this source.
    pub fn set_origin(&mut self, origin: &str) {
        self.origin = origin.to_owned();
    }

    /// Sets the user whom the answers are for. The default is the user who collected the bundle.
    pub fn set_user(&mut self, user: &str) {
        self.user = user.to_owned();
    }

    fn item(&self, key: &str) -> Option<&Item> {
        self.item_indexes.get(key).map(|&index| &self.manifest.items[index])
    }

    /// Returns an item, or an error that says how to collect it.
    fn required_item(&self, key: &str) -> Result<&Item> {
        self.item(key).ok_or_else(|| {
            lock(&self.missing_keys).insert(key.to_owned());
            let MissingItem { description, collect_arguments } = MissingItem::for_key(key);
            Error::new(format!("this '{}' bundle does not contain {description}", self.manifest.kind))
                .help(format!("collect one with `yarn-collect {collect_arguments}`"))
        })
    }

    /// Returns an item's file, or the error that prevented its collection.
    fn content(&self, item: &Item) -> Result<Vec<u8>> {
        let file = item.file.as_ref().ok_or_else(|| item.to_error())?;
        self.files.read(&file.path, 0..file.bytes)
    }

    fn read_container_logs(&self, app: AppId) -> BundledLogs {
        let mut logs = BundledLogs::default();
        if !self.manifest.applications.contains(&app.to_string()) {
            let message = format!("The bundle has no logs of {app}. `yarn-collect app {app}` collects them.");
            logs.gaps.push(MissingLog::of_application(message));
            return logs;
        }
        let gap_prefix = key::log_gap_prefix(app);
        let mut log_items = Vec::new();
        for item in &self.manifest.items {
            if item.key.starts_with(&gap_prefix) {
                logs.gaps.push(read_log_gap(item));
            } else if let Some(log_key) = key::parse_container_log(&item.key)
                && log_key.container.attempt.app == app
            {
                log_items.push((item, log_key));
            }
        }
        let paths: Vec<_> = log_items.iter().filter_map(|(item, _)| Some(item.file.as_ref()?.path.as_str())).collect();
        if let Err(error) = self.files.preload(&paths) {
            logs.gaps.push(MissingLog::of_application(error.message));
        }
        for (item, log_key) in log_items {
            match self.content(item) {
                Ok(bytes) => logs.files.push(BundledLog {
                    host: log_key.host.to_owned(),
                    container: log_key.container,
                    name: log_key.name.to_owned(),
                    size: item.dropped_bytes.unwrap_or(0).saturating_add(bytes.len() as u64),
                    bytes: bytes.into(),
                }),
                Err(error) => logs.gaps.push(MissingLog {
                    is_forbidden: item.outcome == Outcome::Forbidden,
                    ..MissingLog::of_file(log_key.container, log_key.name, error.message)
                }),
            }
        }
        logs
    }

    /// Answers a request for one application from the list of all applications, which has the same fields.
    ///
    /// Returns None if the bundle has no such list, or if the list cannot prove that the application is absent.
    fn app_from_list(&self, id: AppId) -> Option<Result<Vec<u8>>> {
        #[derive(Deserialize)]
        struct Reply<'a> {
            #[serde(borrow)]
            apps: Option<Apps<'a>>,
        }
        #[derive(Deserialize)]
        struct Apps<'a> {
            #[serde(borrow, default)]
            app: Vec<&'a RawValue>,
        }
        #[derive(Deserialize)]
        struct App {
            id: String,
        }
        let body = self.content(self.item("apps")?).ok()?;
        let reply: Reply = serde_json::from_slice(&body).ok()?;
        let id = id.to_string();
        let mut has_unreadable_id = false;
        for json in reply.apps.map(|apps| apps.app).unwrap_or_default() {
            match serde_json::from_str::<App>(json.get()) {
                Ok(app) if app.id == id => return Some(Ok(format!("{{\"app\":{json}}}").into_bytes())),
                Ok(_) => {}
                Err(_) => has_unreadable_id = true,
            }
        }
        if has_unreadable_id {
            return None;
        }
        Some(Err(Error::absent(format!("{id} is not among the applications of {}", self.origin))))
    }

    /// Returns a directory page that lists the daemon's one log file.
    fn log_index(&self, daemon: &Daemon) -> Result<Vec<u8>> {
        let item = self.required_item(&key::daemon_log(daemon))?;
        if item.file.is_none() {
            return Err(item.to_error());
        }
        Ok(index_page(&[key::daemon_log_file(daemon)]))
    }

    fn time_zone(&self, daemon: &Daemon) -> Result<Vec<u8>> {
        let zone = self.item(&key::daemon_log(daemon)).and_then(|item| item.zone.clone());
        zone.map(String::into_bytes).ok_or_else(|| Error::absent("the log's time zone is not known"))
    }

    fn next_thread_dump(&self, daemon: &Daemon) -> Result<Vec<u8>> {
        let number = *lock(&self.dump_counts).entry(daemon.clone()).and_modify(|count| *count += 1).or_insert(1);
        self.content(self.required_item(&key::daemon_threads(daemon, number))?)
    }

    /// Returns the first of these replies that the bundle has. An answer without them is only less certain.
    fn evidence(&self, keys: &[&str]) -> Result<Vec<u8>> {
        let item = keys.iter().find_map(|key| self.item(key).filter(|item| item.file.is_some()));
        self.content(item.ok_or_else(|| Error::absent("the bundle does not contain that reply"))?)
    }

    fn stored_reply(&self, request: &Request) -> Result<Vec<u8>> {
        let Some(key) = request.key() else {
            return Err(Error::new("a bundle cannot answer this request").help("run the command against the cluster"));
        };
        if let Request::App(id) = request
            && self.item(&key).is_none()
            && let Some(reply) = self.app_from_list(*id)
        {
            return reply;
        }
        self.content(self.required_item(&key)?)
    }
}

/// Reads a `log-gap` item. The bundle format records its container only in the message.
fn read_log_gap(item: &Item) -> MissingLog {
    let message = item.to_error().message;
    let container = ContainerId::find_all(&message).next();
    MissingLog { container, file: None, is_forbidden: item.outcome == Outcome::Forbidden, message }
}

/// An item that a bundle does not contain, described for the user.
struct MissingItem {
    description: String,
    /// The arguments with which `yarn-collect` collects the item.
    collect_arguments: String,
}

impl MissingItem {
    fn new(description: impl Into<String>, collect_arguments: impl Into<String>) -> Self {
        Self { description: description.into(), collect_arguments: collect_arguments.into() }
    }

    fn for_key(key: &str) -> Self {
        let kind = key.split('/').next().unwrap_or(key);
        match (kind, AppId::find_all(key).next()) {
            ("app", Some(app)) => Self::new(app.to_string(), format!("app {app}")),
            ("progress", Some(app)) => Self::new(format!("the progress of {app}"), format!("app {app}")),
            ("apps", _) => Self::new("the finished applications", "app ID"),
            ("app-activities" | "node-activities", _) => Self::new("the scheduler's activities", "app ID --activities"),
            ("container-metrics", _) => Self::new("the NodeManagers' container metrics", "app ID"),
            (_, Some(app)) if kind.starts_with("spark-") || kind.starts_with("mapreduce-") => {
                Self::new(format!("the memory use of {app}"), format!("app {app}"))
            }
            (_, Some(app)) => Self::new(format!("the attempts of {app}"), format!("app {app}")),
            ("daemon-log", _) if key.ends_with("/resourcemanager") => {
                Self::new("the ResourceManager's log", "scheduler")
            }
            ("daemon-log", _) => Self::new("that NodeManager's log", "app ID"),
            ("threads", _) => Self::new("that daemon's thread dumps", "scheduler"),
            (key::SITE, _) => Self::new("a readable copy of the collecting host's settings", "cluster"),
            (key::DEBUG_LOG, _) => Self::new("the scheduler's DEBUG log", "scheduler --debug-log 2m"),
            _ => Self::new(format!("the reply '{key}'"), "scheduler"),
        }
    }
}

impl Source for Bundle {
    fn origin(&self) -> String {
        self.origin.clone()
    }

    fn is_bundle(&self) -> bool {
        true
    }

    fn describe(&self, request: &Request) -> String {
        match request.key().and_then(|key| self.item(&key)) {
            Some(item) => item.source.clone(),
            None => self.origin(),
        }
    }

    fn fetch(&self, request: &Request) -> Result<Vec<u8>> {
        match request {
            Request::LogIndex(daemon) => self.log_index(daemon),
            Request::Daemon(DaemonRequest::TimeZone(daemon)) => self.time_zone(daemon),
            Request::Daemon(DaemonRequest::Stacks(daemon)) => self.next_thread_dump(daemon),
            // The list of all applications has those of any user.
            Request::AppsOfUser(_) => self.evidence(&["apps", "user-apps"]),
            Request::Daemon(DaemonRequest::SchedulerConf) => self.evidence(&["scheduler-conf"]),
            _ => self.stored_reply(request),
        }
    }

    fn read_log(&self, daemon: &Daemon, file: &str, range: ByteRange) -> Result<FilePart> {
        let key = if file == key::daemon_log_file(daemon) { key::daemon_log(daemon) } else { key::DEBUG_LOG.into() };
        let item = self.required_item(&key)?;
        let stored = item.file.as_ref().ok_or_else(|| item.to_error())?;
        let size = stored.bytes;
        let range = match range {
            ByteRange::Last(length) => size.saturating_sub(length)..size,
            ByteRange::From { start, length } => start.min(size)..start.saturating_add(length).min(size),
        };
        Ok(FilePart { start: range.start, bytes: self.files.read(&stored.path, range)?, size })
    }

    fn bundled_logs(&self, app: AppId) -> Option<BundledLogs> {
        let mut cache = lock(&self.log_cache);
        Some(cache.entry(app).or_insert_with(|| self.read_container_logs(app)).clone())
    }

    fn missing_items(&self) -> Vec<String> {
        let mut sentences = BTreeSet::new();
        for key in lock(&self.missing_keys).iter() {
            let MissingItem { description, collect_arguments } = MissingItem::for_key(key);
            sentences.insert(format!(
                "the bundle does not contain {description}; `yarn-collect {collect_arguments}` collects that"
            ));
        }
        sentences.into_iter().collect()
    }

    fn is_anonymized(&self) -> bool {
        self.manifest.anonymized
    }

    fn caller(&self) -> Caller {
        let collector = &self.manifest.caller;
        // The bundle knows the groups of only the user who collected it.
        let groups = if self.user == collector.user { collector.groups.clone() } else { None };
        let groups_from_cluster = collector.groups_from_cluster && groups.is_some();
        Caller { user: self.user.clone(), groups, groups_from_cluster }
    }

    fn now(&self) -> SystemTime {
        self.collected_at
    }

    fn pause(&self, _: Duration) {}

    fn site(&self) -> Properties {
        let Some(item) = self.item(key::SITE) else { return Properties::default() };
        let json = self.content(item).unwrap_or_default();
        match serde_json::from_slice::<BTreeMap<String, String>>(&json) {
            Ok(settings) => settings.into_iter().collect(),
            Err(_) => {
                lock(&self.missing_keys).insert(key::SITE.to_owned());
                Properties::default()
            }
        }
    }

    fn local_file(&self, name: &str) -> Result<LocalFile> {
        let Some(item) = self.item(&key::local_file(name)) else { return Ok(LocalFile::Absent) };
        let path = item.source.clone();
        if item.outcome == Outcome::Unavailable {
            return Ok(LocalFile::Unusable { path, reason: item.to_error().message });
        }
        let content = self.content(item)?;
        if name.ends_with(".json") {
            return Ok(LocalFile::Text(String::from_utf8_lossy(&content).into_owned()));
        }
        // Older bundles have a list of one space, which means "none", in this form. An empty value is `<value/>`.
        let pattern = r"(\.(?:acl_\w+|accessible-node-labels)</name><value>)</value>";
        let stripped_list = Regex::new(pattern).expect("the pattern is valid");
        let text = String::from_utf8_lossy(&content);
        let text = stripped_list.replace_all(&text, "$1 </value>");
        Ok(LocalFile::Xml { root: Element::parse(text.as_bytes(), &path)?, path })
    }
}
