//! Finds a daemon's log files among the files of its log directory.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use yarn_client::rest::logs::directory;
use yarn_model::Order;

const ROLES: [&str; 4] = ["resourcemanager", "nodemanager", "historyserver", "timelineserver"];
const COMPRESSED_SUFFIXES: [&str; 5] = [".gz", ".bz2", ".xz", ".zip", ".zst"];
/// Other logs that a daemon writes under its own name.
const SIDE_LOGS: [&str; 5] = ["audit", "appsummary", "jobsummary", "gc", "jetty"];

/// The files of one log: the current one and its rotated copies, oldest first.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct RotatedLog {
    pub plain: Vec<String>,
    pub compressed: Vec<String>,
}

/// Returns the names of the files on a directory's page.
pub fn names(page: &str) -> Vec<String> {
    directory::entries(page).into_iter().filter(|entry| !entry.is_directory).map(|entry| entry.name).collect()
}

/// A file's position in the rotation, oldest first. log4j appends a date, or a number that is higher for older files.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Age {
    Dated(String),
    Numbered(Reverse<u32>),
    Current,
}

/// Splits a file's name into the name of the current file and this file's position in the rotation.
fn split(name: &str) -> Option<(&str, Age)> {
    let end = name.rfind(".log")? + ".log".len();
    // Cloudera's files end in ".log.out".
    let end = if name[end..].starts_with(".out") { end + ".out".len() } else { end };
    let (base, suffix) = name.split_at(end);
    let age = match suffix.strip_prefix(['.', '-']) {
        None if suffix.is_empty() => Age::Current,
        Some(number) if number.len() < 6 => Age::Numbered(Reverse(number.parse().ok()?)),
        Some(day) if day.starts_with(|c: char| c.is_ascii_digit()) => Age::Dated(day.to_owned()),
        _ => return None,
    };
    Some((base, age))
}

/// Returns the first role in a lowercase file name. The host name comes later, and may contain a role too.
fn role_of(name: &str) -> Option<&'static str> {
    let found = ROLES.iter().filter_map(|&role| Some((name.find(role)?, role)));
    found.min().map(|(_, role)| role)
}

fn is_side_log(name: &str) -> bool {
    name.to_ascii_lowercase().split(['-', '.', '_']).any(|word| SIDE_LOGS.contains(&word))
}

/// Returns the logs of one kind of daemon. There is more than one after an upgrade, or if the host was renamed.
pub fn rotated_logs(names: &[String], role: &str) -> Vec<RotatedLog> {
    let mut files_by_base = BTreeMap::<_, Vec<_>>::new();
    for name in names {
        let uncompressed = COMPRESSED_SUFFIXES.iter().find_map(|suffix| name.strip_suffix(suffix));
        let Some((base, age)) = split(uncompressed.unwrap_or(name)) else { continue };
        if role_of(&base.to_ascii_lowercase()) == Some(role) {
            files_by_base.entry(base).or_default().push((age, uncompressed.is_some(), name.clone()));
        }
    }
    // If all look like side logs, the word is probably part of the host name.
    if files_by_base.keys().any(|base| !is_side_log(base)) {
        files_by_base.retain(|base, _| !is_side_log(base));
    }
    let mut logs = Vec::new();
    for mut files in files_by_base.into_values() {
        files.order();
        let mut log = RotatedLog::default();
        for (_, is_compressed, name) in files {
            if is_compressed {
                log.compressed.push(name);
            } else {
                log.plain.push(name);
            }
        }
        logs.push(log);
    }
    logs
}

#[cfg(test)]
mod tests {
    use yarn_client::index_page;

    use super::*;

    #[test]
    fn the_pages_of_old_and_new_jetty_give_the_rotated_files_in_time_order() {
        for page in [
            include_str!("../../../../tests/logs/index-2.7.3.html"),
            include_str!("../../../../tests/logs/index-3.4.2.html"),
        ] {
            let listed = names(page);
            assert!(listed.contains(&"a & b.log".to_owned()) && listed.len() == 10, "{listed:?}");
            let plain =
                [".10", ".2", ".1", ""].map(|age| format!("hadoop-yarn-resourcemanager-rm1.example.com.log{age}"));
            assert_eq!(
                rotated_logs(&listed, "resourcemanager"),
                [RotatedLog { plain: plain.to_vec(), compressed: Vec::new() }]
            );
            assert_eq!(names(str::from_utf8(&index_page(&listed)).unwrap()), listed);
        }
    }

    #[test]
    fn the_log_of_each_distribution_is_found_among_other_files() {
        let others = ["gc-resourcemanager.log", "hadoop-yarn-nodemanager-resourcemanager1.log", "rm-audit.log"];
        for wanted in [
            ["yarn-yarn-resourcemanager-rm.logistics.log.1", "yarn-yarn-resourcemanager-rm.logistics.log"],
            ["hadoop-cmf-yarn-RESOURCEMANAGER-rm.log.out.1", "hadoop-cmf-yarn-RESOURCEMANAGER-rm.log.out"],
            ["hadoop-yarn-resourcemanager-ip-1.log.2026-03-01-09", "hadoop-yarn-resourcemanager-ip-1.log"],
        ] {
            let packed = format!("{}0.gz", wanted[0]);
            let listed: Vec<_> =
                wanted.iter().rev().chain(&others).map(|&name| name.into()).chain([packed.clone()]).collect();
            let set = RotatedLog { plain: wanted.map(String::from).to_vec(), compressed: vec![packed] };
            assert_eq!(rotated_logs(&listed, "resourcemanager"), [set]);
        }
    }
}
