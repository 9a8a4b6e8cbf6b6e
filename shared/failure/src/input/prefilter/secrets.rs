//! Finds the secrets in the whole of a log. An excerpt may have a copy of one whose name is in a part that is dropped.

use memchr::{memchr, memrchr};
use yarn_redact::KnownSecrets;

/// Beyond this many bytes only passwords with a usual name are found, because the whole search is slow.
const MAX_FULLY_SEARCHED_BYTES: usize = 32 << 20;

#[derive(Default)]
pub struct SecretSearch {
    secrets: KnownSecrets,
    searched_bytes: usize,
    /// The start of the line in which the last chunk ended.
    open_line: Vec<u8>,
}

impl SecretSearch {
    pub fn add(&mut self, chunk: &[u8]) {
        let first_end = memchr(b'\n', chunk).unwrap_or(chunk.len());
        let last_end = memrchr(b'\n', chunk).unwrap_or(chunk.len());
        let mut first_line = std::mem::replace(&mut self.open_line, chunk[last_end..].to_vec());
        first_line.extend_from_slice(&chunk[..first_end]);
        self.search(&first_line);
        self.search(&chunk[first_end..last_end]);
    }

    pub fn finish(mut self) -> KnownSecrets {
        let last_line = std::mem::take(&mut self.open_line);
        self.search(&last_line);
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
    fn a_secret_is_found_wherever_a_chunk_ends() {
        let text = b"first\nexport DB_PASSWORD=Madeup2026\nlast\n--token Another2027";
        for searched_bytes in [0, MAX_FULLY_SEARCHED_BYTES] {
            for end in 6..40 {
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
