//! How large and how deep a configuration may be. Hadoop has no such limits, so passing one says nothing about what it
//! would do.

use std::io::{self, Read};
use std::path::Path;
use std::sync::LazyLock;

use regex_lite::Regex;
use yarn_error::Error;

/// This holds for a file with its includes, and again for what its entities and its variables expand to.
pub const MAX_BYTES: usize = 16 << 20;
/// This holds for elements, for includes and for queues.
pub const MAX_DEPTH: usize = 64;
pub const MAX_INCLUDES: usize = 1000;
pub const MAX_QUEUES: usize = 10_000;

/// `what` continues a sentence that starts with the name of the file.
pub fn exceeded(file: &str, what: &str) -> Error {
    Error::new(format!("{file} {what}, which is the limit for a configuration")).help("check that it is the right file")
}

pub fn too_large(file: &str) -> Error {
    exceeded(file, &format!("has more than {} MiB with its includes and entities", MAX_BYTES >> 20))
}

/// Fails with `FileTooLarge` instead of reading more than `MAX_BYTES`.
pub fn read(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    std::fs::File::open(path)?.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > MAX_BYTES { Err(io::ErrorKind::FileTooLarge.into()) } else { Ok(bytes) }
}

/// Returns at least the number of bytes that the entities of a DOCTYPE add to a document.
pub fn entity_bytes(text: &str) -> usize {
    /// The XML parser follows this many references inside one entity.
    const MAX_NESTED_REFERENCES: usize = 256;
    static VALUE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"<!ENTITY\s[^"']*("[^"]*"|'[^']*')"#).expect("the pattern is valid"));
    if !text.contains("<!ENTITY") {
        return 0;
    }
    let values: Vec<_> = VALUE.find_iter(text).map(|found| found.as_str()).collect();
    let longest = values.iter().map(|value| value.len()).max().unwrap_or(0);
    let nested = if values.iter().any(|value| value.contains('&')) { MAX_NESTED_REFERENCES } else { 1 };
    longest.saturating_mul(nested).saturating_mul(text.matches('&').count())
}
