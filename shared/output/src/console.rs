//! Standard output and standard error.

use std::io::{self, ErrorKind, Write};
use std::sync::Arc;

use anstream::AutoStream;
use clap::{ColorChoice, ValueEnum};
use terminal_size::{Height, Width};
use yarn_client::Tracer;
use yarn_error::{Error, Result};
use yarn_redact::KnownSecrets;

use super::escape;
use super::prometheus::Metrics;
use super::redaction::Redaction;
use super::report::Report;
use super::screen::{Screen, Tone};

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum Format {
    Table,
    Json,
    Tsv,
    /// Only `yarn-capacity` offers this format.
    #[value(skip)]
    Prometheus,
}

/// The flags that decide how a command prints.
#[derive(Clone, Copy, Debug)]
pub struct Display {
    pub format: Format,
    pub color: ColorChoice,
    pub quiet: bool,
    pub verbose: bool,
    pub show_secrets: bool,
}

impl Display {
    pub fn redaction(&self, known: &KnownSecrets) -> Redaction {
        if self.show_secrets { Redaction::OFF } else { Redaction::of(known) }
    }

    /// Returns one line for standard error, redacted and escaped.
    pub fn safe_line(&self, text: &str) -> String {
        escape::terminal(&self.redaction(&KnownSecrets::default()).text(text))
    }
}

#[derive(Clone, Copy)]
pub struct Console(Display);

impl Console {
    pub fn new(display: Display) -> Self {
        Self(display)
    }

    /// Prints the report. A closed pipe is not an error, and the exit status stays that of the answer.
    pub fn answer(&self, report: &impl Report) -> Result<()> {
        self.print(report, false)?;
        Ok(())
    }

    /// Prints one update of `--watch`: on a terminal it replaces the previous one, and JSON takes one line.
    /// Returns false once the pipe is closed.
    pub fn frame(&self, report: &impl Report) -> Result<bool> {
        self.print(report, true)
    }

    fn print(&self, report: &impl Report, is_update: bool) -> Result<bool> {
        if self.0.quiet {
            return Ok(true);
        }
        let terminal = terminal_size::terminal_size_of(io::stdout());
        let redaction = self.0.redaction(&report.secrets());
        let text = match self.0.format {
            Format::Table => table(report, redaction, terminal, is_update),
            Format::Json => json(report, &redaction, is_update).map_err(|cause| Error::new(cause.to_string()))?,
            Format::Tsv => tsv(&report.tsv(), &redaction),
            Format::Prometheus => return Err(Error::new("this answer has no metrics").help("leave out -o prometheus")),
        };
        let clears_screen = is_update && terminal.is_some() && matches!(self.0.format, Format::Table);
        self.write_answer(&text, clears_screen)
    }

    /// Prints the answer of `-o prometheus`.
    pub fn metrics(&self, metrics: &Metrics) -> Result<()> {
        if !self.0.quiet {
            self.write_answer(&metrics.to_text(&self.0.redaction(&KnownSecrets::default())), false)?;
        }
        Ok(())
    }

    /// Returns false if the pipe is closed.
    fn write_answer(&self, text: &str, clears_screen: bool) -> Result<bool> {
        match self.write_stdout(text, clears_screen) {
            Ok(()) => Ok(true),
            Err(cause) if cause.kind() == ErrorKind::BrokenPipe => Ok(false),
            Err(cause) => {
                Err(Error::new(format!("cannot write the answer: {cause}")).help("check where standard output goes"))
            }
        }
    }

    fn write_stdout(&self, text: &str, clears_screen: bool) -> io::Result<()> {
        const CLEAR_SCREEN: &[u8] = b"\x1b[H\x1b[2J";
        let mut stdout = io::stdout().lock();
        if clears_screen {
            stdout.write_all(CLEAR_SCREEN)?;
        }
        let mut stdout = AutoStream::new(stdout, self.color());
        stdout.write_all(text.as_bytes())?;
        stdout.flush()
    }

    /// Prints text without escaping it. It must be our own, or escaped already.
    pub fn verbatim(&self, text: &str) {
        // A closed pipe is not an error.
        let _ = io::stdout().write_all(text.as_bytes());
    }

    /// Prints, for a shell's completion, each value with its description. The shell inserts the value as it is.
    pub fn completions(&self, candidates: impl IntoIterator<Item = (String, String)>) {
        for (value, description) in candidates {
            self.verbatim(&format!("{}\t{}\n", escape::terminal(&value), self.0.safe_line(&description)));
        }
    }

    /// Says on standard error what the command is doing.
    pub fn note(&self, tone: Tone, text: &str) {
        if !self.0.quiet {
            self.print_to_stderr(|screen| screen.paragraph(tone, text));
        }
    }

    pub fn warn(&self, text: &str) {
        if !self.0.quiet {
            self.print_to_stderr(|screen| screen.labelled("warning:", Tone::Doubt, text));
        }
    }

    pub fn error(&self, error: &Error) {
        self.print_to_stderr(|screen| {
            screen.labelled("error:", Tone::Bad, &error.message);
            for attempt in &error.tried {
                screen.labelled("tried:", Tone::Dim, attempt);
            }
            if let Some(help) = &error.help {
                screen.labelled(" help:", Tone::Strong, help);
            }
        });
    }

    /// Returns what prints each request under `--verbose`.
    pub fn tracer(&self) -> Tracer {
        let display = self.0;
        Arc::new(move |line| {
            if display.verbose {
                let _ = io::stderr().write_all(format!("{}\n", display.safe_line(line)).as_bytes());
            }
        })
    }

    /// Turns a bug into an ordinary error message and exit status.
    pub fn exit_on_panic(self, status: i32) {
        std::panic::set_hook(Box::new(move |panic| {
            let place = panic.location().map(ToString::to_string).unwrap_or_default();
            let message = format!("internal error at {place}: {}", panic.payload_as_str().unwrap_or("no details"));
            self.error(
                &Error::new(message)
                    .help("this is a bug; please report it with the command line and the Hadoop release"),
            );
            std::process::exit(status);
        }));
    }

    fn print_to_stderr(&self, draw: impl FnOnce(&mut Screen)) {
        let mut screen = Screen::new(
            width(terminal_size::terminal_size_of(io::stderr())),
            self.0.redaction(&KnownSecrets::default()),
        );
        draw(&mut screen);
        // A failure to write to standard error cannot be reported anywhere.
        let _ = AutoStream::new(io::stderr().lock(), self.color()).write_all(screen.finish().as_bytes());
    }

    pub(super) fn color(&self) -> anstream::ColorChoice {
        match self.0.color {
            ColorChoice::Auto => anstream::ColorChoice::Auto,
            ColorChoice::Always => anstream::ColorChoice::Always,
            ColorChoice::Never => anstream::ColorChoice::Never,
        }
    }
}

fn table(report: &impl Report, redaction: Redaction, terminal: Option<(Width, Height)>, is_update: bool) -> String {
    let mut screen = Screen::new(width(terminal), redaction).live(is_update);
    report.draw(&mut screen);
    let text = screen.finish().trim_end().to_owned();
    match terminal {
        _ if !is_update => text + "\n",
        None => text + "\n\n",
        // The first lines are the most important, so they must not scroll away.
        Some((_, Height(rows))) => {
            text.lines().take(usize::from(rows).max(2) - 1).map(|line| format!("{line}\n")).collect()
        }
    }
}

fn json(report: &impl Report, redaction: &Redaction, on_one_line: bool) -> serde_json::Result<String> {
    let document = if on_one_line { serde_json::to_string(report)? } else { serde_json::to_string_pretty(report)? };
    Ok(escape::json(&redaction.json(&document)?) + "\n")
}

/// The first row is the header.
fn tsv(rows: &[Vec<String>], redaction: &Redaction) -> String {
    let line = |row: &Vec<String>| {
        let titles = rows[0].iter().map(String::as_str).chain(std::iter::repeat(""));
        let cells = row.iter().zip(titles).map(|(cell, title)| escape::tsv(&redaction.labelled(title, cell)));
        cells.collect::<Vec<_>>().join("\t") + "\n"
    };
    rows.iter().map(line).collect()
}

/// In a pipe nothing is wrapped, so that `grep` sees whole lines, unless `COLUMNS` asks for it.
fn width(terminal: Option<(Width, Height)>) -> Option<usize> {
    let from_variable = || std::env::var("COLUMNS").ok()?.parse().ok();
    terminal.map(|(width, _)| usize::from(width.0)).or_else(from_variable).filter(|&width| width > 0)
}
