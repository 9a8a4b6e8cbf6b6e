//! An HTTP response whose body is read within limits of size and time.

use std::io::{self, Read};
use std::time::{Duration, Instant};

use ureq::http::HeaderMap;

use super::background_reader::BackgroundReader;
use super::request::HttpRequest;
use crate::options::Tracer;
use crate::route::Keep;
use crate::source::{ByteRange, FilePart};

const MIB: u64 = 1 << 20;
/// A download times out if it receives less than this many bytes within the idle timeout.
const MIN_PROGRESS_BYTES: u64 = 64 << 10;
const EXCERPT_BYTES: u64 = 8 << 10;
/// The endpoints whose replies are small even on a large cluster.
const SMALL_REPLIES: [&str; 5] = ["/info", "/metrics", "/conf", "/get-node-labels", "/scheduler-overview"];

/// Returns the size limit of the body after decompression. With 20,000 nodes the largest reply, `/nodes`, is 40 MB.
fn max_body_bytes(request: &HttpRequest) -> u64 {
    if request.range.is_some() {
        return 1024 * MIB;
    }
    let path = request.route.path_without_query();
    match request.route.keep {
        Keep::Last(length) => length.saturating_add(1024 * MIB),
        Keep::Whole if SMALL_REPLIES.iter().any(|endpoint| path.ends_with(endpoint)) => 16 * MIB,
        Keep::Whole => 256 * MIB,
    }
}

/// Times a request, and writes the line that `-v` prints when the request ends.
pub struct RequestTrace {
    tracer: Tracer,
    request: String,
    started: Instant,
}

impl RequestTrace {
    pub fn start(tracer: &Tracer, request: String) -> Self {
        Self { tracer: tracer.clone(), request, started: Instant::now() }
    }

    pub fn finish(&self, outcome: &str) {
        (self.tracer)(&format!("{}: {outcome}, {} ms", self.request, self.started.elapsed().as_millis()));
    }
}

enum Body {
    /// Read on the calling thread, under the connection's own timeout.
    Direct(Box<dyn Read + Send>),
    Background(BackgroundReader),
}

/// A check that runs each time no data has arrived for `interval`.
pub struct StallCheck {
    pub interval: Duration,
    /// Returns true if the request should be abandoned.
    pub should_abandon: Box<dyn FnMut() -> bool + Send>,
}

pub struct Response {
    pub status: u16,
    pub headers: HeaderMap,
    body: Body,
    stall_check: Option<StallCheck>,
    received_bytes: u64,
    max_bytes: u64,
    deadline: Instant,
    /// Set for a download, whose deadline is extended by this much whenever it makes progress.
    idle_timeout: Option<Duration>,
    trace: RequestTrace,
}

impl Response {
    pub fn new(
        response: ureq::http::Response<ureq::Body>,
        request: &HttpRequest,
        deadline: Instant,
        idle_timeout: Option<Duration>,
        trace: RequestTrace,
    ) -> Self {
        let (head, body) = response.into_parts();
        let body = match idle_timeout {
            Some(_) => Body::Background(BackgroundReader::start(body.into_reader())),
            None => Body::Direct(Box::new(body.into_reader())),
        };
        Self {
            status: head.status.as_u16(),
            headers: head.headers,
            body,
            stall_check: None,
            received_bytes: 0,
            max_bytes: max_body_bytes(request),
            deadline,
            idle_timeout,
            trace,
        }
    }

    pub fn with_stall_check(mut self, check: StallCheck) -> Self {
        if let Body::Direct(body) = &mut self.body {
            let body = std::mem::replace(body, Box::new(io::empty()));
            self.body = Body::Background(BackgroundReader::start(body));
        }
        self.stall_check = Some(check);
        self
    }

    fn read_before_deadline(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let reader = match &mut self.body {
            Body::Direct(body) => return body.read(buffer),
            Body::Background(reader) => reader,
        };
        loop {
            let time_left = self.deadline.saturating_duration_since(Instant::now());
            let wait = self.stall_check.as_ref().map_or(time_left, |check| check.interval.min(time_left));
            if let Some(result) = reader.read_with_timeout(buffer, wait) {
                return result;
            }
            if wait == time_left || self.stall_check.as_mut().is_some_and(|check| (check.should_abandon)()) {
                return Err(timeout_error());
            }
        }
    }

    fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    pub fn redirect_location(&self) -> Option<&str> {
        if (300..400).contains(&self.status) { self.header("location") } else { None }
    }

    pub fn is_success(&self, request: &HttpRequest) -> bool {
        self.status == 200
            || (self.status == 202 && request.changes_state())
            || (request.range.is_some() && matches!(self.status, 206 | 416))
    }

    /// Returns the start of the body. After a read error, it returns what has arrived.
    pub fn into_excerpt(self) -> String {
        let mut excerpt = Vec::new();
        let _ = self.take(EXCERPT_BYTES).read_to_end(&mut excerpt);
        String::from_utf8_lossy(&excerpt).into_owned()
    }

    /// Reads the body to its end, and returns all of it or only its last bytes.
    pub fn bytes(&mut self, keep: Keep) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        match keep {
            Keep::Whole => {
                self.read_to_end(&mut bytes)?;
            }
            Keep::Last(length) => {
                while self.take(length.max(MIN_PROGRESS_BYTES)).read_to_end(&mut bytes)? > 0 {
                    let excess = (bytes.len() as u64).saturating_sub(length);
                    bytes.drain(..excess as usize);
                }
            }
        }
        Ok(bytes)
    }

    /// Returns the requested range of a file, even if the server ignores `Range` and sends the whole file.
    pub fn file_part(&mut self, range: ByteRange) -> io::Result<FilePart> {
        match self.status {
            206 => self.read_partial_content(range),
            // The range starts after the end of the file. The header is `bytes */SIZE`.
            416 => {
                let size = self.content_range_field(2)?;
                Ok(FilePart { bytes: Vec::new(), start: size, size })
            }
            _ => self.read_range_from_whole_file(range),
        }
    }

    /// Reads a response with the header `Content-Range: bytes START-END/SIZE`.
    fn read_partial_content(&mut self, range: ByteRange) -> io::Result<FilePart> {
        let start = self.content_range_field(1)?;
        let size = self.content_range_field(3)?;
        let has_wrong_start = matches!(range, ByteRange::From { start: requested, .. } if requested != start);
        if start > size || has_wrong_start {
            return Err(content_range_error());
        }
        let (ByteRange::Last(length) | ByteRange::From { length, .. }) = range;
        let mut bytes = Vec::new();
        // Reading one more byte reaches the end of the body, so that the connection can be reused.
        self.take(length.saturating_add(1)).read_to_end(&mut bytes)?;
        bytes.truncate(length as usize);
        Ok(FilePart { bytes, start, size })
    }

    fn read_range_from_whole_file(&mut self, range: ByteRange) -> io::Result<FilePart> {
        match range {
            ByteRange::Last(length) => {
                let bytes = self.bytes(Keep::Last(length))?;
                let size = self.received_bytes;
                Ok(FilePart { start: size - bytes.len() as u64, size, bytes })
            }
            ByteRange::From { start, length } => {
                let start = io::copy(&mut self.take(start), &mut io::sink())?;
                let mut bytes = Vec::new();
                self.take(length).read_to_end(&mut bytes)?;
                let size = match self.header("content-length").and_then(|size| size.parse().ok()) {
                    Some(size) => size,
                    None => {
                        io::copy(self, &mut io::sink())?;
                        self.received_bytes
                    }
                };
                Ok(FilePart { bytes, start, size })
            }
        }
    }

    /// Returns a number from the `Content-Range` header. The word `bytes` has index 0.
    fn content_range_field(&self, index: usize) -> io::Result<u64> {
        let field = self.header("content-range").and_then(|header| header.split([' ', '-', '/']).nth(index));
        field.and_then(|field| field.parse().ok()).ok_or_else(content_range_error)
    }
}

impl Read for Response {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.read_before_deadline(buffer)?;
        let received_before = self.received_bytes;
        self.received_bytes += count as u64;
        if self.received_bytes > self.max_bytes {
            return Err(ureq::Error::BodyExceedsLimit(self.max_bytes).into_io());
        }
        let made_progress = self.received_bytes / MIN_PROGRESS_BYTES > received_before / MIN_PROGRESS_BYTES;
        if made_progress && let Some(idle_timeout) = self.idle_timeout {
            self.deadline = Instant::now() + idle_timeout;
        } else if count > 0 && Instant::now() > self.deadline {
            return Err(timeout_error());
        }
        Ok(count)
    }
}

impl Drop for Response {
    fn drop(&mut self) {
        self.trace.finish(&format!("{}, {} bytes", self.status, self.received_bytes));
    }
}

fn timeout_error() -> io::Error {
    ureq::Error::Timeout(ureq::Timeout::RecvBody).into_io()
}

fn content_range_error() -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, "its Content-Range does not match the request")
}
