//! Finds the server that has a Spark application's figures.
//!
//! As with log servers, only a host that the user or the configuration names is contacted, because it may be sent a
//! Kerberos token. A tracking URL is chosen by the application, so it counts only if it leads to such a host.

use std::path::PathBuf;
use std::sync::OnceLock;

use yarn_client::history::Server;
use yarn_client::rest::history;
use yarn_client::usage::UsageRequest;
use yarn_client::{Daemon, Request, Source, web_proxy};
use yarn_config::properties::Properties;
use yarn_config::spark::parse_properties;
use yarn_error::{Error, Result};
use yarn_model::history::AppReport;
use yarn_model::{AppId, host_of};
use yarn_sizing::Framework;

const ADDRESS_SETTING: &str = "spark.yarn.historyServer.address";
const DEFAULT_PORT: u16 = 18080;
const MAX_OTHER_APPS: usize = 3;
/// The settings that name the cluster's master hosts start with these.
const MASTER_SETTINGS: [&str; 5] =
    ["yarn.resourcemanager.", "yarn.timeline-service.", "yarn.log.server.", "yarn.web-proxy.", "mapreduce.jobhistory."];

pub struct SparkServers<'a> {
    pub source: &'a dyn Source,
    /// The cluster's configuration.
    pub conf: &'a Properties,
    /// The value of `--history-server`.
    pub flag: Option<&'a str>,
    /// The History Server of the cluster's other applications, once it has been looked for.
    pub usual_address: &'a OnceLock<Option<String>>,
}

impl SparkServers<'_> {
    /// Returns the driver of a running application, behind the web proxy.
    pub fn driver(&self, app: AppId) -> Server {
        Server { daemon: web_proxy(self.conf), root: format!("/proxy/{app}") }
    }

    pub fn history_server(&self, app: AppId) -> Result<Server> {
        if let Some(url) = self.flag {
            return Ok(server_at(url));
        }
        if self.source.is_bundle() {
            // A bundle finds a server's replies without its address.
            return Ok(server_at(""));
        }
        let configured = self.configured_address();
        let tracked = self.tracked_address(app);
        let is_named = |url: &&String| {
            let (origin, _) = split_address(url);
            let host = host_of(&origin);
            self.is_master_host(host) || configured.as_deref().map(host_of) == Some(host)
        };
        if let Some(url) = tracked.as_ref().filter(is_named).or(configured.as_ref()) {
            return Ok(server_at(url));
        }
        if tracked.is_none()
            && let Some(url) = self.usual_address.get_or_init(|| self.address_of_other_applications())
        {
            return Ok(server_at(url));
        }
        Err(match tracked {
            Some(url) => {
                Error::new(format!("the tracking URL of {app} leads to {url}, a host that no configuration names"))
                    .help("if that is your Spark History Server, name it with --history-server")
            }
            None => Error::new(format!("no Spark History Server is known for {app}"))
                .tried([format!("its tracking URL, and {ADDRESS_SETTING} in spark-defaults.conf")])
                .help("pass --history-server URL, or give the application's event log"),
        })
    }

    /// Returns the History Server to which the web proxy redirects. The redirect is not followed.
    fn tracked_address(&self, app: AppId) -> Option<String> {
        let error = self.source.fetch(&Request::Usage(UsageRequest::TrackingUrl(web_proxy(self.conf), app))).err()?;
        let location = error.response?.location?;
        let (address, _) = location.split_once(&format!("/history/{app}"))?;
        Some(address.to_owned())
    }

    /// An application has no tracking URL if its driver was killed, or if the ResourceManager has forgotten it.
    fn address_of_other_applications(&self) -> Option<String> {
        let apps = history::app_reports(self.source, None, None).ok()?.value;
        let is_spark = |app: &&AppReport| Framework::from_application_type(&app.application_type) == Framework::Spark;
        let latest = apps.iter().rev().filter(is_spark).filter(|app| app.has_succeeded()).take(MAX_OTHER_APPS);
        latest
            .filter_map(|app| self.tracked_address(app.id))
            .find(|url| self.is_master_host(host_of(&split_address(url).0)))
    }

    fn is_master_host(&self, host: &str) -> bool {
        let names_host = |(name, _): &(&str, &str)| {
            let is_address = ["address", "hostname", "url"].iter().any(|word| name.contains(word));
            is_address && MASTER_SETTINGS.iter().any(|prefix| name.starts_with(prefix))
        };
        let origin = self.source.origin();
        let mut addresses = self.conf.iter().filter(names_host).map(|(_, address)| address).chain([origin.as_str()]);
        host != "0.0.0.0" && addresses.any(|address| host_of(address).eq_ignore_ascii_case(host))
    }

    /// Returns the address in this host's `spark-defaults.conf`.
    fn configured_address(&self) -> Option<String> {
        let from_variable = |name| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        let directory = from_variable("SPARK_CONF_DIR").or_else(|| Some(from_variable("SPARK_HOME")?.join("conf")));
        let directories =
            directory.map_or_else(|| vec!["/etc/spark3/conf".into(), "/etc/spark/conf".into()], |one| vec![one]);
        let bytes =
            directories.iter().find_map(|directory| std::fs::read(directory.join("spark-defaults.conf")).ok())?;
        let settings = parse_properties(&yarn_text_input::decode(&bytes));
        let (_, mut address) =
            settings.into_iter().rfind(|(name, value)| name == ADDRESS_SETTING && !value.is_empty())?;
        // Spark replaces ${hadoopconf-NAME} with that setting of Hadoop.
        for (name, value) in self.conf.iter() {
            address = address.replace(&format!("${{hadoopconf-{name}}}"), value);
        }
        Some(address)
    }
}

fn server_at(url: &str) -> Server {
    let (origin, root) = split_address(url);
    Server { daemon: Daemon::Other(origin), root }
}

/// Accepts a host, `host:port`, or the URL of any page of the History Server. Returns its origin and a gateway's path.
fn split_address(url: &str) -> (String, String) {
    let (scheme, rest) = url.split_once("://").unwrap_or(("", url));
    let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
    let address = match (scheme, authority.contains(':')) {
        ("", false) => format!("http://{authority}:{DEFAULT_PORT}"),
        ("", true) => format!("http://{authority}"),
        _ => format!("{scheme}://{authority}"),
    };
    let root =
        ["/history/", "/api/v1", "?", "#"].iter().fold(path, |path, page| path.split(page).next().unwrap_or(path));
    (address, root.trim_end_matches('/').to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_way_to_write_the_address() {
        for (url, address, root) in [
            ("shs", "http://shs:18080", ""),
            ("shs:18088/", "http://shs:18088", ""),
            ("https://shs:18480/history/application_1_0001/1/jobs/", "https://shs:18480", ""),
            ("https://knox:8443/gateway/prod/sparkhistory/?page=1", "https://knox:8443", "/gateway/prod/sparkhistory"),
        ] {
            assert_eq!(server_at(url), Server { daemon: Daemon::Other(address.into()), root: root.into() });
        }
    }
}
