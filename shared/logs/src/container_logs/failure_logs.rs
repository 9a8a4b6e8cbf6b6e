//! Reads the ends of those files of a container that may explain its failure.

use std::cmp::Reverse;

use yarn_client::rest::in_parallel;
use yarn_failure::{Origin, Text, TextKind};
use yarn_model::history::{AppReport, Container};
use yarn_model::{Gaps, MissingLog, Order};

use super::app_history::AppHistory;
use super::files::Tail;

const MAX_FILES: usize = 8;
/// This file contains no errors, but it has the JVM's flags.
const LAUNCH_SCRIPT: &str = "launch_container.sh";
/// Parts of file names, from most to least useful. A program's last error is in stdout as often as in stderr.
const NAMES_BY_PRIORITY: [&str; 8] = ["stdout", "stderr", ".out", ".err", "syslog", LAUNCH_SCRIPT, "hs_err", ".log"];
const SKIPPED_EXTENSIONS: [&str; 4] = [".hprof", ".gz", ".jfr", ".dot"];

pub struct FailureLogs {
    pub container: Container,
    files: Vec<ReadFile>,
    /// The log files that were not read.
    pub gaps: Gaps,
    pub missing_launch_script: Option<MissingLog>,
}

struct ReadFile {
    name: String,
    tail: Tail,
}

impl ReadFile {
    /// Web pages lose a few bytes in their encoding, so a small difference is not counted.
    fn is_truncated(&self) -> bool {
        self.tail.size > self.tail.bytes.len() as u64 + self.tail.size / 64
    }
}

impl AppHistory<'_> {
    /// Reads the last `max_bytes` of each useful file. It fails if every log file fails.
    pub(super) fn read_failure_logs(
        &self,
        app: &AppReport,
        container: &Container,
        max_bytes: u64,
    ) -> Result<FailureLogs, MissingLog> {
        let listing = self.list_logs(app, container)?;
        let mut logs = FailureLogs {
            container: container.clone(),
            files: Vec::new(),
            gaps: listing.log_gaps(),
            missing_launch_script: listing
                .missing
                .iter()
                .find(|gap| gap.file.as_deref() == Some(LAUNCH_SCRIPT))
                .cloned(),
        };
        let useful = listing.files.iter().filter(|file| file.size > 0 && is_useful(&file.name));
        let mut names: Vec<&str> = useful.map(|file| file.name.as_str()).collect();
        names.order_by_key(|&name| {
            (is_rotated(name), priority(name), Reverse(yarn_failure::tez_dag_number(name)), name)
        });
        if names.len() > MAX_FILES {
            logs.gaps.add(format!("Only {MAX_FILES} of the {} log files of {} were read.", names.len(), container.id));
            names.truncate(MAX_FILES);
        }

        let tails = in_parallel(&names, |name| self.read_tail(app, container, &listing, name, max_bytes));
        let mut first_error = None;
        for (name, tail) in names.into_iter().zip(tails) {
            match tail {
                Ok(tail) => logs.files.push(ReadFile { name: name.to_owned(), tail }),
                Err(missing) if name == LAUNCH_SCRIPT => logs.missing_launch_script = Some(missing),
                Err(missing) => {
                    logs.gaps.add_missing_log(&missing);
                    first_error.get_or_insert(missing);
                }
            }
        }
        match first_error {
            Some(missing) if logs.log_files().next().is_none() => Err(missing),
            _ => Ok(logs),
        }
    }
}

fn is_useful(name: &str) -> bool {
    if yarn_failure::is_setup_file(name) {
        return name == LAUNCH_SCRIPT;
    }
    // Tez's history repeats its log as JSON.
    !name.starts_with("gc")
        && !name.starts_with("history.txt")
        && !SKIPPED_EXTENSIONS.iter().any(|extension| name.ends_with(extension))
}

/// A file with a lower number is more likely to contain the cause.
fn priority(name: &str) -> usize {
    NAMES_BY_PRIORITY.iter().position(|part| name.contains(part)).unwrap_or(NAMES_BY_PRIORITY.len())
}

fn is_rotated(name: &str) -> bool {
    name.rsplit_once('.').is_some_and(|(_, extension)| extension.parse::<u16>().is_ok())
}

impl FailureLogs {
    fn log_files(&self) -> impl Iterator<Item = &ReadFile> {
        self.files.iter().filter(|file| file.name != LAUNCH_SCRIPT)
    }

    /// Returns the files in the form that `failure` analyses.
    pub fn texts(&self) -> Vec<Text> {
        let mut texts = Vec::new();
        for file in &self.files {
            let origin = Origin {
                container: Some(self.container.id),
                host: self.container.host.clone(),
                first_line: if file.is_truncated() { None } else { Some(1) },
                ..Origin::new(TextKind::Log, format!("{} of {}", file.name, self.container.id))
            };
            texts.extend(yarn_failure::read_container_log(&file.tail.bytes, &file.name, origin));
        }
        texts
    }

    /// Returns all log files joined into one text.
    pub fn plain_text(&self) -> String {
        self.log_files().map(|file| String::from_utf8_lossy(&file.tail.bytes) + "\n").collect()
    }

    /// Returns whether only the end of some file was read.
    pub fn is_truncated(&self) -> bool {
        self.files.iter().any(ReadFile::is_truncated)
    }

    /// Returns the gaps for earlier lines that were not read.
    pub fn unread_start_gaps(&self) -> Gaps {
        let id = self.container.id;
        let mut gaps = Gaps::default();
        for file in self.files.iter().filter(|file| file.is_truncated()) {
            let read_kib = file.tail.bytes.len() >> 10;
            let total_kib = file.tail.size >> 10;
            gaps.add(format!(
                "Only the last {read_kib} KiB of the {total_kib} KiB of {} of {id} were read.",
                file.name
            ));
        }
        gaps
    }

    /// Returns the gaps for earlier lines that were not read, or that rotation may have deleted.
    pub fn truncation_gaps(&self) -> Gaps {
        let id = self.container.id;
        let mut gaps = self.unread_start_gaps();
        if let Some(file) = self.files.iter().find(|file| is_rotated(&file.name)) {
            gaps.add(format!(
                "The logs of {id} are rotated ({}), so their oldest lines may have been deleted.",
                file.name
            ));
        }
        gaps
    }
}
