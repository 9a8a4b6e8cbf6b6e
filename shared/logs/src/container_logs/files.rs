//! Lists and reads a container's log files, wherever they are now.

use yarn_client::history::LogLocation;
use yarn_client::rest::logs::{self, LogError, LogFile};
use yarn_client::{BundledLog, BundledLogs};
use yarn_model::history::{AppReport, Container};
use yarn_model::{ContainerId, Gaps, LogAggregationStatus, MissingLog, Parsed};

use super::app_history::AppHistory;

/// The log files of one container.
pub struct Listing {
    pub files: Vec<LogFile>,
    /// The files that the container has or may have in addition.
    pub missing: Vec<MissingLog>,
    /// A value in the server's list could not be read.
    casts_doubt: bool,
    storage: Storage,
}

/// Where the listed files are read from.
pub enum Storage {
    Cluster(LogLocation),
    Bundle(Vec<BundledLog>),
}

/// The end of a file.
pub struct Tail {
    pub bytes: Vec<u8>,
    /// The size of the whole file.
    pub size: u64,
}

impl Listing {
    fn from_cluster(id: ContainerId, location: LogLocation, reply: Parsed<Vec<LogFile>>) -> Self {
        let mut gaps = Gaps::default();
        let files = gaps.unpack(reply);
        let missing = gaps.sentences.into_iter().map(|gap| MissingLog::of_container(id, gap)).collect();
        Self { files, missing, casts_doubt: gaps.casts_doubt, storage: Storage::Cluster(location) }
    }

    fn from_bundle(id: ContainerId, bundle: BundledLogs) -> Result<Self, MissingLog> {
        let logs: Vec<BundledLog> = bundle.files.into_iter().filter(|file| file.container == id).collect();
        let missing: Vec<MissingLog> = bundle.gaps.iter().filter(|gap| gap.container == Some(id)).cloned().collect();
        if logs.is_empty() {
            let of_application = bundle.gaps.iter().find(|gap| gap.container.is_none());
            return Err(match missing.first().or(of_application) {
                Some(reason) => reason.clone(),
                None => MissingLog::of_container(id, format!("The bundle has no logs of {id}.")),
            });
        }
        let files = logs.iter().map(|log| LogFile::new(log.name.clone(), log.size)).collect();
        Ok(Self { files, missing, casts_doubt: false, storage: Storage::Bundle(logs) })
    }

    pub fn empty() -> Self {
        Self { files: Vec::new(), missing: Vec::new(), casts_doubt: false, storage: Storage::Bundle(Vec::new()) }
    }

    pub fn storage(&self) -> &Storage {
        &self.storage
    }

    /// Returns the missing files as gaps, except the container's setup files, which are not logs.
    pub fn log_gaps(&self) -> Gaps {
        let mut gaps = Gaps::default();
        gaps.casts_doubt = self.casts_doubt;
        for missing in &self.missing {
            if !missing.file.as_deref().is_some_and(yarn_failure::is_setup_file) {
                gaps.add_missing_log(missing);
            }
        }
        gaps
    }
}

impl AppHistory<'_> {
    /// Lists a container's log files at the first location that has any.
    pub fn list_logs(&self, app: &AppReport, container: &Container) -> Result<Listing, MissingLog> {
        if let Some(bundle) = self.source.bundled_logs(app.id) {
            return Listing::from_bundle(container.id, bundle);
        }
        // The JobHistory server's REST routes check no ACL, so the ResourceManager's decision is applied here.
        if app.is_access_denied() {
            return Err(self.explain_missing_logs(app, container, &[LogError::Forbidden]));
        }
        let mut errors = Vec::new();
        let mut listing;
        if app.is_unknown_to_rm || app.log_aggregation == LogAggregationStatus::Succeeded {
            listing = self.list_on_servers(app, container, &mut errors);
            if listing.is_none() {
                listing = self.list_on_node(app, container, &mut errors);
            }
        } else {
            listing = self.list_on_node(app, container, &mut errors);
            if listing.is_none() && (errors.contains(&LogError::Aggregated) || self.is_aggregation_enabled()) {
                listing = self.list_on_servers(app, container, &mut errors);
            }
        }
        listing.ok_or_else(|| self.explain_missing_logs(app, container, &errors))
    }

    fn list_on_node(&self, app: &AppReport, container: &Container, errors: &mut Vec<LogError>) -> Option<Listing> {
        let node = self.node_manager_of(container)?;
        let mut locations = vec![
            LogLocation::Node(node.clone()),
            LogLocation::NodePage { node: node.clone(), owner: app.user.clone() },
        ];
        // The raw directory ignores ACLs, so it is used only if the ResourceManager lets the caller view the application.
        if app.is_viewable {
            locations.push(LogLocation::NodeDirectory(node));
        }
        for location in locations {
            match logs::list_files(self.source, &location, container.id) {
                Ok(files) => return Some(Listing::from_cluster(container.id, location, files)),
                // On a secure cluster only admins may list the directory, whatever the application's ACL is.
                Err(LogError::Forbidden) if matches!(location, LogLocation::NodeDirectory(_)) => {}
                // The other routes of this node would give the same result.
                Err(error @ (LogError::Unavailable(_) | LogError::Aggregated)) => {
                    errors.push(error);
                    break;
                }
                Err(error) => errors.push(error),
            }
        }
        None
    }

    fn list_on_servers(&self, app: &AppReport, container: &Container, errors: &mut Vec<LogError>) -> Option<Listing> {
        let mut locations: Vec<LogLocation> = self.rest_log_servers().into_iter().map(LogLocation::Server).collect();
        if let Some(node_id) = container.node_id.as_ref().or_else(|| Some(&self.node_of(container)?.id)) {
            for server in self.page_log_servers() {
                locations.push(LogLocation::ServerPage { server, node: node_id.to_string(), owner: app.user.clone() });
            }
        }
        for location in locations {
            match logs::list_files(self.source, &location, container.id) {
                Ok(files) => return Some(Listing::from_cluster(container.id, location, files)),
                Err(error) => errors.push(error),
            }
        }
        None
    }

    /// Reads the last `max_bytes` of one file in the listing.
    pub fn read_tail(
        &self,
        app: &AppReport,
        container: &Container,
        listing: &Listing,
        name: &str,
        max_bytes: u64,
    ) -> Result<Tail, MissingLog> {
        let bytes = match &listing.storage {
            Storage::Bundle(logs) => {
                let stored = logs.iter().find(|log| log.name == name).map_or(&[][..], |log| &log.bytes);
                stored[stored.len().saturating_sub(max_bytes as usize)..].to_vec()
            }
            Storage::Cluster(location) => self
                .fetch_tail(app, location, container.id, name, max_bytes)
                .map_err(|error| self.explain_missing_file(app, container, name, error))?,
        };
        let listed_size = listing.files.iter().find(|file| file.name == name).map_or(max_bytes, |file| file.size);
        Ok(Tail { size: listed_size.max(bytes.len() as u64), bytes })
    }

    fn fetch_tail(
        &self,
        app: &AppReport,
        location: &LogLocation,
        id: ContainerId,
        name: &str,
        max_bytes: u64,
    ) -> Result<Vec<u8>, LogError> {
        let result = logs::read_tail(self.source, location, id, name, max_bytes);
        match result.as_ref().err().and_then(|error| Self::fallback_location(app, location, error)) {
            Some(fallback) => logs::read_tail(self.source, &fallback, id, name, max_bytes).or(result),
            None => result,
        }
    }

    /// A NodeManager may list a file and then not serve it: if it treats the caller as anonymous, or if it runs
    /// with Kerberos but without Hadoop's native library. Its raw directory may still work.
    pub fn fallback_location(app: &AppReport, location: &LogLocation, error: &LogError) -> Option<LogLocation> {
        let (LogLocation::Node(node) | LogLocation::NodePage { node, .. }) = location else { return None };
        let may_work = app.is_viewable && matches!(error, LogError::Forbidden | LogError::NotFound);
        may_work.then(|| LogLocation::NodeDirectory(node.clone()))
    }
}
