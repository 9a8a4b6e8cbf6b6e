//! Reads a body on another thread, so that the caller can stop waiting for it.
//!
//! A socket timeout is not enough. It ends the response permanently, and it does not fire while a gzip stream
//! keeps arriving but decompresses to nothing.

use std::io::{self, Cursor, Read};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

const CHUNK_BYTES: usize = 64 << 10;
const MAX_QUEUED_CHUNKS: usize = 4;

pub struct BackgroundReader {
    chunks: Receiver<io::Result<Vec<u8>>>,
    current_chunk: Cursor<Vec<u8>>,
}

impl BackgroundReader {
    pub fn start(mut body: impl Read + Send + 'static) -> Self {
        let (sender, chunks) = mpsc::sync_channel(MAX_QUEUED_CHUNKS);
        std::thread::spawn(move || {
            let mut buffer = vec![0; CHUNK_BYTES];
            loop {
                let chunk = match body.read(&mut buffer) {
                    Ok(0) => return,
                    Ok(count) => Ok(buffer[..count].to_vec()),
                    Err(cause) if cause.kind() == io::ErrorKind::Interrupted => continue,
                    Err(cause) => Err(cause),
                };
                let has_failed = chunk.is_err();
                if sender.send(chunk).is_err() || has_failed {
                    return;
                }
            }
        });
        Self { chunks, current_chunk: Cursor::default() }
    }

    /// Returns None if no data arrives within `timeout`. The caller may then try again.
    pub fn read_with_timeout(&mut self, buffer: &mut [u8], timeout: Duration) -> Option<io::Result<usize>> {
        if self.current_chunk.position() == self.current_chunk.get_ref().len() as u64 {
            self.current_chunk = match self.chunks.recv_timeout(timeout) {
                Ok(Ok(chunk)) => Cursor::new(chunk),
                Ok(Err(cause)) => return Some(Err(cause)),
                Err(RecvTimeoutError::Disconnected) => return Some(Ok(0)),
                Err(RecvTimeoutError::Timeout) => return None,
            };
        }
        Some(self.current_chunk.read(buffer))
    }
}
