//! The parsed diagnostics and logs of one attempt, by container and file.

use yarn_model::{ContainerId, Order};

use super::event::{self, Event, Role};
use super::exit_code::{self, ExitMention, Process};
use super::finding::Matcher;
use super::framework::Framework;
use super::parse;
use super::text::{Origin, Text, TextKind};

/// Only an ApplicationMaster logs these.
const AM_PHRASES: [&str; 4] =
    ["ApplicationMaster: ApplicationAttemptId", "Created MRAppMaster", "Created DAGAppMaster", "ClusterEntrypoint "];

/// The diagnostics of one application or container, or one log file.
pub struct LogFile<'a> {
    pub origin: &'a Origin,
    pub events: Vec<Event<'a>>,
}

pub struct AttemptLogs<'a> {
    pub framework: Framework,
    /// All texts, including the files that only show how a container was started.
    pub texts: &'a [&'a Text],
    pub files: Vec<LogFile<'a>>,
    am: Option<ContainerId>,
}

impl<'a> AttemptLogs<'a> {
    /// `am` is the ApplicationMaster's container, if YARN has named it.
    pub fn parse(texts: &'a [&'a Text], framework: Framework, am: Option<ContainerId>) -> Self {
        let evidence = texts.iter().copied().filter(|text| text.origin.kind != TextKind::Setup);
        let with_exits: Vec<(&Text, Vec<ExitMention>)> =
            evidence.map(|text| (text, exit_code::find_mentions(text))).collect();
        let exits = || with_exits.iter().flat_map(|(_, exits)| exits);
        let matcher = Matcher {
            framework,
            exit_codes: exits().map(|exit| exit.code).collect(),
            has_user_program_exit: exits().any(|exit| exit.process == Process::UserProgram),
        };

        let mut files: Vec<LogFile> = Vec::new();
        for (text, exits) in &with_exits {
            let events = parse::entries(text).into_iter().map(|entry| Event::new(entry, exits, &matcher));
            // A large file comes as several excerpts.
            match files.iter_mut().rfind(|file| file.origin.name == text.origin.name) {
                Some(file) => file.events.extend(events),
                None => files.push(LogFile { origin: &text.origin, events: events.collect() }),
            }
        }
        for file in &mut files {
            event::mark_survived(&mut file.events);
        }
        files.order_by_key(|file| tez_dag_number(&file.origin.name));

        // If YARN had to allocate the first container again, the ApplicationMaster's number is not 1.
        let am_log = || texts.iter().find(|text| text.origin.container.is_some() && is_am_log(text));
        Self { framework, texts, files, am: am.or_else(|| am_log()?.origin.container) }
    }

    pub fn is_worker(&self, container: ContainerId) -> bool {
        container.is_worker() && Some(container) != self.am
    }

    /// Returns the container of the worker that wrote this event.
    pub fn writing_worker(&self, event: &Event) -> Option<ContainerId> {
        event.entry.text.origin.container.filter(|&container| self.is_worker(container))
    }

    /// Returns the diagnostics of the attempt, and the files of its ApplicationMaster or client.
    pub fn main_files(&self) -> impl Iterator<Item = &LogFile<'a>> {
        let is_main = |file: &&LogFile| !file.origin.container.is_some_and(|container| self.is_worker(container));
        self.files.iter().filter(is_main).filter(|file| file.origin.kind != TextKind::NodeState)
    }

    /// Returns the log files of one container.
    pub fn files_of(&self, container: ContainerId) -> Vec<&[Event<'a>]> {
        let is_log = |file: &&LogFile| file.origin.container == Some(container) && file.origin.kind == TextKind::Log;
        self.files.iter().filter(is_log).map(|file| file.events.as_slice()).collect()
    }

    /// Returns the workers whose logs are here.
    pub fn workers(&self) -> Vec<ContainerId> {
        let containers = self.files.iter().filter_map(|file| file.origin.container);
        let mut workers: Vec<ContainerId> = containers.filter(|&container| self.is_worker(container)).collect();
        workers.order();
        workers.dedup();
        workers
    }

    pub fn events(&self) -> impl Iterator<Item = &Event<'a>> {
        self.files.iter().flat_map(|file| &file.events)
    }

    /// Returns what the ApplicationMaster or YARN reported about failed tasks and containers, in order.
    pub fn worker_failures(&self) -> impl Iterator<Item = &Event<'a>> {
        let from_yarn = self.files.iter().filter(|file| file.origin.kind == TextKind::Diagnostics);
        let from_am = self.main_files().filter(|file| file.origin.kind == TextKind::Log);
        let events = from_am.chain(from_yarn).flat_map(|file| &file.events);
        let with_quoted = events.flat_map(|event| {
            let from_am = event.quoted_files.iter().filter(|_| event.role == Role::JobFailure).flatten();
            std::iter::once(event).chain(from_am)
        });
        with_quoted.filter(|event| event.role == Role::WorkerFailure)
    }

    /// Returns whether any text contains one of the phrases.
    pub fn mentions(&self, phrases: &[&str]) -> bool {
        self.texts.iter().any(|text| phrases.iter().any(|phrase| text.contains(phrase)))
    }
}

fn is_am_log(text: &Text) -> bool {
    AM_PHRASES.iter().any(|phrase| text.contains(phrase))
}

/// A Tez session writes one file for each DAG, such as syslog_dag_1798701649285_0009_12.
pub fn tez_dag_number(file_name: &str) -> Option<u32> {
    let (_, id) = file_name.split_once("syslog_dag_")?;
    id.split(['_', ' ']).nth(2)?.parse().ok()
}
