//! A line on standard error that says what a command is waiting for.

use std::io::{self, Write};

use textwrap::core::display_width;

use super::console::Display;

const ERASE_LINE: &str = "\r\x1b[K";

/// On a terminal, one line is rewritten. If standard error is a file or a pipe, each change adds a line.
pub struct StatusLine {
    display: Display,
    last_state: String,
}

impl StatusLine {
    pub fn new(display: Display) -> Self {
        Self { display, last_state: String::new() }
    }

    /// Shows `prefix` and `state`. A change of the prefix alone, such as a countdown, adds no line to a log.
    pub fn show(&mut self, prefix: &str, state: String) {
        let mut line = self.display.safe_line(&format!("{prefix}: {state}"));
        match self.terminal_width() {
            Some(width) => {
                while display_width(&line) >= width {
                    line.pop();
                }
                self.write(&format!("{ERASE_LINE}{line}"));
            }
            None if state != self.last_state => self.write(&(line + "\n")),
            None => {}
        }
        self.last_state = state;
    }

    pub fn clear(self) {
        if !self.last_state.is_empty() && self.terminal_width().is_some() {
            self.write(ERASE_LINE);
        }
    }

    /// Returns None where a line cannot be rewritten.
    fn terminal_width(&self) -> Option<usize> {
        let is_dumb = std::env::var_os("TERM").is_some_and(|kind| kind == "dumb");
        if self.display.verbose || is_dumb {
            return None;
        }
        let (width, _) = terminal_size::terminal_size_of(io::stderr())?;
        Some(usize::from(width.0).max(1))
    }

    fn write(&self, text: &str) {
        if !self.display.quiet {
            // A failure to write to standard error cannot be reported anywhere.
            let _ = io::stderr().write_all(text.as_bytes());
        }
    }
}
