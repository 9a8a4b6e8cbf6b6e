//! A progress bar with its messages, and the confirmation prompt of `yarn-collect`, all on standard error.

use std::io::{self, BufRead, Write};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use yarn_collect::ProgressReporter;

use super::console::Display;

/// The resolution of the progress bar.
const BAR_LENGTH: u64 = 1000;

pub struct Progress {
    bar: ProgressBar,
    display: Display,
    assume_yes: bool,
}

impl Progress {
    /// The bar is shown only on a terminal. With `assume_yes`, the user is not asked to confirm anything.
    pub fn new(display: Display, assume_yes: bool) -> Self {
        let bar = if display.quiet || display.verbose { ProgressBar::hidden() } else { ProgressBar::new(BAR_LENGTH) };
        if let Ok(style) = ProgressStyle::with_template("{elapsed:>4} {msg:28} [{wide_bar}]") {
            bar.set_style(style.progress_chars("=> "));
        }
        Self { bar, display, assume_yes }
    }
}

/// Ignores a failure, because there is nowhere else to report it.
fn write_to_stderr(text: &str) {
    let _ = io::stderr().write_all(text.as_bytes());
}

fn wrap_to_terminal(text: &str) -> String {
    let width =
        terminal_size::terminal_size_of(io::stderr()).map_or(usize::MAX, |(width, _)| usize::from(width.0).max(40));
    textwrap::fill(text, textwrap::Options::new(width).break_words(false)) + "\n"
}

impl ProgressReporter for Progress {
    fn start_step(&self, name: &str) {
        self.bar.set_position(0);
        self.bar.set_message(name.to_owned());
        if !self.bar.is_hidden() {
            self.bar.enable_steady_tick(Duration::from_millis(250));
        }
    }

    fn set_progress(&self, done: u64, total: u64) {
        self.bar.set_position(done.saturating_mul(BAR_LENGTH) / total.max(1));
    }

    fn notify(&self, text: &str, command: Option<&str>) {
        let command = command.map(|command| format!("  {}\n", self.display.safe_line(command))).unwrap_or_default();
        self.bar.suspend(|| write_to_stderr(&(wrap_to_terminal(&self.display.safe_line(text)) + &command)));
    }

    fn confirm(&self, warning: &str) -> bool {
        self.notify(&format!("warning: {warning}"), None);
        if self.assume_yes {
            return true;
        }
        // `suspend` would lock the bar during the prompt, and the Ctrl-C handler could then not clear it.
        self.bar.disable_steady_tick();
        let was_shown = !self.bar.is_hidden();
        self.bar.set_draw_target(indicatif::ProgressDrawTarget::hidden());
        write_to_stderr(if was_shown { "\r\x1b[2KSend it? [y/N] " } else { "Send it? [y/N] " });
        let answer = io::stdin().lock().lines().next().and_then(Result::ok).unwrap_or_default();
        if was_shown {
            self.bar.set_draw_target(indicatif::ProgressDrawTarget::stderr());
        }
        ["y", "yes"].contains(&answer.trim().to_ascii_lowercase().as_str())
    }

    fn finish(&self) {
        self.bar.finish_and_clear();
    }
}
