//! The keys of the items that are not REST replies, and the path of each item in the archive.
//!
//! The keys of REST replies are in `Request::key`.

use yarn_model::{AppId, ContainerId};

use crate::route::Daemon;

pub const SITE: &str = "site";
pub const DEBUG_LOG: &str = "debug-log";
/// The key of a failure to restore the scheduler's log level.
pub const LOG_LEVEL: &str = "log-level";
const DEBUG_LOG_FILE: &str = "scheduler-debug.log";
const RESOURCE_MANAGER: &str = "resourcemanager";
/// A file name of this length still fits in a tar header.
const MAX_NAME_CHARS: usize = 96;

/// Returns the key of a file in Hadoop's configuration directory.
pub fn local_file(name: &str) -> String {
    format!("file/{name}")
}

/// The parts of the key of a container's log file.
pub struct ContainerLogKey<'a> {
    pub host: &'a str,
    pub container: ContainerId,
    pub name: &'a str,
}

pub fn container_log(host: &str, container: ContainerId, name: &str) -> String {
    format!("log/{}/{container}/{name}", host.replace('/', "_"))
}

/// Splits a key from [`container_log`]. Returns None for any other key.
pub fn parse_container_log(key: &str) -> Option<ContainerLogKey<'_>> {
    let (host, rest) = key.strip_prefix("log/")?.split_once('/')?;
    let (container, name) = rest.split_once('/')?;
    Some(ContainerLogKey { host, container: ContainerId::parse(container)?, name })
}

/// Returns the prefix of the numbered items that say why some of an application's logs are missing.
pub fn log_gap_prefix(app: AppId) -> String {
    format!("log-gap/{app}/")
}

pub fn daemon_log(daemon: &Daemon) -> String {
    format!("daemon-log/{}", daemon_name(daemon))
}

/// Returns the key of a daemon's thread dump. The first dump has number 1.
pub fn daemon_threads(daemon: &Daemon, number: usize) -> String {
    format!("threads/{}/{number}", daemon_name(daemon))
}

/// Returns the key of the thread dumps of a container or an application on one host.
pub fn container_threads(host: &str, id: &str) -> String {
    format!("container-threads/{}/{id}", host.replace('/', "_"))
}

/// Returns `resourcemanager`, or the daemon's `host:port`.
pub fn daemon_name(daemon: &Daemon) -> String {
    match daemon {
        Daemon::ResourceManager => RESOURCE_MANAGER.to_owned(),
        Daemon::Other(address) => address.rsplit("://").next().unwrap_or(address).replace('/', "_"),
    }
}

/// Returns the name that a daemon's log file has in a bundle.
pub fn daemon_log_file(daemon: &Daemon) -> &'static str {
    match daemon {
        Daemon::ResourceManager => "resourcemanager.log",
        Daemon::Other(_) => "nodemanager.log",
    }
}

/// Returns true if the item is a log or a thread dump. It is then plain text, even if it starts like JSON or XML.
pub fn is_text(key: &str) -> bool {
    matches!(key.split('/').next(), Some("log" | "daemon-log" | DEBUG_LOG | "threads" | "container-threads"))
}

/// Returns an item's path in the archive. `reply_extension` is used if the item is a REST reply.
///
/// Paths are for people who unpack the archive. Programs look them up in the manifest.
pub fn path(key: &str, reply_extension: &str) -> String {
    let (kind, rest) = key.split_once('/').unwrap_or((key, ""));
    let segments = |count| rest.splitn(count, '/').map(safe_file_name).collect::<Vec<_>>();
    match kind {
        "log" => format!("logs/{}", segments(3).join("/")),
        "container-threads" => format!("threads/{}.txt", segments(2).join("/")),
        "daemon-log" if rest == RESOURCE_MANAGER => format!("daemons/{rest}/{rest}.log"),
        "daemon-log" => format!("daemons/{}/nodemanager.log", safe_file_name(rest)),
        "threads" => format!("daemons/{}.txt", segments(2).join("/threads-")),
        DEBUG_LOG => format!("daemons/{RESOURCE_MANAGER}/{DEBUG_LOG_FILE}"),
        "file" => format!("conf/{}", safe_file_name(rest)),
        SITE => "conf/site.json".to_owned(),
        _ if rest.is_empty() => format!("cluster/{}.{reply_extension}", safe_file_name(kind)),
        _ => format!("cluster/{}/{}.{reply_extension}", safe_file_name(kind), safe_file_name(rest)),
    }
}

/// Turns text from the cluster into a file name that is safe for tar, for a shell and for any file system.
fn safe_file_name(text: &str) -> String {
    if text.is_empty() {
        return "_".to_owned();
    }
    let mut name = String::new();
    for character in text.chars().take(MAX_NAME_CHARS) {
        let is_safe = character.is_ascii_alphanumeric() || (!name.is_empty() && matches!(character, '.' | '-'));
        name.push(if is_safe { character } else { '_' });
    }
    name
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(yarn_test_support::seeded(512))]

        #[test]
        fn no_key_gives_an_unsafe_path(kind in "log|threads|container-threads|daemon-log|file|app|\\.\\.", rest in "[./\\\\a\\-\n é]{0,12}") {
            let path = super::path(&format!("{kind}/{rest}"), "json");
            for part in path.split('/') {
                prop_assert!(!part.is_empty() && !part.starts_with(['.', '-']), "{path}");
                prop_assert!(part.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte)), "{path}");
            }
        }
    }
}
