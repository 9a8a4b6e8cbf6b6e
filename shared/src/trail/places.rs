//! The history and log servers. Only those that the cluster's configuration or the user names are ever asked.

use super::Trail;
use crate::model::history::host_of;
use crate::source::Daemon;
use crate::source::history::Server;

const HISTORY: &str = "/ws/v1/history";
const TIMELINE: &str = "/ws/v1/applicationhistory";
const TIMELINE_LOGS: &str = "/ws/v2/applicationlog";
const HISTORY_PAGES: &str = "/jobhistory/logs";

impl Trail<'_> {
    /// `usual_root` serves where the address has no path.
    fn server(&self, address: &str, usual_root: &str) -> Server {
        let path = address.find("://").map_or(0, |scheme| scheme + 3);
        let (origin, root) = address.split_at(address[path..].find('/').map_or(address.len(), |slash| path + slash));
        // A daemon that listens everywhere and is named nowhere runs beside the ResourceManager, if at all.
        let origin = origin.replacen("0.0.0.0", host_of(&self.source.origin()), 1);
        let root = Some(root.trim_end_matches('/')).filter(|root| !root.is_empty()).unwrap_or(usual_root);
        Server { daemon: Daemon::Other(origin), root: root.to_owned() }
    }

    fn web_server(&self, prefix: &str, policy: &str, root: &str) -> Option<Server> {
        let https = self.conf().get(policy) == Some("HTTPS_ONLY");
        let address = self.conf().get(&format!("{prefix}.webapp.{}address", if https { "https." } else { "" }))?;
        Some(self.server(&format!("{}://{address}", if https { "https" } else { "http" }), root))
    }

    fn timeline_version(&self) -> Option<char> {
        let version = self.conf().get("yarn.timeline-service.version").and_then(|version| version.chars().next());
        (self.conf().flag("yarn.timeline-service.enabled") == Some(true)).then_some(version.unwrap_or('1'))
    }

    /// Version 1, whose routes mirror the ResourceManager's.
    pub(super) fn timeline(&self) -> Option<Server> {
        self.timeline_version().filter(|version| *version == '1')?;
        self.web_server("yarn.timeline-service", "yarn.http.policy", TIMELINE)
    }

    pub(super) fn job_history(&self) -> Option<Server> {
        let by_pages = self.page_servers().into_iter().find(|server| server.root.ends_with(HISTORY_PAGES));
        let by_pages = by_pages.map(|server| Server { root: server.root.replace(HISTORY_PAGES, HISTORY), ..server });
        by_pages.or_else(|| self.web_server("mapreduce.jobhistory", "mapreduce.jobhistory.http.policy", HISTORY))
    }

    pub(super) fn aggregates(&self) -> bool {
        self.log_server.is_some() || self.conf().flag("yarn.log-aggregation-enable") == Some(true)
    }

    /// Those that serve aggregated logs over REST.
    pub(super) fn log_servers(&self) -> Vec<Server> {
        let typed = self.log_server.into_iter().flat_map(|address| {
            [HISTORY, TIMELINE].map(|root| Server { root: root.into(), ..self.server(address, root) })
        });
        let named = self.conf().get("yarn.log.server.web-service.url").map(|url| self.server(url, HISTORY));
        let reader = self.timeline_version().filter(|version| *version == '2');
        let reader =
            reader.and_then(|_| self.web_server("yarn.timeline-service.reader", "yarn.http.policy", TIMELINE_LOGS));
        let mut servers: Vec<Server> = Vec::new();
        for server in typed.chain(named).chain(self.timeline()).chain(reader).chain(self.job_history()) {
            servers.extend((!servers.contains(&server)).then_some(server));
        }
        servers
    }

    /// Those that serve them as pages.
    pub(super) fn page_servers(&self) -> Vec<Server> {
        let typed =
            self.log_server.map(|address| Server { root: HISTORY_PAGES.into(), ..self.server(address, HISTORY_PAGES) });
        typed
            .into_iter()
            .chain(self.conf().get("yarn.log.server.url").map(|url| self.server(url, HISTORY_PAGES)))
            .collect()
    }
}
