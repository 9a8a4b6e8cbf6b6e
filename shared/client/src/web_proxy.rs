//! Finds YARN's web proxy, through which a running application's own web UI is read.

use yarn_config::properties::Properties;
use yarn_model::host_of;

use super::route::Daemon;

/// Unless it has an address of its own, the proxy runs in the ResourceManager.
pub fn web_proxy(conf: &Properties) -> Daemon {
    let rm_address = conf.get("yarn.resourcemanager.webapp.address");
    match conf.get("yarn.web-proxy.address") {
        Some(address) if Some(address) != rm_address && host_of(address) != "0.0.0.0" => {
            Daemon::Other(address.to_owned())
        }
        _ => Daemon::ResourceManager,
    }
}
