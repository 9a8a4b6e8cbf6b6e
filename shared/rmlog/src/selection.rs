//! The part of the log that the user asks about: an interval, an application, a node or a queue.

use std::cmp::Ordering;

use jiff::tz::TimeZone;
use yarn_model::{AppId, host_of};

use super::clock::to_local;
use super::event::Event;
use super::time::LogTime;

/// An end of the selected interval.
#[derive(Clone, Copy, Debug)]
pub enum Bound {
    /// A time as the log writes it. In an hour that occurs twice, it stands for both occurrences.
    Local(LogTime),
    Utc(LogTime),
}

impl Bound {
    pub fn local(self, zone: &TimeZone) -> LogTime {
        match self {
            Self::Local(time) => time,
            Self::Utc(time) => to_local(zone, time),
        }
    }

    /// Compares an entry's time with this bound.
    #[inline]
    pub(super) fn compare(self, local: LogTime, utc: LogTime) -> Ordering {
        match self {
            Self::Local(time) => local.cmp(&time),
            Self::Utc(time) => utc.cmp(&time),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Selection {
    pub since: Option<Bound>,
    pub until: Option<Bound>,
    pub app: Option<AppId>,
    pub node: Option<String>,
    pub queue: Option<String>,
}

impl Selection {
    /// Returns whether an application, a node or a queue is selected.
    pub fn is_filtered(&self) -> bool {
        self.app.is_some() || self.node.is_some() || self.queue.is_some()
    }

    pub fn matches(&self, event: &Event) -> bool {
        self.app.is_none_or(|app| event.app == Some(app))
            && self.node.as_ref().is_none_or(|wanted| event.node.as_ref().is_some_and(|node| is_node(wanted, node)))
            && self.queue.as_ref().is_none_or(|wanted| event.queue.as_ref().is_some_and(|queue| is_in(wanted, queue)))
    }
}

/// Returns whether `wanted` is the node's ID, its host name, or its host name without the domain.
fn is_node(wanted: &str, node: &str) -> bool {
    let is_address = || wanted.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
    node.split_at_checked(wanted.len()).is_some_and(|(start, rest)| {
        start.eq_ignore_ascii_case(wanted)
            && (rest.is_empty() || start == host_of(node) || (rest.starts_with('.') && !is_address()))
    })
}

/// Returns whether `queue` is the queue `wanted` or is below it.
fn is_in(wanted: &str, queue: &str) -> bool {
    let is_whole_part_of_path = |(start, _): (usize, &str)| {
        let before = &queue[..start];
        let after = &queue[start + wanted.len()..];
        (before.is_empty() || before.ends_with('.')) && (after.is_empty() || after.starts_with('.'))
    };
    // Before Hadoop 3.3, the Capacity Scheduler logs only the name of the leaf queue.
    let is_leaf_name = wanted.rsplit('.').next() == Some(queue);
    wanted == "root" || is_leaf_name || queue.match_indices(wanted).any(is_whole_part_of_path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_match_whole_parts_only() {
        for (wanted, matches) in [("w1", true), ("W1.example.com", true), ("w1.example.com:8041", true), ("w", false)] {
            assert_eq!(is_node(wanted, "w1.example.com:8041"), matches, "{wanted}");
        }
        assert!(is_node("10.0.0.1", "10.0.0.1:8041"));
        assert!(!is_node("10.0.0.1", "10.0.0.12:8041"));
        assert!(!is_node("10.0", "10.0.0.1:1"));
        for (wanted, matches) in
            [("etl", true), ("teams", true), ("root.teams", true), ("team", false), ("root.etl", false)]
        {
            assert_eq!(is_in(wanted, "root.teams.etl"), matches, "{wanted}");
        }
        assert!(is_in("root.teams.etl", "etl") && !is_in("root.teams.etl2", "etl"));
    }
}
