//! Detects a federation Router. It merges the replies of several subclusters, but each one schedules separately,
//! so an answer from the merged replies would be wrong.

use serde_json::Value;
use yarn_error::Error;
use yarn_model::Order;

use super::http::HttpClient;
use super::peer::Peer;
use super::route::{Daemon, Route};

/// Returns an error that lists the subclusters, if `info` is a Router's reply to `/info`.
pub fn detect_from_info(client: &HttpClient, peer: &Peer, info: &Value) -> Option<Error> {
    let subclusters = info.get("subCluster").or(info["clusterInfo"].get("subCluster"))?;
    let subclusters = subclusters.as_array().map_or(std::slice::from_ref(subclusters), Vec::as_slice);
    // The addresses of the subclusters are only on the Router's web page.
    let route = Route::text(Daemon::ResourceManager, "/cluster/federation");
    let page = client.get(&peer.request(route)).unwrap_or_default();
    let page = String::from_utf8_lossy(&page);

    let mut choices = Vec::new();
    for name in subclusters.iter().filter_map(|subcluster| subcluster["subClusterId"].as_str()) {
        choices.push(match find_link(&page, name) {
            Some(url) => format!("--rm {url} for {name}"),
            None => format!("--rm with the address of {name}"),
        });
    }
    choices.order();
    Some(router_error(peer, &choices))
}

/// Detects a Router before Hadoop 3.4, which does not implement `/info`. Every ResourceManager implements it.
pub fn detect_from_error(peer: &Peer, error: &Error) -> Option<Error> {
    let response = error.response.as_ref()?;
    response.text.contains("NotImplementedException").then(|| router_error(peer, &[]))
}

fn router_error(peer: &Peer, choices: &[String]) -> Error {
    let choices = if choices.is_empty() { "pass it with --rm".to_owned() } else { choices.join(", or ") };
    let message = format!("{} is a federation Router, and each of its subclusters schedules separately", peer.address);
    Error::new(message).help(format!("use the ResourceManager of your queue's subcluster: {choices}"))
}

/// Returns the URL of the link whose text is `name`.
fn find_link<'a>(page: &'a str, name: &str) -> Option<&'a str> {
    for (url, rest) in page.split("<a href=\"").filter_map(|link| link.split_once("\">")) {
        let text = rest.split('<').next().unwrap_or_default();
        if url.starts_with("http") && text.trim() == name {
            return Some(url);
        }
    }
    None
}
