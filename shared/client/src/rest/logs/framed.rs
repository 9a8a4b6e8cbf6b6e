//! Reads a reply of the REST routes, which put a header and a footer around each file.
//!
//! The header's length decides where a file ends, because a log may contain text that looks like a footer.

use std::io::{self, BufRead, Read};

use super::transfer::Transfer;

const MAX_LINE_BYTES: u64 = 4096;
/// A footer and the next header have 11 lines together.
const MAX_LINES_BETWEEN_FILES: usize = 16;

/// Which parts of a reply belong to the file. With rolling aggregation, one name may have been uploaded many times.
#[derive(Clone, Copy)]
pub enum Parts {
    /// A NodeManager sends its own file first.
    First,
    /// All uploads, joined.
    All,
    /// The upload that has this length. Offsets refer to it.
    WithLength(u64),
}

#[derive(Debug, PartialEq, Eq)]
pub enum Framed {
    Read,
    /// The file has grown to this length, so the requested number of bytes does not reach back far enough.
    TooShort(u64),
    /// The reply has no file. This is its start.
    NoFile(String),
}

/// Reads a reply to a request for the `last_bytes` of a file, or for all of it.
pub fn read(body: &mut dyn BufRead, last_bytes: Option<u64>, parts: Parts, to: &mut Transfer) -> io::Result<Framed> {
    let mut text = String::new();
    let mut has_file = false;
    let mut part_offset = 0;
    while let Some(length) = read_header(body, &mut text)? {
        let sent = last_bytes.map_or(length, |bytes| bytes.min(length));
        if matches!(parts, Parts::WithLength(wanted) if wanted != length) {
            io::copy(&mut body.take(sent), &mut io::sink())?;
            continue;
        }
        if length - sent > to.end() {
            return Ok(Framed::TooShort(length));
        }
        to.copy(body, part_offset + length - sent, Some(sent))?;
        if to.is_stopped() {
            return Ok(Framed::Read);
        }
        if !matches!(parts, Parts::All) {
            // Reading the footer frees the connection for the next request.
            io::copy(&mut body.take(2 * MAX_LINE_BYTES), &mut io::sink())?;
            return Ok(Framed::Read);
        }
        has_file = true;
        part_offset += length;
    }
    // Hadoop 2 writes no header for an empty file.
    let is_empty_file = text.trim_start().starts_with("End of LogType:");
    Ok(if has_file || is_empty_file { Framed::Read } else { Framed::NoFile(text) })
}

/// Reads up to the start of the next file, and returns that file's whole length. The lines are left in `text`.
fn read_header(body: &mut dyn BufRead, text: &mut String) -> io::Result<Option<u64>> {
    text.clear();
    let mut length = None;
    for _ in 0..MAX_LINES_BETWEEN_FILES {
        let mut line = Vec::new();
        body.take(MAX_LINE_BYTES).read_until(b'\n', &mut line)?;
        let line = String::from_utf8_lossy(&line);
        if let Some(number) = line.strip_prefix("LogLength:") {
            length = number.trim().parse().ok();
        } else if line == "LogContents:\n" && length.is_some() {
            return Ok(length);
        }
        *text += &line;
    }
    Ok(None)
}
