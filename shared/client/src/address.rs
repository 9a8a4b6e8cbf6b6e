//! A daemon's web address, parsed from what a user types or from `yarn-site.xml`.

use std::fmt;

use ureq::http::Uri;
use yarn_config::properties::Properties;
use yarn_error::{Error, Result};

const RM_HTTP_PORT: u16 = 8088;
const RM_HTTPS_PORT: u16 = 8090;
/// The default web ports of a NodeManager, the JobHistory server and the timeline server.
const DAEMON_HTTP_PORTS: [u16; 3] = [8042, 19888, 8188];
const DAEMON_HTTPS_PORTS: [u16; 3] = [8044, 19890, 8190];
const CONTAINS_CREDENTIALS: &str = "it contains credentials, which do not belong on a command line";
/// The first path segments of the ResourceManager's own pages. Anything before one of them is a gateway's prefix.
const RM_PAGES: [&str; 10] =
    ["ws", "cluster", "proxy", "ui2", "conf", "logs", "jmx", "stacks", "static", "scheduler-ui"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Address {
    pub https: bool,
    pub host: String,
    pub port: u16,
    /// The path under which a gateway serves the daemon, or an empty string.
    pub prefix: String,
    /// True for Knox's REST service, which serves `/ws/v1/cluster` as `resourcemanager/v1/cluster`.
    pub omits_ws: bool,
}

impl fmt::Display for Address {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}{}", self.origin(), self.prefix)
    }
}

impl Address {
    /// Parses a comma-separated list. `given_in` is the flag or variable that an error names.
    pub fn parse_list(text: &str, given_in: &str) -> Result<Vec<Self>> {
        let help = "give a host, host:port, or the URL of the ResourceManager's web UI";
        let items = split_list(text);
        if items.is_empty() {
            return Err(Error::new(format!("{given_in} is empty")).help(help));
        }
        let invalid = |reason: String| {
            // The reason could quote part of a password that contains a comma, a slash or a hash.
            let reason = if text.contains('@') { CONTAINS_CREDENTIALS } else { &reason };
            Error::new(format!("{given_in} is not an address: {reason}")).help(help)
        };
        items.into_iter().map(|item| Self::parse(item).map_err(invalid)).collect()
    }

    /// Returns the addresses in a list that start with `http://`. For the others, plain HTTP is only a default.
    pub fn written_with_http(text: &str) -> Vec<Self> {
        split_list(text)
            .into_iter()
            .filter(|item| item.to_ascii_lowercase().starts_with("http://"))
            .filter_map(|item| Self::parse(item).ok())
            .collect()
    }

    /// Parses a host, `host:port` or a URL. The error is the reason why the text is not an address.
    pub fn parse(text: &str) -> std::result::Result<Self, String> {
        let (scheme, rest) = match text.split_once("://") {
            Some((scheme, rest)) => (Some(scheme.to_ascii_lowercase()), rest),
            None => (None, text),
        };
        let rest = rest.split(['?', '#']).next().unwrap_or_default();
        let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
        if authority.contains('@') {
            return Err(CONTAINS_CREDENTIALS.into());
        }
        let HostAndPort { host, port } =
            split_port(authority).ok_or_else(|| format!("'{authority}' has no valid port"))?;
        if host.is_empty() || host.contains(['$', ',']) || format!("http://{host}/").parse::<Uri>().is_err() {
            return Err(format!("'{host}' is not a host name"));
        }
        let (https, default_port) = match scheme.as_deref() {
            None => (port == Some(RM_HTTPS_PORT), RM_HTTP_PORT),
            Some("http") => (false, 80),
            Some("https") => (true, 443),
            Some(other) => return Err(format!("{other}:// is not a web address")),
        };
        let prefix = gateway_prefix(path);
        let host = if is_wildcard(host) { "localhost" } else { host };
        Ok(Self {
            https,
            host: host.to_owned(),
            port: port.unwrap_or(default_port),
            omits_ws: prefix.ends_with("/resourcemanager"),
            prefix,
        })
    }

    /// Returns the address of every ResourceManager in `yarn-site.xml`. `file` is the path that an error names.
    pub fn configured(site: &Properties, file: &str) -> Result<Vec<Self>> {
        let suffixes: Vec<_> = site.list("yarn.resourcemanager.ha.rm-ids").map(|id| format!(".{id}")).collect();
        let is_ha = site.flag("yarn.resourcemanager.ha.enabled") == Some(true) && !suffixes.is_empty();
        if !is_ha {
            return Ok(vec![Self::configured_one(site, "", file)?]);
        }
        suffixes.iter().map(|suffix| Self::configured_one(site, suffix, file)).collect()
    }

    /// Returns the address of the ResourceManager whose settings end in `suffix`.
    fn configured_one(site: &Properties, suffix: &str, file: &str) -> Result<Self> {
        let setting = |name: &str| address_setting(site, &format!("yarn.resourcemanager.{name}{suffix}"), file);
        let https = site.get("yarn.http.policy").is_some_and(|policy| policy.eq_ignore_ascii_case("HTTPS_ONLY"));
        let web_setting = if https { "webapp.https.address" } else { "webapp.address" };
        let port = setting(web_setting)?.and_then(|address| address.port).unwrap_or(default_rm_port(https));

        // A wildcard only says where the daemon listens. Its name is then in another setting, or it runs on this host.
        let mut host = "localhost";
        for name in [web_setting, "hostname", "address"] {
            if let Some(address) = setting(name)?
                && !is_wildcard(address.host)
            {
                host = address.host;
                break;
            }
        }
        Ok(Self { https, host: host.to_owned(), port, prefix: String::new(), omits_ws: false })
    }

    /// Returns `scheme://host:port`.
    pub fn origin(&self) -> String {
        let scheme = if self.https { "https" } else { "http" };
        format!("{scheme}://{}:{}", self.host, self.port)
    }

    /// Returns the URL for a path and query as the daemon itself serves them.
    pub fn url(&self, path: &str) -> String {
        let path = if self.omits_ws { path.strip_prefix("/ws").unwrap_or(path) } else { path };
        format!("{self}{path}")
    }

    /// Returns the absolute URL of a redirect's location, or None if it leads to another origin.
    pub fn same_origin_url(&self, location: &str) -> Option<String> {
        let origin = self.origin();
        let location = location.split('#').next()?;
        if location.starts_with("//") {
            return None;
        }
        if location.starts_with('/') {
            return Some(format!("{origin}{location}"));
        }
        let (scheme, rest) = location.split_once("://")?;
        let (authority, path) = rest.split_at(rest.find('/')?);
        let target = Self::parse(&format!("{scheme}://{authority}")).ok()?;
        target.origin().eq_ignore_ascii_case(&origin).then(|| format!("{origin}{path}"))
    }

    pub fn is_knox(&self) -> bool {
        self.omits_ws || self.prefix.starts_with("/gateway/")
    }

    /// Returns true if the address has a ResourceManager's default port and no gateway prefix.
    pub fn is_default_rm_address(&self) -> bool {
        self.prefix.is_empty() && self.port == default_rm_port(self.https)
    }

    /// Returns true if this may be a gateway. Its scheme then says nothing about the scheme of the cluster's daemons.
    fn may_be_gateway(&self) -> bool {
        !self.prefix.is_empty() || (self.https && self.port != RM_HTTPS_PORT)
    }

    /// Returns the scheme for a daemon that the cluster at this address lists as `host:port`.
    pub fn scheme_of_daemon(&self, authority: &str) -> &'static str {
        let https = match split_port(authority).and_then(|daemon| daemon.port) {
            Some(port) if self.may_be_gateway() && DAEMON_HTTP_PORTS.contains(&port) => false,
            Some(port) if self.may_be_gateway() && DAEMON_HTTPS_PORTS.contains(&port) => true,
            _ => self.https,
        };
        if https { "https://" } else { "http://" }
    }

    /// Returns true if both are probably the same daemon. A short host name matches the full name, and all
    /// loopback names match each other.
    pub fn is_same_daemon(&self, other: &Self) -> bool {
        let host = canonical_host(&self.host);
        let other_host = canonical_host(&other.host);
        let is_same_host = host == other_host || is_short_name(&host, &other_host) || is_short_name(&other_host, &host);
        is_same_host && self.port == other.port
    }
}

/// Returns true if a source's origin may be a gateway, whose scheme can differ from that of the NodeManagers.
pub fn may_hide_scheme(origin: &str) -> bool {
    origin.contains("://") && Address::parse(origin).is_ok_and(|address| address.may_be_gateway())
}

struct HostAndPort<'a> {
    host: &'a str,
    port: Option<u16>,
}

/// Splits `host` or `host:port`. Returns None if the port is not a valid number.
fn split_port(authority: &str) -> Option<HostAndPort<'_>> {
    match authority.rsplit_once(':') {
        Some((host, port)) if !authority.ends_with(']') => Some(HostAndPort { host, port: Some(port.parse().ok()?) }),
        _ => Some(HostAndPort { host: authority, port: None }),
    }
}

/// Reads a setting whose value is a host or `host:port`.
fn address_setting<'a>(site: &'a Properties, key: &str, file: &str) -> Result<Option<HostAndPort<'a>>> {
    let Some(value) = site.get(key) else { return Ok(None) };
    let authority = value.split_once("://").map_or(value, |(_, rest)| rest).trim_end_matches('/');
    if let Some(address) = split_port(authority)
        && Address::parse(authority).is_ok()
    {
        return Ok(Some(address));
    }
    let reason = if value.contains("${") { "a variable in it has no value" } else { "it is not a host or host:port" };
    Err(Error::new(format!("{key} is '{value}' in {file}, and {reason}")).help("correct the setting, or pass --rm"))
}

fn split_list(text: &str) -> Vec<&str> {
    let mut items: Vec<&str> = Vec::new();
    for item in text.split(',').map(str::trim).filter(|item| !item.is_empty()) {
        // A URL that was copied from a browser may have commas in its query.
        let follows_query = items.last().is_some_and(|last| last.contains(['?', '#']));
        if item.contains("://") || !follows_query {
            items.push(item);
        }
    }
    items
}

/// Returns the part of a path before the ResourceManager's own pages. For Knox it is `/gateway/TOPOLOGY/SERVICE`.
fn gateway_prefix(path: &str) -> String {
    let segments: Vec<_> = path.split('/').filter(|segment| !segment.is_empty()).collect();
    let prefix = match segments[..] {
        ["gateway", topology] if !RM_PAGES.contains(&topology) => vec!["gateway", topology, "resourcemanager"],
        ["gateway", topology, service @ ("yarn" | "resourcemanager"), ..] => vec!["gateway", topology, service],
        _ => {
            let starts_rm_page = |index: usize| {
                RM_PAGES.contains(&segments[index]) || segments[..=index].ends_with(&["resourcemanager", "v1"])
            };
            let length = (0..segments.len()).find(|&index| starts_rm_page(index)).unwrap_or(segments.len());
            segments[..length].to_vec()
        }
    };
    prefix.into_iter().flat_map(|segment| ["/", segment]).collect()
}

fn default_rm_port(https: bool) -> u16 {
    if https { RM_HTTPS_PORT } else { RM_HTTP_PORT }
}

fn is_wildcard(host: &str) -> bool {
    host == "0.0.0.0" || host == "[::]"
}

fn canonical_host(host: &str) -> String {
    match host {
        "127.0.0.1" | "[::1]" => "localhost".to_owned(),
        _ => host.to_ascii_lowercase(),
    }
}

fn is_short_name(short: &str, full: &str) -> bool {
    full.strip_prefix(short).is_some_and(|domain| domain.starts_with('.'))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn printed(addresses: Result<Vec<Address>>) -> String {
        addresses.unwrap().iter().map(Address::to_string).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn parses_typed_and_pasted_addresses() {
        for (typed, expected) in [
            ("rm", "http://rm:8088"),
            ("rm:9000", "http://rm:9000"),
            ("rm:8090", "https://rm:8090"),
            ("[::1]", "http://[::1]:8088"),
            ("0.0.0.0:8088", "http://localhost:8088"),
            ("rm1, rm2:1", "http://rm1:8088 http://rm2:1"),
            ("HTTP://rm:8088/cluster/apps/RUNNING?x=1#top", "http://rm:8088"),
            ("http://rm:8088/ws/v1/cluster/apps?states=RUNNING,ACCEPTED", "http://rm:8088"),
            ("https://rm:8090/ui2/#/yarn-apps/apps", "https://rm:8090"),
            ("rm:8088/proxy/application_1_0001/jobs/", "http://rm:8088"),
            ("https://gateway/yarn/cluster/scheduler", "https://gateway:443/yarn"),
            ("https://knox/gateway/cluster/yarn/cluster/apps", "https://knox:443/gateway/cluster/yarn"),
            ("https://knox/gateway/prod", "https://knox:443/gateway/prod/resourcemanager"),
            ("https://knox/a/api/resourcemanager/v1/cluster/info", "https://knox:443/a/api/resourcemanager"),
        ] {
            assert_eq!(printed(Address::parse_list(typed, "--rm")), expected);
        }
        for typed in ["", " , ", "rm:http", "rm:99999", "hdfs://rm", "http://", "a b"] {
            assert!(Address::parse_list(typed, "--rm").is_err(), "{typed}");
        }
        assert!(!Address::parse_list("http://me:secret@rm", "--rm").unwrap_err().message.contains("secret"));
    }

    #[test]
    fn only_a_redirect_to_the_same_origin_is_resolved() {
        let address = Address::parse("https://rm").unwrap();
        assert_eq!(address.same_origin_url("/a?to=http://b#c").as_deref(), Some("https://rm:443/a?to=http://b"));
        assert_eq!(address.same_origin_url("HTTPS://RM:443/a").as_deref(), Some("https://rm:443/a"));
        for elsewhere in
            ["//other/a", "http://rm:443/a", "https://rm:1/a", "https://rm@other/", "https://rm.other/", "a"]
        {
            assert_eq!(address.same_origin_url(elsewhere), None, "{elsewhere}");
        }
    }

    #[test]
    fn behind_a_gateway_the_default_port_decides_a_daemons_scheme() {
        for (rm, daemon, scheme) in [
            ("https://knox:8443/gateway/prod/yarn", "node:8042", "http://"),
            ("https://proxy", "node:8042", "http://"),
            ("http://proxy/yarn", "node:8044", "https://"),
            ("https://proxy", "node:9999", "https://"),
            ("https://rm:8090", "node:8042", "https://"),
            ("http://rm:8088", "node:8044", "http://"),
        ] {
            assert_eq!(Address::parse(rm).unwrap().scheme_of_daemon(daemon), scheme, "{rm} {daemon}");
        }
    }

    #[test]
    fn reads_the_addresses_from_yarn_site() {
        for (settings, expected) in [
            ("", "http://localhost:8088"),
            ("hostname=rm", "http://rm:8088"),
            ("address=rm:8032", "http://rm:8088"),
            ("hostname=rm webapp.address=0.0.0.0:18088", "http://rm:18088"),
            ("hostname=0.0.0.0", "http://localhost:8088"),
            ("hostname=rm webapp.address=web", "http://web:8088"),
            ("hostname=rm policy=HTTPS_ONLY", "https://rm:8090"),
            ("webapp.address=a:1 webapp.https.address=b:2 policy=HTTPS_ONLY", "https://b:2"),
            ("ha.enabled=true ha.rm-ids=a,b hostname.a=one webapp.address.b=two:1", "http://one:8088 http://two:1"),
            ("ha.enabled=false ha.rm-ids=a,b hostname.a=one hostname=rm", "http://rm:8088"),
        ] {
            let full = |name| {
                if name == "policy" { "yarn.http.policy".to_owned() } else { format!("yarn.resourcemanager.{name}") }
            };
            let pairs = settings.split_whitespace().filter_map(|pair| pair.split_once('='));
            let site = pairs.map(|(name, value)| (full(name), value.to_owned())).collect();
            assert_eq!(printed(Address::configured(&site, "yarn-site.xml")), expected, "{settings}");
        }
    }

    proptest! {
        #![proptest_config(yarn_test_support::seeded(512))]

        #[test]
        fn a_printed_address_parses_to_the_same_address(text in "(https?://)?[a-z0-9.:\\[\\]/é?#-]{0,14}") {
            if let Ok(address) = Address::parse(&text) {
                prop_assert_eq!(Address::parse(&address.to_string()), Ok(address));
            }
        }
    }
}
