//! Standard output and standard error.

use std::io::{self, ErrorKind, Write};
use std::sync::Arc;

use anstream::AutoStream;
use clap::{ColorChoice, ValueEnum};

use super::screen::{Screen, Tone};
use super::{Report, escape};
use crate::error::{Error, Result};
use crate::source::Tracer;

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum Format {
    Table,
    Json,
    Tsv,
}

#[derive(Clone, Copy, Debug)]
pub struct Display {
    pub format: Format,
    pub color: ColorChoice,
    pub quiet: bool,
    pub verbose: bool,
}

#[derive(Clone, Copy)]
pub struct Console(Display);

impl Console {
    pub fn new(display: Display) -> Self {
        Self(display)
    }

    /// A reader that has gone away is no error: the exit status still carries the verdict.
    pub fn answer(&self, report: &impl Report) -> Result<()> {
        if self.0.quiet {
            return Ok(());
        }
        let text = match self.0.format {
            Format::Table => {
                let mut screen = Screen::new(width(terminal_size::terminal_size_of(io::stdout())));
                report.draw(&mut screen);
                screen.finish()
            }
            Format::Json => {
                escape::json(&serde_json::to_string_pretty(report).map_err(|cause| Error::new(cause.to_string()))?)
                    + "\n"
            }
            Format::Tsv => report
                .tsv()
                .iter()
                .map(|row| row.iter().map(|cell| escape::tsv(cell)).collect::<Vec<_>>().join("\t") + "\n")
                .collect(),
        };
        let mut out = AutoStream::new(io::stdout().lock(), self.color());
        match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
            Err(cause) if cause.kind() != ErrorKind::BrokenPipe => {
                Err(Error::new(format!("cannot write the answer: {cause}")).help("check where standard output goes"))
            }
            _ => Ok(()),
        }
    }

    pub fn warn(&self, text: &str) {
        if !self.0.quiet {
            self.aside(|screen| screen.labelled("warning:", Tone::Doubt, text));
        }
    }

    pub fn error(&self, error: &Error) {
        self.aside(|screen| {
            screen.labelled("error:", Tone::Bad, &error.message);
            error.tried.iter().for_each(|attempt| screen.labelled("tried:", Tone::Dim, attempt));
            error.help.iter().for_each(|help| screen.labelled(" help:", Tone::Strong, help));
        });
    }

    pub fn tracer(&self) -> Tracer {
        let verbose = self.0.verbose;
        Arc::new(move |line| {
            if verbose {
                let _ = io::stderr().write_all(format!("{}\n", escape::terminal(line)).as_bytes());
            }
        })
    }

    /// Turns a bug into an ordinary error message.
    pub fn report_panics(self) {
        std::panic::set_hook(Box::new(move |panic| {
            let place = panic.location().map(ToString::to_string).unwrap_or_default();
            let message = format!("internal fault at {place}: {}", panic.payload_as_str().unwrap_or("no details"));
            self.error(
                &Error::new(message)
                    .help("this is a bug; please report it with the command line and the Hadoop release"),
            );
        }));
    }

    fn aside(&self, draw: impl FnOnce(&mut Screen)) {
        let mut screen = Screen::new(width(terminal_size::terminal_size_of(io::stderr())));
        draw(&mut screen);
        // There is nowhere left to report a failure to.
        let _ = AutoStream::new(io::stderr().lock(), self.color()).write_all(screen.finish().as_bytes());
    }

    fn color(&self) -> anstream::ColorChoice {
        match self.0.color {
            ColorChoice::Auto => anstream::ColorChoice::Auto,
            ColorChoice::Always => anstream::ColorChoice::Always,
            ColorChoice::Never => anstream::ColorChoice::Never,
        }
    }
}

/// In a pipe nothing is wrapped, so that `grep` sees whole lines, unless `COLUMNS` asks for it.
fn width(terminal: Option<(terminal_size::Width, terminal_size::Height)>) -> Option<usize> {
    let asked = || std::env::var("COLUMNS").ok()?.parse().ok();
    terminal.map(|(width, _)| usize::from(width.0)).or_else(asked).filter(|&width| width > 0)
}
