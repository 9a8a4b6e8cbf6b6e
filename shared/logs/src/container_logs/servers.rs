//! Finds the history and log servers. Only servers that the user or the cluster's configuration names are used.

use yarn_client::Daemon;
use yarn_client::history::Server;
use yarn_config::properties::Properties;
use yarn_model::host_of;

use super::app_history::AppHistory;

const JOB_HISTORY_ROOT: &str = "/ws/v1/history";
const JOB_HISTORY_PAGES_ROOT: &str = "/jobhistory/logs";
const TIMELINE_ROOT: &str = "/ws/v1/applicationhistory";
const TIMELINE_READER_ROOT: &str = "/ws/v2/applicationlog";
/// The host in Hadoop's default addresses.
const WILDCARD: &str = "0.0.0.0";

impl AppHistory<'_> {
    pub(super) fn is_aggregation_enabled(&self) -> bool {
        self.log_server.is_some() || self.conf().flag("yarn.log-aggregation-enable") == Some(true)
    }

    /// Returns the servers that may serve aggregated logs over REST, in the order in which they are asked.
    pub(super) fn rest_log_servers(&self) -> Vec<Server> {
        let configured = self.conf().get("yarn.log.server.web-service.url");
        let candidates = [
            self.server_from_flag(JOB_HISTORY_ROOT),
            self.server_from_flag(TIMELINE_ROOT),
            configured.and_then(|url| self.server_at(url, JOB_HISTORY_ROOT)),
            self.timeline_server(),
            self.timeline_reader(),
            self.job_history_server(),
        ];
        let mut servers = Vec::new();
        for server in candidates.into_iter().flatten() {
            if !servers.contains(&server) {
                servers.push(server);
            }
        }
        servers
    }

    /// Returns the servers that may serve aggregated logs as web pages.
    pub(super) fn page_log_servers(&self) -> Vec<Server> {
        let configured = self.conf().get("yarn.log.server.url");
        let candidates = [
            self.server_from_flag(JOB_HISTORY_PAGES_ROOT),
            configured.and_then(|url| self.server_at(url, JOB_HISTORY_PAGES_ROOT)),
        ];
        candidates.into_iter().flatten().collect()
    }

    /// Returns the timeline server of version 1 or 1.5, which has the same routes as the ResourceManager.
    pub(super) fn timeline_server(&self) -> Option<Server> {
        self.timeline_daemon("1", &["yarn.timeline-service"], TIMELINE_ROOT)
    }

    /// Returns the timeline reader of version 2, which serves logs.
    fn timeline_reader(&self) -> Option<Server> {
        self.timeline_daemon("2", &["yarn.timeline-service.reader", "yarn.timeline-service"], TIMELINE_READER_ROOT)
    }

    /// Uses the web address of the first of `prefixes` that has one, and otherwise Hadoop's default port.
    fn timeline_daemon(&self, major_version: &str, prefixes: &[&str], root: &str) -> Option<Server> {
        let conf = self.conf();
        if !has_timeline_version(conf, major_version) {
            return None;
        }
        let host = conf.get("yarn.timeline-service.hostname").unwrap_or(WILDCARD);
        let scheme = Scheme::from_policy(conf, "yarn.http.policy");
        let address = match prefixes.iter().find_map(|prefix| scheme.web_address(conf, prefix)) {
            Some(address) => address.replace("${yarn.timeline-service.hostname}", host),
            None if scheme == Scheme::Https => format!("{host}:8190"),
            None => format!("{host}:8188"),
        };
        self.server_at(&scheme.url(&address), root)
    }

    pub fn job_history_server(&self) -> Option<Server> {
        if let Some(pages) = self.job_history_pages() {
            return Some(Server { root: pages.root.replace(JOB_HISTORY_PAGES_ROOT, JOB_HISTORY_ROOT), ..pages });
        }
        self.server_at(&job_history_url(self.conf())?, JOB_HISTORY_ROOT)
    }

    fn job_history_pages(&self) -> Option<Server> {
        self.page_log_servers().into_iter().find(|server| server.root.ends_with(JOB_HISTORY_PAGES_ROOT))
    }

    /// Returns whether this is only Hadoop's default JobHistory address, on a cluster that has another log server.
    pub(super) fn is_unconfigured_job_history(&self, server: &Server) -> bool {
        let has_default_address = job_history_url(self.conf()).is_some_and(|url| host_of(&url) == WILDCARD);
        has_default_address
            && self.job_history_pages().is_none()
            && self.job_history_server().as_ref() == Some(server)
            && self.rest_log_servers().len() > 1
    }

    /// Returns the server of `--log-server`. Any path in that URL is replaced with `root`.
    fn server_from_flag(&self, root: &str) -> Option<Server> {
        let server = self.server_at(self.log_server?, root)?;
        Some(Server { root: root.to_owned(), ..server })
    }

    /// Returns the server at a URL, or None if its host is not known. `default_root` is used if the URL has no path.
    fn server_at(&self, url: &str, default_root: &str) -> Option<Server> {
        let (origin, path) = split_path(url);
        // A daemon with Hadoop's default address runs on the ResourceManager's host, if it runs at all.
        let origin = if host_of(origin) == WILDCARD {
            match resource_manager_host(&self.source.origin(), self.conf()) {
                Some(host) => origin.replacen(WILDCARD, &host, 1),
                // A bundle finds a server's replies without its host.
                None if self.source.is_bundle() => origin.to_owned(),
                None => return None,
            }
        } else {
            origin.to_owned()
        };
        let root = if path.is_empty() { default_root } else { path };
        Some(Server { daemon: Daemon::Other(origin), root: root.to_owned() })
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Scheme {
    Http,
    Https,
}

impl Scheme {
    fn from_policy(conf: &Properties, policy_setting: &str) -> Self {
        match conf.get(policy_setting) {
            Some(policy) if policy.eq_ignore_ascii_case("HTTPS_ONLY") => Self::Https,
            _ => Self::Http,
        }
    }

    /// Returns the `host:port` of the daemon whose settings start with `prefix`.
    fn web_address<'a>(self, conf: &'a Properties, prefix: &str) -> Option<&'a str> {
        match self {
            Self::Http => conf.get(&format!("{prefix}.webapp.address")),
            Self::Https => conf.get(&format!("{prefix}.webapp.https.address")),
        }
    }

    fn url(self, address: &str) -> String {
        match self {
            Self::Http => format!("http://{address}"),
            Self::Https => format!("https://{address}"),
        }
    }
}

fn job_history_url(conf: &Properties) -> Option<String> {
    let scheme = Scheme::from_policy(conf, "mapreduce.jobhistory.http.policy");
    Some(scheme.url(scheme.web_address(conf, "mapreduce.jobhistory")?))
}

/// `versions` overrides `version`. Each value is a Java float such as `1.5f`, of which only the integer part matters.
fn has_timeline_version(conf: &Properties, major_version: &str) -> bool {
    let versions = conf.get("yarn.timeline-service.versions").or(conf.get("yarn.timeline-service.version"));
    let is_match = |version: &str| version.trim().split(['.', 'f', 'F']).next() == Some(major_version);
    conf.flag("yarn.timeline-service.enabled") == Some(true) && versions.unwrap_or("1").split(',').any(is_match)
}

/// Splits a URL into its origin and its path. The path has no slash at the end.
fn split_path(url: &str) -> (&str, &str) {
    let host_start = url.find("://").map_or(0, |scheme_end| scheme_end + "://".len());
    let path_start = url[host_start..].find('/').map_or(url.len(), |slash| host_start + slash);
    (&url[..path_start], url[path_start..].trim_end_matches('/'))
}

/// Returns the host that the ResourceManager runs on. `rm_url` is the address at which it was reached.
fn resource_manager_host(rm_url: &str, conf: &Properties) -> Option<String> {
    let may_be_gateway = yarn_client::may_hide_scheme(rm_url);
    if may_be_gateway {
        if let Some(host) = configured_resource_manager_host(conf) {
            return Some(host.to_owned());
        }
        // Only a gateway has a path. Without one, this may be the ResourceManager on an unusual port.
        let (_, path) = split_path(rm_url);
        if !path.is_empty() {
            return None;
        }
    }
    Some(host_of(rm_url).to_owned())
}

fn configured_resource_manager_host(conf: &Properties) -> Option<&str> {
    // With HA, a ResourceManager puts its own ID into its configuration.
    let ha_suffix = conf.get("yarn.resourcemanager.ha.id").map(|id| format!(".{id}"));
    for suffix in [ha_suffix.as_deref().unwrap_or_default(), ""] {
        for name in ["hostname", "address", "webapp.address", "webapp.https.address"] {
            let Some(address) = conf.get(&format!("yarn.resourcemanager.{name}{suffix}")) else { continue };
            let host = host_of(address);
            if host != WILDCARD && !host.contains("${") {
                return Some(host);
            }
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn behind_a_gateway_the_resource_managers_host_comes_from_its_configuration() {
        let gateway = "https://knox:8443/gateway/prod/yarn";
        for (rm_url, settings, expected) in [
            ("http://10.1.2.3:8088", "hostname=rm", Some("10.1.2.3")),
            (gateway, "hostname=rm", Some("rm")),
            ("https://proxy:443", "hostname=rm", Some("rm")),
            (gateway, "hostname=0.0.0.0 address=rm:8032", Some("rm")),
            (gateway, "hostname=0.0.0.0 ha.id=b hostname.a=one hostname.b=two", Some("two")),
            (gateway, "hostname=0.0.0.0 address=${yarn.resourcemanager.hostname}:8032", None),
            ("https://rm:9443", "hostname=0.0.0.0", Some("rm")),
        ] {
            let pairs = settings.split(' ').filter_map(|setting| setting.split_once('='));
            let conf = pairs.map(|(name, value)| (format!("yarn.resourcemanager.{name}"), value.to_owned())).collect();
            assert_eq!(resource_manager_host(rm_url, &conf).as_deref(), expected, "{rm_url} with {settings}");
        }
    }
}
