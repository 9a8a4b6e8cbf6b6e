//! Standard output for an answer that is printed while it arrives, from several threads.

use std::io::{self, ErrorKind, Write};
use std::os::fd::AsRawFd;
use std::sync::Arc;
use std::sync::atomic::{AtomicU8, Ordering};

use anstream::AutoStream;
use owo_colors::{AnsiColors, OwoColorize};
use yarn_error::Error;

use super::console::{Console, Display};
use super::escape;

/// Red is left out, because it would look like an error.
const PREFIX_COLORS: [AnsiColors; 5] =
    [AnsiColors::Cyan, AnsiColors::Green, AnsiColors::Yellow, AnsiColors::Magenta, AnsiColors::Blue];
const NO_ANSWER: i32 = 2;

/// When standard output is closed, the process ends at once, whatever its threads are waiting for.
pub struct Stream {
    display: Display,
    has_color: bool,
    status_if_closed: Arc<AtomicU8>,
}

impl Stream {
    pub fn new(display: Display) -> Self {
        let has_color = match Console::new(display).color() {
            anstream::ColorChoice::Auto => AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never,
            choice => choice != anstream::ColorChoice::Never,
        };
        Self { display, has_color, status_if_closed: Arc::default() }
    }

    /// Sets the exit status for the case that the pipe is closed.
    pub fn set_status_if_closed(&self, status: u8) {
        self.status_if_closed.store(status, Ordering::Relaxed);
    }

    /// A closed pipe is otherwise noticed only at the next write, which a quiet log may never cause.
    pub fn exit_when_pipe_is_closed(&self) {
        let status = self.status_if_closed.clone();
        std::thread::spawn(move || {
            // Without any requested event, poll returns only for an error or a hangup.
            let mut stdout = libc::pollfd { fd: io::stdout().as_raw_fd(), events: 0, revents: 0 };
            // SAFETY: the pointer is to one initialised pollfd, which outlives the call.
            while unsafe { libc::poll(&raw mut stdout, 1, -1) } < 0 {
                if io::Error::last_os_error().kind() != ErrorKind::Interrupted {
                    return;
                }
            }
            if stdout.revents & (libc::POLLERR | libc::POLLHUP) != 0 {
                std::process::exit(status.load(Ordering::Relaxed).into());
            }
        });
    }

    /// Returns a label for lines of a log. Labels with the same `color_number` have the same colour.
    pub fn prefix(&self, label: &str, color_number: u64) -> String {
        let label = self.display.safe_line(label);
        if !self.has_color {
            return label;
        }
        label.color(PREFIX_COLORS[(color_number % PREFIX_COLORS.len() as u64) as usize]).to_string()
    }

    /// Appends a line of a log that is redacted already. Its tabs stay, because they indent stack traces.
    pub fn push_log_line(&self, batch: &mut String, prefix: &str, line: &str, is_dimmed: bool) {
        *batch += prefix;
        let is_plain = line.bytes().all(|byte| matches!(byte, b' '..=b'~' | b'\t'));
        let escaped = (!is_plain).then(|| line.split('\t').map(escape::terminal).collect::<Vec<_>>().join("\t"));
        let line = escaped.as_deref().unwrap_or(line);
        if is_dimmed && self.has_color {
            *batch += &line.dimmed().to_string();
        } else {
            *batch += line;
        }
        batch.push('\n');
    }

    /// Appends one JSON object whose texts are redacted already.
    pub fn push_json(&self, batch: &mut String, value: &impl serde::Serialize) {
        *batch += &escape::json(&serde_json::to_string(value).unwrap_or_default());
        batch.push('\n');
    }

    /// Appends one row whose cells are redacted already.
    pub fn push_tsv(&self, batch: &mut String, cells: &[&str]) {
        *batch += &cells.iter().map(|cell| escape::tsv(cell)).collect::<Vec<_>>().join("\t");
        batch.push('\n');
    }

    /// Writes whole lines. The lines of another thread never come between them.
    pub fn write(&self, batch: &str) {
        if self.display.quiet {
            return;
        }
        let mut stdout = io::stdout().lock();
        match stdout.write_all(batch.as_bytes()).and_then(|()| stdout.flush()) {
            Ok(()) => {}
            Err(cause) if cause.kind() == ErrorKind::BrokenPipe => {
                std::process::exit(self.status_if_closed.load(Ordering::Relaxed).into())
            }
            Err(cause) => {
                let error = Error::new(format!("cannot write the answer: {cause}"));
                Console::new(self.display).error(&error.help("check where standard output goes"));
                std::process::exit(NO_ANSWER)
            }
        }
    }
}
