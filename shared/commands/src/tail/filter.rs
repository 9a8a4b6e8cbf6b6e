//! Applies `--since` to the lines of one file.

use yarn_logs::streaming::{ContainerLogs, Lines, SinceFilter};
use yarn_output::console::Console;

pub struct TimeFilter {
    filter: Option<SinceFilter>,
    console: Console,
    /// The warning for a file without times, until it has been printed.
    warning: Option<String>,
}

impl TimeFilter {
    pub fn new(since: Option<&SinceFilter>, logs: &ContainerLogs, file: &str, console: Console) -> Self {
        let started = logs.container.started.or(logs.of.app.started);
        // All lines of a container that started later are wanted, whether they have a time or not.
        let filter = since.filter(|since| started.is_none_or(|started| since.is_later_than(started))).cloned();
        let id = logs.container.id;
        let warning = format!("{file} of {id} has lines without a time, which --since cannot leave out.");
        Self { filter, console, warning: Some(warning) }
    }

    pub fn apply<'a>(&mut self, lines: Lines<'a>) -> Lines<'a> {
        let Some(filter) = &mut self.filter else { return lines };
        let lines = filter.apply(lines);
        if let Some(warning) = self.warning.take_if(|_| !filter.has_seen_time()) {
            self.console.warn(&warning);
        }
        lines
    }
}
