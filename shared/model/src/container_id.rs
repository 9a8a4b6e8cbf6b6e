//! The IDs of application attempts and containers.

use std::fmt;

use serde::{Serialize, Serializer};

use super::app_id::AppId;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct AttemptId {
    pub app: AppId,
    /// Attempts are numbered from 1.
    pub number: u32,
}

impl AttemptId {
    /// Returns the first attempt ID in the text.
    pub fn find(text: &str) -> Option<Self> {
        let (_, rest) = text.split_once("appattempt_")?;
        Self::from_parts(&mut id_parts(rest))
    }

    fn from_parts<'a>(parts: &mut impl Iterator<Item = &'a str>) -> Option<Self> {
        let cluster = parts.next()?.parse().ok()?;
        let app_number = parts.next()?.parse().ok()?;
        let number = parts.next()?.parse().ok()?;
        Some(Self { app: AppId { cluster, number: app_number }, number })
    }
}

impl fmt::Display for AttemptId {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "appattempt_{}_{:04}_{:06}", self.app.cluster, self.app.number, self.number)
    }
}

impl Serialize for AttemptId {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// IDs are ordered by attempt, and then by allocation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ContainerId {
    pub attempt: AttemptId,
    /// The number of times that the ResourceManager had restarted.
    pub epoch: u32,
    pub number: u64,
}

impl ContainerId {
    /// Returns the ID that the text starts with.
    pub fn parse(text: &str) -> Option<Self> {
        let mut parts = id_parts(text.strip_prefix("container_")?).peekable();
        let epoch = match parts.next_if(|part| part.starts_with('e')) {
            Some(part) => part[1..].parse().ok()?,
            None => 0,
        };
        let attempt = AttemptId::from_parts(&mut parts)?;
        let number = parts.next()?.parse().ok()?;
        Some(Self { attempt, epoch, number })
    }

    /// Returns all container IDs in the text, in order.
    pub fn find_all(text: &str) -> impl Iterator<Item = Self> + '_ {
        text.match_indices("container_").filter_map(|(start, _)| Self::parse(&text[start..]))
    }

    /// Returns whether this is the first container of its attempt, which runs the ApplicationMaster.
    pub fn is_am(self) -> bool {
        self.number == 1
    }

    /// Returns whether this container was allocated after the ApplicationMaster.
    pub fn is_worker(self) -> bool {
        self.number > 1
    }
}

impl fmt::Display for ContainerId {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("container_")?;
        if self.epoch > 0 {
            write!(out, "e{:02}_", self.epoch)?;
        }
        let app = self.attempt.app;
        write!(out, "{}_{:04}_{:02}_{:06}", app.cluster, app.number, self.attempt.number, self.number)
    }
}

impl Serialize for ContainerId {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// Splits the word at the start of the text at its underscores.
fn id_parts(text: &str) -> impl Iterator<Item = &str> {
    let end = text.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(text.len());
    text[..end].split('_')
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(yarn_test_support::seeded(128))]

        #[test]
        fn a_printed_id_is_found_again(cluster: u64, app: u64, attempt: u32, epoch in 0..200_u32, number: u64) {
            let attempt = AttemptId { app: AppId { cluster, number: app }, number: attempt };
            let container = ContainerId { attempt, epoch, number };
            let text = format!("[containerID={container}] container_x /cluster/appattempt/{attempt}?x=1");
            prop_assert_eq!(ContainerId::find_all(&text).collect::<Vec<_>>(), [container]);
            prop_assert_eq!(AttemptId::find(&text), Some(attempt));
        }
    }
}
