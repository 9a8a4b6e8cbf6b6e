//! Reads the proxy environment variables in the same way as curl.

use std::net::IpAddr;

use ipnet::IpNet;
use ureq::Proxy;
use yarn_error::{Error, Result};

use crate::address::Address;
use crate::environment::env_var;

struct Variable {
    name: String,
    value: String,
}

impl Variable {
    /// Reads the variable with this lower-case name, or else the one with the upper-case name.
    fn read(name: &str) -> Option<Self> {
        let names = [name.to_owned(), name.to_uppercase()];
        names.into_iter().find_map(|name| Some(Self { value: env_var(&name)?, name }))
    }
}

pub struct Proxies {
    http: Option<Variable>,
    https: Option<Variable>,
    no_proxy: String,
}

impl Proxies {
    pub fn from_environment() -> Self {
        Self {
            http: Variable::read("http_proxy").or_else(|| Variable::read("all_proxy")),
            https: Variable::read("https_proxy").or_else(|| Variable::read("all_proxy")),
            no_proxy: Variable::read("no_proxy").map(|variable| variable.value).unwrap_or_default(),
        }
    }

    /// Returns the proxy for an address, or None for a direct connection.
    pub fn proxy_for(&self, address: &Address) -> Result<Option<Proxy>> {
        let variable = if address.https { &self.https } else { &self.http };
        let Some(Variable { name, value }) = variable else { return Ok(None) };
        if matches_no_proxy(&self.no_proxy, address) {
            return Ok(None);
        }
        // The error does not show the value, because it may contain a password.
        Proxy::new(value.trim()).map(Some).map_err(|_| {
            Error::new(format!("{name} is not a proxy's address"))
                .help("write it as http://host:3128, or socks5h://localhost:1080 for `ssh -D 1080`")
        })
    }
}

/// Returns true if the list has `*`, the host, one of its parent domains, or a network that contains it.
fn matches_no_proxy(list: &str, address: &Address) -> bool {
    let host = address.host.trim_matches(['[', ']']).trim_end_matches('.').to_ascii_lowercase();
    let port = format!(":{}", address.port);
    list.to_ascii_lowercase().split([',', ' ']).filter(|entry| !entry.is_empty()).any(|entry| {
        let domain = entry.strip_suffix(&port).unwrap_or(entry).trim_start_matches('*').trim_matches(['.', '[', ']']);
        let is_in_domain = host.strip_suffix(domain).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'));
        entry == "*" || is_in_domain || is_in_network(&host, entry)
    })
}

fn is_in_network(host: &str, network: &str) -> bool {
    match (host.parse::<IpAddr>(), network.parse::<IpNet>()) {
        (Ok(host), Ok(network)) => network.contains(&host),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_proxy_matches_hosts_domains_and_networks() {
        for (list, host, expected) in [
            ("*", "rm", true),
            ("other, RM", "rm", true),
            ("example.com", "rm.example.com", true),
            (".example.com", "rm.example.com", true),
            ("*.example.com", "rm.example.com", true),
            ("ample.com", "rm.example.com", false),
            ("rm:8088", "rm", true),
            ("rm:8090", "rm", false),
            ("10.0.0.0/8", "10.1.2.3", true),
            ("10.0.0.0/16", "10.1.2.3", false),
            ("10.0.0.0/99", "10.0.0.0", false),
            ("::1", "[::1]", true),
            ("::/0", "[::1]", true),
            (",.", "rm", false),
        ] {
            assert_eq!(matches_no_proxy(list, &Address::parse(host).unwrap()), expected, "{host} in {list}");
        }
    }
}
