//! Text for a terminal: redacted, escaped, wrapped to its width, and coloured.

use owo_colors::{OwoColorize, Style};
use tabled::builder::Builder;
use tabled::settings::object::Columns;
use tabled::settings::{Alignment, Padding};
use textwrap::core::display_width;

use super::escape;
use super::redaction::Redaction;

const COLUMN_GAP: usize = 2;
const FIELD_WIDTH: usize = 13;
/// Keeps a unit on the same line as its number.
const NO_BREAK_SPACE: char = '\u{a0}';
/// A column is not squeezed below this; the table overflows instead.
const MIN_COLUMN_WIDTH: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tone {
    Plain,
    Strong,
    Dim,
    Good,
    Doubt,
    Bad,
}

pub struct Column {
    pub title: String,
    pub right: bool,
    /// Whether it may wrap when the table is too wide.
    pub wraps: bool,
    /// Whether it is cut off instead of wrapped, so that each row stays one line.
    pub is_clipped: bool,
}

impl Column {
    pub fn text(title: &str) -> Self {
        Self { title: title.to_owned(), right: false, wraps: true, is_clipped: false }
    }

    pub fn clipped(title: &str) -> Self {
        Self { is_clipped: true, ..Self::text(title) }
    }

    pub fn word(title: &str) -> Self {
        Self { wraps: false, ..Self::text(title) }
    }

    pub fn number(title: &str) -> Self {
        Self { right: true, ..Self::word(title) }
    }
}

pub struct Screen {
    width: usize,
    live: bool,
    redaction: Redaction,
    text: String,
}

impl Screen {
    pub fn new(width: Option<usize>, redaction: Redaction) -> Self {
        Self { width: width.unwrap_or(1 << 20).max(2 * MIN_COLUMN_WIDTH), live: false, redaction, text: String::new() }
    }

    pub fn finish(self) -> String {
        self.text
    }

    /// Whether the screen is an update of `--watch`.
    pub fn is_live(&self) -> bool {
        self.live
    }

    pub fn live(self, live: bool) -> Self {
        Self { live, ..self }
    }

    pub fn width(&self) -> usize {
        self.width
    }

    /// Adds an empty line, unless the last line is empty.
    pub fn blank(&mut self) {
        if !self.text.is_empty() && !self.text.ends_with("\n\n") {
            self.text.push('\n');
        }
    }

    /// Adds a paragraph behind a label. The labels of all fields have the same width.
    pub fn field(&mut self, label: &str, tone: Tone, text: &str) {
        self.labelled(&format!("{label:FIELD_WIDTH$}"), tone, text);
    }

    pub fn paragraph(&mut self, tone: Tone, text: &str) {
        for line in wrap(&self.safe(text), self.width, false) {
            self.text += &(paint(&line, tone) + "\n");
        }
    }

    /// Adds text behind a label, with a hanging indent.
    pub fn labelled(&mut self, label: &str, tone: Tone, text: &str) {
        let indent = display_width(label) + 1;
        for (number, line) in wrap(&self.safe(text), self.width - indent, false).iter().enumerate() {
            // A word that is too long for its place, such as a property, moves left and stays whole.
            let overflow = (indent + display_width(line)).saturating_sub(self.width);
            let lead = if number == 0 && !label.trim().is_empty() {
                paint(label, tone) + " "
            } else {
                " ".repeat(indent.saturating_sub(overflow))
            };
            self.text += &format!("{lead}{line}\n");
        }
    }

    /// Adds a dimmed line below a field.
    pub fn remark(&mut self, text: &str) {
        for line in wrap(&self.safe(text), self.width.saturating_sub(FIELD_WIDTH + 3), false) {
            self.text += &format!("{:1$}{2}\n", "", FIELD_WIDTH + 3, paint(&line, Tone::Dim));
        }
    }

    /// Adds a line to copy below a field. It is never wrapped.
    pub fn command(&mut self, text: &str) {
        self.commands(&[text.to_owned()]);
    }

    /// Adds lines to copy. All are indented less if the longest would not fit.
    pub fn commands(&mut self, lines: &[String]) {
        let lines: Vec<_> = lines.iter().map(|line| self.safe(line)).collect();
        let longest = lines.iter().map(|line| display_width(line)).max().unwrap_or(0);
        let indent = (FIELD_WIDTH + 3).min(self.width.saturating_sub(longest));
        for line in lines {
            self.text += &format!("{:indent$}{line}\n", "");
        }
    }

    /// Adds what the user and an admin can do. An empty text is left out.
    pub fn advice(&mut self, user_can: &str, admin_can: &str) {
        for (label, text) in [("You can", user_can), ("An admin can", admin_can)] {
            if !text.is_empty() {
                self.field(label, Tone::Strong, text);
            }
        }
    }

    pub fn table(&mut self, columns: &[Column], rows: Vec<(Tone, Vec<String>)>) {
        let header = (Tone::Dim, columns.iter().map(|column| column.title.clone()).collect());
        let escaped = |(tone, cells): (Tone, Vec<String>)| {
            let safe =
                |(cell, column): (&String, &Column)| escape::terminal(&self.redaction.labelled(&column.title, cell));
            (tone, cells.iter().zip(columns).map(safe).collect::<Vec<_>>())
        };
        let rows: Vec<_> = [header].into_iter().chain(rows).map(escaped).collect();
        let widths = self.widths(columns, &rows);

        let mut builder = Builder::default();
        for (tone, cells) in &rows {
            let cell = |((text, &width), column): ((&String, &usize), &Column)| {
                if column.is_clipped {
                    return paint(&clip(text, width), *tone);
                }
                wrap(text, width, true).iter().map(|line| paint(line, *tone)).collect::<Vec<_>>().join("\n")
            };
            builder.push_record(cells.iter().zip(&widths).zip(columns).map(cell));
        }
        let mut table = builder.build();
        table.with(tabled::settings::Style::empty()).with(Padding::new(0, COLUMN_GAP, 0, 0));
        for (position, _) in columns.iter().enumerate().filter(|(_, column)| column.right) {
            table.modify(Columns::one(position), Alignment::right());
        }
        for line in table.to_string().lines() {
            self.text += line.trim_end();
            self.text.push('\n');
        }
    }

    /// Redacts and escapes. This comes before wrapping, which could separate a secret from its name.
    fn safe(&self, text: &str) -> String {
        escape::terminal(&self.redaction.text(text))
    }

    /// Returns the width of each column. The widest one that may wrap is narrowed until the table fits.
    fn widths(&self, columns: &[Column], rows: &[(Tone, Vec<String>)]) -> Vec<usize> {
        let unwrapped_width =
            |position: usize| rows.iter().map(|(_, cells)| display_width(&cells[position])).max().unwrap_or(0);
        let mut widths: Vec<_> = (0..columns.len()).map(unwrapped_width).collect();
        let excess = (widths.iter().sum::<usize>() + COLUMN_GAP * (columns.len() - 1)).saturating_sub(self.width);
        for _ in 0..excess {
            let wrappable =
                widths.iter_mut().zip(columns).filter(|(width, column)| column.wraps && **width > MIN_COLUMN_WIDTH);
            let Some(widest) = wrappable.map(|(width, _)| width).max() else { break };
            *widest -= 1;
        }
        widths
    }
}

fn clip(text: &str, width: usize) -> String {
    const ELLIPSIS: &str = "...";
    if display_width(text) <= width {
        return text.to_owned();
    }
    let start = tabled::settings::width::Truncate::truncate(text, width.saturating_sub(ELLIPSIS.len()));
    format!("{start}{ELLIPSIS}")
}

/// Breaks at spaces only, so that flags, paths and properties stay whole wherever there is room.
fn wrap(text: &str, width: usize, break_words: bool) -> Vec<String> {
    // Text that fits is left alone, so that the leading spaces of the queue tree stay.
    if display_width(text) <= width {
        return vec![text.to_owned()];
    }
    let options = textwrap::Options::new(width.max(1))
        .word_splitter(textwrap::WordSplitter::NoHyphenation)
        .break_words(break_words);
    let with_no_break_spaces = ["MiB", "GiB", "TiB", "vcore"]
        .iter()
        .fold(text.to_owned(), |text, unit| text.replace(&format!(" {unit}"), &format!("{NO_BREAK_SPACE}{unit}")));
    textwrap::wrap(&with_no_break_spaces, options).into_iter().map(|line| line.replace(NO_BREAK_SPACE, " ")).collect()
}

fn paint(text: &str, tone: Tone) -> String {
    let style = match tone {
        Tone::Plain => return text.to_owned(),
        _ if text.is_empty() => return String::new(),
        Tone::Strong => Style::new().bold(),
        Tone::Dim => Style::new().dimmed(),
        Tone::Good => Style::new().green().bold(),
        Tone::Doubt => Style::new().yellow().bold(),
        Tone::Bad => Style::new().red().bold(),
    };
    text.style(style).to_string()
}
