//! The ID of an application.

use std::fmt;

use serde::{Serialize, Serializer};

/// The prefixes of the IDs that contain an application's ID.
const PREFIXES: [&str; 4] = ["application", "appattempt", "container", "job"];

/// IDs are ordered by submission.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct AppId {
    /// The start time of the ResourceManager that issued the ID, in milliseconds.
    pub cluster: u64,
    pub number: u64,
}

impl AppId {
    /// Returns the application of every application, attempt, container and job ID in the text, in order.
    pub fn find_all(text: &str) -> impl Iterator<Item = Self> + '_ {
        text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').filter_map(Self::find_in_word)
    }

    fn find_in_word(word: &str) -> Option<Self> {
        // In a URL, the prefix may directly follow an escape such as %2F.
        let is_prefix = |part: &&str| PREFIXES.iter().any(|prefix| part.ends_with(prefix));
        let after_prefix = word.split('_').skip_while(|part| !is_prefix(part)).skip_while(is_prefix);
        // A container ID may have an epoch, as in container_e17_.
        let mut numbers = after_prefix.skip_while(|part| part.starts_with('e'));
        let cluster = numbers.next()?.parse().ok()?;
        let number = numbers.next()?.parse().ok()?;
        Some(Self { cluster, number })
    }
}

impl fmt::Display for AppId {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "application_{}_{:04}", self.cluster, self.number)
    }
}

impl Serialize for AppId {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::AppId;

    proptest! {
        #![proptest_config(yarn_test_support::seeded(128))]

        #[test]
        fn every_kind_of_id_gives_its_application(cluster in 1..u64::MAX, number in 1..2_000_000_u64, before in "\\PC{0,6}") {
            let id = AppId { cluster, number };
            let tail = format!("{cluster}_{number:04}");
            for text in [
                id.to_string(),
                format!("job_{tail}"),
                format!("appattempt_{tail}_000002"),
                format!("container_{tail}_01_000003"),
                format!("container_e17_{tail}_01_000003,"),
                format!("http://rm:8088/proxy%2F{id}/jobs?x=1"),
            ] {
                prop_assert_eq!(AppId::find_all(&format!("{before} {text}")).last(), Some(id));
            }
            prop_assert_eq!(AppId::find_all(&format!("application_{cluster} job_x_1 {tail}")).next(), None);
        }
    }
}
