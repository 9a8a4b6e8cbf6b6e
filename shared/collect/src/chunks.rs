//! Splits a long log into chunks that can be scrubbed separately.

use std::io::{self, BufRead, BufReader, Read};

use yarn_error::{Error, Result};

const CHUNK_BYTES: u64 = 1 << 20;
/// How far a chunk is extended to reach the start of the next log entry.
const MAX_EXTRA_BYTES: u64 = 8 * CHUNK_BYTES;
const MAX_EXTRA_LINES: usize = 200;

/// Returns chunks of about one megabyte. Each ends at the end of a line, unless that line is extremely long.
pub fn line_chunks(reader: impl Read) -> impl Iterator<Item = Result<Vec<u8>>> {
    let mut reader = BufReader::new(reader);
    std::iter::from_fn(move || match read_chunk(&mut reader) {
        Ok(chunk) if chunk.is_empty() => None,
        Ok(chunk) => Some(Ok(chunk)),
        Err(cause) => Some(Err(Error::new(cause.to_string()))),
    })
}

fn read_chunk(reader: &mut impl BufRead) -> io::Result<Vec<u8>> {
    let mut chunk = Vec::new();
    reader.take(CHUNK_BYTES).read_to_end(&mut chunk)?;
    // A secret may be a few lines below its name, so the chunk ends before a line that starts with a date.
    let mut rest = reader.take(MAX_EXTRA_BYTES);
    for _ in 0..MAX_EXTRA_LINES {
        let is_at_end = rest.read_until(b'\n', &mut chunk)? == 0;
        if is_at_end || rest.fill_buf()?.first().is_some_and(u8::is_ascii_digit) {
            break;
        }
    }
    Ok(chunk)
}
