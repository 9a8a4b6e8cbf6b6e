//! Passes the bytes of a file to a consumer, each byte once, even if a request has to be repeated.

use std::io::{self, BufRead, ErrorKind};
use std::ops::ControlFlow;

/// Receives the bytes of a file in order. It returns `Break` if it needs no more.
pub type ByteSink<'a> = &'a mut dyn FnMut(&[u8]) -> ControlFlow<()>;

/// One read of a file, from an offset to the file's current end.
pub struct Transfer<'a> {
    sink: ByteSink<'a>,
    start: u64,
    /// The offset of the next byte that the sink needs.
    position: u64,
    is_stopped: bool,
    /// The real end of the file, if a web page has replaced bytes that are not UTF-8. Positions are then off.
    inexact_end: Option<u64>,
}

impl<'a> Transfer<'a> {
    pub fn new(start: u64, sink: ByteSink<'a>) -> Self {
        Self { sink, start, position: start, is_stopped: false, inexact_end: None }
    }

    pub fn start(&self) -> u64 {
        self.start
    }

    /// Returns the offset at which the next read of the file starts.
    pub fn end(&self) -> u64 {
        self.inexact_end.unwrap_or(self.position)
    }

    /// Returns whether the sink got exactly the bytes of the file.
    pub fn is_exact(&self) -> bool {
        self.inexact_end.is_none()
    }

    pub fn is_stopped(&self) -> bool {
        self.is_stopped
    }

    pub(super) fn set_inexact_end(&mut self, end: u64) {
        self.inexact_end = Some(end);
    }

    /// Takes bytes that start at `offset` in the file, and passes on those that the sink does not have yet.
    pub fn deliver(&mut self, offset: u64, bytes: &[u8]) {
        let known = self.position.saturating_sub(offset).min(bytes.len() as u64) as usize;
        if known < bytes.len() && !self.is_stopped {
            self.position += (bytes.len() - known) as u64;
            self.is_stopped = (self.sink)(&bytes[known..]).is_break();
        }
    }

    /// Delivers `length` bytes of a body, or all of it. They start at `offset` in the file.
    pub(super) fn copy(&mut self, body: &mut dyn BufRead, offset: u64, length: Option<u64>) -> io::Result<()> {
        let mut copied = 0;
        while Some(copied) != length && !self.is_stopped {
            let available = body.fill_buf()?;
            if available.is_empty() {
                return if length.is_some() { Err(ErrorKind::UnexpectedEof.into()) } else { Ok(()) };
            }
            let count = (available.len() as u64).min(length.map_or(u64::MAX, |length| length - copied)) as usize;
            self.deliver(offset + copied, &available[..count]);
            body.consume(count);
            copied += count as u64;
        }
        Ok(())
    }
}
