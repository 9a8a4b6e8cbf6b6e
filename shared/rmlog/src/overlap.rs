//! Detects entries that an earlier file has too, as happens with two copies of a growing log.
//!
//! It keeps eight bytes for each entry that is not older than the next file's first, and nothing for the others.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::layout::Header;
use super::time::{LogTime, MINUTE};

/// Threads write their entries a little out of order.
const MAX_OUT_OF_ORDER: i64 = MINUTE;
/// This bit of a hash is set until the current file repeats the entry.
const UNMATCHED: u64 = 1;

/// The hashes of the entries that first appeared in one file. Equal entries are stored once for each occurrence.
#[derive(Default)]
struct FileEntries {
    hashes: Vec<u64>,
    latest: LogTime,
}

#[derive(Default)]
pub struct Overlap {
    /// The hashes of each of these files are sorted.
    earlier: Vec<FileEntries>,
    current: FileEntries,
    /// A later file may repeat the entries from this time on.
    keep_from: Option<LogTime>,
}

impl Overlap {
    pub fn start_file(&mut self, first: Option<LogTime>, next_first: Option<LogTime>) {
        self.earlier.push(std::mem::take(&mut self.current));
        self.earlier.retain(|file| {
            !file.hashes.is_empty() && first.is_none_or(|first| file.latest + MAX_OUT_OF_ORDER >= first)
        });
        for file in &mut self.earlier {
            for hash in &mut file.hashes {
                *hash |= UNMATCHED;
            }
            file.hashes.sort_unstable();
        }
        self.keep_from = next_first.map(|first| first - MAX_OUT_OF_ORDER);
    }

    #[inline]
    pub fn is_repeated(&mut self, header: &Header) -> bool {
        let is_kept = self.keep_from.is_some_and(|from| header.time >= from);
        if !is_kept && self.earlier.iter().all(|file| header.time > file.latest) {
            return false;
        }
        // The line itself may have another prefix or ending in each file.
        let mut hasher = DefaultHasher::new();
        (header.time.0, header.logger, header.message.trim_ascii_end()).hash(&mut hasher);
        let hash = hasher.finish() | UNMATCHED;
        for file in &mut self.earlier {
            // Clearing the bit of the first of several equal hashes keeps them sorted.
            let position = file.hashes.partition_point(|&known| known < hash);
            if file.hashes.get(position) == Some(&hash) {
                file.hashes[position] &= !UNMATCHED;
                return true;
            }
        }
        if is_kept {
            self.current.hashes.push(hash);
            self.current.latest = self.current.latest.max(header.time);
        }
        false
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(yarn_test_support::seeded(256))]

        #[test]
        fn an_entry_counts_as_often_as_the_file_that_has_it_most(
            mut files in prop::collection::vec(prop::collection::vec((0..9_u8, 0..2_u8), 1..12), 1..5),
        ) {
            for file in &mut files {
                file.sort();
            }
            files.sort();
            let line = |(minute, text): (u8, u8)| format!("2020-01-01 00:0{minute}:00,000 INFO a.Bc: {text}");
            let first = |file: &Vec<(u8, u8)>| Header::parse(line(file[0]).as_bytes()).unwrap().time;
            let mut overlap = Overlap::default();
            let mut counted = Vec::new();
            for (number, file) in files.iter().enumerate() {
                overlap.start_file(Some(first(file)), files.get(number + 1).map(first));
                for &entry in file {
                    if !overlap.is_repeated(&Header::parse(line(entry).as_bytes()).unwrap()) {
                        counted.push(entry);
                    }
                }
            }
            for entry in files.iter().flatten() {
                let count = |entries: &Vec<(u8, u8)>| entries.iter().filter(|other| *other == entry).count();
                prop_assert_eq!(Some(count(&counted)), files.iter().map(count).max());
            }
        }
    }
}
