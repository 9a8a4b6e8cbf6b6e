//! Finds the secrets in the whole of a log. An excerpt may have a copy of one whose name is in a part that is dropped.

use memchr::{memchr, memchr_iter, memrchr, memrchr_iter};
use yarn_redact::KnownSecrets;

/// Beyond this many bytes only passwords with a usual name are found, because the whole search is slow.
const MAX_FULLY_SEARCHED_BYTES: usize = 32 << 20;
/// A name and its secret may be this many lines apart.
const OVERLAP_LINES: usize = 4;

#[derive(Default)]
pub struct SecretSearch {
    secrets: KnownSecrets,
    searched_bytes: usize,
    /// The last lines of the previous chunk, of which the very last may be cut off.
    end: Vec<u8>,
}

impl SecretSearch {
    /// Only whole lines are searched, because the start of a secret must not be taken for all of it.
    pub fn add(&mut self, chunk: &[u8]) {
        let mut seam = std::mem::take(&mut self.end);
        let first_lines = memchr_iter(b'\n', chunk).take(OVERLAP_LINES).last().unwrap_or(chunk.len());
        seam.extend_from_slice(&chunk[..first_lines]);
        self.search(&seam);
        if let Some((first, last)) = memchr(b'\n', chunk).zip(memrchr(b'\n', chunk)) {
            self.search(&chunk[first..last]);
            self.end = chunk[memrchr_iter(b'\n', chunk).nth(OVERLAP_LINES).unwrap_or(0)..].to_vec();
        }
    }

    pub fn finish(mut self) -> KnownSecrets {
        let end = std::mem::take(&mut self.end);
        self.search(&end);
        self.secrets
    }

    fn search(&mut self, lines: &[u8]) {
        if self.searched_bytes < MAX_FULLY_SEARCHED_BYTES {
            self.secrets.learn_text(lines);
        } else {
            self.secrets.learn_passwords(lines);
        }
        self.searched_bytes += lines.len();
    }
}

#[cfg(test)]
mod tests {
    use yarn_redact::Redactor;

    use super::*;

    #[test]
    fn late_in_a_log_pwd_is_a_password_unless_it_is_the_working_directory() {
        let mut search = SecretSearch { searched_bytes: MAX_FULLY_SEARCHED_BYTES, ..SecretSearch::default() };
        search.add(b"export PWD=\"/data/Work2026\"\n\n\ncd $PWD {{PWD}} && isql 'UID=etl;PWD=Madeup2026'\n");
        let redactor = Redactor::new(&search.finish());
        assert_eq!(redactor.text("Madeup2026 in /data/Work2026"), "[redacted] in /data/Work2026");
    }

    #[test]
    fn late_in_a_log_a_variable_that_ends_in_pwd_is_not_the_working_directory() {
        let mut search = SecretSearch { searched_bytes: MAX_FULLY_SEARCHED_BYTES, ..SecretSearch::default() };
        search.add(b"connect ${DB_PWD} --token Madeup2026\n");
        assert_eq!(Redactor::new(&search.finish()).text("not Madeup2026 here"), "not [redacted] here");
    }

    #[test]
    fn a_secret_is_found_wherever_a_chunk_ends() {
        let text = b"first\n--password\nMadeup2026\nlast\n--token Another2027";
        for searched_bytes in [0, MAX_FULLY_SEARCHED_BYTES] {
            for end in 6..32 {
                let mut search = SecretSearch { searched_bytes, ..SecretSearch::default() };
                search.add(&text[..end]);
                search.add(&text[end..]);
                let redactor = Redactor::new(&search.finish());
                assert_eq!(redactor.text("not Madeup2026 here"), "not [redacted] here", "{end}");
                assert!(searched_bytes > 0 || redactor.text("Another2027") == "[redacted]", "{end}");
            }
        }
    }
}
