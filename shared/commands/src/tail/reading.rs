//! Finds the selected files of one application, and keeps track of what could not be read.

use std::collections::BTreeSet;
use std::sync::Mutex;

use indicatif::HumanBytes;
use yarn_client::lock;
use yarn_client::rest::logs::LogFile;
use yarn_error::{Error, Result};
use yarn_logs::streaming::{AppLogs, ContainerLogs, FileSelection, Scope, SinceFilter};
use yarn_model::history::Container;
use yarn_model::{Gaps, MissingLog};
use yarn_output::console::Console;
use yarn_output::units::{counted, either};

use super::targets::Target;

pub struct Reading<'a> {
    pub logs: AppLogs<'a>,
    pub containers: Vec<Container>,
    target: &'a Target,
    files: &'a FileSelection,
    since: Option<&'a SinceFilter>,
    progress: Mutex<Progress>,
}

#[derive(Default)]
struct Progress {
    coverage: Coverage,
    /// Why some logs could not be read.
    failures: BTreeSet<String>,
    /// What else limits the answer.
    warnings: BTreeSet<String>,
    unselected_names: BTreeSet<String>,
}

/// How much an answer is based on.
#[derive(Clone, Copy, Default)]
pub struct Coverage {
    pub containers: usize,
    pub files: usize,
    /// Some selected logs could not be read.
    pub has_failures: bool,
}

impl Coverage {
    pub fn describe(self) -> String {
        format!("{} of {}", counted(self.files, "file"), counted(self.containers, "container"))
    }
}

impl std::ops::AddAssign for Coverage {
    fn add_assign(&mut self, other: Self) {
        self.containers += other.containers;
        self.files += other.files;
        self.has_failures |= other.has_failures;
    }
}

impl<'a> Reading<'a> {
    pub fn new(
        logs: AppLogs<'a>,
        target: &'a Target,
        files: &'a FileSelection,
        since: Option<&'a SinceFilter>,
    ) -> Self {
        let mut gaps = Gaps::default();
        let containers = target.containers.find(logs, &mut gaps);
        let progress = Progress { warnings: gaps.sentences.into_iter().collect(), ..Progress::default() };
        Self { logs, containers, target, files, since, progress: Mutex::new(progress) }
    }

    /// Returns a container's logs and its selected files, or `None` if they cannot be listed.
    pub fn open(&self, container: &'a Container) -> Option<(ContainerLogs<'a>, Vec<LogFile>)> {
        let logs = self.logs.open(container).map_err(|missing| self.add_failure(missing)).ok()?;
        let (mut selected, others): (Vec<_>, Vec<_>) =
            logs.files().iter().cloned().partition(|file| self.files.includes(&file.name));
        let mut progress = lock(&self.progress);
        progress.coverage.containers += usize::from(!selected.is_empty());
        progress.coverage.files += selected.len();
        progress.unselected_names.extend(others.into_iter().map(|file| file.name));
        for missing in logs.missing() {
            if missing.file.as_ref().is_none_or(|name| self.files.includes(name)) {
                progress.failures.insert(missing.message.clone());
            }
        }
        if let Some(since) = self.since {
            selected.retain(|file| file.modified.is_none_or(|modified| !since.is_later_than(modified)));
        }
        Some((logs, selected))
    }

    /// Warns if the start of a file is wanted, and a bundle has only its end.
    pub fn check_start(&self, logs: &ContainerLogs, file: &LogFile) {
        let dropped = logs.first_offset(file);
        if dropped > 0 {
            let (name, id) = (&file.name, logs.container.id);
            self.add_warning(format!("The bundle lacks the first {} of {name} of {id}.", HumanBytes(dropped)));
        }
    }

    pub fn add_warning(&self, sentence: String) {
        lock(&self.progress).warnings.insert(sentence);
    }

    pub fn add_failure(&self, missing: MissingLog) {
        lock(&self.progress).failures.insert(missing.message);
    }

    /// Records that a selected file could not be read.
    pub fn add_file_failure(&self, missing: MissingLog) {
        lock(&self.progress).coverage.files -= 1;
        self.add_failure(missing);
    }

    /// Prints what could not be read. It is an error if nothing was read.
    pub fn finish(&self, console: &Console) -> Result<Coverage> {
        let Progress { coverage, mut failures, warnings, unselected_names } =
            std::mem::take(&mut *lock(&self.progress));
        let has_failures = !failures.is_empty();
        let reason = if coverage.files == 0 { failures.pop_first() } else { None };
        for sentence in warnings.union(&failures) {
            console.warn(sentence);
        }
        let id = self.target.app.id;
        if coverage.files > 0 {
            Ok(Coverage { has_failures, ..coverage })
        } else if let Some(reason) = reason {
            Err(Error::new(format!("no log of {id} could be read. {reason}")))
        } else if self.containers.is_empty() {
            Err(no_container_error(self.target))
        } else {
            let names = either(&Vec::from_iter(unselected_names));
            Err(Error::new(format!("the selected containers of {id} have no such log file"))
                .help(format!("pass --file with {names}, or with '*' for all files")))
        }
    }
}

pub fn no_container_error(target: &Target) -> Error {
    let Target { app, containers } = target;
    let id = app.id;
    if containers.scope == Scope::Failed {
        Error::new(format!("no container of {id} is known to have failed")).help("--errors searches all containers")
    } else if let Some(number) = containers.attempt {
        Error::new(format!("attempt {number} of {id} has no selected container"))
            .help(format!("yarn-attempts {id} lists the attempts"))
    } else if app.has_ended() {
        Error::new(format!("{id} has ended, and no container of it is known")).help(format!("yarn-exit {id} says why"))
    } else {
        Error::new(format!("{id} is {} and has no container yet", app.state))
            .help(format!("pass -f to wait for it; yarn-why {id} says why it is waiting"))
    }
}
